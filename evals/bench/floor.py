"""The lower bound for any server on these libraries: the MCP SDK and Playwright's CDP session, with no verification."""

import asyncio
import sys

from mcp.server.mcpserver import MCPServer

server = MCPServer("floor", log_level=None)
cdp_sessions = []


@server.tool(structured_output=False)
async def navigate(url: str) -> str:
    from playwright.async_api import async_playwright

    from surefoot.browser.launch import launch_browser
    from surefoot.browser.playwright_internals import Session
    from surefoot.core.settings import Settings

    browser = await launch_browser(await async_playwright().start(), Settings(headless=True, browser_path=sys.argv[1]))
    page = await browser.new_page(no_viewport=True)
    await page.goto(url)
    cdp_sessions.append(Session(await page.context.new_cdp_session(page)))
    return "opened"


@server.tool(structured_output=False)
async def click(selector: str) -> str:
    box = await evaluate_expression(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")
    press = {"x": box["x"] + 5, "y": box["y"] + 5, "button": "left", "clickCount": 1}
    events = [{"type": "mouseMoved", "x": press["x"], "y": press["y"]}]
    events += [{"type": kind, **press} for kind in ("mousePressed", "mouseReleased")]
    await asyncio.gather(*(cdp_sessions[0].send("Input.dispatchMouseEvent", event) for event in events))
    return "clicked"


@server.tool(structured_output=False)
async def fill(selector: str, text: str) -> str:
    await evaluate_expression(f"document.querySelector('{selector}').select()")
    await cdp_sessions[0].send("Input.insertText", {"text": text})
    return "filled"


async def evaluate_expression(expression: str):
    reply = await cdp_sessions[0].send("Runtime.evaluate", {"expression": expression, "returnByValue": True})
    return reply["result"].get("value")


if __name__ == "__main__":
    server.run()
