"""`surefoot list`, `show`, `revert`, `lint` and `edit`, on routine files that the tests write directly."""

import json

import pytest

from tests.kit.command import run_surefoot

SITE = "https://shop.example"


def build_routine_data(button_name="Save", **changes):
    save_step_fields = {
        "targets": [{"role": "button", "name": button_name}],
        "writes": [{"method": "POST", "url": f"{SITE}/notes"}],
    }
    steps = [
        {"id": "a", "action": "navigate", "value": f"{SITE}/notes/new"},
        {"id": "b", "action": "fill", "targets": [{"role": "textbox", "name": "Title"}], "value": "{{title}}"},
        {"id": "c", "action": "click", "needs_approval": True, **save_step_fields},
    ]
    metadata = {"name": "add-note", "description": "Use this to add one note.", "site": SITE, "viewport": [1280, 720]}
    return metadata | {"params": {"title": {}}, "steps": steps} | changes


@pytest.fixture
def routine_directory(home):
    (directory := home / "routines/add-note").mkdir(parents=True)
    second_version = build_routine_data("Store", note="step 3: another element")
    second_version["steps"][1]["pages"] = [{"url": f"{SITE}/notes/new"}]
    for version, routine_data in enumerate([build_routine_data(), second_version], 1):
        (directory / f"v{version}.json").write_text(json.dumps(routine_data))
    return directory


def test_list_show_and_compare_print_saved_versions(home, routine_directory):
    assert run_surefoot("list", home=home).stdout.startswith(f"add-note(title) v2 {SITE}")
    output = run_surefoot("show", "add-note", home=home).stdout
    assert '3. click button "Store" [commit: POST /notes]' in output and 'v2 "step 3: another element"' in output
    assert run_surefoot("show", "add-note", "--compare", 1, home=home).stdout.splitlines()[1:] == [
        "  1. navigate /notes/new",
        '~ 2. fill textbox "Title" = "{{title}}" (changed: page)',
        '- 3. click button "Save" [commit: POST /notes]',
        '+ 3. click button "Store" [commit: POST /notes]',
    ]


def test_revert_adds_version_when_latest_is_corrupt(home, routine_directory):
    (routine_directory / "v2.json").write_text("{")
    lint_result = run_surefoot("lint", home=home)
    assert lint_result.returncode == 1 and "is damaged" in lint_result.stdout
    assert run_surefoot("revert", "add-note", home=home).returncode == 0
    assert json.loads((routine_directory / "v3.json").read_text())["steps"] == build_routine_data()["steps"]
    assert (routine_directory / "v2.json").read_text() == "{"
    assert run_surefoot("revert", "add-note", 9, home=home).returncode == 2


def test_lint_reports_violated_rule_and_step_number(home, routine_directory, tmp_path):
    invalid_routine = build_routine_data()
    invalid_routine["steps"][2]["needs_approval"] = False
    (path := tmp_path / "broken.json").write_text(json.dumps(invalid_routine))
    lint_result = run_surefoot("lint", "add-note", path, home=home)
    assert (
        lint_result.returncode == 1 and "add-note: ok" in lint_result.stdout and "commit: step 3" in lint_result.stdout
    )


def test_edit_is_validated_and_changes_only_draft(home, routine_directory):
    refused_result = run_surefoot("edit", "add-note", "remove", 3, home=home)
    assert refused_result.returncode == 1 and refused_result.stderr.startswith("refused")
    edit_result = run_surefoot("edit", "add-note", "default", "--value", "title=Untitled", home=home)
    assert 'title="Untitled"' in edit_result.stdout and "surefoot save add-note" in edit_result.stdout
    assert sorted(path.name for path in routine_directory.glob("v*")) == ["v1.json", "v2.json"]
