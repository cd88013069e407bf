"""GDB pretty-printers for solo's jobs, outcomes, keys and controllers.

Load them with `source solo_printers.py`. They only read memory, so they work on core dumps too.
Jobs and controllers need solo itself to have been built with debug information.
"""

import itertools
import re

import gdb
import gdb.printing

MAX_LISTED = 20
MAX_TEXT = 200
# How far before a thrown object the 64-bit Itanium ABI keeps the address of its `type_info`.
EXCEPTION_TYPE_OFFSET = 112
PHASES = {
    "created": "not started",
    "starting": "not started",
    "queued": "queued",
    "body": "in its body",
    "children": "waiting for its children",
    "cleanup": "in its cleanup",
}
MARK_HELD = 1 << 8
STAGES = {"cancelling": "closing", "in_on_close": "closing", "finished": "closed"}


# Reading memory


def word_size():
    return gdb.lookup_type("void").pointer().sizeof


def word_at(address, index=0):
    pointer = gdb.lookup_type("void").pointer().pointer()
    return int((gdb.Value(address).cast(pointer) + index).dereference())


def text_at(address, length=None):
    chars = gdb.Value(address).cast(gdb.lookup_type("char").pointer())
    if length is None:
        return chars.string(errors="replace")
    text = chars.string(errors="replace", length=min(length, MAX_TEXT))
    return text + "..." if length > MAX_TEXT else text


def string_at(address):
    """A string of libstdc++, with any empty allocator."""
    return text_at(word_at(address), word_at(address, 1))


def object_at(address, type_name):
    # Through a byte, or GDB would look for the dynamic type and warn of each job's lambda.
    byte = gdb.Value(address).cast(gdb.lookup_type("char").pointer()).dereference()
    return byte.cast(gdb.lookup_type(type_name))


def type_name_in(type_info):
    mangled = text_at(word_at(type_info, 1)).lstrip("*")
    name = gdb.execute(f"demangle -l c++ _ZTS{mangled}", to_string=True)
    return name.strip().removeprefix("typeinfo name for ")


def class_at(address):
    """The name of a polymorphic object's class, which needs no debug information."""
    return type_name_in(word_at(word_at(address), -1))


def unqualified(name):
    return name if "<" in name else name.rpartition("::")[2]


def enumerator(value):
    return unqualified(str(value))


def target(ref):
    """What a `Ref` refers to, or None."""
    pointer = ref["object_"]
    name = pointer.type.strip_typedefs().target().strip_typedefs().unqualified().tag
    return object_at(int(pointer), name) if int(pointer) else None


def upcast(value, base):
    return value.cast(gdb.lookup_type(base))


def jobs_from(link, following, end=0):
    """The jobs on an intrusive list."""
    job_type = gdb.lookup_type("solo::detail::JobCore")
    while int(link) != end:
        yield object_at(int(link.cast(job_type.pointer())), job_type.name)
        link = link.dereference()[following]


def listed(items, text_of):
    shown = [text_of(item) for item in itertools.islice(items, MAX_LISTED + 1)]
    return ", ".join(shown[:MAX_LISTED] + ["..."] * (len(shown) > MAX_LISTED))


# Keys


def key_text(key):
    if not int(key["type_"]):
        return ""
    name = type_name_in(word_at(int(key["type_"])))
    node = int(key["node_"]["object_"])
    if not node:
        return small_key_text(name, key["bits_"])
    # Both classes are private to the library. Their one member follows a vtable and a count.
    member = node + 2 * word_size()
    if name.endswith("::KeyString"):
        return string_at(member)
    if name.endswith("::KeyList"):
        parts = range(word_at(member), word_at(member, 1), key.type.sizeof)
        return "(" + ", ".join(key_text(object_at(part, "solo::Key")) for part in parts) + ")"
    try:
        return str(object_at(node, class_at(node))["value"])
    except gdb.error:
        return unqualified(name)


def small_key_text(name, bits):
    try:
        value = bits.cast(gdb.lookup_type(name))
    except gdb.error:
        return f"{unqualified(name)}({int(bits)})"
    if name == "char":
        return chr(int(bits) & 0xFF)
    return "::".join(str(value).split("::")[-2:])


