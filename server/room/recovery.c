// Finds the best checkpoint on a tape, and gets as far from it as the tape is sound.
#include "room/recovery.h"

#include <inttypes.h>

#include "room/resimulation.h"
#include "room/room_private.h"
#include "room/stored_seats.h"

/// A tape with this many damaged checkpoints in a row is not worth the wait.
#define MAX_CHECKPOINTS_TRIED 16

typedef struct recovery {
    resimulation run;
    /// Whether the seats are wanted, and the room that has them.
    bool wants_seats;
    room *inside;
    /// Of the checkpoint that it starts from.
    uint64_t place;
    tape_outcome outcome;
    bool has_redone;
} recovery;

/// Returns false for an error that falling back would only hide.
static bool note_damage(recovery *self, const wire_error *error)
{
    if (error->code != WIRE_CODE(STORAGE))
        return false;
    if (!self->outcome.is_damaged)
        self->outcome.damage = *error;
    self->outcome.is_damaged = true;
    return true;
}

static void discard_room(room *inside)
{
    if (!inside)
        return;
    held_discard_all(inside);
    seating_release(&inside->seating);
    free(inside);
}

static bool apply_seats(recovery *self, const piece *any, wire_error *error)
{
    if (!self->wants_seats)
        return true;
    self->inside->world = self->run.world;
    return stored_seats_apply(self->inside, any->seats, error) ||
           wire_fail(error, error->code, "piece %" PRIu64 ": %s", any->place, error->message);
}

static bool load(recovery *self, wire_error *error)
{
    const tape_source *source = self->run.source;
    discard_room(self->inside);
    self->inside = self->wants_seats ? room_allocate() : NULL;
    if (self->wants_seats && !self->inside)
        return fail_for_memory(error);
    piece *checkpoint = NULL;
    const store_result result = store_read_piece(
        source->reader, source->tape, PIECE_BIT(PIECE_CHECKPOINT), self->place, &checkpoint, error);
    if (result == STORE_NONE)
        wire_fail(error, WIRE_CODE(STORAGE), "piece %" PRIu64 " has gone", self->place);
    const bool loaded = result == STORE_FOUND && resimulation_load(&self->run, checkpoint, error) &&
                        apply_seats(self, checkpoint, error);
    piece_destroy(checkpoint);
    return loaded;
}

/// Loads the checkpoint at `place`, or else the last sound one before it.
static bool load_sound(recovery *self, wire_error *error)
{
    const tape_source *source = self->run.source;
    for (int tried = 0; tried < MAX_CHECKPOINTS_TRIED; tried++) {
        if (load(self, error))
            return true;
        if (!note_damage(self, error))
            return false;
        if (store_find_before(source->reader, source->tape, PIECE_CHECKPOINT, self->place,
                              &self->place, error) != STORE_FOUND)
            break;
    }
    return wire_fail(error, WIRE_CODE(STORAGE), "no checkpoint is sound; %s",
                     self->outcome.damage.message);
}

/// Plays up to `*count` journals, and sets that to how many it has played whole.
static bool play_journals(recovery *self, uint64_t *count, wire_error *error)
{
    const tape_source *source = self->run.source;
    const uint64_t most = *count;
    uint64_t from = self->place + 1;
    for (*count = 0; *count < most && !self->run.has_stopped; ++*count) {
        piece *next = NULL;
        const store_result result = store_read_piece(source->reader, source->tape,
                                                     PIECE_BIT(PIECE_JOURNAL), from, &next, error);
        if (result != STORE_FOUND)
            return result == STORE_NONE;
        from = next->place + 1;
        const bool played =
            resimulation_play(&self->run, next, error) && apply_seats(self, next, error);
        self->has_redone |= next->seats.size || self->run.steps || self->run.applied_commands;
        piece_destroy(next);
        // On the way to a tick, the checkpoint that follows a gap has just not been asked for.
        if (!played)
            return self->run.has_met_gap && self->run.stop_tick != TAPE_END;
    }
    return true;
}

static bool run_from_place(recovery *self, wire_error *error)
{
    uint64_t count = UINT64_MAX;
    if (!load_sound(self, error))
        return false;
    // A piece that fails may be half applied, so the good ones are played once more without it.
    if (!play_journals(self, &count, error) &&
        !(note_damage(self, error) && load(self, error) && play_journals(self, &count, error)))
        return false;
    self->outcome.is_exact = self->run.is_comparable && !self->run.has_diverged;
    self->outcome.skipped_commands = self->run.skipped_commands;
    return true;
}

static bool run_to_end(recovery *self, wire_error *error)
{
    const tape_source *source = self->run.source;
    const store_result result = store_find_before(source->reader, source->tape, PIECE_CHECKPOINT,
                                                  UINT64_MAX, &self->place, error);
    if (result == STORE_NONE)
        return wire_fail(error, WIRE_CODE(STORAGE), "it has no checkpoint");
    return result == STORE_FOUND && run_from_place(self, error);
}

