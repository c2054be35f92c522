"""Only framework/os/ speaks to the operating system, so a port rewrites that folder alone."""

import re
import unittest
from pathlib import Path

LAYERS = ("api", "framework", "kernels", "ops")
# Headers of the standard C++ library have no extension. These others are portable too.
PORTABLE = re.compile(
    r"[^./]+|(absl|CLI|flatbuffers|google|hwy|kissfft|nanobind|pybind11|scull|spdlog|vips"
    r"|yaml-cpp|Eigen)/.*"
    r"|cub/.*|(archive\w*|cu(blas|da|dnn)\w*|cxxabi|jerror|jpeglib|png|Python|simdjson|std(def|int|io)|zlib)\.h"
)
# What reaches the system with no header of its own.
SYSTEM = re.compile(
    r'"/(?:proc|sys|dev)/|\b(?:popen|setenv|fileno|mk[sd]temp|realpath|posix_\w+|pthread_\w+)\('
    r"|\bSIG(?:CHLD|PIPE)\b"
)


def system_uses(source):
    headers = re.findall(r"^\s*#\s*include <(.+)>", source, re.M)
    return [name for name in headers if not PORTABLE.fullmatch(name)] + SYSTEM.findall(source)


class SystemCallsTest(unittest.TestCase):
    def test_the_search_finds_them(self):
        source = '#include <sys/mman.h>\n#include <vector>\nRead("/proc/self");\npopen(command);'
        self.assertEqual(system_uses(source), ["sys/mman.h", '"/proc/', "popen("])

    def test_there_are_none_outside_the_layer(self):
        found = {
            path.as_posix(): uses
            for layer in LAYERS
            for path in Path(layer).rglob("*")
            if path.suffix in (".cc", ".cu", ".cuh", ".h")
            and (uses := system_uses(path.read_text("utf-8")))
        }
        self.assertIn("framework/os/linux/file.cc", found)
        self.assertEqual({p: u for p, u in found.items() if not p.startswith("framework/os/")}, {})


if __name__ == "__main__":
    unittest.main()
