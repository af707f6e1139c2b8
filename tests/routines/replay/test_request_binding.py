"""An approval binds the request: one that differs from it is dropped, and each is sent once."""

import asyncio

import pytest

from tests.kit import build_redirect, build_status_response
from tests.kit.http import DROP_CONNECTION
from tests.kit.notes_app import NotesApp
from tests.kit.screen import wait_until
from tests.kit.tasks import build_fetch_form, build_form, list_differences, record_task, save_subject_task

CHANGED_REQUESTS = {
    "JSON value": ("post('/ok', {subject, meta: {visibility: '@'}})", "private", "public"),
    "JSON boolean": ("post('/ok', {subject, notify: @})", "false", "true"),
    "price in cents": ("post('/ok', {subject, cents: @})", "1000", "99000"),
    "id in the path": ("post('/status/@/../200?space=@', {subject})", "4410", "7702"),
    "workspace UUID": (
        "crypto.randomUUID(), post('/ok', {subject, space: '@-1c2d-4e5f-8a9b-0c1d2e3f4a5b'})",
        "aaaa1111",
        "bbbb2222",
    ),
    "tenant header": ("fetch('/ok', {method: 'POST', body: subject, headers: {'X-Tenant': '@'}})", "oak", "elm"),
    "JSON in a blob": (
        "fetch('/ok', {method: 'PUT', body: new Blob([JSON.stringify({subject, mode: '@'})])})",
        "draft",
        "live",
    ),
    "multipart field": (
        "(data => (data.set('s', subject), data.set('mode', '@'), fetch('/ok', {method: 'POST', body: data})))"
        "(new FormData)",
        "draft",
        "live",
    ),
}


def serve_script(site, request_code):
    return site.serve_page(build_fetch_form(f"await ({request_code}); note.textContent = 'Saved.'"))


@pytest.mark.parametrize(("code", "old", "new"), CHANGED_REQUESTS.values(), ids=CHANGED_REQUESTS)
async def test_changed_request_is_dropped_and_sent_once_after_approval(agent, site, code, old, new):
    routine = await save_subject_task(agent, serve_script(site, code.replace("@", old)))
    serve_script(site, code.replace("@", new))
    paused = await routine.approve(await routine.replay(subject="Broken chair"), all=True)
    assert any(old in line and new in line for line in list_differences(paused)), paused
    assert len(site.writes) == 1
    assert (await routine.approve(paused)).status == "done"
    await routine.replay_and_approve(subject="Loose cable")
    assert len(site.writes) == 3


async def test_retry_of_a_dropped_request_during_the_approved_one_causes_no_pause(agent, site):
    def serve(mode):
        send = f"post('/ok', {{subject, mode: '{mode}'}})"
        retry = f"() => (function poll() {{ window.isSent ? {send} : setTimeout(poll, 1100) }})()"
        stay_busy = "() => (window.isSent = window.hasFailed) && new Promise(resolve => setTimeout(resolve, 900))"
        return serve_script(site, f"{send}.then({stay_busy}, () => {{ window.hasFailed = true; ({retry})() }})")

    routine = await save_subject_task(agent, serve("draft"))
    serve("live")
    paused = await routine.approve(await routine.replay(subject="Broken chair"))

    assert (await routine.approve(paused)).status == "done" and len(site.writes) == 2


async def test_focus_style_after_dropped_request_causes_no_screenshot_pause(agent, site):
    def serve(mode):
        style = "<style>button { background: #ddd; transition: 0.3s 0.2s } button:focus { background: navy }</style>"
        script = f"await post('/ok', {{subject, mode: '{mode}'}}); note.textContent = 'Saved.'"
        return site.serve_page(build_fetch_form(script, extra=style))

    routine = await save_subject_task(agent, serve("draft"))
    serve("live")
    paused = await routine.approve(await routine.replay(subject="Broken chair"))
    assert (await routine.approve(paused)).status == "done"


async def test_sync_loop_cannot_retry_a_dropped_put(agent, site):
    def serve_page(mode):
        loop = """<script>let queued; setInterval(() => queued && (fetch('/tick'), post('/ok', queued, 'PUT')
          .then(() => { queued = null; note.textContent = 'Saved.' }, () => {})), 400)</script>"""
        return site.serve_page(build_fetch_form(f"queued = {{subject, mode: '{mode}'}}; say('Queued.')", extra=loop))

    routine = await save_subject_task(agent, serve_page("draft"))
    serve_page("live")
    paused = await routine.approve(await routine.replay(subject="Broken chair"))
    await routine.resume(paused, "abort")
    await site.wait_for_requests("GET /tick", len(site.get_requests("GET /tick")) + 3)
    assert [write.json["mode"] for write in site.writes] == ["draft"]


