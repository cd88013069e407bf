"""Runs solo-sync, whose path is the first argument, on real trees."""

import contextlib
import fcntl
import json
import os
import pty
import resource
import select
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))
from trees import MIB, PATIENCE, TreeCase, contents, create  # noqa: E402

PROGRAM = sys.argv.pop(1)
NOBODY = 65534


def limit_file_size(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def spied(**settings):
    """An environment in which spy.cpp is loaded."""
    return {**os.environ, "LD_PRELOAD": os.environ["SPY"], "ASAN_OPTIONS": "verify_asan_link_order=0",
            **{"SPY_" + name.upper(): str(value) for name, value in settings.items()}}


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


class Case(TreeCase):
    def unprivileged(self):
        """Options for `run_sync`, since root can read and write anything."""
        if os.geteuid() != 0:
            return {}
        self.root.chmod(0o777)
        return {"user": NOBODY, "program": shutil.copy(PROGRAM, self.root)}

    def calls_of_sync(self):
        """Runs it, and gives the words of each line that the spy wrote."""
        log = self.root / "calls"
        log.unlink(missing_ok=True)
        self.run_sync("src", "dst", env=spied(log=log))
        return [line.split() for line in log.read_text().splitlines()]

    def run_sync(self, *arguments, status=0, program=PROGRAM, **options):
        result = subprocess.run(
            [program, *arguments], cwd=self.root, stdin=subprocess.DEVNULL, capture_output=True,
            encoding="utf-8", errors="surrogateescape", timeout=PATIENCE, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def start_endless_copy(self, **streams):
        """Returns once a file that is too long to finish has been partly written."""
        create(self.src, {"huge": b""})
        os.truncate(self.src / "huge", 8 << 30)
        create(self.dst, {"huge": b"old"})
        process = self.start([PROGRAM, self.src, self.dst], env=spied(no_holes=1), **streams)
        self.wait_until(lambda: self.bytes_written(process) > MIB)
        return process

    def bytes_written(self, process):
        """The size of the file that it is writing, which may have no name."""
        size = 0
        with contextlib.suppress(FileNotFoundError):
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                if descriptor.readlink().parent == self.dst.resolve():
                    size = max(size, descriptor.stat().st_size)
        return size


class Copying(Case):
    def test_every_kind_of_name_and_entry_arrives(self):
        tree = {
            "with space": b"1", "été 日本": b"2", "-rf": b"3", ".hidden": b"4", "n" * 255: b"5",
            "new\nline": b"6", "\x1b[2J\x9b": b"7", os.fsdecode(b"latin\xe9"): b"8",
            "empty": b"", "empty folder": {}, "a": {"b": {"c": b"deep"}},
            "large": os.urandom(9 * MIB), "one slice exactly": bytes(8 * MIB),
            "link": "-> a/b/c", "to folder": "-> a", "dangling": "-> gone", "loop": "-> loop",
        }
        create(self.src, tree)
        result = self.run_sync("src", "dst")
        self.assertTrue(contents(self.dst) == tree)
        self.assertTrue(contents(self.src) == tree)
        lines = result.stdout.splitlines()
        self.assertEqual(lines[-1], "19 copied, 0 failed, 0 cancelled")
        self.assertEqual(len(lines), 20)
        self.assertIn("copied été 日本", lines)
        self.assertIn(r"copied new\x0aline", lines)
        self.assertIn(r"copied \x1b[2J\xc2\x9b", lines)

    def test_an_empty_source_gives_an_empty_destination_with_its_parents(self):
        create(self.src, {})
        self.run_sync("src/", "x/y/dst/")
        self.assertEqual(contents(self.root / "x"), {"y": {"dst": {}}})

    def test_files_are_replaced_and_others_are_kept(self):
        create(self.src, {"d": {"a": b"new"}})
        create(self.dst, {"d": {"a": b"old and longer", "b": b"kept"}})
        self.run_sync("src", "dst")
        self.assertEqual(contents(self.dst), {"d": {"a": b"new", "b": b"kept"}})

    def test_permissions_are_copied_whatever_the_umask_and_over_an_older_copy(self):
        create(self.src, {"d": {"secret": b"", "script": b"", "shared": b""}, "tmp": {}})
        for modes in [
            {".": 0o775, "d": 0o700, "d/secret": 0o400, "d/script": 0o755, "d/shared": 0o664,
             "tmp": 0o1777},
            {"d": 0o2775, "d/shared": 0o666, "tmp": 0o750},
        ]:
            for name, mode in modes.items():
                (self.src / name).chmod(mode)
            self.run_sync("src", "dst", umask=0o077)
            self.assertEqual({name: mode_of(self.dst / name) for name in modes}, modes)

    def test_a_destination_that_exists_keeps_its_permissions_and_no_file_gets_set_user(self):
        create(self.src, {"program": b""})
        (self.src / "program").chmod(0o6755)
        self.dst.mkdir()
        self.dst.chmod(0o711)
        self.run_sync("src", "dst")
        self.assertEqual((mode_of(self.dst), mode_of(self.dst / "program")), (0o711, 0o755))

    def test_read_only_folders_are_filled_and_end_read_only(self):
        tree = {f"d{d}": {"inner": {f"f{f}": b"x" for f in range(9)}, "z": b"y"} for d in range(9)}
        create(self.src, tree)
        folders = [".", *tree, *(name + "/inner" for name in tree)]
        for name in folders:
            (self.src / name).chmod(0o555)
        for _ in range(2):
            self.run_sync("src", "dst", **self.unprivileged())
            self.assertEqual(contents(self.dst), tree)
            self.assertEqual({mode_of(self.dst / name) for name in folders}, {0o555})

    def test_holes_stay_holes(self):
        shapes = {"none": [], "first": [0], "last": [32 * MIB - 4], "some": [MIB + 1, 9 * MIB, 20 * MIB]}
        self.src.mkdir()
        for name, offsets in shapes.items():
            with open(self.src / name, "wb") as file:
                file.truncate(32 * MIB)
                for offset in offsets:
                    os.pwrite(file.fileno(), b"data", offset)
        self.run_sync("src", "dst")
        self.assertTrue(contents(self.dst) == contents(self.src))
        for name in shapes:
            self.assertLessEqual((self.dst / name).stat().st_blocks,
                                 (self.src / name).stat().st_blocks + MIB // 512, name)
        self.run_sync("src", "filled", env=spied(no_holes=1))
        self.assertTrue(contents(self.root / "filled") == contents(self.src))

    def test_a_tree_deeper_than_the_longest_path_takes_a_few_steps_for_each_level(self):
        depth = 2500
        # In memory if possible: some disks take a minute to remove so many folders once synced.
        self.root = Path(tempfile.mkdtemp(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None))
        self.src, self.dst = self.root / "src", self.root / "dst"
        self.addCleanup(subprocess.run, ["rm", "-rf", self.root], check=True)

        def descend(root, visit):
            level = os.open(root, os.O_RDONLY)
            for _ in range(depth):
                visit(level)
                below = os.open("d", os.O_RDONLY, dir_fd=level)
                os.close(level)
                level = below
            os.close(level)

        def fill(level):
            os.mkdir("d", dir_fd=level)
            os.mkdir("s", dir_fd=level)
            os.symlink("target", "s/link", dir_fd=level)

        self.src.mkdir()
        descend(self.src, fill)
        for _ in range(2):  # The second time, each link replaces another.
            self.assertLess(sum(call[0] == "open" for call in self.calls_of_sync()), 100 * depth)
        descend(self.dst, lambda level: os.readlink("s/link", dir_fd=level))

    def test_many_files_need_few_descriptors(self):
        tree = {f"d{d}": {f"f{f}": b"x" for f in range(2)} for d in range(150)}
        create(self.src, tree)
        for _ in range(2):  # The second time, they wait for flushes.
            self.run_sync(
                "src", "dst", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (99, 99)))
            self.assertEqual(contents(self.dst), tree)

    def test_the_demo_cancels_one_file_verifies_and_cleans_up(self):
        result = self.run_sync(env={**os.environ, "TMPDIR": str(self.root)})
        self.assertIn("0 failed, 1 cancelled", result.stdout)
        self.assertIn("Verified", result.stdout)
        self.assertEqual(contents(self.root), {})


class Durability(Case):
    NEW = {"large": b"n" * 2 * MIB, **{f"f{i}": b"new" for i in range(200)}}

    def setUp(self):
        super().setUp()
        create(self.src, self.NEW)

    def test_each_file_is_synced_before_it_replaces_another_and_small_ones_in_batches(self):
        create(self.dst, dict.fromkeys(self.NEW, b"old"))
        written, being_flushed, durable, newest_of = set(), set(), set(), {}
        renames = syncs = 0
        for verb, name, thread in self.calls_of_sync():
            if verb == "link":
                written.add(name)
                newest_of[thread] = name
            elif (verb, name) == ("begin", "syncfs"):
                being_flushed = set(written)
            elif verb == "end":
                durable |= being_flushed if name == "syncfs" else {newest_of[thread]}
                syncs += 1
            elif verb == "rename":
                self.assertIn(name, durable)
                renames += 1
        self.assertEqual(renames, len(self.NEW))
        self.assertLess(syncs, renames)
        self.assertTrue(contents(self.dst) == self.NEW)

    def test_files_that_replace_nothing_are_not_waited_for(self):
        self.assertNotIn("begin", {call[0] for call in self.calls_of_sync()})

    def test_a_sync_that_fails_keeps_the_old_file(self):
        old = dict.fromkeys(self.NEW, b"old")
        create(self.dst, old)
        result = self.run_sync("src", "dst", status=1, env=spied(bad_disk=1))
        self.assertEqual({line.split(": ", 2)[2] for line in result.stderr.splitlines()},
                         {"cannot write: Input/output error"})
        self.assertTrue(contents(self.dst) == old)


class Failures(Case):
    def test_bad_arguments_are_refused_and_create_nothing(self):
        create(self.root, {"src": {}, "file": b""})
        for arguments, message in [
            (["src"], "usage"), (["src", "a", "b"], "usage"), (["--nonsense"], "usage"),
            (["src", ""], "empty"), (["missing", "dst"], "cannot read missing"),
            (["file", "dst"], "Not a directory"), (["src", "file"], "in the way"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.run_sync(*arguments, status=2).stderr)
                self.assertEqual(contents(self.root), {"src": {}, "file": b""})

    def test_an_unreadable_file_or_folder_fails_alone(self):
        create(self.src, {"a": b"1", "locked": b"2", "shut": {"x": b"3"}, "z": b"4"})
        (self.src / "locked").chmod(0)
        (self.src / "shut").chmod(0)
        result = self.run_sync("src", "dst", status=1, **self.unprivileged())
        self.assertEqual(sorted(result.stderr.splitlines()), [
            "solo-sync: locked: cannot read: Permission denied",
            "solo-sync: shut: cannot read: Permission denied"])
        self.assertEqual(contents(self.dst), {"a": b"1", "z": b"4"})

    def test_a_write_that_fails_keeps_the_old_file_and_the_others_go_on(self):
        create(self.src, {"a": b"1", "big": bytes(2 * MIB), "z": b"2"})
        create(self.dst, {"big": b"old"})
        result = self.run_sync("src", "dst", status=1, preexec_fn=limit_file_size(MIB))
        self.assertEqual(result.stderr, "solo-sync: big: cannot write: File too large\n")
        self.assertEqual(contents(self.dst), {"a": b"1", "big": b"old", "z": b"2"})

    def test_a_pipe_fails_without_being_opened(self):
        create(self.src, {"z": b"1"})
        os.mkfifo(self.src / "pipe")
        self.assertIn("pipe: not a regular file", self.run_sync("src", "dst", status=1).stderr)
        self.assertEqual(contents(self.dst), {"z": b"1"})

    def test_a_folder_in_the_place_of_a_file_is_kept(self):
        create(self.src, {"a": b"1"})
        create(self.dst, {"a": {"kept": b"2"}})
        self.assertIn("a: cannot write", self.run_sync("src", "dst", status=1).stderr)
        self.assertEqual(contents(self.dst), {"a": {"kept": b"2"}})

    def test_a_closed_output_does_not_stop_the_copy(self):
        tree = {f"{i:0100}": b"x" for i in range(200)}
        create(self.src, tree)
        reader, writer = os.pipe()
        os.close(reader)
        subprocess.run([PROGRAM, self.src, self.dst], stdout=writer, timeout=PATIENCE, check=True)
        os.close(writer)
        self.assertEqual(contents(self.dst), tree)


class SourceIsSafe(Case):
    TREE = {"a": b"A", "b": b"B", "c": b"C", "d": {"x": b"X"}, "e": {"x": b"Y"}}

    def setUp(self):
        super().setUp()
        create(self.src, self.TREE)

    def tearDown(self):
        self.assertEqual(contents(self.src), self.TREE)

    def test_a_destination_in_the_source_is_refused_however_it_is_named(self):
        create(self.root, {"alias": "-> src", "inner": "-> src/d"})
        for source, destination in [
            ("src", "src"), ("src", "./src/"), ("src", "src/d"), ("src", "src/new/deeper"),
            ("src", "alias"), ("alias", "src/new"), ("src", "inner/new"), ("src", "inner/.."),
            ("src", "missing/../inner/new"), (".", "dst"),
        ]:
            with self.subTest(f"{source} to {destination}"):
                self.assertIn("into itself", self.run_sync(source, destination, status=2).stderr)

    def test_a_dangling_link_into_the_source_is_no_destination(self):
        self.dst.symlink_to("src/new")
        self.run_sync("src", "dst", status=2)
        self.run_sync("src", "dst/deeper", status=2)

    def test_links_to_its_files_are_replaced_and_not_written_through(self):
        create(self.dst, {"a": "-> ../src/b", "c": "-> ../src/new"})
        os.link(self.src / "a", self.dst / "b")
        self.run_sync("src", "dst")
        self.assertEqual(contents(self.dst), self.TREE)

    def test_a_link_to_one_of_its_folders_is_not_entered(self):
        create(self.dst, {"d": "-> ../src/e"})
        self.assertIn("link is in the way", self.run_sync("src", "dst", status=1).stderr)
        self.assertEqual(contents(self.dst), {**self.TREE, "d": "-> ../src/e"})

    def test_copying_to_its_parent_does_not_write_back_into_it(self):
        self.TREE = {**self.TREE, "src": {"a": b"other"}}
        create(self.src, self.TREE)
        self.assertIn("inside the source", self.run_sync("src", ".", status=1).stderr)
        self.assertEqual((self.root / "a").read_bytes(), b"A")


class Tracing(Case):
    def test_the_json_has_a_span_for_each_file_with_its_outcome(self):
        create(self.src, {"plain": b"1", 'a "quoted" \udcff name': b"2"})
        os.mkfifo(self.src / "pipe")
        self.run_sync("--trace", "trace.json", self.src, self.dst, status=1)
        events = json.loads((self.root / "trace.json").read_text("utf-8"))["traceEvents"]
        spans = {event["name"]: event["cat"] for event in events if event["ph"] == "X"}
        self.assertEqual(spans["Job(plain)"], "done")
        self.assertEqual(spans['Job(a "quoted" \ufffd name)'], "done")
        self.assertEqual(spans["Job(pipe)"], "failed")
        self.assertEqual(spans["0 of 3 left"], "state")

    def test_a_name_in_html_gets_a_page_in_which_names_stay_text(self):
        create(self.src, {"<img src=x>": b"1"})
        self.run_sync(self.src, self.dst, "--trace=trace.html")
        page = (self.root / "trace.html").read_text("utf-8")
        self.assertIn("<h2>SyncController / transfers</h2>", page)
        self.assertIn(">&#60;img src=x&#62;</div>", page)
        self.assertNotIn("<img", page)

    def test_a_trace_that_cannot_be_written_is_refused_before_the_copy(self):
        create(self.src, {"file": b"1"})
        result = self.run_sync("--trace", "absent/trace.json", self.src, self.dst, status=2)
        self.assertIn("cannot write the trace to absent/trace.json", result.stderr)
        self.run_sync("--trace", ".", self.src, self.dst, status=2)
        self.assertFalse(self.dst.exists())
        self.run_sync(self.src, self.dst, "--trace", status=2)

    def test_arguments_that_are_refused_leave_the_trace_alone(self):
        before = {"src": {}, "precious": b"kept"}
        create(self.root, before)
        for trace in ("precious", "new.json"):
            for arguments in (["src"], ["missing", "dst"], ["src", "src/in"], ["src", "precious"]):
                self.run_sync("--trace", trace, *arguments, status=2)
                self.assertEqual(contents(self.root), before)


class Interrupting(Case):
    def test_a_signal_leaves_no_partial_file(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number):
                process = self.start_endless_copy(stdout=subprocess.PIPE)
                process.send_signal(number)
                output, _ = process.communicate(timeout=PATIENCE)
                self.assertEqual(process.returncode, -number)
                self.assertEqual(output, b"0 copied, 0 failed, 1 cancelled\n")
                self.assertEqual(contents(self.dst), {"huge": b"old"})

    def full_pipe(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
        return reader, writer

    def test_a_signal_works_while_the_output_is_blocked(self):
        create(self.src, {f"{i:0200}": b"x" for i in range(100)})
        os.mkfifo(self.src / "a pipe")
        _, writer = self.full_pipe()
        process = self.start_endless_copy(stdout=writer, stderr=writer)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(PATIENCE), -signal.SIGTERM)
        self.assertEqual((self.dst / "huge").read_bytes(), b"old")

    def test_when_only_blocked_output_is_left_it_waits_for_the_reader_or_a_signal(self):
        tree = {f"{i:0200}": b"x" for i in range(100)}
        create(self.src, tree)
        for is_read in (True, False):
            shutil.rmtree(self.dst, ignore_errors=True)
            reader, writer = self.full_pipe()
            process = self.start([PROGRAM, self.src, self.dst], stdout=writer)
            self.wait_until(lambda: self.dst.exists() and contents(self.dst) == tree)
            output = b""
            while is_read and not output.endswith(b"100 copied, 0 failed, 0 cancelled\n"):
                self.assertTrue(select.select([reader], [], [], PATIENCE)[0])
                output += os.read(reader, MIB)
            if not is_read:
                process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(PATIENCE), 0 if is_read else -signal.SIGINT)

    def test_on_a_terminal_p_pauses_and_resumes_and_ctrl_c_cancels(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        mode = termios.tcgetattr(terminal)
        name = os.ttyname(terminal)
        process = self.start_endless_copy(
            stdin=terminal, stdout=terminal, start_new_session=True,
            preexec_fn=lambda: os.close(os.open(name, os.O_RDWR)))  # Its controlling terminal.

        def press(key, expected):
            os.write(keyboard, key)
            screen = b""
            while expected not in screen:
                self.assertTrue(select.select([keyboard], [], [], PATIENCE)[0], screen)
                screen += os.read(keyboard, 4096)

        press(b"p", b"PAUSED")
        paused_at = self.bytes_written(process)
        press(b"p", b"p pauses")
        self.wait_until(lambda: self.bytes_written(process) > paused_at + 16 * MIB)
        press(b"p", b"PAUSED")
        press(b"\x03", b"1 cancelled")
        self.assertEqual(process.wait(PATIENCE), -signal.SIGINT)
        self.assertEqual(contents(self.dst), {"huge": b"old"})
        self.assertEqual(termios.tcgetattr(terminal), mode)


unittest.main()
