"""Grid cells are filled, read and found again by their row and column."""

from tests.actions.widgets.pages import build_page, list_saved_values
from tests.kit.routines import RoutineClient


async def find_cell_ref(agent, row, column):
    lines = (await agent.take_snapshot(find=row)).find_lines("gridcell", row=row)
    return next(line.ref for line in lines if f'[column="{column}"]' in line.suffix)


async def test_replay_scrolls_to_a_virtual_row_and_column(agent, site):
    routine = await RoutineClient.start_recording(agent, site.serve_page(build_page("createGrid")))
    await routine.act("scroll", "grid", "Choice", "right")
    assert (await agent.fill({await find_cell_ref(agent, "Part 2", "Part"): "7"})).status == "blocked"
    assert (await agent.fill({await find_cell_ref(agent, "Part 2", "Week 5"): "750"})).status == "landed"
    text = (await agent.call_tool("read", ref=await agent.find_ref("grid", "Choice"))).text
    await routine.click("Save")
    await routine.create_draft(part="Part 2", count="750")
    await routine.edit_draft("remove", [2])
    await routine.test_and_save()

    await routine.replay_and_approve(part="Part 41", count="860")

    assert "Part 2 |  | 750 |" in text
    assert list_saved_values(site) == ["2,5=750", "41,5=860"]
    assert await site.evaluate("hits") == []


async def test_read_keeps_rows_and_empty_cells(agent, site):
    await agent.open_url(
        site.serve_page("""<p>Stock</p><table><tr><th><div>Item</div><th>Shelf<th>Count
          <tr><td><div>Nut</div><div>M4</div><td><td><input value=9><tr><td colspan=2>Total<td>9</table><p>End</p>""")
    )

    reply = await agent.call_tool("read")

    assert "Stock\nItem | Shelf | Count\nNut M4 |  | 9\nTotal |  | 9\nEnd" in reply.text.replace("\\n", "\n").replace(
        '"', ""
    )


async def test_replay_turns_pages_to_the_row(agent, site):
    def render_page(request):
        page_number = int(request.query.get("page", 1))
        numbers = (100 * page_number + 1, 100 * page_number + 2)
        rows = "".join(f"<tr><td>Part {number}<td><a href=/part?id={number}>Open</a>" for number in numbers)
        next_link = f"<a href=/?page={page_number + 1}>Next</a>" if page_number < 3 else ""
        return f"<h1>Parts</h1><table><tr><th>Part<th>Link{rows}</table>{next_link}"

    site.add_route("/", render_page)
    site.serve_page("<h1>Details</h1>", path="/part")
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await routine.click("Open", "link", "Part 101")
    await routine.draft_and_save(part="Part 101")

    assert (await routine.replay(part="Part 302")).status == "done"
    assert site.get_requests("/part")[-1].query["id"] == "302"
    paused = await routine.replay(part="Part 401")
    await routine.resume(paused, "abort")
    assert paused.reason == "element"
