"""Arrays on a device. SCULL_DEVICE names it; without that, this is the build folder's mock."""

import ctypes
import gc
import os
import pickle
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import scull
from scull import inference

DEVICE = os.environ.get("SCULL_DEVICE", "mock")
MOCK = Path(__file__).parents[2] / "build/release/lib/libscull_device_mock.so"
RNG = np.random.default_rng(0)
WEIGHT = RNG.normal(size=(48, 48)).astype(np.float32) / 7
X = RNG.normal(size=(6, 48)).astype(np.float32)
WANT = np.sin(np.cos(np.sin(np.tanh(X @ WEIGHT))))

on_gpu = pytest.mark.skipif(DEVICE != "cuda", reason="it needs a GPU")


@pytest.fixture(scope="module")
def model():
    if DEVICE == "mock":
        if not MOCK.exists():
            pytest.skip("the mock device has not been built")
        ctypes.CDLL(str(MOCK))
    builder = scull.ProgramBuilder()
    x = builder.input("x", "float32", [-1, 48])
    value = builder.op("matmul_v2", {"X": x, "Y": builder.parameter("w", WEIGHT)})
    for kind in ("tanh", "sin", "cos", "sin"):
        value = builder.op(kind, {"X": value})
    builder.output(value)
    return builder.build()


def upload(array):
    builder = scull.ProgramBuilder()
    builder.output(builder.input("x", array.dtype.name, [-1] * array.ndim))
    return scull.Predictor(builder.build(), device=DEVICE, outputs_on_device=True).run(
        {"x": array}
    )[0]


class Foreign:
    """Another library's array, which may be a view with these sizes, strides and offset."""

    def __init__(self, array, view=None):
        self.array, self.view = array, view

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, *, stream):
        self.stream = stream
        capsule = self.array.__dlpack__(stream=stream)
        if self.view:
            pointer = ctypes.pythonapi.PyCapsule_GetPointer
            pointer.restype, pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
            words = (ctypes.c_uint64 * 6).from_address(pointer(capsule, b"dltensor"))
            *lists, words[5] = self.view  # DLTensor ends with its shape, strides and byte offset
            for address, numbers in zip(words[3:5], lists, strict=True):
                (ctypes.c_int64 * 2).from_address(address)[:] = numbers
        return capsule


def test_outputs_stay_on_the_device_and_outlive_their_predictor(model):
    predictor = scull.Predictor(model, device=DEVICE, outputs_on_device=True)
    outputs = [predictor.run({"x": X * sign})[0] for sign in (1, 0, 0, 0, 0, 0)]
    del predictor
    gc.collect()
    first = outputs[0]
    assert (first.shape, first.dtype, first.device) == ((6, 48), "float32", f"{DEVICE}:0")
    np.testing.assert_allclose(first.numpy(), WANT, atol=1e-5)
    np.testing.assert_allclose(np.asarray(outputs[-1]), np.sin(1), atol=1e-5)
    with pytest.raises(BufferError, match="can only be copied"):
        first.__dlpack__(dl_device=(1, 0), copy=False)


@pytest.mark.parametrize("place", ["cpu", DEVICE])
def test_an_output_is_an_input_of_any_predictor(model, place):
    [got] = scull.Predictor(model, device=place).run({"x": upload(X)})
    np.testing.assert_allclose(got, WANT, atol=1e-5)


def test_another_librarys_array_is_told_the_stream(model):
    foreign = Foreign(upload(X))
    np.testing.assert_allclose(
        scull.Predictor(model, device=DEVICE).run({"x": foreign})[0], WANT, atol=1e-5
    )
    assert foreign.stream > 2


def test_another_library_may_ask_for_a_copy(model):
    class Copied(Foreign):
        def __dlpack__(self, *, stream):
            return self.array.__dlpack__(stream=stream, copy=True)

    [got] = scull.Predictor(model, device=DEVICE).run({"x": Copied(upload(X))})
    np.testing.assert_allclose(got, WANT, atol=1e-5)


def test_another_librarys_array_may_have_any_strides(model):
    predictor = scull.Predictor(model, device=DEVICE)
    turned = Foreign(upload(X.T), ([6, 48], [1, 6], 0))
    backwards = Foreign(upload(X[::-1]), ([6, 48], [-48, 1], 5 * 48 * 4))
    for foreign in (turned, backwards):
        np.testing.assert_allclose(predictor.run({"x": foreign})[0], WANT, atol=1e-5)
    assert predictor.run({"x": Foreign(upload(X[:0]))})[0].shape == (0, 48)


