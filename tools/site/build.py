#!/usr/bin/env python3
"""Builds the manual and the API reference as one site, and checks it.

It fails on a public name without a comment, on a name of the engine's that shows in the reference,
and on a broken link or anchor. It needs doxygen and lychee on the PATH.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from guides import Manual
from pages import finish_pages
from reference import write_reference

TOOL = Path(__file__).resolve().parent


def run(command, **options):
    """Returns what the command has printed if it fails, as a list of problems."""
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    return [f"{command[0]}: {result.stdout.strip()}"] if result.returncode else []


def build(root, site):
    work = site.with_name(site.name + "-input")
    for folder in (site, work):
        shutil.rmtree(folder, ignore_errors=True)
    for folder in (site, work / "pages", work / "include"):
        folder.mkdir(parents=True)

    manual = Manual(root, work / "pages", site)
    problems = manual.write()
    headers, undocumented = write_reference(root, work / "include")
    problems += undocumented

    inputs = [f"pages/{name}.md" for name in manual.order]
    inputs += [header.relative_to(work).as_posix() for header in headers]
    settings = (TOOL / "Doxyfile").read_text(encoding="utf-8")
    settings += f'INPUT = {" ".join(inputs)}\nHTML_OUTPUT = "{site}"\n'
    environment = {**os.environ, "SOLO_SITE_TOOL": str(TOOL)}
    problems += run(["doxygen", "-"], input=settings, cwd=work, env=environment)
    problems += finish_pages(site, work / "names.xml", manual.order)

    # The Markdown is checked too, since people also read it as it is.
    sources = [root / "*.md", root / "docs/**/*.md", root / "examples/*/README.md"]
    check = ["lychee", "--offline", "--include-fragments", "--no-progress", "--no-ignore"]
    return problems + run([*check, site / "*.html", *sources])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=TOOL.parent.parent)
    root = parser.parse_args().root.resolve()
    if missing := [program for program in ("doxygen", "lychee") if not shutil.which(program)]:
        return f"Not on the PATH: {', '.join(missing)}. `make site` installs them."
    site = root / "build/site"
    if problems := build(root, site):
        return "\n".join(problems)
    print(f"The site is at {(site / 'index.html').as_uri()}")


if __name__ == "__main__":
    sys.exit(main())
