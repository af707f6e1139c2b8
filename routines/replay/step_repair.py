"""Updates a routine's steps from the caller's answers, once those steps have had their effect."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from surefoot.core.errors import SurefootError
from surefoot.core.records import JournalEntry, Target, Write
from surefoot.routines.authoring import demonstrations
from surefoot.routines.authoring.drafts import Draft, DraftStore
from surefoot.routines.matching import page_match
from surefoot.routines.matching.step_checks import CheckOverrides, CheckResult
from surefoot.routines.recording.baseline_builder import build_baseline
from surefoot.routines.recording.step_builder import StepBuilder
from surefoot.routines.replay import manual_ending
from surefoot.routines.replay.attempt import StepAttempt
from surefoot.routines.replay.manual_ending import ManualSteps
from surefoot.routines.replay.step_result import StepResult
from surefoot.routines.schema import commit_rules, url_patterns, validation
from surefoot.routines.schema.routine import Routine, Step, WritePattern
from surefoot.routines.storage.baseline import BaselineStore
from surefoot.routines.storage.routine_store import RoutineStore

MAX_ALTERNATIVE_COUNT = 4


def add_commit_writes(step: Step, writes: Sequence[Write], variables: Mapping[str, str]) -> Step:
    """Return `step` as a commit that may also send `writes`."""
    return _mark_as_commit(
        step.copy_with(writes=_merge_patterns(step.writes, _build_patterns(step, writes, variables)))
    )


def approve_proposed_writes(step: Step) -> Step:
    """Return `step` as it is performed, which happens only after the approval that its proposed writes require."""
    return step.copy_with(writes=[pattern.model_copy(update={"is_proposed": False}) for pattern in step.writes])


def retarget_step(step: Step, target: Target, variables: Mapping[str, str]) -> Step:
    """Return `step` on the `target` that the caller chose. It is a commit if either element makes it one."""
    entry = JournalEntry(action=step.action, verdict="landed", target=target)
    parameters = {name: variables[name] for name in _list_placeholders(step.target)}
    chosen = StepBuilder([entry], parameters).build_steps()[0]
    if step.record_list:
        fields = {name: text for name, text in variables.items() if name.startswith(f"{step.record_list}.")}
        if demonstrations.is_in_record(entry, fields, None):
            chosen = demonstrations.convert_to_record_step(chosen, step.record_list, next(iter(parameters or fields)))
    retargeted = step.copy_with(targets=[*chosen.targets, *step.targets])
    has_become_commit = commit_rules.is_commit(retargeted) and not commit_rules.is_commit(step)
    return _mark_as_commit(retargeted) if has_become_commit else retargeted


def find_contradicted_parameters(recorded_step: Step, retargeted_step: Step) -> set[str]:
    """Return the parameters that selected the recorded element, and that the chosen element does not show."""
    return _list_placeholders(recorded_step.target) - _list_placeholders(retargeted_step.target)


class StepRepairs:
    """The run's working copy of its routine. With `saves_versions`, its changes are saved as the next version."""

    def __init__(
        self, store: RoutineStore, routine: Routine, variables: Mapping[str, str], *, saves_versions: bool
    ) -> None:
        self.routine = routine
        self.replacement: Routine | None = None
        """The version that was saved with steps by hand. A loop adopts it for its remaining records."""
        self.saved_version: int | None = None
        self.save_error = ""
        self._store = store
        self._variables = variables
        self._saves_versions = saves_versions
        self._unsaved_changes: dict[str, tuple[Step, Step]] = {}
        """By step id, the saved step and its replacement."""
        self._notes: list[str] = []

    def replace_step(self, step: Step) -> None:
        self.routine = self.routine.replace_step(step)

    def repair_step(
        self,
        attempt: StepAttempt,
        step: Step,
        check: CheckResult,
        result: StepResult,
        *,
        outputs: Mapping[str, str] = frozendict(),
        is_accepted: bool = False,
    ) -> None:
        """`step` is the step as it was performed, and `outputs` are the variables that it has just produced.

        The previous element, page or screenshot stays as an alternative, up to MAX_ALTERNATIVE_COUNT.
        """
        recorded, overrides, entry = attempt.recorded_step, attempt.overrides, result.action.entry
        variables = {**self._variables, **outputs}
        notes = []
        if overrides.ref and entry.target:
            step = step.copy_with(targets=retarget_step(recorded, entry.target, variables).targets)
            # A target that matched several elements is removed, unless the evidence for a commit depends on it.
            targets = [step.targets[0], *(recorded.targets[1:] if overrides.is_among_duplicates else recorded.targets)]
            if commit_rules.list_commit_evidence(step.copy_with(targets=targets)) == commit_rules.list_commit_evidence(
                step
            ):
                step = step.copy_with(targets=targets)
            step = step.copy_with(targets=_limit_alternatives(step.targets))
            notes.append("another element")
        if check.get_check_result("page") == "accepted":
            page = _create_step_builder(entry, variables).build_page_pattern(0, check.page)
            step = step.copy_with(pages=_limit_alternatives([page, *step.pages]))
            notes.append("a changed page")
        if overrides.is_page_accepted and check.question is not None:
            step = step.copy_with(
                dialog_message=_create_step_builder(entry, variables).build_text_pattern(0, check.question)
            )
            notes.append("a changed dialog")
        if is_accepted or step.writes != recorded.writes:
            step = _update_effect(step, result, variables, is_accepted=is_accepted)
            notes.append("a changed effect")
        if commit_rules.is_commit(step) and (proposals := _build_proposals(step, result.dropped_writes, variables)):
            step = step.copy_with(writes=[*step.writes, *proposals])
            notes.append("a new write, not yet approved")
        step = self._update_screenshots(recorded, step, check)
        if check.get_check_result("picture") == "accepted":
            notes.append("a changed picture")
        if step == recorded:
            return
        self.replace_step(step)
        saved_step, _ = self._unsaved_changes.get(step.id, (recorded, step))
        self._unsaved_changes[step.id] = (saved_step, step)
        if notes:
            self._notes.append(f"step {self.routine.steps.index(step) + 1}: {', '.join(notes)}")
            # A change that only follows from the answer at an earlier step is saved at the end of the run.
            if overrides != CheckOverrides() or is_accepted or step.writes != recorded.writes:
                self.save_changes()

    def repair_unperformed_step(self, step: Step, overrides: CheckOverrides, check: CheckResult) -> None:
        """For the step at which a test stops: keep its screenshot and an accepted page, but never another element."""
        step = self._add_accepted_page(step, check)
        self.replace_step(step if overrides.ref else self._update_screenshots(step, step, check))

    def save_changes(self) -> None:
        changes, note = list(self._unsaved_changes.values()), "; ".join(self._notes) or "renewed pictures"
        self._unsaved_changes, self._notes = {}, []
        if changes and self._saves_versions:
            try:
                if saved := self._store.save_repairs(self.routine.name, changes, note):
                    self.saved_version = saved.version
            except SurefootError as error:
                self.save_error = str(error)

    def save_account(self, account: str) -> None:
        self.routine = self.routine.copy_with(account=account)
        if self._saves_versions:
            self.save_changes()
            try:
                self.saved_version = self._store.save_account(self.routine.name, account).version
            except SurefootError as error:
                self.save_error = str(error)

    def repair_checks(self, attempt: StepAttempt, step: Step, check: CheckResult) -> None:
        """For an extraction: save `step`, which may have another next control, and the page if it was accepted."""
        if (step := self._add_accepted_page(step, check)) != attempt.recorded_step:
            self.replace_step(step)
            self._unsaved_changes[step.id] = (attempt.recorded_step, step)
            self._notes.append(f"step {self.routine.steps.index(step) + 1}: a changed list")
            self.save_changes()

    def save_manual_ending(self, indexes: range, entries: Sequence[JournalEntry], loop_id: str | None) -> None:
        """Replace the steps at `indexes` with the agent's `entries`. An invalid routine becomes a draft."""
        self.save_changes()
        manual = manual_ending.replace_steps(self.routine, indexes, entries, self._variables, loop_id)
        with self._open_draft_on_error(manual):
            self._write_baseline(manual)
            manual_ending.verify_replacement(self.routine, indexes, manual)
            self._save_version(manual.routine, f"finished by hand from step {indexes.start + 1}")

    def save_manual_else(self, indexes: range, entries: Sequence[JournalEntry]) -> Routine | None:
        """Save the agent's `entries` as a routine, and call it when the first element at `indexes` is absent."""
        self.save_changes()
        used_names = {*self._store.list_names(), *DraftStore(self._store).list_names()}
        manual, arguments = manual_ending.build_else_routine(self.routine, entries, self._variables, used_names)
        with self._open_draft_on_error(manual):
            self._write_baseline(manual)
            routine = manual_ending.add_else(self.routine, indexes, manual.routine, arguments)
            validation.validate_routine(routine, self._store.redact)
            else_routine = self._store.save_routine(manual.routine, f"by hand in a run of {routine.name}")
            self._save_version(routine, f"an else for step {indexes.start + 1}, by hand")
            return else_routine
        return None

    def _save_version(self, routine: Routine, note: str) -> None:
        self.replacement = self._store.save_routine(routine, note)
        self.saved_version = self.replacement.version

    def _write_baseline(self, manual: ManualSteps) -> None:
        baseline = build_baseline(manual.steps, manual.entries, manual.values, self._store.redact)
        BaselineStore(self._store, manual.routine.name).update_baseline(baseline)

    @contextmanager
    def _open_draft_on_error(self, manual: ManualSteps) -> Iterator[None]:
        try:
            yield
        except SurefootError as error:
            self.save_error = f"{error} The steps are open as the draft {manual.routine.name}."
            draft = Draft.from_routine(manual.routine).model_copy(update={"examples": dict(manual.values)})
            DraftStore(self._store).write_draft(draft)

    def _add_accepted_page(self, step: Step, check: CheckResult) -> Step:
        if check.get_check_result("page") != "accepted":
            return step
        entry = JournalEntry(action=step.action, verdict="landed", page_before=check.page, extraction=step.extraction)
        builder = _create_step_builder(entry, self._variables)
        page = builder.build_steps()[0].pages[0] if step.extraction else builder.build_page_pattern(0, check.page)
        return step.copy_with(pages=_limit_alternatives([page, *step.pages]))

    def _update_screenshots(self, recorded_step: Step, step: Step, check: CheckResult) -> Step:
        """A new screenshot replaces the latest one, unless it shows another element."""
        check_result = check.get_check_result("picture")
        if not check.screenshot or check_result == "ok":
            return step
        if check_result == "new" and self._saves_versions:
            self._store.save_initial_screenshot(self.routine.name, step, check.screenshot.png)
            return step
        recorded = self._store.load_screenshots(self.routine.name, recorded_step)
        screenshots = [check.screenshot.png, *(recorded if check_result == "chosen" else recorded[1:])]
        return step.copy_with(
            screenshot_ids=_limit_alternatives([self._store.journal.add_screenshot(png) for png in screenshots])
        )


