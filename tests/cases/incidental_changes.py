"""Actions that cause an incidental change, but not their intended effect."""

from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, Target, act, click, link, text_target
from tests.cases.case import Case

build_case = partial(Case, "incidental change", action=click(SAVE_BUTTON), verdict="no_effect", hits=["hit"])

DRAFT_PARAGRAPH = """<p id="out">Draft</p>"""
TALL_SPACER = """<div style="height:3000px"></div>"""


def build_page(on_click, extra_html=""):
    return f"""<button onclick="hit(); {on_click}">Save</button>{extra_html}"""


CASES = [
    build_case("transparent text added", build_page("say('Saved').style.opacity = 0")),
    build_case(
        "only a pressed style",
        build_page(
            "className = 'clicked'; style.transform = 'scale(.98)'", "<style>.clicked { outline: solid }</style>"
        ),
    ),
    build_case("display set on a visible element", build_page("out.style.display = 'block'", DRAFT_PARAGRAPH)),
    build_case(
        "infinite icon animation",
        build_page(
            "say('').animate({ rotate: '1turn' }, { duration: 900, iterations: 1 / 0 })",
            "<style>p { height: 20px }</style>",
        ),
    ),
    build_case(
        "re-render with new keys",
        build_page("out.innerHTML = '<p data-key=2>Draft</p>'", "<div id=out><p data-key=1>Draft</p></div>"),
    ),
    build_case(
        "event sent to the site's own tracker",
        build_page("post('/track', { event: 'click' })"),
        request_counts={"POST /track": 1},
    ),
    build_case(
        "href is #! on a scrolled page",
        TALL_SPACER + """<a href="#!" onclick="hit()">Save</a>""",
        action=click(link("Save")),
    ),
    build_case(
        "page that scrolls by itself",
        build_page("", TALL_SPACER + "<script>setInterval(() => scrollBy(0, 0.5), 30)</script>"),
    ),
    build_case(
        "unrelated image that fails to load",
        build_page("", DRAFT_PARAGRAPH),
        after_lookup="Object.assign(new Image(), { onerror: () => out.append('!'), src: '/slow?seconds=0.3' }).alt",
    ),
    build_case(
        "frame that keeps sending messages",
        build_page("", DRAFT_PARAGRAPH)
        + """<iframe srcdoc="<script>setInterval(() => parent.postMessage(1, '*'), 250)</script>"></iframe>
        <script>onmessage = () => out.textContent = Date.now()</script>""",
    ),
    build_case(
        "page that is still rendering",
        build_page("", DRAFT_PARAGRAPH),
        after_lookup="""out.append('.'); const tick = () => hits.length ? say('Toolbar') : setTimeout(tick); tick()""",
    ),
    build_case(
        "read that fails", build_page("fetch('/status/500')"), expected_texts=("read /status/500 answered 500",)
    ),
    build_case(
        "overlay that appears between mousedown and mouseup",
        """<button onmousedown="$('p').hidden = false" onclick="hit()">Save</button>
        <p hidden style="position:fixed; inset:0; margin:0">Subscribe</p>""",
        hits=[],
    ),
    build_case(
        "drag that snaps back",
        """<p style="position:relative; user-select:none" onpointerdown="setPointerCapture(event.pointerId)"
        onpointermove="if (event.buttons) style.left = '9px'" onpointerup="hit(); style.left = 0">Card</p>""",
        action=act("drag", text_target("Card", "p"), value="80,0"),
    ),
    build_case(
        "keys erased with a hint",
        """<label>Name <input oninput="hit(); value = ''; say('Digits only')"></label>""",
        action=act("type", NAME_FIELD, value="x"),
        verdict="rejected",
    ),
    build_case(
        "checkbox reverted with a hint",
        """<label><input type="checkbox" onclick="hit(); say('Pro plan only'); return false"> Agree</label>""",
        action=click(Target("checkbox", "Agree", "input")),
        verdict="rejected",
    ),
    build_case(
        "option that is only highlighted",
        """<input role="combobox" aria-label="Plan" aria-expanded="true">
        <div role="option" onmouseover="ariaSelected = true" onclick="hit()">Team</div>""",
        action=click(Target("option", "Team", "div")),
    ),
]
