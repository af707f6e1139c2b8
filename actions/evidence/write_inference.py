"""Requests that are writes by their result: a GET from a control, a POST on page load, and apparent analytics.

Such a request is a write if it was answered 201, or if what resulted is a confirmation or a removed row.
"""

import re
from urllib.parse import urlsplit

from surefoot.actions.evidence.messages import list_new_lines
from surefoot.actions.model import Evidence
from surefoot.actions.verdict import page_errors
from surefoot.actions.writes import request_fields, response_errors
from surefoot.actions.writes.action_context import ActionContext, Exchange
from surefoot.core import lexicon
from surefoot.core.records import Write
from surefoot.core.urls import get_origin, is_id

MAX_CONFIRMATION_PAGE_LENGTH = 300
MAX_ACKNOWLEDGEMENT_SIZE = 60
_CONTROL_ACTIONS = ("click", "double_click", "click_at", "press", "drag", "dialog")


def infer_writes(evidence: Evidence, context: ActionContext) -> list[Write]:
    """Move the candidates of `context` that `evidence` shows to be writes into its writes, and return them."""
    answered = [exchange for exchange in context.candidates if exchange.write.state == "accepted"]
    answered = [exchange for exchange in answered if not exchange.write.is_poll]
    if not (evidence.has_loaded or evidence.destination_url):
        answered = [exchange for exchange in answered if exchange.write.trigger != "load"]
    if not _is_control_action(evidence):
        answered = [exchange for exchange in answered if exchange.write.trigger == "load"]
    inferred = [exchange for exchange in answered if exchange.write.status == 201]
    if not (inferred or context.writes or _opens_route_silently(evidence, context)):
        posts = [exchange for exchange in answered if exchange.write.method != "GET"]
        reads = [exchange for exchange in answered if _is_write_by_get(exchange, evidence)]
        is_confirmed = shows_confirmation(evidence) or removes_row(evidence)
        inferred = posts[-1:] if posts and is_confirmed else reads[:1]
    for exchange in inferred:
        context.candidates.remove(exchange)
        context.add_exchange(exchange)
    return [exchange.write for exchange in inferred]


def _opens_route_silently(evidence: Evidence, context: ActionContext) -> bool:
    """Whether a link led to its own route in the same document, and that shows content and reports no change.

    There, a single word such as "Finished" is a record's status, and the link's row is gone as a matter of course.
    """
    if evidence.has_loaded or _is_brief(evidence) or not context.has_opened_route(evidence.page_after.url):
        return False
    notices, remarks = ([text for text in texts if " " in text] for texts in page_errors.list_new_messages(evidence))
    return not (any(map(_is_claim, [*notices, *remarks])) or any(map(_is_sentence, notices)))


def shows_confirmation(evidence: Evidence) -> bool:
    """Whether the page reports a completed change: in so many words, or in a notice that is its whole answer."""
    notices, remarks = page_errors.list_new_messages(evidence)
    control_name = evidence.target.name.casefold() if evidence.target else None
    texts = [*notices, *remarks]
    if (
        evidence.has_loaded
        and len(evidence.page_after.text) < MAX_CONFIRMATION_PAGE_LENGTH
        and not evidence.page_after.labels
    ):
        texts += list_new_lines(evidence.page_before, evidence.page_after)[:2]
    elif evidence.has_loaded and _is_same_page(evidence):
        texts += list_new_lines(evidence.page_before, evidence.page_after)
    if any(_is_claim(text) and text.casefold() != control_name for text in texts):
        return True
    is_whole_answer = _is_brief(evidence) or _is_same_page(evidence) if evidence.has_loaded else not evidence.opens_view
    return is_whole_answer and any(_is_sentence(notice) for notice in notices)


def _is_brief(evidence: Evidence) -> bool:
    return len(evidence.page_after.text) < MAX_CONFIRMATION_PAGE_LENGTH and " | " not in evidence.page_after.text


def _is_same_page(evidence: Evidence) -> bool:
    """Whether the new document has the heading of the old one, and at most two lines that it lacked."""
    before, after = evidence.page_before, evidence.page_after
    return before.headings[:1] == after.headings[:1] and len(list_new_lines(before, after, with_rows=True)) <= 2


def _is_form_receipt(write: Write, evidence: Evidence) -> bool:
    """Whether a form that is no search was answered, in any language, by a sentence and no data."""
    target, after = evidence.target, evidence.page_after
    if not target or target.role == "link" or not _is_brief(evidence) or after.labels:
        return False
    if lexicon.SEARCH_TEXT.search(f"{target.name} {write.url} {' '.join(evidence.page_before.labels)}"):
        return False
    lines = [line for line in list_new_lines(evidence.page_before, after) if line not in after.headings]
    return bool(lines) and all(re.fullmatch(r"[^:\d]+ [^:\d]+[.!。]", line) for line in lines[:2])


