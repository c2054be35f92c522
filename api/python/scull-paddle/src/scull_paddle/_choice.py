"""Chooses what `import paddle` gives."""

import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def _candidates() -> Iterator[ModuleSpec | None]:
    # Real Paddle may lie later on the path than paddle.py does, or be an editable install.
    for folder in sys.path:
        yield PathFinder.find_spec("paddle", [folder])
    for finder in sys.meta_path:
        if hasattr(finder, "find_spec"):  # old copies of six install one without
            yield finder.find_spec("paddle", None)
    yield spec_from_file_location("paddle", Path(__file__).with_name("stand_in") / "__init__.py")


def load_paddle() -> None:
    """Puts the first true package of that name in the place of paddle.py."""
    # A folder that an uninstalled Paddle left behind has no origin.
    spec = next(s for s in _candidates() if s and s.origin and s.submodule_search_locations)
    assert spec.loader
    sys.modules["paddle"] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
