"""Saving a connection as a fixture and replaying it on another site. The sites' data is the ground truth."""

import json
import re
import subprocess
import sys
from html import escape
from pathlib import Path
from urllib.parse import urlencode

import pytest

from surefoot.core import settings
from surefoot.core.errors import SurefootError
from surefoot.trajectories import fixtures
from surefoot.trajectories.invariants import State
from surefoot.trajectories.replay_plan import build_replay_plan
from surefoot.trajectories.saving import load_from_journal
from tests.kit import Site, build_redirect, start_agent
from tests.kit.agent import build_server_environment
from tests.kit.routines import RoutineClient
from tests.kit.trajectories import (
    SHOP_ORIGIN,
    build_click,
    build_fill,
    build_navigation,
    build_page,
    build_recording,
    run_trajectory_command,
)

DOCS_PATH = Path(__file__).parents[2] / "docs/trajectories.md"


class TeamApp:
    """An app with a sign-in and an invitation form. Its header shows an email address that no step uses."""

    def __init__(self, site, password, owner):
        self.site, self.invited, self.button = site, [], "<button>Send</button>"
        login_page = (
            "<h1>Sign in</h1><form method=post><label>Password <input type=password name=p></label><button>Sign in"
        )
        form = "<h1>Invite</h1><form method=post action=/invites><label>Email <input name=to></label>"
        pages = {
            "/team": lambda request: f"<h1>Team</h1><h2>Owner {owner}</h2><a href=/invites/new>Invite a member</a>",
            "/invites/new": lambda request: f"{form}{self.button}</form>",
            "/invited": lambda request: f"<h1>Done</h1><p>Invited {escape(request.query['to'])}",
        }
        for path, render in pages.items():
            site.add_route(
                f"GET {path}",
                lambda request, render=render: render(request) if request.cookies else build_redirect("/login"),
            )
        site.add_route("GET /login", lambda request: login_page)
        site.add_route(
            "POST /login", lambda request: self._create_session() if request.form["p"] == password else login_page
        )
        site.add_route("POST /invites", self._add_invitation)

    def _create_session(self):
        response = build_redirect("/team")
        response.set_cookie("in", "1")
        return response

    def _add_invitation(self, request):
        self.invited.append(request.form["to"])
        return build_redirect(f"/invited?{urlencode({'to': request.form['to']})}")


@pytest.fixture(scope="module")
async def fixture_directory(tmp_path_factory):
    """A directory with two fixtures, recorded on a site that is shut down before they are replayed."""
    fixture_directory = tmp_path_factory.mktemp("recorded")
    with Site() as site:
        TeamApp(site, "live-password", "owner@live.example")
        async with start_agent(fixture_directory / "home") as agent:
            snapshot = await agent.open_url(site.build_url("/login"))
            await agent.fill({snapshot.find_ref("textbox", "Password"): "live-password"})
            await agent.click(snapshot.find_ref("button", "Sign in"))
        assert (
            "3 steps"
            in run_trajectory_command(
                fixture_directory / "home", "save", "last", fixture_directory / "sign-in.json"
            ).stdout
        )
        async with start_agent(fixture_directory / "home") as agent:
            snapshot = await agent.open_url(site.build_url("/team").removeprefix("http://"))
            await agent.click(snapshot.find_ref("link", "Invite a member"))
            await agent.fill({await agent.find_ref("textbox", "Email"): "ann@live.example"})
            await agent.click(await agent.find_ref("button", "Send"))
            await agent.call_tool_or_fail("read")
        assert (
            "4 steps"
            in run_trajectory_command(
                fixture_directory / "home", "save", "last", fixture_directory / "invite.json"
            ).stdout
        )
    return fixture_directory


@pytest.fixture
def team_app(site):
    return TeamApp(site, "test-only", "other@test.example")


@pytest.fixture
def replay_options(fixture_directory, team_app):
    values = {"email_2": "qa+1@test.example", "127_0_0_1_PASSWORD": "test-only"}
    return {
        "site": team_app.site.origin,
        "setup": fixture_directory / "sign-in.json",
        "values": values,
        "commits": True,
    }


