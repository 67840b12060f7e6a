// The substeps of a slice. Each lets the points fly, and then corrects their steps once for every
// strand and contact: many small steps do more than many passes (Macklin and others, 2019). Nothing
// is warm started, which is what limits a soft solver's stiffness.
#include "particles/solver.h"

enum {
    POINTS_PER_TASK = 4096
};

typedef struct flight {
    const particle_solver *work;
    float longest_step;
    float completed; ///< 1 if there is a step to complete, and 0 before the first.
} flight;

static void fly(void *context, uint32_t task)
{
    const flight job = *(const flight *)context;
    const drive_row *drives = job.work->drives;
    point_row *points = job.work->points;
    const uint32_t end = task_end(task, job.work->point_count, POINTS_PER_TASK);
    for (uint32_t i = task * POINTS_PER_TASK; i < end; i++) {
        point_row *point = &points[i];
        vec3 step = v3_add_scaled(drives[i].kick, point->step, drives[i].retained);
        if (v3_length_squared(step) > job.longest_step * job.longest_step) {
            step = v3_scale(step, job.longest_step / v3_length(step));
        }
        point->moved = v3_add_scaled(point->moved, point->step, job.completed);
        point->step = step;
        point->load = 0;
    }
}

static void run_strand_task(void *context, uint32_t index)
{
    const particle_solver *work = context;
    const strand_task *task = &work->tasks[work->first_task + index];
    const particle_kernels *kernels = particle_kernels_for(work->workspace->simd);
    for (uint32_t i = task->first_batch; i < task->end_batch; i++) {
        kernels->solve_strands(&work->pass, &work->particles->strands.batches.items[i], task->work);
    }
}

static void solve_colour(particle_solver *work, uint32_t colour)
{
    work->first_task = work->colours[colour].first_task;
    workspace_run(work->workspace, run_strand_task, work, work->colours[colour].task_count);
}

// Three or more corrections that always come in one order can feed a vibration. There and back they
// cannot, and the way back need not repeat the first or the last.
static void solve_strands(particle_solver *work)
{
    for (uint32_t colour = 0; colour < work->colour_count; colour++) {
        solve_colour(work, colour);
    }
    for (uint32_t colour = work->colour_count; colour > 2; colour--) {
        solve_colour(work, colour - 2);
    }
}

typedef enum visit {
    FIRST_VISIT,  ///< Its load may not have reached it yet, so it does not lose its grip.
    SECOND_VISIT, ///< Revises what the first did, as a whole.
    ONLY_VISIT,
} visit;

// Static friction also takes back what other contacts have made this one slip, or a heap would
// creep.
MATH_INLINE void solve_contact(contact_row *row, point_row *points, float share_left, visit which)
{
    const vec3 before = which == SECOND_VISIT ? row->correction : V3_ZERO;
    const float depth = v3_dot(before, row->normal) - contact_gap(row, points, share_left);
    point_row *a = &points[row->points[0]];
    point_row *b = &points[row->points[1]];
    row->correction = V3_ZERO;
    if (depth > 0) {
        row->stuck_at = row->is_stuck ? row->stuck_at : v3_sub(b->moved, a->moved);
        const vec3 slip =
            across_normal(row, v3_sub(v3_sub(contact_motion(row, points), before), row->stuck_at));
        const float distance = v3_length(slip);
        const bool holds = distance <= row->static_friction * depth;
        row->is_stuck = which == FIRST_VISIT ? row->is_stuck : holds;
        const float stopped = holds ? 1 : min_float(row->dynamic_friction * depth / distance, 1);
        row->correction = v3_sub_scaled(v3_scale(row->normal, depth), slip, stopped);
        a->load = depth;
        b->load = depth;
    } else {
        row->is_stuck &= which == FIRST_VISIT;
        if (v3_length_squared(before) == 0) {
            return;
        }
    }
    const vec3 change = v3_sub(row->correction, before);
    a->step = v3_sub_scaled(a->step, change, row->shares[0]);
    b->step = v3_add_scaled(b->step, change, row->shares[1]);
}

// Pairs go there and back, as colours do.
static void solve_contacts(const particle_solver *work)
{
    const uint32_t pair_count = work->particles->pair_count;
    const float share_left = work->pass.share_left;
    for (uint32_t i = pair_count; i-- > 0;) {
        solve_contact(&work->contacts[i], work->points, share_left, FIRST_VISIT);
    }
    for (uint32_t i = 0; i < work->particles->contacts.count; i++) {
        solve_contact(&work->contacts[i], work->points, share_left,
                      i < pair_count ? SECOND_VISIT : ONLY_VISIT);
    }
}

void run_substeps(particle_solver *work)
{
    work->pass.longest_step = (float)work->particles->base.settings.max_speed * work->h;
    flight job = {work, work->pass.longest_step, 0};
    for (uint32_t left = work->substeps; left-- > 0;) {
        drive_by_springs(work, work->substeps - 1 - left);
        workspace_run(work->workspace, fly, &job, tasks_for(work->point_count, POINTS_PER_TASK));
        job.completed = 1;
        work->pass.share_left = (float)left / (float)work->substeps;
        solve_strands(work);
        solve_contacts(work);
        for (uint32_t i = 0; work->pushed && i < work->particles->contacts.count; i++) {
            work->pushed[i] += v3_dot(work->contacts[i].correction, work->contacts[i].normal);
        }
    }
}
