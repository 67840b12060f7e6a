// The linker sends some of the server's calls through here. Each is passed on as it is, but a
// tape's id loses its random number, which no seed decides.
#include "simulation/witness.h"

#include <stdio.h>
#include <string.h>

#include "net/hub/hosted_room.h"
#include "net/hub/hub_state.h"
#include "net/storage/replay.h"
#include "room/tape_mail.h"
#include "room/world_request.h"
#include "simulation/check_durability.h"
#include "simulation/heap.h"
#include "simulation/scenes.h"
#include "simulation/trace.h"
#include "simulation/wrapped.h"
#include "wire/decode.h"

WRAPPED(hosted_room_open);
WRAPPED(room_fork);
WRAPPED(room_take_turn);
WRAPPED(tape_id_make);
WRAPPED(world_apply);
WRAPPED(world_destroy);
WRAPPED(world_request_apply);

static struct witness {
    const Orrery__V1__Scene *template_scene;
    void (*during_turn)(void);
    /// The client's command that is being applied, if any.
    sent_request *applying;
    uint32_t tape_count;
} witness;

void witness_start(const Orrery__V1__Scene *template_scene, void (*during_turn)(void))
{
    witness = (struct witness){.template_scene = template_scene, .during_turn = during_turn};
}

void witness_look_away(void)
{
    for (history *each = history_first(); each; each = each->next)
        each->room = each->live = NULL;
}

/// By the server's room or its world. Returns null for any other.
static history *find(const void *key)
{
    history *each = history_first();
    while (each && each->live != key && each->room != key)
        each = each->next;
    return each;
}

tape_id __wrap_tape_id_make(uint64_t now_ms)
{
    tape_id id = __real_tape_id_make(now_ms);
    char *number = strrchr(id.text, '-') + 1;
    snprintf(number, sizeof "ffffff", "%06x", ++witness.tape_count & 0xffffff);
    return id;
}

// Opening

world *__wrap_room_fork(const tape_source *source, uint64_t tick, tape_outcome *found,
                        wire_error *error)
{
    world *forked = __real_room_fork(source, tick, found, error);
    if (!forked)
        return NULL;
    require("durability", !found->is_damaged && found->is_exact, "a recording is damaged: %s",
            found->damage.message);
    tally(SAW_FORK);
    history_begin_fork(history_of_tape(source->tape), forked)->unopened = forked;
    return forked;
}

static history *take_fork(const world *forked)
{
    history *each = history_first();
    while (each && each->unopened != forked)
        each = each->next;
    if (each)
        each->unopened = NULL;
    return each;
}

/// Another world may get the address of a fork that was never opened.
void __wrap_world_destroy(world *destroyed)
{
    if (destroyed)
        take_fork(destroyed);
    __real_world_destroy(destroyed);
}

static history *begin_from_scene(const hub *owner, const world *made)
{
    const world_info info = world_describe(made);
    const uint64_t sequence = strtoull(info.metadata.entries[0]->value, NULL, 10);
    sent_request *maker = sequence ? ledger_find(sequence) : NULL;
    history *self = history_begin(
        maker ? maker->message->create_room->scene : witness.template_scene, &owner->limits.world);
    if (maker)
        maker->room = self;
    else
        tally(SAW_TEMPLATE_ROOM);
    tally(info.system == SYSTEM(RIGID)    ? SAW_RIGID_ROOM
          : info.system == SYSTEM(PLANAR) ? SAW_PLANAR_ROOM
                                          : SAW_PARTICLE_ROOM);
    return self;
}

static history *history_for(const hub *owner, const char *name, const room_plan *plan)
{
    if (plan->recovered)
        return check_restored_room(name, plan->recovered);
    if (plan->replay) {
        tally(SAW_REPLAY);
        return history_begin_replay(history_of_tape(replay_playback(plan->replay)->recording));
    }
    history *fork = take_fork(plan->world);
    return fork ? fork : begin_from_scene(owner, plan->world);
}

hosted_room *__wrap_hosted_room_open(hub *owner, const char *name, const room_plan *plan)
{
    history *self = history_for(owner, name, plan);
    snprintf(self->name, sizeof self->name, "%s", name);
    self->is_persistent = plan->is_persistent;
    self->live = plan->world;
    if (!self->replayed)
        history_add_milestone(self, plan->recovered ? plan->recovered->paused : plan->paused);
    hosted_room *opened = __real_hosted_room_open(owner, name, plan);
    self->room = opened->room;
    return opened;
}

// Commands

static void check_command(const history *self, sent_request *sent)
{
    const uint64_t tick = world_tick(self->live);
    require("isolation", sent->join && sent->join->room == self,
            "request %" PRIu64 " has applied in room %s, which it was not for", sent->sequence,
            self->name);
    require("replies", !sent->moment, "request %" PRIu64 " has applied twice", sent->sequence);
    require("replies", !sent->is_ruled_out,
            "request %" PRIu64 " has applied, though its sender was told that it had not",
            sent->sequence);
    require("replies", tick >= request_aim(sent), "request %" PRIu64 " has applied before its tick",
            sent->sequence);
    require("views", sent->sequence > sent->join->last_shown,
            "request %" PRIu64 " has applied after a snapshot that was said to show it",
            sent->sequence);
    if (request_aim(sent))
        return;
    require("replies", sent->sequence > sent->join->last_applied,
            "request %" PRIu64 " has applied after %" PRIu64, sent->sequence,
            sent->join->last_applied);
    sent->join->last_applied = sent->sequence;
}

