// Taking the bodies through one slice of a step, from each event to the next.
#include "planar/slice.h"

#include "core/sleep.h"

// Springs are worked out again this often, or more often if they are stiff.
static const double longest_spring_substep_s = 1.0 / 240;

static void start_flights(slice *work)
{
    for (uint32_t i = 0; i < work->movers.count; i++) {
        const uint32_t body = work->movers.items[i];
        work->bodies[body].flight.until_s = is_movable(&work->bodies[body]) ? 0 : work->end_s;
        box_body(work->planar, body, work->end_s, 0);
    }
    (void)settle_trees(work->planar, work->arena);
    find_crowds(work);
    for (uint32_t i = 0; i < work->movers.count && !work->arena->exhausted; i++) {
        const uint32_t body = work->movers.items[i];
        if (work->bodies[body].inverse_mass == 0) {
            foresee_impacts(work, body);
        } else if (work->bodies[body].flight.plans == 0) {
            enlist(work, body);
            plan_cluster(work, NULL);
        }
    }
}

static void follow_events(slice *work)
{
    for (event next; !work->arena->exhausted && take_event(work, &next);) {
        work->now_s = next.time_s;
        while (work->springs_end_s <= work->now_s) {
            pull_on_springs(work);
        }
        enlist(work, next.bodies[0]);
        enlist(work, next.bodies[1]);
        plan_cluster(work, &next);
    }
}

// Returns false if a body is no longer finite.
static bool end_flights(slice *work)
{
    work->now_s = work->arena->exhausted ? work->now_s : work->end_s;
    for (uint32_t i = 0; i < work->movers.count; i++) {
        enlist(work, work->movers.items[i]);
        disband_cluster(work);
    }
    for (uint32_t i = 0; i < work->movers.count; i++) {
        bring_to_present(work, work->movers.items[i]);
        work->bodies[work->movers.items[i]].flight.is_frozen = false;
    }
    part_misplaced_bodies(work);
    bool is_finite = true;
    for (uint32_t i = 0; i < work->movers.count; i++) {
        planar_body *body = &work->bodies[work->movers.items[i]];
        body->flight = no_flight();
        // Landing on its bonds may have taken it past the limits that its flight kept to.
        if (body->inverse_mass > 0) {
            (void)limit_speed(work, &body->velocity);
        }
        is_finite &= d3_is_finite(body->velocity) &&
                     d3_is_finite(d2_lift(d2_add(body->pose.position, body->pose.turn)));
        // A body at rest has the box that it would be restored with.
        if (is_finite) {
            box_body(work->planar, work->movers.items[i], 0, 0);
        }
    }
    return is_finite;
}

static bool start_slice(slice *work, double dt_s)
{
    orr_system *system = &work->planar->base;
    const index_array *awake = awake_list(system);
    const size_t most = system->body_slots.used;
    work->movers.items = scratch_take(work->arena, uint32_t, most);
    work->cluster.members.items = scratch_take(work->arena, member, most);
    const int substeps = (int)ceil(dt_s / longest_spring_substep_s * (1 - 1e-6));
    if (work->arena->exhausted ||
        !sample_forces(system, work->arena, dt_s, substeps, &work->forces)) {
        return false;
    }
    for (uint32_t i = 0; i < awake->count; i++) {
        work->movers.items[work->movers.count++] = awake->items[i];
        work->bodies[awake->items[i]].moved = D3_ZERO;
    }
    return true;
}

orr_status advance_slice(planar_system *planar, scratch *arena, double dt_s)
{
    slice work = {.planar = planar,
                  .bodies = planar->bodies.items,
                  .arena = arena,
                  .end_s = dt_s,
                  .cluster.end_s = dt_s};
    if (!start_slice(&work, dt_s)) {
        return ORR_OUT_OF_MEMORY;
    }
    pull_on_springs(&work);
    start_flights(&work);
    follow_events(&work);
    if (!end_flights(&work)) {
        return ORR_NOT_FINITE;
    }
    return arena->exhausted ? ORR_OUT_OF_MEMORY : ORR_OK;
}
