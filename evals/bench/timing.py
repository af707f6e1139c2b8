"""Times contenders in rotation, and prints medians with their interquartile range."""

import statistics
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

TimedRound = Callable[[int], Awaitable[float]]
"""Receives the round's number, and returns the measured value."""
SUREFOOT_LABEL = "surefoot"
BASELINE_LABEL = "floor"


@dataclass
class Timer:
    ms: float = 0


@contextmanager
def measure_time() -> Iterator[Timer]:
    timer, start_time = Timer(), time.perf_counter()
    yield timer
    timer.ms = (time.perf_counter() - start_time) * 1000


async def run_interleaved(
    rounds: Mapping[str, TimedRound], round_count: int, warm_up_count: int = 1
) -> dict[str, list[float]]:
    """Return the samples by contender. The order of the contenders rotates with each round."""
    samples: dict[str, list[float]] = {name: [] for name in rounds}
    for number in range(warm_up_count + round_count):
        names = list(rounds)
        for name in names[number % len(names) :] + names[: number % len(names)]:
            samples[name].append(await rounds[name](number))
    return {name: values[warm_up_count:] for name, values in samples.items()}


def format_spread(samples: list[float]) -> str:
    """Return the median and the interquartile range."""
    if len(samples) < 2:
        return f"{samples[0]:,.0f}"
    low, median, high = statistics.quantiles(samples, n=4, method="inclusive")
    digits = 1 if median < 100 else 0
    return f"{median:,.{digits}f} ({low:,.{digits}f}-{high:,.{digits}f})"


def print_comparison(
    measure: str, samples: Mapping[str, list[float]], target: float, reference_name: str = "", unit: str = "ms"
) -> None:
    """Print the samples and Surefoot's ratio to `reference_name`, or else to the best peer."""
    medians = {name: statistics.median(values) for name, values in samples.items()}
    reference_name = reference_name or min(
        (name for name in medians if name not in (SUREFOOT_LABEL, BASELINE_LABEL)), key=medians.__getitem__
    )
    ratio = medians[SUREFOOT_LABEL] / medians[reference_name]
    print(f"{measure}: {ratio:.2f}x {reference_name}, target {target:g}x{'' if ratio <= target else ', MISSED'}")
    for name, values in samples.items():
        ratio_note = "" if name == SUREFOOT_LABEL else f", ours {medians[SUREFOOT_LABEL] / medians[name]:.2f}x"
        if name == BASELINE_LABEL:
            ratio_note += f", {medians[name] / medians[reference_name]:.2f}x {reference_name}"
        print(f"  {name:<22}{format_spread(values)} {unit}{ratio_note}", flush=True)
