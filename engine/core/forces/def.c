// Checking a force's definition.
#include <stdio.h>

#include "core/forces/parts.h"

// These keep whatever a step derives from a force within float's range.
static const double greatest_coefficient = 1e30;
static const double greatest_length_m = 1e7;
static const double greatest_offset_m = 1e4;
static const double greatest_acceleration_m_s2 = 1e5;
static const double greatest_density_kg_m3 = 1e9;

// A field's path in a scene, such as "bungee.stiffness".
typedef struct field_path {
    char text[32];
} field_path;

static field_path path_of(const orr_force_def *def, const char *field)
{
    static const char *const kinds[] = {
        [ORR_FORCE_DRAG] = "drag",         [ORR_FORCE_WIND] = "wind",
        [ORR_FORCE_SPRING] = "spring",     [ORR_FORCE_BUNGEE] = "bungee",
        [ORR_FORCE_BUOYANCY] = "buoyancy",
    };
    field_path path;
    (void)snprintf(path.text, sizeof path.text, "%s.%s", kinds[def->kind], field);
    return path;
}

static void check_coefficient(checker *check, const orr_force_def *def, const char *field,
                              double value)
{
    check_range(check, path_of(def, field).text, value, 0, greatest_coefficient);
}

static void check_bounded_vector(checker *check, const orr_system *system, const char *field,
                                 const char *what, orr_vec3 value, double limit)
{
    check_vector(check, field, value);
    check_in_plane(check, system, field, value);
    check_magnitude(check, field, what, value, limit);
}

static void check_flow(checker *check, const orr_system *system, const orr_force_def *def)
{
    check_bounded_vector(check, system, path_of(def, "velocity").text, "a speed", def->velocity,
                         system->settings.max_speed);
}

static void check_region(checker *check, const orr_system *system, orr_region *region,
                         double longest)
{
    if (region->kind == ORR_REGION_EVERYWHERE) {
        return;
    }
    check_bounded_vector(check, system, "region.position", "a distance", region->position, longest);
    if (region->kind == ORR_REGION_SPHERE) {
        check_positive(check, "region.sphere.radius", region->radius, 0, longest);
    } else if (region->kind == ORR_REGION_CIRCLE) {
        if (!system->ops->is_planar) {
            refuse(check, ORR_INVALID, "region.circle", "needs a planar system; use a sphere");
        }
        check_positive(check, "region.circle.radius", region->radius, 0, longest);
        region->kind = ORR_REGION_SPHERE;
    } else if (region->kind == ORR_REGION_BOX) {
        check_rotation(check, "region.rotation", &region->rotation);
        check_rotation_in_plane(check, system, "region.rotation", region->rotation);
        check_positive(check, "region.box.half_extents[0]", region->half_extents.x, 0, longest);
        check_positive(check, "region.box.half_extents[1]", region->half_extents.y, 0, longest);
        if (system->ops->is_planar) {
            region->half_extents.z = 0;
        } else {
            check_positive(check, "region.box.half_extents[2]", region->half_extents.z, 0, longest);
        }
    } else {
        refuse(check, ORR_INVALID, "region.kind", "no such kind of region: %d", (int)region->kind);
    }
}

static void check_ends(checker *check, const orr_system *system, force_record *record)
{
    const orr_force_def *def = &record->def;
    const uint32_t a = check_body(check, system, path_of(def, "a").text, def->a);
    const uint32_t b =
        def->b.value ? check_body(check, system, path_of(def, "b").text, def->b) : WORLD_BODY;
    if (a == b) {
        refuse(check, ORR_INVALID, path_of(def, "b").text, "is the same body as a");
    } else if (!body_is_dynamic(system, a) && !body_is_dynamic(system, b)) {
        refuse(check, ORR_INVALID, path_of(def, "a").text,
               "at least one of the two bodies must be dynamic");
    } else if (def->body.value) {
        refuse(check, ORR_INVALID, "body", "is for fields; a spring or bungee acts on its a and b");
    }
    record->bodies[0] = a;
    record->bodies[1] = b;
}

