// Moves through a recording's frames, and past whatever of them is lost.
#include "room/playhead.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static bool has_frames(const playhead *self)
{
    return frames_reader_next_tick(self->reader) != UINT64_MAX;
}

static frames_reel *take_reel(frames_reel **from)
{
    frames_reel *taken = *from;
    *from = NULL;
    return taken;
}

void playhead_release(playhead *self)
{
    frames_reader_destroy(self->reader);
    reel_destroy(self->current);
    reel_destroy(self->next);
}

// Losses

static void warn_of_damage(const playhead *self, const wire_error *damage)
{
    char text[sizeof damage->message + 32];
    snprintf(text, sizeof text, "the replay skips damage: %s", damage->message);
    self->warn(self->user, text);
}

static reading_loss loss_ahead(const playhead *self)
{
    return self->is_broken ? LOSS_TO_DAMAGE : self->loss;
}

/// `to` is null if nothing good follows.
static void note_skip(playhead *self, reading_loss loss, uint64_t from_tick, const frames_reel *to)
{
    const char *cause =
        loss == LOSS_TO_DAMAGE ? "the recording is damaged there" : "retention has dropped them";
    if (to)
        snprintf(self->skipped, sizeof self->skipped,
                 "the ticks from %" PRIu64 " to %" PRIu64 ": %s", from_tick, to->piece->first_tick,
                 cause);
    else
        snprintf(self->skipped, sizeof self->skipped, "the ticks from %" PRIu64 " on: %s",
                 from_tick, cause);
}

/// Returns whether the failure is one to go on from.
static bool survive(playhead *self, const wire_error *error)
{
    if (error->code != WIRE_CODE(INVALID))
        return false;
    self->is_broken = true;
    warn_of_damage(self, error);
    return true;
}

// Readings

void playhead_note(playhead *self, reading_mail *answered)
{
    self->span = answered->span;
    // The end of a live recording is read again and again.
    const bool is_known = answered->goal == READ_FROM_PLACE && self->loss == answered->loss;
    if (answered->loss == LOSS_TO_DAMAGE && !is_known)
        warn_of_damage(self, &answered->error);
    if (answered->goal != READ_FROM_PLACE)
        return;
    self->next = take_reel(&answered->found);
    self->knows_next = true;
    self->loss = answered->loss;
}

bool playhead_is_starved(const playhead *self)
{
    return !has_frames(self) && !self->knows_next;
}

// Going forward

/// For when no frame is left to show.
static uint64_t furthest_tick(const playhead *self)
{
    const bool sleeps_to_end = self->knows_next && loss_ahead(self) == LOSS_NONE;
    return later(self->tick, sleeps_to_end ? self->span.last_tick : self->frame_tick);
}

static bool open_current(playhead *self, wire_error *error)
{
    self->is_broken = false;
    return frames_reader_open(self->reader, self->current->piece, self->current->store, error) ||
           survive(self, error);
}

static void replace_current(playhead *self, frames_reel *with)
{
    reel_destroy(self->current);
    reel_destroy(take_reel(&self->next));
    self->current = with;
    self->knows_next = false;
    self->loss = LOSS_NONE;
}

static bool turn_to_next(playhead *self, wire_error *error)
{
    *self->skipped = '\0';
    if (loss_ahead(self) != LOSS_NONE)
        note_skip(self, loss_ahead(self), self->frame_tick, self->next);
    replace_current(self, take_reel(&self->next));
    return open_current(self, error);
}

static bool show_frames(playhead *self, uint64_t tick, wire_error *error)
{
    while (frames_reader_next_tick(self->reader) <= tick) {
        self->frame_tick = frames_reader_next_tick(self->reader);
        if (!frames_reader_show(self->reader, error))
            return survive(self, error);
    }
    return true;
}

bool playhead_advance(playhead *self, uint64_t tick, wire_error *error)
{
    tick = earlier(tick, self->span.last_tick);
    while (true) {
        if (!show_frames(self, tick, error))
            return false;
        if (has_frames(self) || !self->next)
            break;
        if (self->is_broken || (self->loss != LOSS_NONE && tick > self->frame_tick))
            tick = later(tick, self->next->piece->first_tick);
        if (self->next->piece->first_tick > tick)
            break;
        if (!turn_to_next(self, error))
            return false;
    }
    const bool is_last = !has_frames(self) && !self->next;
    self->tick = later(self->tick, is_last ? earlier(tick, furthest_tick(self)) : tick);
    if (is_last && self->knows_next && loss_ahead(self) != LOSS_NONE)
        note_skip(self, loss_ahead(self), self->frame_tick, NULL);
    return true;
}

uint64_t playhead_next_stop(const playhead *self)
{
    uint64_t stop = frames_reader_next_tick(self->reader);
    if (stop == UINT64_MAX && self->next)
        stop = loss_ahead(self) == LOSS_NONE ? self->next->piece->first_tick : self->tick + 1;
    else if (stop == UINT64_MAX)
        stop = furthest_tick(self);
    stop = earlier(stop, self->span.last_tick);
    return stop > self->tick ? stop : UINT64_MAX;
}

bool playhead_is_at_end(const playhead *self)
{
    return !self->span.is_live && !playhead_is_starved(self) &&
           playhead_next_stop(self) == UINT64_MAX;
}

// Seeking

bool playhead_holds(const playhead *self, uint64_t tick)
{
    if (!self->current || tick < self->current->piece->first_tick)
        return false;
    // At a piece's last tick, the next may have more.
    return tick < self->current->piece->last_tick ||
           (self->knows_next && self->loss == LOSS_NONE &&
            (!self->next || tick < self->next->piece->first_tick));
}

bool playhead_seek(playhead *self, uint64_t tick, reading_mail *answered, wire_error *error)
{
    *self->skipped = '\0';
    if (answered && answered->loss != LOSS_NONE)
        note_skip(self, answered->loss, tick, answered->found);
    // With nothing to show there, it stays where it was.
    if (answered && !answered->found)
        tick = self->tick;
    else if (answered)
        replace_current(self, take_reel(&answered->found));
    const uint64_t first_tick = self->current->piece->first_tick;
    self->tick = later(earlier(tick, self->span.last_tick), first_tick);
    self->frame_tick = first_tick;
    frames_reader_start_afresh(self->reader);
    return open_current(self, error) && playhead_advance(self, self->tick, error);
}
