"""The rules that compute a verdict and its reason from the evidence."""

from surefoot.actions import field_values
from surefoot.actions.model import Evidence
from surefoot.actions.verdict import page_errors
from surefoot.actions.writes import classification
from surefoot.browser.network.downloads import Download
from surefoot.core.records import Verdict, Write
from surefoot.core.text import quote
from surefoot.core.urls import format_url, get_origin

VerdictWithReason = tuple[Verdict, str]


def compute_verdict(evidence: Evidence) -> VerdictWithReason:
    if evidence.obstacle and not evidence.writes:
        return "blocked", evidence.obstacle.problem
    sent_writes = [write for write in _list_own_writes(evidence) if write.state in ("accepted", "unknown", "pending")]
    if unresolved_writes := [write for write in sent_writes if write.state != "accepted"]:
        return "unconfirmed", _describe_write(unresolved_writes[0])
    if evidence.page_failure:
        return "unconfirmed", f"the page {evidence.page_failure}"
    if reason := page_errors.describe_form_rejection(evidence):
        may_be_saved = evidence.shows_recorded_success or page_errors.claims_success(evidence)
        return "unconfirmed" if len(sent_writes) > 1 or (sent_writes and may_be_saved) else "rejected", reason
    page_verdict, reason = _compute_page_verdict(evidence)
    if page_verdict == "rejected" and evidence.shows_recorded_success:
        return "unconfirmed", reason
    if page_verdict == "landed" and evidence.value_doubt:
        return "unconfirmed", evidence.value_doubt
    if page_verdict == "landed" and any(not download.is_done for download in evidence.downloads):
        return "unconfirmed", "the download has not finished"
    if evidence.script_errors and page_verdict != "rejected" and not _has_outlived_error(evidence):
        return (
            page_verdict if page_verdict == "no_effect" else "unconfirmed",
            f"its handler threw {quote(evidence.script_errors[0])}",
        )
    if page_verdict == "landed" and (failed_read := page_errors.find_failed_read(evidence)):
        url, status = failed_read
        reason = f"the page reports success, but GET {format_url(url, get_origin(url))} answered {status}"
        return "unconfirmed" if status >= 500 else "rejected", reason
    failed_writes = [write for write in evidence.queued_writes if write.state in ("refused", "unknown")]
    if (
        page_verdict == "landed"
        and failed_writes
        and evidence.kind not in ("navigate", "tab", "wait", "hover", "scroll")
    ):
        return "unconfirmed", f"the page sent what was typed, and {_describe_write(failed_writes[0])}"
    return ("unconfirmed" if sent_writes and page_verdict != "landed" else page_verdict), reason


def _list_own_writes(evidence: Evidence) -> list[Write]:
    """Return the action's writes, without a debounced autosave that follows a refused write to another URL."""
    refused_urls = {write.url for write in evidence.writes if write.state == "refused"}
    return [write for write in evidence.writes if not (write.is_debounced and refused_urls - {write.url})]


def _has_outlived_error(evidence: Evidence) -> bool:
    """Whether the action's work went on after an exception, which one listener among several may throw."""
    is_verified_by_state = (
        evidence.expected_value is not None or evidence.state_to_change is not None or evidence.is_satisfied
    )
    return evidence.has_external_effect or evidence.opens_view or is_verified_by_state


def _compute_page_verdict(evidence: Evidence) -> VerdictWithReason:
    """Return the verdict of an action whose writes have all finished."""
    if refused_writes := [
        write
        for write in classification.remove_renewal_retries(evidence.writes)
        if write.state in ("refused", "dropped")
    ]:
        return "rejected", _describe_write(refused_writes[0])
    if evidence.refused_sites:
        return "rejected", f"{format_url(evidence.refused_sites[0])} is not among the sites that --allow-site permits"
    if failure := _describe_load_failure(evidence):
        return "rejected", failure
    if any(download.has_failed for download in evidence.downloads):
        return "rejected", "the download failed"
    if html_download := next(
        (download for download in evidence.downloads if _is_web_page_in_place_of_file(download)), None
    ):
        return (
            "rejected",
            f"the site sent {'a sign-in' if html_download.kind != 'HTML' else 'a web'} page in place of the file",
        )
    if errors := page_errors.find_inline_errors(evidence) or page_errors.find_new_page_errors(evidence):
        return "rejected", page_errors.format_errors(errors)
    if not evidence.dialog and (
        reason := evidence.value_problem or describe_value_mismatch(evidence) or _describe_lost_value(evidence)
    ):
        return "rejected", reason
    if reason := _describe_missing_text(evidence) or _describe_unchanged_toggle(evidence):
        return "rejected", reason
    if (
        evidence.kind == "navigate"
        and evidence.dialog
        and evidence.dialog[0] == "beforeunload"
        and not evidence.is_replayed
    ):
        return "no_effect", "the page has not been left, and asks whether to leave it"
    if evidence.expect and not evidence.is_expectation_met and not evidence.dialog:
        return "no_effect", f"{quote(evidence.expect)} did not appear"
    is_form_unchanged = page_errors.is_form_redisplayed(evidence) and not page_errors.has_text_changed(evidence)
    if is_form_unchanged and evidence.kind != "fill" and not evidence.is_expectation_met:
        return "unconfirmed", "the form came back with no word either way"
    if any(change.has_slipped for change in evidence.changes) and not evidence.has_external_effect:
        return "no_effect", "it moved or was covered during the press, so the click went elsewhere"
    has_changed = any(change.effects or change.is_already_satisfied for change in evidence.changes)
    if has_changed or evidence.has_external_effect or evidence.is_satisfied or evidence.expected_value is not None:
        return "landed", evidence.caveat
    if any(change.is_only_busy or change.has_pending_request for change in evidence.changes):
        return "no_effect", "the page is still busy, and nothing has come of it"
    return "no_effect", "the input arrived, and nothing came of it"


