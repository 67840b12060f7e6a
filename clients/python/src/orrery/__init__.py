"""A client for Orrery, an authoritative physics server. Start with `connect`."""

from orrery._client import Client, connect
from orrery._error import Error
from orrery._mirror import Body, Quat, Vec3
from orrery._room import GameMessage, Room, Update

__all__ = ["Body", "Client", "Error", "GameMessage", "Quat", "Room", "Update", "Vec3", "connect"]
