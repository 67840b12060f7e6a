// Planar bodies and their shapes, between the caller's frame and that of the centre of mass.
#include "planar/bodies.h"

#include "core/body_def.h"
#include "core/motion_digest.h"
#include "core/sleep.h"
#include "planar/proximity.h"

// A disc this near its body's centre, as a share of its radius, is there but for rounding.
static const double centred_share = 1e-12;

static orr_vec2 turn_of_rotation(orr_quat rotation)
{
    const orr_vec2 half = {rotation.w, rotation.z};
    return d2_scale(d2_rotate(half, half), 1 / d2_length_squared(half));
}

// Adding 0 turns -0 into 0, which nobody wants to read.
static orr_quat rotation_of_turn(orr_vec2 turn)
{
    const orr_vec2 half = turn.x >= 0
                              ? (orr_vec2){1 + turn.x, turn.y}
                              : (orr_vec2){fabs(turn.y), (turn.y < 0 ? -1 : 1) * (1 - turn.x)};
    const double length = d2_length(half);
    return (orr_quat){0, 0, half.y / length + 0.0, half.x / length};
}

bool reserve_planar_shapes(planar_system *planar, size_t more, orr_motion motion)
{
    memory *from = &planar->base.memory;
    const bool has_leaves = motion == ORR_MOTION_DYNAMIC
                                ? tree_reserve(&planar->trees[DYNAMIC_SHAPES], from, more)
                                : tree_reserve(&planar->trees[OBSTACLE_SHAPES], from, more) &&
                                      tree_reserve(&planar->trees[ENDLESS_SHAPES], from, more);
    return has_leaves && slots_reserve(&planar->shape_slots, from, more) &&
           array_reserve(from, &planar->shapes, slots_end_after(&planar->shape_slots, more));
}

static void measure_shape(planar_shape *shape, planar_body *body)
{
    const region *outline = &shape->region;
    shape->own_bounds = region_bounds(outline, (pose2){d2_scale(body->centre, -1), {1, 0}});
    if (outline->form == REGION_DISC) {
        const double offset = d2_length(d2_sub(outline->centre, body->centre));
        shape->lever = offset > centred_share * outline->radius ? offset : 0;
    } else {
        shape->lever = region_reach_from(outline, body->centre);
    }
    body->lever = max_double(body->lever, shape->lever);
    if (!shape->role.is_sensor) {
        body->thickness = min_double(body->thickness, 2 * outline->core_radius);
    }
}

void attach_planar_shapes(planar_system *planar, uint32_t body, orr_motion motion, uint32_t first)
{
    planar_body *owner = &planar->bodies.items[body];
    owner->first_shape = first;
    owner->lever = 0;
    owner->thickness = DBL_MAX;
    for (uint32_t slot = first, index = 0; slot; index++) {
        planar_shape *shape = &planar->shapes.items[slot];
        shape->body = body;
        shape->role.index = (uint16_t)index;
        shape->group = ENDLESS_SHAPES;
        if (shape->region.form != REGION_HALF_PLANE) {
            shape->group = motion == ORR_MOTION_DYNAMIC ? DYNAMIC_SHAPES : OBSTACLE_SHAPES;
            measure_shape(shape, owner);
        }
        shape->box = box_of_flight(planar, shape, 0, 0);
        shape->leaf = tree_add(&planar->trees[shape->group],
                               aabb_grow(shape->box, (float)planar->touching), slot);
        slot = shape->next_in_body;
    }
}

static void drop_shapes(planar_system *planar, uint32_t first)
{
    for (uint32_t slot = first; slot;) {
        planar_shape *shape = &planar->shapes.items[slot];
        const uint32_t next = shape->next_in_body;
        if (shape->leaf) {
            tree_remove(&planar->trees[shape->group], shape->leaf);
        }
        region_release(&shape->region, &planar->base.memory);
        *shape = (planar_shape){0};
        slots_give(&planar->shape_slots, slot);
        slot = next;
    }
}

