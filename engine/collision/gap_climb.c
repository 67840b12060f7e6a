// Widening a gap by Newton's method on the sphere of normals, whose Hessian is the solids' radii of
// curvature. A core puts creases in the gap, where a component of the normal is 0; the climb
// follows a crease for as long as it is a ridge.
#include "collision/gap.h"

enum {
    // Round solids need about four steps; a blade a million times wider than thick, dozens.
    MAX_STEPS = 200,
    MAX_HALVINGS = 60,
};

typedef struct climber {
    const smooth_pair *pair;
    orr_vec3 normal;
    /// On each axis, the side of the core that faces b; 0 while on that axis's crease.
    double sides[3];
    double width;
    ellipsoid_spot a, b;
} climber;

static double part_of(orr_vec3 v, int axis)
{
    const double parts[3] = {v.x, v.y, v.z};
    return parts[axis];
}

static double width_between(const smooth_pair *pair, orr_vec3 normal, double heights)
{
    return d3_dot(normal, pair->offset) - d3_dot(d3_abs(normal), pair->core) - heights;
}

double gap_width(const smooth_pair *pair, orr_vec3 normal)
{
    return width_between(pair, normal,
                         d3_length(ellipsoid_stretch(&pair->a, normal)) +
                             d3_length(ellipsoid_stretch(&pair->b, normal)));
}

static void stand_at(climber *at, orr_vec3 direction)
{
    const orr_vec3 sides = {at->sides[0], at->sides[1], at->sides[2]};
    at->normal = d3_normalise(d3_mul(direction, d3_abs(sides)));
    at->a = ellipsoid_spot_at(&at->pair->a, at->normal);
    at->b = ellipsoid_spot_at(&at->pair->b, at->normal);
    at->width = width_between(at->pair, at->normal, at->a.height + at->b.height);
}

// From a's witness point to b's, which is also the gradient of the width.
static orr_vec3 span_of(const climber *at)
{
    const orr_vec3 corner =
        d3_mul(at->pair->core, (orr_vec3){at->sides[0], at->sides[1], at->sides[2]});
    return d3_sub(d3_sub(at->pair->offset, corner), d3_add(at->a.point, at->b.point));
}

// Returns how many ways the normal is free to turn. The other tangents are 0.
static int free_tangents(const climber *at, orr_vec3 tangents[2])
{
    const orr_vec3 creases = {at->sides[0] == 0, at->sides[1] == 0, at->sides[2] == 0};
    const int count = 2 - (int)(creases.x + creases.y + creases.z);
    tangents[0] = count == 1 ? d3_cross(creases, at->normal) : D3_ZERO;
    tangents[1] = D3_ZERO;
    if (count == 2) {
        tangents_of(at->normal, tangents);
    }
    return count;
}

// Returns false if the witness points are already in line.
static bool newton_turn(const climber *at, orr_vec3 *turn)
{
    orr_vec3 tangents[2];
    const int count = free_tangents(at, tangents);
    const orr_vec3 span = span_of(at);
    const double u = d3_dot(span, tangents[0]);
    const double v = d3_dot(span, tangents[1]);
    if (fabs(u) + fabs(v) <= at->pair->tolerance) {
        return false;
    }
    const tangent_form a = ellipsoid_flatness(&at->pair->a, &at->a, tangents);
    const tangent_form b = ellipsoid_flatness(&at->pair->b, &at->b, tangents);
    tangent_form sum = {a.first + b.first, a.second + b.second, a.shared + b.shared};
    sum.second = count == 1 ? sum.first : sum.second;
    const double mean = (sum.first + sum.second) / 2;
    const double spread = tangent_form_spread(sum);
    // Where the width curves upwards, the step is that of the same curve downwards.
    const double least = fabs(mean - spread + at->width) + 4 * DBL_EPSILON * mean;
    const double lift = least + spread - mean;
    const orr_vec3 scaled =
        d3_add_scaled(d3_scale(tangents[0], (sum.second + lift) * u - sum.shared * v), tangents[1],
                      (sum.first + lift) * v - sum.shared * u);
    const double divisor = max_double(least * (least + 2 * spread), d3_length(scaled));
    *turn = d3_scale(scaled, 1 / divisor);
    return divisor > 0;
}

// Takes as much of the turn as widens the gap, up to the first crease. Returns false if none does.
static bool advance(climber *at, orr_vec3 turn)
{
    const smooth_pair *pair = at->pair;
    double share = 1;
    int crease = -1;
    for (int axis = 0; axis < 3; axis++) {
        const double towards = -at->sides[axis] * part_of(turn, axis);
        const double room = fabs(part_of(at->normal, axis));
        if (part_of(pair->core, axis) > 0 && towards * share > room) {
            share = room / towards;
            crease = axis;
        }
    }
    const double promised = d3_dot(span_of(at), turn);
    const double rounding = 4 * DBL_EPSILON *
                            (d3_length(pair->offset) + d3_length(at->a.point) +
                             d3_length(at->b.point) + fabs(at->width));
    for (int halving = 0; halving < MAX_HALVINGS; halving++) {
        climber next = *at;
        if (halving == 0 && crease >= 0) {
            next.sides[crease] = 0;
        } else if (share * d3_length(turn) < DBL_EPSILON) {
            break;
        }
        stand_at(&next, d3_add_scaled(at->normal, turn, share));
        if (next.width - at->width >= 0.25 * share * promised - rounding) {
            *at = next;
            return true;
        }
        share /= 2;
    }
    return false;
}

// Steps off the crease on which b's witness point most overhangs the core, if there is one.
static bool leave_crease(climber *at)
{
    const orr_vec3 span = span_of(at);
    double most = at->pair->tolerance;
    int chosen = -1;
    for (int axis = 0; axis < 3; axis++) {
        const double overhang = fabs(part_of(span, axis)) - part_of(at->pair->core, axis);
        if (at->sides[axis] == 0 && overhang > most) {
            most = overhang;
            chosen = axis;
        }
    }
    if (chosen >= 0) {
        at->sides[chosen] = part_of(span, chosen) < 0 ? -1 : 1;
    }
    return chosen >= 0;
}

// The flatter a surface is, the less surely a normal fixes a point on it. So the sharper one leads.
static orr_vec3 witness_on_b(const climber *at)
{
    if (at->a.height == 0) {
        return d3_neg(at->b.point);
    }
    orr_vec3 tangents[2];
    tangents_of(at->normal, tangents);
    const tangent_form a = ellipsoid_flatness(&at->pair->a, &at->a, tangents);
    const tangent_form b = ellipsoid_flatness(&at->pair->b, &at->b, tangents);
    return a.first + a.second < b.first + b.second
               ? d3_add(at->a.point, d3_sub(d3_scale(at->normal, at->width), at->pair->offset))
               : d3_neg(at->b.point);
}

gap climb_gap(const smooth_pair *pair, orr_vec3 start)
{
    climber at = {.pair = pair};
    for (int axis = 0; axis < 3; axis++) {
        const double part = part_of(start, axis);
        const bool on_crease = part == 0 && part_of(pair->core, axis) > 0;
        at.sides[axis] = part < 0 ? -1 : !on_crease;
    }
    stand_at(&at, start);
    bool is_summit = false;
    for (int step = 0; step < MAX_STEPS; step++) {
        orr_vec3 turn;
        const bool is_in_line = !newton_turn(&at, &turn);
        if ((is_in_line || !advance(&at, turn)) && !leave_crease(&at)) {
            is_summit = is_in_line;
            break;
        }
    }
    return (gap){at.width, at.normal, witness_on_b(&at), is_summit};
}
