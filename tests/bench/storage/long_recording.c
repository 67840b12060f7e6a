// Records a busy room for a long time quickly: the real room and store, on a clock that jumps.
#include "long_recording.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "options.h"
#include "room/room.h"
#include "room/tape_mail.h"
#include "scenes/scene_load.h"
#include "store/folder.h"
#include "support/random.h"
#include "wire/json.h"

#define ROOM_NAME "busy"
/// As four players of `orrery load` would.
#define COMMAND_PERIOD_NS (NS_PER_S / 8)
/// On a cube of 10 kg: enough to shift it, and too little to clear the turntable in an hour.
#define MOST_IMPULSE_N_S 4.0

typedef struct recording {
    room *room;
    store *store;
    tape_head head;
    orr_workspace *workspace;
    uint32_t bodies;
    uint64_t seed;
    wire_error *error;
} recording;

static uint64_t wall_time_ms(void)
{
    return (uint64_t)time(NULL) * 1000;
}

static tape_id make_tape_id(void *user)
{
    return ((recording *)user)->head.id;
}

static void warn(void *user, const char *text)
{
    (void)user;
    fprintf(stderr, "%s\n", text);
}

static bool post_impulse(recording *self, uint64_t now_ns, mail_queue *inbox)
{
    room_request *request = malloc(sizeof *request);
    if (!request)
        return fail_for_memory(self->error);
    *request = (room_request){.action = ROOM_COMMAND,
                              .actor.role = ORRERY__V1__ROLE__ROLE_ADMIN,
                              .arena.limit_bytes = SIZE_MAX,
                              .answer_arena.limit_bytes = SIZE_MAX,
                              .arrival_ns = now_ns};
    const uint32_t body = 2 + random_below(&self->seed, self->bodies - 1);
    const double x = random_between(&self->seed, -MOST_IMPULSE_N_S, MOST_IMPULSE_N_S);
    const double z = random_between(&self->seed, -MOST_IMPULSE_N_S, MOST_IMPULSE_N_S);
    char text[128];
    snprintf(text, sizeof text,
             "{\"command\": {\"impulse\": {\"body\": %u, \"linear\": [%.3f, 0, %.3f]}}}", body, x,
             z);
    request->message = (const Orrery__V1__ClientMessage *)wire_json_read(
        &orrery__v1__client_message__descriptor, "impulse", text, strlen(text), &request->arena,
        self->error);
    if (!request->message) {
        room_request_free(request);
        return false;
    }
    STAILQ_INSERT_TAIL(inbox, &request->mail, link);
    return true;
}

static bool store_pieces(recording *self, tape_mail *sent)
{
    store_batch batch = {0};
    if (self->head.next_place == 1)
        store_batch_open_tape(&batch, &(tape_info){.id = sent->tape,
                                                   .room = ROOM_NAME,
                                                   .start_time_ms = wall_time_ms(),
                                                   .tick_rate = sent->tick_rate,
                                                   .is_recording = true});
    store_batch_append(&batch, &self->head, sent->pieces);
    sent->pieces = NULL;
    tape_mail_destroy(sent);
    if (room_end_reason(self->room))
        store_batch_end_tape(&batch, self->head.id);
    return store_submit(self->store, &batch, self->error);
}

static bool take_answer(recording *self, room_request *answered)
{
    const bool was_applied = !answered->refused;
    if (!was_applied)
        *self->error = answered->error;
    room_request_free(answered);
    return was_applied;
}

/// The room has no members, and so sends no parcels.
static bool take_turn(recording *self, uint64_t now_ns, mail_queue *inbox)
{
    mail_queue outbox = STAILQ_HEAD_INITIALIZER(outbox);
    room_take_turn(self->room, inbox, self->workspace, now_ns, &outbox);
    bool is_well = true;
    for (mail *each = mail_pop(&outbox); each; each = mail_pop(&outbox))
        is_well &= each->kind == MAIL_TAPE ? store_pieces(self, (tape_mail *)each)
                                           : take_answer(self, (room_request *)each);
    return is_well;
}

static bool run(recording *self, uint64_t duration_ns)
{
    mail_queue inbox = STAILQ_HEAD_INITIALIZER(inbox);
    uint64_t command_ns = 0;
    for (uint64_t now_ns = 0; now_ns <= duration_ns; now_ns = room_end_turn(self->room, now_ns)) {
        for (; command_ns <= now_ns; command_ns += COMMAND_PERIOD_NS)
            if (!post_impulse(self, now_ns, &inbox))
                return false;
        if (!take_turn(self, now_ns, &inbox))
            return false;
    }
    if (room_end_reason(self->room)) {
        *self->error = *room_end_reason(self->room);
        return false;
    }
    const world_info last = room_get_status(self->room).world;
    if (last.awake_bodies != self->bodies)
        return wire_fail(self->error, WIRE_CODE(INVALID), "only %u of %u bodies stayed awake",
                         last.awake_bodies, self->bodies);
    room_end(self->room, &(wire_error){.code = WIRE_CODE(ROOM_CLOSED)});
    return take_turn(self, duration_ns + NS_PER_S / last.tick_rate, &inbox);
}

static bool record_world(world *busy, store *into, uint64_t seconds, tape_id id, wire_error *error)
{
    recording self = {
        .store = into, .head = {id, 1}, .bodies = world_describe(busy).bodies, .error = error};
    const room_settings settings = {
        .is_recorded = true, .make_tape_id = make_tape_id, .warn = warn, .user = &self};
    const orr_workspace_def def = orr_default_workspace();
    if (orr_workspace_create(&def, &self.workspace, NULL) == ORR_OK)
        self.room = room_create(busy, &settings, 0);
    const bool ran = self.room ? run(&self, seconds * NS_PER_S) : fail_for_memory(error);
    if (self.room)
        room_destroy(self.room);
    orr_workspace_destroy(self.workspace);
    return ran;
}

bool record_quickly(const char *scene_path, const char *data_path, uint64_t seconds, tape_id *id,
                    wire_error *error)
{
    char *const nothing[] = {NULL};
    options defaults;
    if (!options_parse(&defaults, 0, nothing, nothing, error))
        return false;
    *id = tape_id_make(wall_time_ms());
    world *busy = scene_load_file(scene_path, &defaults.limits.world, error);
    store *into = busy ? folder_open(&(folder_settings){.path = data_path}, error) : NULL;
    const bool recorded = into && record_world(busy, into, seconds, *id, error);
    store_close(into);
    world_destroy(busy);
    options_release(&defaults);
    return recorded;
}
