"""Batches: from a file in the terminal, over remote browsers, and through `routine_replay`."""

import asyncio
import json
import threading

import pytest

from tests import kit
from tests.kit.batch_apps import EXPENSE_KINDS, ExpensesApp, TicketsApp, read_outcomes, read_results, write_title_rows
from tests.kit.command import run_surefoot
from tests.kit.http import DROP_CONNECTION
from tests.kit.remote_browser import start_playwright_server
from tests.kit.terminal import start_surefoot


@pytest.fixture
def rows_path(tmp_path):
    return tmp_path / "rows.csv"


def run_batch(tickets_app, home, rows_path, *options, env=None):
    return run_surefoot("run", tickets_app.name, "--headless", "--rows", rows_path, *options, home=home, env=env)


class ResponseBarrier:
    """Delays the response for the ticket `title`, after it is saved, until `release` is called."""

    def __init__(self, tickets_app, title):
        self._reached, self._released = threading.Event(), threading.Event()
        tickets_app.response_overrides[title] = self._wait_for_release

    async def _wait_for_release(self):
        self._reached.set()
        await asyncio.to_thread(self._released.wait, 60)

    async def wait_until_reached(self):
        assert await asyncio.to_thread(self._reached.wait, 60)

    def release(self):
        self._released.set()


async def test_expense_batch_skips_recorded_row_and_retries_only_unfinished_rows(agent, site, rows_path):
    expenses_app = ExpensesApp(site)
    kinds = [(category, kind) for category in EXPENSE_KINDS for kind in EXPENSE_KINDS[category]]
    rows = [(*kinds[index % 4], f"00{index:02}", f"{20 + index},50") for index in range(8)]
    routine = await expenses_app.record_routine(agent, rows[2])

    def write_rows(rows):
        lines = ["Expenses for March;;;;", "", "AMOUNT;Cost Centre;Note;Kind;Category"]
        lines += [f"{amount};{centre};x;{kind};{category}" for category, kind, centre, amount in rows]
        rows_path.write_text("\r\n".join([*lines[:6], ";;;;", *lines[6:]]), encoding="utf-8-sig")

    write_rows([*rows[:4], (*rows[4][:3], "2450"), *rows[5:]])
    async with start_surefoot("run", routine.name, "--rows", rows_path, home=agent.home) as command:
        prompt = await command.answer_prompt("all")
        assert 'columns not used: "Note"' in prompt and "7 other rows" in prompt and expenses_app.saved == [rows[2]]
        assert "sent before, while recording" in await command.answer_prompt("skip")
        assert await command.wait_for_exit() == 1
    assert "row 9 refused" in command.text and "over the limit" in command.text
    assert read_outcomes(rows_path) == ["done", "done", "skipped", "done", "refused", "done", "done", "done"]

    write_rows(rows)
    second_result = run_surefoot("run", routine.name, "--rows", rows_path, "--yes", "--headless", home=agent.home)
    assert second_result.returncode == 0 and "skipping 6 rows already done" in second_result.stderr, second_result
    assert sorted(expenses_app.saved) == sorted(rows)
    assert [row["cost_centre"] for row in read_results(rows_path)] == [row[2] for row in rows]


def test_duplicate_rows_are_both_sent_and_resent_only_with_again(tickets_app, home, rows_path):
    write_title_rows(rows_path, ["one", "twin", "twin", "hunter2-secret"])
    secret_env = {"SUREFOOT_SECRET_KEY": f"{tickets_app.site.origin} hunter2-secret"}
    first_result = run_batch(tickets_app, home, rows_path, "--yes", "--workers", "2", "--json", env=secret_env)
    assert first_result.returncode == 0 and sorted(tickets_app.saved) == ["hunter2-secret", "one", "twin", "twin"], (
        first_result
    )
    assert json.loads(first_result.stdout)["rows"][0]["outputs"] == {"number": "=1001"}
    assert "hunter2" not in str(read_results(rows_path))

    second_result = run_batch(tickets_app, home, rows_path)
    assert second_result.returncode == 0 and "4 already done" in second_result.stdout and len(tickets_app.saved) == 4, (
        second_result
    )
    assert sorted(row["number"] for row in read_results(rows_path)) == ["'=1001", "'=1002", "'=1003", "'=1004"]

    assert run_batch(tickets_app, home, rows_path, "--yes", "--again").returncode == 0
    assert tickets_app.saved[4:] == ["one", "twin", "twin", "hunter2-secret"]


def test_repeated_row_in_new_file_with_same_name_pauses(tickets_app, home, rows_path):
    assert run_batch(tickets_app, home, write_title_rows(rows_path, ["rent", "january"]), "--yes").returncode == 0
    paused_result = run_batch(tickets_app, home, write_title_rows(rows_path, ["rent", "february"]), "--yes")
    assert paused_result.returncode == 3 and "--repeats" in paused_result.stdout, paused_result
    assert (read_outcomes(rows_path), tickets_app.saved) == (["paused", "done"], ["rent", "january", "february"])
    assert run_batch(tickets_app, home, rows_path, "--yes", "--repeats", "send").returncode == 0
    assert tickets_app.saved[3:] == ["rent"]


def test_batch_stops_after_five_consecutive_unconfirmed_commits(tickets_app, home, rows_path):
    tickets_app.response_overrides = dict.fromkeys("abcdefg", lambda: kit.build_status_response(500))
    assert run_batch(tickets_app, home, write_title_rows(rows_path, "abcdefg"), "--yes").returncode == 3
    assert read_outcomes(rows_path) == ["unconfirmed"] * 5 + ["not run"] * 2 and tickets_app.saved == list("abcde")


