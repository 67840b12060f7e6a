// Applies snapshots to a copy of the joined room.
#include "room_mirror.h"

#include <stdlib.h>
#include <string.h>

#include "mirror_faults.h"
#include "mirror_states.h"
#include "mirror_ties.h"
#include "reports.h"

#define CAUSE(name) ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_##name

static void forget_history(room_mirror *mirror, body_record *record)
{
    if (record->history)
        mirror->held_bytes -= history_size_bytes(record->history->capacity);
    free(record->history);
    record->history = NULL;
}

static void free_body(room_mirror *mirror, body_record *record)
{
    if (!record)
        return;
    forget_history(mirror, record);
    mirror->held_bytes -= record->size_bytes;
    body_record_destroy(record);
}

static bool note_change(room_mirror *mirror, body_change change)
{
    body_change *slot = queue_push(&mirror->changes, sizeof change);
    if (slot)
        *slot = change;
    return slot != NULL;
}

// The change's record held `old_bytes` before it.
static bool account_for(room_mirror *mirror, body_change change, size_t old_bytes,
                        wire_error *error)
{
    mirror->held_bytes += change.record->size_bytes - old_bytes;
    return note_change(mirror, change) ? within_limit(mirror, error) : out_of_memory(error);
}

static bool change_shape(room_mirror *mirror, body_record *record, size_t index,
                         const Orrery__V1__Shape *to, wire_error *error)
{
    const size_t old_bytes = record->size_bytes;
    const body_change change = {record, ORR_CLIENT_EVENT_SHAPE_CHANGED,
                                .shape = &record->shapes[index]};
    bool changed;
    if (!body_record_set_shape(record, index, to, &changed))
        return out_of_memory(error);
    return !changed || account_for(mirror, change, old_bytes, error);
}

static bool change_body(room_mirror *mirror, body_record *record, const Orrery__V1__Body *to,
                        wire_error *error)
{
    const size_t old_bytes = record->size_bytes;
    const body_change change = {record, .kind = ORR_CLIENT_EVENT_BODY_CHANGED};
    bool changed;
    if (!body_record_set_labels(record, to, &changed))
        return out_of_memory(error);
    return !changed || account_for(mirror, change, old_bytes, error);
}

static bool change_bodies(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot,
                          wire_error *error)
{
    for (size_t i = 0; i < snapshot->n_changed_bodies; i++) {
        const Orrery__V1__ChangedBody *changed = snapshot->changed_bodies[i];
        body_record *record = id_table_find(&mirror->bodies, changed->id);
        if (!record || !changed->body)
            return bad_id(error, "body", changed->id, "changed but never added, or undescribed");
        if (!change_body(mirror, record, changed->body, error))
            return false;
    }
    return true;
}

static bool change_shapes(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot,
                          wire_error *error)
{
    for (size_t i = 0; i < snapshot->n_changed_shapes; i++) {
        const Orrery__V1__ChangedShape *changed = snapshot->changed_shapes[i];
        body_record *record = id_table_find(&mirror->bodies, changed->body);
        size_t count = record ? record->body.shape_count : 0;
        size_t index = count ? changed->id - record->shapes[0].id : 0;
        if (index >= count || !changed->shape)
            return bad_id(error, "shape", changed->id, "changed but never added, or undescribed");
        if (!change_shape(mirror, record, index, changed->shape, error))
            return false;
    }
    return true;
}

// It may have changed in snapshots that this client missed.
static bool relist_body(room_mirror *mirror, body_record *record, const Orrery__V1__Body *body,
                        wire_error *error)
{
    record->listed_in = mirror->snapshots;
    for (size_t i = 0; body && i < body->n_shapes && i < record->body.shape_count; i++)
        if (!change_shape(mirror, record, i, body->shapes[i], error))
            return false;
    return !body || change_body(mirror, record, body, error);
}

static bool add_body(room_mirror *mirror, const Orrery__V1__AddedBody *added, uint64_t tick,
                     wire_error *error)
{
    body_record *record = body_record_create(added);
    if (!record || !id_table_append(&mirror->bodies, added->id, record)) {
        body_record_destroy(record);
        return out_of_memory(error);
    }
    record->body.first_tick = tick;
    record->added_in = record->listed_in = mirror->snapshots;
    return account_for(mirror, (body_change){record, .kind = ORR_CLIENT_EVENT_BODY_ADDED}, 0,
                       error);
}

// A body that a keyframe lists again keeps its record and its history.
static bool add_bodies(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot, wire_error *error)
{
    uint32_t previous_id = 0;
    for (size_t i = 0; i < snapshot->n_added_bodies; i++) {
        const Orrery__V1__AddedBody *added = snapshot->added_bodies[i];
        body_record *known = id_table_find(&mirror->bodies, added->id);
        if (added->id <= previous_id || (known && !snapshot->keyframe))
            return bad_id(error, "body", added->id, "added twice or out of order");
        previous_id = added->id;
        if (known ? !relist_body(mirror, known, added->body, error)
                  : !add_body(mirror, added, snapshot->tick, error))
            return false;
    }
    return true;
}

static bool remove_body(room_mirror *mirror, uint32_t id, Orrery__V1__RemovalCause cause,
                        wire_error *error)
{
    body_record *record = id_table_find(&mirror->bodies, id);
    if (!record)
        return bad_id(error, "body", id, "removed but never added");
    if (!note_change(mirror, (body_change){record, ORR_CLIENT_EVENT_BODY_REMOVED,
                                           .left_bounds = cause == CAUSE(LEFT_BOUNDS),
                                           .left_view = cause == CAUSE(LEFT_VIEW)}))
        return out_of_memory(error);
    id_table_take(&mirror->bodies, id);
    return true;
}

