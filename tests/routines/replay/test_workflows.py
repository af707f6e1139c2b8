"""End-to-end workflows on small sites, including replay after the session expires."""

import asyncio
import secrets
from pathlib import Path

from aiohttp import web

from tests.kit import build_download, build_html_response, build_redirect
from tests.kit.notes_app import NotesApp
from tests.kit.routines import RoutineClient

PASSWORD = "correct-horse-9"
ACCOUNTS = ["Alder", "Birch", "Cedar", "Dogwood", "Elm"]


class AuthenticatedSite:
    """A `Site` wrapper whose routes require a password, and the one-time `code` if it is given."""

    def __init__(self, site, landing_path, code=None):
        self.site, self.landing_path, self.code = site, landing_path, code
        self.password = PASSWORD
        self.expire_session()
        site.serve_page(
            """<h1>Sign in</h1><form method=post action=/login><p><label>User <input name=user></label>
            <p><label>Password <input type=password name=password></label><p><button>Sign in</button></form>""",
            path="/login",
        )
        site.serve_page(
            """<h1>Verify</h1><form method=post action=/verify>
            <p><label>Code <input name=code autocomplete=one-time-code></label><p><button>Verify</button></form>""",
            path="/verify",
        )
        site.add_route("POST /login", self._check_password)
        site.add_route(
            "POST /verify",
            lambda request: self._create_session() if request.form["code"] == self.code else build_redirect("/verify"),
        )

    def expire_session(self):
        self._session = secrets.token_hex(8)

    def add_route(self, route, handler):
        def handle_if_signed_in(request):
            return handler(request) if request.cookies.get("gate") == self._session else build_redirect("/login")

        self.site.add_route(route, handle_if_signed_in)

    def build_url(self, path):
        return self.site.build_url(path)

    async def sign_in(self, routine):
        await routine.fill("User", "pat")
        await routine.fill("Password", PASSWORD)
        await routine.click("Sign in")

    def _check_password(self, request):
        if request.form["password"] != self.password:
            return build_html_response(
                "<h1>Sign in</h1><p role=alert>Wrong password</p><input type=password>", status=401
            )
        return build_redirect("/verify") if self.code else self._create_session()

    def _create_session(self):
        return build_redirect(self.landing_path, cookies={"gate": self._session})


async def test_invoice_routine_signs_in_and_downloads_latest_invoice_per_account(start_agent, site):
    authenticated_site, months = AuthenticatedSite(site, "/accounts", code="481516"), ["2027-01", "2026-12"]

    def render_invoices(request):
        name = request.path.rpartition("/")[2]
        rows = "".join(f"<tr><td>{month}<td><a href=/pdf/{name}/{month}>Download</a>" for month in months)
        return f"<h1>Invoices of {name}</h1><table>{rows}</table>"

    authenticated_site.add_route(
        "/accounts",
        lambda _: (
            "<h1>Accounts</h1>" + "".join(f"<p><a href=/accounts/{account}>{account}</a>" for account in ACCOUNTS)
        ),
    )
    authenticated_site.add_route("/accounts/*", render_invoices)
    authenticated_site.add_route("/pdf/*", lambda request: build_download("invoice.pdf", request.path))
    async with start_agent() as agent:
        routine = await RoutineClient.start_recording(agent, site.build_url("/accounts"))
        await authenticated_site.sign_in(routine)
        await routine.fill("Code", authenticated_site.code)
        await routine.click("Verify")
        await routine.click("Alder", "link")
        await routine.click("Download", "link", row="2027-01")
        draft = await routine.create_draft(account="Alder")
        assert "to fix: row: step 8" in draft and "surefoot secret set 127_0_0_1_PASSWORD" in draft
        await routine.edit_draft("pick", [8], "first")
        await routine.test_and_save()
    authenticated_site.expire_session()
    authenticated_site.code = "234256"
    months.insert(0, "2027-02")
    async with start_agent(env={"SUREFOOT_SECRET_127_0_0_1_PASSWORD": f"{site.origin} {PASSWORD}"}) as routine.agent:
        paused = await routine.replay(account="Alder")
        assert paused.reason == "signed_out" and "one-time code" in paused
        await routine.fill("Code", authenticated_site.code)
        await routine.click("Verify")
        runs = [
            await routine.resume(paused, "retry"),
            *[await routine.replay(account=account) for account in ACCOUNTS[1:]],
        ]
        assert [Path(run.download_path).read_text() for run in runs] == [
            f"/pdf/{account}/2027-02" for account in ACCOUNTS
        ]
    stored_bytes = b"".join(path.read_bytes() for path in routine.agent.home.rglob("*") if path.is_file())
    assert not any(secret.encode() in stored_bytes for secret in (PASSWORD, "481516", "234256"))


