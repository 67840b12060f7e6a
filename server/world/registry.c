// Keeps entries findable by id and by name, and listed by id and by their last change.
#include "world/registry.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "wire/decode.h"

enum {
    FIRST_BUCKET_COUNT = 8,
};

typedef struct registry_bucket {
    registry_entry *first[KEY_COUNT];
} bucket;

void registry_init(registry *self, world_memory *memory,
                   const ProtobufCMessageDescriptor *descriptor)
{
    *self = (registry){.memory = memory, .descriptor = descriptor};
    world_link_init(&self->all);
    world_link_init(&self->present);
    world_link_init(&self->removed);
}

void registry_release(registry *self)
{
    for (world_link *next = self->all.next; next != &self->all;) {
        registry_entry *entry = WORLD_ITEM(next, registry_entry, in_all);
        next = next->next;
        registry_discard(self, entry);
    }
    world_release(self->memory, self->buckets, self->bucket_count * sizeof(bucket));
}

// The seed is an address, so that a client cannot work out keys that all share a bucket.
static registry_entry **chain(const registry *self, registry_key key, const void *bytes,
                              size_t size)
{
    const uint64_t hash = XXH3_64bits_withSeed(bytes, size, (uintptr_t)self);
    return &self->buckets[hash & (self->bucket_count - 1)].first[key];
}

// Returns null for the name of an entry that has none.
static registry_entry **chain_of(const registry *self, registry_key key,
                                 const registry_entry *entry)
{
    if (key == BY_ID)
        return chain(self, key, &entry->id, sizeof entry->id);
    const bool is_named = entry->name && !entry->has_given_up_name;
    return is_named ? chain(self, key, entry->name, strlen(entry->name)) : NULL;
}

registry_entry *registry_find_id(const registry *self, uint32_t id)
{
    registry_entry *entry = self->count ? *chain(self, BY_ID, &id, sizeof id) : NULL;
    while (entry && entry->id != id)
        entry = entry->next_in_bucket[BY_ID];
    return entry;
}

registry_entry *registry_find_name(const registry *self, const char *name)
{
    registry_entry *entry = self->count ? *chain(self, BY_NAME, name, strlen(name)) : NULL;
    while (entry && strcmp(entry->name, name) != 0)
        entry = entry->next_in_bucket[BY_NAME];
    return entry;
}

static void index_entry(registry *self, registry_entry *entry)
{
    for (registry_key key = BY_ID; key < KEY_COUNT; key++) {
        registry_entry **first = chain_of(self, key, entry);
        if (first) {
            entry->next_in_bucket[key] = *first;
            *first = entry;
        }
    }
}

static void unindex_entry(registry *self, const registry_entry *entry)
{
    for (registry_key key = BY_ID; key < KEY_COUNT; key++) {
        registry_entry **at = chain_of(self, key, entry);
        if (!at)
            continue;
        while (*at != entry)
            at = &(*at)->next_in_bucket[key];
        *at = entry->next_in_bucket[key];
    }
}

static bool make_room_for_one(registry *self, wire_error *error)
{
    if (self->count < self->bucket_count)
        return true;
    const size_t count = self->bucket_count ? 2 * self->bucket_count : FIRST_BUCKET_COUNT;
    bucket *buckets = world_allocate(self->memory, count * sizeof *buckets, error);
    if (!buckets)
        return false;
    world_release(self->memory, self->buckets, self->bucket_count * sizeof *buckets);
    self->buckets = buckets;
    self->bucket_count = count;
    for (world_link *at = self->present.next; at != &self->present; at = at->next)
        index_entry(self, WORLD_ITEM(at, registry_entry, in_history));
    return true;
}

static size_t entry_size(size_t description_size, const char *name)
{
    return sizeof(registry_entry) + description_size + (name ? strlen(name) + 1 : 0);
}

registry_entry *registry_prepare(registry *self, const char *name,
                                 const ProtobufCMessage *description, wire_error *error)
{
    if (self->last_id == UINT32_MAX) {
        wire_fail(error, WIRE_CODE(LIMIT), "the room has used all of its ids");
        return NULL;
    }
    if (!make_room_for_one(self, error))
        return NULL;
    const size_t size = protobuf_c_message_get_packed_size(description);
    registry_entry *entry = world_allocate(self->memory, entry_size(size, name), error);
    if (!entry)
        return NULL;
    entry->id = self->last_id + 1;
    entry->description_size = protobuf_c_message_pack(description, entry->description);
    if (name)
        entry->name = memcpy(entry->description + size, name, strlen(name) + 1);
    world_link_init(&entry->in_all);
    world_link_init(&entry->in_history);
    return entry;
}

void registry_add(registry *self, registry_entry *entry, uint64_t handle, uint64_t revision)
{
    entry->handle = handle;
    entry->added_revision = revision;
    world_link_append(&self->all, &entry->in_all);
    registry_touch(self, entry, revision);
    index_entry(self, entry);
    self->last_id = entry->id;
    self->count++;
}