static const Orrery__V1__Command *copy_command(const Orrery__V1__Command *command)
{
    uint8_t *packed = heap_allocate(protobuf_c_message_get_packed_size(&command->base), 1);
    const wire_bytes bytes = {packed, protobuf_c_message_pack(&command->base, packed)};
    ProtobufCMessage *copy = NULL;
    wire_error error;
    if (wire_decode(command->base.descriptor, bytes, WIRE_STRICT, heap_arena(), &copy, &error) !=
        WIRE_DECODED)
        abort();
    return (const Orrery__V1__Command *)copy;
}

bool __wrap_world_apply(world *simulated, const Orrery__V1__Command *command, uint32_t *id,
                        wire_error *error)
{
    const bool applied = __real_world_apply(simulated, command, id, error);
    history *self = applied ? find(simulated) : NULL;
    if (!self)
        return applied;
    sent_request *cause = witness.applying;
    history_step_to(self, world_tick(simulated));
    tally(cause ? SAW_COMMAND : SAW_OWN_COMMAND);
    if (cause) {
        say("room %s applies %" PRIu64 " at tick %" PRIu64, self->name, cause->sequence,
            world_tick(simulated));
        check_command(self, cause);
        cause->moment = self->moment_count;
        cause->milestone = self->milestone_count;
    }
    // The reference gets a client's command as the client has it, not as the server does.
    history_apply(self, cause ? cause->message->command : copy_command(command), *id);
    return true;
}

bool __wrap_world_request_apply(world *simulated, const Orrery__V1__Command *command,
                                room_request *asked)
{
    witness.applying = ledger_find(asked->reply.sequence);
    const bool applied = __real_world_request_apply(simulated, command, asked);
    witness.applying = NULL;
    return applied;
}

// Turns

static void note_answer(history *self, const room_request *answered)
{
    if (answered->refused || !answered->reply.sequence)
        return;
    sent_request *sent = ledger_find(answered->reply.sequence);
    if (answered->is_held)
        tally(SAW_HELD_COMMAND);
    else if (answered->action == ROOM_JOIN)
        sent->room = self;
    else if (answered->action != ROOM_COMMAND && !sent->milestone)
        sent->milestone = self->milestone_count;
}

static void note_tape(history *self, tape_id tape)
{
    if (self->tape_count == 0 || strcmp(self->tapes[self->tape_count - 1].text, tape.text) != 0)
        *APPEND(self->tapes, self->tape_count) = tape;
}

static void note_end(history *self, const wire_error *reason)
{
    self->room = self->live = NULL;
    self->has_failed = reason->code == WIRE_CODE(ROOM_FAILED);
    self->was_closed = reason->code == WIRE_CODE(ROOM_CLOSED);
    self->was_stopped = reason->code == WIRE_CODE(SHUTTING_DOWN);
    if (!self->was_stopped)
        tally(self->has_failed ? SAW_FAILED_ROOM : SAW_CLOSED_ROOM);
    require("isolation", !self->has_failed || strstr(reason->message, "told to fail"),
            "room %s has %s", self->name, reason->message);
}

static void note_turn(history *self, const room *turned, const mail_queue *outbox)
{
    for (const mail *each = STAILQ_FIRST(outbox); each; each = STAILQ_NEXT(each, link)) {
        if (each->kind == MAIL_REQUEST)
            note_answer(self, (const room_request *)each);
        else if (each->kind == MAIL_TAPE)
            note_tape(self, ((const tape_mail *)each)->tape);
    }
    const wire_error *end = room_end_reason(turned);
    if (!self->replayed) {
        history_step_to(self, world_tick(self->live));
        // Nothing of a turn that fails may be kept.
        if (!end || end->code != WIRE_CODE(ROOM_FAILED))
            history_add_milestone(self, room_get_status(turned).state ==
                                            ORRERY__V1__ROOM_STATE__ROOM_STATE_PAUSED);
    }
    if (end)
        note_end(self, end);
}

static void note_closes(history *self, const mail_queue *inbox)
{
    for (const mail *each = STAILQ_FIRST(inbox); each; each = STAILQ_NEXT(each, link)) {
        const room_request *asked = (const room_request *)each;
        if (asked->action != ROOM_CLOSE)
            continue;
        sent_request *sent = ledger_find(asked->reply.sequence);
        require("isolation", strcmp(sent->message->close_room->room, self->name) == 0,
                "room %s is to close for another", self->name);
        sent->room = self;
    }
}

void __wrap_room_take_turn(room *turned, mail_queue *inbox, orr_workspace *workspace,
                           uint64_t start_ns, mail_queue *outbox)
{
    history *self = find(turned);
    if (self)
        note_closes(self, inbox);
    __real_room_take_turn(turned, inbox, workspace, start_ns, outbox);
    if (self)
        note_turn(self, turned, outbox);
    witness.during_turn();
}
