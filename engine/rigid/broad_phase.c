// The broad phase: each shape has a fat box, and only a shape that may leave its own looks for
// pairs.
#include "base/keyed.h"
#include "core/sleep.h"
#include "rigid/bodies.h"
#include "rigid/pairs.h"
#include "rigid/stages.h"

// A wider box is refitted less often, and has more pairs to watch.
static const float padding_share_of_thickness = 0.2F;
static const float most_padding_m = 0.1F;
static const float steps_of_foresight = 6;

typedef struct refit {
    rigid_system *rigid;
    scratch *arena;
    float dt_s;
    keyed_list moved; ///< Shapes.
} refit;

typedef struct shape_boxes {
    aabb now, needed, fat;
} shape_boxes;

static shape_boxes boxes_of(const rigid_system *rigid, const rigid_shape *shape, float dt_s)
{
    const rigid_body *body = &rigid->bodies.items[shape->body];
    const vec3 travel = v3_scale(body->velocity, dt_s);
    const float turning =
        min_float(v3_length(body->angular_velocity) * dt_s, 2) * body->turning_radius;
    const float padding =
        shape->tree == TREE_OF_STATICS
            ? 0
            : min_float(padding_share_of_thickness * body->thickness + rigid->margin / 4,
                        most_padding_m * rigid->metre);
    const aabb now = aabb_grow(solid_bounds(&shape->solid, shape_pose(shape, body_pose(body))),
                               rigid->margin / 2);
    return (shape_boxes){
        now, aabb_grow(aabb_sweep(now, travel), turning),
        aabb_grow(aabb_sweep(now, v3_scale(travel, steps_of_foresight)), turning + padding)};
}

static void find_moved_shapes(refit *job, uint32_t slot)
{
    rigid_system *rigid = job->rigid;
    const rigid_frame *frame = &rigid->frames.items[slot];
    float slack = FLT_MAX;
    for (uint32_t at = frame->first_shape; at; at = rigid->shapes.items[at].next_in_body) {
        const rigid_shape *shape = &rigid->shapes.items[at];
        const shape_boxes boxes = boxes_of(rigid, shape, job->dt_s);
        aabb fat = *fat_box(rigid, shape);
        if (frame->newly_placed || shape->solid.kind == SOLID_PLANE ||
            aabb_room_within(fat, boxes.needed) < 0 ||
            aabb_area(fat) > 1.5F * aabb_area(boxes.fat)) {
            fat = boxes.fat;
            keyed_push(&job->moved, job->arena, 0, at);
        }
        slack = min_float(slack, aabb_room_within(fat, boxes.now));
    }
    rigid->bodies.items[slot].slack = slack;
}

static void find_moved_bodies(refit *job)
{
    rigid_system *rigid = job->rigid;
    const index_array *awake = awake_list(&rigid->base);
    for (uint32_t i = 0; i < awake->count; i++) {
        rigid_body *body = &rigid->bodies.items[awake->items[i]];
        body->reach = job->dt_s * (v3_length(body->velocity) +
                                   v3_length(body->angular_velocity) * body->turning_radius);
        body->slack -= body->travel;
        if (body->slack < body->reach && !rigid->frames.items[awake->items[i]].newly_placed) {
            find_moved_shapes(job, awake->items[i]);
        }
    }
    for (uint32_t slot = 1, left = rigid->newly_placed_count; left > 0; slot++) {
        if (rigid->frames.items[slot].newly_placed) {
            find_moved_shapes(job, slot);
            left--;
        }
    }
}

static bool are_near(const refit *job, const rigid_shape *first, const rigid_shape *second)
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

// `partner_of[other] == slot` marks the shapes that this one is paired with already.
static bool find_pairs_of(const refit *job, uint32_t slot, uint32_t *partner_of)
{
    rigid_system *rigid = job->rigid;
    const rigid_shape *shape = &rigid->shapes.items[slot];
    for (uint32_t edge = shape->first_edge, next; edge; edge = next) {
        const uint32_t other = shape_across(rigid, edge);
        next = next_edge(rigid, edge);
        if (are_near(job, shape, &rigid->shapes.items[other])) {
            partner_of[other] = slot;
        } else {
            pair_destroy(rigid, edge / 2);
        }
    }
    const int tree_count = body_is_dynamic(&rigid->base, shape->body) ? TREE_COUNT : 1;
    for (int which = TREE_OF_MOVERS; which < tree_count && !shape->role.is_sensor; which++) {
        tree_query query;
        tree_query_start(&query, &rigid->trees[which], *fat_box(rigid, shape));
        for (uint32_t other; (other = tree_query_next(&query));) {
            const rigid_shape *found = &rigid->shapes.items[other];
            if (partner_of[other] == slot || !may_collide(rigid, shape, found) ||
                !are_near(job, shape, found)) {
                continue;
            }
            const uint32_t pair = pair_create(rigid, slot, other);
            if (!pair) {
                return false;
            }
            pair_watch(rigid, pair, -1);
        }
    }
    return true;
}

static bool pair_moved_shapes(refit *job)
{
    rigid_system *rigid = job->rigid;
    const uint32_t shape_end = rigid->shape_slots.entries.count;
    const bool among_many = job->moved.count > rigid->trees[TREE_OF_MOVERS].leaf_count / 16;
    for (uint32_t i = 0; i < job->moved.count; i++) {
        const rigid_shape *shape = &rigid->shapes.items[job->moved.items[i].value];
        tree_move(&rigid->trees[shape->tree], shape->leaf, boxes_of(rigid, shape, job->dt_s).fat,
                  among_many);
    }
    for (int which = 0; which < TREE_COUNT; which++) {
        if (!tree_settle(&rigid->trees[which], job->arena)) {
            return false;
        }
    }
    uint32_t *partner_of = job->moved.count ? scratch_take(job->arena, uint32_t, shape_end) : NULL;
    for (uint32_t slot = 0; partner_of && slot < shape_end; slot++) {
        partner_of[slot] = 0;
    }
    for (uint32_t i = 0; partner_of && i < job->moved.count; i++) {
        if (!find_pairs_of(job, job->moved.items[i].value, partner_of)) {
            return false;
        }
    }
    return !job->arena->exhausted;
}

bool update_pairs(rigid_system *rigid, scratch *arena, float dt_s)
{
    refit job = {rigid, arena, dt_s, {0}};
    find_moved_bodies(&job);
    if (!pair_moved_shapes(&job)) {
        // Some boxes have moved without finding their pairs: have them all look again.
        const index_array *awake = awake_list(&rigid->base);
        for (uint32_t i = 0; i < awake->count; i++) {
            rigid_set_newly_placed(rigid, awake->items[i], true);
        }
        return false;
    }
    for (uint32_t slot = 1; rigid->newly_placed_count > 0; slot++) {
        rigid_set_newly_placed(rigid, slot, false);
    }
    return true;
}
