"""Prints the variables of subject.cpp under GDB. usage: printers_test.py GDB PROGRAM PRINTERS"""

import pathlib
import re
import subprocess
import sys

SOURCE = pathlib.Path(__file__).with_name("subject.cpp").read_text().splitlines()
WAIT_LINE = next(number for number, line in enumerate(SOURCE, 1) if line.endswith("// the wait"))
AT = f"waiting at subject.cpp:{WAIT_LINE}"
THUMBNAIL = f"Job(thumbnail) in its body, Cancelled(manual), {AT}"

EXPECTED = {
    "no_key": "Key()",
    "list_key": f"Key((Op::upload, -7, {'x' * 40}, true, c))",
    "value_key": "Key({x = 1, y = 2})",
    "value": "Done(42)",
    "nothing": "Done()",
    "odd_error": "Failed(int)",
    "gave_up": "Cancelled(body: no network)",
    "no_job": "Job(<empty handle>)",
    "done": "Job((Op::sync, 1)) Done(42)",
    "untyped": "Job((Op::sync, 1)) Done",
    "running": f"Job((Op::sync, 2)) in its body, {AT}",
    "queued": "Job((Op::sync, 3)) queued",
    "failed": "Job() Failed(shop::DiskFull: no room)",
    "taken": "Job() Done(<taken>)",
    "cancelling": THUMBNAIL,
    "no_owner": "Owned(<empty>)",
}
CONTROLLER_PARTS = [
    "Owned(Uploader) = {",
    " = open = {state = ",
    "{sent = 3}",
    f"queue = Job((Op::sync, 2)) in its body, {AT}; 3 queued: Job(1), Job((Op::sync, 3)), Job(-1)",
    f"lane thumbnails = {THUMBNAIL}",
    f"thumbnails_ = {THUMBNAIL}",
    "retries_ = 5",
]


def printed_values(gdb, program, printers, names):
    commands = [f"source {printers}", "break pause_here", "run", "up"]
    commands += [f"print {name}" for name in names]
    arguments = [gdb, "-batch", "-nx", "-iex", "set debuginfod enabled off"]
    arguments += [part for command in commands for part in ("-ex", command)]
    result = subprocess.run(arguments + [program], capture_output=True, text=True, check=False)
    values = re.findall(r"^\$\d+ = (.*)$", result.stdout, re.MULTILINE)
    if len(values) != len(names) or re.search("Python Exception|RTTI", result.stderr):
        sys.exit(result.stdout + result.stderr)
    values = [re.sub(r"waiting at [^;,]*/", "waiting at ", value) for value in values]
    return dict(zip(names, values))


def main():
    printed = printed_values(*sys.argv[1:], [*EXPECTED, "uploader"])
    errors = [
        f"{name} prints as\n  {printed[name]}\nand not as\n  {expected}"
        for name, expected in EXPECTED.items()
        if printed[name] != expected
    ]
    errors += [
        f"uploader prints without\n  {part}\nas\n  {printed['uploader']}"
        for part in CONTROLLER_PARTS
        if part not in printed["uploader"]
    ]
    sys.exit("\n".join(errors) or None)


main()
