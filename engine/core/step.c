// The stages of a step, kept in order, and the hits that a caller may read or add between them.
#include "core/checks.h"
#include "core/sleep.h"
#include "core/surface.h"
#include "core/workspace.h"

typedef orr_status stage_fn(orr_system *system, orr_workspace *workspace);

static orr_status refuse_as_broken(checker *check)
{
    return refuse(check, ORR_NOT_FINITE, NULL, "the simulation broke down: a body is not finite");
}

orr_status orr_system_start_frame(orr_system *system, double dt_s)
{
    checker check = check_between_steps(system);
    check_positive(&check, "dt_s", dt_s, 1e-6, 1);
    if (system->broken) {
        refuse_as_broken(&check);
    }
    if (check.status != ORR_OK) {
        return check.status;
    }
    system->dt_s = dt_s;
    system->body_events.count = 0;
    system->events.list.count = 0;
    system->events.notes.count = 0;
    system->events.lost_a_note = false;
    if (!end_void_touches(system) || !note_starts(system) || !start_moves(system)) {
        return refuse_for_memory(&check);
    }
    system->impact_impulses = 0;
    system->impact_truncations = 0;
    system->fallbacks = (fallback_counts){0};
    system->stage = APPLYING_FORCES;
    apply_forces(system);
    system->stage = FRAME_STARTED;
    return ORR_OK;
}

static orr_status run_stage(orr_system *system, orr_workspace *workspace, stage_fn *stage,
                            step_stage before, step_stage after)
{
    checker check = checker_for(&system->error);
    if (system->stage != before) {
        return refuse(&check, ORR_WRONG_STAGE, NULL,
                      "the stages run in order: start frame, generate hits, advance, finish");
    }
    orr_status status = ORR_OK;
    if (!orr_system_is_idle(system)) {
        scratch_reset(&workspace->scratch);
        status = stage(system, workspace);
    }
    system->stage = status == ORR_OK ? after : BETWEEN_STEPS;
    if (system->stage == BETWEEN_STEPS) {
        (void)awake_list(system);
    }
    if (status == ORR_NOT_FINITE) {
        system->broken = true;
        return refuse_as_broken(&check);
    }
    return status == ORR_OK ? ORR_OK : refuse_for_memory(&check);
}

orr_status orr_system_generate_hits(orr_system *system, orr_workspace *workspace)
{
    return run_stage(system, workspace, system->ops->generate_hits, FRAME_STARTED, HITS_GENERATED);
}

static orr_status advance(orr_system *system, orr_workspace *workspace)
{
    const orr_status status = system->ops->advance(system, workspace);
    if (status == ORR_OK) {
        finish_moves(system);
    }
    system->queries.is_current = false;
    return status;
}

orr_status orr_system_advance(orr_system *system, orr_workspace *workspace)
{
    return run_stage(system, workspace, advance, HITS_GENERATED, ADVANCED);
}

// Bodies that leave the bounds end their touches in the same step.
static orr_status finish(orr_system *system, orr_workspace *workspace)
{
    if (!review_touches(system, &workspace->scratch)) {
        return ORR_OUT_OF_MEMORY;
    }
    const orr_status status = system->ops->finish(system, workspace);
    return status != ORR_OK || end_void_touches(system) ? status : ORR_OUT_OF_MEMORY;
}

orr_status orr_system_finish(orr_system *system, orr_workspace *workspace)
{
    return run_stage(system, workspace, finish, ADVANCED, BETWEEN_STEPS);
}

orr_status orr_system_update(orr_system *system, orr_workspace *workspace, double dt_s)
{
    orr_status status = orr_system_start_frame(system, dt_s);
    if (status == ORR_OK) {
        status = orr_system_generate_hits(system, workspace);
    }
    if (status == ORR_OK) {
        status = orr_system_advance(system, workspace);
    }
    return status == ORR_OK ? orr_system_finish(system, workspace) : status;
}

size_t orr_system_hits(const orr_system *system, orr_hit *hits, size_t capacity)
{
    return system->ops->list_hits(system, hits, capacity);
}

orr_status orr_system_add_hit(orr_system *system, const orr_hit *hit)
{
    checker check = checker_for(&system->error);
    if (system->stage != HITS_GENERATED) {
        return refuse(&check, ORR_WRONG_STAGE, NULL, "add hits between generate hits and advance");
    }
    const uint32_t a = check_body(&check, system, "a", hit->a);
    const uint32_t b = hit->b.value ? check_body(&check, system, "b", hit->b) : WORLD_BODY;
    if (a == b || (!body_is_dynamic(system, a) && !body_is_dynamic(system, b))) {
        refuse(&check, ORR_INVALID, "b", "a hit needs two bodies, at least one of them dynamic");
    }
    const double farthest = greatest_distance(system);
    check_within_bounds(&check, system, "location", hit->location);
    check_vector(&check, "normal", hit->normal);
    check_in_plane(&check, system, "normal", hit->normal);
    check_positive(&check, "normal", d3_length(hit->normal), 1e-100, 1e100);
    check_range(&check, "depth", hit->depth, -farthest, farthest);
    check_range(&check, "restitution", hit->restitution, 0, 1);
    check_range(&check, "static_friction", hit->static_friction, 0, MAX_FRICTION);
    check_range(&check, "dynamic_friction", hit->dynamic_friction, 0, MAX_FRICTION);
    if (check.status != ORR_OK) {
        return check.status;
    }
    orr_hit own = *hit;
    own.normal = d3_normalise(hit->normal);
    if (!system->ops->add_hit(system, a, b, &own)) {
        return refuse_for_memory(&check);
    }
    wake_island(system, a);
    wake_island(system, b);
    return ORR_OK;
}
