// Constraints, coloured and stored in the batches that the kernels read.
#include "core/graph.h"

#include "base/keyed.h"

static const uint32_t index_mask = (1U << PLACE_INDEX_BITS) - 1;

typedef struct any_constraint {
    constraint_head head;
    float rest[MAX_CONSTRAINT_WORDS - WORDS_IN(constraint_head)];
} any_constraint;

static size_t batch_bytes(const graph *store)
{
    return (size_t)store->words * BATCH_LANES * sizeof(float);
}

void graph_release(graph *store)
{
    if (!store->system) {
        return;
    }
    memory *to = &store->system->memory;
    for (uint32_t i = 0; i < store->buckets.count; i++) {
        const bucket *each = &store->buckets.items[i];
        memory_give(to, each->batches, each->batch_capacity * batch_bytes(store));
    }
    array_release(to, &store->buckets);
    array_release(to, &store->bodies);
    array_release(to, &store->places);
}

bool graph_reserve(graph *store, size_t body_end, size_t owner_end)
{
    return array_reserve(&store->system->memory, &store->bodies, body_end) &&
           array_reserve(&store->system->memory, &store->places, owner_end);
}

static float *lane_of_owner(const graph *store, uint32_t owner)
{
    return bucket_lane(store, &store->buckets.items[graph_bucket_of(store, owner)],
                       store->places.items[owner] & index_mask);
}

constraint_head graph_head(const graph *store, uint32_t owner)
{
    return lane_head(lane_of_owner(store, owner));
}

void graph_read(const graph *store, uint32_t owner, void *constraint)
{
    lane_read(lane_of_owner(store, owner), constraint, store->words);
}

void graph_write(const graph *store, const void *constraint)
{
    const constraint_head *head = constraint;
    lane_write(lane_of_owner(store, head->owner), constraint, store->words);
}

static void put(graph *store, uint32_t bucket_index, uint32_t index, const void *constraint)
{
    const constraint_head *head = constraint;
    store->places.items[head->owner] = (bucket_index + 1) << PLACE_INDEX_BITS | index;
    graph_write(store, constraint);
}

static uint32_t colours_taken(const graph *store, const constraint_head *head)
{
    return store->bodies.items[head->bodies[0]].colours |
           store->bodies.items[head->bodies[1]].colours;
}

bool graph_group_is_free(const graph *store, const constraint_head *head, uint32_t group)
{
    return group < GROUP_FIRST_COLOUR ||
           (group < GROUP_END && !(colours_taken(store, head) >> (group - GROUP_FIRST_COLOUR) & 1));
}

uint32_t graph_free_group(const graph *store, const constraint_head *head)
{
    uint32_t group = GROUP_FIRST_COLOUR;
    for (uint32_t taken = colours_taken(store, head); taken & 1; taken >>= 1) {
        group++;
    }
    return group < GROUP_END ? group : GROUP_OVERFLOW;
}

static void count_in_group(graph *store, const constraint_head *head, uint32_t group, bool entering)
{
    if (group == GROUP_PARKED) {
        return;
    }
    const uint32_t change = entering ? 1 : UINT32_MAX;
    store->active_count += change;
    store->overflow_is_unsorted |= group == GROUP_OVERFLOW;
    for (int side = 0; side < 2; side++) {
        // The solver never writes to other bodies, so any number of lanes may share one.
        if (body_is_dynamic(store->system, head->bodies[side])) {
            graph_body *body = &store->bodies.items[head->bodies[side]];
            body->degree += change;
            body->colours ^= group == GROUP_OVERFLOW ? 0 : 1U << (group - GROUP_FIRST_COLOUR);
        }
    }
}

static bool reserve_in_bucket(graph *store, uint32_t bucket_index, uint32_t more)
{
    memory *from = &store->system->memory;
    if (bucket_index >= store->buckets.count) {
        const uint32_t end = (bucket_index / store->classes + 1) * store->classes;
        if (!array_reserve(from, &store->buckets, end)) {
            return false;
        }
        store->buckets.count = end;
    }
    bucket *in = &store->buckets.items[bucket_index];
    const uint32_t wanted = batches_for(in->count + more);
    return in->count + more <= index_mask &&
           (wanted <= in->batch_capacity ||
            memory_grow(from, &in->batches, &in->batch_capacity, batch_bytes(store), wanted));
}

bool graph_add(graph *store, const void *constraint, uint32_t class_index, uint32_t group)
{
    const uint32_t bucket_index = group * store->classes + class_index;
    if (!reserve_in_bucket(store, bucket_index, 1)) {
        return false;
    }
    put(store, bucket_index, store->buckets.items[bucket_index].count++, constraint);
    count_in_group(store, constraint, group, true);
    return true;
}

void graph_remove(graph *store, uint32_t owner)
{
    static const any_constraint empty;
    const uint32_t bucket_index = graph_bucket_of(store, owner);
    const constraint_head head = graph_head(store, owner);
    count_in_group(store, &head, bucket_index / store->classes, false);

    bucket *in = &store->buckets.items[bucket_index];
    float *last_lane = bucket_lane(store, in, --in->count);
    any_constraint last;
    lane_read(last_lane, &last, store->words);
    put(store, bucket_index, store->places.items[owner] & index_mask, &last);
    lane_write(last_lane, &empty, store->words);
    store->places.items[owner] = 0;
}

