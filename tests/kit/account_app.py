"""A notes app behind a sign-in, which can answer a signed-out browser in several ways and ask for a one-time code."""

import secrets

import pyotp

from tests.kit.http import build_html_response, build_redirect
from tests.kit.notes_app import NotesApp
from tests.kit.routines import RoutineClient

PASSWORD = "correct-horse-battery"
SEED_URI = "otpauth://totp/notes?secret=JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP&period=2"
"""Its short period keeps the wait for a new code short."""
_PASSWORD_FORM = """<h1>Sign in</h1>{error}<form method=post action=/login><p><label>User <input name=user></label>
  <p><label>Password <input name=password type=password></label><p><button>Sign in</button></form>"""
_CODE_FORM = """<h1>Verify your sign-in</h1><form method=post action=/verify>
  <p><label>Code <input name=code autocomplete=one-time-code></label><p><button>Verify</button></form>"""


class AccountApp(NotesApp):
    """The sign-in pages are at `site.other_origin`, as an identity provider's are."""

    def __init__(self, site):
        super().__init__(site)
        self.signed_out_response = "redirect"
        self.password = PASSWORD
        self.asks_for_code = False
        self.users_by_session = {}
        self.authors = []
        self._cookie_name = f"session-{secrets.token_hex(4)}"
        self._pending_user = ""
        for route, handler in (("GET /notes", self.render_list), ("GET /notes/new", self.render_form)):
            site.add_route(route, self._require_session(handler))
        site.add_route("POST /notes", self._require_session(self._add_signed_note))
        site.add_route("GET /start", lambda _: build_redirect(f"{site.other_origin}/login"))
        site.add_route("GET /login", lambda _: _PASSWORD_FORM.format(error=""))
        site.add_route("POST /login", self._check_password)
        site.add_route("GET /verify", lambda _: _CODE_FORM)
        site.add_route("POST /verify", self._check_code)
        site.add_route("GET /callback", self._start_session)

    def build_environment(self, password=PASSWORD):
        origin = self.site.other_origin
        return {"SUREFOOT_SECRET_NOTES": f"{origin} {password}", "SUREFOOT_SECRET_SEED": f"{origin} {SEED_URI}"}

    def list_sign_in_posts(self):
        return self.site.get_requests("POST /login")

    async def record_sign_in(self, agent, user="ann"):
        routine = await RoutineClient.start_recording(agent, self.site.build_url("/start"))
        await routine.fill("User", user)
        await routine.fill("Password", "{{secret:NOTES}}")
        await routine.click("Sign in")
        if self.asks_for_code:
            await routine.fill("Code", "{{totp:SEED}}")
            await routine.click("Verify")
        return await routine.draft_and_save()

    def _require_session(self, handler):
        def handle_request(request):
            if request.cookies.get(self._cookie_name) in self.users_by_session:
                return handler(request)
            if self.signed_out_response == "redirect":
                return build_redirect(f"{self.site.other_origin}/login")
            if self.signed_out_response == "welcome":
                return "<h1>Welcome</h1><a href=/start>Log in</a>"
            return build_html_response("<h1>No such page</h1>", status=self.signed_out_response)

        return handle_request

    def _add_signed_note(self, request):
        self.authors.append(self.users_by_session[request.cookies[self._cookie_name]])
        return self.add_note(request)

    def _check_password(self, request):
        if request.form["password"] != self.password:
            return _PASSWORD_FORM.format(error="<p role=alert>Wrong password.</p>")
        self._pending_user = request.form["user"]
        return build_redirect("/verify" if self.asks_for_code else self.site.build_url("/callback"))

    def _check_code(self, request):
        is_valid = pyotp.parse_uri(SEED_URI).verify(request.form["code"], valid_window=10)
        return build_redirect(self.site.build_url("/callback") if is_valid else "/verify")

    def _start_session(self, _):
        self.users_by_session[session := secrets.token_hex(8)] = self._pending_user
        return build_redirect("/notes", cookies={self._cookie_name: session})
