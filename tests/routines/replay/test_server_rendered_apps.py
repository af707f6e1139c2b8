"""Replay on server-rendered trackers: keys such as `ticket7`, forms that look like their list, and plain sidebars."""

from tests.kit import build_redirect
from tests.kit.routines import RoutineClient

TITLES = {1: "Broken lamp", 2: "Leaking tap", 3: "Loose cable"}


def serve_tickets(site):
    rows = "".join(
        f"""<tr><td>{number}<td><a href=/ticket{number}>{title}</a><td><a href=/edit/{number}>Edit</a>
          <td><form method=post action=/ticket{number}><button>Close</button></form>"""
        for number, title in TITLES.items()
    )
    site.add_route("GET /", lambda _: f"<h1>Tickets</h1><table><tr><th>Id<th>Title<th><th>{rows}</table>")
    for number, title in TITLES.items():
        form = f"<label>Title <input name=title value='{title}'></label>"
        site.add_route(f"GET /edit/{number}", lambda _, form=form: f"<h1>Tickets</h1>{form}")
        page = f"<h1>Ticket{number} Editing</h1><form method=post><p><button>Escalate</button></form>"
        site.add_route(f"GET /ticket{number}", lambda _, page=page: page)
        destination = f"/ticket{number}?message=ticket+{number}+changed"
        site.add_route(f"POST /ticket{number}", lambda _, destination=destination: build_redirect(destination))


async def test_numbered_key_follows_the_record_in_urls_and_headings(agent, site):
    serve_tickets(site)
    routine = await RoutineClient.start_recording(agent, site.build_url("/"))
    await routine.click("Broken lamp", "link")
    await routine.click("Escalate")
    await routine.draft_and_save(title="Broken lamp")

    await routine.replay_and_approve(title="Loose cable")
    assert [write.path for write in site.writes] == ["/ticket1", "/ticket3"]


async def test_link_to_a_form_with_the_heading_of_its_list_is_no_write(agent, site):
    serve_tickets(site)
    site.add_route(
        "GET /", lambda _: "<h1>Tickets</h1><table><tr><td>Broken lamp<td><a href=/edit/1?a>Edit</a></table>"
    )
    page = await agent.open_url(site.build_url("/"))

    assert "write GET" not in await agent.click(page.find_ref("link", "Edit"))


async def test_search_by_post_sidebar_and_caret_position_need_no_second_approval(agent, site):
    titles = ["lamps", "Leaking tap"]

    def build_page(content):
        links = "".join(f"<li><a href=/{index}>{title}</a>" for index, title in enumerate(titles))
        sidebar = f"<ul style='position:fixed;left:0;top:0;width:150px;height:100%;margin:0'>{links}</ul>"
        return f"{sidebar}<div style=margin-left:400px>{content}</div>"

    search = "<form method=post action=/search><label>Query <input name=q></label> <button>Find</button></form>"
    editor = """<label>Note <input id=note></label><p style=margin-top:80px><button onclick="post('/ok',
      {text: note.value, caret: note.selectionEnd}).then(() => say('Saved'))">File</button>"""
    site.add_route("GET /", lambda _: build_page(search))
    site.add_route("POST /search", lambda _: build_page(editor))
    routine = await RoutineClient.start_recording(agent, site.build_url("/"))
    await routine.fill("Query", "lamps")
    await routine.click("Find")
    await routine.fill("Note", "Order two bulbs")
    await routine.click("File")
    await routine.draft_and_save(note="Order two bulbs")
    titles.append("Loose cable")

    paused = await routine.replay(note="Call the electrician")
    assert "differs" not in paused and (await routine.approve(paused)).status == "done"
    assert site.writes[-1].json == {"text": "Call the electrician", "caret": 20}