static bool move_to(graph *store, uint32_t owner, uint32_t group, uint32_t class_index)
{
    if (!reserve_in_bucket(store, group * store->classes + class_index, 1)) {
        return false;
    }
    any_constraint moved;
    graph_read(store, owner, &moved);
    graph_remove(store, owner);
    return graph_add(store, &moved, class_index, group);
}

bool graph_unpark(graph *store, uint32_t owner)
{
    const constraint_head head = graph_head(store, owner);
    return move_to(store, owner, graph_free_group(store, &head), graph_class_of(store, owner));
}

bool graph_set_class(graph *store, uint32_t owner, uint32_t class_index)
{
    return class_index == graph_class_of(store, owner) ||
           move_to(store, owner, graph_group_of(store, owner), class_index);
}

bool graph_reserve_parking(graph *store, bool (*chosen)(void *context, uint32_t body),
                           void *context)
{
    for (uint32_t class_index = 0; class_index < store->classes; class_index++) {
        uint32_t more = 0;
        for (uint32_t at = graph_first_active_bucket(store) + class_index;
             at < store->buckets.count; at += store->classes) {
            const bucket *in = &store->buckets.items[at];
            for (uint32_t i = 0; i < in->count; i++) {
                const constraint_head head = lane_head(bucket_lane(store, in, i));
                more += chosen(context, head.bodies[0]) || chosen(context, head.bodies[1]);
            }
        }
        if (more && !reserve_in_bucket(store, class_index, more)) {
            return false;
        }
    }
    return true;
}

void graph_park_sleepers(graph *store)
{
    const body_record *bodies = store->system->bodies.items;
    for (uint32_t at = graph_first_active_bucket(store); at < store->buckets.count; at++) {
        const bucket *in = &store->buckets.items[at];
        for (uint32_t i = in->count; i-- > 0;) {
            const constraint_head head = lane_head(bucket_lane(store, in, i));
            if (!bodies[head.bodies[0]].awake && !bodies[head.bodies[1]].awake) {
                (void)move_to(store, head.owner, GROUP_PARKED, at % store->classes);
            }
        }
    }
}

static bool sort_bucket(graph *store, uint32_t bucket_index,
                        uint64_t (*key_of)(const constraint_head *), scratch *arena)
{
    const bucket *in = &store->buckets.items[bucket_index];
    keyed *order = scratch_take(arena, keyed, in->count);
    any_constraint *copies = scratch_take(arena, any_constraint, in->count);
    if (!order || !copies) {
        return false;
    }
    for (uint32_t i = 0; i < in->count; i++) {
        lane_read(bucket_lane(store, in, i), &copies[i], store->words);
        order[i] = (keyed){key_of(&copies[i].head), i};
    }
    keyed_sort(order, in->count);
    for (uint32_t i = 0; i < in->count; i++) {
        put(store, bucket_index, i, &copies[order[i].value]);
    }
    return true;
}

bool graph_sort_overflow(graph *store, scratch *arena)
{
    for (uint32_t i = 0; store->overflow_is_unsorted && i < store->classes; i++) {
        if (!sort_bucket(store, GROUP_OVERFLOW * store->classes + i, head_key, arena)) {
            return false;
        }
    }
    store->overflow_is_unsorted = false;
    return true;
}

static uint64_t later_body(const constraint_head *head)
{
    return head->bodies[0] > head->bodies[1] ? head->bodies[0] : head->bodies[1];
}

bool graph_tidy(graph *store, scratch *arena)
{
    enum {
        LEAST_WORTH_TIDYING = 2048,
        STEPS_FOR_A_ROUND = 48,
    };
    if (store->active_count < LEAST_WORTH_TIDYING) {
        return true;
    }
    const uint32_t first = GROUP_FIRST_COLOUR * store->classes;
    store->tidying_credit += store->active_count / STEPS_FOR_A_ROUND;
    for (uint32_t left = store->buckets.count; left > first; left--) {
        const uint32_t at = first + store->tidied_count % (store->buckets.count - first);
        const uint32_t count = store->buckets.items[at].count;
        if (count > store->tidying_credit) {
            break;
        }
        if (count > 0 && !sort_bucket(store, at, later_body, arena)) {
            return false;
        }
        store->tidying_credit -= count;
        store->tidied_count++;
    }
    return true;
}

void graph_archive_group(graph *store, archive *file, const void *constraint, uint32_t class_index)
{
    const constraint_head *head = constraint;
    uint32_t group = archive_reading(file) ? 0 : graph_group_of(store, head->owner);
    archive_u32(file, &group);
    if (archive_reading(file) && archive_require(file, graph_group_is_free(store, head, group))) {
        archive_allocated(file, graph_add(store, constraint, class_index, group));
    }
}
