"""Running a model."""

import contextlib
import operator
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import PathLike, TensorInfo, as_arrays
from ._device_array import DeviceArray, tensor_on_device
from ._model import Model

_IN_USE = "the predictor is in use by another thread; give each thread a clone"
_IN_USE_AT_FORK = (
    "the predictor was in use by another thread when this process was forked; use a clone of it"
)


class Limits(NamedTuple):
    """What a model may ask for. The defaults are far above what real models need."""

    max_block_depth: int = _core.default_limits[0]
    max_rank: int = _core.default_limits[1]
    max_loop_passes: int = _core.default_limits[2]
    max_activation_bytes: int = _core.default_limits[3]


class _Settings(NamedTuple):
    device: str
    threads: int
    optimize: bool
    params: str
    allow_read: list[str]
    allow_write: list[str]
    limits: Limits = Limits()
    allow_tf32: bool = False
    precision: str = "float32"
    outputs_on_device: bool = False


def _folders(paths: Sequence[PathLike]) -> list[str]:
    # Letter by letter, a lone path would grant "/".
    if isinstance(paths, str):
        raise TypeError("allow_read and allow_write take a list of folders")
    return [os.path.abspath(path) for path in paths]


class Predictor:
    """Loads a model once and runs it many times.

    `model` is a folder, a program file, a path prefix or a `Model`. `device` is "cpu", "cuda" or
    "cuda:N". It uses no more `threads` than can run at once, and 0 means that many. `params` may
    name the weights file. The program's own file ops may read beneath it and in `allow_read`, and
    write in `allow_write`. `seed` is given to `set_seed`.

    On a GPU, `allow_tf32` trades precision for speed, and `precision="float16"` trades more. With
    `outputs_on_device`, each output is a `DeviceArray`.

    A predictor survives a fork, and its pickle holds the whole model. It serves one thread at a
    time; give each thread a `clone`.
    """

    def __init__(
        self,
        model: PathLike | Model,
        *,
        device: str = "cpu",
        threads: int = 0,
        optimize: bool = True,
        params: PathLike = "",
        allow_read: Sequence[PathLike] = (),
        allow_write: Sequence[PathLike] = (),
        limits: Limits | None = None,
        allow_tf32: bool = False,
        precision: str = "float32",
        outputs_on_device: bool = False,
        seed: int | None = None,
    ) -> None:
        folders = _folders(allow_read), _folders(allow_write)
        settings = _Settings(
            device,
            threads,
            optimize,
            os.fspath(params),
            *folders,
            limits or Limits(),
            allow_tf32,
            precision,
            outputs_on_device,
        )
        source = model._core if isinstance(model, Model) else os.fspath(model)
        self._adopt(_core.Predictor(source, _core.Options(*settings)), settings)
        if seed is not None:
            self.set_seed(seed)

    @classmethod
    def from_memory(
        cls,
        program: bytes | bytearray | memoryview,
        weights: bytes | bytearray | memoryview = b"",
        *,
        keep_copy: bool = False,
        device: str = "cpu",
        threads: int = 0,
        optimize: bool = True,
        allow_read: Sequence[PathLike] = (),
        allow_write: Sequence[PathLike] = (),
        limits: Limits | None = None,
        allow_tf32: bool = False,
        precision: str = "float32",
        outputs_on_device: bool = False,
        seed: int | None = None,
    ) -> "Predictor":
        """Loads the bytes of a program file and of a combined weights file.

        It can be pickled only with `keep_copy`, which takes as much memory again.
        """
        folders = _folders(allow_read), _folders(allow_write)
        settings = _Settings(
            device,
            threads,
            optimize,
            "",
            *folders,
            limits or Limits(),
            allow_tf32,
            precision,
            outputs_on_device,
        )
        files = np.frombuffer(program, np.uint8), np.frombuffer(weights, np.uint8)
        predictor = object.__new__(cls)
        core = _core.Predictor.from_memory(*files, _core.Options(*settings), keep_copy)
        predictor._adopt(core, settings)
        if seed is not None:
            predictor.set_seed(seed)
        return predictor

    def _adopt(self, core: _core.Predictor, settings: _Settings) -> None:
        self._core = core
        self._settings = settings
        self._user: dict[str, tuple[int]] = {}
        self.inputs = [TensorInfo(*info) for info in core.inputs()]
        self.outputs = [TensorInfo(*info) for info in core.outputs()]
        self.output_lod: list[list[list[int]]] = []
        """The sequence offsets of each output of the last run."""

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        # Unlike a lock, this cannot be left held by a KeyboardInterrupt, and it tells who holds it.
        claim = (os.getpid(),)
        try:
            user = self._user.setdefault("process", claim)
            if user is not claim:
                raise _core.Error(_IN_USE if user == claim else _IN_USE_AT_FORK)
            yield
        finally:
            if self._user.get("process") is claim:
                del self._user["process"]

    def run(
        self,
        inputs: Mapping[str, Any],
        lod: Mapping[str, Sequence[Sequence[int]]] | None = None,
        *,
        timeout: float | None = None,
    ) -> list[Any]:
        """Returns the outputs in order, as arrays of their own. Other threads run meanwhile.

        Inputs are NumPy arrays, or any CPU or CUDA tensors that speak DLPack. `lod` gives
        sequence offsets by input, such as {"words": [[0, 4, 9]]}. After `timeout` seconds the run
        ends with `TimedOut`. That, `cancel` and Ctrl-C take effect between ops.
        """
        if not isinstance(inputs, Mapping):
            raise TypeError(f"give the inputs as a dict with keys {[i.name for i in self.inputs]}")
        if timeout is not None and not timeout > 0:
            raise ValueError(f"timeout must be more than 0 seconds, or None, not {timeout}")
        is_main = threading.current_thread() is threading.main_thread()
        on_devices = {
            name: tensor
            for name, value in inputs.items()
            if (tensor := tensor_on_device(value, self._settings.device)) is not None
        }
        on_host = as_arrays({name: inputs[name] for name in inputs if name not in on_devices})
        with self._alone():
            results = self._core.run(on_host, on_devices, dict(lod or {}), timeout or 0, is_main)
            self.output_lod = [offsets for _, offsets in results]
        return [DeviceArray(out) if isinstance(out, _core.Tensor) else out for out, _ in results]

    def cancel(self) -> None:
        """Makes a `run` on another thread raise `Cancelled`. Between runs it does nothing."""
        self._core.cancel()

    def set_seed(self, seed: int) -> None:
        """Makes the random ops of later runs repeatable, and those of later clones.

        A copy that a fork or a pickle makes draws other numbers until it is seeded too.
        """
        seed = operator.index(seed)
        if not 0 <= seed < 2**64:
            raise ValueError(f"seed must be from 0 to 2**64 - 1, not {seed}")
        with self._alone():
            self._core.set_seed(seed)

    def shrink_memory(self) -> None:
        """Gives back the memory of activations. The next run takes what it needs again."""
        with self._alone():
            self._core.shrink_memory()

    def trim_memory(self) -> None:
        """Shrinks only if it holds over twice what runs keep needing. It may follow every run."""
        with self._alone():
            self._core.trim_memory()

    def clone(self) -> "Predictor":
        """A predictor that shares this one's weights and may run beside it."""
        clone = object.__new__(Predictor)
        clone._adopt(self._core.clone(), self._settings)
        return clone

    def __getstate__(self) -> tuple[_core.Model, tuple[Any, ...]]:
        with self._alone():
            return self._core.to_model(), tuple(self._settings)

    def __setstate__(self, state: tuple[_core.Model, tuple[Any, ...]]) -> None:
        model, settings = state[0], _Settings(*state[1])
        self._adopt(_core.Predictor(model, _core.Options(*settings)), settings)
