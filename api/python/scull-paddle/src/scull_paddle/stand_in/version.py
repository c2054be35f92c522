"""The version of Paddle whose interface Scull follows."""

from scull.inference._version import PADDLE_VERSION

full_version = PADDLE_VERSION
major, minor, patch = PADDLE_VERSION.split(".")


def cuda() -> str:
    """Paddle's word for none: it is the version of Paddle's own CUDA that callers ask for."""
    return "False"


cudnn = cuda
