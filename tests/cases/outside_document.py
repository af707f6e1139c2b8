"""The target or the effect is outside the main document: in a frame, shadow root, tab, file or native dialog."""

from dataclasses import replace
from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, act, button, click, fill, link, text_target, textbox
from tests.cases.case import UPLOAD_NAME, UPLOAD_TEXT, Case

build_case = partial(Case, "outside document", action=click(SAVE_BUTTON), verdict="landed")

BUTTON = """<button onclick="hit(); say('Draft stored')">Save</button>"""
ORIGINS = {"same-origin": "", "cross-origin": "{other}"}
CLICK_SAVE_IN_FRAME = click(button("Save", frames=("iframe",)))
READ_FILE_JS = "files[0].text().then(hit)"
CONFIRM_SCRIPT = "confirm('Really?') ? post('/ok') : say('Kept')"
BEFOREUNLOAD_PAGE = """<a href="/thanks">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>"""


def build_button(script):
    return f"""<button onclick="{script}">Save</button>"""


def build_shadow_host(mode, inner_html, script=""):
    return f"""<span id="host" style="display:inline-block"></span><script>
      const root = host.attachShadow({{ mode: '{mode}' }}); root.innerHTML = `{inner_html}`; {script}</script>"""


def generate_frame_cases(kind, origin):
    build_frame_case = partial(
        build_case, page=f"""<iframe src="{origin}/frame"></iframe>""", action=CLICK_SAVE_IN_FRAME, check_path="/frame"
    )
    yield build_frame_case(f"{kind} frame", pages={"/frame": BUTTON}, expected_texts=("Draft stored",), hits=["hit"])
    yield build_frame_case(
        f"field in a {kind} frame",
        pages={"/frame": "<label>Name <input></label>"},
        action=fill(textbox("Name", frames=("iframe",)), "Ada"),
        postcondition="$('input').value === 'Ada'",
    )
    yield build_frame_case(
        f"dead in a {kind} frame", pages={"/frame": build_button("hit()")}, verdict="no_effect", hits=["hit"]
    )
    yield build_frame_case(
        f"write fails in a {kind} frame",
        pages={"/frame": build_button("say('Saved'); post('/status/500')")},
        verdict="unconfirmed",
        request_counts={"POST /status/500": 1},
    )


def generate_shadow_cases(mode):
    yield build_case(
        f"{mode} shadow root",
        build_shadow_host(
            mode, "<button>Save</button>", "root.firstChild.onclick = () => { hit(); root.append('Draft stored') }"
        ),
        action=click(button("Save", "#host")),
        expected_texts=("Draft stored",),
        hits=["hit"],
    )
    yield build_case(
        f"field in a shadow root that is {mode}",
        build_shadow_host(mode, "<input aria-label=Name>"),
        action=fill(textbox("Name", "input" if mode == "open" else "#host"), "Ada"),
        postcondition="root.firstChild.value === 'Ada'",
    )


