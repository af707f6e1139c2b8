"""Sets the selection of a select, a tree, a group of toggles or a rating, and verifies that the widget took it."""

from surefoot.actions import field_values
from surefoot.actions.attempt import Blocked
from surefoot.actions.widgets import option_matching
from surefoot.actions.widgets.option_search import MAX_FILTER_LENGTH, OptionSearch
from surefoot.actions.widgets.widget import Widget
from surefoot.browser.widget_protocol import OptionState, WidgetState

NO_OPTION_CAVEAT = "the text matches no option, so it counts only if the field takes free text"
_MAX_REMOVAL_COUNT = 200


class Selection:
    """Selects the labels in `text`, which is one label or a JSON list. With `keeps_others`, nothing is deselected."""

    def __init__(self, widget: Widget, text: str, *, keeps_others: bool = False) -> None:
        self._widget = widget
        self._text = text
        self._keeps_others = keeps_others
        self._names_by_label = {label: {label} for label in field_values.parse_labels(text)}
        """With the texts by which the widget may display the option that the label named."""
        self._known_labels = set(self._names_by_label)
        self._has_clicked = False
        self._has_checkboxes = False

    async def apply_selection(self) -> None:
        widget = self._widget
        for label in self._names_by_label:
            if not self._is_selected(label) and not await self._select_label(label):
                return
        if not self._keeps_others:
            await self._deselect_others()
        if widget.attempt.is_dispatched:
            await self._leave_widget()
        if await widget.wait_for_state(self._shows_selection) or await self._is_selected_in_list():
            widget.accept_value()
        else:
            widget.reject_value(self._text)
        widget.attempt.picker_kind = "options"

    async def _select_label(self, label: str) -> bool:
        """Return False if the fill has ended, as free text or with a problem."""
        widget, search = self._widget, OptionSearch(self._widget, label)
        if not widget.is_inline:
            await widget.open_popup(waits=not widget.is_editable)
        if widget.state["is_expanded"]:
            await widget.wait_for_state(lambda state: state["options"])  # they may still be fading in
        has_options_before_typing = bool(widget.state["options"])
        if not widget.is_editable:
            await widget.wait_for_state(lambda _: search.list_matches())
        is_query = widget.is_editable and widget.state["is_search"] and not widget.attempt.action.picker_kind
        filter_text = label[:MAX_FILTER_LENGTH]
        is_found = not is_query and (search.list_matches() or await search.search_path())
        is_found = is_found or await search.search_by_filter(filter_text)
        is_navigation = is_found and widget.is_editable and search.list_matches()[0]["is_link"]
        if widget.is_editable and (is_query or is_navigation or not is_found):
            if label != self._text and not is_found and await self._add_tag(label):
                return True
            requires_option = not is_query and (has_options_before_typing or widget.attempt.action.picker_kind)
            if label == self._text and not (requires_option and widget.state["options"] and not is_navigation):
                if await self._keep_as_free_text(label):
                    return False
                await widget.open_popup(waits=False)
                is_found = await search.search_by_filter(filter_text)
        is_found = is_found or await self._search_with_fallbacks(search, label)
        if not is_found or search.is_nested(search.list_matches()[0]):
            is_found = await search.search_hierarchy()
        self._known_labels |= search.seen_labels.keys()
        matches = search.list_matches()
        if search.ambiguous_paths:
            await self._abandon_selection("ambiguous option", search.ambiguous_paths)
            return False
        if not is_found or option_matching.is_ambiguous(matches) or matches[0]["is_disabled"]:
            problem = "no option" if not is_found else "disabled option" if len(matches) == 1 else "ambiguous option"
            await self._abandon_selection(problem, list(search.seen_labels))
            return False
        return await self._click_option(search, label)

    async def _search_with_fallbacks(self, search: OptionSearch, label: str) -> bool:
        """A filter may match only part of a label, or a property other than the label."""
        widget = self._widget
        if widget.state["filter_id"] is not None:
            texts = [*option_matching.split_path(label)[-1:], *label.split()[:1], ""]
            for text in dict.fromkeys(text[:MAX_FILTER_LENGTH] for text in texts if text != label):
                if await search.search_by_filter(text):
                    return True
            await widget.open_popup()
        return await search.search_path() or await search.search_by_scrolling()

    async def _click_option(self, search: OptionSearch, label: str) -> bool:
        widget, option = self._widget, search.list_matches()[0]
        self._has_checkboxes |= option["checkbox_id"] is not None
        self._names_by_label[label] |= {option["label"], *option["aliases"]}
        if option["is_selected"] and (widget.state["is_multiple"] or widget.state["chips"]):
            return True
        if self._is_selected(label) and (option["is_selected"] or not search.is_nested(option)):
            return True
        signature = _build_signature(widget.state)
        if label == list(self._names_by_label)[-1]:
            widget.expect_final_gesture()
        has_reacted = False
        for _ in range(1 if widget.state["is_multiple"] else 2):  # a click may be too early for a list or a hover
            self._has_clicked |= await widget.click_part(lambda: _get_click_id(search.list_matches()), is_choice=True)
            if has_reacted := await widget.wait_for_state(lambda state: _build_signature(state) != signature):
                break
        if identifier := option["value"] or widget.state["hidden_value"]:
            widget.attempt.context.observation.context.identifiers[f"option:{label}"] = identifier
        if widget.is_editable and not has_reacted:
            # Filter text must not pass for the value. A list that no input has ever changed is not the field's filter.
            is_static = widget.initial_state["options"] == widget.state["options"]
            await widget.replace_text(label if is_static else "")
        return True

    async def _keep_as_free_text(self, text: str) -> bool:
        """Return whether the field keeps `text` when it loses the focus, as a filter box does not."""
        widget, had_suggestions = self._widget, self._widget.state["is_open"]
        if len(text) > MAX_FILTER_LENGTH:
            await widget.replace_text(text)
        await widget.blur_widget()
        await widget.read_state(skips_timers=False)
        state = widget.state
        is_submitted = state["hidden_value"] is None or field_values.is_same_value(text, state["hidden_value"])
        if not (is_submitted and any(field_values.is_same_value(text, value) for value in state["values"])):
            return False
        if had_suggestions and not state["is_open"] and (field := widget.text_input) and field["value"]:
            await widget.type_text(field["id"], text)  # the caller may want to click one
        widget.accept_value()
        if state["hidden_value"] is None and not state["is_search"] and text:
            evidence = widget.attempt.evidence
            evidence.caveat = NO_OPTION_CAVEAT
            # A select that keeps its filter text looks the same. In a replay, the commit's comparison decides.
            if not (evidence.is_replayed or any(field["is_submitted"] for field in state["inputs"])):
                evidence.value_doubt = NO_OPTION_CAVEAT
        return True

    async def _add_tag(self, label: str) -> bool:
        """Enter makes a tag of the typed text, unless the list has an option that it would select instead."""
        widget = self._widget
        if len(widget.state["options"]) > 1 or any(option["is_selected"] for option in widget.state["options"]):
            return False
        if any(label.casefold() in option["label"].casefold() for option in widget.state["options"]):
            return False
        await widget.press_key("Enter")
        return await widget.wait_for_state(
            lambda state: label in state["values"] and not any(field["value"] for field in state["inputs"])
        )

    async def _deselect_others(self) -> None:
        widget = self._widget
        if not self._names_by_label:
            await widget.replace_text("")
        removed_labels: set[str] = set()
        for _ in range(_MAX_REMOVAL_COUNT):
            await widget.wait_for_state(lambda _: not set(self._list_other_labels()) & removed_labels)
            other_labels = [label for label in self._list_other_labels() if label not in removed_labels]
            if not other_labels or widget.is_overdue:
                return
            removed_labels.add(other_labels[0])
            await self._deselect_label(other_labels[0])

    async def _deselect_label(self, label: str) -> None:
        widget, search = self._widget, OptionSearch(self._widget, label)

        def find_chip_id() -> int | None:
            return next((chip["id"] for chip in widget.state["chips"] if chip["label"] == label), None)

        if not search.list_matches() and await widget.click_part(find_chip_id):
            return
        if not widget.is_inline:
            await widget.open_popup()
        if search.list_matches() or await search.search_by_filter(label) or await search.search_by_scrolling():
            await widget.click_part(lambda: _get_click_id(search.list_matches()))

    def _list_other_labels(self) -> list[str]:
        """Return the labels that a multiple select has, and that were not requested."""
        state = self._widget.state
        self._known_labels |= {option["label"] for option in state["options"]}
        is_multiple = state["is_multiple"] or len(state["chips"]) > 1 or len(self._names_by_label) != 1
        labels = [chip["label"] for chip in state["chips"]]
        if is_multiple:
            shown_labels, _ = option_matching.split_values(state["values"], self._known_labels)
            labels += [label for label in shown_labels if label in self._known_labels]
        if state["is_multiple"]:
            labels += [
                option["label"]
                for option in state["options"]
                if option["is_selected"] and option["is_expanded"] is None
            ]
        names = set().union(*self._names_by_label.values())
        return [label for label in labels if is_multiple and not option_matching.shows_label(label, names)]

    async def _leave_widget(self) -> None:
        widget = self._widget
        if widget.is_inline:
            await widget.move_pointer_away()
            return
        await widget.confirm_popup()
        if widget.state["chips"] or len(self._names_by_label) > 1:
            await widget.replace_text("")
        await widget.close_popup()

    async def _abandon_selection(self, problem: str, labels: list[str]) -> None:
        """Raise Blocked if the widget is as it was, and otherwise report what it shows."""
        widget = self._widget
        await widget.replace_text("".join(field["value"] for field in widget.initial_state["inputs"][:1]))
        await widget.close_popup()
        widget.reject_value(self._text)
        if await widget.wait_for_state(lambda state: state["values"] == widget.initial_state["values"]):
            raise Blocked.for_options(widget.attempt, problem, labels)
        if set(widget.initial_state["values"]) - set(widget.state["values"]):
            await self._restore_selection()
        widget.attempt.evidence.value_problem += f" ({problem})"

    async def _restore_selection(self) -> None:
        """Clearing the filter has also cleared the previous selection of a single select."""
        widget = self._widget
        search = OptionSearch(widget, widget.initial_state["values"][0])
        await widget.open_popup(waits=False)
        if search.list_matches() or await search.search_by_filter(widget.initial_state["values"][0]):
            await widget.click_part(lambda: _get_click_id(search.list_matches()), is_choice=True)
        await widget.close_popup()
        widget.reject_value(self._text)

    def _list_values(self, *, has_filter_text: bool) -> list[str]:
        """Return the displayed values. The text of an input is none while it filters, or beside chips."""
        state = self._widget.state
        is_filter = has_filter_text or state["chips"] or len(self._names_by_label) > 1
        filter_texts = {field["value"] for field in state["inputs"] if is_filter}
        filter_texts -= {chip["label"] for chip in state["chips"]}
        return [value for value in state["values"] if value not in filter_texts]

    def _is_selected(self, label: str) -> bool:
        values = self._list_values(has_filter_text=self._widget.state["is_open"])
        shown_labels, _ = option_matching.split_values(values, self._known_labels)
        names = set(map(option_matching.normalize_label, self._names_by_label[label]))
        return any(option_matching.normalize_label(shown) in names for shown in shown_labels)

    def _shows_selection(self, state: WidgetState) -> bool:
        values = self._list_values(has_filter_text=False)
        shown_labels, hidden_count = option_matching.split_values(values, self._known_labels)
        has_changed = self._has_clicked and state["values"] != self._widget.initial_state["values"]

        def is_shown(names: set[str]) -> bool:
            return any(
                option_matching.shows_label(shown, names)
                or (has_changed and option_matching.mentions_label(shown, names, self._known_labels))
                for shown in [*shown_labels, *values]
            )

        missing_count = sum(not is_shown(names) for names in self._names_by_label.values())
        if self._keeps_others:
            return missing_count == 0
        is_cleared = bool(self._names_by_label) or not (state["chips"] or set(shown_labels) & self._initial_labels)
        all_names = set().union(*self._names_by_label.values())
        has_other_option = any(
            label in self._known_labels and not option_matching.shows_label(label, all_names) for label in shown_labels
        )
        is_exact = is_cleared and not has_other_option and not self._list_other_labels()
        return missing_count == hidden_count and is_exact

    @property
    def _initial_labels(self) -> set[str]:
        return set(self._widget.initial_state["values"])

    async def _is_selected_in_list(self) -> bool:
        """A widget may display a summary or an abbreviation. Its list then has to mark exactly the selection."""
        widget = self._widget
        is_unchanged = widget.state["values"] == widget.initial_state["values"]
        if widget.is_inline or not (self._has_checkboxes or (self._has_clicked and not is_unchanged)):
            return False
        await widget.open_popup()
        selected_labels = [option["label"] for option in widget.state["options"] if option["is_selected"]]
        await widget.close_popup()
        is_complete = all(names & set(selected_labels) for names in self._names_by_label.values())
        return is_complete and (self._keeps_others or len(selected_labels) == len(self._names_by_label))


def _get_click_id(matches: list[OptionState]) -> int | None:
    if not matches:
        return None
    has_checkbox = matches[0]["checkbox_id"] is not None
    return matches[0]["checkbox_id"] if has_checkbox else matches[0]["id"]


def _build_signature(state: WidgetState) -> object:
    """Return what a click on an option changes."""
    options = [(option["label"], option["is_selected"] and state["is_multiple"]) for option in state["options"]]
    return state["values"], len(state["chips"]), state["hidden_value"], state["is_open"], options
