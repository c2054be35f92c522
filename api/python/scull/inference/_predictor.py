"""Predictors, alone and in pools."""

import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from .._core import Error
from .._predictor import Predictor as NativePredictor
from ._config import Config
from ._tensor import Tensor, values_of
from ._types import InvalidArgument


def _find(handles: dict[str, Tensor], name: str, kind: str) -> Tensor:
    if name not in handles:
        raise Error(f"the model has no {kind} '{name}'; it has {list(handles)}")
    return handles[name]


class Predictor:
    """Runs a model through handles. It serves one thread at a time; give each a `clone`."""

    def __init__(self, config: Config) -> None:
        if not isinstance(config, Config):
            kind = f"{type(config).__module__}.{type(config).__name__}"
            raise TypeError(f"a predictor is made from a scull.inference.Config, not a {kind}")
        self._adopt(config._open())

    def _adopt(self, native: NativePredictor) -> None:
        self._native = native
        self._inputs = {info.name: Tensor(info, is_input=True) for info in native.inputs}
        self._outputs = {info.name: Tensor(info, is_input=False) for info in native.outputs}

    def get_input_names(self) -> list[str]:
        return [info.name for info in self._native.inputs]

    def get_output_names(self) -> list[str]:
        return [info.name for info in self._native.outputs]

    def get_input_handle(self, name: str) -> Tensor:
        return _find(self._inputs, name, "input")

    def get_output_handle(self, name: str) -> Tensor:
        return _find(self._outputs, name, "output")

    def run(self, inputs: Sequence[Any] | None = None) -> list[Any] | None:
        """Runs on what the input handles hold, and fills the output handles.

        Given a list of Paddle's tensors, it sets the inputs from them and returns the outputs as
        such tensors. Arrays give arrays.
        """
        if inputs is None:
            self._run_handles()
            return None
        for name, tensor in zip(self._names_for(inputs), inputs, strict=True):
            self._inputs[name].copy_from_cpu(values_of(name, tensor))
            self._inputs[name].set_lod([])
        self._run_handles()
        outputs = [self._outputs[name].copy_to_cpu() for name in self.get_output_names()]
        paddle = sys.modules.get("paddle")
        if paddle is None or not all(isinstance(tensor, paddle.Tensor) for tensor in inputs):
            return outputs
        tensors = [paddle.to_tensor(array) for array in outputs]
        for tensor, name in zip(tensors, self.get_output_names(), strict=True):
            tensor.name = name
        return tensors

    def _names_for(self, inputs: Sequence[Any]) -> list[str]:
        """Tensors go by name if they all have an input's, and otherwise in order."""
        names = self.get_input_names()
        if not isinstance(inputs, list | tuple):
            raise TypeError(f"run takes a list, with a tensor for each of {names}")
        if len(inputs) != len(names):
            raise InvalidArgument(f"{len(inputs)} tensors were given for the inputs {names}")
        given = [getattr(tensor, "name", "") for tensor in inputs]
        return given if set(given) == set(names) else names

    def _run_handles(self) -> None:
        for output in self._outputs.values():
            output._hold(None)
        arrays = {name: handle._values() for name, handle in self._inputs.items()}
        lods = {name: handle._lod for name, handle in self._inputs.items() if handle._lod}
        try:
            results = self._native.run(arrays, lods)
        except Error as error:
            raise InvalidArgument(*error.args) from None
        offsets = self._native.output_lod
        for name, array, lod in zip(self.get_output_names(), results, offsets, strict=True):
            self._outputs[name]._hold(array)
            self._outputs[name].set_lod(lod)

    def clone(self) -> "Predictor":
        """A predictor with handles of its own, which shares this one's weights."""
        clone = object.__new__(Predictor)
        clone._adopt(self._native.clone())
        return clone

    def try_shrink_memory(self) -> int:
        """Gives back what recent runs did not need. Like Paddle on the CPU, it returns 0."""
        self._native.trim_memory()
        return 0

    def clear_intermediate_tensor(self) -> None:
        """Has nothing to do: Scull drops every intermediate tensor at its last use."""

    def register_output_hook(self, hook: object) -> NoReturn:
        raise Error("hooks need real PaddlePaddle: Scull fuses the ops that they would watch")

    register_input_hook = register_output_hook


def create_predictor(config: Config) -> Predictor:
    return Predictor(config)


class PredictorPool:
    """Predictors that share one copy of the weights, one for each thread."""

    def __init__(self, config: Config, size: int = 1) -> None:
        if size < 1:
            raise InvalidArgument(f"a pool must have at least one predictor, not {size}")
        first = Predictor(config)
        self._predictors = [first, *(first.clone() for _ in range(size - 1))]

    def retrieve(self, index: int) -> Predictor:
        if not 0 <= index < len(self._predictors):
            raise InvalidArgument(f"there is no predictor {index} in {len(self._predictors)}")
        return self._predictors[index]

    retrive = retrieve  # as Paddle 2 spells it
