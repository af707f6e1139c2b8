"""Non-standard effects and controls, as widget libraries and older sites implement them."""

import asyncio
from functools import partial

from aiohttp import web

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, Target, act, click, fill, text_target, textbox
from tests.cases.case import Case

build_case = partial(Case, "custom control", action=click(SAVE_BUTTON), verdict="landed", hits=["hit"])

DIGIT_INPUT = "<input maxlength=1>"
DIGIT_INPUTS = (
    f"""<p oninput="event.target.nextSibling?.focus()"><input aria-label=Digit maxlength=1>{DIGIT_INPUT * 3}</p>"""
)
EXPECT_ALL_DIGITS = {"hits": None, "postcondition": "[...$('p').children].map(box => box.value).join('') === '4711'"}


def build_page(on_click, extra_html=""):
    return f"""<button onclick="hit(); {on_click}">Save</button>{extra_html}"""


async def send_delayed_script(request):
    await asyncio.sleep(0.9)
    return web.Response(text="say('Editor ready')", content_type="text/javascript")


CASES = [
    build_case("only the title", build_page("document.title = 'Starred'", "<title>Note</title>")),
    build_case("only a style sheet", build_page("out.textContent = 'body { color: blue }'", "<style id=out></style>")),
    build_case(
        "only a theme", build_page("$('html').setAttribute('theme', 'dark')", "<style>[theme] { color: blue }</style>")
    ),
    build_case("only a progress value", build_page("$('progress').value = 5", "<progress max=10 value=1></progress>")),
    build_case("only a selection", build_page("getSelection().selectAllChildren(out)", "<p id=out>Code 42</p>")),
    build_case(
        "only a scroll inside a list",
        build_page(
            "out.scrollTop = 50", "<div id=out style='height:30px; overflow:auto'><p style='height:300px'></div>"
        ),
    ),
    build_case(
        "only the last of many classes",
        build_page("for (const p of out.children) p.className = p.nextSibling ? 'seen' : 'off'")
        + f"<style>.off {{ display: none }}</style><div id=out>{'<p>Row</p>' * 40}</div>",
    ),
    build_case(
        "script added on demand",
        build_page("document.head.appendChild(document.createElement('script')).src = '/chunk.js'"),
        routes={"/chunk.js": send_delayed_script},
        expected_texts=("Editor ready",),
    ),
    build_case(
        "popup with the tooltip role",
        build_page(
            "out.style.display = ''", "<div id=out role=tooltip style='display:none'><p role=option>Madrid</div>"
        ),
        expected_texts=("Madrid",),
    ),
    build_case(
        "picker that opens on focus",
        """<label>Name <input readonly onfocus="hit(); say('March')"></label>""",
        action=click(NAME_FIELD),
        expected_texts=("March",),
    ),
    build_case(
        "switch whose native toggle is cancelled",
        """<input type="checkbox" role="switch" aria-checked="false" aria-label="Public"
        onclick="hit(); ariaChecked = true; return false">""",
        action=fill(Target("switch", "Public", "input"), "true"),
    ),
    build_case(
        "code editor that draws its text",
        """<div><div style="height:0; overflow:hidden">
        <textarea aria-label="Code" oninput="hit(); $('pre').textContent = value; value = ''"></textarea></div>
        <div class="gutter">1</div><pre style="min-height:40px">old</pre></div>""",
        action=fill(textbox("Code", "textarea"), "x = 1"),
        postcondition="$('pre').textContent === 'x = 1'",
    ),
    build_case(
        "code typed into a row of boxes",
        DIGIT_INPUTS,
        action=act("type", textbox("Digit"), value="4711"),
        **EXPECT_ALL_DIGITS,
    ),
    build_case(
        "code filled into a row of boxes", DIGIT_INPUTS, action=fill(textbox("Digit"), "4711"), **EXPECT_ALL_DIGITS
    ),
    build_case(
        "key for a slider's handle",
        """<div onmousedown="hit('pressed')">Level <span tabindex="0" onkeydown="hit(); say('4')"></span></div>""",
        action=act("press", text_target("Level", "div"), value="ArrowUp"),
    ),
    build_case(
        "list item with a delegated listener",
        """<ul onclick="hit(); say('Opened')"><li>Ada</li><li id="last">Grace</li></ul>""",
        action=click(Target("clickable", "Grace", "#last")),
    ),
    build_case(
        "SVG text",
        """<svg><text y="20" onclick="hit(); say('Opened')">Lyon</text></svg>""",
        action=click(Target("clickable", "Lyon", "text")),
    ),
    build_case(
        "icon button with a title",
        """<button title="Save" onclick="hit(); say('Stored')">&#xf0c7;</button>""",
    ),
    build_case(
        "field above its label",
        """<p>Tell us who you are.</p><div><input oninput="hit()"><div>Name</div></div>""",
        action=fill(NAME_FIELD, "Ada"),
    ),
]
