// Makes a tap's frames from the world's changes, and feeds them to a mirror.
#include "room/tap.h"

#include "wire/decode.h"

typedef Orrery__Storage__V1__FrameGeometry frame_geometry;

// Making

/// If the shape has the next of the geometries attached, names that in the frame instead.
static void detach(Orrery__V1__Shape *shape, uint32_t id, const world_changes *changes,
                   frame_geometry *names, stored_frame *frame)
{
    const size_t index = frame->n_geometries;
    if (index == changes->geometry_count || shape->base.n_unknown_fields == 0 ||
        shape->base.unknown_fields->data != changes->geometries[index]->encoded.data)
        return;
    shape->base.n_unknown_fields = 0;
    names[index] = (frame_geometry)ORRERY__STORAGE__V1__FRAME_GEOMETRY__INIT;
    names[index].has_shape = names[index].has_digest = true;
    names[index].shape = id;
    names[index].digest =
        (ProtobufCBinaryData){GEOMETRY_DIGEST_BYTES, changes->geometries[index]->digest};
    frame->geometries[frame->n_geometries++] = &names[index];
}

static bool name_geometries(const world_changes *changes, wire_arena *arena, stored_frame *frame)
{
    const size_t count = changes->geometry_count;
    if (count == 0)
        return true;
    frame_geometry *names = wire_arena_allocate(arena, count, sizeof *names);
    frame->geometries = wire_arena_allocate(arena, count, sizeof *frame->geometries);
    if (!names || !frame->geometries)
        return false;
    const Orrery__V1__Snapshot *snapshot = &changes->snapshot;
    for (size_t i = 0; i < snapshot->n_added_bodies; i++) {
        const Orrery__V1__AddedBody *added = snapshot->added_bodies[i];
        for (uint32_t s = 0; s < added->body->n_shapes; s++)
            detach(added->body->shapes[s], added->first_shape_id + s, changes, names, frame);
    }
    for (size_t i = 0; i < snapshot->n_changed_shapes; i++)
        detach(snapshot->changed_shapes[i]->shape, snapshot->changed_shapes[i]->id, changes, names,
               frame);
    return true;
}

static bool make(const audience *live, stream_place from, state_baseline *baseline,
                 const state_baseline *joined, wire_arena *arena, tapped_frame *frame)
{
    world_changes *changes = wire_arena_allocate(arena, 1, sizeof *changes);
    if (!changes || !world_changes_since(live->world, from.revision, arena, changes))
        return false;
    *frame = (tapped_frame){ORRERY__STORAGE__V1__FRAME__INIT, changes->geometries};
    frame->message.snapshot = &changes->snapshot;
    return stream_add_events(from, live, &changes->snapshot, arena) &&
           states_add(baseline, joined, live->world, changes, arena) &&
           name_geometries(changes, arena, &frame->message);
}

bool tap_make_keyframe(const tap *self, wire_arena *arena, tapped_frame *keyframe)
{
    state_baseline unused = states_start(true, true);
    const bool made = make(self->audience, STREAM_START, &unused, &self->baseline, arena, keyframe);
    states_release(&unused);
    return made;
}

bool tap_is_behind(const tap *self)
{
    return self->place.revision != world_revision(self->audience->world);
}

static bool take_frame(tap *self)
{
    // The world's own memory cap bounds what it can have to tell.
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    tapped_frame frame;
    const bool taken = make(self->audience, self->place, &self->baseline, NULL, &arena, &frame) &&
                       self->on_frame(self, &frame);
    wire_arena_release(&arena);
    return taken;
}

bool tap_catch_up(tap *self)
{
    const audience *live = self->audience;
    const uint64_t tick = world_tick(live->world);
    if (self->next_tick <= tick)
        self->next_tick = stream_tick_after(tick, self->rate, live->tick_rate);
    if (tap_is_behind(self) && !take_frame(self))
        return false;
    self->place = (stream_place){.revision = world_revision(live->world),
                                 .tick = tick,
                                 .next_event = event_log_end(&live->log)};
    return true;
}

bool tap_start(tap *self, audience *live)
{
    self->audience = live;
    self->place = STREAM_START;
    self->next_tick = 0;
    self->baseline = states_start(true, true);
    LIST_INSERT_HEAD(&live->taps, self, link);
    live->listeners++;
    return tap_catch_up(self);
}

void tap_stop(tap *self)
{
    LIST_REMOVE(self, link);
    if (--self->audience->listeners == 0)
        event_log_clear(&self->audience->log);
    states_release(&self->baseline);
}

// The other end

const stored_frame *tap_unpack(wire_bytes packed, wire_arena *arena, wire_error *error)
{
    ProtobufCMessage *message = NULL;
    const bool decoded = wire_decode(&orrery__storage__v1__frame__descriptor, packed, WIRE_STRICT,
                                     arena, &message, error) == WIRE_DECODED;
    const stored_frame *frame = (const stored_frame *)message;
    if (decoded && frame->snapshot)
        return frame;
    if (decoded)
        wire_fail(error, WIRE_CODE(INVALID), "has no snapshot");
    else if (!arena->exhausted)
        error->code = WIRE_CODE(INVALID);
    return NULL;
}

bool tap_feed(audience *of_mirror, const stored_frame *frame, stored_geometry *const *geometries,
              wire_error *error)
{
    const size_t count = frame->n_geometries;
    mirror_geometry *named = count ? calloc(count, sizeof *named) : NULL;
    if (count && !named)
        return fail_for_memory(error);
    for (size_t i = 0; i < count; i++)
        named[i] = (mirror_geometry){frame->geometries[i]->shape, geometries[i]};
    const bool fed =
        audience_feed(of_mirror, &(mirror_input){frame->snapshot, named, count}, error);
    free(named);
    return fed;
}
