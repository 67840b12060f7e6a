// What queries need to know of a particle system. A particle with no sphere is never seen.
#include "core/query.h"
#include "particles/bodies.h"

static placed_solid place(const orr_system *system, uint32_t slot)
{
    const particle_system *particles = as_const_particles(system);
    const particle_shape *shape = &particles->shapes.items[slot];
    const particle_body *body = &particles->bodies.items[shape->body];
    pose at = shape_about_body(body, shape);
    at.position = v3_add(at.position, v3_narrow(body->position));
    return (placed_solid){&shape->solid, &shape->role, shape->body, at};
}

static bool is_in_leaf(const particle_system *particles, const particle_shape *shape, aabb box)
{
    const tree *boxes = &particles->trees[tree_of_shape(particles, shape)];
    return shape->leaf && aabb_room_within(boxes->nodes.items[shape->leaf].box, box) >= 0;
}

static bool find_strays(orr_system *system)
{
    const particle_system *particles = as_particles(system);
    for (uint32_t slot = 1; slot < particles->shape_slots.entries.count; slot++) {
        const particle_shape *shape = &particles->shapes.items[slot];
        if (!slots_in_use(&particles->shape_slots, slot) ||
            system->bodies.items[shape->body].motion == ORR_MOTION_STATIC) {
            continue;
        }
        const aabb box = solid_bounds(&shape->solid, place(system, slot).at);
        if (!is_in_leaf(particles, shape, box) && !add_stray(system, slot, box)) {
            return false;
        }
    }
    return true;
}

const query_ops particle_queries = {
    .find_strays = find_strays,
    .place = place,
    .cast_ray = cast_ray_at_solids,
    .cast_shape = cast_shape_at_solids,
    .overlap = overlap_solids,
};
