"""The stated limits on a scene and on what is asked of a room, at their default values."""

import math
import tempfile
from pathlib import Path

from capped import BALL, DRIFTING, CappedTest, message

STILL = BALL | {"motion": "MOTION_STATIC"}
# It spends about two instructions for each of `turns`, or keeps `mebibytes` of text.
SCRIPT = """
function on_message(user, type, amount)
  local kept = {}
  if type == "turns" then
    local sum = 0
    for i = 1, amount do sum = sum + i end
  else
    for i = 1, amount do kept[i] = string.rep("x", 1048000) end
  end
end
"""


def polygon(corners):
    turns = [2 * math.pi * i / corners for i in range(corners)]
    points = [100 * part(turn) for turn in turns for part in (math.cos, math.sin)]
    return {"motion": "MOTION_STATIC", "shapes": [{"outline": {"points": points}}]}


def box(metres):
    return {"min": [-metres] * 3, "max": [metres] * 3}


# The scene for an amount, the limit, an amount far beyond it, and the words of the refusal.
SCENES = [
    (lambda n: {"tick_rate": n}, 240, 2**32 - 1, "tick_rate"),
    (lambda n: {"bounds": box(n)}, 5000, 1e300, "--max-bounds"),
    (lambda n: {"max_speed": n}, 2000, 1e300, "--max-speed"),
    (lambda n: {"max_rewind": n}, 0.5, 1e300, "max_rewind"),
    (lambda n: {"spectator_delay": n}, 600, 1e300, "spectator_delay"),
    (lambda n: {"layers": [f"l{i}" for i in range(n)]}, 31, 100_000, "layers"),
    (lambda n: {"metadata": {f"k{i}": "" for i in range(n)}}, 32, 100_000, "metadata"),
    (lambda n: {"metadata": {"k": "v" * (n - 1)}}, 2048, 10_000_000, "metadata"),
    (lambda n: {"bodies": [BALL | {"name": "n" * n}]}, 255, 10_000_000, "name"),
    (lambda n: {"bodies": [BALL | {"tag": "t" * n}]}, 256, 10_000_000, "tag"),
    (lambda n: {"materials": [{"name": "m" * n}]}, 63, 10_000_000, "name"),
    (lambda n: {"system": "SYSTEM_PLANAR", "bodies": [polygon(n)]}, 1024, 100_000, "1024"),
]


class RoomLimits(CappedTest):
    def create(self, request, room="trial"):
        request.create_room.room = room
        request.create_room.paused = True
        self.admin.request(request)
        self.admin.request(message(close_room={"room": room}))

    def create_scene(self, scene):
        self.create(message(create_room={"scene": scene}))

    def test_each_field_of_a_scene_is_taken_up_to_its_limit(self):
        self.serve("--max-bounds", "5000", "--max-speed", "2000")
        for scene, most, far_over, words in SCENES:
            with self.subTest(words=words, most=most):
                self.expect_limit(lambda n, s=scene: self.create_scene(s(n)), most, far_over, words)
        empty = {"create_room": {"scene": {}}}
        self.expect_limit(lambda n: self.create(message(**empty), "r" * n), 128, 60_000, "128")

    def test_a_room_takes_65536_bodies_however_they_are_given(self):
        def listed(count):
            request = message(create_room={"scene": {"system": "SYSTEM_PARTICLES"}})
            one = message(create_room={"scene": {"bodies": [{"mass": 1}]}})
            request.MergeFromString(one.SerializeToString() * count)
            self.create(request)

        def woven(count):
            ends = {"start": {"position": [0, 0, 0]}, "end": {"position": [1000, 0, 0]}}
            self.create_scene(
                {"system": "SYSTEM_PARTICLES", "ropes": [ends | {"links": count - 1}]}
            )

        self.serve()
        self.expect_limit(listed, 65_536, 200_000, "--max-bodies")
        self.expect_limit(woven, 65_536, 2**32, "--max-bodies")

    def test_a_room_takes_two_million_triangles(self):
        def terrain(rows):
            field = {"heightfield": {"columns": 1001, "heights": [0] * 1001}}
            request = message(create_room={"scene": {"bodies": [STILL | {"shapes": [field]}]}})
            heights = request.create_room.scene.bodies[0].shapes[0].heightfield
            heights.MergeFromString(heights.SerializeToString() * rows)
            self.create(request)

        self.serve()
        self.expect_limit(terrain, 1000, 4000, "--max-triangles")

    def test_a_room_that_is_full_of_memory_refuses_a_spawn_until_a_body_goes(self):
        def fill():
            for _ in range(1000):
                ids.append(client.request(spawn).id)

        self.serve("--max-room-bytes", "1MiB")
        ids = []
        spawn = message(command={"spawn": STILL | {"shapes": BALL["shapes"] * 50}})
        for count in (3000, 10_000):
            large = message(create_room={"room": "large", "scene": {"bodies": [STILL] * count}})
            self.expect_refusal("--max-room-bytes", self.connect().request, large)
        self.admin.request(message(create_room={"room": "full", "scene": {}, "paused": True}))
        client = self.connect()
        client.join("full", role="admin", snapshot_rate=0)
        self.expect_refusal("--max-room-bytes", fill)
        self.assertGreater(len(ids), 10)
        for body in ids[:5]:
            client.request(message(command={"remove": {"body": {"id": body}}}))
        client.request(spawn)

    def test_each_request_is_taken_up_to_its_limit(self):
        def overlap(count):
            client.request(message(overlap={"shape": BALL["shapes"][0], "max_hits": count}))

        def aim(tick):
            push = {"body": {"id": 1}, "linear": [1, 0, 0]}
            client.request(message(command={"tick": tick, "impulse": push}))

        def talk(size):
            client.request(message(game_message={"type": "t", "json": f'"{"x" * (size - 3)}"'}))

        self.serve()
        self.admin.request(message(create_room={"room": "r", "scene": DRIFTING, "paused": True}))
        client = self.connect()
        client.join("r")
        self.expect_limit(overlap, 1024, 2**32 - 1, "max_hits")
        self.expect_limit(talk, 4096, 60_000, "4096")
        for tick in (60 * 60 + 1, 2**64 - 1):
            self.expect_refusal("60 s", aim, tick)

    def test_a_script_that_passes_a_limit_fails_only_its_room(self):
        def send(kind, amount):
            room = f"{kind}-{amount}"
            self.admin.request(message(create_room={"room": room, "scene": {"rules": "s.lua"}}))
            joined = self.connect().join(room)
            joined.send(kind, amount)
            joined.leave()

        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "s.lua").write_text(SCRIPT)
            self.serve("--rules", Path(folder, "s.lua"), "--max-rules-bytes", "8MiB")
        for kind, under, over, words in [
            ("turns", 950_000, 1_050_000, "--max-rules-instructions"),
            ("mebibytes", 6, 9, "--max-rules-bytes"),
        ]:
            send(kind, under)
            self.expect_refusal(words, send, kind, over)
            self.expect_refusal(words, send, kind, 10**15)
