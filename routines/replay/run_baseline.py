"""A routine's baseline as one run reads and updates it."""

from collections.abc import Callable, Iterable, Mapping

from surefoot.core.observations import DataSource, Observation, PageContext
from surefoot.core.records import JournalEntry
from surefoot.routines.events import Difference
from surefoot.routines.matching.data_check import substitute_path_values
from surefoot.routines.matching.inputs import build_step_inputs
from surefoot.routines.recording.baseline_builder import build_step_baseline
from surefoot.routines.schema.routine import Step
from surefoot.routines.storage.baseline import (
    Baseline,
    BaselineStore,
    StepBaseline,
    StepInputs,
    UnreadableBaseline,
    redact_model,
)

MAX_OUTCOME_COUNT = 4


class RunBaseline:
    def __init__(self, store: BaselineStore, values: Mapping[str, str], redact: Callable[[str], str]) -> None:
        self.steps: Baseline = {}
        self.inputs: dict[str, StepInputs] = {}
        """By step id, the inputs of the steps that this run has performed."""
        self.error = ""
        """Why the stored baseline cannot be read, or ""."""
        self.approved: dict[tuple[str, str | None], str] = {}
        """For the key and new value of each approved difference, the id of the step that asked."""
        self.initial_lines: set[str] = set()
        """The lines of the pages that the run saw before its first write."""
        self._has_written = False
        self.redact = redact
        self._store = store
        self._values = values
        self._changed: Baseline = {}
        try:
            self.steps = store.load_baseline()
        except UnreadableBaseline as error:
            self.error = str(error)

    @property
    def values(self) -> dict[str, str]:
        return {name: self.redact(value) for name, value in self._values.items()}

    def load_new_steps(self) -> None:
        """Add the entries that have been stored since the run started."""
        self.steps = {} if self.error else self._store.load_baseline() | self.steps

    def get_sources(self, step: Step) -> list[DataSource]:
        """Return the sources from which the page of `step` had received data.

        One whose name holds a recorded value is also listed with this run's value. Either may be the real one.
        """
        if not (recorded := self.steps.get(step.id)):
            return []
        pairs = [(old, self._values[name]) for name, old in recorded.values.items() if old and name in self._values]
        return [
            source.model_copy(update={"name": name})
            for source in recorded.observation.context.sources
            for name in dict.fromkeys([substitute_path_values(source.name, pairs), source.name])
        ]

    def record_inputs(self, step: Step, entry: JournalEntry, context: PageContext) -> None:
        if not self._has_written and entry.action != "navigate":  # its `page_before` may be an earlier run's result
            self.initial_lines.update(entry.page_before.text.split("\n"))
        self._has_written |= bool(entry.writes)
        self.inputs[step.id] = redact_model(build_step_inputs(entry, context), self.redact)

    def approve_differences(self, step: Step, differences: Iterable[Difference]) -> None:
        self.approved |= {(difference.key, difference.new): step.id for difference in differences}

    def adopt_observation(self, step: Step, observation: Observation) -> None:
        """Make `observation` the baseline of `step`."""
        adopted = build_step_baseline(step, redact_model(observation, self.redact), self.values, self.inputs)
        if step_baseline := self.steps.get(step.id):
            adopted.varying_keys, adopted.other_outcomes = step_baseline.varying_keys, step_baseline.other_outcomes
            adopted.observation.background_urls = sorted(
                {*step_baseline.observation.background_urls, *observation.background_urls}
            )
        adopted.is_tested = True
        self._set_step(step, adopted)

    def add_outcome(self, step: Step, observation: Observation) -> None:
        """Accept the response and messages of `observation` as success too."""
        if step_baseline := self.steps.get(step.id):
            outcomes = [redact_model(observation, self.redact), *step_baseline.other_outcomes][:MAX_OUTCOME_COUNT]
            self.update_step(step, other_outcomes=outcomes)

    def add_varying_keys(self, step: Step, keys: Iterable[str]) -> None:
        if step_baseline := self.steps.get(step.id):
            self.update_step(step, varying_keys=sorted({*step_baseline.varying_keys, *keys}))

    def update_step(self, step: Step, **changes: object) -> None:
        if step_baseline := self.steps.get(step.id):
            self._set_step(step, step_baseline.model_copy(update=changes))

    def update_observation(self, step: Step, **changes: object) -> None:
        if step_baseline := self.steps.get(step.id):
            self.update_step(step, observation=step_baseline.observation.model_copy(update=changes))

    def save_changes(self) -> None:
        changed, self._changed = self._changed, {}
        if changed and not self.error:
            self._store.update_baseline(changed)

    def _set_step(self, step: Step, step_baseline: StepBaseline) -> None:
        if step_baseline != self.steps.get(step.id):
            self.steps[step.id] = self._changed[step.id] = step_baseline
