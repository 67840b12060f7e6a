"""Plays the built-in ball game until a team wins. Usage: ball_bot.py [HOST:PORT]"""

import math
import sys

import orrery
from orrery.v1.scene_pb2 import Command, Steer

SPEED = 7  # m/s: as fast as the game lets a player run.
REACH = 1.5  # m: the rules allow a kick from 1.8.
GOALS = {"red": "blue_goal", "blue": "red_goal"}

with orrery.connect(*sys.argv[1:2]) as client:
    room = client.join("ball")
    goal = room.body(GOALS[room.game_state["teams"][client.user]])
    for update in room.updates():
        for message in update.messages:
            print(message.type, message.value["team"], flush=True)
        if any(message.type == "won" for message in update.messages):
            break
        me, ball = room.body(f"player:{client.user}"), room.body("ball")
        if not (me and ball and goal):
            continue
        x, _, z = ball.position
        heading = math.atan2(z - me.position[2], x - me.position[0])
        velocity = [SPEED * math.cos(heading), 0, SPEED * math.sin(heading)]
        room.command(Command(steer=Steer(body=me.ref, velocity=velocity)))
        if math.dist(me.position, ball.position) < REACH:
            room.send("kick", [goal.position[0] - x, 0, goal.position[2] - z])
