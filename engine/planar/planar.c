// The planar system's stages, and its table of operations.
#include "planar/bodies.h"
#include "planar/hits.h"
#include "planar/proximity.h"
#include "planar/slice.h"

// Forces are sampled and work is budgeted by the slice, so slow rooms behave as fast ones.
static const double longest_slice_s = 1.0 / 50;

// Contacts are found as they come about, so there is only the proximity test to make ready.
static orr_status generate_hits(orr_system *system, orr_workspace *workspace)
{
    planar_system *planar = as_planar(system);
    const index_array *awake = awake_list(system);
    drop_added_hits(planar);
    for (uint32_t i = 0; i < awake->count; i++) {
        box_body(planar, awake->items[i], system->dt_s, 0);
    }
    return settle_trees(planar, &workspace->scratch) ? ORR_OK : ORR_OUT_OF_MEMORY;
}

static orr_status advance(orr_system *system, orr_workspace *workspace)
{
    const int slices = step_slices(system, longest_slice_s);
    orr_status status = ORR_OK;
    for (int i = 0; i < slices && status == ORR_OK; i++) {
        scratch_reset(&workspace->scratch);
        status = advance_slice(as_planar(system), &workspace->scratch, system->dt_s / slices);
    }
    drop_added_hits(as_planar(system));
    return status;
}

static bool is_within_bounds(const orr_system_def *settings, orr_vec2 point)
{
    return point.x >= settings->bounds_min.x && point.x <= settings->bounds_max.x &&
           point.y >= settings->bounds_min.y && point.y <= settings->bounds_max.y;
}

// Removes the bodies that have left the bounds, and tracks the motion of the rest.
static bool review_bodies(planar_system *planar, bool *any_is_ready)
{
    orr_system *system = &planar->base;
    const index_array *awake = awake_list(system);
    for (uint32_t i = 0; i < awake->count; i++) {
        planar_body *body = &planar->bodies.items[awake->items[i]];
        // A body that is being put back from an overlap moves with no velocity.
        const double parting = body->parted / system->dt_s;
        const double motion = (d2_length_squared(d2_flatten(body->velocity)) + parting * parting) /
                                  (planar->metre * planar->metre) +
                              body->velocity.z * body->velocity.z;
        const bool is_held = body->is_held;
        body->parted = 0;
        body->is_held = false;
        if (is_within_bounds(&system->settings, body->pose.position)) {
            *any_is_ready |= track_motion(system, awake->items[i], (float)motion, is_held);
        } else if (!body_escape(system, awake->items[i])) {
            return false;
        }
    }
    return true;
}

static orr_status finish(orr_system *system, orr_workspace *workspace)
{
    planar_system *planar = as_planar(system);
    bool any_is_ready = false;
    if (!settle_trees(planar, &workspace->scratch) || !review_bodies(planar, &any_is_ready)) {
        return ORR_OUT_OF_MEMORY;
    }
    if (!sleep_check_is_due(system, any_is_ready)) {
        return ORR_OK;
    }
    islands found;
    if (!islands_start(&found, system, &workspace->scratch)) {
        return ORR_OUT_OF_MEMORY;
    }
    link_touching_bodies(planar, &found);
    return islands_put_to_sleep(&found) ? ORR_OK : ORR_OUT_OF_MEMORY;
}

static tree *shape_trees(orr_system *system)
{
    _Static_assert((int)SHAPE_GROUPS == (int)SHAPE_TREE_COUNT, "core/ looks in every tree");
    return as_planar(system)->trees;
}

static bool start(orr_system *system)
{
    planar_system *planar = as_planar(system);
    planar->metre = system->settings.units_per_metre;
    planar->touching = TOUCHING_M * planar->metre;
    system->diagnosis = planar->diagnosis;
    if (!array_reserve(&system->memory, &planar->bodies, 1)) {
        return false;
    }
    planar->bodies.items[WORLD_BODY] = (planar_body){.pose.turn = {1, 0}, .flight = no_flight()};
    return true;
}

static void release(orr_system *system)
{
    planar_system *planar = as_planar(system);
    memory *to = &system->memory;
    for (uint32_t slot = 1; slot < planar->shape_slots.entries.count; slot++) {
        if (slots_in_use(&planar->shape_slots, slot)) {
            region_release(&planar->shapes.items[slot].region, to);
        }
    }
    for (int group = 0; group < SHAPE_GROUPS; group++) {
        tree_release(&planar->trees[group], to);
    }
    array_release(to, &planar->bodies);
    array_release(to, &planar->shape_slots.entries);
    array_release(to, &planar->shapes);
    array_release(to, &planar->joints);
    array_release(to, &planar->added_hits);
}

const system_ops planar_ops = {
    .size = sizeof(planar_system),
    .is_planar = true,
    .start = start,
    .release = release,
    .enter_body = planar_enter_body,
    .leave_body = planar_leave_body,
    .set_shapes = planar_set_shapes,
    .get_state = planar_get_state,
    .digest_motion = planar_digest_motion,
    .get_inertia = planar_get_inertia,
    .get_region = planar_get_region,
    .first_shape = planar_first_shape,
    .view_shape = planar_view_shape,
    .shape_trees = shape_trees,
    .set_pose = planar_set_pose,
    .round_off_pose = planar_round_off_pose,
    .set_filter = planar_set_filter,
    .set_velocity = planar_set_velocity,
    .wake_touching = planar_wake_touching,
    .enter_joint = planar_enter_joint,
    .leave_joint = planar_leave_joint,
    .read_joint = planar_read_joint,
    .generate_hits = generate_hits,
    .advance = advance,
    .finish = finish,
    .list_hits = planar_list_hits,
    .add_hit = planar_add_hit,
    .count_contacts = planar_count_contacts,
    .archive_state = planar_archive_state,
    .archive_caches = planar_archive_caches,
};
