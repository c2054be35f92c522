"""Run from the source root, with the wheel installed."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import scull

DIGITS = Path("examples/digits")
IMAGES = np.load(DIGITS / "images.npy")
PADDLES = np.load(DIGITS / "probabilities.npy")


def check_digits(predictor, images=IMAGES):
    np.testing.assert_allclose(predictor.run({"image": images})[0], PADDLES, rtol=1e-3)


def of_one_input(body, dtype=np.float32):
    builder = scull.ProgramBuilder()
    builder.output(body(builder, builder.input("x", dtype, [-1])))
    return scull.Predictor(builder.build())


class OnlyDlpack:
    def __dlpack__(self, **options):
        return IMAGES.__dlpack__(**options)

    def __dlpack_device__(self):
        return IMAGES.__dlpack_device__()


@pytest.mark.parametrize(
    "images",
    [
        IMAGES,
        np.asfortranarray(IMAGES),
        IMAGES.astype(">f4"),
        IMAGES.repeat(2, 3)[..., ::2],
        OnlyDlpack(),
    ],
)
def test_inputs_of_every_form(images):
    check_digits(scull.Predictor(DIGITS / "model"), images)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.float64, np.complex64])
def test_outputs_are_their_own_arrays(dtype):
    predictor = of_one_input(lambda _, x: x, dtype)
    x = np.ones(3, dtype)
    [first] = predictor.run({"x": x})
    x[:] = 0
    assert predictor.run({"x": x[:0]})[0].shape == (0,)
    assert first.dtype == dtype and first.tolist() == [1, 1, 1]


def test_errors_are_exceptions_with_the_cause():
    with pytest.raises(scull.Error, match="no such model"):
        scull.Predictor("no such model")
    predictor = scull.Predictor(DIGITS / "model")
    assert predictor.inputs == [("image", "float32", [-1, 1, 8, 8])]
    check_digits(predictor)
    for inputs, text in [
        ({}, "'image': it has not been set"),
        ({"imgae": IMAGES}, "did you mean 'image'"),
        ({"image": IMAGES.astype(float)}, "must be float32"),
        ({"image": ["text"]}, "not a tensor's type"),
    ]:
        with pytest.raises(scull.Error, match=text):
            predictor.run(inputs)
    check_digits(predictor)


def test_lod_goes_in_and_comes_out():
    predictor = of_one_input(lambda _, x: x * 2)
    predictor.run({"x": np.ones(3, np.float32)}, lod={"x": [[0, 1, 3]]})
    assert predictor.output_lod == [[[0, 1, 3]]]


def test_a_built_program_is_saved_and_run(tmp_path):
    builder = scull.ProgramBuilder()
    w = np.arange(6, dtype=np.float32).reshape(2, 3)
    y = 1 - builder.input("x", np.float32, [-1, 2]) @ builder.parameter("w", w) / 2
    assert y.shape == [-1, 3]
    with pytest.raises(scull.Error, match="did you mean 'axis'"):
        builder.op("softmax", {"X": y}, axes=0)
    builder.output(builder.op("concat", {"X": [y, y * y]}, axis=1))
    builder.build().save(tmp_path / "inference")

    x = np.float32([[1, 2]])
    for model, matrix in [(tmp_path, w), (scull.Model.load(tmp_path).with_weights({"w": -w}), -w)]:
        want = 1 - x @ matrix / 2
        np.testing.assert_allclose(
            scull.Predictor(model).run({"x": x})[0], np.hstack([want, want**2])
        )


def test_weights_as_a_dict(tmp_path):
    weights = {"b": np.float16([[1, 2]]), "a": np.array(3)}
    for name, keys in [("w.safetensors", "ab"), ("w.pdiparams", "01")]:
        scull.save_weights(tmp_path / name, weights)
        loaded = scull.load_weights(tmp_path / name)
        for key, original in zip(keys, "ab", strict=True):
            np.testing.assert_array_equal(loaded[key], weights[original], strict=True)


def test_a_seed_repeats_random_ops():
    def throws(predictor):
        return predictor.run({})[0].tolist()

    path = Path("tests/fixtures/dice.pbtxt")
    dice = scull.Predictor(path, seed=7)
    first = throws(dice)
    assert first == throws(scull.Predictor.from_memory(path.read_bytes(), seed=np.int64(7)))
    assert first not in [throws(p) for p in (dice, dice.clone(), pickle.loads(pickle.dumps(dice)))]
    dice.set_seed(7)
    assert throws(dice) == first
    with pytest.raises(ValueError, match="seed must be from 0"):
        dice.set_seed(-1)


def test_a_function_as_an_op():
    scull.register_op(
        "divide_into", lambda x, top: np.float32([top // int(x[0])]), attrs={"top": 1}
    )
    predictor = of_one_input(lambda b, x: b.op("divide_into", {"X": x}, top=12) + 1)
    with pytest.raises(scull.Error, match="op divide_into: ZeroDivisionError"):
        predictor.run({"x": np.float32([0])})
    assert predictor.run({"x": np.float32([4])})[0] == [4]
    with pytest.raises(scull.Error, match="already"):
        scull.register_op("relu", abs)
    with pytest.raises(scull.Error, match="not a Scull plug-in"):
        scull.load_plugin(__file__)


def test_a_function_takes_the_place_of_a_newer_op():
    ours = of_one_input(lambda b, x: b.op("imag", {"X": x}), np.complex64)
    scull.register_op("pd_op.imag", lambda x: x.real + 100)
    for name in ("imag", "pd_op.imag"):
        theirs = of_one_input(lambda b, x, name=name: b.op(name, {"X": x}), np.complex64)
        assert theirs.run({"x": np.complex64([1 + 2j])})[0] == [101]
    assert ours.run({"x": np.complex64([1 + 2j])})[0] == [2]
    for taken in ("imag", "pd_op.imag", "pd_op.relu"):
        with pytest.raises(scull.Error, match="already"):
            scull.register_op(taken, abs)


def test_a_numpy_function_serves_as_an_op():
    scull.register_op("pd_op.sinc", np.sinc, like="X")
    predictor = of_one_input(lambda b, x: b.op("sinc", {"X": x}))
    np.testing.assert_allclose(predictor.run({"x": np.float32([0, 0.5])})[0], [1, 2 / np.pi], 1e-6)


def test_a_function_is_held_to_its_promise():
    results = [np.float32([1, 2, 3]), np.float64([1]), np.float32([[1]])]
    scull.register_op("promising", lambda x: results[int(x[0])], like="X")
    predictor = of_one_input(lambda b, x: b.op("promising", {"X": x}))
    assert predictor.run({"x": np.float32([0])})[0].tolist() == [1, 2, 3]
    for broken in (1, 2):
        with pytest.raises(scull.Error, match="promised the dtype and rank of float32"):
            predictor.run({"x": np.float32([broken])})
    with pytest.raises(scull.Error, match="none of the op's inputs"):
        scull.register_op("mistyped", abs, like="Y")


def test_other_threads_run_meanwhile_but_may_not_share_the_predictor():
    builder = scull.ProgramBuilder()
    y = x = builder.input("x", np.float32, [-1, -1])
    for _ in range(40):
        y = y @ x
    builder.output(y)
    predictor = scull.Predictor(builder.build(), threads=1)
    worker = threading.Thread(target=predictor.run, args=[{"x": np.zeros((900, 900), np.float32)}])
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the worker yields only where it releases the GIL itself
    try:
        worker.start()
        with pytest.raises(scull.Error, match="another thread"):
            predictor.run({})
        worker.join()
    finally:
        sys.setswitchinterval(interval)


def test_a_pickle_holds_the_whole_model(tmp_path):
    scull.Model.load(DIGITS / "model").save(tmp_path / "inference")
    pickled = pickle.dumps(scull.Predictor(tmp_path))
    for file in tmp_path.iterdir():
        file.unlink()
    check_digits(pickle.loads(pickled).clone())


def test_a_predictor_survives_a_fork():
    predictor = scull.Predictor(DIGITS / "model", threads=2)
    many = {"image": np.tile(IMAGES, (100, 1, 1, 1))}  # enough to start the workers
    predictor.run(many)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: (predictor.run(many), check_digits(predictor))
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_the_command_is_in_the_wheel():
    command = [Path(sys.executable).with_name("scull"), "inspect", DIGITS / "model"]
    assert "softmax" in subprocess.check_output(command, text=True)


def test_the_command_reads_pictures():
    command = [Path(sys.executable).with_name("scull"), "run", DIGITS / "model"]
    command += ["-i", "tests/fixtures/files/colour.jpg"]
    subprocess.run(command, env={**os.environ, "PATH": ""}, check=True)  # with its own Python
    # The rest goes straight to the program, since the launcher imports NumPy at each start.
    program = Path(scull.__file__).parent / "bin" / "scull"
    environment = {**os.environ, "SCULL_READER_PYTHON": sys.executable}
    subprocess.run(
        [sys.executable, "tests/cli/pictures_test.py", program], env=environment, check=True
    )


def test_the_example_that_the_manual_quotes():
    example = Path("examples/build_and_run.py")
    printed = subprocess.check_output([sys.executable, example], text=True)
    assert printed == "[0 1 2 3 4 5 6 7 8 9]\n[[16.]]\n"


def test_scull_cuda_asks_for_this_version():
    project = Path("api/python/scull-cuda/pyproject.toml").read_text("utf-8")
    assert f'\nversion = "{scull.__version__}"' in project
    assert f'"scull-runtime=={scull.__version__}"' in project
