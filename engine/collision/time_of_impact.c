// When solids that move and turn first go too deep in each other, by conservative advancement
// (Mirtich, 1996): step by the gap over a bound on the closing speed.
#include "collision/sweep.h"
#include "geometry/shared.h"

enum {
    // Only a thin body that spins fast against something needs many. It then stops short.
    MAX_ADVANCES = 64,
};

// How far turning moves a surface, at most, over the whole of its motion.
typedef struct swing {
    vec3 turn;
    float radius, travel;
} swing;

typedef struct encounter {
    const moving_solid *mover;
    moving_solid obstacle;
    swing swings[2];
    vec3 travel; ///< Of the mover, against the obstacle.
    float depth;
    uint32_t *stalls;
} encounter;

pose moving_solid_at(const moving_solid *mover, float share)
{
    pose body = {v3_add_scaled(mover->body.position, mover->travel, share), mover->body.rotation};
    if (share > 0 && v3_length_squared(mover->turn) > 0) {
        body.rotation =
            quat_normalise(quat_mul(quat_from_turn(v3_scale(mover->turn, share)), body.rotation));
    }
    return pose_compose(body, mover->within_body);
}

static swing swing_of(const moving_solid *mover)
{
    if (v3_length_squared(mover->turn) == 0) {
        return (swing){V3_ZERO, 0, 0};
    }
    return (swing){mover->turn,
                   v3_length(mover->within_body.position) + solid_turning_radius(mover->shape),
                   solid_turning_speed(mover->shape, mover->within_body,
                                       quat_unrotate(mover->body.rotation, mover->turn))};
}

// Of a plane or a mesh, only the part that the mover can come to counts.
static swing swing_near(const moving_solid *obstacle, const moving_solid *mover, vec3 travel)
{
    const float radius = v3_length(v3_sub(mover->body.position, obstacle->body.position)) +
                         v3_length(travel) + v3_length(mover->within_body.position) +
                         v3_length(mover->shape->core) + mover->shape->radius;
    return (swing){obstacle->turn, radius, v3_length(obstacle->turn) * radius};
}

// A bound on how much the gap along `normal` narrows over the whole motion.
static float closing_along(const encounter *both, vec3 normal)
{
    float closing = -v3_dot(normal, both->travel);
    for (int i = 0; i < 2; i++) {
        const swing *each = &both->swings[i];
        if (each->travel > 0) {
            closing +=
                min_float(each->travel, v3_length(v3_cross(each->turn, normal)) * each->radius);
        }
    }
    return closing;
}

static float gap_at(const encounter *both, float share, vec3 *normal)
{
    return separation_between(both->obstacle.shape, moving_solid_at(&both->obstacle, share),
                              both->mover->shape, moving_solid_at(both->mover, share), normal);
}

// The gap to stop at. A mover that is stopped step after step must not creep through, so it gets
// about half, at most, of what is left before its centre is in.
static float limit_from(const encounter *both, float gap)
{
    const float overlap = max_float(-gap, 0);
    const float left = solid_thickness(both->mover->shape) - overlap;
    return -(overlap + clamp_float(left / 2, both->depth / 16, both->depth));
}

// From the gap at the start, to the share at which it is down to `limit`; or else to 1.
static float advance(const encounter *both, float gap, vec3 normal, float limit)
{
    const float near_enough = 0.25F * min_float(both->depth, min_float(gap, 0) - limit);
    float share = 0;
    for (int step = 0; step < MAX_ADVANCES; step++) {
        const float closing = closing_along(both, normal);
        // With some slack, so that a motion which was cut at the limit passes when swept again.
        if (gap - limit + near_enough / 2 >= closing * (1 - share)) {
            return 1;
        }
        if (gap - limit < near_enough) {
            return share;
        }
        share += (gap - limit) / closing;
        gap = gap_at(both, share, &normal);
    }
    ++*both->stalls;
    return share;
}

typedef struct triangle_sweep {
    encounter both;
    pose frame; ///< Of the mesh, at the start.
    pose start; ///< Of the mover, in that frame.
    bool is_one_sided;
    float limit; ///< One for all triangles, or a body that slides would trip on the next.
    float first;
} triangle_sweep;

