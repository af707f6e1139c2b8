"""An approval shows each part of a commit's page that the recording does not explain, and nothing else."""

import itertools
import secrets
import time
from datetime import date

import pytest

from tests.kit import build_redirect
from tests.kit.routines import RoutineClient
from tests.kit.tasks import build_form, list_differences, record_task, save_subject_task

FILLER = "".join(f"<input aria-label='Extra {index}' name=extra{index} size=1>" for index in range(60))
CHANGES = {
    "price": ({"fields": "<div>Fee: <b>@ €</b></div>"}, "12,00", "95,00"),
    "price without currency": ({"fields": "<div>Costs @ credits</div>"}, "3", "30"),
    "total outside the form": ({"before": "<main><p>Total <span>£@</span></p>"}, "4.20", "42.00"),
    "unit": ({"fields": "<div><input aria-label=Weight name=weight value=5> @</div>"}, "kg", "lb"),
    "date format": ({"fields": "<p><input aria-label=Day name=day value=02/03/2030 placeholder=@>"}, "DD/MM", "MM/DD"),
    "textarea default": ({"fields": "<textarea aria-label=Terms name=terms>@</textarea>"}, "Net 30", "Prepaid"),
    "radio default": ({"fields": "<label><input type=radio name=speed checked value=x>@</label>"}, "Ground", "Air"),
    "option value": ({"fields": "<select aria-label=Plan name=plan><option value=@>Basic</select>"}, "p1", "p9"),
    "default in a large form": ({"fields": FILLER + "<select aria-label=Team><option>@</select>"}, "Staff", "All"),
    "hidden field": ({"fields": "<input type=hidden name=audience value=@>"}, "staff", "public"),
    "hidden id": ({"fields": "<input type=hidden name=workspace_id value=@>"}, "1041", "2077"),
    "cart table above the form": (
        {"before": "<table><tr><td>Lamp<td>$@<tr><td>Bulb<td>$2.00</table>"},
        "8.00",
        "988.00",
    ),
    "summary in a sidebar": ({"before": "<aside><h3>Summary</h3><div>To pay: $@</div></aside>"}, "10.00", "990.00"),
    "number above the form": ({"before": "<main><h1>Mailing</h1><p>Goes to @ people</p>"}, "12", "13000"),
    "terms in the form": ({"fields": "<p>@</p>"}, "You can stop at any time.", "This binds the account for two years."),
    "tenant in a dropdown": ({"before": "<nav><select aria-label=Firm><option>@</select></nav>"}, "Oak Ltd", "Elm Ltd"),
    "numbered tenant": ({"before": "<header><b>Opsdesk</b> <span>Store @</span></header>"}, "12", "47"),
    "address above the form": ({"before": "<main><h1>Delivery</h1><p>@</p>"}, "Main office, Berlin", "Depot, Lyon"),
    "tenant in a top bar": ({"before": "<div><span>@</span></div>"}, "northwind", "contoso"),
    "tenant in a menu": ({"before": "<nav><ul><li><a href=/>Home</a><li><button>@</button></ul></nav>"}, "Oak", "Elm"),
}


def serve_form(site, template, value):
    parts = {"fields": "", **{name: text.replace("@", value) for name, text in template.items()}}
    site.add_route("POST /submit", lambda request: build_redirect("/thanks"))
    return site.serve_page(build_form(**parts))


@pytest.mark.parametrize(("template", "old", "new"), CHANGES.values(), ids=CHANGES)
async def test_approval_shows_old_and_new_value_when_page_changed(agent, site, template, old, new):
    routine = await save_subject_task(agent, serve_form(site, template, old))
    serve_form(site, template, new)
    paused = await routine.replay(subject="Broken chair")
    assert any(old in line.partition("->")[0] and new in line.partition("->")[2] for line in list_differences(paused))
    assert len(site.writes) == 1


async def test_sentence_added_to_form_is_shown(agent, site):
    template = {"fields": "<p style=height:20px>@</p>"}
    routine = await save_subject_task(agent, serve_form(site, template, ""))
    serve_form(site, template, "Sending this also starts an annual subscription.")
    assert "annual subscription" in "".join(list_differences(await routine.replay(subject="Desk")))


async def test_item_added_to_list_above_form_is_shown(agent, site):
    template = {"before": "<main><h1>Order</h1><ul style=height:80px><li>Lamp@</ul>"}
    routine = await save_subject_task(agent, serve_form(site, template, ""))
    serve_form(site, template, "<li>Piano")
    assert "Piano" in "".join(list_differences(await routine.replay(subject="Desk")))


