// Placing the contact of an ellipsoid, a cylinder or a cone, which moves over its surface as it
// turns.
//
// The solver holds a contact's arms still for a whole step. Taken at the start, they would lag the
// motion and feed it energy. Taken midway they make the step a leapfrog, which keeps energy.
#include "rigid/curved_contact.h"

#include "collision/sweep.h"
#include "rigid/solver.h"

// In radians. Over more of a turn than this, the gap is too far from linear to go by its middle.
static const float fast_turn = 0.5F;
static const float fast_turn_when_clear = 0.1F;
static const float turn_per_sample = 0.25F;
static const float most_samples = 32;

// As shares of the thinner solid: a gap that is no resting contact, and a change in outline that
// matters.
static const float clear_share = 0.02F;
static const float least_sweep_share = 0.1F;

// Of the thinner solid. A rim that moves by less in a step, as on a wheel, is as good as still.
static const float least_rim_sweep_share = 1e-3F;

// A normal that differs by more than this cosine belongs to another side of a solid.
static const float same_side = 0.7F;

// Rocking of few steps to a swing can pump itself up. Looking ahead by this share of a step, times
// the stiffness squared, damps that and leaves slower rocking alone.
static const float damping_lead = 0.3F;

// Both solids, in the frame that a's body has at the start of the step.
typedef struct motions {
    moving_solid a, b;
    const rigid_body *bodies[2];
} motions;

static motions motions_of(const rigid_system *rigid, uint32_t pair, const solid *first, float dt_s)
{
    const uint32_t *slots = rigid->pairs.items[pair].shapes;
    const rigid_shape *a = &rigid->shapes.items[slots[0]];
    const rigid_shape *b = &rigid->shapes.items[slots[1]];
    const rigid_body *body_a = &rigid->bodies.items[a->body];
    const rigid_body *body_b = &rigid->bodies.items[b->body];
    const quat frame = body_a->rotation;
    return (motions){
        {first, a->local, (pose){V3_ZERO, QUAT_IDENTITY}, V3_ZERO,
         quat_unrotate(frame, v3_scale(body_a->angular_velocity, dt_s))},
        {&b->solid, b->local, pose_within(body_pose(body_a), body_pose(body_b)),
         quat_unrotate(frame, v3_scale(v3_sub(body_b->velocity, body_a->velocity), dt_s)),
         quat_unrotate(frame, v3_scale(body_b->angular_velocity, dt_s))},
        {body_a, body_b}};
}

// The contact at a share of the step, with its true separation then.
static placed_manifold touch_within(const motions *pair, float share, float margin)
{
    const pose a = moving_solid_at(&pair->a, share);
    placed_manifold placed = {.b_in_a = pair->b.body};
    placed.b_in_a.position = v3_add_scaled(pair->b.body.position, pair->b.travel, share);
    collide(pair->a.shape, pair->b.shape, pose_within(a, moving_solid_at(&pair->b, share)), margin,
            &placed.touch);
    placed.touch.normal = quat_rotate(a.rotation, placed.touch.normal);
    for (int i = 0; i < placed.touch.count; i++) {
        placed.touch.points[i].position = pose_apply(a, placed.touch.points[i].position);
    }
    return placed;
}

static placed_manifold touch_at(const motions *pair, float share)
{
    return touch_within(pair, share, FLT_MAX);
}

static void set_start_separation(placed_manifold *placed, float separation)
{
    placed->closed = separation - placed->touch.separation;
    placed->touch.points[0].separation = separation;
}

// How far the solver will take the point to close in the step, if nothing intervenes.
static float closing_of(const motions *pair, const placed_manifold *placed, int index)
{
    const vec3 point = placed->touch.points[index].position;
    const vec3 of_b =
        v3_at_arm(pair->b.travel, pair->b.turn, v3_sub(point, placed->b_in_a.position));
    return v3_dot(placed->touch.normal, v3_sub(v3_cross(pair->a.turn, point), of_b));
}

