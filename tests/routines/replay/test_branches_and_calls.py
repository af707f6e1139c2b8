"""`if`, `else` and `call`."""

from tests.kit import build_status_response
from tests.kit.billing_app import BillingApp
from tests.kit.http import DROP_CONNECTION
from tests.kit.routines import RoutineClient


def list_contact_writes(site):
    return [(write.path.rpartition("/")[2], write.form["name"]) for write in site.get_requests("POST /contacts/*")]


async def record_upsert(agent, app, origin=None):
    creation = await app.record_contact_creation(agent, origin)
    routine = await app.draft_contact_update(agent, origin)
    await routine.apply_edits({"op": "if", "steps": [2, 3, 4]}, {"op": "else", "steps": [2], "value": creation.name})
    assert f"did not reach the else of steps 2-4 ({creation.name})" in await routine.test_draft()
    await agent.call_tool_or_fail("routine_save", name=routine.name)
    app.site.requests.clear()
    return routine, creation


async def test_else_runs_only_if_the_whole_list_lacks_the_row(agent, site):
    app = BillingApp(site)
    routine, creation = await record_upsert(agent, app)

    updated = await routine.replay_and_approve(name="Bo Chen", group="Owners")
    created = await routine.replay_and_approve(name="Bo", group="Owners")
    direct_run = await creation.replay(name="Bo", group="Owners")
    app.contacts["Di Fox"] = "Locked"
    without_link = await routine.replay(name="Di Fox", group="Owners")
    site.add_route("/contacts", lambda request: f"{app._render_contacts(request)} <a href='?page=2'>Next</a>")
    with_next_page = await routine.replay(name="Ed Gray", group="Owners")
    app.is_signed_in = False
    site.add_route("/contacts", app._wrap_handler(app._render_contacts))
    signed_out = await routine.replay(name="Ed Gray", group="Owners")

    assert list_contact_writes(site) == [("update", "Bo Chen"), ("create", "Bo")]
    assert "took the if" in updated and f"took the else ({creation.name})" in created
    assert "sent before, in run" in direct_run
    assert (without_link.reason, with_next_page.reason, signed_out.reason) == ("element", "page", "signed_out")


async def test_slow_or_failed_data_never_takes_the_else(agent, site):
    app = BillingApp(site)
    site.add_route("/api/rows", lambda request: app._render_contacts(request))
    page = """<h1>Contacts</h1><div></div><script>setTimeout(async () => {{
      const response = await fetch('/api/rows');
      if (response.ok) $('div').innerHTML = await response.text();
    }}, {})</script>"""
    site.serve_page(page.format(0), "/contacts")
    routine, _ = await record_upsert(agent, app)

    site.serve_page(page.format(900), "/contacts")
    slow = await routine.replay(name="Bo Chen", group="Owners")
    site.serve_page(page.format(0), "/contacts")
    site.add_route("/api/rows", lambda _: build_status_response(500))
    failed = await routine.replay(name="Bo Chen", group="Owners")

    assert slow.reason == "approval" and "/contacts/update" in slow
    assert failed.reason == "page" and "/api/rows" in failed


async def test_loop_upserts_on_another_site_and_a_rerun_keeps_the_branch_that_committed(agent, site):
    app = BillingApp(site, invoice_count=4)
    upsert, _ = await record_upsert(agent, app, site.other_origin)
    routine = await app.extract_invoices(agent)
    await routine.create_draft()
    arguments = {"name": "{{invoices.Customer}}", "group": "{{invoices.Status}}"}
    draft = await routine.apply_edits(
        {"op": "call", "steps": [2], "value": upsert.name, "params": arguments},
        {"op": "for_each", "steps": [3], "value": "invoices"},
    )
    assert f"for_each invoices:\n  3. call {upsert.name}(" in draft
    await routine.test_and_save()
    customers = [invoice["Customer"] for invoice in app.invoices]
    app.contacts[customers[1]] = "Staff"

    def drop_third_response(request):
        response = app._save_contact(request)
        return DROP_CONNECTION if request.form["name"] == customers[2] else response

    site.add_route("POST /contacts/create", drop_third_response)
    pause = await routine.replay()
    assert f"on {site.other_origin}" in pause and "record 1 of 4" in pause
    assert (await routine.approve(pause, all=True)).reason == "unconfirmed"
    reply = await routine.approve(await routine.resume(await routine.replay(), "happened"), all=True)

    assert reply.status == "done"
    assert list_contact_writes(site) == list(zip(["create", "update", "create", "create"], customers, strict=True))
    assert [app.contacts[name] for name in customers] == [invoice["Status"] for invoice in app.invoices]


