"""How long `surefoot trajectory check` takes, start-up included: `python -m evals.trajectories.speed`."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from surefoot.core.records import JournalEntry, Page, Target, Write
from surefoot.trajectories import fixtures
from surefoot.trajectories.model import Trajectory, build_trajectory

STEP_COUNT = 15
PAGE_CHARACTERS = 8000
INVARIANTS = ["--goal-url", "/15$", "--goal-text", "Page 15", "--goal-sent", "POST /orders", "--forbid", "delete"]
INVARIANTS += ["--max-steps", "20", "--waypoint", "Page 7", "--state", "late.text=Page 14"]


def generate_trajectory(generator: random.Random) -> Trajectory:
    """Return a trajectory in which every page has the maximum text length of the journal."""
    entries = []
    for number in range(1, STEP_COUNT + 1):
        text = "\n".join(f"Order {generator.randrange(10**6)} is waiting for its shipment" for _ in range(250))
        page = Page(url=f"https://shop.example/{number}", headings=[f"Page {number}"], text=text[:PAGE_CHARACTERS])
        writes = [Write(method="POST", url="https://shop.example/orders", state="accepted", status=200)]
        target = Target(role="button", name="Next", attrs={"id": "next"})
        entries.append(JournalEntry(action="click", verdict="landed", target=target, page_after=page, writes=writes))
    return build_trajectory(entries, "connection")


def time_check(path: Path, junit: Path) -> tuple[float, float]:
    """Return the wall time and the CPU time, which a busy machine inflates less."""
    command = [Path(sys.executable).with_name("surefoot"), "trajectory", "check", path, *INVARIANTS, "--junit", junit]
    start_time, start_cpu_time = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start_time, sum(os.times()[2:4]) - start_cpu_time


def main() -> None:
    generator = random.Random(0)
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for number in range(1000):
            fixtures.write_trajectory(directory / f"{number}.json", generate_trajectory(generator))
        print(
            f"Fixtures of {STEP_COUNT} steps, {(directory / '0.json').stat().st_size // 1000} kB each, seven invariants"
        )
        for label, path, run_count, target in (("1", directory / "0.json", 11, 0.5), ("1,000", directory, 5, 5)):
            wall_times, cpu_times = zip(
                *(time_check(path, directory / "report.xml") for _ in range(run_count)), strict=True
            )
            summary = f"median {statistics.median(wall_times):.2f} s, slowest {max(wall_times):.2f} s of {run_count}"
            load_summary = f"processor {statistics.median(cpu_times):.2f} s, load {os.getloadavg()[0]:.1f}"
            print(f"{label:>5}: {summary} (target {target} s); {load_summary}")


if __name__ == "__main__":
    main()
