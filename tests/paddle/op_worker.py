"""Draws cases and writes those that belong to the installed Paddle. check_ops.py runs this."""

import argparse
import collections
import contextlib
import functools
import importlib
import itertools
import json
import math
import multiprocessing
import os
import re
import signal
import sys
import traceback
import zlib
from dataclasses import dataclass
from fnmatch import fnmatch
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import oracle
import paddle
from check_ops import parse_arguments
from op_compute import MAJOR, compute, variables

SUFFIX = ".pir.jsonl" if MAJOR == 3 else ".legacy.jsonl"
SECONDS_PER_CASE = 30
FIXTURE_CANDIDATES = 200
# Refusals before any success. Paddle 3 has dropped many old ops, so it is given up on sooner.
HOPELESS = 40
HOPELESS_TRANSLATED = 8
# An attribute that takes more values than this is a quantity, not a set of modes.
MOST_MODES = 8
# Smaller inputs give the same result whatever the attributes say.
TELLING_SIZE = 6

Feature = tuple[str, str]


@dataclass(frozen=True)
class Generator:
    family: str
    stem: str  # of its file, which is also that of the ops' declarations and kernels
    function: oracle.Maker
    op: str

    @property
    def file(self) -> str:
        return f"{self.family}/{self.stem}/{self.function.__name__}"

    @property
    def name(self) -> str:
        return f"{self.file}/{self.op}"

    def matches(self, patterns: list[str]) -> bool:
        names = (*self.name.split("/"), self.file, self.name)
        return not patterns or any(fnmatch(name, p) for name in names for p in patterns)

    def draw(self, seed: int, index: int) -> tuple[oracle.Op | oracle.Fn, oracle.Draw]:
        draw = oracle.Draw(zlib.crc32(self.name.encode()), seed, index)
        return self.function(draw, self.op), draw


@functools.lru_cache(maxsize=1)
def draws(generator: Generator, seed: int, count: int) -> list[Any]:
    return [generator.draw(seed, index) for index in range(count)]


def load_generators() -> list[Generator]:
    for path in sorted(Path(__file__).with_name("cases").glob("*/*.py")):
        importlib.import_module(f"cases.{path.parent.name}.{path.stem}")
    return [Generator(*f.__module__.split(".")[1:], f, op) for f, op in oracle.GENERATORS]


def is_ours(case: oracle.Op | oracle.Fn) -> bool:
    if isinstance(case, oracle.Op):
        return MAJOR == 2 or (case.pir and case.expect is None and case.error is None)
    return case.legacy if MAJOR == 2 else case.pir


def is_translated(case: oracle.Op | oracle.Fn) -> bool:
    return MAJOR == 3 and isinstance(case, oracle.Op)


def gist(error: BaseException) -> str:
    """The line of Paddle's long message that says what is wrong."""
    found = re.search(r"(\(\w+\) |\w+Error: )[A-Z].*", str(error))
    return " ".join((found[0] if found else repr(error)).split())[:240]


