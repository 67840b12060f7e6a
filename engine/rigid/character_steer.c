// The start of a character's slice: finding its ground, steering, jumping and choosing its path.
#include "rigid/character_path.h"
#include "rigid/character_stride.h"

// A knock that lifts it more slowly would be a hop of a centimetre.
static const float thrown_speed_m_s = 0.5F;
static const float landed_speed_m_s = 0.001F;

void set_ground(const probe *from, character *self, const footing *ground)
{
    self->ground = ground->body ? body_handle(&from->rigid->base, ground->body) : (orr_body_id){0};
    self->ground_normal = ground->normal;
}

vec3 known_ground_velocity(const probe *from, const footing *ground, float dt_s)
{
    return from->self->ground.value && !body_is_dynamic(&from->rigid->base, ground->body)
               ? from->self->carried
               : velocity_of_point(from, ground->body, ground->point, dt_s);
}

bool is_leaving(const probe *from, const footing *ground, vec3 relative)
{
    return from->self->ground.value
               ? v3_dot(relative, ground->normal) > thrown_speed_m_s * from->rigid->metre
               : v3_dot(relative, ground->pressed) > landed_speed_m_s * from->rigid->metre;
}

// The steering rule. In the air, it may not press on a slope that it is sliding down.
static vec3 steered(const probe *from, const touches *near, const walk *path, float dt_s)
{
    const character *self = from->self;
    const vec3 wish =
        unlocked(&from->rigid->base, self->body, level_part(self->steering, from->up));
    const float rate = path->has_ground ? self->acceleration : self->air_acceleration;
    vec3 change = v3_no_longer_than(v3_sub(v3_no_longer_than(wish, self->max_speed), path->before),
                                    rate * dt_s);
    for (uint32_t i = 0; !path->has_ground && i < near->steep_count; i++) {
        const vec3 normal = near->steep[i].normal;
        const vec3 outward = level_part(normal, from->up);
        const float pressing = -v3_dot(change, outward);
        if (v3_dot(normal, from->up) > LEAST_ANGLE && pressing > 0) {
            change = v3_add_scaled(change, outward, pressing / v3_length_squared(outward));
        }
    }
    return v3_add(path->before, change);
}

void plan_stride(probe *from, character *self, float dt_s)
{
    const rigid_body *bodies = from->rigid->bodies.items;
    const vec3 up = from->up;
    const touches near = find_touches(from, V3_ZERO);
    footing ground = find_footing(from, V3_ZERO, &near, self->ground.value != 0);
    vec3 relative = v3_sub(bodies[self->body].velocity, self->carried);
    if (ground.body) {
        const vec3 own =
            v3_sub(bodies[self->body].velocity, known_ground_velocity(from, &ground, dt_s));
        if (is_leaving(from, &ground, own)) {
            ground = (footing){0};
        } else {
            relative = own;
            self->carried = velocity_of_point(from, ground.body, ground.point, dt_s);
        }
    }
    walk path = {.carried = self->carried, .before = level_part(relative, up)};
    path.has_ground = ground.body != 0;
    path.velocity = steered(from, &near, &path, dt_s);
    float rising = path.has_ground ? 0 : v3_dot(relative, up);
    if (path.has_ground && self->wants_jump) {
        rising = self->jump_speed;
        ground = (footing){0};
        path.has_ground = false;
    }
    self->wants_jump = false;
    set_ground(from, self, &ground);
    path.plane = path.has_ground ? ground.normal : up;
    path.raised = path.has_ground ? height_over_feet(from, V3_ZERO, ground.point) : 0;
    find_path(from, &path, dt_s);

    const float lift = path.lift * cast_capsule(from, V3_ZERO, v3_scale(up, path.lift)).share;
    const vec3 chord = v3_scale(v3_sub_scaled(path.end, up, lift), 1 / dt_s);
    const vec3 velocity = v3_add_scaled(v3_add(self->carried, chord), up, rising);
    const vec3 from_ground = v3_sub(from->origin.position, bodies[ground.body].position);
    self->stride = (stride){
        .shift = v3_scale(up, lift),
        .velocity = velocity,
        .planned = velocity,
        .surplus = v3_sub(level_part(chord, up), path.velocity),
        .lean = path.lean,
        .foot = v3_add(from_ground, ground.point),
        .pressed = lift == 0 && is_walkable(from, ground.pressed) ? ground.pressed : V3_ZERO,
        .lift = lift};
}
