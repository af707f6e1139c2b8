"""`for_each`: its records, its one approval, and what a list does meanwhile."""

from tests.kit import build_redirect
from tests.kit.billing_app import BillingApp, build_invoice
from tests.kit.http import DROP_CONNECTION
from tests.kit.routines import RoutineClient


async def test_one_approval_covers_exactly_the_listed_records_while_the_list_changes(agent, site):
    app = BillingApp(site, invoice_count=14)
    routine = await app.record_reminders(agent)
    app.refused_numbers.add("INV-1010")

    pause = await routine.replay()
    assert pause.reason == "approval" and "record 1 of 7" in pause and not app.reminded_numbers
    assert all(number in pause for number in app.list_numbers("Overdue")) and "INV-1003" not in pause
    second_pause = await routine.approve(pause)
    assert "record 2 of 7" in second_pause and app.reminded_numbers == ["INV-1002"]
    app.get_invoice("INV-1006")["Status"] = "Paid"
    app.invoices.remove(app.get_invoice("INV-1008"))
    app.invoices[:] = [build_invoice(50, "Overdue"), *reversed(app.invoices)]
    reply = await routine.approve(second_pause, all=True)

    assert app.reminded_numbers == ["INV-1002", "INV-1004", "INV-1012", "INV-1014"]
    assert reply.status == "done" and "4 done, 1 refused, 2 skipped" in reply
    assert 'skipped "INV-1008": it is no longer in the list' in reply and 'refused "INV-1010"' in reply

    app.invoices.clear()
    assert "0 done, 0 refused, 0 skipped" in await routine.replay()


async def test_rerun_skips_finished_records_and_asks_only_about_the_commit_in_doubt(agent, site):
    app = BillingApp(site)
    routine = await app.record_reminders(agent)

    def drop_third_response(request):
        response = app.send_reminder(request)
        return DROP_CONNECTION if len(app.reminded_numbers) == 3 else response

    site.add_route("POST /reminders", drop_third_response)
    interrupted = await routine.approve(await routine.replay(), all=True)
    question = await routine.replay()
    approval = await routine.resume(question, "happened")
    reply = await routine.approve(approval)

    assert interrupted.reason == question.reason == "unconfirmed" and "INV-1006" in question
    assert "record 1 of 1" in approval and "1 done" in reply and "3 already sent" in reply
    assert app.reminded_numbers == app.list_numbers("Overdue")
    assert "record 1 of 4" in await routine.replay()


async def test_repair_in_one_iteration_holds_for_the_rest(agent, site):
    app = BillingApp(site, invoice_count=6)
    routine = await app.record_reminders(agent)
    app.reminder_label = "Send notice"

    pause = await routine.replay()
    approval = await routine.resume(pause, ref=pause.find_ref("button", "Send notice"))
    reply = await routine.approve(approval, all=True)

    assert "3 done" in reply and app.reminded_numbers == app.list_numbers("Overdue")
    assert routine.version_file_names == ["v1.json", "v2.json"]


async def test_single_page_list_is_paged_again_and_its_dialog_answered_for_each_record(agent, site):
    app = BillingApp(site, invoice_count=9)
    routine = await app.extract_invoices(agent, "/app")
    await routine.click("Delete", row="INV-1008")
    await routine.act("dialog", value="accept")
    draft = await routine.create_draft()
    assert draft.text.split("\n")[-2].endswith('{"op": "for_each", "steps": [3, 4], "value": "invoices"}')
    await routine.apply_edits({"op": "for_each", "steps": [3, 4], "value": "invoices", "where": ["Status = Overdue"]})
    await routine.test_and_save()
    app.invoices.append(build_invoice(21))

    reply = await routine.approve(await routine.replay(), all=True)

    assert [write.json["number"] for write in site.writes] == [
        "INV-1008",
        "INV-1002",
        "INV-1004",
        "INV-1006",
        "INV-1022",
    ]
    assert "4 done" in reply and not app.list_numbers("Overdue") and len(app.invoices) == 5


async def test_sign_in_that_expires_twice_is_renewed_without_a_second_send(start_agent, site):
    app = BillingApp(site, invoice_count=6)
    app.is_signed_in = False
    async with start_agent(env={"SUREFOOT_SECRET_BILLING": f"{site.origin} example-password"}) as agent:
        routine = await RoutineClient.start_recording(agent, site.build_url("/invoices"))
        await routine.fill("User", "clerk")
        await routine.fill("Password", "{{secret:BILLING}}")
        await routine.click("Sign in")
        await routine.extract("table", name="invoices", next=("link", "Next"))
        await routine.click("Open", "link", row="INV-1004")
        await routine.click("Send reminder")
        await routine.create_draft()
        await routine.apply_edits(
            {"op": "for_each", "steps": [6, 7], "value": "invoices", "where": ["Status = Overdue"]}
        )
        await routine.test_and_save()
        app.reminded_numbers.clear()
        site.serve_page("<h1>Reminder sent</h1>", "/sent")
        app.on_write = lambda: setattr(app, "is_signed_in", False)

        reply = await routine.approve(await routine.replay(), all=True)

    assert "3 done" in reply and app.reminded_numbers == app.list_numbers("Overdue")
    assert len(site.get_requests("POST /login")) == 3


