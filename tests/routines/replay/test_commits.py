"""A commit is sent only after approval, and at most once. The site's request log is the ground truth."""

import asyncio
import sys

import pytest
from mcp.types import ElicitResult

from surefoot.actions.executor import ActionExecutor
from surefoot.core import settings
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault
from surefoot.routines.events import Answer
from surefoot.routines.runner import Runner
from surefoot.routines.storage.routine_store import RoutineStore
from tests.kit import LEGACY_PROTOCOL, MODERN_PROTOCOL, build_html_response, build_redirect, build_status_response
from tests.kit.agent import build_server_environment
from tests.kit.command import run_surefoot
from tests.kit.http import DROP_CONNECTION
from tests.kit.notes_app import NotesApp
from tests.kit.routines import RoutineClient

PANEL_PAGE = """<h1>Panel</h1><iframe name=side hidden></iframe><form id=f method=post action=/extra></form>
<p><button onclick="say('shown'); {}">Show</button>"""
UNRECORDED_WRITE_SCRIPTS = {
    "fetch": "post('/extra')",
    "xhr": "const x = new XMLHttpRequest(); x.open('DELETE', '/extra'); x.send()",
    "form": "f.submit()",
    "form into a frame": "f.target = 'side'; f.submit()",
    "fetch in a frame": "frames.side.fetch(origin + '/extra', {method: 'POST'})",
    "service worker": "navigator.serviceWorker.ready.then((r) => r.active.postMessage('go'))",
    "late": "setTimeout(() => post('/extra'), 1300)",
}


@pytest.fixture
def notes_app(site):
    return NotesApp(site)


async def save_two_commit_routine(agent, site):
    """Save a routine with the steps 1 navigate, 2 fill, 3 click Save and 4 click Publish."""
    site.serve_page(
        "<h1>New</h1><form method=post action=/draft><label>Title <input name=t></label><button>Save</button>"
    )
    site.serve_page("<h1>Draft</h1><form method=post action=/publish><button>Publish</button></form>", path="/drafts/*")
    site.add_route("POST /draft", lambda request: build_redirect(f"/drafts/{len(site.writes)}"))
    site.add_route("POST /publish", lambda request: build_redirect("/thanks"))
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await routine.fill("Title", "First post")
    await routine.click("Save")
    await routine.click("Publish")
    await routine.draft_and_save(title="First post")
    site.requests.clear()
    return routine


def list_write_paths(site):
    return [write.path for write in site.writes]


@pytest.mark.parametrize("variant", UNRECORDED_WRITE_SCRIPTS)
async def test_unrecorded_write_is_sent_only_after_separate_approval(agent, site, variant):
    worker = build_html_response("")
    worker.text, worker.content_type = "onmessage = () => fetch('/extra', {method: 'POST'})", "text/javascript"
    site.add_route("/worker.js", lambda request: worker)
    site.add_route("/extra", lambda request: build_status_response(200))
    routine = await RoutineClient.start_recording(agent, site.serve_page(PANEL_PAGE.format("")))
    await routine.click("Show")
    await routine.draft_and_save()
    registration_script = (
        "<script>navigator.serviceWorker.register('/worker.js')</script>" if variant == "service worker" else ""
    )
    url = site.serve_page(PANEL_PAGE.format(UNRECORDED_WRITE_SCRIPTS[variant]) + registration_script)
    if registration_script:  # the worker must be active before the replay clicks
        await agent.open_url(url)
        await site.evaluate("navigator.serviceWorker.ready.then(() => true)")
    paused = await routine.replay()
    assert paused.reason == "unexpected_write" and "/extra" in paused and site.writes == []
    await routine.approve(paused)
    assert [write.path for write in await site.wait_for_requests("/extra")] == ["/extra"]


