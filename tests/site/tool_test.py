"""Tests tools/site on a small project. It needs doxygen and lychee on the PATH."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(__file__).resolve().parents[2] / "tools/site/build.py"
README = """# solo

| Page | Subject |
|---|---|
| **Basics** | |
| [Asio](docs/asio.md), [Qt](docs/qt.md) | Hosts. |
"""
LAYERS = """[loop]
title = "Loops"
about = "What jobs run on."
include = "solo/solo.hpp"
guides = ["asio"]
"""
HEADER = """#pragma once

namespace solo {{

namespace detail {{
struct Core {{
  void undocumented();
}};
}}  // namespace detail

/// A thing.
class SOLO_API Thing : detail::Core {{
 public:
  Thing(const Thing&) = default;

  /// Starts it.
  void start() {{}}
  void start(int times, Where where = detail::Site<int>::current());
{}

 private:
  detail::Core core_;
}};

}}  // namespace solo
"""


class Site(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.write("README.md", README)
        self.write("tools/site/layers.toml", LAYERS)
        self.write("docs/asio.md", "# Asio\n\n## The `loop`\n\nCall `solo::Thing::start`.\n")
        self.write("docs/qt.md", "# Qt\n\nSee [the loop](asio.md#the-loop).\n")
        self.declare("")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def declare(self, members):
        self.write("include/solo/loop/thing.hpp", HEADER.format(members))

    def problems(self):
        command = [sys.executable, "-B", TOOL, "--root", self.root]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode != 0, result.stderr != "")
        return result.stderr

    def test_a_sound_project_shows_its_public_names_and_no_others(self):
        self.assertEqual(self.problems(), "")
        page = (self.root / "build/site/classsolo_1_1Thing.html").read_text()
        self.assertEqual(page.count("Starts it."), 1)
        self.assertIn("int times", page)
        self.assertNotIn("Core", page)
        self.assertIn("classsolo_1_1Thing.html#", (self.root / "build/site/asio.html").read_text())

    def test_a_name_without_a_comment_fails(self):
        self.declare(
            "  void stop();\n"
            "  /// Is `on`, or not.\n"
            "  enum class Mode { on, off };\n"
            "\n"
            " protected:\n"
            "  virtual void hook() {}"
        )
        problems = self.problems()
        self.assertIn("include/solo/loop/thing.hpp:19: `stop` has no doc comment", problems)
        self.assertIn("`off`", problems)
        self.assertIn("`hook`", problems)
        self.assertNotIn("`on`", problems)

    def test_a_header_that_cannot_be_read_fails(self):
        header = HEADER.format("").replace("namespace solo {", "A_MACRO\nnamespace solo {")
        self.write("include/solo/loop/thing.hpp", header)
        self.assertIn("thing.hpp:3: this cannot be read", self.problems())

    def test_a_type_of_the_engine_in_a_signature_fails(self):
        self.declare("  /// Its inside.\n  detail::Core& core();")
        self.assertIn("shows detail::Core", self.problems())

    def test_a_link_to_no_file_fails(self):
        self.write("docs/qt.md", "# Qt\n\nSee [that](gone.md).\n")
        self.assertIn("gone.md", self.problems())

    def test_a_link_to_no_heading_fails(self):
        self.write("docs/qt.md", "# Qt\n\nSee [that](asio.md#the-strand).\n")
        problems = self.problems()
        self.assertIn("asio.md#the-strand", problems)
        self.assertIn("asio.html#asio--the-strand", problems)

    def test_a_page_that_the_readme_does_not_list_fails(self):
        self.write("docs/orphan.md", "# Orphan\n")
        self.assertIn("docs/orphan.md: the README's table lacks this page", self.problems())


unittest.main()
