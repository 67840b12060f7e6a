// Setting, reading and saving a system's materials.
#include <string.h>

#include "core/checks.h"
#include "core/sleep.h"

// Makes the table the system's own, with room for one more of each.
static bool take_table(orr_system *system)
{
    material_table *own = &system->materials;
    const material_view table = materials_of(system);
    const bool is_library = own->materials.count == 0;
    if (!array_reserve(&system->memory, &own->materials, (size_t)table.material_count + 1) ||
        !array_reserve(&system->memory, &own->pairs, (size_t)table.pair_count + 1)) {
        return false;
    }
    if (is_library) {
        memcpy(own->materials.items, table.materials, table.material_count * sizeof(material));
        memcpy(own->pairs.items, table.pairs, table.pair_count * sizeof(material_pair));
        own->materials.count = table.material_count;
        own->pairs.count = table.pair_count;
    }
    return true;
}

static void check_combine(checker *check, const char *field, orr_combine way, bool is_pair)
{
    if ((unsigned)way > ORR_COMBINE_NO_PREFERENCE) {
        refuse(check, ORR_INVALID, field, "no such way to combine: %d", (int)way);
    } else if (is_pair && way != ORR_COMBINE_UNCHANGED) {
        refuse(check, ORR_INVALID, field, "a pair has none: its values are used as they are");
    }
}

static void check_material_def(checker *check, material_view table, const orr_material_def *def)
{
    const double values[SURFACE_VALUE_COUNT] = SURFACE_VALUES_OF(def);
    check_surface_values(check, values);
    check_combine(check, "friction_combine", def->friction_combine, def->with != NULL);
    check_combine(check, "restitution_combine", def->restitution_combine, def->with != NULL);
    if (!def->name || !def->name[0] || strlen(def->name) > MAX_MATERIAL_NAME_BYTES) {
        refuse(check, ORR_INVALID, "name", "must have from 1 to %d bytes", MAX_MATERIAL_NAME_BYTES);
    } else if (def->with) {
        const uint32_t a = check_material(check, table, "name", def->name);
        const uint32_t b = check_material(check, table, "with", def->with);
        if (find_material_pair(table, a, b) == MAX_MATERIAL_PAIRS) {
            refuse(check, ORR_OVER_LIMIT, "with", "over the limit of %d pairs", MAX_MATERIAL_PAIRS);
        }
    } else if (find_material(table, def->name) == MAX_MATERIALS) {
        refuse(check, ORR_OVER_LIMIT, "name", "over the limit of %d materials", MAX_MATERIALS);
    }
}

static double *values_of_material(orr_system *system, const orr_material_def *def)
{
    material_table *own = &system->materials;
    const uint32_t index = find_material(materials_of(system), def->name);
    material *entry = &own->materials.items[index];
    if (index == own->materials.count) {
        own->materials.count++;
        *entry = (material){"",
                            {INHERITED, INHERITED, INHERITED, INHERITED, INHERITED},
                            ORR_COMBINE_NO_PREFERENCE,
                            ORR_COMBINE_NO_PREFERENCE};
        memcpy(entry->name, def->name, strlen(def->name));
    }
    entry->friction_combine =
        def->friction_combine ? def->friction_combine : entry->friction_combine;
    entry->restitution_combine =
        def->restitution_combine ? def->restitution_combine : entry->restitution_combine;
    return entry->values;
}

static double *values_of_pair(orr_system *system, const orr_material_def *def)
{
    const material_view table = materials_of(system);
    const uint32_t a = find_material(table, def->name);
    const uint32_t b = find_material(table, def->with);
    const uint32_t index = find_material_pair(table, a, b);
    material_pair *entry = &system->materials.pairs.items[index];
    if (index == table.pair_count) {
        system->materials.pairs.count++;
        *entry = (material_pair){{a, b}, {INHERITED, INHERITED, INHERITED, INHERITED, INHERITED}};
    }
    return entry->values;
}

orr_status orr_material_set(orr_system *system, const orr_material_def *def)
{
    checker check = check_between_steps(system);
    orr_material_def own = orr_default_material(NULL);
    check_def(&check, &own, def);
    check_material_def(&check, materials_of(system), &own);
    if (check.status != ORR_OK) {
        return check.status;
    }
    if (!take_table(system)) {
        return refuse_for_memory(&check);
    }
    const double given[SURFACE_VALUE_COUNT] = SURFACE_VALUES_OF(&own);
    double *values = own.with ? values_of_pair(system, &own) : values_of_material(system, &own);
    for (int i = 0; i < SURFACE_VALUE_COUNT; i++) {
        values[i] = given[i] == ORR_AUTO ? values[i] : given[i];
    }
    if (system->ops->materials_changed) {
        system->ops->materials_changed(system);
    }
    for (uint32_t body = 1; body < system->body_slots.entries.count; body++) {
        disturb(system, body);
    }
    return ORR_OK;
}

