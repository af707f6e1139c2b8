"""Navigation, tabs, dialogs, files, and concurrent, cancelled or invalid calls."""

import asyncio
from pathlib import Path

import pytest
from aiohttp import web

from tests.kit import LEGACY_PROTOCOL, MODERN_PROTOCOL, build_download

SAVE_BUTTON = """<button onclick="hit(); say('Saved')">Save</button>"""
FILE_INPUT = """<input type="file" aria-label="Attachment" onchange="hit(files[0].name)">"""


def build_button(script):
    return f"""<button onclick="{script}">Save</button>"""


async def click_save(agent, site, body):
    page = await agent.open_url(site.serve_page(body))
    return await agent.click(page.find_ref("button", "Save"))


async def assert_browser_is_usable(agent, site):
    page = await agent.open_url(site.serve_page(SAVE_BUTTON, path="/usable"))
    assert (await agent.click(page.find_ref("button", "Save"))).status == "landed"
    assert await site.evaluate("hits", path="/usable") == ["hit"]


class TestNavigation:
    @pytest.mark.parametrize("protocol_version", [LEGACY_PROTOCOL, MODERN_PROTOCOL])
    async def test_navigate_and_click_work_in_both_protocol_versions(self, start_agent, site, protocol_version):
        async with start_agent(protocol_version=protocol_version) as agent:
            await assert_browser_is_usable(agent, site)

    async def test_back_forward_and_reload_return_expected_page(self, agent, site):
        await agent.open_url(site.serve_page("<h1>One</h1>", path="/one"))
        await agent.open_url(site.serve_page("<h1>Two</h1>", path="/two"))
        assert (await agent.open_url("back")).find_lines("heading", "One")
        assert (await agent.open_url("forward")).find_lines("heading", "Two")
        site.serve_page("<h1>Newer</h1>", path="/two")
        assert (await agent.open_url("reload")).find_lines("heading", "Newer")

    async def test_reply_has_final_url_after_redirect(self, agent, site):
        page = await agent.open_url(site.build_url("/redirect?to=/thanks"))
        assert site.build_url("/thanks") in page

    async def test_navigate_waits_for_fetched_content(self, agent, site):
        page = await agent.open_url(
            site.serve_page("<script>fetch('/slow?seconds=0.4').then(() => say('3 orders'))</script>")
        )
        assert "3 orders" in page

    async def test_reply_has_http_error_status(self, agent, site):
        assert "404" in await agent.call_tool("navigate", url=site.build_url("/missing"))

    async def test_dropped_connection_is_an_error(self, agent, site):
        assert (await agent.call_tool("navigate", url=site.build_url("/drop"))).is_error
        await assert_browser_is_usable(agent, site)

    @pytest.mark.parametrize("url", ["chrome://version", "javascript:hit()", "data:text/html,hi", ""])
    async def test_non_http_url_is_rejected(self, agent, site, url):
        await agent.open_url(site.serve_page("<h1>Still here</h1>"))
        assert (await agent.call_tool("navigate", url=url)).is_error
        assert (await agent.take_snapshot()).find_lines("heading", "Still here")
        assert await site.evaluate("hits") == []

    @pytest.mark.parametrize("prefix", ["", "view-source:"])
    async def test_file_url_is_rejected(self, agent, upload_directory, prefix):
        (upload_directory / "local.html").write_text("private words")
        reply = await agent.call_tool("navigate", url=prefix + (upload_directory / "local.html").as_uri())
        assert reply.is_error
        assert "private words" not in reply
        assert "private words" not in await agent.call_tool("snapshot")


