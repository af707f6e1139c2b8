"""Kills the server or the browser at seeded points of a run with two commits, and runs it again.

The pauses of the second run are answered from the site's request log.
"""

import asyncio
import json
import random
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from mcp.shared.exceptions import MCPError

from evals.apps.process import create_temp_directory
from surefoot.core.storage.journal import Journal
from tests.kit import Agent, Reply, Request, Site, build_redirect, start_agent
from tests.kit.processes import find_server_process, list_browser_processes, wait_for_exit
from tests.kit.routines import RoutineClient

KILL_COUNT = 200
COMMIT_PATHS = {3: "/invoices", 5: "/payments"}
"""The request path of each commit, by step number."""


def serve_payment_pages(site: Site) -> str:
    def render_form(heading: str, action_path: str, button: str) -> str:
        return f"""<h1>{heading}</h1><form method=post action={action_path}>
        <p><label>Reference <input name=reference></label><p><button>{button}</button></form>"""

    async def handle_post(request: Request) -> object:
        await asyncio.sleep(0.05)  # so that many kills occur between a write and its response
        return build_redirect("/pay" if request.path == "/invoices" else "/paid")

    site.serve_page(render_form("Payment", "/payments", "Pay"), path="/pay", probe=False)
    site.serve_page("<h1>Paid</h1>", path="/paid", probe=False)
    site.add_route("POST /*", handle_post)
    return site.serve_page(render_form("Invoice", "/invoices", "Create"), probe=False)


def count_received_writes(site: Site, reference: str) -> Counter[str]:
    return Counter(write.path for write in site.writes if write.form["reference"] == reference)


async def replay_to_completion(agent: Agent, site: Site, name: str, reference: str, counts: Counter[str]) -> Reply:
    reply = await agent.call_tool("routine_replay", name=name, params={"reference": reference})
    for _ in range(10):
        if reply.reason == "approval":
            if "were sent before" in reply:
                counts["finished unseen, and said so"] += 1
                return await agent.call_tool("routine_resume", run=reply.run_id, action="abort")
            reply = await agent.call_tool("routine_approve", run=reply.run_id, all=True)
        elif reply.reason == "unconfirmed":
            path = next(path for number, path in COMMIT_PATHS.items() if f"step {number} of" in reply)
            answer = "happened" if count_received_writes(site, reference)[path] else "not_happened"
            counts[f"asked, and it had {answer.replace('_', ' ')}"] += 1
            reply = await agent.call_tool("routine_resume", run=reply.run_id, action=answer)
        else:
            break
    return reply


def count_false_done_commits(home: Path, site: Site, paths: dict[str, str]) -> int:
    """Count the commits that the journal records as done and that the site did not receive."""
    journal = Journal(home)
    assert journal.execute_sql("pragma integrity_check") == [("ok",)]
    sql = "select c.details, s.details from commits c join streams s on s.id = c.stream where c.state = 'done'"
    rows = [
        (json.loads(commit_details)["step_id"], json.loads(run_details)["params"]["reference"])
        for commit_details, run_details in journal.execute_sql(sql)
    ]
    journal.close()
    return sum(not count_received_writes(site, reference)[paths[step]] for step, reference in rows)


async def record_routine(agent: Agent, site: Site) -> tuple[str, float]:
    """Return the routine's name, and the duration of a run in seconds."""
    routine = await RoutineClient.start_recording(agent, serve_payment_pages(site))
    for button in ("Create", "Pay"):
        await routine.fill("Reference", "Recorded job")
        await routine.click(button)
    await routine.draft_and_save(reference="Recorded job")
    for reference in ("First run", "Second run"):
        start_time = time.monotonic()
        assert (await replay_to_completion(agent, site, routine.name, reference, Counter())).status == "done"
    return routine.name, time.monotonic() - start_time


async def run_kills(kill_target: str, share: float) -> bool:
    generator, counts = random.Random(kill_target), Counter[str]()
    references = [f"Job {number:03}" for number in range(round(KILL_COUNT * share))]
    with Site() as site, create_temp_directory("home") as home:
        async with start_agent(home) as agent:
            name, seconds = await record_routine(agent, site)
        steps = json.loads((home / "routines" / name / "v1.json").read_text())["steps"]
        paths = {steps[number - 1]["id"]: path for number, path in COMMIT_PATHS.items()}
        pending_references, interrupted_reference = list(references), ""
        while pending_references or interrupted_reference:
            async with start_agent(home) as agent:
                while True:
                    await agent.open_url(site.build_url("/paid"))
                    if interrupted_reference:
                        await replay_to_completion(agent, site, name, interrupted_reference, counts)
                        if count_received_writes(site, interrupted_reference) != Counter(COMMIT_PATHS.values()):
                            print(interrupted_reference, *(reply.text for *_, reply in agent.transcript[-8:]), sep="\n")
                    if not (interrupted_reference := pending_references.pop(0) if pending_references else ""):
                        break
                    server = find_server_process(home)
                    [process] = [server] if kill_target == "server" else list_browser_processes(server)
                    process_tree = [process, *process.children(recursive=True)]
                    first_attempt = asyncio.create_task(run_first_attempt(agent, name, interrupted_reference))
                    await asyncio.sleep(generator.uniform(0.1, 1.1) * seconds)
                    process.kill()
                    reported_done = await first_attempt
                    await wait_for_exit(process_tree)
                    received_count = count_received_writes(site, interrupted_reference).total()
                    counts[f"killed with {received_count} of 2 commits at the site"] += 1
                    counts["FALSE done"] += count_false_done_commits(home, site, paths) + (
                        reported_done and received_count < 2
                    )
                    if kill_target == "server":
                        break
        write_counts = [
            count_received_writes(site, reference)[path] for reference in references for path in COMMIT_PATHS.values()
        ]
    counts["DUPLICATE writes"], counts["LOST writes"] = sum(count > 1 for count in write_counts), write_counts.count(0)
    print(f"{len(references)} kills of the {kill_target}")
    for label, count in sorted(counts.items()):
        print(f"  {count:>4} {label}")
    return not any(count for label, count in counts.items() if label.split()[0].isupper())


async def run_first_attempt(agent: Agent, name: str, reference: str) -> bool:
    """Return whether the reply was `done`."""
    with suppress(MCPError):
        reply = await agent.call_tool("routine_replay", name=name, params={"reference": reference})
        if reply.reason == "approval":
            reply = await agent.call_tool("routine_approve", run=reply.run_id, all=True)
        return bool(reply.status == "done")
    return False
