"""Framing, addresses, and peers that are not a healthy server."""

import random
import socket
import threading
import unittest

import orrery
from orrery._link import frame, split_address, take_frame
from orrery.v1.protocol_pb2 import ClientMessage, Hello, ServerMessage, Welcome

WELCOME = frame(ServerMessage(welcome=Welcome(version=1, user="ann")).SerializeToString())


class Framing(unittest.TestCase):
    def test_a_hello_has_the_bytes_that_the_protocol_page_shows(self) -> None:
        hello = ClientMessage(hello=Hello(version=1)).SerializeToString()
        self.assertEqual(frame(hello).hex(" "), "04 12 02 08 01")

    def test_a_length_is_a_varint(self) -> None:
        for length, prefix in {
            0: "00",
            127: "7f",
            128: "8001",
            150: "9601",
            16384: "808001",
        }.items():
            self.assertEqual(frame(bytes(length)), bytes.fromhex(prefix) + bytes(length))

    def test_messages_come_out_whole_however_the_stream_is_cut(self) -> None:
        dice = random.Random(1)
        sent = [dice.randbytes(dice.choice([0, 1, 127, 128, 300, 16384])) for _ in range(100)]
        stream, buffer, received = b"".join(map(frame, sent)), bytearray(), []
        while stream:
            cut = dice.choice([1, 1, 2, 100, 2000])
            buffer += stream[:cut]
            stream = stream[cut:]
            while (message := take_frame(buffer)) is not None:
                received.append(message)
        self.assertEqual((received, buffer), (sent, b""))


class Addresses(unittest.TestCase):
    def test_a_port_is_optional_and_ipv6_goes_in_brackets(self) -> None:
        self.assertEqual(split_address("localhost"), ("localhost", 7400))
        self.assertEqual(split_address("[::1]:9"), ("::1", 9))

    def test_anything_else_is_refused_with_the_right_form(self) -> None:
        for address in [
            "",
            ":1",
            "a:b",
            "a:65536",
            "http://a:7401/",
            "a/b",
            "ann@a",
            "::1",
            "[::1",
        ]:
            with self.subTest(address), self.assertRaisesRegex(ValueError, "HOST:PORT"):
                split_address(address)


class Peers(unittest.TestCase):
    def peer(self, says: bytes, *, hangs_up: bool = True) -> str:
        listener = socket.create_server(("127.0.0.1", 0))

        def serve() -> None:
            with listener, listener.accept()[0] as connection:
                connection.sendall(says)
                if hangs_up:
                    connection.shutdown(socket.SHUT_WR)
                while connection.recv(4096):
                    pass

        threading.Thread(target=serve, daemon=True).start()
        return f"127.0.0.1:{listener.getsockname()[1]}"

    def test_a_port_on_which_nothing_listens_is_unreachable(self) -> None:
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{unused.getsockname()[1]}"
            with self.assertRaisesRegex(orrery.Error, rf"{address}.*\(unreachable\)"):
                orrery.connect(address)

    def test_bytes_that_are_no_welcome_are_a_protocol_error(self) -> None:
        for says in [frame(b"\x0a\x7f"), frame(b""), b"\x80" * 5, b"\xff\xff\xff\xff\x07"]:
            with self.subTest(says), self.assertRaisesRegex(orrery.Error, r"\(protocol\)"):
                orrery.connect(self.peer(says))

    def test_a_message_that_is_cut_off_loses_the_connection(self) -> None:
        client = orrery.connect(self.peer(WELCOME + b"\x09\x12"))
        with self.assertRaisesRegex(orrery.Error, r"closed it \(connection_lost\)"):
            client.list_rooms()

    def test_silence_loses_the_connection(self) -> None:
        client = orrery.connect(self.peer(WELCOME, hangs_up=False))
        client._conversation._timeout_s = 0.02
        with self.assertRaisesRegex(orrery.Error, r"sent nothing.*\(connection_lost\)"):
            client.list_rooms()

    def test_a_newer_kind_of_message_is_skipped_and_a_newer_code_is_unknown(self) -> None:
        field_99 = bytes.fromhex("9a06 00")
        goodbye_with_code_127 = bytes.fromhex("3208 0a06 087f 1202") + b"no"
        client = orrery.connect(self.peer(WELCOME + frame(field_99) + frame(goodbye_with_code_127)))
        with self.assertRaisesRegex(orrery.Error, r"^no \(unknown\)$"):
            client.list_rooms()
