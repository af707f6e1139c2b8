"""The `extract` tool and the replay of its step."""

from pathlib import Path

import pytest

from tests.kit import build_html_response, build_status_response
from tests.kit.billing_app import BillingApp, build_invoice
from tests.kit.routines import RoutineClient, extract_list

LIST_SCRIPT = f"<script>{Path(__file__).with_name('list_pages.js').read_text()}</script>"
GROWING_LIST = (
    "<h1>People</h1><div "
    f"id=cards></div>{{}}{LIST_SCRIPT.replace('{', '{{').replace('}', '}}')}<script>startGrowingList('{{}}')</script>"
)
RECYCLING_GRID = f"""<h1>People</h1><div role=grid>
<div role=row><b role=columnheader>name</b> <b role=columnheader>city</b>
</div><div id=viewport style="height: 240px; overflow: auto"><div id=rows style="position: relative"></div></div></div>
{LIST_SCRIPT}<script>startRecyclingGrid()</script>"""


def serve_people(site, people, failing_offset=None):
    def list_people(request):
        offset = int(request.query["offset"])
        return (
            build_status_response(503)
            if offset == failing_offset
            else people[offset : offset + int(request.query["count"])]
        )

    site.add_route("/api/people", list_people)


def build_people(count):
    return [{"name": f"person{index}", "city": f"City {index % 3}"} for index in range(count)]


def render_table(rows, headings=("Name", "City")):
    return f"<table><tr><th>{'<th>'.join(headings)}{''.join(f'<tr><td>{"<td>".join(row)}' for row in rows)}</table>"


def serve_pages(site, pages, footer=""):
    def render_page(request):
        number = int(request.query.get("page", 1))
        next_link = f"<a href='?page={number + 1}'>Next</a>" if number < len(pages) else ""
        return f"<h1>People</h1>{render_table(pages[number - 1])}<p>{footer}</p>{next_link}"

    site.add_route("/", render_page)
    return site.build_url()


async def test_table_gives_the_displayed_text_of_every_record_under_its_heading(agent, site):
    await agent.open_url(
        site.serve_page("""<table><thead>
        <tr><th rowspan=2><th rowspan=2>Team ▲<th colspan=2>Hours<th rowspan=2 hidden>Id
        <tr><th>Due<th>Done<tbody><tr><td colspan=4>Group A
        <tr><td><input type=checkbox><td rowspan=2>Red <b>&amp; blue</b><span hidden>x</span>
        <td>{{1}}<td><input value=7><td hidden>1
        <tr><td><input type=checkbox><td>=2+2<td><img alt=Yes src="data:,">
        <tr><td><input type=checkbox><td>Green<tr><td><td>Total<td>3<td>9</table>""")
    )

    reply = await extract_list(agent, "table")

    assert reply.text.startswith("extracted records=3 pages=1 complete=true\nfile ")
    assert reply.records == [
        {"Team": "Red & blue", "Due": "{{1}}", "Done": "7"},
        {"Team": "Red & blue", "Due": "=2+2", "Done": "Yes"},
        {"Team": "Green", "Due": "", "Done": ""},
    ]


async def test_row_titles_are_records_and_an_overlong_heading_adds_no_column(agent, site):
    rows = "".join(f"<tr><td><input type=checkbox><th><a href=/{name}>{name}</a>" for name in ("Red", "Green"))
    await agent.open_url(site.serve_page(f"<table><thead><tr><th><th colspan=100>Team<tbody>{rows}</table>"))

    assert (await extract_list(agent, "table")).records == [{"Team": "Red"}, {"Team": "Green"}]


async def test_cards_give_fields_by_example_and_leave_missing_ones_empty(agent, site):
    def render_card(name, price, stock, note):
        stock_line = f"<p>Stock: {stock}</p>" if stock else ""
        return f"""<div class=col><div class=card><h3><a href=/p/{name}>{name}</a></h3>{stock_line}<p>Price: {price}</p>
        <span class="{note}">{note}</span><small>by {name}son · {len(name)} days ago</small></div></div>"""

    cards = [
        ("Bolt", "$2", "5", "new"),
        ("Rivet", "$3", "", "old"),
        ("Nut", "$4", "9", "old"),
        ("Pin", "$5", "1", "new"),
    ]
    grid_rows = (
        f"<div class=row>{''.join(render_card(*card) for card in pair)}</div>" for pair in (cards[:2], cards[2:])
    )
    await agent.open_url(site.serve_page(f"<h1>Parts</h1><main>{''.join(grid_rows)}</main>"))
    fields = {"name": "Bolt", "url": "/p/Bolt", "price": "$2", "stock": "5", "note": "new", "maker": "Boltson"}

    reply = await extract_list(agent, "link", "Bolt", fields=fields)
    unknown_text = await extract_list(agent, "link", "Bolt", fields={"name": "Screw"})

    assert reply.records == [
        {
            "name": name,
            "url": site.build_url(f"/p/{name}"),
            "price": price,
            "stock": stock,
            "note": note,
            "maker": f"{name}son",
        }
        for name, price, stock, note in cards
    ]
    assert unknown_text.is_error and '"Screw"' in unknown_text


@pytest.mark.parametrize(
    ("page", "element", "next_control"),
    [
        (
            GROWING_LIST.format("<button id=more>Load more</button>", "button"),
            ("link", "person1"),
            ("button", "Load more"),
        ),
        (GROWING_LIST.format("", "scroll"), ("link", "person1"), "scroll"),
    ],
    ids=["load_more", "infinite_scroll"],
)
async def test_growing_list_is_complete_only_if_no_request_failed(agent, site, page, element, next_control):
    people, url, replies = build_people(40), site.serve_page(page), []
    for failing_offset in (None, 30):
        serve_people(site, people, failing_offset)
        await agent.open_url(url)
        replies.append(await extract_list(agent, *element, fields=people[1], next=next_control))

    assert (replies[0].get_field("complete"), replies[0].records) == ("true", people)
    assert replies[1].get_field("complete") == "false" and "failed" in replies[1]
    assert len(replies[0].text) <= 2000


