// Decides when a room writes which piece, and which replies wait for them.
#include "room/recorder.h"

#include <string.h>

#include "room/room_private.h"
#include "room/stored_seats.h"
#include "room/tape_mail.h"

/// What nobody waits for is sent this late, or once there is this much of it.
#define GATHER_NS NS_PER_S
#define GATHER_BYTES ((size_t)1 << 20)

// A checkpoint is due when recovery would have this much to redo, so that a core recovers 100 busy
// rooms in about a second. A large room's checkpoint costs more, and so it may redo more.
#define MAX_REDO_NS (20 * NS_PER_MS)
#define MAX_REDO_NS_PER_BODY (MAX_REDO_NS / 64)
// What redoing is taken to cost.
#define STEP_NS 4000
#define STEP_NS_PER_AWAKE_BODY 1000
#define PIECE_NS 20000
#define JOURNAL_NS_PER_BYTE 50
/// A step's measured time counts too, but only up to this many times the estimate, since it
/// includes the audience and other threads' time.
#define MOST_MEASURED_PER_ESTIMATE 8
/// 2^64 over the golden ratio: its multiples spread evenly, however many rooms there are.
#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

static bool is_gathering(const room *self)
{
    return self->recorder.state == RECORDER_GATHERING;
}

static bool has_failed(const room *self)
{
    return self->ended && self->end_reason.code == WIRE_CODE(ROOM_FAILED);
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
    tape->redo_ns += self->mean_step_ns > estimate_ns
                         ? room_min(self->mean_step_ns, MOST_MEASURED_PER_ESTIMATE * estimate_ns)
                         : estimate_ns;
}

void recorder_note_hooks_done(room *self)
{
    self->recorder.is_in_step = false;
}

message_run *recorder_seats(room *self)
{
    return is_gathering(self) && self->settings.is_persistent ? &self->recorder.journal.seats : NULL;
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
    self->recorder.is_awaited |= self->settings.is_persistent;
}

/// The journal goes with any frames, so that a tape never shows what it cannot restore.
static void write_what_is_due(room *self)
{
    recorder *tape = &self->recorder;
    const uint64_t now_ns = self->turn_start_ns;
    const size_t size = journal_size(&tape->journal);
    if (size > 0 && !tape->due_ns)
        tape->due_ns = now_ns + GATHER_NS;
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
    if (has_failed(self)) {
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

static void refuse_as_not_durable(room_request *request)
{
    request->awaits_storage = false;
    if (request->refused)
        return;
    request->refused = true;
    request->reply.result_case = ORRERY__V1__REPLY__RESULT__NOT_SET;
    wire_fail(&request->error, WIRE_CODE(NOT_DURABLE), "the room failed before that was stored");
}

// Turns

void recorder_begin_turn(room *self)
{
    recorder *tape = &self->recorder;
    if (tape->state == RECORDER_OFF)
        return;
    // Storage may be back by the time that a stopping server gets this.
    if (tape->state == RECORDER_LOST && room_will_be_recovered(self) && !has_failed(self))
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
    for (mail *each = has_failed(self) ? STAILQ_FIRST(&self->outbox) : NULL; each;
         each = STAILQ_NEXT(each, link))
        if (each->kind == MAIL_REQUEST && ((room_request *)each)->awaits_storage)
            refuse_as_not_durable((room_request *)each);
}

uint64_t recorder_due_ns(const room *self)
{
    const recorder *tape = &self->recorder;
    return room_min(tape->due_ns ? tape->due_ns : UINT64_MAX,
                    tape->frames ? frames_writer_due_ns(tape->frames) : UINT64_MAX);
}

// Requests

static bool refuse_for_storage(const room *self, wire_error *error)
{
    return wire_fail(error, WIRE_CODE(STORAGE), "%s", self->recorder.cause.message);
}

bool recorder_admits(const room *self, room_action action, wire_error *error)
{
    return self->recorder.state != RECORDER_LOST || !self->settings.is_persistent ||
           !room_action_applies_once(action) || refuse_for_storage(self, error);
}

void recorder_await(room *self, room_request *answered)
{
    recorder *tape = &self->recorder;
    if (!self->settings.is_persistent || (answered->refused && !is_gathering(self)))
        return;
    answered->awaits_storage = tape->is_awaited = true;
    if (tape->state == RECORDER_ENDED && has_failed(self))
        refuse_as_not_durable(answered);
}

static bool reply_with_id(room_request *request, const tape_id *id)
{
    char *text = wire_arena_allocate(&request->answer_arena, 1, sizeof id->text);
    if (!text)
        return fail_for_memory(&request->error);
    request->reply.result_case = ORRERY__V1__REPLY__RESULT_RECORDING;
    request->reply.recording = memcpy(text, id->text, sizeof id->text);
    return true;
}

bool recorder_set_recording(room *self, room_request *request)
{
    recorder *tape = &self->recorder;
    const room_settings *settings = &self->settings;
    const bool on = request->message->set_recording->on;
    if (!settings->make_tape_id)
        return wire_fail(&request->error, WIRE_CODE(UNSUPPORTED),
                         "this server has no storage; start it with --data DIR");
    if (on == tape->is_recording)
        return !on || reply_with_id(request, &tape->tape);
    const bool is_lost = tape->state == RECORDER_LOST;
    if (is_lost && settings->is_persistent)
        return refuse_for_storage(self, &request->error);
    tape->next_tape =
        on || settings->is_persistent ? settings->make_tape_id(settings->user) : (tape_id){{0}};
    if (!reply_with_id(request, on ? &tape->next_tape : &tape->tape))
        return false;
    tape->is_switching = true;
    // So that whoever has the reply finds the recording in the list.
    request->awaits_storage = tape->is_awaited = !is_lost;
    return true;
}

// Its life

bool room_check_scene(const world *simulated, bool has_storage, wire_error *error)
{
    const world_info scene = world_describe(simulated);
    if (has_storage || !(scene.persistent || scene.record))
        return true;
    wire_fail(error, WIRE_CODE(UNSUPPORTED),
              "this server has no storage; start it with --data DIR");
    return wire_error_in_field(error, "%s", scene.persistent ? "persistent" : "record");
}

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
    recorder *tape = &self->recorder;
    tape->tape = recovered->tape.id;
    tape->is_recording = recovered->tape.is_recording;
    tape->number = recovered->next_journal;
    if (!recovered->outcome.is_exact || recovered->outcome.is_damaged) {
        tape->state = RECORDER_MENDING;
    } else if (recovered->has_redone) {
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
