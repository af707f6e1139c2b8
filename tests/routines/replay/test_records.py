"""A replay acts on the record that its parameters name and reaches the recorded state, as the request log shows."""

import json

import pytest

from tests.kit.routines import RoutineClient


def build_button(label, body_expression):
    return f"""<button onclick="post('/ok', {body_expression}).then(() => say('Saved'))">{label}</button>"""


def build_table(rows, header=""):
    lines = (
        f"<tr><td>{first_cell}<td>{second_cell}<td>" + build_button("Cancel", f"'{first_cell}'")
        for first_cell, second_cell in rows
    )
    return f"<h1>Orders</h1><table>{header}{''.join(lines)}</table>"


def list_write_bodies(site):
    return [json.loads(write.body) for write in site.writes]


async def save_cancel_routine(agent, site, page, row, **params):
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.click("Cancel", row=row)
    await routine.draft_and_save(**params)
    site.requests.clear()
    return routine


@pytest.mark.parametrize(
    "header",
    [
        "",
        "<tr><th>Order<th>Amount<th>",
        "<thead><tr><td>Order<td>Amount<td></thead>",
        "<thead><tr><th colspan=2>Goods<th><tr><th>Order<th>Amount<th></thead>",
    ],
)
async def test_parameter_does_not_match_value_in_other_column(agent, site, header):
    routine = await save_cancel_routine(agent, site, build_table([(41, 3), (42, 17)], header), "41", order="41")
    assert (await routine.replay(order="17")).reason == "element"
    site.serve_page(build_table([(42, 17), (17, 2)], header))
    await routine.replay_and_approve(order="17")
    assert list_write_bodies(site) == ["17"]


@pytest.mark.parametrize("header", ["<tr><th>Amount<th>Order<th>", "<tr><th>Pieces<th>Number<th>"])
async def test_row_matches_when_column_is_moved_or_renamed(agent, site, header):
    routine = await save_cancel_routine(
        agent, site, build_table([(41, 3), (42, 5)], "<tr><th>Order<th>Amount<th>"), "41", order="41"
    )
    site.serve_page(build_table([(3, 41), (5, 42)], header))
    await routine.replay_and_approve(order="42")
    assert list_write_bodies(site) == ["5"]


async def test_column_matches_despite_sort_indicator_or_colspan(agent, site):
    header = "<tr><th>Order {}<th>Amount<th>Note<th>"
    routine = await save_cancel_routine(agent, site, build_table([(41, "3<td>")], header.format("▲")), "41", order="41")
    site.serve_page(build_table([(42, 17)], header.format("▼")).replace("<td>17", "<td colspan=2>17"))
    assert (await routine.replay(order="17")).reason == "element"
    await routine.replay_and_approve(order="42")


async def test_rowspan_does_not_shift_column(agent, site):
    page = build_table([(41, 3), (42, 17)]).replace("<td>41", "<td rowspan=2>★<td>41")
    routine = await save_cancel_routine(agent, site, page, "41", order="41")
    await routine.replay_and_approve(order="42")


async def test_list_item_matches_two_parameters_in_recorded_order(agent, site):
    trips = [("London", "Paris"), ("Berlin", "Madrid"), ("Madrid", "Berlin")]
    items = (f"<li><b>{start}</b> to <b>{end}</b> " + build_button("Cancel", f"'{start}'") for start, end in trips)
    routine = await save_cancel_routine(agent, site, "".join(items), "London", start="London", end="Paris")
    await routine.replay_and_approve(start="Madrid", end="Berlin")
    assert list_write_bodies(site) == ["Madrid"]


async def test_row_matches_when_count_next_to_name_changes(agent, site):
    routine = await save_cancel_routine(
        agent, site, build_table([("Tools (3)", ""), ("Paint (8)", "")]), "Tools", kind="Tools"
    )
    await routine.replay_and_approve(kind="Paint")
    assert list_write_bodies(site) == ["Paint (8)"]


async def test_lowercase_parameter_matches_capitalized_row(agent, site):
    page = "<input aria-label=Filter>" + build_table([("Annabel", ""), ("Anna", "")])
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.fill("Filter", "annabel")
    await routine.click("Cancel", row="Annabel")
    await routine.draft_and_save(who="annabel")
    await routine.replay_and_approve(who="anna")
    assert list_write_bodies(site) == ["Annabel", "Anna"]


@pytest.mark.parametrize(("card", "longer_name"), [("<p>{}</p>", "Bob Ray Junior"), ("<p>Found: {}</p>", "Bob Rayner")])
async def test_single_result_with_longer_name_pauses(agent, site, card, longer_name):
    def render_results(request):
        [name] = [candidate for candidate in ("Ann Lee", "Cy Dunn", longer_name) if request.query["q"] in candidate]
        return f"<h1>Results</h1>{card.format(name)}<br><br><br>" + build_button("Cancel", f"'{name}'")

    site.add_route("/find", render_results)
    routine = await RoutineClient.start_recording(agent, site.build_url("/find?q=Ann+Lee"))
    await routine.click("Cancel")
    await routine.draft_and_save(who="Ann Lee")
    await routine.replay_and_approve(who="Cy Dunn")
    paused = await routine.replay(who="Bob Ray")
    assert paused.reason == "page" and "longer text" in paused and list_write_bodies(site) == ["Ann Lee", "Cy Dunn"]


