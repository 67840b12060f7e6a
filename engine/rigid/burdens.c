// Follows heavy loads through light bodies, and solves the contacts on their way.
#include "rigid/burdens.h"

#include <float.h>

#include "rigid/contact_rows.h"

// An ordinary contact bears this many times its own body with a sag of a few millimetres.
static const float plain_ratio = 25;
// A load that closes faster than this is pressing, though its contact has no force yet.
static const float pressing_speed_m_s = 0.05F;
static const float standard_gravity_m_s2 = 9.81F;

enum {
    MOST_EXTRA_SWEEPS = 400,
    /// Of one contact each, in one pass: about 0.1 ms. A large system may take one more for each
    /// of its contacts.
    SWEEP_BUDGET = 2048,
    /// How many bodies deep a load is followed.
    MOST_ROUNDS = 32,
};

static float mass_at(const solver *work, uint32_t rank)
{
    const float inverse = work->inertia[rank].inverse_mass;
    return inverse > 0 ? 1 / inverse : 0;
}

static bool has_wide_masses(const solver *work)
{
    float least = FLT_MAX;
    float most = 0;
    for (uint32_t rank = 1; rank < work->row_count; rank++) {
        const float inverse = work->inertia[rank].inverse_mass;
        least = min_float(least, inverse > 0 ? inverse : FLT_MAX);
        most = max_float(most, inverse);
    }
    return most / plain_ratio > least;
}

static bool is_too_light_for(const solver *work, uint32_t rank, float burden)
{
    return burden * work->inertia[rank].inverse_mass > plain_ratio;
}

// Listing

static float *lane_of_span(float *batches, uint32_t words, uint32_t at)
{
    return batches + (size_t)(at / BATCH_LANES) * words * BATCH_LANES + at % BATCH_LANES;
}

static uint32_t rank_in(const float *side)
{
    uint32_t rank;
    memcpy(&rank, COLUMN(side, side_row, read), sizeof rank);
    return rank;
}

// In the order of solving, so that the results depend on no lane's place.
static uint32_t list_contacts(const span_list *spans, burdened_contact *all)
{
    uint32_t count = 0;
    for (const span *run = spans->items; run < spans->items + spans->count; run++) {
        const uint32_t words = scalar_kernels.contacts[run->class_index].row_words;
        for (uint32_t at = 0; at < run->count; at++) {
            span lane = *run;
            lane.batches = lane_of_span(run->batches, WORDS_IN(contact), at);
            lane.rows = lane_of_span(run->rows, words, at);
            lane.count = 1;
            all[count++] = (burdened_contact){
                lane, {rank_in(SIDE_A(lane.rows)), rank_in(SIDE_B(lane.rows))}, 0};
        }
    }
    return count;
}

// Following loads

static vec3 lane_vector(const float *column)
{
    return (vec3){column[0], column[BATCH_LANES], column[(size_t)2 * BATCH_LANES]};
}

static vec3 velocity_of_side(const solver *work, uint32_t rank, const float *side)
{
    const rigid_body *body = &work->bodies[work->slots[rank]];
    return v3_add(body->velocity,
                  v3_cross(body->angular_velocity, lane_vector(COLUMN(side, side_row, arm))));
}

// A light body that only rests on a heavy one, or beside it, needs no help.
static bool is_pressed(const solver *work, const burdened_contact *each, float light_mass)
{
    float *row = each->lane.rows;
    const size_t points = points_in_class(each->lane.class_index);
    float impulse = 0;
    for (size_t i = 0; i < points; i++) {
        impulse += *COLUMN(row_point(row, points, i), point_row, impulse);
    }
    const float weight = light_mass * standard_gravity_m_s2 * work->metre;
    const vec3 closing = v3_sub(velocity_of_side(work, each->ranks[0], SIDE_A(row)),
                                velocity_of_side(work, each->ranks[1], SIDE_B(row)));
    return impulse > plain_ratio / 2 * weight * work->h ||
           v3_dot(closing, lane_vector(COLUMN(row, contact_row, normal))) >
               pressing_speed_m_s * work->metre;
}

typedef struct burden_search {
    const solver *work;
    burdened_contact *contacts;
    uint32_t count;
    /// By rank: the greatest mass that presses on the body, or 0; and the same a round later.
    float *burdens, *next;
    uint32_t *degrees;
} burden_search;

