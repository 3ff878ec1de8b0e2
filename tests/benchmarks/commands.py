"""The command line, from start to exit."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.measuring import milliseconds, print_table


def run():
    with TemporaryDirectory() as folder:
        commands = {
            "`bertdemo --help`": ["-m", "bertdemo", "--help"],
            "`bertdemo space --folder`": ["-m", "bertdemo", "space", "--folder", Path(folder, "space")],
            "`bertdemo train --steps 1`": ["-m", "bertdemo", "train", "--steps", "1", "--out", Path(folder, "model")],
            "import, `load()` and one `fill_mask`": ["-c", "import bertdemo; bertdemo.load().fill_mask('A [MASK].')"],
        }
        finish = partial(subprocess.run, check=True, capture_output=True)
        rows = [
            [title, f"{milliseconds(finish, [sys.executable, *words]) / 1000:.1f}"] for title, words in commands.items()
        ]
    print_table("Commands, one run each", ["command", "seconds"], rows)
