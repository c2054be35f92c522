"""Paddle's enumerations, with its numbers, and its kind of error for a bad argument."""

from enum import IntEnum

import numpy as np

from .._core import Error


class InvalidArgument(Error, ValueError):
    """A bad input or argument, which Paddle's callers catch as a ValueError."""


class DataType(IntEnum):
    FLOAT32 = 0
    INT64 = 1
    INT32 = 2
    UINT8 = 3
    INT8 = 4
    FLOAT16 = 5
    BOOL = 6
    FLOAT64 = 7
    BFLOAT16 = 8


class PlaceType(IntEnum):
    UNK = -1
    CPU = 0
    GPU = 1
    XPU = 2
    CUSTOM = 4


class PrecisionType(IntEnum):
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
