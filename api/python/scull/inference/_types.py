"""Paddle's enumerations, with its numbers, and its kind of error for a bad argument."""

from enum import IntEnum

import numpy as np

from .._core import Error


class InvalidArgument(Error, ValueError):
    """A bad input or argument, which Paddle's callers catch as a ValueError."""


class _Choice(IntEnum):
    """As in Paddle, a member prints its name, and is true even if its number is 0."""

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __bool__(self) -> bool:
        return True


class DataType(_Choice):
    FLOAT32 = 0
    INT64 = 1
    INT32 = 2
    UINT8 = 3
    INT8 = 4
    FLOAT16 = 5
    BOOL = 6
    FLOAT64 = 7
    BFLOAT16 = 8


class PlaceType(_Choice):
    UNK = -1
    CPU = 0
    GPU = 1
    XPU = 2
    CUSTOM = 4


class PrecisionType(_Choice):
    Float32 = 0
    Int8 = 1
    Half = 2
    Bfloat16 = 3


def data_type_named(name: str) -> DataType:
    if name.upper() not in DataType.__members__:
        raise InvalidArgument(f"Paddle Inference has no DataType for {name}")
    return DataType[name.upper()]


def get_num_bytes_of_data_type(dtype: DataType) -> int:
    return 2 if dtype == DataType.BFLOAT16 else np.dtype(DataType(dtype).name.lower()).itemsize
