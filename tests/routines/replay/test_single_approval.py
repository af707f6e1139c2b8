"""A job asks once, however many of its steps save a draft or open a confirmation, and sends nothing before that."""

import pytest

from surefoot.core.observations import SentRequest
from surefoot.core.records import Effect, Target
from surefoot.routines.matching.request_diff import compare_requests
from surefoot.routines.matching.substitution import ValueMatcher
from surefoot.routines.replay.approval_chain import list_covered_steps
from surefoot.routines.schema.routine import Step, WritePattern
from tests.kit import build_status_response
from tests.kit.tasks import record_task

EDITOR_PAGE = """<h1>Desk</h1><button onclick="saveDraft(); say('Editing')">New</button>
  <p><label>Memo <input id=field oninput="{on_input}"></label><p style="margin-top: 80px">
  <button onclick="{on_click}; post('/memos', {{text: field.value}}).then(() => say('Filed'))">File</button>
  <script>const saveDraft = () => post('/draft', {{text: field.value}}, 'PUT'); let timer;
  const schedule = () => {{ clearTimeout(timer); timer = setTimeout(saveDraft, 2500) }}</script>"""


def list_sent_texts(site, path):
    return [write.json["text"] for write in site.writes if write.path == path]


@pytest.fixture(autouse=True)
def memo_routes(site):
    site.add_route("PUT /draft", lambda _: {})
    site.add_route("POST /memos", lambda _: {})


async def test_steps_that_save_a_draft_are_approved_with_the_final_commit(agent, site):
    url = site.serve_page(EDITOR_PAGE.format(on_input="saveDraft()", on_click=""))
    routine = await record_task(agent, url, ("New",), {"Memo": "Order toner"}, ("File",))
    await routine.draft_and_save(text="Order toner")
    site.serve_page(EDITOR_PAGE.format(on_input="saveDraft()", on_click="saveDraft()"))
    site.requests.clear()
    paused = await routine.replay(text="Book a room")
    assert (
        all(text in paused for text in ('"Book a room"', 'then click button "File"', "POST /memos")) and not site.writes
    )
    assert (await routine.approve(paused)).status == "done"
    assert list_sent_texts(site, "/memos") == ["Book a room"]

    site.serve_page(EDITOR_PAGE.format(on_input="saveDraft()", on_click="post('/draft', {public: true}, 'PUT')"))
    assert "/draft" in await routine.replay_and_approve(text="Water the plants")
    assert not any("public" in write.json for write in site.writes)


async def test_autosave_between_two_keys_need_not_equal_the_recorded_one(agent, site):
    def serve_editor(length):
        page = EDITOR_PAGE.format(on_input=f"value.length == {length} && saveDraft()", on_click="")
        return site.serve_page(page + "<script>onkeyup = () => {}</script>")

    routine = await record_task(agent, serve_editor(3), ("New",), {"Memo": "Order toner"}, ("File",))
    await routine.draft_and_save(text="Order toner")
    serve_editor(6)
    site.requests.clear()
    await routine.replay_and_approve(text="Book a room")
    assert list_sent_texts(site, "/draft") == ["", "Book a"] and list_sent_texts(site, "/memos") == ["Book a room"]


async def test_autosave_that_the_page_merges_with_a_later_one_is_not_missed(agent, site):
    page = EDITOR_PAGE.format(on_input="saveDraft()", on_click="")
    routine = await record_task(agent, site.serve_page(page), ("New",), {"Memo": "Order toner"}, ("File",))
    await routine.draft_and_save(text="Order toner")
    site.serve_page(page.replace("saveDraft(); say", "say"))
    site.requests.clear()
    await routine.replay_and_approve(text="Book a room")
    assert list_sent_texts(site, "/draft") == list_sent_texts(site, "/memos") == ["Book a room"]


async def test_state_that_the_page_saves_on_load_is_sent_as_when_recorded(agent, site):
    on_load = "<script>onload = () => post('/draft', {text: '', opened: 'desk'}, 'PUT')</script>"
    url = site.serve_page(EDITOR_PAGE.format(on_input="saveDraft()", on_click="") + on_load)
    routine = await record_task(agent, url, ("New",), {"Memo": "Order toner"}, ("File",))
    await routine.draft_and_save(text="Order toner")
    site.requests.clear()
    assert "dropped" not in await routine.replay_and_approve(text="Book a room")
    assert site.writes[0].json == {"text": "", "opened": "desk"}


