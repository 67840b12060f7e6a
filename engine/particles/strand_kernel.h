// Solving strands, one in each lane.
//
// Links pull along the directions that they had when the substep began, as in SHAKE (Ryckaert,
// Ciccotti and Berendsen, 1977), which keeps a swing's energy. Alone, that fails once a light rope
// is so taut that a wave crosses a link within a substep. So a second solve takes that part of the
// sideways stiffness implicitly: the geometric stiffness of Tournier and others (2015).
//
// A tension here is a force times the square of the substep: a mass times a displacement. Each
// test across lanes skips only work that would change none of them.
#ifndef ORRERY_PARTICLES_STRAND_KERNEL_H
#define ORRERY_PARTICLES_STRAND_KERNEL_H

#include "core/columns.h"
#include "particles/kernels.h"

// Sideways stiffness, over a link's reduced mass, that is stable even where several strands cross.
static const float most_explicit_stiffness = 0.25F;

// The share of it that is implicit in any case inside a strand. That stills a rope's shiver, and
// hardly touches its swing.
static const float least_implicit_share = 0.25F;

// A cable within this share of its length is first taken to be taut.
static const float nearly_taut = 1e-3F;

enum {
    // What is still wrong then is left to the next substep.
    MOST_GUESSES_AT_TAUT_CABLES = 8,
    MOST_PASSES = 3,
};

// A knot, with the link that leads on from it.
typedef struct knot {
    lane3 moved, step;
    lane inverse_mass, load;
    lane3 direction;
    lane inverse_distance;
    lane stretch;  ///< If nothing pulled.
    lane response; ///< How much a unit of its tension shortens it.
    lane coupling; ///< How much a unit of the previous link's lengthens it.
    lane is_taut, tension;
    lane inverse_pivot;
    lane3 reduced; ///< The right-hand side after elimination; tensions use only x.
} knot;

_Static_assert(sizeof(knot) <= KNOT_WORK_BYTES, "the solver must give each knot room");

// Both systems are solved by the Thomas algorithm. Each of its sweeps waits on a chain of
// operations, so the other work is done in the same loops.
typedef struct strand_lanes {
    point_row *points;
    knot *knots;
    const float *rows;
    uint32_t links;
    uint32_t knots_beyond; ///< In the batches after this one.
    float share_left, longest_step;
} strand_lanes;

// What a sweep carries from one link to the next.
typedef struct carry {
    lane inverse_pivot;
    lane3 reduced;
} carry;

#define KNOT_COLUMN(strand, at, member)                                                            \
    COLUMN((strand).rows + (size_t)(at)*WORDS_IN(knot_row) * BATCH_LANES, knot_row, member)

MATH_INLINE lane one_if(lane_mask holds)
{
    return lane_select(holds, lane_of(1), lane_of(0));
}

MATH_INLINE void gather_knot(strand_lanes strand, uint32_t i)
{
    knot *at = &strand.knots[i];
    lane c[8];
    lane_gather(c, strand.points, sizeof(point_row), indices(KNOT_COLUMN(strand, i, point)));
    at->moved = (lane3){c[0], c[1], c[2]};
    at->inverse_mass = c[3];
    at->step = (lane3){c[4], c[5], c[6]};
    at->load = c[7];
}

MATH_INLINE void scatter_knot(strand_lanes strand, uint32_t i, lane3 impulse)
{
    const knot *at = &strand.knots[i];
    const lane3 wanted = l3_add_scaled(at->step, impulse, at->inverse_mass);
    // Links whose lengths contradict each other would otherwise drive a step to infinity.
    const lane limit = lane_of(strand.longest_step);
    const lane3 step = {lane_max(lane_min(wanted.x, limit), -limit),
                        lane_max(lane_min(wanted.y, limit), -limit),
                        lane_max(lane_min(wanted.z, limit), -limit)};
    const lane c[8] = {at->moved.x, at->moved.y, at->moved.z, at->inverse_mass,
                       step.x,      step.y,      step.z,      at->load};
    lane_scatter(c, strand.points, sizeof(point_row), indices(KNOT_COLUMN(strand, i, point)));
}

// A large net does not fit in the cache, so the next batch is fetched while this one computes.
MATH_INLINE void foresee_rows(strand_lanes strand, uint32_t i)
{
    if (i < strand.knots_beyond) {
        const float *row = KNOT_COLUMN(strand, strand.links + 1 + i, point);
        for (size_t word = 0; word < WORDS_IN(knot_row); word += 2) {
            PREFETCH(row + word * BATCH_LANES);
        }
    }
}

