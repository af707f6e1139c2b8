"""What the guard needs to know of a run, for the requests that no single step's `WritePolicy` covers."""

from collections.abc import Callable
from typing import Protocol

from surefoot.core.observations import SentRequest
from surefoot.core.records import Write


class RunPolicy(Protocol):
    is_active: bool
    """False once the run has ended."""

    def is_recorded(self, write: Write) -> bool:
        """Whether a step was recorded with a write of this method and URL."""

    def is_queued(self, write: Write) -> bool:
        """Whether a step's recorded write was delivered by a loop of the page."""

    def is_autosave(self, write: Write) -> bool:
        """Whether the recording showed such a write to save only a draft or the page's state."""

    def is_sent_on_load(self, write: Write) -> bool:
        """Whether a step's recorded write was sent by the page that the step opened."""

    def is_known_background(self, write: Write) -> bool:
        """Whether a page sent such a request by itself during the recording."""

    def is_new_read(self, url: str) -> bool:
        """Whether the baseline exists, and no page in it fetched data from the path of `url`."""

    def is_new_background(self, write: Write) -> bool:
        """Whether the latest step has a baseline, and no page sent such a request by itself during the recording."""

    def allows_background(self, write: Write) -> bool:
        """Whether the page may send `write`, which has no unapproved input, by itself. If not, it is reported.

        Its `trigger` is `queue` if it carries input, and `load` if the page is loading.
        """

    def accepts_autosave(self, write: Write, sent: SentRequest) -> bool:
        """Whether the recording or the run's values explain the content `sent`. If not, `write` is reported."""

    def add_dropped_write(self, write: Write) -> None:
        """Report a write that the page attempted by itself."""

    def add_dropped_autosave(self, write: Write, is_input_unsent: Callable[[], bool]) -> None:
        """Report such a write with input, which is lost if `is_input_unsent` still holds after the commits."""

    def on_user_input(self) -> None:
        """The user has clicked or typed in the window."""

    def on_user_write(self, write: Write) -> None:
        """The page is sending `write` while the user has control."""
