// The bodies, shapes and joints of a rigid system: the part of a save that every release reads.
#include "core/shape_archive.h"
#include "rigid/archive.h"
#include "rigid/bodies.h"
#include "rigid/joints.h"

static void archive_shape(const rigid_system *rigid, archive *file, rigid_shape *shape)
{
    archive_solid(file, &shape->solid);
    archive_measures(file, &shape->local.position, 3);
    archive_rotation(file, &shape->local.rotation);
    archive_shape_surface(&rigid->base, file, &shape->surface);
    archive_role(file, &shape->role);
}

// A body's shapes are a run of slots, each with its shape, that ends with 0.
static void write_shapes(const rigid_system *rigid, archive *file, uint32_t body)
{
    uint32_t slot = rigid->frames.items[body].first_shape;
    for (archive_u32(file, &slot); slot; archive_u32(file, &slot)) {
        rigid_shape shape = rigid->shapes.items[slot];
        archive_shape(rigid, file, &shape);
        slot = shape.next_in_body;
    }
}

static void read_shapes(rigid_system *rigid, archive *file, uint32_t body)
{
    const orr_motion motion = rigid->base.bodies.items[body].motion;
    uint32_t previous = 0;
    uint32_t slot = 0;
    for (archive_u32(file, &slot); slot; archive_u32(file, &slot)) {
        rigid_shape shape = {.body = body, .is_kinematic = motion == ORR_MOTION_KINEMATIC};
        shape.role.index = previous ? (uint16_t)(rigid->shapes.items[previous].role.index + 1) : 0;
        archive_shape(rigid, file, &shape);
        shape.tree = (uint8_t)tree_for(shape.solid.kind, motion);
        if (!archive_require(
                file, slots_in_use(&rigid->shape_slots, slot) && !rigid->shapes.items[slot].body &&
                          solid_thickness(&shape.solid) > 0 &&
                          (shape.solid.kind >= SOLID_BOX || motion != ORR_MOTION_DYNAMIC)) ||
            !archive_allocated(file,
                               tree_reserve(&rigid->trees[shape.tree], &rigid->base.memory, 1))) {
            return;
        }
        rigid_attach_shape(rigid, slot, &shape, previous);
        previous = slot;
    }
}

static void archive_body(orr_system *system, archive *file, uint32_t slot)
{
    rigid_system *rigid = as_rigid(system);
    rigid_body *body = &rigid->bodies.items[slot];
    rigid_frame *frame = &rigid->frames.items[slot];
    archive_measures(file, &body->position, 3);
    archive_rotation(file, &body->rotation);
    archive_measures(file, &body->velocity, 3);
    archive_measures(file, &body->angular_velocity, 3);
    archive_floats(file, &body->inverse_moments, 3);
    archive_floats(file, &body->linear_damping, 1);
    archive_floats(file, &body->angular_damping, 1);
    archive_measures(file, &frame->principal.position, 3);
    archive_rotation(file, &frame->principal.rotation);
    if (!archive_reading(file)) {
        write_shapes(rigid, file, slot);
        return;
    }
    const double mass = system->bodies.items[slot].mass;
    body->inverse_mass = mass > 0 ? (float)(1 / mass) : 0;
    archive_require(file, mass > 0 ? v3_least(body->inverse_moments) > 0 && body->inverse_mass > 0
                                   : v3_length_squared(body->inverse_moments) == 0);
    body->thickness = FLT_MAX;
    read_shapes(rigid, file, slot);
    // Unless the caches say otherwise, it has yet to find its pairs.
    rigid_set_newly_placed(rigid, slot, true);
}

static void require_owner(orr_system *system, archive *file, uint32_t shape)
{
    archive_require(file, as_rigid(system)->shapes.items[shape].body != WORLD_BODY);
}

void rigid_archive_state(orr_system *system, archive *file)
{
    rigid_system *rigid = as_rigid(system);
    const uint32_t body_end = system->body_slots.entries.count;
    slots_archive(&rigid->shape_slots, &system->memory, file);
    const uint32_t shape_end = rigid->shape_slots.entries.count;
    if (archive_reading(file) && file->status == ORR_OK) {
        archive_allocated(file, rigid_reserve_bodies(rigid, body_end) &&
                                    array_reserve(&system->memory, &rigid->shapes, shape_end));
    }
    archive_each(system, file, &system->body_slots, archive_body);
    archive_each(system, file, &rigid->shape_slots, require_owner);
    archive_each(system, file, &system->joint_slots, rigid_archive_joint);
}