def test_all_rows_are_validated_before_first_request(tickets_app, home, rows_path):
    rows_path.write_text("title,note\nfine,\n,forgotten\n")
    request_count, result = len(tickets_app.site.requests), run_batch(tickets_app, home, rows_path, "--yes")
    assert result.returncode == 2 and "Row 3" in result.stderr and len(tickets_app.site.requests) == request_count


async def test_sigint_finishes_current_row_and_crash_leaves_it_in_doubt(tickets_app, home, rows_path):
    arguments = ("run", tickets_app.name, "--rows", write_title_rows(rows_path, "abcde"), "--yes")
    barrier = ResponseBarrier(tickets_app, "b")
    async with start_surefoot(*arguments, home=home, interactive=False) as command:
        await barrier.wait_until_reached()
        concurrent_result = run_batch(tickets_app, home, rows_path, "--yes")
        assert concurrent_result.returncode == 1 and "already running" in concurrent_result.stdout, concurrent_result
        command.interrupt()
        await command.wait_for_output("Stopping")
        barrier.release()
        assert await command.wait_for_exit() == 1
    assert read_outcomes(rows_path) == ["done", "done", "not run", "not run", "not run"]

    barrier = ResponseBarrier(tickets_app, "d")
    async with start_surefoot(*arguments, home=home, interactive=False):
        await barrier.wait_until_reached()
    barrier.release()

    last_result = run_batch(tickets_app, home, rows_path, "--yes")
    assert last_result.returncode == 3 and read_outcomes(rows_path) == [
        "done",
        "done",
        "done",
        "unconfirmed",
        "done",
    ], last_result
    assert tickets_app.saved == list("abcde")


def build_remote_options(rows_path, *servers):
    return ["--rows", rows_path, "--yes", *(part for server in servers for part in ("--browser", server.url))]


async def test_no_row_is_lost_or_duplicated_when_remote_browser_is_killed(tickets_app, home, rows_path):
    names = [f"row-{index}" for index in range(10)]
    (home / "sign-in").mkdir()
    cookie = {"name": "who", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": -1}
    (home / "sign-in/127.0.0.1.json").write_text(json.dumps({"cookies": {"who": cookie}}))
    barriers = [ResponseBarrier(tickets_app, names[1]), ResponseBarrier(tickets_app, names[2])]
    with start_playwright_server() as killed_server, start_playwright_server() as surviving_server:
        options = build_remote_options(write_title_rows(rows_path, names), killed_server, surviving_server)
        async with start_surefoot("run", tickets_app.name, *options, home=home, interactive=False) as command:
            for barrier in barriers:  # Each browser now has a commit in flight.
                await barrier.wait_until_reached()
            killed_server.kill()
            for barrier in barriers:
                barrier.release()
            assert await command.wait_for_exit() == 3
    assert sorted(tickets_app.saved) == names and all(cookies == {"who": "ada"} for cookies in tickets_app.cookies)
    assert sorted(read_outcomes(rows_path)) == ["done"] * 9 + ["unconfirmed"] and "a worker gave up" in command.text


async def test_row_moves_to_other_browser_when_its_browser_dies_before_commit(tickets_app, home, rows_path):
    names = [f"row-{index}" for index in range(5)]
    form_request_count = len(tickets_app.site.get_requests("GET /tickets/new"))
    with start_playwright_server() as killed_server, start_playwright_server() as surviving_server:
        options = build_remote_options(write_title_rows(rows_path, names), killed_server, surviving_server)
        tickets_app.on_form = killed_server.kill
        async with start_surefoot("run", tickets_app.name, *options, home=home, interactive=False) as command:
            assert await command.wait_for_exit() == 0
    assert (
        tickets_app.saved == names and len(tickets_app.site.get_requests("GET /tickets/new")) == form_request_count + 6
    )


async def test_replay_tool_runs_rows_with_one_approval_and_can_skip_row(agent, site):
    tickets_app = TicketsApp(site)
    routine = await tickets_app.record_routine(agent)

    async def replay_rows(*names, **options):
        return await agent.call_tool(
            "routine_replay", name=routine.name, rows=[{"title": title} for title in names], **options
        )

    error_reply = await replay_rows("fine", "")
    assert error_reply.is_error and "Row 2: title is blank" in error_reply

    paused = await replay_rows("a", "Recorded ticket", "bad", 7)
    assert paused.reason == "approval" and 'title="7"' in paused and tickets_app.saved == []
    repeat_pause = await routine.approve(paused, all=True)
    assert repeat_pause.run_id == paused.run_id and "while recording" in repeat_pause and tickets_app.saved == ["a"]
    final_reply = await routine.resume(repeat_pause, "skip")
    assert (
        final_reply.status == "failed"
        and "row 3 refused" in final_reply
        and 'row 4: output number = "=1002"' in final_reply
    )

    await routine.resume(await replay_rows("a", "Recorded ticket", "good", 7, again=True), "abort")
    paused = await replay_rows("a", "Recorded ticket", "good", 7)
    assert '"Title" = "good"' in run_surefoot("approve", paused.run_id, home=agent.home, stdin="y\n").stdout
    done = await routine.approve(paused)
    assert done.status == "done" and "2 already done" in done and tickets_app.saved == ["a", "7", "good"]


async def test_remote_browser_does_not_resend_commit_when_connection_drops(tickets_app, home):
    tickets_app.response_overrides["once"] = lambda: DROP_CONNECTION
    with start_playwright_server() as remote:
        options = ("--param", "title=once", "--yes", "--browser", remote.url)
        async with start_surefoot("run", tickets_app.name, *options, home=home, interactive=False) as command:
            assert await command.wait_for_exit() == 3
    assert (tickets_app.saved, "reason=unconfirmed" in command.text) == (["once"], True)
