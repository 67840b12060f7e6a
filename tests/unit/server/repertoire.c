// The requests of repertoire.h, as JSON with single quotes.
#include "unit/server/repertoire.h"

#include <stdio.h>

#include "support/talker.h"

enum {
    RIGID = 1 << CHURN_RIGID,
    POINTS = 1 << CHURN_PARTICLES,
    FLAT = 1 << CHURN_PLANAR,
    DEEP = RIGID | POINTS,
    ALL = DEEP | FLAT,
};

#define COMMAND(text) "'command': {" text "}"
#define SPAWN(name, x, rest)                                                                       \
    COMMAND("'spawn': {'name': '" name "', 'position': [" x ", 1, 0], " rest "}")
#define JOIN(name, a, rest) COMMAND("'add_joint': {'name': '" name "', 'a': '" a "', " rest "}")
#define SHAPE(text) "'shapes': [{" text "}]"
#define HULL "'hull': {'points': [0, 0, 0, 0.4, 0, 0, 0, 0.4, 0, 0, 0, 0.4]}"
#define MESH "'mesh': {'vertices': [0, 0, 0, 2, 0, 0, 0, 0, 2], 'indices': [0, 2, 1]}"
#define CUBE "'box': {'half_extents': [0.3, 0.3, 0.3]}"
#define STATIC "'motion': 'static', "