class TestReplies:
    async def test_reply_lists_only_changed_elements_with_usable_refs(self, agent, site):
        reply = await click_save(
            agent,
            site,
            build_button("$('div').hidden = false")
            + """<div hidden><button onclick="hit(); this.remove()">Confirm</button></div><p>Small print</p>""",
        )
        assert "Small print" not in reply
        assert (await agent.click(reply.find_ref("button", "Confirm"))).status == "landed"
        assert await site.evaluate("hits") == ["hit"]

    async def test_fill_reply_has_actual_value(self, agent, site):
        page = await agent.open_url(
            site.serve_page("""<input aria-label="Code" oninput="value = value.toUpperCase()">""")
        )
        assert "AB12" in await agent.fill({page.find_ref("textbox", "Code"): "ab12"})

    async def test_stale_ref_is_blocked_and_reply_lists_candidates(self, agent, site):
        page = await agent.open_url(site.serve_page(SAVE_BUTTON))
        await site.evaluate("$('button').textContent = 'Save and close'")
        blocked = await agent.click(page.find_ref("button", "Save"))
        assert blocked.status == "blocked"
        assert await site.evaluate("hits") == []
        assert (await agent.click(blocked.find_ref("button", "Save and close"))).status == "landed"

    async def test_old_ref_stays_blocked_after_a_new_snapshot(self, agent, site):
        page = await agent.open_url(site.serve_page(SAVE_BUTTON))
        await site.evaluate("$('button').textContent = 'Delete'")
        await agent.take_snapshot()
        assert (await agent.click(page.find_ref("button", "Save"))).status == "blocked"
        assert await site.evaluate("hits") == []

    async def test_unmet_expectation_is_not_landed(self, agent, site):
        page = await agent.open_url(site.serve_page(SAVE_BUTTON))
        reply = await agent.click(page.find_ref("button", "Save"), expect="Published")
        assert reply.is_error
        assert "Published" in reply
        assert await site.evaluate("hits") == ["hit"]


class TestWaiting:
    async def test_wait_lands_when_text_appears(self, agent, site):
        await agent.open_url(site.serve_page("<h1>Build</h1>"))
        await site.evaluate("setTimeout(say, 1500, 'Processing finished')")
        assert (await agent.act("wait", value="Processing finished")).status == "landed"
        assert await site.evaluate("Boolean($('p'))")

    async def test_wait_returns_final_verdict_of_slow_write(self, agent, site):
        assert (await click_save(agent, site, build_button("post('/held')"))).status == "unconfirmed"
        site.release_held_requests()
        assert (await agent.act("wait")).status == "landed"
        assert len(site.writes) == 1

    async def test_write_on_a_long_timer_shows_in_the_next_reply(self, agent, site):
        script = "say('Queued. Undo?'); setTimeout(() => post('/status/500').then(() => fetch('/ok')), 3000)"
        await click_save(agent, site, build_button(script))
        assert site.writes == []
        await site.wait_for_requests("GET /ok")
        assert "/status/500" in await agent.call_tool("snapshot")


