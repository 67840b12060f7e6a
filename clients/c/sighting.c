// Explains each miss by the simplest cause: a wall, a slope, a fall, a knock or a teleport.
#include "sighting.h"

#include <string.h>

// As on the server: a knock that lifts a character faster than this throws it.
#define THROWN_M_S 0.5
// A wall that it has walked this far from may have gone by the time that it is back.
#define WALL_MEMORY_M 0.5
// A wall stops what leads into it and nothing else: the sine of the angle that rounding may add.
#define WALL_SINE 0.3

static void forget_walls(walker *self, const walk_rule *rule, const sighting *seen)
{
    for (int i = 0; i < WALKER_WALLS; i++) {
        barrier *wall = &self->walls[i];
        const double gap = -barrier_depth(wall, seen->to);
        if (gap < -seen->tolerance || gap > WALL_MEMORY_M * rule->metre)
            *wall = (barrier){0};
    }
}

// It fell short in a direction that it was steered in, and made no way at all in that direction.
static bool find_wall(walker *self, const sighting *seen, vec3 travel, vec3 error)
{
    const double distance = vector_length(travel);
    vec3 normal = vector_unit(error);
    if (vector_dot(normal, self->wish) >= 0 ||
        fabs(vector_dot(normal, travel)) > fmax(seen->tolerance, WALL_SINE * distance))
        return false;
    // A slide shows the wall's direction better than the small error does.
    if (distance > vector_length(error))
        normal = vector_unit(vector_across(normal, vector_unit(travel)));
    if (vector_length(self->walls[0].normal) > 0)
        memmove(self->walls + 1, self->walls, (WALKER_WALLS - 1) * sizeof *self->walls);
    self->walls[0] = (barrier){seen->to, normal};
    self->velocity = vector_across(self->velocity, normal);
    return true;
}

static void stand(walker *self, const walk_rule *rule, vec3 position, vec3 uphill)
{
    self->on_ground = true;
    self->floor = (barrier){position, vector_difference(rule->up, uphill)};
    self->rising = vector_dot(self->velocity, uphill);
}

// A slope shows twice running; a step does not.
static double lesser_gradient(double a, double b)
{
    return a * b <= 0 ? 0 : fabs(a) < fabs(b) ? a : b;
}

static void correct_height(walker *self, sighting_trail *trail, const walk_rule *rule,
                           const sighting *seen, double error)
{
    const vec3 moved = vector_difference(seen->to, seen->from);
    const vec3 travel = vector_across(moved, rule->up);
    const double distance = vector_length(travel), rise = vector_dot(moved, rule->up);
    const double steepest = tan(rule->settings.max_slope);
    const double rising = rise / seen->span_s, change = rising - trail->rising;
    const double fall = rule->gravity * (seen->span_s + trail->span_s) / 2;
    const bool falling = fabs(change - fall) < fabs(fall) / 2;
    const bool thrown = change > THROWN_M_S * rule->metre && rise > steepest * distance;
    const bool walkable = distance > seen->tolerance && fabs(rise) <= steepest * distance;
    const double gradient = walkable ? rise / distance : 0;

    if (fabs(error) <= seen->tolerance) {
        if (self->on_ground)
            self->floor.point = seen->to;
    } else if (falling || thrown || (trail->thrown && rise > 0) ||
               (!self->on_ground && (error < 0 || change < 0))) {
        self->on_ground = false;
        self->rising = rising + rule->gravity * seen->span_s / 2;
        if (barrier_depth(&self->floor, seen->to) > 0)
            self->floor = trail->lowest;
        if (barrier_depth(&self->floor, seen->to) > 0)
            self->floor = (barrier){0};
    } else {
        stand(self, rule, seen->to,
              vector_scale(vector_unit(travel), lesser_gradient(gradient, trail->gradient)));
    }
    if (self->on_ground && barrier_depth(&trail->lowest, seen->to) >= 0)
        trail->lowest = (barrier){seen->to, rule->up};
    trail->span_s = seen->span_s;
    trail->rising = rising;
    trail->gradient = self->on_ground ? gradient : 0;
    trail->thrown = thrown && !self->on_ground;
}

void sighting_correct(walker *expected, sighting_trail *trail, const walk_rule *rule,
                      const sighting *seen)
{
    const vec3 error = vector_difference(seen->to, expected->position);
    const vec3 level_error = vector_across(error, rule->up);
    const vec3 travel = vector_across(vector_difference(seen->to, seen->from), rule->up);
    const double usual_speed = 2 * fmax(rule->settings.max_speed, rule->settings.jump_speed);
    const bool startled = vector_length(error) > usual_speed * seen->span_s + seen->tolerance;
    expected->position = seen->to;
    forget_walls(expected, rule, seen);

    // Only a second leap tells a hard knock from a teleport, whose speed must not be carried on.
    if (startled && !trail->startled) {
        expected->floor.point = vector_add(expected->floor.point, 1, error);
    } else {
        if (vector_length(level_error) > seen->tolerance &&
            !find_wall(expected, seen, travel, level_error))
            expected->velocity = vector_add(expected->velocity, 1 / seen->span_s, level_error);
        correct_height(expected, trail, rule, seen, vector_dot(error, rule->up));
    }
    trail->startled = startled;
}
