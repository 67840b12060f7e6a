// Puts what a reply says into its event, whose arrays last as long as the message.
#include "results.h"

#include "reports.h"

static bool describe_recording(orr_client_room *room, const Orrery__V1__RoomInfo *info,
                               wire_arena *arena)
{
    if (info->playback) {
        orr_client_playback *playback = wire_arena_allocate(arena, 1, sizeof *playback);
        if (!playback)
            return false;
        *playback = playback_from_message(info->playback);
        room->playback = playback;
        if (playback->skipped)
            playback->skipped = arena_text(arena, playback->skipped);
        if (info->playback->skipped && !playback->skipped)
            return false;
    }
    room->recording = info->recording ? arena_text(arena, info->recording) : NULL;
    return room->recording || !info->recording;
}

bool describe_room(orr_client_room *room, const Orrery__V1__RoomInfo *info, wire_arena *arena)
{
    orr_client_entry *metadata = wire_arena_allocate(arena, info->n_metadata, sizeof *metadata);
    if (!metadata)
        return false;
    for (size_t i = 0; i < info->n_metadata; i++) {
        const Orrery__V1__RoomInfo__MetadataEntry *entry = info->metadata[i];
        metadata[i].key = arena_text(arena, entry->key ? entry->key : "");
        metadata[i].value = arena_text(arena, entry->value ? entry->value : "");
        if (!metadata[i].key || !metadata[i].value)
            return false;
    }
    room->metadata = metadata;
    room->metadata_count = info->n_metadata;
    room->capacity = info->capacity;
    room->template_name = info->template_ ? arena_text(arena, info->template_) : NULL;
    room->node = info->node ? arena_text(arena, info->node) : NULL;
    return (room->template_name || !info->template_) && (room->node || !info->node) &&
           describe_recording(room, info, arena);
}

static bool list_rooms(orr_client *client, const Orrery__V1__RoomList *list,
                       orr_client_event *event, wire_error *error)
{
    orr_client_room *rooms = wire_arena_allocate(&client->arena, list->n_rooms, sizeof *rooms);
    const orr_client_room **pointers =
        wire_arena_allocate(&client->arena, list->n_rooms, sizeof *pointers);
    bool ok = rooms && pointers;
    for (size_t i = 0; ok && i < list->n_rooms; i++) {
        rooms[i] = room_from_info(list->rooms[i]);
        pointers[i] = &rooms[i];
        ok = describe_room(&rooms[i], list->rooms[i], &client->arena);
    }
    if (!ok)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the list of rooms");
    event->rooms = pointers;
    event->room_count = list->n_rooms;
    event->templates = (const char *const *)list->templates;
    event->template_count = list->n_templates;
    return true;
}

static bool list_recordings(orr_client *client, const Orrery__V1__RecordingList *list,
                            orr_client_event *event, wire_error *error)
{
    const size_t count = list->n_recordings;
    orr_client_recording *items = wire_arena_allocate(&client->arena, count, sizeof *items);
    const orr_client_recording **pointers =
        wire_arena_allocate(&client->arena, count, sizeof *pointers);
    if (!items || !pointers)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the list of recordings");
    for (size_t i = 0; i < count; i++) {
        items[i] = recording_from_info(list->recordings[i]);
        pointers[i] = &items[i];
    }
    event->recordings = pointers;
    event->recording_count = count;
    event->truncated = list->more;
    return true;
}

static bool list_entries(orr_client *client, const Orrery__V1__GameState *state,
                         orr_client_event *event, wire_error *error)
{
    orr_client_entry *entries =
        wire_arena_allocate(&client->arena, state->n_entries, sizeof *entries);
    if (!entries)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the game's state");
    for (size_t i = 0; i < state->n_entries; i++) {
        const Orrery__V1__GameStateEntry *from = state->entries[i];
        entries[i] =
            (orr_client_entry){from->key ? from->key : "", from->json ? from->json : "null"};
    }
    event->entries = entries;
    event->entry_count = state->n_entries;
    return true;
}

