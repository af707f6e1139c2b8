"""Common form controls and widgets."""

from functools import partial

from tests.cases.actions import NAME_FIELD, Target, act, button, click, fill, fill_all, link, text_target, textbox
from tests.cases.case import Case

build_case = partial(Case, "widget", verdict="landed")

SUBSCRIBE_LABEL = text_target("Subscribe", "label")
CITY_COMBOBOX = Target("combobox", "City", "input")
DONE_REGION = Target("region", "Done", "section")
VOLUME_SLIDER = Target("slider", "Volume", "[aria-label=Volume]")

ARIA_SLIDER = """<div role="slider" aria-label="Volume" tabindex="0" aria-valuemin="0" aria-valuemax="10"
  aria-valuenow="2" style="width:200px; height:20px; background:gray"
  onkeydown="ariaValueNow = +ariaValueNow + /Right|Up/.test(event.key) - /Left|Down/.test(event.key)"></div>"""

VIRTUAL_LIST = """<section aria-label="Orders" tabindex="0" style="height:150px; overflow:auto" onscroll="draw()">
  <div style="height:30000px; position:relative" onclick="hit(event.target.textContent); say('Opened')"></div></section>
  <script>function draw() {
    const first = Math.floor($('section').scrollTop / 30);
    $('div').innerHTML = [0, 1, 2, 3, 4].map(n => first + n).map(n =>
      `<button style="position:absolute; top:${n * 30}px">Order ${n + 1}</button>`).join('');
  } draw()</script>"""


def build_value_case(name, attributes, value, expected_value=None, role="textbox"):
    return build_case(
        name,
        f"<label>Field <input {attributes}></label>",
        fill(Target(role, "Field", "input"), value),
        postcondition=f"$('input').value === '{value if expected_value is None else expected_value}'",
    )


