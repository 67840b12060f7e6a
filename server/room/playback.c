// A replay's turn: its clock, its seeks, and the readings that keep it fed.
#include <string.h>

#include "room/playback_private.h"
#include "room/stored_seats.h"

/// A seek decodes up to a piece and sends everyone a keyframe, so those of a scrub bar are gathered
/// for this long.
#define SEEK_PERIOD_NS (NS_PER_S / 30)
/// How often a live recording is looked at. The store gathers its writes for as long.
#define POLL_PERIOD_NS NS_PER_S
/// A longer time is as good as never, and would not fit in nanoseconds.
#define LONGEST_WAIT_S 1e9
/// Decades at any rate, and far from overflowing when it is counted in parts.
#define HORIZON_TICKS (UINT64_C(1) << 40)

// Its life

static uint64_t time_after(uint64_t now_ns, uint64_t wait_ns)
{
    return wait_ns == UINT64_MAX ? UINT64_MAX : now_ns + wait_ns;
}

bool playback_start(room *self, playback_plan *plan, uint64_t now_ns)
{
    room_playback *made = malloc(sizeof *made);
    frames_reader *reader = made ? frames_reader_create(&self->audience) : NULL;
    if (!reader) {
        free(made);
        return false;
    }
    const double wait_s = plan->close_when_empty_s;
    const uint64_t wait_ns =
        wait_s < 0 || wait_s > LONGEST_WAIT_S ? UINT64_MAX : (uint64_t)(wait_s * (double)NS_PER_S);
    *made = (room_playback){
        .recording = plan->recording,
        .head = {reader, self->settings.warn, self->settings.user, .span = plan->first->span},
        .told = ORRERY__V1__PLAYBACK__INIT,
        .speed = plan->speed > 0 ? plan->speed : 1,
        .room_tick = world_tick(self->world),
        .seek = SEEK_READING,
        .sought_tick = plan->first->where,
        .arrived = plan->first,
        .empty_wait_ns = wait_ns,
        .closing_ns = time_after(now_ns, room_max(wait_ns, room_first_wait_ns(self)))};
    plan->first = NULL;
    self->playback = made;
    self->audience.playback = &made->told;
    return true;
}

bool playback_hand_over(const room *self, room_handover *handover)
{
    const uint64_t wait_ns = self->playback->empty_wait_ns;
    handover->tape = self->playback->recording;
    handover->close_when_empty_s = wait_ns == UINT64_MAX ? -1 : (double)wait_ns / (double)NS_PER_S;
    message_run seats = {0};
    stored_seats_save(&seats, self);
    return message_run_take(&seats, &handover->seats);
}

void playback_release(room *self)
{
    room_playback *released = self->playback;
    if (!released)
        return;
    playhead_release(&released->head);
    reading_destroy(released->sought);
    reading_destroy(released->arrived);
    free(released);
}

static void end_for(room *self, const wire_error *cause)
{
    wire_error reason;
    if (cause->code == WIRE_CODE(NO_SUCH_RECORDING))
        wire_fail(&reason, WIRE_CODE(ROOM_CLOSED),
                  "the room was closed, as its recording %s has been deleted",
                  self->playback->recording.text);
    else
        wire_fail(&reason, WIRE_CODE(ROOM_FAILED), "failed: recording %s: %s",
                  self->playback->recording.text, cause->message);
    room_end(self, &reason);
}

static void close_if_long_empty(room *self)
{
    static const wire_error reason = {.code = WIRE_CODE(ROOM_CLOSED),
                                      .message = "the room was closed, as it had no member"};
    room_playback *show = self->playback;
    if (!LIST_EMPTY(&self->audience.members))
        show->closing_ns = UINT64_MAX;
    else if (show->closing_ns == UINT64_MAX)
        show->closing_ns = time_after(self->turn_start_ns, show->empty_wait_ns);
    if (show->closing_ns <= self->turn_start_ns)
        room_end(self, &reason);
}

// Showing