async def test_approved_unexpected_write_becomes_commit_in_later_runs(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.extra = "<script>$('input').onchange = () => post('/ok')</script>"
    test_reply = await routine.test_draft(title="A")
    assert test_reply.reason == "unexpected_write" and (await routine.approve(test_reply)).is_error
    paused = await routine.replay(title="A")
    assert paused.reason == "unexpected_write" and notes_app.site.get_requests("/ok") == []
    await routine.approve(await routine.approve(paused))
    assert len(notes_app.site.get_requests("/ok")) == 1 and notes_app.saved == ["A"]
    second_pause = await routine.replay(title="B")
    assert second_pause.reason == "approval" and "step 3 of 4" in second_pause


async def test_write_found_by_draft_test_can_be_accepted_as_commit(agent, notes_app):
    routine = await notes_app.record_actions(agent)
    await routine.create_draft(title="First note")
    await routine.edit_draft("describe", value="Use this to add a note, described anew.")
    notes_app.extra = "<script>$('input').onchange = () => post('/ok')</script>"
    test_reply = await routine.resume(await routine.test_draft(), "accept")
    assert test_reply.status == "done" and "checked step 3 and did not perform it" in test_reply
    assert (await routine.edit_draft("undo")).status == "refused"
    await agent.call_tool_or_fail("routine_save", name=routine.name)
    paused = await routine.replay(title="A")
    assert paused.reason == "approval" and "POST /ok" in paused and notes_app.site.get_requests("/ok") == []
    assert (await routine.approve(paused, all=True)).status == "done"
    assert len(notes_app.site.get_requests("/ok")) == 1 and notes_app.saved == ["A"]


async def test_approve_all_does_not_cover_commit_with_different_write(agent, site):
    routine = await save_two_commit_routine(agent, site)
    site.serve_page("<h1>Draft</h1><form method=post action=/ok><button>Publish</button></form>", path="/drafts/*")
    paused = await routine.approve(await routine.replay(title="A"), all=True)
    assert paused.reason == "unexpected_write" and list_write_paths(site) == ["/draft"]


async def test_approve_all_covers_recorded_commits_but_not_replaced_target(agent, site):
    routine = await save_two_commit_routine(agent, site)
    done = await routine.approve(await routine.replay(title="A"), all=True)
    assert done.status == "done" and list_write_paths(site) == ["/draft", "/publish"]
    assert (await agent.call_tool("routine_approve", run=done.run_id)).is_error
    site.serve_page("<h1>Draft</h1><form method=post action=/publish><button>Go live</button></form>", path="/drafts/*")
    paused = await routine.approve(await routine.replay(title="B"), all=True)
    approval_pause = await routine.resume(paused, ref=paused.find_ref("button", "Go live"))
    assert approval_pause.reason == "approval" and list_write_paths(site) == ["/draft", "/publish", "/draft"]


async def test_duplicate_write_of_commit_is_sent_once(agent, site):
    page = '<h1>Pay</h1><button onclick="{}">Pay</button>'
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("post('/ok')")))
    await routine.click("Pay")
    await routine.draft_and_save()
    site.serve_page(page.format("post('/ok'); post('/ok')"))
    await routine.replay_and_approve()
    assert len(site.get_requests("/ok")) == 2


async def test_background_writes_are_allowed_and_are_not_commits(agent, notes_app):
    notes_app.extra = "<script>post('/ok'); setInterval(() => post('/ok'), 50)</script>"
    routine = await notes_app.record_routine(agent)
    paused = await routine.replay(title="A")
    await notes_app.site.wait_for_requests("/ok", len(notes_app.site.get_requests("/ok")) + 2)
    assert "step 4 of 4" in paused and (await routine.approve(paused)).status == "done"


