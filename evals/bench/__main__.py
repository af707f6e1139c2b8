import argparse
import asyncio
import os
from functools import partial

from evals.bench import apps, by_hand, calls, cases, corners, growth, jobs, order, shop, wide

PARTS = {"start": calls.measure_startup, "actions": calls.measure_actions, "task": order.measure_order_task}
PARTS |= {"extraction": jobs.measure_extraction, "loop": jobs.measure_loop, "batch": jobs.measure_batch}
PARTS |= {
    "by-hand": by_hand.measure_manual_jobs,
    "form": corners.measure_form_fill,
    "pages": corners.measure_large_pages,
}
PARTS |= {"first-page": corners.measure_first_page, "commands": corners.measure_commands}
PARTS |= {"growth": growth.measure_growth}
PARTS |= {name: partial(apps.measure_replay, name) for name in apps.SCRIPTS}
PARTS |= {"hooks": apps.measure_hook_overhead, "cases": cases.measure_verdicts, "wide": wide.measure_input_sizes}


async def main(parts: list[str]) -> None:
    with shop.start_shop() as site_url:
        for part in parts:
            print(f"\n== {part} ({os.cpu_count()} cores, load {os.getloadavg()[0]:.1f})", flush=True)
            try:
                await PARTS[part](site_url)
            except* (AssertionError, LookupError) as error:
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                print(f"FAILED, so not timed: {error}", flush=True)


parser = argparse.ArgumentParser(prog="python -m evals.bench", description="Medians, with the middle half in brackets.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
options = parser.parse_args()
if unknown := set(options.parts) - PARTS.keys():
    parser.error(f"there is no part {unknown.pop()}")
asyncio.run(main(options.parts or list(PARTS)))
