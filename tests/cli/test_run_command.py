"""`surefoot run`, in interactive and non-interactive mode."""

import json

import pytest

from tests import kit
from tests.kit.command import run_surefoot
from tests.kit.terminal import extract_ref, start_surefoot


def run_routine(tickets_app, home, *options):
    return run_surefoot("run", tickets_app.name, "--headless", *options, home=home)


def test_non_interactive_run_commits_only_with_yes_and_prints_json(tickets_app, home):
    paused_result = run_routine(tickets_app, home, "--param", "title=a=b")
    assert (paused_result.returncode, tickets_app.saved) == (3, []), paused_result
    assert (
        paused_result.stdout.startswith("paused run=")
        and '"Title" = "a=b"' in paused_result.stdout
        and "--yes" in paused_result.stdout
    )

    result = run_routine(tickets_app, home, "--param", "title=a=b", "--yes", "--json")
    assert (result.returncode, tickets_app.saved) == (0, ["a=b"]), result
    json_output = json.loads(result.stdout)
    assert (json_output["state"], json_output["outputs"], json_output["committed"]) == (
        "done",
        {"number": "=1001"},
        [3],
    )


async def test_interactive_run_accepts_element_choice_and_approval(tickets_app, home):
    tickets_app.label = "Subject"
    async with start_surefoot("run", tickets_app.name, "--param", "title=Printer", home=home) as command:
        while "reason=page" in (prompt := await command.wait_for_prompt()):
            command.type_line("accept")
        assert "reason=element" in prompt
        command.type_line("maybe")
        assert "Type one of" in await command.answer_prompt(extract_ref(prompt, "Subject"))
        while "reason=page" in (prompt := await command.wait_for_prompt()):
            command.type_line("accept")
        assert "reason=approval" in prompt and tickets_app.saved == []
        command.type_line("y")
        assert await command.wait_for_exit() == 0
    assert tickets_app.saved == ["Printer"] and "saved as v" in command.text


async def test_in_doubt_commit_prompts_despite_yes_flag(tickets_app, home):
    tickets_app.response_overrides["Once"] = lambda: kit.build_status_response(502)
    first_result = run_routine(tickets_app, home, "--param", "title=Once", "--yes", "--json")
    assert (first_result.returncode, json.loads(first_result.stdout)["reason"]) == (3, "unconfirmed")
    async with start_surefoot("run", tickets_app.name, "--param", "title=Once", "--yes", home=home) as command:
        assert "may have sent this" in await command.answer_prompt("abort")
        assert await command.wait_for_exit() == 1
    assert tickets_app.saved == ["Once"]


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ([], "Missing parameter title"),
        (["--param", "title"], "NAME=VALUE"),
        (["--param", "title=a", "--workers", "2"], "Add --rows"),
        (["--rows", "nowhere.csv"], "nowhere.csv"),
    ],
)
def test_usage_error_exits_with_status_2(tickets_app, home, options, expected_text):
    result = run_routine(tickets_app, home, *options)
    assert result.returncode == 2 and expected_text in result.stderr, result
