// Keeps a game's two tables in order of key, with the revision at which each key last changed.
#include "world/game_state.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FIRST_CAPACITY = 8,
};

static size_t entry_size(const game_entry *entry)
{
    return sizeof *entry + strlen(entry->key) + 1 + (entry->json ? strlen(entry->json) + 1 : 0);
}

static size_t text_bytes(const game_entry *entry)
{
    return entry && entry->json ? strlen(entry->key) + strlen(entry->json) : 0;
}

static void release_entry(world_memory *memory, game_entry *entry)
{
    if (entry)
        world_release(memory, entry, entry_size(entry));
}

void world_game_release(world_game *self, world_memory *memory)
{
    if (self->rules)
        self->release_rules(self->rules);
    for (game_table *table = self->tables; table < self->tables + 2; table++) {
        for (size_t i = 0; i < table->count; i++)
            release_entry(memory, table->entries[i]);
        world_release(memory, table->entries, table->capacity * sizeof *table->entries);
    }
}

// `*index` is where the key is, or where it would go.
static game_entry *find(const game_table *table, const char *key, size_t *index)
{
    *index = 0;
    for (size_t end = table->count; *index < end;) {
        const size_t middle = (*index + end) / 2;
        if (strcmp(table->entries[middle]->key, key) < 0)
            *index = middle + 1;
        else
            end = middle;
    }
    game_entry *entry = *index < table->count ? table->entries[*index] : NULL;
    return entry && strcmp(entry->key, key) == 0 ? entry : NULL;
}

const char *world_game_get(const world_game *self, bool hidden, const char *key)
{
    size_t index = 0;
    const game_entry *entry = find(&self->tables[hidden], key, &index);
    return entry ? entry->json : NULL;
}

// Changing

// Leaves out the space between the tokens of valid JSON, so that a value is always one line.
// Returns the length, and only counts if `out` is null.
static size_t compact(const char *json, char *out)
{
    size_t length = 0;
    bool in_string = false;
    bool escaped = false;
    for (; *json; json++) {
        if (!in_string && strchr(" \t\r\n", *json))
            continue;
        if (*json == '"' && !escaped)
            in_string = !in_string;
        escaped = *json == '\\' && !escaped;
        if (out)
            out[length] = *json;
        length++;
    }
    return length;
}

static game_entry *make_entry(world_memory *memory, const Orrery__V1__SetGameState *set,
                              wire_error *error)
{
    // No other valid JSON has an n as its first token.
    const bool removes = !set->json || set->json[strspn(set->json, " \t\r\n")] == 'n';
    const size_t key_size = strlen(set->key) + 1;
    const size_t json_size = removes ? 0 : compact(set->json, NULL) + 1;
    game_entry *entry = world_allocate(memory, sizeof *entry + key_size + json_size, error);
    if (!entry)
        return NULL;
    memcpy(entry->key, set->key, key_size);
    if (!removes) {
        compact(set->json, entry->key + key_size);
        entry->json = entry->key + key_size;
    }
    return entry;
}

static bool check_limits(const game_table *table, const game_entry *old, const game_entry *entry,
                         wire_error *error)
{
    if (!(old && old->json) && table->count - table->removed_count >= GAME_MAX_KEYS)
        return wire_fail(error, WIRE_CODE(LIMIT), "over the limit of %d keys of game state",
                         GAME_MAX_KEYS);
    return table->text_bytes - text_bytes(old) + text_bytes(entry) <= GAME_MAX_TABLE_BYTES ||
           wire_fail(error, WIRE_CODE(LIMIT), "over the limit of %d bytes of game state",
                     GAME_MAX_TABLE_BYTES);
}

static bool open_place(game_table *table, world_memory *memory, size_t index, wire_error *error)
{
    if (table->count == table->capacity) {
        const size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
        game_entry **grown = world_allocate(memory, capacity * sizeof *grown, error);
        if (!grown)
            return false;
        if (table->count)
            memcpy(grown, table->entries, table->count * sizeof *grown);
        world_release(memory, table->entries, table->capacity * sizeof *grown);
        table->entries = grown;
        table->capacity = capacity;
    }
    memmove(table->entries + index + 1, table->entries + index,
            (table->count++ - index) * sizeof *table->entries);
    return true;
}