CASES = [
    *(frame_case for kind, origin in ORIGINS.items() for frame_case in generate_frame_cases(kind, origin)),
    *(shadow_case for mode in ("open", "closed") for shadow_case in generate_shadow_cases(mode)),
    replace(
        next(iter(generate_shadow_cases("open"))),
        name="declarative shadow root",
        page="""<div id=host><template shadowrootmode=open>
          <button onclick="hit(); this.after('Draft stored')">Save</button></template></div>""",
    ),
    build_case(
        "frame in a frame",
        """<iframe src="{other}/outer" width="500" height="300"></iframe>""",
        pages={"/outer": """<p>Outer</p><iframe src="/frame"></iframe>""", "/frame": BUTTON},
        action=click(button("Save", frames=("iframe", "iframe"))),
        check_path="/frame",
        hits=["hit"],
    ),
    build_case(
        "frame posts a message to its parent",
        """<iframe src="{other}/frame"></iframe><script>onmessage = () => { hit(); say('Card added') }</script>""",
        pages={"/frame": build_button("parent.postMessage('done', '*')")},
        action=CLICK_SAVE_IN_FRAME,
        expected_texts=("Card added",),
        hits=["hit"],
    ),
    build_case(
        "link into a frame",
        """<a href="/thanks" target="side">Open</a><iframe name="side"></iframe>""",
        action=click(link("Open")),
        request_counts={"GET /thanks": 1},
    ),
    build_case(
        "link to a new tab",
        """<a href="/thanks" target="_blank">Open</a>""",
        action=click(link("Open")),
        expected_texts=("/thanks",),
        request_counts={"GET /thanks": 1},
    ),
    build_case(
        "window.open",
        build_button("window.open('/thanks')"),
        expected_texts=("/thanks",),
        request_counts={"GET /thanks": 1},
    ),
    build_case(
        "download", """<a href="/download?text=1,2">Export</a>""", action=click(link("Export")), download_text="1,2"
    ),
    build_case(
        "download made by the page",
        build_button("hit(); $('a').href = window.URL.createObjectURL(new Blob(['3,4'])); $('a').click()")
        + """<a download="made.csv" hidden></a>""",
        hits=["hit"],
        download_text="3,4",
    ),
    build_case(
        "download in response to a form",
        """<form method="post" action="/download?text=5,6"><button>Save</button></form>""",
        request_counts={"POST /download": 1},
        download_text="5,6",
    ),
    build_case(
        "file input",
        f"""<input type="file" aria-label="Attachment" onchange="{READ_FILE_JS}">""",
        action=act("upload", text_target("Attachment", "input"), value=UPLOAD_NAME),
        hits=[UPLOAD_TEXT],
    ),
    build_case(
        "upload through a file chooser",
        f"""<input type="file" hidden onchange="{READ_FILE_JS}"><button onclick="$('input').click()">Attach</button>""",
        action=act("upload", button("Attach"), value=UPLOAD_NAME),
        hits=[UPLOAD_TEXT],
    ),
    build_case(
        "click opens a file chooser",
        """<input type="file" hidden onclick="hit()">""" + build_button("$('input').click()"),
        expected_texts=("upload",),
        hits=["hit"],
    ),
    build_case("alert", build_button("alert('Draft stored'); hit()"), expected_texts=("Draft stored",), hits=["hit"]),
    build_case(
        "confirm accepted",
        build_button(CONFIRM_SCRIPT),
        setup_actions=(click(SAVE_BUTTON),),
        action=act("dialog", value="accept"),
        request_counts={"POST /ok": 1},
    ),
    build_case(
        "confirm dismissed",
        build_button(CONFIRM_SCRIPT),
        setup_actions=(click(SAVE_BUTTON),),
        action=act("dialog", value="dismiss"),
        postcondition="$('p')",
        request_counts={"POST /ok": 0},
    ),
    build_case(
        "deferred confirm",
        build_button(f"setTimeout(() => {CONFIRM_SCRIPT}, 300)"),
        setup_actions=(click(SAVE_BUTTON),),
        action=act("dialog", value="accept"),
        request_counts={"POST /ok": 1},
    ),
    build_case(
        "confirm accepted and the write fails",
        build_button("confirm('Really?') && post('/status/500')"),
        setup_actions=(click(SAVE_BUTTON),),
        action=act("dialog", value="accept"),
        verdict="unconfirmed",
        request_counts={"POST /status/500": 1},
    ),
    build_case(
        "prompt",
        build_button("hit(prompt('Title?')); say('Renamed')"),
        setup_actions=(click(SAVE_BUTTON),),
        action=act("dialog", value="accept:Plan: B"),
        hits=["Plan: B"],
    ),
    build_case(
        "beforeunload",
        BEFOREUNLOAD_PAGE,
        setup_actions=(click(link("Leave")),),
        action=act("dialog", value="accept"),
        request_counts={"GET /thanks": 1},
    ),
    build_case(
        "Enter submits a search",
        """<form action="/thanks"><label>Name <input name="q" value="Ada"></label></form>""",
        action=act("press", NAME_FIELD, value="Enter"),
        expected_texts=("/thanks",),
        request_counts={"GET /thanks": 1},
    ),
]
