"""Drafts: a routine that is being edited, its undo history, and its test status."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from surefoot.core import templates
from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.core.masking import mask_data
from surefoot.core.records import JournalEntry, Page, Record
from surefoot.core.storage import format1
from surefoot.core.storage.commit_log import RECORDING_RUN_ID, CommitDetails, CommitLog
from surefoot.core.urls import get_origin
from surefoot.routines.authoring.demonstrations import Demonstration, find_demonstration
from surefoot.routines.recording.baseline_builder import build_baseline
from surefoot.routines.recording.picker_folding import fold_picker_entries
from surefoot.routines.recording.step_builder import StepBuilder, ensure_initial_navigation, filter_recordable_entries
from surefoot.routines.schema import bindings, calls, commit_rules, validation
from surefoot.routines.schema.migrations import migrate_routine
from surefoot.routines.schema.routine import FORMAT_VERSION, Parameter, Routine, Step
from surefoot.routines.schema.value_formats import annotate_parameters
from surefoot.routines.storage import list_files
from surefoot.routines.storage.baseline import BaselineStore
from surefoot.routines.storage.routine_store import RoutineStore, read_model, write_file

MAX_UNDO_COUNT = 20


class PageTexts(Record):
    """The page text before and after a recorded step."""

    before: str
    after: str


class Draft(Record):
    format: int = FORMAT_VERSION
    routine: Routine
    original: Routine
    """The routine as it was recorded or last saved."""
    undo_history: list[Routine] = []
    """The routine before each edit, oldest first."""
    examples: dict[str, str] = {}
    """The recording's parameter values, which are a test's defaults."""
    page_texts: dict[str, PageTexts] = {}
    """By step id."""
    demonstrations: dict[str, Demonstration] = {}
    """By list name, the record on which the recording acted."""
    confirmed_step_ids: list[str] = []
    """The ids of the steps that the user confirmed as reversible."""
    tested_digest: str = ""
    """The digest of the routine that passed a test."""

    recording: list[JournalEntry] = Field(default=[], exclude=True)
    """The entries of a new draft, from which `DraftStore.write_draft` builds its baseline."""

    @classmethod
    def from_routine(cls, routine: Routine) -> Draft:
        """Return a draft of an imported `routine`, with no step confirmed."""
        return cls(routine=routine, original=routine)

    def list_unconfirmed_steps(self) -> list[Step]:
        return [step for step in self.routine.steps if step.is_reversible and step.id not in self.confirmed_step_ids]

    def is_protected_commit(self, step: Step) -> bool:
        """Return whether `step` counts as a commit. A reversible step does until the user has confirmed it."""
        return commit_rules.is_commit(step) or (step.is_reversible and step.id not in self.confirmed_step_ids)


def create_draft(
    name: str,
    description: str,
    entries: Sequence[JournalEntry],
    values: Mapping[str, str],
    list_paths: Mapping[str, str] = frozendict(),
) -> Draft:
    """Return a draft of `entries`, which were recorded with the parameter `values`.

    `list_paths` are the files of lists from before the recording, which a called routine can supply.
    """
    validation.validate_name(name)
    entries = ensure_initial_navigation(fold_picker_entries(filter_recordable_entries(entries), values.values()))
    if not entries:
        raise SurefootError("There are no actions to draft from. Do the task first, or reach further back with `last`.")
    if len(entries) > 2 * validation.MAX_STEP_COUNT or len(values) > validation.MAX_PARAMETER_COUNT:
        limits = f"at most {validation.MAX_STEP_COUNT} steps and {validation.MAX_PARAMETER_COUNT} parameters"
        raise RuleViolation(f"steps: a routine has {limits}. Draft fewer actions with `last`.")
    steps = StepBuilder(entries, values).build_steps()
    site, *other_sites = list_recorded_sites(entries, steps)
    routine = Routine(
        name=name,
        description=description.strip(),
        site=site,
        other_sites=other_sites,
        viewport=entries[-1].viewport,
        params={name: Parameter() for name in values},
        steps=steps,
    )
    page_texts = {
        step.id: PageTexts(before=_join_page_text(entry.page_before), after=_join_page_text(entry.page_after))
        for step, entry in zip(steps, entries, strict=True)
    }
    routine = annotate_parameters(routine, values)
    list_paths = {**list_paths, **{entry.output_name or "": entry.list_path for entry in entries if entry.list_path}}
    demonstrations = {
        list_name: demonstration
        for list_name, path in list_paths.items()
        if (demonstration := find_demonstration(list_name, list_files.read_records(path), entries, steps, values))
    }
    return Draft(
        routine=routine,
        original=routine,
        examples=dict(values),
        page_texts=page_texts,
        demonstrations=demonstrations,
        recording=entries,
    )


def list_recorded_sites(entries: Sequence[JournalEntry], steps: Sequence[Step]) -> list[str]:
    """Return the origins that `entries` opened or worked on, in order. A sign-in provider's is not among them."""
    urls = (
        templates.render_text(entry.value or "") if entry.action == "navigate" else entry.page_before.url
        for entry, step in zip(entries, steps, strict=True)
        if not step.is_sign_in and (step.pages or entry.action == "navigate")
    )
    return list(dict.fromkeys(get_origin(url) for url in urls if "://" in url))


def _is_in_loop(step: Step, routine: Routine) -> bool:
    return any(routine.blocks[block_id].kind == "for_each" for block_id in step.block_ids)


def _join_page_text(page: Page) -> str:
    return "\n".join([page.url, page.title, *page.labels, page.text])


