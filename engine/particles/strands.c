// Stringing the awake links into strands, colouring those, and batching them.
#include <string.h>

#include "base/keyed.h"
#include "core/sleep.h"
#include "particles/particles.h"

enum {
    // Pairing takes the cube of this, so a hub's links are paired a handful at a time.
    MOST_ENDS_PAIRED_AT_ONCE = 12,
    MASK_COLOURS = 32,
};

typedef struct strand {
    uint32_t first_knot, links;
} strand;

typedef struct strung_body {
    uint32_t first_end;
    uint32_t strand;       ///< The last that met it, from 1.
    uint32_t colours;      ///< A bit for each that is taken.
    uint32_t high_colours; ///< How many beyond the mask are ruled out.
} strung_body;

// An end is a joint times two, plus the side.
typedef struct stringing {
    particle_system *particles;
    strung_body *bodies; ///< By rank.
    uint32_t *next_end;  ///< At the same particle.
    uint32_t *partner;   ///< The end that a strand goes on by, or 0.
    bool *is_waiting;    ///< By joint.
    strand_knot *knots;
    strand *strands;
    keyed *order; ///< Of the strands: by colour, and then longest first.
    uint32_t knot_count, strand_count;
} stringing;

static uint32_t body_at(const stringing *job, uint32_t end)
{
    return job->particles->base.joints.items[end / 2].bodies[end % 2];
}

// Null unless it is an awake particle.
static strung_body *strung(const stringing *job, uint32_t body)
{
    const body_record *record = &job->particles->base.bodies.items[body];
    return record->motion == ORR_MOTION_DYNAMIC && record->rank ? &job->bodies[record->rank] : NULL;
}

static void list_ends(stringing *job)
{
    const slot_pool *joints = &job->particles->base.joint_slots;
    for (uint32_t end = 2 * joints->entries.count; end-- > 2;) {
        strung_body *body = slots_in_use(joints, end / 2) ? strung(job, body_at(job, end)) : NULL;
        if (body) {
            job->is_waiting[end / 2] = true;
            job->next_end[end] = body->first_end;
            body->first_end = end;
        }
    }
}

// -1 for two ends that leave a particle in opposite directions.
static float bend_between(const stringing *job, uint32_t a, uint32_t b)
{
    const particle_link *links = job->particles->links.items;
    const float cosine = v3_dot(links[a / 2].heading, links[b / 2].heading);
    return a % 2 == b % 2 ? cosine : -cosine;
}

static void pair_straightest(stringing *job, uint32_t *ends, int count)
{
    for (; count >= 2; count -= 2) {
        int best[2] = {0, 1};
        float least = FLT_MAX;
        for (int i = 0; i < count; i++) {
            for (int k = i + 1; k < count; k++) {
                const float bend = bend_between(job, ends[i], ends[k]);
                if (bend < least) {
                    least = bend;
                    best[0] = i;
                    best[1] = k;
                }
            }
        }
        job->partner[ends[best[0]]] = ends[best[1]];
        job->partner[ends[best[1]]] = ends[best[0]];
        ends[best[1]] = ends[count - 1];
        ends[best[0]] = ends[count - 2];
    }
}

static void pair_ends(stringing *job, uint32_t end)
{
    while (end) {
        uint32_t ends[MOST_ENDS_PAIRED_AT_ONCE];
        int count = 0;
        for (; end && count < MOST_ENDS_PAIRED_AT_ONCE; end = job->next_end[end]) {
            ends[count++] = end;
        }
        pair_straightest(job, ends, count);
    }
}

static uint32_t take_colour(const stringing *job, strand made)
{
    const strand_knot *knots = job->knots + made.first_knot;
    uint32_t taken = 0;
    uint32_t high = 0;
    for (uint32_t i = 0; i <= made.links; i++) {
        const strung_body *body = strung(job, knots[i].body);
        if (body) {
            taken |= body->colours;
            high = body->high_colours > high ? body->high_colours : high;
        }
    }
    uint32_t colour = 0;
    for (; taken & 1; taken >>= 1) {
        colour++;
    }
    for (uint32_t i = 0; i <= made.links; i++) {
        strung_body *body = strung(job, knots[i].body);
        if (body && colour < MASK_COLOURS) {
            body->colours |= 1U << colour;
        } else if (body) {
            body->high_colours = high + 1;
        }
    }
    return colour < MASK_COLOURS ? colour : colour + high;
}

