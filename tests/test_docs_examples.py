"""The sessions in the tutorial and the guides run against docs/example_site.py, and print what the pages show.

| Code block | Is executed as |
|---|---|
| `sh`, with a line that starts the example site | a restart of the site with those options |
| `csv` | the content of groups.csv |
| `console` | `$ surefoot ...` commands, in which a line `> TEXT` answers a prompt |
| `text`, starting with `> TOOL {ARGUMENTS}` | tool calls |

In the expected output, a line `...` matches any lines.
"""

import asyncio
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from aiohttp import web

from tests.kit import build_html_response
from tests.kit.screen import wait_until
from tests.kit.terminal import start_surefoot

DOCS_DIRECTORY = Path(__file__).parents[1] / "docs"
DOCUMENTED_ORIGIN = "http://127.0.0.1:8000"
DOCUMENTED_OTHER_ORIGIN = "http://localhost:8000"
RUN_ID = r"\br[0-9a-f]{10}\b"
VARIABLE_TEXT = re.compile(rf'{RUN_ID}|\b\d+\.\d s\b|(?<=file )"/.*?"')


class ExampleSite:
    """Runs the example site behind `proxy`, which keeps its origin across restarts and logs the requests."""

    def __init__(self, proxy):
        self.proxy = proxy
        self.injects_probe = False
        """Whether pages get the test kit's script, through which `Screen` finds their elements."""
        self._process = None
        proxy.add_route("/*", self._forward_request)

    @property
    def submitted_names(self):
        return [request.form["name"] for request in self.proxy.get_requests("POST /groups")]

    def restart(self, options):
        self.stop()
        command = [sys.executable, DOCS_DIRECTORY / "example_site.py", "--port", "0", *options]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self._origin = re.search(r"http://[\d.:]+", self._process.stdout.readline())[0]

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.communicate()

    async def _forward_request(self, request):
        async with httpx2.AsyncClient(trust_env=False, cookies=request.cookies) as client:
            response = await client.request(
                request.method, self._origin + request.path, params=request.query, content=request.body
            )
        if self.injects_probe and not response.is_redirect:
            return build_html_response(response.text, status=response.status_code)
        return web.Response(status=response.status_code, headers=dict(response.headers), body=response.content)


@pytest.fixture
def example_site(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example_site = ExampleSite(site)
    yield example_site
    example_site.stop()


def iterate_examples(page_names, example_site, prefix):
    """Yield each input line that starts with `prefix`, and its expected output. Execute the setup blocks in between."""
    markdown = "\n".join((DOCS_DIRECTORY / name).read_text() for name in page_names)
    markdown = markdown.replace(DOCUMENTED_ORIGIN, example_site.proxy.origin)
    markdown = markdown.replace(DOCUMENTED_OTHER_ORIGIN, example_site.proxy.other_origin)
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", markdown, re.S | re.M):
        if language == "sh" and (match := re.search(r"docs/example_site\.py(.*)", block)):
            example_site.restart(shlex.split(match[1], comments=True))
        elif language == "csv":
            Path("groups.csv").write_text(block)
        elif language in ("console", "text") and block.startswith(prefix):
            for example in re.split(f"^{re.escape(prefix)}", block.replace("\\\n", ""), flags=re.M)[1:]:
                input_line, _, expected_output = example.partition("\n")
                yield input_line, expected_output


def assert_output_matches(actual_output, expected_output):
    actual, expected = (VARIABLE_TEXT.sub("*", text.strip()) + "\n" for text in (actual_output, expected_output))
    pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"^\.\.\.\n", expected, flags=re.M)))
    assert re.fullmatch(pattern, actual), f"Expected:\n{expected_output}\nActual:\n{actual_output}"


async def add_group_in_window(example_site, screen):
    site = example_site.proxy
    await wait_until(site, "!!$('surefoot-banner')", "/groups")
    await screen.click(site, "a", "/groups")
    await screen.click(site, "input", "/groups/new")
    await screen.run_xdotool("type", "Editors")
    await screen.click(site, "button", "/groups/new")
    async with asyncio.timeout(20):
        while not any("added" in request.query for request in site.get_requests("GET /groups")):
            await asyncio.sleep(0.02)
    await wait_until(site, "!!$('[role=status]')", "/groups")
    await screen.hand_back(site, "/groups")


async def run_tool_examples(page_names, example_site, agent):
    run_id = ""
    for call, expected_output in iterate_examples(page_names, example_site, "> "):
        tool, _, arguments = re.sub(RUN_ID, run_id, call).partition(" ")
        reply = await agent.call_tool(tool, **json.loads(arguments or "{}"))
        assert_output_matches(reply.text, expected_output)
        run_id = match[0] if (match := re.search(RUN_ID, reply.text)) else run_id


async def test_tutorial_and_batch_guide_print_documented_output(example_site, screen, home):
    for command_line, expected_output in iterate_examples(["tutorial.md", "batches.md"], example_site, "$ "):
        arguments = shlex.split(command_line)[1:]
        is_recording = example_site.injects_probe = arguments[0] == "record"
        async with start_surefoot(*arguments, home=home, env=screen.env) as command:
            if is_recording:
                await command.wait_for_output("Hand back")
                await add_group_in_window(example_site, screen)
            for answer in re.findall(r"^> (.*)", expected_output, re.M):
                await command.answer_prompt(answer)
            await command.wait_for_exit()
        # The terminal's echo of an answer, with its line break, is not part of the command's output.
        actual_output = command.text.replace("\n> ", "\n>\n").replace(str(Path.cwd()), "/path/to")
        assert_output_matches(actual_output, re.sub(r"^> .*", ">", expected_output, flags=re.M))

    assert example_site.submitted_names == ["Editors", "Authors", "Reviewers", "Guests", "Reviewers", "Translators"]
    assert "Create" in Path("report.html").read_text()


async def test_routine_and_repair_guides_get_documented_replies(example_site, start_agent):
    async with start_agent() as agent:
        await run_tool_examples(["routines.md", "repair.md"], example_site, agent)

    assert example_site.submitted_names == ["Editors", "Authors", "Reviewers"]


async def test_program_guide_gets_documented_replies(example_site, start_agent):
    async with start_agent() as agent:
        await run_tool_examples(["programs.md"], example_site, agent)

    proxy = example_site.proxy
    reminded_numbers = [request.form["number"] for request in proxy.get_requests("POST /reminders")]
    assert reminded_numbers == ["INV-101", "INV-101", "INV-103", "INV-105"]
    assert [request.form["name"] for request in proxy.get_requests("POST /parts")] == ["Bracket", "Hinge", "Washer"]
    assert example_site.submitted_names == ["Birch Foods", "Alder Mills", "Elm Freight"]


async def test_sign_in_guide_gets_documented_replies(example_site, start_agent):
    secret = {"SUREFOOT_SECRET_GROUPS_PASSWORD": f"{example_site.proxy.origin} example-password"}
    async with start_agent(env=secret) as agent:
        await run_tool_examples(["sign-in.md"], example_site, agent)

    assert [request.form for request in example_site.proxy.writes] == [{"password": "example-password"}]
