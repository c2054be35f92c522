"""What scull.inference promises beyond the tests that it shares with Paddle."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scull
from scull import inference
from test_inference import FIXTURES, check_run, feed, inputs, output_handles

MIXED = FIXTURES / "legacy" / "mixed.pdmodel", FIXTURES / "legacy" / "mixed.pdiparams"
DIGITS = Path("examples/digits")

HINTS = {
    "switch_ir_optim": [False],
    "enable_memory_optim": [],
    "enable_mkldnn": [],
    "enable_mkldnn_bfloat16": [],
    "enable_onednn_int8": [{"conv2d"}],
    "set_mkldnn_cache_capacity": [10],
    "delete_pass": ["conv_bn_fuse_pass"],
    "enable_new_ir": [],
    "enable_new_executor": [],
    "set_optimization_level": [3],
    "enable_onnxruntime": [],
    "enable_tensorrt_engine": [1 << 20, 1, 3, inference.PrecisionType.Int8],
    "set_trt_dynamic_shape_info": [{}, {}, {}],
    "enable_low_precision_io": [],
    "enable_profile": [],
}

# Prints the public names that Paddle's module and its classes have.
NAMES = """
from paddle import inference as i
owners = {name: getattr(i, name) for name in ("Config", "Predictor", "Tensor", "PredictorPool")}
print(*(name for name in i.__all__ if name[0] != "_"))
print(*(f"{k}.{name}" for k, owner in owners.items() for name in dir(owner) if name[0] != "_"))
"""
# These hand out, or take, objects of Paddle's own engines.
LEFT_OUT = {
    *(f"Config.{name}" for name in ("dist_config", "set_dist_config", "nnadapter")),
    *(f"Config.{name}" for name in ("enable_quantizer", "quantizer_config", "to_native_config")),
    "Tensor.share_external_data_by_ptr_name",
}


@pytest.fixture(params=[2, 3])
def real_paddle(request):
    variable = f"SCULL_PADDLE{request.param}"
    return os.environ.get(variable) or pytest.skip(f"{variable} names no Python with Paddle")


def test_real_paddle_passes_the_shared_tests(real_paddle):
    subprocess.run([real_paddle, Path(__file__).with_name("test_inference.py")], check=True)


def test_every_name_of_paddles_is_there(real_paddle):
    names = subprocess.check_output([real_paddle, "-c", NAMES], text=True).split()
    assert len(names) > 100
    for name in set(names) - LEFT_OUT:
        owner, _, member = name.rpartition(".")
        assert hasattr(getattr(inference, owner) if owner else inference, member), name


def digits(config):
    [scores] = inference.create_predictor(config).run([np.load(DIGITS / "images.npy")])
    return scores


@pytest.mark.parametrize("hint", HINTS)
def test_a_hint_changes_no_bit(hint):
    config = inference.Config(DIGITS / "model")
    plain = digits(config)
    np.testing.assert_allclose(plain, np.load(DIGITS / "probabilities.npy"), rtol=1e-3)
    getattr(config, hint)(*HINTS[hint])
    assert digits(config).tobytes() == plain.tobytes()


def test_a_device_that_is_lacking_is_an_error():
    config = inference.Config(*MIXED)
    config.enable_use_gpu(100, 99)
    assert (config.use_gpu(), config.gpu_device_id()) == (True, 99)
    with pytest.raises(scull.Error, match="cuda"):
        inference.create_predictor(config)
    with pytest.raises(scull.Error, match="npu"):
        config.enable_custom_device("npu", 0)
    for enable in (config.enable_ipu, config.enable_opencl, config.enable_dlnne):
        with pytest.raises(scull.Error, match="cannot run on"):
            enable()


@pytest.mark.parametrize("precision", inference.PrecisionType)
def test_a_lower_precision_allows_tf32_on_a_gpu_only(precision):
    config = inference.Config(*MIXED)
    config.enable_use_gpu(100, 0, precision)
    assert f"allow_tf32: {precision != inference.PrecisionType.Float32}" in config.summary()
    config.disable_gpu()
    assert "allow_tf32: False" in config.summary()


def in_a_process(tmp_path, body):
    """Runs `body` with `open(threads)` for a model with much to compute. Gives what it prints."""
    builder = scull.ProgramBuilder()
    x = builder.input("x", np.float32, [-1, 64])
    wide = x @ builder.parameter("w", np.ones((64, 4096), np.float32))
    builder.output(
        builder.op("softmax", {"X": wide}) @ builder.parameter("v", np.ones((4096, 1), "f"))
    )
    builder.build().save(tmp_path / "wide")
    head = f"""