# Outcomes


def failed_text(failed):
    error = int(target(failed["record_"])["error"]["_M_exception_object"])
    if word_size() != 8:
        return "Failed"
    type_info = word_at(error - EXCEPTION_TYPE_OFFSET)
    name, message = type_name_in(type_info), standard_message(error, type_info)
    return f"Failed({name})" if message is None else f"Failed({name}: {message})"


def standard_message(error, type_info):
    """The text of a `std::runtime_error` or `std::logic_error`, or of a class derived from one."""
    while type_name_in(type_info) not in ("std::runtime_error", "std::logic_error"):
        if class_at(type_info) != "__cxxabiv1::__si_class_type_info":
            return None
        type_info = word_at(type_info, 2)
    return text_at(word_at(error, 1))


def cancelled_text(cancelled):
    record = target(cancelled["record_"])
    reason = unqualified(class_at(int(record["reason"]["_M_ptr"])))
    if match := re.fullmatch(r"(\w+)CancelReason", reason):
        reason = match[1].lower()
    description = string_at(int(record["description"].address))
    return f"Cancelled({reason}: {description})" if description else f"Cancelled({reason})"


def setback_text(outcome):
    """The cancellation or the failure in an `AnyOutcome`, or None."""
    if int(outcome["cancelled_"]["record_"]["object_"]):
        return cancelled_text(outcome["cancelled_"])
    if int(outcome["failed_"]["record_"]["object_"]):
        return failed_text(outcome["failed_"])
    return None


def outcome_text(outcome):
    if setback := setback_text(outcome):
        return setback
    kind = outcome.type.strip_typedefs().unqualified()
    if kind.tag == "solo::AnyOutcome":
        return "Done"
    if kind.tag == "solo::Outcome<void>":
        return "Done()"
    store = outcome["store_"]
    is_shared = any(field.name == "cell_" for field in store.type.strip_typedefs().fields())
    slot = target(store["cell_"])["slot"] if is_shared else store
    payload = slot["done_"]["_M_payload"]
    if not payload["_M_engaged"]:
        return "Done(<taken>)"
    return f"Done({payload['_M_payload']['_M_value']['value']})"


# Jobs


def job_name(core):
    label = word_at(int(core["label"].address))
    return f"Job({key_text(object_at(label, 'solo::detail::JobLabel')['key']) if label else ''})"


def place_text(where):
    """`FILE:LINE` of a `std::source_location`, or an empty string."""
    place = word_at(int(where.address))
    if not place:
        return ""
    return f"{text_at(word_at(place))}:{int(object_at(place + 2 * word_size(), 'unsigned int'))}"


def waiting_place(core):
    """The innermost `co_await` outside the library."""
    frame = core["top"]
    while int(frame):
        place = place_text(frame["where"])
        if place and not re.search(r"include/solo/|src/(job|controller|thread)/", place):
            return place
        frame = frame["caller"]
    return None


def job_text(core, result_type=None):
    if core is None:
        return "Job(<empty handle>)"
    # It is the first member of the class that derives from this one.
    outcome = object_at(int(core.address) + core.type.sizeof, "solo::AnyOutcome")
    phase = enumerator(core["phase_"])
    if phase == "finished":
        return f"{job_name(core)} {outcome_text(typed_outcome(outcome, result_type))}"
    is_held = int(core["marks"]) & MARK_HELD
    text = f"{job_name(core)} {'waiting for its group' if is_held else PHASES[phase]}"
    if setback := setback_text(outcome):
        text += f", {setback}"
    if int(core["wait"]) and (place := waiting_place(core)):
        text += f", waiting at {place}"
    return text


def typed_outcome(outcome, result_type):
    try:
        return object_at(int(outcome.address), f"solo::Outcome<{result_type}>")
    except gdb.error:
        return outcome


def handle_text(handle):
    name = handle.type.strip_typedefs().unqualified().tag
    typed = re.search(r"Job<(.*)>$", name)
    return job_text(target(handle["core_"]), typed and typed[1])


# Controllers


def priority_of(core):
    return int(object_at(word_at(int(core["label"].address)), "solo::detail::Ticket")["priority"])


