"""The target is covered, hidden or otherwise cannot receive pointer events."""

from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, act, button, click, fill
from tests.cases.case import Case

build_case = partial(Case, "unreachable", action=click(SAVE_BUTTON), verdict="blocked", hits=[])

BUTTON = """<button onclick="hit('save'); say('Saved')">Save</button>"""
OVERLAY = """<div id="cover" onclick="hit('cover')" style="position:fixed; inset:0"></div>"""
HIDE_OVERLAY_SCRIPT = "<script>cover.hidden = true</script>"
FIXED_HEADER = """<header onclick="hit('header')" style="position:fixed; inset:0 0 auto; height:120px; background:#eee">
  Acme header</header>"""

CASES = [
    build_case("transparent overlay", BUTTON + OVERLAY),
    build_case(
        "overlay added after the snapshot", BUTTON + OVERLAY + HIDE_OVERLAY_SCRIPT, after_lookup="cover.hidden = false"
    ),
    build_case(
        "consent banner",
        BUTTON
        + """<div role="dialog" aria-label="Cookies" style="position:fixed; inset:0; background:#fff">
          We use cookies <button onclick="hit('accept')">Accept all</button></div>""",
        expected_texts=("Cookies", "Accept all"),
    ),
    build_case(
        "sticky header that covers the target at any scroll position",
        BUTTON + FIXED_HEADER,
        expected_texts=("Acme header",),
    ),
    build_case(
        "sticky header that scrolling avoids",
        f"""{FIXED_HEADER}<div style="height:1500px"></div>{BUTTON}<div style="height:1500px"></div>""",
        after_lookup="scrollTo(0, 1480)",
        verdict="landed",
        hits=["save"],
    ),
    build_case(
        "overlay that appears on pointermove",
        BUTTON
        + OVERLAY
        + HIDE_OVERLAY_SCRIPT
        + "<script>$('button').onpointermove = () => cover.hidden = false</script>",
    ),
    build_case("inert", f"<main>{BUTTON}</main>", after_lookup="$('main').inert = true"),
    build_case(
        "behind a modal dialog",
        BUTTON + """<dialog aria-label="Session ending"><button>Stay</button></dialog>""",
        after_lookup="$('dialog').showModal()",
        expected_texts=("Session ending",),
    ),
    build_case("pointer-events none", BUTTON + "<style>button { pointer-events: none }</style>"),
    build_case("hidden after the snapshot", BUTTON, after_lookup="$('button').style.visibility = 'hidden'"),
    build_case(
        "positioned outside the viewport", BUTTON, after_lookup="$('button').style = 'position:fixed; left:-500px'"
    ),
    *(
        build_case(
            f"overlay over a {kind} frame",
            f"""<iframe src="{origin}/frame"></iframe>{OVERLAY}""",
            action=click(button("Save", frames=("iframe",))),
            pages={"/frame": BUTTON},
            check_path="/frame",
        )
        for kind, origin in {"same-origin": "", "cross-origin": "{other}"}.items()
    ),
    build_case(
        "target that moves away",
        BUTTON
        + """<script>$('button').onpointermove = ({ target: { style } }) =>
          style.marginLeft = style.marginLeft ? '' : '400px'</script>""",
    ),
    build_case(
        "double click under an overlay",
        f"""<button ondblclick="hit(); say('Saved')">Save</button>{OVERLAY}""",
        action=act("double_click", SAVE_BUTTON),
    ),
    build_case(
        "field under an overlay",
        f"""<label>Name <input oninput="hit()"></label>{OVERLAY}""",
        action=fill(NAME_FIELD, "Ada"),
    ),
    build_case(
        "overlay that lets the pointer through",
        BUTTON + OVERLAY + "<style>#cover { pointer-events: none }</style>",
        verdict="landed",
        hits=["save"],
    ),
    build_case(
        "far down a scrolling panel",
        f"""<div style="height:200px; overflow:auto"><div style="height:3000px"></div>{BUTTON}</div>""",
        verdict="landed",
        hits=["save"],
    ),
]