async def test_equal_records_each_get_their_own_commit_and_reads_stay_in_their_iteration(agent, site):
    tasks = [
        {"id": index, "title": title} for index, title in enumerate(["Sweep", "Mop", "Dust", "Mop", "Mop", "Wash"])
    ]

    def render_list(_):
        button = "<form method=post action=/close><input type=hidden name=id value={id}><button>Close</button></form>"
        rows = "".join(f"<tr><td>{task['title']}<td>{button.format(**task)}" for task in tasks)
        return (
            "<h1>Tasks</h1><p id=count>Open tasks: "
            f"{len(tasks)}<table><thead><tr><th>Title<th>Action<tbody>{rows}</table>"
        )

    def close_task(request):
        tasks[:] = [task for task in tasks if str(task["id"]) != request.form["id"]]
        return build_redirect("/")

    site.add_route("/", render_list)
    site.add_route("POST /close", close_task)
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await routine.extract("table", name="tasks")
    await agent.call_tool_or_fail("read", ref=await agent.find_ref("text", "Open tasks: 6"), name="count")
    await routine.click("Close", row="Sweep")
    await routine.create_draft()
    await routine.apply_edits({"op": "for_each", "steps": [3, 4], "value": "tasks", "where": ["Title = mop"]})
    await routine.test_and_save()

    reply = await routine.approve(await routine.replay(), all=True)

    assert [write.form["id"] for write in site.writes] == ["0", "1", "3", "4"]
    assert "output tasks_results = 3 records" in reply and "output count" not in reply


async def test_list_parameter_and_conditions_on_amounts(agent, site):
    app = BillingApp(site)
    routine = await RoutineClient.start_recording(agent, site.build_url("/invoice?number=INV-1001"))
    await routine.click("Send reminder")
    await routine.create_draft(number="INV-1001")
    draft = await routine.apply_edits(
        {"op": "for_each", "steps": [1, 2], "value": "number", "where": ["number != {{except}}"]}
    )
    assert "params: number[], except" in draft
    assert (await routine.test_draft(number=["INV-1001", "INV-1002"], **{"except": "none"})).status == "done"
    await agent.call_tool_or_fail("routine_save", name=routine.name)
    app.reminded_numbers.clear()

    pause = await routine.replay(number=["INV-1003", "INV-1005", "INV-1003", "INV-1007"], **{"except": "INV-1005"})
    reply = await routine.approve(pause, all=True)
    invalid = await routine.replay(number=[["nested"]], **{"except": ""})

    assert "3 done" in reply and app.reminded_numbers == ["INV-1003", "INV-1003", "INV-1007"]
    assert invalid.is_error and "takes a list" in invalid


async def test_value_that_reads_two_ways_pauses_before_any_commit(agent, site):
    app = BillingApp(site, invoice_count=4)
    routine = await app.record_reminders(agent, where=["Amount > 15"])
    for invoice, amount in zip(app.invoices, ["9", "1,250", "40", ""], strict=True):
        invoice["Amount"] = amount

    pause = await routine.replay()
    approval = await routine.resume(pause, "skip")

    assert pause.reason == "condition" and "1.250 or 1250" in pause
    assert 'record 1 of 1 in invoices: "INV-1003"' in approval and not app.reminded_numbers


async def test_loop_works_on_a_paged_list_in_a_frame(agent, site):
    app = BillingApp(site, invoice_count=5)
    url = site.serve_page(
        "<h1>Portal</h1><iframe title=Billing src=/invoices width=900 height=500></iframe>", "/portal"
    )
    routine = await RoutineClient.start_recording(agent, url)
    assert len((await routine.extract("table", name="invoices", next=("link", "Next"))).records) == 5
    await agent.open_url(url)
    await routine.click("Open", "link", row="INV-1002")
    await routine.click("Send reminder")
    await routine.create_draft()
    await routine.apply_edits(
        {"op": "for_each", "steps": [3, 4, 5], "value": "invoices", "where": ["Status = Overdue"]}
    )
    await routine.test_and_save()
    app.reminded_numbers.clear()

    reply = await routine.approve(await routine.replay(), all=True)

    assert reply.status == "done" and app.reminded_numbers == ["INV-1002", "INV-1004"], reply


async def test_record_on_a_later_page_is_opened_without_the_first_page(agent, site):
    app = BillingApp(site, invoice_count=14)
    routine = await app.record_reminders(agent)
    pause = await routine.replay()
    request_count = len(site.get_requests("GET /invoices"))

    assert "7 done" in await routine.approve(pause, all=True) and app.reminded_numbers == app.list_numbers("Overdue")
    assert len(site.get_requests("GET /invoices")) - request_count == 6
