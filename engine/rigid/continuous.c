// Continuous collision: stopping a body that the step would carry through something.
//
// It goes in rounds. All the sweeps of one see the same motions, whatever their order. Then those
// motions are cut, and a body whose way has changed is swept again, since others counted on it.
#include "rigid/continuous.h"

#include "rigid/body_sweep.h"
#include "rigid/pairs.h"

enum {
    SWEEPS_PER_TASK = 32,
    // Each settles one more body of a row that is driven against a wall.
    MAX_ROUNDS = 32,
    // Bodies that spin while deep in each other stall their searches, which costs the most, and
    // never settle. After this many stalls, and one for each fast body, the rounds are cut short.
    SPARE_STALLS = 64,
};

// Of a body's thickness: well under the least depth that a sweep stops at.
static const float same_way_share = 1e-3F;

// What a round has done to a body.
typedef enum change {
    UNCHANGED,
    WAITING,  ///< The body that it would meet has changed.
    STOPPED,  ///< By what stands still.
    REROUTED, ///< By an awake body.
} change;

typedef struct sweep_job {
    sweep_scene scene;
    scratch *arena;
    keyed_list due; ///< Ranks, each keyed by its `change` in the round before.
    bool is_last_round;
    uint32_t stalls;
    body_sweep *results;
    uint8_t *changes; ///< By rank.
    keyed_list changed;
} sweep_job;

// A kinematic body goes its own way, so the awake bodies around it are swept in its place.
static void list_due(sweep_job *job, const keyed_list *fast)
{
    const rigid_system *rigid = job->scene.rigid;
    for (uint32_t i = 0; i < fast->count; i++) {
        const uint32_t slot = job->scene.work->slots[fast->items[i].value];
        if (body_is_dynamic(&rigid->base, slot)) {
            keyed_push(&job->due, job->arena, UNCHANGED, fast->items[i].value);
            continue;
        }
        edge_cursor edges = walk_edges(rigid, slot);
        for (uint32_t edge; (edge = take_edge(&edges));) {
            const uint32_t rank = rigid->base.bodies.items[body_across(rigid, edge)].rank;
            if (rank) {
                keyed_push(&job->due, job->arena, WAITING, rank);
            }
        }
    }
}

// Visits the shapes that may have left their fat boxes. Returns how many there are.
static uint32_t plant_strays(sweep_job *job, tree *strays)
{
    const rigid_system *rigid = job->scene.rigid;
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->due.count; i++) {
        const uint32_t rank = job->due.items[i].value;
        const uint32_t slot = job->scene.work->slots[rank];
        if (rigid->bodies.items[slot].travel <= rigid->bodies.items[slot].slack) {
            continue;
        }
        for (uint32_t at = rigid->frames.items[slot].first_shape; at; count++) {
            const rigid_shape *shape = &rigid->shapes.items[at];
            if (strays) {
                const route way = route_of(&job->scene, rank);
                const aabb box = box_of_route(rigid, shape, &way);
                if (aabb_room_within(*fat_box(rigid, shape), box) < 0) {
                    tree_add(strays, box, at);
                }
            }
            at = shape->next_in_body;
        }
    }
    return count;
}

// Two bodies that have both left their fat boxes would not find each other in the system's trees.
static bool find_strays(sweep_job *job)
{
    tree *strays = &job->scene.strays;
    const uint32_t most = plant_strays(job, NULL);
    return most == 0 || (tree_in_scratch(strays, job->arena, most) && plant_strays(job, strays) &&
                         tree_settle(strays, job->arena));
}

static void sweep_some(void *context, uint32_t task)
{
    const sweep_job *job = context;
    for (uint32_t i = task * SWEEPS_PER_TASK; i < task_end(task, job->due.count, SWEEPS_PER_TASK);
         i++) {
        const keyed each = job->due.items[i];
        job->results[i] =
            sweep_body(&job->scene, each.value, each.key == UNCHANGED || each.key == REROUTED,
                       !job->is_last_round);
    }
}

static void note_change(sweep_job *job, uint32_t rank, change what)
{
    if (job->changes[rank] == UNCHANGED) {
        keyed_push(&job->changed, job->arena, 0, rank);
    }
    job->changes[rank] = (uint8_t)(what > job->changes[rank] ? what : job->changes[rank]);
}

static void reroute(sweep_job *job, uint32_t rank, const motion_row *moved)
{
    const solver *work = job->scene.work;
    rigid_body *body = &work->bodies[work->slots[rank]];
    work->moved[rank] = *moved;
    body->travel = max_float(body->travel, v3_length(moved->linear) +
                                               v3_length(moved->angular) * body->turning_radius);
    job->scene.detours[rank] = (detour){.is_rerouted = true};
    note_change(job, rank, REROUTED);
}

// From `time` on, a body keeps its place against a kinematic one. Its velocity turns with it, or a
// paddle would never fling what it has caught.
static void carry(sweep_job *job, const uint32_t ranks[2], const route ways[2], float time)
{
    const solver *work = job->scene.work;
    motion_row moved = route_at(&ways[0], time);
    const motion_row so_far = route_at(&ways[1], time);
    const pose within =
        pose_within(displaced(ways[1].start, &so_far), displaced(ways[0].start, &moved));
    moved.linear = v3_sub(pose_apply(displaced(ways[1].start, &ways[1].whole), within.position),
                          ways[0].start.position);
    const vec3 turn = v3_sub(ways[1].whole.angular, so_far.angular);
    vec3 *velocity = &work->velocity[ranks[0]].linear;
    *velocity = quat_rotate(quat_from_turn(turn), *velocity);
    moved.angular = v3_add(moved.angular, turn);
    reroute(job, ranks[0], &moved);
    job->scene.detours[ranks[0]].carrier = work->slots[ranks[1]];
}

