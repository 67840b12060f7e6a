// Decides when a room writes which piece.
#include "room/recorder.h"

#include "room/room_private.h"
#include "room/stored_seats.h"
#include "room/tape_mail.h"

/// What nobody waits for is sent this late, or once there is this much of it.
#define GATHER_NS NS_PER_S
/// In a room that is only recorded it waits for the frames, which come a little sooner than this.
#define RECORDED_GATHER_NS (9 * NS_PER_S)
#define GATHER_BYTES ((size_t)1 << 20)

// A checkpoint is due when recovery would have this much to redo, so that a core recovers 100 busy
// rooms in about a second. A large room's checkpoint costs more, and so it may redo more.
#define MAX_REDO_NS (20 * NS_PER_MS)
#define MAX_REDO_NS_PER_BODY (MAX_REDO_NS / 64)
/// A room that is only recorded is never recovered, and a fork redoes just the one room.
#define FORK_REDO_FACTOR 16
// What redoing is taken to cost.
#define STEP_NS 4000
#define STEP_NS_PER_AWAKE_BODY 1000
#define PIECE_NS 20000
#define JOURNAL_NS_PER_BYTE 50
/// A step's measured time counts too, but only up to this many times the estimate, since it
/// includes the audience and other threads' time. The step of a crowd is far slower than its bodies
/// suggest, so at least one part in this many always counts.
#define MOST_MEASURED_PER_ESTIMATE 8
/// 2^64 over the golden ratio: its multiples spread evenly, however many rooms there are.
#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

static bool is_gathering(const room *self)
{
    return self->recorder.state == RECORDER_GATHERING;
}

// Gathering

static void note_command(void *user, const Orrery__V1__Command *command)
{
    room *self = user;
    recorder *tape = &self->recorder;
    journal_add_command(&tape->journal, world_tick(self->world), command, tape->is_in_step);
}

void recorder_note_step(room *self, bool has_changed)
{
    recorder *tape = &self->recorder;
    tape->is_in_step = true;
    if (!is_gathering(self) || !has_changed)
        return;
    journal_add_step(&tape->journal, world_tick(self->world) - 1, world_motion_digest(self->world));
    const uint64_t estimate_ns =
        STEP_NS + (uint64_t)STEP_NS_PER_AWAKE_BODY * world_describe(self->world).awake_bodies;
    const uint64_t trusted_ns = room_max(MOST_MEASURED_PER_ESTIMATE * estimate_ns,
                                         self->mean_step_ns / MOST_MEASURED_PER_ESTIMATE);
    tape->redo_ns += room_max(estimate_ns, room_min(self->mean_step_ns, trusted_ns));
}

void recorder_note_hooks_done(room *self)
{
    self->recorder.is_in_step = false;
}

message_run *recorder_seats(room *self)
{
    return is_gathering(self) && self->settings.is_persistent ? &self->recorder.journal.seats
                                                              : NULL;
}

static void start_gathering(room *self)
{
    recorder *tape = &self->recorder;
    tape->state = RECORDER_GATHERING;
    tape->first_tick = world_tick(self->world);
    tape->paused = self->paused;
    world_set_observer(self->world, note_command, self);
    if (tape->is_recording && !(tape->frames = frames_writer_create(&self->audience)))
        tape->is_out_of_memory = true;
}

static void stop_gathering(room *self, recorder_state state)
{
    recorder *tape = &self->recorder;
    tape->state = state;
    tape->due_ns = 0;
    world_set_observer(self->world, NULL, NULL);
    journal_release(&tape->journal);
    frames_writer_destroy(tape->frames);
    tape->frames = NULL;
    free(tape->known_geometries.data);
    tape->known_geometries = (piece_part){0};
}

// Pieces

static void append(recorder *tape, piece *pieces)
{
    piece **end = &tape->pieces;
    while (*end)
        end = &(*end)->next;
    *end = pieces;
}

static void write_journal(room *self, uint64_t last_tick)
{
    recorder *tape = &self->recorder;
    const size_t size = journal_size(&tape->journal);
    if (size == 0 && last_tick == tape->first_tick)
        return;
    piece *made = journal_take(&tape->journal, tape->number++, tape->first_tick, last_tick);
    tape->is_out_of_memory |= !made;
    append(tape, made);
    tape->first_tick = last_tick;
    tape->due_ns = 0;
    if (size > 0)
        tape->redo_ns += PIECE_NS + JOURNAL_NS_PER_BYTE * size;
}

static void set_pace(room *self)
{
    const uint64_t for_size_ns = MAX_REDO_NS_PER_BODY * world_describe(self->world).bodies;
    self->recorder.max_redo_ns = for_size_ns > MAX_REDO_NS ? for_size_ns : MAX_REDO_NS;
    if (!self->settings.is_persistent)
        self->recorder.max_redo_ns *= FORK_REDO_FACTOR;
}

/// Rooms that start together reach their next checkpoints at different times.
static void stagger(room *self)
{
    const uint64_t sixty_fourths = (self->settings.serial * GOLDEN_STEP) >> (64 - 6);
    self->recorder.max_redo_ns -= self->recorder.max_redo_ns / 64 * sixty_fourths;
}