async def test_commit_is_sent_once_and_stays_in_doubt_when_connection_drops(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.extra = (
        "<script>for (let i = 0; i < 6; i++) fetch('/slow?seconds=0.05&' + i)</script>"  # idle connections
    )
    notes_app.build_response = lambda: DROP_CONNECTION
    paused = await routine.approve(await routine.replay(title="A"))
    assert paused.reason == "unconfirmed" and notes_app.saved == ["A"]
    assert (await routine.resume(paused, "retry")).is_error
    await routine.resume(paused, "abort")
    notes_app.build_response = lambda: build_redirect("/notes")
    await routine.replay_and_approve(title="B")
    for _ in range(2):
        paused = await routine.replay(title="A")
        assert paused.reason == "unconfirmed" and '"Title" = "A"' in paused
    assert (await routine.resume(paused, "happened")).status == "done" and notes_app.saved == ["A", "B"]
    assert "the same values were sent before" in await routine.replay(title="A")


async def test_not_happened_answer_requires_new_approval(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.site.add_route("POST /notes", lambda request: build_html_response("<h1>Oops</h1>", status=500))
    paused = await routine.approve(await routine.replay(title="A"), all=True)
    notes_app.site.add_route("POST /notes", notes_app.add_note)
    second_pause = await routine.resume(paused, "not_happened")
    assert second_pause.reason == "approval" and notes_app.saved == []
    assert (await routine.approve(second_pause)).status == "done" and notes_app.saved == ["A"]


async def test_run_resumes_after_last_commit_when_server_exits_between_commits(start_agent, agent, site):
    routine = await save_two_commit_routine(agent, site)
    async with start_agent(home=agent.home) as routine.agent:
        assert (await routine.approve(await routine.replay(title="A"))).reason == "approval"
    routine.agent = agent
    paused = await routine.replay(title="A")
    assert paused.reason == "unconfirmed" and "did not finish" in paused
    assert (await routine.approve(await routine.resume(paused, "happened"))).status == "done"
    assert list_write_paths(site) == ["/draft", "/publish"]


async def test_manual_commit_during_pause_is_not_repeated(agent, site):
    routine = await save_two_commit_routine(agent, site)
    paused = await routine.replay(title="A")
    await routine.click("Save")
    next_pause = await routine.approve(paused, all=True)
    assert "step 4 of 4" in next_pause and list_write_paths(site) == ["/draft"]
    assert (await routine.approve(next_pause)).status == "done" and list_write_paths(site) == ["/draft", "/publish"]


@pytest.mark.parametrize("change", ["$('input').value = 'Other'", "price.textContent = '$900.00'", "agent"])
async def test_page_change_during_approval_pause_requires_new_approval(agent, notes_app, change):
    notes_app.extra = "<p id=price style='margin-top:200px'>$9.00</p><label><input type=checkbox>Public</label>"
    routine = await notes_app.record_routine(agent)
    paused = await routine.replay(title="A")
    if change == "agent":
        await routine.fill("Public", "true", "checkbox")
    else:
        await notes_app.site.evaluate(f"void ({change})", path="/notes/new")
    second_pause = await routine.approve(paused, all=True)
    assert second_pause.reason == "approval" and "changed since" in second_pause and notes_app.saved == []
    assert (await routine.approve(second_pause)).status == "done" and len(notes_app.saved) == 1


@pytest.mark.parametrize("protocol_version", [LEGACY_PROTOCOL, MODERN_PROTOCOL])
async def test_commit_is_sent_only_after_elicitation_or_terminal_approval(
    start_agent, agent, notes_app, protocol_version
):
    routine = await notes_app.record_routine(agent)
    prompts, elicit_results = [], []

    async def elicit(context, params):
        prompts.append(params.message)
        return elicit_results.pop() if elicit_results else await asyncio.Event().wait()

    async with start_agent(
        home=agent.home, protocol_version=protocol_version, elicitation_callback=elicit, env={"SUREFOOT_PATIENCE": "2"}
    ) as routine.agent:
        paused = await routine.replay(title="A")
        for action, content in (("decline", None), ("cancel", None), ("accept", {"approve": False})):
            elicit_results.append(ElicitResult(action=action, content=content))
            assert "nothing was sent" in await routine.approve(paused)
        if protocol_version == LEGACY_PROTOCOL:
            assert "did not answer in time" in await routine.approve(paused)
        assert notes_app.saved == [] and '"Title" = "A"' in prompts[0] and notes_app.site.origin in prompts[0]
        elicit_results.append(ElicitResult(action="accept", content={"approve": True}))
        assert (await routine.approve(paused)).status == "done" and notes_app.saved == ["A"]

        paused = await routine.replay(title="B")
        assert f"surefoot approve {paused.run_id}" in paused
        command = (sys.executable, "-m", "surefoot.cli", "approve", paused.run_id)
        pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
        approve_process = await asyncio.create_subprocess_exec(
            *command, env=build_server_environment(agent.home), **pipes
        )
        assert b'"Title" = "B"' in (await approve_process.communicate(b"y\n"))[0]
        assert (await routine.approve(paused)).status == "done" and notes_app.saved == ["A", "B"]


async def test_approve_tool_is_annotated_as_requiring_user_interaction(agent):
    [tool] = [tool for tool in (await agent.client.list_tools()).tools if tool.name == "routine_approve"]
    assert tool.annotations.destructive_hint and tool.meta["anthropic/requiresUserInteraction"]


async def test_run_pauses_on_user_control_and_batch_row_can_be_skipped(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    options = settings.load_settings(home=agent.home, headless=True)
    executor = ActionExecutor(options, Vault(options), Journal(options.ensure_directory()))
    store, reasons = RoutineStore(options, executor.journal), []

    async def answer_pause(pause):
        reasons.append(pause.reason)
        executor.browser.user_control.set_control_message("Mine" if len(reasons) == 1 else None)
        return Answer(["approve", "retry", "skip"][len(reasons) - 1])

    try:
        result = await Runner(executor, store, store.load(routine.name), {"title": "A"}, answer_pause, batch="b1").run()
    finally:
        await executor.close()
    assert reasons == ["approval", "user", "approval"] and result.state == "skipped" and notes_app.saved == []


async def test_approval_reports_parameter_mismatch_after_other_row_is_chosen(agent, site):
    rows = "".join(
        f"<tr><td>{name}<td><a href=/pay/{index}>Open</a>" for index, name in enumerate(("Ada Corp", "Bolt Ltd"))
    )
    site.serve_page("<h1>Bill</h1><button onclick='post(location.href)'>Pay</button>", path="/pay/*")
    routine = await RoutineClient.start_recording(agent, site.serve_page(f"<h1>Bills</h1><table>{rows}</table>"))
    await routine.click("Open", "link", row="Ada Corp")
    await routine.click("Pay")
    await routine.draft_and_save(customer="Ada Corp")
    paused = await routine.replay(customer="Cole Inc")
    paused = await routine.resume(paused, ref=await agent.find_ref("link", "Open", "Bolt Ltd"))
    assert "does not fit customer" in paused and "Cole Inc" not in paused
    assert (await routine.approve(paused)).status == "done" and list_write_paths(site) == ["/pay/0", "/pay/1"]


CONFIRMATION_PAGES = {
    "native": """<button onclick="confirm('Delete {}?') && post('/ok')">Delete</button>""",
    "in the page": """<button onclick="ask.showModal()">Delete</button>
      <dialog id=ask aria-label="Delete {}?"><button onclick="post('/ok'); ask.close()">Yes</button></dialog>""",
}


@pytest.mark.parametrize("variant", CONFIRMATION_PAGES)
async def test_one_approval_covers_button_and_its_recorded_dialog(agent, site, variant):
    routine = await RoutineClient.start_recording(
        agent, site.serve_page("<h1>Note</h1>" + CONFIRMATION_PAGES[variant].format("the note"))
    )
    await routine.click("Delete")
    await (routine.act("dialog", value="accept") if variant == "native" else routine.click("Yes"))
    await routine.draft_and_save()
    paused = await routine.replay()
    assert "Delete the note?" in paused and "sends POST /ok" in paused and len(site.writes) == 1
    assert (await routine.approve(paused)).status == "done" and len(site.writes) == 2

    site.serve_page("<h1>Note</h1>" + CONFIRMATION_PAGES[variant].format("every note"))
    reply = await routine.resume(await routine.approve(await routine.replay()), "accept")
    if variant != "native":
        reply = await routine.resume(await routine.resume(reply, "accept"), ref=await agent.find_ref("button", "Yes"))
    assert reply.reason == "approval" and len(site.writes) == 2


async def test_dialog_with_changed_amount_requires_separate_approval(agent, site):
    routine = await RoutineClient.start_recording(
        agent, site.serve_page("<h1>Note</h1>" + CONFIRMATION_PAGES["native"].format("120 notes"))
    )
    await routine.click("Delete")
    await routine.act("dialog", value="accept")
    await routine.draft_and_save()
    site.serve_page("<h1>Note</h1>" + CONFIRMATION_PAGES["native"].format("9500 notes"))
    second_pause = await routine.approve(await routine.replay())
    assert second_pause.reason == "approval" and "9500" in second_pause and len(site.writes) == 1


@pytest.mark.parametrize("transport", ["form", "fetch"])
async def test_commit_pauses_when_redirected_to_login_from_auth_path(agent, site, transport):
    url, saved = "/admin/auth/group/add/", []
    script = f"onsubmit=\"fetch('{url}', {{method: 'POST'}}).then(() => say('Saved')); return false\""
    site.serve_page(
        f"<h1>Add group</h1><form method=post {script if transport == 'fetch' else ''}><button>Save</button>", path=url
    )
    site.serve_page(
        "<h1>Log in</h1><form method=post><label>Password <input type=password></label>", path="/admin/login/"
    )
    site.add_route(f"POST {url}", lambda request: saved.append(1) or build_redirect("/thanks"))
    routine = await RoutineClient.start_recording(agent, site.build_url(url))
    await routine.click("Save")
    await routine.draft_and_save()
    paused = await routine.replay()
    site.add_route(f"POST {url}", lambda request: build_redirect(f"/admin/login/?next={url}"))
    expired_reply = await routine.approve(paused)
    assert expired_reply.status == "paused" and expired_reply.reason != "approval" and saved == [1]


async def test_additional_write_is_saved_to_routine_after_approval(agent, site):
    page = '<h1>Pay</h1><button onclick="{}">Pay</button>'
    site.add_route("/extra", lambda request: build_status_response(200))
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("post('/ok')")))
    await routine.click("Pay")
    await routine.draft_and_save()
    site.serve_page(page.format("post('/ok'); post('/ok'); post('/extra')"))
    write_pause = await routine.resume(await routine.approve(await routine.replay()), "not_happened")
    assert write_pause.reason == "unexpected_write" and site.get_requests("/extra") == []
    assert "saved as v2" in await routine.approve(write_pause)
    await routine.replay_and_approve()
    assert len(site.get_requests("/extra")) == 2


async def test_later_write_must_use_name_that_server_generated(agent, site):
    names = ["Untitled", "Untitled1", "Budget"]
    create_script = (
        "fetch('/files', {method: 'POST'}).then((r) => r.json()).then(([name]) => location = `/files/${name}.txt`)"
    )
    site.add_route("POST /files", lambda request: build_status_response(201, [names.pop(0)]))
    save_button = '<button onclick="post(localStorage.other ?? location.href)">Save</button>'
    site.add_route(
        "GET /files/*", lambda request: f"<h1>{request.path[7:]}</h1><p style='margin-top: 90px'>{save_button}"
    )
    site.add_route("POST /files/*", lambda request: build_status_response(200))
    routine = await RoutineClient.start_recording(
        agent, site.serve_page(f'<h1>Files</h1><button onclick="{create_script}">New</button>')
    )
    await routine.click("New")
    await routine.click("Save")
    await routine.draft_and_save()
    paused = await routine.replay()
    assert 'then click button "Save"' in paused
    await site.evaluate("localStorage.other = '/files/Untitled.txt'")
    assert (await routine.approve(paused)).reason == "unexpected_write" and len(site.get_requests("POST /files/*")) == 1
    await routine.resume(paused, "abort")
    assert (await routine.approve(await routine.resume(await routine.replay(), "not_happened"))).reason == "effect"


@pytest.mark.parametrize("queue_starter", ["an earlier step", "the page"])
async def test_commit_write_is_allowed_from_already_running_queue(agent, site, queue_starter):
    page = """<h1>Note</h1><label>Title <input oninput="{}"></label>
      <p style="margin-top: 90px"><button onclick="{}; say('Saved')">Save</button>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("", "post('/ok')")))
    await routine.fill("Title", "First note")
    await routine.click("Save")
    await routine.draft_and_save()
    queue_script = "const next = () => setTimeout(() => window.due ? post('/ok') : next(), 1200); next()"
    is_started_by_page = queue_starter == "the page"
    site.serve_page(
        page.format("" if is_started_by_page else queue_script, "due = true")
        + (f"<script>{queue_script}</script>" if is_started_by_page else "")
    )
    await routine.replay_and_approve()
    assert len(site.writes) == 2


async def test_last_commit_is_unconfirmed_without_recorded_confirmation_page(agent, site):
    notes_app = NotesApp(site)
    notes_app.build_response = lambda: "<h1>Thank you</h1>"
    routine = await notes_app.record_routine(agent)
    await routine.replay_and_approve(title="Second")
    notes_app.build_response = lambda: "<h1>Out of space</h1>"

    paused = await routine.approve(await routine.replay(title="Third"))

    assert (paused.reason, '"Out of space"' in paused) == ("unconfirmed", True)
    assert (await routine.resume(paused, "happened")).status == "done"
    assert notes_app.saved == ["Second", "Third"]


async def test_write_may_be_retried_after_401_and_token_refresh(agent, site):
    statuses = [401, 200, 401, 200, 200, 500]
    site.add_route("POST /items", lambda request: build_status_response(statuses.pop(0)))
    site.add_route("POST /auth/refresh", lambda request: {"token": "new"})
    page = """<h1>Item</h1><button onclick="save()">Save</button><script>async function save() {
      if ((await post('/items')).status == 401) { await post('/auth/refresh'); await post('/items') }
      say('Saved') }</script>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.click("Save")
    await routine.draft_and_save()

    await routine.replay_and_approve()
    await routine.replay_and_approve()
    assert statuses == [500]

    unconfirmed_pause = await routine.approve(await routine.replay())
    assert "step 2 may have been committed" in await routine.resume(unconfirmed_pause, "abort")


async def test_dialog_naming_other_record_pauses(agent, site):
    def serve_page(name):
        open_dialog_script = f"q.textContent = `Remove ${{{name}}}?`; d.showModal()"
        rows = "".join(
            f"""<tr><td>{member}<td><button onclick="{open_dialog_script}">Remove</button>"""
            for member in ("Ann", "Bob")
        )
        dialog = """<dialog id=d><p id=q></p><button onclick="post('/ok').then(() => d.close())">Yes</button>"""
        return site.serve_page(f"<h1>Team</h1><table>{rows}</table>{dialog}</dialog>")

    routine = await RoutineClient.start_recording(agent, serve_page("closest('tr').cells[0].textContent"))
    await routine.click("Remove", row="Bob")
    await routine.click("Yes")
    await routine.draft_and_save(who="Bob")
    assert 'the dialog asks "Remove Ann?"' in await routine.replay(who="Ann")

    serve_page("'Bob'")
    paused = await routine.replay(who="Ann")

    assert (paused.reason, '"Remove Bob?"' in paused) == ("element", True)
    assert len(site.writes) == 1


async def test_write_dropped_from_completed_commit_requires_separate_approval(agent, site):
    page = """<h1>Files</h1><button onclick="post('/ok?first')">Send</button>
      <p style="margin-top: 90px"><button onclick="{}">Rename</button>"""
    site.add_route("/extra", lambda request: build_status_response(200))
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("post('/graphql')")))
    await routine.click("Send")
    await routine.click("Rename")
    await routine.draft_and_save()
    site.serve_page(page.format("post('/graphql').then(() => post('/extra'))"))
    write_pause = await routine.approve(await routine.replay(), all=True)
    assert write_pause.reason == "unexpected_write" and "saved as v2" in await routine.resume(write_pause, "happened")
    approval_pause = await routine.approve(await routine.replay(), all=True)
    assert (
        approval_pause.reason == "approval"
        and "a further POST /extra" in approval_pause
        and site.get_requests("/extra") == []
    )
    assert "saved as v3" in await routine.approve(approval_pause)
    assert (await routine.approve(await routine.replay(), all=True)).status == "done"
    assert len(site.get_requests("/extra")) == 2


