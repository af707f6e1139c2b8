"""Gitea: cards with no role, and dialogs."""

from collections.abc import Mapping

from evals.apps.gitea import Gitea
from evals.drift.task import Values
from evals.jobs.gitea import REPOSITORY
from evals.jobs.job import click, fill, open_path
from evals.programs.cases import Extract, ExtractionCase, LoopCase, UpsertCase, find_element

OPEN_ISSUES = "select issue.`index`, name from issue where not is_closed order by id desc"


def _seed_issues(app: Gitea, values: Values, flags: Mapping[str, bool]) -> None:
    for number, _ in app.execute_sql(OPEN_ISSUES):
        app.call_api("PATCH", f"repos/{REPOSITORY}/issues/{number}", state="closed")
    for name, is_selected in reversed(list(flags.items())):
        app.call_api(
            "POST", f"repos/{REPOSITORY}/issues", title=f"{name} {'jams' if is_selected else 'hums'}", body="Seen"
        )


def _seed_milestones(app: Gitea, values: Values, flags: Mapping[str, bool]) -> None:
    app.execute_sql("delete from milestone")
    for name, is_selected in flags.items():
        description = "Stale" if is_selected else "Current"
        app.call_api("POST", f"repos/{REPOSITORY}/milestones", title=name, description=description)


def _read_issues(app: Gitea, values: Values) -> list[dict[str, str]]:
    return [{"title": title, "author": app.username} for _, title in app.execute_sql(OPEN_ISSUES)]


def _read_milestones(app: Gitea, values: Values) -> list[dict[str, str]]:
    rows = app.execute_sql("select name, content from milestone order by id")
    return [{"title": name, "state": description} for name, description in rows]


def _read_labels(app: Gitea, values: Values) -> list[dict[str, str]]:
    return [{"label": name} for (name,) in app.execute_sql("select name from label order by name")]


ISSUES, MILESTONES = open_path(f"/{REPOSITORY}/issues"), open_path(f"/{REPOSITORY}/milestones")
ISSUE, NEXT = click("link", "{name} jams"), find_element("link", "Next")
ISSUE_FIELDS = {"title": "{name} jams", "author": "keeper"}
MILESTONE_CARDS = Extract(find_element("link", "{name}"), {"title": "{name}", "state": "Stale"})
EDIT_MILESTONE = [
    click("link", "Edit", index=1),
    fill("textbox", "Description", "{word}"),
    click("button", "Update Milestone"),
]
CASES = [
    ExtractionCase(
        name="issues",
        actions=[ISSUES, Extract(ISSUE, ISSUE_FIELDS, NEXT)],
        seed_data=_seed_issues,
        record_count=45,
        read_expected_records=_read_issues,
        failing_request="page=3",
    ),
    ExtractionCase(
        name="milestones",
        actions=[MILESTONES, MILESTONE_CARDS],
        seed_data=_seed_milestones,
        read_expected_records=_read_milestones,
    ),
    ExtractionCase(
        name="labels",
        actions=[open_path(f"/{REPOSITORY}/labels"), Extract(find_element("link", "Edit"), {"label": "Furniture"})],
        read_expected_records=_read_labels,
    ),
    LoopCase(
        name="close-issues",
        actions=[
            *(ISSUES, Extract(ISSUE, ISSUE_FIELDS, NEXT), ISSUES, ISSUE),
            *(fill("textbox", "Leave a comment", "Repaired by {word}"), click("button", "Close with Comment")),
        ],
        seed_data=_seed_issues,
        record_count=26,
        stride=7,
        parameters=["word"],
        where=["title contains jams"],
        added=["issue|{name} jams|Seen|1|", "comment|{name} jams|Repaired by {word}"],
        removed=["issue|{name} jams|Seen|0|"],
    ),
    LoopCase(
        name="describe-milestones",
        actions=[MILESTONES, MILESTONE_CARDS, *EDIT_MILESTONE],
        seed_data=_seed_milestones,
        parameters=["word"],
        where=["state = Stale"],
        added=["milestone|{name}|{word}"],
        removed=["milestone|{name}|Stale"],
    ),
    LoopCase(
        name="copy-to-trac",
        actions=[ISSUES, Extract(ISSUE, ISSUE_FIELDS)],
        target_app="trac",
        target_actions=[
            open_path("/newticket"),
            fill("textbox", "Summary:", "{name} jams"),
            click("button", "Create ticket"),
        ],
        seed_data=_seed_issues,
        where=["title contains jams"],
        added=["ticket|{name} jams|None|major|new"],
    ),
    UpsertCase(
        name="upsert-milestone",
        actions=[MILESTONES, *EDIT_MILESTONE],
        creation_actions=[
            *(open_path(f"/{REPOSITORY}/milestones/new"), fill("textbox", "Title", "{name}")),
            *(EDIT_MILESTONE[1], click("button", "Create Milestone")),
        ],
        seed_data=_seed_milestones,
        original="milestone|{name}|Stale",
        updated="milestone|{name}|{word}",
        created="milestone|{name}|{word}",
    ),
]