CONSOLE_PAGE = """<main id=view></main><script>
const rpc = async (method, params) => (await post('/rpc', { method, params })).json();
const views = {
  '/': () => `<h1>Apps</h1><a href="/apps/atlas">Atlas</a>`,
  '/apps/atlas': () => `<h1>Atlas</h1><a href="/apps/atlas/releases">Releases</a>`,
  '/apps/atlas/releases': () => `<h1>Releases</h1><p><label>Build <input type=file onchange="upload(files[0])"></label>
    <p id=state></p><p style="margin-top: 80px"><button id=go disabled onclick="publish()">Publish</button>`,
};
const show = async () => { await rpc('read', location.pathname); view.innerHTML = views[location.pathname]() };
const upload = async (file) => {
  await rpc('upload', file.name);
  state.textContent = 'Processing';
  const poll = setInterval(async () => {
    if (!(await rpc('status')).ready) return;
    clearInterval(poll);
    state.textContent = 'Build is ready';
    go.disabled = false;
  }, 1200);
};
const publish = async () => { await rpc('publish'); state.textContent = 'Published' };
onclick = (event) => { if (event.target.href) {
  event.preventDefault(); history.pushState(0, '', event.target.href); show() } };
show();
</script>"""


async def test_release_routine_requires_approval_for_upload_and_publish(agent, site, upload_directory):
    for build in ("first.zip", "second.zip"):
        (upload_directory / build).write_text(build)
    site.serve_page(CONSOLE_PAGE, path="/*")

    def list_rpc_calls(*methods):
        return [
            (call.json["method"], call.json.get("params")) for call in site.writes if call.json["method"] in methods
        ]

    site.add_route("POST /rpc", lambda request: {"ready": len(list_rpc_calls("status")) % 3 == 0})
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await routine.click("Atlas", "link")
    await routine.click("Releases", "link")
    await routine.act("upload", "button", "Build", "first.zip")
    await routine.act("wait", value="Build is ready")
    await routine.click("Publish")
    assert '{"op": "reversible", "steps": [2, 3]}' in await routine.create_draft(build="first.zip")
    await routine.edit_draft("reversible", [2, 3])
    assert (await routine.edit_draft("navigate", [1, 2, 3], "/apps/atlas/releases")).status == "refused"
    confirmation_pause = await routine.test_draft()
    assert "must only read" in confirmation_pause and (await routine.approve(confirmation_pause)).status == "done"
    assert '"steps": [1, 2, 3], "value": "/apps/atlas/releases"' in await routine.edit_draft(
        "describe", value="Release a build of Atlas."
    )
    await routine.edit_draft("navigate", [1, 2, 3], "/apps/atlas/releases")
    await routine.test_and_save()
    site.requests.clear()
    failure = await routine.replay(build="absent.zip")
    assert failure.status == "failed" and 'no file "absent.zip"' in failure and not site.get_requests("/apps/*")
    upload_pause = await routine.replay(build="second.zip")
    assert "upload" in upload_pause and list_rpc_calls("upload", "publish") == []
    assert '"Publish"' in upload_pause and (await routine.approve(upload_pause)).status == "done"
    assert list_rpc_calls("upload", "publish") == [("upload", "second.zip"), ("publish", None)]


async def test_expired_session_is_renewed_and_form_is_refilled(agent, site):
    authenticated_site = AuthenticatedSite(site, "/notes")
    notes_app = NotesApp(authenticated_site)
    routine = await RoutineClient.start_recording(agent, site.build_url("/notes"))
    await authenticated_site.sign_in(routine)
    await routine.click("New note", "link")
    await routine.fill("Title", "First note")
    await routine.click("Save")
    await routine.draft_and_save(title="First note")
    assert len(site.get_requests("POST /login")) == 1
    paused = await routine.replay(title="Second")
    authenticated_site.expire_session()
    second_pause = await routine.approve(paused)
    assert second_pause.reason == "approval" and notes_app.saved == ["First note"]
    assert (await routine.approve(second_pause)).status == "done" and notes_app.saved == ["First note", "Second"]

    authenticated_site.expire_session()
    authenticated_site.password = "changed"
    assert (await routine.replay(title="Third")).reason == "signed_out"
    assert len(site.get_requests("POST /login")) == 3


async def test_routine_without_sign_in_steps_pauses_and_resumes_after_manual_sign_in(agent, site):
    authenticated_site = AuthenticatedSite(site, "/thanks")
    notes_app = NotesApp(authenticated_site)
    await authenticated_site.sign_in(await RoutineClient.start_recording(agent, site.build_url("/login")))
    routine = await notes_app.record_routine(agent)
    authenticated_site.expire_session()
    paused = await routine.replay(title="Second")
    assert paused.reason == "signed_out"
    await authenticated_site.sign_in(routine)
    assert (await routine.approve(await routine.resume(paused, "retry"))).status == "done" and notes_app.saved == [
        "Second"
    ]


async def test_commit_is_compared_after_a_slow_script_has_changed_its_form(agent, site):
    app, script_delays = NotesApp(site), [0]
    app.button += "<input type=hidden name=editor value=loading>"
    app.extra = """<script>onload = () =>
      document.head.append(Object.assign(document.createElement('script'), {src: '/editor.js'}))</script>"""

    async def serve_script(_):
        await asyncio.sleep(script_delays[-1])
        return web.Response(text="$('[name=editor]').remove()", content_type="text/javascript")

    site.add_route("/editor.js", serve_script)
    routine = await app.record_routine(agent)
    script_delays.append(2)
    assert "differs" not in (paused := await routine.replay(title="Slow day"))
    assert (await routine.approve(paused)).status == "done" and app.saved == ["Slow day"]
