"""The Ray example, in a network namespace of its own, where there is nothing but loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import scull

pytest.importorskip("ray")
Image = pytest.importorskip("PIL.Image")

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"', "-"]
SIZE = 48


def slow_classifier(rng):
    """Slow enough that a worker can be caught in the middle of a batch."""
    builder = scull.ProgramBuilder()
    x = builder.input("image", np.float32, [-1, 3, SIZE, SIZE])
    for i, channels in enumerate([3, 64, 64, 64, 64]):
        weights = rng.normal(0, (channels * 25) ** -0.5, (64, channels, 5, 5)).astype(np.float32)
        operands = {"Input": x, "Filter": builder.parameter(f"w{i}", weights)}
        x = builder.op("tanh", {"X": builder.op("conv2d", operands, paddings=[2, 2])})
    builder.output(builder.op("reduce_max", {"X": x}, dim=[2, 3]))
    return builder.build()


def busy_workers(process):
    """The example's own actors, by their namespace, that Ray has titled as running a task."""
    namespace = os.readlink(f"/proc/{process.pid}/ns/net")
    assert namespace != os.readlink("/proc/self/ns/net")
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            is_ours = os.readlink(folder / "ns/net") == namespace
            title = (folder / "cmdline").read_bytes() if is_ours else b""
        except OSError:
            continue  # it has ended
        if title.startswith(b"ray::MapWorker") and b".submit" in title:
            yield int(folder.name)


def kill_a_worker_midway(process, results):
    while process.poll() is None:
        if results.stat().st_size > 0:
            for worker in busy_workers(process):
                return os.kill(worker, signal.SIGKILL)
        time.sleep(0.05)
    pytest.fail("no worker was seen at work")


@pytest.mark.parametrize("kill", [False, True])
def test_two_workers_agree_with_one_process(tmp_path, kill):
    if subprocess.call([*ISOLATED, "true"]) != 0:
        pytest.skip("network namespaces cannot be made here")
    rng = np.random.default_rng(0)
    model = slow_classifier(rng)
    model.save(tmp_path / "model")
    pictures = rng.integers(0, 256, (200, SIZE, SIZE, 3), np.uint8)
    (tmp_path / "pictures").mkdir()
    for i, picture in enumerate(pictures):
        Image.fromarray(picture).save(tmp_path / "pictures" / f"{i:03}.png")
    images = (pictures / 255).astype(np.float32).transpose(0, 3, 1, 2)
    [want] = scull.Predictor(model).run({"image": images})

    results = tmp_path / "results.jsonl"
    results.touch()
    arguments = [tmp_path / "model", tmp_path / "pictures", results, "--size", str(SIZE), str(SIZE)]
    command = [*ISOLATED, "timeout", "300", sys.executable, "examples/ray_batch.py", *arguments]
    # At Ray's default priority, the workers hardly run on a busy machine.
    with subprocess.Popen(command, env=os.environ | {"RAY_worker_niceness": "0"}) as process:
        if kill:
            kill_a_worker_midway(process, results)
    assert process.returncode == 0

    rows = sorted(map(json.loads, results.read_text().splitlines()), key=lambda row: row["path"])
    assert [row["label"] for row in rows] == want.argmax(axis=1).tolist()
    np.testing.assert_allclose([row["score"] for row in rows], want.max(axis=1), rtol=1e-5)
