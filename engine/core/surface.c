// Finding what holds where two surfaces meet.
#include <string.h>

#include "core/system.h"

material_view materials_of(const orr_system *system)
{
    const material_table *own = &system->materials;
    if (own->materials.count == 0) {
        return material_library;
    }
    return (material_view){own->materials.items, own->pairs.items, own->materials.count,
                           own->pairs.count};
}

uint32_t find_material(material_view table, const char *name)
{
    uint32_t index = 0;
    while (index < table.material_count && strcmp(table.materials[index].name, name) != 0) {
        index++;
    }
    return index;
}

uint32_t find_material_pair(material_view table, uint32_t a, uint32_t b)
{
    uint32_t index = 0;
    for (; index < table.pair_count; index++) {
        const uint32_t *sides = table.pairs[index].materials;
        if ((sides[0] == a && sides[1] == b) || (sides[0] == b && sides[1] == a)) {
            break;
        }
    }
    return index;
}

shape_surface plain_surface(uint32_t index)
{
    return (shape_surface){index, {INHERITED, INHERITED, INHERITED, INHERITED, INHERITED}};
}

shape_surface surface_of_shape(const orr_system *system, const orr_shape_def *def)
{
    const double given[SURFACE_VALUE_COUNT] = SURFACE_VALUES_OF(def);
    shape_surface made = plain_surface(
        def->material ? find_material(materials_of(system), def->material) : DEFAULT_MATERIAL);
    for (int i = 0; i < SURFACE_VALUE_COUNT; i++) {
        made.values[i] = (float)max_double(given[i], INHERITED);
    }
    return made;
}

static double own_value(material_view table, const shape_surface *shape, int which)
{
    if (shape->values[which] >= 0) {
        return shape->values[which];
    }
    const double value = table.materials[shape->material].values[which];
    return value >= 0 ? value : table.materials[DEFAULT_MATERIAL].values[which];
}

static double combine(uint32_t way_a, uint32_t way_b, double a, double b)
{
    switch (way_a < way_b ? way_a : way_b) {
    case ORR_COMBINE_MINIMUM:
        return min_double(a, b);
    case ORR_COMBINE_MAXIMUM:
        return max_double(a, b);
    case ORR_COMBINE_MULTIPLY:
        return a * b;
    default:
        return (a + b) / 2;
    }
}

void surface_values_between(material_view table, const shape_surface *a, const shape_surface *b,
                            double values[SURFACE_VALUE_COUNT])
{
    const material *first = &table.materials[a->material];
    const material *second = &table.materials[b->material];
    const uint32_t pair = find_material_pair(table, a->material, b->material);
    const bool grips =
        a->values[STATIC_FRICTION] != NO_GRIP && b->values[STATIC_FRICTION] != NO_GRIP;
    for (int i = 0; i < SURFACE_VALUE_COUNT; i++) {
        const bool is_left_to_materials = a->values[i] < 0 && b->values[i] < 0;
        if (!grips && i != RESTITUTION) {
            values[i] = 0;
        } else if (pair < table.pair_count && table.pairs[pair].values[i] >= 0 &&
                   is_left_to_materials) {
            values[i] = table.pairs[pair].values[i];
        } else if (i == RESTITUTION) {
            values[i] = combine(first->restitution_combine, second->restitution_combine,
                                own_value(table, a, i), own_value(table, b, i));
        } else {
            values[i] = combine(first->friction_combine, second->friction_combine,
                                own_value(table, a, i), own_value(table, b, i));
        }
    }
}

surface surface_between(const orr_system *system, const shape_surface *a, const shape_surface *b,
                        turning_friction *turning)
{
    double values[SURFACE_VALUE_COUNT];
    surface_values_between(materials_of(system), a, b, values);
    if (turning) {
        *turning =
            (turning_friction){(float)values[ROLLING_FRICTION], (float)values[SPINNING_FRICTION]};
    }
    return (surface){(float)values[STATIC_FRICTION], (float)values[DYNAMIC_FRICTION],
                     (float)values[RESTITUTION]};
}

void archive_shape_surface(const orr_system *system, archive *file, shape_surface *shape)
{
    archive_index(file, &shape->material, materials_of(system).material_count);
    archive_floats(file, shape->values, SURFACE_VALUE_COUNT);
    for (int i = 0; i < SURFACE_VALUE_COUNT; i++) {
        archive_require(file, shape->values[i] <= surface_value_limit(i));
    }
}