def test_saved_connection_has_verdicts_and_writes_and_no_private_values(fixture_directory):
    assert not re.search(
        r"live\.example|live-password", "".join(path.read_text() for path in fixture_directory.glob("*.json"))
    )
    commit_step = json.loads((fixture_directory / "invite.json").read_text())["steps"][3]
    assert (commit_step["verdict"], commit_step["writes"][0]["state"]) == ("landed", "accepted")
    assert commit_step["observation"]["url"].endswith("/invited?to=<email_2>")
    assert "Invited <email_2>" in commit_step["observation"]["text"]


async def test_fixture_replays_on_other_port_without_creating_home(
    trajectory, fixture_directory, team_app, replay_options, home, monkeypatch
):
    monkeypatch.setenv("SUREFOOT_HOME", str(home))
    invariants = {"goal_url": "to=<email_2>$", "waypoints": State("told", text="Invited <email_2>")}
    replayed = await trajectory.replay_async(
        fixture_directory / "invite.json", **replay_options, **invariants, max_steps=4
    )
    assert team_app.invited == ["qa+1@test.example"]
    assert [step.verdict for step in replayed.steps] == ["landed"] * 4
    assert not home.exists()


async def test_invariants_are_checked_on_replay_result(trajectory, fixture_directory, team_app, replay_options):
    team_app.site.add_route("GET /invited", lambda request: "<h1>Done</h1><p>Your plan has no seat left")
    trajectory.check(fixture_directory / "invite.json", goal_text="Invited")
    with pytest.raises(AssertionError, match='goal-text "Invited": not in the last page.*no seat left'):
        trajectory.replay(
            fixture_directory / "invite.json", **replay_options, goal_text="Invited"
        )  # also inside a running loop


@pytest.mark.parametrize(
    ("button", "expected_error"),
    [
        ("<button>Submit</button>", '(?s)step 4 .reason=element.*found +button "Submit"'),
        ("<button type=button>Send</button>", "(?s)step 4 .reason=effect.*no_effect"),
        ("<button formaction=/purge>Send</button>", "(?s)step 4 .reason=unexpected_write.*/purge.*dropped"),
    ],
    ids=["renamed", "dead", "rewired"],
)
def test_replay_that_pauses_fails_even_if_invariants_hold(
    trajectory, fixture_directory, team_app, replay_options, button, expected_error
):
    team_app.button = button
    with pytest.raises(AssertionError, match=expected_error):
        trajectory.replay(fixture_directory / "invite.json", **replay_options, max_steps=10)
    assert [request.path for request in team_app.site.writes] == ["/login"]


@pytest.mark.parametrize(
    ("overrides", "expected_error"),
    [
        ({"commits": False}, '(?s)commits=True.*click button "Send"'),
        ({"commits": "no"}, "commits=True"),
        ({"values": {}}, 'values={"email_2": ...}'),
        ({"values": {"email_2": "a@test.example"}}, "127_0_0_1_PASSWORD"),
        ({"values": {"email_2": 5}}, "must be text"),
        ({"forbid": "<email_1>"}, "email_1"),
        ({"max_steps": None}, "nothing to check"),
        ({"site": "file:///tmp"}, "not an http"),
        ({"site": "http://127.0.0.1/app"}, "has a path"),
        ({"site": None}, "site is None"),
        ({"site": {}}, "no test site"),
    ],
)
def test_invalid_options_are_rejected_before_any_request(
    trajectory, fixture_directory, team_app, replay_options, overrides, expected_error
):
    with pytest.raises(SurefootError, match=expected_error):
        trajectory.replay(fixture_directory / "invite.json", **replay_options | {"max_steps": 4} | overrides)
    assert not team_app.site.requests


