// What queries need to know of a rigid system.
#include "core/query.h"
#include "rigid/rigid.h"

static placed_solid place(const orr_system *system, uint32_t slot)
{
    const rigid_system *rigid = as_const_rigid(system);
    const rigid_shape *shape = &rigid->shapes.items[slot];
    return (placed_solid){&shape->solid, &shape->role, shape->body,
                          shape_pose(shape, body_pose(&rigid->bodies.items[shape->body]))};
}

static bool find_strays_of(rigid_system *rigid, uint32_t body)
{
    for (uint32_t slot = rigid->frames.items[body].first_shape; slot;) {
        const rigid_shape *shape = &rigid->shapes.items[slot];
        const aabb box = solid_bounds(&shape->solid, place(&rigid->base, slot).at);
        if (aabb_room_within(*fat_box(rigid, shape), box) < 0 &&
            !add_stray(&rigid->base, slot, box)) {
            return false;
        }
        slot = shape->next_in_body;
    }
    return true;
}

// Sleepers count too: one may have left its box in the step that it fell asleep in.
static bool find_strays(orr_system *system)
{
    rigid_system *rigid = as_rigid(system);
    for (uint32_t slot = 1; slot < system->body_slots.entries.count; slot++) {
        const rigid_body *body = &rigid->bodies.items[slot];
        const bool may_have_strayed =
            body->travel > body->slack ||
            (rigid->newly_placed_count > 0 && rigid->frames.items[slot].newly_placed);
        if (may_have_strayed && slots_in_use(&system->body_slots, slot) &&
            !find_strays_of(rigid, slot)) {
            return false;
        }
    }
    return true;
}

const query_ops rigid_queries = {
    .find_strays = find_strays,
    .place = place,
    .cast_ray = cast_ray_at_solids,
    .cast_shape = cast_shape_at_solids,
    .overlap = overlap_solids,
};
