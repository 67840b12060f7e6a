// Texts are JSON with single quotes, in which `fill_in` replaces each $ and the letter after it.
#include "unit/server/churn.h"

#include <stdio.h>
#include <string.h>

#include "wire/json.h"

#define COUNT(list) (sizeof(list) / sizeof *(list))

const char *const churn_names[CHURN_KINDS] = {"rigid", "particles", "planar"};

// The stored samples were made from these scenes, which must therefore stay as they are.
static const char common_fields[] =
    "'layers': ['red', 'blue'], 'metadata': {'map': 'yard'}, 'max_rewind': 0.1, 'persistent': "
    "true, 'bounds': {'min': [-12, -6, -12], 'max': [12, 30, 12]}, 'precision': {}, 'players': "
    "{'capacity': 3, 'view_radius': 3, 'leftovers': 'share'}, 'materials': [{'name': 'felt', "
    "'friction': 0.9}, {'name': 'felt', 'with': 'default', 'restitution': 0.6}], 'forces': "
    "[{'name': 'air', 'drag': {'linear': 0.01}}],";

static const char *const scenes[] = {
    ("'system': 'rigid', 'bodies': [ {'name': 'ground', 'motion': 'static', 'shapes': "
     "[{'heightfield': {'heights': [0, 0, 0.2, 0, 0, 0, 0.3, 0, 0], 'spacing': [6, 6]}}]}, "
     "{'motion': 'static', 'position': [3, 0.1, 3], 'shapes': [{'box': {'half_extents': [1, 0.1, "
     "1]}}, {'mesh': $M}]}, {'name': 'ball', 'owner': 'ada', 'position': [0, 1.4, 0], "
     "'contact_events': true, 'shapes': [{'sphere': {'radius': 0.3}, 'material': 'felt'}]}, "
     "{'position': [-2, 1, 0], 'shared': true, 'shapes': [{'mesh': $M}]}, {'position': [2, 1, "
     "-2], 'contact_events': true, 'shapes': [{'hull': $H}]}, {'name': 'hero', 'owner': 'bob', "
     "'position': [-2, 1.2, -2], 'character': {}, 'shapes': [{'capsule': {'radius': 0.3, "
     "'half_height': 0.5}}]}, {'name': 'door', 'position': [0, 3, 3], 'shapes': [{'box': "
     "{'half_extents': [0.5, 0.5, 0.1]}}]}, {'motion': 'kinematic', 'position': [-4, 1, 3], "
     "'shapes': [{'cylinder': {'radius': 0.5, 'half_height': 0.2}}]}, {'motion': 'static', "
     "'shapes': [{'sphere': {'radius': 2}, 'sensor': true}]}], 'joints': [{'name': 'hinge', 'a': "
     "'door', 'hinge': {'anchor': [0.5, 3, 3], 'axis': [0, 1, 0], 'motor': {'speed': 1, "
     "'max_force': 50}}}], 'timeline': [{'tick': 5, 'steer': {'body': 'hero', 'velocity': [1, 0, "
     "0]}}, {'tick': 50, 'spawn': {'position': [1, 4, 1], 'shapes': [{'hull': {'points': [0, 0, "
     "0, 0.7, 0, 0, 0, 0.7, 0, 0, 0, 0.7]}}]}}, {'tick': 90, 'set_shape': {'body': 'ball', 'to': "
     "{'hull': $H}}}]"),
    ("'system': 'particles', 'bodies': [ {'name': 'ground', 'motion': 'static', 'shapes': "
     "[{'heightfield': {'heights': [0, 0, 0.2, 0, 0, 0, 0.3, 0, 0], 'spacing': [6, 6]}}]}, "
     "{'motion': 'static', 'position': [3, 0.1, 3], 'shapes': [{'mesh': $M}, {'hull': $H}]}, "
     "{'name': 'ball', 'owner': 'ada', 'mass': 1, 'position': [0, 1.4, 0], 'contact_events': "
     "true, 'shapes': [{'sphere': {'radius': 0.3}, 'material': 'felt'}]}, {'name': 'bob', 'mass':"
     " 2, 'shared': true, 'position': [2, 3, 0]}, {'motion': 'kinematic', 'position': [-4, 1, 3],"
     " 'shapes': [{'box': {'half_extents': [0.5, 0.5, 0.5]}}]}, {'motion': 'static', 'shapes': "
     "[{'sphere': {'radius': 2}, 'sensor': true}]}], 'ropes': [{'name': 'rope', 'start': "
     "{'position': [3, 4, 0]}, 'end': {'body': 'bob'}, 'links': 4, 'radius': 0.05}], 'nets': "
     "[{'corners': [-3, 2, -3, -1, 2, -3, -1, 2, -1, -3, 2, -1], 'links': [2, 2], 'slack': 0.1}],"
     " 'timeline': [{'tick': 50, 'spawn': {'motion': 'static', 'position': [1, 1, 1], 'shapes': "
     "[{'hull': {'points': [0, 0, 0, 0.7, 0, 0, 0, 0.7, 0, 0, 0, 0.7]}}]}}, {'tick': 90, "
     "'impulse': {'body': 'ball', 'linear': [0, 3, 0]}}]"),
    ("'system': 'planar', 'bodies': [ {'name': 'ground', 'motion': 'static', 'shapes': [{'plane':"
     " {}}]}, {'name': 'ball', 'owner': 'ada', 'position': [0, 1.4], 'contact_events': true, "
     "'shapes': [{'circle': {'radius': 0.3}, 'material': 'felt'}]}, {'position': [-2, 0.5], "
     "'shared': true, 'shapes': [{'box': {'half_extents': [0.5, 0.5]}}]}, {'position': [-4, 1], "
     "'angle': 0.2, 'shapes': [{'outline': {'points': [0, 0, 1, 0, 0, 1]}}]}, {'name': 'bob', "
     "'position': [3, 3], 'shapes': [{'oval': {'radii': [0.4, 0.2]}}]}, {'motion': 'kinematic', "
     "'position': [6, 1], 'shapes': [{'circle': {'radius': 0.5}}]}, {'motion': 'static', "
     "'shapes': [{'circle': {'radius': 2}, 'sensor': true}]}], 'joints': [{'name': 'rod', 'a': "
     "'bob', 'rod': {'anchor': [4, 4]}}], 'timeline': [{'tick': 50, 'spawn': {'position': [1, 6],"
     " 'angle': 1, 'shapes': [{'box': {'half_extents': [0.2, 0.3]}}]}}, {'tick': 90, 'impulse': "
     "{'body': 'ball', 'linear': [0, 300]}}]"),
};

