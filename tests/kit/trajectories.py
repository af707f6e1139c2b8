"""Builders of journal entries, a runner for the `trajectory` command, and a mock of the Messages API."""

from aiohttp import web

from surefoot.core.records import JournalEntry, Page, Target, Write
from surefoot.trajectories.model import build_trajectory
from tests.kit.command import run_surefoot

SHOP_ORIGIN = "https://shop.example"


def build_page(path="/", heading="", text=""):
    return Page(url=SHOP_ORIGIN + path, headings=[heading] if heading else [], text=text)


def build_click(name, after=None, verdict="landed", write_route=None, state="accepted", **target):
    method, _, path = (write_route or "").partition(" ")
    writes = [Write(method=method, url=SHOP_ORIGIN + path, state=state)] if write_route else []
    target = Target(role="button", name=name, **target)
    return JournalEntry(action="click", verdict=verdict, target=target, page_after=after or Page(), writes=writes)


def build_fill(name, value, after=None, **target):
    target = Target(role="textbox", name=name, field_kind="text", **target)
    return JournalEntry(action="fill", verdict="landed", target=target, value=value, page_after=after or Page())


def build_navigation(path, heading="", text=""):
    return JournalEntry(
        action="navigate", verdict="landed", value=SHOP_ORIGIN + path, page_after=build_page(path, heading, text)
    )


def build_recording(*entries):
    return build_trajectory(entries, "connection")


def run_trajectory_command(home, *arguments, env=None):
    """Run `surefoot trajectory` with `arguments`."""
    return run_surefoot("trajectory", *arguments, home=home, env=env)


def build_message(*content, stop_reason="end_turn", usage=(100, 20)):
    """Return a Messages API response. Each string in `content` becomes a text block."""
    blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in content]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": blocks,
        "stop_reason": stop_reason,
        "usage": {"input_tokens": usage[0], "output_tokens": usage[1]},
    }


def build_api_error(status):
    error_type = {429: "rate_limit_error", 529: "overloaded_error", 401: "authentication_error"}.get(
        status, "api_error"
    )
    body = {"type": "error", "error": {"type": error_type, "message": error_type}}
    return web.json_response(body, status=status, headers={"retry-after-ms": "1"})


def mock_model(site, monkeypatch, responses):
    """Point the SDK at `site`. `responses` is a handler, or a list of messages and HTTP error statuses.

    The items of a list are sent in order, and the last one repeats.
    """

    def send_next_response(request):
        response = responses.pop(0) if len(responses) > 1 else responses[0]
        return build_api_error(response) if isinstance(response, int) else response

    site.add_route("POST /v1/messages", responses if callable(responses) else send_next_response)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", site.origin)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
