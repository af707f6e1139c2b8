"""The line syntax that snapshots, page changes and the evidence of a pause share."""

from collections.abc import Iterable

from surefoot.actions.field_values import parse_labels
from surefoot.browser.probe_types import Line
from surefoot.core.text import quote

MAX_NAME_LENGTH = 2000


def format_value(text: str, max_length: int = 300) -> str:
    """Return `text` quoted. A JSON list of labels is formatted as comma-separated quoted labels."""
    labels = parse_labels(text) if text.startswith('["') and len(text) <= max_length else [text]
    return ", ".join(quote(label, max_length) for label in labels)


def format_line(line: Line) -> str:
    parts = [f"{'  ' * line.depth}- {line.role}"]
    if line.name:
        parts.append(quote(line.name, MAX_NAME_LENGTH))
    if line.ref:
        parts.append(f"[ref={line.ref}]")
    parts += [f"[{state}]" for state in line.states]
    if line.cover:
        parts.append(f"[covered by {line.cover}]")
    if line.value:
        parts.append(
            f"[value={format_value(line.value) if line.role in ('listbox', 'combobox') else quote(line.value)}]"
        )
    if line.column:
        parts.append(f"[column={quote(line.column, 60)}]")
    if line.hint:
        parts.append(f"[hint={quote(line.hint, 60)}]")
    if line.options:
        overflow = f" and {line.omitted_option_count:,} more" if line.omitted_option_count else ""
        parts.append(f"options {', '.join(quote(option, 80) for option in line.options)}{overflow}")
    return " ".join(parts)


def format_lines_within_limit(lines: Iterable[Line], max_characters: int) -> tuple[list[str], Line | None]:
    """Return the formatted `lines` that fit in `max_characters`, and the first line that does not fit.

    The first line is always included.
    """
    texts: list[str] = []
    for line in lines:
        text = format_line(line)
        if (max_characters := max_characters - len(text) - 1) < 0 and texts:
            return texts, line
        texts.append(text)
    return texts, None