MATH_INLINE void foresee_points(strand_lanes strand, uint32_t i)
{
    if (i < strand.knots_beyond) {
        const uint32_t *coming = indices(KNOT_COLUMN(strand, strand.links + 1 + i, point));
        for (size_t k = 0; k < LANE_COUNT; k++) {
            PREFETCH(&strand.points[coming[k]]);
        }
    }
}

// Later passes pull along the directions that the links will end with, in the lanes that are 1 in
// `wanted`.
MATH_INLINE void measure_link(strand_lanes strand, uint32_t i, lane3 previous_direction,
                              bool is_first, lane wanted)
{
    const lane zero = lane_of(0);
    knot *at = &strand.knots[i];
    const lane length = lane_load(KNOT_COLUMN(strand, i, length)) +
                        lane_load(KNOT_COLUMN(strand, i, excess)) * lane_of(strand.share_left);
    const lane3 start = l3_add(load3(KNOT_COLUMN(strand, i, span)), l3_sub(at[1].moved, at->moved));
    const lane3 end = l3_add(start, l3_sub(at[1].step, at->step));
    lane3 span = is_first ? start : end;
    // Ends that coincide may part in any direction.
    span.y =
        span.y + lane_select(lane_less(lane_abs(span.y), lane_of(1e-15F)), lane_of(2e-15F), zero);
    const lane_mask is_link = lane_less(zero, length * wanted);
    at->inverse_distance = lane_of(1) / l3_length(span);
    at->direction = l3_scale(span, at->inverse_distance);
    at->stretch = lane_select(is_link, l3_length(end) - length, zero);
    const lane response =
        (at->inverse_mass + at[1].inverse_mass) * lane_load(KNOT_COLUMN(strand, i, give));
    at->response = lane_select(is_link, response, lane_of(1));
    at->coupling =
        lane_select(is_link, at->inverse_mass * l3_dot(previous_direction, at->direction), zero);
    at->is_taut = lane_max(lane_load(KNOT_COLUMN(strand, i, is_rod)),
                           one_if(lane_less(length * lane_of(-nearly_taut), at->stretch)));
}

MATH_INLINE void eliminate_tension(knot *at, carry *so_far)
{
    const lane factor = at->coupling * so_far->inverse_pivot;
    so_far->inverse_pivot = at->is_taut / lane_max(at->response - factor * at->coupling,
                                                   at->response * lane_of(LEAST_GIVE));
    so_far->reduced.x = lane_flush(at->stretch + factor * so_far->reduced.x);
    at->inverse_pivot = so_far->inverse_pivot;
    at->reduced.x = so_far->reduced.x;
}

// Returns what to pass for the link before.
MATH_INLINE lane substitute_tension(knot *at, lane onward)
{
    at->tension = at->inverse_pivot * (at->reduced.x + onward);
    return lane_flush(at->coupling * at->tension);
}

MATH_INLINE void measure_strand(strand_lanes strand, bool is_first, lane wanted)
{
    carry so_far = {0};
    lane3 direction = so_far.reduced;
    gather_knot(strand, 0);
    for (uint32_t i = 0; i < strand.links; i++) {
        foresee_rows(strand, i);
        gather_knot(strand, i + 1);
        measure_link(strand, i, direction, is_first, wanted);
        direction = strand.knots[i].direction;
        eliminate_tension(&strand.knots[i], &so_far);
    }
    strand.knots[strand.links].coupling = lane_of(0);
    strand.knots[strand.links].tension = lane_of(0);
}

// Slackens the cables that push, and tightens those that end too long. Returns whether any changed.
MATH_INLINE bool revise_cables(strand_lanes strand)
{
    lane onward = lane_of(0);
    for (uint32_t i = strand.links; i-- > 0;) {
        onward = substitute_tension(&strand.knots[i], onward);
    }
    carry so_far = {0};
    lane changes = lane_of(0);
    lane previous = lane_of(0);
    for (uint32_t i = 0; i < strand.links; i++) {
        knot *at = &strand.knots[i];
        const lane if_cut = at->stretch + at->coupling * previous + at[1].coupling * at[1].tension;
        const lane is_rod = lane_load(KNOT_COLUMN(strand, i, is_rod));
        const lane is_taut = lane_max(is_rod, one_if(lane_less(lane_of(0), if_cut)));
        changes = changes + lane_abs(is_taut - at->is_taut);
        previous = at->tension;
        at->is_taut = is_taut;
        eliminate_tension(at, &so_far);
    }
    return lane_bits(lane_less(lane_of(0), changes)) != 0;
}

