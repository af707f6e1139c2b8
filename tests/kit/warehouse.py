"""The site on which the files in tests/golden/format1 were recorded. Changing its pages invalidates them."""

import json

from tests.kit.http import DROP_CONNECTION, build_download, build_html_response, build_redirect

PASSWORD = "plum-orchard-52"
SESSION_ID = "c41d7be09a3f45e8"
ACCESS_TOKEN = "golden-access-token"
REPORT_CSV = "article,count\nbolts,40\n"

# A button's label has its background colour, so that its screenshot does not depend on the installed fonts.
STYLE = """<style>button { display: block; width: 160px; height: 36px; margin: 90px; border: 0;
  background: #245; color: #245 }</style>"""
SIGN_IN_PAGE = f"""<h1>Sign in</h1><form method=post action=/session
  onsubmit="localStorage.access_token = '{ACCESS_TOKEN}'">
  <p><label>User <input name=user autocomplete=username></label>
  <p><label>Password <input name=password type=password></label><button>Sign in</button></form>"""
ORDER_PAGE = """<h1>New order</h1><form method=post action=/orders>
  <p><label>Article <input name=article></label>
  <p><label>Shipping <select name=shipping><option>Standard<option>Express</select></label>
  <p><label><input type=checkbox name=insured checked> Insured</label><button>Submit order</button></form>"""
RENAME_PAGE = """<h1>Shelf name</h1><label>Name <input id=shelf></label><button id=save>Save</button>
  <p role=status id=result></p><script>save.onclick = async () => {
    const body = JSON.stringify({name: shelf.value, visibility: "staff"});
    await fetch("/api/shelf", {method: "PUT", headers: {"Content-Type": "application/json"}, body});
    result.textContent = "Shelf saved";
  }</script>"""
CHAT_PAGE = """<h1>Dock chat</h1><label>Message <input id=message></label><button id=submit>Send</button>
  <p role=status id=result></p><script>const socket = new WebSocket(`ws://${location.host}/chat-socket`);
  const opened = new Promise((resolve) => socket.onopen = resolve);
  socket.onmessage = () => result.textContent = "Message sent";
  submit.onclick = () => opened.then(() => socket.send(JSON.stringify({type: "message", text: message.value})));
  </script>"""


def render_page(body):
    return build_html_response(STYLE + body, probe=False)


class Warehouse:
    def __init__(self, site):
        self.orders = []
        self.deliveries = [7301, 7302]
        self.drops_connection = False
        site.add_route("GET /sign-in", lambda _: render_page(SIGN_IN_PAGE))
        site.add_route("POST /session", self._sign_in)
        site.add_route("GET /orders/new", self._show_order_form)
        site.add_route("POST /orders", self._add_order)
        site.add_route("GET /orders/placed", lambda _: render_page("<h1>Order placed</h1>"))
        site.add_route("GET /deliveries", self._list_deliveries)
        site.add_route("GET /deliveries/*", self._show_delivery)
        site.add_route("GET /report.csv", lambda _: build_download("report.csv", REPORT_CSV))
        site.add_route("GET /shelf", lambda _: render_page(RENAME_PAGE))
        site.add_route("PUT /api/shelf", lambda _: {"ok": True})
        site.add_route("GET /chat", lambda _: render_page(CHAT_PAGE))
        site.add_socket_route("/chat-socket", lambda _: json.dumps({"type": "ack"}))

    def _sign_in(self, request):
        is_valid = request.form == {"user": "mira", "password": PASSWORD}
        return build_redirect("/orders/new", cookies={"warehouse_session": SESSION_ID} if is_valid else None)

    def _show_order_form(self, request):
        is_signed_in = request.cookies.get("warehouse_session") == SESSION_ID
        return render_page(ORDER_PAGE) if is_signed_in else build_redirect("/sign-in")

    def _add_order(self, request):
        self.orders.append(request.form)
        return DROP_CONNECTION if self.drops_connection else build_redirect("/orders/placed")

    def _list_deliveries(self, request):
        rows = "".join(
            f"<tr><td>Delivery {number}<td><a href=/deliveries/{number}>Open</a>"
            for number in reversed(self.deliveries)
        )
        return render_page(f"<h1>Deliveries</h1><table><tr><th>Delivery<th>Details{rows}</table>")

    def _show_delivery(self, request):
        weight = int(request.path.rpartition("/")[2]) - 7000
        field = f'<label>Weight <input readonly value="{weight} kg"></label>'
        return render_page(f"<h1>Delivery details</h1><p>{field}<p><a href=/report.csv>Packing list</a>")
