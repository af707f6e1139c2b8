"""Runs that nobody watches: evidence, history, notifications, keys, and the handoff to a later agent."""

import asyncio
import html
import json
import re
import subprocess
import sys
from pathlib import Path

import psutil

from tests.kit import build_html_response, build_status_response
from tests.kit.agent import build_server_environment
from tests.kit.command import SUREFOOT_COMMAND, run_surefoot
from tests.kit.routines import RoutineClient

GUIDE_PATH = Path(__file__).parents[2] / "docs/unattended.md"


def run_routine(app, home, title, *options):
    arguments = ("run", app.name, "--headless", "--yes", "--json", "--param", f"title={title}", *options)
    result = run_surefoot(*arguments, home=home)
    return result.returncode, json.loads(result.stdout) if result.stdout else result.stderr


def list_runs(home):
    return json.loads(run_surefoot("runs", "--json", home=home).stdout)


async def test_paused_run_is_reported_notified_and_resumed_by_a_later_agent(
    tickets_app, home, site, start_agent, tmp_path
):
    site.add_route("POST /hook", lambda _: {})
    hook_url = site.build_url("/hook").replace("http", "json")
    tickets_app.label = "Subject <script>console.error('Quota exceeded'); fetch('/missing')</script>"

    status, output = run_routine(tickets_app, home, "Private title", "--notify", hook_url, "--notify", "nonsense://")

    [message] = [json.dumps(request.json) for request in site.writes]
    assert status == 3 and output["run"] in message and f"reason={output['reason']}" in message
    assert not re.search("Private|Subject|Title|New ticket", message)
    run_surefoot("report", output["run"], "-o", tmp_path / "report.html", home=home)
    report = html.unescape((tmp_path / "report.html").read_text())
    assert all(text in report for text in ("data:image/jpeg", 'textbox "Subject"', "Quota exceeded", "/missing 404"))
    assert "answered" not in report
    assert [(run["outcome"], run["step"]) for run in list_runs(home)] == [("paused", 2)]

    async with start_agent() as agent:
        routine = RoutineClient(agent, tickets_app.name)
        reply = await routine.resume(await agent.call_tool("routine_list"))
        while reply.reason != "approval":
            answer = (
                {"ref": reply.find_ref("textbox", "Subject")} if reply.reason == "element" else {"action": "accept"}
            )
            assert (reply := await routine.resume(reply, **answer)).status == "paused", reply
        assert (await routine.approve(reply)).status == "done"
        assert "waiting" not in await agent.call_tool("routine_list")
        assert (await agent.call_tool("routine_resume", run=output["run"])).is_error

    assert run_routine(tickets_app, home, "Next night", "--notify", hook_url)[0] == 0
    assert tickets_app.saved == ["Private title", "Next night"] and len(site.writes) == 1


async def test_key_sends_once_and_a_concurrent_or_killed_run_sends_nothing_more(tickets_app, home, site):
    (first_status, first), (retry_status, retry) = (run_routine(tickets_app, home, "Rent", "--key", "03") for _ in "12")
    assert (first_status, retry_status, retry["committed"], retry["outputs"]) == (0, 0, [], first["outputs"])
    assert "another value for title" in run_routine(tickets_app, home, "Other", "--key", "03")[1]

    tickets_app.response_overrides["Rent"] = lambda: asyncio.Event().wait()
    post_count = len(tickets_app.site.get_requests("POST /tickets"))
    command = [*SUREFOOT_COMMAND, "run", tickets_app.name, "--headless", "--yes", "--param=title=Rent", "--key=04"]
    with subprocess.Popen(command, env=build_server_environment(home), stdin=subprocess.DEVNULL) as process:
        await tickets_app.site.wait_for_requests("POST /tickets", post_count + 1)
        psutil.Process(process.pid).suspend()
        status, refused = run_routine(tickets_app, home, "Rent", "--key", "04")
        assert status == 1 and "still in progress" in refused["error"]
        process.kill()

    site.add_route("POST /hook", lambda _: build_status_response(500))
    assert (
        run_routine(
            tickets_app, home, "Rent", "--key", "05", "--notify", site.origin.replace("http", "json") + "/hook"
        )[0]
        == 0
    )
    assert "killed" in site.writes[0].json["title"] and "may have been sent" in site.writes[0].json["message"]
    assert run_routine(tickets_app, home, "Rent", "--key", "04")[1]["reason"] == "unconfirmed"
    assert tickets_app.saved == ["Rent"] * 3
    assert [run["outcome"] for run in list_runs(home)] == ["paused", "done", "refused", "killed", "done", "done"]
    assert "is in doubt" in run_surefoot("delete", tickets_app.name, home=home).stderr


