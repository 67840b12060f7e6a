// The commands, and the help that teaches them.
#include "commands.h"

#include <ctype.h>
#include <stdio.h>

#include "flags.h"

#define TAKES(count) (1U << (count))
#define HELP_COLUMN 38
#define STREAM_FLAGS                                                                               \
    (FLAG_BIT(FLAG_JSON) | FLAG_BIT(FLAG_RATE) | FLAG_BIT(FLAG_ENCODING) | FLAG_BIT(FLAG_FOLLOW) | \
     FLAG_BIT(FLAG_AT) | FLAG_BIT(FLAG_RADIUS) | FLAG_BIT(FLAG_BUDGET))
#define QUERY_FLAGS                                                                                \
    (FLAG_BIT(FLAG_IGNORE) | FLAG_BIT(FLAG_LAYERS) | FLAG_BIT(FLAG_SENSORS) | FLAG_BIT(FLAG_JSON))

const command commands[] = {
    {"rooms", "", "list the server's rooms",
     "A parked room is one where everything sleeps: its ticks pass at no cost. An overrun is a\n"
     "step that ended after the next was due.\n\n"
     "  orrery rooms\n"
     "  orrery rooms --json | jq -r '.rooms[].name'\n",
     TAKES(0), FLAG_BIT(FLAG_JSON), run_rooms},
    {"create", "ROOM SCENE", "make a room from a scene file",
     "SCENE is a JSON file, or - for standard input. A small one:\n\n"
     "  {\"bodies\": [\n"
     "    {\"name\": \"ground\", \"motion\": \"static\", \"shapes\": [{\"plane\": {}}]},\n"
     "    {\"name\": \"ball\", \"position\": [0, 5, 0], \"shapes\": [{\"sphere\": {\"radius\": "
     "0.5}}]}]}\n\n"
     "  orrery create drop drop.json\n"
     "  orrery create drop drop.json --paused\n"
     "  orrery-gltf level.glb | orrery create level -        a level from Blender\n",
     TAKES(2), FLAG_BIT(FLAG_PAUSED), run_create},
    {"close", "ROOM", "end a room", "Those in it are told why.\n\n  orrery close drop\n", TAKES(1),
     0, run_close},
    {"watch", "ROOM", "show a room's bodies as they move",
     "On a terminal this is a live table; Ctrl-C ends it. In a pipe it prints a table for each\n"
     "snapshot, and with --json a state line with every body. A paused room sends a snapshot\n"
     "only when it changes. A lost connection is made again. In a replay, the tick is that of\n"
     "the recording.\n\n"
     "--events prints a line for each event instead of the tables, or among the state lines. Only\n"
     "bodies with contact_events report their contacts. Those under way at the join come first.\n"
     "--game does the same for the roster, the game's state and its messages.\n\n"
     "  orrery watch yard\n"
     "  orrery watch yard --json --count 1          the room as it is now\n"
     "  orrery watch yard --json --rate 60 > run.jsonl\n"
     "  orrery watch yard --events\n"
     "  orrery watch yard --follow crate --radius 5 --budget 2000\n"
     "  orrery watch ball --game\n",
     TAKES(1),
     STREAM_FLAGS | FLAG_BIT(FLAG_EVENTS) | FLAG_BIT(FLAG_GAME) | FLAG_BIT(FLAG_ROLE) |
         FLAG_BIT(FLAG_COUNT),
     run_watch},
    {"spawn", "ROOM BODY_JSON", "add a body, and print its id",
     "BODY_JSON is a body as in a scene file. Quote it for the shell.\n\n"
     "  orrery spawn yard '{\"position\": [0, 5, 0], \"shapes\": [{\"sphere\": {\"radius\": "
     "0.3}}]}'\n"
     "  orrery spawn yard '{\"name\": \"brick\", \"mass\": 2, \"velocity\": [3, 4, 0],\n"
     "                      \"shapes\": [{\"box\": {\"half_extents\": [0.2, 0.05, 0.1]}}]}'\n",
     TAKES(2), 0, run_spawn},
    {"remove", "ROOM BODY", "take a body out",
     "Its joints and forces go with it, and whatever it touched wakes.\n\n  orrery remove yard "
     "crate\n",
     TAKES(2), 0, run_remove},
    {"impulse", "ROOM BODY X Y [Z]", "strike a body",
     "X Y Z is in N s: a body of 20 kg gains 1 m/s from 20.\n\n"
     "  orrery impulse yard crate -60 80 0\n"
     "  orrery impulse yard crate 40 0 0 --point 0 1 0       high up, to tip it over\n"
     "  orrery impulse yard 2 0 0 0 --angular 0 10 0         spin body 2\n"
     "  orrery impulse billiards cue 1 0                     a planar room needs no Z\n",
     TAKES(4) | TAKES(5), FLAG_BIT(FLAG_POINT) | FLAG_BIT(FLAG_ANGULAR), run_impulse},
    {"force", "ROOM BODY [X Y [Z]]", "push a body from now on",
     "X Y Z is in newtons, at the centre of mass. A force or a torque acts until it is set to\n"
     "zero; one that is left out stays as it is.\n\n"
     "  orrery force yard crate 150 0 0\n"
     "  orrery force yard crate --torque 0 60 0\n"
     "  orrery force yard crate 0 0 0 --torque 0 0 0         let go\n",
     TAKES(2) | TAKES(4) | TAKES(5), FLAG_BIT(FLAG_TORQUE), run_force},
    {"set", "ROOM BODY", "teleport a body, or set its velocity",
     "What is left out stays as it is.\n\n"
     "  orrery set yard ball --position 0 5 0 --velocity 0 0 0\n"
     "  orrery set yard crate --rotation 0 0.383 0 0.924     45 degrees about y\n"
     "  orrery set blocks block-1 --position 0 6 --angle 0.5   in a planar room\n",
     TAKES(2),
     FLAG_BIT(FLAG_POSITION) | FLAG_BIT(FLAG_ROTATION) | FLAG_BIT(FLAG_ANGLE) |
         FLAG_BIT(FLAG_VELOCITY) | FLAG_BIT(FLAG_ANGULAR_VELOCITY),
     run_set},
    {"steer", "ROOM BODY [X Y Z]", "walk a character, or make it jump",
     "X Y Z is the level velocity that it keeps to from now on, in m/s.\n\n"
     "  orrery steer level player 3 0 0\n"
     "  orrery steer level player --jump\n"
     "  orrery steer level player 0 0 0                      stop\n",
     TAKES(2) | TAKES(5), FLAG_BIT(FLAG_JUMP), run_steer},
    {"motor", "ROOM JOINT SPEED", "drive a hinge or a slider",
     "SPEED is in radians or metres a second; at 0 the motor is a brake. Its strength stays as it\n"
     "is unless --max-force is given, and a new motor's has no limit.\n\n"
     "  orrery motor level door-hinge 2 --max-force 50\n"
     "  orrery motor level door-hinge 0 --max-force 0        let it swing\n",
     TAKES(3), FLAG_BIT(FLAG_MAX_FORCE), run_motor},
    {"command", "ROOM JSON", "send any command, and print the id of what it adds",
     "JSON is an entry of a scene's timeline; with no tick it applies at once. It has one of:\n"
     "spawn, remove, impulse, set_force, set_state, set_body, set_shape, set_joint, set_material,\n"
     "set_impacts, move_to, steer, add_joint, add_force, add_rope, add_net, set_game_state.\n"
     "\n"
     "  orrery command yard '{\"add_joint\": {\"name\": \"door\", \"a\": \"crate\",\n"
     "                        \"hinge\": {\"anchor\": [0, 0, 0], \"axis\": [0, 1, 0]}}}'\n"
     "  orrery command yard '{\"set_body\": {\"body\": \"ball\", \"contact_events\": true}}'\n"
     "  orrery command level '{\"move_to\": {\"body\": \"turntable\", \"position\": [0, 3, 0],\n"
     "                         \"duration\": 2}}'\n"
     "  orrery command eggs '{\"set_shape\": {\"body\": \"egg-1\",\n"
     "                        \"to\": {\"ellipsoid\": {\"radii\": [0.5, 0.3, 0.3]}}}}'\n"
     "  orrery command yard '{\"add_force\": {\"name\": \"flood\", \"buoyancy\": {\"level\": "
     "2}}}'\n"
     "  orrery command yard '{\"remove\": {\"force\": \"flood\"}}'\n"
     "  orrery command bridge '{\"remove\": {\"joint\": \"deck-0-0/1-0\"}}'\n",
     TAKES(2), 0, run_command},
    {"game", "ROOM [KEY [JSON]]", "read the game's state, or set one key",
     "With no KEY it prints the whole state as one JSON object. A KEY that is not set reads as\n"
     "null, and to set it to null removes it. Only an admin may set one.\n\n"
     "  orrery game ball\n"
     "  orrery game ball score\n"
     "  orrery game yard round 2\n"
     "  orrery game yard answer '\"north\"' --hidden\n",
     TAKES(1) | TAKES(2) | TAKES(3), FLAG_BIT(FLAG_HIDDEN), run_game},
    {"send", "ROOM TYPE [JSON]", "send one of a game's own messages",
     "A player's goes to the room's rules and its admins, and an admin's to the room's members.\n\n"
     "  orrery send ball kick --role player --user ann\n"
     "  orrery send yard notice '\"two minutes left\"' --to ann\n",
     TAKES(2) | TAKES(3), FLAG_BIT(FLAG_TO) | FLAG_BIT(FLAG_ROLE), run_send},
    {"materials", "ROOM", "list a room's materials and explicit pairs",
     "The values are those in force. To change one:\n"
     "\n"
     "  orrery command yard '{\"set_material\": {\"name\": \"default\", \"friction\": 0.05}}'\n"
     "  orrery materials yard\n",
     TAKES(1), FLAG_BIT(FLAG_JSON), run_materials},
    {"ray", "ROOM X Y Z DX DY DZ", "find what a ray hits",
     "It starts at X Y Z and runs along DX DY DZ. It does not see a shape that it starts inside\n"
     "of. To hit nothing is no failure.\n\n"
     "  orrery ray yard 0 9 0 0 -1 0\n"
     "  orrery ray yard 0 9 0 0 -1 0 --ignore crate --max-distance 10 --json\n"
     "  orrery ray billiards 0 0.5 0 -1                      a planar room needs no Z\n",
     TAKES(5) | TAKES(7), QUERY_FLAGS | FLAG_BIT(FLAG_MAX_DISTANCE) | FLAG_BIT(FLAG_TICK), run_ray},
    {"cast", "ROOM SHAPE X Y Z DX DY DZ", "find what a moving shape first touches",
     "SHAPE is a convex shape as in a scene file. It starts at X Y Z and moves along DX DY DZ\n"
     "without turning.\n\n"
     "  orrery cast yard '{\"sphere\": {\"radius\": 0.3}}' 0 9 0 0 -1 0\n",
     TAKES(8), QUERY_FLAGS | FLAG_BIT(FLAG_MAX_DISTANCE), run_cast},
    {"overlap", "ROOM SHAPE X Y Z", "list what a shape overlaps",
     "SHAPE is a convex shape as in a scene file, and stands at X Y Z.\n\n"
     "  orrery overlap yard '{\"box\": {\"half_extents\": [2, 1, 2]}}' 0 1.1 0\n",
     TAKES(5), QUERY_FLAGS, run_overlap},
    {"joint", "ROOM JOINT", "show how a joint stands, and its load",
     "Its position is a hinge's angle, a slider's travel or a rod's length. The offset and angles\n"
     "are of its frame on a in its frame on b; the force and torque are on a, in world space.\n\n"
     "  orrery joint level door-hinge\n",
     TAKES(2), FLAG_BIT(FLAG_JSON), run_joint},
    {"pause", "ROOM", "stop a room's clock, and print its tick",
     "Commands still apply, and show at once.\n\n  orrery pause yard\n", TAKES(1), 0, run_pause},
    {"resume", "ROOM", "restart a room's clock", "  orrery resume yard\n", TAKES(1), 0, run_resume},
    {"step", "ROOM", "advance a paused room, and print the new tick",
     "It takes one step unless --count says more.\n\n"
     "  orrery pause yard && orrery step yard --count 60\n",
     TAKES(1), FLAG_BIT(FLAG_COUNT), run_step},
    {"record", "ROOM", "start or end a recording, and print its id",
     "The server needs --data or --redis. To start one that is being made is no error.\n\n"
     "  id=$(orrery record yard)\n"
     "  orrery record yard --stop\n",
     TAKES(1), FLAG_BIT(FLAG_STOP), run_record},
    {"recordings", "[ROOM]", "list the server's recordings, the newest first",
     "With ROOM it lists only those of the rooms that had that name.\n\n"
     "  orrery recordings\n"
     "  orrery recordings yard --json | jq -r '.recordings[0].id'\n",
     TAKES(0) | TAKES(1), FLAG_BIT(FLAG_JSON), run_recordings},
    {"delete-recording", "ID", "remove a recording that has ended",
     "This cannot be undone.\n\n  orrery delete-recording \"$id\"\n", TAKES(1), 0,
     run_delete_recording},
    {"replay", "ID ROOM", "make a read-only room that plays a recording",
     "It starts at the first tick unless --tick says another, and pauses at the last. Use watch,\n"
     "pause, resume, seek and speed on it, and close it when you have done.\n\n"
     "  orrery replay \"$id\" again && orrery watch again\n"
     "  orrery replay \"$id\" still --tick 600 --paused\n",
     TAKES(2), FLAG_BIT(FLAG_TICK) | FLAG_BIT(FLAG_PAUSED), run_replay},
    {"seek", "ROOM TICK", "move a replay to a tick of its recording",
     "A replay that is paused stays so.\n\n  orrery seek again 600\n", TAKES(2), 0, run_seek},
    {"speed", "ROOM SPEED", "change how fast a replay plays",
     "SPEED is from 0.0625 to 16, and 1 is as it was recorded.\n\n  orrery speed again 0.25\n",
     TAKES(2), 0, run_speed},
    {"fork", "ID ROOM", "make a live room from a moment of a recording",
     "It goes on from the last tick unless --tick says another, and has no seats.\n\n"
     "  orrery fork \"$id\" what-if --tick 600\n"
     "  orrery fork \"$id\" kept --persistent\n",
     TAKES(2), FLAG_BIT(FLAG_TICK) | FLAG_BIT(FLAG_PAUSED) | FLAG_BIT(FLAG_PERSISTENT), run_fork},
    {"ping", "[ROOM]", "time a round trip to the server",
     "With ROOM it also prints that room's tick. It pings once unless --count says more.\n\n"
     "  orrery ping\n"
     "  orrery ping yard --count 5 --json\n",
     TAKES(0) | TAKES(1), FLAG_BIT(FLAG_COUNT) | FLAG_BIT(FLAG_JSON), run_ping},
    {"drain", "[NODE]", "move a node's rooms to the rest of its cluster",
     "Players keep their seats. It waits until the node has no rooms left, however long that "
     "takes,\n"
     "and the node takes no more until it is restarted. With no NODE it is the one that --server\n"
     "leads to, so name it when that is a balancer. 'orrery rooms' shows each room's node.\n\n"
     "  orrery drain node-2\n"
     "  orrery --server 10.0.0.7:7400 drain\n",
     TAKES(0) | TAKES(1), 0, run_drain},
    {"load", "[ROOM]", "put a server under load, and report rates and latencies",
     "Creates rooms, or uses ROOM; connects the clients; measures once all have their first\n"
     "snapshot; and closes the rooms that it made. Unless --scene is given, a room holds stacks\n"
     "of four 10 kg cubes on a slow turntable, so that each is awake and moves in every snapshot.\n"
     "Players strike random bodies and ping. Ctrl-C ends it early, with a report. Aim it only at\n"
     "a server of your own. With --radius and no centre, each client follows a body of its own.\n\n"
     "  orrery load --rooms 100 --bodies 64 --clients 400 --rate 30\n"
     "  orrery load --clients 1 --ping-rate 100 --seconds 10 --json       1,000 pings\n"
     "  orrery load yard --clients 200 --players 0                        an audience\n",
     TAKES(0) | TAKES(1),
     STREAM_FLAGS | FLAG_BIT(FLAG_ROOMS) | FLAG_BIT(FLAG_BODIES) | FLAG_BIT(FLAG_SCENE) |
         FLAG_BIT(FLAG_CLIENTS) | FLAG_BIT(FLAG_PLAYERS) | FLAG_BIT(FLAG_VELOCITIES) |
         FLAG_BIT(FLAG_IMPULSE_RATE) | FLAG_BIT(FLAG_IMPULSE_SIZE) | FLAG_BIT(FLAG_PING_RATE) |
         FLAG_BIT(FLAG_SECONDS),
     run_load},
    {"token", "", "make a token for a server that has a secret",
     "It needs --secret-file, --user and --role, and no server. With no --room or --template the\n"
     "token allows every room.\n\n"
     "  openssl rand -hex 32 > secret\n"
     "  orrery-server --secret-file secret &\n"
     "  export ORRERY_TOKEN=$(orrery token --secret-file secret --user ann --role player)\n"
     "  orrery impulse yard crate 60 80 0\n"
     "  orrery token --secret-file secret --user bob --role spectator --room yard\n",
     TAKES(0),
     FLAG_BIT(FLAG_SECRET_FILE) | FLAG_BIT(FLAG_ROLE) | FLAG_BIT(FLAG_ROOM) |
         FLAG_BIT(FLAG_TEMPLATE) | FLAG_BIT(FLAG_EXPIRES_IN),
     run_token},
    {0},
};

