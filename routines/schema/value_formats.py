"""The notation in which a parameter's field takes dates or numbers. `Param.value_format` holds it as JSON."""

import re
from collections.abc import Collection, Mapping
from datetime import date, time
from decimal import Decimal
from typing import Literal

from pydantic import Field, ValidationError, field_validator
lazy from babel.dates import format_time
lazy from babel.numbers import format_decimal

from surefoot.core import templates
from surefoot.core.date_parser import (
    LOCALES,
    find_date_patterns,
    find_field_orders,
    format_date,
    get_field_order,
    is_date_pattern,
    parse_date_hint,
    parse_dates,
    read_numeric_date,
    split_time,
)
from surefoot.core.errors import SurefootError
from surefoot.core.number_parser import extract_unit, normalize_number_text, parse_numbers_by_decimal_mark
from surefoot.core.records import Record, Target
from surefoot.routines.schema.routine import Routine

MAX_EXAMPLE_LENGTH = 80
_ISO_DATE = "|{yyyy}-{MM}-{dd}"


class DateFormat(Record):
    patterns: list[str] = Field(max_length=500)
    """Every date pattern that fits the evidence, in order of preference. Empty for a time of day."""
    time_pattern: str = Field(default="", pattern=r"^(('T'|,? |)(HH?|hh?):mm(:ss)?( ?a)?)?$")
    """The LDML pattern of the time that follows the date."""

    @field_validator("patterns")
    @classmethod
    def _validate_patterns(cls, patterns: list[str]) -> list[str]:
        if not all(map(is_date_pattern, patterns)):
            raise ValueError("not a date pattern")
        return patterns

    @property
    def field_orders(self) -> set[str]:
        """More than one if the recorded date, such as 03/04/2027, does not show which field is the month."""
        return set(map(get_field_order, self.patterns))

    def format_value(self, day: date, time_of_day: time | None) -> set[str]:
        """Return one text for each of `field_orders`."""
        patterns = {get_field_order(pattern): pattern for pattern in reversed(self.patterns)}
        suffix = format_time(time_of_day or time(), self.time_pattern, locale="en") if self.time_pattern else ""
        return {format_date(day, pattern) + suffix for pattern in patterns.values()} or {suffix}


class NumberFormat(Record):
    decimal_mark: Literal["", ".", ",", "ambiguous"] = ""
    """Empty if the recording typed an integer, and `ambiguous` if it typed a number such as 1,500."""
    group_mark: Literal["", ".", ",", " ", "'"] = ""
    fraction_digits: int = Field(default=0, ge=0, le=MAX_EXAMPLE_LENGTH)
    prefix: str = Field(default="", max_length=MAX_EXAMPLE_LENGTH)
    suffix: str = Field(default="", max_length=MAX_EXAMPLE_LENGTH)

    @property
    def unit(self) -> str:
        return (self.prefix + self.suffix).replace(" ", "")

    def format_value(self, number: Decimal) -> str:
        """Return `number` with at least `fraction_digits` decimals. It is never rounded."""
        fraction_digits = max(self.fraction_digits, -int(number.as_tuple().exponent))
        pattern = ("#,##0" if self.group_mark else "0") + ("." + "0" * fraction_digits if fraction_digits else "")
        digits = format_decimal(abs(number), pattern, locale="en")
        digits = digits.translate({ord(","): self.group_mark, ord("."): "," if self.decimal_mark == "," else "."})
        return f"{'-' if number < 0 else ''}{self.prefix}{digits}{self.suffix}"


type ValueFormat = DateFormat | NumberFormat

_INPUT_TYPE_FORMATS: dict[str, dict[str, object]] = {
    "date": {"patterns": [_ISO_DATE]},
    "datetime-local": {"patterns": [_ISO_DATE], "time_pattern": "'T'HH:mm"},
    "time": {"patterns": [], "time_pattern": "HH:mm"},
}


def annotate_parameters(routine: Routine, examples: Mapping[str, str]) -> Routine:
    """Return `routine` with a `value_format` for each parameter whose value in `examples` is a date or a number."""
    parameters = dict(routine.params)
    for name, parameter in routine.params.items():
        if name in examples:
            value_format = infer_value_format(examples[name], _find_fields(routine, name))
            serialized = value_format.model_dump_json(exclude_defaults=True) if value_format else None
            parameters[name] = parameter.model_copy(update={"value_format": serialized})
    return routine.copy_with(params=parameters)


def load_value_formats(routine: Routine) -> dict[str, ValueFormat]:
    """Return the known formats by parameter name. Without a `value_format`, the field's attributes are the evidence."""
    value_formats: dict[str, ValueFormat] = {}
    for name, parameter in routine.params.items():
        if parameter.value_format:
            value_formats[name] = _parse_value_format(name, parameter.value_format)
        elif value_format := infer_value_format("", _find_fields(routine, name)):
            value_formats[name] = value_format
    return value_formats


