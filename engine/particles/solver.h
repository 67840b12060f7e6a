// The solver's working data for one slice of a step, all of it in scratch memory.
#ifndef ORRERY_PARTICLES_SOLVER_H
#define ORRERY_PARTICLES_SOLVER_H

#include "particles/kernels.h"
#include "particles/particles.h"

/// What changes a point's step from one substep to the next.
typedef struct drive_row {
    vec3 kick;
    float retained;
} drive_row;

typedef struct contact_row {
    uint32_t points[2];
    vec3 normal;
    float gap;  ///< With the overlap that is still allowed at the end of the slice.
    float room; ///< How much more is allowed at the start.
    float static_friction, dynamic_friction;
    float shares[2]; ///< Of a correction, by inverse mass.
    vec3 correction; ///< In this substep.
    bool is_stuck;
    vec3 stuck_at; ///< Of the second point against the first.
} contact_row;

/// Batches of one colour, for one thread.
typedef struct strand_task {
    uint32_t first_batch, end_batch;
    void *work;
} strand_task;

typedef struct strand_colour {
    uint32_t first_task, task_count;
} strand_colour;

typedef struct particle_solver {
    particle_system *particles;
    orr_workspace *workspace;
    float dt_s, h;
    uint32_t substeps;

    /// Row 0 is still. Then come the awake bodies by rank, a still row for each batch of strands to
    /// write to, and one for each end of a link or side of a contact that a kinematic body carries.
    point_row *points;
    drive_row *drives;
    uint32_t point_count;
    vec3 *expected; ///< By rank: the travel for which contacts were found.

    contact_row *contacts;
    float *pushed; ///< By contact: its corrections along the normal. Null if no body reports them.
    strand_pass pass;
    strand_task *tasks;
    uint32_t task_count, first_task;
    strand_colour *colours; ///< In the order of solving.
    uint32_t colour_count;
} particle_solver;

/// Fills in the rows, and resolves the bounces. Returns false, having moved nothing, if memory ran
/// out.
bool prepare_solver(particle_solver *work);

void run_substeps(particle_solver *work);

/// Sets the drives of the particles on springs for the next substep.
void drive_by_springs(const particle_solver *work, uint32_t substeps_done);
void end_particle_springs(const particle_solver *work);

/// `decay` is the body's damping times the length of a substep.
static inline drive_row damped_drive(vec3 kick, float decay)
{
    // Series for exp(-decay), and for the share of a steady push that outlasts it.
    const float growth = 1 + decay * (0.5F + decay / 6);
    const float retained = 1 / (1 + decay * growth);
    return (drive_row){v3_scale(kick, growth * retained), retained};
}

/// Of the second point against the first in this slice, once they have made their steps.
static inline vec3 contact_motion(const contact_row *row, const point_row *points)
{
    const point_row *a = &points[row->points[0]];
    const point_row *b = &points[row->points[1]];
    return v3_add(v3_sub(b->moved, a->moved), v3_sub(b->step, a->step));
}

/// The gap that the contact then has, beyond what is allowed.
static inline float contact_gap(const contact_row *row, const point_row *points, float share_left)
{
    return row->gap + row->room * share_left + v3_dot(row->normal, contact_motion(row, points));
}

static inline vec3 across_normal(const contact_row *row, vec3 motion)
{
    return v3_sub_scaled(motion, row->normal, v3_dot(motion, row->normal));
}

/// What is left after `dt_s` of an overlap or a link's excess, which is undone gently.
static inline float error_left(const particle_solver *work, float error, float time_constant_s)
{
    const float metre = work->particles->metre;
    const float speed =
        clamp_float(fabsf(error) / (work->dt_s + time_constant_s), 0.001F * metre, 5 * metre);
    return sign_float(error) * max_float(fabsf(error) - speed * work->dt_s, 0);
}

/// Slow enough that a long rope, all of whose links reel in at once, does not fling its end.
#define REELING_S 0.2F

#endif
