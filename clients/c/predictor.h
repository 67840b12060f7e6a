// One character's inputs, and where they will take it from the last place that the server gave.
#ifndef ORRERY_CLIENT_PREDICTOR_H
#define ORRERY_CLIENT_PREDICTOR_H

#include <stddef.h>

#include "sighting.h"

enum {
    /// One in each tick of a second, at the highest tick rate.
    PREDICTOR_INPUTS = 256
};

typedef struct steer_input {
    /// The tick is the one that it is now thought to apply at.
    uint64_t request, tick;
    vec3 velocity;
    bool jump;
    /// Whether it is replayed: the server has accepted it, or is expected to.
    bool counts;
    /// Whether the server has said what its tick was.
    bool answered;
} steer_input;

typedef struct predictor {
    walk_rule rule;
    /// The character at `base_tick`, before that tick's inputs.
    walker base;
    uint64_t base_tick;
    sighting_trail trail;
    /// Those that `base` does not yet show, in order.
    steer_input inputs[PREDICTOR_INPUTS];
    size_t input_count;
    /// Whether the last answer was a refusal.
    bool refused;
} predictor;

/// It is taken to be standing still.
void predictor_start(predictor *self, const walk_rule *rule, uint64_t tick, vec3 position);

/// There must be room for it.
void predictor_add(predictor *self, steer_input input);

/// A request that is none of its inputs is passed over.
void predictor_answer(predictor *self, uint64_t request, uint64_t tick, bool accepted);

/// A snapshot at `tick` shows the requests up to `applied`, and no others.
void predictor_note_applied(predictor *self, uint64_t tick, uint64_t applied);

/// The server had the character at `position` at `tick`, give or take `tolerance`.
void predictor_reconcile(predictor *self, uint64_t tick, vec3 position, double tolerance);

/// Between two ticks, its position is on the line between theirs and the rest is the later one's.
walker predictor_at(const predictor *self, double tick);

#endif
