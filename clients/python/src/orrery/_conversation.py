"""Requests and their replies, keeping the connection alive, and following a room that moves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from orrery._error import Error, from_server
from orrery._link import Link
from orrery._search import Search, greet, is_worth_a_search, no_welcome
from orrery.v1.protocol_pb2 import (
    ERROR_CODE_MOVED,
    Acknowledge,
    ClientMessage,
    Hello,
    Ping,
    Reply,
    RoomClosed,
    ServerMessage,
)


class Conversation:
    def __init__(self, address: str, hello: Hello, timeout_s: float) -> None:
        self.listener: Callable[[ServerMessage], None] | None = None
        """Is shown every message that is read, but for a goodbye."""
        self.ending: Error | None = None
        self._hello = hello
        self._timeout_s = timeout_s
        self._sequence = 0
        self._first_address = address
        self._unanswered: ClientMessage | None = None
        self._rejoin: ClientMessage | None = None
        self._link = Link(address, timeout_s)
        try:
            welcome = greet(self._link, hello, timeout_s)
        except Error as error:
            raise self.end(error) from error.__cause__
        if welcome is None:
            raise self.end(no_welcome(self._link))
        self.welcome = welcome
        hello.user = welcome.user  # A guest keeps the name, to which the seat belongs.

    def request(self, message: ClientMessage) -> Reply:
        numbered = self._numbered(message)
        reply = self._exchange(numbered)
        if reply.HasField("error"):
            raise from_server(reply.error)
        if numbered.HasField("leave"):
            self._rejoin = None
        elif numbered.HasField("set_interest") and self._rejoin:
            self._rejoin.join.interest.CopyFrom(numbered.set_interest)
        return reply

    def join(self, message: ClientMessage) -> Reply:
        """As `request`, on whichever node has the room."""
        reply = self._exchange(self._numbered(message))
        if is_worth_a_search(reply.error):
            with self._searching() as search:
                reply = search.after_refusal(reply, lambda: self._numbered(message))
        if reply.HasField("error"):
            raise from_server(reply.error)
        rejoin = self._rejoin = ClientMessage(sequence=reply.sequence, join=message.join)
        # It is this room or none: a template would make another.
        rejoin.join.room = reply.joined.room.name
        rejoin.join.ClearField("template")
        if reply.joined.seat:
            rejoin.join.seat = reply.joined.seat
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
            self._ping()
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
            message = self._follow(message)
        if message.HasField("probe"):
            self._ping()
        if message.HasField("room_closed"):
            self._rejoin = None
        if self.listener:
            self.listener(message)
        return message

    def end(self, cause: Error) -> Error:
        self.ending = self.ending or cause
        self._link.close()
        return self.ending

    def _numbered(self, message: ClientMessage) -> ClientMessage:
        self._sequence += 1
        numbered = ClientMessage()
        numbered.CopyFrom(message)
        numbered.sequence = self._sequence
        return numbered

    def _ping(self) -> None:
        self.send(self._numbered(ClientMessage(ping=Ping())))

    def _exchange(self, numbered: ClientMessage) -> Reply:
        self.send(numbered)
        self._unanswered = numbered
        try:
            while (reply := self.wait().reply).sequence != numbered.sequence:
                if not self._unanswered:
                    raise Error("connection_lost", "the room moved before the reply came")
            return reply
        finally:
            self._unanswered = None

    @contextmanager
    def _searching(self) -> Iterator[Search]:
        search = Search(self._link, self._first_address, self._hello, self._timeout_s)
        try:
            yield search
        except Error as error:
            raise self.end(error) from error.__cause__
        finally:
            self._link = search.link

    def _follow(self, last: ServerMessage) -> ServerMessage:
        """Goes after a room that has moved. Returns what stands in for the goodbye."""
        reason, rejoin, unanswered = last.goodbye.reason, self._rejoin, self._unanswered
        if reason.code != ERROR_CODE_MOVED:
            raise self.end(from_server(reason))
        if not rejoin and unanswered and unanswered.HasField("join"):
            return ServerMessage(reply=Reply(sequence=unanswered.sequence, error=reason))
        if not rejoin:
            raise self.end(from_server(reason))
        with self._searching() as search:
            reply = search.after_move(reason, lambda: rejoin)
        if reply.HasField("joined"):
            self.send(ClientMessage(acknowledge=Acknowledge(tick=0)))
        # A drain that names no node would drain the new one too.
        if unanswered and unanswered.HasField("drain"):
            self._unanswered = None
        elif unanswered:
            self.send(unanswered)
        if reply.HasField("error"):
            return ServerMessage(room_closed=RoomClosed(room=rejoin.join.room, reason=reply.error))
        return ServerMessage(reply=reply)
