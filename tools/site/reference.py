"""Writes the public face of the headers for Doxygen, and finds the names that lack a comment.

Each declaration stays on the line that it has in its header, so Doxygen's warnings point there.
"""

import re
import tomllib
from dataclasses import replace

from declarations import (
    is_hidden,
    is_obvious,
    name_of,
    spelled,
    split_list,
    without_body,
    without_macros,
)
from outline import closing, outline_of, without_template

# It makes Doxygen list a declaration that needs no comment, and is taken out of the pages again.
NO_WORDS = "NO_WORDS"
# A comment on the one covers the other.
COMPANIONS = {"operator<<": "to_string", "operator->": "operator*"}
MEMBERS_OF_A_WAIT = {"what", "ready", "take", "stop"}


def mentions(comment, name):
    return f"`{name}`" in comment or f"`{name.removeprefix('operator')}`" in comment


def for_doxygen(paragraph):
    """On one line. Doxygen would take no Markdown between quotation marks."""
    text = " ".join(paragraph.split())
    text = re.sub(r"docs/([\w-]+)\.md", r"@ref \1", text)
    return re.sub(r'`[^`]*`|"', lambda found: "&quot;" if found[0] == '"' else found[0], text)


def engine_classes_in(outline):
    """The classes of `solo::detail`, by name."""
    return {
        name_of(without_macros(found.text)): found
        for outer in outline
        for inner in outer.members or []
        if inner.text == "namespace detail"
        for found in inner.members
        if found.members and without_template(found.text).startswith("class")
    }


class PublicHeader:
    """What one header declares in public, as `text`."""

    def __init__(self, name, outline, *, include, topic, engine_classes):
        self.name, self.include, self.topic = name, include, topic
        self.engine_classes = engine_classes
        self.problems = []
        self.lines = {}
        self.default_arguments = {}  # For a class, the `template <...>` that has them.

        for declaration in outline:
            if declaration.text.startswith("namespace solo"):
                self.write_namespace(declaration)
            elif "namespace solo" in declaration.text:  # All its names would go unchecked.
                self.problems.append(f"include/{name}:{declaration.line}: this cannot be read")
            elif declaration.text.startswith("#define") and "detail/" not in name:
                self.write_members([declaration])
        last = max(self.lines, default=0)
        self.text = "".join(self.lines.get(line, "") + "\n" for line in range(1, last + 1))

    def put(self, text, line=0):
        """Adds to that line, or to the last one if that is later."""
        line = max(line, *self.lines, 1)
        self.lines[line] = f"{self.lines.get(line, '')} {text}".strip()

    def write_namespace(self, namespace):
        if "detail" not in namespace.text:
            self.put(re.sub(r"::inline \w+", "", namespace.text) + " {", namespace.line)
            self.write_members(namespace.members)
            self.put("}")

    def write_members(self, members, owner=None):
        owner_name = name_of(owner.text) if owner else ""
        leader, access = None, None
        for member in members:
            if re.match(r"(inline )?namespace", member.text):
                self.write_namespace(member)
                continue
            member = replace(member, text=without_macros(member.text))
            if ahead := re.fullmatch(r"(template <.*=.*>) class (\w+);", member.text):
                self.default_arguments[ahead[2]] = ahead[1]
            if owner and member.comment and (nested := re.fullmatch(r"class (\w+);", member.text)):
                member.text = f"using {nested[1]} = unspecified;"
            if member.comment or not member.follows_closely:
                leader = member
            if is_hidden(member, owner_name):
                continue
            if owner and member.access != access:
                access = member.access
                self.put(f"{access}:", member.line)
            if comment := member.comment or self.implied_comment(member, leader, owner):
                self.write(member, comment, "" if owner else f"@ingroup {self.topic}")

    def implied_comment(self, member, leader, owner):
        """`leader` is the last declaration that has a comment, unless a blank line came since."""
        name, owner_name = name_of(member.text), name_of(owner.text) if owner else ""
        if is_obvious(member.text, owner_name) or re.search(r"\boverride\b", member.text):
            return NO_WORDS
        if owner and name in MEMBERS_OF_A_WAIT and mentions(owner.comment, "Waitable"):
            return NO_WORDS
        if leader and leader.comment:
            is_overload = name_of(leader.text) in (name, COMPANIONS.get(name))
            if is_overload or mentions(leader.comment, name):
                return leader.comment
        # A template that is only declared here has its comment where it is defined.
        if not owner and member.text.startswith("template") and member.text.endswith(");"):
            return None
        self.lacks_comment(member.line, name)
        return NO_WORDS

    def lacks_comment(self, line, name):
        self.problems.append(f"include/{self.name}:{line}: `{name}` has no doc comment")

    def write(self, member, comment, place):
        plain = without_template(member.text)
        paragraphs = [for_doxygen(paragraph) for paragraph in comment.split("\n\n")]
        if plain.startswith(("class", "struct")):
            brief, rest = re.match(r"(.*?(?:\. |$))(.*)", paragraphs[0]).groups()
            details = " <p> ".join([rest, *paragraphs[1:]])
            header = f'@headerfile "" <{self.include}>'
            self.put(f"/** @brief {brief} @details {details} {header} {place} */", member.line)
            self.write_class(member)
            return
        self.put(f"/** @brief {'<br><br>'.join(paragraphs)} {place} */", member.line)
        if plain.startswith("enum"):
            self.write_enumeration(member)
        elif plain.startswith("#define"):
            self.put(member.text, member.line + 1)
        else:
            self.put(spelled(without_body(member.text)))

    def write_class(self, declaration):
        if declaration.members is None:
            self.put(spelled(declaration.text))
            return
        head, _, bases = declaration.text.partition(" : ")
        if template := self.default_arguments.get(name_of(head)):
            head = template + head[closing(head, head.index("<")) :]
        shown = [base for base in split_list(bases) if "detail::" not in base]
        if any("<T>" in base for base in shown):
            head = head.replace(" = void", "")  # Doxygen would show the base's members for void.
        self.put(spelled(head + (" : " if shown else "") + ", ".join(shown)) + " {")
        lent = [member for base in split_list(bases) for member in self.lent_by(base)]
        self.write_members(lent + declaration.members, declaration)
        self.put("};")

    def lent_by(self, base):
        """The public members of a base in `detail`, as if the derived class declared them."""
        found = re.match(r"(public|protected) (?:detail::)?(\w+)", base)
        lender = found and self.engine_classes.get(found[2])
        if not lender:
            return []
        members = [member for member in lender.members if member.access == "public"]
        members += self.lent_by(lender.text.partition(" : ")[2])
        return [replace(member, line=0, access=found[1]) for member in members]

    def write_enumeration(self, declaration):
        head, values = declaration.text, declaration.members
        if values is None:
            head, listed = re.fullmatch(r"(.*?) \{(.*)\};", head).groups()
            values = [replace(declaration, text=value, comment="") for value in listed.split(",")]
        self.put(head + " {")
        for value in values:
            if value.comment:
                self.put(f"/** @brief {for_doxygen(value.comment)} */", value.line)
            elif not mentions(declaration.comment, name_of(value.text)):
                self.lacks_comment(value.line, name_of(value.text))
            self.put(value.text.rstrip(",") + ",", value.line)
        self.put("};")


