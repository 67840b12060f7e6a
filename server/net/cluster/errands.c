// Packs errands and their answers, and hands each errand to the part that does it.
#include "net/cluster/errands.h"

#include "net/cluster/arrival.h"
#include "net/cluster/drain.h"
#include "net/cluster/placing.h"
#include "net/cluster/remote_rooms.h"
#include "wire/decode.h"

piece_part errand_pack(const ProtobufCMessage *message)
{
    uint8_t *data = malloc(protobuf_c_message_get_packed_size(message) + 1);
    return (piece_part){data, data ? protobuf_c_message_pack(message, data) : 0};
}

/// Only nodes write them, so they need no cap.
static const void *unpack(const ProtobufCMessageDescriptor *descriptor, registry_bytes bytes,
                          wire_arena *arena, wire_error *error)
{
    *arena = (wire_arena){.limit_bytes = SIZE_MAX};
    ProtobufCMessage *message = NULL;
    const wire_verdict verdict = wire_decode(descriptor, (wire_bytes){bytes.data, bytes.size},
                                             WIRE_LENIENT, arena, &message, error);
    return verdict == WIRE_DECODED ? message : NULL;
}

// Asking

typedef struct asking {
    hub *hub;
    errand_done *done;
    void *user;
} asking;

static void on_answer(void *user, registry_bytes bytes, const wire_error *failure)
{
    asking *self = user;
    wire_arena arena = {0};
    wire_error error;
    const STORED(ErrandAnswer) *answer =
        failure ? NULL
                : unpack(&orrery__storage__v1__errand_answer__descriptor, bytes, &arena, &error);
    room_outcome outcome = {.refusal = failure ? failure : &error};
    if (answer && answer->code)
        wire_fail(&error, (Orrery__V1__ErrorCode)answer->code, "%s",
                  answer->message ? answer->message : "");
    if (answer)
        outcome = (room_outcome){.refusal = answer->code ? &error : NULL,
                                 .scene_is_at_fault = answer->scene_is_at_fault,
                                 .warnings = {answer->warnings, answer->n_warnings}};
    self->hub->cluster.pending_count--;
    self->done(self->user, &outcome, answer != NULL);
    wire_arena_release(&arena);
    free(self);
}

bool errand_send(hub *self, node_id to, const STORED(Errand) * errand, uint32_t timeout_ms,
                 errand_done *done, void *user, wire_error *error)
{
    if (!hub_check_serving(self, error))
        return false;
    registry *shared = self->cluster.registry;
    const piece_part packed = errand_pack(&errand->base);
    asking *started = packed.data ? malloc(sizeof *started) : NULL;
    if (started)
        *started = (asking){self, done, user};
    const bool is_sent = started
                             ? shared->send(shared, to, (registry_bytes){packed.data, packed.size},
                                            timeout_ms, on_answer, started, error)
                             : fail_for_memory(error);
    self->cluster.pending_count += is_sent;
    if (!is_sent)
        free(started);
    free(packed.data);
    return is_sent;
}

// Answering

struct errand_debt {
    hub *hub;
    errand_ticket ticket;
};

void errand_answer_creation(void *debt, const room_outcome *outcome)
{
    errand_debt *self = debt;
    STORED(ErrandAnswer) answer = ORRERY__STORAGE__V1__ERRAND_ANSWER__INIT;
    if (outcome->refusal) {
        answer.has_code = true;
        answer.code = outcome->refusal->code;
        answer.message = (char *)outcome->refusal->message;
    }
    answer.has_scene_is_at_fault = answer.scene_is_at_fault = outcome->scene_is_at_fault;
    answer.warnings = outcome->warnings.lines;
    answer.n_warnings = outcome->warnings.count;
    const piece_part packed = errand_pack(&answer.base);
    registry *shared = self->hub->cluster.registry;
    if (packed.data)
        shared->answer(shared, self->ticket, (registry_bytes){packed.data, packed.size});
    self->hub->cluster.pending_count--;
    free(packed.data);
    free(self);
}

void errand_answer(void *debt, const wire_error *failure)
{
    errand_answer_creation(debt, &(room_outcome){.refusal = failure});
}

/// Either fails, or sees to it that the debt is paid. It may take the arena.
static bool carry_out(hub *self, const STORED(Errand) * errand, wire_arena *arena,
                      errand_debt *debt, wire_error *error)
{
    if (self->stopping)
        return wire_fail(error, WIRE_CODE(UNAVAILABLE), "the room's node is stopping; try again");
    if (errand->task_case == ERRAND_TASK(DRAIN))
        return drain_start(self, errand_answer, debt, error);
    if (!directory_check_name(errand->room, error))
        return false;
    switch (errand->task_case) {
    case ERRAND_TASK(CREATE):
        return placing_take_errand(self, errand, arena, debt, error);
    case ERRAND_TASK(CLOSE):
        return remote_close_here(self, errand->room, errand_answer, debt, error);
    case ERRAND_TASK(EXPECT):
        if (!arrival_check_move(self, errand->room, error))
            return false;
        errand_answer(debt, NULL);
        return true;
    case ERRAND_TASK(MOVE):
        return arrival_take_errand(self, errand, arena, debt, error);
    default:
        return wire_fail(error, WIRE_CODE(UNSUPPORTED), "the room's node is of an earlier release");
    }
}

void errand_receive(hub *self, errand_ticket ticket, registry_bytes request)
{
    // With no memory, the asker times out.
    errand_debt *debt = malloc(sizeof *debt);
    if (!debt)
        return;
    *debt = (errand_debt){self, ticket};
    self->cluster.pending_count++;
    wire_arena arena;
    wire_error error;
    const STORED(Errand) *errand =
        unpack(&orrery__storage__v1__errand__descriptor, request, &arena, &error);
    if (!errand || !carry_out(self, errand, &arena, debt, &error))
        errand_answer(debt, &error);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): whoever has taken the debt pays and frees it.
    wire_arena_release(&arena);
}