// Steps through a fast turn to the last place before a strike. If there is no strike, the nearest
// place is set far enough off that the solver sees none either.
static placed_manifold follow_fast_turn(const motions *pair, int samples)
{
    placed_manifold last = touch_at(pair, 0);
    placed_manifold nearest = last;
    const float touching = min_float(last.touch.separation, 0);
    for (int i = 1; i <= samples; i++) {
        const placed_manifold next = touch_at(pair, (float)i / (float)samples);
        if (next.touch.separation < touching) {
            const float closed = closing_of(pair, &last, 0) * (float)(i - 1) / (float)samples;
            set_start_separation(&last, last.touch.separation + max_float(closed, 0));
            return last;
        }
        nearest = next.touch.separation < nearest.touch.separation ? next : nearest;
        last = next;
    }
    set_start_separation(&nearest,
                         nearest.touch.separation + max_float(closing_of(pair, &nearest, 0), 0));
    return nearest;
}

static float turn_of(const motions *pair)
{
    return max_float(v3_length(pair->a.turn), v3_length(pair->b.turn));
}

static float size_of(const motions *pair)
{
    return min_float(solid_thickness(pair->a.shape), solid_thickness(pair->b.shape));
}

// How far its turn can move a solid's outline in the step.
static float sweep_of_one(const moving_solid *mover)
{
    return solid_turning_speed(mover->shape, mover->within_body,
                               quat_unrotate(mover->body.rotation, mover->turn));
}

static float sweep_of(const motions *pair)
{
    return sweep_of_one(&pair->a) + sweep_of_one(&pair->b);
}

// Whether it goes end over end so fast that the middle of the step says nothing of the start.
static bool tumbles(const moving_solid *mover)
{
    return v3_length_squared(mover->turn) > fast_turn * fast_turn &&
           sweep_of_one(mover) > fast_turn * solid_turning_radius(mover->shape);
}

// A turn that leaves the outlines as they are, such as an egg's about its axis, is never fast.
static bool turns_fast(const motions *pair, float gap)
{
    const float size = size_of(pair);
    return turn_of(pair) >= (gap > clear_share * size ? fast_turn_when_clear : fast_turn) &&
           sweep_of(pair) > least_sweep_share * size;
}

static sym3 inverse_inertia_of(const rigid_body *body, const moving_solid *mover)
{
    return sym_from_principal(mover->body.rotation, body->inverse_moments);
}

static rocker rocker_of(const rigid_system *rigid, const motions *pair, const contact *before,
                        float dt_s)
{
    const rigid_body *const *bodies = pair->bodies;
    float load = 0;
    for (uint32_t i = 0; before && i < before->point_count; i++) {
        load += before->points[i].force;
    }
    // A body that hops has no load in some steps, but will land with its weight.
    const float weight = (float)d3_length(rigid->base.settings.gravity) /
                         (bodies[0]->inverse_mass + bodies[1]->inverse_mass);
    const sym3 inverse_inertia =
        sym_add(inverse_inertia_of(bodies[0], &pair->a), inverse_inertia_of(bodies[1], &pair->b));
    return (rocker){pair->a.shape, pair->b.shape, pair->a.within_body,
                    pose_compose(pair->b.body, pair->b.within_body),
                    sym_scale(inverse_inertia, max_float(load, weight) * dt_s * dt_s)};
}

// Travel along the normal ends where the solids meet, at `share`. Returns the later of that and
// `midway`.
static float stop_closing(motions *pair, vec3 normal, float share, float midway)
{
    if (midway > share) {
        pair->b.travel = v3_sub_scaled(pair->b.travel, normal,
                                       v3_dot(normal, pair->b.travel) * (1 - share / midway));
    }
    return max_float(share, midway);
}

static void follow_slow_turn(motions pair, float share, float midway, placed_manifold *placed)
{
    const vec3 normal = placed->touch.normal;
    const float when = stop_closing(&pair, normal, share, midway);
    placed_manifold moved = touch_at(&pair, when);
    if (v3_dot(moved.touch.normal, normal) > same_side) {
        set_start_separation(&moved, placed->touch.points[0].separation);
        *placed = moved;
    }
}

