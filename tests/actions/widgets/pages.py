"""Small widgets with the behaviours that component libraries have. Each keeps its true value in `state`."""

import json
from pathlib import Path

WIDGET_SCRIPT = Path(__file__).with_name("widgets.js").read_text()
CITIES = ["Lima", "New York", "Oslo", "York", "Zürich"]


def build_page(function_name, **options):
    """Return a form with the widget that `function_name` of widgets.js creates, and a button that posts its state."""
    return f"""<h1>Parcel</h1><form onsubmit="hit('submitted'); return false">
      <div id=slot style=margin-bottom:240px></div>
      <button type=button onclick="post('/ok', {{value: state}}).then(() => say('Saved'))">Save</button></form>
      <script>{WIDGET_SCRIPT};{function_name}({json.dumps(options)})</script>"""


async def open_widget(agent, site, function_name, role="combobox", **options):
    """Open the page, and return the ref of its widget."""
    page = await agent.open_url(site.serve_page(build_page(function_name, **options)))
    return page.find_ref(role, "Choice")


def list_saved_values(site):
    return [json.loads(request.body)["value"] for request in site.get_requests("POST /ok")]
