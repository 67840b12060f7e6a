// Rigid bodies and their shapes, between the caller's frame and the principal one.
#include "rigid/bodies.h"

#include "core/body_def.h"
#include "core/locks.h"
#include "core/motion_digest.h"
#include "core/sleep.h"
#include "geometry/shared.h"
#include "numerics/eigen.h"
#include "rigid/joints.h"
#include "rigid/pairs.h"

// A needle's least moment is raised to this share of its greatest; float cannot solve for less.
static const double least_moment_share = 1e-5;

bool rigid_reserve_bodies(rigid_system *rigid, size_t end)
{
    memory *from = &rigid->base.memory;
    return array_reserve(from, &rigid->bodies, end) && array_reserve(from, &rigid->frames, end) &&
           graph_reserve(&rigid->contacts, end, 0) && graph_reserve(&rigid->joints, end, 0);
}

shape_tree tree_for(solid_kind kind, orr_motion motion)
{
    if (kind == SOLID_PLANE) {
        return TREE_OF_PLANES;
    }
    return motion == ORR_MOTION_STATIC ? TREE_OF_STATICS : TREE_OF_MOVERS;
}

void rigid_set_newly_placed(rigid_system *rigid, uint32_t body, bool newly_placed)
{
    rigid_frame *frame = &rigid->frames.items[body];
    rigid->newly_placed_count += (uint32_t)(newly_placed - frame->newly_placed);
    frame->newly_placed = newly_placed;
}

void rigid_attach_shape(rigid_system *rigid, uint32_t slot, const rigid_shape *shape,
                        uint32_t previous)
{
    rigid_body *body = &rigid->bodies.items[shape->body];
    rigid_shape *added = &rigid->shapes.items[slot];
    const quat turn = shape->local.rotation;
    *added = *shape;
    geometry_hold(shape->solid.geometry);
    rigid->kinematic_shape_count += shape->is_kinematic;
    added->is_centred =
        v3_length_squared(shape->local.position) == 0 && turn.x == 0 && turn.y == 0 && turn.z == 0;
    added->leaf = tree_add(&rigid->trees[shape->tree],
                           solid_bounds(&shape->solid, shape_pose(added, body_pose(body))), slot);
    *(previous ? &rigid->shapes.items[previous].next_in_body
               : &rigid->frames.items[shape->body].first_shape) = slot;

    const float radius = shape->solid.kind == SOLID_PLANE ? (float)greatest_distance(&rigid->base)
                                                          : v3_length(shape->local.position) +
                                                                solid_turning_radius(&shape->solid);
    body->turning_radius = max_float(body->turning_radius, radius);
    if (!shape->role.is_sensor) {
        body->thickness = min_float(body->thickness, solid_thickness(&shape->solid));
    }
}

static bool reserve_shapes(rigid_system *rigid, const orr_body_def *def)
{
    memory *from = &rigid->base.memory;
    size_t leaves[TREE_COUNT] = {0};
    for (size_t i = 0; i < def->shape_count; i++) {
        const orr_shape_def shape = resolved_shape(&rigid->base, def, i);
        leaves[tree_for(solid_from_def(&shape).kind, def->motion)]++;
    }
    for (int i = 0; i < TREE_COUNT; i++) {
        if (leaves[i] && !tree_reserve(&rigid->trees[i], from, leaves[i])) {
            return false;
        }
    }
    return slots_reserve(&rigid->shape_slots, from, def->shape_count) &&
           array_reserve(from, &rigid->shapes,
                         slots_end_after(&rigid->shape_slots, def->shape_count));
}

// Returns the principal axes.
static orr_quat set_inertia(rigid_body *body, const mass_properties *mass)
{
    orr_quat axes;
    orr_vec3 moments;
    principal_axes(mass->inertia, &axes, &moments);
    const double greatest = max_double(moments.x, max_double(moments.y, moments.z));
    // Exactly equal moments let the kernels skip the gyroscopic terms.
    if (min_double(moments.x, min_double(moments.y, moments.z)) > (1 - 1e-7) * greatest) {
        moments = (orr_vec3){greatest, greatest, greatest};
    }
    const double least = least_moment_share * greatest;
    body->inverse_mass = (float)(1 / mass->mass);
    body->inverse_moments =
        v3_narrow((orr_vec3){1 / max_double(moments.x, least), 1 / max_double(moments.y, least),
                             1 / max_double(moments.z, least)});
    return axes;
}

