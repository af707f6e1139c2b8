"""The public Python API, and its example in docs/python-api.md."""

import asyncio
import gc
import re
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import surefoot
from surefoot.actions.writes import attribution
from tests.kit.agent import STATE_KEY, build_server_environment
from tests.kit.notes_app import NotesApp

DOCUMENT = (Path(__file__).parents[1] / "docs" / "python-api.md").read_text()


async def test_documented_example_runs_a_routine(site, home, start_agent):
    notes = NotesApp(site)
    async with start_agent() as agent:
        routine = await notes.record_actions(agent)
        routine.name = "add-note"
        await routine.draft_and_save(title="First note")
    example = re.search(r"```python\n(.*?)```", DOCUMENT, re.S)[1]

    process = await asyncio.to_thread(
        subprocess.run,
        [sys.executable, "-c", example],
        env=build_server_environment(home),
        capture_output=True,
        text=True,
    )

    assert process.stdout == "done [4]\n", process.stderr
    assert notes.saved == ["Buy milk"]


@pytest.mark.parametrize("name", surefoot.__all__)
def test_export_resolves_and_is_documented(name):
    assert callable(getattr(surefoot, name)) or name == "Event"
    assert f"`{name}" in DOCUMENT


def test_importing_the_package_loads_no_submodule():
    script = "import sys, surefoot; print([name for name in sys.modules if name.startswith(('surefoot.', 'pydantic'))])"

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


async def test_open_session_rejects_unknown_option():
    with pytest.raises(surefoot.SurefootError, match="Unknown option headles"):
        async with surefoot.open_session(headles=True):
            pass


async def test_finished_runs_are_freed(agent, site, monkeypatch):
    monkeypatch.setattr(attribution, "MAX_CONTEXT_COUNT", 3)
    name, references = (await NotesApp(site).record_routine(agent)).name, []
    monkeypatch.setenv("SUREFOOT_STATE_KEY", STATE_KEY)
    async with surefoot.open_session(home=agent.home, headless=True) as session:
        for number in range(5):
            values = {"title": f"Note {number}"}
            runner = surefoot.Runner(
                session.actor, session.store, session.load_routine(name), values, None, approved=True
            )
            references.append(weakref.ref(runner))
            assert (await runner.run()).state == "done"
        gc.collect()
        assert references[0]() is None
