#!/usr/bin/env python3
"""Draw random op cases, have Paddle compute them, and compare Scull with the results."""

import argparse
import collections
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import environments
from environments import HERE, ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "ops"
FRESH = ROOT / "build" / "op_cases"
TOP_UPS = 3  # rounds
MARGIN = 1.2  # on the draws that a top-up is expected to need

# For each op, how many cases of each generator it agreed in.
Tally = dict[str, collections.Counter[str]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", help="families, generator functions or ops; wildcards work")
    add("-n", "--count", type=int, default=100, help="cases for each op (default 100)")
    add("--exports", type=int, default=25, help="exports from a generator at first (default 25)")
    add("--seed", type=int, help="default: a new one, or 0 with --fixtures")
    add("--fixtures", action="store_true", help="rewrite the committed fixtures instead")
    add("--paddle", type=int, choices=(2, 3), help="only the cases of this version of Paddle")
    add("--no-run", action="store_true", help="write the cases, but do not run Scull")
    add("--verbose", action="store_true", help="show Paddle's own messages in full")
    add("--runner", type=Path, default=ROOT / "build/release/tests/ops_cases_test")
    # For the worker: draw only from these generators, this many times as much as at first.
    add("--shares", type=json.loads, default={}, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.seed is None:
        args.seed = 0 if args.fixtures else random.randrange(1_000_000)
    args.folder = FIXTURES if args.fixtures else FRESH / str(args.seed)
    return args


def write_cases(args: argparse.Namespace, seed: int, shares: dict[str, float]) -> bool:
    arguments = *sys.argv[1:], "--seed", seed, "--shares", json.dumps(shares)
    versions = [args.paddle] if args.paddle else [2, 3]
    return not sum(environments.run(v, HERE / "op_worker.py", *arguments) for v in versions)


def run_cases(args: argparse.Namespace, folder: Path, **variables: str) -> bool:
    chosen = {"SCULL_OP_CASES": str(folder), "SCULL_OP_FILTER": " ".join(args.patterns)}
    done = subprocess.run([args.runner, "[cases]"], env=os.environ | chosen | variables, cwd=ROOT)
    return done.returncode == 0


def compare(
    args: argparse.Namespace, seed: int, shares: dict[str, float], tallies: dict[str, Tally]
) -> bool:
    """Runs one round of fresh cases, and adds them to the tally of their kind of reference."""
    folder = FRESH / str(seed)
    folder.mkdir(parents=True)
    written = write_cases(args, seed, shares)
    report = folder / "tally.txt"
    agreed = run_cases(args, folder, SCULL_OP_TALLY=str(report))
    if not report.exists():
        sys.exit("Scull did not get through the cases")
    for line in report.read_text("utf-8").splitlines():
        op, *cases = line.split()
        for tally in tallies.values():
            tally.setdefault(op, collections.Counter())
        for reference, generator in (case.split(":") for case in cases):
            tallies["any"][op][generator] += 1
            tallies["paddle"][op][generator] += reference == "paddle"
    return written and agreed


def top_up(short: Tally, count: int, drawn: dict[str, float]) -> dict[str, float]:
    """The shares that should bring these ops to `count`, from the generators that yield most."""
    shares: dict[str, float] = {}
    for op, counts in short.items():
        yields = {name: cases / drawn[name] for name, cases in counts.items()}
        # An op's own generators exercise its attributes, where others only happen to use it.
        for name in sorted(yields, key=lambda name: (name.endswith(f"/{op}"), yields[name]))[-1:]:
            share = MARGIN * (count - counts.total()) / yields[name]
            shares[name] = max(shares.get(name, 0), share)
    return shares


def fewer_than(count: int, ops: list[str], tally: Tally) -> Tally:
    return {op: tally[op] for op in ops if tally[op].total() < count}


def show(title: str, tally: Tally) -> None:
    print(f"{title}:", ", ".join(f"{op} {tally[op].total()}" for op in tally) or "none")


def check_fresh_cases(args: argparse.Namespace) -> bool:
    tallies: dict[str, Tally] = {"any": {}, "paddle": {}}
    tally = tallies["any"]
    passed = compare(args, args.seed, {}, tallies)
    named = {name.split("/")[-1] for counts in tally.values() for name in counts}
    ops = [op for op in tally if op in named or not args.patterns]

    drawn: dict[str, float] = collections.defaultdict(lambda: 1)
    for seed in range(args.seed + 1, args.seed + 1 + TOP_UPS):
        shares = top_up(fewer_than(args.count, ops, tally), args.count, drawn)
        if not passed or not shares:
            break
        print(f"drawing more from {len(shares)} generators", flush=True)
        passed = compare(args, seed, shares, tallies)
        for name, share in shares.items():
            drawn[name] += share

    short = fewer_than(args.count, ops, tally)
    fewest = min((tally[op].total() for op in ops), default=0)
    print(f"{len(ops)} ops, each of which agreed in at least {fewest} cases")
    show(f"fewer than {args.count}", short)
    others = [op for op in ops if op not in short]
    show("enough only with formulas; by Paddle", fewer_than(args.count, others, tallies["paddle"]))
    return passed and bool(ops) and not short


def main() -> int:
    args = parse_arguments()
    print(f"seed {args.seed}", flush=True)
    if not args.fixtures:
        shutil.rmtree(FRESH, ignore_errors=True)
    if args.no_run:
        passed = write_cases(args, args.seed, {})
    elif args.fixtures:
        passed = write_cases(args, args.seed, {}) & run_cases(args, FIXTURES)
    else:
        passed = check_fresh_cases(args)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
