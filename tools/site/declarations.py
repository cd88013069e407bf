"""What a declaration is called, whether users see it, and how it is spelled for them."""

import re

from outline import closing, without_template

# What a template of the engine's is to a caller, in terms of its arguments.
TEMPLATE_SPELLINGS = {
    "detail::Checked": "{0}",  # It is another type only where g++ 12 would miscompile the call.
    "detail::Copyable": "std::copy_constructible<{0}>",
    "detail::JobHandle": "std::derived_from<{0}, Job<T>>",
    "detail::Moved": "auto",
    "detail::View": "{1}",  # For `OneOf`, whose comment says so, it is the whole state.
    "asio_detail::Received": "Message",
    "OptionsFor": "{0}<S, W>",
    "std::type_identity_t": "{0}",
}
SPELLINGS = [
    (r"\b(Where|std::source_location) \w+ = [\w:<>,. ]+::current\(\)", "source_location=current()"),
    (r"= Where::current\(\)", "= {}"),
    (r"(\w*detail::\w+(<[\w<>]+>)?|\bJobHandle)(?=(\.\.\.)? [A-Z]\w*[,>])", "class"),  # Concepts.
    (r"detail::Differs", "std::not_equal_to<>"),
    (r", detail::Vector<JobSite> path = \{\}", ""),
    (r"requires\(+detail::Part<.*?== 0\) ", ""),
    (r"((?:using|concept) \w+ =).*detail::.*", r"\1 unspecified;"),
]
# How the engine awaits a type. No program uses these.
PROTOCOL = {"awaiter_in", "wait_type", "promise_type"}

CLASS = re.compile(r"(?:enum class|enum|class|struct) ([\w:]+(?:<.*>::\w+)?)")
FUNCTION = re.compile(r"(operator(?:\(\)|[^\w\s(]+| [^(]+)|[\w:~]+)\(")
NOT_FUNCTIONS = {"requires", "decltype", "noexcept", "sizeof"}
NOT_NAMES = re.compile(
    r"static_assert|friend (class|struct)|Q_OBJECT|(class|struct) \w+;|using \w+::"
)


def without_macros(text):
    if text.startswith("#"):
        return text
    return re.sub(r"\bSOLO_[A-Z_]+ ", "", re.sub(r"(::)?SOLO_ASIO_NAMESPACE", "asio", text))


def split_list(text):
    """Splits at the commas that are outside angle brackets."""
    parts = []
    for piece in text.split(", ") if text else []:
        if parts and parts[-1].count("<") > parts[-1].count(">"):
            parts[-1] += ", " + piece
        else:
            parts.append(piece)
    return parts


def spelled(text):
    for name, spelling in TEMPLATE_SPELLINGS.items():
        while use := re.search(rf"\b{name}<", text):
            end = closing(text, use.end() - 1)
            arguments = split_list(text[use.end() : end - 1])
            text = text[: use.start()] + spelling.format(*arguments) + text[end:]
    for pattern, spelling in SPELLINGS:
        text = re.sub(pattern, spelling, text)
    return text


def function_in(text):
    """Returns the match of a function's name, if `text` declares one."""
    start = closing(text, text.index("<")) if text.startswith("template <") else 0
    plain = re.sub(r"\[\[.*?\]\]", lambda attribute: " " * len(attribute[0]), text)
    position = start
    while found := FUNCTION.search(plain, position):
        before = plain[start : found.start()]
        if " = " in before:
            return None
        if found[1] not in NOT_FUNCTIONS and before.count("<") <= before.count(">"):
            return found
        position = closing(plain, found.end() - 1)
    return None


def name_of(text):
    plain = without_template(text)
    if named := CLASS.match(plain) or re.match(r"(?:using|concept|#define) ([\w:]+)", plain):
        return named[1]
    if text.startswith("Q_PROPERTY"):
        return re.search(r"(\w+) READ", text)[1]
    if function := function_in(text):
        return function[1]
    return re.findall(r"[\w:]+", re.split(r" = |[{;<]\S*$|,$", plain)[0])[-1]


def without_body(text):
    function = function_in(text)
    if not function or not text.endswith("}"):
        return text
    end = closing(text, function.end() - 1)
    return text[:end] + re.split(r" : | \{", text[end:])[0] + ";"


def is_hidden(declaration, owner):
    """`owner` is the name of its class, if it has one."""
    text = without_body(declaration.text)
    plain = without_template(text)
    if declaration.access == "private" or NOT_NAMES.match(plain):
        return True
    name = name_of(text)
    is_declared_elsewhere = "::" in name and not name.startswith("operator")
    if name in PROTOCOL or is_declared_elsewhere or name.startswith("SOLO_ASIO_"):
        return True
    # Only the engine has such an argument to give.
    if declaration.access == "protected" or name == owner:
        return bool(re.search("detail::|using Where", spelled(text)))
    is_deduction_guide = re.match(r"(\w+)\(.*\) -> \1<", plain)
    is_specialisation = re.match(r"(struct|inline constexpr \w+) \w+<", plain)
    return bool(is_deduction_guide or (is_specialisation and not declaration.comment))


def is_obvious(text, owner):
    """Whether its class's comment says all that there is to say of this member."""
    same = rf"(const )?{owner}(&&?)?( \w*)?|std::null(ptr|opt)_t( \w+)?"
    forms = [
        rf"(~?\b{owner}|operator=)\(({same})?\)",
        r"explicit operator bool\(\)",
        r"operator==.* = default;",
        r"using (\w+_type|hasher) = [A-Z]\w*;",
    ]
    return bool(owner) and any(re.search(form, text) for form in forms)
