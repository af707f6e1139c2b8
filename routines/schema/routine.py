"""The routine format. Every string that came from a page or a user is a template (see `surefoot.core.templates`)."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from surefoot.core import templates
from surefoot.core.list_locators import Extraction
from surefoot.core.records import ActionKind, Effect, Record, Target, WriteTrigger
from surefoot.routines.schema import relative_dates

FORMAT_VERSION = 2
MAX_CONDITION_COUNT = 50
RowPick = Literal["first", "last", "fixed"]
ConditionOperator = Literal["=", "!=", "<", "<=", ">", ">=", "contains"]
NodeId = Annotated[str, Field(pattern=r"^[a-z0-9]{1,32}$")]


class PagePattern(Record):
    url: str
    heading: str = ""
    features: list[str] = []
    """Each is `heading TEXT`, `label TEXT` or `region TEXT`."""
    shown_parameters: dict[str, Literal["line", "word"]] = {}
    """The parameters that the page showed as a whole line or as whole words. A longer text means another record."""
    credential_prompt: Literal["", "password", "code", "user"] = ""
    query_match_counts: dict[str, int] = {}
    """For a commit among search results, how often each query appeared. Fewer may be only the query's echo."""
    has_checked_rows: bool = False
    """Other rows were checked too, so the page's checkboxes are settings and not a selection."""
    filled_field_count: int = 0
    pending_work: list[str] = []
    """The requests that stayed open, such as a long poll. Any other open request may still be fetching data."""


class WritePattern(Record):
    method: str
    url: str
    operation: str = ""
    max_count: int = Field(default=1, ge=1)
    trigger: WriteTrigger = ""
    is_obsolete: bool = False
    """The site has since performed the step without this write. It is allowed, and keeps the step a commit."""
    is_one_way: bool = False
    """A socket message that got no response when it was recorded."""
    is_proposed: bool = False
    """The guard dropped it from a commit that happened all the same. The next run asks whether it may be sent."""

    @property
    def endpoint(self) -> tuple[str, str, str]:
        return self.method, self.url, self.operation


class Condition(Record):
    name: str
    """A parameter, an output, or `LIST.FIELD`."""
    operator: ConditionOperator
    text: str
    """A template, which may also hold relative dates."""


class Call(Record):
    routine: str
    params: dict[str, str] = {}
    """The template of each argument."""
    output_names: list[str] = []
    output_lists: dict[str, list[str]] = {}
    """The field names of each list that the routine extracts."""


class Block(Record):
    kind: Literal["for_each", "if"]
    source: str = ""
    """The list or the parameter that a `for_each` goes through."""
    where: list[Condition] = Field(default=[], max_length=MAX_CONDITION_COUNT)
    else_call: Call | None = None


