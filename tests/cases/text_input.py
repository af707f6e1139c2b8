"""Unicode, multiline and very long text."""

import json
from functools import partial

from tests.cases.actions import SAVE_BUTTON, act, button, click, fill, textbox
from tests.cases.case import Case

build_case = partial(Case, "text input", verdict="landed")

NOTES_FIELD = textbox("Notes", "textarea")
PAGE = """<textarea aria-label="Notes"></textarea>"""
TEXTS = {
    "accents": "Zoë Ångström, São Tomé",
    "combining marks": "Zoe\u0308 Vie\u0323\u0302t",
    "CJK": "東京都 渋谷区 한국어",
    "emoji": "Ship it 🚀 👩‍👩‍👧",
    "right-to-left": "שלום עולם مرحبا",
    "line breaks": "first\n\n  indented\nlast\n",
    "quotes and markup": """<b>"it's"</b> \\n ${x} & 100%""",
    "text that looks like JSON": '["a", 1]',
    "100 kB": "All work and no play. " * 4600,
}


def build_value_check(text):
    return f"$('textarea').value === {json.dumps(text)}"


CASES = [
    *(
        build_case(name, PAGE, fill(NOTES_FIELD, text), postcondition=build_value_check(text))
        for name, text in TEXTS.items()
    ),
    build_case(
        "typed key by key",
        PAGE,
        act("type", NOTES_FIELD, value="Zoë 東京 🚀"),
        postcondition=build_value_check("Zoë 東京 🚀"),
    ),
    build_case(
        "line breaks in an editor",
        """<div contenteditable role="textbox" aria-label="Body" style="min-height:40px"></div>""",
        fill(textbox("Body", "div"), "first\nsecond"),
        postcondition="$('div').innerText.trim() === 'first\\nsecond'",
    ),
    build_case(
        "button named in another script",
        """<button dir="rtl" onclick="hit(); say('保存しました')">حفظ</button>""",
        click(button("حفظ")),
        expected_texts=("保存しました",),
        hits=["hit"],
    ),
    build_case(
        "lone surrogate in the page",
        r"""<button onclick="hit(); say('Stored \udc00 too')">Save</button><script>say('Cut \ud83d here')</script>""",
        click(SAVE_BUTTON),
        expected_texts=("Stored",),
        hits=["hit"],
    ),
    build_case(
        "a correction in a field that the server marked",
        """<p id="why">Required</p><label>Name <input aria-invalid="true" aria-describedby="why"></label>""",
        fill(textbox("Name"), "Ada"),
        postcondition="$('input').value === 'Ada'",
    ),
]
