"""Widgets whose markup has few names or roles."""

from tests.actions.widgets.pages import build_page, list_saved_values, open_widget
from tests.kit.routines import RoutineClient

POINTER_SLIDER = """<div style="width:420px;height:20px;margin:40px;position:relative;background:silver">
  <div role=slider aria-label=Load aria-valuenow=0 tabindex=0 id=thumb
    style="position:absolute;width:14px;height:20px;margin-left:-7px;background:black"></div></div>
  <script>thumb.onmousedown = () => onmousemove = ({ clientX }) => {
    thumb.ariaValueNow = Math.max(0, Math.min(100, Math.round((clientX - thumb.parentNode.offsetLeft) / 4.2)));
    thumb.style.left = thumb.ariaValueNow + '%' }; onmouseup = () => onmousemove = null</script>"""


async def test_slider_that_ignores_keys_is_dragged(agent, site):
    ref = (await agent.open_url(site.serve_page(POINTER_SLIDER))).find_ref("slider", "Load")

    for value in ("83", "7"):
        assert (await agent.fill({ref: value})).status == "landed"
        assert await site.evaluate("thumb.ariaValueNow") == value
    assert (await agent.fill({ref: "140"})).status == "rejected"


async def test_unnamed_checkboxes_are_a_group_only_within_their_own_container(agent, site):
    boxes = "".join(f"<label><input type=checkbox checked> {label}</label>" for label in ("Red", "Blue", "Green"))
    page = await agent.open_url(
        site.serve_page(f"<form><div>{boxes}</div><label><input type=checkbox checked> Agreed</label></form>")
    )

    assert (await agent.fill({page.find_ref("checkbox", "Red"): ["Blue"]})).status == "landed"
    assert await site.evaluate("[...document.forms[0]].map(box => box.checked)") == [False, True, False, True]


async def test_calendar_header_may_show_its_month_as_a_separate_number(agent, site):
    ref = await open_widget(agent, site, "createCalendar", "textbox", language="sv", hasNumericHeader=True)

    assert (await agent.fill({ref: "2027-01-12"})).status == "landed"
    assert await site.evaluate("state") == "2027-01-12"


async def test_code_in_unnamed_boxes_is_replayed(agent, site):
    boxes = "<input maxlength=1 size=1 oninput=readCode()>" * 4
    script = "const readCode = () => state = [...document.querySelectorAll('input')].map(box => box.value).join('')"
    page = build_page("createFrame") + f"<script>{script}; slot.innerHTML = '<hr><input hidden>{boxes}'</script>"
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await agent.fill({next(line.ref for line in (await agent.take_snapshot()).lines if line.role == "textbox"): "4821"})
    await routine.click("Save")
    await routine.draft_and_save(bay="4821")

    await routine.replay_and_approve(bay="9075")
    assert list_saved_values(site) == ["4821", "9075"]


async def test_list_that_renders_after_a_debounce_is_scrolled_to_the_option(agent, site):
    ref = await open_widget(agent, site, "createVirtualSelect")
    await site.evaluate("""{ const list = $('[role=listbox]'), render = list.onscroll; let timer;
      list.onscroll = () => { clearTimeout(timer); timer = setTimeout(render, 60) } }""")

    assert (await agent.fill({ref: "Bay 20"})).status == "landed"
    assert await site.evaluate("state") == "Bay 20"


async def test_rating_is_named_by_the_number_in_which_its_labels_differ(agent, site):
    radios = "".join(f"<input type=radio name=rate aria-label='icon24 {count}'>" for count in range(1, 6))
    page = await agent.open_url(site.serve_page(f"<div role=radiogroup aria-label=Rate>{radios}</div>"))

    assert (await agent.fill({page.find_ref("radiogroup", "Rate"): "4"})).status == "landed"
    assert await site.evaluate("$(':checked').ariaLabel") == "icon24 4"


async def test_snapshot_omits_a_dialog_above_the_page_and_names_no_editor_by_a_line_number(agent, site):
    dialog = "<div role=dialog style=position:absolute;top:-100%;height:100%><button>Discard</button></div>"
    editor = "<div><div>1</div><div>2</div></div><div contenteditable role=textbox>Text</div>"
    page = await agent.open_url(site.serve_page(dialog + editor))

    assert "Discard" not in page and page.find_line("textbox", "").name == ""
