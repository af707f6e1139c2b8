"""Saved routines as MCP prompts."""

import json
from collections.abc import Mapping

from mcp.types import GetPromptResult, Prompt, PromptArgument, PromptMessage, TextContent

from surefoot.core.errors import SurefootError
from surefoot.core.text import quote, truncate_text
from surefoot.tools.session import Session
lazy from surefoot.routines.schema import bindings

_MAX_LIST_BYTES = 800_000


def list_prompts(session: Session) -> list[Prompt]:
    prompts, remaining_bytes = [], _MAX_LIST_BYTES
    for listing in [] if session.offered_routines else session.routine_manager.catalog.list_routines():
        arguments = [
            PromptArgument(
                name=name,
                description="A JSON list, or one value a line." if parameter.is_list else None,
                required=parameter.default is None,
            )
            for name, parameter in listing.params.items()
        ]
        description = truncate_text(session.vault.redact(listing.description), 300)
        prompt = Prompt(
            name=listing.name, title=format_title(listing.name), description=description, arguments=arguments
        )
        if (remaining_bytes := remaining_bytes - len(prompt.model_dump_json().encode())) < 0:
            break
        prompts += [] if listing.is_damaged else [prompt]
    return prompts


def get_prompt(session: Session, name: str, arguments: Mapping[str, str]) -> GetPromptResult:
    """A client sends an optional argument that was left blank as "", which then means its default."""
    if session.offered_routines:
        raise SurefootError(f"This server offers no prompt {quote(name, 70)}. Its routines are tools.")
    routine = session.routine_manager.store.load(name)
    optional_names = {key for key, parameter in routine.params.items() if parameter.default is not None}
    values = {key: value for key, value in arguments.items() if value or key not in optional_names}
    bindings.resolve_parameters(routine, values)
    call = json.dumps({"name": name, "params": values}, ensure_ascii=False)
    text = (
        f"Run my saved routine: call routine_replay with {call}. If it pauses for approval, show me what it would send."
    )
    return GetPromptResult(messages=[PromptMessage(role="user", content=TextContent(text=text))])


def format_title(routine_name: str) -> str:
    return routine_name.replace("-", " ").capitalize()
