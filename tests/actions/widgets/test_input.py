"""Keys and presses arrive as a person's do, and the snapshot offers what can be used and nothing else."""

from tests.kit.routines import RoutineClient


async def test_every_character_has_a_key_event(agent, site):
    page = await agent.open_url(
        site.serve_page("<input aria-label=Name><script>addEventListener('keyup', ({key}) => hit(key))</script>")
    )

    assert (await agent.fill({page.find_ref("textbox", "Name"): "Zoë-東"})).status == "landed"
    assert await site.evaluate("hits") == list("Zoë-東")


async def test_press_lasts_until_a_blurred_field_has_committed(agent, site):
    page = await agent.open_url(
        site.serve_page("""<input aria-label=Note onblur="requestAnimationFrame(() => requestAnimationFrame(
          () => window.committed = value))"><button onclick="hit(window.committed); say('Saved')">Save</button>""")
    )
    await agent.act("type", page.find_ref("textbox", "Note"), "late")

    assert (await agent.click(page.find_ref("button", "Save"))).status == "landed"
    assert await site.evaluate("hits") == ["late"]


async def test_code_is_spread_over_boxes_that_do_not_move_the_focus(agent, site):
    boxes = "".join(f"<input aria-label='Digit {index}' style=width:20px value=0>" for index in range(4))
    page = await agent.open_url(site.serve_page(f"<div>{boxes}</div>"))

    assert 'holds "4821"' in await agent.fill({page.find_ref("textbox", "Digit 0"): "4821"})
    assert await site.evaluate("[...document.querySelectorAll('input')].map((box) => box.value)") == list("4821")


async def test_design_mode_frame_is_an_editor(agent, site):
    site.serve_page("<p>Old</p><script>document.designMode = 'on'</script>", path="/body")
    page = await agent.open_url(site.serve_page("<div style=cursor:pointer><iframe src=/body></iframe></div>"))

    assert (await agent.fill({page.find_ref("textbox"): "New text"})).status == "landed"
    assert await site.evaluate("document.body.innerText.trim()", "/body") == "New text"


async def test_snapshot_has_refs_only_for_what_can_be_used(agent, site):
    page = await agent.open_url(
        site.serve_page("""<style>.slot:hover { cursor: pointer }</style><p class=slot>Morning</p>
          <div role=listbox style=height:0;overflow:hidden><div role=option>Mirror</div>
          <button style=position:fixed;top:200px>Escaped</button></div>
          <input aria-label=Depot autocomplete=new-password><input aria-label=Password autocomplete=new-password>
          <table role=treegrid><tr aria-expanded=false><td>Assets</table>""")
    )

    assert page.find_ref("clickable", "Morning") and page.find_ref("button", "Escaped") and "Mirror" not in page
    assert ["password" in page.find_line("textbox", name).states for name in ("Depot", "Password")] == [False, True]
    assert "collapsed" in page.find_line("row", "Assets").states


async def test_wheel_driven_list_scrolls_to_its_end(agent, site):
    page = await agent.open_url(
        site.serve_page("""<div id=list style=height:60px;overflow:hidden><div style=height:900px><button>Top</button>
          </div></div><script>list.onwheel = (event) => { list.scrollTop += event.deltaY }</script>""")
    )

    assert (await agent.act("scroll", page.find_ref("button", "Top"), "bottom")).status == "landed"
    assert await site.evaluate("list.scrollTop") == 840


async def test_click_that_keeps_a_hover_preview_lands_and_an_ignored_one_does_not(agent, site):
    page = await agent.open_url(
        site.serve_page("""<p role=radio aria-checked=false id=kept>Kept</p><p role=radio aria-checked=false>Ignored</p>
          <script>for (const star of document.querySelectorAll('p')) {
            star.onmousemove = () => star.ariaChecked = true;
            star.onmouseleave = () => star.ariaChecked = hits.includes(star.id);
          }
          kept.onclick = () => hit('kept')</script>""")
    )

    assert (await agent.click(page.find_ref("radio", "Kept"))).status == "landed"
    assert (await agent.click(page.find_ref("radio", "Ignored"))).status == "rejected"
    assert await site.evaluate("hits") == ["kept"]


async def test_code_that_is_drawn_over_one_input_replays_with_another_value(agent, site):
    boxes = "<div><input aria-hidden=true tabindex=-1 size=1 style=opacity:0><span></span></div>" * 4
    page = f"""<h1>Locker</h1>
      <form onsubmit="post('/ok', {{code: code.value}}).then(() => say('Stored')); return false">
      <div style=display:flex>{boxes}<input id=code aria-label=Number></div>
      <p style=margin-top:90px><button>Store</button></form><script>code.oninput = () =>
        document.querySelectorAll('form span').forEach((box, index) => box.textContent = code.value[index])</script>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.fill("Number", "4829")
    await routine.click("Store")
    await routine.draft_and_save(number="4829")

    pause = await routine.replay(number="7150")

    assert "differs" not in pause and "follows the record" not in pause
    assert (await routine.approve(pause)).status == "done" and site.writes[-1].json == {"code": "7150"}
