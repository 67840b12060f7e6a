// Bodies, their shapes, and the trees in which particles find those that are not awake particles.
#include "particles/bodies.h"

#include "core/body_def.h"
#include "core/motion_digest.h"
#include "core/sleep.h"
#include "geometry/shared.h"
#include "particles/links.h"

static pose shape_in_world(const particle_body *body, const particle_shape *shape)
{
    return pose_compose((pose){v3_narrow(body->position), body->rotation}, shape->local);
}

static aabb swept_box(const particle_system *particles, const particle_shape *shape, float dt_s)
{
    const particle_body *body = &particles->bodies.items[shape->body];
    const aabb box = solid_bounds(&shape->solid, shape_in_world(body, shape));
    const float angle = min_float(v3_length(body->angular_velocity) * dt_s, 2);
    const float radius = v3_length(shape->local.position) + v3_length(shape->solid.core);
    return aabb_grow(aabb_sweep(box, v3_scale(body->velocity, dt_s)), angle * radius);
}

void shape_attach(particle_system *particles, uint32_t slot)
{
    particle_shape *shape = &particles->shapes.items[slot];
    particle_body *body = &particles->bodies.items[shape->body];
    geometry_hold(shape->solid.geometry);
    shape->next_in_body = body->first_shape;
    body->first_shape = slot;
    body->radius = body->inverse_mass > 0 ? shape->solid.radius : 0;
}

void shape_plant(particle_system *particles, uint32_t slot)
{
    particle_shape *shape = &particles->shapes.items[slot];
    shape->leaf = tree_add(&particles->trees[tree_of_shape(particles, shape)],
                           swept_box(particles, shape, 0), slot);
}

void shape_uproot(particle_system *particles, uint32_t slot)
{
    particle_shape *shape = &particles->shapes.items[slot];
    if (shape->leaf) {
        tree_remove(&particles->trees[tree_of_shape(particles, shape)], shape->leaf);
        shape->leaf = 0;
    }
}

void refit_shapes(particle_system *particles, uint32_t body, float dt_s)
{
    for (uint32_t slot = particles->bodies.items[body].first_shape; slot;) {
        const particle_shape *shape = &particles->shapes.items[slot];
        tree_move(&particles->trees[tree_of_shape(particles, shape)], shape->leaf,
                  swept_box(particles, shape, dt_s), false);
        slot = shape->next_in_body;
    }
}

bool shape_reaches(const particle_system *particles, const particle_shape *shape, aabb box,
                   float dt_s)
{
    if (shape->solid.kind != SOLID_PLANE) {
        const tree *boxes = &particles->trees[tree_of_shape(particles, shape)];
        return aabb_overlap(&boxes->nodes.items[shape->leaf].box, &box);
    }
    const particle_body *body = &particles->bodies.items[shape->body];
    const vec3 origin = v3_narrow(body->position);
    const vec3 farthest = v3_max(v3_abs(v3_sub(box.low, origin)), v3_abs(v3_sub(box.high, origin)));
    const float speed =
        v3_length(body->velocity) + v3_length(body->angular_velocity) * v3_length(farthest);
    box = aabb_grow(box, speed * dt_s);
    return plane_reaches(shape_in_world(body, shape), &box);
}

static void wake_if_reached(particle_system *particles, const particle_shape *shape,
                            const particle_shape *sleeper, float dt_s)
{
    const particle_body *particle = &particles->bodies.items[sleeper->body];
    const aabb box = aabb_around(v3_narrow(particle->position),
                                 v3_all(particle->radius + OBSTACLE_MARGIN_M * particles->metre));
    if (!particles->base.bodies.items[sleeper->body].awake &&
        shapes_may_collide(&shape->role, &sleeper->role) &&
        shape_reaches(particles, shape, box, dt_s)) {
        wake_island(&particles->base, sleeper->body);
    }
}