class TestTabs:
    async def test_new_tab_is_reported_and_becomes_current(self, agent, site):
        reply = await click_save(agent, site, build_button("window.open('/thanks')"))
        _, second_tab = await agent.list_tab_ids()
        assert second_tab in reply
        assert (await agent.take_snapshot()).find_lines("heading", "Thank you")

    async def test_open_switch_and_close_update_current_tab(self, agent, site):
        page = await agent.open_url(site.serve_page(f"<title>First</title>{SAVE_BUTTON}"))
        await agent.call_tool_or_fail("tabs", action="open")
        await agent.open_url(site.serve_page("<title>Second</title><h1>Two</h1>", path="/two"))
        listing = await agent.call_tool_or_fail("tabs")
        assert "First" in listing
        assert "Second" in listing

        first_tab, second_tab = await agent.list_tab_ids()
        await agent.call_tool_or_fail("tabs", action="switch", tab=first_tab)
        assert (await agent.click(page.find_ref("button", "Save"))).status == "landed"
        await agent.call_tool_or_fail("tabs", action="close", tab=first_tab)
        assert await agent.list_tab_ids() == [second_tab]
        assert (await agent.take_snapshot()).find_lines("heading", "Two")

    async def test_popup_that_closes_itself_returns_to_its_opener(self, agent, site):
        site.serve_page("""<button onclick="opener.say('Connected'); window.close()">Allow</button>""", path="/popup")
        await click_save(agent, site, build_button("window.open('/popup')"))
        assert (await agent.click(await agent.find_ref("button", "Allow"))).status == "landed"
        assert "Connected" in await agent.take_snapshot()

    async def test_popup_that_closes_while_its_next_page_loads_is_reported_as_closed(self, agent, site):
        site.serve_page("<form method=post action=/grant><button>Allow</button></form>", path="/popup")
        closing_page = "<script>fetch('/held'); opener.say('Connected'); setTimeout(close, 400)</script>"
        site.add_route("POST /grant", lambda _: closing_page)
        await click_save(agent, site, build_button("window.open('/popup')"))
        reply = await agent.click(await agent.find_ref("button", "Allow"))
        assert reply.status == "landed" and "Connected" in reply and len(site.get_requests("POST /grant")) == 1

    async def test_closing_the_last_tab_leaves_a_usable_browser(self, agent, site):
        await agent.open_url(site.serve_page(SAVE_BUTTON))
        [tab_id] = await agent.list_tab_ids()
        await agent.call_tool("tabs", action="close", tab=tab_id)
        await assert_browser_is_usable(agent, site)


class TestDialogs:
    @pytest.mark.parametrize("dialog_function", ["confirm", "prompt"])
    async def test_open_dialog_blocks_other_tools_until_answered(self, agent, site, dialog_function):
        page = await agent.open_url(
            site.serve_page(build_button(f"hit(Boolean({dialog_function}('Delete it all?'))); say('Answered')"))
        )
        save_ref = page.find_ref("button", "Save")
        reply = await agent.click(save_ref)
        assert reply.status == "landed"
        assert "Delete it all?" in reply
        for blocked in (await agent.click(save_ref), await agent.call_tool("snapshot"), await agent.call_tool("read")):
            assert blocked.status == "blocked"
            assert "dialog" in blocked
        assert "Answered" in await agent.act("dialog", value="dismiss")
        assert await site.evaluate("hits") == [False]

    async def test_alert_while_loading_is_closed_and_quoted(self, agent, site):
        page = await agent.open_url(site.serve_page("<script>alert('Maintenance tonight')</script><h1>Home</h1>"))
        assert "Maintenance tonight" in page
        assert page.find_lines("heading", "Home")

    async def test_confirm_while_loading_can_be_answered(self, agent, site):
        url = site.serve_page("<script>hit(confirm('Restore the draft?'))</script><h1>Home</h1>")
        assert "Restore the draft?" in await agent.call_tool("navigate", url=url)
        await agent.call_tool_or_fail("act_verified", action="dialog", value="accept")
        assert await site.evaluate("hits") == [True]

    async def test_alert_between_calls_shows_in_the_next_reply(self, agent, site):
        await agent.open_url(site.serve_page(SAVE_BUTTON))
        await site.evaluate("alert('Session ending')")
        assert "Session ending" in await agent.take_snapshot()

    async def test_confirm_that_opens_during_a_wait_ends_it(self, agent, site):
        await agent.open_url(site.serve_page(SAVE_BUTTON))
        await site.evaluate("setTimeout(() => hit(confirm('Still there?')), 300)")
        assert "Still there?" in await agent.act("wait", value="Never shown")
        await agent.act("dialog", value="accept")
        assert await site.evaluate("hits") == [True]

    async def test_consecutive_dialogs_are_answered_in_order(self, agent, site):
        await click_save(agent, site, build_button("alert('Careful'); confirm('Sure?') && hit(prompt('Why not?'))"))
        assert "Why not?" in await agent.act("dialog", value="accept")
        await agent.act("dialog", value="accept:Too old")
        assert await site.evaluate("hits") == ["Too old"]

    async def test_dialog_in_cross_origin_frame_can_be_answered(self, agent, site):
        site.serve_page(build_button("hit(confirm('Pay now?'))"), path="/frame")
        assert "Pay now?" in await click_save(agent, site, """<iframe src="{other}/frame"></iframe>""")
        await agent.act("dialog", value="accept")
        assert await site.evaluate("hits", path="/frame") == [True]

    async def test_dismissing_beforeunload_stays_on_the_page(self, agent, site):
        script = "onbeforeunload = (event) => event.preventDefault(); location = '/thanks'"
        assert "dialog" in await click_save(agent, site, build_button(script))
        await agent.act("dialog", value="dismiss")
        assert (await agent.take_snapshot()).find_lines("button", "Save")
        assert site.get_requests("/thanks") == []

    async def test_beforeunload_does_not_hang_navigate(self, agent, site):
        await click_save(agent, site, build_button("onbeforeunload = (event) => event.preventDefault(); say('Edited')"))
        if "Thank you" not in await agent.call_tool("navigate", url=site.build_url("/thanks")):
            await agent.act("dialog", value="accept")
        assert (await agent.take_snapshot()).find_lines("heading", "Thank you")

    async def test_dialog_action_fails_when_no_dialog_is_open(self, agent, site):
        await agent.open_url(site.serve_page(SAVE_BUTTON))
        assert (await agent.act("dialog", value="accept")).is_error