def test_half_precision_survives_a_pickle(model):
    predictor = scull.Predictor(model, device=DEVICE, precision="float16")
    for each in (predictor, pickle.loads(pickle.dumps(predictor))):
        assert 1e-5 < np.abs(each.run({"x": X})[0] - WANT).max() < 3e-3
    with pytest.raises(scull.Error, match="float16 needs a GPU"):
        scull.Predictor(model, precision="float16")


@on_gpu
def test_torch_shares_memory_and_its_stream_is_waited_for(model):
    import torch

    predictor = scull.Predictor(model, device="cuda", outputs_on_device=True)
    source = torch.from_numpy(X).cuda()
    with torch.cuda.stream(torch.cuda.Stream()):
        late = torch.zeros(48, 6, device="cuda")
        torch.cuda._sleep(200_000_000)
        [output] = predictor.run({"x": late.copy_(source.T).T})
    first, second = torch.from_dlpack(output), torch.from_dlpack(output)
    assert first.is_cuda and first.data_ptr() == second.data_ptr()

    torch.cuda._sleep(200_000_000)
    copy = first.clone()
    del output, first, second  # with the copy still queued
    predictor.run({"x": X * 0})
    np.testing.assert_allclose(copy.cpu(), WANT, atol=1e-5)


@on_gpu
@pytest.mark.parametrize(
    ("precision", "least", "most"), [("Float32", 0, 1e-5), ("Half", 1e-5, 3e-3)]
)
def test_enable_use_gpu(model, tmp_path, precision, least, most):
    model.save(tmp_path / "model")
    config = inference.Config(str(tmp_path / "model.pdmodel"), str(tmp_path / "model.pdiparams"))
    config.enable_use_gpu(100, 0, inference.PrecisionType[precision])
    [got] = inference.create_predictor(config).run([X])
    assert least <= np.abs(got - WANT).max() < most


@on_gpu
@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_a_paddle_op_with_a_cuda_kernel_takes_its_turn(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    scull.load_plugin(scull.build_plugin(["tests/extension/cuda_ops.cu"]))
    builder = scull.ProgramBuilder()
    value = builder.input("x", "float32", [-1, 48])
    for kind in ("sin", "cuda_square", "cos"):
        value = builder.op(kind, {"X": value})
    builder.output(value)
    predictor = scull.Predictor(builder.build(), device="cuda")
    for x in RNG.normal(size=(5, 9000, 48)).astype(np.float32):
        np.testing.assert_allclose(predictor.run({"x": x})[0], np.cos(np.sin(x) ** 2), atol=1e-5)


def random_program(draw):
    builder = scull.ProgramBuilder()
    # Values of one family have one shape.
    values = [(builder.input(name, "float32", [-1, -1]), i) for i, name in enumerate("xy")]

    def op(kind, x, **attrs):
        return builder.op(kind, {"Input" if kind == "slice" else "X": x}, **attrs)

    def turned(x):
        return op("transpose2", x, axis=[1, 0])

    steps = {
        "s": lambda x, _: op(draw.choice(["sin", "cos"]), x),
        "a": lambda x, family: x + draw.choice([value for value, of in values if of == family]),
        "t": lambda x, _: turned(op("sin", turned(x))),
        "m": lambda x, _: x - op("reduce_mean", draw.choice(values)[0], reduce_all=True),
        "c": lambda x, _: op("concat", [x, x], axis=0),
        "r": lambda x, _: op("slice", x, axes=[1], starts=[0], ends=[40]),
        "p": lambda x, _: x * builder.parameter(f"p{len(values)}", np.float32([0.7])),
        "g": lambda x, _: op("slice", x, axes=[0], starts=[0], ends=[3]),
        "k": lambda x, _: op("softmax", x, axis=draw.choice([0, 1])),
    }
    for _ in range(draw.randint(6, 16)):
        x, family = draw.choice(values[-4:] if draw.random() < 0.7 else values)
        step = draw.choice("sssatmcrpgk")
        values.append((steps[step](x, family), len(values) if step in "crg" else family))
    result = values[-1][0]
    for value, _ in draw.sample(values, 2):
        result = result + op("reduce_mean", value, reduce_all=True)
    builder.output(result)
    return builder.build()


@pytest.mark.parametrize("seed", range(10))
def test_runs_agree_with_the_cpu_while_shapes_take_turns(model, seed):
    draw = random.Random(seed)
    program = random_program(draw)
    device, host = (scull.Predictor(program, device=place, threads=1) for place in (DEVICE, "cpu"))
    shapes = [
        {name: (draw.choice([1, 3, 9, 30]), draw.choice([1, 40, 70])) for name in "xy"}
        for _ in range(draw.randint(2, 4))
    ]
    for _ in range(40):
        feeds = {name: RNG.random(shape, np.float32) for name, shape in draw.choice(shapes).items()}
        np.testing.assert_allclose(device.run(feeds)[0], host.run(feeds)[0], atol=1e-4)
