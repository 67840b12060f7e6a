"""A room that a client has joined: its mirror, its news, and the ways to act in it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from orrery._conversation import Conversation
from orrery._error import Error, from_server
from orrery._mirror import Mirror
from orrery._touching import Touching
from orrery.v1 import game_pb2
from orrery.v1.game_pb2 import Player, RosterEvent
from orrery.v1.protocol_pb2 import (
    Acknowledge,
    ClientMessage,
    Leave,
    Pause,
    Reply,
    Resume,
    ServerMessage,
)
from orrery.v1.recording_pb2 import Seek, SetRecording, SetSpeed
from orrery.v1.scene_pb2 import Command
from orrery.v1.snapshot_pb2 import Event

MAX_NEWS = 65_536  # Of each kind in one update: as many events as the server holds for a client.
MAX_CATCH_UP = 256  # Messages read for one update: above a second's snapshots at the top rate.

News = TypeVar("News")


@dataclass(frozen=True, slots=True)
class GameMessage:
    type: str
    value: Any
    """Parsed JSON."""
    user: str | None
    """Who sent it, or None if the rules did."""
    tick: int


@dataclass(slots=True)
class Update:
    """What has happened since the update before, each kind in order."""

    events: list[Event] = field(default_factory=list)
    messages: list[GameMessage] = field(default_factory=list)
    roster: list[RosterEvent] = field(default_factory=list)
    dropped: int = 0
    """How many more there were than those lists may hold."""


class Room(Mirror):
    """Made by `Client.join`. It changes only during a call to it or to its client."""

    def __init__(self, conversation: Conversation, reply: Reply) -> None:
        super().__init__()
        self.tick = reply.tick
        self.info = reply.joined.room
        """As of the join, or of the last move to another node."""
        self.name = self.info.name
        self.playback = self.info.playback if self.info.HasField("playback") else None
        self.players = {player.user: player for player in reply.joined.roster}
        self._conversation = conversation
        self._touching = Touching()
        self._update: Update | None = None
        self._ending: Error | None = None
        conversation.listener = self._hear
        conversation.send(ClientMessage(acknowledge=Acknowledge(tick=0)))
        while reply.joined.snapshot_rate > 0 and not conversation.wait().HasField("snapshot"):
            if self._ending:
                raise self._ending

    def updates(self) -> Iterator[Update]:
        """Yields whenever there is news, with all that has come by then in the mirror.

        It ends after `leave` or `Client.close`, and raises `Error` after any other ending.
        """
        while True:
            try:
                self._catch_up()
            except Error as error:
                self._ending = self._ending or error
            update, self._update = self._update, None
            if update:
                yield update
            elif self._ending and self._ending.code == "closed":
                return
            elif self._ending:
                raise self._ending

    def command(self, command: Command) -> Reply:
        """Waits until it has applied. The reply has the `tick`, and the `id` of what it added."""
        return self._request(ClientMessage(command=command))

    def send(self, type: str, value: object = None, *, to: str | None = None) -> Reply:
        """Sends a game message, with any JSON value. Only an admin may give `to`."""
        text = json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
        message = game_pb2.GameMessage(type=type, json=text, to=to)
        return self._request(ClientMessage(game_message=message))

    def pause(self) -> None:
        self._request(ClientMessage(pause=Pause()))

    def resume(self) -> None:
        self._request(ClientMessage(resume=Resume()))

    def start_recording(self) -> str:
        """Returns the recording's id. To start one that is being made is no error."""
        return self._request(ClientMessage(set_recording=SetRecording(on=True))).recording

    def stop_recording(self) -> str | None:
        """Returns the id of the one that has ended, if any."""
        return self._request(ClientMessage(set_recording=SetRecording(on=False))).recording or None

    def seek(self, tick: int) -> None:
        """Shows another tick of a replay's recording. `playback` says when the mirror has it."""
        self._request(ClientMessage(seek=Seek(tick=tick)))

    def set_speed(self, speed: float) -> None:
        """Of a replay, from 1/16 to 16."""
        self._request(ClientMessage(set_speed=SetSpeed(speed=speed)))

    def leave(self) -> None:
        """Gives up the seat, if the room and the connection are still there. It never raises."""
        try:
            self._request(ClientMessage(leave=Leave()))
        except Error as error:
            self._ending = self._ending or error
        else:
            self._ending = Error("closed", f'the client has left "{self.name}"')

    def _request(self, message: ClientMessage) -> Reply:
        if self._ending:
            raise self._ending
        try:
            return self._conversation.request(message)
        except Error as error:
            # One that crossed the room's ending is refused only for being in no room.
            raise self._ending or error from None

    def _catch_up(self) -> None:
        while not self._update and not self._ending:
            self._conversation.wait()
        for _ in range(MAX_CATCH_UP):
            if self._ending or self._conversation.read(0) is None:
                break

    def _hear(self, message: ServerMessage) -> None:
        if self._ending:
            return
        match message.WhichOneof("event"):
            case "snapshot":
                self._apply(message.snapshot)
                self._keep(self._news().events, self._touching.events_of(message.snapshot))
                self._conversation.send(ClientMessage(acknowledge=Acknowledge(tick=self.tick)))
            case "game_message":
                said = message.game_message
                value = json.loads(said.json or "null")
                parsed = GameMessage(said.type, value, said.user or None, said.tick)
                self._keep(self._news().messages, [parsed])
            case "roster_event":
                self._change_roster(message.roster_event)
            case "reply" if message.reply.HasField("joined"):
                self._take_up(message.reply)
            case "room_closed":
                self._ending = from_server(message.room_closed.reason)

    def _take_up(self, rejoin: Reply) -> None:
        """After a move: tells of what has happened to the roster meanwhile."""
        self.info = rejoin.joined.room
        roster = {player.user: player for player in rejoin.joined.roster}
        changes = [
            (user, game_pb2.ROSTER_CHANGE_LEFT) for user in self.players if user not in roster
        ]
        for user, player in roster.items():
            if user not in self.players:
                changes.append((user, game_pb2.ROSTER_CHANGE_JOINED))
            if player.away != self.players.get(user, Player()).away:
                change = game_pb2.ROSTER_CHANGE_AWAY if player.away else game_pb2.ROSTER_CHANGE_BACK
                changes.append((user, change))
        for user, change in changes:
            self._change_roster(RosterEvent(tick=rejoin.tick, change=change, user=user))

    def _change_roster(self, event: RosterEvent) -> None:
        self._keep(self._news().roster, [event])
        if event.change == game_pb2.ROSTER_CHANGE_LEFT:
            self.players.pop(event.user, None)
        elif event.change != game_pb2.ROSTER_CHANGE_UNSPECIFIED:
            away = event.change == game_pb2.ROSTER_CHANGE_AWAY
            self.players[event.user] = Player(user=event.user, away=away)

    def _news(self) -> Update:
        self._update = self._update or Update()
        return self._update

    def _keep(self, kept: list[News], more: Sequence[News]) -> None:
        space = MAX_NEWS - len(kept)
        kept.extend(more[:space])
        self._news().dropped += max(0, len(more) - space)
