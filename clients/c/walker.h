// A character that moves by the steering rule, over such ground as it has been seen to meet.
#ifndef ORRERY_CLIENT_WALKER_H
#define ORRERY_CLIENT_WALKER_H

#include <stdint.h>

#include "steering_settings.h"
#include "vector.h"

/// A character's settings in its room, with no default left.
typedef struct walk_rule {
    steering_settings settings;
    vec3 up;
    /// Along `up`, and so as a rule below 0.
    double gravity;
    /// The room's units in a metre.
    double metre;
    double tick_s;
} walk_rule;

walk_rule walk_rule_make(const steering_settings *settings, vec3 gravity, double units_per_metre,
                         uint32_t tick_rate);

/// A plane that the character's origin keeps in front of. With no normal, there is none.
typedef struct barrier {
    vec3 point, normal;
} barrier;

/// How far behind it the position is.
static inline double barrier_depth(const barrier *plane, vec3 position)
{
    return vector_dot(vector_difference(plane->point, position), plane->normal);
}

enum {
    /// Enough for a corner.
    WALKER_WALLS = 2
};

typedef struct walker {
    vec3 position;
    /// The level velocity that it has, and the one that it was steered to.
    vec3 velocity, wish;
    /// Its speed along up.
    double rising;
    bool on_ground;
    /// The floor's normal is scaled to have 1 along up. Walls are upright, with the newest first.
    barrier floor, walls[WALKER_WALLS];
} walker;

/// Takes one tick.
void walker_step(walker *self, const walk_rule *rule, bool jump);

#endif
