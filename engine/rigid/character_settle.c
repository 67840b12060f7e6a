// The end of a character's slice: getting out of walls, following the ground, and landing.
#include "rigid/character_stride.h"
#include "rigid/pairs.h"

// More than the push of a contact that only bears it.
static const float tripped_speed_m_s = 0.01F;
// A wall gives way no more than this share of the radius, however hard it is squeezed.
static const float deepest_share = 0.125F;
// The sine of the angle by which a contact must turn from the ground that it had, to be on an edge.
static const float edge_sine = 0.005F;

enum {
    MOST_WALLS = 4
};

static vec3 place_outside_walls(const probe *from, vec3 *velocity)
{
    vec3 at = V3_ZERO;
    for (int i = 0; i < MOST_WALLS; i++) {
        const touch wall = deepest_wall(from, at);
        const float excess = -wall.separation - deepest_share * from->radius;
        if (!wall.body || excess <= 0) {
            break;
        }
        at = v3_add_scaled(at, wall.normal, excess);
        *velocity =
            v3_sub_scaled(*velocity, wall.normal, min_float(v3_dot(*velocity, wall.normal), 0));
    }
    return at;
}

// Takes from a velocity what it has along `way`, up to `most`.
static vec3 without_part(vec3 velocity, vec3 against, vec3 way, float most)
{
    const float length = v3_length(way);
    if (length == 0) {
        return velocity;
    }
    const float part = clamp_float(v3_dot(v3_sub(velocity, against), way) / length, 0, most);
    return v3_sub_scaled(velocity, way, part / length);
}

// Over an edge with nothing beyond, it keeps its feet only as far as it would by rolling round it.
static bool walks_off(const probe *from, const footing *ground, vec3 relative)
{
    const vec3 plane = from->self->ground_normal;
    const vec3 edge = v3_cross(plane, ground->pressed);
    const vec3 outward = v3_cross(edge, from->up);
    if (v3_length(outward) < edge_sine || v3_dot(relative, outward) <= 0) {
        return false;
    }
    const vec3 across = v3_cross(along_plane(relative, plane, from->up), v3_normalise(edge));
    const float gravity = (float)d3_length(gravity_on(&from->rigid->base, from->self->body));
    const bool could_roll =
        is_walkable(from, ground->pressed) && v3_length_squared(across) <= gravity * from->radius;
    return !could_roll && is_brink(from, ground, v3_normalise(outward));
}

// Moves `*at` down to the ground of one who walks, or else by as much as it was lifted.
static footing follow_ground(const probe *from, vec3 *at, vec3 velocity, float dt_s)
{
    const character *self = from->self;
    const vec3 relative = level_part(v3_sub(velocity, self->carried), from->up);
    const float climbed = max_float(v3_dot(v3_sub(velocity, self->carried), from->up), 0) * dt_s;
    const float downhill = v3_length(relative) * dt_s / self->least_upness *
                           sqrtf(1 - self->least_upness * self->least_upness);
    const float most =
        self->stride.lift + climbed + max_float(self->step_height, downhill) + from->reach;
    const float drop = most * cast_capsule(from, *at, v3_scale(from->up, -most)).share;
    const vec3 below = v3_sub_scaled(*at, from->up, drop);
    const touches near = find_touches(from, below);
    footing ground = find_footing(from, below, &near, true);
    if (ground.body) {
        const vec3 own = v3_sub(velocity, known_ground_velocity(from, &ground, dt_s));
        const vec3 knock = v3_sub(own, v3_sub(self->stride.planned, self->carried));
        const bool is_thrown = is_leaving(from, &ground, own) && is_leaving(from, &ground, knock);
        ground = is_thrown || walks_off(from, &ground, relative) ? (footing){0} : ground;
    }
    *at = v3_sub_scaled(*at, from->up, ground.body ? drop : min_float(drop, self->stride.lift));
    return ground;
}

static footing land(const probe *from, vec3 at, vec3 *velocity, float dt_s)
{
    const touches near = find_touches(from, at);
    const footing ground = find_footing(from, at, &near, false);
    if (!ground.body ||
        is_leaving(from, &ground, v3_sub(*velocity, known_ground_velocity(from, &ground, dt_s)))) {
        return (footing){0};
    }
    // With no friction, the solver has turned some of the fall into a slide.
    const vec3 downhill = level_part(ground.pressed, from->up);
    if (v3_length(downhill) > LEAST_ANGLE) {
        const stride *last = &from->self->stride;
        const float falling = max_float(-v3_dot(last->planned, from->up), 0);
        *velocity = without_part(*velocity, last->planned, downhill, falling);
    }
    return ground;
}

static bool could_be_knocked(const rigid_system *rigid, const character *self)
{
    const orr_system *system = &rigid->base;
    const body_record *bodies = system->bodies.items;
    const uint32_t ground = slots_find(&system->body_slots, self->ground.value);
    edge_cursor cursor = walk_edges(rigid, self->body);
    for (uint32_t edge; (edge = take_edge(&cursor));) {
        const uint32_t other = body_across(rigid, edge);
        if (graph_has(&rigid->contacts, edge / 2) && bodies[other].awake &&
            (other != ground || body_is_dynamic(system, other))) {
            return true;
        }
    }
    return bodies[self->body].first_joint || bodies[self->body].first_force;
}

// The solver takes an edge for a plane, which may turn a walker upwards where its path was clear.
static vec3 solved_velocity(const probe *from)
{
    const character *self = from->self;
    const vec3 solved = from->rigid->bodies.items[self->body].velocity;
    const bool has_tripped = v3_dot(v3_sub(solved, self->stride.planned), self->ground_normal) >
                                 tripped_speed_m_s * from->rigid->metre &&
                             !could_be_knocked(from->rigid, self);
    return has_tripped ? self->stride.planned : solved;
}

void end_stride(probe *from, character *self, float dt_s)
{
    stride *last = &self->stride;
    vec3 velocity = without_part(solved_velocity(from), v3_sub(last->planned, last->surplus),
                                 last->surplus, v3_length(last->surplus));
    vec3 at = place_outside_walls(from, &velocity);
    const footing ground = self->ground.value ? follow_ground(from, &at, velocity, dt_s)
                                              : land(from, at, &velocity, dt_s);
    if (ground.body) {
        self->carried = known_ground_velocity(from, &ground, dt_s);
        const vec3 level = level_part(v3_sub(velocity, self->carried), from->up);
        velocity = v3_add(self->carried, along_plane(level, ground.normal, from->up));
    }
    set_ground(from, self, &ground);
    last->shift = at;
    last->velocity = velocity;
}
