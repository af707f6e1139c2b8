"""Builds a `PageContext` from the probe's `ContextData`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from surefoot.actions.writes import response_errors
from surefoot.actions.writes.request_fields import Provenance, flatten_json, is_current_time, limit_value
from surefoot.browser.probe_protocol import ContextData, ListData, ReceivedRecord
from surefoot.browser.tab import Frame
from surefoot.core import lexicon
from surefoot.core.date_parser import parse_dates
from surefoot.core.number_parser import parse_numbers
from surefoot.core.observations import DataSource, FieldState, ListState, PageContext, TextLine
from surefoot.core.urls import is_id

MAX_RESPONSE_COUNT = 100
MAX_RECORD_FIELD_COUNT = 100


@dataclass
class ReceivedData:
    """A response body or a pushed message."""

    kind: str
    url: str
    status: int
    body: str | None

    @cached_property
    def parsed(self) -> Any:
        return response_errors.parse_json(self.body or "")

    @cached_property
    def search_text(self) -> str:
        text = self.body or ""
        if "\\u" in text and self.parsed:
            text = " ".join(value for _, value in flatten_json(self.parsed))
        return _normalize_text(text)

    @cached_property
    def source_name(self) -> str:
        """The URL path without ids. The messages of one socket are told apart by their structure."""
        path = get_source_name(self.url)
        if self.kind == "http":
            return path
        if isinstance(self.parsed, dict):
            message_type = next((self.parsed[key] for key in ("type", "event") if key in self.parsed), "")
            return f"{path} message {message_type} {' '.join(sorted(self.parsed)[:6])}"[:200]
        return f"{path} message" + (" with a number" if re.search(r"\d", self.body or "") else "")


class ContextBuilder:
    """Keeps the data that each live document has received, which the probe hands over once."""

    def __init__(self) -> None:
        self._received: dict[Frame, list[ReceivedData]] = {}
        self._embedded: WeakKeyDictionary[Frame, str] = WeakKeyDictionary()

    def build_context(
        self, frame: Frame, facts: ContextData, inputs: Iterable[str], read_text: str | None = None
    ) -> tuple[PageContext, Provenance]:
        """`inputs` are the texts that recent actions typed or chose. `read_text` is what the action read, if any."""
        received = self._merge_received(frame, facts["data"]) if "data" in facts else []
        fields = [_build_field(field) for field in facts.get("fields", [])]
        prefilled = [field.value for field in fields if not field.edited and field.kind != "check"]
        context = PageContext(
            url=facts["url"],
            identifiers=facts["identifiers"],
            is_complete="lines" in facts,
            in_row=facts.get("in_row", False),
            in_dialog=facts.get("in_dialog", False),
            fields=fields,
            lines=[TextLine(**line) for line in facts.get("lines", [])],
            list_state=_build_list_state(list_data) if (list_data := facts.get("list_state")) else None,
            sources=_list_sources(received, prefilled if read_text is None else _split_read_text(read_text)),
            records={text: record for text in inputs if (record := _find_record(received, text))},
        )
        if (embedded := facts.get("embedded")) is not None:
            self._embedded[frame] = embedded
        tokens = {content for name, content in facts.get("meta_tags", []) if lexicon.FORM_TOKEN_NAME.search(name)}
        provenance = Provenance(
            tokens=tokens | {field.value for field in fields if field.volatility == "token"},
            site_texts=[facts["url"], self._embedded.get(frame, ""), *(data.body or "" for data in received)],
            resources={urlsplit(data.url).path: data.body for data in received if data.body},
        )
        provenance.site_texts += [*facts["identifiers"].values(), *(field.value for field in fields)]
        return context, provenance

    def list_sources(self, frame: Frame, new_data: list[ReceivedRecord]) -> list[DataSource]:
        return _list_sources(self._merge_received(frame, new_data), [])

    def _merge_received(self, frame: Frame, new_data: list[ReceivedRecord]) -> list[ReceivedData]:
        self._received = {
            source_frame: data
            for source_frame, data in self._received.items()
            if source_frame.is_alive and not source_frame.tab.is_closed
        }
        merged = [*self._received.get(frame, []), *(ReceivedData(**data) for data in new_data)]
        latest = {(data.source_name, data.url, data.body and data.body[:200]): data for data in reversed(merged)}
        responses = [data for data in latest.values() if data.kind == "http"][:MAX_RESPONSE_COUNT]
        messages = list({data.source_name: data for data in merged if data.kind != "http"}.values())
        self._received[frame] = [*reversed(responses), *messages[-MAX_RESPONSE_COUNT:]]
        return self._received[frame]


def get_source_name(url: str) -> str:
    return "/".join("*" if is_id(segment) else segment for segment in urlsplit(url).path.split("/"))


def _build_field(facts: dict[str, Any]) -> FieldState:
    field = FieldState.model_validate(facts | {"value": limit_value(facts["value"] or "")})
    field.submitted = [limit_value(value) for value in field.submitted]
    if field.hidden and lexicon.FORM_TOKEN_NAME.search(field.name):
        field.volatility = "token"
    elif is_current_time(field.value):
        field.volatility = "timestamp"
    return field


def _normalize_text(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _split_read_text(text: str) -> list[str]:
    """A page formats what it receives, so the numbers in `text` are also sought without their separators."""
    numbers = [reading for token in re.findall(r"\d[\d.,]*\d|\d", text[:2000]) for reading in parse_numbers(token)]
    return [*re.split(r"\n| \| |: ", text[:2000])[:20], *(f"{number.normalize():f}" for number in numbers[:10])]


def _list_sources(received: Sequence[ReceivedData], displayed_values: Sequence[str]) -> list[DataSource]:
    values = [text for value in displayed_values[:60] if len(text := _normalize_text(value)) > 1] if received else []
    sources: dict[str, DataSource] = {}
    for data in received:
        source = sources.setdefault(data.source_name, DataSource(name=data.source_name))
        source.succeeded = 200 <= data.status < 400 and not (
            data.body and response_errors.reports_error(data.body[:5000])
        )
        source.supplies_value |= source.succeeded and any(value in data.search_text for value in values)
    return list(sources.values())


def _find_record(received: Sequence[ReceivedData], text: str) -> dict[str, str]:
    """Return the scalar fields of the JSON object that holds `text`, from the latest response that has just one."""
    for data in reversed(received):
        if data.body and data.body[:1] in "{[" and len(text) > 1 and _normalize_text(text) in data.search_text:
            matches = [record for record in _walk_objects(data.parsed) if text in record.values()]
            if len(matches) == 1:
                return dict(list(flatten_json(matches[0]))[:MAX_RECORD_FIELD_COUNT])
    return {}


def _walk_objects(data: Any) -> Iterator[dict[str, Any]]:
    stack = [data]
    while stack:
        if isinstance(node := stack.pop(), dict):
            yield node
            stack += node.values()
        elif isinstance(node, list):
            stack += node


def _build_list_state(facts: ListData) -> ListState:
    controls, rows = facts["controls"], facts["rows"]
    page_position = lexicon.PAGE_POSITION_TEXT.search(facts["text"])
    item_range = re.search(r"(\d{1,9}) ?(?:[-–]|to) ?(\d{1,9}) [^\W\d]{1,4} (\d{1,9})", facts["text"].replace(",", ""))
    page_numbers = {int(control["label"]) for control in controls if re.fullmatch(r"\d{1,6}", control["label"])}
    current, last = map(int, page_position.groups()) if page_position else (None, None)
    has_next = any(control["rel"] == "next" or lexicon.NEXT_PAGE_LABEL.search(control["label"]) for control in controls)
    has_previous = any(lexicon.PREVIOUS_PAGE_LABEL.search(control["label"]) for control in controls)
    if current and last:
        has_next, has_previous = current < last, current > 1
    elif item_range:
        has_next, has_previous = int(item_range[2]) < int(item_range[3]), int(item_range[1]) > 1
    elif 2 in page_numbers and not has_previous:
        has_next = True
    return ListState(
        sort_marks=facts["sort"],
        directions=[_find_direction(column) for column in zip(*rows, strict=False)],
        has_next_page=has_next,
        has_previous_page=has_previous,
        page_count=last or (max(page_numbers) if page_numbers & {1, 2} else None),
    )


def _find_direction(cells: Sequence[str]) -> str:
    """Return the order of a column of dates, numbers or numbered names, or of four or more texts."""
    dates = [parse_dates(cell) for cell in cells]
    numbers = [parse_numbers(cell) for cell in cells]
    keys: list[Any]
    if all(dates):
        keys = [min(readings) for readings in dates]
    elif all(numbers):
        keys = [min(readings) for readings in numbers]
    elif len({re.sub(r"\d+", "0", cell) for cell in cells}) == 1:
        keys = [[int(digits) for digits in re.findall(r"\d{1,18}", cell)] for cell in cells]
    else:
        keys = [cell.casefold() for cell in cells] if len(cells) >= 4 else []
    steps = {"ascending" if left < right else "descending" for left, right in pairwise(keys) if left != right}
    return steps.pop() if len(steps) == 1 else ""
