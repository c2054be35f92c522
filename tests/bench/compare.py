#!/usr/bin/env python3
"""Time Scull beside OpenVINO, ONNX Runtime and Paddle Inference, taking turns."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).resolve().parent.parent / "paddle"))
import environments  # noqa: E402

environments.enter(3)

import preparation  # noqa: E402
import report  # noqa: E402
from chart import draw_chart  # noqa: E402
from engines import Peer, Result, Scull  # noqa: E402
from model_cases import Case, run_scull  # noqa: E402
from workloads import CONVERTED, WORKLOADS, Workload, float_version  # noqa: E402

PEERS = ("openvino", "onnxruntime", "paddle", "paddle-onednn")
TURNS_PER_START = 3


class Contest:
    """One workload. All engines and thread counts share one rota, so that drift hits them alike."""

    def __init__(self, workload: Workload, args: argparse.Namespace, scratch: Path) -> None:
        self.workload, self.args, self.scratch = workload, args, scratch
        self.case = preparation.reference_case(workload, scratch)
        self.cells = [report.Cell(workload, threads) for threads in args.threads]
        self.sculls: list[tuple[Scull, Result]] = []
        self.ways = {
            peer: preparation.way_for(peer, workload, self.case, scratch)
            for peer in args.engines
            if peer in PEERS and workload is not CONVERTED
        }

    def enter_scull(self, workload: Workload, case: Case, threads: int) -> tuple[Scull, Result]:
        folder, binary = workload.folder, self.args.scull
        scull, result = Scull(binary, folder, threads), Result()
        try:
            if workload is CONVERTED:
                folder = preparation.convert_to_int8(binary, workload, self.scratch / "int8")
                scull = Scull(binary, folder, threads)
            if fault := case.judge(run_scull(binary, folder, case, ["--threads", str(threads)]))[1]:
                print(f"  Scull disagrees with Paddle on {folder.name}: {fault}", file=sys.stderr)
                return scull, Result(failure="wrong result")
            scull.warm_up(case.inputs, self.scratch / workload.name)
        except RuntimeError as error:
            print(f"  Scull cannot run {folder.name}: {error}", file=sys.stderr)
            return scull, Result(failure="cannot run")
        self.sculls.append((scull, result))
        return scull, result

    def start_peers(self, cleanup: contextlib.ExitStack) -> list[tuple[Peer, Result]]:
        started = []
        for cell in self.cells:
            for name, way in self.ways.items():
                result = cell.results.setdefault(name, Result(failure=way.failure))
                if not way.failure:
                    folder = self.scratch / f"{name}-{cell.threads}"
                    peer = Peer(way.engine, Path(way.file), cell.threads, self.case.inputs, folder)
                    cleanup.callback(peer.close)
                    started.append((peer, result))
        for peer, _ in started:
            peer.ask()
        for peer, result in started:
            peer.open(result)
        return started

    def run(self) -> list[report.Cell]:
        workload = self.workload
        starts, seconds = (1, 0.12) if self.args.quick else (2, 0.2)
        ours = []
        for cell in self.cells:
            scull, cell.results["scull"] = self.enter_scull(workload, self.case, cell.threads)
            ours.append(scull)
            if workload.form:
                twin = float_version(workload)
                case = preparation.reference_case(twin, self.scratch)
                cell.float_twin = self.enter_scull(twin, case, cell.threads)[1]
        for _ in range(starts):
            with contextlib.ExitStack() as cleanup:
                rota: list[tuple[Scull | Peer, Result]] = [*self.sculls, *self.start_peers(cleanup)]
                for engine, result in rota * TURNS_PER_START:
                    engine.take_turn(seconds, result)

        if not self.cells[0].results["scull"].failure and not self.args.steady_only:
            self.cells[0].largest_plain_op = ours[0].largest_plain_op(seconds)
            if step := workload.width_step:
                [name] = workload.shapes
                self.cells[0].new_shape = median(
                    ours[0].new_shape_ratio(name, workload.shape, step, seconds)
                    for _ in range(2 * starts + 1)
                )
        return self.cells


def fma_peak(scratch: Path) -> float:
    source, program = Path(__file__).with_name("fma_peak.cc"), scratch / "fma_peak"
    flags = ["-O2", "-march=native", "-ffp-contract=fast"]
    subprocess.run([os.environ.get("CXX", "c++"), *flags, source, "-o", program], check=True)
    return float(subprocess.check_output(program))


def write_pages(cells: list[report.Cell], summary: str) -> None:
    docs = environments.ROOT / "docs"
    draw_chart(cells, docs / "performance.svg")
    picture = "![Scull's latency over the best peer's, on each workload](performance.svg)"
    environments.update_page(docs / "performance.md", "compare.py", f"{summary}\n\n{picture}")
    environments.update_page(docs / "benchmarks.md", "compare.py", report.details(cells))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", default=["*"], help="patterns of model names")
    add("--peers", dest="engines", nargs="*", choices=PEERS, default=PEERS)
    add("--threads", nargs="+", type=int, default=(1, 2))
    add("--quick", action="store_true", help="fewer and shorter turns")
    add("--steady-only", action="store_true", help="leave out the profile and changing shapes")
    add("--write", action="store_true", help="update the manual's tables and chart")
    add("--scull", type=Path, default=environments.SCULL)
    args = parser.parse_args()
    chosen = [w for w in WORKLOADS if any(fnmatch(w.model, pattern) for pattern in args.models)]
    if not chosen:
        parser.error(f"no model matches {args.models}")

    preparation.make_models(chosen)
    cells = []
    for workload in chosen:
        if not workload.peers_folder.exists():
            print(f"skipped {workload.model}: SCULL_CORPUS lacks its source", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as scratch:
            for cell in Contest(workload, args, Path(scratch)).run():
                cells.append(cell)
                print(cell.brief(), file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        summary = report.summary(cells, fma_peak(Path(scratch)), args.quick)
    print(summary, report.details(cells), sep="\n\n")
    if args.write:
        write_pages(cells, summary)
    return 1 if any(cell.results["scull"].failure for cell in cells) else 0


if __name__ == "__main__":
    sys.exit(main())