async def test_debounced_autosave_waits_for_the_approval_and_leaves_a_rejection_as_it_is(agent, site):
    page = EDITOR_PAGE.format(on_input="schedule()", on_click="schedule()")
    url = site.serve_page(page + "<script>oninput = () => setTimeout(fetch, 2600, '/elapsed')</script>")
    routine = await record_task(agent, url, {"Memo": "Order toner"}, ("File",))
    await site.wait_for_requests("PUT /draft", 1)
    await routine.draft_and_save(text="Order toner")
    site.requests.clear()
    paused = await routine.replay(text="Book a room")
    await site.wait_for_requests("GET /elapsed", 1)
    assert "autosaves with PUT /draft" in paused and not site.writes
    assert (await routine.approve(paused)).status == "done"
    assert list_sent_texts(site, "/memos") == ["Book a room"]

    site.add_route("POST /memos", lambda _: build_status_response(422))
    await agent.open_url(url)
    await routine.fill("Memo", "Refused text")
    site.requests.clear()
    assert (await agent.click(await agent.find_ref("button", "File"))).status == "rejected"
    await site.wait_for_requests("PUT /draft", 1)
    assert "unconfirmed" not in await agent.take_snapshot()


ROUTER_PAGE = """<h1>Home</h1><a href=/reports onclick="history.pushState(0, '', href); {}; return false">Reports</a>
  <main id=view></main><script>const load = () => post('/search').then(() => view.innerHTML = `{}`)</script>"""
REPORTS = "<p role=status>Finished</p>" + "<p>A report with a long description</p>" * 10


@pytest.mark.parametrize(
    ("handler", "view", "is_commit"),
    [
        ("setTimeout(load)", REPORTS, False),
        ("load()", REPORTS, True),
        ("setTimeout(load)", f"<p role=status>Your seat was released.</p>{REPORTS}", True),
    ],
    ids=["route data", "own handler", "confirmation"],
)
async def test_post_that_loads_a_route_is_a_commit_only_with_evidence(agent, site, handler, view, is_commit):
    site.add_route("POST /search", lambda _: {"reports": []})
    routine = await record_task(agent, site.serve_page(ROUTER_PAGE.format(handler, view)), ("Reports", "link"))
    await routine.draft_and_save()
    assert (await routine.replay()).status == ("paused" if is_commit else "done")


def build_step(name, *requests, action="click", dialog=None, **fields):
    writes = [WritePattern(method=method, url=url) for method, url in map(str.split, requests)]
    return Step(
        id="a", action=action, targets=[Target(role="button", name=name, dialog=dialog)], writes=writes, **fields
    )


DRAFT = [WritePattern(method="PUT", url="/draft")]
PUBLISH = build_step("Go", "POST /publish")


@pytest.mark.parametrize(
    ("steps", "covered_count"),
    [
        ([build_step("Delete"), build_step("Name", action="fill"), build_step("Yes", "DELETE /x"), PUBLISH], 2),
        ([build_step("Delete"), build_step("Yes", "DELETE /x", dialog="Delete order {{*}}")], 0),
        ([build_step("Delete"), Step(id="a", action="navigate", value="/"), PUBLISH], 0),
        ([build_step("File", "POST /files", action="upload"), PUBLISH, PUBLISH], 1),
        ([build_step("Edit", "PUT /draft", autosaves=DRAFT), PUBLISH], 1),
        ([build_step("Save", "PUT /draft", autosaves=DRAFT), PUBLISH], 0),
        ([build_step("Star", "PUT /draft", autosaves=DRAFT, effect=Effect(success_message="starred")), PUBLISH], 0),
        ([build_step("Archive", "POST /archive", autosaves=DRAFT), PUBLISH], 0),
        ([build_step("Run", "WS /kernel"), PUBLISH], 1),
        ([build_step("Run", "WS /kernel"), build_step("Stop", "WS /kernel")], 0),
        ([build_step("Preview", "POST /publish?preview=1"), PUBLISH], 1),
        ([build_step("Preview", "POST /mail"), PUBLISH], 0),
        ([PUBLISH, PUBLISH], 0),
    ],
)
def test_approval_covers_later_steps_only_if_the_commit_has_no_result_of_its_own(steps, covered_count):
    assert list_covered_steps(steps[0], steps[1:], {}) == steps[1 : 1 + covered_count]


def test_request_may_lack_a_volatile_field_but_no_other():
    fields = {"body:created": ["20270109"], "body:tags": ["work"], "body:owner": ["Ann"]}
    volatility = {"body:created": "timestamp", "body:tags": "unchanged"}
    recorded = SentRequest(method="PUT", url="/", fields=fields, volatility=volatility)
    differences = compare_requests(recorded, SentRequest(method="PUT", url="/"), ValueMatcher([]), [])
    assert [difference.key for difference in differences] == ["request:body:tags", "request:body:owner"]


async def test_fill_that_saves_only_a_draft_needs_none_of_the_panels_beside_it(agent, site):
    page = EDITOR_PAGE.format(on_input="saveDraft(); panels.hidden = true", on_click="")
    page += "<div id=panels><h2>Start</h2><h2>Help</h2><nav>Index</nav></div>"
    routine = await record_task(agent, site.serve_page(page), ("New",), {"Memo": "Order toner"}, ("File",))
    await routine.draft_and_save(text="Order toner")
    site.serve_page(page + "<script>document.querySelector('button').onmouseup = () => panels.hidden = true</script>")

    await routine.replay_and_approve(text="Book a room")
    assert list_sent_texts(site, "/memos") == ["Order toner", "Book a room"]
