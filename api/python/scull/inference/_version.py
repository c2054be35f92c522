"""What this runtime is, and what of Paddle's it is not."""

from typing import NoReturn

from .._core import Error, version

# Callers choose their code by Paddle's version, so they get the one whose interface this follows.
PADDLE_VERSION = "3.3.1"


def get_version() -> str:
    return f"version: {PADDLE_VERSION}\ncommit: scull-{version}\nbranch: scull\n"


def get_trt_compile_version() -> tuple[int, int, int]:
    """Zeros, as from a Paddle without TensorRT."""
    return 0, 0, 0


def get_trt_runtime_version() -> tuple[int, int, int]:
    return get_trt_compile_version()


def convert_to_mixed_precision(*_arguments: object, **_options: object) -> NoReturn:
    raise Error(
        "convert_to_mixed_precision needs real PaddlePaddle; "
        "`scull convert --fp16` halves a model's weights"
    )