// A body with one contact is only pushed away.
static bool take_burden(const burden_search *search, uint32_t rank, float burden)
{
    if (burden <= search->next[rank] || search->degrees[rank] < 2 ||
        !is_too_light_for(search->work, rank, burden)) {
        return false;
    }
    search->next[rank] = burden;
    return true;
}

static bool find_pressed_bodies(const burden_search *search)
{
    const solver *work = search->work;
    bool found = false;
    for (const burdened_contact *each = search->contacts; each < search->contacts + search->count;
         each++) {
        for (int side = 0; side < 2; side++) {
            const uint32_t rank = each->ranks[side];
            const float burden = mass_at(work, each->ranks[1 - side]);
            found |= is_too_light_for(work, rank, burden) &&
                     is_pressed(work, each, mass_at(work, rank)) &&
                     take_burden(search, rank, burden);
        }
    }
    return found;
}

// Gives each contact the sweeps for the burdens known so far, and returns their sum. Sets
// `*has_spread` if they reach further.
static uint32_t spread_burdens(const burden_search *search, bool *has_spread)
{
    const solver *work = search->work;
    memcpy(search->burdens, search->next, work->row_count * sizeof *search->next);
    uint32_t total = 0;
    *has_spread = false;
    for (burdened_contact *each = search->contacts; each < search->contacts + search->count;
         each++) {
        float ratio = 0;
        for (int side = 0; side < 2; side++) {
            const uint32_t rank = each->ranks[side];
            ratio = max_float(ratio, search->burdens[rank] * work->inertia[rank].inverse_mass);
            *has_spread |= take_burden(search, each->ranks[1 - side], search->burdens[rank]);
        }
        each->extra_sweeps = (uint32_t)min_float(ratio / plain_ratio, MOST_EXTRA_SWEEPS);
        total += each->extra_sweeps;
    }
    return total;
}

// Keeps those that have sweeps, within the budget, each with a spring that those can solve.
static burden_list stiffen(const burden_search *search, uint32_t total, uint32_t budget)
{
    burden_list list = {.items = search->contacts};
    const float give = 1 / search->work->contact.kept_share - 1;
    for (uint32_t i = 0; i < search->count; i++) {
        burdened_contact each = search->contacts[i];
        if (total > budget) {
            each.extra_sweeps = (uint32_t)((uint64_t)each.extra_sweeps * budget / total);
        }
        if (each.extra_sweeps == 0) {
            continue;
        }
        *COLUMN(each.lane.rows, contact_row, kept_share) =
            1 / (1 + give / (float)(1 + each.extra_sweeps));
        list.items[list.count++] = each;
        list.most_sweeps =
            each.extra_sweeps > list.most_sweeps ? each.extra_sweeps : list.most_sweeps;
    }
    return list;
}

bool find_burdens(const solver *work, const span_list *contacts, scratch *arena, burden_list *found)
{
    *found = (burden_list){0};
    if (contacts->count == 0 || !has_wide_masses(work)) {
        return true;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < contacts->count; i++) {
        count += contacts->items[i].count;
    }
    burden_search search = {.work = work,
                            .contacts = scratch_take(arena, burdened_contact, count),
                            .burdens = scratch_take(arena, float, work->row_count),
                            .next = scratch_take_zeroed(arena, float, work->row_count),
                            .degrees = scratch_take_zeroed(arena, uint32_t, work->row_count)};
    if (arena->exhausted) {
        return false;
    }
    search.count = list_contacts(contacts, search.contacts);
    for (uint32_t i = 0; i < search.count; i++) {
        search.degrees[search.contacts[i].ranks[0]]++;
        search.degrees[search.contacts[i].ranks[1]]++;
    }
    const uint32_t budget = SWEEP_BUDGET + search.count;
    uint32_t total = 0;
    bool goes_on = find_pressed_bodies(&search);
    for (int round = 0; goes_on && round < MOST_ROUNDS && total < budget; round++) {
        total = spread_burdens(&search, &goes_on);
    }
    if (total > 0) {
        *found = stiffen(&search, total, budget);
    }
    return true;
}

void sweep_burdens(const solver *work, const burden_list *burdens, constraint_pass pass)
{
    for (uint32_t sweep = 0; sweep < burdens->most_sweeps; sweep++) {
        for (uint32_t i = 0; i < burdens->count; i++) {
            const burdened_contact *each = &burdens->items[i];
            if (sweep < each->extra_sweeps) {
                scalar_kernels.contacts[each->lane.class_index].passes[pass](work, &each->lane);
            }
        }
    }
}
