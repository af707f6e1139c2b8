"""Real effects that add no text to the page."""

from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, Target, act, click, fill, link, text_target
from tests.cases.case import Case

build_case = partial(Case, "non-text effect", action=click(SAVE_BUTTON), verdict="landed")

TALL_SPACER = """<div style="height:4000px"></div><h2 id="end">End</h2>"""


def build_button(script):
    return f"""<button onclick="{script}">Save</button>"""


CASES = [
    build_case(
        "only a write",
        build_button("post('/ok')"),
        expected_texts=("POST", "/ok", "200"),
        request_counts={"POST /ok": 1},
    ),
    build_case(
        "only a write with status 204",
        build_button("post('/status/204', {}, 'DELETE')"),
        request_counts={"DELETE /status/204": 1},
    ),
    build_case(
        "only a write whose body has empty errors",
        build_button("post('/save')"),
        routes={"/save": lambda request: {"id": 7, "error": None, "errors": []}},
        request_counts={"POST /save": 1},
    ),
    build_case(
        "only a GraphQL mutation",
        build_button("post('/graphql', { query: 'mutation Rename { rename { id } }' })"),
        request_counts={"POST /graphql": 1},
    ),
    build_case(
        "only local storage", build_button("localStorage.setItem('draft', 1)"), postcondition="localStorage.draft"
    ),
    build_case("only session storage", build_button("sessionStorage.draft = 1"), postcondition="sessionStorage.draft"),
    build_case(
        "only a cookie",
        build_button("document.cookie = `draft${location.port}=1; max-age=20`"),
        postcondition="document.cookie.includes(`draft${location.port}`)",
    ),
    build_case(
        "only IndexedDB",
        """<script>const opening = indexedDB.open('drafts');
        opening.onupgradeneeded = () => opening.result.createObjectStore('all');
        opening.onsuccess = () => $('button').disabled = false;
        const save = () => opening.result.transaction('all', 'readwrite').objectStore('all').put('text', 1)</script>
        <button disabled onclick="save().onsuccess = () => hit()">Save</button>""",
        hits=["hit"],
    ),
    build_case(
        "only the clipboard", build_button("navigator.clipboard.writeText('code').then(() => hit())"), hits=["hit"]
    ),
    build_case(
        "only a class that restyles the page",
        "<style>.dark { background: #111 }</style>" + build_button("document.body.classList.add('dark')"),
        postcondition="$('.dark')",
    ),
    build_case(
        "only a canvas",
        "<canvas></canvas>" + build_button("$('canvas').getContext('2d').fillRect(0, 0, 50, 50)"),
        postcondition="$('canvas').getContext('2d').getImageData(1, 1, 1, 1).data[3]",
    ),
    build_case(
        "only an ARIA state",
        """<button aria-pressed="false" onclick="ariaPressed = true">Save</button>""",
        expected_texts=("pressed",),
        postcondition="$('button').ariaPressed === 'true'",
    ),
    build_case(
        "only another field's value",
        "<label>Code <input></label>" + build_button("$('input').value = 'X-42'"),
        expected_texts=("X-42",),
        postcondition="$('input').value === 'X-42'",
    ),
    build_case("only a scroll", build_button("window.scrollTo(0, 900)") + TALL_SPACER, postcondition="scrollY === 900"),
    build_case(
        "link to an anchor",
        """<a href="#end">Jump</a>""" + TALL_SPACER,
        action=click(link("Jump")),
        postcondition="scrollY",
    ),
    build_case(
        "scroll to the bottom", TALL_SPACER, action=act("scroll", value="bottom"), postcondition="scrollY > 3000"
    ),
    build_case(
        "only focus into a field",
        "<label>Name <input></label>" + build_button("$('input').focus()"),
        postcondition="document.activeElement === $('input')",
    ),
    build_case(
        "click into a field",
        "<label>Name <input></label>",
        action=click(NAME_FIELD),
        postcondition="document.activeElement === $('input')",
    ),
    build_case(
        "only the URL",
        build_button("history.pushState(null, '', '/drafts/7')"),
        expected_texts=("/drafts/7",),
        postcondition="location.pathname === '/drafts/7'",
    ),
    build_case("only a removal", "<p>Draft</p>" + build_button("$('p').remove()"), postcondition="!$('p')"),
    build_case(
        "only the order of rows",
        "<ul><li>Grace<li>Ada</ul>" + build_button("$('ul').append($('li'))"),
        postcondition="$('li').textContent === 'Ada'",
    ),
    build_case(
        "details opened",
        "<details><summary>More</summary>Fine print</details>",
        action=click(text_target("More", "summary")),
        postcondition="$('details').open",
    ),
    build_case(
        "popover opened with no script",
        """<button popovertarget="tip">Save</button><p id="tip" popover>Pick a folder</p>""",
        expected_texts=("Pick a folder",),
        postcondition="$(':popover-open')",
    ),
    build_case(
        "checkbox already checked",
        """<label><input type="checkbox" checked onclick="hit()"> Agree</label>""",
        action=fill(Target("checkbox", "Agree", "input"), "true"),
        hits=[],
        postcondition="$('input').checked",
    ),
    build_case(
        "value already there",
        """<label>Name <input value="Ada"></label>""",
        action=fill(NAME_FIELD, "Ada"),
        postcondition="$('input').value === 'Ada'",
    ),
    build_case(
        "click on the tab that is already selected",
        """<div role="tablist"><button role="tab" aria-selected="true">Details</button></div>""",
        action=click(Target("tab", "Details", "button")),
        postcondition="$('button').ariaSelected === 'true'",
    ),
]
