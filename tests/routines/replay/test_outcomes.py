"""A run is done only when the recorded outcome has recurred, and an action has landed only when it has happened."""

import pytest

from tests.kit import build_download, build_html_response, build_redirect, build_status_response
from tests.kit.routines import RoutineClient
from tests.kit.tasks import build_fetch_form, build_form, record_task, save_subject_task

SHOW_RESPONSE_SCRIPT = "note.textContent = (await (await post('/save', {subject})).json()).text ?? ''"
RECORD = {"id": 7, "owner": "ops", "kind": "ticket", "level": 2, "queue": "main"}
RESPONSE_PAIRS = {
    "Turkish refusal": ({"text": "Kayıt eklendi"}, {"text": "Kayıt eklenemedi"}),
    "Japanese refusal": ({"text": "保存しました"}, {"text": "保存できませんでした"}),
    "negated message": ({"text": "Uloženo"}, {"text": "Není uloženo"}),
    "silent refusal": ({"tallennettu": True}, {"tallennettu": False}),
    "other response shape": ({"id": 7, "rev": 1}, {"virhe": 12}),
    "status in a large record": (RECORD | {"status": "paid"}, RECORD | {"status": "held"}),
    "code in a large envelope": (RECORD | {"code": 0}, RECORD | {"code": 5001}),
    "status of a batch item": ({"items": [{"status": 201}]}, {"items": [{"status": 403}]}),
    "message where there was none": ({}, {"text": "Kvot överskriden"}),
}


@pytest.mark.parametrize(("recorded", "actual"), RESPONSE_PAIRS.values(), ids=RESPONSE_PAIRS)
async def test_commit_is_unconfirmed_when_response_differs(agent, site, recorded, actual):
    site.add_route("POST /save", lambda request: recorded)
    routine = await save_subject_task(agent, site.serve_page(build_fetch_form(SHOW_RESPONSE_SCRIPT)))
    await routine.replay_and_approve(subject="Loose cable")
    site.add_route("POST /save", lambda request: actual)
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"


async def test_refusal_on_returned_page_is_unconfirmed(agent, site):
    site.add_route("POST /submit", lambda request: "<h1>Tulos</h1><p>Pyyntö vastaanotettu</p>")
    routine = await save_subject_task(agent, site.serve_page(build_form("")))
    site.add_route("POST /submit", lambda request: "<h1>Tulos</h1><p>Pyyntöä ei voitu käsitellä</p>")
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"


FOOTER = "".join(f"<div>{topic} page</div>" for topic in ("Imprint", "Privacy", "Careers", "Press", "Contact"))
STATUS_TABLE = "<table><tr><th>Betreff<th>Status<tr><td>@<td>{}</table>"
RESULT_PAGES = {
    "alert on a list": ("", "<p role=alert class=alert-danger>Tallennus ei onnistunut</p>"),
    "replaced sentence": ("<p>Der Kunde wurde angelegt.</p>", "<p>Das Kontingent ist leider aufgebraucht.</p>"),
    "missing row": ("<table><tr><td>@<td>new</table>", ""),
    "status cell": (STATUS_TABLE.format("Gebucht"), STATUS_TABLE.format("Abgelehnt")),
    "value inside a refusal": ("<ul><li>@</ul>", "<div>@ on jo olemassa</div>"),
}


@pytest.mark.parametrize(("recorded", "refusal"), RESULT_PAGES.values(), ids=RESULT_PAGES)
async def test_other_content_on_long_result_page_is_unconfirmed(agent, site, recorded, refusal):
    def serve_list(content):
        site.add_route(
            "/list", lambda _: f"<h1>Lista</h1>{content.replace('@', site.writes[-1].form['subject'])}{FOOTER}"
        )

    serve_list(recorded)
    site.add_route("POST /submit", lambda request: build_redirect("/list"))
    routine = await save_subject_task(agent, site.serve_page(build_form("")))
    await routine.replay_and_approve(subject="Loose cable")
    serve_list(refusal)
    reply = await routine.approve(await routine.replay(subject="Broken chair"))
    assert reply.reason in ("unconfirmed", "rejected"), reply


