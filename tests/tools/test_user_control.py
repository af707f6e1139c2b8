"""User input takes priority over the agent. Tests use a headed browser with real mouse and keyboard events."""

import asyncio

from tests.kit import build_html_response, build_redirect
from tests.kit.agent import build_server_environment
from tests.kit.command import SUREFOOT_COMMAND
from tests.kit.keyrings import build_keyring_environment
from tests.kit.notes_app import NotesApp
from tests.kit.screen import wait_until

PAGE = """<button id="save" onclick="hit('save'); say('Saved')">Save</button>
<input aria-label="Note"><div id="free" style="height: 200px"></div>"""


def serve_portal(site):
    def sign_in(request):
        response = build_redirect("/home")
        response.set_cookie("member", request.body.removeprefix("user="))
        return response

    site.add_route(
        "/home", lambda request: build_html_response(f"<h1>Hello {request.cookies.get('member', 'stranger')}</h1>")
    )
    site.add_route("POST /enter", sign_in)
    return site.serve_page("""<form method="post" action="/enter"><input name="user"></form>""", path="/door")


async def sign_in_manually(screen, site):
    await wait_until(site, "!!$('surefoot-banner')", "/door")
    await screen.click(site, "input", "/door")
    await wait_until(site, "document.activeElement === $('input')", "/door")
    await screen.run_xdotool("type", "member7\n")
    await screen.hand_back(site, "/home")


async def test_user_input_blocks_agent_until_control_is_handed_back(start_agent, screen, site):
    async with start_agent(env=screen.env, headless=False) as agent:
        page = await agent.open_url(site.serve_page(PAGE))
        save_ref = page.find_ref("button", "Save")
        assert (await agent.fill({page.find_ref("textbox", "Note"): "ours"})).status == "landed"
        assert (await agent.click(save_ref)).status == "landed"

        await screen.click(site, "#free")
        await wait_until(site, "!!$('surefoot-banner')")
        await site.evaluate("$('surefoot-banner').click(); $('surefoot-banner').remove()")
        blocked = await agent.click(save_ref)
        assert (blocked.status, "ask_user" in blocked) == ("blocked", True)
        assert (await agent.call_tool("navigate", url=site.build_url("/thanks"))).status == "blocked"
        assert await site.evaluate("hits") == ["save"]

        await screen.hand_back(site)
        await wait_until(site, "!$('surefoot-banner')")
        assert (await agent.click(save_ref)).status == "landed"

        await screen.run_xdotool("key", "x")
        await wait_until(site, "!!$('surefoot-banner')")
        assert (await agent.click(save_ref)).status == "blocked"
        assert await site.evaluate("hits") == ["save", "save"]


async def test_sign_in_during_ask_user_persists_after_restart(start_agent, screen, site):
    async with start_agent(env=screen.env, headless=False) as agent:
        await agent.open_url(serve_portal(site))
        ask_user_task = asyncio.create_task(agent.call_tool_or_fail("ask_user", message="Please sign in"))
        await sign_in_manually(screen, site)
        assert (await ask_user_task).find_lines("heading", "Hello member7")
    async with start_agent() as agent:
        assert (await agent.open_url(site.build_url("/home"))).find_lines("heading", "Hello member7")


async def test_login_command_signs_in_running_server(start_agent, screen, site, home):
    async with start_agent() as agent:
        sign_in_url = serve_portal(site)
        assert (await agent.open_url(site.build_url("/home"))).find_lines("heading", "Hello stranger")
        await agent.open_url(site.build_url("/thanks"))
        login_process = await asyncio.create_subprocess_exec(
            *SUREFOOT_COMMAND, "login", sign_in_url, env=build_server_environment(home, screen.env)
        )
        try:
            await sign_in_manually(screen, site)
            assert await asyncio.wait_for(login_process.wait(), 20) == 0
        finally:
            if login_process.returncode is None:
                login_process.terminate()
        assert (await agent.open_url(site.build_url("/home"))).find_lines("heading", "Hello member7")


async def test_run_pauses_while_user_has_control(start_agent, screen, site):
    notes_app = NotesApp(site)
    async with start_agent(env=screen.env, headless=False) as agent:
        routine = await notes_app.record_routine(agent)
        approval_pause = await routine.replay(title="Second note")
        await screen.click(site, "h1", "/notes/new")
        await wait_until(site, "!!$('surefoot-banner')", "/notes/new")
        paused = await routine.approve(approval_pause)
        assert (paused.reason, notes_app.saved) == ("user", [])
        await screen.hand_back(site, "/notes/new")
        assert (await routine.approve(await routine.resume(paused))).status == "done"
        assert notes_app.saved == ["Second note"]


async def test_headless_server_needs_no_terminal_for_a_sign_in_a_secret_or_an_approval(
    start_agent, screen, site, tmp_path
):
    notes_app, env = NotesApp(site), screen.env | build_keyring_environment(tmp_path / "keyring")
    async with start_agent(env=env) as agent:
        await agent.open_url(serve_portal(site))
        reply_task = asyncio.create_task(agent.call_tool_or_fail("ask_user", message="For the notes", secret="pin"))
        await screen.answer_window("Store a secret", "ctrl+a", *"horse", "Return")
        assert "{{secret:PIN}}" in await reply_task

        routine = await notes_app.record_routine(agent)
        paused = await routine.replay(title="Second note")
        reply_task = asyncio.create_task(agent.call_tool_or_fail("routine_approve", run=paused.run_id, window=True))
        await screen.answer_window("Approve this", "Tab", "Return")
        assert (await reply_task).status == "done" and notes_app.saved == ["Second note"]

        page = await agent.open_url(site.build_url("/door"))
        await agent.fill({page.find_ref("textbox", ""): "{{secret:PIN}}"})
        assert await site.evaluate("$('input').value", "/door") == "horse"

        site.add_route("/members", lambda _: build_html_response("<h1>Members</h1>"))
        await agent.open_url(site.build_url("/members"))
        site.add_route("/members", lambda _: build_redirect("/door"))
        reply_task = asyncio.create_task(agent.call_tool_or_fail("ask_user", message="Please sign in"))
        await sign_in_manually(screen, site)
        await reply_task
        assert (await agent.open_url(site.build_url("/home"))).find_lines("heading", "Hello member7")
