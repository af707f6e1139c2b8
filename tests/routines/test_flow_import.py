"""A Recorder flow's import logs its commits, so that a second import never repeats one without asking."""

import json
import os
import signal

import pytest

from tests.kit import build_redirect
from tests.kit.terminal import start_surefoot

FORM = "<h1>Order</h1><form method=post action=/held><input aria-label=Item name=item><button>Send</button></form>"


@pytest.fixture
def flow_path(site, tmp_path):
    site.serve_page("<h1>Thanks</h1>", "/thanks")
    steps = [
        {"type": "navigate", "url": site.serve_page(FORM)},
        {"type": "change", "value": "Bolts", "selectors": [["input"]]},
        {"type": "click", "selectors": [["button"]]},
    ]
    path = tmp_path / "flow.json"
    path.write_text(json.dumps({"title": "Place an order", "steps": steps}))
    return path


async def kill_import_during_commit(site, home, flow_path):
    """The site never responds to the first request for /held."""
    async with start_surefoot("import", flow_path, home=home) as command:
        await command.answer_prompt("yes")
        await site.wait_for_requests("POST /held")
        os.killpg(command.process.pid, signal.SIGKILL)
        await command.process.wait()
    site.add_route("POST /held", lambda _: build_redirect("/thanks"))


async def test_import_after_crash_sends_nothing_when_commit_happened(site, home, flow_path):
    await kill_import_during_commit(site, home, flow_path)

    async with start_surefoot("import", flow_path, home=home) as command:
        question = await command.answer_prompt("happened")
        assert await command.wait_for_exit() != 0

    assert "may have sent this" in question and '"Item" = "Bolts"' in question
    assert "An earlier import sent step 3" in command.text
    assert len(site.get_requests("POST /held")) == 1


async def test_import_after_crash_asks_for_approval_when_commit_did_not_happen(site, home, flow_path):
    await kill_import_during_commit(site, home, flow_path)

    async with start_surefoot("import", flow_path, home=home) as command:
        assert "reason=unconfirmed" in await command.answer_prompt("not_happened")
        assert "reason=approval" in await command.answer_prompt("yes")
        assert await command.wait_for_exit() == 0
    async with start_surefoot("import", flow_path, "--replace", home=home) as command:
        assert "reason=approval" in await command.answer_prompt("no")
        assert await command.wait_for_exit() == 1

    assert len(site.get_requests("POST /held")) == 2