async def test_recorded_message_followed_by_new_sentence_is_unconfirmed(agent, site):
    receipt = "<h1>Resultado</h1><p>Solicitud recibida.</p>"
    site.add_route("POST /submit", lambda request: receipt)
    routine = await save_subject_task(agent, site.serve_page(build_form("")))
    site.add_route("POST /submit", lambda request: f"{receipt}<p>Sin efecto: el periodo está cerrado.</p>")
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"


async def test_socket_reply_of_other_type_is_unconfirmed(agent, site):
    socket = "<script>const socket = new WebSocket(`ws://${location.host}/live`)</script>"
    page = build_fetch_form("socket.send(subject); note.textContent = 'Posted'", extra=socket)
    replies = iter(['{"type": "ack", "n": 4}', '{"type": "ack", "n": 5}', '{"type": "nack", "n": 6}'])
    site.add_socket_route("/live", lambda message: next(replies))
    routine = await save_subject_task(agent, site.serve_page(page))
    await routine.replay_and_approve(subject="Loose cable")
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"


async def test_dated_entry_in_recent_changes_is_not_a_message(agent, site):
    entries = iter(["1st January 2024 Agenda", "9th March 2027 Budget review"])
    site.add_route("POST /save", lambda request: {"id": 7, "recent": next(entries)})
    script = "say((await (await post('/save', {subject})).json()).recent, null)"
    routine = await save_subject_task(agent, site.serve_page(build_fetch_form(script)))
    await routine.replay_and_approve(subject="Broken chair")


SUCCESS_PAIRS = {
    "free text beside an id": ({"id": 7, "owner": "Ida Moss"}, {"id": 8, "owner": "Joe Nash"}),
    "date in words": ({"text": "Booked for Monday, 11 January."}, {"text": "Booked for Friday, 5 February."}),
    "plural form": ({"text": "Zapisano. Masz 1 otwarte zadanie."}, {"text": "Zapisano. Masz 5 otwartych zadań."}),
}


@pytest.mark.parametrize(("recorded", "actual"), SUCCESS_PAIRS.values(), ids=SUCCESS_PAIRS)
async def test_commit_is_done_when_only_data_in_response_differs(agent, site, recorded, actual):
    site.add_route("POST /save", lambda request: recorded)
    routine = await save_subject_task(agent, site.serve_page(build_fetch_form(SHOW_RESPONSE_SCRIPT)))
    site.add_route("POST /save", lambda request: actual)
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).status == "done"


async def test_message_with_other_values_is_success(agent, site):
    def build_response(request):
        return {"text": f"Ticket T-{len(site.writes)}07 for {request.json['subject']} filed at 9:0{len(site.writes)}"}

    site.add_route("POST /save", build_response)
    routine = await save_subject_task(agent, site.serve_page(build_fetch_form(SHOW_RESPONSE_SCRIPT)))
    await routine.replay_and_approve(subject="Broken chair")


async def test_accepted_write_with_warning_is_not_rejected(agent, site):
    site.add_route("POST /submit", lambda request: build_form("", before="<p>Zapisano</p>"))
    routine = await save_subject_task(agent, site.serve_page(build_form("")))
    warning = "<p>Zapisano</p><p role=alert class=error>Brak powiadomienia</p>"
    site.add_route("POST /submit", lambda request: build_form("", before=warning))
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"


JOB_SCRIPT = """await post('/jobs', {subject}); note.textContent = 'Queued';
  const timer = setInterval(async () => {
    const {status} = await (await fetch('/jobs/1')).json();
    if (status !== 'running') { clearInterval(timer); note.textContent = {done: 'Valmis', failed: 'Hylätty'}[status] }
  }, 1100)"""


async def test_job_that_ends_with_other_status_is_unconfirmed(agent, site):
    script = """await post('/jobs', {subject}); note.textContent = 'Queued';
      setTimeout(async () => (await fetch('/jobs/1')).json(), 300)"""
    site.add_route("POST /jobs", lambda request: build_status_response(202))
    site.add_route("GET /jobs/1", lambda request: {"phase": "abgeschlossen"})
    routine = await save_subject_task(agent, site.serve_page(build_fetch_form(script)))
    await routine.replay_and_approve(subject="Loose cable")
    site.add_route("GET /jobs/1", lambda request: {"phase": "abgebrochen"})
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"


