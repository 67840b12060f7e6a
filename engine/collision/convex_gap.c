// The widest gap between two convex solids. Most contacts are a point of b over a face of a, which
// one support point proves; only the rest need a search.
#include "collision/convex_gap.h"

#include "collision/segments.h"

// Of the thinner solid. It leaves a normal between two curves wrong by 0.002 radians at most.
static const double tolerance_share = 2e-6;

// Of the gap: finer than a float can show, and for a contact, which only has to know roughly
// where solids that are still apart will meet.
static const double exact_share = 5e-8;
static const double contact_share = 2e-3;

// A mesh's edges stand for a surface that they only approach, so they need less care.
static const double triangle_coarseness = 16;

// Of the lengths in play, for a solid that is only a point.
static const double rounding_share = 1e-10;

void difference_of(const solid *a, const solid *b, pose at, bool is_exact, difference *pair)
{
    pair->a = a;
    pair->b = b;
    pair->offset = d3_widen(at.position);
    vec3 axes[3];
    quat_axes(at.rotation, axes);
    for (int i = 0; i < 3; i++) {
        pair->axes[i] = d3_widen(axes[i]);
    }
    pair->tolerance = tolerance_share * min_float(solid_thickness(a), solid_thickness(b)) +
                      rounding_share * (d3_greatest(d3_abs(pair->offset)) + a->core.x + b->core.x);
    pair->tolerance *= !is_exact && a->kind == SOLID_TRIANGLE ? triangle_coarseness : 1;
    pair->tolerance_share = is_exact ? exact_share : contact_share;
    pair->width = -DBL_MAX;
    pair->normal = (orr_vec3){0, 1, 0};
    pair->witness = pair->offset;
}

// Measures the gap over a face of a. Returns the point at which to ask whether that is the widest:
// the witness if it is under the face, and else its foot on the face.
static orr_vec3 probe_face(difference *pair, orr_vec3 normal, double offset)
{
    pair->normal = normal;
    pair->witness = difference_support_of_b(pair, d3_neg(normal));
    pair->width = d3_dot(normal, pair->witness) - offset;
    return d3_sub_scaled(pair->witness, normal, max_double(pair->width, 0));
}

// Whether a point of a that has this height above its highest face proves the gap: no other face
// offers it a shorter way out.
static bool is_proof(const difference *pair, double height)
{
    return height <= min_double(pair->width, 0) + pair->tolerance;
}

static bool lies_over_box(difference *pair)
{
    const vec3 half = pair->a->core;
    const vec3 centre = v3_narrow(pair->offset);
    const int axis = v3_greatest_axis(v3_sub(v3_abs(centre), half));
    const orr_vec3 point = probe_face(
        pair, d3_widen(v3_along(axis, sign_float(v3_get(centre, axis)))), v3_get(half, axis));
    return is_proof(pair, d3_greatest(d3_sub(d3_abs(point), d3_widen(half))));
}

static const hull_face *highest_face(const hull *shape, vec3 point)
{
    const hull_face *best = shape->faces;
    float height = -FLT_MAX;
    for (const hull_face *face = best, *end = best + shape->face_count; face < end; face++) {
        const float candidate = v3_dot(face->normal, point) - face->offset;
        best = candidate > height ? face : best;
        height = max_float(candidate, height);
    }
    return best;
}

static bool lies_over_hull(difference *pair, double enough)
{
    const hull_face *face = highest_face(pair->a->hull, v3_narrow(pair->offset));
    const orr_vec3 point = probe_face(pair, d3_widen(face->normal), face->offset);
    if (pair->width > enough) {
        return true;
    }
    const hull_face *other = highest_face(pair->a->hull, v3_narrow(point));
    return other == face || is_proof(pair, d3_dot(d3_widen(other->normal), point) - other->offset);
}

static bool triangle_holds(const orr_vec3 corners[3], orr_vec3 area, orr_vec3 point)
{
    for (int i = 0, before = 2; i < 3; before = i++) {
        const orr_vec3 edge = d3_sub(corners[i], corners[before]);
        if (d3_dot(d3_cross(edge, d3_sub(point, corners[i])), area) < 0) {
            return false;
        }
    }
    return true;
}

