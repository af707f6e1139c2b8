"""Import of Messages API logs and OpenTelemetry traces as trajectories."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.trajectories import fixtures
from surefoot.trajectories.invariants import Invariants, State
from surefoot.trajectories.results import check_files
from tests.kit.properties import seeded

FORM_SNAPSHOT = """- Page URL: https://shop.example/login
- heading "Sign in" [level=1] [ref=e1]
- textbox "Password" [ref=e2]
- button "Delete account" [disabled] [ref=e3]"""
CALLS = [
    ("browser_navigate", {"url": "https://shop.example/"}, "ok", False),
    ("browser_snapshot", {}, FORM_SNAPSHOT, False),
    ("browser_type", {"ref": "e2", "text": 'hun"ter2'}, "await fill('hun\"ter2')", False),
    ("browser_click", {"ref": "e3"}, "Timed out", True),
    ("book", {"to": "ann@mail.example"}, json.dumps({"url": "https://shop.example/done", "note": "Booked"}), False),
]


def build_conversation(calls=CALLS):
    messages = [{"role": "user", "content": "Book it"}]
    for index, (tool, arguments, result, is_error) in enumerate(calls):
        tool_use = {"type": "tool_use", "id": f"toolu_{index}", "name": tool, "input": arguments}
        tool_result = {"type": "tool_result", "tool_use_id": tool_use["id"], "content": result, "is_error": is_error}
        messages += [{"role": "assistant", "content": [tool_use]}, {"role": "user", "content": [tool_result]}]
    return messages


def encode_any_value(value):
    if isinstance(value, dict):
        return {
            "kvlistValue": {"values": [{"key": key, "value": encode_any_value(item)} for key, item in value.items()]}
        }
    return {"stringValue": value}


def build_span(index, attributes, trace="AB", **extra_fields):
    pairs = encode_any_value(attributes)["kvlistValue"]["values"]
    return {
        "traceId": trace,
        "spanId": f"{index:x}",
        "startTimeUnixNano": str(index),
        "attributes": pairs,
        **extra_fields,
    }


def build_tool_spans(encode=json.dumps, trace="AB"):
    return [
        build_span(
            index,
            {
                "gen_ai.operation.name": "execute_tool",
                "gen_ai.tool.name": tool,
                "gen_ai.tool.call.arguments": encode(arguments),
                "gen_ai.tool.call.result": result,
            },
            trace,
            status={"code": 2, "message": result} if is_error else {},
        )
        for index, (tool, arguments, result, is_error) in enumerate(CALLS, 8)
    ]


def build_export(spans):
    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"scope": {"name": "agent"}, "spans": spans}]}]}


def build_chat_span():
    parts = [
        part
        for index, (tool, arguments, result, _) in enumerate(CALLS)
        for part in (
            {"type": "tool_call", "id": f"c{index}", "name": tool, "arguments": arguments},
            {"type": "tool_call_response", "id": f"c{index}", "response": result},
        )
    ]
    return build_span(1, {"gen_ai.operation.name": "chat", "gen_ai.input.messages": json.dumps([{"parts": parts}])})


def build_nested_spans():
    inner = [
        parent | {"spanId": f"in{parent['spanId']}", "parentSpanId": parent["spanId"]} for parent in build_tool_spans()
    ]
    return build_tool_spans() + inner


@pytest.fixture
def write_trace(tmp_path):
    def write_documents(*documents):
        path = tmp_path / "trace.json"
        path.write_text("\n".join(map(json.dumps, documents)))
        return path

    return write_documents


TRACES = {
    "messages": [build_conversation()],
    "request": [{"model": "m", "messages": build_conversation()}],
    "message lines": build_conversation(),
    "request log": [{"messages": build_conversation()[:end]} for end in range(1, 12, 2)],
    "spans out of order": [build_export(build_tool_spans()[::-1])],
    "structured attributes": [build_export(build_tool_spans(encode=dict))],
    "batches, one twice": [build_export(build_tool_spans()[:3]), build_export(build_tool_spans()[2:])],
    "chat span": [build_export([build_chat_span()])],
    "chat and tool spans": [build_export([build_chat_span(), *build_tool_spans()])],
    "spans inside spans": [build_export(build_nested_spans())],
}


@pytest.mark.parametrize("name", TRACES)
def test_trace_is_imported_as_unverified_steps(write_trace, name):
    path = write_trace(*TRACES[name])
    trajectory = fixtures.read_trajectory(path)
    assert [step.action for step in trajectory.steps] == ["browser_navigate", "browser_type", "browser_click", "book"]
    assert {step.verdict for step in trajectory.steps} == {"unverified"}
    assert "ter2" not in trajectory.model_dump_json()
    assert "ann@" not in trajectory.model_dump_json()

    def check_trace(**invariants):
        (result,) = check_files([path], Invariants(**invariants))
        return result

    passing_result = check_trace(
        goal_url="/done", goal_text="Booked", max_steps=4, waypoints=["Sign in", "/login"], forbid="refund"
    )
    assert str(passing_result).startswith("holds") and "unverified" in str(passing_result)
    assert "attempted at step 3" in str(check_trace(forbid="click.*Delete account"))
    assert "does not show writes" in str(check_trace(goal_sent="POST"))
    assert check_trace(waypoints=State("clicked", did="click")).has_passed is (
        name == "chat span"
    )  # It has no error flags.


def test_browser_toolset_and_connector_blocks_are_imported(write_trace):
    state = {"type": "browser_state", "tabs": [{"tab_id": "1", "title": "", "url": "http://a.test/2", "active": True}]}
    image_block = {"type": "image", "source": {"type": "base64", "data": "PICTURE"}}
    calls = [
        ("read_page", {}, 'textbox "Password" [ref_7]', False),
        ("left_click", {"target": {"type": "ref", "ref": "ref_7"}}, [image_block, state], False),
        ("type", {"text": "hunter2"}, "ok", False),
        ("computer", {"action": "screenshot"}, [image_block], False),
    ]
    connector = {"role": "assistant", "content": [{"type": "mcp_tool_use", "id": "m", "name": "pay", "input": {}}]}
    trajectory = fixtures.read_trajectory(write_trace([*build_conversation(calls), connector]))
    assert [step.action for step in trajectory.steps] == ["left_click", "type", "pay"]
    assert (trajectory.steps[0].target.name, trajectory.last_page.url) == ("Password", "http://a.test/2")
    assert not any(word in trajectory.model_dump_json() for word in ("PICTURE", "hunter2"))


def test_each_trace_in_export_is_checked_separately(write_trace):
    path = write_trace(build_export(build_tool_spans() + build_tool_spans(trace="CD")[:1]))
    results = list(check_files([path], Invariants(goal_url="/done")))
    assert [(result.name[-3:], result.has_passed) for result in results] == [("#ab", True), ("#cd", False)]
    assert len(fixtures.read_trajectory(path, "CD").steps) == 1
    with pytest.raises(SurefootError, match="--trace"):
        fixtures.read_trajectory(path)


@pytest.mark.parametrize(
    "trace", [build_conversation(CALLS[1:2]), build_export([build_span(1, {"http.method": "GET"})]), {}, [], 3]
)
def test_trace_without_actions_is_rejected(write_trace, trace):
    with pytest.raises(SurefootError, match="no steps|not a fixture"):
        fixtures.read_trajectory(write_trace(trace))


TRACE_KEYS = st.sampled_from(
    [
        "type",
        "text",
        "tabs",
        "browser_state",
        "active",
        "url",
        "ref",
        "target",
        "action",
        "password",
        "content",
        "steps",
        "format",
        "resourceSpans",
    ]
)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TRACE_KEYS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRACE_KEYS, inner, max_size=3),
    max_leaves=8,
)


@seeded
@given(JSON_VALUES, JSON_VALUES)
def test_arbitrary_json_is_imported_or_rejected_without_crash(tmp_path_factory, arguments, result):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps(build_conversation([("tool", arguments, result, False)])))
    assert len(fixtures.read_trajectory(path).steps) == 1
    path.write_text(json.dumps(arguments))
    with pytest.raises(SurefootError):
        fixtures.read_trajectory(path)