def group(key, chapter, details):
    guides = "; ".join(f"@ref {page}" for page in chapter.get("guides", []))
    details += f" <p> In the manual: {guides}" if guides else ""
    return f"@defgroup api_{key} {chapter['title']}\n@brief {chapter['about']}\n{details}"


def chapters_of(layers):
    """Doxygen's groups for the layers and their topics."""
    comments = [
        "@namespace solo\n@brief Everything but the tools for tests.",
        "@namespace solo::testing\n@brief The tools for tests.",
    ]
    for name, layer in layers.items():
        details = f"@details `#include <{layer['include']}>`. {layer.get('more', '')}"
        comments.append(group(name, layer, details))
        for key, topic in layer.get("topics", {}).items():
            comments.append(group(key, topic, f"@ingroup api_{name}\n@details"))
    return "".join(f"/** {comment} */\n" for comment in comments)


def headers_of(folder, layer):
    """Returns each header with the key of its topic, in the order of the topics."""
    topics = layer.get("topics", {})
    listed = {stem: key for key, topic in topics.items() for stem in topic["headers"]}
    place = {stem: index for index, stem in enumerate(listed)}
    paths = sorted(folder.rglob("*.hpp"), key=lambda path: (place.get(path.stem, len(place)), path))
    return [(path, listed.get(path.stem, folder.name)) for path in paths]


def write_reference(root, out):
    """Writes Doxygen's input under `out`. Returns those files in their order, and the problems."""
    layers = tomllib.loads((root / "tools/site/layers.toml").read_text(encoding="utf-8"))
    files = [out / "layers.dox"]
    files[0].write_text(chapters_of(layers), encoding="utf-8")

    include = root / "include"
    paths = include.glob("solo/*/**/*.hpp")
    outlines = {path: outline_of(path.read_text(encoding="utf-8")) for path in paths}
    engine_classes = {}
    for path, outline in outlines.items():
        if "detail" not in path.parts[-2:]:
            engine_classes |= engine_classes_in(outline)
    folders = {path.relative_to(include).parts[1] for path in outlines}
    problems = [f"tools/site/layers.toml lacks [{name}]" for name in folders - layers.keys()]

    for folder, layer in layers.items():
        for path, topic in headers_of(include / "solo" / folder, layer):
            name = path.relative_to(include).as_posix()
            header = PublicHeader(
                name,
                outlines[path],
                include=name if path.stem in layer.get("apart", []) else layer["include"],
                topic=f"api_{topic}",
                engine_classes=engine_classes,
            )
            problems += header.problems
            if header.text:
                files.append(out / name)
                files[-1].parent.mkdir(parents=True, exist_ok=True)
                files[-1].write_text(header.text, encoding="utf-8")
    return files, list(dict.fromkeys(problems))