def _is_web_page_in_place_of_file(download: Download) -> bool:
    """Office formats are left out, because sites export HTML tables under those extensions."""
    may_be_html = download.path.suffix.lower() in ("", ".html", ".htm", ".xhtml", ".xls", ".doc", ".txt", ".md")
    return download.kind == "sign-in page" or (download.kind == "HTML" and not may_be_html)


def describe_value_mismatch(evidence: Evidence) -> str:
    """Return why the field's value is not the expected one, or "" if it is."""
    field = "source" if evidence.is_code else evidence.target.field_kind if evidence.target else "text"
    if (
        evidence.actual_value is None
        or evidence.expected_value is None
        or field_values.is_same_value(evidence.expected_value, evidence.actual_value, field)
    ):
        return ""
    if any(
        change.joined_characters and field_values.is_same_value(evidence.expected_value, change.joined_characters)
        for change in evidence.changes
    ):
        return ""
    if evidence.is_secret:
        return "the field does not hold what was typed"
    return f"the field holds {quote(evidence.actual_value)}, not {quote(evidence.expected_value)}"


def _describe_lost_value(evidence: Evidence) -> str:
    """Return a reason if a text field was removed while it was filled, and its value went nowhere, or else ""."""
    expected, page = evidence.expected_value, evidence.page_after
    is_text = evidence.target and evidence.target.field_kind in ("text", "editor") and not evidence.is_secret
    if not (is_text and expected) or evidence.actual_value is not None or evidence.has_external_effect:
        return ""
    is_shown = page.is_truncated or field_values.contains_value(page.text, expected)
    return "" if is_shown else "the field is gone, and the page does not show its value"


def _describe_missing_text(evidence: Evidence) -> str:
    """Return why the typed text is missing, or "".

    A terminal or a row of one-character inputs may show it elsewhere.
    """
    typed, actual_value = evidence.typed_text, evidence.actual_value
    if not typed or actual_value is None or "\n" in typed or evidence.has_external_effect and not actual_value:
        return ""
    texts = [
        actual_value,
        " ".join(line.name for line in evidence.lines),
        *(change.joined_characters for change in evidence.changes),
    ]
    if any(field_values.contains_value(text, typed) for text in texts):
        return ""
    return "the field does not hold what was typed" if evidence.is_secret else f"the field holds {quote(actual_value)}"


def _describe_unchanged_toggle(evidence: Evidence) -> str:
    """Return why a clicked checkbox or radio button is unchanged, or "". A dialog or a new view excuses it."""
    is_deferred = (
        evidence.dialog
        or evidence.destination_url
        or any(change.opened_dialog is not None for change in evidence.changes)
    )
    is_menu_item = evidence.target and evidence.target.role.startswith("menuitem")
    is_deferred = is_deferred or bool(is_menu_item and evidence.opens_view)
    if evidence.state_to_change is None or evidence.actual_value != evidence.state_to_change or is_deferred:
        return ""
    return f"it is still {'checked' if evidence.actual_value == 'true' else 'unchecked'}"


def _describe_write(write: Write) -> str:
    description = f"{write.method} {format_url(write.url, get_origin(write.url))}"
    if write.state == "dropped":
        return f"{description} was dropped: {write.reason or 'it was not recorded for this step'}"
    if write.state == "pending" and not write.reason:
        return f"{description} has no answer yet"
    description += f" answered {write.status}" if write.status else ""
    return f"{description}: {quote(write.reason)}" if write.reason else description


def _describe_load_failure(evidence: Evidence) -> str:
    if not (document := evidence.document_request) or evidence.downloads:
        return evidence.load_error and f"the page could not be loaded ({evidence.load_error})"
    url = format_url(document.url)
    if not document.response:
        return "" if evidence.has_loaded or evidence.dialog else f"{url} did not answer in time"
    if document.response.error:
        return f"{url} could not be loaded ({evidence.load_error or document.response.error})"
    return f"{url} answered {document.response.status}" if document.response.status >= 400 else ""
