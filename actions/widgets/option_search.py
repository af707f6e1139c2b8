"""Brings an option into a widget's list, by filtering, by scrolling, and by expanding the levels of a hierarchy."""

from collections.abc import Callable, Sequence

from surefoot.actions.widgets import option_matching
from surefoot.actions.widgets.widget import Widget
from surefoot.browser.widget_protocol import OptionState

MAX_FILTER_LENGTH = 200
_MAX_EXPANSION_COUNT = 150


class OptionSearch:
    """Each `search_` method returns whether `list_matches` now has a result."""

    def __init__(self, widget: Widget, label: str) -> None:
        self._widget = widget
        self._label = label
        self._parent: OptionState | None = None
        """The option for the previous level of a path."""
        self._opened_ids: list[int] = []
        self.seen_labels: dict[str, None] = {}
        self.ambiguous_paths: list[str] = []
        """The paths at which a hierarchy has the label, if that may be more than one."""

    def list_matches(self) -> list[OptionState]:
        options = self._widget.state["options"]
        self.seen_labels |= dict.fromkeys(option["label"] for option in options)
        if parent := self._parent:
            parent_index = next((index for index, other in enumerate(options) if other["id"] == parent["id"]), -1)
            matches = option_matching.find_options(options[parent_index + 1 :], self._label)
            return [match for match in matches if self._list_path(match)[-2:-1] in ([], [parent["label"]])][:1]
        matches = option_matching.find_options(options, self._label)
        if len(matches) > 1:  # the label is the whole path of an option on the top level
            matches = [match for match in matches if len(self._list_path(match)) == 1] or matches
        return matches or (option_matching.find_rating(options, self._label) if self._widget.is_inline else [])

    def is_nested(self, option: OptionState) -> bool:
        return len(self._list_path(option)) > 1

    async def search_path(self) -> bool:
        """Expand each level of a label such as "Europe / Norway / Oslo"."""
        levels = option_matching.split_path(self._label)
        is_path = len(levels) > 1 and option_matching.find_options(self._widget.state["options"], levels[0])
        return bool(is_path) and await self._follow_path(levels)

    async def _follow_path(self, levels: Sequence[str]) -> bool:
        widget, label, self._parent = self._widget, self._label, None
        for index, self._label in enumerate(levels):
            if self._parent and not await self._expand_option(self._parent):
                break
            if not (await widget.wait_for_state(lambda _: self.list_matches()) or await self.search_by_scrolling()):
                break
            if index == len(levels) - 1:
                return True
            self._parent = self.list_matches()[0]
        self._label, self._parent = label, None
        return False

    async def search_by_filter(self, text: str) -> bool:
        widget = self._widget
        if widget.state["filter_id"] is None or not await widget.type_text(widget.state["filter_id"], text):
            return False
        return await widget.wait_for_state(lambda _: self.list_matches()) or await self.search_by_scrolling()

    async def search_by_scrolling(self) -> bool:
        """Scroll through a list that renders only some of its options, or loads more at its end."""
        widget = self._widget
        if not self._parent:
            await self._scroll_list(rewinds=True)
        while not self.list_matches() and not widget.is_overdue:
            if not await self._scroll_list(rewinds=False):
                await widget.read_state(skips_timers=False)
                if not await self._scroll_list(rewinds=False):
                    break
        return bool(self.list_matches())

    async def search_hierarchy(self) -> bool:
        """Look for the label in every branch, and display it if only one has it. Otherwise set `ambiguous_paths`."""
        if self._parent:
            return True
        paths: dict[tuple[str, ...], None] = {}

        def collect_paths() -> None:
            paths.update(dict.fromkeys(tuple(self._list_path(match)) for match in self.list_matches()))

        is_complete = await self._expand_branches(collect_paths)
        # A virtual tree may have scrolled the outer levels of a path out of view.
        whole_paths = [path for path in paths if not any(other[1:][-len(path) :] == path for other in paths)]
        if len(whole_paths) > 1 or (whole_paths and not is_complete):
            self.ambiguous_paths = [" / ".join(path) for path in whole_paths]
            return False
        return bool(whole_paths) and (bool(self.list_matches()) or await self._follow_path(whole_paths[0]))

    async def _expand_branches(self, on_change: Callable[[], None]) -> bool:
        """Expand the collapsed options depth first, and return whether all were reached before a limit.

        Opening a cascade's option closes its siblings.
        """
        widget, expanded_keys = self._widget, set[tuple[str, ...]]()
        if any(option["is_expanded"] is not None for option in widget.state["options"]):
            await self._scroll_list(rewinds=True)
        for _ in range(_MAX_EXPANSION_COUNT):
            on_change()
            options = widget.state["options"]
            list_ids = list(dict.fromkeys(option["list_id"] for option in options))
            branches = [option for option in options if option["is_expanded"] is False and not option["is_disabled"]]
            collapsed = [option for option in branches if tuple(self._list_path(option)) not in expanded_keys]
            if widget.is_overdue:
                break
            if collapsed:
                option = max(collapsed, key=lambda candidate: list_ids.index(candidate["list_id"]))
                expanded_keys.add(tuple(self._list_path(option)))
                await self._expand_option(option)
            elif not (expanded_keys and await self._scroll_list(rewinds=False)):
                return True
        return False

    def _list_path(self, option: OptionState) -> list[str]:
        ancestors = option_matching.list_ancestors(self._widget.state["options"], option, self._opened_ids)
        return [level["label"] for level in (*ancestors, option)]

    async def _expand_option(self, option: OptionState) -> bool:
        widget = self._widget
        if option["is_expanded"]:
            return True
        self._opened_ids.append(option["id"])
        part_id = option["id"] if option["expander_id"] is None else option["expander_id"]
        has_clicked = await widget.click_part(lambda: part_id)
        await widget.read_state(skips_timers=False)
        return has_clicked

    async def _scroll_list(self, *, rewinds: bool) -> bool:
        """Scroll the last list, which is the deepest level of a cascade, and return whether it moved."""
        widget, options = self._widget, self._widget.state["options"]
        if not options or not await widget.probe.scroll_options(options[-1]["id"], is_rewind=rewinds):
            return False
        await widget.read_state()
        return True
