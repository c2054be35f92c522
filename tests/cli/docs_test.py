"""The manual's links lead somewhere, its code is from programs that run, and its commands work."""

import re
import shlex
import subprocess
import unittest
from pathlib import Path

import numpy as np
from command import SCULL, CommandTest

PAGES = {
    page: page.read_text("utf-8")
    for page in [*Path().glob("*.md"), *Path("docs").glob("*.md"), *Path("examples").rglob("*.md")]
}
SOURCES = {"cpp": "*.c[cu]", "python": "*.py", "cmake": "CMakeLists.txt"}
PHOTO = Path("tests/fixtures/files/colour.jpg").resolve()

# What the manual's MODEL stands for here: a classifier of pictures into twelve classes.
MODEL = """blocks {
  vars { name: "feed" type { type: FEED_MINIBATCH } persistable: true }
  vars { name: "fetch" type { type: FETCH_LIST } persistable: true }
  vars { name: "image" type { type: LOD_TENSOR lod_tensor {
    tensor { data_type: FP32 dims: [-1, 3, -1, -1] } } } }
  ops { type: "feed" inputs { parameter: "X" arguments: "feed" }
        outputs { parameter: "Out" arguments: "image" } }
  ops { type: "pool2d" inputs { parameter: "X" arguments: "image" }
        outputs { parameter: "Out" arguments: "corners" } attrs { name: "adaptive" b: true }
        attrs { name: "ksize" ints: [2, 2] } attrs { name: "pooling_type" s: "avg" } }
  ops { type: "reshape2" inputs { parameter: "X" arguments: "corners" }
        outputs { parameter: "Out" arguments: "scores" } attrs { name: "shape" ints: [0, 12] } }
  ops { type: "fetch" inputs { parameter: "X" arguments: "scores" }
        outputs { parameter: "Out" arguments: "fetch" } }
}"""

# Commands that would install or build, and the script that runs their like.
RUN_ELSEWHERE = {
    "make demo": ".ci/run",
    "make test": ".ci/run",
    "pip install": ".ci/run",
    "cmake --install": "tests/package/check.sh",
    "c++ -std=c++17": "tests/package/check.sh",
}


def squeezed(text):
    return re.sub(r"\s+", "", text)


def blocks(language):
    for text in PAGES.values():
        yield from re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands():
    """The words of each line in a shell block or an indented one, less variable settings."""
    lines = [line for block in blocks("sh") for line in block.splitlines()]
    for text in PAGES.values():
        unfenced = re.sub(r"^```.*?^```", "", text, flags=re.DOTALL | re.MULTILINE)
        lines += re.findall(r"^    ([^ →\n][^→\n]*)$", unfenced, re.MULTILINE)
    for line in lines:
        yield [word for word in shlex.split(line, comments=True) if not re.match("SCULL_", word)]


class Manual(CommandTest):
    def test_links(self):
        for page, text in PAGES.items():
            for link in re.findall(r"\]\((?!https?:)([\w./-]+\.\w+|[\w./-]+/)[#)]", text):
                with self.subTest(page=page, link=link):
                    self.assertTrue((page.parent / link).exists())

    def test_code(self):
        for language, pattern in SOURCES.items():
            folders = ["examples", "tests", "kernels", "ops"]
            paths = [path for folder in folders for path in Path(folder).rglob(pattern)]
            source = squeezed("".join(path.read_text("utf-8") for path in paths))
            for snippet in blocks(language):
                with self.subTest(snippet=snippet):
                    self.assertTrue(squeezed(snippet) in source)

    def test_commands(self):
        (self.folder / "MODEL").write_text(MODEL)
        (self.folder / "photo.jpg").symlink_to(PHOTO)
        (self.folder / "examples").symlink_to(Path("examples").resolve())
        self.save(np.ones((1, 3, 4, 4), np.float32))
        for words in commands():
            with self.subTest(command=shlex.join(words)):
                self.check_command(*words)

    def check_command(self, program, *arguments):
        name = Path(program).name
        if name == "scull":
            done = subprocess.run([SCULL, *arguments], cwd=self.folder, capture_output=True)
            needs_gpu = done.returncode == 1 and "--device" in arguments and b"cuda" in done.stderr
            self.assertTrue(done.returncode == 0 or needs_gpu, done.stderr)
        elif program.startswith("build/"):  # a test in its own right
            folder, _, stem = name.partition("_")  # example_ocr, ops_cases_test
            root = Path("examples") if folder == "example" else Path("tests", folder)
            self.assertTrue(any(root.rglob(f"{stem}.cc")))
        elif program == "/tmp/pack/check.sh":
            self.assertIn("check.sh", Path("tests/devices/pack.sh").read_text("utf-8"))
        elif Path(program).is_file():  # needs Paddle, a GPU or an hour
            for option in (word for word in arguments if word.startswith("--")):
                self.assertIn(option, Path(program).read_text("utf-8"))
        elif (start := f"{program} {arguments[0]}") in RUN_ELSEWHERE:
            self.assertIn(start, Path(RUN_ELSEWHERE[start]).read_text("utf-8"))
        else:
            self.assertEqual(program, "make")
            subprocess.run(["make", "--dry-run", *arguments], check=True, capture_output=True)


unittest.main()
