"""Paddle Inference, on Scull."""

from scull.inference import *  # noqa: F403
from scull.inference import __all__ as __all__
