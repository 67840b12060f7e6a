// Opens a recording for a replay, and carries the room's readings to chores and back.
#include "net/storage/replay.h"

#include "net/storage/recordings.h"
#include "net/storage/replay_source.h"
#include "room/frames.h"

struct hosted_replay {
    chore chore;
    store *store;
    replay_source source;
    playback_plan playback;
    /// Null unless a chore has it. `asker` is null if the room has gone meanwhile.
    reading_mail *order;
    hosted_room *asker;
};

static void destroy(hosted_replay *self)
{
    reading_destroy(self->order);
    reading_destroy(self->playback.first);
    geometry_store_release(self->source.geometries);
    free(self);
}

// Opening

static hosted_replay *create(const hub *owner, tape_id tape, const Orrery__V1__Replay *wanted,
                             uint64_t tick)
{
    hosted_replay *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (hosted_replay){.store = owner->storage.store,
                            .source = {.tape = tape,
                                       .geometries = geometry_store_create(),
                                       .max_memory_bytes = owner->limits.world.max_memory_bytes},
                            .playback = {.recording = tape,
                                         .close_when_empty_s = wanted->has_close_when_empty
                                                                   ? wanted->close_when_empty
                                                                   : -1,
                                         .first = reading_create(READ_AT_TICK, tick)}};
    if (self->source.geometries && self->playback.first)
        return self;
    destroy(self);
    return NULL;
}

static world *create_mirror(const hub *owner, const hosted_replay *self, wire_error *error)
{
    const reading_mail *first = self->playback.first;
    if (!first->has_failed && first->found)
        return frames_create_mirror(first->found->piece, &owner->limits.world, error);
    if (first->has_failed || first->loss == LOSS_TO_DAMAGE)
        *error = first->error;
    else
        wire_fail(error, WIRE_CODE(WRONG_STATE), "recording %s has no frames%s",
                  self->source.tape.text, first->span.is_live ? " yet" : "");
    return NULL;
}

static bool prepare_from(hub *owner, store_reader *reader, const tape_info *tape,
                         const Orrery__V1__Replay *wanted, room_plan *plan, wire_error *error)
{
    const uint64_t tick = wanted->tick > tape->first_tick ? wanted->tick : tape->first_tick;
    hosted_replay *self = create(owner, tape->id, wanted, tick);
    if (!self)
        return fail_for_memory(error);
    replay_source_read(&self->source, reader, self->playback.first);
    plan->world = create_mirror(owner, self, error);
    if (plan->world)
        plan->replay = self;
    else
        destroy(self);
    return plan->world != NULL;
}

bool replay_prepare(hub *owner, const identity *who, const Orrery__V1__Replay *wanted,
                    room_plan *plan, world_warnings *warnings, wire_error *error)
{
    if (!(wanted->close_when_empty >= 0))
        return wire_fail(error, WIRE_CODE(INVALID),
                         "replay.close_when_empty: must be at least 0, got %g",
                         wanted->close_when_empty);
    store_reader *reader = store_open_reader(owner->storage.store, error);
    tape_info tape;
    const bool is_prepared = reader &&
                             recordings_find(reader, who, wanted->recording, &tape, error) &&
                             prepare_from(owner, reader, &tape, wanted, plan, error);
    store_reader_close(reader);
    if (is_prepared && wanted->has_tick) {
        reading_mail *first = plan->replay->playback.first;
        first->where = playback_clamp(first->span, wanted->tick, warnings);
    }
    return is_prepared;
}

playback_plan *replay_playback(hosted_replay *self)
{
    return self ? &self->playback : NULL;
}

// Reading

/// A reader for each, so that idle replays hold no files.
static void read_order(chore *work)
{
    hosted_replay *self = (hosted_replay *)work;
    store_reader *reader = store_open_reader(self->store, &self->order->error);
    self->order->has_failed = !reader;
    if (reader)
        replay_source_read(&self->source, reader, self->order);
    store_reader_close(reader);
}

static void return_order(chore *work)
{
    hosted_replay *self = (hosted_replay *)work;
    if (!self->asker) {
        destroy(self);
        return;
    }
    hosted_room_return_reading(self->asker, self->order);
    self->order = NULL;
}

void replay_read(hosted_room *asker, reading_mail *order)
{
    hosted_replay *self = asker->replay;
    self->chore = (chore){.work = read_order, .done = return_order};
    self->order = order;
    self->asker = asker;
    hub_start_chore(asker->hub, &self->chore);
}

void replay_close(hosted_replay *self)
{
    if (self && self->order)
        self->asker = NULL;
    else if (self)
        destroy(self);
}
