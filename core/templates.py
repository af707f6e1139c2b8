"""Strings with placeholders: `{{name}}`, `{{LIST.FIELD}}`, `{{secret:NAME}}`, `{{totp:NAME}}` and `{{*}}`, a wildcard.

Literal text that contains `{{` must pass through `escape`, so that it is never parsed as a placeholder.
"""

import re
from collections.abc import Callable, Mapping

WILDCARD = "{{*}}"
SECRET_PREFIXES = ("secret:", "totp:")
_ESCAPED_BRACE = "{{{}}"
_PLACEHOLDER = re.compile(r"\{\{(\{|\*|(?:secret|totp):[\w-]+|[\w-]+(?:\.[^{}\n]+)?)\}\}")


def format_placeholder(name: str) -> str:
    return "{{" + name + "}}"


def escape(text: str) -> str:
    """Return the template that matches exactly `text`."""
    return re.sub(r"\{(?=\{)|(?<=\{)\{", _ESCAPED_BRACE, text) if "{{" in text else text


def split_template(template: str) -> list[tuple[str, str | None]]:
    """Return each literal of `template`, with the name of the placeholder after it (None for the last)."""
    if "{{" not in template:
        return [(template, None)]
    literals: list[tuple[str, str | None]] = []
    text = ""
    parts = _PLACEHOLDER.split(template)
    for literal, name in zip(parts[::2], [*parts[1::2], None], strict=True):
        text += literal
        if name == "{":
            text += name
        else:
            literals.append((text, name))
            text = ""
    return literals


def list_variable_names(template: str) -> list[str]:
    """Return the names of the parameters and outputs that `template` uses."""
    names = (name for _, name in split_template(template) if name and name != "*")
    return [name for name in names if not name.startswith(SECRET_PREFIXES)]


def list_secret_names(template: str, prefix: str | tuple[str, ...] = SECRET_PREFIXES) -> list[str]:
    """Return the names of the secrets that `template` types, or types a one-time code of."""
    return [name.partition(":")[2] for _, name in split_template(template) if name and name.startswith(prefix)]


def map_literals(template: str, transform: Callable[[str], str]) -> str:
    """Replace each literal of `template` with the template that `transform` returns for it."""
    return "".join(
        transform(text) + (format_placeholder(name) if name else "") for text, name in split_template(template)
    )


def bind_values(template: str, values: Mapping[str, str]) -> str:
    """Substitute `values` for their placeholders. The result is a template, in which the values are literals."""
    bound, text = "", ""
    for literal, name in split_template(template):
        text += literal
        if name is not None and name in values:
            text += values[name]
        else:
            bound += escape(text) + (format_placeholder(name) if name else "")
            text = ""
    return bound


def parse_agent_value(value: str, outputs: Mapping[str, str]) -> str:
    """Return the template for an agent's `value`. Only secrets stay placeholders; `outputs` are substituted."""
    parts = re.split(r"(\{\{(?:secret:|totp:)?[\w-]+\}\})", value)
    placeholders = (part if list_secret_names(part) or part[2:-2] in outputs else escape(part) for part in parts[1::2])
    return bind_values(
        "".join(escape(text) + name for text, name in zip(parts[::2], [*placeholders, ""], strict=True)), outputs
    )


def render_text(template: str) -> str:
    """Return `template` as text for display, or for typing if it has no placeholders."""
    return "".join(
        text + ("*" if name == "*" else format_placeholder(name) if name else "")
        for text, name in split_template(template)
    )


def build_regex(template: str) -> str:
    """Return a regular expression for `template`, in the syntax that Python and JavaScript share."""
    return "".join(re.escape(text) + (r"[\s\S]*" if name else "") for text, name in split_template(template))


def matches_template(template: str, text: str) -> bool:
    """Return whether `text` matches `template`, in which every placeholder matches any text.

    It runs in linear time, because both arguments may come from a page.
    """
    first, *rest = (literal for literal, _ in split_template(template))
    if not rest:
        return text == first
    if not text.startswith(first):
        return False
    offset = len(first)
    for literal in rest[:-1]:
        if (offset := text.find(literal, offset)) < 0:
            return False
        offset += len(literal)
    return text[offset:].endswith(rest[-1])