static void check_spring(checker *check, const orr_system *system, force_record *record)
{
    const orr_force_def *def = &record->def;
    const double u = system->settings.units_per_metre;
    check_ends(check, system, record);
    check_bounded_vector(check, system, path_of(def, "offset_a").text, "a distance", def->offset_a,
                         greatest_offset_m * u);
    check_bounded_vector(check, system, path_of(def, "offset_b").text, "a distance", def->offset_b,
                         greatest_offset_m * u);
    if (!def->b.value) {
        check_within_bounds(check, system, path_of(def, "anchor").text, def->anchor);
    }
    if (def->b.value && !d3_is_zero(def->anchor)) {
        refuse(check, ORR_INVALID, path_of(def, "anchor").text,
               "is for when there is no b; use offset_b");
    } else if (!def->b.value && !d3_is_zero(def->offset_b)) {
        refuse(check, ORR_INVALID, path_of(def, "offset_b").text, "there is no b; use anchor");
    }
    check_coefficient(check, def, "stiffness", def->stiffness);
    check_coefficient(check, def, "damping", def->damping);
    if (def->rest_length != ORR_AUTO) {
        check_range(check, path_of(def, "rest_length").text, def->rest_length, 0,
                    greatest_length_m * u);
    }
}

static void check_buoyancy(checker *check, const orr_system *system, const orr_force_def *def)
{
    const double u = system->settings.units_per_metre;
    check_range(check, "buoyancy.level", def->level, -greatest_length_m * u, greatest_length_m * u);
    if (def->density != ORR_AUTO) {
        check_positive(check, "buoyancy.density", def->density, 0,
                       greatest_density_kg_m3 / (u * u * u));
    }
    check_coefficient(check, def, "drag", def->drag);
    check_flow(check, system, def);
}

static void check_blast(checker *check, const orr_system *system, const orr_force_def *def,
                        double longest)
{
    check_bounded_vector(check, system, "blast.centre", "a distance", def->centre, longest);
    check_positive(check, "blast.radius", def->radius, 0, longest);
    check_range(check, "blast.impulse", def->impulse, -greatest_coefficient, greatest_coefficient);
    if (def->falloff < ORR_FALLOFF_NONE || def->falloff > ORR_FALLOFF_QUADRATIC) {
        refuse(check, ORR_INVALID, "blast.falloff", "no such falloff: %d", (int)def->falloff);
    }
}

static void check_field(checker *check, const orr_system *system, orr_force_def *def)
{
    const double u = system->settings.units_per_metre;
    switch (def->kind) {
    case ORR_FORCE_CUSTOM:
        break;
    case ORR_FORCE_GRAVITY:
        check_bounded_vector(check, system, "gravity.acceleration", "an acceleration",
                             def->acceleration, greatest_acceleration_m_s2 * u);
        break;
    case ORR_FORCE_DRAG:
    case ORR_FORCE_WIND:
        def->velocity = def->kind == ORR_FORCE_WIND ? def->velocity : D3_ZERO;
        check_flow(check, system, def);
        check_coefficient(check, def, "linear", def->linear);
        check_coefficient(check, def, "quadratic", def->quadratic);
        break;
    case ORR_FORCE_BUOYANCY:
        check_buoyancy(check, system, def);
        break;
    case ORR_FORCE_BLAST:
        check_blast(check, system, def, greatest_length_m * u);
        break;
    default:
        refuse(check, ORR_INVALID, "kind", "no such kind of force: %d", (int)def->kind);
    }
}

void check_force_record(checker *check, const orr_system *system, force_record *record)
{
    orr_force_def *def = &record->def;
    check_region(check, system, &def->region, greatest_length_m * system->settings.units_per_metre);
    if (is_spring(def->kind)) {
        check_spring(check, system, record);
        return;
    }
    check_field(check, system, def);
    if (def->body.value) {
        record->bodies[0] = check_dynamic_body(check, system, def->body);
    }
}
