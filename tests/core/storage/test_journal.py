"""The SQLite journal."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.records import JournalEntry, Page, Write
from surefoot.core.storage.journal import Journal

CLICK_ENTRY = JournalEntry(
    action="click", verdict="landed", writes=[Write(method="POST", url="/a")], viewport=(800, 600)
)


@pytest.fixture
def journal(tmp_path):
    with closing(Journal(tmp_path)) as journal:
        yield journal


def test_entries_are_returned_in_order_per_stream(journal):
    stream = journal.open_stream("connection")
    other_stream = journal.open_stream("run", routine="pay", details={"a": 1})
    first_entry_id = journal.append_entry(stream, CLICK_ENTRY)
    position = journal.get_latest_entry_id()
    journal.append_entry(other_stream, CLICK_ENTRY)
    journal.append_entry(stream, CLICK_ENTRY)
    amended_entry = CLICK_ENTRY.model_copy(update={"verdict": "unconfirmed"})
    journal.update_entry(first_entry_id, amended_entry)
    journal.close_stream(other_stream, "done", {"b": 2})
    assert (journal.list_entries(stream), journal.list_entries(stream, after=position)) == (
        [amended_entry, CLICK_ENTRY],
        [CLICK_ENTRY],
    )
    assert journal.get_stream("last").id == stream
    assert (journal.get_stream(other_stream).state, journal.get_stream(other_stream).details) == (
        "done",
        {"a": 1, "b": 2},
    )
    with pytest.raises(SurefootError, match='no run "r0"'):
        journal.get_stream("r0")


@pytest.mark.parametrize("page_text", ["", "\x00", "'; --", "😀", "half an emoji \ud83d"])
def test_entry_round_trips_with_any_page_text(journal, page_text):
    entry = JournalEntry(action="click", verdict="landed", page_after=Page(text=page_text))
    journal.append_entry("c1", entry)
    assert journal.list_entries("c1") == [entry]


def test_failed_transaction_is_rolled_back(journal):
    with pytest.raises(KeyError), journal.transaction(durable=True):
        journal.append_entry("c1", CLICK_ENTRY)
        raise KeyError
    assert journal.list_entries("c1") == []


def test_concurrent_writers_lose_no_entries(tmp_path, journal):
    def append_entries(_):
        with closing(Journal(tmp_path)) as thread_journal:
            return [thread_journal.append_entry("c1", CLICK_ENTRY) for _ in range(20)]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append_entries, range(4)))
    assert len(journal.list_entries("c1")) == 80


def test_prune_keeps_recent_and_in_doubt_streams(journal):
    settled_stream, in_doubt_stream, recent_stream = (journal.open_stream("run") for _ in range(3))
    for stream in (settled_stream, in_doubt_stream, recent_stream):
        journal.append_entry(stream, CLICK_ENTRY)
        journal.add_event(stream, "{}")
    old_screenshot = journal.add_screenshot(b"old")
    journal.execute_sql("update pictures set used = 0")
    new_screenshot = journal.add_screenshot(b"new")
    journal.execute_sql("update streams set started = 0 where id != ?", recent_stream)
    insert_sql = (
        "insert into commits (stream, routine, job, at, state, settled, details) values (?, '', '', 0, '', ?, '')"
    )
    journal.execute_sql(insert_sql, settled_stream, 1)
    journal.execute_sql(insert_sql, in_doubt_stream, 0)
    journal.prune_history(retention_days=1)
    row_counts = [
        (len(journal.list_entries(stream)), len(journal.list_events(stream)))
        for stream in (settled_stream, in_doubt_stream, recent_stream)
    ]
    assert row_counts == [(0, 0), (1, 1), (1, 1)]
    assert journal.execute_sql("select stream from commits") == [(in_doubt_stream,)]
    assert (journal.get_screenshot(old_screenshot), journal.get_screenshot(new_screenshot)) == (None, b"new")


def test_corrupt_journal_is_reported_and_left_unchanged(journal):
    journal.path.write_bytes(b"not a database" * 100)
    with pytest.raises(SurefootError, match="is damaged"):
        journal.get_latest_entry_id()
    assert journal.path.read_bytes() == b"not a database" * 100


def test_journal_with_newer_schema_is_rejected(journal):
    with closing(sqlite3.connect(journal.path)) as connection:
        connection.execute("pragma user_version = 99")
    with pytest.raises(SurefootError, match="newer Surefoot"):
        journal.get_latest_entry_id()


def test_full_journal_is_reported_and_recovers_when_space_is_freed(journal):
    journal.execute_sql("pragma max_page_count = 1")
    with pytest.raises(SurefootError, match="Free some disk space"), journal.transaction():
        journal.add_screenshot(bytes(100_000))
    journal.execute_sql("pragma max_page_count = 10000")
    assert journal.get_screenshot(journal.add_screenshot(bytes(100_000))) == bytes(100_000)
