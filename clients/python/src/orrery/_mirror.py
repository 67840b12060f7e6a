"""A copy of a room's world, which snapshots in the plain encoding keep up to date."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from orrery.v1 import body_pb2
from orrery.v1.recording_pb2 import Playback
from orrery.v1.snapshot_pb2 import AddedForce, AddedJoint, PlainStates, Snapshot

Vec3 = tuple[float, float, float]
Quat = tuple[float, float, float, float]


@dataclass(eq=False, slots=True)
class Body:
    """A body as of the newest snapshot. Its velocities are zero unless the join asked for them."""

    id: int
    description: body_pb2.Body = field(repr=False)
    """Its motion, shapes, colour and so on, as they now are."""
    first_shape_id: int = field(repr=False)
    position: Vec3 = (0, 0, 0)
    rotation: Quat = (0, 0, 0, 1)
    velocity: Vec3 = (0, 0, 0)
    angular_velocity: Vec3 = (0, 0, 0)
    awake: bool = False

    @property
    def name(self) -> str:
        return self.description.name

    @property
    def owner(self) -> str:
        return self.description.owner

    @property
    def ref(self) -> body_pb2.Ref:
        """What names it in a command."""
        return body_pb2.Ref(id=self.id)


class Mirror:
    def __init__(self) -> None:
        self.tick = 0
        self.paused = False
        self.playback: Playback | None = None
        """Only a replay has this."""
        self.bodies: dict[int, Body] = {}
        self.joints: dict[int, AddedJoint] = {}
        self.forces: dict[int, AddedForce] = {}
        self.game_state: dict[str, Any] = {}

    def body(self, name: str) -> Body | None:
        return next((body for body in self.bodies.values() if name and body.name == name), None)

    def _apply(self, snapshot: Snapshot) -> None:
        self.tick, self.paused = snapshot.tick, snapshot.paused
        if snapshot.HasField("playback"):
            self.playback = snapshot.playback
        if snapshot.keyframe:
            self.joints.clear()
            self.forces.clear()
            self.game_state.clear()
        self._apply_bodies(snapshot)
        self._apply_states(snapshot.plain)
        for joint_id in snapshot.removed_joints:
            del self.joints[joint_id]
        for joint in (*snapshot.added_joints, *snapshot.changed_joints):
            self.joints[joint.id] = joint
        for force_id in snapshot.removed_forces:
            del self.forces[force_id]
        for force in snapshot.added_forces:
            self.forces[force.id] = force
        for entry in snapshot.game_state:
            if entry.HasField("json"):
                self.game_state[entry.key] = json.loads(entry.json)
            else:
                self.game_state.pop(entry.key, None)

    def _apply_bodies(self, snapshot: Snapshot) -> None:
        # One that a keyframe lists again stays the same object, since the program may hold it.
        held = dict(self.bodies) if snapshot.keyframe else {}
        if snapshot.keyframe:
            self.bodies.clear()
        for added in snapshot.added_bodies:
            body = held.get(added.id)
            if body and (body.name, body.first_shape_id) == (added.body.name, added.first_shape_id):
                body.description = added.body
            else:
                body = Body(added.id, added.body, added.first_shape_id)
            self.bodies[added.id] = body
        for removed in snapshot.removed_bodies:
            del self.bodies[removed.id]
        for shape in snapshot.changed_shapes:
            body = self.bodies[shape.body]
            body.description.shapes[shape.id - body.first_shape_id].CopyFrom(shape.shape)
        for changed in snapshot.changed_bodies:
            body = self.bodies[changed.id]
            changed.body.shapes.extend(body.description.shapes)
            body.description = changed.body

    def _apply_states(self, states: PlainStates) -> None:
        asleep = set(states.asleep)
        positions = _triples(states.positions)
        velocities, spins = _triples(states.velocities), _triples(states.angular_velocities)
        numbers = iter(states.rotations)
        rotations = list(zip(numbers, numbers, numbers, numbers, strict=True))
        for index, body_id in enumerate(states.ids):
            body = self.bodies[body_id]
            body.position, body.rotation = positions[index], rotations[index]
            body.awake = body_id not in asleep
            if velocities:
                body.velocity, body.angular_velocity = velocities[index], spins[index]


def _triples(column: Sequence[float]) -> list[Vec3]:
    numbers = iter(column)
    return list(zip(numbers, numbers, numbers, strict=True))
