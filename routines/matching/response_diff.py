"""Compares the responses to a commit's requests and socket messages with the recorded ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from surefoot.core import lexicon
from surefoot.core.observations import Observation, SentRequest
from surefoot.core.records import Write
from surefoot.core.text import quote
from surefoot.routines.matching import page_match
from surefoot.routines.matching.request_diff import carries_input
from surefoot.routines.matching.substitution import ValueMatcher
from surefoot.routines.matching.wording import Wording
from surefoot.routines.schema.routine import WritePattern

MAX_ENVELOPE_FIELD_COUNT = 4
"""A larger response is a record, of which only the result fields are compared."""


def pair_requests(old: Sequence[SentRequest], new: SentRequest, writes: Sequence[WritePattern]) -> list[SentRequest]:
    """Return the recorded requests that match the same one of the step's `writes` as `new`, with the closest path."""

    def matches_pattern(pattern: WritePattern, sent: SentRequest) -> bool:
        return page_match.matches_write(pattern, Write(method=sent.method, url=sent.url, operation=sent.operation), {})

    def count_equal_segments(sent: SentRequest) -> int:
        return sum(key.startswith("path:") and values == new.fields.get(key) for key, values in sent.fields.items())

    patterns = [pattern for pattern in writes if matches_pattern(pattern, new)]
    candidates = [sent for sent in old if any(matches_pattern(pattern, sent) for pattern in patterns)]
    best_count = max(map(count_equal_segments, candidates), default=0)
    return [sent for sent in candidates if count_equal_segments(sent) == best_count]


@dataclass(frozen=True, kw_only=True)
class ResponseComparison:
    recorded: Observation
    current: Observation
    matcher: ValueMatcher
    wording: Wording
    writes: Sequence[WritePattern]
    shows_record: bool
    """Whether parameters chose an existing record, whose own values may come back."""

    def find_mismatch(self) -> str:
        """Return how a response differs from the recorded one, or "" if none does."""
        if lost_input := self._find_input_lost_on_socket():
            return f"its socket message did not hold {quote(lost_input, 80)}"
        for sent in self.current.requests:
            recorded_requests = pair_requests(self.recorded.requests, sent, self.writes)
            mismatches = [self._compare_exchanges(old, sent) for old in recorded_requests]
            if mismatches and all(mismatches):
                return mismatches[0]
        return ""

    def shows_success(self) -> bool:
        """Whether a response with an id or a true flag has recurred."""
        return any(
            _has_sign_of_success(old.response) and not self._compare_exchanges(old, sent)
            for sent in self.current.requests
            for old in pair_requests(self.recorded.requests, sent, self.writes)[:1]
        )

    def _find_input_lost_on_socket(self) -> str:
        old_messages, new_messages = (
            [sent for sent in observation.requests if sent.method == "WS"]
            for observation in (self.recorded, self.current)
        )
        for pair in self.matcher.inputs if new_messages else ():
            was_sent = pair.is_distinctive and any(carries_input(sent, pair.old) for sent in old_messages)
            if was_sent and pair.new and not any(carries_input(sent, pair.new) for sent in new_messages):
                return pair.new
        return ""

    def _compare_exchanges(self, old: SentRequest, new: SentRequest) -> str:
        if new.method == "WS":
            # Unrelated messages arrive among the replies, so one pair that agrees is enough.
            mismatches = [self._compare_bodies(first, second, new) for first in old.replies for second in new.replies]
            return mismatches[0] if mismatches and all(mismatches) else ""
        if not (old.status and new.status):
            return ""
        if _get_status_class(old.status) != _get_status_class(new.status):
            return f"{new.method} was answered {new.status}, and {old.status} when recorded"
        if new.method == "GET" and not new.response:
            return ""  # the interceptor does not read a streamed response to a GET
        return self._compare_bodies(old.response, new.response, new)

    def _compare_bodies(self, old: Mapping[str, str], new: Mapping[str, str], sent: SentRequest) -> str:
        old_names, new_names = ({key.partition(".")[0] for key in body if "[" not in key} for body in (old, new))
        if "" not in old_names and 2 * len(old_names - new_names) > len(old_names):
            return f"the response to {sent.method} lacks {quote(', '.join(sorted(old_names - new_names)), 100)}"
        is_envelope = len(old) <= MAX_ENVELOPE_FIELD_COUNT
        for key, old_value in old.items():
            is_data = _has_sign_of_success(old) and not _is_flag_or_number(old_value) and key not in ("type", "event")
            is_compared = self._is_result_field(key, old_value) or (is_envelope and not is_data)
            is_id_lost = is_envelope and lexicon.IDENTIFIER_NAME.search(key) and old_value and not new.get(key)
            if is_id_lost or (is_compared and self._is_other_result(key, old_value, new.get(key), sent)):
                new_text = quote(new.get(key, ""), 200)
                return f"the response {f'has {key} = ' if key else 'is '}{new_text}, and not {quote(old_value, 200)}"
        return ""

    def _is_result_field(self, key: str, recorded_value: str) -> bool:
        """Whether the field reports the result: a status, a code of success, or a flag."""
        if key == "code":
            return recorded_value.lower() in ("0", "200", "ok")
        is_flag = recorded_value == "true" and "." not in key and not self.shows_record
        return is_flag or bool(lexicon.STATUS_FIELD_NAME.search(key))

    def _is_other_result(self, key: str, old: str, new: str | None, sent: SentRequest) -> bool:
        if new is None or not old or (lexicon.IDENTIFIER_NAME.search(key) and not key.endswith("code")):
            return False
        if self.matcher.matches(old, new) or [new] in sent.fields.values():
            return False
        is_status = bool(lexicon.STATUS_FIELD_NAME.search(key) or key == "code")
        if old.lstrip("-").isdecimal():
            return is_status or new in ("0", "-1")
        if self.shows_record and (_is_saved_record(sent) or "[" in key):
            return is_status and bool(lexicon.JOB_FAILED_STATUS.fullmatch(new))
        is_word = old.isalpha() and (
            old.islower() or (old.isupper() and len(old) < 5) or not key or (is_status and old.istitle())
        )
        return (is_word or " " in old or not old.isascii()) and not self.wording.is_same(old, new)


def _has_sign_of_success(body: Mapping[str, str]) -> bool:
    return any(value == "true" or (value and lexicon.IDENTIFIER_NAME.search(key)) for key, value in body.items())


def _is_flag_or_number(value: str) -> bool:
    return value in ("true", "false") or value.isdecimal()


def _is_saved_record(sent: SentRequest) -> bool:
    """Whether the response to `sent` has an id, and repeats a value that was sent."""
    has_id = any(lexicon.IDENTIFIER_NAME.search(key) for key in sent.response)
    body_values = [values for key, values in sent.fields.items() if key.startswith("body:")]
    return has_id and any([value] in body_values for value in sent.response.values())


def _get_status_class(status: int) -> int:
    """A 202 says less than any other 2xx."""
    return status if status == 202 else status // 100