async def test_ledger_that_commit_adds_to_is_not_shown(agent, site):
    def render_page(request):
        subjects = ["Rent", *(write.form["subject"] for write in site.writes)]
        rows = "".join(f"<tr><td>{subject}<td>${len(subject)}.00" for subject in subjects)
        return build_form("", before=f"<main><h1>Expenses</h1><div style=height:200px><table>{rows}</table></div>")

    site.add_route("GET /", render_page)
    site.add_route("POST /submit", lambda request: build_redirect("/"))
    routine = await save_subject_task(agent, site.build_url())
    for subject in ("Taxi fare", "Hotel night"):
        paused = await routine.replay(subject=subject)
        assert list_differences(paused) == []
        assert (await routine.approve(paused)).status == "done"


async def test_other_rows_are_not_shown_when_each_row_has_its_own_form(agent, site):
    names = ["Alice Moor", "Bruno Katz", "Chen Wu", "Dara Quinn"]
    row = "<tr><td>{0}</td><td><form method=post action=/retire><input type=hidden name=who value='{0}'><button>Retire"
    site.add_route(
        "GET /", lambda request: f"<h1>Staff</h1><table>{'</button></form>'.join(map(row.format, names))}</table>"
    )
    site.add_route("POST /retire", lambda request: (names.remove(request.form["who"]), build_redirect("/"))[1])
    routine = await record_task(agent, site.build_url(), ("Retire", "button", "Alice Moor"))
    await routine.create_draft(person="Alice Moor")
    assert (await routine.test_draft(person="Bruno Katz")).status == "done"
    await agent.call_tool_or_fail("routine_save", name=routine.name)
    paused = await routine.replay(person="Chen Wu")
    assert list_differences(paused) == []
    assert (await routine.approve(paused)).status == "done"
    assert names == ["Bruno Katz", "Dara Quinn"]


async def test_amount_in_confirm_dialog_is_shown(agent, site):
    def serve_page(price):
        return site.serve_page(
            f"<h1>Plan</h1><button onclick=\"confirm('Charge ${price}?') && post('/ok')\">Renew</button>"
        )

    routine = await record_task(agent, serve_page("10.00"), ("Renew",))
    await routine.act("dialog", value="accept")
    await routine.draft_and_save()
    serve_page("990.00")
    reply = await routine.replay()
    reply = reply if list_differences(reply) else await routine.approve(reply, all=True)
    assert "990.00" in "".join(list_differences(reply))
    assert len(site.writes) == 1


async def test_amount_on_earlier_page_is_shown_when_commit_page_has_none(agent, site):
    def serve_page(price):
        return site.serve_page(f"<h1>Offer</h1><p style=height:90px>Yearly fee: ${price}</p><a href=/form>Continue</a>")

    site.serve_page(build_form(""), path="/form")
    site.add_route("POST /submit", lambda request: build_redirect("/thanks"))
    routine = await record_task(agent, serve_page("10.00"), ("Continue", "link"), {"Subject": "Gift"}, ("Submit",))
    await routine.draft_and_save()
    serve_page("990.00")
    assert "990.00" in "".join(list_differences(await routine.replay()))


async def test_amount_around_framed_form_is_shown(agent, site):
    def serve_page(price):
        return site.serve_page(f"<h1>Checkout</h1><p>Total: ${price}</p><iframe src=/form height=300></iframe>")

    site.serve_page(build_form(""), path="/form")
    site.add_route("POST /submit", lambda request: build_redirect("/thanks"))
    routine = await save_subject_task(agent, serve_page("10.00"))
    await routine.replay_and_approve(subject="Desk")
    serve_page("990.00")
    assert "990.00" in "".join(list_differences(await routine.replay(subject="Chair")))


async def test_all_does_not_cover_difference_and_approval_makes_it_constant(agent, site):
    template = CHANGES["hidden field"][0]
    routine = await save_subject_task(agent, serve_form(site, template, "staff"))
    rows = [{"subject": f"Lamp {letter}"} for letter in "abc"]
    paused = await agent.call_tool("routine_replay", name=routine.name, rows=rows)
    serve_form(site, template, "public")
    paused = await routine.approve(paused, all=True)
    assert list_differences(paused) == ['"hidden field audience": "staff" -> "public"']
    assert (await routine.approve(paused)).status == "done"
    assert [write.form["audience"] for write in site.writes] == ["staff", "staff", "public", "public"]