static const char *const commands[] = {
    ("'spawn': {'name': '$n', 'owner': '$u', 'mass': $s, 'position': $P, 'velocity': $V, "
     "'contact_events': $t, 'shapes': [{$R, 'restitution': $s}]}"),
    "'spawn': {'position': $P, 'mass': $v, 'shared': $t, 'shapes': [{$R, 'material': '$m'}]}",
    ("'spawn': {'motion': '$k', 'position': $P, 'shapes': [{'box': {'half_extents': [$s, $s, "
     "$s]}}, {'hull': $H}]}"),
    ("'spawn': {'motion': '$k', 'position': $P, 'shapes': [{'mesh': $M, 'filter': {'layers': "
     "['red']}}]}"),
    "'spawn': {'motion': '$k', 'position': $P, 'shapes': [{$R, 'sensor': $t}]}",
    "'spawn': {'motion': '$k', 'position': $P, 'mass': 1}",
    "'remove': {'body': $b}",
    "'remove': {'joint': $j}",
    "'remove': {'force': $j}",
    "'impulse': {'body': $b, 'linear': $V}",
    "'impulse': {'body': $b, 'linear': [$h, 0, 0], 'point': $P}",
    "'set_force': {'body': $b, 'force': $V}",
    "'set_force': {'body': $b, 'force': $V, 'torque': [0, 0, $h]}",
    "'set_state': {'body': $b, 'position': $P, 'velocity': [$h, $v, 0]}",
    "'set_state': {'body': $b, 'position': [11.9, 1, 0], 'velocity': [9, 0, 0]}",
    "'set_shape': {'body': $b, 'to': {$R, 'friction': $v}}",
    "'set_shape': {'body': $b, 'to': {'hull': $H}}",
    "'set_shape': {'body': $b, 'to': {'material': '$m'}}",
    "'set_material': {'name': '$m', 'restitution': $s, 'friction': $v}",
    "'set_material': {'name': '$m', 'with': '$m', 'friction': $v}",
    "'set_impacts': {'limit': $j, 'fraction': $s, 'tangential_restitution': $s}",
    "'add_joint': {'name': '$n', 'a': $b, 'b': $b, 'rod': {}}",
    "'add_joint': {'a': $b, 'cable': {'anchor': $P, 'restitution': $s}}",
    "'add_joint': {'a': $b, 'b': $b, 'ball': {'anchor': $P}}",
    "'add_joint': {'a': $b, 'break_force': 20, 'hinge': {'anchor': $P, 'axis': [0, 0, 1]}}",
    "'add_joint': {'a': $b, 'b': $b, 'break_force': $v, 'fixed': {}}",
    "'add_joint': {'a': $b, 'slider': {'axis': $V, 'limit': {'min': $v, 'max': $v}}}",
    ("'add_joint': {'a': $b, 'b': $b, 'six_dof': {'anchor': $P, 'x': {'limit': {'min': -1, 'max':"
     " $v}}}}"),
    "'set_joint': {'joint': $j, 'motor': {'speed': $v, 'max_force': $v}}",
    "'set_joint': {'joint': $j, 'to': {'ball': {'cone': $v}}}",
    "'set_joint': {'joint': $j, 'to': {'collide': $t, 'cable': {'length': $v}}}",
    "'add_force': {'name': '$n', 'spring': {'a': $b, 'b': $b, 'stiffness': $v}}",
    "'add_force': {'body': $b, 'wind': {'velocity': $V, 'linear': $s}}",
    "'add_force': {'blast': {'centre': $P, 'radius': $v, 'impulse': 2}}",
    ("'add_rope': {'name': '$n', 'start': {'body': $b}, 'end': {'position': [$v, $y, $h]}, "
     "'links': 3, 'owner': '$u'}"),
    ("'add_net': {'name': '$n', 'corners': [0, $y, 0, 1, $y, 0, 1, $y, 1, 0, $y, $h], 'links': "
     "[2, 1]}"),
    "'set_body': {'body': $b, 'owner': '$u', 'shared': $t, 'tag': '$n'}",
    ("'set_body': {'body': $b, 'gravity_scale': $h, 'contact_events': $t, 'filter': {'ignores': "
     "['red']}}"),
    "'set_body': {'body': $b, 'gravity_scale': $s, 'locks': {'linear': 'x', 'angular': '$a'}}",
    "'move_to': {'body': $b, 'position': $P, 'duration': $v}",
    "'steer': {'body': 'hero', 'velocity': [$v, 0, $h], 'jump': $t}",
    "'set_game_state': {'key': '$n', 'json': '[$v]', 'hidden': $t}",
    "'set_game_state': {'key': '$n', 'hidden': $t}",
};

