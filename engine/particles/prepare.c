// Filling in the solver's rows for one slice of a step.
#include <string.h>

#include "core/sleep.h"
#include "particles/links.h"
#include "particles/solver.h"
#include "particles/stages.h"

static const float push_out_s = 0.1F;

// Rods that grow in a straight line between two anchors must buckle before they build up force.
static const float growing_give = 0.05F;

// What is due to bounce in the next slice is given this much room in this one, where the solver
// would otherwise brake a particle that came a little early.
static const float early_arrival_m = 0.005F;

enum {
    KNOTS_PER_TASK = 256,
    // The processor cannot foresee a strand's path through memory, so it is told this far ahead.
    KNOTS_OF_FORESIGHT = 4,
};

static uint32_t add_point(particle_solver *work, vec3 step)
{
    work->points[work->point_count] = (point_row){.step = step};
    work->drives[work->point_count] = (drive_row){V3_ZERO, 1};
    return work->point_count++;
}

// The row of a particle, or of the point at `arm` of another body.
static uint32_t point_of(particle_solver *work, uint32_t body, vec3 arm, uint32_t still)
{
    const body_record *record = &work->particles->base.bodies.items[body];
    if (record->motion == ORR_MOTION_DYNAMIC) {
        return record->rank;
    }
    if (!record->rank) {
        return still;
    }
    const vec3 travel = carried_travel(&work->particles->bodies.items[body], arm, work->dt_s);
    return add_point(work, v3_scale(travel, 1 / (float)work->substeps));
}

// A step is the velocity half a substep ago, which makes free flight exact.
static void prepare_bodies(particle_solver *work, const index_array *awake)
{
    const float h = work->h;
    const force_sample *forces = &work->particles->forces;
    for (uint32_t rank = 1; rank <= awake->count; rank++) {
        const uint32_t slot = awake->items[rank - 1];
        const particle_body *body = &work->particles->bodies.items[slot];
        work->drives[rank] = (drive_row){V3_ZERO, 1};
        if (body->inverse_mass > 0) {
            const vec3 kick = v3_scale(particle_acceleration(work->particles, slot), h * h);
            const bool is_held = body->is_pressed || is_held_taut(forces, rank);
            work->drives[rank] = damped_drive(kick, body->damping * h);
            work->points[rank].inverse_mass =
                body->inverse_mass *
                (forces->pushes ? constraint_mobility(forces->pushes[rank].mobility) : 1);
            work->points[rank].step =
                v3_sub_scaled(v3_scale(body->velocity, h), kick, is_held ? 0 : 0.5F);
        }
    }
}

// An overlap that a load has squeezed is pushed back at once. Any other, from a teleport, a
// bounce's shift or a contact that was missed, is undone gradually: the push becomes velocity.
static contact_row prepare_contact(particle_solver *work, const particle_contact *contact)
{
    const particle_body *a = &work->particles->bodies.items[contact->bodies[0]];
    const particle_body *b = &work->particles->bodies.items[contact->bodies[1]];
    const float mass = 1 / (a->inverse_mass + b->inverse_mass);
    contact_row row = {.points = {point_of(work, contact->bodies[0], contact->arm, 0),
                                  point_of(work, contact->bodies[1], V3_ZERO, 0)},
                       .normal = contact->normal,
                       .static_friction = contact->surface.static_friction,
                       .dynamic_friction = contact->surface.dynamic_friction,
                       .shares = {a->inverse_mass * mass, b->inverse_mass * mass}};
    const float squeeze = a->inverse_mass > 0 ? min_float(a->squeeze, b->squeeze) : b->squeeze;
    const float shift = v3_dot(
        row.normal, v3_sub(work->points[row.points[1]].moved, work->points[row.points[0]].moved));
    const float left = error_left(work, max_float(-contact->gap - squeeze, 0), push_out_s);
    const float early = contact->is_about_to_hit ? early_arrival_m * work->particles->metre : 0;
    row.gap = contact->gap + left + early;
    row.room = max_float(-contact->gap - min_float(shift, 0) - squeeze - left, 0);
    return row;
}

// The pairs and the grips are in the same order.
static void resume_grips(const particle_solver *work)
{
    const particle_system *particles = work->particles;
    for (uint32_t i = 0, at = 0; i < particles->pair_count; i++) {
        const uint64_t key = pair_key_of(&particles->contacts.items[i]);
        while (at < particles->grips.count && particles->grips.items[at].key < key) {
            at++;
        }
        if (at < particles->grips.count && particles->grips.items[at].key == key) {
            contact_row *row = &work->contacts[i];
            const vec3 shift =
                v3_sub(work->points[row->points[1]].moved, work->points[row->points[0]].moved);
            row->is_stuck = true;
            row->stuck_at = v3_sub(shift, particles->grips.items[at].slip);
        }
    }
}

