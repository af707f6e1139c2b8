"""Jobs in Optuna Dashboard, whose studies are cards with a number in each title. The newest card is first."""

from evals.apps.sqlite import SqliteApp
from evals.drift.task import Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, read
from tests.kit import Agent

SEED_STATEMENTS = (
    "insert into study_directions select null, 'MINIMIZE', max(study_id), 0 from studies",
    "insert into trials select null, 0, max(study_id), 'COMPLETE', datetime(), datetime() from studies",
)


async def prepare_app(agent: Agent, app: SqliteApp) -> None:
    _add_study(app, "Baseline", "1")


def read_records(app: SqliteApp) -> Records:
    return format_records(
        "study", app.execute_sql("select study_name, direction from studies natural join study_directions")
    )


def _add_study(app: SqliteApp, name: str, best_value: str) -> None:
    """The id is never reused, because the server caches each study's trials."""
    app.execute_sql("create table if not exists used_ids (id integer primary key autoincrement)")
    app.execute_sql("insert into used_ids default values")
    app.execute_sql("insert into studies select max(id) * 10, ? from used_ids", name)
    for statement in SEED_STATEMENTS:
        app.execute_sql(statement)
    app.execute_sql("insert into trial_values select null, max(trial_id), 0, ?, 'FINITE' from trials", best_value)


def _seed_studies(app: SqliteApp, values: Values) -> None:
    _add_study(app, f"{values['study']} draft", "1")
    _add_study(app, values["study"], values["number"])


STUDIES = open_path("/dashboard")
JOBS = [
    Job(
        "create-study",
        "create",
        [
            STUDIES,
            click("button", "Create"),
            fill("textbox", "Study name", "{name}"),
            fill("combobox", "Objective 0:", "Maximize"),
            click("button", "Create"),
        ],
        {"name": "{word}"},
        ["study|{name}|MAXIMIZE"],
    ),
    Job(
        "read-study",
        "read",
        [STUDIES, click("link", r"\d+\. {study} Direction.*"), read("", "")],
        {"study": "{word}"},
        expected_text="{number}",
        seed_data=_seed_studies,
    ),
    Job(
        "rename-study",
        "edit",
        [STUDIES, click("button", "rename study"), fill("textbox", "Study name", "{name}"), click("button", "Rename")],
        {"study": "{word}", "name": "{word} again"},
        ["study|{name}|MINIMIZE"],
        ["study|{study}|MINIMIZE"],
        seed_data=_seed_studies,
    ),
    Job(
        "delete-study",
        "delete",
        [STUDIES, click("button", "delete study"), click("button", "Yes")],
        {"study": "{word}"},
        removed=["study|{study}|MINIMIZE"],
        seed_data=_seed_studies,
    ),
]
