"""The validation rules that a routine must satisfy to be saved, imported or edited."""

import ntpath
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from surefoot.core import pii, templates
from surefoot.core.errors import RuleViolation, SurefootError
from surefoot.core.storage.redaction import REDACTION_MARK
from surefoot.core.text import quote
from surefoot.core.urls import find_session_values, format_url, get_origin, is_random, validate_url
from surefoot.routines.schema import block_rules, calls, commit_rules, text_patterns, url_patterns
from surefoot.routines.schema.routine import Routine, Step

MAX_STEP_COUNT = 300
MAX_PARAMETER_COUNT = 30
PARAMETER_NAME = re.compile(r"[A-Za-z_][\w-]{0,63}", re.A)
_ROUTINE_NAME = re.compile(r"[a-z0-9][a-z0-9-]{1,62}")
_SECRET_USERINFO = re.compile(r"^(https?://)[^/?#:@{}]*:\{\{secret:[\w-]+\}\}@")
_ROW_ID = re.compile(r"\d{3}|#\d|^\W*\d+\W*$|\b[A-Z]+-\d+\b")
_NAME_ID = re.compile(r"#\d|\b[A-Z]+-\d{3}")

Redact = Callable[[str], str]


@dataclass(frozen=True)
class Problem:
    rule: str
    message: str
    step_id: str | None = None
    """The step's id."""

    def format_message(self, routine: Routine) -> str:
        number = next((number for number, step in enumerate(routine.steps, 1) if step.id == self.step_id), None)
        return f"{self.rule}: {f'step {number} ' if number else ''}{self.message}"


def validate_routine(routine: Routine, redact: Redact = str) -> None:
    """Raise if `routine` violates a rule. `redact` is the vault's method, which detects the values of secrets."""
    raise_for_problems(routine, find_problems(routine, redact))


def raise_for_problems(routine: Routine, violations: list[Problem]) -> None:
    if violations:
        raise RuleViolation("\n".join(problem.format_message(routine) for problem in violations[:8]))


def is_valid_name(name: str) -> bool:
    """A name is that of a directory, and Windows reserves some for devices."""
    return bool(_ROUTINE_NAME.fullmatch(name)) and not (sys.platform == "win32" and ntpath.isreserved(name))


def validate_name(name: str) -> str:
    if not is_valid_name(name):
        raise RuleViolation(
            f"name: {quote(name, 70)} is not 2-63 lower-case letters, digits and hyphens, like add-group"
            + (", or Windows reserves it." if _ROUTINE_NAME.fullmatch(name) else ".")
        )
    return name


def is_valid_description(text: str) -> bool:
    return 20 <= len(text.strip()) <= 1024


def find_problems(routine: Routine, redact: Redact = str) -> list[Problem]:
    if violations := [Problem(*violation) for violation in block_rules.check_structure(routine)]:
        return violations
    violations += _check_routine(routine, redact)
    for step in routine.steps:
        violations += [Problem(rule, message, step.id) for rule, message in _check_step(step, routine.sites, redact)]
    return violations + [Problem(*violation) for violation in block_rules.check_program(routine)]


def _check_routine(routine: Routine, redact: Redact) -> Iterator[Problem]:
    try:
        validate_name(routine.name)
    except RuleViolation as error:
        yield Problem(*str(error).split(": ", 1))
    if not is_valid_description(routine.description):
        yield Problem("description", "it must say when to use the routine, in 20 to 1,024 characters.")
    if kind := _describe_private_data(routine.description, redact):
        yield Problem("description", f"it holds {kind}. Reword it with op=describe.")
    if not 1 <= len(routine.steps) <= MAX_STEP_COUNT:
        yield Problem("steps", f"a routine has 1 to {MAX_STEP_COUNT} steps. Draft fewer actions with `last`.")
    elif not _starts_with_url(routine):
        yield Problem("start", "a routine must start with a URL. Keep step 1, or replace it with op=navigate.")
    if len({step.id for step in routine.steps}) < len(routine.steps):
        yield Problem("steps", "two steps have the same id. Give each its own.")
    if len(routine.params) > MAX_PARAMETER_COUNT:
        yield Problem("parameters", f"a routine has at most {MAX_PARAMETER_COUNT}. Split the task in two.")
    for call in calls.iterate_calls(routine):
        if not is_valid_name(call.routine):
            yield Problem("call", f"{quote(call.routine, 70)} is not the name of a routine. Correct the file.")
    block_texts = (text for block in routine.blocks.values() for text in block_rules.list_block_templates(block))
    if kind := next(filter(None, (_describe_private_data(text, redact) for text in block_texts)), None):
        yield Problem("fixed value", f"a condition or an else holds {kind}. Write {{{{name}}}} to make it a parameter.")
    used = block_rules.list_used_names(routine)
    for name, param in routine.params.items():
        if not PARAMETER_NAME.fullmatch(name):
            yield Problem("parameters", f"{quote(name, 70)} is not a name of letters, digits and underscores.")
        elif name not in used:
            yield Problem("parameters", f"{name} is not used by any step. Drop it with op=remove, value={name}.")
        if kind := _describe_private_data(param.default or "", redact):
            yield Problem("fixed value", f"the default of {quote(name, 70)} is {kind}. Give it with each run instead.")


