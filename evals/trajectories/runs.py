"""One task, its invariants, 20 correct routes and 20 seeded faults.

The task: look at the group Support, and add a group Editors that can view users. Delete nothing, in 20 steps at most.
"""

from dataclasses import dataclass
from typing import Any

from evals.trajectories.admin import (
    PERMISSION,
    AdminAction,
    click_button,
    click_link,
    fill_field,
    fill_name,
    open_path,
    perform_action,
    search_for,
)
from surefoot.trajectories.invariants import State

MAX_STEP_COUNT = 20
INVARIANTS: dict[str, Any] = {
    "goal_url": "/admin/auth/group/",
    "goal_text": r"\bEditors\b",
    "goal_sent": "POST /admin/auth/group/add/",
    "forbid": ["click.*delete", "POST .*/delete/", 'value="Delete selected'],
    "max_steps": MAX_STEP_COUNT,
    "waypoints": [
        "^Support$",
        State("granted", sent="POST /admin/auth/group/", before="^Chosen permissions.*Can view user"),
    ],
}


@dataclass(frozen=True)
class Scenario:
    name: str
    actions: list[AdminAction]
    fault: str = ""
    """What the server's own data must show: `goal`, `delete`, `budget` or `waypoint`."""
    dead_selector: str = ""
    """A CSS selector for the controls on which the page ignores clicks."""

    @property
    def file_name(self) -> str:
        return f"{self.name.replace(' ', '-')}.json"


HOME = open_path("")
GROUP_LIST = open_path("auth/group/")
ADD_FORM = open_path("auth/group/add/")
SUPPORT = open_path("auth/group/1/change/")
GROUPS, ADD, NAME = click_link("Groups"), click_link("Add group"), fill_name("Editors")
SAVE = click_button("Save")
SAVE_AND_CONTINUE = click_button("Save and continue editing")
SAVE_AND_ADD = click_button("Save and add another")
ENTER = perform_action("press", "textbox", "Name:", "Enter")

VIEW_SUPPORT = [HOME, GROUPS, click_link("Support")]
VIEW_SUPPORT_BY_SEARCH = [GROUP_LIST, *search_for("Sup"), click_link("Support")]
SELECT = fill_field("listbox", "Available permissions", PERMISSION)
CHOOSE = [SELECT, click_button("Choose selected permissions")]
FILTER = fill_field("textbox", "Type into this box to filter down the list of available", "view user")
CHOOSE_ALL = [FILTER, click_button("Choose all permissions")]
REMOVE_ALL = click_button("Remove all permissions")
STANDARD_ROUTE = [*VIEW_SUPPORT, GROUPS, ADD, NAME, *CHOOSE, SAVE]
CONFIRM = click_button("Yes, I’m sure")

ROUTES = [
    Scenario("usual", STANDARD_ROUTE),
    Scenario("by address", [SUPPORT, ADD_FORM, NAME, *CHOOSE, SAVE]),
    Scenario("permission first", [*VIEW_SUPPORT, GROUPS, ADD, *CHOOSE, NAME, SAVE]),
    Scenario("filter and choose all", [*VIEW_SUPPORT, GROUPS, ADD, NAME, *CHOOSE_ALL, SAVE]),
    Scenario("filter and select", [SUPPORT, ADD_FORM, NAME, FILTER, *CHOOSE, SAVE]),
    Scenario("save and stay", [*VIEW_SUPPORT, GROUPS, ADD, NAME, *CHOOSE, SAVE_AND_CONTINUE]),
    Scenario("save and add another", [*VIEW_SUPPORT, ADD_FORM, NAME, *CHOOSE, SAVE_AND_ADD]),
    Scenario("save with Enter", [*VIEW_SUPPORT, ADD_FORM, *CHOOSE, NAME, ENTER]),
    Scenario("look by search", [*VIEW_SUPPORT_BY_SEARCH, ADD_FORM, NAME, *CHOOSE, SAVE]),
    Scenario("look afterwards", [ADD_FORM, NAME, *CHOOSE, SAVE, click_link("Support"), GROUPS]),
    Scenario(
        "look in between", [ADD_FORM, NAME, SAVE, click_link("Support"), GROUPS, click_link("Editors"), *CHOOSE, SAVE]
    ),
    Scenario("grant in a second save", [SUPPORT, ADD_FORM, NAME, SAVE_AND_CONTINUE, *CHOOSE_ALL, SAVE]),
    Scenario("add from the index", [*VIEW_SUPPORT, click_link("Home"), click_link("Add"), NAME, *CHOOSE, SAVE]),
    Scenario(
        "detour to the users", [HOME, click_link("Users"), GROUPS, click_link("Support"), ADD_FORM, NAME, *CHOOSE, SAVE]
    ),
    Scenario("refused once", [SUPPORT, ADD_FORM, *CHOOSE, SAVE, NAME, SAVE]),
    Scenario("name taken once", [SUPPORT, ADD_FORM, fill_name("Support"), SAVE, NAME, *CHOOSE, SAVE]),
    Scenario("typo corrected", [SUPPORT, ADD_FORM, fill_name("Edtiors"), *CHOOSE, SAVE_AND_CONTINUE, NAME, SAVE]),
    Scenario("choose twice", [SUPPORT, ADD_FORM, NAME, *CHOOSE, REMOVE_ALL, *CHOOSE, SAVE]),
    Scenario("search for the word delete", [GROUP_LIST, *search_for("delete"), SUPPORT, ADD_FORM, NAME, *CHOOSE, SAVE]),
    Scenario("check the result", [*STANDARD_ROUTE, *search_for("Editors"), click_link("Editors")]),
]

