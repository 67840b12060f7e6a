"""A connection to a server: the hello, its rooms and recordings, and joining a room."""

from collections.abc import Iterator
from typing import Literal

from orrery._conversation import Conversation
from orrery._error import Error
from orrery._room import Room
from orrery.v1.interest_pb2 import Interest
from orrery.v1.protocol_pb2 import (
    ClientMessage,
    CreateRoom,
    Hello,
    Join,
    ListRooms,
    Reply,
    RoomList,
)
from orrery.v1.recording_pb2 import DeleteRecording, Fork, ListRecordings, RecordingInfo, Replay

PROTOCOL_VERSION = 1

# The first two get no reply to wait for, and a `Room` has to follow the others.
RESERVED_REQUESTS = ("hello", "acknowledge", "join", "leave")


class Client:
    """Made by `connect`. It is in one room at a time, and belongs to one thread at a time."""

    def __init__(self, conversation: Conversation) -> None:
        self.user = conversation.welcome.user
        self.server_version = conversation.welcome.server_version
        self._conversation = conversation
        self._room: Room | None = None

    def list_rooms(self) -> RoomList:
        return self.request(ClientMessage(list_rooms=ListRooms())).room_list

    def recordings(self, room: str | None = None) -> Iterator[RecordingInfo]:
        """Yields each, or each of one room, the newest first. It asks for them page by page."""
        asked = ListRecordings(room=room)
        while True:
            page = self.request(ClientMessage(list_recordings=asked)).recording_list
            yield from page.recordings
            if not (page.more and page.recordings):
                return
            asked.before = page.recordings[-1].id

    def delete_recording(self, recording: str) -> None:
        """It must have ended."""
        self.request(ClientMessage(delete_recording=DeleteRecording(recording=recording)))

    def create_replay(
        self,
        room: str,
        recording: str,
        *,
        tick: int | None = None,
        paused: bool = False,
        close_when_empty: float | None = None,
    ) -> None:
        """Makes a read-only room that plays the recording, by default from its first tick."""
        replay = Replay(recording=recording, tick=tick, close_when_empty=close_when_empty)
        self.request(ClientMessage(create_room=CreateRoom(room=room, paused=paused, replay=replay)))

    def create_fork(
        self,
        room: str,
        recording: str,
        *,
        tick: int | None = None,
        paused: bool = False,
        persistent: bool = False,
    ) -> Reply:
        """Makes a live room that goes on from the recording, by default from its last tick."""
        fork = Fork(recording=recording, tick=tick, persistent=persistent)
        create = CreateRoom(room=room, paused=paused, fork=fork)
        return self.request(ClientMessage(create_room=create))

    def join(
        self,
        room: str | None = None,
        *,
        template: str | None = None,
        role: Literal["spectator", "player", "admin"] = "player",
        snapshot_rate: int = 30,
        velocities: bool = False,
        events: bool = False,
        interest: Interest | None = None,
    ) -> Room:
        """Returns once the mirror holds the room. Give its name, a template or both."""
        join = Join(
            room=room,
            template=template,
            role=f"ROLE_{role.upper()}",
            snapshot_rate=snapshot_rate,
            velocities=velocities,
            events=events,
            interest=interest,
        )
        self._room = Room(self._conversation, self._conversation.join(ClientMessage(join=join)))
        return self._room

    def request(self, message: ClientMessage) -> Reply:
        """Numbers and sends any other request, and waits for its reply."""
        kind = message.WhichOneof("request")
        if kind in RESERVED_REQUESTS:
            raise ValueError(f"{kind} is for connect(), Client.join() and Room to send")
        return self._conversation.request(message)

    def close(self) -> None:
        """Leaves any room, and ends the connection. It never raises."""
        try:
            if self._room:
                self._room.leave()
        finally:
            self._conversation.end(Error("closed", "the client has been closed"))

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(
    address: str = "127.0.0.1:7400",
    *,
    user: str | None = None,
    token: str | None = None,
    timeout_s: float = 10,
) -> Client:
    """`user` counts only on a server that takes no tokens. `timeout_s` is the longest silence."""
    if not timeout_s > 0:
        raise ValueError(f"timeout_s must be above 0, got {timeout_s}")
    hello = Hello(version=PROTOCOL_VERSION, user=user, token=token)
    return Client(Conversation(address, hello, timeout_s))
