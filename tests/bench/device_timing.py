"""How the GPU benchmarks time a job."""

import time
from collections.abc import Callable, Mapping
from statistics import median

import torch

ROUNDS = 3


def median_ms(actions: Mapping[str, Callable[[], object]], seconds: float) -> dict[str, float]:
    """The engines take turns, each for that long in all. The first call of a turn is not timed."""
    times: dict[str, list[float]] = {name: [] for name in actions}
    for _ in range(ROUNDS):
        for name, action in actions.items():
            turn: list[float] = []
            while len(turn) < 2 or sum(turn[1:]) < seconds / ROUNDS:
                start = time.perf_counter()
                action()
                torch.cuda.synchronize()
                turn.append(time.perf_counter() - start)
            times[name] += turn[1:]
    return {name: 1000 * median(taken) for name, taken in times.items()}