def jobs_in(lane):
    """The running jobs of a lane, oldest first, and the queued ones in their order."""

    def jobs_on(links):
        return jobs_from(links["ends_"]["next"], "next", int(links["ends_"].address))

    running = list(jobs_from(lane["roots"]["newest_"], "older_"))
    aside = lane["queue_"]["aside_"]["list_"]
    high = itertools.takewhile(lambda core: priority_of(core) >= 0, jobs_on(aside))
    low = itertools.dropwhile(lambda core: priority_of(core) >= 0, jobs_on(aside))
    return reversed(running), itertools.chain(high, jobs_on(lane["queue_"]["plain_"]), low)


def lane_text(lane):
    running, queued = jobs_in(lane)
    text = listed(running, job_text) or "idle"
    size = int(lane["queue_"]["size_"])
    return f"{text}; {size} queued: {listed(queued, job_name)}" if size else text


def declared_lanes(core):
    rare = word_at(int(core["rare_"].address))
    if not rare:
        return
    lane_type = gdb.lookup_type("solo::detail::LaneCore")
    lanes = int(object_at(rare, "solo::detail::ControllerCore::Rare")["lanes"].address)
    for slot in range(word_at(lanes), word_at(lanes, 1), word_size()):
        # The class is private to the library. Its name follows the base and one pointer.
        lane = word_at(slot)
        yield string_at(lane + lane_type.sizeof + word_size()), object_at(lane, lane_type.name)


class ControllerPrinter:
    """For `Controller<S>`, so that the members of a derived class print as usual."""

    def __init__(self, controller):
        scope = int(upcast(controller, "solo::AnyController")["core_"]["object_"])
        self.core = object_at(scope, "solo::detail::ControllerCore")
        self.stage = enumerator(self.core["stage_"])

    def to_string(self):
        return STAGES.get(self.stage, self.stage)

    def children(self):
        if cell := int(self.core["state"]["cell_"]["object_"]):
            yield "state", object_at(cell, class_at(cell))["value"]
        yield "queue", lane_text(self.core)
        for name, lane in declared_lanes(self.core):
            yield f"lane {name}", lane_text(lane)


class OwnedPrinter:
    def __init__(self, owned):
        self.pointer = owned["controller_"]

    def to_string(self):
        if not int(self.pointer):
            return "Owned(<empty>)"
        return f"Owned({unqualified(class_at(int(self.pointer)))})"

    def children(self):
        if int(self.pointer):
            yield "controller", self.pointer.dereference()


class TextPrinter:
    def __init__(self, text):
        self.text = text

    def to_string(self):
        return self.text


def as_text(text_of):
    return lambda value: TextPrinter(text_of(value))


def lane_handle_text(lane):
    core = int(lane["lane_"]["object_"])
    return lane_text(object_at(core, "solo::detail::LaneCore")) if core else "Lane(<empty>)"


PRINTERS = {
    r"solo::Key": as_text(lambda key: f"Key({key_text(key)})"),
    r"solo::Failed": as_text(failed_text),
    r"solo::Cancelled": as_text(cancelled_text),
    r"solo::AnyOutcome|solo::Outcome<.*>": as_text(outcome_text),
    r"solo::(AnyJob|(Child|Solo|Deferred)?Job<.*>)": as_text(handle_text),
    r"solo::JobContext|solo::StateContext<.*>": as_text(lambda ctx: job_text(target(ctx["core_"]))),
    r"solo::Lane<.*>": as_text(lane_handle_text),
    r"solo::Controller<.*>": ControllerPrinter,
    r"solo::Owned<.*>": OwnedPrinter,
}


class SoloPrinters(gdb.printing.PrettyPrinter):
    def __call__(self, value):
        if value.type.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        name = value.type.strip_typedefs().unqualified().tag or ""
        for pattern, make_printer in PRINTERS.items():
            if re.fullmatch(pattern, name):
                try:
                    return make_printer(value)
                except (gdb.error, KeyError, TypeError):
                    # Not constructed yet, or no debug information: GDB shows the members.
                    return None
        return None


gdb.printing.register_pretty_printer(gdb.current_objfile(), SoloPrinters("solo"), replace=True)
