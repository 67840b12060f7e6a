// The nearest points of two ellipses. The gap along a normal is the room between the two tangents
// across it, and the signed distance is the widest such gap.
//
// Taking the sum of their least radii of curvature off both leaves a convex problem: until the
// overlap is that deep, a normal whose gap is the widest nearby is the best of all.
#include "collision/ovals.h"

#include "numerics/simplex.h"

enum {
    QUICK_STEPS = 8,
    // Enough to halve a quarter turn down to rounding, twice over.
    SURE_STEPS = 120,
    SIMPLEX_ITERATIONS = 200,
};

// Of that sum. The normal is ever less well defined as an overlap nears the whole of it.
static const double deepest_share = 0.75;
// Of the distance between the centres. Values alone place a minimum to 1e-8 at best.
static const double simplex_share = 1e-5;
// In radians: a few roundings.
static const double least_turn = 1e-15;

typedef struct oval_pair {
    const posed_oval *a, *b;
    orr_vec2 offset;
    double least_curve_radius;
} oval_pair;

typedef struct tangency {
    orr_vec2 point; ///< From the centre.
    double curve_radius;
} tangency;

static tangency tangency_of(const posed_oval *oval, orr_vec2 normal)
{
    const orr_vec2 r = oval->radii;
    const orr_vec2 local = d2_unrotate(oval->at.turn, normal);
    const orr_vec2 stretched = {r.x * local.x, r.y * local.y};
    const double reach = d2_length(stretched);
    if (reach == 0) {
        return (tangency){D2_ZERO, 0};
    }
    const orr_vec2 share = d2_scale(r, 1 / reach);
    const orr_vec2 point = {share.x * stretched.x, share.y * stretched.y};
    return (tangency){d2_rotate(oval->at.turn, point), share.x * share.y * share.x * r.y};
}

static double least_curve_radius(orr_vec2 radii)
{
    const double least = min_double(radii.x, radii.y);
    return least > 0 ? least * least / max_double(radii.x, radii.y) : 0;
}

typedef struct probe {
    orr_vec2 normal;
    tangency a, b;
    /// The gap, and its derivative as the normal turns anticlockwise.
    double gap, slope;
} probe;

static probe probe_along(const oval_pair *pair, orr_vec2 direction)
{
    probe p = {.normal = d2_scale(direction, 1 / d2_length(direction))};
    p.a = tangency_of(pair->a, p.normal);
    p.b = tangency_of(pair->b, p.normal);
    const orr_vec2 between = d2_sub(pair->offset, d2_add(p.a.point, p.b.point));
    p.gap = d2_dot(p.normal, between);
    p.slope = d2_cross(p.normal, between);
    return p;
}

// Minus the gap's second derivative.
static double stiffness_of(const probe *p)
{
    return p->gap + p->a.curve_radius + p->b.curve_radius;
}

static orr_vec2 newton_direction(const probe *p)
{
    return d2_add_scaled(p->normal, d2_left(p->normal), p->slope / stiffness_of(p));
}

static bool is_level(const oval_pair *pair, const probe *p)
{
    return fabs(p->slope) <=
           least_turn * (stiffness_of(p) + fabs(pair->offset.x) + fabs(pair->offset.y));
}

static bool is_shallow(const oval_pair *pair, const probe *p)
{
    return p->gap >= -deepest_share * pair->least_curve_radius;
}

// Strictly convex, and least at the best normal times its gap plus the least radii of curvature.
static double simplex_objective(void *user, orr_vec2 at)
{
    const oval_pair *pair = user;
    const double length = d2_length(at);
    return length > 0 ? length * (length / 2 - probe_along(pair, at).gap - pair->least_curve_radius)
                      : 0;
}

static bool is_between(orr_vec2 right, orr_vec2 direction, orr_vec2 left)
{
    return d2_cross(right, direction) > 0 && d2_cross(direction, left) > 0;
}

// The best normal is within a quarter turn of the line of centres, and within a quarter turn of it
// the slope's sign says on which side it lies. So Newton's method can be kept in a bracket.
static probe polish(const oval_pair *pair, orr_vec2 guess)
{
    probe p = probe_along(pair, pair->offset);
    probe best = p;
    orr_vec2 left = d2_left(p.normal);
    orr_vec2 right = d2_scale(left, -1);
    for (int step = 0; step < SURE_STEPS && !is_level(pair, &p); step++) {
        *(p.slope > 0 ? &right : &left) = p.normal;
        guess = step == 0 ? guess : newton_direction(&p);
        // Every third step halves, since Newton's can hop from side to side of a thin oval.
        const bool is_trusted = step % 3 != 2 && is_between(right, guess, left);
        p = probe_along(pair, is_trusted ? guess : d2_add(left, right));
        best = p.gap > best.gap ? p : best;
        if (d2_cross(right, left) <= least_turn) {
            break;
        }
    }
    return is_shallow(pair, &p) ? p : best;
}

static probe search(oval_pair *pair)
{
    const double size = d2_length(pair->offset);
    if (size == 0) {
        const posed_oval *a = pair->a;
        return probe_along(pair, a->radii.x < a->radii.y ? a->at.turn : d2_left(a->at.turn));
    }
    const orr_vec2 along = d2_scale(pair->offset, 0.5);
    const orr_vec2 start[3] = {pair->offset, d2_add(along, d2_left(along)),
                               d2_sub(along, d2_left(along))};
    orr_minimum found;
    // Even one that has not closed is a fair guess.
    (void)simplex_minimise(simplex_objective, pair, start, simplex_share * size, SIMPLEX_ITERATIONS,
                           &found);
    return polish(pair, found.point);
}

static oval_pair pair_of(const posed_oval *a, const posed_oval *b)
{
    return (oval_pair){a, b, d2_sub(b->at.position, a->at.position),
                       least_curve_radius(a->radii) + least_curve_radius(b->radii)};
}

// A point on a flat side moves far as the normal turns, so the sharper side's point fixes both.
static bool report(const oval_pair *pair, const probe *p, orr_oval_separation *nearest)
{
    const orr_vec2 across = d2_scale(p->normal, p->gap);
    const orr_vec2 on_a = p->a.curve_radius <= p->b.curve_radius
                              ? d2_add(pair->a->at.position, p->a.point)
                              : d2_sub(d2_sub(pair->b->at.position, p->b.point), across);
    *nearest = (orr_oval_separation){p->gap, p->normal, on_a, d2_add(on_a, across)};
    return is_shallow(pair, p);
}

bool ovals_nearest(const posed_oval *a, const posed_oval *b, orr_oval_separation *nearest)
{
    oval_pair pair = pair_of(a, b);
    const probe found = search(&pair);
    return report(&pair, &found, nearest);
}

bool ovals_nearest_from(const posed_oval *a, const posed_oval *b, orr_vec2 guess,
                        orr_oval_separation *nearest)
{
    const oval_pair pair = pair_of(a, b);
    guess = d2_dot(guess, pair.offset) > 0 ? guess : pair.offset;
    for (int step = 0; step < QUICK_STEPS && d2_dot(guess, pair.offset) > 0; step++) {
        const probe p = probe_along(&pair, guess);
        if (is_level(&pair, &p) && is_shallow(&pair, &p)) {
            return report(&pair, &p, nearest);
        }
        guess = stiffness_of(&p) > 0 ? newton_direction(&p) : D2_ZERO;
    }
    return ovals_nearest(a, b, nearest);
}