void wake_in_the_way(particle_system *particles, uint32_t body, float dt_s)
{
    const tree *sleepers = &particles->trees[SLEEPERS];
    const particle_shape *shapes = particles->shapes.items;
    for (uint32_t slot = particles->bodies.items[body].first_shape; slot && sleepers->leaf_count;
         slot = shapes[slot].next_in_body) {
        if (sleepers->needs_rebuild) {
            // Between steps there is no scratch memory to rebuild it with.
            for (uint32_t other = 1; other < particles->shape_slots.entries.count; other++) {
                if (shapes[other].leaf && body_is_dynamic(&particles->base, shapes[other].body)) {
                    wake_if_reached(particles, &shapes[slot], &shapes[other], dt_s);
                }
            }
            continue;
        }
        const aabb box = swept_box(particles, &shapes[slot], dt_s);
        tree_query query;
        tree_query_start(&query, sleepers,
                         aabb_grow(box, 2 * OBSTACLE_MARGIN_M * particles->metre));
        for (uint32_t other; (other = tree_query_next(&query));) {
            wake_if_reached(particles, &shapes[slot], &shapes[other], dt_s);
        }
    }
}

// Those that touch a particle are in its island.
void particles_wake_touching(orr_system *system, uint32_t body)
{
    if (as_particles(system)->bodies.items[body].inverse_mass == 0) {
        wake_in_the_way(as_particles(system), body, 0);
    }
}

static bool reserve_shapes(particle_system *particles, const orr_body_def *def)
{
    memory *from = &particles->base.memory;
    size_t planes = 0;
    for (size_t i = 0; i < def->shape_count; i++) {
        planes += resolved_shape(&particles->base, def, i).kind == ORR_SHAPE_PLANE;
    }
    return (def->motion == ORR_MOTION_DYNAMIC ||
            (tree_reserve(&particles->trees[PLANE_OBSTACLES], from, planes) &&
             tree_reserve(&particles->trees[SOLID_OBSTACLES], from, def->shape_count - planes))) &&
           slots_reserve(&particles->shape_slots, from, def->shape_count) &&
           array_reserve(from, &particles->shapes,
                         slots_end_after(&particles->shape_slots, def->shape_count));
}

static void build_body(particle_system *particles, uint32_t body, const orr_body_def *def,
                       const mass_properties *mass)
{
    particle_body *built = &particles->bodies.items[body];
    built->inverse_mass = mass->mass > 0 ? (float)(1 / mass->mass) : 0;
    built->placed_in = particles->search;
    for (size_t i = 0; i < def->shape_count; i++) {
        const orr_shape_def given = resolved_shape(&particles->base, def, i);
        const uint32_t slot = slots_take(&particles->shape_slots);
        particles->shapes.items[slot] =
            (particle_shape){.solid = solid_from_def(&given),
                             .local = {v3_narrow(given.position), quat_narrow(given.rotation)},
                             .surface = surface_of_shape(&particles->base, &given),
                             .role = role_of_shape(def, &given, i),
                             .body = body};
        shape_attach(particles, slot);
        if (def->motion != ORR_MOTION_DYNAMIC) {
            shape_plant(particles, slot);
        }
    }
    particles_wake_touching(&particles->base, body);
}

bool particles_enter_body(orr_system *system, uint32_t body, const orr_body_def *def,
                          const mass_properties *mass)
{
    particle_system *particles = as_particles(system);
    if (!array_reserve(&system->memory, &particles->bodies, (size_t)body + 1) ||
        !reserve_shapes(particles, def)) {
        return false;
    }
    particles->bodies.items[body] = (particle_body){.position = d3_add(def->position, D3_ZERO),
                                                    .rotation = quat_narrow(def->rotation),
                                                    .damping = (float)def->linear_damping};
    particles_set_velocity(system, body, def->velocity, def->angular_velocity);
    build_body(particles, body, def, mass);
    return true;
}

void particles_leave_body(orr_system *system, uint32_t body)
{
    particle_system *particles = as_particles(system);
    particle_body *leaving = &particles->bodies.items[body];
    while (leaving->first_shape) {
        const uint32_t slot = leaving->first_shape;
        leaving->first_shape = particles->shapes.items[slot].next_in_body;
        shape_uproot(particles, slot);
        geometry_drop(particles->shapes.items[slot].solid.geometry);
        particles->shapes.items[slot].solid.geometry = NULL;
        slots_give(&particles->shape_slots, slot);
    }
    leaving->radius = 0;
    leaving->placed_in = particles->search;
}

