// Copies bodies field by field; one that is left out keeps the engine's default.
#include <string.h>

#include "world/definitions.h"

enum {
    LONGEST_TAG_BYTES = 256,
    COLOUR_DIGITS = 6,
};

static bool define_motion(Orrery__V1__Motion motion, orr_body_def *def, wire_error *error)
{
    switch (motion) {
    case ORRERY__V1__MOTION__MOTION_DYNAMIC:
        def->motion = ORR_MOTION_DYNAMIC;
        return true;
    case ORRERY__V1__MOTION__MOTION_STATIC:
        def->motion = ORR_MOTION_STATIC;
        return true;
    case ORRERY__V1__MOTION__MOTION_KINEMATIC:
        def->motion = ORR_MOTION_KINEMATIC;
        return true;
    default:
        return world_refuse_field("motion", "must be dynamic, static or kinematic", error);
    }
}

// `x_bit` is the lock for x; those for y and z follow it.
static bool read_axes(const char *field, const char *letters, uint32_t x_bit, uint32_t *locks,
                      wire_error *error)
{
    static const char axes[] = "xyzXYZ";
    for (const char *letter = letters; letter && *letter; letter++) {
        const char *axis = strchr(axes, *letter);
        if (!axis) {
            wire_fail(error, WIRE_CODE(INVALID),
                      "must be some of the letters x, y and z, such as \"xz\", got %s",
                      wire_quote(letters).text);
            return wire_error_in_field(error, "locks.%s", field);
        }
        *locks |= x_bit << (axis - axes) % 3;
    }
    return true;
}

static bool check_colour(const char *colour, wire_error *error)
{
    if (!colour || (colour[0] == '#' && strlen(colour + 1) == COLOUR_DIGITS &&
                    strspn(colour + 1, "0123456789abcdefABCDEF") == COLOUR_DIGITS))
        return true;
    wire_fail(error, WIRE_CODE(INVALID), "must be \"#rrggbb\", such as \"#ff8800\", got %s",
              wire_quote(colour).text);
    return wire_error_in_field(error, "colour");
}

static bool check_tag(const char *tag, wire_error *error)
{
    if (!tag || strlen(tag) <= LONGEST_TAG_BYTES)
        return true;
    wire_fail(error, WIRE_CODE(LIMIT), "has %zu bytes, over the limit of %d", strlen(tag),
              LONGEST_TAG_BYTES);
    return wire_error_in_field(error, "tag");
}

bool world_define_properties(const Orrery__V1__Body *body, const world_layers *layers,
                             orr_body_def *def, wire_error *error)
{
    def->gravity_scale = body->gravity_scale;
    def->contact_events = body->contact_events;
    const Orrery__V1__Locks *locks = body->locks;
    if (locks && !(read_axes("linear", locks->linear, ORR_LOCK_X, &def->locks, error) &&
                   read_axes("angular", locks->angular, ORR_LOCK_ABOUT_X, &def->locks, error)))
        return false;
    return world_read_filter(layers, body->filter, &def->filter, error) &&
           check_colour(body->colour, error) && check_tag(body->tag, error);
}

static bool define_inertia(const Orrery__V1__Body *body, world_body_def *out, wire_error *error)
{
    const double *given = body->inertia;
    if (body->n_inertia == 0)
        return true;
    out->def.inertia = &out->inertia;
    if (body->n_inertia == 3) {
        out->inertia = (orr_mat3){{{given[0], 0, 0}, {0, given[1], 0}, {0, 0, given[2]}}};
        return true;
    }
    if (body->n_inertia == 9)
        return memcpy(out->inertia.m, given, sizeof out->inertia.m);
    wire_fail(error, WIRE_CODE(INVALID), "must be 3 moments or a matrix of 9 numbers, got %zu",
              body->n_inertia);
    return wire_error_in_field(error, "inertia");
}

static orr_character_def define_character(const Orrery__V1__Character *character)
{
    orr_character_def def = orr_default_character();
    def.max_speed = OR_AUTO(character, max_speed);
    def.acceleration = OR_AUTO(character, acceleration);
    def.air_acceleration = OR_AUTO(character, air_acceleration);
    def.jump_speed = OR_AUTO(character, jump_speed);
    def.step_height = OR_AUTO(character, step_height);
    def.max_slope = character->max_slope;
    def.push_force = OR_AUTO(character, push_force);
    return def;
}

bool world_define_body(const Orrery__V1__Body *body, const world_layers *layers,
                       world_body_def *out, wire_error *error)
{
    orr_body_def *def = &out->def;
    *def = orr_default_body();
    def->mass = OR_AUTO(body, mass);
    def->linear_damping = body->linear_damping;
    def->angular_damping = body->angular_damping;
    def->never_sleep = body->never_sleep;
    if (body->character) {
        out->character = define_character(body->character);
        def->character = &out->character;
    }
    return define_motion(body->motion, def, error) &&
           READ_VECTOR(body, position, &def->position, error) &&
           READ_ROTATION(body, &def->rotation, error) &&
           READ_VECTOR(body, velocity, &def->velocity, error) &&
           READ_VECTOR(body, angular_velocity, &def->angular_velocity, error) &&
           READ_VECTOR(body, centre_of_mass, &def->centre_of_mass, error) &&
           define_inertia(body, out, error) && world_define_properties(body, layers, def, error);
}