// The second system resists the motion of each link's ends against each other. Returns how far the
// link's stiffness is over what can be explicit.
MATH_INLINE lane eliminate_sway(knot *at, carry *so_far)
{
    const lane zero = lane_of(0);
    const lane whole = lane_abs(at->tension) * at->response * at->inverse_distance;
    const lane over = whole - lane_of(most_explicit_stiffness);
    const lane_mask is_inside = lane_less(zero, lane_abs(at->coupling * at[1].coupling));
    const lane implicit =
        lane_max(over, lane_select(is_inside, whole * lane_of(least_implicit_share), zero));
    const lane factor = at[1].inverse_mass * so_far->inverse_pivot;
    const lane left =
        lane_max(at->response - factor * at[1].inverse_mass, at->response * lane_of(LEAST_GIVE));
    so_far->inverse_pivot = implicit / (at->response + implicit * left);
    so_far->reduced =
        l3_flush(l3_add_scaled(l3_sub(at[1].step, at->step), so_far->reduced, factor));
    at->inverse_pivot = so_far->inverse_pivot;
    at->reduced = so_far->reduced;
    return over;
}

MATH_INLINE void pull_knot(knot *at, lane3 impulse, lane size)
{
    at->step = l3_add_scaled(at->step, impulse, at->inverse_mass);
    at->load = at->load + size * at->inverse_mass;
}

// Returns 1 in the lanes where some link was too stiff to be explicit.
MATH_INLINE lane pull_strand(strand_lanes strand)
{
    carry so_far = {0};
    lane3 onward_pull = so_far.reduced;
    lane onward = lane_of(0);
    lane most_over = lane_of(0);
    for (uint32_t i = strand.links; i-- > 0;) {
        knot *at = &strand.knots[i];
        foresee_points(strand, i);
        onward = substitute_tension(at, onward);
        const lane3 pull = l3_scale(at->direction, at->tension);
        pull_knot(&at[1], l3_sub(onward_pull, pull),
                  lane_abs(at->tension) + lane_abs(at[1].tension));
        onward_pull = pull;
        if (i + 1 < strand.links) {
            most_over = lane_max(most_over, eliminate_sway(&at[1], &so_far));
        }
    }
    pull_knot(strand.knots, onward_pull, lane_abs(strand.knots->tension));
    most_over = lane_max(most_over, eliminate_sway(strand.knots, &so_far));
    return one_if(lane_less(lane_of(0), most_over));
}

MATH_INLINE void steady_strand(strand_lanes strand)
{
    lane3 previous = l3_of(V3_ZERO);
    for (uint32_t i = 0; i < strand.links; i++) {
        const knot *at = &strand.knots[i];
        const lane3 own = l3_scale(l3_flush(l3_add_scaled(at->reduced, previous, at->inverse_mass)),
                                   at->inverse_pivot);
        scatter_knot(strand, i, l3_sub(own, previous));
        previous = own;
    }
    scatter_knot(strand, strand.links, l3_neg(previous));
}

static void solve_strands(const strand_pass *pass, const strand_batch *batch, void *work)
{
    const float *rows = pass->knots + (size_t)batch->first * WORDS_IN(knot_row) * BATCH_LANES;
    for (uint32_t first_lane = 0; first_lane < batch->lanes; first_lane += LANE_COUNT) {
        const strand_lanes strand = {pass->points,
                                     work,
                                     rows + first_lane,
                                     batch->links,
                                     pass->knot_count - batch->first - batch->links - 1,
                                     pass->share_left,
                                     pass->longest_step};
        // A strand that snaps taut turns its links too far for one pass to foresee.
        lane wanted = lane_of(1);
        for (int done = 0; done < MOST_PASSES && lane_bits(lane_less(lane_of(0), wanted)); done++) {
            measure_strand(strand, done == 0, wanted);
            int guesses = batch->has_cables ? 1 : MOST_GUESSES_AT_TAUT_CABLES;
            while (guesses < MOST_GUESSES_AT_TAUT_CABLES && revise_cables(strand)) {
                guesses++;
            }
            wanted = pull_strand(strand);
            steady_strand(strand);
        }
    }
}

#endif
