"""NVIDIA's GPUs."""

import functools
import itertools

import scull


def _is_usable(index: int) -> bool:
    builder = scull.ProgramBuilder()
    builder.output(builder.input("x", "float32", [1]))
    try:
        scull.Predictor(builder.build(), device=f"cuda:{index}", threads=1)
    except scull.Error:
        return False
    return True


@functools.cache
def device_count() -> int:
    return next(index for index in itertools.count() if not _is_usable(index))


def empty_cache() -> None:
    """Memory belongs to predictors, whose `try_shrink_memory` gives it back."""