static void place(rigid_system *rigid, uint32_t slot, orr_vec3 origin, orr_quat rotation)
{
    rigid_body *body = &rigid->bodies.items[slot];
    const pose principal = rigid->frames.items[slot].principal;
    body->position =
        v3_narrow(d3_add(origin, dquat_rotate(rotation, d3_widen(principal.position))));
    body->rotation = quat_narrow(dquat_mul(rotation, dquat_widen(principal.rotation)));
    rigid_set_newly_placed(rigid, slot, true);
}

// Gives a body that has no shapes those of `def`, with their mass, at the pose of `def`.
static void build_body(rigid_system *rigid, uint32_t body, const orr_body_def *def,
                       const mass_properties *mass)
{
    rigid_body *built = &rigid->bodies.items[body];
    *built = (rigid_body){.linear_damping = (float)def->linear_damping,
                          .angular_damping = (float)def->angular_damping,
                          .thickness = FLT_MAX};
    const orr_quat axes = mass->mass > 0 ? set_inertia(built, mass) : DQUAT_IDENTITY;
    rigid->frames.items[body] =
        (rigid_frame){.principal = {v3_narrow(mass->centre), quat_narrow(axes)}};
    place(rigid, body, def->position, def->rotation);
    rigid_set_velocity(&rigid->base, body, def->velocity, def->angular_velocity);

    uint32_t previous = 0;
    for (size_t i = 0; i < def->shape_count; i++) {
        const orr_shape_def given = resolved_shape(&rigid->base, def, i);
        rigid_shape shape = {
            .solid = solid_from_def(&given),
            .local = {v3_narrow(dquat_unrotate(axes, d3_sub(given.position, mass->centre))),
                      quat_narrow(dquat_mul(dquat_inverse(axes), given.rotation))},
            .surface = surface_of_shape(&rigid->base, &given),
            .role = role_of_shape(def, &given, i),
            .body = body,
            .is_kinematic = def->motion == ORR_MOTION_KINEMATIC};
        shape.tree = (uint8_t)tree_for(shape.solid.kind, def->motion);
        const uint32_t slot = slots_take(&rigid->shape_slots);
        rigid_attach_shape(rigid, slot, &shape, previous);
        previous = slot;
    }
}

bool rigid_enter_body(orr_system *system, uint32_t body, const orr_body_def *def,
                      const mass_properties *mass)
{
    rigid_system *rigid = as_rigid(system);
    if (!rigid_reserve_bodies(rigid, (size_t)body + 1) || !reserve_shapes(rigid, def)) {
        return false;
    }
    build_body(rigid, body, def, mass);
    return true;
}

void rigid_leave_body(orr_system *system, uint32_t body)
{
    rigid_system *rigid = as_rigid(system);
    destroy_pairs_of(rigid, body);
    rigid_set_newly_placed(rigid, body, false);
    for (uint32_t slot = rigid->frames.items[body].first_shape; slot;) {
        const rigid_shape shape = rigid->shapes.items[slot];
        rigid->kinematic_shape_count -= shape.is_kinematic;
        tree_remove(&rigid->trees[shape.tree], shape.leaf);
        geometry_drop(shape.solid.geometry);
        rigid->shapes.items[slot] = (rigid_shape){0};
        slots_give(&rigid->shape_slots, slot);
        slot = shape.next_in_body;
    }
    rigid->frames.items[body].first_shape = 0;
}

bool rigid_set_shapes(orr_system *system, uint32_t body, const orr_body_def *def,
                      const mass_properties *mass)
{
    rigid_system *rigid = as_rigid(system);
    if (!reserve_shapes(rigid, def)) {
        return false;
    }
    const pose old_principal = rigid->frames.items[body].principal;
    orr_body_state state;
    rigid_get_state(system, body, &state);
    const orr_vec3 centre_shift =
        dquat_rotate(state.rotation, d3_sub(mass->centre, d3_widen(old_principal.position)));
    orr_body_def whole = *def;
    whole.position = state.position;
    whole.rotation = dquat_normalise(state.rotation);
    whole.velocity =
        free_linear(def->locks, d3_at_arm(state.velocity, state.angular_velocity, centre_shift));
    whole.angular_velocity = state.angular_velocity;
    whole.linear_damping = rigid->bodies.items[body].linear_damping;
    whole.angular_damping = rigid->bodies.items[body].angular_damping;

    disturb_with_neighbours(system, body);
    rigid_leave_body(system, body);
    build_body(rigid, body, &whole, mass);
    rigid_move_anchors(rigid, body,
                       pose_within(rigid->frames.items[body].principal, old_principal));
    return true;
}

