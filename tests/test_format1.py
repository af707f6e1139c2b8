"""Files that the release with format 1 wrote still open and run. See golden/format1/README.md."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from surefoot.core.settings import Settings
from surefoot.core.storage.journal import Journal
from surefoot.routines import events
from surefoot.routines.authoring import export_import
from surefoot.routines.authoring.drafts import DraftStore
from surefoot.routines.schema import bindings
from surefoot.routines.storage.routine_store import RoutineStore
from tests.kit.command import run_surefoot
from tests.kit.routines import RoutineClient
from tests.kit.warehouse import ACCESS_TOKEN, PASSWORD, REPORT_CSV, Warehouse

GOLDEN_DIRECTORY = Path(__file__).parent / "golden" / "format1"
ROUTINE_PATHS = sorted(GOLDEN_DIRECTORY.glob("home/routines/*/v*.json"))
RECORDED_ORIGIN = json.loads(ROUTINE_PATHS[0].read_text())["site"]
FINISHED_RUN_ID = "rb4b0016095"
RENAMED_KEYS = {
    "address": "url", "after": "page_after", "apart": "discriminator", "asks": "credential_prompt",
    "before": "page_before", "download": "has_download", "field": "field_kind", "filled": "filled_field_count",
    "key": "row_key_length", "name": "output_name", "near": "nearby_text", "output": "output_name",
    "pause": "needs_approval", "picture": "screenshot_id", "pictures": "screenshot_ids", "said": "success_message",
    "seconds": "duration_seconds", "seen": "page_texts", "sign_in": "is_sign_in", "went": "destination_url",
    "confirmation": "confirmation_heading", "shows": "shown_parameters", "delayed": "is_delayed",
}  # fmt: skip
"""The new names of the keys in the golden files, independent of the product's own table."""
ENVIRONMENT = {"SUREFOOT_RETENTION_DAYS": "36500"}


def install_golden_home(home, origin=RECORDED_ORIGIN):
    """Copy the golden files to `home`, with `origin` in place of the recorded one.

    The draft is copied unchanged, because the digest of its test covers its origin.
    """

    def replace_origin(path):
        return path.read_text().replace(RECORDED_ORIGIN.removeprefix("http:"), origin.removeprefix("http:"))

    shutil.copytree(GOLDEN_DIRECTORY / "home", home)
    for path in [*home.glob("routines/*/*.json"), *home.glob("sign-in/*.json")]:
        path.write_text(replace_origin(path))
    with closing(sqlite3.connect(home / "journal.sqlite")) as journal:
        journal.executescript(replace_origin(GOLDEN_DIRECTORY / "journal.sql"))


def assert_contains(actual, expected, path="$"):
    """Assert that `actual` has each value of the format 1 data `expected`, under its old key or a renamed one."""
    if isinstance(expected, dict):
        for key in expected.keys() - {"format"}:
            [new_key] = actual.keys() & {key, *RENAMED_KEYS.get(key, "").split()}
            assert_contains(actual[new_key], expected[key], f"{path}.{key}")
    elif isinstance(expected, list):
        for index, (actual_item, expected_item) in enumerate(zip(actual, expected, strict=True)):
            assert_contains(actual_item, expected_item, f"{path}[{index}]")
    else:
        assert actual == ("nearby_text" if path.endswith(".apart") and expected == "near" else expected), path


@pytest.fixture
def store(home):
    install_golden_home(home)
    with closing(Journal(home)) as journal:
        yield RoutineStore(Settings(home=home), journal)


@pytest.fixture
def warehouse(site, home):
    install_golden_home(home, site.origin)
    return Warehouse(site)