// Lengthens a link by what it is still reeling in, and by what a bounce has shifted its ends.
static void ease_link(const particle_solver *work, uint32_t joint, vec3 shift, knot_row *row)
{
    const particle_link *link = &work->particles->links.items[joint];
    const float left = link->excess != 0 ? error_left(work, link->excess, REELING_S) : 0;
    row->length += left + (link->is_about_to_hit ? early_arrival_m * work->particles->metre : 0);
    row->excess = link->excess - left;
    if (link->excess < -0.001F * link->length) {
        row->give = 1 + growing_give;
        if (v3_length_squared(row->span) == 0) {
            const uint32_t *ends = work->particles->base.joints.items[joint].bodies;
            row->span = v3_scale(parting_direction(ends[0], ends[1]), 1e-4F * link->length);
        }
    }
    if (v3_length_squared(shift) > 0) {
        const float distance = v3_length(row->span);
        const float shifted = v3_length(v3_add(row->span, shift));
        const float taut = max_float(distance, link->length + link->excess);
        row->excess += row->is_rod > 0 ? shifted - distance : max_float(shifted - taut, 0);
        // The kernel takes a length of 0 or less for no link, and would leave its neighbours
        // coupled to that.
        row->excess = max_float(row->excess, -row->length);
    }
}

typedef struct link_end {
    orr_vec3 position;
    uint32_t point;
} link_end;

static inline link_end end_at(particle_solver *work, uint32_t body, uint32_t joint, uint32_t still)
{
    const particle_system *particles = work->particles;
    const body_record *record = &particles->base.bodies.items[body];
    const orr_vec3 position = particles->bodies.items[body].position;
    if (record->motion == ORR_MOTION_DYNAMIC) {
        return (link_end){position, record->rank};
    }
    const orr_vec3 arm = link_arm(particles, joint, body);
    return (link_end){d3_add(position, arm), point_of(work, body, v3_narrow(arm), still)};
}

static void put_knot(float *lane, knot_row row)
{
    memcpy(COLUMN(lane, knot_row, point), &row.point, sizeof row.point);
    *COLUMN(lane, knot_row, span.x) = row.span.x;
    *COLUMN(lane, knot_row, span.y) = row.span.y;
    *COLUMN(lane, knot_row, span.z) = row.span.z;
    *COLUMN(lane, knot_row, length) = row.length;
    *COLUMN(lane, knot_row, excess) = row.excess;
    *COLUMN(lane, knot_row, is_rod) = row.is_rod;
    *COLUMN(lane, knot_row, give) = row.give;
}

static void prepare_batch(particle_solver *work, const strand_batch *batch)
{
    const particle_system *particles = work->particles;
    const strand_knot *knots = particles->strands.knots.items + (size_t)batch->first * BATCH_LANES;
    float *rows = work->pass.knots + (size_t)batch->first * WORDS_IN(knot_row) * BATCH_LANES;
    const bool may_ease = particles->may_be_reeling || particles->base.impact_impulses > 0;
    const link_end none = {D3_ZERO, add_point(work, V3_ZERO)};
    link_end ends[BATCH_LANES];
    for (uint32_t i = 0; i < BATCH_LANES; i++) {
        ends[i] = i < batch->lanes ? end_at(work, knots[i].body, knots[i].joint, none.point) : none;
    }
    for (uint32_t k = 0; k <= batch->links; k++) {
        for (uint32_t i = 0; i < BATCH_LANES; i++) {
            const strand_knot knot = knots[i];
            if (k + KNOTS_OF_FORESIGHT <= batch->links) {
                const uint32_t coming = knots[i + KNOTS_OF_FORESIGHT * BATCH_LANES].body;
                PREFETCH(&particles->bodies.items[coming]);
                PREFETCH(&particles->base.bodies.items[coming].rank);
            }
            const link_end next =
                knot.joint ? end_at(work, knots[i + BATCH_LANES].body, knot.joint, none.point)
                           : none;
            knot_row row = {.point = ends[i].point,
                            .span = v3_narrow(d3_sub(next.position, ends[i].position)),
                            .length = knot.length,
                            .is_rod = knot.is_rod,
                            .give = 1 + LEAST_GIVE};
            if (may_ease && knot.joint) {
                ease_link(work, knot.joint,
                          v3_sub(work->points[next.point].moved, work->points[row.point].moved),
                          &row);
            }
            put_knot(rows + i, row);
            ends[i] = next;
        }
        knots += BATCH_LANES;
        rows += WORDS_IN(knot_row) * BATCH_LANES;
    }
}

