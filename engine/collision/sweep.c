// The manifold of two solids at the moment within a step when they touch.
#include "collision/sweep.h"

enum {
    // Newton's method on a convex gap; flat faces need one step, and balls a few.
    MAX_NEWTON_STEPS = 10,
};

// The gap at a share of the travel, and its rate of change.
typedef struct tangent {
    float share, gap, slope;
} tangent;

// Under straight travel the gap is convex in time, so a tangent never overshoots a root; and once
// there is a tangent on each side of the least gap, the next guess is where the two meet.
static float next_guess(tangent closing, const tangent *opening, float skin)
{
    if (opening) {
        return (opening->gap - closing.gap + closing.slope * closing.share -
                opening->slope * opening->share) /
               (closing.slope - opening->slope);
    }
    return min_float(closing.share + (closing.gap + skin) / -closing.slope, 1);
}

static float find_moment(const solid *a, const solid *b, pose at, vec3 travel, float margin,
                         float skin, manifold *result)
{
    tangent now = {0, result->separation, v3_dot(result->normal, travel)};
    tangent closing = now;
    tangent opening = now;
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        const bool bracketed = opening.slope >= 0;
        const float share = clamp_float(next_guess(closing, bracketed ? &opening : NULL, skin),
                                        closing.share, bracketed ? opening.share : 1);
        collide(a, b, (pose){v3_add_scaled(at.position, travel, share), at.rotation}, margin,
                result);
        now = (tangent){share, result->separation, v3_dot(result->normal, travel)};
        if (now.gap < -0.5F * skin || fabsf(now.slope) < 0.1F * skin ||
            (share == 1 && now.slope < 0)) {
            break;
        }
        *(now.slope < 0 ? &closing : &opening) = now;
    }
    return now.share;
}

float collide_moving(const solid *a, const solid *b, pose at, vec3 travel, float margin, float skin,
                     manifold *result)
{
    const float distance = v3_length(travel);
    collide(a, b, at, margin + distance, result);
    const float gap = result->separation;
    float share = 0;
    // The solver looks a substep past the end, and would turn a quick body aside at the plane of an
    // edge that it only passes.
    const float steps_ahead = distance > margin / 8 ? 2 : 1;
    if (gap > 0 && gap + steps_ahead * v3_dot(result->normal, travel) < 0 && distance > skin &&
        a->kind != SOLID_PLANE) {
        share = find_moment(a, b, at, travel, margin + distance, skin, result);
    }
    const float closing = max_float(-v3_dot(result->normal, travel), 0);
    int kept = 0;
    for (int i = 0; i < result->count; i++) {
        manifold_point point = result->points[i];
        point.separation += closing * share;
        if (point.separation - closing < margin) {
            result->points[kept++] = point;
        }
    }
    result->count = kept;
    result->separation = gap;
    return share;
}