def infer_value_format(example: str, fields: Collection[Target]) -> ValueFormat | None:
    """Return the format of `example`, which was typed into `fields`, or None if it is neither a date nor a number."""
    input_types = {field.attrs.get("type", "").lower() for field in fields}
    placeholders = [templates.render_text(field.attrs.get("placeholder", "")) for field in fields]
    labels = [templates.render_text(field.name) for field in fields]
    example = example.strip()
    if input_types & {"tel", "email", "url", "password"} or len(example) > MAX_EXAMPLE_LENGTH:
        return None
    if date_types := sorted(input_types & _INPUT_TYPE_FORMATS.keys()):
        return DateFormat.model_validate(_INPUT_TYPE_FORMATS[date_types[0]])
    if "number" in input_types:
        return NumberFormat(decimal_mark=".")
    if date_format := _infer_date_format(example, [*placeholders, *labels]):
        return date_format
    if any(field.field_kind in ("select", "list") for field in fields):
        return None
    return _infer_number_format(example, placeholders)


def _parse_value_format(name: str, serialized: str) -> ValueFormat:
    try:
        return (DateFormat if '"patterns"' in serialized else NumberFormat).model_validate_json(serialized)
    except ValidationError:
        raise SurefootError(f"The value_format of parameter {name} is invalid. Record the routine again.") from None


def _find_fields(routine: Routine, name: str) -> list[Target]:
    """Return the elements that receive parameter `name` as their whole value."""
    steps = (
        step
        for step in routine.steps
        if step.action in ("fill", "type") and step.value == templates.format_placeholder(name)
    )
    return [step.target for step in steps if step.target]


def _infer_date_format(example: str, hints: list[str]) -> DateFormat | None:
    hint_patterns = set().union(*map(parse_date_hint, hints))
    date_text, _, time_pattern = split_time(example)
    if time_pattern and not date_text:
        return None  # 1:30 may be a duration
    patterns = {pattern for value in parse_dates(date_text) for pattern in find_date_patterns(date_text, value)}
    if not example:
        patterns = hint_patterns
    elif readings := read_numeric_date(date_text):
        field_orders = readings.keys() & set(map(get_field_order, hint_patterns)) or find_field_orders([readings])
        patterns = {pattern for pattern in patterns if get_field_order(pattern) in field_orders}
    if not patterns:
        return None
    return DateFormat(patterns=_select_patterns(patterns), time_pattern=time_pattern)


def _select_patterns(patterns: set[str]) -> list[str]:
    """Return `patterns` in order of preference: by locale, then consistent padding, then the most padding."""

    def rank_pattern(pattern: str) -> tuple[bool, int, bool, bool, int, str]:
        locale = pattern.partition("|")[0]
        is_unidiomatic = locale.startswith("en") and "d}. " in pattern  # "4. April 2027" is German
        has_mixed_padding = ("{dd}" in pattern) != ("{MM}" in pattern)
        padding = 0 if locale else len(pattern)
        return is_unidiomatic, ("", *LOCALES).index(locale), has_mixed_padding, "{L" in pattern, -padding, pattern

    ranked = sorted(patterns, key=rank_pattern)
    if get_field_order(ranked[0]) == "named":
        return [pattern for pattern in ranked if pattern.partition("|")[0] == ranked[0].partition("|")[0]]
    return ranked


def _infer_number_format(example: str, placeholders: list[str]) -> NumberFormat | None:
    hints = [marks for text in placeholders if len(marks := _find_decimal_marks(text)) == 1]
    if not example:
        return NumberFormat.model_validate({"decimal_mark": min(hints[0])}) if hints else None
    text = normalize_number_text(example)
    parts = re.fullmatch(r"(\D*?)([.,]?\d(?:[\d.,' ]*\d)?)(\D*)", text)
    if not parts or not parse_numbers_by_decimal_mark(text) or re.match(r"\+|0\d|[\d ]+ \d+$", text):
        return None
    marks = _find_decimal_marks(text)
    marks = marks.intersection(*hints) or marks
    prefix, suffix = (re.sub(r"[-+()]", "", affix) if extract_unit(text) else "" for affix in (parts[1], parts[3]))
    if len(marks) > 1:
        return NumberFormat(
            decimal_mark="ambiguous" if re.search("[.,]", parts[2]) else "", prefix=prefix, suffix=suffix
        )
    integer, _, fraction = parts[2].partition(min(marks))
    return NumberFormat.model_validate(
        {
            "decimal_mark": min(marks),
            "group_mark": re.sub(r"\d", "", integer)[:1],
            "fraction_digits": len(fraction),
            "prefix": prefix,
            "suffix": suffix,
        }
    )


def _find_decimal_marks(text: str) -> set[str]:
    return set(parse_numbers_by_decimal_mark(text))
