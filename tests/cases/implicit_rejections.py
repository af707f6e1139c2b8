"""Rejections that no HTTP status or ARIA role indicates, and successes that resemble them."""

import json
from functools import partial

from aiohttp import web

from tests.cases.actions import SAVE_BUTTON, click
from tests.cases.case import Case
from tests.kit.http import build_html_response

build_case = partial(Case, "implicit rejection", action=click(SAVE_BUTTON), verdict="rejected", hits=["hit"])
build_success_case = partial(Case, "not a rejection", action=click(SAVE_BUTTON), verdict="landed", hits=["hit"])

FORM = """<form method="post" action="/save"><label>Name <input name="n"></label><button>Save</button></form>"""
ERROR_BODIES = {
    "a status code in the body": {"code": 403, "message": "Locked"},
    "an error beside an id": {"id": 7, "status": "error", "message": "Locked"},
    "an error message field": {"errorMessage": "Locked", "data": None},
    "capitalised fields": {"Success": False, "Message": "Locked"},
    "a nested refusal": {"result": {"success": False, "message": "Locked"}},
    "a false status": {"status": False, "msg": "Locked"},
    "a batch of errors": [{"error": {"message": "Locked"}}],
}


def build_page(on_click, extra_html=""):
    return f"""<button onclick="hit(); {on_click}">Save</button>{extra_html}"""


def build_reveal_page(markup):
    return build_page("out.hidden = false", f"""<div id="out" hidden>{markup}</div>""")


def build_dialog_page(markup):
    return build_page("$('dialog').showModal()", f"<dialog>{markup}</dialog>")


def build_response_body_case(name, text, content_type, expected_text):
    routes = {"/save": lambda request: web.Response(text=text, content_type=content_type)}
    return build_case(
        f"200 with {name}",
        build_page("post('/save').then(() => say('Saved'))"),
        routes=routes,
        expected_texts=(expected_text,),
    )


def build_returned_page_case(name, markup, expected_text, **options):
    routes = {"/save": lambda request: build_html_response(markup)}
    return build_case(
        name,
        FORM,
        routes=routes,
        expected_texts=(expected_text,),
        hits=None,
        request_counts={"POST /save": 1},
        **options,
    )


def build_socket_page(message, on_message=""):
    return f"""<button disabled onclick="hit(); socket.send({message})">Save</button><script>
      const socket = new WebSocket(`ws://${{location.host}}/ws`);
      socket.onopen = () => $('button').disabled = false;
      socket.onmessage = ({{ data }}) => {{ {on_message} }}</script>"""


CASES = [
    *(
        build_response_body_case(name, json.dumps(body), "application/json", "Locked")
        for name, body in ERROR_BODIES.items()
    ),
    build_response_body_case("an error in plain text", "Error: Locked", "text/plain", "Locked"),
    build_response_body_case(
        "a sign-in form", "<form><input name=user><input type=password></form>", "text/html", "sign-in"
    ),
    build_case(
        "failure in plain text", build_reveal_page("Could not save your changes"), expected_texts=("Could not save",)
    ),
    build_case("failure in a status region", build_page("say('Saving failed')"), expected_texts=("Saving failed",)),
    build_case(
        "red text", build_page("say('Pick a later date', null).style.color = '#c00'"), expected_texts=("later date",)
    ),
    build_case(
        "error dialog",
        build_dialog_page("<h2>Oops</h2><p>Could not save.</p><button>OK</button>"),
        expected_texts=("Could not save",),
    ),
    build_case(
        "field outlined by a class",
        build_page("$('input').className = 'is-invalid'", "<label>Name <input></label>")
        + "<style>.is-invalid { border-color: red }</style>",
        expected_texts=("Name",),
    ),
    build_case(
        "error over a socket", build_socket_page("JSON.stringify({ error: 'Locked' })"), expected_texts=("Locked",)
    ),
    build_case(
        "error message after a socket response",
        build_socket_page("1", "setTimeout(say, 300, 'Title is required', 'alert')"),
        verdict="unconfirmed",
        expected_texts=("Title is required",),
    ),
    build_returned_page_case(
        "form returned with a plain error message", "<p>Name is required.</p>" + FORM, "Name is required"
    ),
    build_returned_page_case(
        "error page with status 200", "<h1>Something went wrong</h1>", "went wrong", verdict="unconfirmed"
    ),
    build_success_case("status that mentions errors", build_page("say('Error report sent')")),
    build_success_case(
        "row about a failure", build_reveal_page("<table><tr><td>Build 7<td style='color:red'>Failed</table>")
    ),
    build_success_case("red amount", build_page("say('-12.50', null).style.color = '#c00'")),
    build_success_case(
        "confirmation dialog with a warning",
        build_dialog_page("<p class=text-danger>This cannot be undone.</p><button>Delete</button>"),
    ),
    build_success_case(
        "form that opens with its rules", build_reveal_page("<p>A name is required</p><label>Name <input></label>")
    ),
    build_success_case(
        "deletion message in red",
        build_page("post('/ok').then(() => say('Item deleted', 'alert').className = 'danger')"),
    ),
    build_success_case(
        "note about a failure",
        build_page("say($('input').value, null)", "<input aria-label=Note value='Build failed'>"),
    ),
    build_success_case(
        "record with a failed status",
        build_page("post('/save')"),
        routes={"/save": lambda request: {"id": 7, "status": "failed", "code": 404}},
    ),
]
