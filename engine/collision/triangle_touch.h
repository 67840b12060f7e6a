// The contact of a convex solid with one of the triangles near it, as if no other were there.
#ifndef ORRERY_COLLISION_TRIANGLE_TOUCH_H
#define ORRERY_COLLISION_TRIANGLE_TOUCH_H

#include "collision/nearby.h"

/// An edge is part of a contact's feature if it slopes away from the normal's plane by less.
#define FEATURE_SLOPE 0.02F

/// Finds the solid's points that lie over the triangle when it enters its plane.
void touch_face(const mesh_probe *probe, const near_triangle *each, patch *made);

/// The same, into `face`, and then the contact that takes in the edges too. `bend` is the sine of
/// the greatest angle between the triangle and any other that is near.
void touch_triangle(const mesh_probe *probe, const near_triangle *each, float bend, manifold *face,
                    patch *made);

#endif
