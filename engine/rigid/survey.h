// The contacts as the impact stage needs them: in world space, one after another in memory, and
// listed by body. In their batches, reading one contact touches a cache line for every other word.
#ifndef ORRERY_RIGID_SURVEY_H
#define ORRERY_RIGID_SURVEY_H

#include "base/keyed.h"
#include "rigid/solver.h"

typedef struct survey_body {
    uint32_t first_link; ///< A contact's index times two, plus the body's side, plus one.
    bool is_loaded;      ///< Some contact pushed on it in the last step.
} survey_body;

typedef struct survey {
    span_list spans;
    /// The contacts that may bounce. If there is none, what follows is not set.
    keyed_list seeds;
    uint32_t *next_links; ///< By link, less one.
    const rigid_body *poses;
    const kernel_set *kernels;
    surveyed_contact *contacts; ///< Read them through `surveyed`.
    bool *batch_is_surveyed;
    survey_body *bodies; ///< By rank.
} survey;

/// Returns false if scratch memory ran out.
bool survey_contacts(rigid_system *rigid, orr_workspace *workspace, float dt_s, survey *found);

/// The listing by body, which that leaves out if it finds no seeds.
bool list_contacts(rigid_system *rigid, scratch *arena, survey *found);

enum {
    CONTACTS_PER_SPAN = SPAN_BATCHES * BATCH_LANES
};

/// Where a surveyed contact is stored; use it with COLUMN.
static inline float *surveyed_lane(const survey *found, uint32_t index)
{
    const uint32_t within = index % CONTACTS_PER_SPAN;
    return found->spans.items[index / CONTACTS_PER_SPAN].batches +
           within / BATCH_LANES * WORDS_IN(contact) * BATCH_LANES + within % BATCH_LANES;
}

/// Surveys the contact's batch if it is the first of it to be asked for.
static inline const surveyed_contact *surveyed(const survey *found, uint32_t index)
{
    if (!found->batch_is_surveyed[index / BATCH_LANES]) {
        const uint32_t first = index - index % BATCH_LANES;
        found->kernels->survey(found->poses, surveyed_lane(found, first), &found->contacts[first]);
        found->batch_is_surveyed[index / BATCH_LANES] = true;
    }
    return &found->contacts[index];
}

#endif
