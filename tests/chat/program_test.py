"""solo-chat with real clients on the loopback address. The program is the first argument."""

import asyncio
import signal
import socket
import struct
import subprocess
import sys
import time
import unittest

import websockets

PROGRAM = sys.argv.pop(1)
PATIENCE = 60


def soon(awaitable):
    return asyncio.wait_for(awaitable, PATIENCE)


def reset(transport):
    linger = struct.pack("ii", 1, 0)
    transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    transport.abort()


class Chat(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)
        self.server = None
        self.clients = []

    async def asyncTearDown(self):
        for client in self.clients:
            client.transport.abort()
        if self.server:
            await self.stop()

    async def start(self, **options):
        arguments = [f"--{name}={value}" for name, value in {"port": 0, **options}.items()]
        self.server = await asyncio.create_subprocess_exec(
            PROGRAM, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.address = (await soon(self.server.stdout.readline())).decode().split()[-1]
        self.port = int(self.address.rpartition(":")[2])

    async def stop(self):
        """Every test ends with a clean exit, and with nothing reported."""
        server, self.server = self.server, None
        try:
            server.send_signal(signal.SIGTERM)
            _, errors = await soon(server.communicate())
        finally:
            if server.returncode is None:
                server.kill()
        self.assertEqual((server.returncode, errors.decode()), (0, ""))

    async def join(self, room, **options):
        """Returns once the server has seated the client, which a pong proves."""
        connection = socket.create_connection(("127.0.0.1", self.port))
        client = await websockets.connect(
            f"{self.address}/{room}", sock=connection, open_timeout=PATIENCE, ping_interval=None,
            **{"max_queue": None, **options})
        self.clients.append(client)
        await soon(await client.ping())
        return client

    async def test_a_room_hears_its_members_in_order_on_both_threads(self):
        # Each thread has half of the places, so three members cannot all be on one.
        await self.start(connections=4, rate=100000)
        members = [await self.join("room") for _ in range(3)]
        outsider = await self.join("other")
        said = [[f"{who} ü {i}" for i in range(300)] for who in range(3)]
        for member, texts in zip(members, said):
            for text in texts:
                await member.send(text)
        for member in members:
            heard = [await soon(member.recv()) for _ in range(900)]
            self.assertEqual(sorted(heard, key=lambda text: text[0]), sum(said, []))
        await outsider.send("alone")
        self.assertEqual(await soon(outsider.recv()), "alone")

    async def test_a_client_past_the_cap_waits_for_a_place(self):
        await self.start(connections=2)
        first, _ = await self.join("room"), await self.join("room")
        third = asyncio.create_task(self.join("room"))
        await asyncio.sleep(0.2)
        self.assertFalse(third.done())
        await first.close()
        await soon(third)

    async def test_resets_and_garbage_cost_no_place_and_disturb_nobody(self):
        await self.start(connections=3, rate=100000)
        witness = await self.join("quiet")
        for _ in range(10):
            for start in (b"", b"GET /room HT", b"GET / HTTP/1.1\r\n\r\n", b"\x00\xff\r\n\r\n"):
                _, writer = await asyncio.open_connection("127.0.0.1", self.port)
                writer.write(start)
                reset(writer.transport)
            client = await self.join("room")
            for _ in range(20):
                await client.send("x" * 1000)
            client.transport.write(b"\x81\xfe\x01")  # The start of a frame.
            reset(client.transport)
        await self.join("room"), await self.join("room")
        await witness.send("still here")
        self.assertEqual(await soon(witness.recv()), "still here")

    async def test_a_message_may_have_4096_bytes(self):
        await self.start()
        client = await self.join("room")
        await client.send("x" * 4096)
        self.assertEqual(await soon(client.recv()), "x" * 4096)
        await client.send("x" * 4097)
        await soon(client.wait_closed())
        self.assertEqual(client.close_code, 1009)

    async def test_a_slow_reader_is_dropped_and_holds_nobody_up(self):
        await self.start(connections=2, rate=100000)
        speaker, slow = await self.join("room"), await self.join("room")
        slow.transport.pause_reading()
        successor = asyncio.create_task(self.join("other"))
        for _ in range(500):
            if successor.done():
                break
            for _ in range(50):
                await speaker.send("x" * 4096)
            for _ in range(50):
                await soon(speaker.recv())
        self.assertTrue(successor.done())

    async def test_the_rate_limit_delays_messages_and_loses_none(self):
        await self.start(rate=20)
        client = await self.join("room")
        start = time.monotonic()
        for i in range(30):
            await client.send(str(i))
        self.assertEqual([int(await soon(client.recv())) for _ in range(30)], list(range(30)))
        self.assertGreater(time.monotonic() - start, 0.45)

    async def test_heartbeats_keep_a_quiet_client_and_drop_a_dead_one(self):
        await self.start(connections=2, heartbeat=600)
        quiet, dead = await self.join("room"), await self.join("room")
        dead.transport.pause_reading()
        await self.join("room")  # It gets the dead one's place.
        await asyncio.sleep(0.3)
        await quiet.send("alive")
        self.assertEqual(await soon(quiet.recv()), "alive")

    async def test_a_client_that_never_shakes_hands_is_dropped(self):
        await self.start(heartbeat=50)
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.assertEqual(await soon(reader.read()), b"")
        writer.close()

    async def test_sigterm_says_goodbye_and_does_not_wait_out_the_deadline(self):
        await self.start(connections=4, grace=3600000)
        members = [await self.join("room") for _ in range(4)]
        await self.stop()
        for member in members:
            await soon(member.wait_closed())
            self.assertEqual(member.close_code, 1001)

    async def test_sigterm_gives_up_on_a_deaf_client_at_the_deadline(self):
        await self.start(grace=200, heartbeat=3600000)
        (await self.join("room")).transport.pause_reading()
        start = time.monotonic()
        await self.stop()
        self.assertGreater(time.monotonic() - start, 0.2)

    def test_bad_arguments_are_refused(self):
        for arguments in (["--port=70000"], ["--rate=0"], ["--grace=soon"], ["--what"], ["extra"]):
            result = subprocess.run([PROGRAM, *arguments], capture_output=True, timeout=PATIENCE)
            self.assertEqual((result.returncode, result.stdout), (2, b""), arguments)
            self.assertTrue(result.stderr)


unittest.main()
