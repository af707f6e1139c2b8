"""The bundled hooks leave nothing that a page's script can detect."""

from playwright.async_api import async_playwright

from surefoot.browser import page_scripts
from surefoot.browser.executable import find_browser
from surefoot.core import settings

READ_FINGERPRINT = """() => ({
    globals: Reflect.ownKeys(window).map(String).sort(),
    functions: [fetch, setTimeout, WebSocket, WebSocket.prototype.send, EventTarget.prototype.addEventListener]
        .map((builtIn) => [builtIn.name, builtIn.length, String(builtIn).includes("[native code]")]),
    hasOwnConstructor: WebSocket.prototype.constructor === WebSocket,
})"""


async def test_hooks_add_no_global_and_patched_built_ins_look_native():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser(settings.load_settings()))
        plain_page, hooked_page = await browser.new_page(), await browser.new_page()
        await hooked_page.add_init_script(page_scripts.build_hooks_script("channel"))
        for page in (plain_page, hooked_page):
            await page.goto("data:text/html,<p>Text")
        callback_count = await hooked_page.evaluate("""() => new Promise((resolve) => {
            performance.addEventListener("channelup", ({ detail }) => resolve(JSON.parse(detail).value));
            performance.dispatchEvent(new CustomEvent("channeldown", { detail: '{"name": "getCallbackCount"}' }));
        })""")
        assert callback_count >= 0  # the hooks are installed
        assert await hooked_page.evaluate(READ_FINGERPRINT) == await plain_page.evaluate(READ_FINGERPRINT)
        await browser.close()
