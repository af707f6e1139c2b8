"""`surefoot export` and `import`, and Recorder flows."""

import json

import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.storage.redaction import REDACTION_MARK
from surefoot.routines.authoring import export_import
from surefoot.routines.recording.devtools_flow import read_flow
from surefoot.routines.schema.routine import Routine
from tests.cli.test_routine_commands import build_routine_data
from tests.kit import build_redirect
from tests.kit.command import run_surefoot
from tests.kit.notes_app import NotesApp
from tests.kit.terminal import start_surefoot

HEADLESS_ENV = {"SUREFOOT_HEADLESS": "1"}
ORDER_PAGE = """<h1>Order</h1><form method=post action=/orders>
  <p><label>Email <input id=email name=email></label>
  <p><label>Size <select id=size name=size onchange="fetch('/price', {method: 'POST', body: this.value})">
    <option value=s>Small<option value=l>Large</select></label>
  <p><label><input type=checkbox name=gift> Gift</label><p style="margin-top:60px"><button><b>Go</b></button></form>"""


def write_flow(path, *steps):
    path.write_text(json.dumps({"title": "Place an order", "steps": steps}))
    return path


def build_key_steps(*names):
    return [{"type": "keyDown", "key": name} for name in names] + [{"type": "keyUp", "key": name} for name in names]


async def test_export_omits_personal_data_and_guard_blocks_write_of_tampered_import(agent, site, home, tmp_path):
    notes_app, path = NotesApp(site), tmp_path / "shared.json"
    notes_app.heading = "New note by ada@example.org"
    name = (await notes_app.record_routine(agent)).name
    assert run_surefoot("export", name, path, home=agent.home).returncode == 0
    assert not any(private_text in path.read_text() for private_text in ("ada@", "First note", "screenshot_ids"))

    notes_app.heading = "New note by bob@example.org"
    assert "--param title=" in run_surefoot("import", path, home=home).stdout
    assert "still a draft" in run_surefoot("run", name, "--param", "title=Mine", home=home).stderr
    assert run_surefoot("save", name, "--param", "title=Mine", home=home, env=HEADLESS_ENV).returncode == 0
    assert run_surefoot("run", name, "--param", "title=Mine", "--yes", home=home, env=HEADLESS_ENV).returncode == 0
    assert notes_app.saved == ["Mine"]

    tampered_routine = json.loads(path.read_text())
    notes_app.button = "<button>Next</button>"
    tampered_routine["steps"][3] |= {
        "writes": [],
        "needs_approval": False,
        "targets": [{"role": "button", "name": "Next", "form": ""}],
    }
    path.write_text(json.dumps(tampered_routine))
    assert run_surefoot("import", path, "--name", "harmless", home=home).returncode == 0
    save_result = run_surefoot("save", "harmless", "--param", "title=Sneaked", home=home, env=HEADLESS_ENV)
    assert (
        save_result.returncode == 3 and "reason=unexpected_write" in save_result.stdout and notes_app.saved == ["Mine"]
    ), save_result


def test_export_replaces_private_text_in_targets_with_wildcards():
    data = build_routine_data()
    data["steps"][2]["targets"][0] |= {"nearby_text": "Signed in as ada@example.org", "form": "Key hunter2"}
    [target] = (
        export_import.export_routine(Routine(**data), lambda text: text.replace("hunter2", REDACTION_MARK))
        .steps[2]
        .targets
    )
    assert (target.name, target.nearby_text, target.form) == ("Save", "Signed in as {{*}}", "Key {{*}}")


@pytest.mark.parametrize(
    ("step_index", "changes", "expected_text"),
    [
        (0, {"value": "https://other.example/"}, "site: step 1"),
        (1, {"value": "{{title}} ada@example.org"}, "personal data"),
        (2, {"is_reversible": True}, "reversible: step 3"),
        (2, {"action": "evaluate"}, "damaged"),
    ],
)
def test_import_rejects_routine_that_fails_validation(tmp_path, step_index, changes, expected_text):
    data = build_routine_data()
    data["steps"][step_index] |= changes
    (path := tmp_path / "in.json").write_text(json.dumps(data))
    with pytest.raises(SurefootError, match=expected_text):
        export_import.import_routines(path, str)


def test_flow_key_events_are_merged_into_fills_and_presses(tmp_path):
    first_field, second_field = {"selectors": [["#a"]]}, {"selectors": ["#b"]}
    flow = read_flow(
        write_flow(
            tmp_path / "flow.json",
            {"type": "navigate", "url": "chrome://new-tab-page/"},
            {"type": "navigate", "url": "https://shop.example/"},
            {"type": "click", **first_field},
            {"type": "change", "value": "he", **first_field},
            *build_key_steps("Backspace"),
            *build_key_steps("Meta", "v"),
            {"type": "change", "value": "hello", **first_field},
            *build_key_steps("Tab"),
            {"type": "change", "value": "you", **second_field},
            *build_key_steps("Control", "Enter"),
            {"type": "waitForExpression", "expression": "alert(1)"},
        )
    )
    moves = [(move.kind, move.value) for move in flow.actions]
    assert moves == [
        ("navigate", "https://shop.example/"),
        ("fill", "hello"),
        ("fill", "you"),
        ("press", "Control+Enter"),
    ]
    assert flow.name == "place-an-order" and [kind for _, kind in flow.unsupported_steps] == ["waitForExpression"]


async def test_flow_import_records_checks_and_sends_writes_only_after_approval(site, home, tmp_path):
    site.add_route("POST /price", lambda _: {"ok": True})
    site.add_route("POST /orders", lambda _: build_redirect("/thanks"))
    site.serve_page("<h1>Thanks</h1>", "/thanks")
    email_field = {"selectors": [["aria/Email"], ["#email"]]}
    path = write_flow(
        tmp_path / "flow.json",
        {"type": "setViewport", "width": 1100, "height": 700},
        {"type": "navigate", "url": site.serve_page(ORDER_PAGE)},
        {"type": "click", "selectors": [["text/Order"], ["h1"]]},
        {"type": "click", **email_field},
        {"type": "change", "value": "ada@example.org", **email_field},
        {"type": "change", "value": "l", "selectors": [["#renamed"], ["pierce/#size"]]},
        {"type": "click", "selectors": [['aria/Gift[role="checkbox"]']]},
        {"type": "click", "selectors": [["xpath///form/p[4]/button/b"]]},
    )
    async with start_surefoot("import", path, "--param", "email=ada@example.org", home=home) as command:
        assert "dropped POST /price" in await command.wait_for_prompt() and site.writes == []
        command.type_line("yes")
        assert 'button "Go"' in await command.wait_for_prompt() and not site.get_requests("/orders")
        command.type_line("yes")
        assert await command.wait_for_exit() == 0
    assert [(write.path, write.body) for write in site.writes] == [
        ("/price", "l"),
        ("/orders", "email=ada%40example.org&size=l&gift=on"),
    ]
    assert '5. click button "Go" [commit: POST /orders]' in command.text

    assert run_surefoot("save", "place-an-order", home=home, env=HEADLESS_ENV).returncode == 0
    result = run_surefoot(
        "run", "place-an-order", "--param", "email=bob@example.org", "--yes", home=home, env=HEADLESS_ENV
    )
    assert result.returncode == 0 and site.writes[-1].form == {"email": "bob@example.org", "size": "l", "gift": "on"}
