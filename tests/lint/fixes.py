"""Applies the plugin's fix-its to a copy of a sample, and expects the changes in the .diff beside it.

The result must compile without a warning, and have only the findings that had no fix-it.
"""

import argparse
import difflib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FINDING = re.compile(r"^.+?:(\d+):\d+: warning: ", re.MULTILINE)


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("clang_tidy", "plugin", "compiler", "include"):
        parser.add_argument(name)
    parser.add_argument("sample", type=Path)
    args = parser.parse_args()

    flags = ["-std=c++20", f"-I{args.include}", f"-I{args.sample.parent}"]
    tidy = [args.clang_tidy, f"--load={args.plugin}", "--config={Checks: '-*,solo-*'}"]
    before = re.sub(r" *// warning: .*", "", args.sample.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, args.sample.name)
        copy.write_text(before, encoding="utf-8")
        found = FINDING.findall(run(*tidy, "--fix", copy, "--", *flags, "-w"))
        after = copy.read_text(encoding="utf-8")
        run(args.compiler, *flags, "-fsyntax-only", "-Wall", "-Wshadow", "-Werror",
            "-Wno-unused-variable", "-Wno-unused-but-set-variable", copy)
        left = FINDING.findall(run(*tidy, copy, "--", *flags, "-w"))

    old, new = before.splitlines(), after.splitlines()
    changes = [line for line in difflib.ndiff(old, new) if line[0] in "+-"]
    if changes != args.sample.with_suffix(".diff").read_text(encoding="utf-8").splitlines():
        sys.exit("\n".join(["The fix-its made other changes:", *changes]))
    untouched = [old[int(line) - 1] for line in found if "- " + old[int(line) - 1] not in changes]
    remaining = [new[int(line) - 1] for line in left]
    if remaining != untouched:
        sys.exit("\n".join(["Findings after the fix-its:", *remaining, "Expected:", *untouched]))


if __name__ == "__main__":
    main()
