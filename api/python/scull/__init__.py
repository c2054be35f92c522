"""Runs PaddlePaddle models: `scull.Predictor(path).run({"x": array})`."""

from . import inference
from ._arrays import TensorInfo
from ._builder import ProgramBuilder, Value
from ._core import Cancelled, Error, TimedOut
from ._core import version as __version__
from ._device_array import DeviceArray
from ._model import Model, load_weights, save_weights
from ._ops import load_plugin, register_op
from ._plugins import build_plugin
from ._predictor import Limits, Predictor

__all__ = [
    "Cancelled",
    "DeviceArray",
    "Error",
    "Limits",
    "Model",
    "Predictor",
    "ProgramBuilder",
    "TensorInfo",
    "TimedOut",
    "Value",
    "__version__",
    "build_plugin",
    "inference",
    "load_plugin",
    "load_weights",
    "register_op",
    "save_weights",
]
