"""A replay does not pause for what belongs to the data or to one page load, and still pauses for a real change."""

import itertools
import re

from tests.kit import build_redirect
from tests.kit.routines import RoutineClient
from tests.kit.tasks import record_task

TIPS = [
    "Drag a card to move it",
    "Shortcuts are listed under Help and in the guide",
    "Pin your boards",
    "Try dark mode",
]
PEOPLE = {"Ann Lee": "heron", "Bo Chen": "otter"}
SHOW_BUTTON = """<button onclick="say('Shown')">Show</button>"""
PAINTED_WARNING = "<style>#gap::after { content: 'Erases the board'; color: #777 }</style>"


async def test_accept_cures_changing_text_but_not_a_warning_beside_it(agent, site):
    def serve_tip(tip, extra=""):
        return site.serve_page(f"<h1>Board</h1><p id=tip>{tip}</p>{SHOW_BUTTON}<div id=gap></div>{extra}")

    routine = await (await record_task(agent, serve_tip(TIPS[0]), ("Show",))).draft_and_save()
    serve_tip(TIPS[1])
    paused = await routine.replay()
    assert paused.reason == "picture" and (await routine.resume(paused, "accept")).status == "done"
    serve_tip(TIPS[2])
    assert (await routine.replay()).status == "done"
    for warning in (PAINTED_WARNING, "<style>#tip { color: red }</style>"):
        serve_tip(TIPS[3], warning)
        assert (await routine.replay()).reason == "picture"


async def test_screenshot_ignores_sidebar_table_and_text_that_differed_in_the_test(agent, site):
    def serve_board(tip, data, extra=""):
        return site.serve_page(f"""<aside style="float: left; width: 90px; height: 300px">{data} {data} {data}</aside>
          <p>{tip}</p>{SHOW_BUTTON} <span id=gap></span><table><tr><td>{data}</table>{extra}""")

    routine = await record_task(agent, serve_board(TIPS[0], "Harbour"), ("Show",))
    serve_board(TIPS[1], "Harbour")
    await routine.draft_and_save()
    serve_board(TIPS[2], "Windmill")
    assert (await routine.replay()).status == "done"
    serve_board(TIPS[2], "Windmill", PAINTED_WARNING)
    assert (await routine.replay()).reason == "picture"


async def test_screenshot_ignores_a_spinner_beside_the_button(agent, site):
    page = """<style>i {{ display: inline-block; width: 24px; height: 24px; margin-left: 20px; {} }}
      @keyframes turn {{ to {{ rotate: 1turn }} }}</style>{} <i></i>"""
    routine = await record_task(agent, site.serve_page(page.format("", SHOW_BUTTON)), ("Show",))
    await routine.draft_and_save()
    site.serve_page(page.format("background: red; animation: turn 1s infinite", SHOW_BUTTON))
    assert (await routine.replay()).status == "done"
    site.serve_page(page.format("background: red", SHOW_BUTTON))
    assert (await routine.replay()).reason == "picture"


async def test_screenshot_ignores_relative_time_in_a_shadow_root(agent, site):
    page = "{} <span id=age></span><script>age.attachShadow({{mode: 'open'}}).textContent = '{} minutes ago'</script>"
    routine = await record_task(agent, site.serve_page(page.format(SHOW_BUTTON, 2)), ("Show",))
    await routine.draft_and_save()
    site.serve_page(page.format(SHOW_BUTTON, 47))
    assert (await routine.replay()).status == "done"


async def test_screenshot_below_a_growing_thread_ignores_a_plain_sidebar_and_varying_text(agent, site):
    def serve_thread(height, tip, extra=""):
        sidebar = "<p style=text-align:right>Assignee<hr>Milestone unset</p>" * 40
        return site.serve_page(f"""<style>html, body {{ height: 100% }}</style><div style="display: flex">
          <div style="width: 150px">{sidebar}</div><div style="width: 600px"><div style="height: {height}px"></div>
          <p>{tip}</p>{SHOW_BUTTON} <span id=gap></span></div></div>{extra}""")

    routine = await record_task(agent, serve_thread(1500, TIPS[0]), ("Show",))
    serve_thread(1500, TIPS[1])
    await routine.draft_and_save()
    serve_thread(1637, TIPS[2])
    assert (await routine.replay()).status == "done"
    serve_thread(1637, TIPS[2], PAINTED_WARNING)
    assert (await routine.replay()).reason == "picture"


