// A room's materials and impact settings: set, checked by name, and listed.
#include <string.h>

#include "wire/guess.h"
#include "world/definitions.h"
#include "world/world_private.h"

_Static_assert((int)ORRERY__V1__COMBINE__COMBINE_UNSPECIFIED == ORR_COMBINE_UNCHANGED &&
                   (int)ORRERY__V1__COMBINE__COMBINE_MINIMUM == ORR_COMBINE_MINIMUM &&
                   (int)ORRERY__V1__COMBINE__COMBINE_NO_PREFERENCE == ORR_COMBINE_NO_PREFERENCE,
               "the schema numbers the ways to combine as the engine does");
_Static_assert((int)ORRERY__V1__IMPACT_LAW__IMPACT_LAW_NEWTON == ORR_IMPACT_NEWTON &&
                   (int)ORRERY__V1__IMPACT_LAW__IMPACT_LAW_FRICTIONAL_NEWTON ==
                       ORR_IMPACT_FRICTIONAL_NEWTON,
               "the schema numbers the laws as the engine does");

bool world_check_material(world *self, const char *field, const char *name, wire_error *error)
{
    orr_material_def def = orr_default_material(name);
    if (!name || orr_material_get(self->system, &def) == ORR_OK)
        return true;
    wire_guess guess = {.typed = name};
    for (size_t i = 0; orr_system_material(self->system, i, &def) && !def.with; i++)
        wire_guess_consider(&guess, def.name);
    wire_guess_refuse(&guess, WIRE_CODE(NO_SUCH_MATERIAL), "material", error);
    return wire_error_in_field(error, "%s", field);
}

bool world_check_shape_materials(world *self, const Orrery__V1__Body *body, wire_error *error)
{
    for (size_t i = 0; i < body->n_shapes; i++)
        if (!world_check_material(self, "material", body->shapes[i]->material, error))
            return wire_error_in_field(error, "shapes[%zu]", i);
    return true;
}

bool world_set_material(world *self, const Orrery__V1__Material *material, wire_error *error)
{
    if (!material->name)
        return world_missing("name", error);
    if (material->with && !(world_check_material(self, "name", material->name, error) &&
                            world_check_material(self, "with", material->with, error)))
        return false;
    orr_material_def def = orr_default_material(material->name);
    def.with = material->with;
    READ_SURFACE(material, &def);
    def.friction_combine = (orr_combine)material->friction_combine;
    def.restitution_combine = (orr_combine)material->restitution_combine;
    return world_accepted(self, orr_material_set(self->system, &def), error);
}

bool world_set_impacts(world *self, const Orrery__V1__Impacts *impacts, wire_error *error)
{
    orr_impact_def def = orr_default_impacts();
    orr_system_get_impacts(self->system, &def);
    if (impacts->has_law)
        def.law = (orr_impact_law)impacts->law;
    if (impacts->has_limit)
        def.limit = impacts->limit;
    if (impacts->has_fraction)
        def.fraction = impacts->fraction;
    if (impacts->has_tangential_restitution)
        def.tangential_restitution = impacts->tangential_restitution;
    return world_accepted(self, orr_system_set_impacts(self->system, &def), error);
}

static char *copy_name(const char *name, wire_arena *arena)
{
    const size_t size = name ? strlen(name) + 1 : 0;
    char *copy = name ? wire_arena_allocate(arena, size, 1) : NULL;
    return copy ? memcpy(copy, name, size) : NULL;
}

static Orrery__V1__Material *describe(const orr_material_def *def, wire_arena *arena)
{
    Orrery__V1__Material *material = wire_arena_allocate(arena, 1, sizeof *material);
    if (!material)
        return NULL;
    orrery__v1__material__init(material);
    material->name = copy_name(def->name, arena);
    material->with = copy_name(def->with, arena);
    SET_FIELD(*material, friction, def->friction);
    SET_FIELD(*material, static_friction, def->static_friction);
    SET_FIELD(*material, restitution, def->restitution);
    SET_FIELD(*material, rolling_friction, def->rolling_friction);
    SET_FIELD(*material, spinning_friction, def->spinning_friction);
    if (!def->with) {
        SET_FIELD(*material, friction_combine, (Orrery__V1__Combine)def->friction_combine);
        SET_FIELD(*material, restitution_combine, (Orrery__V1__Combine)def->restitution_combine);
    }
    return material;
}

bool world_list_materials(const world *self, wire_arena *arena, Orrery__V1__MaterialList *list)
{
    orr_material_def def = orr_default_material(NULL);
    size_t count = 0;
    while (orr_system_material(self->system, count, &def))
        count++;
    orrery__v1__material_list__init(list);
    list->materials = wire_arena_allocate(arena, count, sizeof *list->materials);
    while (list->materials && orr_system_material(self->system, list->n_materials, &def))
        list->materials[list->n_materials++] = describe(&def, arena);
    return !arena->exhausted;
}
