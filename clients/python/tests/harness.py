"""The real server on a free port, and what the tests do with it."""

import os
import subprocess
import tempfile
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import orrery
from orrery.v1.protocol_pb2 import ClientMessage, CreateRoom
from orrery.v1.scene_pb2 import Scene

ROOT = Path(__file__).resolve().parents[3]
PATIENCE_S = 120  # Only a test that fails waits this long.


def program(name: str) -> str:
    return os.environ[f"ORRERY_TEST_{name}"]


def run(*command: str | Path, **variables: str) -> str:
    """Standard output. The server's and the CLI's own variables are left out."""
    done = subprocess.run(
        command, env=environment() | variables, capture_output=True, text=True, timeout=PATIENCE_S
    )
    assert done.returncode == 0, f"{command} ended with {done.returncode}:\n{done.stderr}"
    return done.stdout


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("ORRERY_")}


@contextmanager
def running(*flags: str | Path) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Gives the server and its address. An unclean exit, as after a sanitizer's finding, fails."""
    command = [program("SERVER"), "--port", "0", *flags]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(
            command, env=environment(), stdout=subprocess.PIPE, stderr=log, text=True
        ) as server,
    ):
        try:
            assert server.stdout
            yield server, server.stdout.readline().removeprefix("listening on ").strip()
        finally:
            server.terminate()
            status = server.wait(PATIENCE_S)
            log.seek(0)
            assert status == 0, f"orrery-server ended with {status}:\n{log.read()}"


@contextmanager
def serving(*flags: str | Path) -> Iterator[str]:
    with running(*flags) as (_, address):
        yield address


def until(room: orrery.Room, is_done: Callable[[orrery.Update], object]) -> orrery.Update:
    return next(update for update in room.updates() if is_done(update))


class ServerTest(unittest.TestCase):
    """Its tests share a server that has the built-in rooms."""

    address: str

    @classmethod
    def setUpClass(cls) -> None:
        server = serving("--max-command-rate", "100000")
        cls.address = server.__enter__()
        cls.addClassCleanup(server.__exit__, None, None, None)

    def connect(self, user: str | None = None) -> orrery.Client:
        client = orrery.connect(self.address, user=user, timeout_s=PATIENCE_S)
        self.addCleanup(client.close)
        return client

    def create(self, scene: Scene, *, paused: bool = False) -> str:
        """Makes a room that is named after the test."""
        name = self._testMethodName
        create = CreateRoom(room=name, scene=scene, paused=paused)
        self.connect().request(ClientMessage(create_room=create))
        return name
