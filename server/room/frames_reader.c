// Shows a piece's frames one at a time. Each is unpacked only when the one before has been shown.
#include "room/frames.h"

#include <inttypes.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "room/tap.h"
#include "wire/decode.h"

typedef Orrery__Storage__V1__Frames stored_frames;

/// Unpacked, a piece or a frame may take this much more than its mirror may.
#define SPARE_BYTES ((size_t)16 << 20)

struct frames_reader {
    audience *audience;
    geometry_store *geometries;
    wire_arena piece_arena, frame_arena;
    const stored_frames *piece;
    /// The next to show, or null; and the place in `piece->frames` of the one after it.
    const stored_frame *frame;
    size_t next;
    /// Set once a piece has been shown to its end.
    bool can_go_on;
    uint64_t last_frame_hash;
};

static size_t arena_limit(size_t max_memory_bytes)
{
    return max_memory_bytes < SIZE_MAX - SPARE_BYTES ? max_memory_bytes + SPARE_BYTES : SIZE_MAX;
}

static bool blame_piece(uint64_t tick, wire_error *error)
{
    char source[sizeof "the frames at tick 18446744073709551615"];
    snprintf(source, sizeof source, "the frames at tick %" PRIu64, tick);
    wire_error_in_source(error, source);
    return false;
}

static const stored_frames *unpack_piece(const piece *from, wire_arena *arena, wire_error *error)
{
    ProtobufCMessage *message = NULL;
    const wire_verdict verdict = wire_decode(&orrery__storage__v1__frames__descriptor,
                                             (wire_bytes){from->body.data, from->body.size},
                                             WIRE_STRICT, arena, &message, error);
    const stored_frames *frames = (const stored_frames *)message;
    if (frames && frames->format_version > FRAMES_FORMAT_VERSION)
        wire_fail(error, WIRE_CODE(UNSUPPORTED),
                  "are in format %" PRIu32 ", from a newer release; this one reads up to %d",
                  frames->format_version, FRAMES_FORMAT_VERSION);
    else if (frames && verdict == WIRE_DECODED && frames->format_version > 0 && frames->room &&
             frames->has_keyframe && (!frames->has_follows || frames->n_frames > 0))
        return frames;
    else if (!arena->exhausted)
        wire_fail(error, WIRE_CODE(INVALID), "are damaged or cut off");
    blame_piece(from->first_tick, error);
    return NULL;
}

world *frames_create_mirror(const piece *any, const world_settings *settings, wire_error *error)
{
    wire_arena arena = {.limit_bytes = arena_limit(settings->max_memory_bytes)};
    const stored_frames *frames = unpack_piece(any, &arena, error);
    world *mirror = frames ? mirror_create(frames->room, settings, error) : NULL;
    if (frames && !mirror) {
        wire_error_in_field(error, "room");
        blame_piece(any->first_tick, error);
    }
    wire_arena_release(&arena);
    return mirror;
}

frames_reader *frames_reader_create(audience *shown_to)
{
    frames_reader *self = malloc(sizeof *self);
    const wire_arena arena = {.limit_bytes = arena_limit(world_memory_limit(shown_to->world))};
    if (self)
        *self = (frames_reader){.audience = shown_to, .piece_arena = arena, .frame_arena = arena};
    return self;
}

static void close_piece(frames_reader *self)
{
    wire_arena_release(&self->frame_arena);
    wire_arena_release(&self->piece_arena);
    self->piece = NULL;
    self->frame = NULL;
}

void frames_reader_destroy(frames_reader *self)
{
    if (self)
        close_piece(self);
    free(self);
}

static bool fail_at(frames_reader *self, uint64_t tick, wire_error *error)
{
    close_piece(self);
    return blame_piece(tick, error);
}

static bool turn_to(frames_reader *self, ProtobufCBinaryData packed, bool is_keyframe,
                    uint64_t earliest_tick, wire_error *error)
{
    wire_arena_release(&self->frame_arena);
    self->frame = tap_unpack((wire_bytes){packed.data, packed.len}, &self->frame_arena, error);
    if (!self->frame)
        return false;
    const Orrery__V1__Snapshot *snapshot = self->frame->snapshot;
    return ((snapshot->keyframe != 0) == is_keyframe && snapshot->tick >= earliest_tick &&
            snapshot->tick <= INT64_MAX) ||
           wire_fail(error, WIRE_CODE(INVALID), "are out of order");
}

bool frames_reader_open(frames_reader *self, const piece *next, geometry_store *geometries,
                        wire_error *error)
{
    const bool could_go_on = self->can_go_on;
    self->can_go_on = false;
    close_piece(self);
    const stored_frames *frames = self->piece = unpack_piece(next, &self->piece_arena, error);
    if (!frames) {
        close_piece(self);
        return false;
    }
    const bool goes_on =
        could_go_on && frames->has_follows && frames->follows == self->last_frame_hash;
    self->geometries = geometries;
    self->next = frames->has_follows ? 1 : 0;
    return turn_to(self, goes_on ? frames->frames[0] : frames->keyframe, !goes_on, 0, error) ||
           fail_at(self, next->first_tick, error);
}

void frames_reader_start_afresh(frames_reader *self)
{
    self->can_go_on = false;
}

uint64_t frames_reader_next_tick(const frames_reader *self)
{
    return self->frame ? self->frame->snapshot->tick : UINT64_MAX;
}

static stored_geometry *find_geometry(const frames_reader *self, size_t index, wire_error *error)
{
    const ProtobufCBinaryData digest = self->frame->geometries[index]->digest;
    stored_geometry *found = self->geometries && digest.len == GEOMETRY_DIGEST_BYTES
                                 ? geometry_store_find(self->geometries, digest.data)
                                 : NULL;
    if (!found) {
        wire_fail(error, WIRE_CODE(INVALID), "is missing from the recording");
        wire_error_in_field(error, "geometries[%zu]", index);
    }
    return found;
}

static bool feed(frames_reader *self, wire_error *error)
{
    const size_t count = self->frame->n_geometries;
    stored_geometry **held = wire_arena_allocate(&self->frame_arena, count, sizeof *held);
    if (!held)
        return fail_for_memory(error);
    size_t found = 0;
    while (found < count && (held[found] = find_geometry(self, found, error)))
        found++;
    const bool fed = found == count && tap_feed(self->audience, self->frame, held, error);
    while (found > 0)
        stored_geometry_drop(held[--found]);
    return fed;
}

bool frames_reader_show(frames_reader *self, wire_error *error)
{
    if (!self->frame)
        return wire_fail(error, WIRE_CODE(INVALID), "there is no frame to show");
    const stored_frames *frames = self->piece;
    const uint64_t tick = self->frame->snapshot->tick;
    if (!feed(self, error))
        return fail_at(self, tick, error);
    if (self->next < frames->n_frames)
        return turn_to(self, frames->frames[self->next++], false, tick, error) ||
               fail_at(self, tick, error);
    const ProtobufCBinaryData last =
        frames->n_frames ? frames->frames[frames->n_frames - 1] : frames->keyframe;
    self->last_frame_hash = XXH3_64bits(last.data, last.len);
    self->can_go_on = true;
    close_piece(self);
    return true;
}