async def test_screenshot_ignores_split_echo_and_content_behind_a_pinned_bar(agent, site):
    page = """<label>Phrase <input oninput="echo.innerHTML = value.toUpperCase().replace(/\\w+/g, '<i>$&</i>')"></label>
      <div style="position: fixed; top: 150px; background: white"><p id=echo></p>{}</div>
      <div style="height: 600px; background: {}"></div>"""
    url = site.serve_page(page.format(SHOW_BUTTON, "gold"))
    routine = await (await record_task(agent, url, {"Phrase": "red kite"}, ("Show",))).draft_and_save(phrase="red kite")
    site.serve_page(page.format(SHOW_BUTTON, "navy"))
    assert (await routine.replay(phrase="grey heron")).status == "done"


async def test_pick_opens_each_title_in_turn_and_a_title_is_no_commit_label(agent, site):
    titles = {"7": "Delete stale branches", "8": "Pay the printer", "9": "Water the plants"}
    card = "<section><b>open</b> <span><a href=/chores/{}>{}</a></span></section>".format
    site.add_route("GET /", lambda _: f"<h1>Chores</h1><div>{''.join(itertools.starmap(card, titles.items()))}</div>")
    for key, title in titles.items():
        site.serve_page(f"<h1>{title}</h1><form method=post><button>Finish</button></form>", path=f"/chores/{key}")
        site.add_route(f"POST /chores/{key}", lambda _, key=key: titles.pop(key) and build_redirect("/"))
    routine = await record_task(agent, site.build_url(), ("Delete stale branches", "link"), ("Finish",))
    assert (await routine.create_draft()).text.count("[commit") == 1
    await routine.edit_draft("pick", [2], "first")
    await routine.test_and_save()
    await routine.replay_and_approve()
    await routine.replay_and_approve()
    assert [write.path for write in site.writes] == ["/chores/7", "/chores/8", "/chores/9"]


async def test_twins_are_told_apart_by_visible_text_and_a_link_despite_its_token(agent, site):
    def serve_panels(*titles, token):
        panels = "".join(
            f"""<div class=css-{token}{index}><div><h3>{title}</h3></div><input type=checkbox aria-label="All {title}">
              <a href=# onclick="window.opened = '{title}'; say('Open')">Details</a></div>"""
            for index, title in enumerate(titles)
        )
        link = f'<a href=/report/{token} onclick="say(1); return false">Report</a>'
        return site.serve_page(f"<h1>Year</h1>{panels}{link}")

    routine = await RoutineClient.start_recording(agent, serve_panels("Sales", "Costs", token="aXb_PqLm"))
    await agent.click((await agent.take_snapshot()).find_lines("link", "Details")[1].ref)
    await routine.click("Report", "link")
    await routine.draft_and_save()
    serve_panels("Costs", "Sales", token="Zk-wRtYu")
    assert (await routine.replay()).status == "done" and await site.evaluate("window.opened") == "Costs"
    serve_panels("Sales", "Costs", "Costs", token="Zk-wRtYu")
    candidates = [re.sub(r"e\d+", "", line) for line in (await routine.replay()).text.split("\n") if "- link" in line]
    assert len(set(candidates)) == len(candidates) == 4


async def test_grid_cell_is_found_by_row_and_column_whatever_it_holds(agent, site):
    def serve_grid(*rows):
        cell = '<div role=gridcell style="width: 90px" ondblclick="cell = this; say(1)">{}</div>'.format
        lines = [
            map("<div role=columnheader>{}</div>".format, ("City", "Low", "High")),
            *(map(cell, row) for row in rows),
        ]
        body = "".join(f"<div role=row style='display: flex'>{''.join(line)}</div>" for line in lines)
        return site.serve_page(f"<div role=grid>{body}</div>")

    routine = await RoutineClient.start_recording(agent, serve_grid(("Oslo", 12, 19), ("Lima", 17, 25)))
    await agent.act("double_click", (await agent.take_snapshot()).find_lines(name="12")[-1].ref)
    await routine.draft_and_save(city="Oslo")
    serve_grid(("Oslo", 3, 9), ("Lima", 8, 12))
    assert (await routine.replay(city="Lima")).status == "done" and await site.evaluate("cell.textContent") == "8"


