"""`surefoot trajectory`, fixture files and the pytest fixture."""

import json
import subprocess
import sys
from contextlib import closing
from xml.etree import ElementTree

import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.storage.journal import Journal
from surefoot.trajectories import fixtures
from tests.kit.trajectories import (
    SHOP_ORIGIN,
    build_click,
    build_fill,
    build_navigation,
    build_page,
    build_recording,
    run_trajectory_command,
)

PASSING_ENTRIES = [
    build_navigation("/"),
    build_fill("To", "ann@mail.example"),
    build_click("Send", build_page("/sent", text="ACC-12 key swordfish")),
]


@pytest.fixture
def runs_directory(tmp_path):
    fixtures.write_trajectory(tmp_path / "runs/good.json", build_recording(*PASSING_ENTRIES))
    fixtures.write_trajectory(
        tmp_path / "runs/bad.json",
        build_recording(build_navigation("/"), build_click("Delete <&\x00>", verdict="blocked")),
    )
    return tmp_path / "runs"


def test_save_redacts_latest_stream_that_has_actions(home, tmp_path):
    home.mkdir()
    with closing(Journal(home)) as journal:
        stream = journal.open_stream("connection")
        for entry in PASSING_ENTRIES:
            journal.append_entry(stream, entry)
        empty_stream = journal.open_stream("connection")
    path = tmp_path / "new/send.json"
    save_result = run_trajectory_command(
        home, "save", "last", path, "--redact", r"ACC-\d+", env={"SUREFOOT_SECRET_K": f"{SHOP_ORIGIN} swordfish"}
    )
    assert "3 steps, 2 values replaced" in save_result.stdout
    step = json.loads(path.read_text())["steps"][2]
    assert (step["number"], step["action"], step["target"]["name"]) == (3, "click", "Send")
    assert step["observation"]["text"] == ["<private_1> key [secret]"]
    error_result = run_trajectory_command(home, "save", empty_stream, path)
    assert (error_result.returncode, "no steps" in error_result.stderr, len(fixtures.read_trajectory(path).steps)) == (
        2,
        True,
        3,
    )


def test_import_converts_trace_to_redacted_fixture(home, tmp_path):
    tool_use = {"type": "tool_use", "id": "1", "name": "open", "input": {"account": "ACC-12"}}
    (tmp_path / "trace.json").write_text(json.dumps({"role": "assistant", "content": [tool_use]}))
    result = run_trajectory_command(
        home, "import", tmp_path / "trace.json", tmp_path / "out.json", "--redact", r"ACC-\d+"
    )
    assert "1 unverified step, 1 value replaced" in result.stdout
    assert fixtures.read_trajectory(tmp_path / "out.json").steps[0].value == '{"account": "<private_1>"}'


def test_check_exit_status_distinguishes_pass_failure_and_usage_error(home, runs_directory):
    state_options = ["--state", "typed.did=fill.*To", "--state", "typed.url=/$"]
    assert (
        run_trajectory_command(
            home, "check", runs_directory / "good.json", "--goal-url", "/sent", *state_options
        ).returncode
        == 0
    )
    failed_result = run_trajectory_command(home, "check", runs_directory, *state_options)
    assert (failed_result.returncode, 'disagree on waypoint "typed"' in failed_result.stdout) == (1, True)
    for invalid_options in ([], ["--state", "typed=x"]):
        error_result = run_trajectory_command(home, "check", runs_directory, *invalid_options)
        assert (error_result.returncode, error_result.stdout, error_result.stderr.count("\n")) == (2, "", 1)
    assert not home.exists()


def test_junit_report_has_case_per_invariant_and_error_per_invalid_file(home, runs_directory, tmp_path):
    (runs_directory / "torn.json").write_text('{"format": 1, "ste')
    result = run_trajectory_command(
        home, "check", runs_directory, "--forbid", "Delete", "--max-steps", 5, "--junit", tmp_path / "out/report.xml"
    )
    root = ElementTree.parse(tmp_path / "out/report.xml").getroot()
    assert (result.returncode, root.get("tests"), root.get("failures"), root.get("errors")) == (2, "5", "1", "1")
    assert 'click button "Delete <&\\u0000>" -> blocked' in root.find(".//failure").text


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        (b"", "not JSON"),
        (b"\xff\x00\xfe", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"format": 3, "steps": []}', "newer Surefoot"),
        (b'{"format": 1, "source": "run", "steps": []}', "no steps"),
        (b'{"format": 1, "source": "run", "steps": [{"step": 1, "action": "click"}]}', "steps.0.verdict"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_fixture_error_names_file_and_cause(tmp_path, content, expected_error):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(SurefootError, match=f"bad.json.*{expected_error}"):
        fixtures.read_trajectory(tmp_path / "bad.json")


def test_fixture_over_size_limit_is_rejected(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(fixtures.MAX_FILE_SIZE + 1)
    with pytest.raises(SurefootError, match="over 100 MB"):
        fixtures.read_trajectory(tmp_path / "huge.json")


def test_write_overwrites_only_fixture_files(runs_directory):
    fixtures.write_trajectory(runs_directory / "bad.json", build_recording(*PASSING_ENTRIES))
    (runs_directory / "notes.json").write_text("{}")
    with pytest.raises(SurefootError, match="not a fixture"):
        fixtures.write_trajectory(runs_directory / "notes.json", build_recording(*PASSING_ENTRIES))
    assert (runs_directory / "notes.json").read_text() == "{}"


def test_pytest_fixture_raises_on_violation_or_missing_input(trajectory, runs_directory, tmp_path):
    assert [result.step_count for result in trajectory.check(runs_directory, max_steps=3)] == [2, 3]
    with pytest.raises(AssertionError, match="(?s)attempted at step 2.*disagree on forbid"):
        trajectory.check(runs_directory, forbid="Delete")
    (tmp_path / "empty").mkdir()
    for paths in ([], [tmp_path / "empty"], ["missing.json"]):
        with pytest.raises(SurefootError):
            trajectory.check(*paths, max_steps=3)


@pytest.mark.parametrize(
    ("module", "forbidden_modules"),
    [("plugin", "pydantic playwright anthropic"), ("testing", "playwright anthropic mcp sqlite3 keyring")],
)
def test_check_modules_do_not_import_browser_or_model_libraries(module, forbidden_modules):
    code = f"import sys, surefoot.trajectories.{module}; print(*sys.modules)"
    assert not set(forbidden_modules.split()) & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
