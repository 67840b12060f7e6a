"""Rooms that are legal but as costly as can be. Each slows or stops only itself."""

from harness import until

from capped import BALL, CappedTest, message

ROOM_BYTES = 64 << 20
AT_ONE_POINT = {
    "SYSTEM_RIGID": BALL,
    "SYSTEM_PARTICLES": BALL | {"mass": 1},
    "SYSTEM_PLANAR": {"shapes": [{"circle": {"radius": 0.5}}]},
}


def round_body(system, radius, position, mass):
    kind = "circle" if system == "SYSTEM_PLANAR" else "sphere"
    return {"position": position, "mass": mass, "shapes": [{kind: {"radius": radius}}]}


class HostileRooms(CappedTest):
    def open(self, system, bodies):
        scene = {"system": system, "bodies": bodies}
        self.admin.request(message(create_room={"room": system, "scene": scene, "paused": True}))
        client = self.connect()
        return client, client.join(system, role="admin", events=True)

    def test_thousands_of_bodies_at_one_point_fail_their_room_within_its_memory(self):
        self.serve("--max-room-bytes", str(ROOM_BYTES))
        for system in ("SYSTEM_RIGID", "SYSTEM_PARTICLES"):
            client, _ = self.open(system, [AT_ONE_POINT[system]] * 5000)
            self.expect_refusal("--max-room-bytes", client.request, message(step={}))
            self.expect_bystander_to_run()
        # Their twelve million contacts would take gigabytes. A step's scratch has a limit too.
        self.assertLess(self.memory_bytes("VmHWM"), 3 * ROOM_BYTES)

    def test_a_planar_crowd_at_one_point_runs_on(self):
        self.serve()
        _, room = self.open("SYSTEM_PLANAR", [AT_ONE_POINT["SYSTEM_PLANAR"]] * 2000)
        room.resume()
        until(room, lambda _: room.tick > 2)
        self.assertEqual(len(room.bodies), 2000)

    def test_a_huge_fast_body_among_tiny_ones_runs_on(self):
        self.serve()
        for system in AT_ONE_POINT:
            tiny = [round_body(system, 0.01, [i % 50, i // 50, 0], 1e-6) for i in range(2000)]
            huge = round_body(system, 1000, [0, 1050, 0], 1e12) | {"velocity": [0, -900, 0]}
            _, room = self.open(system, [huge, *tiny])
            room.resume()
            until(room, lambda _, room=room: room.tick > 5)
            room.pause()
            self.assertEqual(len(room.bodies), 2001)
            self.assertLess(room.bodies[1].position[1], 1040)