class Paddle:
    """Computes cases in a forked process, and forks another when Paddle crashes or hangs."""

    def __init__(self, generators: list[Generator], seed: int, verbose: bool) -> None:
        self.generators, self.seed, self.verbose = generators, seed, verbose
        self.skipped: collections.Counter[str] = collections.Counter()
        self._fork()

    def _fork(self) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork")
        self.process = context.Process(target=self._serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def _serve(self, pipe: Connection) -> None:
        self.pipe.close()
        paddle.disable_signal_handler()
        if not self.verbose:
            sys.tracebacklimit = 0  # Paddle would store a Python stack with every op
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        with contextlib.suppress(EOFError):
            while True:
                number, index = pipe.recv()
                generator = self.generators[number]
                signal.alarm(SECONDS_PER_CASE)
                try:
                    record = compute(generator.draw(self.seed, index)[0])
                    pipe.send({"name": generator.name, "draw": index} | record)
                except Exception as error:
                    traceback.print_exc() if self.verbose else None
                    pipe.send(gist(error))
                signal.alarm(0)

    def record(self, generator: Generator, index: int) -> dict[str, Any] | None:
        """The finished case, or None after counting why there is none."""
        try:
            self.pipe.send((self.generators.index(generator), index))
            answer = self.pipe.recv()
        except (EOFError, ConnectionError):
            self.process.join()
            answer = f"Paddle crashed or hung (status {self.process.exitcode})"
            self._fork()
        if isinstance(answer, dict):
            return answer
        self.skipped[answer] += 1
        return None


def describe(case: oracle.Op | oracle.Fn, draw: oracle.Draw) -> tuple[set[Feature], list[int]]:
    """What a case exercises, and the sizes of its tensors."""
    features = set() if is_translated(case) else set(draw.choices)
    if isinstance(case, oracle.Op):
        features |= {(name, str(value)) for name, value in case.attrs.items()}
        slots = {slot: list(variables(slot, v).values()) for slot, v in case.inputs.items()}
        features |= {(slot, str(bool(values))) for slot, values in slots.items()}
        values = [value for slot in slots.values() for value in slot]
    else:
        values = list(case.arguments)
    arrays = [getattr(value, "array", value) for value in values]
    arrays = [array for array in arrays if isinstance(array, np.ndarray | np.generic)]
    # The kernels are those of the legacy cases, so only slots and attributes can go wrong.
    if arrays and not is_translated(case):
        first = arrays[0]
        features.add(("dtype", first.dtype.name))
        if first.ndim == 0 or first.size == 0:
            features.add(("edge", "empty" if first.ndim else "0-d"))
    return features, [array.size for array in arrays]


def choose_fixtures(
    generator: Generator, drawn: dict[int, Any], computer: Paddle, patience: int
) -> list[dict[str, Any]]:
    """Few small cases that together cover every mode drawn: a greedy weighted set cover."""
    described = {index: describe(*case) for index, case in drawn.items()}
    every = set().union(*(features for features, _ in described.values()))
    modes = collections.Counter(key for key, _ in every)
    wanted = {feature for feature in every if modes[feature[0]] <= MOST_MODES or ":" in feature[0]}
    telling = {i for i, (_, sizes) in described.items() if max(sizes, default=0) >= TELLING_SIZE}
    shown = set().union(*(described[index][0] for index in telling))
    # A tiny case counts only for what no larger case shows.
    covers = {i: f if i in telling else f - shown for i, (f, _) in described.items()}
    cost = {index: 60 + sum(sizes) for index, (_, sizes) in described.items()}

    chosen: list[dict[str, Any]] = []
    while covers:
        best = max(
            covers, key=lambda i: (len(covers[i] & wanted) / cost[i], i in telling, -cost[i])
        )
        gained = covers.pop(best) & wanted
        if not gained and chosen:
            break
        record = computer.record(generator, best)
        if record is None:
            if not chosen and computer.skipped.total() >= patience:
                break
            continue
        if any(o["data"] for o in record.get("outputs", [])) or "error" in record:
            wanted -= gained
        elif ("edge", "empty") in gained or not covers:
            wanted.discard(("edge", "empty"))
        else:
            continue
        chosen.append(record)
    return chosen


def choose_fresh(
    generator: Generator, drawn: dict[int, Any], computer: Paddle, patience: int, exports: int
) -> list[dict[str, Any]]:
    slow = [i for i, (case, _) in drawn.items() if MAJOR == 3 or isinstance(case, oracle.Fn)]
    records = []
    for index in sorted(drawn.keys() - set(slow[exports:])):
        if record := computer.record(generator, index):
            records.append(record)
        elif not records and computer.skipped.total() >= patience:
            break
    return records


def chosen_generators(args: argparse.Namespace) -> list[Generator]:
    every = load_generators()
    if args.shares:
        return [generator for generator in every if generator.name in args.shares]
    generators = [generator for generator in every if generator.matches(args.patterns)]
    if not generators:
        sys.exit(f"no generator matches {args.patterns}")
    if not args.fixtures:
        return generators
    # Whole files are rewritten, and those of generators that are gone are removed.
    files = {generator.file for generator in generators}
    kept = {generator.file for generator in every} - files
    for path in args.folder.glob(f"*/*/*{SUFFIX}"):
        if path.relative_to(args.folder).as_posix().removesuffix(SUFFIX) not in kept:
            path.unlink()
    return [generator for generator in every if generator.file in files]


def append(path: Path, records: list[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def main() -> int:
    args = parse_arguments()
    generators = chosen_generators(args)
    computer = Paddle(generators, args.seed, args.verbose)
    written = skipped = barren = 0
    untranslated = set()
    for generator, translated in itertools.product(generators, (False, True)):
        share = args.shares.get(generator.name, 1)
        count = FIXTURE_CANDIDATES if args.fixtures else math.ceil(args.count * share)
        drawn = {
            index: (case, draw)
            for index, (case, draw) in enumerate(draws(generator, args.seed, count))
            if is_ours(case) and is_translated(case) == translated
        }
        if not drawn:
            continue
        computer.skipped.clear()
        patience = HOPELESS_TRANSLATED if translated else HOPELESS
        if args.fixtures:
            records = choose_fixtures(generator, drawn, computer, patience)
        else:
            exports = math.ceil(args.exports * share)
            records = choose_fresh(generator, drawn, computer, patience, exports)
        if translated and not records and not args.verbose:
            untranslated.add(generator.op)
        elif computer.skipped or not records:
            verdict = "skipped" if records or translated else "FAILED, no case is left: skipped"
            reason = "".join(reason for reason, _ in computer.skipped.most_common(1))
            print(f"{generator.name}: {verdict} {computer.skipped.total()}, such as: {reason}")
        if records:
            append(args.folder / (generator.file + SUFFIX), records)
        written += len(records)
        skipped += computer.skipped.total()
        barren += not records and not translated
    if untranslated:
        print("Paddle 3 cannot translate and run:", *sorted(untranslated))
    print(f"Paddle {paddle.__version__}: {written} cases written, {skipped} skipped")
    return 1 if barren else 0


if __name__ == "__main__":
    sys.exit(main())
