// Keeps a player's bodies ordinary: of modest size, able to be pushed, and stopped by walls.
#include <inttypes.h>
#include <string.h>

#include "room/access_limits.h"

// These bound what one body can cost in each step.
#define MOST_SHAPES 16
#define MOST_CORNERS 64
/// With much more, nothing could move the body.
#define MOST_DAMPING_PER_S 10
/// A character leans on things with its weight at this gravity, unless it says otherwise.
#define STANDARD_GRAVITY_M_S2 9.81

static bool check_at_most(const trial *self, const char *field, double amount, double most,
                          const char *unit)
{
    if (amount <= most)
        return true;
    wire_fail(self->error, WIRE_CODE(LIMIT), "%g is over a player's limit of %g %s", amount, most,
              unit);
    return wire_error_in_field(self->error, "%s", field);
}

static size_t corners_of(const Orrery__V1__Shape *shape)
{
    if (shape->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_HULL)
        return shape->hull->n_points / 3;
    if (shape->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_OUTLINE)
        return shape->outline->n_edges + shape->outline->n_points / 2;
    return 0;
}

static bool check_shape(const trial *self, const Orrery__V1__Shape *shape)
{
    return ALLOW_ONLY(self, shape, "name", "position", "rotation", "angle", "density", "friction",
                      "static_friction", "restitution", "rolling_friction", "spinning_friction",
                      "material", "sensor", "sphere", "box", "capsule", "ellipsoid", "circle",
                      "oval", "outline", "cylinder", "cone", "hull") &&
           (!shape->sensor || access_forbid_field(self, "sensor", "is not for a player to give"));
}

static bool check_shapes(const trial *self, const Orrery__V1__Body *body)
{
    size_t corners = 0;
    for (size_t i = 0; i < body->n_shapes; i++) {
        if (!check_shape(self, body->shapes[i]))
            return wire_error_in_field(self->error, "shapes[%zu]", i);
        corners += corners_of(body->shapes[i]);
    }
    return check_at_most(self, "shapes", (double)body->n_shapes, MOST_SHAPES, "shapes") &&
           check_at_most(self, "shapes", (double)corners, MOST_CORNERS, "points and edges");
}

static bool check_description(const trial *self, const Orrery__V1__Body *body)
{
    if (body->motion != ORRERY__V1__MOTION__MOTION_DYNAMIC)
        return access_forbid_field(self, "motion", "a player may spawn only dynamic bodies");
    if (body->owner && strcmp(body->owner, self->user) != 0)
        return access_forbid_field(self, "owner", "a player's spawn is their own; leave it out");
    if (!ALLOW_ONLY(self, body->locks, "angular"))
        return wire_error_in_field(self->error, "locks");
    if (body->gravity_scale < 0 || body->gravity_scale > 1)
        return access_forbid_field(self, "gravity_scale", "must be from 0 to 1 for a player");
    return ALLOW_ONLY(self, body, "name", "motion", "position", "rotation", "angle", "velocity",
                      "angular_velocity", "mass", "linear_damping", "angular_damping",
                      "never_sleep", "shapes", "locks", "gravity_scale", "contact_events",
                      "character", "colour", "tag", "owner", "shared") &&
           check_at_most(self, "linear_damping", body->linear_damping, MOST_DAMPING_PER_S,
                         "a second") &&
           check_shapes(self, body);
}

static bool check_counts(const trial *self)
{
    const player_terms *terms = self->terms;
    size_t owned = 0;
    world_owned_bodies(self->world, self->user, &owned);
    if (owned >= terms->max_spawns)
        return wire_fail(self->error, WIRE_CODE(LIMIT),
                         "over the limit of %" PRIu32 " bodies for a player (players.max_spawns)",
                         terms->max_spawns);
    // Bodies outlast their owners' seats, and one person may come under many names.
    return world_describe(self->world).bodies <
               (uint64_t)terms->scene_bodies + terms->max_room_spawns ||
           wire_fail(self->error, WIRE_CODE(LIMIT),
                     "over the limit of %" PRIu32
                     " bodies beyond the scene's (players.max_room_spawns)",
                     terms->max_room_spawns);
}

static bool check_character(const trial *self, const Orrery__V1__Character *character,
                            body_bulk bulk, double reach)
{
    const double metre = world_describe(self->world).units_per_metre;
    const double push = character->has_push_force ? character->push_force
                                                  : bulk.mass * STANDARD_GRAVITY_M_S2 * metre;
    return ALLOW_ONLY(self, character, "max_speed", "acceleration", "air_acceleration",
                      "jump_speed", "step_height", "max_slope", "push_force") &&
           access_check_speed(self, "max_speed", character->max_speed, bulk) &&
           access_check_speed(self, "jump_speed", character->jump_speed, bulk) &&
           check_at_most(self, "step_height", character->step_height, reach, "for its size") &&
           access_check_amount(self, "push_force", "a force", push, self->terms->max_force,
                               "max_force");
}

bool access_check_spawn(const trial *self, const Orrery__V1__Body *body)
{
    const player_terms *terms = self->terms;
    body_bulk bulk;
    double reach = 0;
    if (!check_description(self, body) || !check_counts(self) ||
        !world_weigh(self->world, body, &bulk, &reach, self->error))
        return false;
    const double speed = access_length(VECTOR_OF(body, velocity));
    const double rim_speed = access_length(VECTOR_OF(body, angular_velocity)) * bulk.arm;
    return access_check_amount(self, "shapes", "a reach", reach, terms->max_spawn_radius,
                               "max_spawn_radius") &&
           access_check_amount(self, "mass", "a mass", bulk.mass, terms->max_spawn_mass,
                               "max_spawn_mass") &&
           access_check_speed(self, "velocity", speed, bulk) &&
           access_check_speed(self, "angular_velocity", rim_speed, bulk) &&
           (!body->character || check_character(self, body->character, bulk, reach) ||
            wire_error_in_field(self->error, "character"));
}

bool access_check_set_body(const trial *self, const Orrery__V1__SetBody *set)
{
    body_facts body;
    return access_check_body(self, "body", set->body, RIGHT_TO_CHANGE, &body) &&
           ALLOW_ONLY(self, set, "body", "contact_events", "colour", "tag", "shared");
}

bool access_check_set_shape(const trial *self, const Orrery__V1__SetShape *set)
{
    body_facts body;
    return access_check_body(self, "body", set->body, RIGHT_TO_CHANGE, &body) &&
           ALLOW_ONLY(self, set, "body", "shape", "to") &&
           (ALLOW_ONLY(self, set->to, "friction", "static_friction", "restitution",
                       "rolling_friction", "spinning_friction", "material") ||
            wire_error_in_field(self->error, "to"));
}
