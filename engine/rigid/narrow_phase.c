// The narrow phase: which pairs need a new manifold, finding those, and filing the results.
#include "base/keyed.h"
#include "core/sleep.h"
#include "rigid/contact.h"
#include "rigid/mesh_phase.h"
#include "rigid/pairs.h"
#include "rigid/seams.h"
#include "rigid/solver.h"
#include "rigid/stages.h"

enum {
    PAIRS_PER_TASK = 64,
    APART_PAIRS_PER_TASK = 1024,
};

typedef struct finding {
    contact contact;
    float clearance;
} finding;

// What is left to do for a pair once the tasks have run, as bits.
enum {
    MUST_MOVE = 1, ///< To another bucket, or to or from none.
    MAY_BE_SEAM = 2,
};

typedef struct narrow_job {
    rigid_system *rigid;
    const kernel_set *kernels;
    float dt_s;
    span_list spans;
    uint8_t *stale; ///< For each span, a byte of lanes for each batch.
    uint32_t *due;  ///< Pairs.
    uint32_t due_count;
    uint32_t *approaching_counts; ///< For each task that looks for them.
    /// For each of those: what is left to do, and only if it must move, what was found.
    uint8_t *chores;
    finding *findings;
    seam_list seams;
} narrow_job;

static void check_span(void *context, uint32_t index)
{
    const narrow_job *job = context;
    job->kernels->check_reuse(job->rigid->bodies.items, job->rigid->margin / 2, job->dt_s,
                              &job->spans.items[index], &job->stale[(size_t)index * SPAN_BATCHES]);
}

static void add_stale_contacts(narrow_job *job)
{
    for (uint32_t index = 0; index < job->spans.count; index++) {
        const span *each = &job->spans.items[index];
        for (uint32_t batch = 0; batch < batches_for(each->count); batch++) {
            const float *lane = each->batches + batch * WORDS_IN(contact) * BATCH_LANES;
            for (uint32_t bits = job->stale[index * SPAN_BATCHES + batch]; bits;
                 bits >>= 1, lane++) {
                const constraint_head head = lane_head(lane);
                // Empty lanes and added hits have no first shape.
                if ((bits & 1) && head.key[0]) {
                    job->due[job->due_count++] = head.owner;
                }
            }
        }
    }
}

// Each task lists its pairs in a stretch of `due` of its own.
static void find_approaching_pairs(void *context, uint32_t task)
{
    const narrow_job *job = context;
    const rigid_body *bodies = job->rigid->bodies.items;
    apart_pair *apart = job->rigid->apart.items;
    const uint32_t first = task * APART_PAIRS_PER_TASK;
    const uint32_t end = task_end(task, job->rigid->apart.count, APART_PAIRS_PER_TASK);
    uint32_t *due = job->due + job->due_count + first;
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++) {
        const rigid_body *a = &bodies[apart[i].bodies[0]];
        const rigid_body *b = &bodies[apart[i].bodies[1]];
        apart[i].clearance -= a->travel + b->travel;
        due[count] = apart[i].pair;
        count += apart[i].clearance < a->reach + b->reach;
    }
    job->approaching_counts[task] = count;
}

static bool add_approaching_pairs(narrow_job *job, orr_workspace *workspace)
{
    const uint32_t tasks = tasks_for(job->rigid->apart.count, APART_PAIRS_PER_TASK);
    job->approaching_counts = scratch_take(&workspace->scratch, uint32_t, tasks);
    if (!job->approaching_counts) {
        return false;
    }
    workspace_run(workspace, find_approaching_pairs, job, tasks);
    const uint32_t *found = job->due + job->due_count;
    for (uint32_t task = 0; task < tasks; task++, found += APART_PAIRS_PER_TASK) {
        memmove(job->due + job->due_count, found, job->approaching_counts[task] * sizeof *found);
        job->due_count += job->approaching_counts[task];
    }
    return true;
}

// Writes only to the pair's own lane or clearance, so tasks need no lock.
static void refresh_pair(const narrow_job *job, uint32_t index)
{
    rigid_system *rigid = job->rigid;
    const uint32_t pair = job->due[index];
    const bool had_contact = graph_has(&rigid->contacts, pair);
    contact before;
    finding found;
    if (had_contact) {
        graph_read(&rigid->contacts, pair, &before);
    }
    found.clearance =
        find_contact(rigid, pair, had_contact ? &before : NULL, job->dt_s, &found.contact);
    const uint32_t points = found.contact.point_count;
    job->chores[index] =
        points > 0 && may_be_seam(rigid, &found.contact, had_contact ? &before : NULL) ? MAY_BE_SEAM
                                                                                       : 0;
    if (!had_contact && points == 0) {
        rigid->apart.items[rigid->pairs.items[pair].apart - 1].clearance = found.clearance;
    } else if (had_contact && points > 0 &&
               contact_class(&found.contact) == contact_class(&before)) {
        graph_write(&rigid->contacts, &found.contact);
    } else {
        job->chores[index] |= MUST_MOVE;
        job->findings[index] = found;
    }
}