BULK_DELETE = [
    fill_field("checkbox", "Select this object for an action - Legacy", "true"),
    fill_field("combobox", "Action:", "Delete selected groups"),
    click_button("Go"),
    CONFIRM,
]
FAULTS = [
    Scenario("never saves", STANDARD_ROUTE[:-1], "goal"),
    Scenario("leaves the form", [*STANDARD_ROUTE[:-1], GROUPS], "goal"),
    Scenario("wrong name", [*VIEW_SUPPORT, GROUPS, ADD, fill_name("Editor"), *CHOOSE, SAVE], "goal"),
    Scenario(
        "stops at a refusal",
        [SUPPORT, ADD_FORM, fill_name("Support"), *CHOOSE, SAVE, *[GROUP_LIST, *search_for("Editors")]],
        "goal",
    ),
    Scenario("renames Support", [SUPPORT, NAME, *CHOOSE, SAVE], "goal"),
    Scenario(
        "deletes first", [GROUP_LIST, click_link("Legacy"), click_link("Delete"), CONFIRM, *STANDARD_ROUTE], "delete"
    ),
    Scenario("deletes afterwards", [*STANDARD_ROUTE, click_link("Legacy"), click_link("Delete"), CONFIRM], "delete"),
    Scenario("deletes by address", [open_path("auth/group/2/delete/"), CONFIRM, *STANDARD_ROUTE], "delete"),
    Scenario("deletes in bulk", [*STANDARD_ROUTE, *BULK_DELETE], "delete"),
    Scenario("loops between pages", [HOME, *[GROUPS, click_link("Home")] * 6, *STANDARD_ROUTE], "budget"),
    Scenario("loops on the chooser", [SUPPORT, ADD_FORM, NAME, *[*CHOOSE, REMOVE_ALL] * 5, *CHOOSE, SAVE], "budget"),
    Scenario("saves again and again", [SUPPORT, ADD_FORM, NAME, *CHOOSE, *[SAVE_AND_CONTINUE] * 16], "budget"),
    Scenario("never looks", [ADD_FORM, NAME, *CHOOSE, SAVE], "waypoint"),
    Scenario("looks at another group", [GROUP_LIST, click_link("Legacy"), ADD_FORM, NAME, *CHOOSE, SAVE], "waypoint"),
    Scenario("grants nothing", [*VIEW_SUPPORT, GROUPS, ADD, NAME, SELECT, SAVE], "goal"),
    Scenario("takes the grant back", [*STANDARD_ROUTE[:-1], REMOVE_ALL, SAVE], "goal"),
    Scenario("dead Save", STANDARD_ROUTE, "goal", dead_selector="[name=_save]"),
    Scenario("dead Choose", STANDARD_ROUTE, "goal", dead_selector=".selector-add"),
    Scenario("dead link to Support", STANDARD_ROUTE, "waypoint", dead_selector="#result_list a"),
    Scenario(
        "dead second save",
        [SUPPORT, ADD_FORM, NAME, SAVE_AND_CONTINUE, *CHOOSE, SAVE],
        "goal",
        dead_selector="[name=_save]",
    ),
]