async def test_harmless_changes_are_not_shown(agent, site):
    load_counter = itertools.count(1)

    def render_page(request):
        load_count = next(load_counter)
        history = "".join(f"<li>{write.form['subject']} costs ${load_count}.00" for write in site.writes)
        before = f"""<header>Inbox ({load_count}) · {load_count}:15 <a href=/>Home</a></header>
          {"<p role=status>Maintenance is planned for next week.</p>" if load_count > 3 else ""}"""
        added_field = "<input aria-label=New name=new>" if load_count > 3 else ""
        fields = f"""<input type=hidden name=csrf value={secrets.token_hex(9)}>
          <input type=hidden name=x9 value=a{secrets.token_hex(9)}1><input type=hidden name=t value={time.time()}>
          <input type=date aria-label=Day name=day value={date.today()}>{added_field}
          <div><span id=left>0</span> of 80 used</div>"""
        counter = "<script>oninput = (event) => left.textContent = event.target.value.length</script>"
        return build_form(fields, before=before) + f"<h2>Earlier</h2><ul>{history}</ul>{counter}"

    site.add_route("GET /", render_page)
    site.add_route("POST /submit", lambda request: build_redirect("/thanks"))
    routine = await save_subject_task(agent, site.build_url())
    for subject in ("Desk", "A much longer subject"):
        paused = await routine.replay(subject=subject)
        assert list_differences(paused) == []
        assert (await routine.approve(paused)).status == "done"


async def test_total_in_proportion_to_parameter_is_not_shown(agent, site):
    site.add_route("POST /submit", lambda request: build_redirect("/thanks"))
    fields = """<input aria-label=Seats name=seats oninput="total.textContent = (value * 12.5).toFixed(2)">
      <p>Total: $<span id=total>0.00</span></p>"""
    routine = await record_task(agent, site.serve_page(build_form(fields)), {"Seats": "4"}, ("Submit",))
    await routine.draft_and_save(seats="4")
    assert list_differences(await routine.replay(seats="7")) == []


async def test_other_workspace_in_url_is_shown(agent, site):
    site.add_route("/", lambda request: build_redirect("/w/301/new"))
    site.add_route("GET /w/*", lambda request: build_form("", action="save"))
    site.add_route("POST /w/*", lambda request: build_redirect("/thanks"))
    routine = await save_subject_task(agent, site.build_url())
    site.add_route("/", lambda request: build_redirect("/w/855/new"))
    assert '"301" -> "855"' in "".join(list_differences(await routine.replay(subject="Desk")))


async def test_leftover_in_server_side_basket_is_shown(agent, site):
    basket = []

    def render_basket(request):
        basket.append(request.query["item"])
        items = "".join(f"<div>{item}</div>" for item in basket)
        return f"""<h1>Basket</h1><section style="height:120px">{items}</section>
          <form method=post action=/order><label>Note <input name=note></label><button>Buy</button></form>"""

    site.add_route("/basket", render_basket)
    site.add_route("POST /order", lambda request: (basket.clear(), build_redirect("/thanks"))[1])
    url = site.serve_page(
        "<h1>Shop</h1><form action=/basket><label>Item <input name=item></label><button>Go</button></form>"
    )
    routine = await record_task(agent, url, {"Item": "Blue kettle"}, ("Go",), {"Note": "Ring twice"}, ("Buy",))
    await routine.draft_and_save(item="Blue kettle")
    paused = await routine.replay(item="Toaster")
    assert any("Blue kettle" in line for line in list_differences(paused)), paused


CUSTOMER_CITIES = {"Alder": "Oslo", "Birch": "Porto", "Cedar": "Quito", "Damson": "Riga", "Elder": "Sofia"}


class Customers:
    """A list of customers, and a form that edits one."""

    def __init__(self, site):
        self.site = site
        self.records = {
            number: {"name": f"{name} Trading", "city": city, "tier": "Gold" if number > 3 else "Silver"}
            for number, (name, city) in enumerate(CUSTOMER_CITIES.items(), 1)
        }
        site.add_route("GET /customers", self.render_list)
        site.add_route("GET /customers/*", self.render_form)
        site.add_route("POST /customers/*", lambda request: build_redirect("/thanks"))

    def render_list(self, request):
        rows = (f"<li><a href=/customers/{key}>{record['name']}</a>" for key, record in self.records.items())
        return f"<h1>Customers</h1><ul>{''.join(rows)}</ul>"

    def render_form(self, request):
        key = int(request.path.rpartition("/")[2])
        fields = "".join(
            f"<p><label>{name} <input name={name} value='{value}'></label>" for name, value in self.records[key].items()
        )
        return build_form(f"{fields}<input type=hidden name=id value={key}>", heading="Customer", action=request.path)

    async def record(self, agent):
        actions = [("Alder Trading", "link"), {"Subject": "Review"}, ("Submit",)]
        routine = await record_task(agent, self.site.build_url("/customers"), *actions)
        await routine.create_draft(customer="Alder Trading")
        return routine


async def test_hidden_id_of_other_record_than_the_chosen_one_is_shown(agent, site):
    customers = Customers(site)
    routine = await (await customers.record(agent)).test_and_save()
    render_form = customers.render_form
    site.add_route("GET /customers/*", lambda request: render_form(request).replace("id value=3", "id value=977"))
    assert "977" in "".join(list_differences(await routine.replay(customer="Cedar Trading")))


