"""A small app for routine tests."""

from html import escape

from tests.kit.http import build_redirect
from tests.kit.routines import RoutineClient


class NotesApp:
    """A list of notes and a form that adds one. Tests change its attributes between runs."""

    def __init__(self, site):
        self.site = site
        self.saved = []
        self.link = '<a href="/notes/new">New note</a>'
        self.heading = "New note"
        self.button = "<button>Save</button>"
        self.extra = ""
        self.build_response = lambda: build_redirect("/notes")
        site.add_route("GET /notes", self.render_list)
        site.add_route("GET /notes/new", self.render_form)
        site.add_route("POST /notes", self.add_note)

    def render_list(self, request):
        return f"<h1>Notes</h1><p>{self.link}</p>" + "".join(f"<p>{escape(title)}</p>" for title in self.saved)

    def render_form(self, request):
        return f"""<h1>{self.heading}</h1><form method=post action=/notes>
          <p><label>Title <input name=title></label></p>
          <p style="margin-top:60px">{self.button}</p></form>{self.extra}"""

    def add_note(self, request):
        self.saved.append(request.form["title"])
        return self.build_response()

    async def record_actions(self, agent):
        """Perform the steps 1 navigate, 2 click the link, 3 fill and 4 click Save, without drafting them."""
        routine = await RoutineClient.start_recording(agent, self.site.build_url("/notes"))
        await routine.click("New note", "link")
        await routine.fill("Title", "First note")
        await routine.click("Save")
        self.saved.clear()
        return routine

    async def record_routine(self, agent):
        return await (await self.record_actions(agent)).draft_and_save(title="First note")
