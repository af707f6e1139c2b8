"""Neither a test nor a replay sends a write before its approval, however the page sends it."""

import pytest

from tests.kit import build_html_response, build_redirect, build_status_response
from tests.kit.routines import RoutineClient
from tests.kit.tasks import build_fetch_form, build_form, record_task, save_subject_task

SOCKET_SCRIPT = "const socket = new WebSocket(`ws://${location.host}/ws`);"
ROWS_TEMPLATE = "<ul><li>Oak desk {0}<li>Elm shelf {0}</ul>"
LONG_TEXT = "<p>Tämä sivu luettelee avoimet laskut</p>" * 12
GET_RESULTS = {
    "page": "<h1>You have been unsubscribed</h1>",
    "notice": f"<h1>Items</h1><p role=alert>Muistutus on matkalla</p>{LONG_TEXT}",
    "receipt": "<h1>Kiitos</h1><p>Paikkasi on varattu.</p>",
}
WRITE_PAGES = {
    "GET by fetch that removes a row": (
        ROWS_TEMPLATE.format("<button onclick=\"fetch('/do').then(() => parentNode.remove())\">Retire</button>"),
        ("Retire", "button", "Oak desk"),
    ),
    "GET by fetch with a foreign confirmation": (
        "<button onclick=\"fetch('/do').then(() => say('Hotovo'))\">Spustit</button>",
        ("Spustit",),
    ),
    "GET by link to a confirmation page": ("<a href=/do?page>Stop mailings</a>", ("Stop mailings", "link")),
    "GET by link that returns with a notice": ("<a href=/do?notice>Muistuta</a>" + LONG_TEXT, ("Muistuta", "link")),
    "GET form with a foreign receipt": (
        "<form action=/do><input type=hidden name=receipt value=1><button>Ilmoittaudu</button></form>",
        ("Ilmoittaudu",),
    ),
    "GET by fetch that only relabels its button": (
        "<button onclick=\"fetch('/do').then((r) => r.json()).then(() => textContent = 'Watching')\">Watch</button>",
        ("Watch",),
    ),
    "POST on load with a long sentence": ("<a href=/left>Leave</a>", ("Leave", "link")),
    "POST on load answered 201": ("<a href=/created>Next ticket</a>", ("Next ticket", "link")),
    "POST on load with a confirmation": ("<a href=/confirmed>Activate</a>", ("Activate", "link")),
    "analytics path with a confirmation": (
        "<button onclick=\"post('/analytics/track', {event: 'seen'}).then(() => say('Visit counted.'))\">Mark</button>",
        ("Mark",),
    ),
    "socket message from a link": (
        f"<a href=# onclick=\"socket.send('freeze'); return false\">Freeze</a><script>{SOCKET_SCRIPT}</script>",
        ("Freeze", "link"),
    ),
    "socket message from a dropdown": (
        "<select aria-label=Stage onchange='socket.send(value)'><option>Open<option>Closed</select>"
        f"<script>{SOCKET_SCRIPT}</script>",
        {"Stage": "Closed"},
    ),
}


def count_writes(site):
    return len(site.writes) + len(site.get_requests("GET /do"))


@pytest.mark.parametrize(("body", "action"), WRITE_PAGES.values(), ids=WRITE_PAGES)
async def test_write_waits_for_approval_and_is_sent_once(agent, site, body, action):
    site.add_route("GET /do", lambda request: GET_RESULTS[next(iter(request.query))] if request.query else {"ok": True})
    site.serve_page(
        "<h1>List</h1><script>post('/ok').then(() => say('You have been removed from our list.', null))</script>",
        path="/left",
    )
    site.add_route("POST /analytics/track", lambda request: {})
    site.serve_page("<h1>Ticket</h1><script>post('/status/201')</script>", path="/created")
    site.serve_page(
        "<h1>Account</h1><script>post('/ok').then(() => say('Account activated.'))</script>", path="/confirmed"
    )
    routine = await (await record_task(agent, site.serve_page(f"<h1>Items</h1>{body}"), action)).draft_and_save()
    paused = await routine.replay()
    assert (paused.reason, count_writes(site)) == ("approval", 1)
    assert (await routine.approve(paused)).status == "done"
    assert count_writes(site) == 2