class Step(Record):
    id: NodeId
    """The same in every version."""
    action: ActionKind
    targets: list[Target] = []
    """The latest choice first, then older ones as alternatives."""
    drop_target: Target | None = None
    value: str | None = None
    expected_text: str | None = None
    output_name: str | None = None
    created_name: str | None = None
    """The name, without its digits, that the site gave to what this step created. The whole name is its output."""
    pages: list[PagePattern] = []
    screenshot_ids: list[Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]] = []
    """The latest first, then those of older targets."""
    effect: Effect = Effect()
    confirmation_heading: str | None = None
    """The heading of the new page that its write led to. It must recur where no later step would check that page."""
    presets: dict[str, str] | None = None
    """Format 1 kept here what a commit's checkboxes and dropdowns held. They are compared until it has a baseline."""
    writes: list[WritePattern] = []
    polls: list[WritePattern] = []
    """POSTs that the page keeps repeating after the step. They are allowed, and not required."""
    autosaves: list[WritePattern] = []
    """Saves of a draft or of the page's state. After an approval, any step may send them, and none has to."""
    dialog_message: str | None = None
    """The message of the native dialog that this step answers."""
    confirms_dialog: bool = False
    needs_approval: bool = False
    is_optional: bool = False
    is_reversible: bool = False
    is_sign_in: bool = False
    pick: RowPick | None = None
    extraction: Extraction | None = None
    call: Call | None = None
    record_list: str | None = None
    """The list in whose current record the element is. The row's texts then do not matter."""
    turns_page: bool = False
    """It only paged to the demonstrated record. A loop pages by itself, and skips it."""
    block_ids: list[NodeId] = []
    """The enclosing blocks, outermost first."""
    timeout: float | None = Field(default=None, gt=0, le=86_400)

    @property
    def target(self) -> Target | None:
        return self.targets[0] if self.targets else None

    @property
    def list_end(self) -> RowPick | None:
        """The end of the list from which the step takes its row, if it selects a row by position."""
        return None if self.pick == "fixed" else self.pick

    def copy_with(self, **changes: Any) -> Step:
        return self.model_copy(update=changes)

    def list_input_templates(self) -> list[str]:
        """Return the templates that decide what the step does, as opposed to those that only check it."""
        targets = [*self.targets, *([self.drop_target] if self.drop_target else [])]
        names = [text for target in targets for text in (target.name, target.text, target.dialog, *target.row)]
        landmarks = [target.landmark for target in targets]
        arguments = map(relative_dates.remove_dates, self.call.params.values()) if self.call else ()
        return [text for text in (self.value, self.expected_text, *names, *landmarks, *arguments) if text]

    def list_variable_names(self) -> list[str]:
        """Return the names of the variables in the step's input templates."""
        return [name for text in self.list_input_templates() for name in templates.list_variable_names(text)]


class Parameter(Record):
    default: str | None = None
    value_format: str | None = None
    """The date or number format that the recording typed. See `schema.value_formats`."""
    is_list: bool = False
    """Whether it takes a list, whose values a `for_each` goes through."""


class Routine(Record):
    format: int = FORMAT_VERSION
    name: str
    version: int = 0
    """0 for a draft that was never saved."""
    description: str
    note: str = ""
    """Why this version exists."""
    site: str
    other_sites: list[str] = []
    """The further origins that the recording opened."""
    account: str = ""
    """The account to sign in with, as the user chose it among the sign-ins that other routines have for the site."""
    viewport: tuple[int, int]
    params: dict[str, Parameter] = {}
    steps: list[Step]
    blocks: dict[NodeId, Block] = {}

    @property
    def sites(self) -> list[str]:
        return [self.site, *self.other_sites]

    def copy_with(self, **changes: Any) -> Routine:
        return self.model_copy(update=changes)

    def replace_step(self, step: Step) -> Routine:
        return self.copy_with(steps=[step if old.id == step.id else old for old in self.steps])

    def serialize_json(self) -> bytes:
        data = {"format": self.format} | self.model_dump(exclude_defaults=True)
        return (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")

    def compute_digest(self) -> str:
        return hashlib.sha256(self.serialize_json()).hexdigest()


def map_target_strings(target: Target, transform: Callable[[str], str]) -> Target:
    """Return `target` with `transform` applied to each of its texts."""
    texts = {
        name: getattr(target, name) for name in ("name", "text", "dialog", "form", "frame", "section", "nearby_text")
    }
    changed: dict[str, Any] = {name: transform(text) for name, text in texts.items() if text}
    attrs = {name: transform(text) for name, text in target.attrs.items()}
    lists = {"row": list(map(transform, target.row)), "columns": list(map(transform, target.columns))}
    return target.model_copy(update=changed | lists | {"attrs": attrs})


def select_row_cells(target: Target, indexes: Sequence[int]) -> Target:
    """Return `target` with only the cells of its row that are at `indexes`."""
    row, columns = ([cells[index] for index in indexes if index < len(cells)] for cells in (target.row, target.columns))
    return target.model_copy(update={"row": row, "columns": columns, "row_key_length": len(row)})


def list_row_templates(step: Step) -> list[str]:
    """Return the texts by which parameters name the row of `step`: cells beside its element, or the element's name."""
    target = step.target
    if not target or step.record_list:
        return []
    names = (
        [target.name]
        if "list" in target.attrs or target.role in ("link", "row", "listitem", "clickable", "text")
        else []
    )
    return [text for text in target.row or names if templates.list_variable_names(text)]