async def test_preexisting_text_containing_parameter_does_not_pause(agent, site):
    routine = await RoutineClient.start_recording(
        agent, site.serve_page("<p>London<p>New York<p><input aria-label=City>" + build_button("Save", 1))
    )
    await routine.fill("City", "London")
    await routine.click("Save")
    await routine.draft_and_save(city="London")
    await routine.replay_and_approve(city="York")


async def test_rerendered_button_that_stays_pressed_is_recorded_as_plain_click(agent, site):
    def render_filters(request):
        pressed = {name: json.dumps(name == request.query.get("show", "Fresh")) for name in ("Fresh", "Stale")}
        buttons = (
            f"<p><button name=show value={name} aria-pressed={is_on}>{name}</button><br><br><br><br>"
            for name, is_on in pressed.items()
        )
        return f"<form>{''.join(buttons)}</form>"

    site.add_route("/", render_filters)
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await routine.click("Fresh")
    assert "turn it" not in await routine.create_draft()
    await routine.click("Stale")
    assert '"Stale" to turn it on' in await routine.create_draft()


async def test_checkbox_with_confirm_pauses_when_already_checked(agent, site):
    page = (
        """<label><input type=checkbox {} onclick="return confirm('Sure?') && !!post('/ok', checked)"> Admin</label>"""
    )
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("")))
    await routine.click("Admin", "checkbox")
    await routine.act("dialog", value="accept")
    await routine.draft_and_save()
    await routine.replay_and_approve()
    site.serve_page(page.format("checked"))
    assert (await routine.replay()).reason == "page" and list_write_bodies(site) == [True, True]


async def test_approval_omits_value_of_field_that_was_only_clicked(agent, site):
    page = """<input aria-label=Key value=not-for-show readonly onclick="say('Copied')">""" + build_button("Save", 1)
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.click("Key", "textbox")
    await routine.click("Save")
    paused = await (await routine.draft_and_save()).replay()
    assert paused.reason == "approval" and "not-for-show" not in paused


async def test_checkbox_click_replays_to_recorded_state(agent, site):
    page = "<label><input type=checkbox id=box {}> Locked</label> " + build_button("Save", "box.checked")
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("")))
    await routine.click("Locked", "checkbox")
    await routine.click("Save")
    assert 'click checkbox "Locked" to turn it on' in await routine.create_draft()
    await routine.test_and_save()
    for checked_attribute in ("", "checked"):
        site.serve_page(page.format(checked_attribute))
        paused = await routine.replay()
        assert '"Locked" = "true"' in paused and (await routine.approve(paused)).status == "done"
    assert list_write_bodies(site) == [True] * 3


def build_toggle(state, is_on):
    role = "role=switch" if state == "ariaChecked" else ""
    handler = f"const on = {state} != 'true'; post('/ok', on).then(() => this.{state} = on)"
    return f"""<button {role} onclick="{handler}">Watch</button><script>$('button').{state} = {is_on}</script>"""


@pytest.mark.parametrize(("state", "role"), [("ariaChecked", "switch"), ("ariaPressed", "button")])
async def test_toggle_is_not_clicked_when_already_on(agent, site, state, role):
    routine = await RoutineClient.start_recording(agent, site.serve_page(build_toggle(state, "false")))
    await routine.click("Watch", role)
    await routine.draft_and_save()
    await routine.replay_and_approve()
    site.serve_page(build_toggle(state, "true"))
    await routine.replay_and_approve()
    assert list_write_bodies(site) == [True, True]


async def test_switch_state_is_read_after_its_data_loads(agent, site):
    routine = await RoutineClient.start_recording(agent, site.serve_page(build_toggle("ariaChecked", "true")))
    await routine.click("Watch", "switch")
    await routine.draft_and_save()
    site.serve_page(
        build_toggle("ariaChecked", "false; fetch('/slow?seconds=0.4').then(() => $('button').ariaChecked = true)")
    )
    await routine.replay_and_approve()
    assert list_write_bodies(site) == [False, False]


async def test_approval_shows_field_filled_by_date_picker(agent, site):
    days = (
        f"""<button aria-label="Day {day} of it" onclick="day.value = month + ' {day}'">{day}</button>"""
        for day in (14, 20)
    )
    page = f"""<label>Date <input id=day readonly onclick="say('open')"></label><p>{"".join(days)}
      <p style="margin-top: 90px">"""
    page += build_button("Save", "day.value") + "<script>const month = '{}'</script>"
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("January")))
    for name, role in (("Date", "textbox"), ("Day 14 of it", "button"), ("Save", "button")):
        await routine.click(name, role)
    await routine.draft_and_save(day="Day 14 of it")
    site.serve_page(page.format("February"))
    assert '"Date" = "February 20"' in await routine.replay(day="Day 20 of it")


@pytest.mark.parametrize(
    ("message", "expected_status"),
    [
        ("10 customers saved", "done"),
        ("Customer 4711 saved", "done"),
        ("0 skipped, 2 saved", "paused"),
        ("That name is already saved", "paused"),
        ("0 customers saved, 1 skipped", "paused"),
        ("Saved 0 customers", "paused"),
    ],
)
async def test_negated_confirmation_pauses(agent, site, message, expected_status):
    page = """<button onclick="post('/ok').then(() => say('{}'))">Save</button>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("Customer saved")))
    await routine.click("Save")
    await routine.draft_and_save()
    site.serve_page(page.format(message))
    assert (await routine.approve(await routine.replay())).status == expected_status
