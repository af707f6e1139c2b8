"""Loops, calls and lists in the terminal, in batches, in export files, in reports and in trajectories."""

import csv
import json
import shutil

from openpyxl import load_workbook

from surefoot import Answer, Runner, open_session
from surefoot.trajectories.model import build_trajectory
from surefoot.trajectories.replay import replay_fixture
from tests.kit.billing_app import BillingApp
from tests.kit.command import run_surefoot
from tests.kit.terminal import start_surefoot


def copy_routine(agent, routine, home):
    shutil.copytree(agent.home / "routines" / routine.name, home / "routines" / routine.name)


async def test_yes_covers_a_loop_up_to_max_records_and_output_writes_the_list(agent, site, home, tmp_path):
    app = BillingApp(site, invoice_count=6)
    routine = await app.record_reminders(agent)
    copy_routine(agent, routine, home)
    app.invoices[0]["Customer"] = "=cmd()"
    command = ("run", routine.name, "--headless", "--yes")

    bad_suffix = run_surefoot(*command, "--output", tmp_path / "invoices.pdf", home=home)
    too_long = run_surefoot(*command, "--max-records", 2, home=home)
    assert (bad_suffix.returncode, too_long.returncode, app.reminded_numbers) == (2, 3, [])
    assert "--max-records 3" in too_long.stdout

    async with start_surefoot(
        *command, "--json", "--output", tmp_path / "invoices.xlsx", home=home, has_terminal_stderr=True
    ) as run:
        assert await run.wait_for_exit() == 0
        terminal_text = run.read_terminal()
    result = json.loads(run.text)
    assert "of 3 records of invoices" in terminal_text and app.reminded_numbers == app.list_numbers("Overdue")
    assert result["records"]["done"] == 3 and [record["Number"] for record in result["outputs"]["invoices"]] == [
        invoice["Number"] for invoice in app.invoices
    ]
    cell = load_workbook(tmp_path / "invoices.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=cmd()", "s")

    run_surefoot("report", result["run"], "--out", tmp_path / "report.html", home=home)
    assert "invoices, record 3: INV-1006" in (tmp_path / "report.html").read_text()


async def test_exported_caller_brings_its_callee_and_runs_as_a_batch(agent, site, home, tmp_path):
    app = BillingApp(site, invoice_count=4)
    creation = await app.record_contact_creation(agent)
    routine = await app.extract_invoices(agent)
    await routine.create_draft()
    await routine.apply_edits(
        {
            "op": "call",
            "steps": [2],
            "value": creation.name,
            "params": {"name": "{{invoices.Customer}}", "group": "{{status}}"},
        },
        {"op": "for_each", "steps": [3], "value": "invoices", "where": ["Status = {{status}}"]},
    )
    assert (await routine.test_draft(status="Paid")).status == "done"
    await agent.call_tool_or_fail("routine_save", name=routine.name)
    (rows := tmp_path / "rows.csv").write_text("status\nPaid\nOverdue\n")
    site.requests.clear()

    run_surefoot("export", routine.name, tmp_path / "routine.json", home=agent.home)
    imported = run_surefoot("import", tmp_path / "routine.json", home=home)
    parameters = ("--param", "status=Paid", "--param", "name=Test Name", "--param", "group=Testers")
    saved = run_surefoot("save", routine.name, "--headless", *parameters, home=home)
    batch = run_surefoot(
        "run", routine.name, "--headless", "--yes", "--rows", rows, "--output", tmp_path / "all.csv", home=home
    )

    assert "for_each invoices" in imported.stdout and f"saved {creation.name} v1" in saved.stdout
    assert batch.returncode == 0, batch.stdout
    assert [write.form["group"] for write in site.writes] == ["Paid", "Paid", "Overdue", "Overdue"]
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 8


async def test_python_api_returns_the_list_and_the_run_replays_as_a_trajectory(agent, site, home):
    app = BillingApp(site, invoice_count=4)
    routine = await app.record_reminders(agent)
    copy_routine(agent, routine, home)
    pauses = []

    async def approve_all(pause):
        pauses.append(pause)
        return Answer("approve", all=True)

    async with open_session(headless=True, home=home) as session:
        result = await Runner(session.actor, session.store, session.load_routine(routine.name), {}, approve_all).run()
        fixture = build_trajectory(session.journal.list_entries(result.run), "run")
    replay = await replay_fixture(fixture, site.origin, commits=True)

    assert [pause.loops[0].record_count for pause in pauses] == [2] and len(result.outputs["invoices"]) == 4
    assert not replay.stop_description and app.reminded_numbers == 2 * app.list_numbers("Overdue")
