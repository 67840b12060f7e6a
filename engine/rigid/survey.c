// Finding the contacts that may bounce and, only if there are any, listing all by body.
#include "rigid/survey.h"

#include <string.h>

#include "core/impacts.h"
#include "core/sleep.h"

typedef struct survey_job {
    const rigid_system *rigid;

    bounce_test test;
    survey *found;
    uint8_t *may_bounce; ///< For each span, a byte of lanes for each batch.
} survey_job;

static void test_span(void *context, uint32_t index)
{
    const survey_job *job = context;
    job->found->kernels->find_bounces(job->rigid->bodies.items, &job->test,
                                      &job->found->spans.items[index],
                                      &job->may_bounce[(size_t)index * SPAN_BATCHES]);
}

static void list_seeds(const survey_job *job, scratch *arena)
{
    survey *found = job->found;
    for (uint32_t index = 0; index < found->spans.count; index++) {
        for (uint32_t batch = 0; batch < batches_for(found->spans.items[index].count); batch++) {
            uint32_t at = index * CONTACTS_PER_SPAN + batch * BATCH_LANES;
            for (uint32_t bits = job->may_bounce[at / BATCH_LANES]; bits; bits >>= 1, at++) {
                if (bits & 1) {
                    keyed_push(&found->seeds, arena, 0, at);
                }
            }
        }
    }
}

static void link_bodies(const orr_system *system, const survey *found)
{
    for (uint32_t index = 0; index < found->spans.count; index++) {
        const span *run = &found->spans.items[index];
        const size_t points = points_in_class(run->class_index);
        for (uint32_t at = index * CONTACTS_PER_SPAN, left = run->count; left > 0; at++, left--) {
            float *stored = surveyed_lane(found, at);
            const constraint_head head = lane_head(stored);
            bool is_loaded = false;
            for (size_t i = 0; i < points; i++) {
                is_loaded |= *COLUMN(lane_point(stored, i), contact_point, force) > 0;
            }
            for (uint32_t side = 0; side < 2; side++) {
                survey_body *body = &found->bodies[system->bodies.items[head.bodies[side]].rank];
                found->next_links[2 * at + side] = body->first_link;
                body->first_link = 2 * at + side + 1;
                body->is_loaded |= is_loaded;
            }
        }
    }
}

bool survey_contacts(rigid_system *rigid, orr_workspace *workspace, float dt_s, survey *found)
{
    scratch *arena = &workspace->scratch;
    const vec3 gravity = v3_narrow(rigid->base.settings.gravity);
    survey_job job = {rigid,

                      {dt_s, LEAST_BOUNCE_SPEED_M_S * rigid->metre,
                       rigid->margin / 8 + v3_length(gravity) * dt_s * dt_s, gravity},
                      found,
                      NULL};
    *found = (survey){.poses = rigid->bodies.items, .kernels = kernels_for(workspace->simd)};
    if (cut_into_spans(&rigid->contacts, arena, &found->spans)) {
        job.may_bounce = scratch_take(arena, uint8_t, found->spans.count * SPAN_BATCHES);
    }
    if (!job.may_bounce) {
        return false;
    }
    run_spans(workspace, test_span, &job, found->spans.count, rigid->contacts.active_count);
    list_seeds(&job, arena);
    return found->seeds.count ? list_contacts(rigid, arena, found) : !arena->exhausted;
}

bool list_contacts(rigid_system *rigid, scratch *arena, survey *found)
{
    const uint32_t ranks = awake_list(&rigid->base)->count + 1;
    found->contacts = scratch_take(arena, surveyed_contact, found->spans.count * CONTACTS_PER_SPAN);
    found->next_links = scratch_take(arena, uint32_t, found->spans.count * CONTACTS_PER_SPAN * 2);
    found->batch_is_surveyed = scratch_take(arena, bool, found->spans.count *SPAN_BATCHES);
    found->bodies = scratch_take(arena, survey_body, ranks);
    if (arena->exhausted) {
        return false;
    }
    memset(found->bodies, 0, ranks * sizeof *found->bodies);
    memset(found->batch_is_surveyed, 0, (size_t)found->spans.count * SPAN_BATCHES * sizeof(bool));
    link_bodies(&rigid->base, found);
    return true;
}
