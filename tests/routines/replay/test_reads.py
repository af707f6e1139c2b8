"""A replay reads the recorded value's counterpart, and waits for pending data before a read or a commit."""

import json

import pytest

from tests.kit.routines import RoutineClient


async def draft_read_routine(agent, site, page, text, role="text", **params):
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await agent.call_tool_or_fail("act_verified", action="wait", value=text)
    await agent.call_tool_or_fail("read", ref=await agent.find_ref(role, text), name="found")
    await routine.create_draft(**params)
    await routine.edit_draft("remove", [2])
    return routine


@pytest.mark.parametrize("load_script", ["fetch('/slow?seconds=0.4').then(show)", "setTimeout(show, 1200)"])
async def test_read_waits_until_placeholder_is_replaced(agent, site, load_script):
    page = "<h1>Account</h1><p id=balance>0.00<script>const show = () => balance.textContent = '{}';"
    page += f"{load_script}</script>"
    routine = await (await draft_read_routine(agent, site, page.format("55.00"), "55.00")).test_and_save()
    site.serve_page(page.format("66.00"))
    assert '"66.00"' in await routine.replay()


CONTACT_FORM = """<h1>Contact</h1><input id=who aria-label=Name> <input id=phone aria-label=Phone>
  <button onclick="post('/ok', [who.value, phone.value])">Save</button><script>{}</script>"""


LOAD_RECORD_SCRIPT = "fetch('/slow?seconds=0.4').then(() => { who.value = 'Ann'; phone.value = '1000' })"


async def save_phone_routine(agent, site, page, loaded_text=""):
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    if loaded_text:
        await agent.call_tool_or_fail("act_verified", action="wait", value=loaded_text)
    await routine.fill("Phone", "7771")
    await routine.click("Save")
    await routine.create_draft(phone="7771")
    if loaded_text:
        await routine.edit_draft("remove", [2])
    return await routine.test_and_save()


@pytest.mark.parametrize(
    ("script", "is_in_frame"),
    [
        ("load()", False),
        ("load()", True),
        ("load().then(() => fetch('/held'))", False),
        ("fetch('/ok').then(() => setTimeout(load, 400))", False),
    ],
    ids=["at once", "in a frame", "before a long poll", "after a timer"],
)
async def test_form_is_not_submitted_before_record_loads(agent, site, script, is_in_frame):
    page = CONTACT_FORM.format(
        f"const load = () => {LOAD_RECORD_SCRIPT}.then(() => document.body.append('Loaded')); {script}"
    )
    if is_in_frame:
        site.serve_page(page, path="/editor")
        page = "<h1>Contacts</h1><iframe title=Editor src=/editor width=700></iframe>"
    await (await save_phone_routine(agent, site, page, "Loaded")).replay_and_approve(phone="7772")
    assert json.loads(site.writes[-1].body) == ["Ann", "7772"]


async def test_long_poll_and_recurring_timer_are_recorded_as_pending(agent, site):
    page = CONTACT_FORM.format("fetch('/held?since=17'); (function tick() { setTimeout(tick, 1000) })()")
    routine = await save_phone_routine(agent, site, page)
    await routine.replay_and_approve(phone="7772")
    steps = json.loads((agent.home / "routines" / routine.name / "v1.json").read_text())["steps"]
    assert [step["pages"][0]["pending_work"] for step in steps[1:]] == [["/held", "timer 1000"]] * 2


@pytest.mark.parametrize("unit", ["", " in stock"])
async def test_read_pauses_when_no_line_matches_parameter(agent, site, unit):
    page = f"<h1>Stock</h1><p>Apple: 41{unit}<p>Pear: 52{unit}"
    routine = await (await draft_read_routine(agent, site, page, f"Apple: 41{unit}", item="Apple")).test_and_save()
    assert "Pear: 52" in await routine.replay(item="Pear")
    assert (await routine.replay(item="Kiwi")).reason == "element"


@pytest.mark.parametrize("label", ["Tax:", "Tax"])
async def test_read_pauses_when_labelled_line_is_missing(agent, site, label):
    page = "<h1>Bill</h1><p>Goods: $20.00{}<p>Total: $30.00"
    routine = await (
        await draft_read_routine(agent, site, page.format(f"<p>{label} $4.00"), f"{label} $4.00")
    ).test_and_save()
    site.serve_page(page.format(f"<p>{label} €5.00"))
    assert "€5.00" in await routine.replay()
    site.serve_page(page.format(""))
    assert (await routine.replay()).reason == "element"


@pytest.mark.parametrize(
    "pair_template", ["<dt>{}<dd>{}</dd>", "<div>{}</div><div>{}</div>", "<div><b>{}</b><div>{}</div></div>"]
)
async def test_read_pauses_when_value_is_empty(agent, site, pair_template):
    def build_page(city):
        return "<h1>Contact</h1><dl>" + pair_template.format("City", city) + pair_template.format("Country", "France")

    routine = await (await draft_read_routine(agent, site, build_page("Lyon"), "Lyon")).test_and_save()
    site.serve_page(build_page("Nice"))
    assert '"Nice"' in await routine.replay()
    site.serve_page(build_page(""))
    assert (await routine.replay()).reason == "element"