def _migrate_draft(draft: Draft, path: Path) -> Draft:
    """Return `draft`, read from `path`, in the current format. It stays tested, unless a step has become a commit."""
    if draft.format == FORMAT_VERSION:
        return draft
    routine, original, *undo_history = (
        migrate_routine(old.copy_with(format=draft.format))
        for old in (draft.routine, draft.original, *draft.undo_history)
    )
    pauses = [[step.needs_approval for step in version.steps] for version in (draft.routine, routine)]
    is_tested = format1.is_tested_draft(json.loads(path.read_bytes())) and pauses[0] == pauses[1]
    tested_digest = routine.compute_digest() if is_tested else ""
    changes = {"routine": routine, "original": original, "undo_history": undo_history, "tested_digest": tested_digest}
    return draft.model_copy(update={"format": FORMAT_VERSION, **changes})


class DraftStore:
    def __init__(self, store: RoutineStore) -> None:
        self.store = store

    def list_names(self) -> list[str]:
        return sorted(path.stem for path in self._get_path("any").parent.glob("[a-z0-9]*.json"))

    def is_open(self, name: str) -> bool:
        return self._get_path(name).exists()

    def load_draft(self, name: str) -> Draft:
        """Return the open draft, or a new one from the latest saved version."""
        if self.is_open(name):
            path = self._get_path(name)
            return _migrate_draft(read_model(path, Draft, "Draft it again with routine_draft."), path)
        if not self.store.list_versions(name):
            raise SurefootError(f"There is no draft or routine {name}. See routine_list, or use routine_draft.")
        routine = self.store.load(name)
        return Draft(
            routine=routine,
            original=routine,
            demonstrations=list_files.read_private_data(
                self.store.settings, self._get_demonstrations_path(name), dict[str, Demonstration]
            )
            or {},
            confirmed_step_ids=[step.id for step in routine.steps if step.is_reversible],
        )

    def write_draft(self, draft: Draft) -> None:
        if draft.recording:
            self._write_baseline(draft)
        data = {"format": FORMAT_VERSION} | draft.model_dump(exclude_defaults=True)
        data |= mask_data(draft.model_dump(include={"examples", "page_texts"}))
        write_file(self._get_path(draft.routine.name), json.dumps(data).encode())

    def get_example_values(self, draft: Draft) -> dict[str, str]:
        """Return the values to test with: the recording's, or else the latest run's."""
        latest_runs = self.store.journal.list_streams("run", "test", routine=draft.routine.name, limit=1)
        values = (latest_runs[0].details.get("params", {}) if latest_runs else {}) | draft.examples
        return {name: value for name, value in values.items() if name in draft.routine.params}

    def publish_draft(self, name: str) -> Routine:
        """Save the draft as the routine's next version, and close it."""
        if not self.is_open(name):
            raise SurefootError(f"There is no open draft of {name}. Start one with routine_draft or routine_edit.")
        draft = self.load_draft(name)
        validation.validate_routine(draft.routine, self.store.redact)
        calls.validate_signatures(draft.routine, calls.load_callees(draft.routine, self.store.load_callee))
        if draft.tested_digest != draft.routine.compute_digest() or draft.list_unconfirmed_steps():
            raise RuleViolation("test: this exact draft has not passed a test. Run routine_test first.")
        saved = self.store.save_routine(
            draft.routine, "edited" if draft.routine.version else draft.routine.note or "recorded"
        )
        self._log_recorded_commits(draft)
        if draft.demonstrations:  # a later draft of this version can then add or remove a loop
            path = self._get_demonstrations_path(name)
            list_files.write_private_data(self.store.settings, path, dict[str, Demonstration], draft.demonstrations)
        self.delete_draft(name)
        return saved

    def delete_draft(self, name: str) -> None:
        self._get_path(name).unlink(missing_ok=True)

    def _write_baseline(self, draft: Draft) -> None:
        """Store the baseline of `draft`, and remove that of the unsaved draft which it replaces."""
        name = draft.routine.name
        replaced_ids: Collection[str] = ()
        with suppress(SurefootError):
            replaced_ids = self.load_draft(name).page_texts if self.is_open(name) else ()
        values = {
            key: text for demonstration in draft.demonstrations.values() for key, text in demonstration.values.items()
        }
        baseline = build_baseline(draft.original.steps, draft.recording, values | draft.examples, self.store.redact)
        BaselineStore(self.store, name).update_baseline(baseline, removed_ids=replaced_ids)

    def _log_recorded_commits(self, draft: Draft) -> None:
        """Log the recording's commits, so that a run with the same values can report them as already sent."""
        routine = draft.routine
        commit_steps = [
            step
            for step in routine.steps
            if step.id in draft.page_texts and commit_rules.is_commit(step) and not _is_in_loop(step, routine)
        ]
        if commit_steps and draft.examples.keys() >= routine.params.keys():
            parameter_hash = bindings.compute_parameter_hash({name: draft.examples[name] for name in routine.params})
            commit_log = CommitLog(self.store.journal, routine.name, parameter_hash, RECORDING_RUN_ID)
            for step in commit_steps:
                commit_log.insert_commit(CommitDetails(step_id=step.id), "done")
            commit_log.settle_commits()

    def _get_demonstrations_path(self, name: str) -> Path:
        return self.store.directory / name / "demonstrations.bin"

    def _get_path(self, name: str) -> Path:
        return self.store.directory.with_name("drafts") / f"{validation.validate_name(name)}.json"
