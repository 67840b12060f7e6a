// An ellipsoid against a plane, a box, a capsule, a sphere or another ellipsoid.
#include "collision/gap.h"
#include "collision/manifold.h"

// Of the solids' size. Finer than a float can show.
static const double tolerance_share = 1e-8;

static gap gap_to_sphere_centre(orr_vec3 radii, orr_vec3 centre)
{
    const orr_vec3 normal = ellipsoid_nearest_normal(radii, centre);
    return (gap){d3_dot(normal, centre) - d3_length(d3_mul(radii, normal)), normal, D3_ZERO, true};
}

static gap gap_to_ellipsoid(const solid *a, const solid *b, pose at)
{
    smooth_pair pair = {
        .b = ellipsoid_from(d3_widen(b->core), dquat_normalise(dquat_widen(at.rotation))),
        .offset = d3_widen(at.position)};
    if (a->kind == SOLID_PLANE) {
        const orr_vec3 up = {0, 1, 0};
        const ellipsoid_spot top = ellipsoid_spot_at(&pair.b, up);
        return (gap){pair.offset.y - top.height, up, d3_neg(top.point), true};
    }
    if (a->kind == SOLID_ELLIPSOID) {
        pair.a = ellipsoid_from(d3_widen(a->core), DQUAT_IDENTITY);
    } else {
        pair.core = d3_widen(a->core);
    }
    pair.tolerance = tolerance_share * (d3_greatest(d3_widen(b->core)) + d3_length(pair.offset));
    return widest_gap(&pair);
}

void collide_ellipsoid(const solid *a, const solid *b, pose at, float margin, manifold *result)
{
    const orr_vec3 centre = d3_widen(at.position);
    const gap found = b->kind == SOLID_SPHERE ? gap_to_sphere_centre(d3_widen(a->core), centre)
                                              : gap_to_ellipsoid(a, b, at);
    result->normal = v3_narrow(found.normal);
    result->separation = (float)(found.width - a->radius - b->radius);
    manifold_add_round(result, v3_narrow(d3_add(centre, found.point_b)), b->radius,
                       result->separation, margin);
}
