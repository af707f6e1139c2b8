"""One fill sets a select, and never passes filter text or part of a label for a choice."""

from surefoot.actions.widgets.widget import _LOADING_TIMEOUT
from tests.actions.widgets.pages import CITIES, build_page, list_saved_values, open_widget
from tests.kit.routines import RoutineClient

TREE = {"America": {"Peru": {"Lima": None}}, "Europe": {"England": {"York": None}, "Norway": {"Oslo": None}}}


async def test_searchable_select_takes_only_an_exact_option(agent, site):
    ref = await open_widget(agent, site, "createSelect", labels=CITIES, ignored=["Oslo"], delay=40)

    assert 'holds "York"' in await agent.fill({ref: "york"})
    missing = await agent.fill({ref: "New"})
    assert missing.status == "blocked" and '"New York"' in missing
    assert (await agent.fill({ref: "Oslo"})).status == "rejected"
    assert await site.evaluate("[state, $('input').value, hits]") == ["York", "", []]
    assert (await agent.take_snapshot()).find_line("combobox", "Choice").value == "York"


async def test_free_text_stays_with_its_suggestions_open(agent, site):
    ref = await open_widget(agent, site, "createSelect", labels=CITIES, keepsText=True)

    await site.evaluate("$('input').name = 'city'")
    reply = await agent.fill({ref: "Yor"})
    assert reply.status == "landed" and "matches no option" in reply
    assert await site.evaluate("[state, $('#popup').hidden]") == ["Yor", False]
    assert "matches no option" not in await agent.fill({ref: "York"})


async def test_kept_text_that_no_field_submits_is_unconfirmed_and_stays_in_the_draft(agent, site):
    page = build_page("createSelect", labels=CITIES, keepsText=True)
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    reply = await agent.fill({await agent.find_ref("combobox", "Choice"): "Atlantis"})
    assert reply.status == "unconfirmed" and "matches no option" in reply
    await routine.click("Save")
    await routine.draft_and_save(city="Atlantis")
    await routine.replay_and_approve(city="Timbuktu")

    site.serve_page(page + "<script>$('input').oninput = null</script>")
    assert (await routine.approve(await routine.replay(city="Bergen"))).status == "paused"
    assert list_saved_values(site) == ["Atlantis", "Timbuktu"]


async def test_multiple_select_replays_with_a_list_of_another_length(agent, site):
    page = build_page("createSelect", labels=CITIES, selected=["Lima"], isMultiple=True)
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.fill("Choice", ["York", "Oslo"], "combobox")
    await routine.click("Save")
    await routine.draft_and_save(cities='["York", "Oslo"]')

    await routine.replay_and_approve(cities='["Zürich", "Lima", "New York"]')
    assert list_saved_values(site) == [["Oslo", "York"], ["Lima", "New York", "Zürich"]]


async def test_virtual_list_is_scrolled_to_the_option(agent, site):
    ref = await open_widget(agent, site, "createVirtualSelect")

    assert (await agent.fill({ref: "Bay 120"})).status == "landed"
    assert await site.evaluate("state") == "Bay 120"


async def test_cascade_takes_a_path_or_its_last_level(agent, site):
    ref = await open_widget(agent, site, "createCascade", tree=TREE)

    assert (await agent.fill({ref: "Europe > Norway > Oslo"})).status == "landed"
    assert await site.evaluate("state") == "Europe / Norway / Oslo"
    assert (await agent.fill({ref: "York"})).status == "landed"
    assert await site.evaluate("state") == "Europe / England / York"


async def test_label_in_two_branches_is_blocked_and_a_path_may_repeat_a_label(agent, site):
    ref = await open_widget(agent, site, "createCascade", tree={"1": {"1": None, "Dock": None}, "2": {"Dock": None}})

    ambiguous = await agent.fill({ref: "Dock"})
    assert ambiguous.status == "blocked" and '"1 / Dock", "2 / Dock"' in ambiguous
    assert await site.evaluate("state") is None
    assert (await agent.fill({ref: "1 / 1"})).status == "landed"
    assert await site.evaluate("state") == "1 / 1"


async def test_select_without_roles_opens_late_and_ignores_an_idle_progress_bar(agent, site):
    page = await agent.open_url(site.serve_page(build_page("createPlainSelect", labels=CITIES)))
    ref = page.find_ref("clickable", "Choose")

    assert (await agent.fill({ref: "York"})).status == "landed"
    missing = await agent.fill({ref: "Paris"})
    assert missing.status == "blocked" and missing.seconds < _LOADING_TIMEOUT
    assert await site.evaluate("state") == "York"


