"""An inference-only stand-in for PaddlePaddle, on Scull. It is imported as `paddle`."""

import importlib.util  # noqa: F401  PaddleOCR 2 relies on Paddle to have imported it

from scull_paddle._absent import refuse_the_rest

from . import amp, device, distributed, inference, utils, version
from ._tensor import Tensor, to_tensor
from .device import (
    get_device,
    is_compiled_with_cinn,
    is_compiled_with_cuda,
    is_compiled_with_custom_device,
    is_compiled_with_rocm,
    is_compiled_with_xpu,
    set_device,
)
from .version import full_version as __version__

__all__ = [
    "Tensor",
    "__version__",
    "amp",
    "device",
    "disable_signal_handler",
    "disable_static",
    "distributed",
    "enable_static",
    "get_device",
    "inference",
    "is_compiled_with_cinn",
    "is_compiled_with_cuda",
    "is_compiled_with_custom_device",
    "is_compiled_with_rocm",
    "is_compiled_with_xpu",
    "set_device",
    "to_tensor",
    "utils",
    "version",
]


def disable_signal_handler() -> None:
    """Scull installs none."""


def enable_static() -> None:
    """Deployment scripts call this first. A predictor works the same in either mode."""


disable_static = enable_static


refuse_the_rest()
