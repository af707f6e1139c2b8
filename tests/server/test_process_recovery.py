"""Servers that share a home, are killed, or lose their browser."""

import signal

import psutil
import pytest

from tests.kit import build_html_response
from tests.kit.notes_app import NotesApp
from tests.kit.processes import find_server_process, list_browser_processes, wait_for_exit

SAVE_BUTTON = """<button onclick="hit(); say('Saved')">Save</button>"""


@pytest.mark.parametrize(
    "stop_signal", [None, signal.SIGTERM, signal.SIGKILL], ids=["end-of-input", "SIGTERM", "SIGKILL"]
)
async def test_browser_exits_when_server_exits(start_agent, site, home, stop_signal):
    async with start_agent() as agent:
        server = find_server_process(home)
        await agent.client.list_tools()
        assert server.children() == []
        await agent.open_url(site.serve_page(SAVE_BUTTON))
        process_tree = [server, *server.children(recursive=True)]
        assert list_browser_processes(server, None)
        if stop_signal:
            server.send_signal(stop_signal)
            await wait_for_exit(process_tree)
    await wait_for_exit(process_tree)


@pytest.mark.parametrize("process_type", ["renderer", None], ids=["tab", "browser"])
async def test_crashed_tab_or_browser_is_reported_and_replaced(start_agent, site, home, process_type):
    async with start_agent() as agent:
        page = await agent.open_url(site.serve_page(SAVE_BUTTON))
        for process in (killed_processes := list_browser_processes(find_server_process(home), process_type)):
            process.kill()
        await wait_for_exit(killed_processes)
        first_reply = await agent.click(page.find_ref("button", "Save"))
        assert first_reply.status == "blocked"
        page = await agent.open_url(site.serve_page(SAVE_BUTTON, path="/again"))
        assert "crashed" in first_reply.text + page.text
        assert (await agent.click(page.find_ref("button", "Save"))).status == "landed"
        assert await site.evaluate("hits", path="/again") == ["hit"]


async def test_servers_with_same_home_share_sign_in_state(start_agent, site):
    def sign_in(request):
        response = build_html_response("<h1>Welcome</h1>")
        response.set_cookie("member", "m7", httponly=True)
        return response

    site.add_route("POST /enter", sign_in)
    site.add_route("/home", lambda request: f"<h1>Hello {request.cookies.get('member')}</h1>")
    async with start_agent() as first_agent, start_agent() as second_agent:
        page = await first_agent.open_url(
            site.serve_page("""<form method="post" action="/enter"><button>Enter</button></form>""")
        )
        assert (await second_agent.open_url(site.build_url("/home"))).find_lines("heading", "Hello None")
        await first_agent.click(page.find_ref("button", "Enter"))
        assert (await first_agent.open_url(site.build_url("/home"))).find_lines("heading", "Hello m7")
        assert (await second_agent.open_url(site.build_url("/home"))).find_lines("heading", "Hello m7")


async def test_missing_browser_error_names_setting(start_agent, site, tmp_path):
    async with start_agent(env={"SUREFOOT_BROWSER_PATH": str(tmp_path / "absent")}) as agent:
        for _ in range(2):
            reply = await agent.call_tool("navigate", url=site.serve_page(SAVE_BUTTON))
            assert (reply.is_error, "SUREFOOT_BROWSER_PATH" in reply) == (True, True)


async def test_corrupt_journal_is_reported_with_verdict(start_agent, site, home):
    home.mkdir(mode=0o700)
    (home / "journal.sqlite").write_text("not a database " * 100)
    async with start_agent() as agent:
        page = await agent.open_url(site.serve_page(SAVE_BUTTON))
        reply = await agent.click(page.find_ref("button", "Save"))
        assert (reply.status, "journal.sqlite" in reply) == ("landed", True)


async def test_commit_is_not_sent_when_disk_is_full(start_agent, site, home):
    notes_app = NotesApp(site)
    async with start_agent() as agent:
        routine = await notes_app.record_routine(agent)
        paused = await routine.replay(title="No room")
        server = find_server_process(home)
        _, hard_limit = server.rlimit(psutil.RLIMIT_FSIZE)
        server.rlimit(psutil.RLIMIT_FSIZE, (0, hard_limit))
        failed = await routine.approve(paused)
        assert (failed.is_error, "disk" in failed, notes_app.saved) == (True, True, [])
        server.rlimit(psutil.RLIMIT_FSIZE, (hard_limit, hard_limit))
        await routine.replay_and_approve(title="No room")
        assert notes_app.saved == ["No room"]
