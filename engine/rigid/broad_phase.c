// The broad phase: each shape has a fat box, and only a shape that may leave its own looks for
// pairs.
#include "base/keyed.h"
#include "core/sleep.h"
#include "rigid/bodies.h"
#include "rigid/pairing.h"
#include "rigid/stages.h"

// A wider box is refitted less often, and has more pairs to watch.
static const float padding_share_of_thickness = 0.2F;
static const float most_padding_m = 0.1F;
static const float steps_of_foresight = 6;

typedef struct refit {
    rigid_system *rigid;
    orr_workspace *workspace;
    float dt_s;
    bool *has_moved;  ///< For each awake body.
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

// Marks the shapes that need new boxes, and returns whether there are any.
static bool mark_moved_shapes(const refit *job, uint32_t slot)
{
    rigid_system *rigid = job->rigid;
    const rigid_frame *frame = &rigid->frames.items[slot];
    float slack = FLT_MAX;
    bool any_has_moved = false;
    for (uint32_t at = frame->first_shape; at; at = rigid->shapes.items[at].next_in_body) {
        rigid_shape *shape = &rigid->shapes.items[at];
        const shape_boxes boxes = boxes_of(rigid, shape, job->dt_s);
        const aabb fat = *fat_box(rigid, shape);
        const bool has_moved = frame->newly_placed || shape->solid.kind == SOLID_PLANE ||
                               aabb_room_within(fat, boxes.needed) < 0 ||
                               aabb_area(fat) > 1.5F * aabb_area(boxes.fat);
        shape->needs_box = has_moved;
        any_has_moved |= has_moved;
        slack = min_float(slack, aabb_room_within(has_moved ? boxes.fat : fat, boxes.now));
    }
    rigid->bodies.items[slot].slack = slack;
    return any_has_moved;
}

static void mark_moved_bodies(void *context, uint32_t task)
{
    const refit *job = context;
    rigid_system *rigid = job->rigid;
    const index_array *awake = &rigid->base.awake;
    const uint32_t end = task_end(task, awake->count, BODIES_PER_TASK);
    for (uint32_t i = task * BODIES_PER_TASK; i < end; i++) {
        const uint32_t slot = awake->items[i];
        rigid_body *body = &rigid->bodies.items[slot];
        body->reach = job->dt_s * (v3_length(body->velocity) +
                                   v3_length(body->angular_velocity) * body->turning_radius);
        body->slack -= body->travel;
        job->has_moved[i] = body->slack < body->reach && !rigid->frames.items[slot].newly_placed &&
                            mark_moved_shapes(job, slot);
    }
}

static void list_marked_shapes(refit *job, uint32_t slot)
{
    const rigid_shape *shapes = job->rigid->shapes.items;
    for (uint32_t at = job->rigid->frames.items[slot].first_shape; at;
         at = shapes[at].next_in_body) {
        if (shapes[at].needs_box) {
            keyed_push(&job->moved, &job->workspace->scratch, 0, at);
        }
    }
}

static bool find_moved_shapes(refit *job)
{
    rigid_system *rigid = job->rigid;
    const index_array *awake = awake_list(&rigid->base);
    job->has_moved = scratch_take(&job->workspace->scratch, bool, awake->count);
    if (!job->has_moved) {
        return false;
    }
    workspace_run(job->workspace, mark_moved_bodies, job, tasks_for(awake->count, BODIES_PER_TASK));
    for (uint32_t i = 0; i < awake->count; i++) {
        if (job->has_moved[i]) {
            list_marked_shapes(job, awake->items[i]);
        }
    }
    for (uint32_t slot = 1, left = rigid->newly_placed_count; left > 0; slot++) {
        if (rigid->frames.items[slot].newly_placed) {
            mark_moved_shapes(job, slot);
            list_marked_shapes(job, slot);
            left--;
        }
    }
    return !job->workspace->scratch.exhausted;
}

static bool move_boxes(const refit *job)
{
    rigid_system *rigid = job->rigid;
    const bool among_many = job->moved.count > rigid->trees[TREE_OF_MOVERS].leaf_count / 16;
    for (uint32_t i = 0; i < job->moved.count; i++) {
        const rigid_shape *shape = &rigid->shapes.items[job->moved.items[i].value];
        tree_move(&rigid->trees[shape->tree], shape->leaf, boxes_of(rigid, shape, job->dt_s).fat,
                  among_many);
    }
    for (int which = 0; which < TREE_COUNT; which++) {
        if (!tree_settle(&rigid->trees[which], &job->workspace->scratch)) {
            return false;
        }
    }
    return true;
}

bool update_pairs(rigid_system *rigid, orr_workspace *workspace, float dt_s)
{
    refit job = {.rigid = rigid, .workspace = workspace, .dt_s = dt_s};
    if (!find_moved_shapes(&job) || !move_boxes(&job) ||
        !pair_shapes(rigid, workspace, &job.moved, dt_s)) {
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
