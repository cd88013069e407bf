"""What the tests of whole programs share: trees of files, and processes."""

import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

PATIENCE = 30  # Seconds until a wait counts as a hang.
MIB = 1 << 20


def contents(root):
    """Maps each path under `root` to a file's bytes, a link's target, or its kind."""
    result = {}
    for path in root.iterdir():
        if path.is_symlink():
            result[path.name] = "-> " + os.readlink(path)
        elif path.is_dir():
            result[path.name] = contents(path)
        else:
            result[path.name] = path.read_bytes() if path.is_file() else "special"
    return result


def create(root, tree):
    """The inverse of `contents`."""
    root.mkdir(exist_ok=True)
    for name, value in tree.items():
        if isinstance(value, dict):
            create(root / name, value)
        elif isinstance(value, str):
            (root / name).symlink_to(value.removeprefix("-> "))
        else:
            (root / name).write_bytes(value)


class TreeCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.src = self.root / "src"
        self.dst = self.root / "dst"

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def start(self, command, **options):
        """Starts a process that ends with the test at the latest."""
        process = self.enterContext(subprocess.Popen(command, **options))
        self.addCleanup(process.kill)
        return process
