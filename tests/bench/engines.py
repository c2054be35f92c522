"""Scull and its peers behind one interface, each in a process of its own."""

import json
import math
import os
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import environments
import numpy as np
from model_cases import Array, input_flags


@dataclass
class Result:
    """One engine on one model. Each list has a value for each round or each start."""

    median_ms: list[float] = field(default_factory=list)
    first_result_ms: list[float] = field(default_factory=list)
    added_mib: list[float] = field(default_factory=list)
    failure: str | None = None  # or another reason why it was not timed


class Peer:
    """A peer's process. It is stopped between turns, since idle thread pools spin."""

    def __init__(
        self, engine: str, model: Path, threads: int, inputs: dict[str, Array], folder: Path
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(folder / "inputs.npz", allow_pickle=False, **inputs)
        # Each Paddle runs its own format, for which it has its full set of passes.
        version = 2 if engine.startswith("paddle") and model.suffix != ".json" else 3
        script = Path(__file__).with_name("peer.py")
        self.log = folder / "log.txt"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [environments.python(version), script, engine, model, str(threads), folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ | environments.QUIET | {"OMP_NUM_THREADS": str(threads)},
            )
        self.folder = folder

    def ask(self, question: object = None) -> Any:
        """With no question, waits for the imports. Those of several peers can overlap."""
        assert self.process.stdout
        if question is not None:
            self.process.send_signal(signal.SIGCONT)
            print(question, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            self.process.wait()
            raise RuntimeError(" ".join(self.log.read_text(errors="replace").split())[-300:])
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(line)

    def open(self, result: Result) -> list[Array]:
        result.first_result_ms.append(self.ask("open")["first_result_ms"])
        return list(np.load(self.folder / "outputs.npz").values())

    def take_turn(self, seconds: float, result: Result) -> None:
        answer = self.ask(seconds)
        result.median_ms.append(answer["median_ms"])
        result.added_mib.append(answer["added_mib"])

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


class Scull:
    """`scull bench`, started afresh for each turn."""

    def __init__(self, binary: Path, model: Path, threads: int, *flags: str) -> None:
        self.command = [str(binary), "bench", str(model), "--json", "--threads", str(threads)]
        self.command += flags

    def bench(self, runs: int, *flags: str) -> dict[str, Any]:
        done = subprocess.run(
            [*self.command, "--runs", str(runs), *flags], capture_output=True, text=True
        )
        if done.returncode != 0:
            raise RuntimeError(done.stderr.strip() or f"exit status {done.returncode}")
        return dict(json.loads(done.stdout))

    def warm_up(self, inputs: dict[str, Array], folder: Path) -> dict[str, float]:
        folder.mkdir(parents=True, exist_ok=True)
        self.inputs = input_flags(inputs, folder)
        answer = self.bench(1, *self.inputs)
        self.estimate_ms = answer["median_ms"]
        return answer

    def runs_in(self, seconds: float) -> int:
        return max(2, round(seconds * 1e3 / self.estimate_ms))

    def take_turn(self, seconds: float, result: Result) -> None:
        answer = self.bench(self.runs_in(seconds), *self.inputs)
        self.estimate_ms = answer["median_ms"]
        result.median_ms.append(answer["median_ms"])
        result.first_result_ms.append(answer["first_result_ms"])
        result.added_mib.append(answer["peak_rss_mib"] - answer["baseline_rss_mib"])

    def largest_plain_op(self, seconds: float) -> tuple[str, float]:
        """The type of op that takes most time on a plain kernel, and its share of a run."""
        profile = self.bench(self.runs_in(seconds), *self.inputs, "--profile")["profile"]
        times: Counter[str] = Counter()
        for op in profile:
            times[op["name"]] += op["dur"]
        # The passes put ops whose names start with an underscore wherever they have a tuned kernel.
        name = next((name for name, _ in times.most_common() if not name.startswith("_")), "none")
        return name, times[name] / times.total()

    def new_shape_ratio(
        self, name: str, shape: tuple[int, ...], step: int, seconds: float
    ) -> float:
        """Latency when every call has another width, over the steady latency at the middle one."""
        widths = [shape[-1] + step * count for count in (0, -2, 1, -1, 2)]
        flags = [f"--shape={name}={','.join(map(str, (*shape[:-1], width)))}" for width in widths]
        runs = self.runs_in(seconds)
        steady = self.bench(runs, flags[0])["median_ms"]
        changing = self.bench(len(widths) * math.ceil(runs / len(widths)), *flags)["median_ms"]
        return float(changing / steady)
