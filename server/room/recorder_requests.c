// Decides which replies wait for storage, and which requests are refused for want of it.
#include <string.h>

#include "room/room_private.h"

static bool refuse_without_storage(wire_error *error)
{
    return wire_fail(error, WIRE_CODE(UNSUPPORTED),
                     "this server has no storage; start it with --data DIR or --redis URL");
}

bool room_check_scene(const world *simulated, bool has_storage, wire_error *error)
{
    const world_info scene = world_describe(simulated);
    if (has_storage || !(scene.persistent || scene.record))
        return true;
    refuse_without_storage(error);
    return wire_error_in_field(error, "%s", scene.persistent ? "persistent" : "record");
}

static void refuse_as_not_durable(room_request *request)
{
    // The room's last piece refuses all that it held.
    request->awaits_storage = request->refused && request->was_held;
    if (request->refused)
        return;
    request->refused = true;
    request->reply.result_case = ORRERY__V1__REPLY__RESULT__NOT_SET;
    wire_fail(&request->error, WIRE_CODE(NOT_DURABLE), "the room failed before that was stored");
}

void recorder_take_back_replies(room *self)
{
    for (mail *each = STAILQ_FIRST(&self->outbox); each; each = STAILQ_NEXT(each, link))
        if (each->kind == MAIL_REQUEST && ((room_request *)each)->awaits_storage)
            refuse_as_not_durable((room_request *)each);
}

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
    if (!self->settings.is_persistent || answered->is_held ||
        (answered->refused && !answered->was_held && tape->state != RECORDER_GATHERING))
        return;
    answered->awaits_storage = tape->is_awaited = true;
    if (tape->state == RECORDER_ENDED && room_has_failed(self))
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
        return refuse_without_storage(&request->error);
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
