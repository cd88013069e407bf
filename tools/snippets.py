#!/usr/bin/env python3
"""Checks that each C++ block in README.md and docs/ is a copy of a region of a source file.

A block follows a line `<!-- snippet: path/from/root.cpp#name -->`, and the region lies between
the lines `// [name]` and `// [/name]`. Without `#name` the snippet is the whole file.
"""

import argparse
import json
import re
import sys
import textwrap
from pathlib import Path

BLOCK = re.compile(
    r"(?:^ *<!-- snippet: (?P<source>[^\n]+?) -->\n+)?"
    r"^(?P<indent> *)(?P<fence>```+|~~~+) *(?P<language>[^\s`]*).*\n"
    r"(?P<code>(?:.*\n)*?) *(?P=fence) *$",
    re.MULTILINE,
)
MARKER = re.compile(r"\s*// \[(/?[\w-]+)\]\s*")
INCLUDE = re.compile(r'#include "(.+)"')
CPP_LANGUAGES = {"cpp", "c++", "cxx", "cc", "hpp"}


class SnippetError(Exception):
    pass


def read_region(root, source, compiled):
    """Returns the text that `source` names, dedented and without marker lines."""
    file, _, name = source.partition("#")
    path = (root / file).resolve()
    if not path.is_file():
        raise SnippetError(f"{file} does not exist")
    if compiled is not None and path.suffix == ".cpp" and path not in compiled:
        raise SnippetError(f"{file} is not compiled by any target")

    lines = path.read_text(encoding="utf-8").splitlines()
    markers = [match and match[1] for match in map(MARKER.fullmatch, lines)]
    begin, end = 0, len(lines)
    if name:
        if [m for m in markers if m in (name, "/" + name)] != [name, "/" + name]:
            raise SnippetError(f"{file} needs one `// [{name}]` and then one `// [/{name}]`")
        begin, end = markers.index(name), markers.index("/" + name)
    kept = [lines[i] for i in range(begin, end) if not markers[i]]
    return textwrap.dedent("\n".join(kept)).strip("\n") + "\n"


def check_page(root, page, compiled, write):
    """Returns the page's problems. With `write`, stale blocks are refreshed instead."""
    text = page.read_text(encoding="utf-8")
    problems = []

    def refresh(block):
        try:
            if not block["source"]:
                if block["language"].lower() in CPP_LANGUAGES:
                    raise SnippetError("C++ block without `<!-- snippet: file#name -->` above it")
                return block[0]
            code = textwrap.indent(read_region(root, block["source"], compiled), block["indent"])
            if code != block["code"] and not write:
                raise SnippetError(f"differs from {block['source']}; run `make docs`")
            begin, end = block.span("code")
            return text[block.start() : begin] + code + text[end : block.end()]
        except SnippetError as error:
            line = text.count("\n", 0, block.start()) + 1
            problems.append(f"{page.relative_to(root)}:{line}: {error}")
            return block[0]

    refreshed = BLOCK.sub(refresh, text)
    if refreshed != text:
        page.write_text(refreshed, encoding="utf-8")
    return problems


def compiled_files(compile_commands):
    """Returns the files that are compiled, those inside CMake's unity sources included."""
    commands = json.loads(compile_commands.read_text(encoding="utf-8"))
    files = {Path(command["file"]) for command in commands}
    for unit in [file for file in files if file.parent.name == "Unity"]:
        files.update(map(Path, INCLUDE.findall(unit.read_text(encoding="utf-8"))))
    return {file.resolve() for file in files}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="refresh the blocks that differ")
    parser.add_argument("--root", type=Path, default=Path(__file__).parent.parent)
    parser.add_argument("--compile-commands", type=Path, help="must list each .cpp file")
    parser.add_argument("--compiled-elsewhere", type=Path, nargs="*", default=[])
    args = parser.parse_args()

    compiled = None
    if args.compile_commands:
        compiled = compiled_files(args.compile_commands)
        compiled.update((args.root / file).resolve() for file in args.compiled_elsewhere)
    pages = sorted([*args.root.glob("README.md"), *args.root.glob("docs/**/*.md")])
    problems = [p for page in pages for p in check_page(args.root, page, compiled, args.write)]
    return "\n".join(problems) or None


if __name__ == "__main__":
    sys.exit(main())
