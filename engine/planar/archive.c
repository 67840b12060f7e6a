// Saving, restoring and hashing a planar system.
#include "core/region_archive.h"
#include "planar/bodies.h"

// Far beyond any bounds or limit, and near enough that a step stays finite.
static const double greatest_value = 1e15;

static void archive_shape(planar_system *planar, archive *file, planar_shape *shape)
{
    archive_region(file, &planar->base.memory, &shape->region);
    archive_shape_surface(&planar->base, file, &shape->surface);
    archive_role(file, &shape->role);
}

static void write_shapes(planar_system *planar, archive *file, uint32_t first)
{
    uint32_t count = 0;
    for (uint32_t slot = first; slot; slot = planar->shapes.items[slot].next_in_body) {
        count++;
    }
    archive_count(file, &count);
    for (uint32_t slot = first; slot; slot = planar->shapes.items[slot].next_in_body) {
        archive_shape(planar, file, &planar->shapes.items[slot]);
    }
}

static void read_shapes(planar_system *planar, archive *file, uint32_t body)
{
    const orr_motion motion = planar->base.bodies.items[body].motion;
    uint32_t count = 0;
    archive_count(file, &count);
    if (!archive_require(file, count <= MOST_BODY_SHAPES) ||
        !archive_allocated(file, reserve_planar_shapes(planar, count, motion))) {
        return;
    }
    uint32_t first = 0;
    uint32_t *link = &first;
    for (uint32_t i = 0; i < count && file->status == ORR_OK; i++) {
        *link = slots_take(&planar->shape_slots);
        planar_shape *shape = &planar->shapes.items[*link];
        archive_shape(planar, file, shape);
        archive_require(file,
                        shape->region.form != REGION_HALF_PLANE || motion != ORR_MOTION_DYNAMIC);
        link = &shape->next_in_body;
    }
    if (file->status == ORR_OK) {
        attach_planar_shapes(planar, body, motion, first);
    }
}

static void archive_vector(archive *file, orr_vec2 *vector)
{
    archive_doubles(file, vector, 2);
    archive_require(file, !archive_reading(file) || d2_length(*vector) < greatest_value);
}

static void archive_body(orr_system *system, archive *file, uint32_t slot)
{
    planar_system *planar = as_planar(system);
    planar_body *body = &planar->bodies.items[slot];
    archive_vector(file, &body->pose.position);
    archive_vector(file, &body->pose.turn);
    archive_vector(file, &body->centre);
    archive_doubles(file, &body->velocity, 3);
    archive_doubles(file, &body->inverse_inertia, 1);
    archive_doubles(file, &body->linear_damping, 1);
    archive_doubles(file, &body->angular_damping, 1);
    if (!archive_reading(file)) {
        write_shapes(planar, file, body->first_shape);
        return;
    }
    const body_record *record = &system->bodies.items[slot];
    body->inverse_mass = record->mass > 0 ? 1 / record->mass : 0;
    body->flight = no_flight();
    archive_require(
        file, fabs(d2_length(body->pose.turn) - 1) < 1e-9 &&
                  d3_length(body->velocity) < greatest_value &&
                  (record->awake || d3_is_zero(body->velocity)) && body->linear_damping >= 0 &&
                  body->angular_damping >= 0 &&
                  (record->mass > 0 ? body->inverse_inertia > 0 : body->inverse_inertia == 0));
    read_shapes(planar, file, slot);
}

static void archive_joint(orr_system *system, archive *file, uint32_t joint)
{
    planar_system *planar = as_planar(system);
    bond *tie = &planar->joints.items[joint];
    double length = fabs(tie->radii[0]);
    archive_doubles(file, &length, 1);
    archive_doubles(file, &tie->restitution, 1);
    if (archive_reading(file)) {
        archive_require(file, length >= 0 && length < greatest_value && tie->restitution >= 0 &&
                                  tie->restitution <= 1);
        *tie = bond_of_joint(&system->joints.items[joint], length, tie->restitution);
    }
    archive_vector(file, &tie->anchors[0]);
    archive_vector(file, &tie->anchors[1]);
}

static void archive_loads(orr_system *system, archive *file, uint32_t slot)
{
    planar_body *body = &as_planar(system)->bodies.items[slot];
    archive_index(file, &body->load_count, MOST_REMEMBERED_LOADS + 1);
    for (uint32_t i = 0; i < body->load_count; i++) {
        archive_u32(file, &body->loads[i].key);
        archive_doubles(file, body->loads[i].forces, BOND_ROWS);
    }
}

void planar_archive_state(orr_system *system, archive *file)
{
    planar_system *planar = as_planar(system);
    memory *from = &system->memory;
    if (archive_reading(file)) {
        archive_allocated(
            file, array_reserve(from, &planar->bodies, system->body_slots.entries.count) &&
                      array_reserve(from, &planar->joints, system->joint_slots.entries.count));
    }
    archive_each(system, file, &system->body_slots, archive_body);
    archive_each(system, file, &system->joint_slots, archive_joint);
}

void planar_archive_caches(orr_system *system, archive *file)
{
    archive_u32(file, &as_planar(system)->crowded_slices);
    archive_each(system, file, &system->body_slots, archive_loads);
}