/// A paused room sends a snapshot only if its world has changed, so a change here counts as one.
static void update_told(room *self)
{
    room_playback *show = self->playback;
    const playhead *head = &show->head;
    Orrery__V1__Playback *told = &show->told;
    if (told->first_tick != head->span.first_tick || told->last_tick != head->span.last_tick ||
        told->speed != show->speed || (bool)told->live != head->span.is_live ||
        strcmp(show->told_skipped, head->skipped) != 0)
        mirror_mark_changed(self->world);
    memcpy(show->told_skipped, head->skipped, sizeof show->told_skipped);
    *told = playback_describe(head->span, head->tick, show->speed);
    told->skipped = *show->told_skipped ? show->told_skipped : NULL;
}

/// Nothing goes out between a seek's reply and its keyframe.
static void publish(room *self)
{
    room_playback *show = self->playback;
    if (self->ended || show->seek != SEEK_NONE)
        return;
    if (!self->paused && playhead_is_at_end(&show->head))
        playback_pause(self);
    update_told(self);
    wire_error error;
    if (!audience_publish(&self->audience, self->paused, &self->outbox))
        room_fail_for_memory(self, &error);
}

bool playback_advance(room *self, uint64_t tick)
{
    wire_error error;
    if (playhead_advance(&self->playback->head, tick, &error))
        return true;
    end_for(self, &error);
    return false;
}

void playback_pause(room *self)
{
    self->paused = true;
    world_skip_to(self->world, self->playback->room_tick);
}

// The clock

bool playback_is_between_frames(const room *self)
{
    const playhead *head = &self->playback->head;
    const uint64_t frame_period = (self->clock.tick_rate + FRAMES_RATE - 1) / FRAMES_RATE;
    return playhead_next_stop(head) - head->frame_tick <= frame_period;
}

uint64_t playback_stop_tick(const room_playback *self)
{
    const uint64_t stop = playhead_next_stop(&self->head);
    if (stop == UINT64_MAX || self->seek != SEEK_NONE)
        return UINT64_MAX;
    const uint64_t parts = room_min(stop - self->head.tick, HORIZON_TICKS) * PARTS_PER_TICK;
    const uint64_t pace = parts_per_room_tick(self->speed);
    return self->room_tick + (parts - self->parts + pace - 1) / pace;
}

/// As far as the clock, or one stop. A room that is late thus shows each at its own tick.
static void play(room *self)
{
    room_playback *show = self->playback;
    if (self->paused || self->ended)
        return;
    const uint64_t stop_tick = playback_stop_tick(show);
    const uint64_t tick =
        room_min(tick_clock_tick_at(&self->clock, self->turn_start_ns), stop_tick);
    if (tick <= show->room_tick)
        return;
    const uint64_t parts =
        show->parts + (tick - show->room_tick) * parts_per_room_tick(show->speed);
    show->room_tick = tick;
    if (show->seek != SEEK_NONE)
        return;
    if (tick == stop_tick || !playback_is_between_frames(self))
        world_skip_to(self->world, tick);
    show->parts = parts % PARTS_PER_TICK;
    show->waited_ticks = stop_tick == UINT64_MAX ? show->waited_ticks + parts / PARTS_PER_TICK : 0;
    playback_advance(self, show->head.tick + parts / PARTS_PER_TICK);
}

// Readings

void room_take_reading(room *self, reading_mail *answered)
{
    self->playback->arrived = answered;
}

/// A wait at the end of a live recording may turn out to have been its room's sleep, which would
/// put the replay as far behind if it were played again.
static uint64_t tick_after_wait(const room *self, bool was_live)
{
    const playhead *head = &self->playback->head;
    const uint64_t stop = playhead_next_stop(head);
    if (!was_live || self->paused || stop == UINT64_MAX)
        return head->tick;
    return room_min(head->tick + self->playback->waited_ticks, stop - 1);
}

static void look_at_arrival(room *self)
{
    room_playback *show = self->playback;
    reading_mail *answered = show->arrived;
    if (!answered || self->ended)
        return;
    if (answered->has_failed) {
        end_for(self, &answered->error);
        return;
    }
    show->arrived = NULL;
    show->is_reading = false;
    show->next_poll_ns = self->turn_start_ns + POLL_PERIOD_NS;
    const bool was_live = show->head.span.is_live;
    playhead_note(&show->head, answered);
    if (answered->goal == READ_AT_TICK) {
        show->sought = answered;
        return;
    }
    reading_destroy(answered);
    if (show->seek == SEEK_NONE)
        playback_advance(self, tick_after_wait(self, was_live));
}