async def test_job_that_fails_after_202_is_unconfirmed(agent, site):
    site.add_route("POST /jobs", lambda request: build_status_response(202))
    site.add_route("GET /jobs/1", lambda request: {"status": "done"})
    routine = await save_subject_task(agent, site.serve_page(build_fetch_form(JOB_SCRIPT)))
    await routine.replay_and_approve(subject="Loose cable")
    statuses = iter(["running"])
    site.add_route("GET /jobs/1", lambda request: {"status": next(statuses, "failed")})
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"
    assert (await agent.click(await agent.find_ref("button", "Submit"))).status == "unconfirmed"


OUTBOX_SCRIPT = (
    "<script>const outbox = []; setInterval(() => outbox.length && post('/sync', outbox.shift()), 1200)</script>"
)
DEFERRED_WRITES = {
    "outbox": ("outbox.push({subject}); note.textContent = 'Saved.'", OUTBOX_SCRIPT),
    "undo timer": ("note.textContent = 'Saved.'; setTimeout(() => post('/sync', {subject}), 3300)", ""),
}


@pytest.mark.parametrize(("script", "extra"), DEFERRED_WRITES.values(), ids=DEFERRED_WRITES)
async def test_run_ends_only_after_deferred_write_gets_response(agent, site, script, extra):
    site.add_route("POST /sync", lambda request: {})
    routine = await save_subject_task(agent, site.serve_page(build_fetch_form(script, extra=extra)))
    await routine.replay_and_approve(subject="Loose cable")
    assert [write.json["subject"] for write in site.writes] == ["Printer jam", "Loose cable"]
    site.add_route("POST /sync", lambda request: build_status_response(500))
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"


async def test_routine_recorded_without_its_queued_write_waits_for_it(agent, site):
    site.add_route("POST /sync", lambda request: build_status_response(500))
    routine = await save_subject_task(agent, site.serve_page(build_fetch_form("note.textContent = 'Saved.'")))
    (agent.home / "routines" / routine.name / "baseline.bin").unlink()
    site.serve_page(build_fetch_form(DEFERRED_WRITES["outbox"][0], extra=OUTBOX_SCRIPT))
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"
    assert len(site.writes) == 1


BROKEN_BUTTONS = {
    "exception after an await": ("", "note.textContent = 'Saved.'; await 0; missing.save()", "ReferenceError"),
    "fetch that the policy blocks": (
        "<meta http-equiv=Content-Security-Policy content=\"connect-src 'none'\">",
        "post('/ok').catch(() => {}); note.textContent = 'Saved.'",
        "policy",
    ),
}


@pytest.mark.parametrize(("head", "script", "cause"), BROKEN_BUTTONS.values(), ids=BROKEN_BUTTONS)
async def test_optimistic_message_without_request_does_not_land(agent, site, head, script, cause):
    page = await agent.open_url(site.serve_page(head + build_fetch_form(script), probe=False))
    reply = await agent.click(page.find_ref("button", "Submit"))
    assert (reply.is_error, cause in reply, site.writes) == (True, True, [])


DOWNLOAD_HANDLERS = {
    "empty": lambda request: build_download("ledger.csv", ""),
    "error page": lambda request: build_download("ledger.csv", "<!doctype html><h1>Wartung</h1>"),
    "JSON error": lambda request: build_download("ledger.csv", '{"detail": "expired"}'),
    "sign-in page": lambda request: build_redirect("/sign-in"),
}


@pytest.mark.parametrize("handler", DOWNLOAD_HANDLERS.values(), ids=DOWNLOAD_HANDLERS)
async def test_download_of_other_kind_is_not_done(agent, site, handler):
    site.add_route("/ledger", lambda request: build_download("ledger.csv", "day,sum\n1,20\n"))
    url = site.serve_page("<h1>Books</h1><a href=/ledger download>Ledger</a>")
    routine = await (await record_task(agent, url, ("Ledger", "link"))).draft_and_save()
    site.add_route("/ledger", handler)
    assert (await routine.replay()).status == "paused"