static float least_separation(const manifold *touch)
{
    float least = FLT_MAX;
    for (int i = 0; i < touch->count; i++) {
        least = min_float(touch->points[i].separation, least);
    }
    return least;
}

// The same for the several points of a cylinder or a cone. Each is traced back to the start as the
// solver will trace it forward, and the nearest is then given the gap that there truly is.
static void follow_rims(motions pair, float share, float midway, float margin,
                        placed_manifold *placed)
{
    const float sweep = sweep_of(&pair);
    if (sweep < least_rim_sweep_share * size_of(&pair) || tumbles(&pair.a) || tumbles(&pair.b)) {
        return;
    }
    const vec3 normal = placed->touch.normal;
    const float when = stop_closing(&pair, normal, share, midway);
    const float gap = least_separation(&placed->touch);
    placed_manifold moved = touch_within(&pair, when, max_float(gap, 0) + margin + sweep);
    if (moved.touch.count == 0 || v3_dot(moved.touch.normal, normal) < same_side) {
        return;
    }
    const float gap_then = least_separation(&moved.touch);
    for (int i = 0; i < moved.touch.count; i++) {
        moved.touch.points[i].separation += closing_of(&pair, &moved, i) * when;
    }
    const float error = least_separation(&moved.touch) - gap;
    for (int i = 0; i < moved.touch.count; i++) {
        moved.touch.points[i].separation -= error;
    }
    moved.closed = gap - gap_then;
    *placed = moved;
}

static bool stand_as_on_a_plane(const motions *pair, const rocker *rocking, float margin,
                                placed_manifold *placed)
{
    manifold flat;
    if (!stand_on_tangent_plane(rocking, margin + v3_length(pair->b.travel) + sweep_of(pair),
                                &flat) ||
        flat.count == 0) {
        return false;
    }
    // The plane must not stop what only passes by.
    if (flat.separation > margin) {
        return false;
    }
    for (int i = 0; i < flat.count; i++) {
        flat.points[i].separation += placed->closed;
    }
    placed->touch = flat;
    return true;
}

void follow_curve_on(const rigid_system *rigid, uint32_t pair, const solid *a,
                     const contact *before, float dt_s, float share, placed_manifold *placed)
{
    const motions moving = motions_of(rigid, pair, a, dt_s);
    rocker rocking = rocker_of(rigid, &moving, before, dt_s);
    rocking.at_b = pose_compose(placed->b_in_a, moving.b.within_body);
    if (a->kind >= SOLID_BOX && stand_as_on_a_plane(&moving, &rocking, rigid->margin, placed)) {
        return;
    }
    // Each substep moves at its final velocity, which puts the balance half a substep early.
    const float midway = 0.5F - 0.5F / (float)substeps_in(dt_s);
    if (a->kind != SOLID_ELLIPSOID && moving.b.shape->kind != SOLID_ELLIPSOID) {
        follow_rims(moving, share, midway, rigid->margin, placed);
        return;
    }
    if (turns_fast(&moving, placed->touch.separation)) {
        const float samples =
            max_float(turn_of(&moving) / turn_per_sample,
                      v3_length(moving.b.travel) / solid_thickness(moving.b.shape));
        // Beyond that, the sweep of fast bodies keeps it out of things.
        if (samples <= most_samples) {
            *placed = follow_fast_turn(&moving, (int)ceilf(samples));
        }
        return;
    }
    if (moving.b.shape->kind == SOLID_SPHERE) {
        follow_slow_turn(moving, share, midway, placed);
        return;
    }
    manifold spread = placed->touch;
    spread.separation = spread.points[0].separation - placed->closed;
    const vec3 middle = spread.points[0].position;
    const footprint left = spread_footprint(&rocking, &spread);
    if (left.rolling_directions > 0) {
        follow_slow_turn(moving, share, midway + damping_lead * left.stiffness * left.stiffness,
                         placed);
    }
    const vec3 shift = v3_sub(placed->touch.points[0].position, middle);
    placed->touch.count = spread.count;
    for (int i = 0; i < spread.count; i++) {
        placed->touch.points[i] =
            (manifold_point){v3_add(spread.points[i].position, shift), spread.points[i].separation};
    }
}
