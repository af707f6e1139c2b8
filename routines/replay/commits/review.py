"""Compares one attempt at a commit with the baseline: the page before approval, each request, and the outcome."""

import re
from collections.abc import Collection, Iterator, Sequence

from surefoot.actions.model import ActionResult
from surefoot.actions.verdict import page_errors
from surefoot.actions.writes.request_fields import is_current_time, is_random_text
from surefoot.core import lexicon
from surefoot.core.observations import PageContext, SentRequest
from surefoot.core.records import Page
from surefoot.core.urls import find_session_values, is_session_key
from surefoot.routines.events import Difference
from surefoot.routines.matching import field_diff, inputs, request_diff
from surefoot.routines.matching.outcome_diff import OutcomeComparison
from surefoot.routines.matching.response_diff import ResponseComparison, pair_requests
from surefoot.routines.matching.substitution import Substitution, ValueMatcher
from surefoot.routines.matching.text_diff import TextComparison, compare_amount_lines, has_amount
from surefoot.routines.matching.wording import Wording
from surefoot.routines.replay.run_baseline import RunBaseline
from surefoot.routines.schema import commit_rules
from surefoot.routines.schema.routine import Step
from surefoot.routines.storage.baseline import StepBaseline, StepInputs, redact_model

WHOLE_RECORD = "record"
"""The `varying` key of a form that edits a record, in which every recorded field and line follows that record."""