static void order_reading(room *self, reading_goal goal, uint64_t where)
{
    reading_mail *order = reading_create(goal, where);
    wire_error error;
    if (!order) {
        room_fail_for_memory(self, &error);
        return;
    }
    self->playback->is_reading = true;
    STAILQ_INSERT_TAIL(&self->outbox, &order->mail, link);
}

static void read_what_is_needed(room *self)
{
    room_playback *show = self->playback;
    const playhead *head = &show->head;
    if (show->is_reading || self->ended)
        return;
    if (show->seek == SEEK_WANTED && !playhead_holds(head, show->sought_tick)) {
        show->seek = SEEK_READING;
        order_reading(self, READ_AT_TICK, show->sought_tick);
    }
    const bool polls = head->span.is_live && self->turn_start_ns >= show->next_poll_ns;
    if (show->seek == SEEK_NONE && (polls || !head->knows_next))
        order_reading(self, head->next ? READ_SPAN : READ_FROM_PLACE,
                      head->current->piece->place + 1);
}

// Seeking

/// When the seek can be shown, or UINT64_MAX if there is none or it waits for a reading.
static uint64_t seek_due_ns(const room *self)
{
    const room_playback *show = self->playback;
    if (!show->sought &&
        (show->seek != SEEK_WANTED || !playhead_holds(&show->head, show->sought_tick)))
        return UINT64_MAX;
    // A running room's snapshots each have a tick of their own.
    const bool needs_tick = !self->paused && show->head.current;
    return room_max(show->next_seek_ns,
                    needs_tick ? tick_clock_due_ns(&self->clock, world_tick(self->world) + 1) : 0);
}

static void show_seek_if_due(room *self)
{
    room_playback *show = self->playback;
    if (self->ended || seek_due_ns(self) > self->turn_start_ns)
        return;
    world_skip_to(self->world, show->room_tick);
    wire_error error;
    if (!playhead_seek(&show->head, show->sought_tick, show->sought, &error))
        end_for(self, &error);
    reading_destroy(show->sought);
    show->sought = NULL;
    show->seek = SEEK_NONE;
    show->parts = show->waited_ticks = 0;
    show->next_seek_ns = self->turn_start_ns + SEEK_PERIOD_NS;
}

// Turns

void playback_take_turn(room *self)
{
    // Before what has arrived, so that time spent waiting for it does not count as played.
    play(self);
    look_at_arrival(self);
    show_seek_if_due(self);
    publish(self);
    dispatch_backlog(self);
    membership_keep_time(self);
    close_if_long_empty(self);
    publish(self);
    read_what_is_needed(self);
}

static uint64_t play_due_ns(room *self, uint64_t now_ns)
{
    const room_playback *show = self->playback;
    if (self->paused || show->seek != SEEK_NONE)
        return UINT64_MAX;
    const uint64_t stop_tick = playback_stop_tick(show);
    // A room that cannot keep up plays more slowly.
    if (stop_tick != UINT64_MAX && tick_clock_limit_lag(&self->clock, stop_tick, now_ns)) {
        self->overruns++;
        return now_ns;
    }
    const uint64_t owed_tick =
        playback_is_between_frames(self)
            ? UINT64_MAX
            : room_max(audience_next_tick(&self->audience), show->room_tick + 1);
    return tick_clock_due_ns(&self->clock, room_min(stop_tick, owed_tick));
}

uint64_t playback_end_turn(room *self, uint64_t now_ns)
{
    const room_playback *show = self->playback;
    if (!STAILQ_EMPTY(&self->backlog) && !playback_holds_up(self))
        return now_ns;
    const bool polls = show->head.span.is_live && !show->is_reading && show->seek == SEEK_NONE;
    const uint64_t others_ns = room_min(room_min(membership_next_due_ns(self), show->closing_ns),
                                        polls ? show->next_poll_ns : UINT64_MAX);
    const uint64_t playing_ns = play_due_ns(self, now_ns);
    return room_min(others_ns, room_min(playing_ns, seek_due_ns(self)));
}
