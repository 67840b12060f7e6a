// Checks the keys and the JSON text that a game's state and messages hold.
#include <string.h>

#include "wire/json_tree.h"
#include "world/game_state.h"

static bool nests_within(json_t *json, int levels)
{
    if (!json_is_array(json) && !json_is_object(json))
        return true;
    bool within = levels > 0;
    for (size_t i = 0; within && i < json_array_size(json); i++)
        within = nests_within(json_array_get(json, i), levels - 1);
    for (void *at = json_object_iter(json); within && at; at = json_object_iter_next(json, at))
        within = nests_within(json_object_iter_value(at), levels - 1);
    return within;
}

static bool check_json(const char *text, wire_error *error)
{
    if (!text)
        return true;
    if (strlen(text) > GAME_MAX_VALUE_BYTES)
        return wire_fail(error, WIRE_CODE(LIMIT), "is over the limit of %d bytes",
                         GAME_MAX_VALUE_BYTES);
    json_error_t failure;
    wire_json_tree tree = {0};
    const bool parsed =
        wire_json_tree_load(&tree, text, strlen(text), JSON_DECODE_ANY | JSON_ALLOW_NUL, &failure);
    const bool lacked_memory = wire_json_tree_lacked_memory(&tree);
    const bool shallow = nests_within(tree.root, GAME_MAX_DEPTH);
    wire_json_tree_release(&tree);
    if (lacked_memory)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    if (!parsed)
        return wire_fail(error, WIRE_CODE(INVALID), "is not JSON at byte %d: %s", failure.position,
                         wire_quote(failure.text).text);
    return shallow ||
           wire_fail(error, WIRE_CODE(LIMIT), "is nested more than %d deep", GAME_MAX_DEPTH);
}

static bool check_pair(const char *field, const char *key, const char *json, wire_error *error)
{
    if (!key || !*key || strlen(key) > GAME_MAX_KEY_BYTES) {
        wire_fail(error, WIRE_CODE(INVALID), "must be from 1 to %d bytes long", GAME_MAX_KEY_BYTES);
        return wire_error_in_field(error, "%s", field);
    }
    return check_json(json, error) || wire_error_in_field(error, "json");
}

bool game_check_message(const Orrery__V1__GameMessage *message, wire_error *error)
{
    return check_pair("type", message->type, message->json, error);
}

bool game_check_change(const Orrery__V1__SetGameState *set, wire_error *error)
{
    return check_pair("key", set->key, set->json, error);
}