class CommitReview:
    def __init__(
        self, baseline: RunBaseline, steps: Sequence[Step], context: PageContext, filled_labels: Collection[str]
    ) -> None:
        """The commit is the last of `steps`. `filled_labels` name the fields that the run has set."""
        self.context = redact_model(context, baseline.redact)
        self.differences: list[Difference] = []
        """What the baseline cannot explain. Only an explicit approval covers these."""
        self.record_values: list[Difference] = []
        """What differs because it follows the record."""
        self.request_differences: list[Difference] = []
        """Why a request of this attempt was dropped."""
        self._baseline, self._steps, self._step = baseline, steps, steps[-1]
        recorded = baseline.steps.get(self._step.id)
        self._recorded = recorded if recorded and recorded.is_commit else None
        self._matcher = ValueMatcher([])
        self._sent: list[SentRequest] = []
        self._shows_record = inputs.is_led_to_record(steps)
        if self._recorded:
            self._matcher = inputs.build_matcher(self._recorded, steps, baseline.values, baseline.inputs, self.context)
            page_differences = [
                *self._compare_page(self._recorded, filled_labels),
                *self._recorded.proposed_differences,
            ]
            if commit_rules.sends_only_autosaves(self._step):  # only the commit that sends the draft acts on a list
                page_differences = [item for item in page_differences if not item.key.startswith(("list:", "items:"))]
            self.record_values = [difference for difference in page_differences if self._is_varying(difference)]
            self.differences = [difference for difference in page_differences if not self._is_varying(difference)]
        elif baseline.error:
            self.differences = [Difference(key="baseline", label=baseline.error, can_vary=False)]
        elif self._step.presets is not None and not self._shows_record:
            self.differences = list(field_diff.compare_presets(self._step.presets, context.fields, baseline.values))
        self.differences = [difference for difference in self.differences if not self._was_approved_earlier(difference)]

    @property
    def has_baseline(self) -> bool:
        return self._recorded is not None

    @property
    def job_seconds(self) -> float | None:
        """For a recorded write that was answered 202, how long its result took to show."""
        observation = self._recorded and self._recorded.observation
        is_job = observation and any(sent.status == 202 for sent in observation.requests)
        return observation.job_seconds if observation and is_job else None

    def list_varying_keys(self, differences: Sequence[Difference]) -> list[str]:
        """Return what the answer `varies` declares to follow the record."""
        keys = [difference.key for difference in differences if difference.can_vary]
        has_prefilled_field = self._shows_record and any(key.startswith("field:") for key in keys)
        return [*keys, WHOLE_RECORD] if has_prefilled_field or (keys and self._is_edit_form()) else keys

    def list_other_record_fields(self) -> list[str]:
        """Return the labels of the fields that are equal now, and that `varies` would cover too."""
        listed = {difference.label for difference in self.differences}
        fields = self.context.fields if WHOLE_RECORD in self.list_varying_keys(self.differences) else []
        labels = (field.label or field.name for field in fields if not (field.hidden or field.edited))
        return [label for label in dict.fromkeys(labels) if label and label not in listed]

    def list_keys_shown_by_test(self) -> list[str]:
        """Return the keys that a test has shown to follow the record, or to differ between two loads of the page."""
        candidates = [difference for difference in self.differences if not difference.key.startswith("items:")]
        candidates = [
            difference
            for difference in candidates
            if not lexicon.TENANT_HEADER_NAME.match(difference.key.partition(":")[2])
            or difference.key.startswith("field:")
        ]
        is_first_test = bool(self._recorded and not self._recorded.is_tested)
        volatile = [difference for difference in candidates if is_first_test and _may_vary_between_loads(difference)]
        keys = [difference.key for difference in volatile if difference.can_vary]
        if self._shows_record and any(pair.old != pair.new for pair in self._list_record_choices()):
            keys += self.list_varying_keys(
                [d for d in candidates if not d.key.startswith(("header:", "url", "caption:"))]
            )
        return keys

    def accepts_request(self, sent: SentRequest) -> bool:
        """Whether `sent` may leave. If not, `request_differences` says why."""
        self._sent.append(sent)
        differences = [
            difference
            for difference in self._compare_request(redact_model(sent, self._baseline.redact))
            if not self._is_varying(difference) and (difference.key, difference.new) not in self._baseline.approved
        ]
        self.request_differences += [
            difference for difference in differences if difference not in self.request_differences
        ]
        return not differences

    def find_outcome_mismatch(self, result: ActionResult, page: Page) -> str:
        """Return how the outcome differs from the recorded one, or "" if it is like any that meant success."""
        notices = [message.text for message in result.evidence.messages if message.is_alert or message.has_error_style]
        if result.evidence.page_before.headings[:1] == page.headings[:1]:
            notices += page_errors.list_new_messages(result.evidence)[0]
        mismatches = [
            responses.find_mismatch() or result_page.find_mismatch(result.entry.page_before, page, notices)
            for responses, result_page in self._build_outcome_comparisons(result)
        ]
        return mismatches[0] if mismatches and all(mismatches) else ""

    def shows_success(self, result: ActionResult) -> bool:
        """Whether any recorded sign of success has recurred, whatever else the page says."""
        entry = result.entry
        if entry.observation and any(400 <= sent.status < 500 for sent in entry.observation.requests):
            return False
        return any(
            result_page.shows_success(entry.page_before, entry.page_after) or responses.shows_success()
            for responses, result_page in self._build_outcome_comparisons(result)
        )

    def _build_outcome_comparisons(
        self, result: ActionResult
    ) -> Iterator[tuple[ResponseComparison, OutcomeComparison]]:
        """Yield the comparisons with the recorded outcome, and with each one that the user has accepted since."""
        if not self._recorded or not result.entry.observation:
            return
        current = redact_model(result.entry.observation, self._baseline.redact)
        current.context = self.context
        matcher, shows_record = self._matcher, self._shows_record
        for recorded in (self._recorded.observation, *self._recorded.other_outcomes):
            wording, is_first = Wording(recorded, current, matcher), recorded is self._recorded.observation
            yield (
                ResponseComparison(
                    recorded=recorded,
                    current=current,
                    matcher=matcher,
                    wording=wording,
                    shows_record=shows_record,
                    writes=self._step.writes,
                ),
                OutcomeComparison(
                    recorded=recorded,
                    current=current,
                    matcher=matcher,
                    wording=wording,
                    shows_record=shows_record,
                    is_page_stable=is_first,
                    initial_lines=self._baseline.initial_lines,
                ),
            )

    def _compare_page(self, recorded: StepBaseline, filled_labels: Collection[str]) -> list[Difference]:
        """Also extends the matcher, so that a request may differ from the recorded one as the approved page does."""
        old, new, matcher = recorded.observation.context, self.context, self._matcher
        url_pairs = inputs.pair_url_ids(old.url, new.url)
        differences = [
            Difference(key="url", label="id in the page's address", old=pair.old, new=pair.new)
            for pair in url_pairs
            if not (matcher.matches(pair.old, pair.new) or _is_per_visit(pair.new, new.url))
        ]
        substitutions = [Substitution(pair.old, pair.new, "page") for pair in url_pairs]
        if old.is_complete and new.is_complete:
            pairs = field_diff.pair_fields(old.fields, new.fields, matcher)
            differences += self._remove_record_ids(list(field_diff.compare_fields(pairs, matcher, filled_labels)), [])
            field_substitutions = list(field_diff.list_field_substitutions(pairs, matcher))
            chosen = [
                (before, after)
                for before, after in pairs
                if before and after and after.edited and after.kind != "check"
            ]
            echoes = field_diff.list_field_substitutions(chosen, matcher)
            text = TextComparison(recorded.observation, new, matcher.extend(echoes), shows_record=self._shows_record)
            differences += text.list_differences()
            substitutions += [*field_substitutions, *text.list_substitutions()]
        self._matcher = matcher.extend(substitutions)
        return [*differences, *self._compare_earlier_amounts(recorded)]

    def _compare_earlier_amounts(self, recorded: StepBaseline) -> list[Difference]:
        """Compare the amounts outside the commit's context: in its dialog, around its frame, or on earlier pages."""
        differences: list[Difference] = []
        page_has_amount = has_amount(recorded.observation.context)
        for step in self._steps:
            old, new = recorded.inputs.get(step.id), self._baseline.inputs.get(step.id)
            if old and new and self._step.action == "dialog" and step is self._steps[-2]:
                differences += compare_amount_lines([old.dialog_text], [new.dialog_text], self._matcher, zone="scope")
            if step.record_list or step.turns_page:
                continue  # the page of a loop's list shows the amounts of other records
            is_framed = bool(step.target and step.target.frame)
            if old and new and (is_framed if step is self._step else not page_has_amount):
                differences += compare_amount_lines(old.amount_lines, new.amount_lines, self._matcher, zone="main")
        return list({(difference.key, difference.new): difference for difference in differences}.values())

    def _compare_request(self, sent: SentRequest) -> list[Difference]:
        if not self._recorded:
            is_only_write = len(self._step.writes) == 1
            return (
                []
                if sent.method == "WS"
                else list(request_diff.compare_with_fields(sent, self.context.fields, is_only_write=is_only_write))
            )
        recorded_requests = self._recorded.observation.requests
        matcher = self._matcher.extend(self._pair_responses(recorded_requests))
        options = [
            self._remove_record_ids(request_diff.compare_requests(old, sent, matcher, self.context.fields), [old])
            for old in pair_requests(recorded_requests, sent, self._step.writes)
            if sent.method != "WS" or len(self._sent) == 1 or old.fields.keys() == sent.fields.keys()
        ]
        return [item for item in min(options, key=len, default=[]) if not self._is_record_version(item)]

    def _is_record_version(self, difference: Difference) -> bool:
        """Whether a field sends back the version that the site gave the run's record, as it did when recorded."""
        assert self._recorded
        name = re.split(r"[.:]", difference.key)[-1]
        old_records, new_records = self._recorded.observation.context.records, self.context.records
        return bool(lexicon.VERSION_FIELD_NAME.search(name) and difference.old and difference.new) and any(
            (old_records.get(pair.old, {}).get(name), new_records.get(pair.new, {}).get(name))
            == (difference.old, difference.new)
            for pair in self._matcher.inputs
        )

    def _pair_responses(self, recorded_requests: Sequence[SentRequest]) -> Iterator[Substitution]:
        """An earlier request of this commit may have created what a later one refers to."""
        for sent in self._sent:
            for old in pair_requests(recorded_requests, sent, self._step.writes)[:1]:
                yield from inputs.pair_response_values(old.response, sent.response)

    def _remove_record_ids(self, differences: list[Difference], requests: Sequence[SentRequest]) -> list[Difference]:
        assert self._recorded
        values = {value for sent in requests for values in sent.fields.values() for value in values}
        traced = {
            pair.old for pair in self._matcher.substitutions if pair.source == "identifier" and pair.old != pair.new
        }
        choice_count = sum(pair.old != pair.new for pair in self._list_record_choices()) - len(values & traced)
        fixed_ids = inputs.find_fixed_ids(self._recorded, self._steps)
        return request_diff.remove_record_ids(differences, choice_count, fixed_ids | traced)

    def _list_record_choices(self) -> list[Substitution]:
        """Return one pair for each step that chose a record, or else for the values that led to the page."""
        old_inputs, new_inputs = self._recorded.inputs if self._recorded else {}, self._baseline.inputs
        choices = [
            Substitution(_describe_choice(old_inputs[step.id]), _describe_choice(new_inputs[step.id]))
            for step in self._steps
            if step.id in old_inputs and step.id in new_inputs and step.action != "navigate"
            if inputs.selects_record(step)
            or (step.list_variable_names() and step.target and step.target.role == "combobox")
        ]
        if choices or not self._shows_record or not self._recorded:
            return choices
        old, new = self._recorded.values, self._baseline.values
        return [Substitution(str(old), str({name: new.get(name, text) for name, text in old.items()}))]

    def _is_edit_form(self) -> bool:
        if not self._recorded or not self._shows_record:
            return False
        context = self._recorded.observation.context
        is_prefilled = any(
            step.overwrote_value and step.page_url == context.url for step in self._recorded.inputs.values()
        )
        visible = (field for field in context.fields if not (field.hidden or field.edited))
        return is_prefilled or any(self._matcher.find_input(field.value) for field in visible)

    def _is_varying(self, difference: Difference) -> bool:
        varying = self._recorded.varying_keys if self._recorded else []
        is_record_part = difference.key.startswith(("field:", "text:", "list:")) and difference.old is not None
        return difference.can_vary and (difference.key in varying or (WHOLE_RECORD in varying and is_record_part))

    def _was_approved_earlier(self, difference: Difference) -> bool:
        return self._baseline.approved.get((difference.key, difference.new), self._step.id) != self._step.id


def _is_per_visit(value: str, url: str) -> bool:
    keys = [key for key, session_value in find_session_values(url) if session_value == value]
    return is_current_time(value) or any(map(is_session_key, keys))


def _may_vary_between_loads(difference: Difference) -> bool:
    """A visible field or an amount of the form that differs with equal parameters is a changed default."""
    if difference.is_amount:
        return difference.key.startswith(("list:", "text:main", "header:"))
    if difference.key.startswith("field:"):
        return _is_next_serial_number(difference.old or "", difference.new or "")
    if difference.key.startswith("hidden:"):
        return all(text and (is_random_text(text) or text.isdecimal()) for text in (difference.old, difference.new))
    return difference.key.startswith(("header:", "text:", "list:", "url"))


def _describe_choice(step_inputs: StepInputs) -> str:
    return str([step_inputs.element_name, step_inputs.row[:1], step_inputs.typed_texts])


def _is_next_serial_number(old: str, new: str) -> bool:
    before, after = (re.fullmatch(r"(.*\D)(\d{3,18})", text) for text in (old, new))
    return bool(before and after and before[1] == after[1] and int(after[2]) - int(before[2]) == 1)