async def test_batch_with_a_key_sends_each_row_once_and_its_report_leads_with_the_refused_row(
    tickets_app, home, tmp_path
):
    def run_batch(key, *titles):
        (rows := tmp_path / f"{len(titles)}.csv").write_text("\n".join(["title", *titles]))
        options = ("--headless", "--yes", "--json", "--rows", rows, "--key", key)
        return json.loads(run_surefoot("run", tickets_app.name, *options, home=home).stdout)

    batch_id = run_batch("March", "Rent", "bad one")["run"]
    run_batch("March", "Rent", "Rent", "Power")
    assert tickets_app.saved == ["Rent", "Rent", "Power"]

    run_surefoot("report", batch_id, "-o", tmp_path / "report.html", home=home)
    report = (tmp_path / "report.html").read_text().partition("<main>")[2]
    assert report.index("bad one") < report.index("data:image/jpeg") < report.index("title = Rent")
    assert run_surefoot("delete", tickets_app.name, home=home).returncode == 0
    assert "no routines" in run_surefoot("list", home=home).stdout and len(list_runs(home)) == 2


async def test_delete_refuses_a_routine_that_another_calls(agent, site):
    site.add_route("/", lambda _: build_html_response("<h1>Start</h1>"))
    callee = await (await RoutineClient.start_recording(agent, site.build_url())).draft_and_save()
    caller = await RoutineClient.start_recording(agent, site.build_url())
    await caller.create_draft()
    await caller.edit_draft("call", [1], callee.name)

    assert f"called by {caller.name}" in run_surefoot("delete", callee.name, home=agent.home).stderr
    assert [run_surefoot("delete", part.name, home=agent.home).returncode for part in (caller, callee)] == [0, 0]
    assert callee.version_file_names == []


def test_cron_recipe_runs_in_the_environment_that_cron_gives(tickets_app, tmp_path, site):
    """Cron runs the command with sh, from the user's home, with four variables and no keyring session."""
    guide, user_home = GUIDE_PATH.read_text(), tmp_path / "user"
    [script], [entry] = (re.findall(rf"```{language}\n(.*?)```", guide, re.S)[:1] for language in ("shell", "cron"))
    tickets_app.install_routine(user_home / ".local/share/surefoot")
    (user_home / ".local/share/surefoot/routines" / tickets_app.name / "baseline.bin").unlink()  # it has another key
    replacements = {
        "/path/to/bin": str(Path(sys.executable).parent),
        "pay-rent": tickets_app.name,
        "amount=": "title=",
        "ntfys://ntfy.example/surefoot": site.origin.replace("http", "json"),
    }
    (script_path := user_home / "pay-rent.sh").write_text(
        re.sub("|".join(replacements), lambda match: replacements[match[0]], script)
    )
    script_path.chmod(0o700)
    environment = {"HOME": str(user_home), "LOGNAME": "user", "PATH": "/usr/bin:/bin", "SHELL": "/bin/sh"}

    for _ in range(2):
        command = ["/bin/sh", "-c", entry.split(maxsplit=5)[5]]
        result = subprocess.run(command, env=environment, cwd=user_home, stdin=subprocess.DEVNULL, check=False)
        assert result.returncode == 0, (user_home / "pay-rent.log").read_text()

    assert tickets_app.saved == ["950"] and "%" not in entry and site.writes == []
