// A world's bodies, its joints or its forces: their ids, names, descriptions and history.
#ifndef ORRERY_WORLD_REGISTRY_H
#define ORRERY_WORLD_REGISTRY_H

#include "wire/arena.h"
#include "world/geometry_set.h"
#include "world/list.h"
#include "world/memory.h"

typedef enum registry_key {
    BY_ID,
    BY_NAME,
    KEY_COUNT,
} registry_key;

/// A tie is a joint or a force, which leaves with its bodies. This is its place in the list of one.
typedef struct tie_end {
    world_link link;
    struct registry_entry *tie;
} tie_end;

/// What has become of a body or a joint that has changed.
typedef struct registry_amendment {
    size_t shape_count, description_size;
    /// When anything but a shape last changed, or 0.
    uint64_t revision;
    /// When each shape last changed, or 0. The new description follows.
    uint64_t shape_revisions[];
} registry_amendment;

typedef struct registry_entry {
    world_link in_all, in_history;
    struct registry_entry *next_in_bucket[KEY_COUNT];
    union {
        struct {
            world_link joints, forces; ///< Of a body: lists of `tie_end`.
            uint32_t first_shape_id;
            /// 0 unless the world has a survey that has seen it.
            uint32_t survey_slot;
            bool shared, has_shapes;
            struct world_owner *owner; ///< Null for nobody.
        };
        tie_end ends[2]; ///< Of a tie.
    };
    /// Of a tie: the ids of its bodies, with 0 for the world.
    uint32_t tied_ids[2];
    /// Null while `description` holds.
    registry_amendment *amendment;
    /// Of a body: what its description leaves out.
    geometry_set *geometries;
    /// The engine's handle; 0 once it is removed.
    uint64_t handle;
    /// A removal is its last change.
    uint64_t added_revision, changed_revision;
    uint32_t id;
    Orrery__V1__RemovalCause cause;
    bool has_given_up_name;
    /// Null if it has none.
    const char *name;
    /// Its packed `Added...` message, a tenth of the size of the structs. The name follows.
    size_t description_size;
    uint8_t description[];
} registry_entry;

typedef struct registry {
    world_memory *memory;
    /// Of its entries' descriptions.
    const ProtobufCMessageDescriptor *descriptor;
    /// Through `in_all`, in order of id. It keeps removed entries until they are forgotten.
    world_link all;
    /// Through `in_history`, in order of `changed_revision`. Each entry is in one of the two.
    world_link present, removed;
    /// Chained hash tables of those present. Their order never shows.
    struct registry_bucket *buckets;
    size_t bucket_count;
    uint32_t count, last_id;
    /// About how much the removed entries hold.
    size_t removed_bytes;
} registry;

/// The registry must stay where it is from then on.
void registry_init(registry *self, world_memory *memory,
                   const ProtobufCMessageDescriptor *descriptor);

void registry_release(registry *self);

/// Both return null unless such an entry is present.
registry_entry *registry_find_id(const registry *self, uint32_t id);
registry_entry *registry_find_name(const registry *self, const char *name);

/// Does all that can fail in adding the entry whose id is `last_id + 1`, and changes nothing that
/// shows. Follow it with `registry_add` or `registry_discard`. `name` may be null.
registry_entry *registry_prepare(registry *self, const char *name,
                                 const ProtobufCMessage *description, wire_error *error);
void registry_add(registry *self, registry_entry *entry, uint64_t handle, uint64_t revision);
void registry_discard(registry *self, registry_entry *entry);

/// It is no longer found by its name, which another may take.
void registry_give_up_name(registry *self, registry_entry *entry);

/// Undoes the last `registry_add`, which no stream may have seen. Its id is free again.
void registry_withdraw_last(registry *self);

/// An entry's packed description as it now is.
wire_bytes registry_description(const registry_entry *entry);

/// Unpacks that. Returns null if the arena ran out.
void *registry_describe(const registry *self, const registry_entry *entry, wire_arena *arena);

/// For `changed_shape`: it is not a shape that has changed.
#define REGISTRY_ITSELF SIZE_MAX

/// Does all that can fail in giving an entry a new description. Follow it with `registry_amend` or
/// `registry_discard_amendment`, which accepts null.
registry_amendment *registry_prepare_amendment(registry *self, const ProtobufCMessage *description,
                                               size_t shape_count, wire_error *error);
void registry_amend(registry *self, registry_entry *entry, registry_amendment *amendment,
                    size_t changed_shape, uint64_t revision);
void registry_discard_amendment(registry *self, registry_amendment *amendment);

/// Notes that a present entry has changed.
void registry_touch(registry *self, registry_entry *entry, uint64_t revision);

/// Frees the entry's name for use at once, and keeps the entry for streams.
void registry_remove(registry *self, registry_entry *entry, uint64_t revision);

static inline registry_entry *registry_entry_in_all(world_link *link)
{
    return WORLD_ITEM(link, registry_entry, in_all);
}

static inline registry_entry *registry_entry_in_history(world_link *link)
{
    return WORLD_ITEM(link, registry_entry, in_history);
}

/// The end of a list, where all that is new is. Nothing older is visited to find it.
typedef struct registry_tail {
    world_link *first;
    size_t count;
} registry_tail;

/// Of `all`.
registry_tail registry_added_since(const registry *self, uint64_t revision);
/// Of `present` or `removed`.
registry_tail registry_changed_since(const world_link *history, uint64_t revision);

/// Frees the entries that were removed at `revision` or before.
void registry_forget(registry *self, uint64_t revision);

#endif
