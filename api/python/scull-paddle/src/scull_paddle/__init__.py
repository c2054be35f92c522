"""Sends Paddle Inference's callers to Scull.

Without real Paddle there is nothing to call: `import paddle` gives a stand-in.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

__all__ = ["redirect"]

_INFERENCE = "paddle.inference"


def redirect() -> None:
    """Makes a real Paddle's `paddle.inference` run on Scull, and leaves the rest of it alone.

    Call it before any `from paddle.inference import ...`. It does not import Paddle. Setting
    SCULL_REDIRECT_PADDLE=1 calls it when Python starts.
    """
    if _INFERENCE in sys.modules:
        _replace_contents(sys.modules[_INFERENCE])
    elif not any(isinstance(finder, _RedirectOnImport) for finder in sys.meta_path):
        sys.meta_path.insert(0, _RedirectOnImport())


def _replace_contents(module: ModuleType) -> None:
    """The module itself stays, for those who hold it and for its submodules."""
    inference = import_module("scull.inference")
    vars(module).update({name: getattr(inference, name) for name in inference.__all__})


class _RedirectOnImport:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != _INFERENCE or (spec := PathFinder.find_spec(name, path)) is None:
            return None
        spec.loader = _RedirectingLoader(name, str(spec.origin))
        return spec


class _RedirectingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _replace_contents(module)