static bool is_same(const game_entry *old, const game_entry *entry)
{
    const char *json = old ? old->json : NULL;
    return json && entry->json ? strcmp(json, entry->json) == 0 : json == entry->json;
}

bool world_game_set(world_game *self, world_memory *memory, const Orrery__V1__SetGameState *set,
                    uint64_t revision, wire_error *error)
{
    game_entry *entry = game_check_change(set, error) ? make_entry(memory, set, error) : NULL;
    if (!entry)
        return false;
    game_table *table = &self->tables[set->hidden != 0];
    size_t index = 0;
    game_entry *old = find(table, set->key, &index);
    const bool same = is_same(old, entry);
    if (same || !check_limits(table, old, entry, error) ||
        (!old && !open_place(table, memory, index, error))) {
        release_entry(memory, entry);
        return same;
    }
    table->text_bytes += text_bytes(entry) - text_bytes(old);
    table->removed_count += (size_t)!entry->json - (size_t)(old && !old->json);
    table->revision = entry->revision = revision;
    table->entries[index] = entry;
    release_entry(memory, old);
    return true;
}

void world_game_forget(world_game *self, world_memory *memory, uint64_t revision)
{
    for (game_table *table = self->tables; table < self->tables + 2; table++) {
        if (table->removed_count == 0)
            continue;
        size_t kept = 0;
        for (size_t i = 0; i < table->count; i++) {
            game_entry *entry = table->entries[i];
            if (entry->json || entry->revision > revision)
                table->entries[kept++] = entry;
            else
                release_entry(memory, entry);
        }
        table->removed_count -= table->count - kept;
        table->count = kept;
    }
}

// Reading

uint64_t world_game_hash(const world_game *self, uint64_t hash)
{
    for (size_t hidden = 0; hidden < 2; hidden++) {
        const game_table *table = &self->tables[hidden];
        for (size_t i = 0; i < table->count; i++) {
            const game_entry *entry = table->entries[i];
            // The key's NUL parts it from the JSON that follows.
            if (entry->json)
                hash = XXH64(entry->key, text_bytes(entry) + 1, hash + hidden);
        }
    }
    return hash;
}

static Orrery__V1__GameStateEntry *describe(const game_entry *entry, wire_arena *arena)
{
    const size_t size = entry_size(entry) - sizeof *entry;
    Orrery__V1__GameStateEntry *out = wire_arena_allocate(arena, 1, sizeof *out + size);
    if (!out)
        return NULL;
    orrery__v1__game_state_entry__init(out);
    out->key = memcpy(out + 1, entry->key, size);
    out->json = entry->json ? out->key + (entry->json - entry->key) : NULL;
    return out;
}

// Returns a list of `*count` entries, or null if the arena ran out.
static Orrery__V1__GameStateEntry **list_since(const game_table *table, uint64_t revision,
                                               wire_arena *arena, size_t *count)
{
    Orrery__V1__GameStateEntry **list = wire_arena_allocate(arena, table->count, sizeof *list);
    *count = 0;
    for (size_t i = 0; list && i < table->count; i++) {
        const game_entry *entry = table->entries[i];
        if (entry->revision <= revision || (revision == 0 && !entry->json))
            continue;
        list[*count] = describe(entry, arena);
        if (!list[(*count)++])
            return NULL;
    }
    return list;
}

bool world_game_changes(const world_game *self, uint64_t revision, wire_arena *arena,
                        Orrery__V1__Snapshot *snapshot)
{
    const game_table *shown = &self->tables[false];
    if (shown->revision <= revision)
        return true;
    snapshot->game_state = list_since(shown, revision, arena, &snapshot->n_game_state);
    return snapshot->game_state != NULL;
}

bool world_game_answer(const world_game *self, bool hidden, wire_arena *arena,
                       Orrery__V1__Reply *reply, wire_error *error)
{
    Orrery__V1__GameState *state = wire_arena_allocate(arena, 1, sizeof *state);
    if (state) {
        orrery__v1__game_state__init(state);
        state->entries = list_since(&self->tables[hidden], 0, arena, &state->n_entries);
    }
    if (!state || !state->entries)
        return wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
    reply->result_case = ORRERY__V1__REPLY__RESULT_GAME_STATE;
    reply->game_state = state;
    return true;
}
