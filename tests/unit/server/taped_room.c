// Stands in for a room's host: makes its requests, gives it turns, and takes its mail.
#include "unit/server/taped_room.h"

#include <stdio.h>
#include <string.h>

#include "room/room_private.h"
#include "unit/server/checkpoints.h"
#include "wire/decode.h"
#include "wire/json.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

static const char *const names[GUESTS] = {"referee", "ada", "bob", "cy"};

static tape_id make_tape_id(void *user)
{
    taped_room *self = user;
    tape_id id;
    snprintf(id.text, sizeof id.text, "20260101-000000-%06u", (uint8_t)++self->ids_made);
    return id;
}

static void ignore_warning(void *user, const char *text)
{
    (void)user, (void)text;
}

// Mail

static void take_answer(room_request *request)
{
    guest *sender = request->client;
    if (request->action == ROOM_JOIN && !request->refused) {
        sender->member = request->member;
        sender->key = request->key;
        sender->resumed_sequence = request->resumed_sequence;
    }
    const Orrery__V1__Reply *reply = &request->reply;
    answer *noted = &sender->answers[reply->sequence];
    if (!request->is_held) {
        *noted = (answer){.count = noted->count + 1,
                          .code = request->refused ? request->error.code : 0,
                          .tick = request->tick,
                          .id = reply->result_case == ORRERY__V1__REPLY__RESULT_ID ? reply->id : 0,
                          .awaits_storage = request->awaits_storage};
        const bool has_id = reply->result_case == ORRERY__V1__REPLY__RESULT_RECORDING;
        if (request->refused || has_id)
            snprintf(noted->text, sizeof noted->text, "%.95s",
                     has_id ? reply->recording : request->error.message);
    }
    room_request_free(request);
}

static void take_tape_mail(taped_room *self, tape_mail *sent)
{
    if (!self->loses_mail && (!self->tape || strcmp(self->tape->id.text, sent->tape.text) != 0)) {
        assert_true(self->tape_count < MAX_TAPES);
        self->tape = self->tapes[self->tape_count++] = memory_tape_create(sent);
    }
    if (!self->loses_mail)
        memory_tape_append(self->tape, sent);
    tape_mail_destroy(sent);
}

/// Returns whether any of it was stored.
static bool take_mail(taped_room *self, mail_queue *outbox, bool is_of_turn)
{
    bool has_stored = false, is_awaited = false, has_other_mail = false;
    for (mail *each = mail_pop(outbox); each; each = mail_pop(outbox)) {
        if (each->kind == MAIL_TAPE) {
            assert_false(has_other_mail);
            is_awaited = ((tape_mail *)each)->is_awaited;
            has_stored = !self->loses_mail;
            take_tape_mail(self, (tape_mail *)each);
            continue;
        }
        has_other_mail = true;
        if (each->kind == MAIL_PARCEL) {
            parcel_destroy((parcel *)each);
            continue;
        }
        room_request *request = (room_request *)each;
        if (request->awaits_storage && is_of_turn && !self->loses_mail)
            assert_true(is_awaited);
        take_answer(request);
    }
    return has_stored;
}

static void take_turn(taped_room *self)
{
    mail_queue outbox = STAILQ_HEAD_INITIALIZER(outbox);
    room_take_turn(self->room, &self->inbox, the.workspace, self->now_ns, &outbox);
    self->now_ns += self->turn_ns;
    self->due_ns = room_end_turn(self->room, self->now_ns);
    self->turns++;
    if (take_mail(self, &outbox, true) && self->on_stored)
        self->on_stored(self);
}

void taped_settle(taped_room *self)
{
    do
        take_turn(self);
    while (self->due_ns <= self->now_ns && !room_end_reason(self->room));
}

void taped_run_for(taped_room *self, uint64_t duration_ns)
{
    const uint64_t end_ns = self->now_ns + duration_ns;
    while (self->due_ns <= end_ns && !room_end_reason(self->room)) {
        self->now_ns = room_max(self->now_ns, self->due_ns);
        take_turn(self);
    }
    self->now_ns = end_ns;
}

// Requests