// `with` is the count of materials to describe one alone.
static void describe(material_view table, uint32_t index, uint32_t with, orr_material_def *def)
{
    const material *entry = &table.materials[index];
    orr_material_def found = orr_default_material(entry->name);
    double values[SURFACE_VALUE_COUNT];
    if (with < table.material_count) {
        const shape_surface sides[2] = {plain_surface(index), plain_surface(with)};
        surface_values_between(table, &sides[0], &sides[1], values);
        found.with = table.materials[with].name;
    } else {
        for (int i = 0; i < SURFACE_VALUE_COUNT; i++) {
            values[i] =
                (entry->values[i] < 0 ? &table.materials[DEFAULT_MATERIAL] : entry)->values[i];
        }
        found.friction_combine = (orr_combine)entry->friction_combine;
        found.restitution_combine = (orr_combine)entry->restitution_combine;
    }
    found.static_friction = values[STATIC_FRICTION];
    found.friction = values[DYNAMIC_FRICTION];
    found.restitution = values[RESTITUTION];
    found.rolling_friction = values[ROLLING_FRICTION];
    found.spinning_friction = values[SPINNING_FRICTION];
    fill_def(def, &found);
}

orr_status orr_material_get(orr_system *system, orr_material_def *def)
{
    checker check = checker_for(&system->error);
    const material_view table = materials_of(system);
    orr_material_def own = orr_default_material(NULL);
    check_def(&check, &own, def);
    const uint32_t index = check_material(&check, table, "name", own.name ? own.name : "");
    const uint32_t with =
        own.with ? check_material(&check, table, "with", own.with) : table.material_count;
    if (check.status == ORR_OK) {
        describe(table, index, with, def);
    }
    return check.status;
}

bool orr_system_material(const orr_system *system, size_t index, orr_material_def *def)
{
    const material_view table = materials_of(system);
    if (index < table.material_count) {
        describe(table, (uint32_t)index, table.material_count, def);
    } else if (index - table.material_count < table.pair_count) {
        const uint32_t *sides = table.pairs[index - table.material_count].materials;
        describe(table, sides[0], sides[1], def);
    }
    return index < (size_t)table.material_count + table.pair_count;
}

static void archive_values(archive *file, double *values, double least)
{
    archive_doubles(file, values, SURFACE_VALUE_COUNT);
    for (int i = 0; i < SURFACE_VALUE_COUNT; i++) {
        archive_require(file, values[i] >= least && values[i] <= surface_value_limit(i));
    }
}

static void archive_material(archive *file, material *entry, bool is_default)
{
    uint32_t length = (uint32_t)strlen(entry->name);
    archive_index(file, &length, sizeof entry->name);
    for (uint32_t i = 0; i < length; i++) {
        uint32_t byte = (uint8_t)entry->name[i];
        archive_index(file, &byte, UINT8_MAX + 1);
        entry->name[i] = (char)byte;
    }
    archive_values(file, entry->values, is_default ? 0 : INHERITED);
    archive_index(file, &entry->friction_combine, ORR_COMBINE_NO_PREFERENCE + 1);
    archive_index(file, &entry->restitution_combine, ORR_COMBINE_NO_PREFERENCE + 1);
}

void archive_materials(orr_system *system, archive *file)
{
    material_table *own = &system->materials;
    archive_index(file, &own->materials.count, MAX_MATERIALS + 1);
    archive_index(file, &own->pairs.count, own->materials.count ? MAX_MATERIAL_PAIRS + 1 : 1);
    if (!archive_allocated(file,
                           array_reserve(&system->memory, &own->materials, own->materials.count) &&
                               array_reserve(&system->memory, &own->pairs, own->pairs.count))) {
        return;
    }
    for (uint32_t i = 0; i < own->materials.count; i++) {
        archive_material(file, &own->materials.items[i], i == DEFAULT_MATERIAL);
    }
    for (uint32_t i = 0; i < own->pairs.count; i++) {
        material_pair *entry = &own->pairs.items[i];
        archive_index(file, &entry->materials[0], own->materials.count);
        archive_index(file, &entry->materials[1], own->materials.count);
        archive_values(file, entry->values, INHERITED);
    }
}