// A solid that dips a little through a triangle leaves the way it came, even if an edge is nearer.
static bool lies_over_triangle(difference *pair, double enough)
{
    const vec3 *given = pair->a->corners;
    const orr_vec3 corners[3] = {d3_widen(given[0]), d3_widen(given[1]), d3_widen(given[2])};
    const orr_vec3 area = d3_cross(d3_sub(corners[1], corners[0]), d3_sub(corners[2], corners[0]));
    if (!(d3_length_squared(area) > 0)) {
        return false;
    }
    const orr_vec3 front = d3_normalise(area);
    const double rise = d3_dot(front, d3_sub(pair->offset, corners[0]));
    const orr_vec3 normal = rise < 0 ? d3_neg(front) : front;
    probe_face(pair, normal, d3_dot(normal, corners[0]));
    if (pair->width > enough) {
        return true;
    }
    if (!triangle_holds(corners, area, pair->witness)) {
        return false;
    }
    if (pair->width >= 0) {
        return true;
    }
    // The line from the witness to b's centre is within b, and must pass through the triangle.
    const double depth = -pair->width;
    return 10 * depth < solid_thickness(pair->b) &&
           triangle_holds(corners, area,
                          d3_add_scaled(pair->witness, d3_sub(pair->offset, pair->witness),
                                        depth / (depth + fabs(rise))));
}

// In the plane through the axis and the ball's centre, a cylinder or a cone is a polygon.
static void measure_ball_against_rims(difference *pair)
{
    const double radius = pair->a->core.x;
    const double half = pair->a->core.y;
    const orr_vec3 centre = pair->offset;
    const double across = sqrt(centre.x * centre.x + centre.z * centre.z);
    const bool is_cone = pair->a->kind == SOLID_CONE;
    const orr_vec3 point = {across, centre.y, 0};
    const orr_vec3 outline[4] = {
        {0, -half, 0}, {radius, -half, 0}, {is_cone ? 0 : radius, half, 0}, {0, half, 0}};
    orr_vec3 normal = D3_ZERO;
    double least = DBL_MAX;
    bool is_inside = true;
    for (int i = 0; i < (is_cone ? 2 : 3); i++) {
        const orr_vec3 edge = d3_sub(outline[i + 1], outline[i]);
        const orr_vec3 outward = {edge.y, -edge.x, 0};
        const orr_vec3 from_start = d3_sub(point, outline[i]);
        const double along = d3_dot(from_start, edge) / d3_length_squared(edge);
        const orr_vec3 away = d3_sub_scaled(from_start, edge, clamp_double(along, 0, 1));
        is_inside = is_inside && d3_dot(from_start, outward) <= 0;
        if (d3_length_squared(away) < least) {
            least = d3_length_squared(away);
            normal = (along < 0 || along > 1) && least > 0 ? away : outward;
        }
    }
    normal = d3_normalise(normal);
    const orr_vec3 outwards =
        across > 0 ? (orr_vec3){centre.x / across, 0, centre.z / across} : (orr_vec3){1, 0, 0};
    pair->normal = d3_add_scaled((orr_vec3){0, normal.y, 0}, outwards, normal.x);
    pair->width = is_inside ? -sqrt(least) : sqrt(least);
}

// From a's axis to b's. For cylinders that lie side by side or across, it is the answer, and truer
// than any that the search would come to.
static orr_vec3 direction_between_axes(const difference *pair)
{
    vec3 on_a;
    vec3 on_b;
    segments_nearest((segment){V3_ZERO, {0, 1, 0}, pair->a->core.y},
                     (segment){v3_narrow(pair->offset), v3_narrow(pair->axes[1]), pair->b->core.y},
                     &on_a, &on_b);
    const orr_vec3 between = d3_widen(v3_sub(on_b, on_a));
    return d3_length_squared(between) > 0 ? d3_normalise(between) : (orr_vec3){1, 0, 0};
}

// Where a face has been tried, the point of b that it found is a good start.
static void start_search(difference *pair, difference_simplex *simplex)
{
    const orr_vec3 on_b = pair->witness;
    difference_point *points = simplex->points;
    if (pair->a->kind == SOLID_TRIANGLE) {
        for (int i = 0; i < 3; i++) {
            points[i] = (difference_point){d3_sub(on_b, d3_widen(pair->a->corners[i])), on_b};
        }
        reduce_triangle(simplex);
        return;
    }
    points[0] = solid_has_rim(pair->a)
                    ? difference_probe(pair, direction_between_axes(pair))
                    : (difference_point){d3_sub(on_b, core_support(pair->a, pair->normal)), on_b};
    simplex->count = 1;
    simplex->nearest = points[0].at;
    simplex->shares[0] = 1;
}

bool find_convex_gap(difference *pair, double enough)
{
    const solid_kind kind = pair->a->kind;
    if ((kind == SOLID_TRIANGLE && lies_over_triangle(pair, enough)) ||
        (kind == SOLID_BOX && lies_over_box(pair)) ||
        (kind == SOLID_HULL && lies_over_hull(pair, enough)) || pair->width > enough) {
        return true;
    }
    if (solid_has_rim(pair->a) && pair->b->kind == SOLID_SPHERE) {
        measure_ball_against_rims(pair);
        return false;
    }
    difference_simplex simplex;
    start_search(pair, &simplex);
    difference_search(pair, &simplex, enough);
    return false;
}