// Measures the gap at the start, unless the triangle's own plane shows that it stays above `floor`.
static bool starts_near(triangle_sweep *sweep, const solid *triangle, float floor, float *gap,
                        vec3 *normal)
{
    const vec3 *corners = triangle->corners;
    vec3 face =
        v3_normalise(v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0])));
    if (v3_dot(face, v3_sub(sweep->start.position, corners[0])) < 0) {
        // What is under a height field is being lifted out.
        if (sweep->is_one_sided) {
            return false;
        }
        face = v3_neg(face);
    }
    const vec3 lowest =
        pose_apply(sweep->start, solid_support(sweep->both.mover->shape,
                                               quat_unrotate(sweep->start.rotation, v3_neg(face))));
    const float closing = closing_along(&sweep->both, quat_rotate(sweep->frame.rotation, face));
    if (v3_dot(face, v3_sub(lowest, corners[0])) - max_float(closing, 0) >= floor) {
        return false;
    }
    sweep->both.obstacle.shape = triangle;
    *gap = gap_at(&sweep->both, 0, normal);
    return true;
}

static bool lower_limit(void *context, const facet *each)
{
    triangle_sweep *sweep = context;
    const solid triangle = solid_of_triangle(each->corners);
    float gap;
    vec3 normal;
    if (starts_near(sweep, &triangle, 0, &gap, &normal)) {
        sweep->limit = min_float(sweep->limit, gap);
    }
    return true;
}

static bool sweep_triangle(void *context, const facet *each)
{
    triangle_sweep *sweep = context;
    const solid triangle = solid_of_triangle(each->corners);
    float gap;
    vec3 normal;
    if (starts_near(sweep, &triangle, sweep->limit, &gap, &normal)) {
        sweep->first = min_float(sweep->first, advance(&sweep->both, gap, normal, sweep->limit));
    }
    return true;
}

static float meet_triangles(const encounter *both)
{
    const solid *mesh = both->obstacle.shape;
    const solid *shape = both->mover->shape;
    triangle_sweep sweep = {.both = *both,
                            .frame = moving_solid_at(&both->obstacle, 0),
                            .is_one_sided = mesh->kind == SOLID_HEIGHTFIELD,
                            .first = 1};
    sweep.start = pose_within(sweep.frame, moving_solid_at(both->mover, 0));
    const aabb box = solid_bounds(shape, sweep.start);
    geometry_walk(mesh->geometry, box, lower_limit, &sweep);
    sweep.limit = limit_from(both, sweep.limit);
    const float turning = min_float(both->swings[0].travel, 2 * both->swings[0].radius) +
                          min_float(both->swings[1].travel, 2 * both->swings[1].radius);
    geometry_walk_path(mesh->geometry, aabb_grow(box, turning),
                       quat_unrotate(sweep.frame.rotation, both->travel), &sweep.first,
                       sweep_triangle, &sweep);
    return sweep.first;
}

float time_of_meeting(const moving_solid *mover, const moving_solid *obstacle, float depth,
                      uint32_t *stalls)
{
    const vec3 travel = v3_sub(mover->travel, obstacle->travel);
    const bool is_wide = obstacle->shape->kind < SOLID_BOX;
    encounter both = {
        mover,
        *obstacle,
        {swing_of(mover), is_wide ? swing_near(obstacle, mover, travel) : swing_of(obstacle)},
        travel,
        depth,
        NULL};
    both.stalls = stalls;
    if (solid_is_made_of_triangles(obstacle->shape)) {
        return meet_triangles(&both);
    }
    vec3 normal;
    const float gap = gap_at(&both, 0, &normal);
    return advance(&both, gap, normal, limit_from(&both, gap));
}

float time_of_impact(const moving_solid *mover, const solid *obstacle, pose at, float depth)
{
    const moving_solid still = {obstacle, {V3_ZERO, QUAT_IDENTITY}, at, V3_ZERO, V3_ZERO};
    uint32_t stalls = 0;
    return time_of_meeting(mover, &still, depth, &stalls);
}