static const char *const queries[] = {
    "'cast_ray': {'origin': $P, 'direction': [0, -1, 0], 'filter': {'ignores': ['red']}}",
    "'cast_shape': {'shape': {$R, 'position': $P}, 'direction': $V, 'max_distance': 9}",
    "'overlap': {'shape': {'box': {'half_extents': [4, 4, 4]}, 'position': $P}}",
    "'get_joint': {'joint': $j}",
    "'get_ground': {'body': 'hero'}",
};

const char churn_script[] =
    "function on_start() public.rings = 0; private.hits = {}; room.set_alarm('bell', 0.1) end\n"
    "function on_contact(a, b) private.hits[#private.hits % 5 + 1] = a.id + b.id end\n"
    "function on_alarm(name)\n"
    "  public.rings = public.rings + 1\n"
    "  local ids = room.bodies()\n"
    "  pcall(room.impulse, {body = ids[math.random(#ids)], linear = {math.random(), 1, 0}})\n"
    "  pcall(room.set_body, {body = ids[math.random(#ids)], shared = public.rings % 2 == 0})\n"
    "  room.set_alarm(name, math.random() / 5)\n"
    "end\n";

typedef struct filling {
    world_info room;
    uint64_t *seed;
    char text[4096];
    size_t size;
} filling;

