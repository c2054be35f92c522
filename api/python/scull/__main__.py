"""The `scull` command, which the wheel carries as a program of its own."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
    os.environ["SCULL_READER_PYTHON"] = sys.executable  # for bin/scull-read-picture
    os.execv(Path(__file__).parent / "bin" / "scull", ["scull", *sys.argv[1:]])


if __name__ == "__main__":
    main()
