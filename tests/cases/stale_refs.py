"""The element of a ref was removed or changed its meaning after the snapshot."""

from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, act, button, click, fill
from tests.cases.case import Case

build_case = partial(Case, "stale ref", action=click(SAVE_BUTTON), verdict="blocked", hits=[])

BUTTON = """<button onclick="hit(textContent); say('Done')">Save</button>"""
ROWS = """<table onclick="hit(event.target.closest('tr').cells[0].textContent); say('Deleted')">
  <tr><td>Ada</td><td><button id="first">Delete</button></td></tr>
  <tr><td>Grace</td><td><button>Delete</button></td></tr></table>"""
DELETE_ADA = click(button("Delete", "#first", row="Ada"))

CASES = [
    build_case(
        "row deleted and its node reused",
        ROWS,
        action=DELETE_ADA,
        after_lookup="$('td').textContent = 'Grace'; $('table').deleteRow(1)",
        expected_texts=("Grace",),
    ),
    build_case(
        "reused row that differs only in its field",
        """<table><tr><td><input aria-label="Name" value="Ada"></td>
        <td><button onclick="hit(); say('Saved')">Save</button></td></tr></table>""",
        after_lookup="$('input').value = 'Grace'",
    ),
    build_case(
        "row whose field was filled in",
        """<table><tr><td><input aria-label="Name" value="Ada"></td>
        <td><button onclick="hit(); say('Saved')">Save</button></td></tr></table>""",
        setup_actions=(click(NAME_FIELD),),
        after_lookup=act("type", value="m"),
        verdict="landed",
        hits=["hit"],
    ),
    build_case("row deleted", ROWS, action=DELETE_ADA, after_lookup="$('table').deleteRow(0)"),
    build_case(
        "list item reused",
        """<ul><li><span>Ada</span> <button id="first" onclick="hit(); say('Deleted')">Delete</button></li>
        <li><span>Grace</span> <button>Delete</button></li></ul>""",
        action=DELETE_ADA,
        after_lookup="$('span').textContent = 'Edsger'",
    ),
    build_case(
        "row moved with its node",
        ROWS,
        action=DELETE_ADA,
        after_lookup="$('tbody').append($('tr'))",
        verdict="landed",
        hits=["Ada"],
    ),
    build_case(
        "button relabelled", BUTTON, after_lookup="$('button').textContent = 'Delete'", expected_texts=("Delete",)
    ),
    build_case(
        "label grew",
        BUTTON,
        after_lookup="$('button').textContent = 'Save and delete'",
        expected_texts=("Save and delete",),
    ),
    build_case(
        "relabelled on pointermove",
        BUTTON + "<script>$('button').onpointermove = ({ target }) => target.textContent = 'Delete'</script>",
    ),
    build_case("button removed", BUTTON, after_lookup="$('button').remove()"),
    build_case(
        "dialog reused for another question",
        f"""<div role="dialog" aria-label="Edit profile">{BUTTON}</div>""",
        after_lookup="$('div').ariaLabel = 'Close account'",
    ),
    build_case(
        "dialog reused with the same title",
        f"""<div role="dialog" aria-label="Confirm"><p>Delete Ada?</p>{BUTTON}</div>""",
        after_lookup="$('p').textContent = 'Delete Grace?'",
    ),
    build_case(
        "card reused",
        f"<section><h3>Ada</h3>{BUTTON}</section><section><h3>Grace</h3></section>",
        after_lookup="$('h3').textContent = 'Edsger'",
    ),
    build_case(
        "view reused for another record",
        f"<h1>Ada</h1>{BUTTON}",
        after_lookup="location.hash = '/users/2'; $('h1').textContent = 'Grace'",
    ),
    build_case(
        "heading whose count changes",
        f"<h1>3 drafts</h1>{BUTTON}",
        after_lookup="$('h1').textContent = '4 drafts'",
        verdict="landed",
        hits=["Save"],
    ),
    build_case(
        "field relabelled",
        """<label><span>Name</span> <input oninput="hit()"></label>""",
        action=fill(NAME_FIELD, "Ada"),
        after_lookup="$('span').textContent = 'Card number'",
    ),
    build_case(
        "ref from an earlier page",
        BUTTON,
        pages={"/next": BUTTON},
        after_lookup=act("navigate", value="/next"),
        check_path="/next",
    ),
    build_case(
        "ref from another tab",
        BUTTON,
        pages={"/next": BUTTON},
        after_lookup=act("new_tab", value="/next"),
        check_path="/next",
    ),
]
