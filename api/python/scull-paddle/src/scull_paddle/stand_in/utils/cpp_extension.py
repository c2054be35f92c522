"""How deployment scripts bring in their custom ops, before they make a predictor."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import NoReturn

import scull

from scull_paddle._absent import refusing


class _Ops(ModuleType):
    """Scripts import an op by name only to have it built, so that much works."""

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("__"):
            raise AttributeError(name)
        return refusing(f"calling {self.__name__}.{name}")


def load(
    name: str,
    sources: Sequence[str],
    extra_cxx_cflags: Sequence[str] | None = None,
    extra_cuda_cflags: Sequence[str] | None = None,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[str] | None = None,
    extra_library_paths: Sequence[str] | None = None,
    build_directory: str | None = None,
    verbose: bool = False,
) -> ModuleType:
    """Exported models can then use the ops. Calling one from Python needs real Paddle."""
    scull.build_plugin(
        sources,
        flags=[*(extra_cxx_cflags or ()), *(f"-I{path}" for path in extra_include_paths or ())],
        cuda_flags=extra_cuda_cflags or (),
        link_flags=[*(f"-L{path}" for path in extra_library_paths or ()), *(extra_ldflags or ())],
        cache=build_directory,
    )
    return _Ops(name)


def load_op_meta_info_and_register_op(lib_filename: str) -> None:
    """The library must have been built against Scull's `paddle/extension.h`."""
    scull.load_plugin(lib_filename)
