"""Effects that occur after the event handler has returned. The reply must include them."""

import asyncio
from functools import partial

from aiohttp import web

from tests.cases.actions import SAVE_BUTTON, click
from tests.cases.case import Case

build_case = partial(
    Case, "async effect", action=click(SAVE_BUTTON), verdict="landed", expected_texts=("Draft stored",), hits=["done"]
)


def build_page(on_click, setup=""):
    return f"""<button onclick="{on_click}">Save</button>
      <script>const done = () => {{ hit('done'); say('Draft stored') }}; {setup}</script>"""


def build_coalesced_redraw_page(schedule_script, listener_script):
    """Return a page on which the hover and the click both request a redraw, and one pending redraw serves both."""
    setup = f"""let saved, due; const button = document.querySelector('button');
      const draw = () => {{ due = false; if (saved) done(); saved = false }};
      const redraw = () => {{ if (!due) {schedule_script}; due = true }}; {listener_script}"""
    return build_page("saved = true; redraw()", setup)


async def send_delayed_script(request):
    await asyncio.sleep(0.4)
    return web.Response(text="export {}", content_type="text/javascript")


CASES = [
    build_case("timer", build_page("setTimeout(done, 700)")),
    build_case("chain of timers", build_page("setTimeout(() => setTimeout(() => setTimeout(done, 200), 200), 200)")),
    build_case(
        "interval that ends",
        build_page("let n = 0; const id = setInterval(() => ++n > 3 && done(clearInterval(id)), 90)"),
    ),
    build_case("animation frames", build_page("requestAnimationFrame(() => requestAnimationFrame(done))")),
    build_case("idle callback", build_page("requestIdleCallback(done, { timeout: 300 })")),
    build_case("scheduler task", build_page("scheduler.postTask(done, { delay: 200 })")),
    build_case("microtask queue as in Vue", build_page("Promise.resolve().then(() => queueMicrotask(done))")),
    build_case(
        "message channel as in React",
        build_page("port2.postMessage(0)", "const { port1, port2 } = new MessageChannel(); port1.onmessage = done"),
    ),
    build_case(
        "animation frame that the hover requested",
        build_coalesced_redraw_page("requestAnimationFrame(draw)", "button.onmouseenter = redraw"),
    ),
    build_case(
        "timer that the hover started",
        build_coalesced_redraw_page("setTimeout(draw, 20)", "addEventListener('pointermove', redraw)"),
    ),
    build_case(
        "button that the hover re-renders",
        build_page("done()", "onmousemove = () => requestAnimationFrame(() => $('button').outerHTML += '')"),
    ),
    build_case(
        "button that the page shifts on pointermove",
        build_page(
            "done()",
            """addEventListener('pointermove', () => document.body.prepend('Upload '.repeat(9)), {once: true})""",
        ),
    ),
    build_case("global named like a property of nodes", build_page("done()", "var parentNode = document.body")),
    build_case("window message", build_page("postMessage('save')", "onmessage = () => setTimeout(done, 200)")),
    build_case(
        "scheduler that was already running",
        build_page("jobs.push(done)", "const jobs = []; setInterval(() => jobs.shift()?.(), 50)"),
    ),
    build_case(
        "worker",
        build_page(
            "worker.postMessage(0)",
            """const source = 'onmessage = () => setTimeout(() => postMessage(0), 300)';
            const worker = new Worker(URL.createObjectURL(new Blob([source]))); worker.onmessage = done""",
        ),
    ),
    build_case(
        "slow write",
        build_page("(async () => { await (await post('/slow?seconds=2')).json(); done() })()"),
        request_counts={"POST /slow": 1},
    ),
    build_case("slow read", build_page("fetch('/slow?seconds=1.6').then(done)"), request_counts={"GET /slow": 1}),
    build_case(
        "slow XMLHttpRequest",
        build_page("const x = new XMLHttpRequest(); x.open('PUT', '/slow?seconds=0.5'); x.onload = done; x.send()"),
        request_counts={"PUT /slow": 1},
    ),
    build_case(
        "script loaded on demand",
        build_page("import('/chunk.js').then(done)"),
        routes={"/chunk.js": send_delayed_script},
    ),
    build_case(
        "WebSocket reply",
        build_page(
            "socket.send('save')", "const socket = new WebSocket(`ws://${location.host}/ws`); socket.onmessage = done"
        ),
        request_counts={"WS /ws": 1},
    ),
    build_case(
        "transition",
        """<p style="transition: opacity .4s">Draft</p>"""
        + build_page("$('p').style.opacity = 0", "$('p').ontransitionend = done"),
    ),
    build_case("end of a scripted animation", build_page("animate({ opacity: 0.5 }, 800).finished.then(done)")),
    build_case(
        "enabled after a moment",
        build_page("done()", "$('button').disabled = true"),
        after_lookup="setTimeout(() => $('button').disabled = false, 300)",
    ),
    build_case(
        "target is still animating",
        build_page("done()"),
        after_lookup="void $('button').animate({ marginLeft: ['600px', '0px'] }, 400)",
    ),
    build_case(
        "main thread busy for six seconds",
        build_page("for (const end = Date.now() + 6000; Date.now() < end; ); done()"),
        is_slow=True,
    ),
    build_case("toast that goes away later", build_page("done(); setTimeout(() => $('p').remove(), 4000)")),
    build_case("expected text", build_page("setTimeout(done, 300)"), action=click(SAVE_BUTTON, expect="Draft stored")),
    build_case(
        "navigation after a write",
        build_page("post('/ok').then(() => location = '/thanks')"),
        action=click(SAVE_BUTTON, expect="/thanks"),
        expected_texts=("/thanks",),
        hits=None,
        request_counts={"POST /ok": 1, "GET /thanks": 1},
    ),
    build_case(
        "form that redirects",
        """<form method="post" action="/redirect?to=/thanks"><button>Save</button></form>""",
        expected_texts=("Thank you",),
        hits=None,
        request_counts={"POST /redirect": 1, "GET /thanks": 1},
    ),
    build_case(
        "form returned with a confirmation",
        """<form method="post" action="/save"><input aria-label="Name"><button>Save</button></form>""",
        routes={"/save": lambda request: "<p role=status>Draft stored</p><form><input aria-label=Name></form>"},
        hits=None,
        request_counts={"POST /save": 1},
    ),
]