@pytest.mark.parametrize(("method", "version_count"), [("POST", 1), ("PATCH", 2)])
async def test_repeated_write_is_added_to_routine_unless_method_is_post(agent, site, method, version_count):
    send_script = f"post('/ok', {{part: hits.push(1)}}, '{method}');"
    page = '<h1>Pay</h1><button onclick="{}">Pay</button>'
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format(send_script)))
    await routine.click("Pay")
    await routine.draft_and_save()
    site.serve_page(page.format(2 * send_script))
    assert (await routine.resume(await routine.approve(await routine.replay()), "happened")).status == "done"
    assert len(routine.version_file_names) == version_count and len(site.get_requests("/ok")) == 2


TASK_PAGE = """<h1>Tasks</h1><label>Title <input></label>
  <p style="margin-top: 90px"><button onclick="const title = $('input').value; {}">Send</button>"""


async def save_task_routine(agent, site, script):
    routine = await RoutineClient.start_recording(agent, site.serve_page(TASK_PAGE.format(script)))
    await routine.fill("Title", "Delayed parcel")
    await routine.click("Send")
    return await routine.draft_and_save(title="Delayed parcel")


@pytest.mark.parametrize("replay_script", ["say('Your plan is full')", "null"])
async def test_commit_is_unconfirmed_without_recorded_confirmation_text(agent, site, replay_script):
    routine = await save_task_routine(agent, site, "post('/ok').then(() => say(`${title}: task 17 filed for Alfred`))")
    site.serve_page(TASK_PAGE.format("post('/ok').then(() => say(`${title}: task 18 filed for Alfred`))"))
    await routine.replay_and_approve(title="Renumbered")
    site.serve_page(TASK_PAGE.format(f"post('/ok').then(() => {replay_script})"))
    paused = await routine.approve(await routine.replay(title="Refused"))
    assert paused.reason == "unconfirmed" and "task 17 filed" in paused
    assert (await routine.resume(paused, "happened")).status == "done"
    await routine.replay_and_approve(title="Accepted")


