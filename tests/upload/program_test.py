"""Runs solo-upload, whose path is the first argument, against nginx and scripted servers on loopback."""

import filecmp
import http.server
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))
from trees import MIB, PATIENCE, TreeCase, contents, create  # noqa: E402

PROGRAM = sys.argv.pop(1)

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{}}
http {{
  access_log off; client_max_body_size 0;
  client_body_temp_path partial; proxy_temp_path unused; fastcgi_temp_path unused;
  uwsgi_temp_path unused; scgi_temp_path unused;
  server {{
    listen 127.0.0.1:{port}; root .;
    location /dst/ {{ dav_methods PUT MKCOL; }}
    location /dst/forbidden {{ deny all; }}
    location /dst/too-large {{ dav_methods PUT; client_max_body_size 1k; }}
  }}
}}
"""


class Uploading(TreeCase):
    def setUp(self):
        super().setUp()
        create(self.dst, {})
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/dst"
        (self.root / "nginx.conf").write_text(CONFIGURATION.format(port=self.port))

    def start_server(self):
        server = self.start([os.environ["NGINX"], "-p", self.root, "-c", "nginx.conf", "-e", "stderr"])
        self.wait_until(self.is_listening)
        return server

    def is_listening(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def start_upload(self, *options):
        return self.start([PROGRAM, *options, self.src, self.url], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, encoding="utf-8")

    def finish(self, upload, status=0):
        output, errors = upload.communicate(timeout=PATIENCE)
        self.assertEqual(upload.returncode, status, errors)
        return output + errors

    def start_large_upload(self):
        """Returns the server, stopped with a part of the file, and the upload."""
        create(self.src, {"large": os.urandom(MIB) * 192})
        server = self.start_server()
        upload = self.start_upload()
        self.wait_until(lambda: any((self.root / "partial").iterdir()))
        server.send_signal(signal.SIGSTOP)
        self.assertEqual(contents(self.dst), {})
        return server, upload

    def test_every_byte_and_name_arrives_and_again_over_the_first_copy(self):
        tree = {"empty": b"", "a b?c#d%41&+;": b"1", "été 日本": b"2", "empty folder": {},
                "a": {"b": {"c": b"deep"}}, "blocks": os.urandom(3 * MIB + 1)}
        create(self.src, tree)
        self.start_server()
        for self.url in (self.url, self.url + "/"):
            self.assertIn("8 copied, 0 failed", self.finish(self.start_upload()))
            self.assertTrue(contents(self.dst) == tree)

    def test_an_upload_outlives_a_server_that_is_killed_and_restarted(self):
        server, upload = self.start_large_upload()
        server.kill()
        server.wait()
        self.start_server()
        self.assertIn("1 copied, 0 failed", self.finish(upload))
        self.assertTrue(filecmp.cmp(self.src / "large", self.dst / "large", shallow=False))

    def test_ctrl_c_stops_an_upload_that_is_stuck_and_leaves_nothing(self):
        server, upload = self.start_large_upload()
        upload.send_signal(signal.SIGINT)
        self.assertIn("1 cancelled", self.finish(upload, -signal.SIGINT))
        server.send_signal(signal.SIGCONT)
        self.wait_until(lambda: not any((self.root / "partial").iterdir()))
        self.assertEqual(contents(self.dst), {})

    def test_a_refused_file_or_a_link_fails_alone(self):
        create(self.src, {"forbidden": b"1", "link": "-> z", "z": b"2"})
        self.start_server()
        output = self.finish(self.start_upload(), 1)
        self.assertIn("forbidden: the server answered 403", output)
        self.assertIn("link: a link cannot be uploaded", output)
        self.assertEqual(contents(self.dst), {"z": b"2"})

    def test_a_wrong_collection_fails_at_once(self):
        self.url += "/absent"
        self.start_server()
        for tree in ({f"f{i}": b"1" for i in range(50)}, {"a folder": {"x": b"1"}}):
            create(self.src, tree)
            output = self.finish(self.start_upload("--attempts=1000"), 1)
            self.assertIn("there is no collection at " + self.url, output)
            self.assertRegex(output, "0 copied, [1-4] failed")
            self.assertEqual(contents(self.dst), {})

    def create_sparse(self, name):
        create(self.src, {name: b""})
        os.truncate(self.src / name, 1 << 30)

    def test_a_file_that_nginx_finds_too_large_fails_with_that_reason(self):
        self.create_sparse("too-large")
        self.start_server()
        self.assertIn("too-large: the server answered 413", self.finish(self.start_upload(), 1))

    def serve(self, *replies, reads_body=True, hangs_up=True):
        """Gives these replies in turn. Returns a list that gets each request's method and time."""
        requests, is_over = [], threading.Event()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_PUT(self):
                if reads_body:
                    self.rfile.read(int(self.headers["Content-Length"]))
                requests.append((self.command, time.monotonic()))
                heads = replies[min(len(requests), len(replies)) - 1].split("|")
                self.wfile.write("".join(f"HTTP/1.1 {head}\r\n\r\n" for head in heads).encode())
                if not hangs_up:
                    is_over.wait()

            do_PROPFIND = do_HEAD = do_PUT

        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.shutdown)
        self.addCleanup(is_over.set)
        self.url = f"http://127.0.0.1:{server.server_port}/dst"
        return requests

    def test_interim_replies_are_passed_over(self):
        create(self.src, {"a": b"1"})
        interim = "100 Continue|102 Processing|103 Early Hints\r\nLink: </x>|"
        requests = self.serve(interim + "201 Created", interim + "403 Forbidden")
        self.assertIn("1 copied", self.finish(self.start_upload()))
        self.assertIn("a: the server answered 403", self.finish(self.start_upload(), 1))
        self.assertEqual(len(requests), 2)

    def test_an_early_reply_is_heard_whether_the_server_hangs_up_or_stops_reading(self):
        self.create_sparse("a")
        for hangs_up in (True, False):
            requests = self.serve("413 Too Large", reads_body=False, hangs_up=hangs_up)
            output = self.finish(self.start_upload("--timeout=1000000"), 1)
            self.assertIn("a: the server answered 413", output)
            self.assertEqual(len(requests), 1)
        self.serve("201 Created", reads_body=False)
        self.assertIn("before it had the whole file", self.finish(self.start_upload(), 1))

    def test_retry_after_is_heeded_in_seconds_or_as_a_date(self):
        create(self.src, {"a": b"1"})
        requests = self.serve(
            "429 Slow Down\r\nRetry-After: 1",
            "503 Busy\r\nDate: Sat, 01 Jan 2000 23:59:59 GMT\r\nRetry-After: Sun, 02 Jan 2000 00:00:00 GMT",
            "503 Busy\r\nRetry-After: soon", "201 Created")
        self.assertIn("1 copied", self.finish(self.start_upload()))
        times = [at for _, at in requests]
        self.assertEqual(len(times), 4)
        self.assertGreaterEqual(min(times[1] - times[0], times[2] - times[1]), 1)

    def test_what_can_never_succeed_or_not_soon_is_tried_once(self):
        create(self.src, {"a": b"1"})
        for reply in ("501 Not Implemented", "505 No", "101 Switching Protocols",
                      "503 Busy\r\nRetry-After: 601", "503 Busy\r\nRetry-After: " + "9" * 30):
            requests = self.serve(reply)
            self.assertIn("the server answered " + reply[:3], self.finish(self.start_upload(), 1))
            self.assertEqual(len(requests), 1)

    def test_a_conflict_is_tried_again_only_if_the_collection_exists(self):
        create(self.src, {"a": b"1"})
        requests = self.serve("409 Conflict", "207 Multi-Status", "409 Conflict", "201 Created")
        self.finish(self.start_upload())
        self.assertEqual([method for method, _ in requests], ["PUT", "PROPFIND", "PUT", "PUT"])
        requests = self.serve("409 Conflict", "404 Not Found")
        self.assertIn("there is no collection", self.finish(self.start_upload(), 1))
        self.assertEqual(len(requests), 2)

    def test_a_silent_server_times_out_on_each_attempt(self):
        create(self.src, {"a": b"1"})
        with socket.create_server(("127.0.0.1", self.port)) as server:
            output = self.finish(self.start_upload("--timeout=200", "--attempts=2"), 1)
            self.assertIn("a: the server took too long", output)
            self.assertEqual(len(self.accept_all(server)), 2)

    def test_four_run_at_a_time(self):
        create(self.src, {str(i): b"1" for i in range(9)})
        with socket.create_server(("127.0.0.1", self.port)) as server:
            upload = self.start_upload()
            clients = []
            self.wait_until(lambda: clients.extend(self.accept_all(server)) or len(clients) >= 4)
            upload.send_signal(signal.SIGINT)
            self.assertIn("9 cancelled", self.finish(upload, -signal.SIGINT))
            self.assertEqual(len(clients + self.accept_all(server)), 4)

    def accept_all(self, server):
        server.setblocking(False)
        clients = []
        while True:
            try:
                clients.append(self.enterContext(server.accept()[0]))
            except BlockingIOError:
                return clients

    def test_bad_arguments_are_refused(self):
        create(self.src, {})
        self.assertIn("positive", self.finish(self.start_upload("--timeout=soon"), 2))
        for self.url in ("ftp://127.0.0.1/x", "http:///x", "not a url"):
            self.assertIn("is not http://", self.finish(self.start_upload(), 2))


unittest.main()