static const struct {
    unsigned kinds;
    const char *json;
} requests[] = {
    {ALL, COMMAND("'set_material': {'name': 'gum', 'restitution': 0.70000000000000011}")},
    {ALL, COMMAND("'set_material': {'name': 'gum', 'with': 'felt', 'friction': 0.2}")},
    {ALL, COMMAND("'set_impacts': {'limit': 5}")},
    {DEEP, SPAWN("a", "-5",
                 "'mass': 1, 'owner': 'cy', 'contact_events': true, 'velocity': [0, -5, 0], " SHAPE(
                     "'sphere': {'radius': 0.3}, 'material': 'gum'"))},
    {FLAT, SPAWN("a", "-6",
                 "'owner': 'cy', 'contact_events': true, 'velocity': [0, -5], " SHAPE(
                     "'circle': {'radius': 0.3}, 'material': 'gum'"))},
    {RIGID, SPAWN("b", "-4", SHAPE(CUBE))},
    {POINTS, SPAWN("b", "-4", "'mass': 1")},
    {FLAT, SPAWN("b", "-7", SHAPE("'box': {'half_extents': [0.3, 0.3]}"))},
    {RIGID, SPAWN("c", "-3", SHAPE("'capsule': {'radius': 0.2, 'half_height': 0.2}"))},
    {RIGID, SPAWN("d", "4", SHAPE("'cylinder': {'radius': 0.2, 'half_height': 0.2}"))},
    {RIGID, SPAWN("e", "5", SHAPE("'cone': {'radius': 0.2, 'half_height': 0.2}"))},
    {RIGID, SPAWN("f", "3", SHAPE("'ellipsoid': {'radii': [0.2, 0.3, 0.4]}}, {" HULL))},
    {FLAT, SPAWN("c", "-8", SHAPE("'oval': {'radii': [0.3, 0.2]}"))},
    {FLAT, SPAWN("d", "9",
                 SHAPE("'outline': {'start': [0, 0], 'edges': [{'to': [1, 0]}, "
                       "{'to': [0, 0], 'radius': 0.6}]}"))},
    {DEEP, SPAWN("roof", "7", STATIC SHAPE(MESH "}, {" HULL))},
    {DEEP, SPAWN("hill", "-9",
                 STATIC SHAPE("'heightfield': {'heights': [0, 1, 0, 0], 'spacing': [1, 1]}"))},
    {ALL, COMMAND("'spawn': {" STATIC "'position': [0, -5, 0], " SHAPE("'plane': {}") "}")},
    {ALL, SPAWN("lift", "10", "'motion': 'kinematic'")},
    {DEEP, SPAWN("runaway", "11.9",
                 "'mass': 1, 'velocity': [9, 0, 0], " SHAPE("'sphere': {'radius': 0.1}"))},
    {FLAT, SPAWN("runaway", "11.9",
                 "'mass': 1, 'velocity': [9, 0, 0], " SHAPE("'circle': {'radius': 0.1}"))},
    {ALL, JOIN("link", "a", "'b': 'b', 'rod': {}")},
    {ALL, JOIN("leash", "b", "'cable': {'anchor': [-4, 3, 0], 'length': 5}")},
    {RIGID, JOIN("socket", "c", "'ball': {'anchor': [-3, 1.5, 0]}")},
    {RIGID, JOIN("rail", "d", "'slider': {'axis': [0, 1, 0]}")},
    {RIGID, JOIN("glue", "e", "'break_force': 1, 'fixed': {}")},
    {RIGID, JOIN("pin", "f", "'hinge': {'anchor': [3, 1, 0], 'axis': [0, 1, 0]}")},
    {RIGID, JOIN("gimbal", "f", "'b': 'd', 'six_dof': {'anchor': [3.5, 1, 0]}")},
    {ALL, COMMAND("'set_joint': {'joint': 'leash', 'to': {'cable': {'length': 4}}}")},
    {RIGID, COMMAND("'set_joint': {'joint': 'socket', 'to': {'ball': {'cone': 1}}}")},
    {RIGID, COMMAND("'set_joint': {'joint': 'pin', 'motor': {'speed': 1, 'max_force': 5}}")},
    {ALL, COMMAND("'add_force': {'name': 'coil', 'spring': {'a': 'a', 'b': 'b', 'stiffness': 9}}")},
    {ALL, COMMAND("'add_force': {'bungee': {'a': 'b', 'anchor': [-4, 3, 0], 'stiffness': 2}}")},
    {ALL, COMMAND("'add_force': {'body': 'a', 'wind': {'velocity': [1, 0, 0], 'linear': 1}}")},
    {ALL, COMMAND("'add_force': {'body': 'a', 'gravity': {'acceleration': [0, -1, 0]}}")},
    {ALL, COMMAND("'add_force': {'body': 'a', 'buoyancy': {'level': 0.2, 'density': 2}}")},
    {ALL, COMMAND("'add_force': {'blast': {'centre': [-5, 0, 0], 'radius': 3, 'impulse': 1}}")},
    {POINTS, COMMAND("'add_rope': {'name': 'tail', 'start': {'body': 'b'}, 'end': {'position': "
                     "[-4, 3, 1]}, 'links': 3, 'radius': 0.05, 'owner': 'di'}")},
    {POINTS, COMMAND("'add_net': {'corners': [4, 2, 4, 5, 2, 4, 5, 2, 5, 4, 2, 5], "
                     "'links': [2, 1]}")},
    {ALL, COMMAND("'impulse': {'body': 'a', 'linear': [0, -1, 0]}")},
    {ALL, COMMAND("'set_force': {'body': 'b', 'force': [1, 0, 0]}")},
    {ALL, COMMAND("'set_state': {'body': 'b', 'velocity': [0, 1, 0]}")},
    {ALL, COMMAND("'move_to': {'body': 'lift', 'position': [10, 2, 0], 'duration': 0.1}")},
    {RIGID, COMMAND("'steer': {'body': 'hero', 'velocity': [0, 0, 1], 'jump': true}")},
    {ALL, COMMAND("'set_shape': {'body': 'a', 'to': {'friction': 0.1}}")},
    {RIGID, COMMAND("'set_shape': {'body': 'b', 'to': {" HULL "}}")},
    {DEEP, COMMAND("'set_shape': {'body': 'hill', 'to': {" MESH "}}")},
    {FLAT, COMMAND("'set_shape': {'body': 'b', 'to': {'outline': {'points': [0, 0, 0.5, 0, 0, "
                   "0.5]}}}")},
    {ALL, COMMAND("'set_body': {'body': 'b', 'owner': 'eve', 'tag': 'x', 'gravity_scale': 2, "
                  "'filter': {'layers': ['red']}, 'contact_events': true}")},
    {RIGID, COMMAND("'set_body': {'body': 'c', 'locks': {'linear': 'z'}, 'contact_events': true}")},
    {ALL, COMMAND("'set_game_state': {'key': 'score', 'json': '[1234567890123456789, [2]]'}")},
    {ALL, COMMAND("'set_game_state': {'key': 'deck', 'json': '1', 'hidden': true}")},
    {ALL, COMMAND("'set_game_state': {'key': 'deck', 'hidden': true}")},
    {ALL, "'cast_ray': {'origin': [0, 2.5, 0], 'direction': [0, -1, 0]}"},
    {ALL, "'cast_ray': {'origin': [0, 2.5, 0], 'direction': [0, -1, 0], 'tick': 1.5}"},
    {DEEP, "'cast_shape': {'shape': {" HULL ", 'position': [0, 3, 0]}, 'direction': [0, -1, 0]}"},
    {FLAT,
     "'cast_shape': {'shape': {'outline': {'points': [0, 0, 1, 0, 0, 1]}, 'position': [0, 3]},"
     " 'direction': [0, -1]}"},
    {ALL, "'overlap': {'shape': {'box': {'half_extents': [4, 4, 4]}}}"},
    {RIGID, "'get_joint': {'joint': 'socket'}"},
    {RIGID, "'get_ground': {'body': 'hero'}"},
    {RIGID, COMMAND("'remove': {'joint': 'gimbal'}")},
    {ALL, COMMAND("'remove': {'force': 'coil'}")},
    {RIGID, COMMAND("'remove': {'body': 'f'}")},
    {DEEP, COMMAND("'remove': {'body': 'roof'}")},
    {FLAT, COMMAND("'remove': {'body': 'bob'}")},
};

const Orrery__V1__ClientMessage *repertoire_request(int kind, size_t index)
{
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        if (!(requests[i].kinds & 1U << kind) || index-- > 0)
            continue;
        char json[512];
        snprintf(json, sizeof json, "{%s}", requests[i].json);
        return (void *)read_test_json(&orrery__v1__client_message__descriptor, json, &the.arena);
    }
    return NULL;
}
