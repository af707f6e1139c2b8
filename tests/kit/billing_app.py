"""A billing app with a paged list of invoices, in a server-rendered and a single-page form, and a list of contacts."""

from html import escape

from tests.kit.http import build_html_response, build_redirect, build_status_response
from tests.kit.routines import RoutineClient

SINGLE_PAGE_LIST = """<h1>Invoices</h1><table><thead><tr><th>Number<th>Customer<th>Status<th>Action<tbody></table>
<p><button id=next>Next</button></p><script>
let pageNumber = 1;
async function loadPage(number) {
  const response = await fetch(`/api/invoices?page=${number}`);
  if (!response.ok) return;
  const { invoices, has_next } = await response.json();
  pageNumber = number;
  $('#next').disabled = !has_next;
  $('tbody').innerHTML = invoices.map((invoice) => `<tr><td>${invoice.Number}<td>${invoice.Customer}
    <td>${invoice.Status}<td><button onclick="removeInvoice('${invoice.Number}')">Delete</button>`).join('');
}
async function removeInvoice(number) {
  if (!confirm(`Delete ${number}?`)) return;
  await fetch('/api/delete', { method: 'POST', body: JSON.stringify({ number }) });
  await loadPage(1);
}
$('#next').onclick = () => loadPage(pageNumber + 1);
loadPage(1);
</script>"""
SIGN_IN_PAGE = """<h1>Sign in</h1><form method=post action=/login><p><label>User <input name=user></label>
<p><label>Password <input name=password type=password></label><p><button>Sign in</button></form>"""
CONTACT_FORM = """<h1>{heading}</h1><form method=post action={path}>{name_field}
<p><label>Group <input name=group></label><p><button>Save</button></form>"""
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def build_invoice(index, status=None):
    customer = f"Customer {LETTERS[index // 676 % 26]}{LETTERS[index // 26 % 26].lower()}{LETTERS[index % 26].lower()}"
    status = status or ("Overdue" if index % 2 else "Paid")
    return {"Number": f"INV-{1001 + index}", "Customer": customer, "Status": status, "Amount": f"${index + 1}0.50"}


