// Moving the bodies through one slice of a step.
#include "core/sleep.h"
#include "particles/bodies.h"
#include "particles/links.h"
#include "particles/solver.h"
#include "particles/stages.h"

// Substeps keep this length whatever the tick rate. Where a load passes from one strand or contact
// to the next, it gives by its ratio of masses times gravity over the square of this: 0.04 mm.
static const float substep_rate_hz = 480;

// A speed that decays would otherwise end as a subnormal number, which is slow to work with.
static const float least_speed_m_s = 1e-9F;

static bool is_finite(const particle_solver *work)
{
    float sum = 0;
    for (uint32_t i = 0; i < work->point_count; i++) {
        sum += 0 * v3_length_squared(v3_add(work->points[i].moved, work->points[i].step));
    }
    return sum == 0;
}

static vec3 final_velocity(const particle_solver *work, uint32_t slot, const point_row *point)
{
    const particle_system *particles = work->particles;
    const bool is_taut = is_held_taut(&particles->forces, particles->base.bodies.items[slot].rank);
    const vec3 velocity =
        v3_add_scaled(v3_scale(point->step, 1 / work->h), free_acceleration(particles, slot),
                      is_taut ? 0 : work->h / 2);
    const float speed = v3_length(velocity);
    const float limit = (float)particles->base.settings.max_speed;
    if (speed < least_speed_m_s * particles->metre) {
        return V3_ZERO;
    }
    return v3_add(speed > limit ? v3_scale(velocity, limit / speed) : velocity, V3_ZERO);
}

// Returns whether an obstacle stopped it short.
static bool move_particle(const particle_solver *work, uint32_t slot, uint32_t rank)
{
    particle_system *particles = work->particles;
    particle_body *body = &particles->bodies.items[slot];
    const point_row *point = &work->points[rank];
    const vec3 wanted = v3_add(point->moved, point->step);
    const float margin = OBSTACLE_MARGIN_M * particles->metre;
    const bool has_strayed =
        body->radius > 0 &&
        v3_length_squared(v3_sub(wanted, work->expected[rank])) > margin * margin;
    const vec3 travel = has_strayed ? sweep_particle(particles, slot, wanted, work->dt_s) : wanted;
    body->position = d3_add(body->position, d3_widen(travel));
    body->is_pressed = point->load > 0;
    body->squeeze = 0;
    body->velocity = final_velocity(work, slot, point);
    return has_strayed && v3_length_squared(v3_sub(travel, wanted)) > 0;
}

static void move_kinematic_body(const particle_solver *work, uint32_t slot)
{
    particle_body *body = &work->particles->bodies.items[slot];
    body->position = d3_add_scaled(body->position, d3_widen(body->velocity), work->dt_s);
    if (v3_length_squared(body->angular_velocity) > 0) {
        const quat turn = quat_from_turn(v3_scale(body->angular_velocity, work->dt_s));
        body->rotation = quat_normalise(quat_mul(turn, body->rotation));
    }
    refit_shapes(work->particles, slot, 0);
}

static void reel_links(const particle_solver *work)
{
    particle_system *particles = work->particles;
    const uint32_t count = particles->may_be_reeling ? particles->strands.knots.count : 0;
    particles->may_be_reeling = false;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t joint = particles->strands.knots.items[i].joint;
        particle_link *link = &particles->links.items[joint];
        if (link->is_about_to_hit) {
            link->is_about_to_hit = false;
            measure_link(particles, joint);
        } else if (link->excess != 0) {
            link->excess = error_left(work, link->excess, REELING_S) + 0;
            particles->may_be_reeling = true;
        }
    }
}

// Also brings each contact's gap up to date, for callers who list the hits after the step.
static void record_squeezes(const particle_solver *work)
{
    particle_system *particles = work->particles;
    for (uint32_t i = 0; i < particles->contacts.count; i++) {
        particle_contact *contact = &particles->contacts.items[i];
        const float gap = contact_gap(&work->contacts[i], work->points, 0);
        contact->gap += gap - work->contacts[i].gap;
        for (int side = 0; side < 2 && gap < 0; side++) {
            particle_body *body = &particles->bodies.items[contact->bodies[side]];
            body->squeeze = body->inverse_mass > 0 ? max_float(body->squeeze, -gap) : 0;
        }
    }
}

static void record_grips(const particle_solver *work)
{
    particle_system *particles = work->particles;
    particles->grips.count = 0;
    for (uint32_t i = 0; i < particles->pair_count; i++) {
        const contact_row *row = &work->contacts[i];
        if (row->is_stuck) {
            const vec3 slip = v3_sub(contact_motion(row, work->points), row->stuck_at);
            particles->grips.items[particles->grips.count++] =
                (grip){pair_key_of(&particles->contacts.items[i]),
                       v3_add(across_normal(row, slip), V3_ZERO)};
        }
    }
}

// Once the bodies have moved and the gaps are up to date.
static void note_touches(const particle_solver *work)
{
    particle_system *particles = work->particles;
    for (uint32_t i = 0; work->pushed && i < particles->contacts.count; i++) {
        const particle_contact *contact = &particles->contacts.items[i];
        const particle_body *a = &particles->bodies.items[contact->bodies[0]];
        const particle_body *b = &particles->bodies.items[contact->bodies[1]];
        if (work->pushed[i] > 0 || contact->gap <= 0) {
            note_particle_contact(particles, contact, b->position,
                                  work->pushed[i] /
                                      ((a->inverse_mass + b->inverse_mass) * work->h));
        }
    }
}

orr_status advance_particles(particle_system *particles, orr_workspace *workspace, float dt_s)
{
    const float substeps = ceilf(dt_s * substep_rate_hz * (1 - 1e-4F));
    particle_solver work = {.particles = particles,
                            .workspace = workspace,
                            .dt_s = dt_s,
                            .h = dt_s / substeps,
                            .substeps = (uint32_t)substeps};
    const index_array *awake = awake_list(&particles->base);
    uint32_t *stopped = scratch_take(&workspace->scratch, uint32_t, awake->count);
    if (particles->base.reporter_count > 0) {
        work.pushed =
            scratch_take_zeroed(&workspace->scratch, float, particles->contacts.count + 1);
    }
    if (workspace->scratch.exhausted || !stopped || !prepare_solver(&work)) {
        return ORR_OUT_OF_MEMORY;
    }
    run_substeps(&work);
    end_particle_springs(&work);
    if (!is_finite(&work)) {
        return ORR_NOT_FINITE;
    }
    uint32_t stopped_count = 0;
    bool any_is_kinematic = false;
    for (uint32_t i = 0; i < awake->count; i++) {
        const uint32_t slot = awake->items[i];
        if (!body_is_dynamic(&particles->base, slot)) {
            any_is_kinematic = true;
        } else if (move_particle(&work, slot, i + 1)) {
            stopped[stopped_count++] = slot;
        }
    }
    for (uint32_t i = 0; any_is_kinematic && i < awake->count; i++) {
        if (!body_is_dynamic(&particles->base, awake->items[i])) {
            move_kinematic_body(&work, awake->items[i]);
        }
    }
    record_squeezes(&work);
    record_grips(&work);
    note_touches(&work);
    reel_links(&work);
    for (uint32_t i = 0; i < stopped_count; i++) {
        measure_links_of(particles, stopped[i]);
    }
    return ORR_OK;
}