async def test_welcome_tour_is_optional_and_a_dialog_that_a_step_opened_is_not(agent, site):
    tour = """<dialog open aria-label=Welcome><p id=slide>Hi</p><button onclick="slide.append(' again')">Next</button>
      <button onclick="parentNode.close()">Start</button></dialog>"""
    page = """<button onclick="sizes.show()">Size</button>
      <dialog id=sizes aria-label=Sizes><button onclick="parentNode.close()">Large</button></dialog>"""
    steps = [(name,) for name in ("Next", "Start", "Size", "Large", "Show")]
    routine = await record_task(agent, site.serve_page(tour + page + SHOW_BUTTON), *steps)
    site.serve_page(page + SHOW_BUTTON)
    assert re.findall(r"(\d)\. .*\[optional]", (await routine.create_draft()).text) == ["2", "3"]
    assert "skipped steps 2, 3" in await routine.test_draft()


async def test_counts_and_a_record_key_may_change_with_the_data(agent, site):
    def serve_inbox(count):
        rows = "".join(f"<tr><td>{name}<td><a href=/people/{key}>Open</a>" for name, key in PEOPLE.items())
        return site.serve_page(f"""<h1>People ({count} results)</h1><a href=/inbox onclick="say(1); return false">Inbox
          {count}</a> <button onclick="say(2)">Preview {count} rows</button><table>{rows}</table>""")

    for name, key in PEOPLE.items():
        site.serve_page(f"<h1>{name}</h1><form method=post><button>Greet</button></form>", path=f"/people/{key}")
        site.add_route(f"POST /people/{key}", lambda _: build_redirect("/"))
    steps = [("Inbox 4", "link"), ("Preview 4 rows",), ("Open", "link", "Ann Lee"), ("Greet",)]
    routine = await (await record_task(agent, serve_inbox(4), *steps)).draft_and_save(name="Ann Lee")
    serve_inbox(17)
    await routine.replay_and_approve(name="Bo Chen")
    assert [write.path for write in site.writes] == ["/people/heron", "/people/otter"]


async def test_announcement_that_preceded_the_commit_does_not_qualify_its_message(agent, site):
    notices = {"before": "", "after": ""}
    site.add_route("GET /notes", lambda _: f"<h1>Notes</h1><p>{notices['before']}</p><a href=/new>Add</a>")
    site.add_route(
        "POST /new", lambda _: f"<p role=status>The note was added.</p><p>{notices['after']}</p><h1>Notes</h1>"
    )
    site.add_route("GET /new", lambda _: "<h1>New note</h1><form method=post><button>Save</button></form>")
    routine = await record_task(agent, site.build_url("/notes"), ("Add", "link"), ("Save",))
    await routine.draft_and_save()
    notices.update(before="Try the new reports.", after="Try the new reports.")
    await routine.replay_and_approve()
    notices.update(after="It is waiting for review.")
    paused = await routine.approve(await routine.replay())
    assert paused.reason == "unconfirmed"
    second_approval = await routine.resume(paused, "not_happened")
    await routine.resume(second_approval, "abort")
    await agent.click(await agent.find_ref("button", "Save"))  # the next run starts on this result
    assert (await routine.approve(await routine.replay())).reason == "unconfirmed"


async def test_request_may_send_back_the_version_that_the_site_gave_its_record(agent, site):
    notes = [{"title": "Agenda", "revision": 1}, {"title": "Minutes", "revision": 7}]
    site.add_route("GET /notes.json", lambda _: {"notes": notes})
    page = """<h1>Notes</h1><nav id=links></nav><p style="margin-top: 90px"><button id=go hidden>Archive</button>
      <script>
      fetch('/notes.json').then((response) => response.json()).then(({notes}) => notes.forEach((note) => {
        const link = Object.assign(document.createElement('a'), {href: '#', textContent: note.title});
        link.onclick = () => { go.hidden = false; go.onclick = () => post('/ok', SENT).then(() => say('Archived')) };
        links.append(link, ' ') }))</script>"""
    routine = await record_task(agent, site.serve_page(page.replace("SENT", "note")), ("Agenda", "link"), ("Archive",))
    await routine.draft_and_save(title="Agenda")
    await routine.replay_and_approve(title="Minutes")
    site.serve_page(page.replace("SENT", "{...note, revision: 9}"))
    assert (await routine.approve(await routine.replay(title="Minutes"))).status == "paused"
    assert [write.json for write in site.writes] == notes
