"""What the tests of the command share. Its path is their first argument."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

SCULL = sys.argv.pop(1)
DIGITS = Path("examples/digits")
CELSIUS = Path("examples/celsius.pbtxt")


def scull(*arguments):
    return subprocess.run([SCULL, *map(str, arguments)], capture_output=True, encoding="utf-8")


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="scull 模型 ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def succeeds(self, *arguments):
        done = scull(*arguments)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def refuses(self, text, *arguments):
        done = scull(*arguments)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertEqual(len(done.stderr.splitlines()), 1)
        self.assertIn(text, done.stderr)

    def save(self, array, name="x.npy"):
        np.save(self.folder / name, array)
        return self.folder / name
