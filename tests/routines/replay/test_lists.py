"""Row selection in replay: the first or last row of a list, checked rows, and search results."""

import json

import pytest

from tests.kit.routines import RoutineClient

PAID_ROWS = [["2026-02-01", "Paid", "$10"], ["2026-01-01", "Paid", "$20"]]


def build_table(title, rows, footer=""):
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<h2>{title}</h2><table><thead><tr><th>Date<th>Status<th>Amount<tbody>{body}{footer}</table><br><br>"


def build_button(label, body):
    return f"""<button onclick="post('/ok', {body}).then(() => say('Done'))">{label}</button>"""


def get_last_write_body(site):
    return json.loads(site.writes[-1].body)


async def publish_with_pick(routine, position):
    await routine.create_draft()
    edit_reply = await routine.edit_draft("pick", [2], position)
    assert edit_reply.status != "refused", edit_reply
    return await routine.test_and_save()


async def save_row_read_routine(agent, site, page, position):
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await agent.call_tool_or_fail("read", ref=await agent.find_ref("row", " | ".join(PAID_ROWS[0])), name="found")
    return await publish_with_pick(routine, position)


@pytest.mark.parametrize(
    "page",
    [
        build_table("Orders", PAID_ROWS, "<tfoot><tr><td>All<td><td>$30"),
        build_table("Orders", [*PAID_ROWS, ["Total", "", "$30"]]),
        build_table("Orders", PAID_ROWS) + build_table("Refunds", [["2025-05-05", "Paid", "$7"]]),
    ],
    ids=["foot", "total", "second table"],
)
async def test_pick_last_selects_last_data_row_of_recorded_table(agent, site, page):
    assert "2026-01-01" in await (await save_row_read_routine(agent, site, page, "last")).replay()


async def test_pick_first_reads_any_data_row_but_not_empty_state(agent, site):
    routine = await save_row_read_routine(agent, site, build_table("Orders", PAID_ROWS), "first")
    site.serve_page(build_table("Orders", [["2026-03-01", "Open", "$5"], *PAID_ROWS]))
    assert "2026-03-01" in await routine.replay()
    site.serve_page(build_table("Orders", [["No orders"]]))
    assert (await routine.replay()).reason == "element"


async def test_pick_first_pauses_when_first_row_has_no_target(agent, site):
    def build_page(*orders):
        rows = [
            [day, "Open", (build_button("Cancel", f"'{day}'") if has_cancel_button else "")]
            for day, has_cancel_button in orders
        ]
        return build_table("Orders", rows) + build_table(
            "Plans", [["2025-01-01", "Open", build_button("Cancel", "'plan'")]]
        )

    routine = await RoutineClient.start_recording(
        agent, site.serve_page(build_page(("2026-02-01", True), ("2026-01-01", True)))
    )
    await routine.click("Cancel", row="2026-02-01")
    await publish_with_pick(routine, "first")
    site.serve_page(build_page(("2026-03-01", True), ("2026-01-01", True)))
    await routine.replay_and_approve()
    assert get_last_write_body(site) == "2026-03-01"
    for changed_page in (build_page(), build_page(("2026-03-01", False), ("2026-01-01", True))):
        site.serve_page(changed_page)
        assert (await routine.replay()).reason == "element"


def build_list_items(names):
    return "".join(f"<li style='margin: 40px'>Order {name} {build_button('Cancel', repr(name))}</li>" for name in names)


def build_table_rows(names, detail=""):
    cells = "<tr style='height: 70px'><td>Order {}<td>Open<td>{}</tr>"
    return "".join(cells.format(name, build_button("Cancel", repr(name))) + detail for name in names)


def build_day_groups(names, newer, older):
    newer_group = f"<h3>{newer}</h3><ul>{build_list_items(names[:-2])}</ul>" if len(names) > 2 else ""
    return f"{newer_group}<h3>{older}</h3><ul>{build_list_items(names[-2:])}"


HEADINGS = "<h1>Shop</h1><h2>Mine</h2><h2>Shared</h2><h2>All</h2>"
LIST_LAYOUTS = {
    "a heading in the list": ("first", lambda names: f"<ul><li>Order and action</li>{build_list_items(names)}"),
    "a header of td cells": (
        "first",
        lambda names: f"<table><tr><td>Order<td>State<td>Do</tr>{build_table_rows(names)}",
    ),
    "a group row": (
        "first",
        lambda names: f"<table><tr><td colspan=2>Europe<td>{len(names)} orders{build_table_rows(names)}",
    ),
    "groups by day": ("first", lambda names: build_day_groups(names, "Monday, 4 January", "Sunday")),
    "load more": ("last", lambda names: f"<ul>{build_list_items(names)}<li><a href=#>Load more</a>"),
    "detail rows": ("last", lambda names: "<table>" + build_table_rows(names, "<tr><td><td colspan=2>Ships by post")),
    "a sum": ("last", lambda names: f"<table>{build_table_rows(names)}<tr><td>All (EUR)<td>{10 * len(names)}<td>"),
    "a declarative shadow root": (
        "last",
        lambda names: f"<div><template shadowrootmode=open><ul>{build_list_items(names)}</ul></template>",
    ),
    "a count in the heading": (
        "last",
        lambda names: f"<h2>Showing {len(names)} orders</h2><ul>{build_list_items(names)}",
    ),
}


