"""How the stand-in refuses what only real Paddle can do."""

import importlib.util
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NoReturn

from scull import Error

# PaddleOCR 2 imports its training code even to predict, so these must exist. Using one fails.
PLACEHOLDERS = {
    "paddle.nn": [],
    "paddle.nn.functional": [],
    "paddle.io": ["BatchSampler", "DataLoader", "Dataset", "DistributedBatchSampler", "Sampler"],
    "paddle.vision": [],
    "paddle.vision.transforms": ["ColorJitter", "Compose"],
}


def needs_paddle(what: str) -> str:
    return (
        f"{what} needs real PaddlePaddle (pip install paddlepaddle). This `paddle` is "
        "scull-paddle's stand-in, which only runs exported models, through paddle.inference"
    )


def lacking_attributes(owner: str) -> Callable[[str], NoReturn]:
    """A module's `__getattr__`. It raises AttributeError, so that `hasattr` still answers."""

    def refuse(name: str) -> NoReturn:
        raise AttributeError(needs_paddle(f"{owner}.{name}"))

    return refuse


def refusing(what: str) -> Callable[..., NoReturn]:
    def refuse(*_arguments: object, **_options: object) -> NoReturn:
        raise Error(needs_paddle(what))

    return refuse


class AbsentModules:
    """The last finder asked. It makes the placeholders, and explains any other missing module."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("paddle."):
            return None
        if name not in PLACEHOLDERS:
            # Who only asks whether it exists gets None. Finders are told of no difference.
            if sys._getframe(2).f_code is importlib.util.find_spec.__code__:
                return None
            # With a `name`, Python would swap this message for its own in `from paddle import x`.
            raise ModuleNotFoundError(needs_paddle(name))
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's plain module will do."""

    def exec_module(self, module: ModuleType) -> None:
        owner = module.__name__
        vars(module)["__getattr__"] = lacking_attributes(owner)
        for name in PLACEHOLDERS[owner]:
            setattr(module, name, type(name, (), {"__new__": refusing(f"{owner}.{name}")}))


def refuse_the_rest() -> None:
    """Makes every module of the stand-in explain the names and submodules that it lacks."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "paddle":
            vars(module)["__getattr__"] = lacking_attributes(name)
            vars(module).setdefault("__path__", [])
    sys.meta_path.append(AbsentModules())