async def test_batch_over_records_needs_one_answer_with_varies(agent, site):
    customers = Customers(site)
    routine = await (await customers.record(agent)).test_and_save()
    rows = [{"customer": record["name"]} for record in list(customers.records.values())[1:]]
    paused = await agent.call_tool("routine_replay", name=routine.name, rows=rows)
    assert list_differences(paused) == ['"city": "Oslo" -> "Porto"']
    assert '"tier"' in paused.text.partition("varies would also cover")[2]
    assert (await agent.call_tool("routine_approve", run=paused.run_id, all=True, varies=True)).status == "done"
    assert [write.form["id"] for write in site.writes] == list("12345")


async def test_field_follows_record_after_test_with_other_record_and_name_stays_bound(agent, site):
    customers = Customers(site)
    routine = await customers.record(agent)
    assert (await routine.test_draft(customer="Birch Trading")).status == "done"
    await agent.call_tool_or_fail("routine_save", name=routine.name)
    paused = await routine.replay(customer="Cedar Trading")
    assert list_differences(paused) == [] and '"Oslo" -> "Quito"' in paused
    render_form = customers.render_form
    site.add_route("GET /customers/*", lambda request: render_form(request).replace("Damson Trading", "Zinc Trading"))
    assert "Zinc Trading" in "".join(list_differences(await routine.replay(customer="Damson Trading")))


async def test_search_that_opens_other_record_is_shown(agent, site):
    def render_page(request):
        account_holder = "Mia Holt" if request.path == "/refund/108" else "Ray Dunn"
        return build_form("", heading="Refund", before="<main>") + f"<p>Account holder {account_holder}</p></main>"

    site.add_route("/find", lambda request: build_redirect(f"/refund/{len(request.query['q']) + 100}"))
    site.add_route("/refund/*", render_page)
    site.add_route("POST /submit", lambda request: build_redirect("/thanks"))
    url = site.serve_page("<h1>Find</h1><form action=/find><label>Who <input name=q></label><button>Go</button></form>")
    routine = await record_task(agent, url, {"Who": "Mia Holt"}, ("Go",), {"Subject": "Late"}, ("Submit",))
    await routine.draft_and_save(who="Mia Holt")
    assert "Ray Dunn" in "".join(list_differences(await routine.replay(who="Eva Lundgren")))


async def test_enter_that_takes_other_suggestion_is_shown(agent, site):
    site.add_route("POST /submit", lambda request: build_redirect("/thanks"))
    fields = """<input aria-label=City name=city onkeydown="if (event.key === 'Enter') {
      event.preventDefault(); value = ['Bergen', 'Newark'].find((city) => city[0] === value[0]); say('Chosen') }">"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(build_form(fields)))
    await routine.fill("City", "Bergen")
    await routine.act("press", value="Enter")
    await routine.click("Submit")
    await routine.draft_and_save(city="Bergen")
    assert "Newark" in "".join(list_differences(await routine.replay(city="New York")))


async def test_baseline_is_encrypted_not_exported_and_rebuilt_when_missing(agent, site):
    routine = await save_subject_task(agent, serve_form(site, CHANGES["hidden field"][0], "quarterly-staff"))
    directory = agent.home / "routines" / routine.name
    assert not any(b"quarterly-staff" in path.read_bytes() for path in directory.rglob("*") if path.is_file())
    (directory / "baseline.bin").unlink()
    serve_form(site, CHANGES["hidden field"][0], "board")
    assert "now its baseline" in await routine.replay_and_approve(subject="Desk")
    serve_form(site, CHANGES["hidden field"][0], "public")
    assert '"board" -> "public"' in await routine.replay(subject="Chair")


async def test_unreadable_baseline_needs_approval_and_is_not_overwritten(agent, site):
    routine = await save_subject_task(agent, serve_form(site, CHANGES["hidden field"][0], "staff"))
    path = agent.home / "routines" / routine.name / "baseline.bin"
    path.write_bytes(b"written with another key")
    paused = await routine.replay(subject="Desk")
    assert "cannot be read" in "".join(list_differences(paused))
    assert (await routine.approve(paused)).status == "done"
    assert path.read_bytes() == b"written with another key"


async def test_run_without_baseline_does_not_expect_the_text_of_a_filter_box_in_the_request(agent, site):
    site.add_route("POST /submit", lambda _: "<h1>Sent</h1>")
    url = site.serve_page(build_form("<label>Narrow the list <input></label>"))
    routine = await record_task(agent, url, {"Subject": "Toner", "Narrow the list": "printer"}, ("Submit",))
    await routine.draft_and_save(subject="Toner")
    (agent.home / "routines" / routine.name / "baseline.bin").unlink()

    await routine.replay_and_approve(subject="Paper")

    assert [write.form for write in site.writes] == [{"subject": "Toner"}, {"subject": "Paper"}]
