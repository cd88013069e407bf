"""Turns the Markdown that a repository's browser shows into Doxygen's pages.

The README's table gives their order: a row in bold begins a part, and the next rows are its pages.
"""

import os
import re
import shutil
from pathlib import Path

FENCED = re.compile(r"(^ *```.*?^ *``` *$)", re.DOTALL | re.MULTILINE)
CODE = r"`[^`]+`"
LINK = re.compile(rf"{CODE}|(?P<image>!?)\[(?P<text>(?:{CODE}|[^]`])*)\]\((?P<target>[^)\s]+)\)")
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
PART = re.compile(r"^\| \*\*(.+?)\*\* \|.*\n((?:\| (?!\*\*).*\n)*)", re.MULTILINE)
README = Path("README.md")
LANGUAGES = {".cpp": "cpp", ".hpp": "cpp", ".html": "text", ".txt": "text"}


def slug(heading):
    """The anchor that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def page_name(path):
    """`docs/waits.md` is `waits`, and `examples/chat/README.md` is `examples-chat`."""
    name = re.sub(r"^docs/|/?README\.md$|\.md$", "", path.as_posix())
    return re.sub(r"\W", "-", name).lower() or "index"


def listing(file):
    language = LANGUAGES.get(file.suffix, "text")
    return f"~~~~~~{language}\n{file.read_text(encoding='utf-8')}~~~~~~\n"


class Manual:
    """Writes a page for the README, and for all that can be reached from there."""

    def __init__(self, root, out, site):
        self.root, self.out, self.site = root, out, site
        self.reached = set()
        self.order = []  # The names of the pages, each after the one that it is below.

    def write(self):
        """Returns the problems."""
        self.order.append("index")
        listed = set()
        for title, rows in PART.findall((self.root / README).read_text(encoding="utf-8")):
            subjects = {}
            for row in rows.splitlines():
                _, links, subject, _ = row.split("|")
                pages = [Path(link["target"]) for link in LINK.finditer(links) if link["target"]]
                subjects |= dict.fromkeys(pages, subject if len(pages) == 1 else "")
            self.write_contents(f"part-{slug(title)}", title, subjects)
            listed |= subjects.keys()
        self.url_of(README)

        if others := sorted(path for path in self.reached if page_name(path) not in self.order):
            self.write_contents("part-other-files", "Other files", dict.fromkeys(others, ""))
        guides = {page.relative_to(self.root) for page in self.root.glob("docs/*.md")}
        return [f"{page}: the README's table lacks this page" for page in sorted(guides - listed)]

    def write_contents(self, name, title, subjects):
        self.order.append(name)
        text = f"# {title} {{#{name}}}\n\n"
        for page, subject in subjects.items():
            text += f"- @subpage {page_name(page)} <br>{subject}\n"
            if (self.root / page).is_dir() and page.parts[0] == "docs":
                self.reached.add(page)
                inside = sorted(page / file.name for file in (self.root / page).glob("*.md"))
                self.write_contents(page_name(page), page.name.title(), dict.fromkeys(inside, ""))
            else:
                self.order.append(page_name(page))
            self.url_of(page)
        self.save(name, text)

    def save(self, name, text):
        (self.out / f"{name}.md").write_text(text, encoding="utf-8")

    def url_of(self, path):
        """Writes the file's page if need be. The link checker reports one that does not exist."""
        file, name = self.root / path, page_name(path)
        if file.is_file() and file.suffix == ".png":
            return Path(shutil.copy(file, self.site)).name
        if file.exists() and path not in self.reached:
            self.reached.add(path)
            if file.suffix == ".md":
                self.save(name, self.converted(path, file.read_text(encoding="utf-8")))
            elif file.is_file():
                self.save(name, f"# {path} {{#{name}}}\n\n{listing(file)}")
            else:
                inside = sorted(entry for entry in file.iterdir() if entry.suffix in LANGUAGES)
                listings = "".join(f"\n`{entry.name}`\n\n{listing(entry)}" for entry in inside)
                self.save(name, f"# {path} {{#{name}}}\n{listings}")
        return f"{name}.html"

    def converted(self, path, text):
        """Doxygen's anchors are global, so each gets its page's name in front."""
        name, labels = page_name(path), set()

        def anchor(heading):
            label = f"{name}--{slug(heading[1])}" if labels else name
            while label in labels:
                label += "-1"
            labels.add(label)
            return f"{heading[0]} {{#{'mainpage' if label == 'index' else label}}}"

        def link(found):
            if not found["target"] or "://" in found["target"]:
                return found[0]
            file, _, fragment = found["target"].partition("#")
            target = Path(os.path.normpath(path.parent / file)) if file else path
            url = self.url_of(target) + (f"#{page_name(target)}--{fragment}" if fragment else "")
            if found["image"]:
                return f'<img src="{url}" alt="{found["text"]}">'
            return f'<a href="{url}">{found["text"]}</a>'

        def escape(found):
            if len(found[0]) > 1:
                return found[0]
            return "&quot;" if found[0] == '"' else "\\" + found[0]

        def convert(prose):
            prose = re.sub(r"<!--.*?-->\n", "", prose)
            prose = re.sub(rf'{CODE}|\\\||[@%\\<"]', escape, prose)
            return HEADING.sub(anchor, LINK.sub(link, prose))

        pieces = FENCED.split(text)
        return "".join(piece if index % 2 else convert(piece) for index, piece in enumerate(pieces))
