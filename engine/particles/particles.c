// The particle system's step, and its table of operations.
#include "core/sleep.h"
#include "geometry/shared.h"
#include "particles/bodies.h"
#include "particles/links.h"
#include "particles/stages.h"

// A longer step is taken in slices, each with its own contacts, so slow rooms behave as fast ones.
static const double longest_slice_s = 1.0 / 40;

static orr_status generate_hits(orr_system *system, orr_workspace *workspace)
{
    const float slice_s = (float)(system->dt_s / step_slices(system, longest_slice_s));
    return find_contacts(as_particles(system), workspace, slice_s) ? ORR_OK : ORR_OUT_OF_MEMORY;
}

static orr_status advance(orr_system *system, orr_workspace *workspace)
{
    particle_system *particles = as_particles(system);
    const int slices = step_slices(system, longest_slice_s);
    orr_status status = ORR_OK;
    for (int slice = 0; slice < slices && status == ORR_OK; slice++) {
        // An added hit may have woken an island.
        if (slice > 0 || particles->added_hits.count > 0) {
            status = generate_hits(system, workspace);
            scratch_reset(&workspace->scratch);
        }
        if (status == ORR_OK) {
            status = advance_particles(particles, workspace, (float)(system->dt_s / slices));
            particles->forces = (force_sample){0};
            scratch_reset(&workspace->scratch);
        }
    }
    // They are the last of the contacts.
    particles->contacts.count -= particles->contacts.count ? particles->added_hits.count : 0;
    particles->added_hits.count = 0;
    return status;
}

// Removes the bodies that have left the bounds, and tracks the motion of the rest. One pass does
// both, because a large system's bodies do not fit in the cache.
static bool review_bodies(particle_system *particles, bool *any_is_ready)
{
    orr_system *system = &particles->base;
    const aabb bounds = system_bounds(system);
    const index_array *awake = awake_list(system);
    const float per_square_metre = 1 / (particles->metre * particles->metre);
    for (uint32_t i = 0; i < awake->count; i++) {
        const particle_body *body = &particles->bodies.items[awake->items[i]];
        const vec3 at = v3_narrow(body->position);
        const float motion = v3_length_squared(body->velocity) * per_square_metre +
                             v3_length_squared(body->angular_velocity);
        if (aabb_room_within(bounds, (aabb){at, at}) >= 0) {
            *any_is_ready |= track_motion(system, awake->items[i], motion, body->is_pressed);
        } else if (!body_escape(system, awake->items[i])) {
            return false;
        }
    }
    return true;
}

static bool put_islands_to_sleep(particle_system *particles, scratch *arena)
{
    orr_system *system = &particles->base;
    islands found;

    if (!islands_start(&found, system, arena)) {
        return false;
    }
    for (uint32_t i = 0; i < particles->contacts.count; i++) {
        const uint32_t *bodies = particles->contacts.items[i].bodies;
        islands_link(&found, bodies[0], bodies[1]);
    }
    if (!islands_any_will_sleep(&found)) {
        return true;
    }
    tree *sleepers = &particles->trees[SLEEPERS];
    if (!tree_reserve(sleepers, &system->memory, system->awake.count) ||
        !islands_put_to_sleep(&found)) {
        return false;
    }
    for (uint32_t i = 0; i < system->awake.count; i++) {
        const body_record *record = &system->bodies.items[system->awake.items[i]];
        const uint32_t sphere = particles->bodies.items[system->awake.items[i]].first_shape;
        if (!record->awake && sphere && !particles->shapes.items[sphere].leaf) {
            shape_plant(particles, sphere);
        }
        particles->strands.is_stale |= !record->awake && record->first_joint;
    }
    return tree_settle(sleepers, arena);
}

static orr_status finish(orr_system *system, orr_workspace *workspace)
{
    particle_system *particles = as_particles(system);
    bool any_is_ready = false;
    const bool done = review_bodies(particles, &any_is_ready) &&
                      (!sleep_check_is_due(system, any_is_ready) ||
                       put_islands_to_sleep(particles, &workspace->scratch));
    return done ? ORR_OK : ORR_OUT_OF_MEMORY;
}

static uint32_t count_contacts(const orr_system *system)
{
    return (uint32_t)particles_list_hits(system, NULL, 0);
}

static tree *shape_trees(orr_system *system)
{
    _Static_assert((int)OBSTACLE_TREES == (int)SHAPE_TREE_COUNT, "core/ looks in every tree");
    return as_particles(system)->trees;
}

static bool start(orr_system *system)
{
    particle_system *particles = as_particles(system);
    particles->metre = (float)system->settings.units_per_metre;
    if (!array_reserve(&system->memory, &particles->bodies, 1)) {
        return false;
    }
    particles->bodies.items[WORLD_BODY].rotation = QUAT_IDENTITY;
    return true;
}

static void release(orr_system *system)
{
    particle_system *particles = as_particles(system);
    memory *to = &system->memory;
    for (uint32_t slot = 1; slot < particles->shapes.capacity; slot++) {
        geometry_drop(particles->shapes.items[slot].solid.geometry);
    }
    for (int i = 0; i < OBSTACLE_TREES; i++) {
        tree_release(&particles->trees[i], to);
    }
    array_release(to, &particles->bodies);
    array_release(to, &particles->shape_slots.entries);
    array_release(to, &particles->shapes);
    array_release(to, &particles->links);
    array_release(to, &particles->strands.knots);
    array_release(to, &particles->strands.batches);
    array_release(to, &particles->contacts);
    array_release(to, &particles->grips);
    array_release(to, &particles->added_hits);
}

const system_ops particle_ops = {
    .size = sizeof(particle_system),
    .has_point_masses = true,
    .start = start,
    .release = release,
    .enter_body = particles_enter_body,
    .leave_body = particles_leave_body,
    .set_shapes = particles_set_shapes,
    .get_state = particles_get_state,
    .digest_motion = particles_digest_motion,
    .get_inertia = particles_get_inertia,
    .get_shape = particles_get_shape,
    .first_shape = particles_first_shape,
    .view_shape = particles_view_shape,
    .shape_trees = shape_trees,
    .set_pose = particles_set_pose,
    .round_off_pose = particles_round_off_pose,
    .set_filter = particles_set_filter,
    .set_velocity = particles_set_velocity,
    .wake_touching = particles_wake_touching,
    .enter_joint = particles_enter_joint,
    .leave_joint = particles_leave_joint,
    .read_joint = particles_read_joint,
    .generate_hits = generate_hits,
    .advance = advance,
    .finish = finish,
    .list_hits = particles_list_hits,
    .add_hit = particles_add_hit,
    .count_contacts = count_contacts,
    .archive_state = particles_archive_state,
    .archive_caches = particles_archive_caches,
};
