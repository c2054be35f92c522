"""Everything that a workload needs before it is timed, made once and kept under SCULL_MODELS."""

import contextlib
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import conversions
import environments
from engines import Peer, Result
from model_cases import Array, Case, program_file
from workloads import CONVERTED, LINEAR, Workload, float_version, folder_of


@dataclass
class Way:
    """How a peer runs a workload: an engine of peer.py and its file, or why it cannot."""

    engine: str = ""
    file: str = ""
    failure: str | None = None


def make_models(workloads: Sequence[Workload]) -> None:
    names = {name for w in workloads for name in (w.model, w.float_model, w.peers_model) if name}
    for script in environments.HERE / "model_worker.py", Path(__file__).with_name("make_models.py"):
        for version in (2, 3):
            missing = [name for name in names - {CONVERTED.model} if not folder_of(name).exists()]
            if own := [name for name in missing if name.endswith("_pir") == (version == 3)]:
                environments.run(version, script, *own)


def convert_to_int8(scull: Path, workload: Workload, folder: Path) -> Path:
    """The result depends on Scull, so it is not kept."""
    shutil.rmtree(folder, ignore_errors=True)
    command = [scull, "convert", float_version(workload).folder, folder, "--int8"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return folder


def reference_case(workload: Workload, scratch: Path) -> Case:
    """The inputs, with the outputs of Paddle running the model op by op."""
    if not (workload.cache / "case.json").exists():
        inputs, program = workload.draw_inputs(), program_file(workload.peers_folder)
        with contextlib.closing(Peer("paddle-unoptimised", program, 1, inputs, scratch)) as paddle:
            paddle.ask()
            Case(inputs, paddle.open(Result()), [*workload.rules], "paddle", {}).write(
                workload.cache
            )
    case = Case.read(workload.cache)
    case.rules = [*workload.rules]
    return case


def peers_fault(case: Case, outputs: list[Array]) -> str | None:
    """Converters choose their own width for integers, and a near miss still counts as a rival."""
    pairs = zip(outputs, case.outputs, strict=False)
    error, fault = case.judge([got.astype(want.dtype) for got, want in pairs])
    return None if error < 2e-3 else fault


def candidates(
    peer: str, workload: Workload, case: Case
) -> Iterator[tuple[str, Callable[[], Path]]]:
    """Each engine of peer.py that might serve, with a function that gives its file."""

    def converted(name: str, convert: Callable[..., None], source: Path) -> Path:
        if not (path := workload.cache / name).exists():
            unfinished = path.with_name(f"unfinished_{name}")
            unfinished.unlink(missing_ok=True)
            convert(source, case.inputs, unfinished)
            unfinished.rename(path)
        return path

    folder = workload.peers_folder
    program = partial(program_file, folder)
    if peer.startswith("paddle"):
        if peer == "paddle-onednn" and workload.has_integer_sums:
            yield "paddle-onednn-int8", program
        yield peer, program
        return
    if workload.form == LINEAR or not workload.has_integer_sums:
        if peer == "openvino" and program().suffix != ".json":
            yield peer, program
        yield peer, partial(converted, "model.onnx", conversions.to_onnx, folder)
    if workload.has_integer_sums:
        # A model that was quantised here has the weights of its float version.
        is_published = not folder.is_relative_to(environments.MODELS / ".bench")
        source = folder if is_published else float_version(workload).folder
        yield peer, partial(converted, "int8.onnx", conversions.to_int8_onnx, source)


def choose_way(peer: str, workload: Workload, case: Case, scratch: Path) -> Way:
    """The first that agrees with Paddle, or for a quantised model the fastest that does."""
    best, best_ms = Way(failure="cannot run"), float("inf")
    for engine, file in candidates(peer, workload, case):
        result = Result()
        try:
            with contextlib.closing(Peer(engine, file(), 1, case.inputs, scratch)) as process:
                process.ask()
                if fault := peers_fault(case, process.open(result)):
                    best.failure = best.failure and "wrong result"
                    raise RuntimeError(f"{file().name}: {fault}")
                if not workload.has_integer_sums:
                    return Way(engine, str(file()))
                process.take_turn(0.3, result)
        except RuntimeError as error:
            print(f"  {engine} on {workload.name}: {error}", file=sys.stderr)
            continue
        if result.median_ms[0] < best_ms:
            best, best_ms = Way(engine, str(file())), result.median_ms[0]
    return best


def way_for(peer: str, workload: Workload, case: Case, scratch: Path) -> Way:
    path = workload.cache / f"{peer}.json"
    if not path.exists():
        path.write_text(json.dumps(asdict(choose_way(peer, workload, case, scratch))))
    return Way(**json.loads(path.read_bytes()))
