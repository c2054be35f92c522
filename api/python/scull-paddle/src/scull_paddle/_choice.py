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
    """Turns the module paddle.py, as it is imported, into the first true package of that name."""
    # A folder that an uninstalled Paddle left behind has no origin.
    spec = next(s for s in _candidates() if s and s.origin and s.submodule_search_locations)
    # The module and its spec stay the same objects: other threads that import it wait on them.
    module = sys.modules["paddle"]
    assert spec.loader and module.__spec__
    vars(module.__spec__).update(vars(spec))
    vars(module).update(vars(module_from_spec(module.__spec__)))
    spec.loader.exec_module(module)