async def test_recycling_grid_keeps_equal_records_and_needs_scroll(agent, site):
    people = [*build_people(20), *3 * [{"name": "twin", "city": "Oslo"}], *build_people(17)]
    serve_people(site, people)
    await agent.open_url(site.serve_page(RECYCLING_GRID))

    unscrolled = await extract_list(agent, "grid")
    await agent.act("scroll", (await agent.take_snapshot()).find_ref("scrollable"), "down")
    scrolled = await extract_list(agent, "grid", next="scroll")

    assert unscrolled.get_field("complete") == "false" and "next=scroll" in unscrolled
    assert (scrolled.get_field("complete"), scrolled.records) == ("true", people)


async def test_pages_that_overlap_are_merged_and_a_stated_total_must_agree(agent, site):
    ada, bo, cy, di = ([name, "Oslo"] for name in ("Ada", "Bo", "Cy", "Di"))
    cases = [
        ([[ada, bo], [bo, cy], [di]], "", [ada, bo, cy, di], "true"),
        ([[ada, bo], [bo, cy]], "4 results", [ada, bo, bo, cy], "true"),
        ([[ada, bo], [cy]], "9 results", [ada, bo, cy], "false"),
        ([[ada, bo], [cy]], "9 items in your cart", [ada, bo, cy], "true"),
    ]
    for pages, footer, expected_rows, expected_verdict in cases:
        await agent.open_url(serve_pages(site, pages, footer))

        reply = await extract_list(agent, "table", next=("link", "Next"))

        assert ([list(record.values()) for record in reply.records], reply.get_field("complete")) == (
            expected_rows,
            expected_verdict,
        )


async def test_unread_or_failed_pages_and_a_limit_are_reported(agent, site):
    app = BillingApp(site)

    async def extract_page(path, **arguments):
        await agent.open_url(site.build_url(path))
        return await extract_list(agent, "table", **arguments)

    without_next = await extract_page("/invoices")
    limited = await extract_page("/invoices", next=("link", "Next"), limit=4)
    over_maximum = await extract_page("/invoices", limit=100_001)
    site.add_route(
        "/api/invoices",
        lambda request: build_status_response(500) if request.query["page"] == "2" else app._list_invoices(request),
    )
    failed = await extract_page("/app", next=("button", "Next"))

    assert "complete=false" in without_next and "pass next" in without_next
    assert "records=4 pages=2 complete=false" in limited
    assert over_maximum.is_error and "100000" in over_maximum
    assert "records=3 pages=1 complete=false" in failed and "/api/invoices" in failed


async def test_paging_sends_only_the_requests_of_the_first_turn(agent, site):
    site.add_route("POST /*", lambda _: {"rows": "<tr><td>More"})
    await agent.open_url(
        site.serve_page("""<table><tr><th>Name<tr><td>Row 0</table><button>Next</button><script>let count = 0;
        $('button').onclick = async () => {
          await post(++count < 3 ? '/search' : '/archive');
          $('td').textContent = `Row ${count}`;
        };</script>""")
    )

    reply = await extract_list(agent, "table", next=("button", "Next"))

    assert [write.path for write in site.writes] == ["/search", "/search"]
    assert "records=3" in reply and "complete=false" in reply and "/archive" in reply


async def test_replay_finds_columns_by_heading_and_pauses_for_a_missing_one(agent, site):
    other_table = f"<h2>Former</h2>{render_table([['Zed', 'Rome']])}"
    url = site.serve_page(f"<h1>People</h1><h2>Current</h2>{render_table([['Ada', 'Oslo']])}{other_table}")
    routine = await RoutineClient.start_recording(agent, url)
    await routine.extract("table", name="people")
    await routine.draft_and_save()

    moved_table = render_table([["Bern", "7", "Bo"]], ("City", "Age", "Name"))
    site.serve_page(f"<h1>People</h1>{other_table}<h2>Current</h2>{moved_table}")
    moved = await routine.replay()
    site.serve_page(f"<h1>People</h1><h2>Current</h2>{render_table([['Bo', '7']], ('Name', 'Age'))}")
    missing_column = await routine.replay()
    site.serve_page(f"<h1>People</h1>{other_table}")
    missing_table = await routine.replay()

    assert moved.records == [{"Name": "Bo", "City": "Bern"}]
    assert missing_column.reason == "incomplete" and '"City"' in missing_column
    assert missing_table.reason == "incomplete"


async def test_replay_pauses_on_a_cut_list_and_saves_the_next_control_that_it_is_given(agent, site):
    app = BillingApp(site, invoice_count=2)
    routine = await RoutineClient.start_recording(agent, site.build_url("/invoices"))
    await routine.extract("table", name="invoices")
    await routine.draft_and_save()

    app.invoices.clear()
    empty = await routine.replay()
    app.invoices += map(build_invoice, range(5))
    paused = await routine.replay()
    repaired = await routine.resume(paused, ref=await agent.find_ref("link", "Next"))
    site.add_route(
        "/invoices",
        lambda request: build_html_response("<h1>Invoices</h1>") if request.query else app._render_list(request),
    )
    cut = await routine.replay()

    assert (empty.status, empty.records) == ("done", [])
    assert paused.reason == "incomplete" and "saved as v2" in repaired
    assert [record["Number"] for record in repaired.records] == [invoice["Number"] for invoice in app.invoices]
    assert cut.reason == "incomplete" and "page 2" in cut