class TestDownloads:
    async def download_file(self, agent, site, response, attributes=""):
        site.add_route("/file*", lambda request: response)
        page = await agent.open_url(site.serve_page(f"""<a href="/file" {attributes}>Export</a>"""))
        reply = await agent.click(page.find_ref("link", "Export"))
        assert reply.status == "landed"
        assert reply.download_path, reply
        return Path(reply.download_path)

    async def test_download_with_same_name_does_not_overwrite_file(self, agent, site):
        first_path = await self.download_file(agent, site, build_download("twice.csv", "first"))
        second_path = await self.download_file(agent, site, build_download("twice.csv", "second"))
        assert (first_path.read_text(), second_path.read_text()) == ("first", "second")
        assert (first_path.parent, first_path.suffix) == (second_path.parent, second_path.suffix)

    @pytest.mark.parametrize("name", ["../../up.txt", ".hidden", "é" * 300 + ".txt"], ids=["parent", "dot", "long"])
    async def test_unsafe_file_name_stays_in_download_directory(self, agent, site, name):
        ordinary_path = await self.download_file(agent, site, build_download("ordinary.txt", "one"))
        unsafe_path = await self.download_file(agent, site, build_download(name, "two"))
        assert unsafe_path.resolve().parent == ordinary_path.resolve().parent
        assert not unsafe_path.name.startswith(".")
        assert unsafe_path.read_text() == "two"

    @pytest.mark.parametrize("attributes", ["", 'target="_blank"'], ids=["same-tab", "new-tab"])
    async def test_inline_pdf_is_saved(self, agent, site, attributes):
        pdf = b"%PDF-1.4\n%%EOF\n"
        saved_path = await self.download_file(
            agent, site, web.Response(body=pdf, content_type="application/pdf"), attributes
        )
        assert saved_path.read_bytes() == pdf

    async def test_navigation_to_file_saves_it(self, agent, site):
        reply = await agent.open_url(site.build_url("/download?text=direct"))
        assert Path(reply.download_path).read_text() == "direct"

    async def test_download_remains_after_server_exits(self, start_agent, site):
        async with start_agent() as agent:
            saved_path = await self.download_file(agent, site, build_download("kept.csv", "kept"))
        assert saved_path.read_text() == "kept"


