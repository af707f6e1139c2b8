"""What saves an agent a call or a wait."""

import asyncio

from tests.kit.processes import find_server_process

FORM = """<h1>Order</h1><form method=post action=/orders><label>Item <input name=item></label>
<label>Code <input name=code maxlength=3></label><button>Order</button></form>"""


async def test_one_call_fills_a_form_and_clicks_only_if_every_field_landed(agent, site):
    site.add_route("POST /orders", lambda _: "<h1>Ordered</h1>")
    page = await agent.open_url(site.serve_page(FORM))
    refs = [page.find_ref("textbox", "Item"), page.find_ref("textbox", "Code")]
    button_ref = page.find_ref("button", "Order")

    async def fill_and_click(*values, click=button_ref):
        fields = [{"ref": ref, "value": value} for ref, value in zip(refs, values, strict=True)]
        return await agent.call_tool("fill_verified", fields=fields, click=click)

    assert (await fill_and_click("Ink", "A", click="e999999")).is_error and not await site.evaluate("$('input').value")
    refusal = await fill_and_click("Pens", "Too long")
    assert refusal.is_error and "not clicked" in refusal and not site.writes
    reply = await fill_and_click("Paper", "A4")
    assert not reply.is_error and 'landed: click button "Order"' in reply and reply.find_lines("heading", "Ordered")
    assert [request.form for request in site.writes] == [{"item": "Paper", "code": "A4"}]


async def test_routine_list_starts_the_browser_and_shows_no_window(start_agent, screen, site, home):
    async def count_windows():
        search = await asyncio.create_subprocess_exec(
            *("xdotool", "search", "--onlyvisible", "--name", "Chrom"), env=screen.env, stdout=asyncio.subprocess.PIPE
        )
        return len((await search.communicate())[0].split())

    async with start_agent(env=screen.env, headless=False) as agent, asyncio.timeout(40):
        await agent.call_tool_or_fail("routine_list")
        while not any("chrom" in process.name() for process in find_server_process(home).children(recursive=True)):
            await asyncio.sleep(0.05)
        assert await count_windows() == 0
        assert (await agent.open_url(site.serve_page(FORM))).status == "landed"
        assert await count_windows() == 1


async def test_navigate_to_the_open_route_resets_its_state(agent, site):
    url = site.serve_page("""<button onclick="this.textContent = 'Page 2'">Page 1</button>""") + "#/list"
    await agent.click((await agent.open_url(url)).find_ref("button", "Page 1"))
    assert (await agent.open_url(url)).find_lines("button", "Page 1")


async def test_brief_reply_summarizes_the_next_page_unless_the_action_failed(agent, site):
    links = "".join(f"<p><a href=/orders/{number}>Order {number}</a>" for number in range(60))
    result_page = f"<title>Shop</title><h1>Orders</h1><p role=status>Order placed.</p>{links}<p>2 x Paper"
    site.add_route("POST /orders", lambda _: result_page)

    async def order_paper():
        page = await agent.open_url(site.serve_page(FORM))
        fields = [{"ref": page.find_ref("textbox", "Item"), "value": "Paper"}]
        return await agent.call_tool("fill_verified", fields=fields, click=page.find_ref("button", "Order"), brief=True)

    assert (await order_paper()).text.split("\n")[3:] == [
        f'page {site.build_url("/orders")} "Shop"',
        '- heading "Orders"',
        '- text "Order placed."',
        '- text "2 x Paper"',
    ]
    site.add_route("POST /orders", lambda _: f"<p role=alert class=error>Item is invalid.</p>{FORM}")
    refusal = await order_paper()
    assert refusal.is_error and refusal.find_ref("textbox", "Item")


async def test_words_are_inserted_only_if_the_nearest_key_listener_is_on_a_framework_root(agent, site):
    url = site.serve_page("""<div id=root><input aria-label=Note><input aria-label=Code id=code></div><script>
      for (const name in root) if (name.startsWith('on')) root.addEventListener(name.slice(2), () => {});
      root.addEventListener('keyup', ({key}) => hit(key)); code.addEventListener('keydown', () => {})</script>""")
    page = await agent.open_url(url)

    reply = await agent.fill(
        {page.find_ref("textbox", "Note"): "Call Ann, room 4b", page.find_ref("textbox", "Code"): "word"}
    )
    assert not reply.is_error and await site.evaluate("$('input').value") == "Call Ann, room 4b"
    assert await site.evaluate("hits") == [*"C,4b", *"word"]


async def test_reply_to_a_long_form_counts_the_later_fields_and_keeps_the_click(agent, site):
    fields = "".join(f"<input aria-label=F{index} name=f>" for index in range(103))
    site.add_route("POST /orders", lambda _: "<h1>Ordered</h1>")
    page = await agent.open_url(site.serve_page(f"<form method=post action=/orders>{fields}<button>Order</button>"))
    values = [{"ref": line.ref, "value": "x"} for line in page.find_lines("textbox")]

    reply = await agent.call_tool("fill_verified", fields=values, click=page.find_ref("button", "Order"))

    assert "also landed: 3 more fields" in reply and 'landed: click button "Order"' in reply and "F100" not in reply
    assert site.writes[0].body.count("f=x") == 103