async def test_group_is_set_through_any_of_its_toggles(agent, site):
    stars = "".join(
        f"<label for=r{n}><button type=button aria-label='{n} of 3' onclick=r{n}.click()>*</button></label>"
        f"<input type=radio name=stars id=r{n} hidden>"
        for n in (1, 2, 3)
    )
    page = await agent.open_url(
        site.serve_page(f"""<div role=group><label><input type=checkbox id=red checked>Red</label>
          <label><input type=checkbox id=blue>Blue</label></div>
          <div><input type=radio name=stars aria-label='0 of 3' style="position:absolute;width:0;height:0">
          {stars}</div>""")
    )

    assert (await agent.fill({page.find_ref("checkbox", "Red"): ["Blue"]})).status == "landed"
    assert (await agent.fill({page.find_ref("radio", "0 of 3"): "2"})).status == "landed"
    assert await site.evaluate("[red.checked, blue.checked, r2.checked]") == [False, True, True]


async def test_hidden_select_is_set_through_its_combobox_and_a_counter_is_no_chip(agent, site):
    page = await agent.open_url(
        site.serve_page("""<div><select aria-label=Depot aria-hidden=true style=height:1px></select><span><div
          role=combobox
          style="border:1px solid" onclick="depots.hidden = false"><div
          role=textbox id=shown>None</div></div></span></div>
          <ul id=depots role=listbox hidden onclick="shown.textContent = 'York'; hidden = true">
          <li role=option>York</ul>
          <h2>Colours</h2>
          <div style="border:1px solid"><span><b id=count>1</b> <i class=clear onclick=hit()>×</i></span>
          <button role=combobox aria-label=Colours style=border:0 onclick="colours.hidden = false"
            onblur="colours.hidden = true">Pick</button></div>
          <ul id=colours role=listbox hidden onmousedown="return false"
            onchange="count.textContent = querySelectorAll(':checked').length">
          <li role=option><input type=checkbox id=red checked> Red
          <li role=option><input type=checkbox id=blue> Blue</ul>""")
    )

    assert (await agent.fill({page.find_ref("combobox", "Depot"): "York"})).status == "landed"
    assert (await agent.fill({page.find_ref("combobox", "Colours"): ["Blue"]})).status == "landed"
    assert await site.evaluate("[shown.textContent, red.checked, blue.checked, hits]") == ["York", False, True, []]


async def test_clicks_through_a_list_become_one_step_that_keeps_other_selections(agent, site):
    page = build_page("createSelect", labels=CITIES, selected=["Lima"], isMultiple=True)
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.click("Choice", "combobox")
    await routine.click("Oslo", "clickable")
    await routine.click("Save")

    assert '2. fill combobox "Choice" = "{{city}}"\n3. click button "Save"' in await routine.create_draft(city="Oslo")
    await routine.test_and_save()
    await routine.replay_and_approve(city="York")
    paused = await routine.replay(city="Yor")
    await routine.resume(paused, "abort")
    assert paused.reason == "blocked"
    assert list_saved_values(site) == [["Lima", "Oslo"], ["Lima", "York"]]


async def test_rating_is_verified_after_the_hover_preview_has_ended(agent, site):
    ref = await open_widget(agent, site, "createRating", "group")

    assert (await agent.fill({ref: 4})).status == "landed"
    assert (await agent.fill({ref: 5})).status == "rejected"
    assert await site.evaluate("state") == 4


async def test_native_selects_need_no_arrow_keys(agent, site):
    page = await agent.open_url(
        site.serve_page("""<style>#size, ::picker(select) { appearance: base-select }</style>
          <select id=size aria-label=Size onchange="hit(value + event.isTrusted)">
          <option>Small<option>Slim<option>Über<option></select>
          <select multiple aria-label=Rights><option>Read<option>Write</select>""")
    )

    for label in ("Slim", "Über", "Small", ""):
        assert (await agent.fill({page.find_ref("combobox", "Size"): label})).status == "landed"
    assert await site.evaluate("hits") == ["Slimtrue", "Übertrue", "Smalltrue", "false"]
    assert 'holds "Read", "Write"' in await agent.fill({page.find_ref("listbox", "Rights"): ["Read", "Write"]})


async def test_fill_never_clicks_a_plain_button(agent, site):
    page = await agent.open_url(site.serve_page("<button onclick=hit()>Delete</button>"))

    assert "takes no value" in await agent.fill({page.find_ref("button", "Delete"): "York"})
    assert await site.evaluate("hits") == []


async def test_replayed_enter_never_takes_another_option_than_the_typed_one(agent, site):
    page = (
        build_page("createSelect", labels=CITIES)
        + """<script>$('input').onkeydown = (event) => {
      if (event.key == 'Enter') event.preventDefault(), $('.item').click() }</script>"""
    )
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.act("type", "combobox", "Choice", "Oslo")
    await routine.act("press", value="Enter")
    await routine.draft_and_save(city="Oslo")

    paused = await routine.replay(city="York")
    await routine.resume(paused, "abort")

    assert 'it selected "New York", not "York"' in paused
