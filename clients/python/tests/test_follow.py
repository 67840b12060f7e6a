"""Following a cluster's redirects and a room that moves, among nodes that the test plays."""

import socket
import unittest
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar
from unittest import mock

from google.protobuf import text_format
from harness import PATIENCE_S

import orrery
from orrery._link import frame, take_frame
from orrery.v1 import game_pb2, snapshot_pb2
from orrery.v1.interest_pb2 import Interest
from orrery.v1.protocol_pb2 import ClientMessage, Drain, ServerMessage
from orrery.v1.scene_pb2 import Command

UNAVAILABLE = "code: ERROR_CODE_UNAVAILABLE message: 'between nodes'"
CRATE = "added_bodies { id: 1 body { name: 'crate' } }"

Result = TypeVar("Result")


class Clock:
    """Stands in for the `time` module, so that waits take none."""

    def __init__(self) -> None:
        self.waits_s: list[float] = []

    def monotonic(self) -> float:
        return sum(self.waits_s)

    def sleep(self, wait_s: float) -> None:
        self.waits_s.append(wait_s)


class Peer:
    """One connection. Messages are written in protobuf's text format."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._buffer = bytearray()
        self.hello = self.take("hello").hello

    def take(self, kind: str) -> ClientMessage:
        while True:
            while (data := take_frame(self._buffer)) is None:
                more = self._connection.recv(4096)
                assert more, f"the client hung up before its {kind}"
                self._buffer += more
            message = ClientMessage.FromString(data)
            if not message.HasField("acknowledge"):
                assert message.WhichOneof("request") == kind, message
                return message

    def say(self, text: str) -> None:
        message = text_format.Parse(text, ServerMessage())
        self._connection.sendall(frame(message.SerializeToString()))

    def answer(self, kind: str, result: str = "") -> ClientMessage:
        message = self.take(kind)
        self.say(f"reply {{ sequence: {message.sequence} {result} }}")
        return message

    def refuse_join(self, error: str) -> ClientMessage:
        return self.answer("join", f"error {{ {error} }}")

    def admit(self, node: str, roster: str = "", keyframe: str = "") -> ClientMessage:
        room = f"room {{ name: 'yard' node: '{node}' }}"
        join = self.answer("join", f"joined {{ {room} snapshot_rate: 30 seat: 'key' {roster} }}")
        self.say(f"snapshot {{ keyframe: true {CRATE} {keyframe} }}")
        return join

    def goodbye(self, reason: str) -> None:
        self.say(f"goodbye {{ reason {{ {reason} }} }}")


class Node:
    """It refuses connections until it listens."""

    def __init__(self, test: unittest.TestCase) -> None:
        self._test = test
        self.listener = socket.socket()
        test.addCleanup(self.listener.close)
        self.listener.settimeout(PATIENCE_S)
        self.listener.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.moved = f"code: ERROR_CODE_MOVED redirect {{ address: '{self.address}' }}"

    def accept(self) -> Peer:
        connection = self.listener.accept()[0]
        self._test.addCleanup(connection.close)
        connection.settimeout(PATIENCE_S)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        peer = Peer(connection)
        peer.say("welcome { version: 1 user: 'guest-4' }")
        return peer


class Following(unittest.TestCase):
    """The client, which first connects to node `a`, blocks on a thread of its own."""

    def setUp(self) -> None:
        self.clock = Clock()
        for name, value in {"time": self.clock, "HANDSHAKE_S": PATIENCE_S}.items():
            patch = mock.patch(f"orrery._search.{name}", value)
            patch.start()
            self.addCleanup(patch.stop)
        self.thread = ThreadPoolExecutor(1)
        self.addCleanup(lambda: self.client.close())
        self.addCleanup(self.thread.shutdown)
        self.a, self.b, self.dead = Node(self), Node(self), Node(self)
        self.a.listener.listen()
        self.b.listener.listen()
        address = self.a.address
        connecting = self.start(lambda: orrery.connect(address, token="t", timeout_s=PATIENCE_S))
        self.first = self.a.accept()
        self.client = connecting.result()

    def start(self, call: Callable[[], Result]) -> Future[Result]:
        return self.thread.submit(call)

    def enter(self, roster: str = "", keyframe: str = "") -> orrery.Room:
        joining = self.start(lambda: self.client.join(template="yard"))
        self.first.admit("a", roster, keyframe)
        return joining.result()

    def test_a_join_is_sent_on_as_it_was_by_the_same_user(self) -> None:
        joining = self.start(lambda: self.client.join(template="yard"))
        asked = self.first.refuse_join(self.b.moved)
        second = self.b.accept()
        again = second.admit("b")
        self.assertEqual((again.join, again.sequence), (asked.join, asked.sequence + 1))
        self.assertEqual((second.hello.token, second.hello.user), ("t", "guest-4"))
        self.assertEqual((joining.result().info.node, self.clock.waits_s), ("b", []))

    def test_a_dead_owner_and_a_ninth_hop_lead_back_to_the_first_address(self) -> None:
        joining = self.start(lambda: self.client.join("yard"))
        self.first.refuse_join(self.dead.moved)
        self.a.accept().refuse_join(self.b.moved)
        for _ in range(8):
            self.b.accept().refuse_join(self.b.moved)
        self.a.accept().admit("a")
        self.assertEqual((joining.result().info.node, len(self.clock.waits_s)), ("a", 2))

    def test_an_owner_that_hangs_leads_back_to_the_first_address(self) -> None:
        def restore_patience(_: float) -> None:
            patch.stop()

        patch = mock.patch("orrery._search.HANDSHAKE_S", 0.01)
        patch.start()
        with mock.patch.object(self.clock, "sleep", restore_patience):
            joining = self.start(lambda: self.client.join("yard"))
            self.first.refuse_join(self.b.moved)
            self.a.accept().admit("a")
        self.assertEqual(joining.result().info.node, "a")

    def test_an_unavailable_room_is_asked_for_during_ten_seconds(self) -> None:
        joining = self.start(lambda: self.client.join("yard"))
        peer = self.first
        while True:
            join = peer.take("join")
            is_last = self.clock.monotonic() >= 10
            peer.say(f"reply {{ sequence: {join.sequence} error {{ {UNAVAILABLE} }} }}")
            if is_last:
                break
            peer = self.a.accept()
        with self.assertRaisesRegex(orrery.Error, r"^between nodes \(unavailable\)"):
            joining.result()
        self.assertLessEqual(max(self.clock.waits_s), 0.5)

    def test_a_redirect_with_no_tcp_address_is_the_joins_error(self) -> None:
        joining = self.start(lambda: self.client.join("yard"))
        self.first.refuse_join("code: ERROR_CODE_MOVED redirect { url: '/b/ws' }")
        with self.assertRaisesRegex(orrery.Error, r"no TCP address \(moved\)"):
            joining.result()

    def test_a_move_keeps_the_seat_the_interest_the_bodies_and_the_command(self) -> None:
        room = self.enter()
        crate = room.body("crate")
        self.start(lambda: self.client.request(ClientMessage(set_interest=Interest(radius=4))))
        self.first.answer("set_interest")
        commanding = self.start(lambda: room.command(Command(tick=9)))
        command = self.first.take("command")
        self.first.goodbye(self.b.moved)
        second = self.b.accept()
        rejoin = second.admit("b")
        self.assertEqual(second.answer("command", "id: 7"), command)
        join = rejoin.join
        self.assertEqual((rejoin.sequence, join.room, join.template), (1, "yard", ""))
        self.assertEqual((join.seat, join.interest.radius), ("key", 4))
        self.assertEqual((commanding.result().id, room.info.node, self.clock.waits_s), (7, "b", []))
        self.assertIs(room.body("crate"), crate)

    def test_only_what_changed_during_a_move_is_news(self) -> None:
        def touching(*shapes: int) -> str:
            began = "kind: EVENT_KIND_CONTACT_BEGAN shape_a: 1"
            return " ".join(f"touching {{ {began} shape_b: {shape} }}" for shape in shapes)

        room = self.enter("roster { user: 'ann' } roster { user: 'bob' }", touching(2, 3))
        self.assertEqual(len(next(room.updates()).events), 2)
        pausing = self.start(room.pause)
        self.first.goodbye("code: ERROR_CODE_MOVED")
        self.a.accept().refuse_join(UNAVAILABLE)
        last = self.a.accept()
        last.admit("c", "roster { user: 'ann' } roster { user: 'cy' }", touching(3, 4))
        last.answer("pause")
        pausing.result()
        update = next(room.updates())
        self.assertEqual(
            [(event.kind, event.shape_b) for event in update.events],
            [
                (snapshot_pb2.EVENT_KIND_CONTACT_ENDED, 2),
                (snapshot_pb2.EVENT_KIND_CONTACT_BEGAN, 4),
            ],
        )
        self.assertEqual(
            [(event.change, event.user) for event in update.roster],
            [(game_pb2.ROSTER_CHANGE_LEFT, "bob"), (game_pb2.ROSTER_CHANGE_JOINED, "cy")],
        )

    def test_a_seat_that_the_next_node_lacks_ends_the_room(self) -> None:
        room = self.enter()
        reading = self.start(lambda: list(room.updates()))
        self.first.goodbye(self.b.moved)
        self.b.accept().refuse_join("code: ERROR_CODE_SEAT_LOST")
        with self.assertRaisesRegex(orrery.Error, r"\(seat_lost\)"):
            reading.result()

    def test_a_drain_does_not_follow_the_room_to_the_next_node(self) -> None:
        room = self.enter()
        draining = self.start(lambda: self.client.request(ClientMessage(drain=Drain())))
        self.first.take("drain")
        self.first.goodbye(self.b.moved)
        second = self.b.accept()
        second.admit("b")
        with self.assertRaisesRegex(orrery.Error, r"\(connection_lost\)"):
            draining.result()
        pausing = self.start(room.pause)
        second.answer("pause")
        pausing.result()
