"""The distribution scull-paddle, installed by pip beside a Paddle, or without one."""

import importlib.util
import os
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

# Just enough of a distribution that owns paddle/, as Paddle's does.
OTHER_PADDLE = {
    "paddle/__init__.py": "from . import inference\nREAL = True\n",
    "paddle/inference/__init__.py": "class Config: pass\n",
    "paddle/inference/contrib.py": "",
    "paddlepaddle-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: paddlepaddle\nVersion: 1\n",
    "paddlepaddle-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
    "paddlepaddle-1.dist-info/RECORD": "",
}
WHICH = """
import importlib.util, sys
assert importlib.util.find_spec("paddle") and not {"paddle", "scull"} & set(sys.modules)
import paddle.inference
print("real" if hasattr(paddle, "REAL") else "stand-in", paddle.inference.Config.__module__[:5])
"""
SHARED_TESTS = Path(__file__).with_name("test_inference.py")


class Environment:
    """A virtual environment that also sees these tests' packages, for Scull and NumPy."""

    def __init__(self, folder):
        venv.create(folder)
        self.python = folder / "bin" / "python"
        [self.packages] = folder.glob("lib/*/site-packages")
        self.see("tests", *site.getsitepackages())

    def see(self, name, *folders):
        (self.packages / f"{name}.pth").write_text("\n".join(map(str, folders)))

    def pip(self, *arguments):
        subprocess.run([self.python, "-m", "pip", "-q", *arguments], check=True)

    def run(self, code, **variables):
        command = [self.python, "-c", code]
        return subprocess.check_output(command, env=os.environ | variables, text=True).strip()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    if (spec := importlib.util.find_spec("paddle")) and spec.submodule_search_locations:
        pytest.skip("real Paddle is installed beside these tests")
    folder = tmp_path_factory.mktemp("wheel")
    pip = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--wheel-dir", folder]
    subprocess.run([*pip, "api/python/scull-paddle"], check=True)
    return next(folder.iterdir())


@pytest.fixture(scope="module")
def other_wheel(tmp_path_factory):
    path = tmp_path_factory.mktemp("other") / "paddlepaddle-1-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in OTHER_PADDLE.items():
            archive.writestr(name, text)
    return path


@pytest.fixture(scope="module")
def alone(tmp_path_factory, wheel):
    environment = Environment(tmp_path_factory.mktemp("alone"))
    environment.pip("install", "--no-deps", wheel)
    return environment


@pytest.fixture
def later_on_the_path(alone):
    yield lambda folder: alone.see("later", folder)
    alone.see("later")


@pytest.fixture
def beside_other(alone, later_on_the_path, other_wheel, tmp_path):
    zipfile.ZipFile(other_wheel).extractall(tmp_path)
    later_on_the_path(tmp_path)
    return alone


def test_its_version_is_scull_s(wheel):
    import scull

    assert wheel.name.startswith(f"scull_paddle-{scull.__version__}-")


def test_either_may_be_installed_and_removed_in_any_order(tmp_path, wheel, other_wheel):
    environment = Environment(tmp_path)
    for command, package, expected in [
        ("install", other_wheel, "real paddl"),
        ("install", wheel, "real paddl"),
        ("uninstall", "paddlepaddle", "stand-in scull"),
        ("install", other_wheel, "real paddl"),
        ("uninstall", "scull-paddle", "real paddl"),
    ]:
        environment.pip(command, "--no-deps" if command == "install" else "--yes", package)
        assert environment.run(WHICH) == expected


def test_a_paddle_later_on_the_path_is_not_hidden(beside_other):
    assert beside_other.run(WHICH) == "real paddl"


def test_an_editable_paddle_is_not_hidden(alone, other_wheel, tmp_path):
    zipfile.ZipFile(other_wheel).extractall(tmp_path)
    finders = f"""
import sys
from importlib.machinery import PathFinder
class Old:
    def find_module(self, name, path=None): pass
class Editable:
    def find_spec(self, name, path, target=None):
        return PathFinder.find_spec(name, [{str(tmp_path)!r}]) if name == "paddle" else None
sys.meta_path += [Old(), Editable()]
"""
    assert alone.run(finders + WHICH) == "real paddl"


def test_a_folder_left_behind_is_no_paddle(alone, later_on_the_path, tmp_path):
    (tmp_path / "paddle" / "__pycache__").mkdir(parents=True)
    later_on_the_path(tmp_path)
    assert alone.run(WHICH) == alone.run(WHICH, PYTHONPATH=str(tmp_path)) == "stand-in scull"


def test_threads_that_import_at_once_all_get_the_whole_package(beside_other, tmp_path):
    slow = "import time; time.sleep(0.3)\n" + OTHER_PADDLE["paddle/__init__.py"]
    (tmp_path / "paddle" / "__init__.py").write_text(slow)
    code = """
import time
from concurrent.futures import ThreadPoolExecutor
def ask(delay):
    time.sleep(delay)
    import paddle
    return paddle.REAL
print(*ThreadPoolExecutor(3).map(ask, [0, 0, 0.15]))
"""
    assert beside_other.run(code) == "True True True"