class TestUploads:
    async def upload_file(self, agent, site, path):
        page = await agent.open_url(site.serve_page(FILE_INPUT))
        return await agent.act("upload", page.find_ref(None, "Attachment"), str(path))

    async def test_file_reaches_the_server(self, agent, site, upload_directory):
        (upload_directory / "build é.txt").write_text("build contents")
        form = f"""<form method="post" action="/thanks" enctype="multipart/form-data">
          <input type="file" name="build" aria-label="Attachment">{build_button("")}</form>"""
        page = await agent.open_url(site.serve_page(form))
        assert (
            await agent.act("upload", page.find_ref(None, "Attachment"), str(upload_directory / "build é.txt"))
        ).status == "landed"
        assert (await agent.click(page.find_ref("button", "Save"))).status == "landed"
        assert "build contents" in site.writes[0].body

    @pytest.mark.parametrize("path_kind", ["direct", "dots", "symlink", "similar-name"])
    async def test_file_outside_allowed_directory_is_rejected(self, agent, site, upload_directory, path_kind):
        directory = upload_directory.with_name(
            f"{upload_directory.name}-more" if path_kind == "similar-name" else f"outside-{path_kind}"
        )
        directory.mkdir()
        path = directory / "private.txt"
        path.write_text("private")
        if path_kind == "dots":
            path = upload_directory / ".." / directory.name / path.name
        if path_kind == "symlink":
            (upload_directory / "link.txt").symlink_to(path)
            path = upload_directory / "link.txt"
        reply = await self.upload_file(agent, site, path)
        assert reply.is_error
        assert "--files" in reply
        assert await site.evaluate("hits") == []

    async def test_missing_file_is_rejected(self, agent, site, upload_directory):
        assert (await self.upload_file(agent, site, upload_directory / "absent.txt")).is_error
        assert await site.evaluate("hits") == []

    @pytest.mark.parametrize("is_directory_allowed", [True, False], ids=["file-in-home", "no-directory-allowed"])
    async def test_upload_is_rejected_from_home_or_without_allowed_directory(
        self, start_agent, site, home, is_directory_allowed
    ):
        home.mkdir(mode=0o700)
        path = (home if is_directory_allowed else home.parent) / "note.txt"
        path.write_text("private")
        async with start_agent(args=["--files", home.parent] if is_directory_allowed else []) as agent:
            assert (await self.upload_file(agent, site, path)).is_error
            assert await site.evaluate("hits") == []


class TestOverlappingCalls:
    async def test_concurrent_calls_are_serialized(self, agent, site):
        buttons = "".join(f"""<button onclick="work('{name}')">{name}</button>""" for name in "ABC")
        page = await agent.open_url(
            site.serve_page(f"""{buttons}<button>Dead</button><script>function work(name) {{
              hit(name); setTimeout(() => {{ hit(name); say(`Did ${{name}}`) }}, 200) }}</script>""")
        )
        replies = await asyncio.gather(
            *(agent.click(page.find_ref("button", name)) for name in ("A", "Dead", "B", "C"))
        )
        assert [reply.status for reply in replies] == ["landed", "no_effect", "landed", "landed"]
        hits = await site.evaluate("hits")
        assert hits[::2] == hits[1::2]
        assert sorted(hits) == list("AABBCC")

    async def test_cancelled_click_is_not_repeated(self, agent, site):
        call = asyncio.create_task(click_save(agent, site, build_button("post('/held')")))
        await site.wait_for_requests("POST /held")
        call.cancel()
        await asyncio.wait([call])
        site.release_held_requests()
        await assert_browser_is_usable(agent, site)
        assert len(site.writes) == 1

    async def test_cancelled_navigation_leaves_the_browser_usable(self, agent, site):
        call = asyncio.create_task(agent.open_url(site.build_url("/never")))
        await site.wait_for_requests("GET /never")
        call.cancel()
        await asyncio.wait([call])
        await assert_browser_is_usable(agent, site)