static bool is_same_body(const body_record *record, const Orrery__V1__AddedBody *added)
{
    const Orrery__V1__Body *body = added->body;
    const orr_client_body *held = &record->body;
    return !body || (strcmp(held->name ? held->name : "", body->name ? body->name : "") == 0 &&
                     held->motion == (orr_client_motion)body->motion &&
                     held->shape_count == body->n_shapes &&
                     (held->shape_count == 0 || record->shapes[0].id == added->first_shape_id));
}

// A crash of the server can undo a spawn that a snapshot has shown, and the id goes to another.
static bool remove_undone_bodies(room_mirror *mirror, const Orrery__V1__Snapshot *keyframe,
                                 wire_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < keyframe->n_added_bodies; i++) {
        const Orrery__V1__AddedBody *added = keyframe->added_bodies[i];
        const body_record *known = id_table_find(&mirror->bodies, added->id);
        if (known && !is_same_body(known, added))
            ok = remove_body(mirror, added->id, CAUSE(UNSPECIFIED), error);
    }
    id_table_settle(&mirror->bodies);
    return ok;
}

static bool remove_bodies(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot,
                          wire_error *error)
{
    for (size_t i = 0; snapshot->keyframe && i < mirror->bodies.count; i++) {
        const body_record *record = mirror->bodies.entries[i].item;
        if (record->listed_in != mirror->snapshots &&
            !remove_body(mirror, record->body.id, CAUSE(UNSPECIFIED), error))
            return false;
    }
    for (size_t i = 0; i < snapshot->n_removed_bodies; i++) {
        const Orrery__V1__RemovedBody *removed = snapshot->removed_bodies[i];
        if (!remove_body(mirror, removed->id, removed->cause, error))
            return false;
    }
    return true;
}

bool mirror_apply(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot, uint64_t arrival_us,
                  wire_error *error)
{
    bool rewound = snapshot->tick < mirror->tick;
    if (!mirror->name || (!snapshot->keyframe && (rewound || mirror->snapshots == 0)))
        return wire_fail(error, WIRE_CODE(PROTOCOL), "a snapshot came out of order");
    mirror->snapshots++;
    // No motion leads up to the keyframe of a seek either.
    if (rewound || (snapshot->keyframe && snapshot->playback)) {
        mirror->tick = mirror->whole_tick = snapshot->tick;
        for (size_t i = 0; i < mirror->bodies.count; i++)
            forget_history(mirror, mirror->bodies.entries[i].item);
    }

    bool ok = (!snapshot->keyframe || remove_undone_bodies(mirror, snapshot, error)) &&
              add_bodies(mirror, snapshot, error);
    id_table_settle(&mirror->bodies);
    ok = ok && remove_bodies(mirror, snapshot, error);
    id_table_settle(&mirror->bodies);
    ok = ok && mirror_apply_ties(mirror, snapshot, error) &&
         change_shapes(mirror, snapshot, error) && change_bodies(mirror, snapshot, error);
    ok = ok && mirror_apply_states(mirror, snapshot, error);

    mirror->tick = snapshot->tick;
    if (!snapshot->partial)
        mirror->whole_tick = snapshot->tick;
    render_clock_observe(&mirror->clock, snapshot->tick, snapshot->paused, arrival_us);
    return ok;
}

bool mirror_next_change(room_mirror *mirror, body_change *change)
{
    free_body(mirror, mirror->last_removed);
    mirror->last_removed = NULL;
    if (mirror->changes.size == 0)
        return false;
    *change = *(body_change *)queue_front(&mirror->changes);
    queue_pop(&mirror->changes, sizeof *change);
    if (change->kind == ORR_CLIENT_EVENT_BODY_REMOVED)
        mirror->last_removed = change->record;
    return true;
}

bool mirror_enter(room_mirror *mirror, const Orrery__V1__Joined *joined, const orr_client_def *def,
                  wire_error *error)
{
    if (!joined || !joined->room || joined->room->tick_rate == 0)
        return wire_fail(error, WIRE_CODE(PROTOCOL), "the reply to a join describes no room");
    mirror_clear(mirror);
    mirror->room = room_from_info(joined->room);
    mirror->name = strdup(mirror->room.name);
    mirror->room.name = mirror->name;
    mirror->clock = (render_clock){.tick_rate = joined->room->tick_rate,
                                   .snapshot_rate = joined->snapshot_rate,
                                   .delay_us = def->interpolation_delay_us};
    mirror->samples_per_body = render_clock_samples_needed(&mirror->clock, joined->snapshot_rate);
    mirror->has_grid = compact_grid_init(&mirror->grid, joined->precision);
    mirror->limit_bytes = def->memory_limit_bytes;
    return mirror->name || out_of_memory(error);
}

void mirror_clear(room_mirror *mirror)
{
    body_change unreported;
    while (mirror_next_change(mirror, &unreported))
        continue;
    queue_release(&mirror->changes);
    for (size_t i = 0; i < mirror->bodies.count; i++)
        free_body(mirror, mirror->bodies.entries[i].item);
    free(mirror->bodies.entries);
    mirror_free_ties(mirror);
    compact_decoder_release(&mirror->decoder);
    free(mirror->name);
    *mirror = (room_mirror){0};
}
