"""Handles to a predictor's inputs and outputs."""

import math
import operator
from collections.abc import Iterable

import numpy as np

from .._arrays import Array, TensorInfo, as_array
from .._core import Error
from ._types import DataType, InvalidArgument, data_type_named


def values_of(name: str, tensor: object) -> Array:
    """The values of an array or of a tensor of Paddle's, copied only if they must be."""
    return as_array(name, tensor.numpy() if hasattr(tensor, "numpy") else tensor)


class Tensor:
    """An input or output of one predictor. It may be taken before the first run, and kept."""

    def __init__(self, info: TensorInfo, is_input: bool) -> None:
        self._info = info
        self._is_input = is_input
        self._array: Array | None = None
        self._reshaped: list[int] | None = None  # the shape that `reshape` gave it since then
        self._lod: list[list[int]] = []

    def copy_from_cpu(self, data: Array) -> None:
        """Copies an array of any layout, and takes its shape and dtype."""
        if not isinstance(data, np.ndarray):
            raise TypeError(f"copy_from_cpu takes a NumPy array, not {type(data).__name__}")
        self._check_is_input()
        array = as_array(self._info.name, data)
        self._hold(array.copy() if np.may_share_memory(array, data) else array)

    def share_external_data(self, data: object) -> None:
        """Takes a tensor of Paddle's, or an array, which each run then reads where it lies."""
        self._check_is_input()
        self._hold(values_of(self._info.name, data))

    def copy_to_cpu(self) -> Array:
        return self._values().copy()

    def reshape(self, shape: Iterable[int]) -> None:
        self._check_is_input()
        self._reshaped = [*map(operator.index, shape)]

    def shape(self) -> list[int]:
        """As in Paddle, [0] until it has one."""
        if self._reshaped is not None:
            return list(self._reshaped)
        return [0] if self._array is None else list(self._array.shape)

    def type(self) -> DataType:
        """That of its values or, before it has any, the one that the model declares."""
        declared = self._info.dtype or "float32"
        return data_type_named(declared if self._array is None else self._array.dtype.name)

    def set_lod(self, lod: Iterable[Iterable[int]]) -> None:
        """Gives the offsets of its sequences, such as [[0, 4, 9]]."""
        self._lod = [[*map(operator.index, level)] for level in lod]

    def lod(self) -> list[list[int]]:
        return [list(level) for level in self._lod]

    def _check_is_input(self) -> None:
        if not self._is_input:
            raise Error(f"'{self._info.name}' is an output, which can only be read")

    def _hold(self, array: Array | None) -> None:
        self._array, self._reshaped = array, None

    def _values(self) -> Array:
        name, array, shape = self._info.name, self._array, self._reshaped
        if array is None and self._is_input:
            raise Error(f"input '{name}' has no values; call copy_from_cpu first")
        if array is None:
            raise Error(f"output '{name}' has no values until a run succeeds")
        if shape is None:
            return array
        # Paddle reads a smaller shape from the start of what was copied.
        if min(shape, default=0) < 0 or math.prod(shape) > array.size:
            raise InvalidArgument(
                f"input '{name}' was reshaped to {shape}, but holds {array.size} values"
            )
        return array.reshape(-1)[: math.prod(shape)].reshape(shape)
