"""Edits to a draft. A call is atomic, and no sequence of calls can remove a commit or leave the routine's sites."""

import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from surefoot.core import templates
from surefoot.core.errors import RuleViolation
from surefoot.core.records import Target
from surefoot.core.storage.vault import normalize_secret_name
from surefoot.core.templates import WILDCARD, escape, format_placeholder
from surefoot.core.text import quote
from surefoot.core.urls import get_origin
from surefoot.routines.authoring import block_edits
from surefoot.routines.authoring.drafts import MAX_UNDO_COUNT, Draft
from surefoot.routines.recording.parameterization import TYPING_ACTIONS
from surefoot.routines.recording.picked_records import generalize_picked_title
from surefoot.routines.schema import (
    block_rules,
    calls,
    commit_rules,
    conditions,
    text_patterns,
    url_patterns,
    validation,
)
from surefoot.routines.schema.routine import (
    MAX_CONDITION_COUNT,
    Block,
    Call,
    PagePattern,
    Parameter,
    Routine,
    Step,
    map_target_strings,
)
from surefoot.routines.schema.text_patterns import replace_value
from surefoot.routines.schema.url_patterns import map_url_parts
from surefoot.routines.schema.value_formats import annotate_parameters
from surefoot.routines.schema.variables import is_field_variable

EditOperation = Literal[
    "remove", "navigate", "param", "retarget", "expect", "optional", "pick", "default", "pause", "unpause",
    "reversible", "describe", "undo", "for_each", "if", "else", "call", "unwrap",
]  # fmt: skip
MAX_EDIT_COUNT = 600


@dataclass(frozen=True)
class Edit:
    op: EditOperation
    steps: Sequence[int] = ()
    """Step numbers in the draft as it was before the call, and as an earlier `call` edit has shifted them."""
    value: str | None = None
    target: Target | None = field(default=None, compare=False)
    """For `retarget`, the element that the ref in `value` identifies."""
    where: Sequence[str] = ()
    params: Mapping[str, str] = frozendict()


def apply_edits(
    draft: Draft, edits: Sequence[Edit], redact: validation.Redact = str, load_callee: calls.LoadRoutine | None = None
) -> Draft:
    """Return the edited draft. Raise if the edits introduce a new violation of a validation rule.

    Without `load_callee`, the draft's calls stay as they are.
    """
    if len(edits) > MAX_EDIT_COUNT:
        raise RuleViolation(f"edits: a call takes at most {MAX_EDIT_COUNT}. Send fewer.")
    if any(edit.op == "undo" for edit in edits):
        return _undo_edits(draft, edits)
    editor = _Editor(draft, load_callee)
    for edit in edits:
        editor.apply_edit(edit)
    routine = editor.build_routine()
    callees = calls.load_callees(routine, load_callee) if load_callee and edits else {}
    routine = editor.remove_replaced_parameters(block_edits.resolve_references(routine, callees))
    existing_problems = set(validation.find_problems(draft.routine, redact))
    if any(edit.op == "unwrap" for edit in edits):  # it brings back the recorded row
        steps = draft.original.steps
        for demonstration in draft.demonstrations.values():
            steps = [demonstration.convert_step(step, to_record=False) for step in steps]
        existing_problems.update(validation.find_problems(draft.original.copy_with(steps=steps), redact))
    validation.raise_for_problems(
        draft.routine.copy_with(steps=editor.numbered_steps),
        [problem for problem in validation.find_problems(routine, redact) if problem not in existing_problems],
    )
    if routine == draft.routine:
        return draft
    routine = annotate_parameters(routine, editor.examples)
    undo_history = [*draft.undo_history, draft.routine][-MAX_UNDO_COUNT:]
    return draft.model_copy(update={"routine": routine, "undo_history": undo_history, "examples": editor.examples})


