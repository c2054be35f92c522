"""What applications ask before they choose a device."""

from scull import Error

from . import cuda

_chosen = ""


def is_compiled_with_cuda() -> bool:
    """Whether there is a GPU that Scull can use, since callers go on to use it."""
    return cuda.device_count() > 0


def is_compiled_with_rocm() -> bool:
    return False


is_compiled_with_xpu = is_compiled_with_cinn = is_compiled_with_rocm


def is_compiled_with_custom_device(device_type: str) -> bool:
    return False


def get_device() -> str:
    return _chosen or ("gpu:0" if is_compiled_with_cuda() else "cpu")


def set_device(device: str) -> None:
    """As in Paddle, this does not move a predictor: its config does."""
    global _chosen
    name = "gpu:0" if device.lower() == "gpu" else device.lower()
    present = ["cpu", *(f"gpu:{index}" for index in range(cuda.device_count()))]
    if name not in present:
        raise Error(f"Scull has no device '{device}' here; it has {present}")
    _chosen = name
