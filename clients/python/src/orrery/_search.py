"""Greets a server, and seeks a room among the nodes of its cluster."""

import random
import time
from collections.abc import Callable

from orrery._error import Error, from_server
from orrery._link import Link, split_address
from orrery.v1 import protocol_pb2
from orrery.v1.protocol_pb2 import (
    ERROR_CODE_MOVED,
    ERROR_CODE_UNAVAILABLE,
    ClientMessage,
    Hello,
    Reply,
    Welcome,
)

SEARCH_S = 10  # Twice what a failover takes.
HANDSHAKE_S = 3  # A node that hangs must leave time to try another.
MAX_HOPS = 8  # Nodes that disagree would pass a client around as fast as it can connect.
FIRST_WAIT_S = 0.05
LONGEST_WAIT_S = 0.4

# Another try may do better after one of these.
PASSING = ("unavailable", "unreachable", "connection_lost", "shutting_down", "rate_limited")


def greet(link: Link, hello: Hello, wait_s: float) -> Welcome | None:
    """Returns None if the server says nothing."""
    link.send(ClientMessage(hello=hello))
    first = link.receive(wait_s)
    if first is None:
        return None
    if first.HasField("goodbye"):
        raise from_server(first.goodbye.reason)
    if not first.HasField("welcome"):
        raise no_welcome(link)
    return first.welcome


def no_welcome(link: Link) -> Error:
    return Error(
        "protocol", f"{link.address} sent no welcome: is that an Orrery server's TCP port?"
    )


def is_worth_a_search(refusal: protocol_pb2.Error) -> bool:
    return refusal.code in (ERROR_CODE_MOVED, ERROR_CODE_UNAVAILABLE)


class Search:
    """It starts from `link`, which it replaces at each try."""

    def __init__(self, link: Link, first_address: str, hello: Hello, timeout_s: float) -> None:
        self.link = link
        self._first = first_address
        self._address = self._node = link.address
        self._hello = hello
        self._timeout_s = timeout_s
        self._until_s = time.monotonic() + SEARCH_S
        self._wait_s = FIRST_WAIT_S
        self._hops = 0

    def after_refusal(self, refusal: Reply, join: Callable[[], ClientMessage]) -> Reply:
        """Returns the join's final reply. Raises if it is left with no connection."""
        reply = refusal
        while reply.HasField("error") and self._may_try_after(reply.error):
            reply = self._connect_and_ask(join)
        return reply

    def after_move(self, reason: protocol_pb2.Error, join: Callable[[], ClientMessage]) -> Reply:
        """The same, from a goodbye."""
        self._leave_for(reason)
        return self.after_refusal(self._connect_and_ask(join), join)

    def _may_try_after(self, refusal: protocol_pb2.Error) -> bool:
        """If not, it leaves `refusal` as the caller is to see it."""
        if refusal.code != ERROR_CODE_MOVED:
            return from_server(refusal).code in PASSING and self._wait_and_alternate()
        if not refusal.HasField("redirect") or self._hops >= MAX_HOPS:
            refusal.code = ERROR_CODE_UNAVAILABLE
            refusal.message = "the cluster's nodes do not agree on where the room is"
            return self._wait_and_alternate()
        refusal.message = "the room is on another node, for which the server gave no TCP address"
        return self._hop(refusal.redirect.address)

    def _leave_for(self, reason: protocol_pb2.Error) -> None:
        if not self._hop(reason.redirect.address):
            self._address = self._first

    def _hop(self, address: str) -> bool:
        try:
            split_address(address)
        except ValueError:
            return False
        self._address = self._node = address
        self._hops += 1
        return True

    def _wait_and_alternate(self) -> bool:
        """Returns False if the search has had its time."""
        if time.monotonic() >= self._until_s:
            return False
        time.sleep(self._wait_s * random.uniform(0.5, 1))
        self._wait_s = min(2 * self._wait_s, LONGEST_WAIT_S)
        self._hops = 0
        self._address = self._node if self._address == self._first else self._first
        return True

    def _connect_and_ask(self, join: Callable[[], ClientMessage]) -> Reply:
        while True:
            try:
                return self._try_once(join())
            except Error as error:
                self.link.close()
                if error.code not in (*PASSING, "moved"):
                    raise
                if not self._wait_and_alternate():
                    raise Error("unavailable", error.message) from error

    def _try_once(self, join: ClientMessage) -> Reply:
        self.link.close()
        handshake_s = min(self._timeout_s, HANDSHAKE_S)
        self.link = Link(self._address, self._timeout_s, connect_s=handshake_s)
        if greet(self.link, self._hello, handshake_s) is not None:
            self.link.send(join)
            while (message := self.link.receive(self._timeout_s)) is not None:
                if message.HasField("goodbye"):
                    raise from_server(message.goodbye.reason)
                if message.reply.sequence == join.sequence:
                    return message.reply
        raise Error("unreachable", f"{self._address} does not answer")
