"""Replay of each action kind."""

from pathlib import Path

from tests.kit import build_redirect
from tests.kit.notes_app import NotesApp
from tests.kit.routines import RoutineClient

GESTURES_PAGE = """<h1>Gestures</h1>
<style>#menu { display: none } #open:hover + #menu, #menu:hover { display: inline } div { width: 200px }</style>
<p><a href="#" id=open>More</a><button id=menu onclick="note('menu')">Hidden</button>
<p><button ondblclick="note('double')">Twice</button>
<button oncontextmenu="note('right'); return false">Context</button>
<p><label>Search <input onkeydown="if (event.key === 'Enter') note('find ' + value)"></label>
<label>Size <select onchange="note(value)"><option>Small<option>Large<option>Huge</select></label>
<label><input type=checkbox onchange="note('gift')">Gift</label>
<p><canvas role=img aria-label=Map width=100 height=60 onclick="note('at ' + Math.round(event.offsetX / 10))"></canvas>
<div role=button draggable=true>Card</div><br>
<div role=button ondragover="return false" ondrop="note('drop')">Bin</div>
<p><label>File <input type=file onchange="note(files[0].name)"></label>
<p style="height: 2000px" id=log></p>
<script>note = (what) => { hit(what); log.textContent = hits.length }</script>"""


async def test_pointer_keyboard_and_field_actions_replay_with_parameters(agent, site, upload_directory):
    for name in ("one.txt", "two.txt"):
        (upload_directory / name).write_text(name)
    routine = await RoutineClient.start_recording(agent, site.serve_page(GESTURES_PAGE))
    await routine.act("hover", "link", "More")
    await routine.click("Hidden")
    await routine.act("double_click", "button", "Twice")
    await routine.act("right_click", "button", "Context")
    await routine.act("type", "textbox", "Search", "boots")
    await routine.act("press", value="Enter")
    await routine.fill("Size", "Large", "combobox")
    await routine.fill("Gift", "true", "checkbox")
    await routine.act("click_at", "img", "Map", "40,20")
    await routine.act("drag", "button", "Card", await agent.find_ref("button", "Bin"))
    await routine.act("upload", "button", "File", "one.txt")
    await routine.act("scroll", value="down")
    await routine.draft_and_save(query="boots", size="Large", file="one.txt")
    done = await routine.replay(query="hats", size="Huge", file="two.txt")
    assert done.status == "done", done
    expected_hits = ["menu", "double", "right", "find hats", "Huge", "gift", "at 4", "drop", "two.txt"]
    assert await site.evaluate("hits") == expected_hits and await site.evaluate("scrollY") > 0
    missing_file_reply = await routine.replay(query="hats", size="Huge", file="none.txt")
    assert missing_file_reply.reason == "blocked" and "no file" in missing_file_reply


async def test_routine_with_frame_tab_read_and_download_replays(agent, site):
    def serve_order(number):
        site.serve_page(f"<h1>Order</h1><p id=n>Reference {number}</p><p><b id=code>ZX-{number}</b></p>", path="/order")

    serve_order(1234)
    site.serve_page(
        """<label>Code <input></label><button onclick="say('Found'); hit($('input').value)">Look up</button>""",
        path="/in",
    )
    site.serve_page("""<h1>Desk</h1><a href=/order target=_blank>Order</a> <a href="/download?text=paid">Receipt</a>
      <iframe title=Lookup src="{other}/in"></iframe>""")
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await routine.click("Order", "link")
    await agent.call_tool_or_fail("read", ref=await agent.find_ref("text", "ZX-1234"), name="code")
    await agent.call_tool_or_fail("tabs", action="close")
    await routine.fill("Code", "{{code}}")
    await routine.click("Look up")
    await routine.click("Receipt", "link")
    await routine.draft_and_save()
    serve_order(5678)
    done = await routine.replay()
    assert 'output code = "ZX-5678"' in done and Path(done.download_path).read_text() == "paid"
    assert await site.evaluate("hits", path="/in") == ["ZX-5678"]


