// The narrow phase for pairs with a mesh or a height field, which have several contacts each.
#include "rigid/mesh_phase.h"

#include "base/keyed.h"
#include "core/sleep.h"
#include "rigid/mesh_contact.h"
#include "rigid/pairs.h"

enum {
    PAIRS_PER_TASK = 16,
    /// Each pair needs room for all the patches that it might have, so they take turns.
    PAIRS_PER_ROUND = 1024,
};

typedef struct mesh_finding {
    uint32_t count;
    bool is_filed; ///< Each contact is in the lane of the one before.
    patch_contact patches[MOST_PATCHES];
} mesh_finding;

typedef struct mesh_job {
    rigid_system *rigid;
    float dt_s;
    const keyed *pairs; ///< Of this round.
    uint32_t count;
    mesh_finding *findings;
} mesh_job;

// Writes only to the pair's own lanes, so tasks need no lock.
static void refresh_pair(const mesh_job *job, uint32_t pair, mesh_finding *found)
{
    rigid_system *rigid = job->rigid;
    contact before[MOST_PATCHES];
    uint32_t count = 0;
    for (uint32_t owner = pair; owner && graph_has(&rigid->contacts, owner);
         owner = rigid->pairs.items[owner].next_patch) {
        graph_read(&rigid->contacts, owner, &before[count++]);
    }
    found->count =
        find_mesh_contacts(rigid, pair, count ? before : NULL, count, job->dt_s, found->patches);
    found->is_filed = found->count == count && count > 0;
    for (uint32_t i = 0; i < count && found->is_filed; i++) {
        contact *made = &found->patches[i].contact;
        made->head.owner = before[i].head.owner;
        found->is_filed = contact_class(made) == contact_class(&before[i]);
        if (found->is_filed) {
            graph_write(&rigid->contacts, made);
        }
    }
}

static void refresh_pairs(void *context, uint32_t task)
{
    const mesh_job *job = context;
    for (uint32_t i = task * PAIRS_PER_TASK; i < task_end(task, job->count, PAIRS_PER_TASK); i++) {
        refresh_pair(job, job->pairs[i].value, &job->findings[i]);
    }
}

static bool file_contact(rigid_system *rigid, const contact *made)
{
    graph *contacts = &rigid->contacts;
    const uint32_t owner = made->head.owner;
    if (graph_has(contacts, owner) && graph_class_of(contacts, owner) == contact_class(made)) {
        graph_write(contacts, made);
        return true;
    }
    if (graph_has(contacts, owner)) {
        graph_remove(contacts, owner);
    }
    return pair_add_contact(rigid, made, graph_free_group(contacts, &made->head));
}

static bool file_contacts(rigid_system *rigid, uint32_t pair, mesh_finding *found)
{
    if (found->count == 0) {
        // No triangle is within half the margin.
        pair_part(rigid, pair, rigid->margin / 4);
        return true;
    }
    uint32_t owner = pair;
    for (uint32_t i = 0; i < found->count; i++) {
        if (i > 0) {
            const uint32_t next = rigid->pairs.items[owner].next_patch;
            owner = next ? next : pair_add_extra(rigid, pair, owner);
        }
        found->patches[i].contact.head.owner = owner;
        if (!owner || !file_contact(rigid, &found->patches[i].contact)) {
            pair_part(rigid, pair, -1);
            return false;
        }
    }
    pair_drop_extras(rigid, owner);
    pair_unwatch(rigid, pair);
    wake_island(&rigid->base, found->patches[0].contact.head.bodies[1]);
    return true;
}

static bool file_round(const mesh_job *job, scratch *arena, seam_list *seams)
{
    for (uint32_t i = 0; i < job->count; i++) {
        mesh_finding *found = &job->findings[i];
        if (!found->is_filed && !file_contacts(job->rigid, job->pairs[i].value, found)) {
            return false;
        }
        for (uint32_t j = 0; j < found->count; j++) {
            const patch_contact *each = &found->patches[j];
            if (each->may_be_seam) {
                seams_note(seams, arena, each->contact.head.owner, each->feature);
            }
        }
    }
    return true;
}

// In order of key, in which contacts take their colours, and each once.
static keyed_list take_mesh_pairs(const rigid_system *rigid, scratch *arena, uint32_t *due,
                                  uint32_t *due_count)
{
    keyed_list pairs = {0};
    uint32_t others = 0;
    for (uint32_t i = 0; i < *due_count; i++) {
        if (pair_has_mesh(rigid, due[i])) {
            keyed_push(&pairs, arena, pair_key(rigid, due[i]), pair_of_owner(rigid, due[i]));
        } else {
            due[others++] = due[i];
        }
    }
    *due_count = others;
    uint32_t kept = 0;
    if (keyed_sort_long(pairs.items, pairs.count, arena)) {
        for (uint32_t i = 0; i < pairs.count; i++) {
            if (kept == 0 || pairs.items[i].key != pairs.items[kept - 1].key) {
                pairs.items[kept++] = pairs.items[i];
            }
        }
    }
    pairs.count = kept;
    return pairs;
}

bool update_mesh_contacts(rigid_system *rigid, orr_workspace *workspace, float dt_s, uint32_t *due,
                          uint32_t *due_count, seam_list *seams)
{
    scratch *arena = &workspace->scratch;
    const keyed_list pairs = take_mesh_pairs(rigid, arena, due, due_count);
    mesh_job job = {.rigid = rigid, .dt_s = dt_s};
    job.findings = scratch_take(arena, mesh_finding, task_end(0, pairs.count, PAIRS_PER_ROUND));
    for (uint32_t round = 0; round < tasks_for(pairs.count, PAIRS_PER_ROUND) && !arena->exhausted;
         round++) {
        job.pairs = &pairs.items[round * PAIRS_PER_ROUND];
        job.count = task_end(round, pairs.count, PAIRS_PER_ROUND) - round * PAIRS_PER_ROUND;
        workspace_run(workspace, refresh_pairs, &job, tasks_for(job.count, PAIRS_PER_TASK));
        if (!file_round(&job, arena, seams)) {
            return false;
        }
    }
    return !arena->exhausted;
}
