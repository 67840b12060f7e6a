// Taking the constraints of sleeping islands out of the solver, and putting them back.
#include "base/keyed.h"
#include "core/sleep.h"
#include "rigid/pairs.h"
#include "rigid/stages.h"

typedef struct parked_work {
    keyed_list contacts, joints;
} parked_work;

static void find_parked(rigid_system *rigid, uint32_t body, scratch *arena, parked_work *work)
{
    const orr_system *system = &rigid->base;
    edge_cursor edges = walk_edges(rigid, body);
    for (uint32_t edge; (edge = take_edge(&edges));) {
        const uint32_t pair = edge / 2;
        for (uint32_t owner = pair, number = 0; owner;
             owner = rigid->pairs.items[owner].next_patch, number++) {
            if (graph_is_parked(&rigid->contacts, owner)) {
                keyed_push(&work->contacts, arena,
                           pair_key(rigid, pair) | (uint64_t)patch_key_bits(number) << 32, owner);
            }
        }
        if (!graph_has(&rigid->contacts, pair) && !rigid->pairs.items[pair].apart) {
            pair_watch(rigid, pair, -1);
        }
    }
    for (uint32_t joint = system->bodies.items[body].first_joint; joint;
         joint = next_joint(system, joint, body)) {
        if (graph_is_parked(&rigid->joints, joint)) {
            keyed_push(&work->joints, arena, joint, joint);
        }
    }
}

static bool unpark_in_order(graph *store, keyed_list *owners)
{
    keyed_sort(owners->items, owners->count);
    for (uint32_t i = 0; i < owners->count; i++) {
        const uint32_t owner = owners->items[i].value;
        if (graph_is_parked(store, owner) && !graph_unpark(store, owner)) {
            return false;
        }
    }
    return true;
}

bool unpark_constraints(rigid_system *rigid, scratch *arena)
{
    orr_system *system = &rigid->base;
    if (!system->has_parked_constraints) {
        return true;
    }
    const index_array *awake = awake_list(system);
    parked_work work = {{0}, {0}};
    for (uint32_t i = 0; i < awake->count; i++) {
        if (system->bodies.items[awake->items[i]].has_parked_constraints) {
            find_parked(rigid, awake->items[i], arena, &work);
        }
    }
    if (arena->exhausted || !unpark_in_order(&rigid->contacts, &work.contacts) ||
        !unpark_in_order(&rigid->joints, &work.joints)) {
        return false;
    }
    for (uint32_t i = 0; i < awake->count; i++) {
        system->bodies.items[awake->items[i]].has_parked_constraints = false;
    }
    system->has_parked_constraints = false;
    return true;
}

typedef struct tracking {
    rigid_system *rigid;
    bool *any_is_ready; ///< For each task.
} tracking;

static void track_some_motions(void *context, uint32_t task)
{
    const tracking *job = context;
    rigid_system *rigid = job->rigid;
    const index_array *awake = &rigid->base.awake;
    const float per_square_metre = 1 / (rigid->metre * rigid->metre);
    const float per_second = (float)(1 / rigid->base.dt_s);
    bool any_is_ready = false;
    const uint32_t end = task_end(task, awake->count, BODIES_PER_TASK);
    for (uint32_t i = task * BODIES_PER_TASK; i < end; i++) {
        const uint32_t slot = awake->items[i];
        const rigid_body *body = &rigid->bodies.items[slot];
        // A body that is being pushed out of another, or back to its joint, moves with no velocity.
        const float pushed = max_float(body->travel - body->reach, 0) * per_second;
        const float motion =
            (v3_length_squared(body->velocity) + pushed * pushed) * per_square_metre +
            v3_length_squared(body->angular_velocity);
        any_is_ready |= track_motion(&rigid->base, slot, motion, body_is_held(rigid, slot));
    }
    job->any_is_ready[task] = any_is_ready;
}

// Returns false if scratch memory ran out.
static bool track_motions(rigid_system *rigid, orr_workspace *workspace, bool *any_is_ready)
{
    const uint32_t tasks = tasks_for(awake_list(&rigid->base)->count, BODIES_PER_TASK);
    tracking job = {rigid, scratch_take(&workspace->scratch, bool, tasks)};
    if (!job.any_is_ready) {
        return false;
    }
    workspace_run(workspace, track_some_motions, &job, tasks);
    for (uint32_t task = 0; task < tasks; task++) {
        *any_is_ready |= job.any_is_ready[task];
    }
    return true;
}

static bool will_sleep(void *found, uint32_t body)
{
    return islands_will_sleep(found, body);
}

static void unwatch_sleepers(rigid_system *rigid)
{
    const body_record *bodies = rigid->base.bodies.items;
    for (uint32_t i = rigid->apart.count; i-- > 0;) {
        const apart_pair *watched = &rigid->apart.items[i];
        if (!bodies[watched->bodies[0]].awake && !bodies[watched->bodies[1]].awake) {
            pair_unwatch(rigid, watched->pair);
        }
    }
}

bool put_islands_to_sleep(rigid_system *rigid, orr_workspace *workspace)
{
    bool any_is_ready = false;
    if (!track_motions(rigid, workspace, &any_is_ready)) {
        return false;
    }
    if (!sleep_check_is_due(&rigid->base, any_is_ready)) {
        return true;
    }
    islands found;
    if (!islands_start(&found, &rigid->base, &workspace->scratch)) {
        return false;
    }
    graph_cursor cursor = graph_walk(&rigid->contacts);
    for (const float *lane; (lane = graph_next(&cursor));) {
        const constraint_head head = lane_head(lane);
        islands_link(&found, head.bodies[0], head.bodies[1]);
    }
    if (!islands_any_will_sleep(&found)) {
        return true;
    }
    if (!graph_reserve_parking(&rigid->contacts, will_sleep, &found) ||
        !graph_reserve_parking(&rigid->joints, will_sleep, &found) ||
        !islands_put_to_sleep(&found)) {
        return false;
    }
    graph_park_sleepers(&rigid->contacts);
    graph_park_sleepers(&rigid->joints);
    unwatch_sleepers(rigid);
    return true;
}
