// Which bodies are awake, and putting them to sleep and waking them by whole islands.
#include "core/sleep.h"

#include "core/locks.h"

// Long enough that a body at the top of a slow swing or a throw is moving again before it ends.
static const float calm_before_sleep_s = 0.5F;
static const double sleep_check_period_s = 0.125;
// One jolt of the solver should not restart the wait.
static const float smoothing_s = 0.05F;

uint32_t next_awake_body(const orr_system *system, uint32_t after)
{
    uint32_t body = after + 1;
    while (!system->bodies.items[body].awake) {
        body++;
    }
    return body;
}

const index_array *awake_list(orr_system *system)
{
    if (system->awake_list_is_stale) {
        uint32_t body = WORLD_BODY;
        for (uint32_t i = 0; i < system->awake_count; i++) {
            body = next_awake_body(system, body);
            system->awake.items[i] = body;
            system->bodies.items[body].rank = i + 1;
        }
        system->awake.count = system->awake_count;
        system->awake_list_is_stale = false;
    }
    return &system->awake;
}

void note_parked_constraints(orr_system *system, uint32_t body)
{
    if (system->bodies.items[body].awake) {
        system->bodies.items[body].has_parked_constraints = true;
        system->has_parked_constraints = true;
    }
}

void set_awake(orr_system *system, uint32_t body, bool awake)
{
    body_record *record = &system->bodies.items[body];
    if (record->awake == awake) {
        return;
    }
    record->awake = awake;
    record->has_parked_constraints = false;
    record->balance = FORCES_NOT_SAMPLED;
    record->rank = 0;
    record->island = 0;
    record->next_in_island = 0;
    record->current_motion = 0;
    record->calm_s = 0;
    system->awake_count = awake ? system->awake_count + 1 : system->awake_count - 1;
    system->awake_list_is_stale = true;
    note_parked_constraints(system, body);
}

void wake_island(orr_system *system, uint32_t body)
{
    while (system->bodies.items[body].island) {
        const uint32_t next = system->bodies.items[body].next_in_island;
        set_awake(system, body, true);
        body = next;
    }
}

void disturb(orr_system *system, uint32_t body)
{
    wake_island(system, body);
    system->bodies.items[body].calm_s = 0;
}

void disturb_with_neighbours(orr_system *system, uint32_t body)
{
    disturb(system, body);
    system->ops->wake_touching(system, body);
    for (uint32_t joint = system->bodies.items[body].first_joint; joint;
         joint = next_joint(system, joint, body)) {
        const uint32_t *ends = system->joints.items[joint].bodies;
        disturb(system, ends[ends[0] == body]);
    }
    for (uint32_t slot = system->bodies.items[body].first_force; slot;) {
        const force_record *force = &system->forces.items[slot];
        disturb(system, force->bodies[force->bodies[0] == body]);
        slot = force->next[force->bodies[1] == body];
    }
}

bool track_motion(orr_system *system, uint32_t body, float motion, bool is_held)
{
    body_record *record = &system->bodies.items[body];
    const float dt_s = (float)system->dt_s;
    const float threshold = (float)system->settings.sleep_threshold;
    // Capping the past lets a fast body that stops dead sleep as soon as a slow one would.
    const float past = min_float(record->current_motion, max_float(motion, 10 * threshold));
    const float smoothed = past + (motion - past) * (dt_s / (dt_s + smoothing_s));
    record->current_motion = smoothed < 1e-20F ? 0 : smoothed;
    // However slowly a free body falls or a pushed one starts, it is not at rest.
    const bool would_fall =
        !is_held && (record->balance == FORCES_NOT_SAMPLED
                         ? !d3_is_zero(free_linear(record->locks, gravity_on(system, body)))
                         : record->balance == FORCES_DRIVE);
    record->balance = FORCES_NOT_SAMPLED;
    const body_load *load = record->load ? &system->loads.items[record->load - 1] : NULL;
    const bool is_pushed = load && !(d3_is_zero(load->force) && d3_is_zero(load->torque));
    const bool is_driven =
        would_fall || (!is_held && is_pushed) || (load && load_is_sustained(load));
    const bool is_calm = smoothed < threshold && !is_driven && !record->never_sleep &&
                         record->motion == ORR_MOTION_DYNAMIC;
    record->calm_s = is_calm ? min_float(record->calm_s + dt_s, calm_before_sleep_s) : 0;
    return record->calm_s >= calm_before_sleep_s;
}

