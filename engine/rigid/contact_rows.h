// A contact as prepared for solving.
//
// A manifold has six degrees of freedom, however many points it has, and they fall in two blocks:
//   pressing: along the normal, and tilting about the two tangents;
//   rubbing:  along the two tangents, and twisting about the normal.
// The bodies' motion is turned into those six once, the points and friction are solved among them
// with a few multiplications each, and one impulse and one torque go back to the bodies.
#ifndef ORRERY_RIGID_CONTACT_ROWS_H
#define ORRERY_RIGID_CONTACT_ROWS_H

#include "rigid/side_rows.h"

typedef struct point_row {
    float mass;
    float start_separation, separation;
    float impulse;
    // Only with several points:
    float x, y;
    vec3 response; ///< Of its opening speed, to each pressing impulse.
    float lever;   ///< Its distance from the middle.
} point_row;

typedef struct contact_row {
    sides_row sides;
    vec3 normal, tangent, bitangent;

    float kept_share; ///< Of its `softness`.
    float friction, sliding_mass;
    vec3 rubbing_impulse;
    vec3 rubbing_per_push; ///< How the rubbing speeds answer to an impulse along the normal.
} contact_row;

/// Follows the `contact_row` of a contact with several points.
typedef struct patch_row {
    vec3 rubbing_per_tilt_1, rubbing_per_tilt_2;
    float twisting_mass;
    float sliding_per_twist[2];
    float centre_x, centre_y; ///< Of friction, from the stored anchors.
} patch_row;

#define CONTACT_ROW_WORDS(points)                                                                  \
    ((points) == 1 ? WORDS_IN(contact_row) + offsetof(point_row, x) / sizeof(float)                \
                   : WORDS_IN(contact_row) + WORDS_IN(patch_row) + (points)*WORDS_IN(point_row))

MATH_INLINE float *patch_of(float *row)
{
    return row + WORDS_IN(contact_row) * BATCH_LANES;
}

MATH_INLINE float *row_point(float *row, size_t points, size_t index)
{
    return patch_of(row) +
           (points == 1 ? 0 : WORDS_IN(patch_row) + index * WORDS_IN(point_row)) * BATCH_LANES;
}

#endif
