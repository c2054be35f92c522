"""The Ray example, in a network namespace of its own, where there is nothing but loopback."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scull

pytest.importorskip("ray")
Image = pytest.importorskip("PIL.Image")

DIGITS = Path("examples/digits")
ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]


def workers_beside(process):
    """The example's own actors: those in its namespace that Ray has titled as such."""
    namespace = os.readlink(f"/proc/{process.pid}/ns/net")
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            is_ours = os.readlink(folder / "ns/net") == namespace
            if is_ours and b"ray::MapWorker" in (folder / "cmdline").read_bytes():
                yield int(folder.name)
        except OSError:
            continue  # it has ended


def test_two_workers_agree_with_one_process_although_one_is_killed(tmp_path):
    if subprocess.call([*ISOLATED, "true"]) != 0:
        pytest.skip("network namespaces cannot be made here")
    rng = np.random.default_rng(0)
    digits = np.load(DIGITS / "images.npy")[rng.integers(0, 10, 600)]
    pictures = (digits * rng.uniform(150, 255, digits.shape)).astype(np.uint8)
    for i, picture in enumerate(pictures):
        Image.fromarray(picture[0]).save(tmp_path / f"{i:03}.png")
    [want] = scull.Predictor(DIGITS / "model").run({"image": (pictures / 255).astype(np.float32)})

    example = [
        sys.executable,
        "examples/ray_batch.py",
        DIGITS / "model",
        tmp_path,
        "--size",
        "8",
        "8",
    ]
    with subprocess.Popen([*ISOLATED, *example], stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline()]
        workers = list(workers_beside(process))
        assert workers
        os.kill(workers[0], signal.SIGKILL)
        lines += process.stdout.readlines()
    assert process.returncode == 0

    rows = sorted(map(json.loads, lines), key=lambda row: row["path"])
    assert [row["label"] for row in rows] == want.argmax(axis=1).tolist()
    np.testing.assert_allclose([row["score"] for row in rows], want.max(axis=1), rtol=1e-5)