class BillingApp:
    def __init__(self, site, invoice_count=8, page_size=3):
        self.site = site
        self.page_size = page_size
        self.invoices = [build_invoice(index) for index in range(invoice_count)]
        self.contacts = {"Ada Byrne": "Staff", "Bo Chen": "Staff"}
        self.reminded_numbers = []
        self.refused_numbers = set()
        self.reminder_label = "Send reminder"
        self.is_signed_in = True
        self.on_write = lambda: None
        """Called after each accepted reminder or deletion."""
        routes = {
            "/invoices": self._render_list,
            "/invoice": self._render_invoice,
            "POST /reminders": self.send_reminder,
            "/sent": lambda _: "<h1>Reminder sent</h1>",
            "/app": lambda _: SINGLE_PAGE_LIST,
            "/api/invoices": self._list_invoices,
            "POST /api/delete": self._delete_invoice,
            "/contacts": self._render_contacts,
            "/contacts/edit": lambda request: self._render_contact_form(request.query["name"]),
            "/contacts/new": lambda _: self._render_contact_form(None),
            "POST /contacts/*": self._save_contact,
        }
        for route, handler in routes.items():
            site.add_route(route, self._wrap_handler(handler))
        site.serve_page(SIGN_IN_PAGE, "/login", probe=False)
        site.add_route("POST /login", self._sign_in)

    def list_numbers(self, status):
        return [invoice["Number"] for invoice in self.invoices if invoice["Status"] == status]

    def get_invoice(self, number):
        return next(invoice for invoice in self.invoices if invoice["Number"] == number)

    async def extract_invoices(self, agent, path="/invoices"):
        """Start a recording with an extraction of the list, and return its client."""
        routine = await RoutineClient.start_recording(agent, self.site.build_url(path))
        await routine.extract("table", name="invoices", next=("button" if path == "/app" else "link", "Next"))
        return routine

    async def record_reminders(self, agent, where=("Status = Overdue",)):
        """Save a routine that reminds each invoice that passes `where`."""
        routine = await self.extract_invoices(agent)
        await agent.open_url(self.site.build_url("/invoices"))
        await routine.click("Open", "link", row="INV-1002")
        await routine.click("Send reminder")
        await routine.create_draft()
        await routine.apply_edits({"op": "for_each", "steps": [3, 4, 5], "value": "invoices", "where": where})
        await routine.test_and_save()
        self.reminded_numbers.clear()
        return routine

    async def record_contact_creation(self, agent, origin=None):
        routine = await RoutineClient.start_recording(agent, f"{origin or self.site.origin}/contacts/new")
        await routine.fill("Name", "Cy Dunn")
        await routine.fill("Group", "Guests")
        await routine.click("Save")
        return await routine.draft_and_save(name="Cy Dunn", group="Guests")

    async def draft_contact_update(self, agent, origin=None):
        routine = await RoutineClient.start_recording(agent, f"{origin or self.site.origin}/contacts")
        await routine.click("Edit", "link", row="Ada Byrne")
        await routine.fill("Group", "Admins")
        await routine.click("Save")
        await routine.create_draft(name="Ada Byrne", group="Admins")
        return routine

    def _wrap_handler(self, handler):
        def handle_request(request):
            result = handler(request) if self.is_signed_in else build_redirect("/login")
            return build_html_response(result, probe=False) if isinstance(result, str) else result

        return handle_request

    def _sign_in(self, _):
        self.is_signed_in = True
        return build_redirect("/invoices", cookies={"billing_session": str(len(self.site.requests))})

    def _select_page(self, request):
        end = int(request.query.get("page", 1)) * self.page_size
        return self.invoices[end - self.page_size : end], end < len(self.invoices)

    def _render_list(self, request):
        invoices, has_next = self._select_page(request)
        rows = "".join(
            f"<tr><td>{'<td>'.join(map(escape, invoice.values()))}<td><a "
            f"href=/invoice?number={invoice['Number']}>Open</a>"
            for invoice in invoices
        )
        headings = "<th>Number<th>Customer<th>Status<th>Amount<th>Action"
        table = f"<table><thead><tr>{headings}<tbody>{rows}</table>" if rows else "<p>No invoices yet.</p>"
        next_link = f"<a href=/invoices?page={int(request.query.get('page', 1)) + 1}>Next</a>" if has_next else ""
        return f"<h1>Invoices</h1>{table}<p>{next_link}"

    def _render_invoice(self, request):
        invoice = self.get_invoice(request.query["number"])
        return f"""<h1>Invoice {invoice["Number"]}</h1><p>{escape(invoice["Customer"])} owes {invoice["Amount"]}
        <form method=post action=/reminders><input type=hidden name=number value={invoice["Number"]}>
        <p style="margin-top: 90px"><button>{self.reminder_label}</button></form>"""

    def send_reminder(self, request):
        if request.form["number"] in self.refused_numbers:
            return build_html_response("<p role=alert>This customer cannot be reminded.</p>", status=422)
        self.reminded_numbers.append(request.form["number"])
        self.on_write()
        return build_redirect("/sent")

    def _list_invoices(self, request):
        invoices, has_next = self._select_page(request)
        return {"invoices": invoices, "has_next": has_next}

    def _delete_invoice(self, request):
        self.invoices.remove(self.get_invoice(request.json["number"]))
        self.on_write()
        return build_status_response(200, {"ok": True})

    def _render_contacts(self, _):
        rows = ""
        for name, group in self.contacts.items():
            link = "" if group == "Locked" else f'<a href="/contacts/edit?name={escape(name)}">Edit</a>'
            rows += f"<tr><td>{escape(name)}<td>{group}<td>{link}"
        table = f"<table><thead><tr><th>Name<th>Group<th>Action<tbody>{rows}</table>"
        return f"<h1>Contacts</h1>{table}<p><a href=/contacts/new>New contact</a>"

    def _render_contact_form(self, name):
        if name is None:
            name_field = "<p><label>Name <input name=name></label>"
            return CONTACT_FORM.format(heading="New contact", path="/contacts/create", name_field=name_field)
        name_field = f'<input type=hidden name=name value="{escape(name)}">'
        return CONTACT_FORM.format(heading="Edit contact", path="/contacts/update", name_field=name_field)

    def _save_contact(self, request):
        self.contacts[request.form["name"]] = request.form["group"]
        return build_redirect("/contacts")