async def test_recording_across_sites_copies_each_record(agent, site):
    app = BillingApp(site, invoice_count=4)
    routine = await app.extract_invoices(agent)
    await agent.open_url(f"{site.other_origin}/contacts/new")
    await routine.fill("Name", app.invoices[0]["Customer"])
    await routine.fill("Group", "Debtors")
    await routine.click("Save")
    draft = await routine.create_draft()
    assert f"on {site.origin} and {site.other_origin}" in draft and '"steps": [3, 4, 5, 6]' in draft
    assert "was recorded" in await routine.edit_draft("navigate", [3], "http://127.0.0.1:9/contacts/new")
    await routine.apply_edits(
        {"op": "for_each", "steps": [3, 4, 5, 6], "value": "invoices", "where": ["Status = Overdue"]}
    )
    await routine.test_and_save()
    site.requests.clear()

    await routine.approve(await routine.replay(), all=True)

    assert list_contact_writes(site) == [("create", app.invoices[index]["Customer"]) for index in (1, 3)]


async def test_finishing_by_hand_for_an_absent_row_adds_an_else_for_the_remaining_values(agent, site):
    app = BillingApp(site)
    routine = await app.draft_contact_update(agent)
    await routine.apply_edits({"op": "for_each", "steps": [1, 2, 3, 4], "value": "name"})
    await routine.test_and_save()
    site.requests.clear()

    pause = await routine.replay(name=["Ed Gray", "Bo Chen", "Flo Hart"], group="Owners")
    await routine.resume(pause, "by_hand")
    await routine.click("New contact", "link")
    await routine.fill("Name", "Ed Gray")
    await routine.fill("Group", "Owners")
    await routine.click("Save")
    reply = await routine.approve(await routine.resume(pause, "finish"), all=True)

    assert list_contact_writes(site) == [("create", "Ed Gray"), ("update", "Bo Chen"), ("create", "Flo Hart")]
    assert "3 done" in reply and f"{routine.name}-else" in reply


async def test_callee_gives_outputs_in_its_starting_version_and_the_caller_gets_its_page_back(agent, site):
    app = BillingApp(site)
    site.serve_page("<h1>Rota</h1><label>Team <input value=Mondays readonly></label>", "/rota")
    callee = await RoutineClient.start_recording(agent, site.build_url("/rota"))
    await agent.call_tool_or_fail("read", ref=await agent.find_ref("textbox", "Team"), name="team")
    await callee.draft_and_save()
    routine = await app.record_contact_creation(agent)
    await routine.apply_edits(
        {"op": "pause", "steps": [1]},
        {"op": "call", "steps": [2], "value": callee.name},
        {"op": "if", "steps": [4, 5], "where": ["team contains day"]},
    )
    await routine.test_and_save()

    pause = await routine.replay(name="Gus Ito", group="Cooks")
    site.serve_page("<h1>Rota</h1><label>Team <input value=Nights readonly></label>", "/nights")
    await callee.apply_edits({"op": "navigate", "steps": [1], "value": "/nights"})
    versions = agent.home / "routines" / callee.name
    (versions / "v2.json").write_text((versions / "v1.json").read_text().replace("/rota", "/nights"))
    reply = await routine.approve(pause, all=True)
    later_reply = await routine.approve(await routine.replay(name="Hal Jo", group="Cooks"), all=True)

    assert 'output team = "Mondays"' in reply and app.contacts["Gus Ito"] == "Cooks"
    assert "skipped the body" in later_reply and "Hal Jo" not in app.contacts