CASES = [
    build_value_case("replaces a value", 'value="Grace"', "Ada"),
    build_value_case("clears a value", 'value="Grace"', ""),
    build_value_case(
        "phone mask",
        r"""oninput="value = value.replace(/\D/g, '').replace(/(\d{3})(\d{3})(\d{4})/, '($1) $2-$3')" """,
        "5551234567",
        "(555) 123-4567",
    ),
    build_value_case(
        "number format",
        """onchange="value = (+value).toLocaleString('en', { minimumFractionDigits: 2 })" """,
        "1234.5",
        "1,234.50",
    ),
    build_value_case("upper-cased code", 'oninput="value = value.toUpperCase()"', "ab12", "AB12"),
    build_value_case("number", 'type="number"', "42", role="spinbutton"),
    build_value_case("date", 'type="date"', "2027-03-14", role=None),
    build_value_case("time", 'type="time"', "13:45", role=None),
    build_value_case("native slider", 'type="range"', "73", role="slider"),
    build_case(
        "field that requires trusted input",
        """<label>Name <input oninput="if (!event.isTrusted) value = ''"></label>""",
        fill(NAME_FIELD, "Ada"),
        postcondition="$('input').value === 'Ada'",
    ),
    build_case(
        "field labelled only by position",
        "<table><tr><td>Name</td><td><input></td></tr></table>",
        fill(NAME_FIELD, "Ada"),
        postcondition="$('input').value === 'Ada'",
    ),
    build_case(
        "select",
        """<select aria-label="Plan"><option>Free<option value="2">Team plus<option value="3">Team</select>""",
        fill(Target("combobox", "Plan", "select"), "Team"),
        postcondition="$('select').value === '3'",
    ),
    build_case(
        "multiple select",
        """<select aria-label="Tags" multiple><option>red<option selected>green<option>blue</select>""",
        fill(Target("listbox", "Tags", "select"), '["red", "blue"]'),
        postcondition="[...$('select').selectedOptions].map(option => option.text).join() === 'red,blue'",
    ),
    build_case(
        "radio",
        """<label><input type="radio" name="r" checked> Post</label>
        <label><input type="radio" name="r" id="mail"> Email</label>""",
        fill(Target("radio", "Email", "#mail"), "true"),
        postcondition="mail.checked",
    ),
    build_case(
        "unchecks a checkbox",
        """<label><input type="checkbox" checked> Agree</label>""",
        fill(Target("checkbox", "Agree", "input"), "false"),
        postcondition="!$('input').checked",
    ),
    *(
        build_case(
            f"styled checkbox whose input is {description}",
            f"""<label style="cursor:pointer"><input type="checkbox" style="{style}"><span>Subscribe</span></label>""",
            fill(SUBSCRIBE_LABEL, "true"),
            postcondition="$('input').checked",
        )
        for description, style in {
            "not displayed": "display:none",
            "clipped": "position:absolute; width:1px; height:1px; clip-path:inset(50%)",
        }.items()
    ),
    build_case(
        "switch",
        """<button role="switch" aria-checked="false" onclick="ariaChecked = ariaChecked !== 'true'">Alerts</button>""",
        fill(Target("switch", "Alerts", "button"), "true"),
        postcondition="$('button').ariaChecked === 'true'",
    ),
    build_case(
        "select that reloads the form",
        """<form action="/again"><select name="land" aria-label="Country" onchange="form.submit()">
        <option>Spain<option>France</select><label>Name <input></label></form>""",
        fill_all({Target("combobox", "Country", "select"): "France", NAME_FIELD: "Ada"}),
        pages={
            "/again": """<form><select name="land" aria-label="Country"><option>Spain<option selected>France</select>
            <label>Name <input></label></form>"""
        },
        check_path="/again",
        postcondition="$('input').value === 'Ada'",
    ),
    build_case(
        "autocomplete",
        """<input role="combobox" aria-label="City" onkeyup="setTimeout(() => menu.hidden = false, 200)">
        <div id="menu" role="listbox" hidden onclick="$('input').value = event.target.textContent; hidden = true">
        <div role="option">Lyon</div></div>""",
        click(Target("option", "Lyon", "[role=option]")),
        setup_actions=(act("type", CITY_COMBOBOX, value="Ly"),),
        postcondition="$('input').value === 'Lyon'",
    ),
    build_case(
        "custom dropdown that opens on mousedown",
        """<button aria-haspopup="listbox" onmousedown="menu.hidden = false">Plan</button>
        <div id="menu" role="listbox" hidden onmousedown="hit(event.target.textContent); hidden = true">
        <div role="option">Free</div><div role="option" id="team">Team</div></div>""",
        click(Target("option", "Team", "#team")),
        setup_actions=(click(button("Plan")),),
        hits=["Team"],
    ),
    build_case(
        "date picker",
        """<label>Date <input readonly onclick="days.hidden = false"></label>
        <div id="days" hidden onclick="$('input').value = `2027-03-${event.target.textContent}`; hidden = true">
        <button>13</button><button id="day">14</button></div>""",
        click(button("14", "#day")),
        setup_actions=(click(textbox("Date")),),
        postcondition="$('input').value === '2027-03-14'",
    ),
    build_case(
        "rich-text editor",
        """<div contenteditable role="textbox" aria-label="Body"><p>Old <b>text</b></p></div>""",
        fill(textbox("Body", "div"), "New text"),
        postcondition="$('div').innerText.trim() === 'New text'",
    ),
    build_case(
        "editor that keeps its own model",
        """<div contenteditable role="textbox" aria-label="Body" style="min-height:40px"></div><script>let model = '';
        $('div').onbeforeinput = (event) => {
          event.preventDefault(); event.target.textContent = model += event.data ?? '' }</script>""",
        fill(textbox("Body", "div"), "New text"),
        postcondition="model === 'New text'",
    ),
    build_case(
        "code editor behind a hidden textarea",
        """<div style="position:relative"><pre style="min-height:60px; border:solid"></pre>
        <textarea aria-label="Code" style="position:absolute; inset:0; opacity:0"
          oninput="$('pre').textContent += value; value = ''"></textarea></div>""",
        act("type", textbox("Code", "textarea"), value="x = 1"),
        postcondition="$('pre').textContent === 'x = 1'",
    ),
    build_case(
        "hover menu in CSS",
        """<style>nav:not(:hover) a { display: none }</style>
        <nav><button>Account</button><a href="/thanks">Billing</a></nav>""",
        click(link("Billing")),
        setup_actions=(act("hover", button("Account")),),
        request_counts={"GET /thanks": 1},
    ),
    build_case(
        "hover menu in script",
        """<button onmouseenter="setTimeout(() => $('a').hidden = false, 150)">Account</button>
        <a href="/thanks" hidden>Billing</a>""",
        act("hover", button("Account")),
        expected_texts=("Billing",),
        postcondition="!$('a').hidden",
    ),
    build_case(
        "ARIA slider filled", ARIA_SLIDER, fill(VOLUME_SLIDER, "5"), postcondition="$('div').ariaValueNow === '5'"
    ),
    build_case(
        "ARIA slider by key",
        ARIA_SLIDER,
        act("press", VOLUME_SLIDER, value="ArrowUp"),
        postcondition="$('div').ariaValueNow == 3",
    ),
    build_case(
        "slider dragged by an offset",
        """<input type="range" aria-label="Volume" style="width:200px">""",
        act("drag", VOLUME_SLIDER, value="60,0"),
        postcondition="$('input').value > 70",
    ),
    build_case(
        "native drag and drop",
        """<p draggable="true">Card</p><section aria-label="Done" style="height:99px"
        ondragover="return false" ondrop="this.append($('p'))">Finished work</section>""",
        act("drag", text_target("Card", "p"), DONE_REGION),
        postcondition="$('section p')",
    ),
    build_case(
        "drag and drop by pointer events",
        """<p style="cursor:grab; user-select:none" onpointerdown="window.held = this">Card</p>
        <section aria-label="Done" style="height:99px" onpointerup="this.append(held)">Finished work</section>""",
        act("drag", text_target("Card", "p"), DONE_REGION),
        postcondition="$('section p')",
    ),
    build_case(
        "virtual list",
        VIRTUAL_LIST,
        click(button("Order 1000", "button:last-child")),
        setup_actions=(act("scroll", Target("region", "Orders", "section"), value="bottom"),),
        hits=["Order 1000"],
    ),
    build_case(
        "clickable div with no role",
        "<div>Open card</div><script>$('div').addEventListener('click', () => { hit(); say('Opened') })</script>",
        click(text_target("Open card", "div")),
        hits=["hit"],
    ),
    build_case(
        "double click",
        """<p ondblclick="hit(); say('Editing')">Title</p>""",
        act("double_click", text_target("Title", "p")),
        hits=["hit"],
    ),
    build_case(
        "context menu",
        """<button oncontextmenu="hit(); say('Rename', 'menuitem'); return false">File</button>""",
        act("right_click", button("File")),
        expected_texts=("Rename",),
        hits=["hit"],
    ),
    build_case(
        "point on a canvas",
        """<canvas role="img" aria-label="Map"
        onclick="hit(`${event.offsetX},${event.offsetY}`); getContext('2d').fillRect(0, 0, 9, 9)"></canvas>""",
        act("click_at", text_target("Map", "canvas"), value="40,25"),
        hits=["40,25"],
    ),
    build_case(
        "keyboard shortcut",
        """<p>Inbox</p><script>onkeydown = ({ ctrlKey, key }) => ctrlKey && key === 'k' && hit(say('Search').role)
        </script>""",
        act("press", value="Control+k"),
        hits=["status"],
    ),
    build_case(
        "Escape closes a dialog",
        "<dialog><button>Stay</button></dialog><script>$('dialog').showModal()</script>",
        act("press", value="Escape"),
        postcondition="!$('dialog').open",
    ),
]