static room_action action_of(const Orrery__V1__ClientMessage *message)
{
    static const room_action actions[] = {[REQUEST(JOIN)] = ROOM_JOIN,
                                          [REQUEST(LEAVE)] = ROOM_LEAVE,
                                          [REQUEST(COMMAND)] = ROOM_COMMAND,
                                          [REQUEST(PAUSE)] = ROOM_PAUSE,
                                          [REQUEST(RESUME)] = ROOM_RESUME,
                                          [REQUEST(STEP)] = ROOM_STEP,
                                          [REQUEST(GAME_MESSAGE)] = ROOM_GAME_MESSAGE,
                                          [REQUEST(GET_GAME_STATE)] = ROOM_GET_GAME_STATE,
                                          [REQUEST(SET_RECORDING)] = ROOM_SET_RECORDING};
    assert_true(message->request_case < sizeof actions / sizeof *actions);
    return actions[message->request_case];
}

/// A sequence of 0 is for a connection that has dropped.
static room_request *post(taped_room *self, int who, uint64_t sequence)
{
    guest *sender = &self->guests[who];
    room_request *request = malloc(sizeof *request);
    assert_non_null(request);
    *request = (room_request){
        .mail.kind = MAIL_REQUEST,
        .action = ROOM_LEAVE,
        .client = sender,
        .actor = {.user = names[who], .highest_role = who == ADMIN ? ROLE_ADMIN : ROLE_PLAYER},
        .member = sender->member,
        .arena = {.limit_bytes = SIZE_MAX},
        .arrival_ns = self->now_ns,
        .gate = &sender->gate,
        .reply = ORRERY__V1__REPLY__INIT};
    request->reply.sequence = sequence;
    if (sequence) {
        ProtobufCMessage *message = NULL;
        assert_int_equal(wire_decode(&orrery__v1__client_message__descriptor,
                                     sender->requests[sequence], WIRE_STRICT, &request->arena,
                                     &message, &the.error),
                         WIRE_DECODED);
        request->message = (const Orrery__V1__ClientMessage *)message;
        request->action = action_of(request->message);
    }
    if (request->action == ROOM_JOIN)
        snprintf(request->key.text, sizeof request->key.text, "%016x%016x", who,
                 (unsigned)sequence);
    if (request->action == ROOM_LEAVE)
        sender->member = NULL;
    STAILQ_INSERT_TAIL(&self->inbox, &request->mail, link);
    return request;
}

answer *taped_resend(taped_room *self, int who, uint64_t sequence)
{
    post(self, who, sequence);
    return &self->guests[who].answers[sequence];
}

answer *taped_post(taped_room *self, int who, const Orrery__V1__ClientMessage *message)
{
    guest *sender = &self->guests[who];
    Orrery__V1__ClientMessage numbered = *message;
    numbered.has_sequence = true;
    numbered.sequence = ++sender->sequence;
    assert_true(sender->sequence < MAX_SEQUENCE);
    sender->requests[sender->sequence] = pack(&numbered.base);
    return taped_resend(self, who, sender->sequence);
}

static answer *post_json(taped_room *self, int who, const char *json)
{
    const Orrery__V1__ClientMessage *message =
        (void *)wire_json_read(&orrery__v1__client_message__descriptor, "test", json, strlen(json),
                               &the.arena, &the.error);
    if (!message)
        fail_msg("%s", the.error.message);
    return message ? taped_post(self, who, message) : NULL;
}

answer *taped_ask(taped_room *self, int who, const char *json)
{
    answer *awaited = post_json(self, who, json);
    taped_settle(self);
    return awaited;
}

answer *taped_join(taped_room *self, int who)
{
    Orrery__V1__Join join = ORRERY__V1__JOIN__INIT;
    join.has_role = join.has_snapshot_rate = true;
    join.role = who == ADMIN ? ROLE_ADMIN : ROLE_PLAYER;
    join.snapshot_rate = 0;
    join.seat = self->guests[who].key.text[0] ? self->guests[who].key.text : NULL;
    Orrery__V1__ClientMessage message = ORRERY__V1__CLIENT_MESSAGE__INIT;
    message.request_case = REQUEST(JOIN);
    message.join = &join;
    return taped_post(self, who, &message);
}

void taped_leave(taped_room *self, int who)
{
    post_json(self, who, "{\"leave\": {}}");
    self->guests[who].key.text[0] = '\0';
}

