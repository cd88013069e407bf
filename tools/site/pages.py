"""Finishes the pages that Doxygen has written."""

import html
import re
from collections import defaultdict
from xml.etree import ElementTree

from reference import NO_WORDS

REFERENCE = re.compile(r"(class|struct|concept|namespace)solo|group__")
TABLE = re.compile(r'<table class="memberdecls">.*?</table>', re.DOTALL)
COMMENT_ROW = re.compile(r'<tr class="memdesc:\w+([^>]*>.*?)</tr>\n', re.DOTALL)
SIGNATURE_ROW = re.compile(r'<tr class="memitem.*?</tr>', re.DOTALL)
CODE_OUTSIDE_LINKS = re.compile(r'<a\b.*?</a>|<h\d.*?</h\d>|<span class="tt">([^<]+)</span>')
NAME = re.compile(r"(?:co_await |new )?(?:solo::)?([\w:]+)(?:(?:\.|->)(\w+))?([(<].*[)>])?")
# The classes of the objects that the manual calls by these names.
OBJECTS = {
    "ctx": ["StateContext", "JobContext"],
    "job": ["Job", "AnyJob"],
    "loop": ["EventLoop", "Loop", "testing::TestLoop"],
    "controller": ["Controller", "AnyController"],
    "channel": ["Channel"],
    "sender": ["Sender"],
    "waker": ["Waker"],
}


class Names:
    """Where each public name is documented."""

    def __init__(self, tag_file):
        self.urls = {}
        self.meanings = defaultdict(set)
        for compound in ElementTree.parse(tag_file).getroot():
            if compound.get("kind") not in ("class", "struct", "concept", "namespace"):
                continue
            scope = re.sub(r"^solo(::)?|<.*", "", compound.findtext("name"))
            if compound.get("kind") != "namespace":
                self.add(scope, compound.findtext("filename"))
            for member in compound.findall("member"):
                name = f"{scope}::{member.findtext('name')}".lstrip(":")
                if not scope.endswith(member.findtext("name")):
                    self.add(name, f"{member.findtext('anchorfile')}#{member.findtext('anchor')}")

    def add(self, name, url):
        self.urls.setdefault(name, url)
        self.meanings[name.split("::")[-1]].add(name)

    def url_of(self, code):
        """None unless the code is certain to mean one name."""
        found = NAME.fullmatch(code)
        if not found:
            return None
        name, member, arguments = found.groups()
        if member:
            candidates = [f"{scope}::{member}" for scope in OBJECTS.get(name, [])]
        elif "::" in code or (name[0].isupper() and name in self.urls):
            candidates = [name]
        elif len(self.meanings[name]) == 1 and (arguments or not name.islower() or "_" in name):
            candidates = self.meanings[name]
        elif self.meanings[name] == {f"Controller::{name}", f"Lane::{name}"}:
            candidates = [f"Controller::{name}"]
        else:
            candidates = []
        return next((self.urls[name] for name in candidates if name in self.urls), None)


def link_names(text, page, names):
    def link(found):
        url = found[1] and names.url_of(html.unescape(found[1]))
        return f'<a class="name" href="{url}">{found[0]}</a>' if url and url != page else found[0]

    return CODE_OUTSIDE_LINKS.sub(link, text)


def share_comments(table):
    """Declarations that have one comment show it once, after the last of them."""
    text = table[0]
    comments = [row[1] for row in COMMENT_ROW.finditer(text)]
    following = iter(comments[1:] + [None])

    def keep_last(row):
        return "" if row[1] == next(following) else re.sub(rf"{NO_WORDS}\. <br />", "", row[0])

    return COMMENT_ROW.sub(keep_last, text)


def as_formatted(row):
    """Spaces a signature as the headers do."""
    text = re.sub(r"(&lt;) | (&gt;)|(</[ab]>) (?=\((?!\w+::))", r"\1\2\3", row[0])
    text = re.sub(r" ((?:&amp;|\*)+(?:\.\.\.)?) ?(\w?)", r"\1 \2", text)
    text = re.sub(r" ([,)]|&gt;|&#160;)", r"\1", text)
    text = re.sub(r"(?<!operator)([\w)]) ?=(?![\"= ])", r"\1 = ", text)
    return re.sub(r"(, )?source_location = current\(\)", r'<span class="where">\g<0></span>', text)


def without_instances(line):
    """Doxygen lists each instance of a template as a class of its own."""
    text = re.sub(r"&lt; [\w, ]+ &gt;", "", line[0])
    return re.sub(r"(<a [^>]*>\w+</a>), and \1", r"\1", text)


def finish_reference(text):
    text = SIGNATURE_ROW.sub(as_formatted, TABLE.sub(share_comments, text))
    text = re.sub(r'<div class="title">.*?<div', as_formatted, text)
    text = re.sub(r"<p>Inherit.*| inherited from .*", without_instances, text)
    return re.sub(r' <a href="[^"]*">More\.\.\.</a>', "", text)


def with_neighbours(text, before, after):
    links = "".join(
        f'<a rel="{relation}" href="{page[0]}.html">{page[1]}</a>'
        for relation, page in (("prev", before), ("next", after))
        if page
    )
    end = "</div><!-- contents -->"
    return text.replace(end, f'<nav class="neighbours">{links}</nav>{end}')


def finish_pages(site, tag_file, reading_order):
    """Returns the problems."""
    names, problems = Names(tag_file), []
    texts = {page.stem: page.read_text(encoding="utf-8") for page in sorted(site.glob("*.html"))}

    guides = [name for name in reading_order if name in texts and not name.startswith("part-")]
    titled = [(name, re.search(r"<title>solo: (.*)</title>", texts[name])[1]) for name in guides]
    for before, name, after in zip([None, *titled], guides, [*titled[1:], None]):
        texts[name] = with_neighbours(texts[name], before, after)

    for name, text in texts.items():
        if REFERENCE.match(name):
            text = finish_reference(text)
            for shown in dict.fromkeys(re.findall(r"\w*detail::\w+", text)):
                problems.append(f"{name}.html shows {shown}: see tools/site/declarations.py")
        else:
            text = text.replace("\\|", "|")  # In a table, Doxygen leaves the escape in code.
        text = link_names(text, f"{name}.html", names)
        (site / f"{name}.html").write_text(text, encoding="utf-8")

    # Doxygen 1.18 escapes the page outline twice, which shows `Job&lt;T&gt;`.
    script = site / "navtree.js"
    code = script.read_text(encoding="utf-8").replace("Content = escapeHtml(", "Content = (")
    script.write_text(code, encoding="utf-8")
    return problems
