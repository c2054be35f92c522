"""scull.build_plugin. An op can be defined once in a process, so most tests start their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scull

FIXTURES = Path("tests/fixtures/extension")

# The op `constant` gives VALUE, which its header or a flag defines.
SOURCE = """
#include <scull/c/plugin.h>
#include "value #1$.h"

static int Compute(const scull_plugin_api* api, scull_call* call, void* data) {
  *(int32_t*)api->allocate_output(call, 0, 0, SCULL_DTYPE_INT32, 0, NULL)->data = VALUE;
  return 0;
}

int scull_plugin_init(const scull_plugin_api* api, scull_plugin* plugin) {
  api->add_op(plugin, "constant", "", 0, __FILE__, __LINE__);
  api->add_output(plugin, "Out", 0);
  api->add_kernel(plugin, "constant", "cpu", SCULL_DTYPE_ANY, Compute, NULL, NULL, NULL);
  return 0;
}
"""
USE = """
import scull, sys
library = scull.build_plugin(sys.argv[1], flags=sys.argv[2:])
assert scull.build_plugin([sys.argv[1]], flags=sys.argv[2:]) == library
builder = scull.ProgramBuilder()
builder.output(builder.op("constant", {}))
print(scull.Predictor(builder.build()).run({})[0], library)
"""


class Project:
    """Sources in a folder with an awkward name, and a compiler that counts its calls."""

    def __init__(self, folder, monkeypatch):
        (folder / "my ops 算子").mkdir()
        self.source = folder / "my ops 算子" / "op.c"
        self.source.write_text(SOURCE)
        self.header = self.source.with_name("value #1$.h")
        self.header.write_text("#define VALUE 1\n")
        self.calls = folder / "calls"
        monkeypatch.setenv("CC", f"""sh -c 'echo >>{self.calls}; exec cc "$@"' cc""")

    def start(self, *flags):
        command = [sys.executable, "-c", USE, self.source, *flags]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    def run(self, *flags):
        """The op's result, and whether anything was compiled."""
        self.calls.unlink(missing_ok=True)
        value, self.library = self.start(*flags).communicate()[0].strip().split(" ", 1)
        return int(value), self.calls.exists()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "scull" / "plugins"


@pytest.fixture
def project(tmp_path, monkeypatch):
    return Project(tmp_path, monkeypatch)


def test_paddles_sources_give_paddles_results(tmp_path):
    with pytest.raises(scull.Error, match=r"custom_op\.pick_rows.*scull\.build_plugin"):
        scull.Predictor(FIXTURES / "paddle3")
    library = scull.build_plugin(["tests/extension/paddle_ops.cc"], flags=["-O0"], cache=tmp_path)
    assert library.is_relative_to(tmp_path)

    for folder in (FIXTURES / "paddle2", FIXTURES / "paddle3"):
        arrays = [np.load(folder / f"input_{index}.npy") for index in (0, 1)]
        native = scull.Predictor(folder).run(dict(zip(["x", "scores"], arrays, strict=True)))
        predictor = scull.inference.create_predictor(scull.inference.Config(str(folder)))
        for name, array in zip(["x", "scores"], arrays, strict=True):
            predictor.get_input_handle(name).copy_from_cpu(array)
        predictor.run()
        names = predictor.get_output_names()
        assert len(names) == len(native) == 16
        for index, name in enumerate(names):
            expected = np.load(folder / f"output_{index}.npy")
            for ours in (native[index], predictor.get_output_handle(name).copy_to_cpu()):
                np.testing.assert_allclose(ours, expected, rtol=1e-5, atol=1e-6)


def test_the_manuals_example_runs(cache):
    scull.build_plugin(["examples/plugins/custom_relu.cc"])
    builder = scull.ProgramBuilder()
    builder.output(builder.op("custom_relu", {"X": builder.input("x", np.float32, [-1])}))
    assert scull.Predictor(builder.build()).run({"x": np.float32([-1, 2])})[0].tolist() == [0, 2]


def test_c_and_paddle_sources_share_a_library_whatever_the_flags(tmp_path):
    source = tmp_path / "relu.cc"
    source.write_text(Path("examples/plugins/custom_relu.cc").read_text().replace("custom_", "my_"))
    scull.build_plugin(
        [source, "examples/plugins/leaky.c"], flags=["-std=c++14", "-fopenmp"], cache=tmp_path
    )
    builder = scull.ProgramBuilder()
    x = builder.input("x", np.float32, [-1])
    builder.output(builder.op("my_relu", {"X": builder.op("leaky", {"X": x})}))
    assert scull.Predictor(builder.build()).run({"x": np.float32([-1, 2])})[0].tolist() == [0, 2]


def test_it_compiles_again_only_after_a_change(project, cache):
    assert project.run() == (1, True)
    assert Path(project.library).is_relative_to(cache)
    assert project.run() == (1, False)
    project.header.write_text("#ifndef VALUE\n#define VALUE 2\n#endif\n")
    assert project.run() == (2, True)
    assert project.run("-DVALUE=3") == (3, True)
    project.source.touch()
    assert project.run() == (2, False)
    project.source.write_text(SOURCE.replace("= VALUE", "= -VALUE"))
    assert project.run() == (-2, True)


def test_a_damaged_cache_is_built_again(project):
    project.run()
    for name in (Path(project.library).name, "latest.json"):
        os.truncate(Path(project.library).with_name(name), 10)
        assert project.run() == (1, True)


def test_processes_may_build_at_once(project):
    processes = [project.start() for _ in range(3)]
    assert [process.communicate()[0].split()[0] for process in processes] == ["1"] * 3
    assert project.run() == (1, False)


def test_failures_name_their_cause(project, tmp_path, monkeypatch):
    def refuses(cause, sources):
        with pytest.raises(scull.Error, match=cause):
            scull.build_plugin(sources)

    refuses("there is no file '.*absent.cc'", ["absent.cc"])
    refuses("is not a .c, ", [project.header])
    refuses("nothing to compile", [])
    project.header.write_text("#error my own words\n")
    refuses("my own words", project.source)
    project.source.write_text("int unrelated;")
    refuses("not a Scull plug-in", project.source)
    with pytest.raises(TypeError, match="lists"):
        scull.build_plugin(project.source, flags="-O3")
    monkeypatch.setenv("CC", str(tmp_path / "no_compiler"))
    refuses("cannot run the compiler.*no_compiler", project.source)


def test_without_nvcc_cuda_files_are_left_out(project, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    sources = [project.source, "tests/extension/cuda_ops.cu"]
    project.header.write_text("int OnTheGpu(void);\n#define VALUE OnTheGpu()\n")
    with pytest.raises(scull.Error, match=r"(?s)nvcc was not found: cuda_ops\.cu.*OnTheGpu"):
        scull.build_plugin(sources)
    project.header.write_text("#define VALUE 1\n")
    assert scull.build_plugin(sources).is_file()


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_cuda_sources_compile_and_load():
    library = scull.build_plugin(["tests/extension/cuda_ops.cu"])
    command = [sys.executable, "-m", "scull", "ops", "cuda_square", "--plugin", library]
    assert "cuda" in subprocess.check_output(command, text=True).replace("cuda_", "")
    builder = scull.ProgramBuilder()
    builder.output(builder.op("cuda_square", {"X": builder.input("x", np.float32, [1])}))
    with pytest.raises(scull.Error, match="op cuda_square: x must be on the GPU"):
        scull.Predictor(builder.build()).run({"x": np.float32([2])})
