"""Paddle Inference's Python interface, on Scull: `from scull import inference`."""

from ._config import Config
from ._hints import PassBuilder, XpuConfig
from ._predictor import Predictor, PredictorPool, create_predictor
from ._tensor import Tensor
from ._types import DataType, PlaceType, PrecisionType, get_num_bytes_of_data_type
from ._version import (
    convert_to_mixed_precision,
    get_trt_compile_version,
    get_trt_runtime_version,
    get_version,
)

__all__ = [
    "Config",
    "DataType",
    "PassBuilder",
    "PlaceType",
    "PrecisionType",
    "Predictor",
    "PredictorPool",
    "Tensor",
    "XpuConfig",
    "convert_to_mixed_precision",
    "create_predictor",
    "get_num_bytes_of_data_type",
    "get_trt_compile_version",
    "get_trt_runtime_version",
    "get_version",
]