void taped_drop(taped_room *self, int who)
{
    post(self, who, 0);
}

// Its life

Orrery__V1__Scene *taped_scene(const char *json)
{
    Orrery__V1__Scene *scene = (void *)wire_json_read(&orrery__v1__scene__descriptor, "test", json,
                                                      strlen(json), &the.arena, &the.error);
    if (!scene)
        fail_msg("%s", the.error.message);
    return scene;
}

void taped_run_to_tick(taped_room *self, uint64_t tick)
{
    while (world_tick(self->world) < tick)
        taped_run_for(self, NS_PER_MS);
}

taped_room *taped_open(const Orrery__V1__Scene *scene, room_settings settings)
{
    taped_room *self = calloc(1, sizeof *self);
    assert_non_null(self);
    STAILQ_INIT(&self->inbox);
    settings.max_command_rate = settings.max_command_burst = 1000;
    settings.make_tape_id = make_tape_id;
    settings.warn = ignore_warning;
    settings.user = self;
    self->settings = settings;
    self->now_ns = NS_PER_S;
    self->world = rules_create_world(scene, &the.settings, &the.error);
    if (!self->world)
        fail_msg("%s", the.error.message);
    self->room = room_create(self->world, &settings, self->now_ns);
    assert_non_null(self->room);
    take_turn(self);
    return self;
}

static void take_leftovers(taped_room *self)
{
    mail_queue outbox = STAILQ_HEAD_INITIALIZER(outbox);
    room_answer_leftovers(self->room, &self->inbox, &outbox);
    take_mail(self, &outbox, false);
}

void taped_end(taped_room *self, Orrery__V1__ErrorCode code)
{
    const bool had_ended = room_end_reason(self->room) != NULL;
    room_end(self->room, &(wire_error){.code = code, .message = "ended by the test"});
    if (!had_ended)
        take_turn(self);
    take_leftovers(self);
}

static void discard_room(room *discarded)
{
    while (room_evict(discarded))
        continue;
    world_destroy(room_destroy(discarded));
}

void taped_close(taped_room *self)
{
    assert_true(STAILQ_EMPTY(&self->inbox));
    discard_room(self->room);
    for (size_t i = 0; i < self->tape_count; i++)
        memory_tape_destroy(self->tapes[i]);
    free(self);
}

tape_source taped_source(const memory_tape *tape)
{
    return (tape_source){(store_reader *)&tape->reader, tape->id, &the.settings, the.workspace};
}

static room *recover(const memory_tape *tape, const room_settings *settings, uint64_t now_ns,
                     tape_outcome *outcome)
{
    const tape_source source = taped_source(tape);
    recovered_room recovered;
    if (!room_recover(&source, &recovered, &the.error))
        fail_msg("%s", the.error.message);
    *outcome = recovered.outcome;
    room *resumed = room_resume(&recovered, settings, now_ns);
    recovered_room_release(&recovered);
    return resumed;
}

tape_outcome taped_restart(taped_room *self)
{
    tape_outcome outcome;
    discard_room(self->room);
    self->room = recover(self->tape, &self->settings, self->now_ns, &outcome);
    self->world = self->room->world;
    self->due_ns = self->now_ns;
    for (int who = 0; who < GUESTS; who++)
        self->guests[who].member = NULL;
    return outcome;
}

// Looking

static void draw(uint64_t *portrait, uint64_t number)
{
    *portrait ^= number;
    *portrait = random_bits(portrait);
}

static void draw_bytes(uint64_t *portrait, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        draw(portrait, ((const uint8_t *)bytes)[i]);
}

static void draw_seat(uint64_t *portrait, const seat *drawn)
{
    draw_bytes(portrait, drawn->user->name, strlen(drawn->user->name));
    draw_bytes(portrait, drawn->key.text, SEAT_KEY_LENGTH);
    const uint64_t numbers[] = {drawn->role,         drawn->last_sequence,
                                drawn->last_command, drawn->applied_sequence,
                                drawn->applied_tick, drawn->replies.forgotten_sequence};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        draw(portrait, numbers[i]);
    for (uint32_t i = 0; i < drawn->replies.count; i++) {
        const logged_reply *reply = reply_log_at(&drawn->replies, i);
        draw(portrait, reply->sequence << 32 | reply->tick);
        draw(portrait, (uint64_t)reply->id << 32 | reply->code);
        draw_bytes(portrait, reply->text, reply->text_size);
    }
    for (held_command *each = TAILQ_FIRST(&drawn->held); each; each = TAILQ_NEXT(each, seat_link))
        draw(portrait, each->request->reply.sequence << 32 | each->previous_command);
}

