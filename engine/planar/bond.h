// What holds two bodies apart or together: a point of contact, a cable, a rod or half of a pin.
//
// Each side of a contact stands in as its circle of curvature, fixed in its body. So every bond is
// a distance between two points, or from a point to a line, and can be measured at any pose. That
// is exact for corners and for straight and circular edges, and of second order for ovals.
#ifndef ORRERY_PLANAR_BOND_H
#define ORRERY_PLANAR_BOND_H

#include "collision/regions.h"
#include "math/double3.h"

typedef enum bond_kind {
    BOND_CONTACT,
    BOND_CABLE,
    BOND_ROD,
    BOND_PIN, ///< Along one axis of the world. A pin is two of these.
} bond_kind;

typedef enum bond_form {
    BOND_FLAT_FIRST, ///< The first side is a line through its anchor, and `axis` turns with it.
    BOND_FLAT_SECOND,
    BOND_OUTSIDE, ///< The gap grows as the anchors part.
    BOND_INSIDE,  ///< It shrinks as they part, as in a bowl or on a cable.
    BOND_ALONG,   ///< It is measured along an `axis` that never turns.
} bond_form;

typedef enum bond_row {
    ROW_NORMAL,
    ROW_SLIDING,
    ROW_ROLLING,
    BOND_ROWS,
} bond_row;

/// How a bond lies at one moment.
typedef struct bond_lie {
    orr_vec2 normal; ///< The way that it pushes the second body.
    orr_vec2 arms[2];
    double gap;
} bond_lie;

typedef struct bond {
    uint32_t bodies[2];
    uint32_t shapes[2]; ///< Their slots; 0 for a joint or an added hit.
    bond_kind kind;
    bond_form form;
    orr_vec2 anchors[2]; ///< From each centre of mass, in the body's frame.
    orr_vec2 axis;
    double radii[2];
    double restitution, static_friction, dynamic_friction;
    double rolling_friction, rolling_radius;

    // The rest is for the cluster that it is in.
    uint32_t key; ///< Names it from one step to the next, all but uniquely.
    bond_lie now, end;
    double impulses[BOND_ROWS];
    uint32_t rows[BOND_ROWS]; ///< From 1; 0 for a row that it lacks.
    bool is_held;             ///< The resting solver has it.
    bool was_loaded, is_sliding;
} bond;

static inline bool bond_is_two_way(const bond *tie)
{
    return tie->kind == BOND_ROD || tie->kind == BOND_PIN;
}

static inline bool bond_bears_load(const bond *tie)
{
    return tie->is_held && (bond_is_two_way(tie) || tie->impulses[ROW_NORMAL] > 0);
}

/// Fills in the geometry. `poses` are those of the centres of mass.
void bond_fit(bond *tie, const region_contact *contact, const pose2 poses[2], double touching);

bond_lie bond_lie_at(const bond *tie, const pose2 poses[2]);

/// How far rounding can put its gap out, with one of its bodies at `position`.
double bond_rounding(const bond *tie, orr_vec2 position);

/// What a unit impulse in that row gives to one side, and so how that side's velocity counts in it.
static inline orr_vec3 bond_jacobian(const bond *tie, const bond_lie *lie, bond_row row, int side)
{
    const double sign = side ? 1 : -1;
    if (row == ROW_ROLLING) {
        return (orr_vec3){0, 0, sign * tie->rolling_radius};
    }
    const orr_vec2 along = d2_scale(row == ROW_NORMAL ? lie->normal : d2_left(lie->normal), sign);
    return (orr_vec3){along.x, along.y, d2_cross(lie->arms[side], along)};
}

static inline double bond_speed(const bond *tie, const bond_lie *lie, bond_row row,
                                const orr_vec3 velocities[2])
{
    return d3_dot(bond_jacobian(tie, lie, row, 0), velocities[0]) +
           d3_dot(bond_jacobian(tie, lie, row, 1), velocities[1]);
}

/// A contact as it lies between two centres of mass.
static inline bond_lie lie_of_contact(const region_contact *contact, const pose2 poses[2])
{
    return (bond_lie){
        contact->normal,
        {d2_sub(contact->point, poses[0].position), d2_sub(contact->point, poses[1].position)},
        contact->gap};
}

#endif
