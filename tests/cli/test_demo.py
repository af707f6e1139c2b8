"""`surefoot demo`."""

from tests.kit.command import run_surefoot


def test_demo_succeeds_and_creates_no_home(home):
    result = run_surefoot("demo", home=home)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "The site's own data: Editors, Authors, Reviewers, Guests" in result.stdout
    assert "differs from the recording" not in result.stdout and not home.exists()
