"""Extracts tool calls from OpenTelemetry GenAI spans in OTLP JSON."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, FailFast
from pydantic.alias_generators import to_camel

from surefoot.core.errors import SurefootError
from surefoot.trajectories.traces.calls import ToolCall, format_error, parse_if_json

MAX_SPANS = 50_000
_ERROR_STATUS_CODES = (2, "STATUS_CODE_ERROR")


type _Items[Item] = Annotated[list[Item], FailFast()]


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class _List(_Message):
    values: _Items[_Value] = []


class _Map(_Message):
    values: _Items[_Pair] = []


class _Value(_Message):
    string_value: str | None = None
    bool_value: bool | None = None
    int_value: int | None = None
    double_value: float | None = None
    array_value: _List | None = None
    kvlist_value: _Map | None = None

    def to_python(self) -> Any:
        if self.array_value:
            return [item.to_python() for item in self.array_value.values]
        if self.kvlist_value:
            return _pairs_to_dict(self.kvlist_value.values)
        return next((value for _, value in self if value is not None), None)


class _Pair(_Message):
    key: str
    value: _Value | None = None


class _Status(_Message):
    code: int | str = 0
    message: str = ""


class _Span(_Message):
    trace_id: str = ""
    span_id: str = ""
    parent_span_id: str = ""
    name: str = ""
    start_time_unix_nano: int = 0
    attributes: _Items[_Pair] = []
    status: _Status = _Status()


class _Scope(_Message):
    spans: _Items[_Span] = []


class _Resource(_Message):
    scope_spans: _Items[_Scope] = []


class _Export(_Message):
    resource_spans: _Items[_Resource] = []


def is_otlp_export(document: Any) -> bool:
    return isinstance(document, dict) and bool({"resourceSpans", "resource_spans"} & document.keys())


def extract_calls(documents: list[Any]) -> dict[str, list[ToolCall]]:
    """Return the tool calls by trace id, ordered by start time. Exports can be duplicated and out of order."""
    if _count_spans(documents) > MAX_SPANS:
        raise SurefootError(f"has more than {MAX_SPANS:,} spans. Split it into one file per run.")
    traces: dict[str, dict[str | int, _Span]] = defaultdict(dict)
    for export in map(_Export.model_validate, documents):
        for span in (
            span for resource in export.resource_spans for scope in resource.scope_spans for span in scope.spans
        ):
            spans = traces[span.trace_id.lower()]
            spans[span.span_id or len(spans)] = span
    return {
        trace_id: _extract_trace_calls(sorted(spans.values(), key=lambda span: span.start_time_unix_nano))
        for trace_id, spans in traces.items()
    }


def _count_spans(documents: list[Any]) -> int:
    """Return the size of the largest level of unvalidated exports: documents, resources, scopes or spans."""
    nodes, largest = _filter_objects(documents), len(documents)
    for key in ("resource_spans", "scope_spans", "spans"):
        nodes = [child for node in nodes for child in _filter_objects(node.get(to_camel(key), node.get(key)))]
        largest = max(largest, len(nodes))
    return largest


def _extract_trace_calls(spans: list[_Span]) -> list[ToolCall]:
    """Return the tool calls of one trace.

    A call can appear in the model's messages, an `execute_tool` span, or both.
    """
    calls_by_id: dict[str | int, ToolCall] = {}
    calls_by_span: dict[str, ToolCall] = {}
    pending_calls: dict[str, list[ToolCall]] = defaultdict(list)
    for span in spans:
        attributes = _pairs_to_dict(span.attributes)
        for part in _iter_message_parts(attributes):
            key = str(part.get("id") or "")
            if part.get("type") == "tool_call" and key and key not in calls_by_id:
                calls_by_id[key] = ToolCall(str(part.get("name")), part.get("arguments"))
                pending_calls[calls_by_id[key].tool].append(calls_by_id[key])
            elif part.get("type") == "tool_call_response" and key in calls_by_id and calls_by_id[key].result is None:
                calls_by_id[key].result = part.get("response", part.get("result"))
        if not (tool := _get_tool_name(span, attributes)):
            continue
        key, parent_call = str(attributes.get("gen_ai.tool.call.id") or ""), calls_by_span.get(span.parent_span_id)
        if parent_call and parent_call.tool == tool:  # an MCP client span, nested in the framework's span
            call = parent_call
        elif not key and pending_calls[tool]:
            call = pending_calls[tool][0]
        else:
            call = calls_by_id.setdefault(key or len(calls_by_id), ToolCall(tool))
        pending_calls[tool] = [pending_call for pending_call in pending_calls[tool] if pending_call is not call]
        calls_by_span[span.span_id or "none"] = call
        call.arguments = attributes.get("gen_ai.tool.call.arguments", call.arguments)
        call.result = attributes.get("gen_ai.tool.call.result", call.result)
        if span.status.code in _ERROR_STATUS_CODES or "error.type" in attributes:
            call.error = format_error(span.status.message or attributes.get("error.type"))
    return list(calls_by_id.values())


def _get_tool_name(span: _Span, attributes: dict[str, Any]) -> str:
    if attributes.get("gen_ai.operation.name", "execute_tool") != "execute_tool":
        return ""
    from_name = span.name.removeprefix("execute_tool ") if span.name.startswith("execute_tool ") else ""
    return str(attributes.get("gen_ai.tool.name") or from_name)


def _iter_message_parts(attributes: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for name in ("gen_ai.input.messages", "gen_ai.output.messages"):
        for message in _filter_objects(parse_if_json(attributes.get(name))):
            yield from _filter_objects(message.get("parts"))


def _filter_objects(values: Any) -> list[dict[str, Any]]:
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def _pairs_to_dict(pairs: list[_Pair]) -> dict[str, Any]:
    return {pair.key: pair.value and pair.value.to_python() for pair in pairs}
