"""Living in a Python process: signals, threads, forks, exits and memory."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent import futures
from pathlib import Path

import numpy as np
import pytest
import scull

DIGITS = Path("examples/digits")
LOOP = Path("tests/fixtures/endless_loop.pbtxt")
GO, STOP = {"go": np.array([True])}, {"go": np.array([False])}


@pytest.fixture
def endless():
    return scull.Predictor(LOOP, limits=scull.Limits(max_loop_passes=2**62))


def test_ctrl_c_ends_a_run(endless):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        endless.run(GO)
    signal.signal(signal.SIGINT, previous)
    assert endless.run(STOP) == [False]


def test_ctrl_c_gets_through_a_python_op():
    def interrupted(x):
        raise KeyboardInterrupt

    scull.register_op("interrupted", interrupted)
    builder = scull.ProgramBuilder()
    builder.output(builder.op("interrupted", {"X": builder.input("x", np.float32, [1])}))
    with pytest.raises(KeyboardInterrupt):
        scull.Predictor(builder.build()).run({"x": np.float32([1])})


def test_a_timeout_is_for_one_run(endless):
    with pytest.raises(scull.TimedOut, match="time limit"):
        endless.run(GO, timeout=1e-9)
    assert endless.run(STOP) == [False]


def test_cancelling_and_forking_while_another_thread_runs(endless):
    def in_child():
        with pytest.raises(scull.Error, match="forked"):
            endless.run(STOP)
        assert endless.clone().run(STOP) == [False]

    run = futures.ThreadPoolExecutor().submit(endless.run, GO)
    while not endless._user:
        futures.wait([run], 0.01)
    child = multiprocessing.get_context("fork").Process(target=in_child)
    child.start()
    child.join(60)
    while futures.wait([run], 0.01).not_done:
        endless.cancel()
    assert isinstance(run.exception(), scull.Cancelled)
    assert child.exitcode == 0
    assert endless.run(STOP) == [False]


@pytest.mark.parametrize(
    "call",
    [
        "digits.run({'image': images})",
        "scull.Predictor('examples/digits/model').clone()",
        "sleepy.run({'x': images})",
        "with contextlib.suppress(scull.Error): sleepy.run({'x': images[:1]})",
    ],
)
def test_python_exits_while_a_thread_is_in_a_call(call):
    script = f"""
import contextlib, threading, time, numpy as np, scull
digits, images = scull.Predictor("examples/digits/model"), np.load("examples/digits/images.npy")
class Slow(Exception):
    def __repr__(self):
        return time.sleep(0.001) or "slow"
def nap(x):
    if len(x) == 1:
        raise Slow
    return time.sleep(0.001) or x
scull.register_op("nap", nap)
builder = scull.ProgramBuilder()
builder.output(builder.op("nap", {{"X": builder.input("x", np.float32, [-1] * 4)}}))
sleepy = scull.Predictor(builder.build())
def serve():
    while True:
        {call}
threading.Thread(target=serve, daemon=True).start()
time.sleep(0.1)
"""
    for _ in range(3):
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, b"")


def test_limits_hold_and_survive_a_pickle():
    predictor = scull.Predictor(LOOP, limits=scull.Limits(max_loop_passes=5))
    with pytest.raises(scull.Error, match="limit of 5 passes"):
        pickle.loads(pickle.dumps(predictor)).run(GO)


@pytest.mark.parametrize("give_back", ["shrink_memory", "trim_memory"])
def test_memory_is_given_back(give_back):
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    builder = scull.ProgramBuilder()
    x = builder.input("x", np.float32, [-1])
    builder.output((x + 1) * (x + 2))
    predictor, large = scull.Predictor(builder.build()), np.ones(2**24, np.float32)
    before = resident()
    predictor.run({"x": large})
    assert resident() - before > large.nbytes
    getattr(predictor, give_back)()
    assert resident() - before < large.nbytes / 4
    assert predictor.run({"x": large[:1]}) == [6]


def test_a_model_from_memory():
    files = [(DIGITS / "model" / f"inference.{e}").read_bytes() for e in ("pdmodel", "pdiparams")]
    lean = scull.Predictor.from_memory(*files)
    with pytest.raises(scull.Error, match="without a copy"):
        pickle.dumps(lean)
    copied = pickle.loads(pickle.dumps(scull.Predictor.from_memory(*files, keep_copy=True)))
    for predictor in (lean, copied):
        [probabilities] = predictor.run({"image": np.load(DIGITS / "images.npy")})
        np.testing.assert_allclose(probabilities, np.load(DIGITS / "probabilities.npy"), rtol=1e-3)