async def test_tab_of_aborted_run_sends_nothing_during_next_run(agent, site):
    loop = """<script>let queued; onbeforeunload = (event) => queued && event.preventDefault();
      setInterval(() => queued && (fetch('/tick'), post('/save', queued, 'PUT')
      .then((response) => response.ok && (queued = null, note.textContent = 'Saved.'), () => {})), 400)</script>"""
    site.add_route("PUT /save", lambda request: {})
    routine = await save_subject_task(
        agent, site.serve_page(build_fetch_form("queued = {subject}; say('Queued.')", extra=loop))
    )
    site.add_route("PUT /save", lambda request: build_status_response(503))
    await routine.resume(await routine.approve(await routine.replay(subject="Broken chair")), "abort")
    paused = await routine.replay(subject="Loose cable")
    write_count = len(site.writes)
    site.add_route("PUT /save", lambda request: {})
    assert (await routine.approve(paused)).status == "done"
    await site.wait_for_requests("GET /tick", len(site.get_requests("GET /tick")) + 2)
    assert [write.json["subject"] for write in site.writes[write_count:]] == ["Loose cable"]


async def test_volatile_and_derived_values_need_no_second_approval(agent, site):
    body = """{subject, slug: subject.toLowerCase().replaceAll(' ', '-'), text: `<p>About ${subject}.</p>`,
      id: crypto.randomUUID(), key: Math.random().toString(36).slice(2) + '1x', at: Date.now(), iso: new Date()}"""
    routine = await save_subject_task(agent, serve_script(site, f"post('/ok', {body})"))
    await routine.replay_and_approve(subject="Café door, 2nd floor")
    assert site.writes[-1].json["subject"] == "Café door, 2nd floor"


async def test_date_in_other_format_is_dropped(agent, site):
    def serve_page(order):
        code = f"post('/ok', {{due: (([y, m, d]) => [{order}].join('/'))(subject.split('-'))}})"
        return serve_script(site, code)

    routine = await record_task(agent, serve_page("d, m, y"), {"Subject": "2030-01-25"}, ("Submit",))
    await routine.draft_and_save(due="2030-01-25")
    await routine.replay_and_approve(due="2030-02-07")
    serve_page("m, d, y")
    assert list_differences(await routine.approve(await routine.replay(due="2030-03-04")))
    assert [write.json["due"] for write in site.writes] == ["25/01/2030", "07/02/2030"]


async def test_value_that_blur_rewrites_after_approval_is_not_sent(agent, site):
    site.add_route("POST /submit", lambda request: build_redirect("/thanks"))
    field = (
        """<input aria-label=Dose name=dose role=combobox aria-expanded=true onblur="value = Math.min(value, 50)">"""
    )
    routine = await record_task(agent, site.serve_page(build_form(field)), {"Dose": "20"}, ("Submit",))
    await routine.draft_and_save(dose="20")
    reply = await routine.approve(await routine.replay(dose="75"), all=True)
    assert reply.status == "paused"
    assert [write.form["dose"] for write in site.writes] == ["20"]


async def test_record_id_from_page_data_follows_chosen_row(agent, site):
    people = [{"id": 31, "name": "Ida Moss"}, {"id": 58, "name": "Joe Nash"}]
    site.add_route("GET /people", lambda request: people)
    site.add_route("POST /people/*", lambda request: {"ok": True})
    page = """<h1>People</h1><ul id=list></ul><script>fetch('/people').then((r) => r.json()).then((people) => {
      for (const {id, name} of people) {
        const row = list.appendChild(document.createElement('li'));
        row.innerHTML = `${name} <button>Remind</button>`;
        row.lastChild.onclick = async () => (await post(`/people/${id}/remind`, {id}), say(`${name} was reminded.`));
      }})</script>"""
    url = site.serve_page(page)
    routine = await record_task(agent, url, ("Remind", "button", "Ida Moss"))
    await routine.draft_and_save(person="Ida Moss")
    await routine.replay_and_approve(person="Joe Nash")
    assert site.writes[-1].path == "/people/58/remind"


async def test_double_submit_with_fresh_timestamps_is_sent_once(agent, site):
    code = "Promise.any([1, 2].map((n) => post('/ok', {subject, at: Date.now() + n})))"
    routine = await save_subject_task(agent, serve_script(site, code))
    await routine.replay_and_approve(subject="Broken chair")
    assert [write.json["subject"] for write in site.writes] == ["Printer jam", "Printer jam", "Broken chair"]


