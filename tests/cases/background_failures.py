"""The action succeeds while an unrelated request or script fails."""

from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, click, fill
from tests.cases.case import AT_LEAST_ONE, Case

build_case = partial(
    Case, "background failure", action=click(SAVE_BUTTON), verdict="landed", request_counts={"POST /slow": 1}
)


def build_page(extra_script="", background_script=""):
    return f"""<button onclick="post('/slow?seconds=0.3').then(() => say('Saved')); {extra_script}">Save</button>
      <script>{background_script}</script>"""


def build_request_counts(route):
    return {"POST /slow": 1, route: AT_LEAST_ONE}


CASES = [
    build_case(
        "beacon fails",
        build_page("navigator.sendBeacon('/status/500', 'click')"),
        request_counts=build_request_counts("POST /status/500"),
    ),
    build_case(
        "beacon gets no response",
        build_page("navigator.sendBeacon('/never', 'click')"),
        request_counts=build_request_counts("POST /never"),
    ),
    build_case(
        "collector fails",
        build_page("fetch('{other}/g/collect?v=2&tid=G-TEST&en=click', { method: 'POST' })"),
        request_counts=build_request_counts("POST /g/collect"),
    ),
    build_case(
        "heartbeat fails",
        build_page(background_script="setInterval(post, 80, '/status/503')"),
        request_counts=build_request_counts("POST /status/503"),
    ),
    build_case(
        "heartbeat is refused",
        build_page(background_script="setInterval(post, 80, '/status/401')"),
        request_counts=build_request_counts("POST /status/401"),
    ),
    build_case(
        "heartbeat is dropped",
        build_page(background_script="setInterval(post, 100, '/drop')"),
        request_counts=build_request_counts("POST /drop"),
    ),
    build_case(
        "long poll is open",
        build_page(background_script="post('/never')"),
        request_counts=build_request_counts("POST /never"),
    ),
    build_case(
        "image is missing",
        build_page("new Image().src = '/avatar.png'"),
        request_counts=build_request_counts("GET /avatar.png"),
    ),
    build_case("unrelated script throws", build_page(background_script="setInterval(() => missing.track(), 50)")),
    build_case(
        "another listener throws", build_page(background_script="addEventListener('click', () => missing.track())")
    ),
    build_case("older error on the page", """<p role="alert">Error: the weather widget failed</p>""" + build_page()),
    build_case(
        "success announced in an alert region",
        """<button onclick="post('/ok').then(() => say('Your changes were saved', 'alert'))">Save</button>""",
        request_counts={"POST /ok": 1},
    ),
    build_case(
        "opens a list that mentions errors",
        """<button onclick="$('table').hidden = false">Save</button>
        <table hidden><tr><td>Build 7</td><td>failed with 2 errors</td></tr></table>""",
        request_counts={},
        postcondition="!$('table').hidden",
    ),
    build_case(
        "another field is still invalid",
        "<form><label>Name <input></label><label>Email <input required aria-invalid=true></label></form>",
        action=fill(NAME_FIELD, "Ada"),
        request_counts={},
        postcondition="$('input').value === 'Ada'",
    ),
]
