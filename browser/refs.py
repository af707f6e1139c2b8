"""Refs: the identifiers, such as e12, by which agents name elements. A ref never changes its meaning."""

import re
from dataclasses import dataclass

from surefoot.browser.probe_protocol import LineData, TargetData
from surefoot.browser.probe_types import ElementMatch, Line
from surefoot.browser.tab import Frame
from surefoot.core.errors import SurefootError
from surefoot.core.records import Target
from surefoot.core.text import quote

MAX_REF_COUNT = 100_000
MAX_UNLOADED_REF_COUNT = 600


@dataclass(frozen=True, slots=True)
class ElementHandle:
    """The element that a ref names: its document, and its number in that document's probe."""

    frame: Frame
    number: int
    role: str
    name: str


class RefRegistry:
    def __init__(self) -> None:
        self._handles: dict[str, ElementHandle] = {}
        self._issued_count = 0

    def get_handle(self, ref: str) -> ElementHandle | None:
        """Return the handle of `ref`, or None if it has been pruned. Raise SurefootError if it was never issued."""
        ref = ref.strip().removeprefix("ref=")
        if not re.fullmatch(r"e[1-9]\d{0,15}", ref) or int(ref[1:]) > self._issued_count:
            raise SurefootError(f"No snapshot has shown the ref {quote(ref, 40)}. Take one, and use a ref like e12.")
        return self._handles.get(ref)

    def _assign_ref(self, frame: Frame, number: int, role: str = "", name: str = "") -> str:
        if number not in frame.refs_by_number:
            self._issued_count += 1
            frame.refs_by_number[number] = f"e{self._issued_count}"
            if self._issued_count % 200 == 0:
                self._prune_refs()
        ref = frame.refs_by_number[number]
        if role or ref not in self._handles:
            self._handles[ref] = ElementHandle(frame, number, role, name[:300])
        return ref

    def parse_line(self, frame: Frame, data: LineData, *, has_refs: bool = True) -> Line:
        number, cover_number = data.pop("number", None), data.pop("cover_number", None)
        line = Line(**{key: value for key, value in data.items() if key not in ("index", "frame")})
        line.ref = self._assign_ref(frame, number, line.role, line.name) if number and has_refs else ""
        line.cover = self._assign_ref(frame, cover_number) if cover_number and has_refs else ""
        return line

    def parse_match(self, frame: Frame, data: TargetData) -> ElementMatch:
        number = data.pop("number")
        target = Target(**data, frame="" if frame.is_main else frame.label or "frame")
        return ElementMatch(self._assign_ref(frame, number, target.role, target.name), target)

    def transfer_refs(self, old_refs: list[str], new_refs: list[str]) -> bool:
        """Make each of `old_refs` the ref of the element that its counterpart in `new_refs` names.

        Return False, and change nothing, if one of them names an element of another open document.
        """
        handles = {old_ref: self._handles[new_ref] for old_ref, new_ref in zip(old_refs, new_refs, strict=True)}
        for ref, handle in handles.items():
            if (old := self._handles.get(ref)) and old.frame is not handle.frame and not _is_unloaded(old):
                return False
        for ref, handle in handles.items():
            handle.frame.refs_by_number[handle.number] = ref
        self._handles |= handles
        return True

    def _prune_refs(self) -> None:
        """The latest refs of unloaded documents are kept, so that an error can say what they named."""
        unloaded_refs = [ref for ref, handle in self._handles.items() if _is_unloaded(handle)]
        for ref in {*unloaded_refs[:-MAX_UNLOADED_REF_COUNT], *list(self._handles)[:-MAX_REF_COUNT]}:
            handle = self._handles.pop(ref)
            handle.frame.refs_by_number.pop(handle.number, None)


def _is_unloaded(handle: ElementHandle) -> bool:
    return not handle.frame.is_alive or handle.frame.tab.is_closed
