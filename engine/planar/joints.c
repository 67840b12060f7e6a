// Pins, rods and cables, as bonds.
#include "core/joint_check.h"
#include "planar/bodies.h"
#include "planar/proximity.h"

// Bodies that are meant to touch may overlap by this share of the thinner.
static const double touching_share = 0.005;

bond bond_of_joint(const joint_record *record, double length, double restitution)
{
    bond made = {.bodies = {record->bodies[0], record->bodies[1]}};
    if (!joint_is_link(record->kind)) {
        made.kind = BOND_PIN;
        made.form = BOND_ALONG;
        made.axis = (orr_vec2){1, 0};
    } else {
        made.kind = record->kind == ORR_JOINT_ROD ? BOND_ROD : BOND_CABLE;
        made.form = BOND_INSIDE;
        made.radii[0] = -length;
        made.restitution = restitution;
    }
    return made;
}

static bool bodies_overlap(const planar_system *planar, uint32_t a, uint32_t b)
{
    const planar_body *bodies = planar->bodies.items;
    const planar_shape *shapes = planar->shapes.items;
    const double allowed = touching_share * min_double(bodies[a].thickness, bodies[b].thickness);
    for (uint32_t i = bodies[a].first_shape; i; i = shapes[i].next_in_body) {
        for (uint32_t j = bodies[b].first_shape; j; j = shapes[j].next_in_body) {
            region_contacts found;
            find_standing_contacts(planar, couple_of(&shapes[i], &shapes[j]), 0, &found);
            if (found.distance < -allowed) {
                return true;
            }
        }
    }
    return false;
}

bool planar_enter_joint(orr_system *system, uint32_t joint, const joint_record *record,
                        const orr_joint_def *def)
{
    planar_system *planar = as_planar(system);
    if (!array_reserve(&system->memory, &planar->joints, (size_t)joint + 1)) {
        return false;
    }
    const bool is_pin = !joint_is_link(record->kind);
    bond *made = &planar->joints.items[joint];
    *made = bond_of_joint(record, def->length, def->restitution);
    for (int side = 0; side < 2; side++) {
        made->anchors[side] =
            pose2_to_local(planar->bodies.items[record->bodies[side]].pose,
                           d2_flatten(side || is_pin ? def->anchor : def->anchor_a));
    }
    if (!is_pin && record->collide &&
        bodies_overlap(planar, record->bodies[0], record->bodies[1])) {
        system->joints.items[joint].collide = false;
    }
    return true;
}

// A joint holds nothing but its slot.
void planar_leave_joint(orr_system *system, uint32_t joint)
{
    (void)system;
    (void)joint;
}

void planar_read_joint(const orr_system *system, uint32_t joint, orr_joint_def *def,
                       orr_joint_state *state)
{
    (void)state;
    const planar_system *planar = as_const_planar(system);
    const bond *tie = &planar->joints.items[joint];
    orr_vec3 *ends[2] = {&def->anchor_a, &def->anchor};
    for (int side = 0; side < 2; side++) {
        const orr_vec2 end =
            pose2_to_world(planar->bodies.items[tie->bodies[side]].pose, tie->anchors[side]);
        *ends[side] = (orr_vec3){end.x, end.y, 0};
    }
    if (joint_is_link(def->kind)) {
        def->length = fabs(tie->radii[0]);
        def->restitution = tie->restitution;
    } else {
        def->axis = (orr_vec3){0, 0, 1};
    }
}