async def test_optimistic_confirmation_does_not_end_wait_for_response(agent, site):
    routine = await save_task_routine(agent, site, "say('Saved'); post('/ok')")
    failing_script = "say('Saved'); post('/ok').then(() => setTimeout(() => say('Could not save', 'alert'), 300))"
    site.serve_page(TASK_PAGE.format(failing_script))
    assert (await routine.approve(await routine.replay(title="Undone"))).reason == "unconfirmed"


async def test_replay_continues_at_confirmation_without_waiting_for_timers(agent, site):
    routine = await save_task_routine(agent, site, "post('/ok').then(() => say('Saved'))")
    timer_script = "post('/ok').then(() => { say('Saved'); setTimeout(() => say('Saved again'), 900) })"
    site.serve_page(TASK_PAGE.format(timer_script))
    run_id = (await routine.replay_and_approve(title="Quick")).run_id
    assert Journal(agent.home).list_entries(run_id)[-1].effect.success_message == "Saved"


OPTION_FIELDS = """<p><label><input type=checkbox name=notify {}> Notify everyone</label>
  <label>Audience <select name=audience>{}<option>Team<option>Public</select></label>{}<p style="margin-top: 90px">"""
INSURANCE_FIELD = "<label><input type=checkbox name=insure {}> Add insurance</label>"