void registry_discard(registry *self, registry_entry *entry)
{
    world_link_remove(&entry->in_history);
    world_link_remove(&entry->in_all);
    registry_discard_amendment(self, entry->amendment);
    geometry_set_release(entry->geometries, self->memory);
    world_release(self->memory, entry, entry_size(entry->description_size, entry->name));
}

void registry_give_up_name(registry *self, registry_entry *entry)
{
    unindex_entry(self, entry);
    entry->has_given_up_name = true;
    index_entry(self, entry);
}

void registry_withdraw_last(registry *self)
{
    registry_entry *entry = WORLD_ITEM(self->all.previous, registry_entry, in_all);
    unindex_entry(self, entry);
    registry_discard(self, entry);
    self->last_id--;
    self->count--;
}

static uint8_t *amended_description(registry_amendment *amendment)
{
    return (uint8_t *)(amendment->shape_revisions + amendment->shape_count);
}

wire_bytes registry_description(const registry_entry *entry)
{
    registry_amendment *amendment = entry->amendment;
    return amendment ? (wire_bytes){amended_description(amendment), amendment->description_size}
                     : (wire_bytes){entry->description, entry->description_size};
}

void *registry_describe(const registry *self, const registry_entry *entry, wire_arena *arena)
{
    const wire_bytes packed = registry_description(entry);
    ProtobufCMessage *message = NULL;
    wire_error unused;
    wire_decode(self->descriptor, packed, WIRE_LENIENT, arena, &message, &unused);
    return message;
}

static size_t amendment_size(size_t shape_count, size_t description_size)
{
    return sizeof(registry_amendment) + shape_count * sizeof(uint64_t) + description_size;
}

registry_amendment *registry_prepare_amendment(registry *self, const ProtobufCMessage *description,
                                               size_t shape_count, wire_error *error)
{
    const size_t size = protobuf_c_message_get_packed_size(description);
    registry_amendment *amendment =
        world_allocate(self->memory, amendment_size(shape_count, size), error);
    if (!amendment)
        return NULL;
    amendment->shape_count = shape_count;
    amendment->description_size =
        protobuf_c_message_pack(description, amended_description(amendment));
    return amendment;
}

void registry_amend(registry *self, registry_entry *entry, registry_amendment *amendment,
                    size_t changed_shape, uint64_t revision)
{
    if (entry->amendment) {
        amendment->revision = entry->amendment->revision;
        memcpy(amendment->shape_revisions, entry->amendment->shape_revisions,
               amendment->shape_count * sizeof(uint64_t));
    }
    if (changed_shape == REGISTRY_ITSELF)
        amendment->revision = revision;
    else
        amendment->shape_revisions[changed_shape] = revision;
    registry_discard_amendment(self, entry->amendment);
    entry->amendment = amendment;
    registry_touch(self, entry, revision);
}

void registry_discard_amendment(registry *self, registry_amendment *amendment)
{
    if (amendment)
        world_release(self->memory, amendment,
                      amendment_size(amendment->shape_count, amendment->description_size));
}

void registry_touch(registry *self, registry_entry *entry, uint64_t revision)
{
    entry->changed_revision = revision;
    world_link_append(&self->present, &entry->in_history);
}

static size_t held_bytes(const registry_entry *entry)
{
    size_t bytes = entry_size(entry->description_size, entry->name);
    if (entry->amendment)
        bytes += entry->amendment->description_size;
    for (size_t i = 0; entry->geometries && i < entry->geometries->count; i++)
        if (entry->geometries->of_shape[i])
            bytes += entry->geometries->of_shape[i]->memory_bytes;
    return bytes;
}

void registry_remove(registry *self, registry_entry *entry, uint64_t revision)
{
    unindex_entry(self, entry);
    self->removed_bytes += held_bytes(entry);
    entry->handle = 0;
    entry->changed_revision = revision;
    world_link_append(&self->removed, &entry->in_history);
    self->count--;
}

registry_tail registry_added_since(const registry *self, uint64_t revision)
{
    registry_tail found = {self->all.previous->next, 0};
    while (found.first->previous != &self->all &&
           registry_entry_in_all(found.first->previous)->added_revision > revision)
        found = (registry_tail){found.first->previous, found.count + 1};
    return found;
}

registry_tail registry_changed_since(const world_link *history, uint64_t revision)
{
    registry_tail found = {history->previous->next, 0};
    while (found.first->previous != history &&
           registry_entry_in_history(found.first->previous)->changed_revision > revision)
        found = (registry_tail){found.first->previous, found.count + 1};
    return found;
}

void registry_forget(registry *self, uint64_t revision)
{
    for (world_link *next = self->removed.next; next != &self->removed;) {
        registry_entry *entry = WORLD_ITEM(next, registry_entry, in_history);
        if (entry->changed_revision > revision)
            return;
        next = next->next;
        self->removed_bytes -= held_bytes(entry);
        registry_discard(self, entry);
    }
}
