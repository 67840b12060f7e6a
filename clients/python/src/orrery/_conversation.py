"""Requests and their replies, and keeping the connection alive."""

from collections.abc import Callable

from orrery._error import Error, from_server
from orrery._link import Link
from orrery.v1.protocol_pb2 import ClientMessage, Ping, Reply, ServerMessage


class Conversation:
    def __init__(self, address: str, timeout_s: float) -> None:
        self.listener: Callable[[ServerMessage], None] | None = None
        """Is shown every message that is read, but for a goodbye."""
        self.ending: Error | None = None
        self._link = Link(address, timeout_s)
        self._timeout_s = timeout_s
        self._sequence = 0

    def request(self, message: ClientMessage) -> Reply:
        sequence = self._ask(message)
        while (reply := self.wait().reply).sequence != sequence:
            pass
        if reply.HasField("error"):
            raise from_server(reply.error)
        return reply

    def send(self, message: ClientMessage) -> None:
        if self.ending:
            raise self.ending
        try:
            self._link.send(message)
        except Error as error:
            raise self.end(error) from error.__cause__

    def wait(self) -> ServerMessage:
        """The next message. A quiet server, as when a room is paused, must answer a ping."""
        message = self.read(self._timeout_s / 2)
        if message is None:
            self._ask(ClientMessage(ping=Ping()))
            message = self.read(self._timeout_s / 2)
        if message is None:
            silence = f"{self._link.address} has sent nothing for {self._timeout_s:g} s"
            raise self.end(Error("connection_lost", silence))
        return message

    def read(self, wait_s: float) -> ServerMessage | None:
        if self.ending:
            raise self.ending
        try:
            message = self._link.receive(wait_s)
        except Error as error:
            raise self.end(error) from error.__cause__
        if message is None:
            return None
        if message.HasField("goodbye"):
            raise self.end(from_server(message.goodbye.reason))
        if message.HasField("probe"):
            self._ask(ClientMessage(ping=Ping()))
        if self.listener:
            self.listener(message)
        return message

    def end(self, cause: Error) -> Error:
        self.ending = self.ending or cause
        self._link.close()
        return self.ending

    def _ask(self, message: ClientMessage) -> int:
        self._sequence += 1
        numbered = ClientMessage()
        numbered.CopyFrom(message)
        numbered.sequence = self._sequence
        self.send(numbered)
        return self._sequence
