"""Piccolo Admin: a single-page list that forgets its page, with an unnamed icon for the next one."""

from collections.abc import Mapping

from evals.apps.sqlite import SqliteApp
from evals.drift.task import Values
from evals.jobs.job import click, fill
from evals.jobs.piccolo import DIRECTORS, INSERT_DIRECTOR
from evals.programs.cases import Extract, ExtractionCase, LoopCase, find_element

GENDERS = {"f": "Female", "m": "Male"}


def _seed_directors(app: SqliteApp, values: Values, flags: Mapping[str, bool]) -> None:
    app.execute_sql("delete from director")
    for name, is_selected in flags.items():
        app.execute_sql(INSERT_DIRECTOR, name, "")
        app.execute_sql("update director set gender = ? where name = ?", "f" if is_selected else "m", name)


def _read_directors(app: SqliteApp, values: Values) -> list[dict[str, str]]:
    rows = app.execute_sql("select id, name, gender from director order by id")
    return [{"id": str(key), "Name": name, "Gender": GENDERS[gender], "Photo": ""} for key, name, gender in rows]


TABLE = Extract(find_element("table"), next=find_element("link", "", index=-1))
CASES = [
    ExtractionCase(
        name="directors",
        actions=[DIRECTORS, TABLE],
        seed_data=_seed_directors,
        record_count=40,
        read_expected_records=_read_directors,
        failing_request="page=3",
    ),
    LoopCase(
        name="set-genders",
        actions=[
            *(DIRECTORS, TABLE, DIRECTORS, click("link", r"\d+", row="{name} | Female")),
            *(fill("combobox", "Gender", "Non Binary"), click("button", "Save")),
        ],
        seed_data=_seed_directors,
        record_count=40,
        stride=12,
        where=["Gender = Female"],
        added=["director|{name}|n"],
        removed=["director|{name}|f"],
    ),
]