static void fill_in(filling *self, const char *pattern);

static void add_number(filling *self, double number)
{
    self->size +=
        (size_t)snprintf(self->text + self->size, sizeof self->text - self->size, "%.4g", number);
}

#define ONE_OF(...)                                                                                \
    ((const char *[]){__VA_ARGS__}[random_below(seed, COUNT(((const char *[]){__VA_ARGS__})))])

static const char *choose_text(char letter, bool is_flat, uint64_t *seed)
{
    switch (letter) {
    case 'P':
        return is_flat ? "[$v, $y, 0]" : "[$v, $y, $v]";
    case 'V':
        return is_flat ? "[$v, $v, 0]" : "[$v, $v, $v]";
    case 'R':
        return is_flat ? "'circle': {'radius': $s}" : "'sphere': {'radius': $s}";
    case 'H':
        return "{'points': [0, 0, 0, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5, 0.4, 0.4, 0.4]}";
    case 'M':
        return "{'vertices': [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], "
               "'indices': [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]}";
    case 'h':
        return ONE_OF("$v", "$v", "1e9");
    case 'n':
        return ONE_OF("a", "b", "c", "d", "e", "a-2", "b-1-1", "c-1/2", "d-2/3");
    case 'u':
        return ONE_OF("ada", "bob", "");
    case 'm':
        return ONE_OF("felt", "default", "new");
    case 'k':
        return ONE_OF("dynamic", "dynamic", "static", "kinematic");
    case 'a':
        return ONE_OF("", "z", "xy");
    default:
        return ONE_OF("true", "false");
    }
}

static void add_choice(filling *self, char letter)
{
    // Ids pass the count as bodies come and go. The first is the ground, which stays.
    if (letter == 'b')
        add_number(self, 2 + random_below(self->seed, self->room.bodies + 4));
    else if (letter == 'j')
        add_number(self, 1 + random_below(self->seed, 6));
    else if (letter == 'v')
        add_number(self, random_between(self->seed, -3, 5));
    else if (letter == 'y')
        add_number(self, random_between(self->seed, 0.5, 5));
    else if (letter == 's')
        add_number(self, random_between(self->seed, 0.1, 0.6));
    else
        fill_in(self, choose_text(letter, self->room.system == ORRERY__V1__SYSTEM__SYSTEM_PLANAR,
                                  self->seed));
}

static void fill_in(filling *self, const char *pattern)
{
    for (; *pattern; pattern++) {
        assert_true(self->size + 32 < sizeof self->text);
        if (*pattern == '$')
            add_choice(self, *++pattern);
        else if (*pattern == '\'')
            self->text[self->size++] = '"';
        else
            self->text[self->size++] = *pattern;
    }
}

static void *read_filled(const ProtobufCMessageDescriptor *descriptor, filling *self,
                         const char *start, const char *rest)
{
    fill_in(self, "{");
    fill_in(self, start);
    fill_in(self, rest);
    fill_in(self, "}");
    void *message =
        wire_json_read(descriptor, "churn", self->text, self->size, &the.arena, &the.error);
    if (!message)
        fail_msg("%s", the.error.message);
    return message;
}

Orrery__V1__Scene *churn_scene(int kind)
{
    uint64_t unused = 0;
    return read_filled(&orrery__v1__scene__descriptor, &(filling){.seed = &unused}, common_fields,
                       scenes[kind]);
}

Orrery__V1__Command *churn_command(const world *room, uint64_t *seed)
{
    const char *pattern = commands[random_below(seed, COUNT(commands))];
    return read_filled(&orrery__v1__command__descriptor,
                       &(filling){.room = world_describe(room), .seed = seed}, "", pattern);
}

Orrery__V1__ClientMessage *churn_query(const world *room, uint64_t *seed)
{
    const char *pattern = queries[random_below(seed, COUNT(queries))];
    return read_filled(&orrery__v1__client_message__descriptor,
                       &(filling){.room = world_describe(room), .seed = seed}, "", pattern);
}
