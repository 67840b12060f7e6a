"""The exception for every refusal and ending."""

from orrery.v1 import protocol_pb2


class Error(Exception):
    """`code` is for programs, and `message` for people.

    A code is the protocol's, such as "no_such_room", or else "unreachable", "connection_lost",
    "closed", or "unknown" for one that is newer than this client.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


def from_server(error: protocol_pb2.Error) -> Error:
    codes = protocol_pb2.DESCRIPTOR.enum_types_by_name["ErrorCode"].values_by_number
    name = codes[error.code].name if error.code else "unknown"
    return Error(name.removeprefix("ERROR_CODE_").lower(), error.message)
