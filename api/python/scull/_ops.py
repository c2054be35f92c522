"""Adding ops."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _core
from ._arrays import Array, PathLike, as_array

_functions: dict[str, Callable[..., Any]] = {}


def load_plugin(path: PathLike) -> None:
    """Loads a shared library of ops, for this process and those that it forks."""
    _core.load_plugin(os.fspath(path))


def register_op(
    type: str,
    function: Callable[..., Any],
    *,
    inputs: Sequence[str] = ("X",),
    outputs: Sequence[str] = ("Out",),
    attrs: Mapping[str, Any] | None = None,
    like: str | None = None,
) -> None:
    """Makes a function an op, for this process and those that it forks.

    It is called with an array for each slot of `inputs`, then the attributes by keyword, and
    returns an array, or a tuple with one for each slot of `outputs`. `attrs` gives each attribute's
    default, and with it its type. `like` names an input whose dtype and rank every result has,
    which lets the ops after this one take tuned kernels.

    `type` may be written as an error printed it, such as "pd_op.multinomial".
    """
    doc = function.__doc__ or ""
    registered = _core.register_op(type, doc, inputs, outputs, dict(attrs or {}), like or "")
    _functions[registered] = function


def call(type: str, arrays: list[Array], attrs: dict[str, Any]) -> list[Array] | str:
    """How the runtime calls a registered function. It gets the results, or else the error."""
    try:
        results = _functions[type](*arrays, **attrs)
        listed = results if isinstance(results, tuple) else [results]
        return [as_array("the result", result) for result in listed]
    except Exception as error:
        return repr(error)
