"""Detects the error and success messages that a page shows after an action."""

import re
from dataclasses import replace
from urllib.parse import unquote_plus, urlsplit

from surefoot.actions.model import Evidence
from surefoot.actions.writes import classification
from surefoot.browser.probe_types import Message
from surefoot.core import lexicon
from surefoot.core.text import quote

_MAX_ERROR_LENGTH = 600
"""A longer change is page content, which may mention errors without being one."""


def format_errors(errors: list[str]) -> str:
    return "the page says " + "; ".join(quote(text) for text in list(dict.fromkeys(errors))[:3])


def find_inline_errors(evidence: Evidence) -> list[str]:
    """Return the error messages that appeared in the current document."""
    errors = [text for change in evidence.changes for text in change.validation_errors]
    if evidence.kind in ("type", "hover", "scroll", "wait", "navigate", "tab"):
        return errors
    is_small_change = sum(change.new_text_length for change in evidence.changes) < _MAX_ERROR_LENGTH
    new_messages = (
        [] if evidence.destination_url else [message for change in evidence.changes for message in change.messages]
    )
    new_messages = [replace(message, text=_remove_echoed_input(message.text, evidence)) for message in new_messages]
    if _opens_form(evidence):
        new_messages = [message for message in new_messages if _reports_failure(message.text)]
    messages = [
        message
        for message in new_messages
        if not (message.is_in_new_dialog or message.is_unmarked)
        and (is_small_change or message.is_field_error or message.is_alert)
    ]
    messages += [Message(text, is_alert=True) for text in evidence.alerts]
    if evidence.kind == "fill" and evidence.target and any(message.is_field_error for message in messages):
        messages = [message for message in messages if message.text.startswith(f"{evidence.target.name}: ")]
    errors += [message.text for message in messages if _is_error_message(message)]
    if errors or not is_small_change or evidence.kind == "fill" or evidence.is_expectation_met:
        return errors
    return [message.text for message in new_messages if _is_unmarked_error(message, evidence)]


def find_new_page_errors(evidence: Evidence) -> list[str]:
    """Return the error messages of the new page that a form submission led to."""
    if not _is_form_submission(evidence) or _has_non_error_message(evidence) or evidence.kind == "fill":
        return []
    new_messages = [
        replace(message, text=_remove_echoed_input(message.text, evidence))
        for message in _list_new_page_messages(evidence)
    ]
    errors = [
        message.text
        for message in new_messages
        if _is_error_message(message) and lexicon.ERROR_WORDS.search(message.text)
    ]
    is_short_page = len(evidence.page_after.text) < _MAX_ERROR_LENGTH and not _is_redirected(evidence)
    return errors or _find_new_failure_lines(
        evidence, evidence.page_after.text.split("\n") if is_short_page else evidence.page_after.headings[:1]
    )


def describe_form_rejection(evidence: Evidence) -> str:
    """Return why a form submission was rejected, or "". Its status is often 200 or 302, so the page is the evidence."""
    document = evidence.document_request
    if not (document and document.response and evidence.has_loaded) or evidence.kind in ("navigate", "tab"):
        return ""
    has_refused_write = any(write.state == "refused" for write in evidence.writes)
    is_form_response = (
        _is_form_submission(evidence) and not _is_redirected(evidence) and bool(evidence.page_after.labels)
    )
    if evidence.kind != "fill" and (
        has_refused_write
        or ((is_form_redisplayed(evidence) or is_form_response) and not _has_non_error_message(evidence))
    ):
        errors = [message.text for message in evidence.messages if _is_error_message(message)]
        new_errors = [text for text in errors if text not in evidence.page_before.text] or (
            [] if has_text_changed(evidence) else errors
        )
        if new_errors := new_errors or _find_new_failure_lines(
            evidence, evidence.page_after.text.split("\n") if is_form_response else []
        ):
            return format_errors(new_errors)
    label = evidence.target.name if evidence.target else ""
    is_sign_in_redirect = (
        _is_redirected(evidence)
        and evidence.page_after.credential_prompt
        and not evidence.page_before.credential_prompt
    )
    if (
        is_sign_in_redirect
        and not classification.names_session_change(f"{urlsplit(document.url).path} {label}")
        and not _has_non_error_message(evidence)
    ):
        return "the site asks for sign-in"
    return ""


def find_failed_read(evidence: Evidence) -> tuple[str, int] | None:
    """Return the URL and status of a failed GET, if the page reports success and sent no write."""
    if evidence.has_external_effect or evidence.kind not in ("click", "double_click", "click_at", "press"):
        return None
    failed_reads = [(url, status) for change in evidence.changes for url, status in change.failed_reads]
    has_success_message = any(
        lexicon.SUCCESS_WORDS.search(message.text) for change in evidence.changes for message in change.messages
    )
    return next(
        (
            failed_read
            for failed_read in failed_reads
            if has_success_message and not classification.may_be_analytics(failed_read[0])
        ),
        None,
    )


def find_success_message(evidence: Evidence) -> str | None:
    """Return the page's message after a write: its last notice, or else its only unmarked message.

    A message on a new page counts only if it has a success word.
    """
    messages = [
        message
        for change in evidence.changes
        for message in change.messages
        if not (message.is_in_new_dialog or message.is_field_error)
    ]
    messages += [message for message in _list_new_page_messages(evidence) if lexicon.SUCCESS_WORDS.search(message.text)]
    messages = [message for message in messages if any(map(str.isalpha, message.text))]
    notices = [message.text for message in messages if not message.is_unmarked]
    texts = notices[-1:] or ([messages[0].text] if len(messages) == 1 else [])
    return texts[0] if texts and evidence.writes and not evidence.dialog else None


