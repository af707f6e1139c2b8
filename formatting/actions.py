"""Formats an action's result: the verdict, the evidence, the page changes and the next step."""

from surefoot.actions import snapshot_text
from surefoot.actions.evidence import messages
from surefoot.actions.model import ActionResult, Evidence
from surefoot.actions.verdict import page_errors
from surefoot.browser.network.downloads import Download
from surefoot.browser.probe_types import Line
from surefoot.core.records import Write
from surefoot.core.text import quote, truncate_text
from surefoot.core.urls import format_url, get_origin
from surefoot.formatting import snapshot

DIALOG_ADVICE = 'answer it with act_verified action=dialog, value "accept" or "dismiss"'
_MAX_REPORTED_TIMER_DELAY = 30
"""In seconds. A longer timer is background work, such as an autosave."""
_MAX_SUMMARY_CHARACTERS = 1000
_MIN_ECHOED_LENGTH = 3
_CHOOSE_REF_ADVICE = "use one of these refs, or take a snapshot"
_CHOOSE_OPTION_ADVICE = "fill it with one of its options"
_OBSTACLES = {
    "gone": ("that element is gone", _CHOOSE_REF_ADVICE),
    "changed": ("that element has turned into something else", _CHOOSE_REF_ADVICE),
    "elsewhere": ("that element is in another tab", "switch to it with tabs, or use a ref from this tab"),
    "hidden": ("it is hidden", "open what holds it, or take a snapshot"),
    "disabled": ("it is disabled", "do what the page needs first"),
    "read-only": ("it is read-only", "do what the page needs first"),
    "not editable": ("it opens no editor", "take a snapshot"),
    "covered": ("it is covered", "get the cover out of the way, then try again"),
    "inert": ("that part of the page is inert", "finish what the page has open"),
    "untouchable": ("it takes no pointer input", "take a snapshot"),
    "off-screen": ("it cannot be brought into view", "open what holds it, or take a snapshot"),
    "outside": ("that point is outside the element", "give pixels from its top left corner"),
    "value changed": ("a field changed its value as it lost the focus", "try again"),
    "moved": ("it moved away before the input arrived", "try again"),
    "unfocusable": ("it does not take the keyboard", "click it first"),
    "no option": ("it has no such option", _CHOOSE_OPTION_ADVICE),
    "disabled option": ("that option is disabled", _CHOOSE_OPTION_ADVICE),
    "ambiguous option": ("several options have that label", "give the option's value or its path, or click it"),
    "no dialog": ("no native dialog is open", "take a snapshot"),
    "dialog": ("a native dialog is open", DIALOG_ADVICE),
    "frozen": ("the page does not answer", "wait, or navigate to leave it"),
    "person": ("the person has control of the window", "call ask_user to wait until they hand it back"),
}
"""The description and the next step for each reason of a `blocked` verdict."""
_NEXT_STEP_BY_VERDICT = {
    "no_effect": "take a snapshot; trying again is safe",
    "rejected": "fix the cause, then try again",
    "unconfirmed": "do not repeat it: check whether it happened",
}


def describe_obstacle(reason: str) -> str:
    return _OBSTACLES.get(reason, (reason,))[0]


def format_headline(result: ActionResult) -> str:
    """Return the first line of a reply: the verdict, the action, the resulting value and the reason."""
    entry, evidence = result.entry, result.evidence
    subject = f"{entry.action} {snapshot.format_element(entry.target)}" if entry.target else entry.action
    reason = describe_obstacle(entry.reason) if entry.verdict == "blocked" else entry.reason
    has_entered_value = (
        result.has_landed and evidence.actual_value is not None and entry.action in ("fill", "type", "upload")
    )
    value = (
        f" holds {snapshot_text.format_value(evidence.actual_value or '', 200)}"
        if has_entered_value and not evidence.is_secret
        else ""
    )
    return f"{entry.verdict}: {subject}{value}{f': {reason}' if reason else ''}"


def format_evidence(result: ActionResult) -> list[str]:
    evidence = result.evidence
    lines = [format_write(write, get_origin(evidence.page_after.url)) for write in evidence.all_writes[:8]]
    if len(evidence.writes) > 8:
        lines.append(f"and {len(evidence.writes) - 8} more writes")
    failed_reads = [failed_read for change in evidence.changes for failed_read in change.failed_reads]
    lines += [
        f"read {format_url(url, get_origin(evidence.page_after.url))} answered {status}" for url, status in failed_reads
    ]
    lines += [f"the page's script threw {quote(error)}" for error in evidence.script_errors[:1] if result.has_landed]
    lines += [format_alert(message) for message in evidence.alerts]
    lines += [format_download(download) for download in evidence.downloads]
    if evidence.dialog:
        lines.append(format_dialog(*evidence.dialog))
    if evidence.opened_tab:
        lines.append(f"opened tab {evidence.opened_tab}, which is now the current one")
    if evidence.has_closed_tab:
        lines.append("the tab closed")
    if evidence.has_file_chooser and evidence.kind != "upload":
        lines.append("it asks for a file: use act_verified action=upload on the same ref")
    if timer_delays := sorted({delay for delay in evidence.timer_delays if delay <= _MAX_REPORTED_TIMER_DELAY}):
        lines.append(f"timers not waited for: {', '.join(f'{delay:g} s' for delay in timer_delays)}")
    if result.journal_error:
        lines.append(result.journal_error)
    if evidence.obstacle:
        lines += snapshot_text.format_lines_within_limit(evidence.obstacle.cover, 3000)[0]
    return lines + [snapshot.format_candidate(candidate) for candidate in result.candidates]