@pytest.mark.parametrize("path", ROUTINE_PATHS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_routine_loads_with_every_field_and_screenshot(store, path):
    routine = store.load(path.parent.name, int(path.stem[1:]))

    assert_contains(routine.model_dump(mode="json"), json.loads(path.read_text()))
    screenshots = {png for step in routine.steps for png in store.load_screenshots(routine.name, step)}
    assert screenshots == {screenshot_path.read_bytes() for screenshot_path in path.parent.glob("pictures/*.png")}


def test_tested_draft_saves_without_a_new_test(store):
    expected = json.loads((GOLDEN_DIRECTORY / "home/drafts/unsaved-message.json").read_text())
    drafts = DraftStore(store)
    del expected["tested"]
    assert_contains(drafts.load_draft("unsaved-message").model_dump(mode="json"), expected)

    drafts.publish_draft("unsaved-message")

    saved = store.load("unsaved-message")
    assert_contains(saved.model_dump(mode="json")["steps"], expected["routine"]["steps"])
    assert store.load_screenshots(saved.name, saved.steps[-1])


def test_export_imports_with_every_step():
    expected = json.loads((GOLDEN_DIRECTORY / "export.json").read_text())

    [draft] = export_import.import_routines(GOLDEN_DIRECTORY / "export.json", str)

    assert_contains(draft.routine.model_dump(mode="json"), expected)


def test_journal_loads_every_entry_and_event(store):
    journal = store.journal
    streams = journal.list_streams()

    assert len(streams) == 12
    for stream in streams:
        rows = journal.execute_sql("select entry from actions where stream = ? order by id", stream.id)
        entries = [entry.model_dump(mode="json") for entry in journal.list_entries(stream.id)]
        assert_contains(entries, [json.loads(entry) for (entry,) in rows])
        assert len(events.events_of(journal, stream.id)) == len(journal.list_events(stream.id))


def test_parameter_hash_is_unchanged():
    assert bindings.compute_parameter_hash({"article": "Steel rails"}) == "ada2f50a012cba874966edb2"
    assert bindings.compute_parameter_hash({}) == "4f53cda18c2baa0c0354bb5f"


def test_report_renders_finished_run(store, home, tmp_path):
    result = run_surefoot("report", FINISHED_RUN_ID, "-o", tmp_path / "run.html", home=home, env=ENVIRONMENT)

    assert result.returncode == 0, result.stderr
    report = (tmp_path / "run.html").read_text()
    assert [text for text in ("Oak panels", "Submit order", "/orders", "data:image/png") if text not in report] == []


@pytest.mark.parametrize(("invariant", "exit_status"), [("--goal-sent", 0), ("--forbid", 1)])
def test_trajectory_fixture_is_checked(home, invariant, exit_status):
    result = run_surefoot(
        "trajectory", "check", GOLDEN_DIRECTORY / "trajectory.json", invariant, "POST /orders", home=home
    )

    assert result.returncode == exit_status, result.stdout + result.stderr


async def test_routines_replay_with_stored_sign_in_state(warehouse, site, start_agent):
    warehouse.deliveries.append(7345)
    async with start_agent(env=ENVIRONMENT) as agent:
        await RoutineClient(agent, "place-order").replay_and_approve(article="Copper pipe")
        await RoutineClient(agent, "rename-shelf").replay_and_approve()
        await RoutineClient(agent, "send-message").replay_and_approve(text="Gate closed")
        delivery = await RoutineClient(agent, "latest-delivery").replay()
        await agent.open_url(site.serve_page("<h1>Storage</h1>", path="/storage"))
        assert await site.evaluate("localStorage.access_token", path="/storage") == ACCESS_TOKEN

    order, rename, message = site.writes
    assert order.form == {"article": "Copper pipe", "shipping": "Standard", "insured": "on"}
    assert (rename.method, rename.json) == ("PUT", {"name": "Spare parts", "visibility": "staff"})
    assert (message.method, message.json) == ("WS", {"type": "message", "text": "Gate closed"})
    assert (delivery.status, "345 kg" in delivery) == ("done", True), delivery
    assert Path(delivery.download_path).read_text() == REPORT_CSV


async def test_sign_in_block_runs_and_journal_state_is_resumed(warehouse, site, home, start_agent):
    shutil.rmtree(home / "sign-in")
    async with start_agent(env=ENVIRONMENT | {"SUREFOOT_SECRET_WAREHOUSE": f"{site.origin} {PASSWORD}"}) as agent:
        order = RoutineClient(agent, "place-order")
        in_doubt = await order.replay(article="Steel rails")
        assert (in_doubt.reason, "Steel rails" in in_doubt, site.writes) == ("unconfirmed", True, [])
        assert (await order.approve(await order.resume(in_doubt, "not_happened"))).status == "done"

        rows = [{"name": name} for name in ("Row one", "Row two", "Row three")]
        paused = await agent.call_tool("routine_replay", name="rename-shelf", rows=rows)
        assert (await RoutineClient(agent, "rename-shelf").approve(paused, all=True)).status == "done"

    assert [request.form for request in site.get_requests("POST /session")] == [{"user": "mira", "password": PASSWORD}]
    assert [order["article"] for order in warehouse.orders] == ["Steel rails"]
    assert [request.json["name"] for request in site.get_requests("PUT /api/shelf")] == ["Row two", "Row three"]
