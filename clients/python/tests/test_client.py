"""Seats, messages, refusals and endings against the real server, and the examples."""

import re
import sys
import tempfile
from pathlib import Path
from unittest import TestCase
from unittest.mock import patch

from harness import PATIENCE_S, ROOT, ServerTest, program, run, serving, until

import orrery
from orrery.v1.body_pb2 import Ref
from orrery.v1.game_pb2 import ROSTER_CHANGE_LEFT
from orrery.v1.protocol_pb2 import ClientMessage, CloseRoom, Join, Pause, Ping, Step
from orrery.v1.scene_pb2 import Command, Impulse, Scene

PUSH = Command(impulse=Impulse(body=Ref(name="crate"), linear=[1, 0, 0]))


class Requests(ServerTest):
    def test_the_listing_has_each_built_in_scene(self) -> None:
        listed = {room.name for room in self.connect().list_rooms().rooms}
        self.assertLessEqual({"yard", "ball", "pinball"}, listed)

    def test_a_refusal_has_a_code_and_a_cause_and_the_client_goes_on(self) -> None:
        client = self.connect()
        with self.assertRaisesRegex(orrery.Error, "nowhere") as refusal:
            client.join("nowhere")
        self.assertEqual(refusal.exception.code, "no_such_room")
        room = client.join("yard", role="spectator")
        with self.assertRaisesRegex(orrery.Error, r"\(forbidden\)"):
            room.command(PUSH)
        self.assertIsInstance(next(room.updates()), orrery.Update)

    def test_a_join_cannot_go_round_the_mirror(self) -> None:
        with self.assertRaisesRegex(ValueError, r"Client\.join"):
            self.connect().request(ClientMessage(join=Join(room="yard")))

    def test_a_join_without_snapshots_can_still_command(self) -> None:
        room = self.connect().join("yard", snapshot_rate=0)
        self.assertGreaterEqual(room.command(PUSH).tick, room.tick)
        self.assertEqual(room.bodies, {})

    def test_a_token_names_the_user_and_a_missing_one_is_refused(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            secret = Path(folder, "secret")
            secret.write_text("s" * 32)
            claims = ["--user", "zoë", "--role", "player"]
            token = run(program("CLI"), "token", "--secret-file", secret, *claims).strip()
            with serving("--secret-file", secret) as address:
                with orrery.connect(address, token=token) as client:
                    self.assertEqual(list(client.join("yard").players), ["zoë"])
                with self.assertRaisesRegex(orrery.Error, r"\(unauthenticated\)"):
                    orrery.connect(address)


class Company(ServerTest):
    def test_the_roster_follows_a_drop_a_return_and_a_leave(self) -> None:
        name = self.create(Scene())
        room, bob = self.connect("ann").join(name), self.connect("bob")
        bob.join(name)
        until(room, lambda _: list(room.players) == ["ann", "bob"])
        bob._conversation.end(orrery.Error("connection_lost", "cut"))
        until(room, lambda _: room.players["bob"].away)
        self.connect("bob").join(name)
        until(room, lambda _: not room.players["bob"].away)
        with self.connect("cy") as cy:
            cy.join(name)
            until(room, lambda _: "cy" in room.players)
        [event] = until(room, lambda update: update.roster).roster
        self.assertEqual((event.user, event.change), ("cy", ROSTER_CHANGE_LEFT))
        self.assertEqual(list(room.players), ["ann", "bob"])

    def test_messages_go_to_the_referee_and_back_as_json(self) -> None:
        name = self.create(Scene(), paused=True)
        referee, ann = self.connect("ref").join(name, role="admin"), self.connect("ann").join(name)
        value = {"aim": [1.5, None], "text": "né 🎱"}
        ann.send("kick", value)
        referee.send("foul", to="ann")
        heard = until(referee, lambda update: update.messages).messages
        self.assertEqual(heard, [orrery.GameMessage("kick", value, "ann", 0)])
        heard = until(ann, lambda update: update.messages).messages
        self.assertEqual(heard, [orrery.GameMessage("foul", None, "ref", 0)])

    def test_json_too_deep_for_python_never_reaches_a_referee(self) -> None:
        name = self.create(Scene())
        self.connect().join(name, role="admin")
        player = self.connect()
        player.join(name)
        deep = ClientMessage(game_message={"type": "deep", "json": "[" * 2000 + "]" * 2000})
        with self.assertRaisesRegex(orrery.Error, "deep|nest"):
            player.request(deep)

    def test_news_that_nobody_takes_is_bounded_and_the_rest_counted(self) -> None:
        client = self.connect()
        room = client.join(self.create(Scene()), role="admin")
        with patch("orrery._room.MAX_NEWS", 3):
            for number in range(5):
                room.send("count", number)
            client.request(ClientMessage(pause=Pause()))
        update = next(room.updates())
        self.assertEqual(([said.value for said in update.messages], update.dropped), ([0, 1, 2], 2))


class Endings(ServerTest):
    def test_a_closed_room_gives_its_last_news_then_raises_and_frees_the_client(self) -> None:
        name, client, admin = self.create(Scene()), self.connect(), self.connect()
        room = client.join(name)
        admin.join(name, role="admin").send("bye")
        admin.request(ClientMessage(close_room=CloseRoom(room=name)))
        heard: list[str] = []
        with self.assertRaisesRegex(orrery.Error, r"\(room_closed\)"):
            for update in room.updates():
                heard += [message.type for message in update.messages]
        self.assertEqual(heard, ["bye"])
        self.assertIsNotNone(client.join("yard").body("crate"))

    def test_a_room_that_was_left_ends_its_updates_and_cannot_act_in_the_next(self) -> None:
        client = self.connect()
        first = client.join(self.create(Scene()))
        for _ in first.updates():
            first.leave()
        client.join("yard")
        with self.assertRaisesRegex(orrery.Error, r"\(closed\)"):
            first.command(PUSH)
        self.assertEqual(first.bodies, {})

    def test_a_server_that_stops_says_so_and_closing_then_is_quiet(self) -> None:
        with serving() as address:
            client = orrery.connect(address, timeout_s=PATIENCE_S)
            room = client.join("yard")
        with client, self.assertRaisesRegex(orrery.Error, r"\(shutting_down\)"):
            list(room.updates())

    def test_a_probe_is_answered(self) -> None:
        with serving("--silence-timeout-ms", "2000") as address, orrery.connect(address) as client:
            client._conversation._timeout_s = PATIENCE_S
            self.assertTrue(client._conversation.wait().HasField("probe"))
            self.assertTrue(client._conversation.wait().reply.HasField("pong"))
            self.assertTrue(client.request(ClientMessage(ping=Ping())).HasField("pong"))


class Examples(ServerTest):
    def test_the_bot_alone_wins_the_ball_game(self) -> None:
        lines = run(sys.executable, ROOT / "clients/python/examples/ball_bot.py", self.address)
        self.assertEqual(lines.splitlines()[-2:], ["goal red", "won red"])

    def test_the_code_on_the_python_page_runs(self) -> None:
        page = (ROOT / "docs/python.md").read_text()
        code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
        printed = run(sys.executable, "-c", code.replace("127.0.0.1:7400", self.address))
        self.assertRegex(printed, r"the crate has stopped at x = \S+\n.*ground")


class Recordings(TestCase):
    def test_a_recording_is_listed_replayed_forked_and_deleted(self) -> None:
        with (
            tempfile.TemporaryDirectory() as data,
            serving("--data", data) as address,
            orrery.connect(address, timeout_s=PATIENCE_S) as client,
        ):
            room = client.join("yard", role="admin")
            room.pause()
            recording = room.start_recording()
            ticks = [client.request(ClientMessage(step=Step())).tick for _ in range(6)]
            self.assertEqual(room.stop_recording(), recording)
            room.leave()
            listed = [(each.id, each.last_tick) for each in client.recordings("yard")]
            self.assertEqual(listed, [(recording, ticks[-1])])

            client.create_replay("again", recording, paused=True)
            replay = client.join("again", role="admin")
            replay.set_speed(4)
            replay.resume()
            until(replay, lambda _: replay.playback and replay.playback.tick == ticks[-1])
            replay.seek(ticks[0] - 1)
            until(replay, lambda _: replay.playback and replay.playback.tick == ticks[0] - 1)
            replay.leave()

            client.create_fork("what-if", recording, tick=ticks[2], paused=True)
            self.assertEqual(client.join("what-if").tick, ticks[2])
            client.request(ClientMessage(close_room=CloseRoom(room="again")))
            client.delete_recording(recording)
            self.assertEqual(list(client.recordings()), [])
