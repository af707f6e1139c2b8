"""A replay does not pause for page changes that its parameter values explain, and still pauses for all others."""

import pytest

from tests.kit.routines import RoutineClient

SUBMIT_BUTTON = """<button id=go onclick="post('/ok')">Submit</button>"""


CHECKBOXES = {
    "native": "<label><input type=checkbox> Notify me</label>",
    "drawn": """<style>i { display: inline-block; width: 20px; height: 20px } :checked + i { background: navy }</style>
      <label><input type=checkbox style="opacity: 0; position: absolute; width: 1px"><i></i> Notify me</label>""",
}


@pytest.mark.parametrize("checkbox_kind", CHECKBOXES)
async def test_screenshot_check_ignores_checkbox_set_by_parameter(agent, site, checkbox_kind):
    routine = await RoutineClient.start_recording(
        agent, site.serve_page(f"{CHECKBOXES[checkbox_kind]}<br>{SUBMIT_BUTTON}")
    )
    await routine.fill("Notify me", "true", "checkbox")
    await routine.click("Submit")
    await routine.draft_and_save(notify="true")
    await routine.replay_and_approve(notify="false")


async def test_screenshot_check_detects_checkbox_that_no_step_sets(agent, site):
    page = """<label><input type=checkbox %s> Notify me</label><br><button onclick="say('ok')">Show</button>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page % ""))
    await routine.click("Show")
    await routine.draft_and_save()
    site.serve_page(page % "checked")
    assert (await routine.replay()).reason == "picture"


async def test_approval_shows_current_state_of_clicked_radio_button(agent, site):
    page = """<label>Zip <input oninput="express.checked &&= value != '99999'"></label><br><br><br>
      <label><input type=radio id=express>Express</label><br>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page + SUBMIT_BUTTON))
    await routine.click("Express", "radio")
    await routine.fill("Zip", "12345")
    await routine.click("Submit")
    await routine.draft_and_save(zip="12345")
    assert '"Express" = "true"\n' in (await routine.replay(zip="54321")).text
    assert '"Express" = "false" (changed' in await routine.replay(zip="99999")


@pytest.mark.parametrize(
    "parts", ["used + '/280'", "used, ' / ', 280", "280 - used, '/280'", "280 - used, ' characters left'"]
)
async def test_screenshot_check_ignores_character_counter(agent, site, parts):
    page = f"""<label>Note <textarea oninput="used = value.length; count.replaceChildren({parts})"></textarea></label>
      <p style="margin-top: 30px"><span id=count></span> {SUBMIT_BUTTON}"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.fill("Note", "Hello there")
    await routine.click("Submit")
    await routine.draft_and_save(note="Hello there")
    for note in ("Hi", "A much longer note"):
        await routine.replay_and_approve(note=note)


async def test_screenshot_check_detects_fraction_unrelated_to_input(agent, site):
    page = "<label>Note <input></label><p>Step {}/9 " + SUBMIT_BUTTON
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format(1)))
    await routine.fill("Note", "Hello there")
    await routine.click("Submit")
    await routine.draft_and_save(note="Hello there")
    site.serve_page(page.format(8))
    assert (await routine.replay(note="Other words")).reason == "picture"


async def test_parameter_selects_among_adjacent_buttons(agent, site):
    sizes = ["Small", "Medium", "Large"]
    buttons = "".join(f"""<button onclick="hit('{size}'); say('Chosen')">{size}</button>""" for size in sizes)
    routine = await RoutineClient.start_recording(agent, site.serve_page(f"<p>Size<br>{buttons}"))
    await routine.click("Medium")
    await routine.draft_and_save(size="Medium")
    for size in sizes:
        assert (await routine.replay(size=size)).status == "done" and await site.evaluate("hits") == [size]


@pytest.mark.parametrize(("label", "name"), [("'Donate $' + value", "Donate ${{amount}}"), ("'Top 25'", "Top 25")])
async def test_short_value_in_name_is_parameterized_only_if_typing_inserted_it(agent, site, label, name):
    page = f"""<label>Amount <input oninput="go.textContent = {label}"></label><br>""" + SUBMIT_BUTTON.replace(
        "Submit", "Top 25"
    )
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.fill("Amount", "25")
    await routine.click(name.replace("{{amount}}", "25"))
    assert f'click button "{name}"' in await routine.create_draft(amount="25")
    await (await routine.test_and_save()).replay_and_approve(amount="40")


async def test_short_value_is_not_parameterized_in_button_revealed_by_typing(agent, site):
    shipping_buttons = "".join(
        f"""<p><button onclick="say('Chosen')">Ship in {days} days</button>""" for days in (2, 5)
    )
    page = (
        f"""<label>Amount <input oninput="ways.hidden = false"></label><div id=ways hidden>{shipping_buttons}</div>"""
    )
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.fill("Amount", "2")
    await routine.click("Ship in 2 days")
    assert 'click button "Ship in 2 days"' in await routine.create_draft(amount="2")