def _undo_edits(draft: Draft, edits: Sequence[Edit]) -> Draft:
    if any(edit.op != "undo" for edit in edits):
        raise RuleViolation("undo: it renumbers the steps, so send it in a call of its own.")
    if len(edits) > len(draft.undo_history):
        raise RuleViolation("undo: there is no earlier edit to undo.")
    return draft.model_copy(
        update={"routine": draft.undo_history[-len(edits)], "undo_history": draft.undo_history[: -len(edits)]}
    )


class _Editor:
    def __init__(self, draft: Draft, load_callee: calls.LoadRoutine | None) -> None:
        self.numbered_steps = list(draft.routine.steps)
        """Every step that has a number in this call, including the removed ones."""
        self._load_callee = load_callee or _refuse_callee
        self._blocks = dict(draft.routine.blocks)
        self.examples = dict(draft.examples)
        self._draft = draft
        self._steps = dict(enumerate(draft.routine.steps, 1))
        self._params = dict(draft.routine.params)
        self._description = draft.routine.description

    def build_routine(self) -> Routine:
        steps = [self._steps[number] for number in sorted(self._steps)]
        used_sites = {site for step in steps for site in _list_step_sites(step)}
        other_sites = dict.fromkeys([*self._draft.original.other_sites, *self._draft.routine.other_sites])
        routine = self._draft.routine.copy_with(
            steps=steps,
            params=self._params,
            description=self._description,
            blocks=self._blocks,
            other_sites=[site for site in other_sites if site in used_sites],
        )
        return block_edits.remove_empty_blocks(routine)

    def remove_replaced_parameters(self, routine: Routine) -> Routine:
        """Drop a parameter that only named the demonstrated record, whose fields a new loop has put in its position."""
        if not any(
            block.kind == "for_each" for key, block in routine.blocks.items() if key not in self._draft.routine.blocks
        ):
            return routine
        unused = block_rules.list_used_names(self._draft.routine) - block_rules.list_used_names(routine)
        return routine.copy_with(params={name: param for name, param in routine.params.items() if name not in unused})

    def apply_edit(self, edit: Edit) -> None:
        for number in edit.steps:
            if number not in self._steps and not (edit.op == "call" and 0 <= number <= len(self.numbered_steps)):
                step_count = len(self.numbered_steps)
                cause = (
                    "was removed earlier in this call"
                    if 0 < number <= step_count
                    else f"is not among steps 1 to {step_count}"
                )
                raise RuleViolation(f"steps: step {number} {cause}. Use the numbers of the draft as last shown.")
        if edit.value is None and edit.op in ("navigate", "param", "retarget", "pick", "default", "describe"):
            raise RuleViolation(f"{edit.op}: it needs a value.")
        if edit.where and edit.op not in ("for_each", "if"):
            raise RuleViolation(f"{edit.op}: only for_each and if take where.")
        if edit.params and edit.op not in ("call", "else"):
            raise RuleViolation(f"{edit.op}: only call and else take params.")
        value = edit.value or ""
        match edit.op:
            case "describe":
                self._description = value.strip()
            case "default":
                self._set_default(edit.steps, value)
            case "param":
                self._add_parameter(edit.steps, value)
            case "remove" if not edit.steps and value in self._params:
                del self._params[value]
            case _ if not edit.steps:
                raise RuleViolation(f"{edit.op}: it needs steps, such as [2].")
            case "for_each":
                self._add_loop(edit)
            case "if" if value:
                raise RuleViolation('if: it takes no value. Give conditions as where, such as ["Status = Open"].')
            case "if":
                self._wrap_steps(edit, Block(kind="if"))
            case "else":
                self._add_else(edit)
            case "call":
                self._insert_call(edit)
            case "unwrap":
                self._unwrap_block(edit.steps)
            case "navigate":
                self._replace_with_navigation(sorted(set(edit.steps)), value)
            case _:
                for number in dict.fromkeys(edit.steps):
                    self._edit_step(number, edit, value)

    def _wrap_steps(self, edit: Edit, block: Block) -> None:
        if len(edit.where) > MAX_CONDITION_COUNT:
            raise RuleViolation(f"where: a block takes at most {MAX_CONDITION_COUNT} conditions.")
        block.where = list(map(conditions.parse_condition, edit.where))
        block_edits.wrap_steps(self._steps, self._blocks, edit.steps, block)

    def _add_loop(self, edit: Edit) -> None:
        source = (edit.value or "").strip().removeprefix("{{").removesuffix("}}")
        self._wrap_steps(edit, Block(kind="for_each", source=source))
        if not (demonstration := self._draft.demonstrations.get(source)):
            return
        original_steps = {step.id: step for step in self._draft.original.steps}
        for number in set(edit.steps):
            step = demonstration.convert_step(self._steps[number], to_record=True)
            if step.action == "navigate" and step.value != original_steps.get(step.id, step).value:
                for name, text in demonstration.values.items():  # an edit has written this URL
                    step = step if text_patterns.is_common_value(text) else _parameterize_inputs(step, text, name)
            self._steps[number] = step.copy_with(pick=None) if step.record_list else step

    def _unwrap_block(self, numbers: Sequence[int]) -> None:
        step = self._steps[numbers[0]]
        shared_ids = [key for key in step.block_ids if all(key in self._steps[number].block_ids for number in numbers)]
        if not shared_ids:
            raise RuleViolation(f"unwrap: step {numbers[0]} is in no such block. {self._describe_blocks()}")
        demonstration = self._draft.demonstrations.get(self._blocks.pop(block_id := shared_ids[-1]).source)
        for number, step in self._steps.items():
            if block_id in step.block_ids:
                step = demonstration.convert_step(step, to_record=False) if demonstration else step
                self._steps[number] = step.copy_with(block_ids=[key for key in step.block_ids if key != block_id])
        for name in [name for step in self._steps.values() for name in step.list_variable_names()]:
            if name in self._draft.original.params:
                self._params.setdefault(name, self._draft.original.params[name])

    def _add_else(self, edit: Edit) -> None:
        block_ids = [key for key in self._steps[edit.steps[0]].block_ids if self._blocks[key].kind == "if"]
        if not block_ids:
            raise RuleViolation(f"else: step {edit.steps[0]} is in no if. {self._describe_blocks()}")
        self._blocks[block_ids[-1]] = self._blocks[block_ids[-1]].model_copy(
            update={"else_call": self._build_call(edit)}
        )

    def _insert_call(self, edit: Edit) -> None:
        if len(edit.steps) != 1:
            raise RuleViolation("call: give the one step to insert it after, or [0] for the start.")
        [position], call = edit.steps, self._build_call(edit)
        previous = next((self._steps[number] for number in range(position, 0, -1) if number in self._steps), None)
        following = next((self._steps[number] for number in sorted(self._steps) if number > position), None)
        if previous and following and (following.action == "dialog" or (previous.is_sign_in and following.is_sign_in)):
            raise RuleViolation(f"call: step {position} and the next are one dialog or sign-in. Insert it after both.")
        inherited_names = self._load_callee(call.routine).params.keys() - call.params.keys()
        names = {*block_rules.list_template_variables(list(call.params.values())), *inherited_names}
        block_ids = block_edits.select_call_blocks(previous, following, self._blocks, names)
        step = Step(id=secrets.token_hex(4), action="call", call=call, block_ids=block_ids)
        self._steps = {number + (number > position): other for number, other in self._steps.items()} | {
            position + 1: step
        }
        self.numbered_steps.insert(position, step)

    def _build_call(self, edit: Edit) -> Call:
        name, own_name = (edit.value or "").strip(), self._draft.routine.name
        if name == own_name:
            raise RuleViolation(f"{edit.op}: {own_name} -> {own_name} is a cycle. A routine cannot reach itself.")
        return block_edits.build_call(self._load_callee(name), edit.params)

    def _describe_blocks(self) -> str:
        spans = {key: [number for number, step in self._steps.items() if key in step.block_ids] for key in self._blocks}
        texts = [
            f"{self._blocks[key].kind} around steps {min(span)}-{max(span)}" for key, span in spans.items() if span
        ]
        return f"The blocks are: {', '.join(texts) or 'none'}."

    def _edit_step(self, number: int, edit: Edit, value: str) -> None:
        step = self._steps[number]
        if step.action in ("call", "extract") and edit.op != "remove":
            raise RuleViolation(f"{edit.op}: step {number} is {step.action}, which can only be wrapped or removed.")
        match edit.op:
            case "remove":
                self._reject_if_commit(number, "removed")
                del self._steps[number]
                return
            case "optional":
                self._reject_if_commit(number, "made optional")
                if not step.target and step.action != "dialog":
                    raise RuleViolation(f"optional: step {number} has no element or dialog that could be absent.")
                step = step.copy_with(is_optional=value != "false")
            case "unpause":
                self._reject_if_commit(number, "unpaused")
                step = step.copy_with(needs_approval=False)
            case "pause":
                step = step.copy_with(needs_approval=True)
            case "expect":
                step = step.copy_with(expected_text=value or None)
            case "retarget":
                self._reject_if_commit(number, "retargeted")
                step = step.copy_with(targets=[self._build_new_target(number, edit.target, value)], screenshot_ids=[])
                if step.is_sign_in or commit_rules.list_commit_evidence(step) != commit_rules.list_commit_evidence(
                    self._steps[number]
                ):
                    raise RuleViolation(
                        f"commit: step {number} would become a commit or a sign-in that was never recorded."
                    )
            case "pick":
                step = self._build_pick_step(number, value)
            case "reversible":
                if not commit_rules.can_be_reversible(step):
                    rule_prefix = "Only a POST, a GET or a socket message can be; a commit label, a confirm dialog, "
                    raise RuleViolation(
                        f"reversible: step {number} cannot be. {rule_prefix}PUT, PATCH and DELETE never can."
                    )
                step = step.copy_with(is_reversible=True, needs_approval=False)
        self._steps[number] = step

    def _reject_if_commit(self, number: int, operation: str) -> None:
        """Raise if step `number` is a commit, or opens the confirm dialog that a commit accepts."""
        step, next_step = self._steps[number], self._steps.get(number + 1)
        if self._draft.is_protected_commit(step) or (next_step and next_step.confirms_dialog):
            advice = " If it only reads, mark it reversible and confirm that in routine_test first."
            if not commit_rules.can_be_reversible(step):
                advice = ""
            raise RuleViolation(f"commit: step {number} is a commit and cannot be {operation}.{advice}")

    def _replace_with_navigation(self, numbers: list[int], value: str) -> None:
        if any(numbers[0] < number < numbers[-1] and number not in numbers for number in self._steps):
            raise RuleViolation("navigate: the steps that it replaces must be next to each other.")
        for number in numbers:
            self._reject_if_commit(number, "replaced")
        first = self._steps[numbers[0]]
        if any(self._steps[number].block_ids != first.block_ids for number in numbers):
            raise RuleViolation(f"navigate: the steps that it replaces cut across a block. {self._describe_blocks()}")
        site = self._find_site(numbers[0])
        url = value.strip()
        if re.match(r"/(?![/\\])", url):
            url = site + url
        if "://" not in url:
            raise RuleViolation(f"site: {quote(value, 100)} is not a URL on {site}. Give an absolute URL or a path.")
        for number in numbers:
            del self._steps[number]
        self._steps[numbers[0]] = Step(id=first.id, action="navigate", value=url, block_ids=first.block_ids)
        outputs = {step.output_name for step in self._steps.values()}
        self._params |= {
            name: Parameter()
            for name in templates.list_variable_names(url)
            if name not in {*self._params, *outputs} and not is_field_variable(name)
        }

    def _find_site(self, number: int) -> str:
        """Return the recorded site that the routine is on at step `number`."""
        steps = (self._steps[earlier] for earlier in sorted(self._steps, reverse=True) if earlier <= number)
        sites = (site for step in steps for site in _list_step_sites(step))
        return next((site for site in sites if site in self._draft.routine.sites), self._draft.routine.site)

    def _build_new_target(self, number: int, ref_target: Target | None, value: str) -> Target:
        old_target = self._steps[number].target
        if old_target is None:
            raise RuleViolation(f"retarget: step {number} has no element.")
        if ref_target:
            return (
                ref_target.model_copy(update={"row": old_target.row}) if self._steps[number].record_list else ref_target
            )
        match = re.fullmatch(r'([a-z]+) "(.*)"', value, re.S)
        role, name = match.groups() if match else (old_target.role, value)
        return old_target.model_copy(update={"role": role, "name": name, "text": "", "attrs": {}, "discriminator": ""})

    def _build_pick_step(self, number: int, value: str) -> Step:
        step = self._steps[number]
        if value not in ("first", "last", "fixed") or not step.target:
            raise RuleViolation("pick: it takes a step with an element, and the value first, last or fixed.")
        if value != "fixed":
            rows = [
                [text_patterns.generalize_private_data(fragment) for fragment in target.row] for target in step.targets
            ]
            step = step.copy_with(
                targets=[target.model_copy(update={"row": row}) for target, row in zip(step.targets, rows, strict=True)]
            )
            for later_number in [later for later in self._steps if later > number]:
                self._steps[later_number] = generalize_picked_title(self._steps[later_number], step.targets[0])
            return generalize_picked_title(step.copy_with(pick=value), step.targets[0])
        return step.copy_with(pick=value)

    def _set_default(self, numbers: Sequence[int], value: str) -> None:
        name, equals, default = value.partition("=")
        block_edits.reject_malformed_date(value)
        if name not in self._params and name in block_edits.add_new_parameters(self.build_routine()).params:
            self._params[name] = Parameter()
        used_names = {
            name for number in numbers for name in self._steps[number].list_variable_names()
        } & self._params.keys()
        if not (equals and name in self._params):
            if len(used_names) != 1:
                parameter_names = ", ".join(self._params) or "none"
                raise RuleViolation(f"default: write the value as NAME=TEXT. The parameters are: {parameter_names}.")
            name, default = used_names.pop(), value
        self._params[name] = self._params[name].model_copy(update={"default": default})

    def _add_parameter(self, numbers: Sequence[int], value: str) -> None:
        """Apply `op=param`. NAME replaces the value that the steps type. NAME=TEXT replaces that text in them."""
        name, equals, text = value.partition("=")
        if is_secret := name.startswith(templates.SECRET_PREFIXES):
            prefix, _, secret_name = name.partition(":")
            name = f"{prefix}:{normalize_secret_name(secret_name)}"
        elif not validation.PARAMETER_NAME.fullmatch(name):
            raise RuleViolation("param: write the value as NAME or NAME=TEXT, with a name of letters, digits and _.")
        if not (text if equals else numbers):
            raise RuleViolation("param: give the steps whose value it stands for, or write the value as NAME=TEXT.")
        has_changed = False
        for number in numbers or list(self._steps):
            step = self._steps[number]
            if not equals and step.action in TYPING_ACTIONS and step.value is not None and step.action != "dialog":
                if step.target and step.target.field_kind in ("password", "code") and not is_secret:
                    raise RuleViolation(
                        f"param: step {number} types a secret. Name it with value=secret:NAME or totp:NAME."
                    )
                text, new_step = templates.render_text(step.value), step.copy_with(value=format_placeholder(name))
            elif not equals:
                text = _get_identifying_text(step, number)
                new_step = _parameterize_inputs(step, text, name)
            else:
                new_step = _parameterize_inputs(step, text, name)
            if self._draft.is_protected_commit(step) and _get_commit_signature(new_step) != _get_commit_signature(step):
                raise RuleViolation(
                    f"commit: step {number} is a commit, and a parameter cannot change what it presses."
                )
            has_changed |= new_step.list_input_templates() != step.list_input_templates()
            self._steps[number] = new_step
        if not has_changed:
            raise RuleViolation(
                f"param: {quote(text, 60)} is not a fixed text in those steps. Give it as the draft shows it."
            )
        if not is_secret:
            self._params.setdefault(name, Parameter())
            self.examples |= {} if "{{" in text else {name: text}
            self._parameterize_later_checks(min(numbers, default=0), text, name)

    def _parameterize_later_checks(self, first_number: int, text: str, name: str) -> None:
        """Parameterize `text` in the checks of the steps from `first_number` on."""
        for number, step in self._steps.items():
            if number >= first_number and text:
                self._steps[number] = _parameterize_checks(step, text, name)


