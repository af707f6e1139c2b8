"""Runs the action cases on every contender with default settings, and counts failed actions reported as successes.

Only a case with one click or one fill, on an element with a role, applies to all four. A reply that is not an error
counts as a reported success. A case is excluded from a peer's count if the peer does not show the element or sends an
invalid MCP reply.
"""

import asyncio
from collections import Counter
from contextlib import suppress

from mcp.shared.exceptions import MCPError

from evals.bench import contenders
from evals.bench.contenders import CONTENDER_TYPES, Contender
from tests.cases import CASES
from tests.cases.case import Case
from tests.kit import Site


def applies_to_all_contenders(case: Case) -> bool:
    is_simple = not (case.setup_actions or case.is_slow or case.action.expect) and not isinstance(
        case.after_lookup, type(case.action)
    )
    has_definite_verdict = case.verdicts == {"landed"} or "landed" not in case.verdicts
    has_named_targets = all(target.role and not target.row for target in case.action.targets)
    return (
        is_simple
        and has_definite_verdict
        and has_named_targets
        and case.action.kind in ("click", "fill")
        and "dialog" not in case.expected_texts
    )


async def classify_result(contender: Contender, case: Case, site: Site) -> str:
    await contender.open_url(case.serve(site))
    await contender.take_snapshot()
    refs = [contender.find_ref(str(target.role), target.name) for target in case.action.targets]
    if case.after_lookup:
        await site.evaluate(case.after_lookup)
    if case.action.kind == "click":
        await contender.click(refs[0])
    else:
        await contender.fill(
            *(
                (str(target.role), target.name, value)
                for target, value in zip(case.action.targets, case.action.values, strict=True)
            )
        )
    if "landed" not in case.verdicts:
        return "failure told" if contender.has_failed else "false success"
    if not contender.has_failed:
        return "success told"
    return "failure told" if await case.find_discrepancies(site, timeout=1) else "false alarm"


async def measure_verdicts(_: str) -> None:
    """Cases with a native dialog or a new tab are excluded, since they would block a peer's next case."""
    disruptive_markers = (
        "alert(",
        "confirm(",
        "prompt(",
        "beforeunload",
        "open(",
        "_blank",
        'type="file"',
        "type=file",
        "download",
    )
    cases = [
        case
        for case in CASES
        if applies_to_all_contenders(case) and not any(marker in case.page for marker in disruptive_markers)
    ]
    print(f"{len(cases)} cases, of which {sum('landed' not in case.verdicts for case in cases)} must fail")
    await asyncio.gather(*(count_results(contender_type, cases) for contender_type in CONTENDER_TYPES))


async def count_results(contender_type: type[Contender], cases: list[Case]) -> None:
    counts: Counter[str] = Counter()
    async with contenders.start_contender(contender_type, fastest=False) as contender:
        for case in cases:
            with Site() as site, suppress(LookupError, MCPError):
                counts[await classify_result(contender, case, site)] += 1
    failure_count = counts["false success"] + counts["failure told"]
    success_count = counts["false alarm"] + counts["success told"]
    summary = f"{counts['false success']} false successes in {failure_count}, "
    summary += f"{counts['false alarm']} false alarms in {success_count}"
    print(f"  {contender_type.name:<22}{summary}", flush=True)
