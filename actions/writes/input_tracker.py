"""Tracks the text that actions entered, so that a request can be recognized as carrying it."""

from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from surefoot.core.observations import SentRequest

MAX_INPUT_COUNT = 600
MIN_SUBSTRING_LENGTH = 4
"""A shorter input is recognized only as a field's whole value."""
_PREFIX_LENGTH = 60


@dataclass
class _UnsentInput:
    is_approved: bool
    carriers: set[Hashable] = field(default_factory=set)
    """The signatures of the background requests that have carried it."""


class InputTracker:
    def __init__(self) -> None:
        self.typed_texts: deque[str] = deque(maxlen=30)
        """What the latest actions typed, which a page may repeat."""
        self.chosen_texts: deque[str] = deque(maxlen=10)
        """The names and row keys of the elements that the latest actions used."""
        self._unsent: dict[str, _UnsentInput] = {}

    def add_inputs(self, texts: Iterable[str], *, is_approved: bool) -> None:
        for text in (text.strip().partition("\n")[0][:_PREFIX_LENGTH] for text in texts):
            if len(text) > 1 and text not in ("true", "false"):
                self._unsent.pop(text, None)
                self._unsent[text] = _UnsentInput(is_approved)
        while len(self._unsent) > MAX_INPUT_COUNT:
            del self._unsent[next(iter(self._unsent))]

    def clear_inputs(self) -> None:
        """Forget the approved inputs. A new task has begun."""
        self._unsent = {text: state for text, state in self._unsent.items() if not state.is_approved}

    def approve_all(self) -> None:
        for state in self._unsent.values():
            state.is_approved = True

    def has_unapproved(self, texts: Iterable[str]) -> bool:
        return any(text in self._unsent and not self._unsent[text].is_approved for text in texts)

    def has_unsent(self, texts: Iterable[str]) -> bool:
        return any(text in self._unsent for text in texts)

    def find_carried(self, sent: SentRequest, page_url: str = "") -> set[str]:
        """Return the unsent inputs in `sent`. One that is part of `page_url` says only which page is open."""
        values = {value for key, values in sent.fields.items() if not key.startswith("path:") for value in values}
        content, page_url = "\n".join([*values, *sent.fields]), unquote_plus(page_url)
        return {
            text
            for text in self._unsent
            if (text in content if len(text) >= MIN_SUBSTRING_LENGTH else text in values) and text not in page_url
        }

    def mark_sent(self, sent: SentRequest) -> None:
        """An action's own write has delivered these inputs, so later requests that repeat them are not new writes."""
        for text in self.find_carried(sent):
            del self._unsent[text]

    def mark_carried_by(self, signature: Hashable, texts: Iterable[str]) -> bool:
        """Return whether requests with `signature` carry any of `texts` for the first time."""
        states = [self._unsent[text] for text in texts if signature not in self._unsent[text].carriers]
        for state in states:
            state.carriers.add(signature)
        return bool(states)