// A pair leads to its shapes, and they to their bodies, all far apart in a large system's memory.
// Unless it is inlined, gcc takes it for a function with no effect, and drops the call.
MATH_INLINE void foresee_pairs(const narrow_job *job, uint32_t index)
{
    const rigid_system *rigid = job->rigid;
    if (index + 6 >= job->due_count) {
        return;
    }
    PREFETCH(&rigid->pairs.items[job->due[index + 6]]);
    PREFETCH(&rigid->contacts.places.items[job->due[index + 6]]);
    for (int side = 0; side < 2; side++) {
        const rigid_shape *later =
            &rigid->shapes.items[rigid->pairs.items[job->due[index + 4]].shapes[side]];
        const rigid_shape *sooner =
            &rigid->shapes.items[rigid->pairs.items[job->due[index + 2]].shapes[side]];
        PREFETCH(&later->solid);
        PREFETCH(&later->is_centred);
        PREFETCH(&rigid->bodies.items[sooner->body].position);
        PREFETCH(&rigid->bodies.items[sooner->body].turning_radius);
    }
}

static void refresh_pairs(void *context, uint32_t task)
{
    const narrow_job *job = context;
    for (uint32_t i = task * PAIRS_PER_TASK; i < task_end(task, job->due_count, PAIRS_PER_TASK);
         i++) {
        foresee_pairs(job, i);
        refresh_pair(job, i);
    }
}

// Contacts take their colours in order of key, after all those that are leaving have freed theirs.
static bool move_contacts(narrow_job *job, scratch *arena)
{
    rigid_system *rigid = job->rigid;
    keyed_list entering = {0};
    for (uint32_t i = 0; i < job->due_count; i++) {
        if (!job->chores[i]) {
            continue;
        }
        const uint32_t pair = job->due[i];
        if (job->chores[i] & MAY_BE_SEAM) {
            seams_note(&job->seams, arena, pair, NULL);
        }
        if (!(job->chores[i] & MUST_MOVE)) {
            continue;
        }
        const bool touches = job->findings[i].contact.point_count > 0;
        pair_part(rigid, pair, touches ? -1 : job->findings[i].clearance);
        if (touches) {
            keyed_push(&entering, arena, pair_key(rigid, pair), i);
        }
    }
    keyed_sort(entering.items, entering.count);
    for (uint32_t i = 0; i < entering.count; i++) {
        const contact *added = &job->findings[entering.items[i].value].contact;
        if (!pair_add_contact(rigid, added, graph_free_group(&rigid->contacts, &added->head))) {
            return false;
        }
        pair_unwatch(rigid, added->head.owner);
        wake_island(&rigid->base, added->head.bodies[0]);
        wake_island(&rigid->base, added->head.bodies[1]);
    }
    return !arena->exhausted;
}

bool update_contacts(rigid_system *rigid, orr_workspace *workspace, float dt_s)
{
    scratch *arena = &workspace->scratch;
    narrow_job job = {.rigid = rigid, .kernels = kernels_for(workspace->simd), .dt_s = dt_s};
    if (!graph_tidy(&rigid->contacts, arena) ||
        !cut_into_spans(&rigid->contacts, arena, &job.spans)) {
        return false;
    }
    job.stale = scratch_take(arena, uint8_t, job.spans.count * SPAN_BATCHES);
    job.due = scratch_take(arena, uint32_t, rigid->contacts.active_count + rigid->apart.count);
    if (!job.stale || !job.due) {
        return false;
    }
    run_spans(workspace, check_span, &job, job.spans.count, rigid->contacts.active_count);
    add_stale_contacts(&job);
    if (!add_approaching_pairs(&job, workspace)) {
        return false;
    }
    if (rigid->has_had_mesh_pair &&
        !update_mesh_contacts(rigid, workspace, dt_s, job.due, &job.due_count, &job.seams)) {
        return false;
    }

    job.chores = scratch_take(arena, uint8_t, job.due_count);
    job.findings = scratch_take(arena, finding, job.due_count);
    if (!job.chores || !job.findings) {
        return false;
    }
    workspace_run(workspace, refresh_pairs, &job, tasks_for(job.due_count, PAIRS_PER_TASK));
    return move_contacts(&job, arena) && hide_seams(rigid, &job.seams, arena);
}
