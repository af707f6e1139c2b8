"""A 200-row `--yes` batch that edits a different user of the Django admin in each row, from the terminal."""

import random

from evals.apps import django as apps
from evals.drift import django
from evals.drift.metrics import Metrics
from evals.drift.routine_driver import RoutineDriver
from evals.drift.task import DriftTask, TaskAction, generate_name
from tests.kit.terminal import start_surefoot

ROW_COUNT = 200
INSERT_USER = """insert into auth_user
    (username, first_name, last_name, email, is_staff, is_active, is_superuser, password, date_joined)
    values (?, ?, 'Unset', ?, ?, 1, 0, '!', ?)"""
TASK = DriftTask(
    "set-last-name",
    [
        TaskAction("open", value="/admin/auth/user/?q={user}"),
        TaskAction("click", "link", "{user}"),
        TaskAction("fill", "textbox", "Last name:", "{last_name}"),
        django.SAVE,
    ],
    lambda number: {"user": f"member{number + 5000}", "last_name": generate_name(number)},
    lambda app, values: _read_users(app)[values["user"]][0] == values["last_name"],
    lambda app, values: _add_user(app, values["user"], random.Random(0)),
)


def _add_user(app: apps.Django, name: str, generator: random.Random) -> None:
    """Users differ in their first name, address, join date and, one in ten, their staff flag."""
    joined = f"20{generator.randrange(10, 26)}-0{generator.randrange(1, 10)}-1{generator.randrange(10)} 09:30:00"
    if name not in app.read_usernames():
        app.execute_sql(
            INSERT_USER,
            name,
            generate_name(generator.randrange(99)),
            f"{name}@example.com",
            generator.random() < 0.1,
            joined,
        )


def _read_users(app: apps.Django) -> dict[str, tuple[object, ...]]:
    rows = app.execute_sql(
        "select username, last_name, first_name, email, is_staff, is_active, date_joined from auth_user"
    )
    return {name: tuple(fields) for name, *fields in rows}


async def run_eval(driver: RoutineDriver, metrics: Metrics) -> None:
    with apps.start_app("newest") as app:
        await django.sign_in(driver.agent, app.url)
        await driver.record_routine(TASK, app, app.url)
        generator = random.Random(metrics.seed)
        rows = {f"user{number + 1000}": generate_name(number) for number in range(round(ROW_COUNT * metrics.share))}
        for name in rows:
            _add_user(app, name, generator)
        expected = {name: (rows.get(name, fields[0]), *fields[1:]) for name, fields in _read_users(app).items()}
        path = app.directory / "users.csv"
        path.write_text("user,last_name\n" + "".join(f"{name},{value}\n" for name, value in rows.items()))
        answer_count = 0
        async with start_surefoot("run", TASK.name, "--rows", path, "--yes", home=driver.agent.home) as command:
            while await command.has_next_prompt():
                answer_count += 1
                command.type_line("varies")
            status = await command.wait_for_exit()
        metrics.record_check("the batch ran to its end", status == 0)
        metrics.record_check("at most one answer", answer_count <= 1, f"{answer_count} answers")
        metrics.record_check("each user has its new name and nothing else changed", _read_users(app) == expected)
        metrics.counts.update({"rows": len(rows), "answers": answer_count})
