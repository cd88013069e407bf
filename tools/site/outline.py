"""Splits a header into its declarations, without understanding them.

It leans on clang-format: a declaration begins on a line of its own. Doxygen does the parsing.
"""

import re
from dataclasses import dataclass, field

NOT_CODE = re.compile(
    r'R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<!\w)\'(?:\\.|[^\'\\\n])+\''
    r"|//[^\n]*|/\*.*?\*/|^#(?:\\\n|[^\n])*|^ *SOLO_(?:BEGIN|END)_[^\n]*",
    re.DOTALL | re.MULTILINE,
)
ACCESS = re.compile(r"(public|protected|private|Q_SIGNALS):")
FOR_SOLO = "// For solo's own classes."  # After `protected:`, it is as good as `private:`.
OPENS_SCOPE = re.compile(r"(inline )?namespace\b|(class|struct|enum)\b")


@dataclass
class Declaration:
    line: int
    text: str  # On one line. Of a namespace, class or enumeration, the part before the brace.
    comment: str = ""
    access: str = "public"
    follows_closely: bool = False  # No blank line parts it from the one before.
    members: list | None = field(default=None, repr=False)


def closing(text, start):
    """Returns the position after the bracket that closes the one at `start`."""
    opener = text[start]
    closer = {"(": ")", "<": ">", "{": "}"}[opener]
    depth = 0
    for position in range(start, len(text)):
        depth += (text[position] == opener) - (text[position] == closer)
        if depth == 0:
            return position + 1
    raise ValueError(f"no {closer} in: {text}")


def without_template(text):
    """Drops `template <...>`, attributes, and a `requires` that stands before a class."""
    if text.startswith("template <"):
        text = text[closing(text, text.index("<")) :].lstrip()
        text = re.sub(r"^requires\b.*? (?=(class|struct) \w[^()]*$)", "", text)
    return re.sub(r"\[\[.*?\]\] ?", "", text)


def _hide(match):
    token = match[0]
    if unused_parameter := re.fullmatch(r"/\*(\w+)\*/", token):
        return unused_parameter[1]
    if token.lstrip().startswith(("/", "#", "SOLO_")):
        return re.sub(r"[^\n]", " ", token)
    return re.sub(r"[][(){};]", " ", token)


class _Reader:
    def __init__(self, source):
        self.lines = source.splitlines()
        self.code = NOT_CODE.sub(_hide, source).splitlines()
        self.at = 0

    def scope(self, access="public", is_enum=False):
        found, comment, is_close = [], [], False
        while self.at < len(self.lines):
            raw, code = self.lines[self.at].strip(), self.code[self.at].strip()
            self.at += 1
            if raw.startswith("///"):
                comment.append(raw[3:].strip())
            elif not raw:
                comment, is_close = [], False
            elif code.startswith("}"):
                break
            elif label := ACCESS.fullmatch(code):
                access, is_close = "private" if FOR_SOLO in raw else label[1], False
            elif code or raw.startswith("#define"):
                declaration = Declaration(self.at, "", "\n".join(comment), access, is_close)
                if code:
                    self.read(declaration, code, is_enum)
                else:
                    declaration.text = re.match(r"#define \w+(\(.*?\))?", raw)[0]
                if code.startswith("Q_PROPERTY"):
                    declaration.access = "public"
                found.append(declaration)
                comment, is_close = [], True
        return found

    def read(self, declaration, line, is_enum):
        text = line
        while True:
            depth = sum(map(text.count, "({")) - sum(map(text.count, ")}"))
            head = without_template(text) if text.count("<") <= text.count(">") else ""
            if depth == 1 and text.endswith("{") and OPENS_SCOPE.match(head):
                declaration.text = text[:-1].rstrip()
                access = "private" if head.startswith("class") else "public"
                declaration.members = self.scope(access, head.startswith("enum"))
                return
            is_whole = text.endswith((";", "}")) and not re.match(r"requires\b.*}$", line)
            if depth == 0 and (is_whole or is_enum or re.match(r"Q_(OBJECT|PROPERTY)", text)):
                declaration.text = text
                return
            line = self.code[self.at].strip()
            self.at += 1
            text = f"{text}{'' if text.endswith(('(', '<')) else ' '}{line}".rstrip()


def outline_of(source):
    """Returns the declarations at file scope."""
    return _Reader(source).scope()