uint64_t room_portrait(const room *any)
{
    uint64_t portrait = world_hash(any->world);
    draw(&portrait, 2 * world_tick(any->world) + any->paused);
    for (room_user *user = TAILQ_FIRST(&any->seating.roster); user; user = TAILQ_NEXT(user, link))
        draw_bytes(&portrait, user->name, strlen(user->name));
    for (int who = 0; who < GUESTS; who++) {
        const room_user *user = seating_find_user(&any->seating, names[who]);
        for (seat *each = user ? TAILQ_FIRST(&user->seats) : NULL; each;
             each = TAILQ_NEXT(each, link))
            draw_seat(&portrait, each);
    }
    for (held_command *each = TAILQ_FIRST(&any->held); each; each = TAILQ_NEXT(each, link))
        draw(&portrait, each->tick << 32 | each->request->reply.sequence);
    return portrait;
}

static tape_id make_any_id(void *user)
{
    (void)user;
    return (tape_id){"20260101-000000-ffffff"};
}

uint64_t recovered_portrait(const memory_tape *tape, tape_outcome *outcome)
{
    const room_settings settings = {.warn = ignore_warning, .make_tape_id = make_any_id};
    room *resumed = recover(tape, &settings, NS_PER_S, outcome);
    const uint64_t portrait = room_portrait(resumed);
    discard_room(resumed);
    return portrait;
}

static void ignore_progress(void *user, uint64_t tick)
{
    (void)user, (void)tick;
}

static void note_why_not(void *user, const char *why)
{
    wire_fail(user, WIRE_CODE(UNSUPPORTED), "%s", why);
}

verification verify_in_memory(const memory_tape *tape, wire_error *why_not)
{
    // On other kernels than the room ran on, as on another machine.
    orr_workspace_def def = orr_default_workspace();
    def.simd = ORR_SIMD_SCALAR;
    tape_source source = taped_source(tape);
    assert_int_equal(orr_workspace_create(&def, &source.workspace, NULL), ORR_OK);
    *why_not = (wire_error){0};
    const verification verified =
        verify_tape(&source, &(verification_listener){ignore_progress, note_why_not, why_not});
    orr_workspace_destroy(source.workspace);
    return verified;
}

// Forging

static void *unpack(const ProtobufCMessageDescriptor *descriptor, const uint8_t *data, size_t size)
{
    ProtobufCMessage *message = NULL;
    assert_int_equal(wire_decode(descriptor, (wire_bytes){data, size}, WIRE_STRICT, &the.arena,
                                 &message, &the.error),
                     WIRE_DECODED);
    return message;
}

#define UNPACK(name, any)                                                                          \
    unpack(&orrery__storage__v1__##name##__descriptor, (any)->body.data, (any)->body.size)

void replace_command(piece *changed, const char *json)
{
    STORED(Journal) *whole = UNPACK(journal, changed);
    STORED(JournalEntry) *entry = whole->entries[whole->n_entries - 1];
    assert_int_equal(entry->event_case, ORRERY__STORAGE__V1__JOURNAL_ENTRY__EVENT_COMMAND);
    const wire_bytes packed = pack(&read_command(json)->base);
    entry->command = (ProtobufCBinaryData){packed.size, (uint8_t *)packed.data};
    piece_set_body(changed, &whole->base);
}

void make_foreign(memory_tape *tape)
{
    for (size_t i = 0; i < memory_tape_count(tape, PIECE_CHECKPOINT); i++) {
        piece *checkpoint = memory_tape_last(tape, PIECE_CHECKPOINT, i);
        STORED(RoomCheckpoint) *whole = UNPACK(room_checkpoint, checkpoint);
        const wire_bytes other =
            of_another_revision((wire_bytes){whole->world.data, whole->world.len});
        whole->world = (ProtobufCBinaryData){other.size, (uint8_t *)other.data};
        piece_set_body(checkpoint, &whole->base);
    }
}