def removes_row(evidence: Evidence) -> bool:
    """Whether the element's row is gone from a page that is otherwise the same."""
    before, after, target = evidence.page_before, evidence.page_after, evidence.target
    if not target or not target.row or before.headings[:1] != after.headings[:1] or after.is_truncated:
        return False
    if urlsplit(before.url).path != urlsplit(after.url).path and set(after.labels) - set(before.labels):
        return False  # the record's form, which has its key in a field and not in its text
    key = target.row[0]
    rows_before = [line for line in before.text.split("\n") if key not in line]
    is_same_page = 2 * sum(line in after.text for line in rows_before) > len(rows_before)
    return is_same_page and key in before.text and key not in after.text


def _is_control_action(evidence: Evidence) -> bool:
    is_choice = (
        evidence.kind == "fill" and evidence.target and evidence.target.field_kind in ("select", "check", "choice")
    )
    return (evidence.kind in _CONTROL_ACTIONS or bool(is_choice)) and not (
        evidence.downloads or evidence.page_after.credential_prompt
    )


def _is_claim(text: str) -> bool:
    is_data = len(text) >= 200 or re.search(r": | \| ", text) or lexicon.VIEW_STATUS_TEXT.search(text)
    return not is_data and bool(lexicon.CONFIRMATION_TEXT.search(text) or lexicon.COMPLETED_ACTION_TEXT.search(text))


def _is_sentence(text: str) -> bool:
    """A notice with a number reports data, such as a count of results. One with an ellipsis reports progress."""
    return not (re.search(r"\d|\.\.\.$|…$", text) or lexicon.VIEW_STATUS_TEXT.search(text)) and any(
        map(str.isalpha, text)
    )


def _is_write_by_get(exchange: Exchange, evidence: Evidence) -> bool:
    write = exchange.write
    if write.method != "GET" or evidence.page_before.credential_prompt:
        return False
    if exchange.request and exchange.request.is_document:
        return _is_write_by_link(write, evidence)
    if evidence.has_loaded:
        return _is_acknowledgement(exchange) and page_errors.has_text_changed(evidence) and not evidence.destination_url
    notices, remarks = page_errors.list_new_messages(evidence)
    if removes_row(evidence) or any(map(_is_claim, [*notices, *remarks])):
        return get_origin(write.url) == get_origin(evidence.page_before.url) or _is_acknowledgement(exchange)
    is_relabeled = [line.role for line in evidence.lines] == [evidence.target and evidence.target.role]
    if evidence.opens_view and not (is_relabeled or (evidence.target and evidence.target.row)):
        return False
    if _is_acknowledgement(exchange):
        has_changed = page_errors.has_text_changed(evidence) or bool(exchange.sent.response and evidence.changes)
        return bool(notices or remarks) or (exchange.is_body_read and has_changed)
    return not evidence.opens_view and any(_is_sentence(notice) and " " in notice for notice in notices)


def _is_write_by_link(write: Write, evidence: Evidence) -> bool:
    before, after = evidence.page_before, evidence.page_after
    target = evidence.target
    is_record_url = is_id(urlsplit(write.url).path.rstrip("/").rpartition("/")[2]) and write.status == 200
    page_names = after.text.split("\n") if is_record_url else after.headings[:1]
    is_title = target and "list" in target.attrs and (is_record_url or not target.row)
    if target and is_title and any(target.name in text for text in page_names):
        return False  # a record's own link, whose page may well show the record's status
    if shows_confirmation(evidence) or removes_row(evidence) or _is_form_receipt(write, evidence):
        return True
    if write.status not in (302, 303, 307):
        return False
    has_returned = urlsplit(before.url).path == urlsplit(after.url).path
    notices, _ = page_errors.list_new_messages(evidence)
    return any(map(_is_sentence, notices)) or (has_returned and page_errors.has_text_changed(evidence))


def _is_acknowledgement(exchange: Exchange) -> bool:
    """Whether the response holds no data, so that the request can only have been sent for its side effect."""
    if exchange.write.status == 204:
        return True
    if not exchange.is_body_read:
        return exchange.response_size is not None and exchange.response_size <= MAX_ACKNOWLEDGEMENT_SIZE
    body = exchange.response_body.strip()
    if not isinstance(response_errors.parse_json(body), dict):
        return body.lower() in ("", "ok", "true")
    fields = request_fields.parse_response(body)
    return (
        all(
            (name in ("ok", "success") and value == "true") or value in ("ok", "success")
            for name, value in fields.items()
        )
        and "[" not in body
    )