static void write_checkpoint(room *self, bool after_gap)
{
    recorder *tape = &self->recorder;
    tape->number += after_gap;
    piece *made = room_checkpoint_make(self, tape->number, after_gap, &tape->known_geometries);
    tape->is_out_of_memory |= !made;
    append(tape, made);
    tape->redo_ns = 0;
    set_pace(self);
}

static void write_first_checkpoint(room *self)
{
    write_checkpoint(self, self->recorder.state == RECORDER_MENDING);
    stagger(self);
    start_gathering(self);
    // So that a recording can be replayed as soon as it is listed.
    if (self->recorder.frames)
        append(&self->recorder, frames_writer_flush(self->recorder.frames, false));
    self->recorder.is_awaited |= self->settings.is_persistent;
}

/// The journal goes with any frames, so that a tape never shows what it cannot restore.
static void write_what_is_due(room *self)
{
    recorder *tape = &self->recorder;
    const uint64_t now_ns = self->turn_start_ns;
    const size_t size = journal_size(&tape->journal);
    if (size > 0 && !tape->due_ns)
        tape->due_ns = now_ns + (self->settings.is_persistent ? GATHER_NS : RECORDED_GATHER_NS);
    piece *frames = tape->frames ? frames_writer_take(tape->frames, now_ns) : NULL;
    const bool is_checkpoint_due = tape->redo_ns >= tape->max_redo_ns;
    if (frames || is_checkpoint_due || tape->is_awaited || size >= GATHER_BYTES ||
        (size > 0 && tape->due_ns <= now_ns))
        write_journal(self, world_tick(self->world));
    append(tape, frames);
    if (tape->redo_ns >= tape->max_redo_ns)
        write_checkpoint(self, false);
}

static void write_the_rest(room *self, bool will_be_recovered)
{
    recorder *tape = &self->recorder;
    const uint64_t tick = world_tick(self->world);
    if (tape->is_recording && !will_be_recovered)
        journal_add_hash(&tape->journal, tick, world_hash(self->world));
    tape->is_awaited |= will_be_recovered;
    write_journal(self, tick);
    if (tape->frames)
        append(tape, frames_writer_flush(tape->frames, false));
    if (will_be_recovered && tape->redo_ns > 0)
        write_checkpoint(self, false);
}

/// The turn that failed may have stopped halfway through anything, so none of it is kept.
static void write_up_to_failure(room *self)
{
    recorder *tape = &self->recorder;
    journal_go_back(&tape->journal, &tape->turn_start);
    stored_seats_note_failure(recorder_seats(self));
    write_journal(self, tape->turn_start_tick);
    if (tape->frames)
        append(tape, frames_writer_flush(tape->frames, true));
}

// Mail

/// Returns false, having dropped the pieces, if memory is out.
static bool send(room *self, bool is_last, mail_queue *outbox)
{
    recorder *tape = &self->recorder;
    piece *pieces = tape->pieces;
    tape->pieces = NULL;
    tape->is_out_of_memory |= journal_is_broken(&tape->journal);
    if (!pieces && !is_last && !tape->is_awaited)
        return !tape->is_out_of_memory;
    tape_mail *sent = tape->is_out_of_memory ? NULL : malloc(sizeof *sent);
    if (!sent) {
        piece_destroy(pieces);
        return false;
    }
    *sent = (tape_mail){.mail.kind = MAIL_TAPE,
                        .tape = tape->tape,
                        .tick_rate = self->clock.tick_rate,
                        .is_recording = tape->is_recording,
                        .is_awaited = tape->is_awaited,
                        .is_last = is_last,
                        .pieces = pieces};
    for (const piece *each = pieces; each; each = each->next) {
        sent->has_checkpoint |= each->kind == PIECE_CHECKPOINT;
        sent->mends_gap |= each->after_gap;
    }
    STAILQ_INSERT_TAIL(outbox, &sent->mail, link);
    return true;
}

static bool switch_tapes(room *self, mail_queue *outbox)
{
    recorder *tape = &self->recorder;
    const bool has_next = tape->next_tape.text[0] != '\0';
    if (is_gathering(self))
        write_the_rest(self, false);
    if (tape->state != RECORDER_OFF && !send(self, !has_next, outbox))
        return false;
    stop_gathering(self, has_next ? RECORDER_STARTING : RECORDER_OFF);
    tape->tape = tape->next_tape;
    tape->is_recording = !tape->is_recording;
    if (!has_next)
        return true;
    write_first_checkpoint(self);
    return send(self, false, outbox);
}

static bool write_and_send(room *self, mail_queue *outbox)
{
    recorder *tape = &self->recorder;
    if (room_has_failed(self)) {
        if (is_gathering(self))
            write_up_to_failure(self);
        return send(self, false, outbox);
    }
    if (is_gathering(self) && tape->paused != self->paused)
        journal_add_pause(&tape->journal, world_tick(self->world), tape->paused = self->paused);
    if (tape->is_switching && !switch_tapes(self, outbox))
        return false;
    if (!is_gathering(self))
        return true;
    if (self->ended)
        write_the_rest(self, room_will_be_recovered(self));
    else if (tape->is_switching)
        return true;
    else
        write_what_is_due(self);
    return send(self, false, outbox);
}