def _refuse_callee(name: str) -> Routine:
    raise RuleViolation(f"call: there is no saved routine {quote(name, 70)}.")


def _list_step_sites(step: Step) -> list[str]:
    urls = [step.value or ""] if step.action == "navigate" else [page.url for page in step.pages]
    hosts = (url_patterns.split_url(url)[0] for url in urls)
    return [
        get_origin(host)
        for host in hosts
        if re.fullmatch(r"https?://([^/]*@)?[\w.:-]+|https?://\[[\da-f:]+\](:\d+)?", host)
    ]


def _get_identifying_text(step: Step, number: int) -> str:
    if step.target and (text := (step.target.row or [step.target.name])[0]):
        return templates.render_text(text)
    raise RuleViolation(f"param: step {number} types nothing. Say which text is the parameter, as NAME=TEXT.")


def _get_commit_signature(step: Step) -> object:
    """Return what an edit must not change in a commit: its evidence, and the first word of its button."""
    words = [templates.render_text(target.name).split()[:1] for target in step.targets if target.role == "button"]
    return commit_rules.list_commit_evidence(step), words


def _parameterize_inputs(step: Step, text: str, name: str) -> Step:
    def parameterize(template: str) -> str:
        return replace_value(template, text, format_placeholder(name))

    value = step.value
    if value and step.action == "navigate":
        value = map_url_parts(value, lambda part, _: parameterize(escape(part)))
    elif value and step.action in (*TYPING_ACTIONS, "wait") and value not in ("accept", "dismiss"):
        value = parameterize(value)
    if name.startswith(templates.SECRET_PREFIXES):
        return step.copy_with(value=value)
    return step.copy_with(
        value=value,
        expected_text=step.expected_text and parameterize(step.expected_text),
        targets=[_map_variable_strings(target, parameterize) for target in step.targets],
        drop_target=step.drop_target and _map_variable_strings(step.drop_target, parameterize),
    )