async def save_cancel_routine(agent, site, position, build_page):
    routine = await RoutineClient.start_recording(agent, site.serve_page(HEADINGS + build_page(["Bravo", "Charlie"])))
    await routine.click("Cancel", row="Order Bravo" if position == "first" else "Order Charlie")
    await publish_with_pick(routine, position)
    site.serve_page(
        HEADINGS + build_page(["New", "Bravo", "Charlie"] if position == "first" else ["Bravo", "Charlie", "New"])
    )
    return routine


@pytest.mark.parametrize("layout", LIST_LAYOUTS)
async def test_pick_skips_rows_that_are_not_records(agent, site, layout):
    await (await save_cancel_routine(agent, site, *LIST_LAYOUTS[layout])).replay_and_approve()
    assert get_last_write_body(site) == "New"


async def test_pick_first_pauses_when_unrecognized_list_precedes_recorded_one(agent, site):
    routine = await save_cancel_routine(
        agent, site, "first", lambda names: build_day_groups(names, "Montag", "Sonntag")
    )
    assert (await routine.replay()).reason == "element"


async def test_pick_first_follows_link_with_any_name(agent, site):
    item = "<li><a href=/m/{0}>{1}</a> unread <a href=/m/{0}?archive=1>Archive</a>"
    page = "<h1>Inbox</h1><aside>Recently viewed: <a href=/m/55>Contract</a></aside><ul>{}" + item.format(102, "Bill")
    site.add_route("/m/*", lambda _: "<h1>Message</h1>")
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("")))
    await routine.click("Bill", "link")
    await publish_with_pick(routine, "first")
    site.serve_page(page.format(item.format(103, "Reminder")))
    assert (await routine.replay()).status == "done"
    assert (site.get_requests("/m/*")[-1].path, dict(site.get_requests("/m/*")[-1].query)) == ("/m/103", {})


def build_user_table(label, checked_name=""):
    checkbox = "<input type=checkbox aria-label=Select value={} {}>"
    rows = [
        [checkbox.format(name, "checked" if name == checked_name else ""), name, ""]
        for name in ("Annabel", "Robert", "Dorothy")
    ]
    selected = "[...document.querySelectorAll(':checked')].map(box => box.value)"
    return f"<p>{build_button(label, selected)}</p><br><br>{build_table('Users', rows)}"


async def save_checkbox_routine(agent, site, label, checked_name=""):
    routine = await RoutineClient.start_recording(agent, site.serve_page(build_user_table(label, checked_name)))
    await routine.click("Select", "checkbox", row="Annabel")
    await routine.click(label)
    return await routine.draft_and_save(name="Annabel")


async def test_approval_lists_rows_checked_outside_run(agent, site):
    routine = await save_checkbox_routine(agent, site, "Delete selected")
    paused = await routine.replay(name="Robert")
    assert "also ticked" not in paused
    await site.evaluate("document.querySelector('[value=Dorothy]').click()")
    second_pause = await routine.approve(paused, all=True)
    assert second_pause.reason == "approval" and 'also ticked, and not by this run: "Dorothy"' in second_pause
    assert get_last_write_body(site) == ["Annabel"]


@pytest.mark.parametrize(("label", "checked_name"), [("Save", ""), ("Apply", "Dorothy")])
async def test_checked_settings_are_not_reported_as_selection(agent, site, label, checked_name):
    routine = await save_checkbox_routine(agent, site, label, checked_name)
    site.serve_page(build_user_table(label, "Dorothy"))
    paused = await routine.replay(name="Robert")
    assert paused.reason == "approval" and "also ticked" not in paused


@pytest.mark.parametrize("echo", ["<p>Results for {}", "<p>You searched for<p>{}", ""])
@pytest.mark.parametrize("other_name", ["Bob Rayner", "Rob Day"])
async def test_single_search_result_must_match_query(agent, site, echo, other_name):
    def render_results(request):
        name = {"Bob Ray": other_name}.get(query := request.query["q"], query)
        mail = "<p>annabel@example.test" if name == "Annabel" else ""
        card = f"{mail}<p>{name} (customer)</p><br><br><br>{build_button('Delete', repr(name))}"
        return f"<h1>Results</h1>{echo.format(query)}{card}"

    site.add_route("/find", render_results)
    form = "<h1>Find</h1><form action=/find><input name=q aria-label=Name><button>Search</button></form>"
    routine = await RoutineClient.start_recording(agent, site.serve_page(form))
    await routine.fill("Name", "Annabel")
    await routine.click("Search")
    await routine.click("Delete")
    await (await routine.draft_and_save(who="Annabel")).replay_and_approve(who="Cy Holt")
    assert (await routine.replay(who="Bob Ray")).reason == "page"
    assert get_last_write_body(site) == "Cy Holt"