// What two motions have in common: the shortest that lies between them, if they go the same way.
static vec3 common_travel(vec3 a, vec3 b)
{
    const vec3 apart = v3_sub(b, a);
    if (v3_dot(a, b) <= 0) {
        return V3_ZERO;
    }
    const float share = -v3_dot(a, apart) / (v3_length_squared(apart) + FLT_MIN);
    return v3_add_scaled(a, apart, clamp_float(share, 0, 1));
}

// The slower of two mostly keeps its way, and then those behind it need no new sweep.
static bool is_another_way(const rigid_body *body, const route *way, const motion_row *moved)
{
    return way->bend > 0 ||
           v3_length(v3_sub(moved->linear, way->whole.linear)) +
                   v3_length(v3_sub(moved->angular, way->whole.angular)) * body->turning_radius >
               same_way_share * body->thickness;
}

// Two bodies stop against each other, and go on together: so a crowd that flies as one is not torn
// apart, and neither is pushed any farther than it would have gone.
static void hold_apart(sweep_job *job, const uint32_t ranks[2], float time)
{
    const solver *work = job->scene.work;
    const route ways[2] = {route_of(&job->scene, ranks[0]), route_of(&job->scene, ranks[1])};
    if (work->bodies[work->slots[ranks[1]]].inverse_mass == 0) {
        carry(job, ranks, ways, time);
        return;
    }
    motion_row moved[2] = {route_at(&ways[0], time), route_at(&ways[1], time)};
    const vec3 common = common_travel(v3_sub(ways[0].whole.linear, moved[0].linear),
                                      v3_sub(ways[1].whole.linear, moved[1].linear));
    for (int i = 0; i < 2; i++) {
        moved[i].linear = v3_add(moved[i].linear, common);
        if (is_another_way(&work->bodies[work->slots[ranks[i]]], &ways[i], &moved[i])) {
            reroute(job, ranks[i], &moved[i]);
        }
    }
}

static uint64_t key_of_meeting(float time, uint32_t slot)
{
    return (uint64_t)(time * (float)(1U << 31)) << 32 | slot;
}

// Earliest first. A meeting is void if either body's way has changed since it was found.
static void settle_meetings(sweep_job *job, keyed_list meetings)
{
    const body_record *records = job->scene.rigid->base.bodies.items;
    keyed_sort(meetings.items, meetings.count);
    for (uint32_t i = 0; i < meetings.count; i++) {
        const body_sweep *found = &job->results[meetings.items[i].value];
        const uint32_t ranks[2] = {job->due.items[meetings.items[i].value].value,
                                   records[found->met].rank};
        if (job->changes[ranks[0]] < STOPPED && job->changes[ranks[1]] < STOPPED) {
            hold_apart(job, ranks, found->time);
        }
        if (job->changes[ranks[1]] >= STOPPED) {
            note_change(job, ranks[0], WAITING);
        }
    }
}

static bool start_changes(sweep_job *job)
{
    if (!job->changes) {
        const uint32_t end = job->scene.rigid->base.awake.count + 1;
        job->changes = scratch_take_zeroed(job->arena, uint8_t, end);
        job->scene.detours = scratch_take_zeroed(job->arena, detour, end);
    }
    return !job->arena->exhausted;
}

// Leaves in `due` the bodies that need another sweep.
static void take_results(sweep_job *job)
{
    const solver *work = job->scene.work;
    keyed_list meetings = {0};
    for (uint32_t i = 0; i < job->due.count; i++) {
        const body_sweep *found = &job->results[i];
        const uint32_t rank = job->due.items[i].value;
        job->stalls += found->stalls;
        if (found->is_stopped) {
            work->moved[rank] = found->stopped;
            if (found->has_company && start_changes(job)) {
                job->scene.detours[rank].is_rerouted |= found->is_stopped_early;
                note_change(job, rank, STOPPED);
            }
        } else if (found->met && start_changes(job)) {
            keyed_push(&meetings, job->arena, key_of_meeting(found->time, work->slots[rank]), i);
        }
    }
    settle_meetings(job, meetings);
    job->due = job->changed;
    job->changed = (keyed_list){0};
    for (uint32_t i = 0; i < job->due.count; i++) {
        job->due.items[i].key = job->changes[job->due.items[i].value];
        job->changes[job->due.items[i].value] = UNCHANGED;
    }
}

bool sweep_fast_bodies(const rigid_system *rigid, orr_workspace *workspace, const solver *work,
                       const impact_stage *stage, const keyed_list *fast)
{
    sweep_job job = {.scene = {.rigid = rigid, .work = work, .stage = stage},
                     .arena = &workspace->scratch};
    list_due(&job, fast);
    if (!find_strays(&job)) {
        return false;
    }
    for (int round = 1; !job.is_last_round && job.due.count > 0; round++) {
        job.is_last_round = round == MAX_ROUNDS || job.stalls > SPARE_STALLS + fast->count;
        job.results = scratch_take(job.arena, body_sweep, job.due.count);
        if (job.arena->exhausted) {
            return false;
        }
        workspace_run(workspace, sweep_some, &job, tasks_for(job.due.count, SWEEPS_PER_TASK));
        take_results(&job);
    }
    return !job.arena->exhausted;
}
