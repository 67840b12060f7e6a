// Replays a character's inputs, and moves their starting point on as snapshots come.
#include "predictor.h"

#include <string.h>

// Beyond this the server has gone quiet, and the character waits for it.
#define LONGEST_REPLAY_S 1.0
// Over a shorter span than about a 30th of a second, rounding would hide a wall or a fall.
#define SHORTEST_SPAN_S 0.03

typedef struct replay {
    walker walker;
    uint64_t tick;
    size_t next_input;
} replay;

// Returns whether one of them was a jump.
static bool take_inputs(const predictor *self, replay *at, uint64_t before_tick)
{
    bool jump = false;
    for (; at->next_input < self->input_count; at->next_input++) {
        const steer_input *input = &self->inputs[at->next_input];
        if (input->tick >= before_tick)
            break;
        if (input->counts) {
            at->walker.wish = input->velocity;
            jump |= input->jump;
        }
    }
    return jump;
}

static void replay_to(const predictor *self, replay *at, uint64_t tick)
{
    const uint64_t most_ticks =
        (uint64_t)fmin(ceil(LONGEST_REPLAY_S / self->rule.tick_s) + 1, PREDICTOR_INPUTS);
    for (; at->tick < tick && at->tick - self->base_tick < most_ticks; at->tick++)
        walker_step(&at->walker, &self->rule, take_inputs(self, at, at->tick + 1));
}

void predictor_start(predictor *self, const walk_rule *rule, uint64_t tick, vec3 position)
{
    *self = (predictor){
        .rule = *rule,
        .base = {.position = position, .on_ground = true, .floor = {position, rule->up}},
        .base_tick = tick};
}

void predictor_add(predictor *self, steer_input input)
{
    input.counts = !self->refused;
    self->inputs[self->input_count++] = input;
}

static void drop_inputs(predictor *self, size_t first, size_t count)
{
    self->input_count -= count;
    memmove(self->inputs + first, self->inputs + first + count,
            (self->input_count - first) * sizeof *self->inputs);
}

void predictor_answer(predictor *self, uint64_t request, uint64_t tick, bool accepted)
{
    size_t index = 0;
    while (index < self->input_count && self->inputs[index].request != request)
        index++;
    if (index == self->input_count)
        return;
    self->inputs[index].tick = tick;
    self->inputs[index].answered = true;
    // Those that follow are likely to meet the same answer.
    self->refused = !accepted;
    for (size_t i = index; i < self->input_count; i++)
        self->inputs[i].counts = accepted;
    if (!accepted)
        drop_inputs(self, index, 1);
}

void predictor_note_applied(predictor *self, uint64_t tick, uint64_t applied)
{
    for (size_t i = 0; i < self->input_count; i++) {
        steer_input *input = &self->inputs[i];
        const bool late = input->request > applied && input->tick < tick;
        if (late && !input->answered)
            input->tick = tick;
    }
}

void predictor_reconcile(predictor *self, uint64_t tick, vec3 position, double tolerance)
{
    const double span_s = (double)(tick - self->base_tick) * self->rule.tick_s;
    if (span_s < SHORTEST_SPAN_S)
        return;
    replay at = {self->base, self->base_tick, 0};
    replay_to(self, &at, tick);
    take_inputs(self, &at, tick);
    sighting_correct(&at.walker, &self->trail, &self->rule,
                     &(sighting){self->base.position, position, span_s, tolerance});
    self->base = at.walker;
    self->base_tick = tick;
    drop_inputs(self, 0, at.next_input);
}

walker predictor_at(const predictor *self, double tick)
{
    const double ahead = fmin(fmax(tick - (double)self->base_tick, 0), UINT32_MAX);
    replay at = {self->base, self->base_tick, 0};
    replay_to(self, &at, self->base_tick + (uint64_t)ahead);
    const vec3 before = at.walker.position;
    replay_to(self, &at, self->base_tick + (uint64_t)ceil(ahead));
    at.walker.position =
        vector_add(before, ahead - floor(ahead), vector_difference(at.walker.position, before));
    return at.walker;
}
