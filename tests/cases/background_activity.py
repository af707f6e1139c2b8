"""A button with no effect on a page that changes independently, and a working button on the same pages."""

from tests.cases.actions import SAVE_BUTTON, click, link
from tests.cases.case import AT_LEAST_ONE, Case

FAMILY = "background activity"

BACKGROUND_SCRIPTS = {
    "clock": "setInterval(() => out.textContent = Date.now(), 30)",
    "frame counter": "(function tick(time) { out.textContent = time; requestAnimationFrame(tick) })()",
    "live feed": "setInterval(() => out.insertAdjacentHTML('afterbegin', `<p>Order ${Date.now()}</p>`), 60)",
    "feed over a WebSocket": """const socket = new WebSocket(`ws://${location.host}/ws`);
        socket.onopen = () => setInterval(() => socket.send(Date.now()), 50);
        socket.onmessage = ({ data }) => out.textContent = data""",
    "carousel": """out.innerHTML = '<p>Spring sale</p><p hidden>New arrivals</p>';
        setInterval(() => [...out.children].forEach(slide => slide.hidden = !slide.hidden), 70)""",
    "polling": "setInterval(() => fetch('/ok').then(() => out.textContent = `Checked ${Date.now()}`), 80)",
    "polling by POST": "setInterval(() => post('/ok').then(() => out.textContent = `Checked ${Date.now()}`), 80)",
    "lazy content": """(async () => { for (let n = 0; ; n++) {
        await fetch('/slow?seconds=0.1'); out.insertAdjacentHTML('beforeend', `<p>Story ${n}</p>`) } })()""",
    "autosave to storage": "setInterval(() => localStorage.seen = Date.now(), 30)",
}

POINTER_SCRIPTS = {
    "ripple": """save.addEventListener('pointerdown', () => {
        const ripple = save.appendChild(document.createElement('span'));
        ripple.style = 'position:absolute; width:20px; height:20px; background:#0003; pointer-events:none';
        ripple.animate({ opacity: [1, 0] }, 400).onfinish = () => ripple.remove() })""",
    "tooltip": "save.onmouseenter = () => say('Saves the draft', 'tooltip')",
    "delayed tooltip": "save.onmouseenter = () => setTimeout(say, 60, 'Saves the draft', 'tooltip')",
    "tooltip on focus": "save.onfocus = () => say('Saves the draft', 'tooltip')",
    "focus style": "save.onfocus = () => save.classList.add('ring')",
    "hover hint rendered on pointerdown": """let due;
        const draw = () => { if (due) result.textContent = 'Saves the draft'; due = false };
        save.onmouseenter = () => { due = true; setTimeout(draw, 20) }; save.onpointerdown = draw""",
    "infinite hover animation": "save.onmouseenter = function spin() { requestAnimationFrame(spin) }",
    "hover style": "save.onmouseover = () => save.style.background = 'gold'",
}

ANALYTICS = {
    "beacon": ("navigator.sendBeacon('/ok', 'click')", "POST /ok"),
    "tracking pixel": ("new Image().src = '/ok?event=click'", "GET /ok"),
    "known collector": ("fetch('{other}/g/collect?v=2&tid=G-TEST&en=click', { method: 'POST' })", "POST /g/collect"),
}


def build_page(noise_script, on_click=""):
    return f"""<style>.ring {{ outline: 3px solid blue }}</style>
      <button id="save" onclick="hit(); {on_click}">Save</button><p id="result"></p><div id="out"></div>
      <script>{noise_script}</script>"""


CASES = [
    *(
        Case(FAMILY, f"no effect with {name}", build_page(noise_script), click(SAVE_BUTTON), "no_effect", hits=["hit"])
        for name, noise_script in (BACKGROUND_SCRIPTS | POINTER_SCRIPTS).items()
    ),
    *(
        Case(
            FAMILY,
            f"no effect with a {name}",
            build_page("", tracking_script),
            click(SAVE_BUTTON),
            "no_effect",
            routes={"/g/collect": lambda request: {}},
            hits=["hit"],
            request_counts={route: 1},
        )
        for name, (tracking_script, route) in ANALYTICS.items()
    ),
    Case(
        FAMILY,
        "hover navigates away",
        build_page("save.onmouseenter = () => location = '/slow?seconds=0.3'"),
        click(SAVE_BUTTON),
        "blocked",
        request_counts={"GET /slow": 1},
    ),
    Case(
        FAMILY,
        "no effect from a link with a ping",
        """<a href="#" ping="/ok" onclick="hit()">Save</a>""",
        click(link("Save")),
        "no_effect",
        hits=["hit"],
        request_counts={"POST /ok": AT_LEAST_ONE},
    ),
    *(
        Case(
            FAMILY,
            f"effect with {name}",
            build_page((BACKGROUND_SCRIPTS | POINTER_SCRIPTS)[name], "result.textContent = 'Draft stored'"),
            click(SAVE_BUTTON),
            "landed",
            expected_texts=("Draft stored",),
            hits=["hit"],
        )
        for name in ("clock", "live feed", "polling by POST", "ripple")
    ),
]