def _update_effect(step: Step, result: StepResult, variables: Mapping[str, str], *, is_accepted: bool) -> Step:
    """A commit keeps its recorded writes if it would otherwise stop being a commit."""
    entry = result.action.entry
    builder = _create_step_builder(entry, variables)
    updated = step.copy_with(writes=builder.build_write_patterns(0, result.sent_writes))
    if commit_rules.list_commit_evidence(updated) == commit_rules.list_commit_evidence(step):
        step = updated
    elif is_accepted and updated.writes:
        former = [
            write.model_copy(update={"is_obsolete": True}) for write in step.writes if write not in updated.writes
        ]
        step = step.copy_with(writes=[*updated.writes, *former])
    if not is_accepted:
        return step
    destination = result.page.url if result.page.url != entry.page_before.url else None
    effect = builder.build_effect(0, entry.effect.model_copy(update={"destination_url": destination}))
    effect.is_confirmed, effect.opens_view = step.effect.is_confirmed, step.effect.opens_view
    if effect.success_message != step.effect.success_message:
        effect.success_message = None  # a word that has varied is no evidence of success
    created_name = (
        None
        if step.created_name is None
        else url_patterns.slugify_without_digits(url_patterns.get_resource_name(result.page.url))
    )
    return step.copy_with(effect=effect, created_name=created_name, confirmation_heading=None)


