"""Apps for batch tests, each with a method that records its routine, and helpers for row and result files."""

import asyncio
import csv
import inspect
import shutil
from html import escape

from tests.kit.http import build_html_response, build_redirect
from tests.kit.routines import RoutineClient

EXPENSE_KINDS = {"Travel": ["Train", "Taxi"], "Meals": ["Lunch", "Dinner"]}


class TicketsApp:
    """A form with one field, whose result page shows the ticket number. Each response is delayed by `delay` seconds."""

    def __init__(self, site, delay=0):
        self.site, self.delay = site, delay
        self.reset()
        site.add_route("GET /tickets/new", self._render_form)
        site.add_route("POST /tickets", self._add_ticket)
        site.add_route("GET /tickets/done", self._render_confirmation)

    def reset(self):
        self.saved = []
        self.label = "Title"
        self.response_overrides = {}
        """Maps a title to a function that returns the response to send, once, after that ticket is saved."""
        self.cookies = []
        self.on_form = lambda: None

    async def _render_form(self, request, error=""):
        self.on_form()
        await asyncio.sleep(self.delay)
        return build_html_response(
            f"""<h1>New ticket</h1>{error}<form method=post action=/tickets>
            <p><label>{self.label} <input name=title></label><p style="margin-top:60px"><button>Save</button></form>""",
            probe=False,
        )

    async def _add_ticket(self, request):
        title = request.form["title"]
        if title.startswith("bad"):
            return await self._render_form(request, "<p role=alert>Error: that title is not allowed.</p>")
        self.saved.append(title)
        self.cookies.append(request.cookies)
        number = len(self.saved)
        await asyncio.sleep(self.delay)
        response = self.response_overrides.pop(title, lambda: None)()
        response = await response if inspect.isawaitable(response) else response
        return build_redirect(f"/tickets/done?id={1000 + number}") if response is None else response

    async def _render_confirmation(self, request):
        await asyncio.sleep(self.delay)
        number_field = f'<label>Number <input readonly value="={request.query["id"]}"></label>'
        return build_html_response(f"<h1>Ticket saved</h1>{number_field}", probe=False)

    async def record_routine(self, agent):
        """Record and save a routine with the steps 1 navigate, 2 fill, 3 click Save and 4 read."""
        routine = await RoutineClient.start_recording(agent, self.site.build_url("/tickets/new"))
        await routine.fill("Title", "Recorded ticket")
        await routine.click("Save")
        await agent.call_tool_or_fail("read", ref=await agent.find_ref("textbox", "Number"), name="number")
        await routine.draft_and_save(title="Recorded ticket")
        self.name, self._routine_directory = routine.name, agent.home / "routines" / routine.name
        self.reset()
        return routine

    def install_routine(self, home):
        """Copy the routine, without its run history, to `home`."""
        shutil.copytree(self._routine_directory, home / "routines" / self.name)
        self.reset()
        return self


class ExpensesApp:
    """A server-rendered form whose dropdowns post back and reload it. It rejects an amount over 500."""

    def __init__(self, site):
        self.site = site
        self.saved = []
        site.add_route("/expenses/new", self._handle_form)
        site.add_route(
            "GET /expenses",
            lambda _: build_html_response(f"<h1>Expenses</h1><p>{len(self.saved)} entered", probe=False),
        )

    def _handle_form(self, request):
        form, error = request.form, ""
        if "save" in form and float(form["amount"].replace(",", ".")) > 500:
            error = "<p role=alert>Error: the amount is over the limit.</p>"
        elif "save" in form:
            self.saved.append(tuple(form[name] for name in ("category", "kind", "centre", "amount")))
            return build_redirect("/expenses")

        def render_select(name, choices):
            options = "".join(
                f"<option{' selected' if choice == form.get(name) else ''}>{choice}" for choice in ["", *choices]
            )
            postback_script = f"this.form.__EVENTTARGET.value='{name}';this.form.submit()"
            return (
                f'<p><label>{name.title()} <select name={name} onchange="{postback_script}">{options}</select></label>'
            )

        def render_text_field(name, label):
            return f'<p><label>{label} <input name={name} value="{escape(form.get(name, ""))}"></label>'

        fields = render_select("category", EXPENSE_KINDS) + render_select(
            "kind", EXPENSE_KINDS.get(form.get("category"), [])
        )
        fields += render_text_field("centre", "Cost centre") + render_text_field("amount", "Amount")
        return build_html_response(
            f"""<h1>New expense</h1>{error}<form method=post action=/expenses/new>
            <input type=hidden name=__EVENTTARGET>{fields}
            <p style="margin-top:60px"><button name=save value=1>Save</button></form>""",
            probe=False,
        )

    async def record_routine(self, agent, values):
        """Submit `values` and save the routine, with the dropdown postbacks confirmed as reversible."""
        params = dict(zip(("category", "kind", "cost_centre", "amount"), values, strict=True))
        routine = await RoutineClient.start_recording(agent, self.site.build_url("/expenses/new"))
        await routine.fill("Category", params["category"], "combobox")
        await routine.fill("Kind", params["kind"], "combobox")
        await routine.fill("Cost centre", params["cost_centre"])
        await routine.fill("Amount", params["amount"])
        await routine.click("Save")
        await routine.create_draft(**params)
        await routine.edit_draft("reversible", [2, 3])
        test_reply = await routine.approve(await routine.test_draft())
        assert test_reply.status == "done", test_reply
        await agent.call_tool_or_fail("routine_save", name=routine.name)
        return routine


def write_title_rows(path, names):
    path.write_text("\n".join(["Title", *names]) + "\n")
    return path


def read_results(path):
    with path.with_name(f"{path.stem}.results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_outcomes(path):
    return [row["outcome"] for row in read_results(path)]
