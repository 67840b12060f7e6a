// Copies forces field by field; one that is left out keeps the engine's default.
#include "world/definitions.h"

_Static_assert((int)ORRERY__V1__FALLOFF__FALLOFF_NONE == ORR_FALLOFF_NONE &&
                   (int)ORRERY__V1__FALLOFF__FALLOFF_QUADRATIC == ORR_FALLOFF_QUADRATIC,
               "the schema numbers falloffs as the engine does");

static bool define_region_geometry(const Orrery__V1__Region *region, orr_region *def,
                                   wire_error *error)
{
    switch (region->geometry_case) {
    case ORRERY__V1__REGION__GEOMETRY_SPHERE:
        def->kind = ORR_REGION_SPHERE;
        def->radius = region->sphere->radius;
        return REQUIRE(region->sphere, radius, error);
    case ORRERY__V1__REGION__GEOMETRY_CIRCLE:
        def->kind = ORR_REGION_CIRCLE;
        def->radius = region->circle->radius;
        return REQUIRE(region->circle, radius, error);
    case ORRERY__V1__REGION__GEOMETRY_BOX:
        def->kind = ORR_REGION_BOX;
        return READ_NEEDED_VECTOR(region->box, half_extents, &def->half_extents, error);
    default:
        return world_missing_choice(&region->base, error);
    }
}

static bool define_region(const Orrery__V1__Region *region, orr_region *def, wire_error *error)
{
    if (!define_region_geometry(region, def, error))
        return world_error_in_choice(&region->base, region->geometry_case, error);
    return READ_VECTOR(region, position, &def->position, error) &&
           READ_ROTATION(region, &def->rotation, error);
}

static bool define_wind(const Orrery__V1__Wind *wind, orr_force_def *def, wire_error *error)
{
    *def = orr_default_force(ORR_FORCE_WIND);
    def->linear = wind->linear;
    def->quadratic = wind->quadratic;
    if (!wind->has_linear && !wind->has_quadratic)
        return wire_fail(error, WIRE_CODE(INVALID),
                         "pushes by drag, so it needs `linear` or `quadratic`");
    return READ_NEEDED_VECTOR(wind, velocity, &def->velocity, error);
}

static bool define_spring(const Orrery__V1__Spring *spring, orr_force_kind kind, orr_force_def *def,
                          wire_error *error)
{
    *def = orr_default_force(kind);
    def->stiffness = spring->stiffness;
    def->damping = spring->damping;
    def->rest_length = OR_AUTO(spring, rest_length);
    if (spring->b && spring->n_anchor)
        return world_refuse_field("anchor", "is for an end with no `b`; use `offset_b`", error);
    if (!spring->b && spring->n_offset_b)
        return world_refuse_field("offset_b", "needs `b`; use `anchor` for the world", error);
    if (!spring->b && !spring->n_anchor)
        return wire_fail(error, WIRE_CODE(INVALID), "needs `b` or `anchor` for its far end");
    return REQUIRE(spring, stiffness, error) &&
           READ_VECTOR(spring, offset_a, &def->offset_a, error) &&
           READ_VECTOR(spring, offset_b, &def->offset_b, error) &&
           READ_VECTOR(spring, anchor, &def->anchor, error);
}

static bool define_kind(const Orrery__V1__Force *force, orr_force_def *def, wire_error *error)
{
    switch (force->kind_case) {
    case ORRERY__V1__FORCE__KIND_GRAVITY:
        *def = orr_default_force(ORR_FORCE_GRAVITY);
        return READ_NEEDED_VECTOR(force->gravity, acceleration, &def->acceleration, error);
    case ORRERY__V1__FORCE__KIND_DRAG:
        *def = orr_default_force(ORR_FORCE_DRAG);
        def->linear = force->drag->linear;
        def->quadratic = force->drag->quadratic;
        return true;
    case ORRERY__V1__FORCE__KIND_WIND:
        return define_wind(force->wind, def, error);
    case ORRERY__V1__FORCE__KIND_SPRING:
        return define_spring(force->spring, ORR_FORCE_SPRING, def, error);
    case ORRERY__V1__FORCE__KIND_BUNGEE:
        return define_spring(force->bungee, ORR_FORCE_BUNGEE, def, error);
    case ORRERY__V1__FORCE__KIND_BUOYANCY:
        *def = orr_default_force(ORR_FORCE_BUOYANCY);
        def->level = force->buoyancy->level;
        def->density = OR_AUTO(force->buoyancy, density);
        def->drag = force->buoyancy->drag;
        return READ_VECTOR(force->buoyancy, velocity, &def->velocity, error);
    case ORRERY__V1__FORCE__KIND_BLAST:
        *def = orr_default_force(ORR_FORCE_BLAST);
        def->radius = force->blast->radius;
        def->impulse = force->blast->impulse;
        def->falloff = (orr_falloff)force->blast->falloff;
        return REQUIRE(force->blast, radius, error) && REQUIRE(force->blast, impulse, error) &&
               READ_VECTOR(force->blast, centre, &def->centre, error);
    default:
        return world_missing_choice(&force->base, error);
    }
}

bool world_define_force(const Orrery__V1__Force *force, orr_force_def *def, wire_error *error)
{
    if (!define_kind(force, def, error))
        return world_error_in_choice(&force->base, force->kind_case, error);
    return !force->region || define_region(force->region, &def->region, error) ||
           wire_error_in_field(error, "region");
}