def list_new_messages(evidence: Evidence) -> tuple[list[str], list[str]]:
    """Return the new notices and the new unmarked messages, without questions and error messages."""
    messages = [
        *(message for change in evidence.changes for message in change.messages),
        *_list_new_page_messages(evidence),
    ]
    messages = [
        message
        for message in messages
        if not (message.is_in_new_dialog or message.is_field_error or _is_error_message(message))
    ]
    notices = [message.text for message in messages if not message.is_unmarked]
    return notices, [message.text for message in messages if message.is_unmarked]


def claims_success(evidence: Evidence) -> bool:
    """Return whether a new page has a clause that reports success, regardless of its other messages."""
    new_lines = [line for line in evidence.page_after.text.split("\n") if line not in evidence.page_before.text]
    clauses = [clause for line in new_lines if len(line) < 200 for clause in re.split(r"(?<=[.!,;]) ", line)]
    return any(
        lexicon.SUCCESS_WORDS.search(clause)
        and lexicon.CONFIRMATION_TEXT.search(clause.rstrip(",;"))
        and not (
            lexicon.ERROR_WORDS.search(clause)
            or lexicon.NEGATION_WORDS.search(clause)
            or lexicon.FAILURE_PHRASES.search(clause)
        )
        for clause in clauses
    )


def is_form_redisplayed(evidence: Evidence) -> bool:
    """Return whether a form submission loaded the same form again."""
    before, after = evidence.page_before, evidence.page_after
    is_same_form = before.headings[:1] == after.headings[:1] and set(before.labels) <= set(after.labels)
    return _is_form_submission(evidence) and is_same_form and (bool(before.labels) or not evidence.destination_url)


def has_text_changed(evidence: Evidence) -> bool:
    """Return whether a line of text was added or removed. Times of day are ignored."""
    before, after = (re.sub(r"\d+:\d\d[\d:.]*", "", page.text) for page in (evidence.page_before, evidence.page_after))
    return set(before.split("\n")) != set(after.split("\n"))


def _opens_form(evidence: Evidence) -> bool:
    """Whether the action sent nothing, and showed new fields in place of the old ones or under a new heading."""
    before, after = evidence.page_before, evidence.page_after
    if evidence.writes or any(change.failed_reads for change in evidence.changes):
        return False
    is_other_form = set(before.labels).isdisjoint(after.labels) or not set(after.headings) <= set(before.headings)
    has_kept_form = evidence.target and evidence.target.form is not None and set(before.labels) <= set(after.labels)
    return is_other_form and not has_kept_form and not set(after.labels) <= set(before.labels)


def _reports_failure(text: str) -> bool:
    """Whether `text` says that something has failed, and not only what a field needs."""
    return bool(lexicon.FAILURE_PHRASES.search(lexicon.FIELD_REQUIREMENT.sub("", text)))


def _is_error_message(message: Message) -> bool:
    text, has_error_word = message.text, lexicon.ERROR_WORDS.search(message.text)
    is_success = lexicon.NO_ERROR_PHRASES.search(text) or (
        lexicon.REMOVAL_WORDS.search(text) and not has_error_word and not lexicon.NEGATION_WORDS.search(text)
    )
    return message.is_field_error or bool(
        (message.has_error_style or (message.is_alert and has_error_word)) and not is_success
    )


def _is_unmarked_error(message: Message, evidence: Evidence) -> bool:
    """Return whether unmarked text is an error. Red text counts only after a button press that sent no write."""
    is_button_without_write = evidence.target and evidence.target.role == "button" and not evidence.writes
    is_red_sentence = (
        is_button_without_write and message.is_red and re.search(r"[^\W\d]{2,} [^\W\d]+ [^\W\d]", message.text)
    )
    return bool(is_red_sentence or lexicon.FAILURE_PHRASES.search(message.text)) and _is_error_message(
        Message(message.text, has_error_style=True)
    )


def _find_new_failure_lines(evidence: Evidence, lines: list[str]) -> list[str]:
    """Return the new `lines` that report a failure, except table rows and echoes of the submitted data."""
    request_body = (
        unquote_plus(evidence.document_request.body.decode(errors="replace")) if evidence.document_request else ""
    )
    new_lines = [
        line for line in lines if len(line) < 200 and " | " not in line and line not in evidence.page_before.text
    ]
    return [
        line
        for line in new_lines
        if (match := lexicon.FAILURE_PHRASES.search(_remove_echoed_input(line, evidence)))
        and match[0] not in request_body
    ]


def _remove_echoed_input(text: str, evidence: Evidence) -> str:
    """Return `text` without typed phrases that resemble an error, such as a ticket's title, unless it is only that."""
    for phrase in (
        typed_text
        for typed_text in evidence.recent_inputs
        if " " in typed_text and typed_text in text and typed_text != text
    ):
        if lexicon.ERROR_WORDS.search(phrase) or lexicon.FAILURE_PHRASES.search(phrase):
            text = text.replace(phrase, "…")
    return text


def _is_form_submission(evidence: Evidence) -> bool:
    return evidence.has_loaded and evidence.document_request is not None and evidence.document_request.method != "GET"


def _is_redirected(evidence: Evidence) -> bool:
    response = evidence.document_request and evidence.document_request.response
    return bool(response and response.first_status != response.status)


def _has_non_error_message(evidence: Evidence) -> bool:
    return any(
        not _is_error_message(message) and not lexicon.FAILURE_PHRASES.search(message.text)
        for message in _list_new_page_messages(evidence)
    )


def _list_new_page_messages(evidence: Evidence) -> list[Message]:
    """Return the new page's messages that the previous page did not show."""
    return [message for message in evidence.messages if message.text not in evidence.page_before.text]