static bool list_materials(orr_client *client, const Orrery__V1__MaterialList *list,
                           orr_client_event *event, wire_error *error)
{
    const size_t count = list->n_materials;
    orr_client_material *materials = wire_arena_allocate(&client->arena, count, sizeof *materials);
    const orr_client_material **pointers =
        wire_arena_allocate(&client->arena, count, sizeof *pointers);
    if (!materials || !pointers)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the list of materials");
    for (size_t i = 0; i < count; i++) {
        materials[i] = material_from_message(list->materials[i]);
        pointers[i] = &materials[i];
    }
    event->materials = pointers;
    event->material_count = count;
    return true;
}

static bool list_hits(orr_client *client, const Orrery__V1__QueryResult *result,
                      orr_client_event *event, wire_error *error)
{
    const size_t count = result->n_hits;
    orr_client_hit *hits = wire_arena_allocate(&client->arena, count, sizeof *hits);
    const orr_client_hit **pointers = wire_arena_allocate(&client->arena, count, sizeof *pointers);
    if (!hits || !pointers)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for a query's hits");
    for (size_t i = 0; i < count; i++) {
        hits[i] = hit_from_message(result->hits[i]);
        pointers[i] = &hits[i];
    }
    event->hits = pointers;
    event->hit_count = count;
    event->truncated = result->truncated;
    return true;
}

static bool take_ground(orr_client *client, const Orrery__V1__Ground *ground,
                        orr_client_event *event, wire_error *error)
{
    Orrery__V1__QueryHit hit = ORRERY__V1__QUERY_HIT__INIT, *hits = &hit;
    hit.body = ground->body;
    hit.body_name = ground->body_name;
    hit.normal = ground->normal;
    hit.n_normal = ground->n_normal;
    const Orrery__V1__QueryResult result = {.hits = &hits, .n_hits = ground->body != 0};
    return list_hits(client, &result, event, error);
}

static bool take_joint_state(orr_client *client, const Orrery__V1__JointState *from,
                             orr_client_event *event, wire_error *error)
{
    orr_client_joint_state *state = wire_arena_allocate(&client->arena, 1, sizeof *state);
    if (!state)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for a joint's state");
    *state = joint_state_from_message(from);
    event->id = from->id;
    event->joint_state = state;
    return true;
}

bool describe_result(orr_client *client, const Orrery__V1__Reply *reply, orr_client_event *event,
                     wire_error *error)
{
    switch (reply->result_case) {
    case ORRERY__V1__REPLY__RESULT_ID:
        event->id = reply->id;
        return true;
    case ORRERY__V1__REPLY__RESULT_PONG:
        event->server_time_us = reply->pong->server_time_us;
        return true;
    case ORRERY__V1__REPLY__RESULT_ROOM_LIST:
        return list_rooms(client, reply->room_list, event, error);
    case ORRERY__V1__REPLY__RESULT_MATERIAL_LIST:
        return list_materials(client, reply->material_list, event, error);
    case ORRERY__V1__REPLY__RESULT_QUERY_RESULT:
        return list_hits(client, reply->query_result, event, error);
    case ORRERY__V1__REPLY__RESULT_GROUND:
        return take_ground(client, reply->ground, event, error);
    case ORRERY__V1__REPLY__RESULT_JOINT_STATE:
        return take_joint_state(client, reply->joint_state, event, error);
    case ORRERY__V1__REPLY__RESULT_GAME_STATE:
        return list_entries(client, reply->game_state, event, error);
    case ORRERY__V1__REPLY__RESULT_RECORDING_LIST:
        return list_recordings(client, reply->recording_list, event, error);
    case ORRERY__V1__REPLY__RESULT_RECORDING:
        event->recording = *reply->recording ? reply->recording : NULL;
        return true;
    default:
        return true;
    }
}

void describe_error(orr_client_event *event, const Orrery__V1__Error *error)
{
    bool coded = error && (int)error->code > 0 && (int)error->code < ORR_CLIENT_CONNECTION_LOST;
    event->status = coded ? (orr_client_status)error->code : ORR_CLIENT_UNKNOWN_ERROR;
    event->message = error && error->message ? error->message : "the server gave no reason";
}
