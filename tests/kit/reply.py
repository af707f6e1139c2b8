"""Parsing of a tool's reply text."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

STRING_PATTERN = r'"(?:[^"\\]|\\.)*"'
LINE_PATTERN = re.compile(rf"(?P<indent> *)- (?P<role>[\w-]+)(?: (?P<name>{STRING_PATTERN}))?(?P<suffix>.*)")


def strip_quoted_text(text):
    """Return `text` with each quoted string emptied, which removes all text that comes from a page."""
    return re.sub(STRING_PATTERN, '""', text)


@dataclass(frozen=True)
class SnapshotLine:
    """A parsed `- role "name" [ref=e41] [state] [value="..."]` line, with the lines that it is nested under."""

    role: str
    name: str
    suffix: str
    indent: int
    ancestors: tuple = ()

    @property
    def ref(self):
        match = re.search(r"\[ref=(\w+)\]", strip_quoted_text(self.suffix))
        return match and match[1]

    @property
    def states(self):
        return re.findall(r"\[([^\]]*)\]", strip_quoted_text(self.suffix))

    @property
    def value(self):
        match = re.search(rf"\[value=({STRING_PATTERN})\]", self.suffix)
        return match and json.loads(match[1])

    def has_ancestor_text(self, text):
        return any(text in line.name for line in self.ancestors)


@dataclass(frozen=True, repr=False)
class Reply:
    text: str
    is_error: bool = False
    images: tuple = ()  # bytes
    seconds: float = 0
    links: tuple = ()
    structured: dict | None = None

    def __repr__(self):
        return f"<{'error' if self.is_error else 'reply'}: {self.text}>"

    def __contains__(self, text):
        return text in self.text

    @property
    def status(self):
        """The first word of the reply: a verdict such as `landed`, or a run state such as `paused`."""
        return re.match(r"\w*", self.text)[0]

    @property
    def run_id(self):
        return self.get_field("run")

    @property
    def reason(self):
        return self.get_field("reason")

    @property
    def download_path(self):
        match = re.search(rf"\bdownload ({STRING_PATTERN})", self.text)
        return match and json.loads(match[1])

    @property
    def records(self):
        """The records in the first list file that the reply names."""
        return json.loads(Path(json.loads(re.search(rf"\bfile ({STRING_PATTERN})", self.text)[1])).read_text())

    def get_field(self, name):
        """Return the value of the first `name=value` outside quoted page text, or None."""
        match = re.search(rf"\b{name}=([\w-]+)", strip_quoted_text(self.text))
        return match and match[1]

    @cached_property
    def lines(self):
        lines, ancestors = [], ()
        for text in self.text.split("\n"):
            if match := LINE_PATTERN.fullmatch(text):
                indent = len(match["indent"])
                ancestors = tuple(line for line in ancestors if line.indent < indent)
                lines.append(
                    SnapshotLine(match["role"], json.loads(match["name"] or '""'), match["suffix"], indent, ancestors)
                )
                ancestors += (lines[-1],)
        return lines

    def find_lines(self, role=None, name=None, row=None):
        """Return the lines with `role` and `name`, and an ancestor whose name contains `row`. None matches any."""
        return [
            line
            for line in self.lines
            if role in (None, line.role) and name in (None, line.name) and (row is None or line.has_ancestor_text(row))
        ]

    def find_line(self, role, name=None, row=None):
        matches = self.find_lines(role, name, row)
        assert len({line.ref for line in matches}) == 1, f"Expected one {role} {name!r} (row={row!r}) in:\n{self.text}"
        return matches[0]

    def find_ref(self, role, name=None, row=None):
        ref = self.find_line(role, name, row).ref
        assert ref, f"{role} {name!r} has no ref in:\n{self.text}"
        return ref