def format_changes(evidence: Evidence, max_characters: int) -> list[str]:
    """Return the page changes in `evidence`, without a filled target's own line, since the headline has its value."""
    changed_lines = [
        line for line in evidence.lines if evidence.expected_value is None or not _is_target_line(line, evidence)
    ]
    texts, first_omitted_line = snapshot_text.format_lines_within_limit(changed_lines, max_characters)
    if first_omitted_line or any(change.has_more_lines for change in evidence.changes):
        texts.append("more changed: take a snapshot")
    if removed_texts := [text for change in evidence.changes for text in change.removed_texts]:
        texts.append("gone: " + ", ".join(quote(text, 80) for text in removed_texts[:3]))
    effects = [effect for change in evidence.changes for effect in change.effects]
    if effects and not texts and evidence.expected_value is None and not evidence.destination_url:
        texts.append("effect: " + ", ".join(dict.fromkeys(effects)))
    return texts


def format_page_heading(url: str, title: str) -> str:
    return f"page {format_url(url)}{f' {quote(title, 120)}' if title else ''}"


def format_page_summary(evidence: Evidence) -> list[str]:
    """Return the resulting page's URL and main heading, its messages, and its new lines with a recent input."""
    page = evidence.page_after
    notices, _ = page_errors.list_new_messages(evidence)
    inputs = [text for text in evidence.recent_inputs[-3:] if len(text) >= _MIN_ECHOED_LENGTH]
    new_lines = messages.list_new_lines(evidence.page_before, page, with_rows=True)
    echoes = [line for line in new_lines if any(text in line for text in inputs)]
    texts = dict.fromkeys([*notices, *messages.list_result_messages(evidence), *echoes])
    headings = page.headings[:1]
    lines = [Line("heading", heading) for heading in headings]
    lines += [Line("text", truncate_text(text, 300)) for text in texts if text not in headings]
    summary_lines, _ = snapshot_text.format_lines_within_limit(lines, _MAX_SUMMARY_CHARACTERS)
    return [format_page_heading(page.url, page.title), *summary_lines]


def format_next_step(result: ActionResult) -> str:
    entry, evidence = result.entry, result.evidence
    if evidence.dialog:
        return f"next: {DIALOG_ADVICE}"
    if entry.verdict == "blocked":
        advice = _OBSTACLES.get(entry.reason, ("", _CHOOSE_REF_ADVICE))[1]
        return f"next: {'take a snapshot' if advice == _CHOOSE_REF_ADVICE and not result.candidates else advice}"
    is_downloading = any(not download.is_done for download in evidence.downloads)
    if entry.verdict == "unconfirmed" and (
        is_downloading or any(write.state == "pending" for write in evidence.writes)
    ):
        return "next: do not repeat it: act_verified action=wait gives the final verdict"
    if entry.action == "wait" and entry.verdict == "no_effect":
        return "next: wait again, or take a snapshot"
    if entry.action == "navigate" and not result.has_landed:
        return "next: check the address, or try again"
    return f"next: {_NEXT_STEP_BY_VERDICT[entry.verdict]}" if entry.verdict in _NEXT_STEP_BY_VERDICT else ""


def format_write(write: Write, site: str) -> str:
    operation = f" {quote(write.operation, 60)}" if write.operation else ""
    state = "" if write.state == "accepted" and write.status else f" {write.state}"
    url = write.url.replace("ws", "http", 1).partition("?")[0] if write.method == "WS" else write.url
    return f"write {write.method} {format_url(url, site)}{operation}{f' {write.status}' if write.status else ''}{state}"


def format_alert(message: str) -> str:
    return f"alert {quote(message)} (closed)"


def format_dialog(kind: str, message: str) -> str:
    return f"a {kind} dialog is open{f': {quote(message)}' if message else ''}"


def format_download(download: Download) -> str:
    state = " failed" if download.has_failed else "" if download.is_done else " is still arriving"
    return f"download {quote(str(download.path), 1000)}{state}"


def _is_target_line(line: Line, evidence: Evidence) -> bool:
    return bool(evidence.target and (line.role, line.name) == (evidence.target.role, evidence.target.name))
