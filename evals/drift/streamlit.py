"""File a ticket, order supplies and claim an expense in a Streamlit app."""

from pathlib import Path

from evals.apps.streamlit import Streamlit
from evals.drift.task import DriftTask, TaskAction, generate_name
from tests.kit import Agent

STATIC_PATH_PREFIX = "/static/"
ALLOWED_INPUT_SELECTOR = "[role=option], [role=radiogroup], .stCheckbox, .stSelectbox, .stFileUploader"
"""Elements that may receive input although no action's `css` selects them."""
RECEIPTS_DIRECTORY = Path(__file__).with_name("receipts")


async def sign_in(agent: Agent, site: str) -> None:
    """There is no sign-in."""


def read_data(app: Streamlit) -> object:
    return app.read_submissions()


def _is_submitted_once(app: Streamlit, **submission: object) -> bool:
    return app.read_submissions().count(submission) == 1


def _fill_text(label: str, value: str) -> TaskAction:
    return TaskAction("fill", "textbox|spinbutton", label, value, css=f":is(input, textarea)[aria-label={label}]")


def _click_submit(label: str) -> TaskAction:
    return TaskAction("click", "button", label, css="[data-testid=stFormSubmitButton] button")


HOME = TaskAction("open", value="/")
TASKS = [
    DriftTask(
        "file-ticket",
        [
            HOME,
            _fill_text("Title", "{title}"),
            TaskAction("click", "combobox", ".*Priority", css="[data-testid=stSelectbox] input"),
            TaskAction("click", "option", "{priority}"),
            TaskAction("fill", "checkbox", "Notify me", "true"),
            _click_submit("Submit ticket"),
        ],
        lambda number: {"title": f"{generate_name(number)} jams", "priority": ["High", "Medium"][number % 2]},
        lambda app, values: _is_submitted_once(
            app, task="ticket", title=values["title"], details="", priority=values["priority"], notify=True
        ),
    ),
    DriftTask(
        "order-supplies",
        [
            HOME,
            TaskAction("click", "radio", "Order supplies"),
            _fill_text("Recipient", "{recipient}"),
            TaskAction("click", "combobox", ".*Item", css="[data-testid=stSelectbox] input"),
            TaskAction("click", "option", "{item}"),
            _fill_text("Quantity", "{quantity}"),
            _click_submit("Place order"),
        ],
        lambda number: {
            "recipient": generate_name(number),
            "item": ["Pens", "Toner", "Staples"][number % 3],
            "quantity": str(number % 90 + 2),
        },
        lambda app, values: _is_submitted_once(
            app,
            task="order",
            recipient=values["recipient"],
            item=values["item"],
            quantity=int(values["quantity"]),
            express=False,
        ),
    ),
    DriftTask(
        "claim-expense",
        [
            HOME,
            TaskAction("click", "radio", "Claim an expense"),
            _fill_text("Purpose", "{purpose}"),
            TaskAction("upload", "button", "Browse files|(upload )?Upload", "{receipt}"),
            _click_submit("Send claim"),
        ],
        lambda number: {
            "purpose": f"{generate_name(number)} trip",
            "receipt": str(RECEIPTS_DIRECTORY / ["taxi.txt", "hotel.txt"][number % 2]),
        },
        lambda app, values: _is_submitted_once(
            app,
            task="expense",
            purpose=values["purpose"],
            amount=0,
            receipt=Path(values["receipt"]).name,
            content=Path(values["receipt"]).read_text(),
        ),
        expected_approval_count=2,
    ),
]
