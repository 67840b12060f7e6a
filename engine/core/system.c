// Making and destroying systems, and reading what they report.
#include "core/character.h"
#include "core/sleep.h"

// Keep everything that a step derives from the settings within float's range.
static const double max_extent_m = 1e6;
static const double max_speed_m_s = 1e5;
static const double max_gravity_m_s2 = 1e5;
static const double most_bodies = 1 << 24;

const char *orr_version(void)
{
    return ORRERY_VERSION;
}

static void check_settings(checker *check, const orr_system_def *def)
{
    if (!system_ops_of(def->kind)) {
        refuse(check, ORR_INVALID, "kind", "no such kind of system: %d", (int)def->kind);
    }
    const double u = def->units_per_metre;
    const bool is_planar = def->kind == ORR_SYSTEM_PLANAR;
    check_positive(check, "units_per_metre", u, 1e-3, 1e4);
    check_vector(check, "gravity", def->gravity);
    if (is_planar) {
        check_flat(check, "gravity", def->gravity);
    }
    check_magnitude(check, "gravity", "an acceleration", def->gravity, max_gravity_m_s2 * u);
    check_range(check, "sleep_threshold", def->sleep_threshold, 0, 1e6);
    const double low[3] = {def->bounds_min.x, def->bounds_min.y, def->bounds_min.z};
    const double high[3] = {def->bounds_max.x, def->bounds_max.y, def->bounds_max.z};
    for (int i = 0; i < 3; i++) {
        check_range(check, "bounds.min", low[i], -max_extent_m * u, max_extent_m * u);
        check_range(check, "bounds.max", high[i], -max_extent_m * u, max_extent_m * u);
        if (is_planar && i == 2) {
            if (low[i] > 0 || high[i] < 0) {
                refuse(check, ORR_INVALID, "bounds", "must hold z = 0 in a planar system");
            }
        } else if (high[i] <= low[i]) {
            refuse(check, ORR_INVALID, "bounds", "max must be above min on each axis");
        }
    }
    check_positive(check, "max_speed", def->max_speed, 1e-3 * u, max_speed_m_s * u);
    check_range(check, "max_bodies", def->max_bodies, 1, most_bodies);
}

orr_status orr_system_create(const orr_system_def *def, orr_system **system, orr_error *error)
{
    checker check = checker_for(error);
    orr_system_def settings = orr_default_system(ORR_SYSTEM_RIGID, 1);
    *system = NULL;
    if (check_def(&check, &settings, def)) {
        check_settings(&check, &settings);
    }
    if (check.status != ORR_OK) {
        return check.status;
    }
    const system_ops *ops = system_ops_of(settings.kind);
    memory source = {settings.allocator, 0};
    orr_system *made = memory_take(&source, ops->size);
    if (!made) {
        return refuse_for_memory(&check);
    }
    made->ops = ops;
    made->memory = source;
    made->settings = settings;
    made->impacts = orr_default_impacts();
    if (!bodies_reserve(made, 1) || !ops->start(made)) {
        orr_system_destroy(made);
        return refuse_for_memory(&check);
    }
    made->bodies.items[WORLD_BODY].motion = ORR_MOTION_STATIC;
    *system = made;
    return ORR_OK;
}

void orr_system_destroy(orr_system *system)
{
    if (!system) {
        return;
    }
    system->ops->release(system);
    events_release(system);
    sensors_release(system);
    query_index_release(&system->queries, &system->memory);
    memory source = system->memory;
    array_release(&source, &system->body_slots.entries);
    array_release(&source, &system->joint_slots.entries);
    array_release(&source, &system->force_slots.entries);
    array_release(&source, &system->materials.materials);
    array_release(&source, &system->materials.pairs);
    array_release(&source, &system->bodies);
    array_release(&source, &system->joints);
    array_release(&source, &system->forces);
    array_release(&source, &system->loads);
    array_release(&source, &system->options);
    array_release(&source, &system->characters);
    array_release(&source, &system->awake);
    array_release(&source, &system->body_events);
    memory_give(&source, system, system->ops->size);
}

void orr_system_get_def(const orr_system *system, orr_system_def *def)
{
    fill_def(def, &system->settings);
}

const char *orr_system_error(const orr_system *system)
{
    return system->error.message;
}

bool orr_system_is_idle(const orr_system *system)
{
    return system->awake_count == 0 && !system->events.has_changes &&
           !system->events.has_void_touches &&
           !(system->ops->has_pending_work && system->ops->has_pending_work(system));
}

size_t orr_system_awake_bodies(const orr_system *system, orr_body_id *bodies, size_t capacity)
{
    const size_t count = capacity < system->awake_count ? capacity : system->awake_count;
    uint32_t body = WORLD_BODY;
    for (size_t i = 0; i < count; i++) {
        body = system->awake_list_is_stale ? next_awake_body(system, body) : system->awake.items[i];
        bodies[i] = body_handle(system, body);
    }
    return system->awake_count;
}

uint32_t orr_system_motion_digest(const orr_system *system)
{
    // A sum, since the list of awake bodies has no lasting order.
    uint64_t sum = 0;
    uint32_t body = WORLD_BODY;
    for (size_t i = 0; i < system->awake_count; i++) {
        body = system->awake_list_is_stale ? next_awake_body(system, body) : system->awake.items[i];
        sum += system->ops->digest_motion(system, body);
    }
    return (uint32_t)(sum ^ sum >> 32);
}

const orr_body_event *orr_system_body_events(const orr_system *system, size_t *count)
{
    *count = system->body_events.count;
    return system->body_events.items;
}

uint64_t orr_system_count(const orr_system *system, orr_counter counter)
{
    switch (counter) {
    case ORR_COUNT_BODIES:
        return system->body_slots.used;
    case ORR_COUNT_AWAKE_BODIES:
        return system->awake_count;
    case ORR_COUNT_JOINTS:
        return system->joint_slots.used;
    case ORR_COUNT_CONTACTS:
        return system->ops->count_contacts(system);
    case ORR_COUNT_IMPACT_IMPULSES:
        return system->impact_impulses;
    case ORR_COUNT_IMPACT_TRUNCATIONS:
        return system->impact_truncations;
    case ORR_COUNT_MEMORY_BYTES:
        return system->memory.held_bytes;
    case ORR_COUNT_COLLAPSES:
        return system->fallbacks.collapses;
    case ORR_COUNT_FAILED_SOLVES:
        return system->fallbacks.failed_solves;
    case ORR_COUNT_LARGE_ISLANDS:
        return system->fallbacks.large_islands;
    case ORR_COUNT_DEEP_OVERLAPS:
        return system->fallbacks.deep_overlaps;
    default:
        return 0;
    }
}

const char *orr_system_diagnosis(const orr_system *system)
{
    return system->diagnosis ? system->diagnosis : "";
}