// Makes the chain of a definition's shapes, or none of it.
static bool make_shapes(planar_system *planar, const orr_body_def *def, uint32_t *first)
{
    *first = 0;
    if (!reserve_planar_shapes(planar, def->shape_count, def->motion)) {
        return false;
    }
    uint32_t *link = first;
    for (size_t i = 0; i < def->shape_count; i++) {
        const orr_shape_def given = resolved_shape(&planar->base, def, i);
        *link = slots_take(&planar->shape_slots);
        planar_shape *shape = &planar->shapes.items[*link];
        shape->surface = surface_of_shape(&planar->base, &given);
        shape->role = role_of_shape(def, &given, i);
        if (!region_make(&shape->region, &planar->base.memory, &given)) {
            drop_shapes(planar, *first);
            return false;
        }
        link = &shape->next_in_body;
    }
    return true;
}

static void place(planar_body *body, pose2 origin)
{
    body->pose = (pose2){pose2_to_world(origin, body->centre), origin.turn};
    body->load_count = 0;
}

static void set_mass(planar_body *body, const mass_properties *mass)
{
    body->centre = d2_flatten(mass->centre);
    body->inverse_mass = mass->mass > 0 ? 1 / mass->mass : 0;
    body->inverse_inertia = mass->mass > 0 ? 1 / mass->inertia.zz : 0;
}

static orr_vec3 velocity_of(orr_vec3 linear, orr_vec3 angular)
{
    return (orr_vec3){linear.x + 0.0, linear.y + 0.0, angular.z + 0.0};
}

bool planar_enter_body(orr_system *system, uint32_t body, const orr_body_def *def,
                       const mass_properties *mass)
{
    planar_system *planar = as_planar(system);
    uint32_t first = 0;
    if (!array_reserve(&system->memory, &planar->bodies, (size_t)body + 1) ||
        !make_shapes(planar, def, &first)) {
        return false;
    }
    planar_body *made = &planar->bodies.items[body];
    *made = (planar_body){.velocity = velocity_of(def->velocity, def->angular_velocity),
                          .flight = no_flight(),
                          .linear_damping = def->linear_damping,
                          .angular_damping = def->angular_damping};
    set_mass(made, mass);
    place(made, (pose2){d2_flatten(def->position), turn_of_rotation(def->rotation)});
    attach_planar_shapes(planar, body, def->motion, first);
    // Nothing else would notice an obstacle that appears among sleepers.
    if (def->motion != ORR_MOTION_DYNAMIC) {
        system->ops->wake_touching(system, body);
    }
    return true;
}

void planar_leave_body(orr_system *system, uint32_t body)
{
    planar_system *planar = as_planar(system);
    drop_shapes(planar, planar->bodies.items[body].first_shape);
    planar->bodies.items[body].first_shape = 0;
}

bool planar_set_shapes(orr_system *system, uint32_t body, const orr_body_def *def,
                       const mass_properties *mass)
{
    planar_system *planar = as_planar(system);
    uint32_t first = 0;
    if (!make_shapes(planar, def, &first)) {
        return false;
    }
    disturb_with_neighbours(system, body);
    planar_leave_body(system, body);
    planar_body *changed = &planar->bodies.items[body];
    const pose2 origin = origin_of(changed, changed->pose);
    const orr_vec2 shift = d2_sub(d2_flatten(mass->centre), changed->centre);
    changed->velocity = d3_add_scaled(
        changed->velocity, d2_lift(d2_left(d2_rotate(origin.turn, shift))), changed->velocity.z);
    set_mass(changed, mass);
    place(changed, origin);
    attach_planar_shapes(planar, body, def->motion, first);
    for (uint32_t joint = system->bodies.items[body].first_joint; joint;
         joint = next_joint(system, joint, body)) {
        bond *tie = &planar->joints.items[joint];
        orr_vec2 *anchor = &tie->anchors[tie->bodies[1] == body];
        *anchor = d2_sub(*anchor, shift);
    }
    system->ops->wake_touching(system, body);
    return true;
}