// With no threads the tasks share their working memory, which then stays in the cache.
static void cut_into_tasks(particle_solver *work)
{
    const strand_layout *layout = &work->particles->strands;
    const strand_batch *batches = layout->batches.items;
    strand_task task = {0};
    size_t room = 0;
    while (task.end_batch < layout->batches.count) {
        const strand_batch *first = &batches[task.end_batch];
        task.first_batch = task.end_batch;
        while (task.end_batch < layout->batches.count &&
               batches[task.end_batch].colour == first->colour &&
               batches[task.end_batch].first - first->first < KNOTS_PER_TASK) {
            task.end_batch++;
        }
        if (work->workspace->runner.parallel_for || first->links >= room) {
            room = (size_t)first->links + 1;
            task.work = scratch_take_bytes(&work->workspace->scratch, room * KNOT_WORK_BYTES);
        }
        if (first == batches || first[-1].colour != first->colour) {
            work->colours[work->colour_count++] = (strand_colour){.first_task = work->task_count};
        }
        work->colours[work->colour_count - 1].task_count++;
        work->tasks[work->task_count++] = task;
    }
}

// Moves the colour with the most work, of those from `first` on, to `place`.
static void place_largest_colour(const particle_solver *work, uint32_t first, uint32_t place)
{
    strand_colour *colours = work->colours;
    for (uint32_t i = first; i < work->colour_count; i++) {
        if (colours[i].task_count > colours[place].task_count) {
            const strand_colour larger = colours[i];
            colours[i] = colours[place];
            colours[place] = larger;
        }
    }
}

static bool take_rows(particle_solver *work, uint32_t rank_end)
{
    const particle_system *particles = work->particles;
    const strand_layout *layout = &particles->strands;
    scratch *arena = &work->workspace->scratch;
    const size_t most_points = (size_t)rank_end + particles->contacts.count +
                               (size_t)layout->batches.count * (1 + 2 * BATCH_LANES);
    work->points = scratch_take(arena, point_row, most_points);
    work->drives = scratch_take(arena, drive_row, most_points);
    work->expected = scratch_take(arena, vec3, rank_end);
    work->contacts = scratch_take(arena, contact_row, particles->contacts.count);
    work->tasks = scratch_take(arena, strand_task, layout->batches.count);
    work->colours = scratch_take(arena, strand_colour, layout->batches.count);
    work->pass.knots = (float *)scratch_take(arena, knot_row, layout->knots.count);
    if (arena->exhausted) {
        return false;
    }
    memset(work->points, 0, rank_end * sizeof *work->points);
    work->drives[0] = (drive_row){V3_ZERO, 1};
    work->point_count = rank_end;
    work->pass.points = work->points;
    work->pass.knot_count = layout->knots.count / BATCH_LANES;
    cut_into_tasks(work);
    // The colours between these two are solved twice.
    place_largest_colour(work, 0, 0);
    place_largest_colour(work, 1, work->colour_count - 1);
    return !arena->exhausted;
}

bool prepare_solver(particle_solver *work)
{
    particle_system *particles = work->particles;
    scratch *arena = &work->workspace->scratch;
    const index_array *awake = awake_list(&particles->base);
    if (!update_strands(particles, arena) || !take_rows(work, awake->count + 1)) {
        return false;
    }
    // Only spheres read it.
    for (uint32_t rank = 1; particles->shape_slots.used && rank <= awake->count; rank++) {
        work->expected[rank] = expected_travel(particles, awake->items[rank - 1], work->dt_s);
    }
    if (!sample_forces(&particles->base, arena, work->dt_s, (int)work->substeps,
                       &particles->forces)) {
        return false;
    }
    work->substeps = (uint32_t)particles->forces.substeps;
    work->h = work->dt_s / (float)work->substeps;
    if (!resolve_bounces(particles, arena, work->dt_s, work->points)) {
        return false;
    }
    prepare_bodies(work, awake);
    for (uint32_t i = 0; i < particles->strands.batches.count; i++) {
        prepare_batch(work, &particles->strands.batches.items[i]);
    }
    for (uint32_t i = 0; i < particles->contacts.count; i++) {
        work->contacts[i] = prepare_contact(work, &particles->contacts.items[i]);
    }
    resume_grips(work);
    return true;
}
