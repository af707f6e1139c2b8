"""Imports the traces of other tools. They contain only an agent's calls and their results, so no step is verified."""

from collections.abc import Callable, Sequence
from typing import Any

from surefoot.core.errors import SurefootError
from surefoot.trajectories.model import FORMAT_VERSION, Source, Trajectory
from surefoot.trajectories.redaction import redact_trajectory
from surefoot.trajectories.traces import messages, otlp
from surefoot.trajectories.traces.calls import StepBuilder, iter_texts

MAX_CALLS = 10_000
MAX_TEXT_LENGTH = 20_000_000


def parse_traces(
    documents: list[Any], patterns: Sequence[str], redact_secrets: Callable[[str], str]
) -> dict[str, Trajectory]:
    """Return redacted trajectories by trace id. The caller prefixes an error's message with the file name."""
    source: Source
    if otlp.is_otlp_export(documents[0]):
        source, calls_by_trace = "otlp", otlp.extract_calls(documents)
    elif message_calls := messages.extract_calls(documents):
        source, calls_by_trace = "anthropic", {"": message_calls}
    else:
        raise SurefootError(
            "is not a fixture, and contains no Anthropic tool_use blocks or OTLP resourceSpans. "
            "Make a fixture with `surefoot trajectory save`."
        )
    all_calls = [call for calls in calls_by_trace.values() for call in calls]
    if len(all_calls) > MAX_CALLS:
        raise SurefootError(f"has more than {MAX_CALLS:,} tool calls. Split it into one file per run.")
    if sum(len(text) for call in all_calls for text in iter_texts([call.arguments, call.result])) > MAX_TEXT_LENGTH:
        raise SurefootError(
            f"has more than {MAX_TEXT_LENGTH:,} characters of tool text. Split it into one file per run."
        )
    trajectories = {}
    for trace_id, calls in calls_by_trace.items():
        builder = StepBuilder()
        for call in calls:
            builder.add_call(call)
        trajectory = Trajectory(format=FORMAT_VERSION, source=source, steps=builder.steps)
        trajectories[trace_id] = redact_trajectory(trajectory, patterns, builder.passwords, redact_secrets)
    return trajectories
