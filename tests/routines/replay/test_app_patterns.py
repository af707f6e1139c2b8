"""Replay on UI patterns from real apps, each reduced to a small page."""

import pytest

from tests.kit import build_redirect
from tests.kit.routines import RoutineClient

SOCKET_SCRIPT = """<script>const socket = new WebSocket('/live?EIO=4&tab=' + Math.random().toString(36).slice(2, 5));
  socket.onopen = () => say('Online'); socket.onmessage = ({ data }) => data.length > 1 && say(data)</script>"""


async def start_recording_with_socket(agent, site, page):
    routine = await RoutineClient.start_recording(agent, site.serve_page(page + SOCKET_SCRIPT))
    await agent.act("wait", value="Online")
    return routine


async def test_fill_replays_without_response_when_recording_had_none(agent, site):
    site.add_socket_route("/live", lambda message: "Added" if message == "add" else None)
    page = """<label>Name <input onchange="socket.send(value)"></label>
      <p style="margin-top: 90px"><button onclick="socket.send('add')">Add</button>"""
    routine = await start_recording_with_socket(agent, site, page)
    assert (await agent.fill({await agent.find_ref("textbox", "Name"): "Ann Lee"})).status == "unconfirmed"
    await routine.click("Add")
    await routine.draft_and_save(name="Ann Lee")
    await routine.replay_and_approve(name="Bo Chen")
    assert [write.body for write in site.writes[-2:]] == ["Bo Chen", "add"]


async def test_socket_heartbeat_does_not_confirm_write(agent, site):
    site.add_socket_route("/live", lambda _: "2")
    await start_recording_with_socket(agent, site, """<button onclick="socket.send('add')">Add</button>""")
    assert (await agent.click(await agent.find_ref("button", "Add"))).status == "unconfirmed"


async def test_selecting_current_option_lands_without_response(agent, site):
    site.add_socket_route("/live", lambda _: None)
    page = """<input role=combobox aria-label=Role aria-expanded=true readonly value=Cook><div role=listbox>
      <p role=option aria-selected=true onclick="socket.send('closed'); parentNode.hidden = true">Cook</div>"""
    await (await start_recording_with_socket(agent, site, page)).click("Cook", "option")


async def test_confirmation_name_and_url_use_same_parameter(agent, site):
    deleted = []
    site.add_route("GET /", lambda _: "<h1>Projects</h1>")
    for name in ("apollo", "gemini"):
        form = f"<h1>Settings</h1><form method=post><label>Type {name} <input></label><p><button>Delete</button></form>"
        site.add_route(f"GET /{name}/settings", lambda _, form=form: form)
        site.add_route(f"POST /{name}/settings", lambda _, name=name: deleted.append(name) or build_redirect("/"))
    routine = await RoutineClient.start_recording(agent, site.build_url("/apollo/settings"))
    await routine.fill("Type apollo", "apollo")
    await routine.click("Delete")
    await routine.draft_and_save(project="apollo")
    await routine.replay_and_approve(project="gemini")
    assert deleted == ["apollo", "gemini"]


@pytest.mark.parametrize(
    "note", ["<p role=status><i>check_circle</i> Saved", "<p role=status><b>Info</b> Saved", "<p>*<p>Order saved"]
)
async def test_confirmation_text_is_recorded_when_next_to_icon_or_title(agent, site, note):
    page = """<button onclick="post('/ok').then(() => note.innerHTML = '{}')">Apply</button>
      <div id=note style="margin-top: 90px"></div>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format(note)))
    await routine.click("Apply")
    await routine.draft_and_save()
    site.serve_page(page.format("<p role=status>Locked by Ann"))
    paused = await routine.approve(await routine.replay())
    assert paused.reason == "unconfirmed" and 'says "Locked by Ann" and does not say' in paused


async def test_option_matches_with_or_without_check_mark(agent, site):
    option = """<p role=option aria-label={0} onclick="say('Size {0}')">{1} {0}</p>"""
    routine = await RoutineClient.start_recording(
        agent, site.serve_page(option.format("Small", "✓") + option.format("Large", ""))
    )
    await routine.click("Large", "option")
    await routine.draft_and_save(size="Large")
    assert (await routine.replay(size="Small")).status == "done"
    assert "Size Small" in await site.evaluate("document.body.innerText")


async def test_popup_item_is_matched_by_its_row(agent, site):
    row = """<tr><td>{0}<td><ul><li><div role=tooltip><a href=# onclick="say('Copied {0}')">Copy</a>
      <a href=#>History</a></div></ul>"""
    routine = await RoutineClient.start_recording(
        agent, site.serve_page(f"<table>{row.format('Apollo')}{row.format('Gemini')}</table>")
    )
    await agent.click((await agent.take_snapshot()).find_lines("link", "Copy")[0].ref)
    await routine.draft_and_save(name="Apollo")
    assert (await routine.replay(name="Gemini")).status == "done"
    assert "Copied Gemini" in await site.evaluate("document.body.innerText")


