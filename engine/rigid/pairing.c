// Tasks look round each shape that has moved, and then its pairs are changed on one thread.
#include "rigid/pairing.h"

#include "rigid/pairs.h"

enum {
    SHAPES_PER_TASK = 32,
    /// A shape with more of either, such as a floor, is left to `find_pairs_of`.
    MOST_PARTNERS = 48,
    MOST_NEWCOMERS = 14,
};

typedef struct sighting {
    uint32_t newcomers[MOST_NEWCOMERS];
    uint32_t newcomer_count;
    bool has_parted, is_crowded;
} sighting;

typedef struct pairing {
    rigid_system *rigid;
    const keyed_list *moved;
    float dt_s;
    sighting *sightings;
} pairing;

static bool are_near(const pairing *job, const rigid_shape *first, const rigid_shape *second)
{
    const rigid_system *rigid = job->rigid;
    if (first->solid.kind != SOLID_PLANE && second->solid.kind != SOLID_PLANE) {
        return aabb_overlap(fat_box(rigid, first), fat_box(rigid, second));
    }
    const rigid_shape *plane = first->solid.kind == SOLID_PLANE ? first : second;
    const rigid_body *body = &rigid->bodies.items[plane->body];
    const aabb box = *fat_box(rigid, plane == first ? second : first);
    const vec3 plane_speed =
        v3_at_arm(body->velocity, body->angular_velocity, v3_sub(box.low, body->position));
    const aabb reach = aabb_grow(box, rigid->margin / 2 + v3_length(plane_speed) * job->dt_s);
    return plane_reaches(shape_pose(plane, body_pose(body)), &reach);
}

static bool may_collide(const rigid_system *rigid, const rigid_shape *first,
                        const rigid_shape *second)
{
    const uint32_t a = first->body;
    const uint32_t b = second->body;
    return a != b && shapes_may_collide(&first->role, &second->role) &&
           (body_is_dynamic(&rigid->base, a) || body_is_dynamic(&rigid->base, b)) &&
           !joint_prevents_contact(&rigid->base, a, b);
}

static int trees_to_search(const rigid_system *rigid, const rigid_shape *shape)
{
    if (shape->role.is_sensor) {
        return 0;
    }
    return body_is_dynamic(&rigid->base, shape->body) ? TREE_COUNT : TREE_OF_MOVERS + 1;
}

static bool belong_together(const pairing *job, const rigid_shape *shape, uint32_t other)
{
    const rigid_shape *found = &job->rigid->shapes.items[other];
    return may_collide(job->rigid, shape, found) && are_near(job, shape, found);
}

// Looking

static bool is_among(const uint32_t *slots, uint32_t count, uint32_t slot)
{
    bool is_found = false;
    for (uint32_t i = 0; i < count; i++) {
        is_found |= slots[i] == slot;
    }
    return is_found;
}

// Returns false if the shape is crowded.
static bool look_round(const pairing *job, const rigid_shape *shape, sighting *seen)
{
    const rigid_system *rigid = job->rigid;
    uint32_t partners[MOST_PARTNERS];
    uint32_t count = 0;
    for (uint32_t edge = shape->first_edge; edge; edge = next_edge(rigid, edge)) {
        if (count == MOST_PARTNERS) {
            return false;
        }
        partners[count] = shape_across(rigid, edge);
        seen->has_parted |= !are_near(job, shape, &rigid->shapes.items[partners[count++]]);
    }
    for (int which = 0; which < trees_to_search(rigid, shape); which++) {
        tree_query query;
        tree_query_start(&query, &rigid->trees[which], *fat_box(rigid, shape));
        for (uint32_t other; (other = tree_query_next(&query));) {
            if (is_among(partners, count, other) || !belong_together(job, shape, other)) {
                continue;
            }
            if (seen->newcomer_count == MOST_NEWCOMERS) {
                return false;
            }
            seen->newcomers[seen->newcomer_count++] = other;
        }
    }
    return true;
}

static void look_round_shapes(void *context, uint32_t task)
{
    const pairing *job = context;
    const uint32_t end = task_end(task, job->moved->count, SHAPES_PER_TASK);
    for (uint32_t i = task * SHAPES_PER_TASK; i < end; i++) {
        sighting *seen = &job->sightings[i];
        seen->newcomer_count = 0;
        seen->has_parted = false;
        seen->is_crowded =
            !look_round(job, &job->rigid->shapes.items[job->moved->items[i].value], seen);
    }
}

// Changing

// `partner_of[other] == slot` marks the shapes that this one is paired with already.
static void review_partners(const pairing *job, uint32_t slot, bool may_part, uint32_t *partner_of)
{
    rigid_system *rigid = job->rigid;
    const rigid_shape *shape = &rigid->shapes.items[slot];
    for (uint32_t edge = shape->first_edge, next; edge; edge = next) {
        const uint32_t other = shape_across(rigid, edge);
        next = next_edge(rigid, edge);
        if (!may_part || are_near(job, shape, &rigid->shapes.items[other])) {
            partner_of[other] = slot;
        } else {
            pair_destroy(rigid, edge / 2);
        }
    }
}

static bool add_pair(rigid_system *rigid, uint32_t slot, uint32_t other)
{
    const uint32_t pair = pair_create(rigid, slot, other);
    if (pair) {
        pair_watch(rigid, pair, -1);
    }
    return pair != 0;
}

static bool find_pairs_of(const pairing *job, uint32_t slot, uint32_t *partner_of)
{
    rigid_system *rigid = job->rigid;
    const rigid_shape *shape = &rigid->shapes.items[slot];
    review_partners(job, slot, true, partner_of);
    for (int which = 0; which < trees_to_search(rigid, shape); which++) {
        tree_query query;
        tree_query_start(&query, &rigid->trees[which], *fat_box(rigid, shape));
        for (uint32_t other; (other = tree_query_next(&query));) {
            if (partner_of[other] != slot && belong_together(job, shape, other) &&
                !add_pair(rigid, slot, other)) {
                return false;
            }
        }
    }
    return true;
}

// A newcomer that has moved too may have made the pair meanwhile.
static bool act_on_sighting(const pairing *job, uint32_t slot, const sighting *seen,
                            uint32_t *partner_of)
{
    if (seen->has_parted || seen->newcomer_count > 0) {
        review_partners(job, slot, seen->has_parted, partner_of);
    }
    for (uint32_t i = 0; i < seen->newcomer_count; i++) {
        const uint32_t other = seen->newcomers[i];
        if (partner_of[other] != slot && !add_pair(job->rigid, slot, other)) {
            return false;
        }
    }
    return true;
}

bool pair_shapes(rigid_system *rigid, orr_workspace *workspace, const keyed_list *moved, float dt_s)
{
    if (moved->count == 0) {
        return true;
    }
    scratch *arena = &workspace->scratch;
    uint32_t *partner_of = scratch_take_zeroed(arena, uint32_t, rigid->shape_slots.entries.count);
    pairing job = {rigid, moved, dt_s, scratch_take(arena, sighting, moved->count)};
    if (!partner_of || !job.sightings) {
        return false;
    }
    workspace_run(workspace, look_round_shapes, &job, tasks_for(moved->count, SHAPES_PER_TASK));
    for (uint32_t i = 0; i < moved->count; i++) {
        const uint32_t slot = moved->items[i].value;
        const sighting *seen = &job.sightings[i];
        if (seen->is_crowded ? !find_pairs_of(&job, slot, partner_of)
                             : !act_on_sighting(&job, slot, seen, partner_of)) {
            return false;
        }
    }
    return true;
}
