// Saving, restoring and hashing a particle system.
#include "core/shape_archive.h"
#include "geometry/shared.h"
#include "particles/bodies.h"
#include "particles/stages.h"

static void archive_shape(particle_system *particles, archive *file, uint32_t slot)
{
    particle_shape *shape = &particles->shapes.items[slot];
    archive_solid(file, &shape->solid);
    if (archive_reading(file)) {
        geometry_hold(shape->solid.geometry);
    }
    archive_measures(file, &shape->local.position, 3);
    archive_rotation(file, &shape->local.rotation);
    archive_shape_surface(&particles->base, file, &shape->surface);
    archive_role(file, &shape->role);
    uint32_t index = shape->role.index;
    archive_index(file, &index, MOST_BODY_SHAPES);
    if (archive_reading(file)) {
        shape->role.index = (uint16_t)index;
    }
    archive_u32(file, &shape->next_in_body);
}

static void restore_shape(particle_system *particles, archive *file, uint32_t body, uint32_t slot)
{
    const body_record *record = &particles->base.bodies.items[body];
    particle_shape *shape = &particles->shapes.items[slot];
    shape->body = body;
    if (record->motion == ORR_MOTION_DYNAMIC) {
        archive_require(file, shape->solid.kind == SOLID_SPHERE && !shape->next_in_body);
        particles->bodies.items[body].radius = shape->solid.radius;
    }
    const bool is_in_a_tree = record->motion != ORR_MOTION_DYNAMIC || !record->awake;
    if (archive_require(file, solid_thickness(&shape->solid) > 0) && is_in_a_tree &&
        archive_allocated(file, tree_reserve(&particles->trees[tree_of_shape(particles, shape)],
                                             &particles->base.memory, 1))) {
        shape_plant(particles, slot);
    }
}

static void archive_body(orr_system *system, archive *file, uint32_t slot)
{
    particle_system *particles = as_particles(system);
    particle_body *body = &particles->bodies.items[slot];
    const bool reading = archive_reading(file);
    archive_doubles(file, &body->position, 3);
    archive_rotation(file, &body->rotation);
    archive_measures(file, &body->velocity, 3);
    archive_measures(file, &body->angular_velocity, 3);
    archive_floats(file, &body->damping, 1);
    archive_u32(file, &body->first_shape);
    if (reading) {
        const double mass = system->bodies.items[slot].mass;
        body->inverse_mass = mass > 0 ? (float)(1 / mass) : 0;
        archive_require(file, (mass > 0) == (body->inverse_mass > 0) && body->damping >= 0 &&
                                  d3_length(body->position) < 1e12);
    }
    for (uint32_t at = body->first_shape; at; at = particles->shapes.items[at].next_in_body) {
        if (reading && !archive_require(file, slots_in_use(&particles->shape_slots, at) &&
                                                  !particles->shapes.items[at].body)) {
            return;
        }
        archive_shape(particles, file, at);
        if (reading) {
            restore_shape(particles, file, slot, at);
        }
    }
}

static void archive_link(orr_system *system, archive *file, uint32_t joint)
{
    particle_system *particles = as_particles(system);
    particle_link *link = &particles->links.items[joint];
    archive_doubles(file, &link->anchor, 3);
    archive_floats(file, &link->heading, 3);
    archive_measures(file, &link->length, 1);
    archive_floats(file, &link->restitution, 1);
    archive_floats(file, &link->excess, 1);
    if (archive_reading(file)) {
        const body_record *a = &system->bodies.items[system->joints.items[joint].bodies[0]];
        const body_record *b = &system->bodies.items[system->joints.items[joint].bodies[1]];
        archive_require(file, link->length > 0 &&
                                  (a->mass == 0 || b->mass == 0 || a->island == b->island));
        particles->bouncy_cables += link->restitution > 0;
        particles->strands.is_stale = true;
    }
}

static void archive_pressure(orr_system *system, archive *file, uint32_t slot)
{
    particle_system *particles = as_particles(system);
    archive_floats(file, &particles->bodies.items[slot].squeeze, 1);
    archive_bool(file, &particles->bodies.items[slot].is_pressed);
}

static void require_owner(orr_system *system, archive *file, uint32_t shape)
{
    archive_require(file, as_particles(system)->shapes.items[shape].body != WORLD_BODY);
}

void particles_archive_state(orr_system *system, archive *file)
{
    particle_system *particles = as_particles(system);
    memory *from = &system->memory;
    slots_archive(&particles->shape_slots, from, file);
    if (archive_reading(file) && file->status == ORR_OK) {
        archive_allocated(
            file,
            array_reserve(from, &particles->bodies, system->body_slots.entries.count) &&
                array_reserve(from, &particles->links, system->joint_slots.entries.count) &&
                array_reserve(from, &particles->shapes, particles->shape_slots.entries.count));
    }
    archive_each(system, file, &system->body_slots, archive_body);
    archive_each(system, file, &particles->shape_slots, require_owner);
    archive_each(system, file, &system->joint_slots, archive_link);
}

void particles_archive_caches(orr_system *system, archive *file)
{
    particle_system *particles = as_particles(system);
    archive_each(system, file, &system->body_slots, archive_pressure);
    uint32_t count = particles->grips.count;
    archive_count(file, &count);
    if (archive_reading(file) &&
        archive_allocated(file, array_reserve(&system->memory, &particles->grips, count))) {
        particles->grips.count = count;
    }
    for (uint32_t i = 0; i < particles->grips.count; i++) {
        archive_u64(file, &particles->grips.items[i].key);
        archive_floats(file, &particles->grips.items[i].slip, 3);
    }
}
