"""The settings that take effect: which model, on which device and how many threads."""

import contextlib
import copy
import operator
import os
from pathlib import Path
from typing import Any, NoReturn

from .._arrays import PathLike
from .._core import Error
from .._predictor import Predictor as NativePredictor
from ._hints import Hints
from ._types import InvalidArgument, PrecisionType


def _lacks(device: str) -> NoReturn:
    raise Error(f"Scull cannot run on {device}: it has the CPU and NVIDIA's GPUs")


def _first_bytes(buffer: bytes | str, size: int) -> bytes:
    data = buffer.encode() if isinstance(buffer, str) else bytes(buffer)
    if not 0 <= size <= len(data):
        raise InvalidArgument(f"a buffer of {len(data)} bytes was given with the size {size}")
    return data[:size]


class Config(Hints):
    """Says what `create_predictor` opens, and how.

    It takes nothing, another config to copy, or the arguments of `set_model`.
    """

    Precision = PrecisionType
    Float32 = PrecisionType.Float32
    Int8 = PrecisionType.Int8
    Half = PrecisionType.Half
    Bfloat16 = PrecisionType.Bfloat16

    def __init__(self, model: "Config | PathLike | None" = None, params: PathLike | None = None):
        super().__init__()
        self._model_dir = self._prog_file = self._params_file = ""
        self._buffers: tuple[bytes, bytes] | None = None
        self._threads = 1
        self._use_gpu = False
        self._gpu_id = 0
        self._gpu_precision = PrecisionType.Float32
        if isinstance(model, Config):
            vars(self).update(copy.deepcopy(vars(model)))
        elif model is not None:
            self.set_model(model, params)

    # The model.

    def set_model(self, model: PathLike, params: PathLike | None = None) -> None:
        """Takes a folder; a program and its weights file; or a folder and its files' prefix."""
        self._buffers = None
        if params is None:
            self._model_dir = os.fsdecode(model)
        elif os.path.isdir(model):
            prefix = os.path.join(os.fsdecode(model), os.fsdecode(params))
            suffix = ".json" if os.path.exists(prefix + ".json") else ".pdmodel"
            self._prog_file, self._params_file = prefix + suffix, prefix + ".pdiparams"
        else:
            self._prog_file, self._params_file = os.fsdecode(model), os.fsdecode(params)

    def set_prog_file(self, path: PathLike) -> None:
        self._prog_file = os.fsdecode(path)

    def set_params_file(self, path: PathLike) -> None:
        self._params_file = os.fsdecode(path)

    def set_model_buffer(
        self, program: bytes | str, program_size: int, params: bytes | str, params_size: int
    ) -> None:
        self._buffers = _first_bytes(program, program_size), _first_bytes(params, params_size)

    def model_dir(self) -> str:
        return self._model_dir

    def prog_file(self) -> str:
        return self._prog_file

    def params_file(self) -> str:
        return self._params_file

    def model_from_memory(self) -> bool:
        return self._buffers is not None

    # Threads and devices.

    def set_cpu_math_library_num_threads(self, threads: int) -> None:
        """The most that a run may use. As in Paddle the default is one, and so is less than one."""
        self._threads = operator.index(threads)

    def cpu_math_library_num_threads(self) -> int:
        return self._threads

    def enable_use_gpu(
        self,
        memory_pool_init_size_mb: int,
        device_id: int = 0,
        precision_mode: PrecisionType = PrecisionType.Float32,
    ) -> None:
        """Half asks for float16, and every precision but Float32 allows TF32.

        Without that GPU, `create_predictor` fails.
        """
        self._use_gpu, self._gpu_id = True, operator.index(device_id)
        self._gpu_precision = PrecisionType(precision_mode)
        self._hints["gpu_pool_mb"] = memory_pool_init_size_mb

    def disable_gpu(self) -> None:
        self._use_gpu = False

    def use_gpu(self) -> bool:
        return self._use_gpu

    def gpu_device_id(self) -> int:
        return self._gpu_id

    def enable_custom_device(self, device_type: str, *_more: object, **_named: object) -> NoReturn:
        _lacks(f"the device '{device_type}'")

    def enable_xpu(self, *_arguments: object, **_options: object) -> NoReturn:
        _lacks("an XPU")

    def enable_ipu(self, *_arguments: object, **_options: object) -> NoReturn:
        _lacks("an IPU")

    def enable_dlnne(self, *_arguments: object, **_options: object) -> NoReturn:
        _lacks("a DLNNE device")

    def enable_opencl(self) -> NoReturn:
        _lacks("OpenCL")

    def summary(self) -> str:
        """The settings that take effect, then the hints."""
        model = "in memory" if self._buffers else self._model_dir or self._prog_file
        lines = [f"model: {model}", f"params_file: {self._params_file}"]
        lines += [f"{name}: {value}" for name, value in self._native_options().items()]
        lines += [f"{name} (no effect): {value}" for name, value in self._hints.items()]
        return "\n".join(lines) + "\n"

    def _native_options(self) -> dict[str, Any]:
        is_half = self._use_gpu and self._gpu_precision == PrecisionType.Half
        return {
            "device": f"cuda:{self._gpu_id}" if self._use_gpu else "cpu",
            "threads": max(self._threads, 1),
            "allow_tf32": self._use_gpu and self._gpu_precision != PrecisionType.Float32,
            "precision": "float16" if is_half else "float32",
        }

    def _open(self) -> NativePredictor:
        options = self._native_options()
        if self._buffers:
            return NativePredictor.from_memory(*self._buffers, **options)
        # As in Paddle, a folder wins over a program file.
        model = self._model_dir or self._prog_file
        if not model:
            raise InvalidArgument("the config names no model; call set_model or set_model_buffer")
        if self._params_file and not os.path.exists(self._params_file):
            # Paddle 3 writes no such file for a model without weights, and callers still name it.
            with contextlib.suppress(Error, OSError):
                return NativePredictor.from_memory(Path(model).read_bytes(), **options)
        return NativePredictor(model, params=self._params_file, **options)