bool sleep_check_is_due(orr_system *system, bool any_body_is_ready)
{
    system->since_sleep_check_s =
        min_double(system->since_sleep_check_s + system->dt_s, sleep_check_period_s);
    if (!system->settings.sleep || !any_body_is_ready ||
        system->since_sleep_check_s < sleep_check_period_s) {
        return false;
    }
    system->since_sleep_check_s = 0;
    return true;
}

uint32_t islands_root(islands *found, uint32_t rank)
{
    uint32_t *parents = found->parents;
    while (parents[rank] != rank) {
        parents[rank] = parents[parents[rank]];
        rank = parents[rank];
    }
    return rank;
}

void islands_link(islands *found, uint32_t a, uint32_t b)
{
    const uint32_t rank_a = found->system->bodies.items[a].rank;
    const uint32_t rank_b = found->system->bodies.items[b].rank;
    if (rank_a && rank_b) {
        const uint32_t first = islands_root(found, rank_a);
        const uint32_t second = islands_root(found, rank_b);
        found->parents[first > second ? first : second] = first > second ? second : first;
    }
}

bool islands_start(islands *found, orr_system *system, scratch *arena)
{
    const index_array *awake = awake_list(system);
    *found = (islands){system, scratch_take(arena, uint32_t, awake->count + 1)};
    if (!found->parents) {
        return false;
    }
    found->parents[0] = 0;
    for (uint32_t rank = 1; rank <= awake->count; rank++) {
        const body_record *record = &system->bodies.items[awake->items[rank - 1]];
        found->parents[rank] = record->calm_s >= calm_before_sleep_s ? rank : 0;
    }
    for (uint32_t joint = 1; joint < system->joint_slots.entries.count; joint++) {
        if (slots_in_use(&system->joint_slots, joint)) {
            const uint32_t *ends = system->joints.items[joint].bodies;
            islands_link(found, ends[0], ends[1]);
        }
    }
    for (uint32_t force = 1; force < system->force_slots.entries.count; force++) {
        const uint32_t *ends = system->forces.items[force].bodies;
        islands_link(found, ends[0], ends[1]);
    }
    return true;
}

bool islands_will_sleep(islands *found, uint32_t body)
{
    return islands_root(found, found->system->bodies.items[body].rank) != 0;
}

bool islands_any_will_sleep(const islands *found)
{
    for (uint32_t rank = 1; rank <= found->system->awake.count; rank++) {
        if (found->parents[rank] == rank) {
            return true;
        }
    }
    return false;
}

void island_add_member(orr_system *system, uint32_t leader, uint32_t body)
{
    body_record *bodies = system->bodies.items;
    bodies[body].island = leader;
    bodies[body].next_in_island = leader == body ? body : bodies[leader].next_in_island;
    bodies[leader].next_in_island = body;
}

bool islands_put_to_sleep(islands *found)
{
    orr_system *system = found->system;
    const index_array *awake = &system->awake;
    size_t event_count = system->body_events.count;
    for (uint32_t rank = 1; rank <= awake->count; rank++) {
        event_count += islands_root(found, rank) != 0;
    }
    if (!array_reserve(&system->memory, &system->body_events, event_count)) {
        return false;
    }
    for (uint32_t rank = 1; rank <= awake->count; rank++) {
        const uint32_t root = islands_root(found, rank);
        const uint32_t body = awake->items[rank - 1];
        if (root) {
            set_awake(system, body, false);
            island_add_member(system, awake->items[root - 1], body);
            system->ops->set_velocity(system, body, D3_ZERO, D3_ZERO);
            system->body_events.items[system->body_events.count++] =
                (orr_body_event){ORR_BODY_FELL_ASLEEP, body_handle(system, body),
                                 system->bodies.items[body].user_data};
        }
    }
    return true;
}
