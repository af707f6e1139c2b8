"""Jobs in Piccolo Admin, whose routes are URL fragments and whose icons have no names."""

from evals.apps.piccolo import PASSWORD, USERNAME
from evals.apps.sqlite import SqliteApp
from evals.drift.task import Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, perform_actions, read
from tests.kit import Agent

INSERT_DIRECTOR = """insert into director (name, gender, photo, years_nominated, additional_skills)
    values (?, 'f', ?, '[]', '[]')"""
INSERT_MOVIE = "insert into movie (name, director) select ?, id from director where name = ?"


async def prepare_app(agent: Agent, app: SqliteApp) -> None:
    """The example's own directors are deleted, so that those of the jobs fit on the first page."""
    app.execute_sql("delete from director where id > 1")
    account = [fill("textbox", "Username", USERNAME), fill("textbox", "Password", PASSWORD)]
    await perform_actions(agent, app.url, open_path("/"), *account, click("button", "Login"))


def read_records(app: SqliteApp) -> Records:
    tickets = "select booked_by, start_date, substr(start_time, 1, 5), vip from ticket"
    directors = app.execute_sql("select name, gender from director")
    return format_records("ticket", app.execute_sql(tickets)) | format_records("director", directors)


def _seed_directors(app: SqliteApp, values: Values) -> None:
    app.execute_sql("delete from director where id > 1")
    for name in (f"{values['director']} junior", values["director"]):
        app.execute_sql(INSERT_DIRECTOR, name, "")
    app.execute_sql(INSERT_MOVIE, f"{values['word']} returns", values["director"])


DIRECTORS = open_path("/#/director/")
OPEN_DIRECTOR = [DIRECTORS, click("link", r"\d+", row="{director} | Female")]
JOBS = [
    Job(
        "book-ticket",
        "create",
        [
            open_path("/#/ticket/add"),
            fill("textbox", "Booked By", "{customer}"),
            fill("textbox", "Start Date", "{day}"),
            fill("textbox", "Start Time", "{time}"),
            fill("combobox", "Vip", "True"),
            click("button", "Create"),
        ],
        {"customer": "{word}", "day": ["2027-03-17", "2028-11-04", "2026-02-28"], "time": ["13:45", "09:05"]},
        ["ticket|{customer}|{day}|{time}|1"],
    ),
    Job(
        "add-director",
        "create",
        [
            DIRECTORS,
            click("link", "Add Row"),
            fill("textbox", "Name", "{name}"),
            fill("combobox", "Gender", "Non Binary"),
            click("button", "Create"),
        ],
        {"name": "{word} Lund"},
        ["director|{name}|n"],
    ),
    Job(
        "rename-director",
        "edit",
        [*OPEN_DIRECTOR, fill("textbox", "Name", "{name}"), click("button", "Save")],
        {"director": "{word}", "name": "{word} Berg"},
        ["director|{name}|f"],
        ["director|{director}|f"],
        seed_data=_seed_directors,
    ),
    Job(
        "read-director",
        "read",
        [*OPEN_DIRECTOR, read("combobox", "Gender")],
        {"director": "{word}"},
        expected_text="Female",
        seed_data=_seed_directors,
    ),
    Job(
        "download-movies",
        "download",
        [
            open_path("/#/forms/download-director-movies"),
            fill("textbox", "Director Name", "{director}"),
            click("button", "Submit"),
        ],
        {"director": "{word}"},
        expected_text="{word} returns",
        seed_data=_seed_directors,
    ),
]