// Returns false if the strand being made has met the body already.
static bool add_knot(stringing *job, uint32_t body)
{
    strung_body *met = strung(job, body);
    if (met && met->strand == job->strand_count + 1) {
        return false;
    }
    if (met) {
        met->strand = job->strand_count + 1;
    }
    job->knots[job->knot_count++] = (strand_knot){.body = body};
    return true;
}

// Makes a strand that starts at `end`. Returns the end at which it had to stop, or 0.
static uint32_t string_from(stringing *job, uint32_t end)
{
    strand made = {job->knot_count, 0};
    (void)add_knot(job, body_at(job, end));
    for (; job->is_waiting[end / 2] && add_knot(job, body_at(job, end ^ 1));
         end = job->partner[end ^ 1]) {
        strand_knot *knot = &job->knots[made.first_knot + made.links++];
        knot->joint = end / 2;
        knot->length = job->particles->links.items[end / 2].length;
        knot->is_rod = job->particles->base.joints.items[end / 2].kind == ORR_JOINT_ROD;
        job->is_waiting[end / 2] = false;
    }
    job->order[job->strand_count] =
        (keyed){(uint64_t)take_colour(job, made) << 32 | ~made.links, job->strand_count};
    job->strands[job->strand_count++] = made;
    return end;
}

static void string_through(stringing *job, uint32_t joint)
{
    uint32_t end = 2 * joint;
    while (job->partner[end] && job->partner[end] / 2 != joint) {
        end = job->partner[end] ^ 1;
    }
    while (job->is_waiting[end / 2]) {
        end = string_from(job, end);
    }
}

static bool open_batch(particle_system *particles, uint32_t links, uint32_t colour)
{
    strand_layout *layout = &particles->strands;
    memory *from = &particles->base.memory;
    const size_t more = ((size_t)links + 1) * BATCH_LANES;
    if (!array_reserve(from, &layout->knots, layout->knots.count + more) ||
        !array_reserve(from, &layout->batches, (size_t)layout->batches.count + 1)) {
        return false;
    }
    memset(layout->knots.items + layout->knots.count, 0, more * sizeof(strand_knot));
    layout->batches.items[layout->batches.count++] =
        (strand_batch){layout->knots.count / BATCH_LANES, links, 0, colour, false};
    layout->knots.count += (uint32_t)more;
    return true;
}

static bool fill_batches(const stringing *job)
{
    strand_layout *layout = &job->particles->strands;
    strand_batch *batch = NULL;
    layout->knots.count = 0;
    layout->batches.count = 0;
    for (uint32_t i = 0; i < job->strand_count; i++) {
        const strand each = job->strands[job->order[i].value];
        const uint32_t colour = (uint32_t)(job->order[i].key >> 32);
        if (!batch || batch->lanes == BATCH_LANES || batch->colour != colour) {
            if (!open_batch(job->particles, each.links, colour)) {
                return false;
            }
            batch = &layout->batches.items[layout->batches.count - 1];
        }
        for (uint32_t k = 0; k <= each.links; k++) {
            const strand_knot knot = job->knots[each.first_knot + k];
            layout->knots.items[(size_t)(batch->first + k) * BATCH_LANES + batch->lanes] = knot;
            batch->has_cables |= knot.joint && !knot.is_rod;
        }
        batch->lanes++;
    }
    return true;
}

bool update_strands(particle_system *particles, scratch *arena)
{
    if (!particles->strands.is_stale) {
        return true;
    }
    const uint32_t rank_end = awake_list(&particles->base)->count + 1;
    const size_t joint_end = slots_end_after(&particles->base.joint_slots, 0);
    stringing job = {.particles = particles};
    job.bodies = scratch_take_zeroed(arena, strung_body, rank_end);
    job.next_end = scratch_take(arena, uint32_t, 2 * joint_end);
    job.partner = scratch_take_zeroed(arena, uint32_t, 2 * joint_end);
    job.is_waiting = scratch_take_zeroed(arena, bool, joint_end);
    job.knots = scratch_take(arena, strand_knot, 2 * joint_end);
    job.strands = scratch_take(arena, strand, joint_end);
    job.order = scratch_take(arena, keyed, joint_end);
    if (arena->exhausted) {
        return false;
    }
    particles->may_be_reeling = true;
    list_ends(&job);
    for (uint32_t rank = 1; rank < rank_end; rank++) {
        pair_ends(&job, job.bodies[rank].first_end);
    }
    for (uint32_t joint = 1; joint < joint_end; joint++) {
        if (job.is_waiting[joint]) {
            string_through(&job, joint);
        }
    }
    particles->strands.is_stale =
        !keyed_sort_long(job.order, job.strand_count, arena) || !fill_batches(&job);
    return !particles->strands.is_stale;
}