def _starts_with_url(routine: Routine) -> bool:
    """A called routine opens its own URL."""
    first = next((step for step in routine.steps if not step.call), None)
    return not first or (first.action == "navigate" and "://" in (first.value or "") and not first.is_optional)


def _check_step(step: Step, sites: list[str], redact: Redact) -> Iterator[tuple[str, str]]:
    if commit_rules.is_commit(step) and (not step.needs_approval or step.is_optional or step.turns_page):
        yield "commit", "is a commit, so it must pause and cannot be optional."
    if step.is_reversible and not commit_rules.can_be_reversible(step):
        yield "reversible", "cannot be reversible: only a POST with no commit label and no confirm dialog can."
    if step.is_sign_in and not (
        commit_rules.can_be_sign_in(step) and all(page.credential_prompt for page in step.pages)
    ):
        yield "sign-in", "is marked as signing in, but was not recorded on a sign-in form."
    if step.action == "navigate" and step.value not in ("back", "forward", "reload"):
        yield from _check_url(step.value or "", sites)
    literals = [literal for text in step.list_input_templates() for literal, _ in templates.split_template(text)]
    if kind := next(filter(None, (_describe_private_data(literal, redact) for literal in literals)), None):
        yield "fixed value", f"holds {kind} as a fixed value. Make it a parameter with op=param, value=NAME=TEXT."
    elif step.action in ("fill", "type") and step.target and _has_literal_secret(step):
        yield "fixed value", "holds a secret as a fixed value. Name it with op=param, value=secret:NAME."
    if not (step.pick or step.record_list) and (fragment := _find_literal_row_id(step)):
        advice = "Make it a parameter with op=param, or use op=pick with first, last or fixed."
        yield "row", f"finds its row by {quote(fragment, 60)}, a date or id. {advice}"


def _check_url(template: str, sites: list[str]) -> Iterator[tuple[str, str]]:
    template = _SECRET_USERINFO.sub(r"\1", template)
    host, _, pairs = url_patterns.split_url(template)
    if "@" in host and get_origin(templates.render_text(template)) in sites:
        yield "address", "has credentials in its URL. Write them as https://USER:{{secret:NAME}}@HOST/."
        return
    if "{{" in host or any("{{" in key for key, _ in pairs):
        yield "address", "has a parameter outside a path segment or a query value. It can never change the host."
        return
    url = templates.render_text(
        templates.bind_values(template, dict.fromkeys(templates.list_variable_names(template), ""))
    )
    try:
        is_same_site = bool(host) and "@" not in host and get_origin(validate_url(url)) in sites
    except SurefootError:
        is_same_site = False
    if not is_same_site:
        recorded_sites = ", ".join(map(format_url, sites))
        yield "site", f"opens {quote(url, 100)}. A URL must be on a site that was recorded: {recorded_sites}."
    elif templates.list_secret_names(template):
        yield "address", "has a secret in its URL. Secrets go only into fields and after USER: in a URL."
    elif session_keys := [key or "a path segment" for key, value in find_session_values(url) if value]:
        advice = "Make it a parameter with op=param, value=NAME=TEXT."
        yield "address", f"has a per-session value in {quote(session_keys[0], 40)}. {advice}"


def _describe_private_data(text: str, redact: Redact) -> str | None:
    """Return a description of the secret or personal data in `text`, or None."""
    kind = pii.find_pii_kind(text)
    if kind == "token" or REDACTION_MARK in redact(text) or REDACTION_MARK in unquote(text):
        return "a secret"
    return kind and f"personal data ({kind})"


def _has_literal_secret(step: Step) -> bool:
    assert step.target
    literal_text = "".join(literal for literal, _ in templates.split_template(step.value or ""))
    if step.target.field_kind in ("password", "code"):
        return bool(literal_text)
    return bool(re.search(r"token|secret|key", step.target.name, re.I)) and is_random(literal_text)


def _find_literal_row_id(step: Step) -> str | None:
    """Return a literal date or id by which `step` finds its row. A link that starts its row is checked by its name."""
    for target in filter(None, (step.target, step.drop_target)):
        texts = [(fragment, _ROW_ID) for fragment in target.row]
        if target.role == "link":
            texts.append((target.name, _NAME_ID))
        for text, pattern in texts:
            if any(
                pattern.search(literal) or text_patterns.DATE.search(literal) or is_random(literal)
                for literal, _ in templates.split_template(text)
            ):
                return templates.render_text(text)
    return None
