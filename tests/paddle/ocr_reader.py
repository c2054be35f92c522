"""An OCR package at work in a process of its own, and the rule by which two readings agree."""

import json
import signal
import subprocess
import tempfile
from dataclasses import asdict

import applications
import environments
from ocr_worker import Job


class Reader:
    """Starts reading the job's page at once, on Scull unless `paddle` names an environment."""

    def __init__(self, job: Job, paddle: str | None = None) -> None:
        python = applications.python(job.package.removesuffix("_paddle"))
        self.log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self.process = subprocess.Popen(
            [python, environments.HERE / "ocr_worker.py", json.dumps(asdict(job))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            text=True,
            env=applications.variables(paddle),
        )

    def answer(self):
        """The next one. The process then stands still, since idle thread pools spin."""
        line = self.process.stdout.readline()
        if not line:
            self.process.wait()
            self.log.seek(0)
            raise RuntimeError(self.log.read()[-2000:])
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(line)

    def read_again(self) -> dict[str, float]:
        self.process.send_signal(signal.SIGCONT)
        print(file=self.process.stdin, flush=True)
        return self.answer()

    def close(self) -> None:
        self.process.send_signal(signal.SIGCONT)
        self.process.communicate()
        self.log.close()


def differences(got: list[dict], expected: list[dict]) -> list[str]:
    """Texts must be equal, corners within a pixel and scores within 0.001."""
    if not expected or len(got) != len(expected):
        return [f"{len(got)} lines, expected {len(expected)}"]
    return [
        f"{ours}, expected {theirs}"
        for ours, theirs in zip(got, expected, strict=True)
        if ours["text"] != theirs["text"]
        or not abs(ours["score"] - theirs["score"]) <= 1e-3  # so that a NaN differs
        or not all(abs(a - b) <= 1 for a, b in zip(ours["box"], theirs["box"], strict=True))
    ]
