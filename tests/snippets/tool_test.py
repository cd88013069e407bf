"""Tests tools/snippets.py, whose path is the first argument."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = sys.argv.pop(1)
SOURCE = "void f() {\n  // [a]\n  one();\n  // [b]\n  two();\n  // [/b]\n  // [/a]\n}\n"


def block(source, code):
    return f"<!-- snippet: {source} -->\n```cpp\n{code}```\n"


class Snippets(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        (self.root / "a.cpp").write_text(SOURCE)
        self.page = self.root / "docs/deep/page.md"
        self.page.parent.mkdir(parents=True)

    def problems(self, page, *options):
        self.page.write_text(page)
        command = [sys.executable, TOOL, "--root", self.root, *options]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode != 0, result.stderr != "")
        return result.stderr

    def test_a_copy_without_indentation_and_markers_passes(self):
        page = "```sh\nmake\n```\n" + block("a.cpp#a", "one();\ntwo();\n")
        self.assertEqual(self.problems(page), "")

    def test_a_stale_block_fails_and_is_left_alone(self):
        page = "Text\n" + block("a.cpp#b", "old();\n")
        self.assertIn("page.md:2: differs", self.problems(page))
        self.assertEqual(self.page.read_text(), page)

    def test_write_fills_a_block(self):
        self.assertEqual(self.problems(block("a.cpp#b", "") + "End\n", "--write"), "")
        self.assertEqual(self.page.read_text(), block("a.cpp#b", "two();\n") + "End\n")

    def test_a_block_without_a_source_fails(self):
        self.assertIn("C++ block without", self.problems("```cpp\nint x;\n```\n"))

    def test_a_missing_file_or_region_fails(self):
        self.assertIn("does not exist", self.problems(block("b.cpp#a", "")))
        self.assertIn("needs one `// [c]`", self.problems(block("a.cpp#c", "")))

    def test_a_file_that_is_not_compiled_fails(self):
        commands = self.root / "commands.json"
        commands.write_text("[]")
        problems = self.problems(block("a.cpp#b", "two();\n"), "--compile-commands", commands)
        self.assertIn("not compiled", problems)

    def test_a_file_in_a_unity_source_is_compiled(self):
        unit = self.root / "Unity/unity_0_cxx.cxx"
        unit.parent.mkdir()
        unit.write_text(f'#include "{self.root}/a.cpp"\n')
        commands = self.root / "commands.json"
        commands.write_text(json.dumps([{"file": str(unit)}]))
        problems = self.problems(block("a.cpp#b", "two();\n"), "--compile-commands", commands)
        self.assertEqual(problems, "")


unittest.main()