import os, numpy as np
from scull import inference
def opened(threads):
    config = inference.Config({str(tmp_path)!r}, "wide")
    config.set_cpu_math_library_num_threads(threads)
    return inference.create_predictor(config)
def run(predictor, rows):
    predictor.run([np.ones((rows, 64), np.float32)])
"""
    return [*map(int, subprocess.check_output([sys.executable, "-c", head + body]).split())]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one core")
def test_threads_take_effect_up_to_the_cores(tmp_path):
    body = """
for threads in (1, 2, 1000):
    before = len(os.listdir("/proc/self/task"))
    predictor = opened(threads)
    run(predictor, 512)
    print(len(os.listdir("/proc/self/task")) - before)
    del predictor
"""
    one, two, many = in_a_process(tmp_path, body)
    assert (one, two) == (0, 1)
    assert 1 <= many < len(os.sched_getaffinity(0))


def test_shrinking_gives_back_what_one_large_input_took(tmp_path):
    body = """
predictor = opened(1)
for rows in (8192, *[4] * 20):
    run(predictor, rows)
    if rows > 4:
        print(open("/proc/self/statm").read().split()[1])
    predictor.try_shrink_memory()
print(open("/proc/self/statm").read().split()[1])
"""
    large, after = in_a_process(tmp_path, body)
    assert (large - after) * os.sysconf("SC_PAGE_SIZE") > 100 << 20


def test_handles_outlive_their_predictor_and_shrinking():
    predictor = inference.create_predictor(inference.Config(*MIXED))
    check_run(predictor)
    predictor.try_shrink_memory()
    total = output_handles(predictor)[3]
    del predictor
    assert total.copy_to_cpu() == 15


def test_a_failed_run_leaves_no_stale_output_and_a_usable_predictor():
    predictor = inference.create_predictor(inference.Config(*MIXED))
    check_run(predictor)
    feed(predictor, {"a": inputs()["a"].astype(np.float32)})
    with pytest.raises(scull.Error, match="input 'a'.*int64"):
        predictor.run()
    with pytest.raises(scull.Error, match="no values until a run succeeds"):
        output_handles(predictor)[0].copy_to_cpu()
    check_run(predictor)


def test_shared_data_is_read_where_it_lies():
    predictor, z = inference.create_predictor(inference.Config(*MIXED)), inputs()["z"]
    feed(predictor, inputs())
    predictor.get_input_handle("z").share_external_data(z)
    z[:] = 2
    predictor.run()
    assert output_handles(predictor)[3].copy_to_cpu() == 12


def test_handles_know_their_declared_types_before_a_run():
    predictor = inference.create_predictor(inference.Config(*MIXED))
    assert predictor.get_input_handle("a").type() == inference.DataType.INT64


def test_clear_refusals():
    with pytest.raises(scull.Error, match="names no model"):
        inference.create_predictor(inference.Config())
    for program in (MIXED[0], FIXTURES / "pir" / "mixed.json"):
        with pytest.raises(scull.Error, match="absent.pdiparams"):
            inference.create_predictor(inference.Config(program, "absent.pdiparams"))
    with pytest.raises(scull.Error, match="3 bytes .* size 4"):
        inference.Config().set_model_buffer(b"abc", 4, b"", 0)
    predictor = inference.create_predictor(inference.Config(*MIXED))
    with pytest.raises(scull.Error, match="input 'z' has no values"):
        predictor.run()
    with pytest.raises(scull.Error, match="real PaddlePaddle"):
        predictor.register_output_hook(print)
    with pytest.raises(TypeError, match="takes a list"):
        predictor.run(inputs())