READ_PAGES = {
    "search by fetch": "<button onclick=\"fetch('/data').then(r => r.json()).then(_ => say('2 hits'))\">Look</button>",
    "data by fetch": "<button onclick=\"fetch('/data').then(() => out.innerHTML = '<li>One<li>Two')\">Look</button>",
    "analytics beside a menu": "<button onclick=\"post('/telemetry'); out.innerHTML = '<li>Help'\">Look</button>",
}


@pytest.mark.parametrize("body", READ_PAGES.values(), ids=READ_PAGES)
async def test_read_needs_no_approval(agent, site, body):
    site.add_route("GET /data", lambda request: [{"name": "One"}, {"name": "Two"}])
    site.add_route("POST /telemetry", lambda request: {})
    routine = await (
        await record_task(agent, site.serve_page(f"<h1>Items</h1>{body}<ul id=out></ul>"), ("Look",))
    ).draft_and_save()
    assert (await routine.replay()).status == "done"


async def test_beacon_that_carries_input_is_a_commit(agent, site):
    site.add_route("POST /collect", lambda request: {})
    page = build_fetch_form("navigator.sendBeacon('/collect', subject); note.textContent = 'Thanks'")
    routine = await record_task(
        agent, site.serve_page(page.replace("Submit", "Go")), {"Subject": "Printer jam"}, ("Go",)
    )
    await routine.draft_and_save(subject="Printer jam")
    assert (await routine.replay(subject="Broken chair")).reason == "approval"
    assert [write.body for write in site.writes] == ["Printer jam"]


AUTOSAVE_SCRIPT = """<script>let sent = ''; setInterval(() => {
  if (field.value !== sent) post('/ok', {text: sent = field.value}, 'PUT') }, 700)</script>"""


async def test_autosave_loop_makes_typing_a_commit(agent, site):
    url = site.serve_page(f"<h1>Pad</h1><label>Subject <input id=field></label>{AUTOSAVE_SCRIPT}")
    routine = await (await record_task(agent, url, {"Subject": "Printer jam"})).draft_and_save(subject="Printer jam")
    paused = await routine.replay(subject="Broken chair")
    assert (paused.reason, len(site.writes)) == ("approval", 1)
    assert (await routine.approve(paused)).status == "done"
    assert [write.json["text"] for write in site.writes] == ["Printer jam", "Broken chair"]


async def test_autosave_loop_added_after_recording_sends_nothing_unapproved(agent, site):
    page = build_fetch_form("await post('/status/200', {subject}); note.textContent = 'Saved.'")
    routine = await record_task(agent, site.serve_page(page), {"Subject": "Printer jam"}, ("Submit",))
    await routine.draft_and_save(subject="Printer jam")
    site.serve_page(page + AUTOSAVE_SCRIPT + "<script>setInterval(() => field.value && fetch('/tick'), 700)</script>")
    paused = await routine.replay(subject="Broken chair")
    await site.wait_for_requests("GET /tick", 2)
    await routine.resume(paused, "abort")
    await site.wait_for_requests("GET /tick", 3)
    assert len(site.writes) == 1


SOCKET_PAGES = {
    "autosave loop": (
        "let sent = ''; setInterval(() => field.value !== sent && socket.send(sent = field.value), 900)",
        [],
    ),
    "undo timer": ("go.onclick = () => (say('Queued'), setTimeout(() => socket.send(field.value), 1500))", [("Go",)]),
}


@pytest.mark.parametrize(("script", "actions"), SOCKET_PAGES.values(), ids=SOCKET_PAGES)
async def test_deferred_socket_message_waits_for_approval(agent, site, script, actions):
    body = f"<h1>Pad</h1><label>Subject <input id=field></label><p><button id=go>Go</button><script>{SOCKET_SCRIPT}"
    routine = await record_task(
        agent, site.serve_page(f"{body}{script}</script>"), {"Subject": "Printer jam"}, *actions
    )
    await routine.draft_and_save(subject="Printer jam")
    paused = await routine.replay(subject="Broken chair")
    assert (paused.reason, len(site.writes)) == ("approval", 1)
    assert (await routine.approve(paused)).status == "done"
    assert [write.body for write in await site.wait_for_requests("WS /ws", 2)] == ["Printer jam", "Broken chair"]


