"""The benchmark's tables."""

import os
import platform
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean, median

from engines import Result
from workloads import CONVERTED, DECODER, Workload

TITLES = {
    "scull": "Scull",
    "openvino": "OpenVINO",
    "onnxruntime": "ONNX Runtime",
    "paddle": "Paddle",
    "paddle-onednn": "Paddle, oneDNN",
}
LATENCY = "median_ms"


def middle(result: Result | None, measure: str = LATENCY) -> float | None:
    return median(getattr(result, measure)) if result and not result.failure else None


def quotient(above: float | None, below: float | None) -> float | None:
    return above / below if above and below else None


@dataclass
class Cell:
    """Every engine on one workload and number of threads."""

    workload: Workload
    threads: int
    results: dict[str, Result] = field(default_factory=dict)
    float_twin: Result | None = None  # Scull on the float version of a quantised model
    new_shape: float | None = None
    largest_plain_op: tuple[str, float] | None = None

    @property
    def size(self) -> str:
        return "×".join(map(str, self.workload.shape))

    def ours(self, measure: str = LATENCY) -> float | None:
        return middle(self.results["scull"], measure)

    def over_best(self, measure: str = LATENCY) -> float | None:
        theirs = (middle(self.results[name], measure) for name in self.results.keys() - {"scull"})
        return quotient(self.ours(measure), min(filter(None, theirs), default=None))

    def over_float(self) -> float | None:
        return quotient(self.ours(), middle(self.float_twin))

    def text(self, engine: str, measure: str = LATENCY) -> str:
        result = self.results.get(engine, Result(failure="–"))
        if result.failure:
            return result.failure
        values = getattr(result, measure)
        value = median(values)
        spread = f" ±{(max(values) - min(values)) / 2 / value:.0%}" * (measure == LATENCY)
        return (f"{value:.0f}" if value >= 100 else f"{value:.3g}") + spread

    def brief(self) -> str:
        times = ", ".join(f"{name} {self.text(name)}" for name in self.results)
        return f"{self.workload.name} on {self.threads}: {number(self.over_best())} ({times})"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


def hardware() -> str:
    info = Path("/proc/cpuinfo").read_text()
    names = re.findall(r"model name\s*: (.*)", info)
    sets = {"avx2": "AVX2", "avx512f": "AVX-512", "avx512_vnni": "VNNI", "amx_int8": "AMX"}
    has = ", ".join(title for flag, title in sets.items() if flag in info.split())
    name = names[0] if names else platform.machine()
    return f"{name} ({has}), {len(os.sched_getaffinity(0))} cores"


def summary(cells: list[Cell], peak: float, quick: bool) -> str:
    def line(title: str, ratios: Iterable[float | None]) -> list[str]:
        known = [ratio for ratio in ratios if ratio]
        figures = (geometric_mean(known), max(known)) if known else (None, None)
        return [title, str(len(known)), *map(number, figures)]

    floats = [cell for cell in cells if not cell.workload.form]
    integers = [cell for cell in cells if cell.workload.has_integer_sums]
    alone = {cell.workload.name: cell.ours() or 0 for cell in cells if cell.threads == 1}
    pairs = [(cell.ours(), alone.get(cell.workload.name, 0)) for cell in cells if cell.threads == 2]
    rows = [
        *(
            line(
                f"Float32 on {threads} thread{'s' * (threads > 1)}, over the best peer",
                (cell.over_best() for cell in floats if cell.threads == threads),
            )
            for threads in sorted({cell.threads for cell in cells})
        ),
        line("Quantised, over Scull's float32", (cell.over_float() for cell in integers)),
        line("Quantised, over the best peer's int8", (cell.over_best() for cell in integers)),
        line(
            "A decoder's step, over the best peer",
            (cell.over_best() for cell in cells if cell.workload.model == DECODER),
        ),
        line(
            "The same after `convert --int8`, over Scull's float32",
            (cell.over_float() for cell in cells if cell.workload is CONVERTED),
        ),
        line("Two threads, over one", (quotient(*pair) for pair in pairs)),
        line("The same, for rows over 3 ms", (quotient(*pair) for pair in pairs if pair[1] > 3)),
        line("A new shape at every call, over steady", (cell.new_shape for cell in cells)),
        line("First result, over the best peer", (c.over_best("first_result_ms") for c in cells)),
        line("Peak memory added, over the best peer", (c.over_best("added_mib") for c in cells)),
    ]
    return (
        table(["Scull's time or memory", "Rows", "Geometric mean", "Worst"], rows)
        + f"\n\nMeasured by `tests/bench/compare.py{' --quick' * quick}` on {hardware()},\nwith an"
        f" FMA peak of {peak:.0f} GFLOP/s a core. The peers are OpenVINO {version('openvino')},"
        f" ONNX Runtime {version('onnxruntime')},\nand Paddle Inference {version('paddlepaddle')}"
        " for PIR and 2.6 for legacy models."
    )


def details(cells: list[Cell]) -> str:
    engines = [name for name in TITLES if any(name in cell.results for cell in cells)]

    def section(
        title: str, chosen: list[Cell], measure: str, more: dict[str, Callable[[Cell], str]]
    ) -> str:
        header = ["Model", "Input", "Threads", *map(TITLES.__getitem__, engines), "÷ best", *more]
        rows = [
            [cell.workload.model, cell.size, str(cell.threads)]
            + [cell.text(engine, measure) for engine in engines]
            + [number(cell.over_best(measure)), *(column(cell) for column in more.values())]
            for cell in chosen
        ]
        return f"## {title}\n\n{table(header, rows)}"

    def plain_op(cell: Cell) -> str:
        return "`{}` {:.0%}".format(*cell.largest_plain_op) if cell.largest_plain_op else "–"

    fewest = [cell for cell in cells if cell.threads == cells[0].threads]
    return "\n\n".join(
        [
            section(
                "Latency in float32, ms",
                [cell for cell in cells if not cell.workload.form],
                LATENCY,
                {"New shape": lambda cell: number(cell.new_shape), "Plain op": plain_op},
            ),
            section(
                "Latency of quantised models, ms",
                [cell for cell in cells if cell.workload.form],
                LATENCY,
                {
                    "÷ float32": lambda cell: number(cell.over_float()),
                    "Form": lambda cell: str(cell.workload.form),
                    "Plain op": plain_op,
                },
            ),
            section("From opening to the first result, ms", fewest, "first_result_ms", {}),
            section("Peak memory added to the process, MiB", fewest, "added_mib", {}),
        ]
    )
