// Finding the widest gap, where thin solids or a deep overlap give it several summits.
#include "collision/gap.h"
#include "numerics/eigen.h"

// The search ends once it can gain no more than this share of the solids' size.
static const double least_gain_share = 1e-9;

// Halving the logarithm of any range of doubles reaches that gain well within this many levels.
enum {
    MAX_LEVELS = 64
};

static void try_start(const smooth_pair *pair, orr_vec3 start, gap *best)
{
    if (d3_is_finite(start) && d3_length_squared(start) > 0) {
        const gap found = climb_gap(pair, start);
        *best = found.width > best->width ? found : *best;
    }
}

// Solves m x = v by elimination, which unlike cofactors stays accurate for a needle's matrix.
static orr_vec3 solve(dsym3 m, orr_vec3 v)
{
    const double y_per_x = m.xy / m.xx;
    const double z_per_x = m.xz / m.xx;
    const double yy = m.yy - y_per_x * m.xy;
    const double yz = m.yz - y_per_x * m.xz;
    const double vy = v.y - y_per_x * v.x;
    const double z = (v.z - z_per_x * v.x - yz / yy * vy) / (m.zz - z_per_x * m.xz - yz / yy * yz);
    const double y = (vy - yz * z) / yy;
    return (orr_vec3){v.x / m.xx - y_per_x * y - z_per_x * z, y, z};
}

// Climbs from the normal with which b, scaled about its centre, would touch each face, edge and
// corner of the core. If the solids are apart, one of these already parts them.
static void search_features(const smooth_pair *pair, gap *best)
{
    const dsym3 m = ellipsoid_matrix(&pair->b);
    for (int feature = 0; feature < 27; feature++) {
        const int digits[3] = {feature % 3, feature / 3 % 3, feature / 9};
        const orr_vec3 sides = {digits[0] - 1, digits[1] - 1, digits[2] - 1};
        if ((pair->core.x == 0 && sides.x < 1) || (pair->core.y == 0 && sides.y < 1) ||
            (pair->core.z == 0 && sides.z < 1)) {
            continue;
        }
        const orr_vec3 used = d3_abs(sides);
        const dsym3 within = {m.xx,
                              m.yy,
                              m.zz,
                              m.xy * used.x * used.y,
                              m.xz * used.x * used.z,
                              m.yz * used.y * used.z};
        const orr_vec3 reach = d3_mul(used, d3_sub(pair->offset, d3_mul(sides, pair->core)));
        try_start(pair, d3_dot(used, used) == 1 ? sides : solve(within, reach), best);
    }
}

// Of a's height to b's, along a normal.
typedef struct ratio_range {
    double low, high;
} ratio_range;

// With A and B the two matrices, the ellipsoid (1 + 1/s) A + (1 + s) B holds their Minkowski sum,
// and touches it at each normal whose ratio is s (Kurzhanski and Valyi, 1997). Shrunk a little, it
// is no higher than the sum at any normal whose ratio is in `range`. So the distance to it bounds
// the gap along all those. Returns whether that leaves room to beat `best`.
static bool may_hold_wider(const smooth_pair *pair, ratio_range range, double size, gap *best)
{
    const double s = sqrt(range.low * range.high);
    const double evenest = min_double(max_double(1, range.low), range.high);
    const double excess =
        (range.high / s + s / range.high - 2) * evenest / ((1 + evenest) * (1 + evenest));
    const dsym3 outer = dsym_add(dsym_scale(ellipsoid_matrix(&pair->a), 1 + 1 / s),
                                 dsym_scale(ellipsoid_matrix(&pair->b), 1 + s));
    orr_quat frame;
    orr_vec3 squares;
    principal_axes(dsym_scale(outer, 1 / (1 + excess)), &frame, &squares);
    const double noise = DBL_EPSILON * DBL_EPSILON * d3_greatest(squares);
    const orr_vec3 radii = {sqrt(max_double(squares.x, noise)), sqrt(max_double(squares.y, noise)),
                            sqrt(max_double(squares.z, noise))};
    const orr_vec3 offset = dquat_unrotate(frame, pair->offset);
    const orr_vec3 own_normal = ellipsoid_nearest_normal(radii, offset);
    const orr_vec3 normal = dquat_rotate(frame, own_normal);
    if (gap_width(pair, normal) > best->width + pair->tolerance) {
        try_start(pair, normal, best);
    }
    const double bound = d3_dot(own_normal, offset) - d3_length(d3_mul(radii, own_normal));
    return excess > least_gain_share && bound > best->width + least_gain_share * size;
}

static orr_vec3 radii_of(const ellipsoid_axes *shape)
{
    return (orr_vec3){d3_length(shape->half_axes[0]), d3_length(shape->half_axes[1]),
                      d3_length(shape->half_axes[2])};
}

// Branch and bound on the ratio of two ellipsoids' heights.
static void search_ratios(const smooth_pair *pair, gap *best)
{
    const orr_vec3 a = radii_of(&pair->a);
    const orr_vec3 b = radii_of(&pair->b);
    const double size = min_double(d3_greatest(a), d3_greatest(b));
    ratio_range waiting[MAX_LEVELS] = {
        {d3_least(a) / d3_greatest(b), d3_greatest(a) / d3_least(b)}};
    for (int count = 1; count > 0;) {
        const ratio_range range = waiting[--count];
        if (may_hold_wider(pair, range, size, best) && count + 2 <= MAX_LEVELS) {
            const double middle = sqrt(range.low * range.high);
            waiting[count++] = (ratio_range){range.low, middle};
            waiting[count++] = (ratio_range){middle, range.high};
        }
    }
}

static double beyond(double place, double half)
{
    return place - min_double(max_double(place, -half), half);
}

gap widest_gap(const smooth_pair *pair)
{
    const orr_vec3 away = {beyond(pair->offset.x, pair->core.x),
                           beyond(pair->offset.y, pair->core.y),
                           beyond(pair->offset.z, pair->core.z)};
    gap best = climb_gap(pair, d3_length(away) > pair->tolerance ? away : (orr_vec3){0, 1, 0});
    // By Blaschke's rolling theorem, a summit that is no deeper than this is the highest.
    if (best.is_summit &&
        -best.width <= ellipsoid_sharpest_radius(&pair->a) + ellipsoid_sharpest_radius(&pair->b)) {
        return best;
    }
    if (d3_is_zero(pair->a.half_axes[0])) {
        search_features(pair, &best);
    } else {
        search_ratios(pair, &best);
    }
    return best;
}