void rigid_get_state(const orr_system *system, uint32_t body, orr_body_state *state)
{
    const rigid_system *rigid = as_const_rigid(system);
    const rigid_body *from = &rigid->bodies.items[body];
    const pose principal = rigid->frames.items[body].principal;
    const quat rotation = quat_mul(from->rotation, quat_inverse(principal.rotation));
    // Adding 0 turns -0 into 0, which nobody wants to read.
    const vec3 origin = v3_sub(from->position, quat_rotate(rotation, principal.position));
    state->position = d3_widen(v3_add(origin, V3_ZERO));
    state->rotation =
        (orr_quat){rotation.x + 0.0, rotation.y + 0.0, rotation.z + 0.0, rotation.w + 0.0};
    state->velocity = d3_widen(from->velocity);
    state->angular_velocity = d3_widen(from->angular_velocity);
}

uint64_t rigid_digest_motion(const orr_system *system, uint32_t body)
{
    const rigid_body *from = &as_const_rigid(system)->bodies.items[body];
    const vec3 at = from->position;
    return stir_v3s(stir_floats(stir_floats(body, at.x, at.y), at.z, 0), from->velocity,
                    from->angular_velocity);
}

body_inertia rigid_get_inertia(const orr_system *system, uint32_t body)
{
    const rigid_body *from = &as_const_rigid(system)->bodies.items[body];
    return (body_inertia){d3_widen(from->position), dquat_normalise(dquat_widen(from->rotation)),
                          d3_widen(from->inverse_moments)};
}

uint32_t rigid_get_shape(const orr_system *system, uint32_t body, uint32_t after, solid *shape,
                         pose *local)
{
    const rigid_system *rigid = as_const_rigid(system);
    uint32_t slot =
        after ? rigid->shapes.items[after].next_in_body : rigid->frames.items[body].first_shape;
    while (slot && rigid->shapes.items[slot].role.is_sensor) {
        slot = rigid->shapes.items[slot].next_in_body;
    }
    if (slot) {
        *shape = rigid->shapes.items[slot].solid;
        *local = rigid->shapes.items[slot].local;
    }
    return slot;
}

uint32_t rigid_first_shape(const orr_system *system, uint32_t body)
{
    return as_const_rigid(system)->frames.items[body].first_shape;
}

shape_view rigid_view_shape(const orr_system *system, uint32_t slot)
{
    const rigid_system *rigid = as_const_rigid(system);
    const rigid_shape *shape = &rigid->shapes.items[slot];
    return (shape_view){shape->body, shape->next_in_body, shape->role, .solid = &shape->solid,
                        .at = shape_pose(shape, body_pose(&rigid->bodies.items[shape->body]))};
}

void rigid_set_pose(orr_system *system, uint32_t body, const orr_vec3 *position,
                    const orr_quat *rotation)
{
    rigid_system *rigid = as_rigid(system);
    const quat principal_before = rigid->bodies.items[body].rotation;
    orr_body_state before;
    rigid_get_state(system, body, &before);
    place(rigid, body, position ? *position : before.position,
          rotation ? *rotation : before.rotation);
    if (!rotation) {
        rigid->bodies.items[body].rotation = principal_before;
    }
    destroy_pairs_of(rigid, body);
}

void rigid_round_off_pose(orr_system *system, uint32_t body, orr_vec3 position, orr_quat rotation)
{
    rigid_body *arrived = &as_rigid(system)->bodies.items[body];
    arrived->position = v3_narrow(position);
    arrived->rotation = quat_narrow(rotation);
}

void rigid_set_filter(orr_system *system, uint32_t body, orr_filter filter)
{
    rigid_system *rigid = as_rigid(system);
    rigid_shape *shapes = rigid->shapes.items;
    for (uint32_t at = rigid->frames.items[body].first_shape; at; at = shapes[at].next_in_body) {
        inherit_filter(&shapes[at].role, filter);
    }
    destroy_pairs_of(rigid, body);
    rigid_set_newly_placed(rigid, body, true);
}

void rigid_set_velocity(orr_system *system, uint32_t body, orr_vec3 linear, orr_vec3 angular)
{
    rigid_body *to = &as_rigid(system)->bodies.items[body];
    to->velocity = v3_add(v3_narrow(linear), V3_ZERO);
    to->angular_velocity = v3_add(v3_narrow(angular), V3_ZERO);
    to->reach = 0;
}
