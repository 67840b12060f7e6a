// The steering rule of docs/characters.md, with planes for all that a character meets.
#include "walker.h"

#define LONGEST_SLICE_S (1.0 / 30)

static double or_default(double value, double fallback)
{
    return value < 0 ? fallback : value;
}

walk_rule walk_rule_make(const steering_settings *settings, vec3 gravity, double units_per_metre,
                         uint32_t tick_rate)
{
    const double metre = units_per_metre, strength = vector_length(gravity);
    walk_rule rule = {.settings = *settings,
                      .up = strength > 0 ? vector_scale(gravity, -1 / strength) : (vec3){0, 1, 0},
                      .gravity = -strength * settings->gravity_scale,
                      .metre = metre,
                      .tick_s = 1.0 / tick_rate};
    rule.settings.max_speed = or_default(settings->max_speed, 8 * metre);
    rule.settings.acceleration = or_default(settings->acceleration, 40 * metre);
    rule.settings.air_acceleration = or_default(settings->air_acceleration, 8 * metre);
    rule.settings.jump_speed = or_default(settings->jump_speed, 5 * metre);
    return rule;
}

static void steer(walker *self, const walk_rule *rule, double slice_s)
{
    const steering_settings *settings = &rule->settings;
    const vec3 level = vector_across(self->wish, rule->up);
    const vec3 wish = {settings->locked[0] ? 0 : level.x, settings->locked[1] ? 0 : level.y,
                       settings->locked[2] ? 0 : level.z};
    const vec3 wanted =
        vector_difference(vector_shorten(wish, settings->max_speed), self->velocity);
    const double rate = self->on_ground ? settings->acceleration : settings->air_acceleration;
    self->velocity = vector_add(self->velocity, 1, vector_shorten(wanted, rate * slice_s));
}

static void keep_out_of_walls(walker *self)
{
    for (int i = 0; i < WALKER_WALLS; i++) {
        const barrier *wall = &self->walls[i];
        const double depth = barrier_depth(wall, self->position);
        if (depth <= 0)
            continue;
        self->position = vector_add(self->position, depth, wall->normal);
        if (vector_dot(self->velocity, wall->normal) < 0)
            self->velocity = vector_across(self->velocity, wall->normal);
    }
}

static void rise_or_fall(walker *self, const walk_rule *rule, double slice_s)
{
    if (!self->on_ground) {
        const double rise = (self->rising + rule->gravity * slice_s / 2) * slice_s;
        self->position = vector_add(self->position, rise, rule->up);
        self->rising += rule->gravity * slice_s;
    }
    const double depth = barrier_depth(&self->floor, self->position);
    if (self->on_ground || (depth > 0 && self->rising < 0)) {
        self->position = vector_add(self->position, depth, rule->up);
        self->rising = -vector_dot(self->velocity, self->floor.normal);
        self->on_ground = true;
    }
}

void walker_step(walker *self, const walk_rule *rule, bool jump)
{
    const int slices = (int)ceil(rule->tick_s / LONGEST_SLICE_S * (1 - 1e-6));
    const double slice_s = rule->tick_s / slices;
    for (int slice = 0; slice < slices; slice++) {
        steer(self, rule, slice_s);
        if (jump && slice == 0 && self->on_ground) {
            self->rising = rule->settings.jump_speed;
            self->on_ground = false;
        }
        self->position = vector_add(self->position, slice_s, self->velocity);
        keep_out_of_walls(self);
        rise_or_fall(self, rule, slice_s);
    }
}
