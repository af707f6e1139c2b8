"""Routine versions, stored drafts and the commit log."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.commit_log import CommitDetails, CommitLog
from surefoot.core.storage.journal import Journal
from surefoot.routines.authoring import edits
from surefoot.routines.authoring.drafts import DraftStore
from surefoot.routines.authoring.edits import Edit
from surefoot.routines.schema import bindings
from surefoot.routines.storage.routine_store import RoutineStore
from tests.routines.builders import build_order_draft

COMMIT_DETAILS = CommitDetails(step_id="a")


def open_store(home):
    settings = Settings(home=home)
    return RoutineStore(settings, Journal(settings.ensure_directory()))


@pytest.fixture
def store(home):
    return open_store(home)


def test_concurrent_saves_lose_no_version(home, store):
    routine = build_order_draft().routine
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: open_store(home).save_routine(routine, f"save {number}"), range(12)))
    assert {store.load("order", version).note for version in range(1, 13)} == {f"save {number}" for number in range(12)}


def test_interrupted_save_keeps_latest_version(store):
    saved = store.save_routine(build_order_draft().routine)
    (store.directory / "order" / ".half.part").write_text("{")
    assert store.load("order") == saved


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [("{", "not JSON"), ("[]", "damaged"), ('{"name": 3}', "name"), ('{"format": 99}', "newer")],
)
def test_corrupt_version_is_reported_and_earlier_versions_load(store, text, expected_error):
    saved = store.save_routine(build_order_draft().routine)
    store.get_version_path("order", 2).write_text(text)
    with pytest.raises(SurefootError, match=f"v2.json.*{expected_error}"):
        store.load("order")
    assert store.load("order", 1) == saved


def test_routine_name_with_path_traversal_is_rejected(store):
    with pytest.raises(RuleViolation, match="name"):
        store.load("../secrets")


def test_step_repair_keeps_concurrent_repair(store):
    first_step, second_step = store.save_routine(build_order_draft().routine).steps[1:3]
    store.save_repairs("order", [(first_step, first_step.copy_with(expected_text="One"))], "")
    store.save_repairs(
        "order",
        [
            (first_step, first_step.copy_with(expected_text="Stale")),
            (second_step, second_step.copy_with(expected_text="Two")),
        ],
        "",
    )
    assert [step.expected_text for step in store.load("order").steps[1:3]] == ["One", "Two"]


def test_draft_is_saved_only_when_unchanged_since_test(store):
    drafts, draft = DraftStore(store), build_order_draft()
    draft.tested_digest = draft.routine.compute_digest()
    drafts.write_draft(edits.apply_edits(draft, [Edit("pause", [2])]))
    with pytest.raises(RuleViolation, match="routine_test"):
        drafts.publish_draft("order")
    drafts.write_draft(edits.apply_edits(drafts.load_draft("order"), [Edit("undo")]))
    assert drafts.publish_draft("order").version == 1
    assert drafts.list_names() == []
    assert CommitLog(
        store.journal, "order", bindings.compute_parameter_hash({"customer": "Acme Ltd"})
    ).list_settled_commits()


def test_commit_is_in_doubt_until_its_run_finishes(store):
    first_log, second_log, other_log = (
        CommitLog(store.journal, "order", parameter_hash, run_id) for parameter_hash, run_id in ("a1", "a2", "b3")
    )
    commit = first_log.insert_intent(COMMIT_DETAILS)
    assert second_log.insert_intent(COMMIT_DETAILS) is None and other_log.insert_intent(COMMIT_DETAILS)
    first_log.update_commit(commit, "done", COMMIT_DETAILS)
    assert [record.state for record in second_log.list_in_doubt_commits()] == ["done"]
    first_log.settle_commits()
    assert second_log.list_in_doubt_commits() == [] and [
        record.run_id for record in second_log.list_settled_commits()
    ] == ["1"]


def test_commit_marked_not_done_can_be_sent_again(store):
    commit = CommitLog(store.journal, "order", "a", "1").insert_intent(COMMIT_DETAILS)
    second_log = CommitLog(store.journal, "order", "a", "2")
    second_log.update_commit(commit, "not_done", COMMIT_DETAILS)
    assert second_log.list_settled_commits() == [] and second_log.insert_intent(COMMIT_DETAILS)
