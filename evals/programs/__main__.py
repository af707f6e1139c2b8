import argparse
import asyncio
import sys

from evals.programs import kills, real_apps, scale

SIZED_PARTS = {
    "kills": kills.run_kills,
    "extraction-scale": scale.run_extraction_scale,
    "loop-scale": scale.run_loop_scale,
}

parser = argparse.ArgumentParser(prog="python -m evals.programs")
parser.add_argument("part", choices=["apps", *SIZED_PARTS])
parser.add_argument("names", nargs="*", help="run only the apps or cases that contain one of these")
parser.add_argument("--share", type=float, default=1, help="run only this share of the kills or the records")
options = parser.parse_args()
is_sized = options.part in SIZED_PARTS
run = SIZED_PARTS[options.part](options.share) if is_sized else real_apps.run_real_apps(options.names)
sys.exit(not asyncio.run(run))
