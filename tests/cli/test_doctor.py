"""`surefoot doctor`."""

import shutil

import pytest

from tests.kit.command import run_surefoot


def parse_findings(result):
    return {name: (state, text) for name, state, text in (line.split(None, 2) for line in result.stdout.splitlines())}


def test_doctor_passes_when_installation_works(run_with_keyring):
    result = run_with_keyring("doctor", SUREFOOT_HEADLESS="1")
    states = {state for name, (state, _) in parse_findings(result).items() if name != "chrome"}
    assert states == {"ok"} and result.returncode == 0, result


@pytest.mark.skipif(not shutil.which("chromium-headless-shell"), reason="chromium-headless-shell is not installed")
def test_doctor_reports_browser_that_cannot_prevent_resends(home):
    result = run_surefoot("doctor", home=home, env={"SUREFOOT_BROWSER_PATH": "chromium-headless-shell"})
    state, message = parse_findings(result)["browser"]
    assert state == "problem" and "may send a write twice" in message


def test_doctor_reports_each_problem_with_its_fix(tmp_path):
    (tmp_path / "file").touch()
    result = run_surefoot(
        "doctor", home=tmp_path / "file/home", env={"SUREFOOT_BROWSER_PATH": str(tmp_path / "absent")}
    )
    findings = parse_findings(result)
    assert result.returncode == 1
    assert findings["browser"][0] == "problem" and "Fix or unset it" in findings["browser"][1]
    assert findings["home"][0] == "problem" and "set SUREFOOT_HOME" in findings["home"][1]
    assert findings["keyring"][0] == "note" and "SUREFOOT_SECRET_NAME" in findings["keyring"][1]


def test_doctor_reports_broken_browser_readable_home_and_unavailable_keyring(home):
    home.mkdir()
    home.chmod(0o755)
    (home / "secrets.json").write_text('{"PIN": "https://a.example"}')
    findings = parse_findings(run_surefoot("doctor", home=home, env={"SUREFOOT_BROWSER_PATH": "false"}))
    assert [findings[name][0] for name in ("browser", "home", "keyring")] == ["problem"] * 3
    assert "did not start" in findings["browser"][1] and f"chmod 700 {home}" in findings["home"][1]
