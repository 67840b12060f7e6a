"""The mirror against formulas, a fresh keyframe and the C client."""

import json
import random
from contextlib import suppress

from harness import ServerTest, program, run, until

import orrery
from orrery.v1.body_pb2 import Body, Box, Plane, Ref, Shape, Sphere
from orrery.v1.interest_pb2 import Interest
from orrery.v1.protocol_pb2 import ClientMessage, Pause, Step
from orrery.v1.scene_pb2 import Command, Scene
from orrery.v1.snapshot_pb2 import EVENT_KIND_CONTACT_BEGAN

GROUND = Body(name="ground", motion="MOTION_STATIC", shapes=[Shape(plane=Plane())])
BALL = [Shape(sphere=Sphere(radius=0.5))]


def step(client: orrery.Client, room: orrery.Room) -> None:
    tick = client.request(ClientMessage(step=Step())).tick
    until(room, lambda _: room.tick == tick)


def contents(room: orrery.Room) -> object:
    bodies = {
        id: (body.description, body.position, body.rotation, body.velocity, body.awake)
        for id, body in room.bodies.items()
    }
    return bodies, room.joints, room.forces, room.game_state


def random_command(dice: random.Random, room: orrery.Room) -> Command:
    def pick(ids: list[int]) -> Ref:
        return Ref(id=dice.choice(ids or [1]))

    body, joint = pick(list(room.bodies)[1:]), pick(list(room.joints))
    place = [dice.uniform(1, 30) for _ in range(3)]
    shape = Ref(name=dice.choice("ab"))
    shapes = [Shape(name=name, box=Box(half_extents=[0.5] * 3)) for name in "ab"]
    spawn = Command(spawn=Body(position=place, shapes=shapes))
    return dice.choice(
        [
            *[spawn] * 3,
            *[Command(add_joint={"a": body, "cable": {"anchor": place}})] * 2,
            *[Command(add_force={"body": body, "drag": {"linear": 1}})] * 2,
            Command(remove={"body": body}),
            Command(remove={"joint": joint}),
            Command(remove={"force": pick(list(room.forces))}),
            Command(set_body={"body": body, "tag": str(place)}),
            Command(set_shape={"body": body, "shape": shape, "to": {"friction": dice.random()}}),
            Command(set_joint={"joint": joint, "to": {"break_force": 1e9 + place[0]}}),
            Command(set_game_state={"key": shape.name, "json": json.dumps(place)}),
            Command(set_game_state={"key": shape.name}),
        ]
    )


class Mirror(ServerTest):
    def test_a_drifting_body_is_where_its_velocity_takes_it(self) -> None:
        ball = Body(name="b", shapes=BALL, velocity=[1, 2, 3], angular_velocity=[0, 0.5, 0])
        client = self.connect()
        name = self.create(Scene(gravity=[0, 0, 0], bodies=[ball]), paused=True)
        room = client.join(name, velocities=True)
        for _ in range(60):
            step(client, room)
        body = room.bodies[1]
        got = [*body.position, *body.rotation, *body.velocity, *body.angular_velocity]
        expected = [1, 2, 3, 0, 0.247404, 0, 0.968912, 1, 2, 3, 0, 0.5, 0]  # sin and cos of 0.25
        for number, wanted in zip(got, expected, strict=True):
            self.assertAlmostEqual(number, wanted, places=4)
        self.assertEqual((room.tick, room.paused, body.awake), (60, True, True))

    def test_built_in_rooms_hold_what_the_c_client_sees(self) -> None:
        for name in ["mixer", "car", "bridge", "pinball"]:
            with self.subTest(name), self.connect() as client:
                room = client.join(name, role="admin")
                client.request(ClientMessage(pause=Pause()))
                step(client, room)
                watch = ["watch", name, "--json", "--count", "1", "--encoding", "plain"]
                seen = json.loads(run(program("CLI"), *watch, "--server", self.address))["bodies"]
                self.assertEqual([body["id"] for body in seen], list(room.bodies))
                for theirs, ours in zip(seen, room.bodies.values(), strict=True):
                    self.assertEqual(ours.awake, theirs["awake"])
                    pose = theirs["position"] + theirs["rotation"]
                    for number, wanted in zip(ours.position + ours.rotation, pose, strict=True):
                        self.assertAlmostEqual(number, wanted, places=5)

    def test_after_random_commands_it_equals_a_fresh_keyframe(self) -> None:
        dice, client, newcomer = random.Random(7), self.connect(), self.connect()
        name = self.create(Scene(bodies=[GROUND]), paused=True)
        room = client.join(name, role="admin", velocities=True)
        applied = set()
        for _ in range(60):
            for command in [random_command(dice, room) for _ in range(4)]:
                with suppress(orrery.Error):  # What it names may have gone.
                    room.command(command)
                    applied.add(command.WhichOneof("action"))
            step(client, room)
            fresh = newcomer.join(name, role="spectator", velocities=True)
            self.assertEqual(contents(room), contents(fresh))
            fresh.leave()
        self.assertEqual(len(applied), 8)

    def test_a_dropped_ball_lands_when_gravity_says(self) -> None:
        ball = Body(shapes=BALL, position=[0, 0.5 + 9.81 / 2 * 0.2**2, 0], contact_events=True)
        client = self.connect()
        room = client.join(self.create(Scene(bodies=[GROUND, ball]), paused=True), events=True)
        for _ in range(20):
            client.request(ClientMessage(step=Step()))
        event = until(room, lambda update: update.events).events[0]
        self.assertEqual(event.kind, EVENT_KIND_CONTACT_BEGAN)
        self.assertAlmostEqual(event.tick, 0.2 * 60, delta=1)

    def test_a_body_leaves_with_the_area_of_interest_and_comes_back(self) -> None:
        bodies = [Body(name=str(x), shapes=BALL, position=[x, 0, 0]) for x in (0, 50)]
        client = self.connect()
        name = self.create(Scene(gravity=[0, 0, 0], bodies=bodies))
        room = client.join(name, interest=Interest(point=[0, 0, 0], radius=5))
        self.assertEqual([body.name for body in room.bodies.values()], ["0"])
        for x in (50, 0):
            client.request(ClientMessage(set_interest=Interest(point=[x, 0, 0], radius=5)))
            while not room.body(str(x)):
                next(room.updates())
            self.assertEqual([body.position for body in room.bodies.values()], [(x, 0, 0)])
