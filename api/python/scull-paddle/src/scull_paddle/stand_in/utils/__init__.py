"""Custom ops, and the helper that PaddleOCR 2 imports its optional packages with."""

from importlib import import_module
from types import ModuleType

from . import cpp_extension

__all__ = ["cpp_extension", "try_import"]


def try_import(module_name: str, err_msg: str | None = None) -> ModuleType:
    try:
        return import_module(module_name)
    except ImportError as error:
        raise ImportError(err_msg or f"this needs '{module_name}', which is missing") from error
