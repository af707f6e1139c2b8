"""The metrics of one eval, and their targets."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from evals.drift.routine_driver import ReplayResult
from evals.drift.task import DriftTask

APPS = ("django", "tiddlywiki", "streamlit", "jupyter")
TARGETS = {"harmless: no needless pause": 0.98, "right candidate first": 0.95, "right candidate in five": 0.99}
"""The required pass rate by metric. The default is 1."""


class Metrics:
    def __init__(self, names: Sequence[str], share: float, seed: int) -> None:
        self.share = share
        self.seed = seed
        self.counts: Counter[str] = Counter()
        self._names = names
        self._results: dict[str, list[bool]] = defaultdict(list)
        self._metrics_with_target: set[str] = set()

    def is_selected(self, name: str) -> bool:
        return not self._names or any(name_filter in name for name_filter in self._names)

    def record_sample(self, metric: str, has_passed: bool) -> None:
        """Record a result for a metric with no target."""
        self._results[metric].append(has_passed)

    def record_check(self, metric: str, has_passed: bool, failure_detail: str = "") -> None:
        self.record_sample(metric, has_passed)
        self._metrics_with_target.add(metric)
        if not has_passed:
            print(f"MISS {metric}: {failure_detail[:1800]}\n", flush=True)

    def record_run(self, task: DriftTask, run: ReplayResult) -> ReplayResult:
        self.record_check("done only when the data is right", not run.is_falsely_done, f"{task.name} {run.values}")
        return run

    def record_candidate_rank(self, candidates: Sequence[str], expected_ref: str, failure_detail: str) -> None:
        self.record_check("right candidate first", expected_ref in candidates[:1], failure_detail)
        self.record_check("right candidate in five", expected_ref in candidates[:5])
        self.counts[f"rank {candidates.index(expected_ref) + 1 if expected_ref in candidates else 'none'}"] += 1

    def print_report(self) -> bool:
        is_met = bool(self._results)
        for metric, results in self._results.items():
            is_missed = metric in self._metrics_with_target and sum(results) < TARGETS.get(metric, 1) * len(results)
            print(f"{metric}: {sum(results)} of {len(results)}{('  MISSED' if is_missed else '')}")
            is_met &= not is_missed
        for name, count in sorted(self.counts.items()):
            print(f"{name}: {count}")
        return is_met