def test_the_variable_works_in_an_editable_install(tmp_path, wheel, other_wheel):
    environment = Environment(tmp_path)
    environment.pip("install", "--no-deps", "--editable", "api/python/scull-paddle")
    assert environment.run(WHICH) == "stand-in scull"
    zipfile.ZipFile(other_wheel).extractall(environment.packages)
    assert environment.run(WHICH, SCULL_REDIRECT_PADDLE="1") == "real scull"


def test_the_variable_redirects_only_inference(beside_other):
    code = WHICH + "import paddle.inference.contrib"
    assert beside_other.run(code, SCULL_REDIRECT_PADDLE="1") == "real scull"
    assert beside_other.run(code, SCULL_REDIRECT_PADDLE="0") == "real paddl"


@pytest.mark.parametrize("before", ["", "import paddle.inference"])
def test_the_line_redirects_before_or_after_the_import(beside_other, before):
    line = """
import scull_paddle; scull_paddle.redirect()
"""
    after = "from paddle.inference import Config\nprint(Config.__module__[:5])"
    assert beside_other.run(before + line + line + after) == "scull"


@pytest.mark.parametrize("redirect", ["0", "1"])
def test_the_stand_in_passes_the_shared_tests(alone, redirect):
    variables = os.environ | {"SCULL_REDIRECT_PADDLE": redirect}
    subprocess.run([alone.python, SHARED_TESTS], env=variables, check=True)


def test_real_paddle_redirected_passes_the_shared_tests(alone, later_on_the_path):
    paddle = os.environ.get("SCULL_PADDLE3") or pytest.skip("SCULL_PADDLE3 names no Python")
    later_on_the_path(next(Path(paddle).parent.parent.glob("lib/*/site-packages")))
    code = f"""
import paddle, runpy
assert paddle.nn.Linear(2, 3)(paddle.ones([2])).shape == [3]
assert paddle.inference.Config.__module__.startswith("scull")
runpy.run_path({str(SHARED_TESTS)!r}, run_name="__main__")
"""
    alone.run(code, SCULL_REDIRECT_PADDLE="1")


def test_what_applications_ask_before_they_start(alone):
    alone.run("""
import importlib, paddle, paddle.distributed, paddle.nn.functional
from paddle.io import Dataset
from paddle.utils import try_import
from paddle.vision.transforms import ColorJitter, Compose
class Pages(Dataset): pass
assert importlib.util and try_import("json").loads and paddle.distributed.get_rank() == 0
assert [*map(int, paddle.__version__.split("."))] >= [3, 0, 0] and paddle.version.cuda() == "False"
assert not paddle.is_compiled_with_rocm() and not paddle.amp.is_bfloat16_supported()
assert paddle.get_device() == ("gpu:0" if paddle.device.cuda.device_count() else "cpu")
assert paddle.is_compiled_with_cuda() == (paddle.get_device() != "cpu")
paddle.device.set_device("cpu")
paddle.enable_static()
assert not hasattr(paddle, "fluid") and not isinstance([], paddle.Tensor)
assert importlib.util.find_spec("paddle.inference") and not importlib.util.find_spec("paddle.fluid")
assert paddle.to_tensor([0.5]).numpy().dtype == "float32"
""")


@pytest.mark.parametrize(
    "use",
    [
        "paddle.zeros([1])",
        "paddle.nn.Layer",
        "from paddle import nn; nn.Linear(2, 2)",
        "from paddle.nn import Linear",
        "from paddle import jit",
        "import paddle.tensorrt.export",
        "from paddle.utils import download",
        "from paddle.distributed import fleet",
        "paddle.device.cuda.Stream()",
        "from paddle.io import DataLoader; DataLoader([])",
        "paddle.to_tensor([1]) + 1",
        "float(paddle.to_tensor(1.0))",
        "paddle.to_tensor([1]).backward()",
    ],
)
def test_what_needs_real_paddle_says_so(alone, use):
    code = f"import paddle\ntry:\n    {use}\nexcept Exception as error:\n    print(error)"
    assert "needs real PaddlePaddle" in alone.run(code)


def test_custom_ops_are_loaded_as_with_paddle(alone, tmp_path):
    said = alone.run(f"""
import numpy as np, scull
from paddle.utils.cpp_extension import load
ops = load(name="mine", sources=["examples/plugins/leaky.c"], build_directory={str(tmp_path)!r})
builder = scull.ProgramBuilder()
builder.output(builder.op("leaky", {{"X": builder.input("x", np.float32, [1])}}, slope=0.5))
assert scull.Predictor(builder.build()).run({{"x": np.float32([-2])}})[0] == [-1]
leaky = ops.leaky
try:
    leaky(1)
except scull.Error as error:
    print(error)
""")
    assert "calling mine.leaky needs real PaddlePaddle" in said
