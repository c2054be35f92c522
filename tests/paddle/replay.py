"""Cases for a model that draws random numbers, which Paddle and Scull cannot draw alike.

The model returns what it drew as its last output. Scull runs it with a seed, and Paddle runs a twin
with the same weights that takes those draws as its last input. What Paddle computes from them is
what Scull must give, with that seed, from then on.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from environments import SCULL
from model_cases import Array, Case, run_scull
from model_worker import degeneracy, reference


def export(layer: Any, folder: Path, specs: Sequence[Any]) -> None:
    layer.eval()
    static = paddle.jit.to_static(layer, input_spec=specs, full_graph=True)
    paddle.jit.save(static, str(folder / "inference"))


def require_uniform(shares: Array) -> None:
    """Kolmogorov and Smirnov's test, which right draws fail once in ten thousand times."""
    ordered = np.sort(shares.ravel())
    distance = np.abs(ordered - (np.arange(ordered.size) + 0.5) / ordered.size).max()
    if distance * np.sqrt(ordered.size) > 2.23:
        raise ValueError(f"the draws are {distance:.3f} away from their distribution")


def write_replayed_cases(
    folder: Path,
    twin: Path,
    input_sets: Sequence[dict[str, Array]],
    rules: list[str],
    as_uniform: Callable[[list[Array]], Array],
) -> None:
    """`as_uniform` turns Paddle's outputs, with the draws, into numbers that must be uniform."""
    run = reference(twin)
    for index, inputs in enumerate(input_sets):
        case = Case(inputs, [], rules, f"paddle-{paddle.__version__}", {}, seed=index)
        draws, others = (
            run_scull(SCULL, folder, replace(case, seed=seed))[-1] for seed in (index, 100)
        )
        case.outputs = [*run(inputs | {"draws": draws}, {}), draws]
        require_uniform(as_uniform(case.outputs))
        if fault := degeneracy(case, [*run(inputs | {"draws": others}, {}), draws]):
            raise ValueError(f"the outputs {fault}")
        case.write(folder / f"case{index}")
