"""Messages over TCP, each after its length as a varint."""

import socket
from contextlib import suppress
from urllib.parse import urlsplit

from google.protobuf.message import DecodeError

from orrery._error import Error
from orrery.v1.protocol_pb2 import ClientMessage, ServerMessage

DEFAULT_PORT = 7400
READ_BYTES = 256 * 1024  # The server's default queue, so one read usually takes all that waits.
MAX_MESSAGE_BYTES = 256 * 1024 * 1024  # A keyframe can be as large as a scene, which has 64 MiB.
MAX_LENGTH_BYTES = 5  # Seven bits each, which is enough for that.


def split_address(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.netloc == address and "@" not in address:
            return parts.hostname, DEFAULT_PORT if parts.port is None else parts.port
    raise ValueError(f"the address must be HOST or HOST:PORT, as in 127.0.0.1:7400: {address!r}")


def frame(message: bytes) -> bytes:
    prefix = bytearray()
    length = len(message)
    while length >= 0x80:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*prefix, length]) + message


def take_frame(buffer: bytearray) -> bytes | None:
    """Removes the first message from `buffer`, if all of it has come."""
    length = 0
    for index, byte in enumerate(buffer[:MAX_LENGTH_BYTES]):
        length |= (byte & 0x7F) << 7 * index
        start = index + 1
        if length > MAX_MESSAGE_BYTES or (byte >= 0x80 and start == MAX_LENGTH_BYTES):
            raise DecodeError("too long a message")
        if byte < 0x80:
            if len(buffer) < start + length:
                return None
            message = bytes(buffer[start : start + length])
            del buffer[: start + length]
            return message
    return None


class Link:
    def __init__(self, address: str, timeout_s: float, connect_s: float | None = None) -> None:
        self.address = address
        self._timeout_s = timeout_s
        self._buffer = bytearray()
        try:
            self._socket = socket.create_connection(split_address(address), connect_s or timeout_s)
        except OSError as error:
            raise Error("unreachable", f"cannot connect to {address}: {error}") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, message: ClientMessage) -> None:
        self._socket.settimeout(self._timeout_s)
        try:
            self._socket.sendall(frame(message.SerializeToString()))
        except ConnectionError:
            pass  # Reading finds that too, and first any goodbye that says why.
        except OSError as error:
            raise self._lost(error) from error

    def receive(self, wait_s: float) -> ServerMessage | None:
        """The next message, or None once no byte has come for `wait_s`."""
        self._socket.settimeout(wait_s)
        try:
            while (message := take_frame(self._buffer)) is None:
                data = self._socket.recv(READ_BYTES)
                if not data:
                    raise self._lost("the server closed it")
                self._buffer += data
            return ServerMessage.FromString(message)
        except (TimeoutError, BlockingIOError):
            return None
        except OSError as error:
            raise self._lost(error) from error
        except DecodeError as error:
            raise Error("protocol", f"{self.address} does not speak Orrery: {error}") from error

    def close(self) -> None:
        self._socket.close()

    def _lost(self, cause: object) -> Error:
        return Error("connection_lost", f"lost the connection to {self.address}: {cause}")
