"""Counts verdicts against the ground truth."""

from dataclasses import dataclass, field
from statistics import median, quantiles

from evals.tasks.driver import ActionCall, Driver
from tests.kit import Agent, Reply

MAX_REPLY_LENGTH = 16_000
MAX_FALSE_ALARM_RATE = 0.02


class RecordingDriver(Driver):
    """Records each reply and continues whatever its verdict, so that the ground truth can contradict it."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self.replies: list[Reply] = []

    async def run_action(self, call: ActionCall, *, is_commit: bool = False) -> Reply:
        self.replies.append(await call())
        return self.replies[-1]


@dataclass
class VerdictStatistics:
    name_filters: list[str]
    prints_replies: bool
    successful_replies: list[Reply] = field(default_factory=list)
    """The replies to actions that actually succeeded."""
    failed_replies: list[Reply] = field(default_factory=list)
    """The replies to actions that actually failed."""
    misses: list[str] = field(default_factory=list)
    max_reply_length: int = 0

    def is_selected(self, name: str) -> bool:
        return not self.name_filters or any(part in name for part in self.name_filters)

    def record_task(self, name: str, replies: list[Reply], is_done: bool) -> None:
        """Record a task's replies.

        If it is done, every action succeeded; if not, and all landed, one is a false success.
        """
        if is_done:
            self.successful_replies += replies
        alarm_replies = [reply for reply in replies if reply.status != "landed"]
        if not is_done:
            self.failed_replies += alarm_replies[:1] or replies[-1:]
            self.record_miss(f"{name} was not done")
        for reply in alarm_replies:
            print(f"{name}: {'false alarm' if is_done else 'alarm'}: {reply.text[:300]}")

    def record_miss(self, description: str) -> None:
        self.misses.append(description)
        print(f"missed: {description}")

    async def finish_run(self, agent: Agent) -> None:
        for tool, arguments, reply in agent.transcript:
            self.max_reply_length = max(self.max_reply_length, len(reply.text))
            if self.prints_replies and tool != "snapshot":
                print(f"> {tool} {arguments} ({reply.seconds:.2f} s)\n{reply.text}")
        await agent.reset()

    def print_report(self) -> bool:
        false_alarm_count = sum(reply.status != "landed" for reply in self.successful_replies)
        false_success_count = sum(reply.status == "landed" for reply in self.failed_replies)
        if len(self.successful_replies) > 1:
            times = [reply.seconds * 1000 for reply in self.successful_replies]
            print(
                f"false alarms: {false_alarm_count} of {len(times)} actions that worked "
                f"({false_alarm_count / len(times):.1%})"
            )
            print(f"their time: median {median(times):.0f} ms, 9 in 10 within {quantiles(times, n=10)[-1]:.0f} ms")
        if self.failed_replies:
            print(f"false successes: {false_success_count} of {len(self.failed_replies)} actions that failed")
        print(f"longest reply: {self.max_reply_length:,} characters")
        is_alarm_rate_met = false_alarm_count <= MAX_FALSE_ALARM_RATE * len(self.successful_replies)
        return (
            is_alarm_rate_met
            and not false_success_count
            and not self.misses
            and self.max_reply_length <= MAX_REPLY_LENGTH
        )
