"""Runs the plugin on source files, and expects exactly the warnings that their comments name.

A line that ends in `// warning: TEXT` must get one warning, which contains TEXT.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

EXPECTED = re.compile(r"// warning: (.+)$")
UNITY_INCLUDE = re.compile(r'^#include "(/.+\.cpp)"', re.MULTILINE)
DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: (?:warning|error): (.+)$", re.MULTILINE)


def sources_in(unit):
    """The file that the compiler is given, and those that it gathers if it is a unity build's."""
    gathered = UNITY_INCLUDE.findall(unit.read_text(encoding="utf-8")) if unit.exists() else []
    return [unit, *(Path(name).resolve() for name in gathered)]


def problems_in(source, args):
    command = [args.clang_tidy, f"--load={args.plugin}", f"-p={args.build}", source]
    command += [f"--config={{Checks: '-*,{args.checks}'}}", "--header-filter=.*", "--extra-arg=-w"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        yield run.stdout + run.stderr
        return

    lines = enumerate(source.read_text(encoding="utf-8").splitlines(), 1)
    expected = {(source, n): match[1] for n, line in lines if (match := EXPECTED.search(line))}
    for file, line, message in DIAGNOSTIC.findall(run.stdout):
        text = expected.pop((Path(file).resolve(), int(line)), None)
        if text is None or text not in message:
            yield f"{file}:{line}: unexpected: {message}"
    for (file, line), text in expected.items():
        yield f"{file}:{line}: missing: {text}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("clang_tidy", "plugin", "build", "checks"):
        parser.add_argument(name)
    parser.add_argument("path", type=Path, help="a compiled file, or a folder of them")
    args = parser.parse_args()

    commands = json.loads(Path(args.build, "compile_commands.json").read_text(encoding="utf-8"))
    compiled = {Path(command["file"]).resolve() for command in commands}
    path = args.path.resolve()
    sources = sorted(
        unit for unit in compiled if any(file.is_relative_to(path) for file in sources_in(unit))
    )
    if not sources:
        print(f"This build compiles nothing in {args.path}")
        sys.exit(77)
    problems = [problem for source in sources for problem in problems_in(source, args)]
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