// Turns

void recorder_begin_turn(room *self)
{
    recorder *tape = &self->recorder;
    if (tape->state == RECORDER_OFF)
        return;
    // Storage may be back by the time that a stopping server gets this.
    if (tape->state == RECORDER_LOST && room_will_be_recovered(self) && !room_has_failed(self))
        tape->state = RECORDER_MENDING;
    if (tape->state == RECORDER_STARTING || tape->state == RECORDER_MENDING)
        write_first_checkpoint(self);
    tape->turn_start = journal_get_mark(&tape->journal);
    tape->turn_start_tick = world_tick(self->world);
}

void recorder_end_turn(room *self, mail_queue *outbox)
{
    recorder *tape = &self->recorder;
    if (tape->state == RECORDER_OFF && !tape->is_switching)
        return;
    if (!write_and_send(self, outbox)) {
        // This replaces any other reason, since that would promise what is not stored.
        wire_fail(&self->end_reason, WIRE_CODE(ROOM_FAILED),
                  "failed: the server has no memory for what it stores");
        self->ended = true;
    }
    if (self->ended && tape->state != RECORDER_OFF)
        stop_gathering(self, RECORDER_ENDED);
    tape->is_awaited = tape->is_switching = false;
    if (room_has_failed(self))
        recorder_take_back_replies(self);
}

uint64_t recorder_due_ns(const room *self)
{
    const recorder *tape = &self->recorder;
    return room_min(tape->due_ns ? tape->due_ns : UINT64_MAX,
                    tape->frames ? frames_writer_due_ns(tape->frames) : UINT64_MAX);
}

// Moving

/// The recorder stays off, so that it has nothing to undo if the room goes on here.
static bool hand_over_on_new_tape(room *self, tape_id *used, mail_queue *outbox)
{
    piece_part known = {0};
    piece *pieces = room_checkpoint_make(self, 0, false, &known);
    free(known.data);
    tape_mail *sent = pieces ? malloc(sizeof *sent) : NULL;
    if (!sent) {
        piece_destroy(pieces);
        return false;
    }
    *used = self->settings.make_tape_id(self->settings.user);
    *sent = (tape_mail){.mail.kind = MAIL_TAPE,
                        .tape = *used,
                        .tick_rate = self->clock.tick_rate,
                        .has_checkpoint = true,
                        .pieces = pieces};
    STAILQ_INSERT_TAIL(outbox, &sent->mail, link);
    return true;
}

bool recorder_hand_over(room *self, tape_id *used, mail_queue *outbox)
{
    recorder *tape = &self->recorder;
    if (tape->state == RECORDER_OFF)
        return hand_over_on_new_tape(self, used, outbox);
    if (!is_gathering(self))
        return false;
    *used = tape->tape;
    write_journal(self, world_tick(self->world));
    if (tape->frames)
        append(tape, frames_writer_flush(tape->frames, false));
    write_checkpoint(self, false);
    // The next turn finds this, and fails the room as for any other piece that is lost.
    tape->is_out_of_memory |= !send(self, false, outbox);
    return !tape->is_out_of_memory;
}

// Its life

void recorder_start(room *self)
{
    const room_settings *settings = &self->settings;
    if (settings->is_persistent || settings->is_recorded)
        self->recorder = (recorder){.state = RECORDER_STARTING,
                                    .tape = settings->make_tape_id(settings->user),
                                    .is_recording = settings->is_recorded};
}

void recorder_resume(room *self, const recovered_room *recovered)
{
    const bool is_persistent = self->settings.is_persistent;
    if (((self->settings.is_recorded || !is_persistent) && !recovered->tape.is_recording) ||
        recovered_room_leaves_tape(recovered)) {
        recorder_start(self);
        return;
    }
    recorder *tape = &self->recorder;
    tape->tape = recovered->tape.id;
    tape->is_recording = recovered->tape.is_recording;
    tape->number = recovered->next_journal;
    if (!recovered->outcome.is_exact || recovered->outcome.is_damaged) {
        tape->state = RECORDER_MENDING;
    } else if (recovered->has_redone || !is_persistent) {
        // A tape that no room points at ends, unless its new node soon writes to it.
        tape->state = RECORDER_STARTING;
    } else {
        set_pace(self);
        stagger(self);
        start_gathering(self);
    }
}

void room_lose_storage(room *self, const wire_error *cause)
{
    if (self->recorder.state == RECORDER_OFF || self->recorder.state == RECORDER_ENDED)
        return;
    stop_gathering(self, RECORDER_LOST);
    self->recorder.cause = *cause;
}

void room_regain_storage(room *self)
{
    if (self->recorder.state == RECORDER_LOST)
        self->recorder.state = RECORDER_MENDING;
}

void recorder_release(room *self)
{
    if (self->recorder.state != RECORDER_OFF)
        stop_gathering(self, RECORDER_OFF);
}
