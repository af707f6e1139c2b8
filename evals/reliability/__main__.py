import argparse
import asyncio
import sys
from functools import partial

from evals.reliability import conformance, kills, soak

PARTS = {
    "kill-server": partial(kills.run_kills, "server"),
    "kill-browser": partial(kills.run_kills, "browser"),
    "soak": soak.run_soak,
    "conformance": conformance.run_conformance,
}

parser = argparse.ArgumentParser(prog="python -m evals.reliability")
parser.add_argument("part", choices=PARTS)
parser.add_argument("--share", type=float, default=1, help="run only this share of the kills or the soak")
options = parser.parse_args()
sys.exit(not asyncio.run(PARTS[options.part](options.share)))