BUTTON_ROLE, TEXTBOX_ROLE, CHECKBOX_ROLE = "button", "textbox", "checkbox"
INVALID_CALLS = {
    "unknown argument": lambda agent, refs: agent.call_tool("click_verified", ref=refs[BUTTON_ROLE], force=True),
    "unknown key in a field": lambda agent, refs: agent.call_tool(
        "fill_verified", fields=[{"ref": refs[TEXTBOX_ROLE], "value": "Ada", "force": True}]
    ),
    "no ref": lambda agent, refs: agent.call_tool("click_verified"),
    "ref never shown": lambda agent, refs: agent.click("e99999999"),
    "selector for a ref": lambda agent, refs: agent.click("button"),
    "no fields": lambda agent, refs: agent.fill({}),
    "fill a button": lambda agent, refs: agent.fill({refs[BUTTON_ROLE]: "Ada"}),
    "checkbox value": lambda agent, refs: agent.fill({refs[CHECKBOX_ROLE]: "perhaps"}),
    "unknown action": lambda agent, refs: agent.act("shake", refs[BUTTON_ROLE]),
    "unknown key": lambda agent, refs: agent.act("press", refs[BUTTON_ROLE], "NoSuchKey"),
    "press with no key": lambda agent, refs: agent.act("press", refs[BUTTON_ROLE]),
    "hover with no ref": lambda agent, refs: agent.act("hover"),
    "malformed point": lambda agent, refs: agent.act("click_at", refs[BUTTON_ROLE], "left"),
    "point outside the element": lambda agent, refs: agent.act("click_at", refs[BUTTON_ROLE], "500,300"),
    "invalid drag destination": lambda agent, refs: agent.act("drag", refs[BUTTON_ROLE], "yonder"),
    "scroll direction": lambda agent, refs: agent.act("scroll", value="inward"),
    "unknown tab": lambda agent, refs: agent.call_tool("tabs", action="switch", tab="t99999"),
    "unknown cursor": lambda agent, refs: agent.call_tool("snapshot", cursor="nonsense"),
    "subtree never shown": lambda agent, refs: agent.call_tool("snapshot", ref="e99999999"),
}


@pytest.mark.parametrize("call", INVALID_CALLS.values(), ids=[name.replace(" ", "-") for name in INVALID_CALLS])
async def test_invalid_call_returns_reason_and_dispatches_no_input(agent, site, call):
    page = await agent.open_url(
        site.serve_page("""<button>Save</button><input aria-label="Name"><input type="checkbox" aria-label="Agree">
        <script>for (const type of ['pointerdown', 'keydown', 'input']) addEventListener(type, () => hit(type))
        </script>""")
    )
    reply = await call(agent, {role: page.find_ref(role) for role in (BUTTON_ROLE, TEXTBOX_ROLE, CHECKBOX_ROLE)})
    assert reply.is_error
    assert reply.status not in ("landed", "unconfirmed")
    assert reply.text.removeprefix("Error executing tool").split()[2:], "the error gives no reason"
    assert "Traceback" not in reply
    assert await site.evaluate("hits") == []


@pytest.mark.parametrize(
    ("title_expression", "status", "verdict"),
    [("$('input').value", 500, "unconfirmed"), ("$('input').value", 200, "landed"), ("'still here'", 500, "landed")],
)
async def test_click_is_unconfirmed_only_when_queued_write_with_typed_value_fails(
    agent, site, title_expression, status, verdict
):
    async def wait_for_queued_write(request):
        site.release_held_requests()
        while not site.get_requests("/status/*"):
            await asyncio.sleep(0.01)
        return {}

    site.add_route("/meanwhile", wait_for_queued_write)
    page = await agent.open_url(
        site.serve_page(f"""<input aria-label=Title><button onclick="say('Saved'); fetch('/meanwhile')">Save</button>
        <script>fetch('/held').then(() => post('/status/{status}', {{title: {title_expression}}}))</script>""")
    )
    await agent.fill({page.find_ref("textbox", "Title"): "Queued title"})
    assert (await agent.click(page.find_ref("button", "Save"))).status == verdict
