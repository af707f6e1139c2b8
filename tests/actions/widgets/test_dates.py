"""One fill sets a date, in a calendar or in segments."""

from tests.actions.widgets.pages import build_page, list_saved_values, open_widget
from tests.kit.routines import RoutineClient


async def test_calendar_is_paged_to_the_month_in_its_own_language(agent, site):
    ref = await open_widget(agent, site, "createCalendar", "textbox", language="de")

    assert 'holds "10.3.2026"' in await agent.fill({ref: "2026-03-10"})
    assert (await agent.fill({ref: "2026-03-15"})).status == "rejected"  # a Sunday
    assert "reads two ways" in await agent.fill({ref: "05/06/2026"})
    assert await site.evaluate("state") == "2026-03-10"


async def test_range_is_set_from_its_two_inputs(agent, site):
    start_ref = await open_widget(agent, site, "createCalendar", "textbox", language="en-GB", isRange=True)

    reply = await agent.fill({start_ref: "2027-03-30", await agent.find_ref("textbox", "End"): "2027-04-02"})

    assert not reply.is_error, reply
    assert await site.evaluate("state") == ["2027-03-30", "2027-04-02"]


async def test_clicks_through_a_calendar_become_one_step(agent, site):
    routine = await RoutineClient.start_recording(agent, site.serve_page(build_page("createCalendar", language="en")))
    await routine.click("Choice", "textbox")
    await routine.click("›")
    await routine.click("21", "clickable")
    await routine.click("Save")

    assert '2. fill textbox "Choice" = "{{due}}"\n3. click' in await routine.create_draft(due="21 April 2027")
    await routine.test_and_save()
    await routine.replay_and_approve(due="2026-12-01")
    assert list_saved_values(site) == ["2027-04-21", "2026-12-01"]


async def test_segments_take_a_whole_date_or_one_part(agent, site):
    ref = await open_widget(agent, site, "createSegments", "group")

    assert (await agent.fill({ref: "March 4, 2027"})).status == "landed"
    assert (await agent.fill({await agent.find_ref("spinbutton", "Day"): "20"})).status == "landed"
    assert await site.evaluate("state") == "2027-03-20"


async def test_iso_date_is_typed_in_the_notation_of_the_placeholder(agent, site):
    page = await agent.open_url(site.serve_page("<input aria-label=Due placeholder=DD/MM/YYYY>"))

    assert (await agent.fill({page.find_ref("textbox", "Due"): "2027-03-04"})).status == "landed"
    assert await site.evaluate("$('input').value") == "04/03/2027"


async def test_time_is_typed_with_seconds_if_the_field_discards_it_without(agent, site):
    field = """<input aria-label=Start onblur="if (value.length != 19) value = ''">"""
    page = await agent.open_url(site.serve_page(field))

    assert (await agent.fill({page.find_ref("textbox", "Start"): "2027-03-04 13:45"})).status == "landed"
    assert await site.evaluate("$('input').value") == "2027-03-04 13:45:00"