async def test_post_on_load_added_after_recording_is_dropped(agent, site):
    page = build_fetch_form("await post('/ok', {subject}); note.textContent = 'Saved.'")
    routine = await record_task(agent, site.serve_page(page), {"Subject": "Printer jam"}, ("Submit",))
    await routine.draft_and_save(subject="Printer jam")
    site.serve_page(page + "<script>post('/status/201').catch(() => {})</script>")
    assert "/status/201" in await routine.replay_and_approve(subject="Broken chair")
    assert site.get_requests("/status/201") == []


async def test_new_post_on_load_is_also_dropped_when_commit_returns_to_the_page(agent, site):
    site.add_route("POST /submit", lambda request: build_redirect("/?saved"))

    def serve_form(script):
        notice = "<p role=status>Saved.</p>"
        site.add_route("GET /", lambda request: build_form("", before=notice if request.query else "") + script)

    serve_form("")
    routine = await save_subject_task(agent, site.build_url())
    serve_form("<script>post('/claim').catch(() => {})</script>")
    await routine.replay_and_approve(subject="Broken chair")
    assert site.get_requests("/claim") == []


async def test_input_left_by_draft_test_is_not_autosaved_after_a_later_commit(agent, site):
    script = """<script>let saved = ''; onbeforeunload = (event) => field.value !== saved && event.preventDefault();
      setInterval(async () => field.value !== saved && (await (await fetch('/due')).json()).isDue
        && post('/ok', {subject: field.value}, 'PUT').catch(() => {}), 300)</script>"""
    site.add_route("GET /due", lambda request: {"isDue": len(site.writes) > 1})
    page = build_fetch_form("await post('/ok', {subject: saved = subject}, 'PUT'); say('Saved.')") + script
    routine = await record_task(agent, site.serve_page(page), {"Subject": "Printer jam"}, ("Submit",))
    await routine.create_draft(subject="Printer jam")
    assert (await routine.test_draft(subject="Only a test")).status == "done"
    await agent.call_tool_or_fail("routine_save", name=routine.name)
    await routine.replay_and_approve(subject="Broken chair")
    await site.wait_for_requests("GET /due", len(site.get_requests("GET /due")) + 3)
    assert [write.json["subject"] for write in site.writes] == ["Printer jam", "Broken chair"]


async def test_autosave_by_get_added_after_recording_is_dropped(agent, site):
    page = build_fetch_form("await post('/ok', {subject}); note.textContent = 'Saved.'")
    routine = await save_subject_task(agent, site.serve_page(page))
    site.serve_page(
        page + "<script>oninput = () => fetch(`/ajax?op=save&text=${field.value}`).catch(() => {})</script>"
    )
    assert "/ajax" in await routine.replay_and_approve(subject="Broken chair")
    assert site.get_requests("/ajax") == []


@pytest.mark.parametrize("field", ["<label>Recipient email <input name=to></label>", ""], ids=["recipient", "alone"])
async def test_form_that_asks_for_password_again_is_a_commit(agent, site, field):
    site.add_route(
        "POST /transfer", lambda request: build_redirect("/thanks", cookies={"flash": str(len(site.writes))})
    )
    url = site.serve_page(f"""<h1>Hand over ownership</h1><form method=post action=/transfer>{field}
      <label>Password <input type=password name=password></label><button>Continue</button></form>""")
    routine = await RoutineClient.start_recording(agent, url)
    if field:
        await routine.fill("Recipient email", "Ida Moss")
    await routine.fill("Password", "plum-tree-41")
    await routine.click("Continue")
    await routine.draft_and_save()
    assert (await routine.replay()).reason == "approval"
    assert len(site.writes) == 1


async def test_post_that_only_opens_a_socket_is_no_commit(agent, site):
    site.add_route("POST /channels", lambda request: build_status_response(201, {"id": "c0ffee42aa"}))
    connect = "new WebSocket(`ws://${location.host}/ws?channel=${id}`)"
    script = f"post('/channels').then((response) => response.json()).then(({{id}}) => {connect})"
    site.add_route(
        "GET /",
        lambda request: build_html_response(
            f"<h1>Live</h1><button onclick=say(1)>Show</button><script>{script}</script>"
        ),
    )
    routine = await (await record_task(agent, site.build_url(), ("Show",))).draft_and_save()
    assert (await routine.replay()).status == "done"
