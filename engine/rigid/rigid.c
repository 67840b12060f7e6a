// The rigid system's step, and its table of operations.
#include "core/sleep.h"
#include "geometry/shared.h"
#include "rigid/archive.h"
#include "rigid/bodies.h"
#include "rigid/character.h"
#include "rigid/hits.h"
#include "rigid/joints.h"
#include "rigid/pairs.h"
#include "rigid/stages.h"

// A longer step is taken in slices, each with its own contacts, so slow rooms behave as fast ones.
static const double longest_slice_s = 1.0 / 30;

// Covers what gravity and the solver can add to a body's travel within one slice.
static const float contact_margin_m = 0.02F;

static int slice_count(const orr_system *system)
{
    return step_slices(system, longest_slice_s);
}

static float slice_s(const orr_system *system)
{
    return (float)(system->dt_s / slice_count(system));
}

static orr_status generate_hits(orr_system *system, orr_workspace *workspace)
{
    rigid_system *rigid = as_rigid(system);
    scratch *arena = &workspace->scratch;
    const bool done =
        steer_characters(rigid, workspace, slice_s(system)) && unpark_constraints(rigid, arena) &&
        update_pairs(rigid, workspace, slice_s(system)) &&
        update_contacts(rigid, workspace, slice_s(system)) && unpark_constraints(rigid, arena);
    return done ? ORR_OK : ORR_OUT_OF_MEMORY;
}

static orr_status advance(orr_system *system, orr_workspace *workspace)
{
    rigid_system *rigid = as_rigid(system);
    // An added hit may have woken an island.
    orr_status status = unpark_constraints(rigid, &workspace->scratch) ? ORR_OK : ORR_OUT_OF_MEMORY;
    for (int slice = 0; slice < slice_count(system) && status == ORR_OK; slice++) {
        if (slice > 0) {
            scratch_reset(&workspace->scratch);
            status = generate_hits(system, workspace);
        }
        if (status == ORR_OK) {
            status = advance_bodies(rigid, workspace, slice_s(system));
        }
        if (status == ORR_OK && !settle_characters(rigid, workspace, slice_s(system))) {
            status = ORR_OUT_OF_MEMORY;
        }
    }
    rigid_remove_added_hits(system);
    return status;
}

static bool remove_escaped_bodies(rigid_system *rigid)
{
    orr_system *system = &rigid->base;
    const aabb bounds = system_bounds(system);
    const index_array *awake = awake_list(system);
    for (uint32_t i = 0; i < awake->count; i++) {
        const uint32_t body = awake->items[i];
        const vec3 centre = rigid->bodies.items[body].position;
        if (aabb_room_within(bounds, (aabb){centre, centre}) >= 0) {
            continue;
        }
        if (!body_escape(system, body)) {
            return false;
        }
    }
    return true;
}

static orr_status finish(orr_system *system, orr_workspace *workspace)
{
    rigid_system *rigid = as_rigid(system);
    const bool done = remove_escaped_bodies(rigid) && put_islands_to_sleep(rigid, workspace);
    return done ? ORR_OK : ORR_OUT_OF_MEMORY;
}

static bool has_pending_work(const orr_system *system)
{
    return as_const_rigid(system)->newly_placed_count > 0;
}

static uint32_t count_contacts(const orr_system *system)
{
    return as_const_rigid(system)->contacts.active_count;
}

static tree *shape_trees(orr_system *system)
{
    _Static_assert((int)TREE_COUNT == (int)SHAPE_TREE_COUNT, "core/ looks in every tree");
    return as_rigid(system)->trees;
}

static bool start(orr_system *system)
{
    rigid_system *rigid = as_rigid(system);
    rigid->metre = (float)system->settings.units_per_metre;
    rigid->margin = contact_margin_m * rigid->metre;
    rigid->contacts =
        (graph){.system = system, .words = WORDS_IN(contact), .classes = CONTACT_CLASSES};
    rigid->joints =
        (graph){.system = system, .words = WORDS_IN(ball_joint), .classes = JOINT_CLASSES};
    if (!rigid_reserve_bodies(rigid, 1)) {
        return false;
    }
    rigid->bodies.items[WORLD_BODY].rotation = QUAT_IDENTITY;
    return true;
}

static void release(orr_system *system)
{
    rigid_system *rigid = as_rigid(system);
    memory *to = &system->memory;
    for (uint32_t slot = 1; slot < rigid->shapes.capacity; slot++) {
        geometry_drop(rigid->shapes.items[slot].solid.geometry);
    }
    graph_release(&rigid->contacts);
    rigid_release_joints(rigid);
    for (int i = 0; i < TREE_COUNT; i++) {
        tree_release(&rigid->trees[i], to);
    }
    array_release(to, &rigid->bodies);
    array_release(to, &rigid->frames);
    array_release(to, &rigid->shape_slots.entries);
    array_release(to, &rigid->shapes);
    array_release(to, &rigid->pairs);
    array_release(to, &rigid->apart);
    array_release(to, &rigid->added_hits);
}

const system_ops rigid_ops = {
    .size = sizeof(rigid_system),
    .start = start,
    .release = release,
    .enter_body = rigid_enter_body,
    .leave_body = rigid_leave_body,
    .set_shapes = rigid_set_shapes,
    .materials_changed = rigid_materials_changed,
    .get_state = rigid_get_state,
    .digest_motion = rigid_digest_motion,
    .get_inertia = rigid_get_inertia,
    .get_shape = rigid_get_shape,
    .first_shape = rigid_first_shape,
    .view_shape = rigid_view_shape,
    .shape_trees = shape_trees,
    .set_pose = rigid_set_pose,
    .round_off_pose = rigid_round_off_pose,
    .set_filter = rigid_set_filter,
    .set_velocity = rigid_set_velocity,
    .wake_touching = rigid_wake_touching,
    .enter_joint = rigid_enter_joint,
    .leave_joint = rigid_leave_joint,
    .change_joint = rigid_change_joint,
    .read_joint = rigid_read_joint,
    .generate_hits = generate_hits,
    .advance = advance,
    .finish = finish,
    .has_pending_work = has_pending_work,
    .list_hits = rigid_list_hits,
    .add_hit = rigid_add_hit,
    .count_contacts = count_contacts,
    .archive_state = rigid_archive_state,
    .archive_caches = rigid_archive_caches,
};