bool particles_set_shapes(orr_system *system, uint32_t body, const orr_body_def *def,
                          const mass_properties *mass)
{
    if (!reserve_shapes(as_particles(system), def)) {
        return false;
    }
    disturb_with_neighbours(system, body);
    particles_leave_body(system, body);
    build_body(as_particles(system), body, def, mass);
    return true;
}

void particles_get_state(const orr_system *system, uint32_t body, orr_body_state *state)
{
    const particle_body *from = &as_const_particles(system)->bodies.items[body];
    state->position = from->position;
    state->rotation = dquat_widen(from->rotation);
    state->velocity = d3_widen(from->velocity);
    state->angular_velocity = d3_widen(from->angular_velocity);
}

uint64_t particles_digest_motion(const orr_system *system, uint32_t body)
{
    const particle_body *from = &as_const_particles(system)->bodies.items[body];
    return stir_v3s(stir_d3(body, from->position), from->velocity, from->angular_velocity);
}

body_inertia particles_get_inertia(const orr_system *system, uint32_t body)
{
    return (body_inertia){as_const_particles(system)->bodies.items[body].position, DQUAT_IDENTITY,
                          D3_ZERO};
}

uint32_t particles_get_shape(const orr_system *system, uint32_t body, uint32_t after, solid *shape,
                             pose *local)
{
    const particle_system *particles = as_const_particles(system);
    const uint32_t sphere = after ? 0 : particles->bodies.items[body].first_shape;
    if (sphere) {
        *shape = particles->shapes.items[sphere].solid;
        *local = (pose){V3_ZERO, QUAT_IDENTITY};
    }
    return sphere;
}

uint32_t particles_first_shape(const orr_system *system, uint32_t body)
{
    return as_const_particles(system)->bodies.items[body].first_shape;
}

shape_view particles_view_shape(const orr_system *system, uint32_t slot)
{
    const particle_system *particles = as_const_particles(system);
    const particle_shape *shape = &particles->shapes.items[slot];
    return (shape_view){shape->body, shape->next_in_body, shape->role, .solid = &shape->solid,
                        .at = shape_in_world(&particles->bodies.items[shape->body], shape)};
}

void particles_set_pose(orr_system *system, uint32_t body, const orr_vec3 *position,
                        const orr_quat *rotation)
{
    particle_system *particles = as_particles(system);
    particle_body *placed = &particles->bodies.items[body];
    placed->position = position ? d3_add(*position, D3_ZERO) : placed->position;
    placed->rotation = rotation ? quat_narrow(*rotation) : placed->rotation;
    placed->placed_in = particles->search;
    placed->squeeze = 0;
    placed->is_pressed = false;
    measure_links_of(particles, body);
    if (placed->inverse_mass == 0) {
        refit_shapes(particles, body, 0);
        wake_in_the_way(particles, body, 0);
    }
}

void particles_round_off_pose(orr_system *system, uint32_t body, orr_vec3 position,
                              orr_quat rotation)
{
    particle_system *particles = as_particles(system);
    particles->bodies.items[body].position = d3_add(position, D3_ZERO);
    particles->bodies.items[body].rotation = quat_narrow(rotation);
    refit_shapes(particles, body, 0);
}

void particles_set_filter(orr_system *system, uint32_t body, orr_filter filter)
{
    particle_system *particles = as_particles(system);
    particle_shape *shapes = particles->shapes.items;
    for (uint32_t at = particles->bodies.items[body].first_shape; at;
         at = shapes[at].next_in_body) {
        inherit_filter(&shapes[at].role, filter);
    }
    particles->bodies.items[body].placed_in = particles->search;
    particles_wake_touching(system, body);
}

// Adding 0 turns -0 into 0, which nobody wants to read.
void particles_set_velocity(orr_system *system, uint32_t body, orr_vec3 linear, orr_vec3 angular)
{
    particle_body *to = &as_particles(system)->bodies.items[body];
    to->velocity = v3_add(v3_narrow(linear), V3_ZERO);
    to->angular_velocity = v3_add(v3_narrow(angular), V3_ZERO);
}