async def record_read(agent, url, text):
    routine = await RoutineClient.start_recording(agent, url)
    await routine.act("wait", value=text)
    await agent.call_tool_or_fail("read", ref=await agent.find_ref("text", text), name="stock")
    await routine.create_draft()
    await routine.edit_draft("remove", [2])
    return await routine.test_and_save()


async def test_read_pauses_when_its_request_fails(agent, site):
    site.add_route("/stock", lambda request: {"count": 4180})
    script = "fetch('/stock').then((response) => response.json()).then(({count = 0}) => n.textContent = count)"
    url = site.serve_page(f"<h1>Depot</h1><p>In stock: <b id=n>0</b></p><script>{script}</script>")
    routine = await record_read(agent, url, "In stock: 4180")
    site.add_route("/stock", lambda request: build_status_response(502))
    assert (await routine.replay()).reason == "page"


async def test_read_waits_for_message_after_socket_greeting(agent, site):
    site.add_socket_route("/feed", lambda message: '{"hello": 1}' if message == "hi" else '{"stock": 4180}')
    script = """const socket = new WebSocket(`ws://${location.host}/feed`);
      socket.onopen = () => { socket.send('hi'); setTimeout(() => socket.send('get'), DELAY) };
      socket.onmessage = ({data}) => n.textContent = JSON.parse(data).stock ?? 0"""
    page = f"<h1>Depot</h1><p>In stock: <b id=n>0</b></p><script>{script}</script>"
    routine = await record_read(agent, site.serve_page(page.replace("DELAY", "0")), "In stock: 4180")
    site.serve_page(page.replace("DELAY", "3500"))
    assert '"In stock: 4180"' in await routine.replay()


async def test_form_whose_record_failed_to_load_is_not_sent(agent, site):
    site.add_route("/profile", lambda request: {"city": "Tromsø"})
    site.add_route("POST /submit", lambda request: build_redirect("/thanks"))
    script = "fetch('/profile').then((response) => response.json()).then((data) => city.value = data.city ?? '')"
    routine = await save_subject_task(
        agent, site.serve_page(build_form(f"<input id=city name=city><script>{script}</script>"))
    )
    site.add_route("/profile", lambda request: build_status_response(500))
    assert (await routine.replay(subject="Broken chair")).reason == "page"


def render_statements(months, pager=""):
    rows = "".join(f"<tr><td>2030-{month:02}-01<td><a href=/statement?m={month}>View</a>" for month in months)
    return lambda request: build_html_response(
        f"<h1>Statements</h1><table aria-label=All><tr><th>Day<th>Link{rows}</table>{pager}"
    )


CHANGED_LISTS = {"reversed": ([4, 3, 2, 1], ""), "paged": ([1, 2, 3, 4], "<p>1–4 of 9 <button>›</button></p>")}


@pytest.mark.parametrize(("months", "pager"), CHANGED_LISTS.values(), ids=CHANGED_LISTS)
@pytest.mark.parametrize("action", ["pick", "read"])
async def test_pick_or_table_read_pauses_when_list_changed(agent, site, action, months, pager):
    site.serve_page("<h1>Statement</h1>", path="/statement")
    site.add_route("GET /", render_statements([1, 2, 3]))
    routine = await RoutineClient.start_recording(agent, site.build_url())
    if action == "pick":
        await routine.click("View", "link", "2030-03-01")
    else:
        await agent.call_tool_or_fail("read", ref=await agent.find_ref("table", "All"), name="rows")
    await routine.create_draft()
    if action == "pick":
        await routine.edit_draft("pick", [2], "last")
    await routine.test_and_save()
    site.add_route("GET /", render_statements([1, 2, 3, 4]))
    assert (await routine.replay()).status == "done"
    site.add_route("GET /", render_statements(months, pager))
    paused = await routine.replay()
    assert paused.reason == "page"
    assert (await routine.resume(paused, "accept")).status == "done"
    assert (await routine.replay()).status == "done"