void planar_get_state(const orr_system *system, uint32_t body, orr_body_state *state)
{
    const planar_body *from = &as_const_planar(system)->bodies.items[body];
    state->position = d2_lift(d2_add(origin_of(from, from->pose).position, D2_ZERO));
    state->rotation = rotation_of_turn(from->pose.turn);
    state->velocity = (orr_vec3){from->velocity.x + 0.0, from->velocity.y + 0.0, 0};
    state->angular_velocity = (orr_vec3){0, 0, from->velocity.z + 0.0};
}

uint64_t planar_digest_motion(const orr_system *system, uint32_t body)
{
    const planar_body *from = &as_const_planar(system)->bodies.items[body];
    const orr_vec2 at = from->pose.position;
    return stir_d3(stir_double(stir_double(body, at.x), at.y), from->velocity);
}

body_inertia planar_get_inertia(const orr_system *system, uint32_t body)
{
    const planar_body *from = &as_const_planar(system)->bodies.items[body];
    return (body_inertia){d2_lift(from->pose.position),
                          rotation_of_turn(from->pose.turn),
                          {0, 0, from->inverse_inertia}};
}

uint32_t planar_get_region(const orr_system *system, uint32_t body, uint32_t after,
                           const region **shape)
{
    const planar_system *planar = as_const_planar(system);
    uint32_t slot =
        after ? planar->shapes.items[after].next_in_body : planar->bodies.items[body].first_shape;
    while (slot && planar->shapes.items[slot].role.is_sensor) {
        slot = planar->shapes.items[slot].next_in_body;
    }
    *shape = slot ? &planar->shapes.items[slot].region : NULL;
    return slot;
}

uint32_t planar_first_shape(const orr_system *system, uint32_t body)
{
    return as_const_planar(system)->bodies.items[body].first_shape;
}

shape_view planar_view_shape(const orr_system *system, uint32_t slot)
{
    const planar_system *planar = as_const_planar(system);
    const planar_shape *shape = &planar->shapes.items[slot];
    const planar_body *body = &planar->bodies.items[shape->body];
    return (shape_view){shape->body, shape->next_in_body, shape->role, .region = &shape->region,
                        .flat_at = origin_of(body, body->pose)};
}

void planar_set_pose(orr_system *system, uint32_t body, const orr_vec3 *position,
                     const orr_quat *rotation)
{
    planar_system *planar = as_planar(system);
    planar_body *moved = &planar->bodies.items[body];
    const pose2 before = origin_of(moved, moved->pose);
    place(moved, (pose2){position ? d2_flatten(*position) : before.position,
                         rotation ? turn_of_rotation(*rotation) : before.turn});
    box_body(planar, body, 0, 0);
    system->ops->wake_touching(system, body);
}

void planar_round_off_pose(orr_system *system, uint32_t body, orr_vec3 position, orr_quat rotation)
{
    planar_system *planar = as_planar(system);
    place(&planar->bodies.items[body], (pose2){d2_flatten(position), turn_of_rotation(rotation)});
    box_body(planar, body, 0, 0);
}

void planar_set_filter(orr_system *system, uint32_t body, orr_filter filter)
{
    planar_system *planar = as_planar(system);
    planar_shape *shapes = planar->shapes.items;
    for (uint32_t at = planar->bodies.items[body].first_shape; at; at = shapes[at].next_in_body) {
        inherit_filter(&shapes[at].role, filter);
    }
    system->ops->wake_touching(system, body);
}

void planar_set_velocity(orr_system *system, uint32_t body, orr_vec3 linear, orr_vec3 angular)
{
    as_planar(system)->bodies.items[body].velocity = velocity_of(linear, angular);
}
