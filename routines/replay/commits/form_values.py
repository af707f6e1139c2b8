"""The values that a run has filled in, as the page holds them when a commit is about to send them."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from surefoot.actions import field_values
from surefoot.actions.model import ActionResult
from surefoot.browser import queries
from surefoot.browser.browser import Browser
from surefoot.core import templates
from surefoot.core.records import Target
from surefoot.core.storage.redaction import REDACTION_MARK
from surefoot.routines.events import FieldValue
from surefoot.routines.matching.step_checks import StepChecker
from surefoot.routines.schema import bindings
from surefoot.routines.schema.routine import Step
from surefoot.routines.schema.text_patterns import is_common_value

_MANUAL_STEP_ID = "hand"


@dataclass
class _FilledField:
    step: Step
    ref: str
    """Empty if the field cannot be read back."""
    label: str
    text: str
    is_consumed: bool = False
    """A later step, such as a press of Enter, may have taken the value out of the field."""
    is_only_clicked: bool = False
    """The field counts only if a calendar or a list has filled it since the click."""


class FormValues:
    def __init__(
        self, browser: Browser, checker: StepChecker, variables: Mapping[str, str], redact: Callable[[str], str]
    ) -> None:
        self._browser = browser
        self._checker = checker
        self._variables = variables
        self._redact = redact
        self._fields: dict[str, _FilledField] = {}

    def record_step(self, step: Step, action: ActionResult) -> None:
        target, evidence = action.entry.target, action.evidence
        if step.action in ("fill", "type", "upload"):
            typed_text = templates.render_text(bindings.bind_step_value(step, self._variables) or "")
            text = typed_text if evidence.actual_value is None else evidence.actual_value
            self._add_field(step, action, REDACTION_MARK if evidence.is_secret else text)
            return
        for field in self._fields.values():
            field.is_consumed = True
        if step.action != "click" or not target:
            return
        state = "true" if target.field_kind == "choice" else step.effect.toggle_state
        if state and (target.field_kind or evidence.is_satisfied) and evidence.actual_value in (None, state):
            self._add_field(step, action, state)
        elif target.field_kind in ("text", "stepped") and action.ref not in self._fields:
            self._add_field(step, action, evidence.actual_value or "", is_only_clicked=True)

    def record_manual_action(self, action: ActionResult) -> None:
        """What the agent fills in during a pause is sent too."""
        entry = action.entry
        if (
            entry.action == "fill"
            and action.has_landed
            and not entry.page_before.credential_prompt
            and action.ref not in self._fields
        ):
            self.record_step(Step(id=_MANUAL_STEP_ID, action="fill", value=entry.value), action)

    def clear_fields(self) -> None:
        self._fields.clear()

    async def read_values(self, *, is_page_readable: bool) -> list[FieldValue]:
        """Return the current value of each filled field.

        A field that is gone, as on an earlier page of a wizard, has the value that it was given. So has every field
        unless `is_page_readable`, which is false while a dialog is open.
        """
        fields = list(self._fields.values())
        actual_texts: list[str | None] = [None] * len(fields)
        indexes = [index for index, field in enumerate(fields) if field.ref and is_page_readable]
        texts = await queries.read_values(self._browser, [fields[index].ref for index in indexes])
        for index, text in zip(indexes, texts, strict=True):
            actual_texts[index] = await self._read_replaced_field(fields[index]) if text is None else text
        return [
            self._build_value(field, text)
            for field, text in zip(fields, actual_texts, strict=True)
            if not field.is_only_clicked or text not in (None, "", field.text)
        ]

    async def is_intact(self) -> bool:
        """Return whether every field on the page still holds what the run gave it."""
        fields = [field for field in self._fields.values() if field.ref and not field.is_consumed]
        texts = await queries.read_values(self._browser, [field.ref for field in fields])
        return all(text is None or text == field.text for field, text in zip(fields, texts, strict=True))

    def _add_field(self, step: Step, action: ActionResult, text: str, *, is_only_clicked: bool = False) -> None:
        if step.is_sign_in:
            return
        ref = "" if step.action == "upload" or action.evidence.is_secret else action.ref
        label = _build_label(action.entry.target, self._variables.values()) if action.entry.target else "keys"
        if step.id != _MANUAL_STEP_ID:  # after a restart, the step fills its field again
            self._fields = {key: field for key, field in self._fields.items() if field.step.id != step.id}
        self._fields[action.ref or step.id] = _FilledField(
            step, ref, label, text, is_consumed=is_only_clicked, is_only_clicked=is_only_clicked
        )

    async def _read_replaced_field(self, field: _FilledField) -> str | None:
        """Find the field by its target, since the form may have reloaded."""
        if not field.step.target or field.is_consumed:
            return None
        matches, _ = await self._checker.find_matches(field.step, field.step.target)
        return (await queries.read_values(self._browser, [matches[0].ref]))[0] if len(matches) == 1 else None

    def _build_value(self, field: _FilledField, actual_text: str | None) -> FieldValue:
        if actual_text is None or (field.is_consumed and actual_text in ("", "[]")):
            return FieldValue(label=field.label, text=self._redact(field.text))
        field_kind = field.step.target.field_kind if field.step.target else "text"
        has_changed = not field.is_consumed and not field_values.is_same_value(field.text, actual_text, field_kind)
        typed_text = self._redact(field.text) if has_changed else None
        return FieldValue(label=field.label, text=self._redact(actual_text), typed_text=typed_text)


def _build_label(target: Target, values: Collection[str]) -> str:
    """Return the field's name, after what identifies its section or cell.

    A row goes by the cells that hold one of the run's `values`, or by its key. A row number gets the next cell too.
    """
    name = target.label or target.nearby_text or target.attrs.get("name") or target.role
    is_row_number = all(cell.isdigit() and len(cell) < 4 for cell in target.row[: target.row_key_length])
    cell_count = target.row_key_length + 1 if is_row_number else target.row_key_length
    cells = [cell for cell in target.row if cell in values and not is_common_value(cell)] or target.row[:cell_count]
    context = [target.landmark, *cells, re.sub(r"^column \d+$", "", target.attrs.get("column", ""))]
    return " ".join([*(text for text in context if text not in name), name])
