"""A write may have happened, so a retry is not safe."""

from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, click, fill
from tests.cases.case import AT_LEAST_ONE, Case

build_case = partial(Case, "unconfirmed write", action=click(SAVE_BUTTON), verdict="unconfirmed")


def build_form(action):
    return f"""<form method="post" action="{action}">
      <label>Name <input name="name" value="Ada"></label><button>Save</button></form>"""


def build_button(script):
    return f"""<button onclick="{script}">Save</button>"""


CASES = [
    build_case(
        "Saved after a GET that failed",
        build_button("fetch('/status/500').then(() => say('Saved'))"),
        expected_texts=("500",),
        request_counts={"GET /status/500": 1},
    ),
    build_case(
        "optimistic Saved and then a 500",
        build_button("say('Saved'); post('/status/500')"),
        expected_texts=("500",),
        request_counts={"POST /status/500": 1},
    ),
    build_case(
        "optimistic Saved and a write on a timer",
        build_button("say('Saved'); setTimeout(post, 500, '/status/502')"),
        expected_texts=("502",),
        request_counts={"POST /status/502": 1},
    ),
    build_case(
        "debounced save fails",
        """<label>Name <input oninput="clearTimeout(this.timer); this.timer = setTimeout(post, 500, '/status/503')">
        </label>""",
        action=fill(NAME_FIELD, "Ada"),
        expected_texts=("503",),
        request_counts={"POST /status/503": 1},
    ),
    build_case(
        "write from a worker fails",
        """<script>const source = `onmessage = () => fetch('${origin}/status/500', { method: 'POST' })`;
        const worker = new Worker(URL.createObjectURL(new Blob([source])))</script>"""
        + build_button("say('Saved'); worker.postMessage(1)"),
        expected_texts=("500",),
        request_counts={"POST /status/500": 1},
    ),
    build_case(
        "form with status 500",
        build_form("/status/500"),
        expected_texts=("500",),
        request_counts={"POST /status/500": 1},
    ),
    # Chromium itself resends a request whose reused connection closes.
    build_case(
        "dropped connection", build_button("say('Saved'); post('/drop')"), request_counts={"POST /drop": AT_LEAST_ONE}
    ),
    build_case("form on a dropped connection", build_form("/drop"), request_counts={"POST /drop": AT_LEAST_ONE}),
    build_case(
        "page aborts its write",
        build_button("fetch('/never', { method: 'POST', signal: AbortSignal.timeout(700) })"),
        request_counts={"POST /never": 1},
    ),
    build_case(
        "no response", build_button("say('Saved'); post('/never')"), request_counts={"POST /never": 1}, is_slow=True
    ),
    build_case(
        "frozen past the deadline",
        build_button("hit(); const x = new XMLHttpRequest(); x.open('GET', '/held', false); x.send()"),
        hits=["hit"],
        is_slow=True,
    ),
    build_case("form returned with no confirmation or error", build_form("/"), request_counts={"POST /": 1}),
    build_case(
        "one write accepted and the next refused",
        build_button("post('/ok').then(() => post('/status/422'))"),
        expected_texts=("422",),
        request_counts={"POST /ok": 1, "POST /status/422": 1},
    ),
    build_case(
        "write accepted and the expected text missing",
        build_button("post('/ok').then(() => say('Queued'))"),
        action=click(SAVE_BUTTON, expect="Published"),
        expected_texts=("Published",),
        request_counts={"POST /ok": 1},
    ),
    build_case(
        "write accepted and the value reverted",
        """<label>Name <input onchange="post('/ok').then(() => value = '')"></label>""",
        action=fill(NAME_FIELD, "Ada"),
        request_counts={"POST /ok": 1},
        postcondition="$('input').value === ''",
    ),
]
