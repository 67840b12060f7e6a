// Divides a snapshot's bodies between the two encodings.
#include "room/states.h"

#include "compact/frame.h"
#include "world/quantise.h"

state_baseline states_start(bool is_compact, bool velocities)
{
    return (state_baseline){
        .is_compact = is_compact, .velocities = velocities, .compact.table.velocities = velocities};
}

bool states_fork(state_baseline *copy, const state_baseline *self)
{
    // An empty plain baseline costs no more than a few repeated states.
    *copy = states_start(self->is_compact, self->velocities);
    return !self->is_compact || compact_encoder_copy(&copy->compact, &self->compact);
}

/// Ask in order of id. `*added` is a place in the snapshot's added bodies, which starts at 0.
static bool is_static(const state_baseline *self, const Orrery__V1__Snapshot *snapshot,
                      const world_body *body, size_t *added)
{
    if (body->state.awake)
        return false;
    while (*added < snapshot->n_added_bodies && snapshot->added_bodies[*added]->id < body->id)
        ++*added;
    if (*added < snapshot->n_added_bodies && snapshot->added_bodies[*added]->id == body->id)
        return snapshot->added_bodies[*added]->body->motion == ORRERY__V1__MOTION__MOTION_STATIC;
    return !compact_table_find(&self->compact.table, body->id);
}

/// Leaves only the static bodies in `changes`.
static bool add_compact(state_baseline *self, const state_baseline *joined, const world *room,
                        world_changes *changes, wire_arena *arena)
{
    compact_frame frame;
    if (!joined && !compact_frame_begin(&frame, &self->compact, changes->body_count, arena,
                                        &changes->snapshot))
        return false;
    compact_grid grid;
    compact_grid_init(&grid, world_precision(room));
    size_t static_count = 0, added = 0;
    for (size_t i = 0; i < changes->body_count; i++) {
        const world_body *body = &changes->bodies[i];
        if (is_static(self, &changes->snapshot, body, &added)) {
            changes->bodies[static_count++] = *body;
        } else if (!joined) {
            world_quantise(&grid, body, self->velocities, compact_frame_next(&frame));
            compact_frame_add(&frame);
        }
    }
    changes->body_count = static_count;
    return joined ? compact_encode_full(&joined->compact, arena, &changes->snapshot)
                  : compact_frame_end(&frame);
}

bool states_add(state_baseline *self, const state_baseline *joined, const world *room,
                world_changes *changes, wire_arena *arena)
{
    return (!self->is_compact || add_compact(self, joined, room, changes, arena)) &&
           plain_add_states(&self->plain, self->velocities, changes, arena);
}

void states_release(state_baseline *self)
{
    plain_baseline_release(&self->plain);
    compact_encoder_release(&self->compact);
}
