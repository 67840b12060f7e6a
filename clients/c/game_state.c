// The copy of a game's public state.
#include "game_state.h"

#include "connection.h"

size_t orr_client_game_state_count(const orr_client *client)
{
    return client->stay.game_state.size / sizeof(orr_client_entry);
}

const orr_client_entry *orr_client_game_state_at(const orr_client *client, size_t index)
{
    const orr_client_entry *entries = queue_front(&client->stay.game_state);
    return index < orr_client_game_state_count(client) ? &entries[index] : NULL;
}

static int compare_key(const void *key, const void *entry)
{
    return strcmp(key, ((const orr_client_entry *)entry)->key);
}

const char *orr_client_find_game_state(const orr_client *client, const char *key)
{
    const size_t count = orr_client_game_state_count(client);
    const orr_client_entry *found =
        count > 0 && key
            ? bsearch(key, queue_front(&client->stay.game_state), count, sizeof *found, compare_key)
            : NULL;
    return found ? found->value : NULL;
}

static size_t entry_bytes(const char *key, const char *json)
{
    return strlen(key) + strlen(json) + 2;
}

// An entry's key and value share one allocation.
static bool append(orr_client *client, const char *key, const char *json)
{
    room_stay *stay = &client->stay;
    const size_t size = entry_bytes(key, json), key_size = strlen(key) + 1;
    stay->game_state_bytes += size;
    char *text = stay->game_state_bytes <= client->def.memory_limit_bytes ? malloc(size) : NULL;
    orr_client_entry *entry = text ? queue_push(&stay->game_state, sizeof *entry) : NULL;
    if (!entry) {
        free(text);
        return false;
    }
    entry->key = memcpy(text, key, key_size);
    entry->value = memcpy(text + key_size, json, size - key_size);
    return true;
}

static bool keep(orr_client *client, orr_client_entry *old)
{
    orr_client_entry *kept = queue_push(&client->stay.game_state, sizeof *kept);
    if (!kept)
        return false;
    *kept = *old;
    old->key = NULL;
    return true;
}

// `json` is null for a key that is gone.
static bool change(orr_client *client, const char *key, const char *json)
{
    const orr_client_event event = {ORR_CLIENT_EVENT_GAME_STATE_CHANGED,
                                    .tick = client->mirror.tick,
                                    .key = arena_text(&client->arena, key), .json = json};
    return event.key && (!json || append(client, key, json)) && client_queue_event(client, event);
}

static bool replace(orr_client *client, orr_client_entry *old, const char *json)
{
    if (json && strcmp(old->value, json) == 0)
        return keep(client, old);
    client->stay.game_state_bytes -= entry_bytes(old->key, old->value);
    return change(client, old->key, json);
}

static bool merge(orr_client *client, const byte_queue *before,
                  const Orrery__V1__Snapshot *snapshot)
{
    orr_client_entry *old = queue_front(before);
    const size_t old_count = before->size / sizeof *old, new_count = snapshot->n_game_state;
    bool ok = true;
    for (size_t i = 0, j = 0; ok && (i < old_count || j < new_count);) {
        const int order = j == new_count   ? -1
                          : i == old_count ? 1
                                           : strcmp(old[i].key, snapshot->game_state[j]->key);
        const Orrery__V1__GameStateEntry *next = order < 0 ? NULL : snapshot->game_state[j];
        if (order < 0)
            ok = snapshot->keyframe ? replace(client, &old[i], NULL) : keep(client, &old[i]);
        else if (order == 0)
            ok = replace(client, &old[i], next->json);
        else if (next->json)
            ok = change(client, next->key, next->json);
        i += order <= 0;
        j += order >= 0;
    }
    return ok;
}

bool game_state_apply(orr_client *client, const Orrery__V1__Snapshot *snapshot, wire_error *error)
{
    Orrery__V1__GameStateEntry *const *changes = snapshot->game_state;
    if (snapshot->n_game_state == 0 && !snapshot->keyframe)
        return true;
    for (size_t i = 0; i < snapshot->n_game_state; i++)
        if (!changes[i]->key || (i > 0 && strcmp(changes[i - 1]->key, changes[i]->key) >= 0))
            return wire_fail(error, WIRE_CODE(PROTOCOL), "the game's keys are out of order");
    byte_queue before = client->stay.game_state;
    client->stay.game_state = (byte_queue){0};
    const bool ok = merge(client, &before, snapshot);
    game_state_release(&before);
    return ok || wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the game's state");
}

void game_state_release(byte_queue *entries)
{
    orr_client_entry *first = queue_front(entries);
    for (size_t i = 0; i < entries->size / sizeof *first; i++)
        free((char *)first[i].key);
    queue_release(entries);
}
