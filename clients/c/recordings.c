// Builds the messages about recordings, replays and forks.
#include "requests.h"

uint64_t orr_client_set_recording(orr_client *client, bool on)
{
    Orrery__V1__SetRecording set = ORRERY__V1__SET_RECORDING__INIT;
    set.has_on = true;
    set.on = on;
    return REQUEST(client, SET_RECORDING, set_recording, &set);
}

uint64_t orr_client_list_recordings(orr_client *client, const char *room, const char *before)
{
    Orrery__V1__ListRecordings list = ORRERY__V1__LIST_RECORDINGS__INIT;
    list.room = (char *)room;
    list.before = (char *)before;
    return REQUEST(client, LIST_RECORDINGS, list_recordings, &list);
}

uint64_t orr_client_delete_recording(orr_client *client, const char *recording)
{
    Orrery__V1__DeleteRecording deletion = ORRERY__V1__DELETE_RECORDING__INIT;
    deletion.recording = (char *)recording;
    return REQUEST(client, DELETE_RECORDING, delete_recording, &deletion);
}

// Fills in `room`, and what replays and forks share of `create`.
static bool begin_creation(orr_client *client, const orr_client_recorded_room_def *def,
                           orr_client_recorded_room_def *room, Orrery__V1__CreateRoom *create)
{
    *room = orr_default_client_recorded_room(NULL, NULL);
    if (!complete_def(client, room, sizeof *room,
                      SIZE_THROUGH(orr_client_recorded_room_def, close_when_empty_s), def))
        return false;
    orrery__v1__create_room__init(create);
    create->room = (char *)room->name;
    create->has_paused = create->paused = room->paused;
    return true;
}

uint64_t orr_client_create_replay(orr_client *client, const orr_client_recorded_room_def *def)
{
    orr_client_recorded_room_def room;
    Orrery__V1__CreateRoom create;
    if (!begin_creation(client, def, &room, &create))
        return 0;
    if (room.persistent)
        return wire_fail(&client->request_error, WIRE_CODE(INVALID),
                         "persistent: is only for a fork");
    Orrery__V1__Replay replay = ORRERY__V1__REPLAY__INIT;
    replay.recording = (char *)room.recording;
    replay.has_tick = room.tick >= 0;
    replay.tick = (uint64_t)room.tick;
    replay.has_close_when_empty = !(room.close_when_empty_s < 0);
    replay.close_when_empty = room.close_when_empty_s;
    create.replay = &replay;
    return REQUEST(client, CREATE_ROOM, create_room, &create);
}

uint64_t orr_client_create_fork(orr_client *client, const orr_client_recorded_room_def *def)
{
    orr_client_recorded_room_def room;
    Orrery__V1__CreateRoom create;
    if (!begin_creation(client, def, &room, &create))
        return 0;
    if (!(room.close_when_empty_s < 0))
        return wire_fail(&client->request_error, WIRE_CODE(INVALID),
                         "close_when_empty_s: is only for a replay");
    Orrery__V1__Fork forked = ORRERY__V1__FORK__INIT;
    forked.recording = (char *)room.recording;
    forked.has_tick = room.tick >= 0;
    forked.tick = (uint64_t)room.tick;
    forked.has_persistent = forked.persistent = room.persistent;
    create.fork = &forked;
    return REQUEST(client, CREATE_ROOM, create_room, &create);
}

uint64_t orr_client_seek(orr_client *client, uint64_t tick)
{
    Orrery__V1__Seek seek = ORRERY__V1__SEEK__INIT;
    seek.has_tick = true;
    seek.tick = tick;
    return REQUEST(client, SEEK, seek, &seek);
}

uint64_t orr_client_set_speed(orr_client *client, double speed)
{
    Orrery__V1__SetSpeed set = ORRERY__V1__SET_SPEED__INIT;
    set.has_speed = true;
    set.speed = speed;
    return REQUEST(client, SET_SPEED, set_speed, &set);
}