/// Sets `*key` to what the room's script is called now, or to null if it has none.
static bool find_script(const resimulation *run, const char **key, wire_error *error)
{
    *key = world_describe(run->world).rules;
    if (!*key || !run->has_script_mark)
        return true;
    const rules_script *found =
        rules_library_match(run->source->settings->scripts, &run->script, *key, error);
    if (found)
        *key = found->key;
    return found != NULL;
}

static bool resume_rules(const recovery *self, wire_error *error)
{
    const size_t count = self->inside ? self->inside->seating.player_count : 0;
    const char **players = count ? malloc(count * sizeof *players) : NULL;
    if (count && !players)
        return fail_for_memory(error);
    const room_user *user = count ? TAILQ_FIRST(&self->inside->seating.roster) : NULL;
    for (size_t i = 0; i < count; i++, user = TAILQ_NEXT(user, link))
        players[i] = user->name;
    const char *key = NULL;
    const bool resumed =
        find_script(&self->run, &key, error) &&
        rules_resume(self->run.world, key, self->run.source->settings, players, count, error);
    free(players);
    return resumed || wire_error_in_field(error, "rules");
}

static void release(recovery *self)
{
    discard_room(self->inside);
    resimulation_release(&self->run);
}

// Recovering

bool room_recover(const tape_source *source, recovered_room *out, wire_error *error)
{
    *out = (recovered_room){0};
    recovery made = {.wants_seats = true};
    tape_info tape;
    const bool recovered = resimulation_open(&made.run, source, TAPE_END, error) &&
                           store_get_tape(source->reader, source->tape, &tape, error) &&
                           run_to_end(&made, error) && resume_rules(&made, error);
    if (recovered) {
        *out = (recovered_room){.world = made.run.world,
                                .paused = made.run.paused,
                                .is_pooled = made.run.is_pooled,
                                .template_name = made.run.template_name,
                                .tape = tape,
                                .outcome = made.outcome,
                                .inside = made.inside,
                                .next_journal = made.run.next_journal,
                                .has_redone = made.has_redone};
        made.run.world = NULL;
        made.run.template_name = NULL;
        made.inside = NULL;
    }
    release(&made);
    return recovered;
}

room *room_resume(recovered_room *recovered, const room_settings *settings, uint64_t now_ns)
{
    room *self = recovered->inside;
    room_settings as_it_was = *settings;
    as_it_was.paused = recovered->paused;
    room_start(self, recovered->world, &as_it_was, now_ns);
    recorder_resume(self, recovered);
    recovered->inside = NULL;
    recovered->world = NULL;
    return self;
}

void recovered_room_release(recovered_room *self)
{
    discard_room(self->inside);
    world_destroy(self->world);
    free(self->template_name);
    *self = (recovered_room){0};
}

// Forking

/// From the last checkpoint that is no later than `start_tick`.
static bool run_from_tick(recovery *self, uint64_t start_tick, wire_error *error)
{
    const tape_source *source = self->run.source;
    const store_result result = store_find_at_tick(source->reader, source->tape, PIECE_CHECKPOINT,
                                                   start_tick, &self->place, error);
    return result == STORE_NONE || (result == STORE_FOUND && run_from_place(self, error));
}

static bool has_reached(const recovery *self)
{
    return self->run.world && self->run.tick == self->run.stop_tick;
}

static bool fail_to_reach(const recovery *self, wire_error *error)
{
    if (self->outcome.is_damaged) {
        *error = self->outcome.damage;
        return false;
    }
    wire_fail(error, WIRE_CODE(INVALID), "%" PRIu64 " is in a gap of the recording",
              self->run.stop_tick);
    return wire_error_in_field(error, "tick");
}

static bool run_to_tick(recovery *self, wire_error *error)
{
    const tape_source *source = self->run.source;
    const uint64_t tick = self->run.stop_tick;
    tape_info tape;
    if (!store_get_tape(source->reader, source->tape, &tape, error))
        return false;
    if (tick < tape.first_tick || tick > tape.last_tick) {
        wire_fail(error, WIRE_CODE(INVALID),
                  "must be from %" PRIu64 " to %" PRIu64 ", got %" PRIu64, tape.first_tick,
                  tape.last_tick, tick);
        return wire_error_in_field(error, "tick");
    }
    // A checkpoint at the tick itself may have that tick's commands in it, so it comes second.
    if (tick > 0 && !run_from_tick(self, tick - 1, error))
        return false;
    if (!has_reached(self) && !run_from_tick(self, tick, error))
        return false;
    return has_reached(self) || fail_to_reach(self, error);
}

world *room_fork(const tape_source *source, uint64_t tick, tape_outcome *outcome, wire_error *error)
{
    recovery made = {0};
    const bool forked = resimulation_open(&made.run, source, tick, error) &&
                        (tick == TAPE_END ? run_to_end(&made, error) : run_to_tick(&made, error)) &&
                        resume_rules(&made, error);
    world *fork = forked ? made.run.world : NULL;
    if (forked)
        made.run.world = NULL;
    *outcome = made.outcome;
    release(&made);
    return fork;
}
