// The whole ellipse that a curved edge is a part of, and where two of them face each other.
//
// Along a unit normal m, the two are apart by F(m) = d . m - h(m) - side k(m), where d joins their
// centres and h and k are their support functions. They face each other where F has a local peak.
#include "geometry/region_curve.h"

enum {
    // Enough for bisection alone to reach rounding.
    MOST_REFINEMENTS = 64,
    // A sixteenth of a turn, halved so often, is as sharp as an oval of 4000 to 1.
    MOST_HALVINGS = 10,
    // Only curves that are almost the same all the way round come near it.
    MOST_SAMPLES = 400,
};

// Radians. Newton's next step would be its square.
static const double settled_turn = 1e-11;

orr_vec2 curve_support(const curve2 *curve, orr_vec2 normal)
{
    if (curve_is_round(curve)) {
        return d2_scale(normal, curve->radii.x);
    }
    const orr_vec2 local = d2_unrotate(curve->axis, normal);
    const orr_vec2 squashed = {local.x * curve->radii.x, local.y * curve->radii.y};
    return curve_stretch(curve, d2_scale(squashed, 1 / d2_length(squashed)));
}

static double radius_at_height(const curve2 *curve, double height)
{
    const double product = curve->radii.x * curve->radii.y;
    return curve_is_round(curve) ? curve->radii.x : product * product / (height * height * height);
}

double curve_radius(const curve2 *curve, orr_vec2 normal)
{
    return radius_at_height(curve, d2_dot(curve_support(curve, normal), normal));
}

orr_vec2 curve_squash(const curve2 *curve, orr_vec2 offset)
{
    const orr_vec2 local = d2_unrotate(curve->axis, offset);
    return (orr_vec2){local.x / curve->radii.x, local.y / curve->radii.y};
}

orr_vec2 curve_stretch(const curve2 *curve, orr_vec2 squashed)
{
    return d2_rotate(curve->axis,
                     (orr_vec2){squashed.x * curve->radii.x, squashed.y * curve->radii.y});
}

typedef struct facing_search {
    const curve2 *curve, *other;
    orr_vec2 offset;
    double side;
    double noise; ///< The rounding in a slope.
    int samples, count;
    orr_vec2 *normals;
} facing_search;

/// The first two derivatives of F by the normal's angle.
typedef struct sample {
    orr_vec2 normal;
    double slope, bend;
} sample;

static sample sample_at(facing_search *search, orr_vec2 normal)
{
    const orr_vec2 own = curve_support(search->curve, normal);
    const orr_vec2 others = curve_support(search->other, normal);
    const orr_vec2 across = d2_add_scaled(d2_sub(search->offset, own), others, -search->side);
    const double radii = radius_at_height(search->curve, d2_dot(own, normal)) +
                         search->side * radius_at_height(search->other, d2_dot(others, normal));
    search->samples++;
    return (sample){normal, d2_cross(normal, across), -d2_dot(normal, across) - radii};
}

static orr_vec2 half_way(orr_vec2 a, orr_vec2 b)
{
    return direction_of(d2_add(a, b), a);
}

// Newton's method, kept between a normal at which F rises and a later one at which it falls.
static orr_vec2 climb(facing_search *search, orr_vec2 low, orr_vec2 high, orr_vec2 normal)
{
    for (int i = 0; i < MOST_REFINEMENTS && d2_cross(low, high) > DBL_EPSILON; i++) {
        const sample here = sample_at(search, normal);
        *(here.slope > 0 ? &low : &high) = normal;
        if (here.bend < 0) {
            const double turn = -here.slope / here.bend;
            normal = direction_of(d2_add_scaled(normal, d2_left(normal), turn), normal);
            if (fabs(turn) < settled_turn) {
                break;
            }
        }
        if (!(d2_cross(low, normal) > 0 && d2_cross(normal, high) > 0)) {
            normal = half_way(low, high);
        }
    }
    return normal;
}

