"""The stated limits on messages, clients and rooms. Those on time are tested on a fake clock."""

import socket
import tempfile
from collections import Counter
from http.client import HTTPConnection
from pathlib import Path

from harness import PATIENCE_S, program, run
from orrery._error import from_server
from orrery._link import Link, frame, split_address

from capped import CappedTest, message

HELLO = message(hello={"version": 1})
UNKNOWN_FIELD = b"\xfa\x7f"


def padded(request, size):
    """`request` in exactly `size` bytes, by a field that the server skips."""
    start = request.SerializeToString() + UNKNOWN_FIELD
    for prefix_size in range(1, 6):
        if len(padding := frame(bytes(size - len(start) - prefix_size))) + len(start) == size:
            return start + padding
    raise AssertionError(f"no padding gives {size} bytes")


def length_prefix(size):
    groups = [size >> shift & 0x7F for shift in range(0, size.bit_length(), 7)]
    return bytes([0x80 | group for group in groups[:-1]] + groups[-1:])


def receive(link):
    answer = link.receive(PATIENCE_S)
    if answer.HasField("goodbye"):
        raise from_server(answer.goodbye.reason)
    return answer


class NodeLimits(CappedTest):
    def link(self, greets=True):
        link = Link(self.address, PATIENCE_S)
        self.stack.callback(link.close)
        if greets:
            link.send(HELLO)
            receive(link)
        return link

    def pipeline(self, link, requests):
        """Returns each one's error, or "". It keeps fewer unanswered than the server queues."""
        errors = []
        for first in range(0, len(requests), 500):
            batch = requests[first : first + 500]
            for sequence, request in enumerate(batch, first + 10):
                request.sequence = sequence
                link.send(request)
            errors += [receive(link).reply.error.message for _ in batch]
        return errors

    def test_each_kind_of_message_is_taken_up_to_its_size(self):
        def send(request, size):
            link = self.link(greets=request is not HELLO)
            # The largest are only announced, and must be refused for that.
            start = length_prefix(size) + request.SerializeToString()
            link._socket.sendall(frame(padded(request, size)) if size <= most else start)
            self.assertFalse(receive(link).reply.HasField("error"))

        self.serve()
        create = message(sequence=1, create_room={"room": "large", "scene": {}})
        for request, most, flag in [
            (HELLO, 4 << 10, "--max-handshake-bytes"),
            (message(sequence=1, ping={}), 64 << 10, "--max-message-bytes"),
            (create, 64 << 20, "--max-scene-bytes"),
        ]:
            self.expect_limit(lambda size, r=request: send(r, size), most, 2**32 - 1, flag)

    def test_a_node_takes_ten_thousand_rooms(self):
        self.serve("--max-command-rate", "1000000", "--max-command-burst", "1000000")
        spare = 10_000 - len(self.admin.list_rooms().rooms)
        creates = [message(create_room={"room": f"r{i}", "scene": {}}) for i in range(12_000)]
        errors = Counter(self.pipeline(self.link(), creates))
        self.assertEqual(errors.pop(""), spare)
        self.assertTrue(all("--max-rooms" in error for error in errors), errors)

    def test_a_burst_of_a_thousand_commands_is_taken_and_the_rest_are_each_refused(self):
        self.serve("--max-command-rate", "1")
        self.admin.request(message(create_room={"room": "r", "scene": {"bodies": []}}))
        link = self.link()
        join = message(join={"room": "r", "role": "ROLE_ADMIN", "snapshot_rate": 0})
        errors = self.pipeline(link, [join] + [message(pause={}) for _ in range(5000)])
        self.assertEqual(errors[:1000], [""] * 1000)
        refusals = [error for error in errors if error]
        self.assertGreater(len(refusals), 4000 - PATIENCE_S)
        self.assertTrue(all("--max-command-rate" in error for error in refusals))

    def test_a_node_takes_its_number_of_connections(self):
        self.serve("--max-connections", "200")
        links = [self.link() for _ in range(199)]
        for _ in range(400):
            with socket.create_connection(split_address(self.address), PATIENCE_S) as refused:
                self.assertIn(b"--max-connections", refused.recv(4096))
        for link in links:
            self.assertEqual(self.pipeline(link, [message(ping={})]), [""])

    def test_a_user_has_64_connections(self):
        with tempfile.TemporaryDirectory() as folder:
            secret = Path(folder, "secret")
            secret.write_text("s" * 64)
            sign = (program("CLI"), "token", "--secret-file", secret, "--user", "ann", "--role")
            admin, player = (run(*sign, role).strip() for role in ("admin", "player"))
            self.serve("--secret-file", secret, token=admin)
        for _ in range(64):
            self.connect(player)
        for _ in range(200):
            self.expect_refusal("--max-user-connections", self.connect, player)

    def test_http_takes_a_target_of_8_kib_and_a_head_of_16(self):
        def status(target_size, header_size):
            connection = HTTPConnection(site, timeout=PATIENCE_S)
            self.addCleanup(connection.close)
            target = "/healthz?".ljust(target_size, "x")
            connection.request("GET", target, headers={"X-Padding": "x" * header_size})
            return connection.getresponse().status

        self.serve()
        site = self.server.stdout.readline().split("/")[2]
        self.assertEqual([status(size, 0) for size in (8192, 8193, 10**6)], [200, 414, 414])
        self.assertEqual([status(9, size) for size in (16_200, 16_384, 10**6)], [200, 431, 431])
