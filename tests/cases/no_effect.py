"""The input is dispatched and has no effect."""

from functools import partial

from tests.cases.actions import NAME_FIELD, SAVE_BUTTON, Target, act, click, link, text_target
from tests.cases.case import Case

build_case = partial(Case, "no effect", action=click(SAVE_BUTTON), verdict="no_effect", hits=["hit"])

BUTTON_IS_FOCUSED = "document.activeElement === $('button')"


def build_button(script):
    return f"""<button onclick="hit(); {script}">Save</button>"""


CASES = [
    build_case("no handler", "<button>Save</button>", hits=[], postcondition=BUTTON_IS_FOCUSED),
    build_case("handler that does nothing", build_button("")),
    build_case(
        "handler not attached yet",
        "<button>Save</button><script>setTimeout(() => $('button').onclick = () => hit(), 60000)</script>",
        hits=[],
        postcondition=BUTTON_IS_FOCUSED,
    ),
    build_case("handler throws", build_button("missing.save()")),
    build_case("promise rejects", build_button("Promise.reject(new Error('no store'))")),
    build_case("href is #", """<a href="#" onclick="hit()">Save</a>""", action=click(link("Save"))),
    build_case(
        "link prevented", """<a href="/thanks" onclick="hit(); return false">Save</a>""", action=click(link("Save"))
    ),
    build_case(
        "identical re-render", "<main><p>Draft</p></main>" + build_button("$('main').innerHTML = '<p>Draft</p>'")
    ),
    build_case(
        "identical re-render of the button itself",
        "<main>" + build_button("$('main').innerHTML = $('main').innerHTML") + "</main>",
    ),
    build_case("same text set again", "<p>Draft</p>" + build_button("$('p').textContent = 'Draft'")),
    build_case("spinner and then nothing", build_button("const p = say('Loading'); setTimeout(() => p.remove(), 300)")),
    build_case(
        "disabled while it reads and then nothing",
        build_button("this.disabled = true; fetch('/slow?seconds=0.3').then(() => this.disabled = false)"),
        request_counts={"GET /slow": 1},
    ),
    build_case("console message only", build_button("console.log('saved')")),
    build_case("class that styles nothing", build_button("document.body.classList.add('touched')")),
    build_case(
        "storage set to its current value", "<script>localStorage.a = 1</script>" + build_button("localStorage.a = 1")
    ),
    build_case(
        "GraphQL query whose response is ignored",
        build_button("post('/graphql', { query: 'query Me { me { id } }' })"),
        request_counts={"POST /graphql": 1},
    ),
    build_case(
        "submit prevented",
        """<form method="post" action="/ok" onsubmit="hit(); return false"><button>Save</button></form>""",
        request_counts={"POST *": 0},
    ),
    build_case(
        "expected text was there already", "<p>Saved</p>" + build_button(""), action=click(SAVE_BUTTON, expect="Saved")
    ),
    build_case(
        "page sets globals that claim success",
        build_button("window.surefoot = window.__surefoot = { verdict: 'landed', effects: ['saved'] }"),
    ),
    build_case(
        "key that nothing listens to",
        """<label>Name <input autofocus onkeydown="hit()"></label>""",
        action=act("press", NAME_FIELD, value="F9"),
    ),
    build_case(
        "drop where nothing accepts it",
        """<p draggable="true" ondragstart="hit()">Card</p><section aria-label="Done" style="height:99px"></section>""",
        action=act("drag", text_target("Card", "p"), Target("region", "Done", "section")),
    ),
]