def _map_variable_strings(target: Target, transform: Callable[[str], str]) -> Target:
    fixed_attrs = {key: text for key, text in target.attrs.items() if key in ("tag", "type")}
    transformed = map_target_strings(target, transform)
    return transformed.model_copy(update={"attrs": transformed.attrs | fixed_attrs})


def _parameterize_checks(step: Step, text: str, name: str) -> Step:
    def generalize_text(template: str) -> str:
        return replace_value(template, text, WILDCARD)

    def parameterize_url(template: str) -> str:
        return map_url_parts(template, lambda part, _: format_placeholder(name) if part == text else escape(part))

    def parameterize_page(old: PagePattern) -> PagePattern:
        features = [
            f"{kind} {generalize_text(rest)}" for kind, _, rest in (feature.partition(" ") for feature in old.features)
        ]
        return PagePattern(
            url=parameterize_url(old.url),
            heading=generalize_text(old.heading),
            features=features,
            credential_prompt=old.credential_prompt,
        )

    old = step.effect
    texts = {
        "opened_dialog": old.opened_dialog and generalize_text(old.opened_dialog),
        "dialog_message": old.dialog_message and generalize_text(old.dialog_message),
    }
    return step.copy_with(
        pages=[parameterize_page(pattern) for pattern in step.pages],
        effect=old.model_copy(
            update=texts | {"destination_url": old.destination_url and parameterize_url(old.destination_url)}
        ),
        dialog_message=step.dialog_message and generalize_text(step.dialog_message),
        confirmation_heading=step.confirmation_heading and generalize_text(step.confirmation_heading),
        writes=[write.model_copy(update={"url": parameterize_url(write.url)}) for write in step.writes],
    )
