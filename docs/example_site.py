"""The site of the tutorial and the guides: groups, invoices and parts. Its data is in memory."""

import argparse
import html
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

LAYOUT = "<!doctype html><title>Groups</title><body style='font: 16px sans-serif; margin: 3rem'>{}"
LIST_PAGE = "<h1>Groups</h1>{message}<ul>{items}</ul><a href='/groups/new'>Add group</a>"
FORM_PAGE = """<h1>Add group</h1>{message}<form method=post action=/groups>
<p><label>Name <input name=name required></label><p><button>{button}</button></form>"""
SIGN_IN_PAGE = """<h1>Sign in</h1><form method=post action=/login>
<p><label>Password <input name=password type=password></label><p><button>Sign in</button></form>"""
INVOICE_PAGE = """<h1>Invoice {number}</h1><form method=post action=/reminders>
<input type=hidden name=number value="{number}"><button>Send reminder</button></form>"""
PART_FORM = """<h1>{heading}</h1><form method=post action=/parts>{name_field}
<p><label>Shelf <input name=shelf></label><p><button>Save</button></form>"""
INVOICES = [
    ("INV-101", "Alder Mills", "Overdue", "$1,250.00"),
    ("INV-102", "Birch Foods", "Paid", "$80.00"),
    ("INV-103", "Cedar Tools", "Overdue", "$310.50"),
    ("INV-104", "Dogwood Press", "Overdue", "$45.00"),
    ("INV-105", "Elm Freight", "Overdue", "$2,400.00"),
]
PAGE_SIZE = 3

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=int, default=8000)
parser.add_argument("--button", default="Save", help="the label of the form's button")
parser.add_argument("--password", help="require a sign-in with this password")
options = parser.parse_args()
groups = []
shelves_by_part = {"Hinge": "North", "Latch": "South"}


def render_table(headings, rows):
    body = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
    return f"<table><thead><tr><th>{'<th>'.join(headings)}<tbody>{body}</table>"


def render_invoices(query):
    page = int(query.get("page", 1))
    invoices = INVOICES[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    rows = [(f"<a href=/invoice?number={number}>{number}</a>", *cells) for number, *cells in invoices]
    next_link = f"<a href=/invoices?page={page + 1}>Next</a>" if page * PAGE_SIZE < len(INVOICES) else ""
    return f"<h1>Invoices</h1>{render_table(['Number', 'Customer', 'Status', 'Amount'], rows)}{next_link}"


def render_parts(query):
    rows = [
        (html.escape(name), html.escape(shelf), f"<a href=/parts/edit?name={quote(name)}>Edit</a>")
        for name, shelf in shelves_by_part.items()
    ]
    return f"<h1>Parts</h1>{render_table(['Name', 'Shelf', 'Action'], rows)}"


def render_part_form(query):
    if "name" not in query:
        return PART_FORM.format(heading="New part", name_field="<p><label>Name <input name=name></label>")
    name_field = f'<input type=hidden name=name value="{html.escape(query["name"])}">'
    return PART_FORM.format(heading="Edit part", name_field=name_field)


RENDERERS_BY_PATH = {
    "/invoices": render_invoices,
    "/invoice": lambda query: INVOICE_PAGE.format(number=html.escape(query.get("number", ""))),
    "/sent": lambda query: "<h1>Reminder sent</h1>",
    "/parts": render_parts,
    "/parts/new": render_part_form,
    "/parts/edit": render_part_form,
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if self.path == "/login":
            self.send_page(SIGN_IN_PAGE)
        elif not self.is_signed_in():
            self.send_redirect("/login")
        elif url.path in RENDERERS_BY_PATH:
            self.send_page(RENDERERS_BY_PATH[url.path](dict(parse_qsl(url.query))))
        elif self.path == "/groups/new":
            self.send_page(FORM_PAGE.format(message="", button=options.button))
        else:
            message = f"<p role=status>Added {groups[-1]}.</p>" if groups and "?added" in self.path else ""
            self.send_page(LIST_PAGE.format(message=message, items="".join(f"<li>{name}" for name in groups)))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        name = html.escape(form.get("name", ""))
        if self.path == "/login" and form.get("password") == options.password:
            self.send_redirect("/groups", cookie="session=example")
        elif self.path == "/login" or not self.is_signed_in():
            self.send_redirect("/login")
        elif self.path == "/reminders":
            self.send_redirect("/sent")
        elif self.path == "/parts":
            shelves_by_part[form.get("name", "")] = form.get("shelf", "")
            self.send_redirect("/parts")
        elif name in groups:
            message = "<p role=alert>A group with this name already exists.</p>"
            self.send_page(FORM_PAGE.format(message=message, button=options.button), status=409)
        else:
            groups.append(name)
            self.send_redirect("/groups?added")

    def is_signed_in(self):
        return not options.password or "session=example" in self.headers.get("Cookie", "")

    def send_page(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(LAYOUT.format(body).encode())

    def send_redirect(self, path, cookie=None):
        self.send_response(303)
        self.send_header("Location", path)
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()


with ThreadingHTTPServer(("127.0.0.1", options.port), Handler) as server:
    print(f"Serving http://127.0.0.1:{server.server_port}/groups", flush=True)
    server.serve_forever()