// Whether the slope plainly has one root between the samples, or plainly none.
static bool is_resolved(const facing_search *search, sample low, sample high)
{
    const double width = d2_cross(low.normal, high.normal);
    const double mean = (high.slope - low.slope) / width;
    const double most = max_double(max_double(low.bend, high.bend), mean);
    const double least = min_double(min_double(low.bend, high.bend), mean);
    const double steepest = max_double(most, -least);
    const bool is_monotonic = least > most / 2 || most < least / 2;
    const bool is_clear = (low.slope > 0) == (high.slope > 0) &&
                          min_double(fabs(low.slope), fabs(high.slope)) > width * steepest;
    return is_monotonic || is_clear || width * steepest < search->noise;
}

static void search_between(facing_search *search, sample low, sample high, int halvings)
{
    if (halvings < MOST_HALVINGS && search->samples < MOST_SAMPLES &&
        !is_resolved(search, low, high)) {
        const sample middle = sample_at(search, half_way(low.normal, high.normal));
        search_between(search, low, middle, halvings + 1);
        search_between(search, middle, high, halvings + 1);
    } else if (low.slope > 0 && high.slope <= 0 && search->count < MOST_FACINGS) {
        search->normals[search->count++] =
            climb(search, low.normal, high.normal, half_way(low.normal, high.normal));
    }
}

static double slenderness(const curve2 *curve)
{
    const orr_vec2 radii = curve->radii;
    return curve_is_round(curve) ? 1 : max_double(radii.x / radii.y, radii.y / radii.x);
}

// F changes fastest about the short axis of the more slender curve, so a sample is put there.
static void search_all_round(facing_search *search)
{
    const orr_vec2 sixteenth = {0.92387953251128674, 0.38268343236508978};
    const bool is_own = slenderness(search->curve) >= slenderness(search->other);
    const sample first = sample_at(search, is_own ? search->curve->axis : search->other->axis);
    sample low = first;
    for (int i = 1; i <= 16; i++) {
        const sample high = i == 16 ? first : sample_at(search, d2_rotate(sixteenth, low.normal));
        search_between(search, low, high, 0);
        low = high;
    }
}

// A point has two feet only within the evolute, which this box holds.
static bool has_one_foot(orr_vec2 radii, orr_vec2 local)
{
    const double focus_squared = fabs(radii.x * radii.x - radii.y * radii.y);
    return fabs(local.x) * radii.x > focus_squared || fabs(local.y) * radii.y > focus_squared;
}

static facing_search search_for(const curve2 *curve, const curve2 *other, double side)
{
    const orr_vec2 offset = d2_sub(other->centre, curve->centre);
    const double size = curve->radii.x + curve->radii.y + fabs(offset.x) + fabs(offset.y);
    return (facing_search){.curve = curve,
                           .other = other,
                           .offset = offset,
                           .side = side,
                           .noise = 16 * DBL_EPSILON * size};
}

// It is in the point's own quadrant.
orr_vec2 curve_nearest_normal(const curve2 *curve, orr_vec2 point)
{
    const curve2 dot = {point, {1, 0}, D2_ZERO};
    facing_search search = search_for(curve, &dot, 1);
    const orr_vec2 local = d2_unrotate(curve->axis, search.offset);
    const orr_vec2 x = d2_scale(curve->axis, local.x < 0 ? -1 : 1);
    const orr_vec2 y = d2_scale(d2_left(curve->axis), local.y < 0 ? -1 : 1);
    const bool x_is_first = d2_cross(x, y) > 0;
    // Within the evolute, a start on the long axis would sit in the trough between two peaks.
    const orr_vec2 start =
        has_one_foot(curve->radii, local) ? direction_of(search.offset, x) : half_way(x, y);
    return climb(&search, x_is_first ? x : y, x_is_first ? y : x, start);
}

int curve_facings(const curve2 *curve, const curve2 *other, double side,
                  orr_vec2 normals[MOST_FACINGS])
{
    const orr_vec2 offset = d2_sub(other->centre, curve->centre);
    if (curve_is_round(curve) && curve_is_round(other)) {
        normals[0] = direction_of(offset, curve->axis);
        return 1;
    }
    if (curve_is_round(other) && has_one_foot(curve->radii, d2_unrotate(curve->axis, offset))) {
        normals[0] = curve_nearest_normal(curve, other->centre);
        return 1;
    }
    facing_search search = search_for(curve, other, side);
    search.normals = normals;
    search_all_round(&search);
    return search.count;
}
