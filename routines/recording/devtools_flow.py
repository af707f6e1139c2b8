"""Parses a Chrome DevTools Recorder flow into the actions that the user intended. Its scripts are never run."""

import re
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from urllib.parse import unquote_plus

from pydantic import BaseModel, Field, NonNegativeInt

from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.core.records import ActionKind
from surefoot.core.text import quote
from surefoot.core.urls import get_origin, validate_url
from surefoot.routines.schema.validation import MAX_STEP_COUNT
from surefoot.routines.storage.routine_store import load_json, read_model

MAIN_TARGET = "main"
_MODIFIERS = ("Control", "Alt", "Meta", "Shift")
_EDITING_KEY = re.compile(
    r".|Backspace|Delete|Home|End|Arrow(Left|Right)|CapsLock|Dead|Process|Unidentified|AltGraph", re.S
)
_POINTER_ACTIONS: dict[str, ActionKind] = {"click": "click", "doubleClick": "double_click", "hover": "hover"}
_REDUNDANT_STEP_TYPES = ("scroll", "waitForElement")
"""An action scrolls to its element, and a step's checks wait for it."""


@dataclass(frozen=True)
class Scope:
    """The document that a step acts in."""

    target: str = MAIN_TARGET
    """MAIN_TARGET for the tab that the flow starts in, or the URL of a popup or of a cross-site frame."""
    frame_path: tuple[int, ...] = ()
    """The index of a child frame at each level below the target."""


class _FlowStep(BaseModel):
    type: str
    target: str = MAIN_TARGET
    frame: list[NonNegativeInt] = []
    url: str = ""
    selectors: list[str | list[str]] = []
    value: str = ""
    key: str = ""
    button: str = "primary"
    width: int = Field(default=1280, ge=100, le=9999)
    height: int = Field(default=720, ge=100, le=9999)

    @property
    def scope(self) -> Scope:
        return Scope(self.target or MAIN_TARGET, tuple(self.frame))

    @property
    def chains(self) -> list[list[str]]:
        return [[selector] if isinstance(selector, str) else selector for selector in self.selectors]


class _FlowFile(BaseModel):
    title: str
    steps: list[_FlowStep]


@dataclass(frozen=True)
class FlowAction:
    kind: ActionKind
    value: str | None = None
    selectors: list[list[str]] = field(default_factory=list)
    """Alternative selector chains for one element. A chain has one selector per shadow root."""
    scope: Scope = Scope()


@dataclass
class Flow:
    title: str
    actions: list[FlowAction] = field(default_factory=list)
    viewport: tuple[int, int] | None = None
    unsupported_steps: list[tuple[int, str]] = field(default_factory=list)
    """The number and type of each unsupported step."""

    @property
    def name(self) -> str:
        return "-".join(re.findall(r"[a-z0-9]+", self.title.lower()))[:63]

    @property
    def site(self) -> str:
        return get_origin(self.actions[0].value or "")

    def contains_value(self, value: str) -> bool:
        texts = [text for action in self.actions for text in (action.value or "", *chain(*action.selectors))]
        return any(value in text or value in unquote_plus(text) for text in texts)


def is_flow(path: Path) -> bool:
    try:
        data = load_json(path, "Split the task into smaller routines.")
    except ValueError, RecursionError, OSError:
        return False
    return isinstance(data, dict) and "title" in data and "site" not in data


def read_flow(path: Path) -> Flow:
    flow_file = read_model(path, _FlowFile, "In the Recorder panel, export it as JSON again.")
    flow, held_modifiers = Flow(flow_file.title), list[str]()
    for number, step in enumerate(flow_file.steps, 1):
        if step.type == "setViewport":
            flow.viewport = flow.viewport or (step.width, step.height)
        elif step.type in ("keyDown", "keyUp"):
            _add_key_event(flow.actions, step, held_modifiers)
        elif step.type == "navigate":
            _add_navigation(flow, step, number)
        elif step.type in (*_POINTER_ACTIONS, "change") and not step.selectors:
            raise SurefootError(f"Step {number} of the flow has no selectors. Add one in the Recorder panel.")
        elif step.type == "change":
            _add_fill(flow.actions, step)
        elif step.type in _POINTER_ACTIONS:
            kind = "right_click" if step.button == "secondary" else _POINTER_ACTIONS[step.type]
            flow.actions.append(FlowAction(kind, None, step.chains, step.scope))
        elif step.type == "close":
            flow.actions.append(FlowAction("tab", scope=step.scope))
        elif step.type not in _REDUNDANT_STEP_TYPES:
            flow.unsupported_steps.append((number, step.type))
    if not flow.actions or flow.actions[0].kind != "navigate":
        raise RuleViolation("start: a routine must start with a URL. Begin the flow with a navigate step to its site.")
    if len(flow.actions) > MAX_STEP_COUNT:
        raise RuleViolation(f"steps: a routine has at most {MAX_STEP_COUNT}. Split the flow in two.")
    return flow


def _add_navigation(flow: Flow, step: _FlowStep, number: int) -> None:
    """Add a navigation. A flow that was recorded in a new tab starts with a browser page, which is skipped."""
    if not flow.actions and step.url.startswith(("chrome:", "about:", "edge:")):
        return
    url = validate_url(step.url)
    if flow.actions and flow.actions[0].kind == "navigate" and get_origin(url) != flow.site:
        raise RuleViolation(f"site: step {number} opens {quote(url, 100)}. A URL must be on the routine's own site.")
    flow.actions.append(FlowAction("navigate", url, scope=step.scope))


def _add_fill(actions: list[FlowAction], step: _FlowStep) -> None:
    """Add a fill. It has the field's whole value, so it replaces the preceding click, Tab or fill of that field."""
    while actions and (last := actions[-1]):
        is_same_element = (last.selectors, last.scope) == (step.chains, step.scope)
        is_redundant = is_same_element and last.kind in ("click", "double_click", "fill")
        if not is_redundant and not (last.kind == "press" and last.value in ("Tab", "Shift+Tab")):
            break
        actions.pop()
    actions.append(FlowAction("fill", step.value, step.chains, step.scope))


def _add_key_event(actions: list[FlowAction], step: _FlowStep, held_modifiers: list[str]) -> None:
    """Add a key press, or update `held_modifiers`. Keys that edit text are skipped, because the fill includes them."""
    if step.key in _MODIFIERS:
        held_modifiers[:] = [
            key for key in _MODIFIERS if (step.type == "keyDown" if key == step.key else key in held_modifiers)
        ]
        return
    is_shortcut = len(step.key) == 1 and step.key.lower() not in "acvxyz" and {"Control", "Meta"} & set(held_modifiers)
    is_space_press = step.key == " " and bool(actions) and actions[-1].kind == "press"
    if step.type == "keyDown" and step.key and (is_shortcut or is_space_press or not _EDITING_KEY.fullmatch(step.key)):
        actions.append(
            FlowAction("press", "+".join([*held_modifiers, "Space" if step.key == " " else step.key]), scope=step.scope)
        )
