"""A server whose memory and processor time the kernel caps, with a room that must go on."""

import resource
import unittest
from contextlib import ExitStack
from pathlib import Path

import orrery
from google.protobuf.json_format import ParseDict
from harness import PATIENCE_S, running, until
from orrery.v1.protocol_pb2 import ClientMessage

MEMORY_CAP_BYTES = 2 << 30
PROCESSOR_CAP_S = 60
BALL = {"shapes": [{"sphere": {"radius": 0.5}}]}
DRIFTING = {"gravity": [0, 0, 0], "bodies": [BALL | {"velocity": [1, 0, 0]}]}


def message(**fields):
    return ParseDict(fields, ClientMessage())


class CappedTest(unittest.TestCase):
    def serve(self, *flags, token=None):
        """Each test ends by proving that another room still runs, and that the server stops."""
        self.stack = ExitStack()
        self.addCleanup(self.stack.close)
        self.server, self.address = self.stack.enter_context(running("--threads", "1", *flags))
        self.token = token
        resource.prlimit(self.server.pid, resource.RLIMIT_DATA, (MEMORY_CAP_BYTES,) * 2)
        resource.prlimit(self.server.pid, resource.RLIMIT_CPU, (PROCESSOR_CAP_S,) * 2)
        self.admin = self.connect()
        self.admin.request(message(create_room={"room": "bystander", "scene": DRIFTING}))
        self.stack.callback(self.expect_bystander_to_run)

    def connect(self, token=None):
        client = orrery.connect(self.address, token=token or self.token, timeout_s=PATIENCE_S)
        self.stack.callback(client.close)
        return client

    def expect_bystander_to_run(self):
        room = self.admin.join("bystander", role="spectator", snapshot_rate=60)
        start = room.tick
        until(room, lambda _: room.tick > start + 2)
        self.assertAlmostEqual(room.bodies[1].position[0], room.tick / 60, delta=0.01)
        room.leave()

    def expect_refusal(self, words, attempt, *arguments):
        with self.assertRaises(orrery.Error) as raised:
            attempt(*arguments)
        self.assertIn(words, raised.exception.message)

    def expect_limit(self, attempt, most, far_over, words):
        """`attempt(amount)` must pass at the limit, also after it was refused beyond it."""
        for amount in (most + 1, far_over):
            self.expect_refusal(words, attempt, amount)
        attempt(most)

    def memory_bytes(self, field):
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024
