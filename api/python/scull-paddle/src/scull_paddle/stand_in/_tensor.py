"""Just enough of a tensor for `predictor.run([paddle.to_tensor(array)])[0].numpy()`."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from scull_paddle._absent import lacking_attributes, refusing


class Tensor:
    """Carries an array to and from a predictor, and computes nothing."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array
        self.name = ""
        self.shape = list(array.shape)

    def numpy(self) -> NDArray[Any]:
        return self._array.copy()

    def tolist(self) -> Any:
        return self._array.tolist()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._array, dtype)

    def __repr__(self) -> str:
        return f"Tensor({self._array!r})"

    def __getattr__(self, name: str) -> NoReturn:
        lacking_attributes("paddle.Tensor")(name)


_BINARY = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor"]
_OTHERS = ["neg", "abs", "invert", "bool", "eq", "ne", "lt", "le", "gt", "ge", "getitem", "setitem"]
for _operator in (*_BINARY, *(f"r{name}" for name in _BINARY), *_OTHERS, "len", "int", "float"):
    setattr(Tensor, f"__{_operator}__", refusing("Computing with a paddle.Tensor"))


def to_tensor(
    data: ArrayLike,
    dtype: DTypeLike | None = None,
    place: object = None,
    stop_gradient: bool = True,
) -> Tensor:
    """Copies the data. As in Paddle, Python's own floats become float32."""
    array = np.array(data, dtype)
    if dtype is None and array.dtype == np.float64 and not hasattr(data, "__array__"):
        array = array.astype(np.float32)
    return Tensor(array)
