// Each checkpoint must have the hash that the journal led to, and the next stretch starts from it.
#include "room/verification.h"

#include <inttypes.h>
#include <stdio.h>

#include "room/resimulation.h"

typedef struct verifier {
    resimulation run;
    const verification_listener *listener;
    verification result;
    /// Where the ticks that are of another revision began, while the last checkpoint is.
    uint64_t foreign_since;
} verifier;

static void report_incomplete(verifier *self, const char *why)
{
    self->result.verdict = VERDICT_INCOMPLETE;
    self->listener->cannot_compare(self->listener->user, why);
}

static void report_revision(verifier *self, uint32_t revision)
{
    char why[256];
    snprintf(why, sizeof why,
             "ticks %" PRIu64 " to %" PRIu64 " were simulated by revision %" PRIu32
             " of the engine, and this is revision %" PRIu32 ", whose results differ",
             self->foreign_since, self->result.tick, revision, orr_simulation_revision());
    report_incomplete(self, why);
}

static void report_gap(verifier *self, uint64_t resumed_tick)
{
    char why[256];
    snprintf(why, sizeof why,
             "the recording has a gap after tick %" PRIu64
             ", and goes on from a checkpoint at tick %" PRIu64,
             self->result.tick, resumed_tick);
    report_incomplete(self, why);
}

static bool differ(verifier *self, uint64_t tick, const char *how)
{
    self->result.verdict = VERDICT_DIFFERS;
    self->result.tick = tick;
    return wire_fail(&self->result.cause, WIRE_CODE(STORAGE), "%s", how);
}

static bool fail(verifier *self)
{
    self->result.verdict = VERDICT_FAILED;
    return false;
}

static bool check_checkpoint(verifier *self, const piece *checkpoint)
{
    resimulation *run = &self->run;
    const resimulation before = *run;
    const uint64_t hash = before.is_comparable ? world_hash(run->world) : 0;
    if (!resimulation_load(run, checkpoint, &self->result.cause))
        return fail(self);
    const bool is_first = !before.world;
    const bool is_other_revision = is_first || run->revision != before.revision;
    if (is_other_revision && !is_first && !before.is_comparable)
        report_revision(self, before.revision);
    if (is_other_revision)
        self->foreign_since = run->tick;
    if (!is_first && (checkpoint->after_gap || is_other_revision)) {
        report_gap(self, run->tick);
    } else if (before.is_comparable && run->next_journal != before.next_journal) {
        wire_fail(&self->result.cause, WIRE_CODE(STORAGE),
                  "pieces are missing between ticks %" PRIu64 " and %" PRIu64, before.tick,
                  run->tick);
        return fail(self);
    } else if (before.is_comparable &&
               (run->tick != before.tick || world_hash(run->world) != hash)) {
        return differ(self, before.tick, "the world's hash is not that of the checkpoint");
    }
    self->result.checkpoints += run->is_comparable;
    self->result.tick = run->tick;
    return true;
}

static bool check_journal(verifier *self, const piece *next)
{
    resimulation *run = &self->run;
    if (!run->is_comparable) {
        self->result.tick = next->last_tick;
        return true;
    }
    const uint64_t steps = run->steps, commands = run->applied_commands;
    const bool played = resimulation_play(run, next, &self->result.cause);
    if (run->has_diverged)
        return differ(self, run->divergence_tick, run->divergence.message);
    if (!played)
        return fail(self);
    self->result.steps += run->steps - steps;
    self->result.commands += run->applied_commands - commands;
    self->result.tick = run->tick;
    return true;
}

static void check_pieces(verifier *self)
{
    const tape_source *source = self->run.source;
    for (uint64_t from = 0;;) {
        const unsigned kinds =
            PIECE_BIT(PIECE_CHECKPOINT) | (self->run.world ? PIECE_BIT(PIECE_JOURNAL) : 0);
        piece *next = NULL;
        const store_result found =
            store_read_piece(source->reader, source->tape, kinds, from, &next, &self->result.cause);
        if (found == STORE_NONE && self->run.world)
            break;
        if (found == STORE_NONE)
            wire_fail(&self->result.cause, WIRE_CODE(STORAGE), "it has no checkpoint");
        if (found != STORE_FOUND) {
            fail(self);
            return;
        }
        from = next->place + 1;
        const bool goes_on = next->kind == PIECE_CHECKPOINT ? check_checkpoint(self, next)
                                                            : check_journal(self, next);
        piece_destroy(next);
        if (!goes_on)
            return;
        self->listener->progress(self->listener->user, self->result.tick);
    }
    if (!self->run.is_comparable)
        report_revision(self, self->run.revision);
}

verification verify_tape(const tape_source *source, const verification_listener *listener)
{
    verifier self = {.listener = listener};
    if (resimulation_open(&self.run, source, TAPE_END, &self.result.cause))
        check_pieces(&self);
    else
        fail(&self);
    resimulation_release(&self.run);
    return self.result;
}
