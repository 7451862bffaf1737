"""Measure the server, and print Markdown tables of medians: make bench ARGS="codex --runs 3"."""

import argparse
import os
import sys

from tests.bench import peers, scale
from tests.rig import seal

PARTS = {
    "claude": lambda runs: peers.compare("claude", runs),
    "codex": lambda runs: peers.compare("codex", runs),
    "store": scale.large_against_small,
    "endurance": lambda runs: scale.endurance(),
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    if not seal.is_sealed():
        sys.exit("Real agents run only sealed: use `make bench`.")
    for part in arguments.parts or PARTS:
        print(PARTS[part](arguments.runs))
        print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.\n", flush=True)


if __name__ == "__main__":
    main()
