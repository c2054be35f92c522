"""Environments that hold a published application and Scull, but no Paddle.

SCULL_WHEEL names a wheel of Scull to install in them, which saves building one.
"""

import atexit
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import environments
from environments import ROOT

SCRATCH = ROOT / "build" / "applications"
# By default these packages look for updates and model hosts, or report their use.
OFFLINE = environments.QUIET | {
    "HF_HUB_OFFLINE": "1",
    "NO_ALBUMENTATIONS_UPDATE": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "PADDLE_PDX_CACHE_HOME": str(SCRATCH / "paddlex"),
    "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
}
# In a worker, the folder of packages whose Paddle it runs on. Without one it runs on Scull.
BORROWED = os.environ.get("BORROWED_PACKAGES")


@functools.cache
def wheels() -> list[Path]:
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    sources = [os.environ.get("SCULL_WHEEL", ROOT), ROOT / "api" / "python" / "scull-paddle"]
    pip = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--wheel-dir", folder]
    subprocess.run([*pip, *sources], check=True)
    return list(folder.iterdir())


@functools.cache
def python(name: str) -> str:
    """The interpreter that has requirements-NAME.txt, and this checkout's two distributions."""
    interpreter = environments.named(name)
    pip = [interpreter, "-m", "pip", "install", "-q", "--no-deps", "--force-reinstall"]
    subprocess.run([*pip, *wheels()], check=True)
    return interpreter


def packages_of(interpreter: str) -> Path:
    ask = "import sysconfig; print(sysconfig.get_path('purelib'))"
    return Path(subprocess.check_output([interpreter, "-c", ask], text=True).strip())


def variables(paddle: str | None = None) -> dict[str, str]:
    """A worker's environment variables. `paddle` names the environment whose Paddle it borrows."""
    borrowed = str(packages_of(environments.named(paddle))) if paddle else ""
    return os.environ | OFFLINE | {"BORROWED_PACKAGES": borrowed}


def borrow_paddle() -> None:
    """In a worker: puts that Paddle last on the path, where it still wins over the stand-in."""
    if BORROWED:
        sys.path.append(BORROWED)


def check_engine() -> None:
    """In a worker, after a run: the engine was the one meant, so a comparison can fail."""
    engine = sys.modules["paddle.inference"].Config.__module__.partition(".")[0]
    assert engine == ("paddle" if BORROWED else "scull"), engine
