// The proximity test, which passes over shapes that are too far apart, and the look at the rest.
//
// A pair is examined if and only if the two shapes' own boxes overlap. The trees only find those
// pairs faster than trying every one, so no result can depend on whether they are used.
#ifndef ORRERY_PLANAR_PROXIMITY_H
#define ORRERY_PLANAR_PROXIMITY_H

#include "planar/planar.h"

/// Holds the shape from the start of its body's flight until `until_s`, and `margin` more.
aabb box_of_flight(const planar_system *planar, const planar_shape *shape, double until_s,
                   double margin);

/// Sets the boxes of a body's shapes to those.
void box_body(planar_system *planar, uint32_t body, double until_s, double margin);

/// Returns false if scratch memory ran out. The trees are passed over until it has been called.
bool settle_trees(planar_system *planar, scratch *arena);

/// Visits the shapes that a shape may collide with and whose boxes overlap a box, in no stated
/// order.
typedef struct neighbours {
    const planar_system *planar;
    const planar_shape *shape;
    aabb box;
    int group, last_group;
    bool uses_trees;
    uint32_t slot;
    tree_query query;
} neighbours;

void neighbours_start(neighbours *walk, const planar_system *planar, const planar_shape *shape,
                      aabb box);

/// Null when there are no more.
const planar_shape *neighbours_next(neighbours *walk);

/// Two shapes, in the one order in which they are ever looked at: the second is dynamic.
typedef struct shape_couple {
    const planar_shape *shapes[2];
} shape_couple;

shape_couple couple_of(const planar_shape *a, const planar_shape *b);

/// A contact between the two, with its bodies and its surface but no geometry.
bond bond_between(const planar_system *planar, shape_couple couple);

/// How far the two may move against each other between looks while they are close.
double stride_of(shape_couple couple);

/// `poses` are those of the centres of mass. A deep overlap's way out is listed as its last
/// contact.
void find_contacts_of(const planar_system *planar, shape_couple couple, const pose2 poses[2],
                      double reach, region_contacts *found);

/// The same between slices, where the bodies stand.
void find_standing_contacts(const planar_system *planar, shape_couple couple, double reach,
                            region_contacts *found);

#endif
