// Capsules and spheres against each other. A sphere is a capsule of no length.
#include "collision/manifold.h"
#include "collision/segments.h"

// For cores that meet, where any way out will do.
static vec3 way_out(const solid *a, segment core_b)
{
    if (a->kind == SOLID_SPHERE) {
        return (vec3){0, 1, 0};
    }
    const vec3 across = v3_cross((vec3){0, 1, 0}, core_b.direction);
    return v3_length_squared(across) > 1e-6F ? v3_normalise(across) : (vec3){1, 0, 0};
}

// Capsules that lie side by side touch at both ends of the stretch that they share.
static bool add_shared_stretch(const solid *a, const solid *b, segment core_b, float margin,
                               manifold *result)
{
    float ends[2] = {-core_b.half_length, core_b.half_length};
    if (fabsf(core_b.direction.y) < NEARLY_PARALLEL || fabsf(result->normal.y) > 0.07F ||
        !segment_clip(core_b, 1, a->core.y, &ends[0], &ends[1]) ||
        ends[1] - ends[0] < 0.01F * b->radius) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        const vec3 end = segment_at(core_b, ends[i]);
        const float gap = v3_dot((vec3){end.x, 0, end.z}, result->normal) - a->radius - b->radius;
        manifold_add_round(result, end, b->radius, max_float(gap, result->separation), margin);
    }
    return result->count > 0;
}

void collide_rounds(const solid *a, const solid *b, pose at, float margin, manifold *result)
{
    const segment core_a = {V3_ZERO, {0, 1, 0}, a->core.y};
    segment core_b = {at.position, {0, 1, 0}, b->core.y};
    vec3 on_a;
    vec3 on_b = at.position;
    if (b->kind == SOLID_SPHERE) {
        on_a = (vec3){0, clamp_float(on_b.y, -a->core.y, a->core.y), 0};
    } else {
        core_b.direction = quat_rotate(at.rotation, core_b.direction);
        segments_nearest(core_a, core_b, &on_a, &on_b);
    }
    const vec3 offset = v3_sub(on_b, on_a);
    const float distance = v3_length(offset);
    const float radii = a->radius + b->radius;
    result->normal = distance > 1e-5F * radii ? v3_scale(offset, 1 / distance) : way_out(a, core_b);
    result->separation = distance - radii;
    if (result->separation < margin && !add_shared_stretch(a, b, core_b, margin, result)) {
        manifold_add_round(result, on_b, b->radius, result->separation, margin);
    }
}