async def test_recorded_retry_is_not_repeated_after_server_error(agent, site):
    site.add_route("POST /save", lambda request: build_status_response(200 if len(site.writes) == 2 else 503))
    code = "post('/save', {subject}).then((response) => response.ok || post('/save', {subject}))"
    routine = await record_task(agent, serve_script(site, code), {"Subject": "Printer jam"})
    await agent.click(await agent.find_ref("button", "Submit"))
    await routine.draft_and_save(subject="Printer jam")
    assert (await routine.approve(await routine.replay(subject="Broken chair"))).reason == "unconfirmed"
    assert len(site.writes) == 3


async def test_amount_from_first_response_is_not_charged_without_approval(agent, site):
    site.add_route("POST /quote", lambda request: {"id": len(site.writes), "summa": 10})
    code = "post('/quote', {subject}).then((response) => response.json()).then((quote) => post('/ok', quote))"
    routine = await save_subject_task(agent, serve_script(site, code))
    await routine.replay_and_approve(subject="Loose cable")
    site.add_route("POST /quote", lambda request: {"id": len(site.writes), "summa": 990})
    assert "990" in await routine.approve(await routine.replay(subject="Broken chair"))
    assert [write.json["summa"] for write in site.get_requests("POST /ok")] == [10, 10]


async def test_commit_by_get_is_sent_once_when_connection_drops(agent, site):
    site.add_route("GET /do", lambda request: "<h1>You have been unsubscribed</h1>")
    url = site.serve_page("<h1>Mail</h1><a href=/do>Stop mailings</a>")
    routine = await (await record_task(agent, url, ("Stop mailings", "link"))).draft_and_save()
    site.add_route("GET /do", lambda request: DROP_CONNECTION)
    paused = await routine.approve(await routine.replay())
    assert paused.reason == "unconfirmed"
    await routine.resume(paused, "abort")
    await asyncio.sleep(2)  # Chromium reloads an error page after 1 s, and a dropped request gives no signal
    assert len(site.get_requests("GET /do")) == 2


def serve_socket_form(site, send_code):
    """Each message has a sequence number, which starts at a value that differs between loads."""
    site.add_socket_route("/live", lambda message: "stored")
    script = """<script>const socket = new WebSocket(`ws://${location.host}/live`); let n = Date.now() % 100000;
      const send = (data) => socket.send(JSON.stringify({n: n++, ...data}));
      socket.onopen = () => send({hello: true});
      socket.onmessage = () => field.value && (note.textContent = 'Saved.')</script>"""
    return site.serve_page(build_fetch_form(send_code, extra=script))


def list_socket_subjects(site):
    return [write.json["subject"] for write in site.writes if "subject" in write.json]


async def test_changed_socket_message_is_dropped_and_sent_once_after_approval(agent, site):
    routine = await save_subject_task(agent, serve_socket_form(site, "send({subject, role: 'guest'})"))
    await routine.replay_and_approve(subject="Loose cable")
    serve_socket_form(site, "send({subject, role: 'admin'})")
    paused = await routine.approve(await routine.replay(subject="Broken chair"))
    assert '"guest" -> "admin"' in "".join(list_differences(paused))
    assert list_socket_subjects(site) == ["Printer jam", "Loose cable"]
    assert (await routine.approve(paused)).status == "done"
    assert list_socket_subjects(site) == ["Printer jam", "Loose cable", "Broken chair"]


async def test_repeated_socket_message_is_sent_once(agent, site):
    routine = await save_subject_task(agent, serve_socket_form(site, "send({subject})"))
    serve_socket_form(site, "send({subject}); send({subject})")
    await routine.replay_and_approve(subject="Broken chair")
    assert list_socket_subjects(site) == ["Printer jam", "Broken chair"]


async def test_commit_by_user_in_window_is_not_sent_again(start_agent, screen, site):
    async with start_agent(env=screen.env, headless=False) as agent:
        notes_app = NotesApp(site)
        routine = await notes_app.record_routine(agent)
        paused = await routine.replay(title="Second note")
        await screen.click(site, "button", "/notes/new")
        await site.wait_for_requests("POST /notes", 2)
        await wait_until(site, "!!$('surefoot-banner')", "/notes")
        await screen.hand_back(site, "/notes")
        unconfirmed_pause = await routine.approve(paused)
        assert unconfirmed_pause.reason == "unconfirmed"
        assert (await routine.resume(unconfirmed_pause, "happened")).status == "done"
        assert notes_app.saved == ["Second note"]
