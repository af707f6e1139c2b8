"""Add, rename and delete a group in the Django admin."""

from evals.apps.django import PASSWORD, USERNAME, Django
from evals.drift.task import DriftTask, TaskAction, Values, generate_name
from tests.kit import Agent

STATIC_PATH_PREFIX = "/static/"
ALLOWED_INPUT_SELECTOR = "option"
"""Elements that may receive input although no action's `css` selects them."""
OTHER_GROUPS = ("Auditors", "Editors", "Support", "Visitors")


async def sign_in(agent: Agent, site: str) -> None:
    if (page := await agent.open_url(f"{site}/admin/")).find_lines("button", "Log in"):
        await agent.fill(
            {page.find_ref("textbox", "Username:"): USERNAME, page.find_ref("textbox", "Password:"): PASSWORD}
        )
        await agent.click(page.find_ref("button", "Log in"))


def read_data(app: Django) -> object:
    return app.read_groups(), app.read_usernames()


def _seed_groups(app: Django, values: Values) -> None:
    """Insert the task's group among others, one of which has the group's name as a prefix."""
    app.execute_sql("delete from auth_group_permissions")
    app.execute_sql("delete from auth_group")
    for name in (
        *_select_other_groups(values),
        *([values["group"], f"{values['group']} archive"] if "group" in values else []),
    ):
        app.execute_sql("insert into auth_group (name) values (?)", name)


def _select_other_groups(values: Values) -> tuple[str, ...]:
    """The number of groups varies from run to run."""
    return OTHER_GROUPS[len("".join(values.values())) % 3 :]


def _has_exact_groups(app: Django, values: Values, *names: str) -> bool:
    return app.read_groups().keys() == {*_select_other_groups(values), *names}


FILL_NAME = TaskAction("fill", "textbox", "Name:", "{name}", css="input[name=name]")
SAVE = TaskAction("click", "button", "(?i)Save", css="input[name=_save]")
OPEN_LIST = TaskAction("open", value="/admin/auth/group/")
TASKS = [
    DriftTask(
        "add-group",
        [
            OPEN_LIST,
            TaskAction("click", "link", "(?i)Add group", css=".object-tools a.addlink"),
            FILL_NAME,
            TaskAction(
                "fill",
                "textbox",
                ".*filter down the list of available.*",
                "Can {verb} user",
                css="#id_permissions_input",
            ),
            TaskAction("click", "link|button", "Choose all.*", css="#id_permissions_add_all"),
            SAVE,
        ],
        lambda number: {"name": f"{generate_name(number)} team", "verb": ["change", "delete"][number % 2]},
        lambda app, values: (
            _has_exact_groups(app, values, values["name"])
            and app.read_groups()[values["name"]] == {f"{values['verb']}_user"}
        ),
        _seed_groups,
    ),
    DriftTask(
        "rename-group",
        [OPEN_LIST, TaskAction("click", "link", "{group}", css="#result_list a @ {group}"), FILL_NAME, SAVE],
        lambda number: {"group": generate_name(number), "name": f"{generate_name(number + 1)} crew"},
        lambda app, values: _has_exact_groups(app, values, values["name"], f"{values['group']} archive"),
        _seed_groups,
    ),
    DriftTask(
        "delete-group",
        [
            OPEN_LIST,
            TaskAction(
                "fill", "checkbox", ".*", "true", row="{group}", css="input.action-select @ {group}", is_in_row=True
            ),
            TaskAction("fill", "combobox", "Action:.*", "Delete selected groups", css="select[name=action]"),
            TaskAction("click", "button", "Go", css="button[name=index]"),
            TaskAction("click", "button", "Yes, I.m sure", css=".delete-confirmation #content input[type=submit]"),
        ],
        lambda number: {"group": generate_name(number)},
        lambda app, values: _has_exact_groups(app, values, f"{values['group']} archive"),
        _seed_groups,
        edits=[{"op": "reversible", "steps": [4]}],
    ),
]
