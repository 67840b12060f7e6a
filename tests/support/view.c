// Applies snapshots, and checks each rule that a client may rely on.
#include "support/view.h"

#include <stdlib.h>
#include <string.h>

#include "support/test.h"

bool view_has(const view *self, uint32_t id)
{
    return id < self->capacity && self->bodies[id].present;
}

const view_body *view_get(const view *self, uint32_t id)
{
    if (!view_has(self, id))
        fail_msg("the client knows no body %u at tick %llu", id, (unsigned long long)self->tick);
    return &self->bodies[id];
}

static void add_body(view *self, uint32_t id)
{
    assert_false(view_has(self, id));
    if (id >= self->capacity) {
        const size_t capacity = 2 * (size_t)id;
        view_body *bodies = realloc(self->bodies, capacity * sizeof *bodies);
        if (!bodies)
            abort();
        memset(bodies + self->capacity, 0, (capacity - self->capacity) * sizeof *bodies);
        self->bodies = bodies;
        self->capacity = capacity;
    }
    self->bodies[id] = (view_body){.present = true};
    self->body_count++;
}

static void apply_states(view *self, const Orrery__V1__PlainStates *states)
{
    assert_int_equal(states->n_positions, 3 * states->n_ids);
    assert_int_equal(states->n_rotations, 4 * states->n_ids);
    assert_true(states->n_velocities == 0 || states->n_velocities == 3 * states->n_ids);
    assert_int_equal(states->n_angular_velocities, states->n_velocities);
    size_t asleep = 0;
    for (size_t i = 0; i < states->n_ids; i++) {
        assert_true(i == 0 || states->ids[i] > states->ids[i - 1]);
        view_body *body = (view_body *)view_get(self, states->ids[i]);
        body->has_state = true;
        body->awake = asleep == states->n_asleep || states->asleep[asleep] != states->ids[i];
        asleep += !body->awake;
        memcpy(body->position, states->positions + 3 * i, sizeof body->position);
        memcpy(body->rotation, states->rotations + 4 * i, sizeof body->rotation);
        if (states->n_velocities > 0) {
            memcpy(body->velocity, states->velocities + 3 * i, sizeof body->velocity);
            memcpy(body->angular_velocity, states->angular_velocities + 3 * i,
                   sizeof body->angular_velocity);
        }
    }
    assert_int_equal(asleep, states->n_asleep);
}

void view_expect_compact(view *self, const Orrery__V1__Precision *precision)
{
    assert_true(compact_grid_init(&self->grid, precision));
}

static void narrow(float *to, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (float)from[i];
}

static bool apply_compact_state(void *user, const compact_state *state, wire_error *error)
{
    (void)error;
    view *self = user;
    assert_true(self->grid.step[COMPACT_POSITION] > 0);
    compact_body told;
    compact_dequantise(&self->grid, state, &told);
    view_body *body = (view_body *)view_get(self, told.id);
    body->has_state = true;
    body->awake = told.awake;
    narrow(body->position, told.position, 3);
    narrow(body->rotation, told.rotation, 4);
    narrow(body->velocity, told.velocity, 3);
    narrow(body->angular_velocity, told.angular_velocity, 3);
    return true;
}

void view_apply(view *self, const Orrery__V1__Snapshot *snapshot)
{
    if (snapshot->keyframe) {
        for (size_t id = 0; id < self->capacity; id++)
            self->bodies[id].present = false;
        self->body_count = 0;
        self->keyframes++;
    } else {
        assert_true(self->keyframes > 0);
        assert_true(snapshot->tick >= self->tick);
    }
    self->snapshots++;
    self->tick = snapshot->tick;
    self->paused = snapshot->paused;

    for (size_t i = 0; i < snapshot->n_added_bodies; i++) {
        assert_true(i == 0 || snapshot->added_bodies[i]->id > snapshot->added_bodies[i - 1]->id);
        add_body(self, snapshot->added_bodies[i]->id);
    }
    for (size_t i = 0; i < snapshot->n_removed_bodies; i++) {
        ((view_body *)view_get(self, snapshot->removed_bodies[i]->id))->present = false;
        self->body_count--;
    }
    if (snapshot->plain)
        apply_states(self, snapshot->plain);
    wire_error error;
    if (!compact_decode(&self->decoder, snapshot, self->body_count, apply_compact_state, self,
                        &error))
        fail_msg("at tick %llu: %s", (unsigned long long)self->tick, error.message);
    for (size_t i = 0; i < snapshot->n_added_bodies; i++) {
        const uint32_t id = snapshot->added_bodies[i]->id;
        assert_true(!view_has(self, id) || view_get(self, id)->has_state);
    }
}

void view_release(view *self)
{
    free(self->bodies);
    compact_decoder_release(&self->decoder);
    *self = (view){0};
}