async def test_native_dialogs_replay_and_changed_dialog_text_pauses(agent, site):
    page = """<h1>Item</h1><a href=/about>About</a>
      <p><button onclick="hit(prompt('New name?')); say('ok')">Rename</button>
      <p style="margin-top: 90px"><button onclick="confirm('{}') && post('/ok')">Archive</button>"""
    site.serve_page("<h1>Our company</h1>", path="/about")
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("Archive it?")))
    await routine.click("About", "link")
    await agent.open_url("back")
    await routine.click("Rename")
    await routine.act("dialog", value="accept:Blue box")
    await routine.click("Archive")
    await routine.act("dialog", value="accept")
    await routine.draft_and_save(name="Blue box")
    paused = await routine.replay(name="Red box")
    assert '"Archive it?"' in paused and len(site.writes) == 1
    assert (await routine.approve(paused)).status == "done" and len(site.writes) == 2
    assert await site.evaluate("hits", path="/") == ["Red box"]
    site.serve_page(page.format("Archive everything?"))
    assert (await routine.replay(name="Red box")).reason == "page" and len(site.writes) == 2


async def test_form_that_reloads_between_fields_replays(agent, site):
    def handle_form(request):
        region, city = request.form.get("region", ""), request.form.get("city", "")
        if "fertig" in request.form:
            return build_redirect("/thanks")
        options = "".join(
            f"<option{' selected' if option == region else ''}>{option}" for option in ("", "Nord", "Süd")
        )
        return f"""<h1>Reise</h1><form method=post><p><label>Stadt <input name=city value="{city}"></label>
          <p><label>Region <select name=region onchange="form.submit()">{options}</select></label>
          <p style="margin-top: 60px"><button name=fertig>Fertig</button></form>"""

    site.add_route("/", handle_form)
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await routine.fill("Stadt", "Bremen")
    await routine.fill("Region", "Nord", "combobox")
    await routine.click("Fertig")
    await routine.create_draft(city="Bremen", region="Nord")
    await routine.edit_draft("reversible", [3])
    await routine.edit_draft("default", value="region=Süd")
    await routine.approve(await routine.test_draft())
    await agent.call_tool_or_fail("routine_save", name=routine.name)
    paused = await routine.replay(city="Ulm")
    assert '"Stadt" = "Ulm"' in paused and '"Region" = "Süd"' in paused and "step 4 of 4" in paused
    assert (await routine.approve(paused)).status == "done"
    assert site.writes[-1].form == {"city": "Ulm", "region": "Süd", "fertig": ""}


async def test_socket_message_needs_approval_and_unrecorded_one_pauses(agent, site):
    page = """<h1>Chat</h1><button id=show disabled onclick="say('Shown'); {}">Show</button>
      <p style="margin-top: 90px"><button id=go disabled onclick="ws.send('order')">Go</button>
      <script>ws = new WebSocket(origin.replace('http', 'ws') + '/ws'); ws.onmessage = () => say('Taken');
      ws.onopen = () => {{ say('Online'); go.disabled = show.disabled = false }}</script>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("")))
    await agent.act("wait", value="Online")
    await routine.click("Show")
    await routine.click("Go")
    await routine.draft_and_save()
    await routine.replay_and_approve()
    assert [write.body for write in site.writes] == ["order", "order"]
    site.serve_page(page.format("ws.send('surprise')"))
    assert (await routine.replay()).reason == "unexpected_write" and len(site.writes) == 2


async def test_retry_reopens_closed_tab_and_requests_new_approval(agent, site):
    notes_app = NotesApp(site)
    routine = await notes_app.record_routine(agent)
    paused = await routine.replay(title="A")
    await agent.call_tool_or_fail("tabs", action="close")
    page_pause = await routine.approve(paused)
    assert page_pause.reason == "page" and notes_app.saved == []
    assert (await routine.approve(await routine.resume(page_pause, "retry"))).status == "done" and notes_app.saved == [
        "A"
    ]


async def test_fill_replays_without_its_recorded_socket_message(agent, site):
    field = """<script>const socket = new WebSocket('/ws')</script><label>Note <input oninput="hit(); %s"></label>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(field % "socket.send('typing')"))
    await routine.fill("Note", "Chatter")
    await routine.draft_and_save()
    assert site.get_requests("WS /ws")
    site.serve_page(field % "")
    assert (await routine.replay()).status == "done"
    assert await site.evaluate("$('input').value") == "Chatter"
