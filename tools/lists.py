"""The tool that extracts a list."""

import re
from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from surefoot.core import lexicon
from surefoot.core.errors import SurefootError
from surefoot.core.list_locators import MAX_FIELD_COUNT, MAX_RECORD_COUNT
from surefoot.core.text import quote
from surefoot.tools.definition import NON_DESTRUCTIVE, Tool
from surefoot.tools.runs import Params, stringify_params, wait_and_reply
from surefoot.tools.session import current_session
lazy from surefoot.browser import list_queries, queries
lazy from surefoot.core.masking import unmask_text
lazy from surefoot.routines.extraction.extractor import create_live_reader
lazy from surefoot.routines.live_extraction import LiveExtraction
lazy from surefoot.routines.schema.validation import PARAMETER_NAME


async def extract(
    ref: str,
    ctx: Context,
    name: str = "",
    fields: Params = None,
    next: str = "",
    limit: Annotated[int, Field(ge=1, le=MAX_RECORD_COUNT)] | None = None,
) -> CallToolResult:
    """All records of a table or list, into a JSON file. ref: it, or an element of one record. fields: each name and
    its text or link URL in that record; default every column. next: the ref of Next or Load more, or scroll. With a
    name, a routine returns the list and can loop over it."""
    session, examples = current_session.get(), stringify_params(fields)
    executor, manager = session.executor, session.routine_manager
    manager.require_idle_browser()
    if name and not PARAMETER_NAME.fullmatch(name):
        raise SurefootError(f"name={quote(name, 70)} is not a name of letters, digits and underscores.")
    if len(examples) > MAX_FIELD_COUNT:
        raise SurefootError(f"fields has {len(examples):,} entries, and {MAX_FIELD_COUNT} is the most allowed.")
    for field_name in examples:
        if not re.fullmatch(r"[^{}\n]{1,100}", field_name) or not field_name.strip():
            raise SurefootError(f"The field name {quote(field_name, 60)} must have 1 to 100 characters and no braces.")
    next_ref = "" if (next := next.strip().removeprefix("ref=")) == "scroll" else next
    if next_ref and not re.fullmatch(r"e\d+", next_ref):
        raise SurefootError(f"next={quote(next, 40)} is neither a ref such as e12 nor scroll.")
    async with executor.action_lock:
        [control] = await queries.describe_elements(executor.browser, [next_ref]) if next_ref else [None]
        if control and lexicon.COMMIT_LABEL.search(f"{control.name} {control.text}"):
            raise SurefootError(
                f"next={next_ref} is {quote(control.name, 60)}, which may change the site. "
                "Give the control for the next page."
            )
        examples = {field_name: unmask_text(text) for field_name, text in examples.items()}
        extraction = await list_queries.describe_list(executor.browser, ref, examples, next_ref)
    extraction.scrolls, extraction.limit = next == "scroll", limit
    reader = await create_live_reader(executor, extraction)
    return await wait_and_reply(manager.start_extraction(LiveExtraction(reader, name)), ctx)


TOOLS = [Tool(extract, "Extract a list", NON_DESTRUCTIVE)]
