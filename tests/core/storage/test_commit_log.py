"""The commit log's queries return every row, at a cost that does not grow with the finished runs."""

from contextlib import closing

import pytest

from surefoot.core.storage.commit_log import CommitDetails, CommitLog
from surefoot.core.storage.journal import Journal

COMMIT_COUNT = 1000


@pytest.fixture
def journal(tmp_path):
    with closing(Journal(tmp_path)) as journal:
        yield journal


def insert_done_commits(journal, run_id):
    sql = "insert into commits (stream, routine, job, at, state, details) values (?, 'order', 'hash', 0, 'done', ?)"
    with journal.transaction():
        for index in range(COMMIT_COUNT):
            journal.execute_sql(sql, run_id, CommitDetails(step_id=f"step{index}").model_dump_json())


def count_sqlite_instructions(journal, run_id):
    """Return the number of SQLite instructions in the commit log queries of one batch row."""
    log, instructions = CommitLog(journal, "order", "hash", run_id), []
    journal._connection.set_progress_handler(lambda: instructions.append(1), 1)
    log.list_in_doubt_commits()
    log.find_latest_settled_commit()
    log.update_commit(log.insert_intent(CommitDetails(step_id="save")), "done", CommitDetails(step_id="save"))
    log.settle_commits()
    log.has_unsettled_commit()
    journal._connection.set_progress_handler(None, 1)
    return len(instructions)


def test_every_commit_of_a_long_run_is_in_doubt_until_settled(journal):
    insert_done_commits(journal, "first")
    first_log, second_log = (CommitLog(journal, "order", "hash", run_id) for run_id in ("first", "second"))
    step_ids = [f"step{index}" for index in range(COMMIT_COUNT)]
    assert [commit.details.step_id for commit in second_log.list_in_doubt_commits()] == step_ids

    first_log.settle_commits()

    assert second_log.list_in_doubt_commits() == []
    assert [commit.details.step_id for commit in second_log.list_settled_commits()] == step_ids
    assert second_log.find_latest_settled_commit().details.step_id == step_ids[-1]


def test_query_cost_of_a_row_is_independent_of_finished_rows_with_equal_values(journal):
    journal.execute_sql("select 1")
    initial_count = count_sqlite_instructions(journal, "first")
    insert_done_commits(journal, "earlier")
    CommitLog(journal, "order", "hash", "earlier").settle_commits()

    assert count_sqlite_instructions(journal, "last") < 2 * initial_count
