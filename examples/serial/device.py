#!/usr/bin/env python3
"""A simulated stage on a pseudo-terminal. usage: device.py PATH, where it puts a link to that."""

import os
import select
import sys
import threading
import time
import tty


class Device:
    """Plugged in from its construction until `unplug`."""

    SPEED = 500  # steps a second
    LIMIT = 1_000_000

    def __init__(self, path):
        self.path = path
        self.commands = []
        self.is_mute = False
        self._origin = self._target = 0
        self._since = time.monotonic()
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.symlink(os.ttyname(self._slave), path)
        self._is_unplugged = threading.Event()
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def unplug(self):
        if self._is_unplugged.is_set():
            return
        self._is_unplugged.set()
        self._thread.join()
        os.unlink(self.path)
        os.close(self._master)
        os.close(self._slave)

    def say(self, text):
        os.write(self._master, text.encode())

    def position(self):
        reach = int((time.monotonic() - self._since) * self.SPEED)
        return self._origin + max(-reach, min(reach, self._target - self._origin))

    def is_moving(self):
        return self.position() != self._target

    def _head_for(self, target):
        self._origin, self._since = self.position(), time.monotonic()
        self._target = self._origin if target is None else target

    def _obey(self, words):
        match words:
            case ["POS"]:
                return f"OK {self.position()}"
            case ["STOP"]:
                self._head_for(None)
            case ["MOVE", target] if target.isdecimal() and int(target) <= self.LIMIT:
                self._head_for(int(target))
            case ["MOVE", _]:
                return "ERR out of range"
            case _:
                return "ERR unknown command"
        return "OK"

    def _serve(self):
        unread = b""
        while not self._is_unplugged.is_set():
            if not select.select([self._master], [], [], 0.02)[0]:
                continue
            *lines, unread = (unread + os.read(self._master, 4096)).split(b"\n")
            for line in filter(bytes.strip, lines):
                tag, *words = line.decode(errors="replace").split()
                self.commands.append(" ".join(words))
                if not self.is_mute:
                    self.say(f"{tag} {self._obey(words)}\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    device = Device(sys.argv[1])
    try:
        threading.Event().wait()
    except KeyboardInterrupt:
        device.unplug()