def _mark_as_commit(step: Step) -> Step:
    return step.copy_with(needs_approval=True, is_reversible=False, is_sign_in=False, is_optional=False)


def _build_proposals(step: Step, writes: Sequence[Write], variables: Mapping[str, str]) -> list[WritePattern]:
    """Return `writes` as patterns that await approval. Omit a repeat of the step's POST, which may commit twice."""
    posts = [pattern for pattern in step.writes if pattern.method == "POST"]
    new_writes = [
        write for write in writes if not any(page_match.matches_write(post, write, variables) for post in posts)
    ]
    patterns = _build_patterns(step, new_writes, variables)
    return [pattern.model_copy(update={"is_obsolete": True, "is_proposed": True}) for pattern in patterns]


def _build_patterns(step: Step, writes: Sequence[Write], variables: Mapping[str, str]) -> list[WritePattern]:
    names = [
        name
        for write in writes
        if url_patterns.slugify_without_digits(name := url_patterns.get_resource_name(write.url)) == step.created_name
    ]
    outputs = {step.output_name: names[0]} if step.output_name and names else {}
    return _create_step_builder(
        JournalEntry(action=step.action, verdict="landed"), {**variables, **outputs}
    ).build_write_patterns(0, writes)


def _merge_patterns(first: Sequence[WritePattern], second: Sequence[WritePattern]) -> list[WritePattern]:
    """Return one pattern for each endpoint, with the sum of its `times`."""
    merged: dict[tuple[str, str, str], WritePattern] = {}
    for pattern in (*first, *second):
        earlier = merged.get(pattern.endpoint)
        times = pattern.max_count + earlier.max_count if earlier else pattern.max_count
        merged[pattern.endpoint] = pattern.model_copy(update={"max_count": times})
    return list(merged.values())


def _list_placeholders(target: Target | None) -> set[str]:
    return set(Step(id="any", action="click", targets=[target] if target else []).list_variable_names())


def _create_step_builder(entry: JournalEntry, variables: Mapping[str, str]) -> StepBuilder:
    return StepBuilder([entry], variables, is_bound=True)


def _limit_alternatives[Item](items: list[Item]) -> list[Item]:
    """Return the newest distinct `items`, and always the last, which is the recorded one."""
    distinct = [item for index, item in enumerate(items) if item not in items[:index]]
    if len(distinct) <= MAX_ALTERNATIVE_COUNT:
        return distinct
    return [*distinct[: MAX_ALTERNATIVE_COUNT - 1], distinct[-1]]
