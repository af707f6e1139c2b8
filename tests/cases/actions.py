"""Driver-independent descriptions of targets and actions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """An element, by its role and name in a snapshot and by its CSS selector."""

    role: str | None  # None matches any element with this name
    name: str
    css: str  # for an element in a closed shadow root, its host
    row: str | None = None
    frames: tuple[str, ...] = ()  # selectors of the enclosing frames, outermost first


@dataclass(frozen=True)
class Action:
    """`kind` is `click`, `fill`, an action of act_verified, or `navigate` or `new_tab` with a path as the value."""

    kind: str
    targets: tuple[Target, ...] = ()  # a drag's second target is its destination
    values: tuple[str, ...] = ()  # a fill has one for each target
    expect: str | None = None

    @property
    def value(self):
        return self.values[0] if self.values else None


def button(name, css="button", **scope):
    return Target("button", name, css, **scope)


def link(name, css="a", **scope):
    return Target("link", name, css, **scope)


def textbox(name, css="input", **scope):
    return Target("textbox", name, css, **scope)


def text_target(text, css, **scope):
    return Target(None, text, css, **scope)


def click(target, expect=None):
    return Action("click", (target,), expect=expect)


def fill(target, value):
    return fill_all({target: value})


def fill_all(values):
    return Action("fill", tuple(values), tuple(values.values()))


def act(kind, *targets, value=None):
    return Action(kind, targets, () if value is None else (value,))


SAVE_BUTTON = button("Save")
NAME_FIELD = textbox("Name")
