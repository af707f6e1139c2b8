"""The evals agent, with the real SDK and server and a scripted mock model."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from evals.agent.__main__ import main
from evals.agent.loop import Usage, run_agent
from surefoot.core.errors import SurefootError
from surefoot.trajectories.judge import create_client
from tests.kit import Reply
from tests.kit.trajectories import build_api_error, build_message, mock_model


def build_tool_use(tool, stop_reason="tool_use", **arguments):
    return build_message({"type": "tool_use", "id": "call", "name": tool, "input": arguments}, stop_reason=stop_reason)


def generate_model_messages(task, clicks_export):
    """Yield the model's messages for `task`. The caller sends each tool reply back into the generator."""
    if "Save those actions" in task:
        metadata = {"name": "add-group", "description": "Add a group that can write."}
        yield build_tool_use("routine_draft", **metadata, params={"group": "Editors"})
        yield build_tool_use("routine_test", name="add-group")
        yield build_tool_use("routine_save", name="add-group")
    elif "saved routine" in task:
        reply = yield build_tool_use("routine_replay", name="add-group", params={"group": re.search('"(.*)"', task)[1]})
        if reply.reason == "element":
            yield build_tool_use("routine_resume", run=reply.run_id, ref=reply.find_ref("button", "Create"))
        yield build_tool_use("routine_approve", run=reply.run_id)
    else:
        page = yield build_tool_use("navigate", url=re.search(r"http\S+(?=,)", task)[0])
        if clicks_export:
            yield build_tool_use("click_verified", ref=page.find_ref("button", "Export"))
        page = yield build_tool_use("click_verified", ref=page.find_ref("link", "Add group"))
        values = {page.find_ref("textbox", "Name"): "Editors", page.find_ref("listbox", "Permissions"): ["Write"]}
        yield build_tool_use("fill_verified", fields=[{"ref": ref, "value": value} for ref, value in values.items()])
        yield build_tool_use("click_verified", ref=page.find_ref("button", "Save"))
    yield build_message("Done.")


async def test_agent_reports_each_trial_and_disagreeing_invariants(site, monkeypatch, tmp_path, capsys):
    error_statuses, scripts = [429, 529], []

    def handle_model_request(request):
        first_message, *later_messages = request.json["messages"]
        if error_statuses:
            return build_api_error(error_statuses.pop())
        if not later_messages:
            scripts.append(generate_model_messages(first_message["content"], clicks_export=not scripts))
            return next(scripts[-1])
        content = later_messages[-1]["content"][0]["content"]
        return scripts[-1].send(Reply(content if isinstance(content, str) else content[0]["text"]))

    mock_model(site, monkeypatch, handle_model_request)
    exit_status = await main([str(tmp_path), "--runs", "2", "--prices", "3", "15"])
    output = capsys.readouterr().out
    assert [" ".join(line.split()) for line in output.splitlines()[1:6]] == [
        "by hand 1 6 5 600 120 $0.0036 done",
        "by hand 2 5 4 500 100 $0.0030 done",
        "saving the routine 4 3 400 80 $0.0024 done",
        "replayed 3 2 300 60 $0.0018 done",
        "renamed button 4 3 400 80 $0.0024 done",
    ], output
    assert (exit_status, re.findall("disagree on (.*?):", output)) == (1, ['forbid "click.*Export"'])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["by-hand-1.json", "by-hand-2.json"]


@pytest.mark.parametrize(
    ("status_or_stop_reason", "expected_error", "model_call_count"),
    [(429, "rate limit", 0), (529, "overloaded", 0), ("refusal", "refused", 1), ("max_tokens", "cut off", 1)],
)
async def test_incomplete_model_response_raises_and_calls_no_tool(
    agent, site, monkeypatch, status_or_stop_reason, expected_error, model_call_count
):
    mock_model(
        site,
        monkeypatch,
        [
            build_tool_use("navigate", status_or_stop_reason, url=site.serve_page("Hi"))
            if model_call_count
            else status_or_stop_reason
        ],
    )
    usage = Usage()
    async with create_client() as api_client:
        with pytest.raises(SurefootError, match=expected_error):
            await run_agent(api_client, agent.client, "mock", "Open the page.", usage)
    assert (usage.model_calls, usage.tool_calls, site.get_requests("GET /")) == (model_call_count, 0, [])


def test_missing_api_key_is_reported_in_one_line():
    command, env = [sys.executable, "-m", "evals.agent"], os.environ | {"ANTHROPIC_API_KEY": ""}
    result = subprocess.run(command, cwd=Path(__file__).parents[2], env=env, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "ANTHROPIC_API_KEY is not set" in result.stderr