@pytest.mark.parametrize(
    ("text", "recorded", "changed"),
    [
        ("Tax 4.00 EUR", "<p>Goods 20.00 EUR<p>Tax 4.00 EUR<p>Total 24.00 EUR", "<p>Goods 20.00 EUR<p>Total 20.00 EUR"),
        ("12 open", "<h2>Tickets</h2><p>12 open<p>30 closed", "<h2>Tickets</h2><p>42 closed"),
        ("Total $30.00", "<p>Goods $20.00<p>Total $30.00", "<p>Goods $20.00<p>Total savings $3.00<p>To pay $17.00"),
        ("Lyon", "<p>City<p>Lyon<p>Country<p>France", "<p>City<p>Country<p>France"),
        ("$20.00", "<p>Price<p>$20.00", "<p>Price<p style='text-decoration: line-through'>$20.00<p>$15.00"),
    ],
    ids=["label before", "label after", "longer label", "no value", "struck out"],
)
async def test_read_pauses_when_other_text_replaces_value(agent, site, text, recorded, changed):
    routine = await (await draft_read_routine(agent, site, f"<h1>Shop</h1>{recorded}", text)).test_and_save()
    site.serve_page(f"<h1>Shop</h1>{changed}")
    assert (await routine.replay()).reason == "element"


async def test_read_does_not_match_longer_record_name(agent, site):
    page = "<h1>Stock</h1><p>Apple 41 in stock<p>Pear Juice 9 in stock<p>Plum 1,200 in stock"
    routine = await (await draft_read_routine(agent, site, page, "Apple 41 in stock", item="Apple")).test_and_save()
    assert "Plum 1,200" in await routine.replay(item="Plum")
    assert (await routine.replay(item="Pear")).reason == "element"


@pytest.mark.parametrize(
    ("recorded_text", "replay_text"), [("Open", "<i></i><div>Late</div>"), ("12 Mill Lane", "<div>3 High St</div>")]
)
async def test_read_accepts_any_value_under_recorded_label(agent, site, recorded_text, replay_text):
    page = "<h1>Order</h1><h2>Detail</h2><div>{}</div><h2>Notes</h2>"
    routine = await (
        await draft_read_routine(agent, site, page.format(f"<div>{recorded_text}</div>"), recorded_text)
    ).test_and_save()
    site.serve_page(page.format(replay_text))
    assert replay_text.partition("<div>")[2].removesuffix("</div>") in await routine.replay()


async def test_read_follows_column_when_columns_are_reordered(agent, site):
    def build_page(**prices):
        cells = "".join(f"<td><a href=#>{price}</a>" for price in prices.values())
        return f"<table><thead><tr><th>Item<th>{'<th>'.join(prices)}<tbody><tr><td>Apple{cells}</table>"

    routine = await (
        await draft_read_routine(agent, site, build_page(Price="$41", Cost="$30"), "$41", "link", item="Apple")
    ).test_and_save()
    site.serve_page(build_page(Cost="$33", Price="$52"))
    assert '"$52"' in await routine.replay(item="Apple")


@pytest.mark.parametrize(
    ("page", "recorded_text", "replay_text", "params"),
    [
        ("<dl><dt>Used<dd>{}<dt>Quota<dd>20 GB</dl>", "900 MB", "1.2 GB", {}),
        ("<p>{}<p>Plum 7 items", "Apple 41 items", "Apple 1 item", {"item": "Apple"}),
        ("<p>{}<p>Thanks", "Balance $30.00", "Balance $12.00 overdue", {}),
    ],
    ids=["unit", "plural", "remark"],
)
async def test_read_accepts_changed_text_after_number(agent, site, page, recorded_text, replay_text, params):
    routine = await (
        await draft_read_routine(agent, site, f"<h1>Account</h1>{page.format(recorded_text)}", recorded_text, **params)
    ).test_and_save()
    site.serve_page(f"<h1>Account</h1>{page.format(replay_text)}")
    assert f'"{replay_text}"' in await routine.replay(**params)


async def test_routine_does_not_store_lines_after_read_value(agent, site):
    page = "<h1>Patient</h1><p>Status<p>Admitted<p>Jane Roe<p>Asthma since 2019<p>12 Mill Lane"
    routine = await (await draft_read_routine(agent, site, page, "Admitted")).test_and_save()
    routine_json = (agent.home / "routines" / routine.name / "v1.json").read_text()
    assert "Status" in routine_json and not any(text in routine_json for text in ("Jane", "Asthma", "Mill"))


async def test_data_source_that_is_named_by_a_parameter_is_found_with_another_value(agent, site):
    site.add_route("GET /data/*", lambda request: {"city": "Oslo" if "Ann" in request.path else "Lima"})
    site.serve_page(
        """<h1>Member</h1><label>City <input readonly></label><script>fetch(`/data/${location.pathname.slice(9)}.json`)
          .then((response) => response.json()).then(({city}) => $('input').value = city)</script>""",
        path="/members/*",
    )
    routine = await RoutineClient.start_recording(agent, site.build_url("/members/Ann%20Lee"))
    await agent.call_tool_or_fail("read", ref=await agent.find_ref("textbox", "City"), name="city")
    await routine.draft_and_save(member="Ann Lee")
    reply = await routine.replay(member="Bo Chen")
    assert reply.status == "done" and "Lima" in reply, reply