async def test_parameter_containing_error_word_is_not_page_error(agent, site):
    page = """<label>Title <input></label><p id=note role=alert></p><p style="margin-top: 90px">
      <button onclick="post('/ok').then(() => note.textContent = `{} ${{$('input').value}}`)">Add</button>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("Added")))
    await routine.fill("Title", "Build is slow")
    await routine.click("Add")
    await routine.draft_and_save(title="Build is slow")
    await routine.replay_and_approve(title="Build failed")
    site.serve_page(page.format("Could not add"))
    assert (await routine.approve(await routine.replay(title="Upload failed"))).reason == "unconfirmed"


async def test_click_lands_when_mousedown_opens_overlay(agent, site):
    page = """<a href="javascript:void(0)" onmousedown="drop.hidden = false">Team</a>
      <div id=drop hidden style="position: fixed; inset: 0"><div role=listbox><p role=option>Otters</div></div>"""
    await (await RoutineClient.start_recording(agent, site.serve_page(page))).click("Team", "link")


async def test_replay_waits_for_startup_post_before_input(agent, site):
    page = """<label>Name <input oninput="window.early = !started"></label><script>var started = false;
      fetch('/slow?seconds=0.3').then(() => post('/ok')).then(() => started = true)</script>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.fill("Name", "Ann Lee")
    await routine.draft_and_save()
    assert (await routine.replay()).status == "done" and await site.evaluate("early") is False


async def test_inline_editable_cell_is_matched_by_column(agent, site):
    cell = '<td><a href=# onclick="edit(this)">{}</a>'.format
    rows = f"<tr><td>Ann Lee{cell('Oslo')}{cell('Cook')}<tr><td>Bo Chen{cell('Lima')}{cell('Pilot')}"
    page = f"""<table><thead><tr><th>Name<th>City<th>Job<tbody>{rows}</table>
      <form hidden onsubmit="post('/ok').then(() => say('Stored')); return false">
      <label>Value <input id=field></label></form>
      <script>edit = link => {{ window.old = field.value = link.text; field.form.hidden = false }}</script>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.click("Oslo", "link")
    await routine.fill("Value", "Bergen")
    await routine.act("press", value="Enter")
    await routine.draft_and_save(name="Ann Lee", city="Bergen")
    await routine.replay_and_approve(name="Bo Chen", city="Quito")
    assert await site.evaluate("[old, field.value]") == ["Lima", "Quito"] and len(site.writes) == 2


async def test_delayed_dialog_is_detected_on_page_with_many_forms(agent, site):
    page = """<button onclick="say('Opening'); setTimeout(() => box.hidden = false, 200)">Edit</button>{}
      <div id=box role=dialog aria-label=Record hidden><label>City <input></label></div>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("<form>Row</form>" * 30)))
    await routine.click("Edit")
    await routine.fill("City", "Oslo")
    await routine.draft_and_save()
    assert await site.evaluate("$('input').value") == "Oslo"


async def test_click_waits_for_queued_job_while_progress_is_shown(agent, site):
    page = """<button onclick="place()">Place</button><p id=note role=alert></p><script>
      const job = new ReadableStream({ start: feed => window.feed = feed }).getReader();
      setInterval(() => window.due < Date.now() && feed.enqueue('Could not place it'), 600);
      async function place() {
        await post('/ok'); note.textContent = 'processing | 0.1/2.0s'; due = Date.now() + 1500;
        note.textContent = (await job.read()).value }</script>"""
    await agent.open_url(site.serve_page(page))
    assert "Could not place it" in await agent.click(await agent.find_ref("button", "Place"))


async def test_field_is_filled_without_the_panels_that_were_beside_it(agent, site):
    page = "<h1>Wiki</h1><label>Text <input id=field></label>"
    url = site.serve_page(f"{page}<h2>Start</h2><h2>Help</h2><nav>Index</nav>")
    routine = await RoutineClient.start_recording(agent, url)
    await routine.fill("Text", "Order toner")
    await routine.draft_and_save(text="Order toner")
    site.serve_page(page)
    assert (await routine.replay(text="Book a room")).status == "done"
    assert await site.evaluate("field.value") == "Book a room"


async def test_replay_reopens_a_remembered_panel_and_ignores_highlights_numbers_and_a_random_key(agent, site):
    row = "<li><span>{0}. <mark>{1}</mark>{2}</span> <button onclick=\"save('{1}{2}')\">Tag</button>".format
    page = f"""<h1>Studies</h1><a href=# onclick="localStorage.open = +(panel.hidden ^= true) ? '' : 'yes'">Tools</a>
      <p id=panel hidden><label>Note <input id=note></label></p>
      <ul style=margin-top:90px>{row(4, "Apollo", "")}{row(5, "Gemini", " draft")}{row(6, "Gemini", "")}</ul>
      <script>panel.hidden = !localStorage.open; const save = (study) =>
        post(`/ok?key=${{Math.random().toString(36).slice(2, 11)}}`, {{study}}).then(() => say('Tagged'))</script>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.click("Tools", "link")
    await routine.fill("Note", "Reviewed")
    await agent.click((await agent.take_snapshot()).find_lines("button", "Tag")[0].ref)
    await routine.draft_and_save(study="Apollo")
    await routine.replay_and_approve(study="Gemini")
    assert [write.json["study"] for write in site.writes] == ["Apollo", "Gemini"]


async def test_dialog_is_confirmed_without_the_welcome_panel_that_had_the_only_other_heading(agent, site):
    page = """<button onclick="box.showModal()">Clean up</button><dialog id=box><h2>Clean up the list</h2>
      <button onclick="post('/ok').then(() => { box.close(); say('Cleaned') })">Proceed</button></dialog>"""
    panel = "<aside id=panel hidden style=position:fixed;right:0><h1>Welcome</h1></aside>"
    script = "<script>onclick = () => panel.hidden = false</script>"
    routine = await RoutineClient.start_recording(agent, site.serve_page(panel + page + script))
    await routine.click("Clean up")
    await routine.click("Proceed")
    await routine.draft_and_save()
    site.serve_page(page)

    await routine.replay_and_approve()
    assert len(site.writes) == 2
