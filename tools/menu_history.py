"""Omits from a reply the links of a menu that an earlier reply listed, and points their refs at the new page.

Only a link with the same name and URL keeps its ref, because it means the same on every page. A button does not.
"""

from collections.abc import Iterator
from dataclasses import replace

from surefoot.browser.probe_types import Line
from surefoot.browser.refs import RefRegistry

MENU_ROLES = ("banner", "navigation", "complementary", "contentinfo")
MIN_LINK_COUNT = 3
MAX_MENU_COUNT = 20

type MenuKey = tuple[tuple[str, ...], ...]


class MenuHistory:
    def __init__(self, refs: RefRegistry) -> None:
        self._refs = refs
        self._link_refs: dict[MenuKey, list[str]] = {}

    def record_menus(self, lines: list[Line]) -> None:
        """Remember the menus in `lines`, which a reply shows."""
        for _, links in _iterate_menus(lines):
            self._link_refs.pop(key := _build_key(links), None)
            self._link_refs[key] = [link.ref for link in links]
        self._link_refs = dict(list(self._link_refs.items())[-MAX_MENU_COUNT:])

    def omit_known_links(self, lines: list[Line]) -> list[Line]:
        """Return `lines` without the links of each recorded menu, whose own line then names their refs."""
        omitted_refs, known_refs, lines = set[str](), set[str](), lines.copy()
        for index, links in _iterate_menus(lines):
            old_refs, new_refs = self._link_refs.get(_build_key(links)), [link.ref for link in links]
            if old_refs and known_refs.isdisjoint(old_refs) and self._refs.transfer_refs(old_refs, new_refs):
                note = f"links as before: {old_refs[0]} to {old_refs[-1]}"
                lines[index] = replace(lines[index], states=[*lines[index].states, note])
                omitted_refs.update(new_refs)
                known_refs.update(old_refs)
        return [line for line in lines if line.ref not in omitted_refs]


def _iterate_menus(lines: list[Line]) -> Iterator[tuple[int, list[Line]]]:
    """Yield the index of each outermost menu's line, and the menu's links that have no lines of their own."""
    end_index = 0
    for index, line in enumerate(lines):
        if index < end_index or line.role not in MENU_ROLES:
            continue
        end_index = next((end for end in range(index + 1, len(lines)) if lines[end].depth <= line.depth), len(lines))
        children = lines[index + 1 : end_index]
        links = [
            child
            for child, successor in zip(children, [*children[1:], line], strict=False)
            if child.url and not child.cover and successor.depth <= child.depth
        ]
        if len(links) >= MIN_LINK_COUNT:
            yield index, links


def _build_key(links: list[Line]) -> MenuKey:
    return tuple((link.name, link.url, *link.states) for link in links)