static void print_flags(uint64_t chosen)
{
    puts("\nFlags, before or after the command:");
    for (flag_id id = 0; id < FLAG_IDS; id++) {
        const flag *spec = &flags[id];
        if (!(chosen & FLAG_BIT(id)))
            continue;
        int width = printf("  --%s %s", spec->name, spec->value_name ? spec->value_name : "");
        printf("%*s%s", HELP_COLUMN - width, "", spec->help);
        if (spec->variable)
            printf("; also $%s", spec->variable);
        if (spec->fallback)
            printf(" (default: %s)", spec->fallback);
        putchar('\n');
    }
}

static void print_overview(void)
{
    puts("Usage: orrery [FLAGS] COMMAND [ARGUMENTS]\n\n"
         "Talks to an Orrery server, which runs rooms of physics.\n\nCommands:");
    for (const command *known = commands; known->name; known++) {
        int width = printf("  %s %s", known->name, known->operands);
        printf("%*s%s\n", HELP_COLUMN - width, "", known->summary);
    }
    print_flags(COMMON_FLAGS);
    puts("\nBODY and JOINT are names or ids. Units are SI, y is up, and numbers may be negative.\n"
         "The exit code is 0 once the server has confirmed, 1 on failure and 2 for wrong usage.\n\n"
         "To begin, start orrery-server, and then:\n"
         "  orrery rooms                          see which rooms there are\n"
         "  orrery watch yard                     keep this open in one terminal\n"
         "  orrery impulse yard crate 60 80 0     and push a crate from another\n\n"
         "'orrery COMMAND --help' has each command's flags and examples.");
}

void print_help(const command *topic)
{
    if (!topic) {
        print_overview();
        return;
    }
    printf("Usage: orrery %s %s%s[FLAGS]\n\n%c%s.\n\n%s", topic->name, topic->operands,
           *topic->operands ? " " : "", toupper(*topic->summary), topic->summary + 1,
           topic->details);
    print_flags(topic->flags | FLAG_BIT(FLAG_SERVER) | FLAG_BIT(FLAG_TOKEN) | FLAG_BIT(FLAG_USER));
}
