// Forces entering, changing and leaving, each body's list of them, and calling the custom ones.
#include "core/forces/parts.h"
#include "core/sleep.h"

static const double water_density_kg_m3 = 1000;

static void reset_loads(orr_system *system)
{
    for (uint32_t i = system->loads.count; i-- > 0;) {
        body_load *load = &system->loads.items[i];
        load->force = load->sustained_force;
        load->torque = load->sustained_torque;
        if (!load_is_sustained(load)) {
            load_remove(system, load->body);
        }
    }
}

// Whether a field acts on a body that it is aimed at, or on any body if it is aimed at none.
static bool reaches(const orr_system *system, const orr_force_def *field, uint32_t body)
{
    if (!body_is_dynamic(system, body)) {
        return false;
    }
    if (field->kind == ORR_FORCE_BUOYANCY) {
        field_sum unused = {0};
        return add_buoyancy(system, field, body, 0, &unused);
    }
    return field->region.kind == ORR_REGION_EVERYWHERE ||
           region_holds(&field->region, centre_of_mass(system, body));
}

static void call_custom_force(orr_system *system, const force_record *force, uint32_t body)
{
    if (system->bodies.items[body].awake && reaches(system, &force->def, body)) {
        force->def.apply(force->def.user, system, body_handle(system, body), system->dt_s);
    }
}

void apply_forces(orr_system *system)
{
    reset_loads(system);
    const index_array *awake = awake_list(system);
    for (uint32_t slot = 1; slot < system->force_slots.entries.count; slot++) {
        const force_record *force = &system->forces.items[slot];
        if (force->def.kind != ORR_FORCE_CUSTOM || !force->def.apply) {
            continue;
        }
        if (force->bodies[0] != WORLD_BODY) {
            call_custom_force(system, force, force->bodies[0]);
            continue;
        }
        for (uint32_t i = 0; i < awake->count; i++) {
            call_custom_force(system, force, awake->items[i]);
        }
    }
}

// Wakes the bodies that a force acts on; a blast strikes them too.
static void stir(orr_system *system, const force_record *force)
{
    if (is_spring(force->def.kind)) {
        disturb(system, force->bodies[0]);
        disturb(system, force->bodies[1]);
        return;
    }
    const uint32_t aim = force->bodies[0];
    for (uint32_t body = aim; body < (aim ? aim + 1 : system->body_slots.entries.count); body++) {
        if (!reaches(system, &force->def, body)) {
            continue;
        }
        if (force->def.kind == ORR_FORCE_BLAST) {
            blast_body(system, &force->def, body);
        } else {
            disturb(system, body);
        }
    }
}

// The link at which `force` belongs in a body's list. Lists run from the highest slot down, so a
// restored system frees its slots in the order that the saved one would.
static uint32_t *place_in_list(orr_system *system, uint32_t force, uint32_t body)
{
    uint32_t *link = &system->bodies.items[body].first_force;
    while (*link > force) {
        force_record *before = &system->forces.items[*link];
        link = &before->next[before->bodies[1] == body];
    }
    return link;
}

void force_link(orr_system *system, uint32_t force)
{
    force_record *record = &system->forces.items[force];
    for (int side = 0; side < 2 && record->bodies[side] != WORLD_BODY; side++) {
        uint32_t *link = place_in_list(system, force, record->bodies[side]);
        record->next[side] = *link;
        *link = force;
    }
}

static void force_unlink(orr_system *system, uint32_t force)
{
    const force_record *record = &system->forces.items[force];
    for (int side = 0; side < 2 && record->bodies[side] != WORLD_BODY; side++) {
        *place_in_list(system, force, record->bodies[side]) = record->next[side];
    }
}

static void force_remove(orr_system *system, uint32_t force)
{
    stir(system, &system->forces.items[force]);
    force_unlink(system, force);
    system->forces.items[force] = (force_record){0};
    slots_give(&system->force_slots, force);
}

void forces_leave_with(orr_system *system, uint32_t body)
{
    while (system->bodies.items[body].first_force) {
        force_remove(system, system->bodies.items[body].first_force);
    }
}

// `before` is what it replaces, or null.
static bool read_force(checker *check, const orr_system *system, const orr_force_def *given,
                       const force_record *before, force_record *record)
{
    *record = (force_record){.def = orr_default_force(ORR_FORCE_CUSTOM)};
    orr_force_def *def = &record->def;
    if (check_def(check, def, given)) {
        check_force_record(check, system, record);
    }
    if (def->kind == ORR_FORCE_CUSTOM && !def->apply) {
        refuse(check, ORR_INVALID, "apply", "a custom force needs a function");
    } else if (def->kind == ORR_FORCE_BLAST && before) {
        refuse(check, ORR_INVALID, "blast", "strikes once, so it cannot replace a lasting force");
    }
    if (check->status != ORR_OK) {
        return false;
    }
    const double u = system->settings.units_per_metre;
    def->density = def->density == ORR_AUTO ? water_density_kg_m3 / (u * u * u) : def->density;
    if (is_spring(def->kind) && def->rest_length == ORR_AUTO) {
        const bool keeps_ends = before && is_spring(before->def.kind) &&
                                before->bodies[0] == record->bodies[0] &&
                                before->bodies[1] == record->bodies[1];
        def->rest_length = keeps_ends ? before->def.rest_length : spring_length(system, record);
    }
    return true;
}

static uint32_t check_force(checker *check, const orr_system *system, orr_force_id force)
{
    const uint32_t slot = slots_find(&system->force_slots, force.value);
    if (!slot) {
        refuse(check, ORR_NO_SUCH_FORCE, "force", "no such force");
    }
    return check->status == ORR_OK ? slot : 0;
}

orr_status orr_force_enter(orr_system *system, const orr_force_def *def, orr_force_id *force)
{
    checker check = check_between_steps(system);
    force_record record;
    if (!read_force(&check, system, def, NULL, &record)) {
        return check.status;
    }
    uint32_t slot = 0;
    if (record.def.kind != ORR_FORCE_BLAST) {
        if (!slots_reserve(&system->force_slots, &system->memory, 1) ||
            !array_reserve(&system->memory, &system->forces,
                           slots_end_after(&system->force_slots, 1))) {
            return refuse_for_memory(&check);
        }
        slot = slots_take(&system->force_slots);
        system->forces.items[slot] = record;
        force_link(system, slot);
    }
    stir(system, &record);
    if (force) {
        force->value = slots_handle(&system->force_slots, slot);
    }
    return ORR_OK;
}

orr_status orr_force_set(orr_system *system, orr_force_id force, const orr_force_def *def)
{
    checker check = check_between_steps(system);
    const uint32_t slot = check_force(&check, system, force);
    force_record record;
    if (!slot || !read_force(&check, system, def, &system->forces.items[slot], &record)) {
        return check.status;
    }
    force_record *kept = &system->forces.items[slot];
    if (force_digest(kept) != force_digest(&record)) {
        stir(system, kept);
        stir(system, &record);
    }
    force_unlink(system, slot);
    *kept = record;
    force_link(system, slot);
    return ORR_OK;
}

orr_status orr_force_leave(orr_system *system, orr_force_id force)
{
    checker check = check_between_steps(system);
    const uint32_t slot = check_force(&check, system, force);
    if (slot) {
        force_remove(system, slot);
    }
    return check.status;
}
