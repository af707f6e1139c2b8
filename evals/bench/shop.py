"""The benchmark's site: a five-page order, and pages that are large in one way each. It runs in its own process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path

from aiohttp import web

from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server

STYLE = "body{font:15px system-ui;margin:2rem} nav a{margin-right:1rem} label{display:block;margin:.7rem 0}"
SECTIONS = ["Home", "Catalogue", "Offers", "Invoices", "Returns", "Addresses", "Settings", "Help"]
PRODUCTS = ["Paper", "Pens", "Staples", "Toner", "Folders", "Labels", "Envelopes", "Tape", "Clips", "Markers"]
OPEN_BUTTON = "<button onclick='this.textContent = 1'>Open</button>"
orders: list[dict[str, str]] = []
routes = web.RouteTableDef()


def render_page(title: str, body: str) -> web.Response:
    menu = "".join(f'<a href="/{name.lower()}">{name}</a>' for name in SECTIONS)
    html = f"""<!doctype html><title>{title}</title><style>{STYLE}</style><header><nav>{menu}</nav></header>
    <main><h1>{title}</h1>{body}</main><footer><p>Orders placed before noon leave the same day.</p></footer>"""
    return web.Response(text=html, content_type="text/html")


def render_hidden_inputs(request: web.Request) -> str:
    return "".join(
        f'<input type=hidden name="{escape(key)}" value="{escape(text)}">' for key, text in request.query.items()
    )


@routes.get("/")
async def show_catalogue(_: web.Request) -> web.Response:
    rows = "".join(
        f'<tr><td><a href="/item?item={name}">{name}</a><td>In stock<td>{3 + len(name)}.50' for name in PRODUCTS
    )
    return render_page("Catalogue", f"<table><tr><th>Product<th>Stock<th>Price{rows}</table>")


@routes.get("/item")
async def show_item(request: web.Request) -> web.Response:
    fields = """<label>Quantity <input name=quantity></label>
    <label>Colour <select name=colour><option>Black<option>Cyan</select></label>"""
    return render_page(
        "Product", f"<form action=/delivery>{render_hidden_inputs(request)}{fields}<button>Add to order</button></form>"
    )


@routes.get("/delivery")
async def show_delivery(request: web.Request) -> web.Response:
    fields = "<label>Recipient <input name=recipient></label><label>Street <input name=street></label>"
    return render_page(
        "Delivery", f"<form action=/review>{render_hidden_inputs(request)}{fields}<button>Continue</button></form>"
    )


@routes.get("/review")
async def show_review(request: web.Request) -> web.Response:
    terms = "<label><input type=checkbox name=terms> I accept the terms</label>"
    return render_page(
        "Review",
        f"<form method=post action=/orders>{render_hidden_inputs(request)}{terms}<button>Place order</button></form>",
    )


@routes.post("/orders")
async def place_order(request: web.Request) -> web.Response:
    orders.append({key: str(value) for key, value in (await request.post()).items()})
    raise web.HTTPSeeOther("/thanks")


@routes.get("/thanks")
async def show_thanks(_: web.Request) -> web.Response:
    return render_page("Thank you", "<p role=status>Your order is on its way.</p>")


@routes.get("/orders")
async def list_orders(_: web.Request) -> web.Response:
    return web.json_response(orders)


@routes.get("/counter")
async def show_counter(request: web.Request) -> web.Response:
    """`rows`, `fields` and `frames` add that many; `hz` changes the page on every frame."""
    ranges = {key: range(int(request.query.get(key, 0))) for key in ("rows", "fields", "frames", "hz")}
    body = """<button onclick="out.textContent = +out.textContent + 1">Count</button> <span id=out>0</span>
    <label>Note <input></label>"""
    body += "".join(f"<label>Field {index} <input></label>" for index in ranges["fields"])
    body += "".join(f'<iframe title="Frame {index}" src="/thanks"></iframe>' for index in ranges["frames"])
    if ranges["hz"]:
        body += "<p id=feed></p><script>(function f() { feed.innerText = Date.now(); requestAnimationFrame(f) })()"
        body += "</script>"
    cells = (
        f"<tr><td>Order {index:05}<td>Customer {index * 7919 % 1000}<td>{index % 97}.00<td>{OPEN_BUTTON}"
        for index in ranges["rows"]
    )
    return render_page("Counter", body + (f"<table>{''.join(cells)}</table>" if ranges["rows"] else ""))


@contextmanager
def start_shop() -> Iterator[str]:
    url = f"http://{HOST}:{(port := find_free_port())}"
    command, env = [sys.executable, "-m", __name__, str(port)], {"PYTHONPATH": str(Path(__file__).parents[2])}
    with create_temp_directory("shop") as directory, run_server(command, cwd=directory, ready_url=url, env=env):
        yield url


if __name__ == "__main__":
    application = web.Application()
    application.add_routes(routes)
    web.run_app(application, host=HOST, port=int(sys.argv[1]), access_log=None, print=None)
