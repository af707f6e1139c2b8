"""Parses and evaluates the conditions of `where`."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, cast, get_args

from surefoot.core import templates
from surefoot.core.date_parser import find_field_orders, parse_dates, read_numeric_date, split_time
from surefoot.core.errors import RuleViolation
from surefoot.core.number_parser import extract_unit, parse_numbers_by_decimal_mark
from surefoot.core.text import collapse_whitespace, quote
from surefoot.routines.schema import relative_dates
from surefoot.routines.schema.routine import Condition, ConditionOperator

OPERATORS = get_args(ConditionOperator)
_CONDITION = re.compile(r"\s*(.+?)\s*(?:([!<>=~]+)|\s(contains)(?:\s|$))\s*(.*?)\s*", re.S)
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
type _Readings = dict[str, Decimal] | dict[str, datetime]
"""By notation: a decimal mark, or the order of a date's fields."""


class UndecidableCondition(Exception):
    """A value is not a number or a date, or its readings give different results. The message says which."""


@dataclass(frozen=True)
class Notation:
    """The notations in which all the values of a column can be read."""

    decimal_marks: frozenset[str] = frozenset()
    field_orders: frozenset[str] = frozenset()


def parse_condition(text: str) -> Condition:
    match = _CONDITION.fullmatch(text) if len(text) <= 2000 else None
    if not match or (symbol := match[2] or match[3]) not in OPERATORS:
        cause = f"has the unknown operator {match[2]}" if match else "has no known operator"
        raise RuleViolation(f"where: {quote(text, 80)} {cause}. Write NAME OP TEXT, with {', '.join(OPERATORS)}.")
    name = match[1].removeprefix("{{").removesuffix("}}").strip('"')
    operand = match[4][1:-1] if re.fullmatch(r"\".*\"|'.*'", match[4], re.S) else match[4]
    return Condition(name=name, operator=cast(ConditionOperator, symbol), text=operand)


def find_operand_problem(condition: Condition) -> str:
    """Return why the fixed text of an ordering can never be compared, or ""."""
    operand = relative_dates.expand_dates(condition.text, date.today())
    if condition.operator in ("=", "!=", "contains") or templates.list_variable_names(operand):
        return ""
    is_comparable = _read_dates(operand) or parse_numbers_by_decimal_mark(operand)
    return (
        "" if is_comparable else f"{condition.operator} compares numbers or dates, and {quote(operand, 60)} is neither"
    )


def infer_notation(column: Iterable[str]) -> Notation:
    texts = set(column)
    numbers = [readings for text in texts if (readings := parse_numbers_by_decimal_mark(text))]
    dates = [days for text in texts if not numbers and (days := read_numeric_date(split_time(text)[0]))]
    return Notation(frozenset({".", ","}.intersection(*numbers)), frozenset(find_field_orders(dates) if dates else ()))


def evaluate_conditions(
    conditions: Sequence[Condition], values: Mapping[str, str], notations: Mapping[str, Notation] = frozendict()
) -> bool:
    """Return whether all `conditions` hold. Raise UndecidableCondition only if that depends on an undecidable one."""
    undecidable = None
    for condition in conditions:
        try:
            if not _evaluate_condition(condition, values, notations.get(condition.name, Notation())):
                return False
        except UndecidableCondition as error:
            undecidable = undecidable or error
    if undecidable:
        raise undecidable
    return True


def _evaluate_condition(condition: Condition, values: Mapping[str, str], notation: Notation) -> bool:
    if condition.name not in values:
        raise UndecidableCondition(f"{condition.name} has no value, since the step that reads it was skipped")
    template = relative_dates.expand_dates(condition.text, date.today())
    left = collapse_whitespace(values[condition.name])
    right = collapse_whitespace(templates.render_text(templates.bind_values(template, values)))
    compare = _COMPARISONS.get(condition.operator)
    if not compare:
        return right.casefold() in left.casefold()
    is_equality = condition.operator in ("=", "!=")
    if is_equality and (left.casefold() == right.casefold() or not _may_be_equal_quantities(left, right)):
        return compare(left.casefold(), right.casefold())
    if not any(map(str.isalnum, left)):
        return False  # an empty cell is in no order
    subject = f"{condition.name} is {quote(left, 60)}"
    lefts, rights = _pair_readings(left, right, notation)
    if not (lefts and rights):
        if is_equality:
            return compare(left, right)
        raise UndecidableCondition(f"{subject}, which cannot be compared with {quote(right, 60)} as a number or a date")
    results = {compare(first, second) for first in lefts for second in rights}
    if len(results) > 1:
        text, readings = (left, lefts) if len(lefts) > 1 else (right, rights)
        options = " or ".join(str(reading).removesuffix(" 00:00:00") for reading in sorted(readings))
        raise UndecidableCondition(f"{subject}, and {quote(text, 60)} can be read as {options}")
    return results.pop()


def _may_be_equal_quantities(left: str, right: str) -> bool:
    """A code with a leading zero is text, and amounts in two currencies are never equal."""
    if _read_dates(left) and _read_dates(right):
        return True
    units = {extract_unit(left), extract_unit(right)} - {""}
    return len(units) < 2 and not any(re.fullmatch(r"0\d+", text) for text in (left, right))


def _pair_readings(left: str, right: str, notation: Notation) -> tuple[set[Any], set[Any]]:
    """Return what both texts can denote. Times of day count only if both have one."""
    if (left_dates := _read_dates(left)) and (right_dates := _read_dates(right)):
        has_times = split_time(left)[1] is not None and split_time(right)[1] is not None
        lefts, rights = (_select_readings(dates, notation.field_orders) for dates in (left_dates, right_dates))
        return (lefts, rights) if has_times else ({day.date() for day in lefts}, {day.date() for day in rights})
    lefts, rights = (
        _select_readings(parse_numbers_by_decimal_mark(text), notation.decimal_marks) for text in (left, right)
    )
    return lefts, rights


def _select_readings(readings: _Readings, notations: frozenset[str]) -> set[Any]:
    return {value for name, value in readings.items() if name in notations} or set(readings.values())


def _read_dates(text: str) -> dict[str, datetime]:
    date_text, time_of_day, _ = split_time(text)
    days = read_numeric_date(date_text) or {day.isoformat(): day for day in parse_dates(date_text)}
    return {name: datetime.combine(day, time_of_day or time()) for name, day in days.items()}
