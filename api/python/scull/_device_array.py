"""Arrays on a GPU, which come and go by DLPack."""

from typing import Any

from . import _core
from ._arrays import Array

# DLPack's numbers for kinds of memory. It has none of its own for another back end's.
_CPU, _CUDA, _CUDA_MANAGED, _OTHER = 1, 2, 13, 12


class DeviceArray:
    """An output that stayed on its device.

    Give it to another predictor, or to any library's `from_dlpack`. It is complete, so every stream
    may read it at once. Work on a stream other than the default one must be over before the last
    reference to it goes.
    """

    def __init__(self, tensor: _core.Tensor) -> None:
        self._tensor = tensor
        self.shape = tuple(tensor.shape())
        self.dtype = tensor.dtype()
        self.device = tensor.place()

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype!r}, device={self.device!r})"

    def numpy(self) -> Array:
        """A copy in the host's memory."""
        return self._tensor.numpy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError(f"NumPy cannot read an array on {self.device} without a copy")
        return self.numpy() if dtype is None else self.numpy().astype(dtype, copy=False)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, _, index = self.device.partition(":")
        return _CUDA if kind == "cuda" else _OTHER, int(index)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        own = self.__dlpack_device__()
        if dl_device is None or tuple(dl_device) == own:
            return (self._tensor.copy() if copy else self._tensor).to_dlpack(own[0])
        if dl_device[0] != _CPU or copy is False:
            raise BufferError(f"an array on {self.device} can only be copied, and only to the CPU")
        return self.numpy().__dlpack__()


def tensor_on_device(value: object, own_device: str) -> _core.Tensor | None:
    """The value, once the work that makes it is over. None if it is not on a device."""
    if isinstance(value, DeviceArray):
        return value._tensor
    if not hasattr(value, "__dlpack_device__") or not hasattr(value, "__dlpack__"):
        return None
    memory, index = value.__dlpack_device__()
    if memory not in (_CUDA, _CUDA_MANAGED, _OTHER):
        return None
    kind = own_device.partition(":")[0] if memory == _OTHER else "cuda"
    if kind == "cpu":
        return None
    place = f"{kind}:{index}"
    return _core.Tensor.from_dlpack(value.__dlpack__(stream=_core.stream_of(place)), place)
