// Handing the solver's points to the springs, and their pull back to the points.
#include "particles/solver.h"

static void read_motions(const particle_solver *work, uint32_t substeps_done)
{
    const force_sample *forces = &work->particles->forces;
    const float elapsed_s = (float)substeps_done * work->h;
    for (uint32_t i = 1; i <= forces->tie_count; i++) {
        spring_tie *tie = &forces->ties[i];
        const point_row *point = &work->points[tie->rank];
        if (point->inverse_mass > 0) {
            tie->velocity.linear = v3_scale(point->step, 1 / work->h);
            const vec3 moved = v3_sub(point->moved, tie->shift);
            tie->moved.linear = substeps_done ? v3_add(moved, point->step) : moved;
        } else {
            tie->moved = (motion_pair){v3_scale(tie->velocity.linear, elapsed_s),
                                       v3_scale(tie->velocity.angular, elapsed_s)};
        }
    }
}

void drive_by_springs(const particle_solver *work, uint32_t substeps_done)
{
    const particle_system *particles = work->particles;
    const force_sample *forces = &particles->forces;
    read_motions(work, substeps_done);
    pull_springs(forces);
    for (uint32_t i = 1; i <= forces->tie_count; i++) {
        const spring_tie *tie = &forces->ties[i];
        const uint32_t slot = particles->base.awake.items[tie->rank - 1];
        const particle_body *body = &particles->bodies.items[slot];
        if (body->inverse_mass > 0) {
            const vec3 kick =
                v3_add_scaled(tie->kick.linear, particle_acceleration(particles, slot), work->h);
            work->drives[tie->rank] =
                damped_drive(v3_scale(kick, work->h), body->damping * work->h);
        }
    }
}

void end_particle_springs(const particle_solver *work)
{
    read_motions(work, work->substeps);
    end_springs(&work->particles->forces);
}
