"""The framework example runs, the docs' links and paths resolve, and the reference pages match the code."""

import re
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from evals import reference
from surefoot.core.settings import Settings
from surefoot.routines.authoring.edits import Edit
from surefoot.routines.events import Pause
from tests.kit import Reply
from tests.kit.agent import build_server_environment

ROOT = Path(__file__).parents[1]
DOC_PATHS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


async def test_framework_example_clicks_button(site, home, monkeypatch):
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    url = site.serve_page("""<button>Dead</button><button onclick="post('/ok')">Save</button>""")
    replies = []

    def generate_response(messages, info):
        assert "routine_approve" not in [tool.name for tool in info.function_tools]
        if len(messages) == 1:
            return ModelResponse([ToolCallPart("navigate", {"url": url})])
        replies.append(Reply(str(messages[-1].parts[0].content)))
        if len(replies) == 3:
            return ModelResponse([TextPart(" ".join(reply.status for reply in replies))])
        name = "Dead" if len(replies) == 1 else "Save"
        return ModelResponse([ToolCallPart("click_verified", {"ref": replies[0].find_ref("button", name)})])

    for name, value in build_server_environment(home).items():
        monkeypatch.setenv(name, value)
    example = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.S)[1], example)
    assert await example["browse"](FunctionModel(generate_response), "Press Save") == "landed no_effect landed"
    assert len(site.get_requests("POST /ok")) == 1


async def test_tool_reference_matches_schemas(agent):
    tools = (await agent.client.list_tools()).tools
    assert reference.REFERENCE_PATH.read_text() == reference.render_reference(tools), "run python -m evals.reference"


@pytest.mark.parametrize("page", DOC_PATHS, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target_text = (page.parent / target if target else page).read_text(errors="replace")
        headings = [
            re.sub(r"[^\w -]", "", title).replace(" ", "-").lower() for title in re.findall("#+ (.*)", target_text)
        ]
        assert not anchor or anchor in headings


@pytest.mark.parametrize(
    ("page_name", "expected_names"),
    [
        ("pauses.md", get_args(Pause.model_fields["reason"].annotation)),
        ("edits.md", get_args(get_type_hints(Edit)["op"])),
        (
            "settings.md",
            [field.validation_alias or f"SUREFOOT_{name.upper()}" for name, field in Settings.model_fields.items()],
        ),
    ],
)
def test_reference_table_has_a_row_for_every_name(page_name, expected_names):
    first_column = " ".join(re.findall(r"^\|(.*?)\|", (ROOT / "docs" / page_name).read_text(), re.M))

    assert expected_names
    assert [name for name in expected_names if f"`{name}`" not in first_column] == []


def test_files_in_contributor_checklists_exist():
    checklists = (ROOT / "docs/architecture.md").read_text().partition("## Add an action")[2]
    paths = re.findall(r"`(\w+/[\w./]*)`", checklists)

    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