def test_unreplayable_fixture_is_rejected_with_reason(trajectory, site, tmp_path):
    cross_origin_click = build_click("Pay", build_page("/paid"), write_route="POST /pay")
    cross_origin_click.writes[0].url = site.other_origin + "/pay"
    unverified = build_recording(build_navigation("/"))
    unverified.steps[0].verdict = "unverified"
    for fixture, expected_error in [
        (
            build_recording(build_navigation("/"), cross_origin_click),
            f"writes to {site.other_origin}, which has no test site",
        ),
        (build_recording(build_navigation("/"), build_fill("User", "[secret]")), "has no name"),
        (build_recording(build_click("Go", verdict="blocked")), "nothing to replay"),
        (unverified, "imported trace"),
    ]:
        fixtures.write_trajectory(tmp_path / "run.json", fixture)
        with pytest.raises(SurefootError, match=expected_error):
            trajectory.replay(tmp_path / "run.json", site={SHOP_ORIGIN: site.origin}, commits=True, max_steps=5)
    assert not site.requests


def test_rejected_fill_is_replayed_only_if_not_corrected_later():
    corrected_fill, uncorrected_fill = (
        build_fill(name, value, build_page("/")).model_copy(update={"verdict": "rejected"})
        for name, value in (("Town", "Bren"), ("Name", "Ann"))
    )
    fixture = build_recording(
        build_navigation("/"),
        corrected_fill,
        build_click("Next", verdict="blocked"),
        build_fill("Town", "Bern"),
        uncorrected_fill,
    )
    plan = build_replay_plan(fixture, SHOP_ORIGIN, {})
    assert [step.value for step in plan.routine.steps[1:]] == ["Bern", "Ann"]
    assert [step.number for step in plan.fixture_steps] == [1, 4, 5]


async def test_routine_run_with_delayed_content_upload_and_dialog_replays(
    agent, site, upload_directory, trajectory, tmp_path
):
    (upload_directory / "logo.txt").write_text("logo")
    form = """<h2>Logo</h2><input type=file aria-label=Logo><button onclick="if (confirm('Sure?')) fetch('/logo',
      {method: 'PUT', body: this.previousSibling.files[0]}).then(() => this.outerText = 'Stored')">Store</button>"""
    show_form_script = "setTimeout(() => document.body.append(document.querySelector('template').content), 200)"
    site.add_route("PUT /logo", lambda request: {"ok": True})
    routine = await RoutineClient.start_recording(
        agent, site.serve_page(f'<template>{form}</template><button onclick="{show_form_script}">Edit')
    )
    await routine.click("Edit")
    await routine.act("upload", "button", "Logo", "logo.txt")
    await routine.click("Store")
    await routine.act("dialog", value="accept")
    result = await (await routine.draft_and_save()).replay_and_approve()
    fixtures.write_trajectory(
        tmp_path / "run.json", load_from_journal(settings.load_settings(home=agent.home), result.run_id)
    )
    invariants = {"goal_text": "Stored", "goal_sent": "PUT /logo", "waypoints": "^Logo$", "max_steps": 5}
    trajectory.check(tmp_path / "run.json", **invariants)
    await trajectory.replay_async(
        tmp_path / "run.json", site=site.other_origin, commits=True, files=upload_directory, **invariants
    )
    assert [(put.body, put.headers["Host"][:9]) for put in site.writes[2:]] == [("logo", "localhost")]


def test_docs_example_runs_outside_checkout(fixture_directory, team_app, tmp_path, home):
    (tmp_path / "fixtures").mkdir()
    for name in ("sign-in.json", "invite.json"):
        (tmp_path / "fixtures" / name).write_text((fixture_directory / name).read_text())
    docs = DOCS_PATH.read_text()
    (tmp_path / "test_invite.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", docs, re.S)))
    path = f"{Path(sys.executable).parent}:/usr/bin:/bin"
    env = build_server_environment(
        home, {"TEST_SITE": team_app.site.origin, "TEST_PASSWORD": "test-only", "PATH": path}
    )
    [check_command] = re.findall(r"^surefoot trajectory check (?:.*\\\n)*.*", docs, re.M)
    result = subprocess.run(
        f"{check_command} && pytest -q", shell=True, cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert (result.returncode, "holds " in result.stdout, "2 passed" in result.stdout) == (0, True, True), result
    assert team_app.invited == ["qa@test.example"]
