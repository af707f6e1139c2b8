"""Batches at scale, through `surefoot run --rows`: python -m evals.batches [memory] [workers] [expenses]

Ground truth is what the site saved. The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import json
import os
import statistics
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from evals.apps.process import create_temp_directory
from tests import kit
from tests.kit.agent import build_server_environment
from tests.kit.batch_apps import EXPENSE_KINDS, ExpensesApp, TicketsApp, write_title_rows
from tests.kit.command import SUREFOOT_COMMAND

MAX_MEMORY_GROWTH = 0.1
MIN_SPEEDUP = 3
RESPONSE_DELAY = 0.3


async def run_batch(
    home: Path, *options: object, on_row: Callable[[int, int], None] = lambda *_: None
) -> dict[str, Any]:
    """Return the command's JSON result. `on_row` receives the process id and the number of finished rows."""
    process = await asyncio.create_subprocess_exec(
        *(*SUREFOOT_COMMAND, "run", *map(str, options), "--yes", "--headless", "--json"),
        env=build_server_environment(home),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    assert process.stdout and process.stderr
    stdout_task, finished_count = asyncio.create_task(process.stdout.read()), 0
    async for line in process.stderr:
        if line.startswith(b"["):
            finished_count += 1
            on_row(process.pid, finished_count)
    await process.wait()
    return dict(json.loads(await stdout_task))


def measure_memory_mb(pid: int) -> tuple[float, float]:
    """Return the resident size of the command, and of its driver and browser. Other browsers do not affect it."""
    command, sizes = psutil.Process(pid), []
    for process in [command, *command.children(recursive=True)]:
        with suppress(psutil.Error):
            sizes.append(process.memory_info().rss / 1e6)
    return sizes[0], sum(sizes[1:])


def verify_saved_once(saved: Sequence[object], expected: Sequence[object]) -> bool:
    lost_count = (Counter(expected) - Counter(saved)).total()
    duplicate_count = (Counter(saved) - Counter(expected)).total()
    print(f"  {len(expected):,} rows, {lost_count} lost, {duplicate_count} doubled")
    return not (lost_count or duplicate_count)


async def measure_memory_growth(site: kit.Site, home: Path, row_count: int = 1000) -> bool:
    """Compare memory in the second and the last fifth of the batch. The first fifth fills caches."""
    tickets, names, samples = TicketsApp(site), [f"row {number}" for number in range(row_count)], []
    async with kit.start_agent(home) as agent:
        await tickets.record_routine(agent)

    def on_row(pid: int, finished_count: int) -> None:
        if finished_count % max(row_count // 100, 1) == 0 and finished_count < row_count:
            samples.append(measure_memory_mb(pid))

    result = await run_batch(home, tickets.name, "--rows", write_title_rows(home / "rows.csv", names), on_row=on_row)
    samples_per_fifth = len(samples) // 5
    parts = [samples[index * samples_per_fifth : (index + 1) * samples_per_fifth] for index in range(5)]
    medians_by_fifth = [[statistics.median(sample[column] for sample in part) for part in parts] for column in (0, 1)]
    for title, sizes in zip(("surefoot", "driver and browser"), medians_by_fifth, strict=True):
        print(f"  {title}, MB in each fifth: {', '.join(f'{size:.0f}' for size in sizes)}")
    growth = sum(sizes[4] for sizes in medians_by_fifth) / sum(sizes[1] for sizes in medians_by_fifth) - 1
    print(f"  growth {growth:+.1%} (target: under {MAX_MEMORY_GROWTH:.0%}), {result['seconds']:.0f} s")
    return verify_saved_once(tickets.saved, names) and growth < MAX_MEMORY_GROWTH


async def measure_worker_speedup(site: kit.Site, home: Path, row_count: int = 120) -> bool:
    """The time includes starting the browsers, and the first row, which runs alone."""
    tickets, seconds, is_complete = TicketsApp(site, RESPONSE_DELAY), {}, True
    async with kit.start_agent(home) as agent:
        await tickets.record_routine(agent)
    for worker_count in (1, 4):
        tickets.reset()
        names = [f"row {row} of {worker_count}" for row in range(row_count)]
        file = write_title_rows(home / f"rows-{worker_count}.csv", names)
        seconds[worker_count] = (await run_batch(home, tickets.name, "--rows", file, "--workers", worker_count))[
            "seconds"
        ]
        print(f"  --workers {worker_count}: {seconds[worker_count]:.1f} s")
        is_complete &= verify_saved_once(tickets.saved, names)
    print(f"  {seconds[1] / seconds[4]:.2f}x (target: {MIN_SPEEDUP}x)")
    return is_complete and seconds[1] / seconds[4] >= MIN_SPEEDUP


async def measure_expense_batch(site: kit.Site, home: Path, row_count: int = 200) -> bool:
    """A form that posts back. One row was entered while recording, and one is refused until it is corrected."""
    form = ExpensesApp(site)
    kinds = [(category, kind) for category in EXPENSE_KINDS for kind in EXPENSE_KINDS[category]]
    expected = [(*kinds[number % 4], f"0{number:04}", f"{20 + number % 400}.50") for number in range(row_count)]
    async with kit.start_agent(home) as agent:
        name = (await form.record_routine(agent, expected[row_count // 4])).name
    for amount in ("2450", expected[-2][3]):
        lines = [
            ("Category", "Kind", "Cost centre", "Amount"),
            *expected[:-2],
            (*expected[-2][:3], amount),
            expected[-1],
        ]
        (file := home / "expenses.csv").write_text("\n".join(map(";".join, lines)))
        result = await run_batch(home, name, "--rows", file, "--repeats", "skip")
        print(f"  {dict(Counter(row['outcome'] for row in result['rows']))} in {result['seconds']:.0f} s")
    return verify_saved_once(form.saved, expected)


async def main() -> int:
    measures = {"memory": measure_memory_growth, "workers": measure_worker_speedup, "expenses": measure_expense_batch}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(measures)}; default: all")
    parser.add_argument("--rows", type=int, help="fewer rows, for a quick look")
    options, miss_count = parser.parse_args(), 0
    if set(options.parts) - measures.keys() or (options.rows or 10) < 10:
        parser.error(f"choose among {', '.join(measures)}, with at least 10 rows")
    for name in options.parts or measures:
        print(f"{name}, on {os.cpu_count()} cores with a load of {psutil.getloadavg()[0]:.1f}", flush=True)
        with kit.Site() as site, create_temp_directory("batches") as home:
            is_met = await measures[name](site, home, *([options.rows] if options.rows else []))
        print("  met" if is_met else "  MISSED", flush=True)
        if not is_met:
            miss_count += 1
    return 1 if miss_count else 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
