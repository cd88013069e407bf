"""solo-serial with the simulated device on a pseudo-terminal. The program is the first argument."""

import pathlib
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[2] / "examples" / "serial"))
from device import Device

PROGRAM = sys.argv.pop(1)
PATIENCE = 60


class Serial(unittest.TestCase):
    def setUp(self):
        self.path = self.enterContext(tempfile.TemporaryDirectory()) + "/stage"
        self.program = self.enterContext(subprocess.Popen(
            [PROGRAM, self.path], text=True, bufsize=1,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.lines = queue.Queue()
        reader = threading.Thread(target=lambda: list(map(self.lines.put, self.program.stdout)))
        reader.start()
        self.addCleanup(reader.join)
        self.addCleanup(self.program.kill)
        self.expect("offline (open: No such file")
        self.plug_in()

    def tearDown(self):
        self.program.stdin.close()
        self.assertEqual((self.program.wait(PATIENCE), self.program.stderr.read()), (0, ""))
        self.assertFalse(self.device.is_moving())

    def plug_in(self):
        self.device = Device(self.path)
        self.addCleanup(self.device.unplug)
        self.expect("online")

    def expect(self, start):
        deadline = time.monotonic() + PATIENCE
        while not self.lines.get(timeout=max(0, deadline - time.monotonic())).startswith(start):
            pass

    def do(self, command, expected):
        print(command, file=self.program.stdin)
        self.expect(expected)

    def test_it_moves_and_polls(self):
        self.do("move 50", "move 50: Done")
        self.expect("online at 50")
        self.do("move -1", "move -1: Failed(out of range)")
        self.do("move 5 metres", "the commands are")

    def test_an_emergency_stop_holds_until_resume(self):
        self.do("move 1000000", "move 1000000: Done")
        self.do("move 999999\n" * 30 + "stop", "stop: Done")
        self.assertFalse(self.device.is_moving())
        self.do("move 7", "move 7: Cancelled(rules")
        self.do("resume\nmove 8", "move 8: Done")
        self.assertNotIn("MOVE 7", self.device.commands)

    def test_it_reconnects_after_the_cable_is_pulled(self):
        self.device.unplug()
        self.expect("offline")
        self.plug_in()
        self.assertEqual(self.device.commands[0], "STOP")
        self.do("move 5", "move 5: Done")

    def test_it_recovers_from_silence_and_from_noise(self):
        self.device.is_mute = True
        self.expect("offline (the device does not answer)")
        self.device.is_mute = False
        self.expect("online")
        self.device.say("1 ERR stale\n" + "x" * 1000 + "\n")
        self.expect("offline")
        self.expect("online")
        self.do("move 5", "move 5: Done")

    def test_a_signal_stops_the_motor_before_the_program_ends(self):
        self.do("move 1000000", "move 1000000: Done")
        self.program.send_signal(signal.SIGTERM)
        self.program.wait(PATIENCE)


unittest.main()
