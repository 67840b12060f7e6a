// Constraints, coloured and stored in the batches that the kernels read.
//
// No two constraints of one colour share a dynamic body, so a colour's batches can be solved eight
// lanes at a time, on any threads, in any order, to the same bits. A constraint keeps its lane from
// step to step: nothing is packed again. Each colour has a bucket for each class of constraint, so
// all the lanes of a batch need the same work.
#ifndef ORRERY_CORE_GRAPH_H
#define ORRERY_CORE_GRAPH_H

#include <string.h>

#include "base/scratch.h"
#include "core/system.h"

enum {
    /// The same on every instruction set; narrower ones take a batch in several turns.
    BATCH_LANES = 8,
    MAX_CONSTRAINT_WORDS = 64,
};

/// A constraint's group: one of these, or a colour.
enum {
    GROUP_PARKED,   ///< Not being solved, because its bodies sleep.
    GROUP_OVERFLOW, ///< No colour was free; these are solved one by one.
    GROUP_FIRST_COLOUR,
    GROUP_END = GROUP_FIRST_COLOUR + 32,
};

/// A constraint is a struct of 4-byte words that begins with this. A batch holds word 0 of all its
/// lanes, then word 1, and so on. Empty lanes are all zeros.
typedef struct constraint_head {
    uint32_t bodies[2];
    uint32_t owner;
    uint32_t key[2]; ///< Orders constraints wherever order matters.
} constraint_head;

#define WORDS_IN(type) (sizeof(type) / sizeof(float))

/// Where a member's lanes start in a batch of that type.
#define COLUMN(batch, type, member) ((batch) + offsetof(type, member) / sizeof(float) * BATCH_LANES)

typedef struct bucket {
    float *batches;
    uint32_t count; ///< Of constraints.
    uint32_t batch_capacity;
} bucket;

typedef struct graph_body {
    uint32_t colours; ///< A bit for each that is taken.
    uint32_t degree;  ///< Its constraints that are not parked.
} graph_body;

typedef struct graph {
    orr_system *system;
    uint32_t words, classes;
    ARRAY(bucket) buckets; ///< At group * classes + class.
    ARRAY(graph_body) bodies;
    index_array places; ///< By owner: bucket and index, or 0.
    uint32_t active_count;
    bool overflow_is_unsorted;
    uint32_t tidied_count, tidying_credit; ///< In buckets, and in constraints. No result sees them.
} graph;

void graph_release(graph *store);

/// Makes room for the bodies and owners below these.
bool graph_reserve(graph *store, size_t body_end, size_t owner_end);

/// The first colour that both bodies have free, or the overflow.
uint32_t graph_free_group(const graph *store, const constraint_head *head);

/// Whether the constraint may go in `group`.
bool graph_group_is_free(const graph *store, const constraint_head *head, uint32_t group);

/// These return false, having changed nothing, if there is no memory.
bool graph_add(graph *store, const void *constraint, uint32_t class_index, uint32_t group);
bool graph_unpark(graph *store, uint32_t owner);
bool graph_set_class(graph *store, uint32_t owner, uint32_t class_index);

/// Makes sure that parking cannot fail for the constraints of the bodies that `chosen` picks.
bool graph_reserve_parking(graph *store, bool (*chosen)(void *context, uint32_t body),
                           void *context);

/// Once in each step of a large graph, it puts a little of it in order of body. Neighbouring lanes
/// then read neighbouring bodies, and two threads mostly different ones. Returns false if scratch
/// memory ran out.
bool graph_tidy(graph *store, scratch *arena);

/// Parks each constraint that has no awake body.
void graph_park_sleepers(graph *store);

void graph_remove(graph *store, uint32_t owner);
constraint_head graph_head(const graph *store, uint32_t owner);
void graph_read(const graph *store, uint32_t owner, void *constraint);

/// Its bodies and class must be as they were. Different owners may be written at the same time.
void graph_write(const graph *store, const void *constraint);

/// Archives the group that a constraint is in. Reading adds the constraint to that group.
void graph_archive_group(graph *store, archive *file, const void *constraint, uint32_t class_index);

/// Puts the overflow in order of key. Returns false if scratch memory ran out.
bool graph_sort_overflow(graph *store, scratch *arena);

enum {
    PLACE_INDEX_BITS = 24
};

static inline bool graph_has(const graph *store, uint32_t owner)
{
    return store->places.items[owner] != 0;
}

static inline uint32_t graph_bucket_of(const graph *store, uint32_t owner)
{
    return (store->places.items[owner] >> PLACE_INDEX_BITS) - 1;
}

static inline uint32_t graph_group_of(const graph *store, uint32_t owner)
{
    return graph_bucket_of(store, owner) / store->classes;
}

static inline uint32_t graph_class_of(const graph *store, uint32_t owner)
{
    return graph_bucket_of(store, owner) % store->classes;
}

static inline bool graph_is_parked(const graph *store, uint32_t owner)
{
    return graph_has(store, owner) && graph_bucket_of(store, owner) < store->classes;
}

/// The buckets from this one on are those being solved.
static inline uint32_t graph_first_active_bucket(const graph *store)
{
    return GROUP_OVERFLOW * store->classes;
}

static inline uint32_t batches_for(uint32_t count)
{
    return (count + BATCH_LANES - 1) / BATCH_LANES;
}

/// Word 0 of a constraint; use it with COLUMN.
static inline float *bucket_lane(const graph *store, const bucket *in, uint32_t index)
{
    return in->batches + (size_t)(index / BATCH_LANES) * store->words * BATCH_LANES +
           index % BATCH_LANES;
}

/// These copy a struct of `words` from its lane, and to it.
static inline void lane_read(const float *first_word, void *whole, size_t words)
{
#pragma GCC unroll 8
    for (size_t word = 0; word < words; word++) {
        memcpy((float *)whole + word, first_word + word * BATCH_LANES, sizeof(float));
    }
}

static inline void lane_write(float *first_word, const void *whole, size_t words)
{
#pragma GCC unroll 8
    for (size_t word = 0; word < words; word++) {
        memcpy(first_word + word * BATCH_LANES, (const float *)whole + word, sizeof(float));
    }
}

static inline constraint_head lane_head(const float *first_word)
{
    const uint32_t *words = (const uint32_t *)first_word;
    const size_t n = BATCH_LANES;
    return (constraint_head){{words[0], words[n]}, words[2 * n], {words[3 * n], words[4 * n]}};
}

static inline uint64_t head_key(const constraint_head *head)
{
    return (uint64_t)head->key[0] << 32 | head->key[1];
}

/// Visits the constraints being solved, in no stated order. The graph must not change meanwhile.
typedef struct graph_cursor {
    const graph *store;
    uint32_t bucket, index;
} graph_cursor;

static inline graph_cursor graph_walk(const graph *store)
{
    return (graph_cursor){store, graph_first_active_bucket(store), 0};
}

/// Returns the next constraint's lane, or null.
static inline const float *graph_next(graph_cursor *cursor)
{
    for (; cursor->bucket < cursor->store->buckets.count; cursor->bucket++, cursor->index = 0) {
        const bucket *in = &cursor->store->buckets.items[cursor->bucket];
        if (cursor->index < in->count) {
            return bucket_lane(cursor->store, in, cursor->index++);
        }
    }
    return NULL;
}

#endif
