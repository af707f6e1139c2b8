"""The page or the server explicitly rejects the action."""

from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, act, click, fill, link
from tests.cases.case import Case
from tests.kit.http import build_html_response

build_case = partial(Case, "rejection", action=click(SAVE_BUTTON), verdict="rejected")

NAME_TAKEN_PAGE = """<p role="alert" id="why">That name is taken</p>
  <form method="post" action="/save">
    <label>Name <input name="name" value="Ada" aria-invalid="true" aria-describedby="why"></label><button>Save</button>
  </form>"""


def build_form(action, field='value="Ada"'):
    return f"""<form method="post" action="{action}">
      <label>Name <input name="name" {field}></label><button>Save</button></form>"""


def build_button(script):
    return f"""<button onclick="{script}">Save</button>"""


CASES = [
    build_case(
        "error body whose flag is a string",
        """<button onclick="post('/flag').then(() => say('Saved'))">Save</button>""",
        routes={"POST /flag": lambda request: {"success": "false"}},
        request_counts={"POST /flag": 1},
    ),
    build_case(
        "plain failure in German",
        """<button onclick="hit(); say('Speichern fehlgeschlagen', '')">Save</button>""",
        hits=["hit"],
    ),
    build_case(
        "required field is empty",
        build_form("/ok", 'required oninvalid="hit()"'),
        expected_texts=("Name",),
        hits=["hit"],
        request_counts={"POST *": 0},
    ),
    build_case(
        "Enter in a field that breaks its pattern",
        build_form("/ok", 'value="Ada" pattern="[0-9]+" oninvalid="hit()"'),
        action=act("press", NAME_FIELD, value="Enter"),
        hits=["hit"],
        request_counts={"POST *": 0},
    ),
    build_case(
        "custom validity",
        build_form("/ok", 'oninvalid="hit()"') + "<script>$('input').setCustomValidity('Use your legal name')</script>",
        expected_texts=("Use your legal name",),
        hits=["hit"],
        request_counts={"POST *": 0},
    ),
    build_case(
        "scripted validation in an alert region",
        build_button("hit(); say('Name is required', 'alert')"),
        expected_texts=("Name is required",),
        hits=["hit"],
    ),
    build_case(
        "scripted validation marks the field",
        """<label>Name <input aria-describedby="why"></label><span id="why"></span>"""
        + build_button("hit(); $('input').ariaInvalid = true; why.textContent = 'Zu kurz'"),
        expected_texts=("Zu kurz",),
        hits=["hit"],
    ),
    build_case(
        "scripted validation in an error style",
        """<span class="error-message" style="color:red" hidden>Enter a valid name</span>"""
        + build_button("hit(); $('span').hidden = false"),
        expected_texts=("Enter a valid name",),
        hits=["hit"],
    ),
    build_case(
        "same error message a second time",
        """<p role="alert">Name is required</p>"""
        + build_button("hit(); $('p').remove(); say('Name is required', 'alert')"),
        verdict={"rejected", "no_effect"},
        hits=["hit"],
    ),
    *(
        build_case(
            f"{method} with status {code}",
            build_button(f"post('/status/{code}?message=Not allowed today', {{}}, '{method}')"),
            expected_texts=(str(code), "Not allowed today"),
            request_counts={f"{method} /status/{code}": 1},
        )
        for method, code in (("POST", 422), ("PUT", 409), ("DELETE", 403), ("PATCH", 401))
    ),
    build_case(
        "optimistic Saved and then a 400",
        build_button("say('Saved'); post('/status/400')"),
        expected_texts=("400",),
        request_counts={"POST /status/400": 1},
    ),
    build_case(
        "XMLHttpRequest with status 404",
        build_button("const x = new XMLHttpRequest(); x.open('POST', '/status/404'); x.send()"),
        expected_texts=("404",),
        request_counts={"POST /status/404": 1},
    ),
    build_case(
        "200 with an error body",
        build_button("post('/error-body')"),
        expected_texts=("Quota exceeded",),
        request_counts={"POST /error-body": 1},
    ),
    build_case(
        "200 with success false",
        build_button("post('/save').then(() => say('Saved'))"),
        routes={"/save": lambda request: {"success": False, "message": "Card declined"}},
        expected_texts=("Card declined",),
        request_counts={"POST /save": 1},
    ),
    build_case(
        "GraphQL errors",
        build_button("post('/graphql-errors', { query: 'mutation Rename { rename { id } }' })"),
        expected_texts=("Title is taken",),
        request_counts={"POST /graphql-errors": 1},
    ),
    *(
        build_case(
            f"form returned with errors as {code}",
            build_form("/save"),
            routes={"/save": lambda request, code=code: build_html_response(NAME_TAKEN_PAGE, status=code)},
            expected_texts=("That name is taken",),
            request_counts={"POST /save": 1},
        )
        for code in (200, 422)
    ),
    build_case(
        "form redirected to sign-in",
        build_form("/redirect?to=/sign-in"),
        request_counts={"POST /redirect": 1, "GET /sign-in": 1},
    ),
    build_case(
        "request redirected to sign-in",
        build_button("post('/redirect?to=/sign-in').then(() => say('Saved'))"),
        request_counts={"POST /redirect": 1, "GET /sign-in": 1},
    ),
    build_case(
        "link to a missing page",
        """<a href="/missing">Report</a>""",
        action=click(link("Report")),
        expected_texts=("404",),
        request_counts={"GET /missing": 1},
    ),
    build_case(
        "autosave with status 422",
        """<label>Name <input onchange="post('/status/422?message=Name is taken')"></label>""",
        action=fill(NAME_FIELD, "Ada"),
        expected_texts=("Name is taken",),
        request_counts={"POST /status/422": 1},
    ),
]
