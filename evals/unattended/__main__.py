"""`python -m evals.unattended [--days N]` runs a daily job on Django and Gitea, and exits 1 if a target is missed."""

import argparse
import asyncio
import sys
from collections import Counter
from contextlib import ExitStack

from aiohttp import web

from evals.apps.loopback import serve_application
from evals.apps.process import create_temp_directory
from evals.unattended.schedule import advance_day, get_fault, measure_home_bytes
from evals.unattended.scheduler import Scheduler
from evals.unattended.sites import start_django, start_gitea

RETENTION_SHARE = 0.3
"""Of the days, so that most of them come after the retention limit."""
MAX_HOME_GROWTH = 0.1


def print_site_report(scheduler: Scheduler, outcomes: Counter[str]) -> bool:
    stored_counts = Counter(scheduler.site.read_titles())
    doubled_count = sum(count - 1 for count in stored_counts.values())
    wrong_count = len(stored_counts.keys() - set(scheduler.titles))
    print(f"{scheduler.site.name}: days {dict(outcomes)}, {doubled_count} doubled and {wrong_count} wrong writes")
    print(f"  handoffs: {scheduler.handoff_steps}", *scheduler.problems, sep="\n  ")
    has_repeated_handoff = len({step.partition(":")[0] for step in scheduler.handoff_steps}) < len(
        scheduler.handoff_steps
    )
    return not (doubled_count or wrong_count or scheduler.problems or has_repeated_handoff)


async def simulate_days(day_count: int) -> bool:
    notifications: list[str] = []

    async def receive_notification(request: web.Request) -> web.Response:
        notifications.append((await request.json())["message"])
        return web.Response()

    (receiver := web.Application()).router.add_post("/", receive_notification)
    with ExitStack() as stack:
        sites, home = [start_django(stack), start_gitea(stack)], stack.enter_context(create_temp_directory("days"))
        env = {
            "SUREFOOT_NOTIFY": stack.enter_context(serve_application(receiver)).replace("http:", "json:"),
            "SUREFOOT_RETENTION_DAYS": str(round(RETENTION_SHARE * day_count)),
        }
        for site in sites:
            env |= {f"SUREFOOT_SECRET_{name}": f"{site.proxy.url} {value}" for name, value in site.secrets.items()}
            site.proxy.cacheable_path_prefix = "/assets/"
        schedulers = [Scheduler(site, home, env, notifications) for site in sites]
        for scheduler in schedulers:
            await scheduler.record_routines()
        outcomes, home_sizes = {site.name: Counter[str]() for site in sites}, []
        for day in range(1, day_count + 1):
            advance_day(home)
            for scheduler in schedulers:
                outcome = await scheduler.run_day(day, fault := get_fault(day, day_count))
                outcomes[scheduler.site.name][outcome] += 1
                if outcome == "missed" or fault != "none":
                    detail = scheduler.problems[-1] if outcome == "missed" else [text[:150] for text in notifications]
                    print(f"day {day} {scheduler.site.name} {fault}: {outcome} {detail}", flush=True)
            home_sizes.append(measure_home_bytes(home))
        results = [print_site_report(scheduler, outcomes[scheduler.site.name]) for scheduler in schedulers]
    tenths = [home_sizes[day_count * index // 10 - 1] for index in range(1, 11)]
    print(f"home, kB after each tenth of the days: {[size // 1000 for size in tenths]}")
    return all(results) and tenths[-1] <= (1 + MAX_HOME_GROWTH) * tenths[5]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--days", type=int, default=100, choices=range(10, 1001), metavar="10-1000")
sys.exit(not asyncio.run(simulate_days(parser.parse_args().days)))