@pytest.mark.parametrize(
    ("changed_options", "expected_difference"),
    [
        (("checked", "", ""), '"Notify everyone": "unchecked" -> "checked"'),
        (("", "<option>World", ""), '"Audience": "Team" -> "World"'),
        (("", "", INSURANCE_FIELD.format("checked")), '"Add insurance": (none) -> "checked"'),
    ],
)
async def test_changed_form_default_requires_approval_once(agent, notes_app, changed_options, expected_difference):
    save_button = notes_app.button
    notes_app.button = OPTION_FIELDS.format("", "", "") + save_button
    routine = await notes_app.record_routine(agent)
    notes_app.button = OPTION_FIELDS.format("", "", INSURANCE_FIELD.format("")) + save_button
    assert "differs from the recording" not in await routine.replay(title="A")
    notes_app.button = OPTION_FIELDS.format(*changed_options) + save_button
    command = ("run", routine.name, "--param", "title=B", "--yes", "--headless")
    assert (await asyncio.to_thread(run_surefoot, *command, home=agent.home)).returncode == 3 and notes_app.saved == []
    paused = await routine.replay(title="B")
    assert expected_difference in paused and (await routine.approve(paused)).status == "done"
    assert "differs from the recording" not in await routine.replay(title="C")


async def test_form_defaults_that_depend_on_record_are_not_reported(agent, site):
    def render_form(request):
        options = OPTION_FIELDS.format("checked" if request.query["who"] == "Bo Berg" else "", "", "")
        return f"<h1>Member</h1><form method=post action=/redirect?to=/thanks>{options}<button>Save</button></form>"

    site.add_route("GET /member", render_form)
    routine = await RoutineClient.start_recording(agent, site.build_url("/member?who=Ann%20Lee"))
    await routine.click("Save")
    await routine.draft_and_save(who="Ann Lee")
    paused = await routine.replay(who="Bo Berg")
    assert paused.reason == "approval" and "set by the site" not in paused


async def test_redirect_without_confirmation_message_is_unconfirmed(agent, notes_app):
    flash = ["<p role=alert>The note was added.</p>"]
    notes_app.site.add_route("GET /overview", lambda request: "<h1>Notes</h1>" + "".join(flash))
    notes_app.build_response = lambda: build_redirect("/overview")
    routine = await notes_app.record_routine(agent)
    await routine.replay_and_approve(title="A")
    flash.clear()
    paused = await routine.approve(await routine.replay(title="B"))
    assert paused.reason == "unconfirmed" and 'does not say "The note was added."' in paused
