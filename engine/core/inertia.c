// The public functions on inertia: their checks, around geometry/mass.c.
#include <orrery/inertia.h>

#include "core/checks.h"
#include "geometry/mesh.h"

static void check_measure(checker *check, const char *field, double value)
{
    check_positive(check, field, value, LEAST_MEASURE, GREATEST_MEASURE);
}

// The checks of every round solid. One that lacks a dimension passes 0 for it.
static checker check_round(double radius, double inner_radius, double half_height, orr_error *error)
{
    checker check = checker_for(error);
    check_measure(&check, "radius", radius);
    check_range(&check, "inner_radius", inner_radius, 0, radius);
    check_range(&check, "half_height", half_height, 0, GREATEST_MEASURE);
    return check;
}

static orr_status give(const checker *check, mass_properties found, double volume,
                       orr_inertia *inertia)
{
    if (check->status == ORR_OK) {
        *inertia = (orr_inertia){found.mass, volume, found.centre, dsym_expand(found.inertia)};
    }
    return check->status;
}

static orr_status give_solid(checker check, double mass, figure form, orr_inertia *inertia)
{
    check_measure(&check, "mass", mass);
    return give(&check, mass_of_figure(form, mass), form.volume, inertia);
}

orr_status orr_inertia_of_box(double mass, orr_vec3 half_extents, orr_inertia *inertia,
                              orr_error *error)
{
    checker check = checker_for(error);
    check_sizes(&check, "half_extents", half_extents, LEAST_MEASURE, GREATEST_MEASURE);
    return give_solid(check, mass, figure_of_box(half_extents), inertia);
}

orr_status orr_inertia_of_ellipsoid(double mass, orr_vec3 radii, orr_inertia *inertia,
                                    orr_error *error)
{
    checker check = checker_for(error);
    check_sizes(&check, "radii", radii, LEAST_MEASURE, GREATEST_MEASURE);
    return give_solid(check, mass, figure_of_ellipsoid(radii), inertia);
}

orr_status orr_inertia_of_sphere(double mass, double radius, orr_inertia *inertia, orr_error *error)
{
    return orr_inertia_of_shell(mass, radius, 0, inertia, error);
}

orr_status orr_inertia_of_shell(double mass, double radius, double inner_radius,
                                orr_inertia *inertia, orr_error *error)
{
    return give_solid(check_round(radius, inner_radius, 0, error), mass,
                      figure_of_shell(radius, inner_radius), inertia);
}

orr_status orr_inertia_of_dome(double mass, double radius, orr_inertia *inertia, orr_error *error)
{
    return give_solid(check_round(radius, 0, 0, error), mass, figure_of_dome(radius), inertia);
}

orr_status orr_inertia_of_cylinder(double mass, double radius, double half_height,
                                   orr_inertia *inertia, orr_error *error)
{
    return orr_inertia_of_tube(mass, radius, 0, half_height, inertia, error);
}

orr_status orr_inertia_of_tube(double mass, double radius, double inner_radius, double half_height,
                               orr_inertia *inertia, orr_error *error)
{
    return give_solid(check_round(radius, inner_radius, half_height, error), mass,
                      figure_of_tube(radius, inner_radius, half_height), inertia);
}

orr_status orr_inertia_of_cone(double mass, double radius, double half_height, orr_inertia *inertia,
                               orr_error *error)
{
    return give_solid(check_round(radius, 0, half_height, error), mass,
                      figure_of_cone(radius, half_height), inertia);
}

orr_status orr_inertia_of_capsule(double mass, double radius, double half_height,
                                  orr_inertia *inertia, orr_error *error)
{
    return give_solid(check_round(radius, 0, half_height, error), mass,
                      figure_of_capsule(radius, half_height), inertia);
}

// Starts on the items of an array, of which it returns the number to check.
static size_t check_list(checker *check, const char *name, const void *items, size_t count)
{
    check->list = NULL;
    if (!items || count == 0) {
        refuse(check, ORR_INVALID, name, "is %s", count ? "null" : "empty");
        return 0;
    }
    check->list = name;
    return check->status == ORR_OK ? count : 0;
}

static void check_places(checker *check, const char *name, const orr_vec3 *places, size_t count)
{
    count = check_list(check, name, places, count);
    for (check->index = 0; check->index < count; check->index++) {
        check_place(check, NULL, places[check->index]);
    }
}

orr_status orr_inertia_of_points(const double *masses, const orr_vec3 *positions, size_t count,
                                 orr_inertia *inertia, orr_error *error)
{
    checker check = checker_for(error);
    check_places(&check, "positions", positions, count);
    count = check_list(&check, "masses", masses, count);
    mass_properties total = {0};
    for (size_t i = 0; i < count; i++) {
        check.index = i;
        check_measure(&check, NULL, masses[i]);
        total = mass_combine(total, (mass_properties){.mass = masses[i], .centre = positions[i]});
    }
    return give(&check, total, 0, inertia);
}

static void check_indices(checker *check, const triangle_mesh *mesh, size_t vertex_count)
{
    const size_t count = check_list(check, "indices", mesh->indices, mesh->index_count);
    for (check->index = 0; check->index < count; check->index++) {
        if (mesh->indices[check->index] >= vertex_count) {
            refuse(check, ORR_INVALID, NULL, "is %lu, but there are only %zu vertices",
                   (unsigned long)mesh->indices[check->index], vertex_count);
        }
    }
    check->list = NULL;
    if (count % 3) {
        refuse(check, ORR_INVALID, "indices", "has %zu, which is not three to a triangle", count);
    }
}

orr_status orr_inertia_of_mesh(double mass, const orr_vec3 *vertices, size_t vertex_count,
                               const uint32_t *indices, size_t index_count, orr_inertia *inertia,
                               orr_error *error)
{
    checker check = checker_for(error);
    const triangle_mesh mesh = {vertices, indices, index_count};
    check_places(&check, "vertices", vertices, vertex_count);
    check_indices(&check, &mesh, vertex_count);
    if (check.status != ORR_OK) {
        return check.status;
    }
    size_t edge;
    if (mesh_find_open_edge(&mesh, &edge)) {
        return refuse(&check, ORR_INVALID, "indices",
                      "the mesh is open, or wound both ways: nothing runs back along the edge of "
                      "triangle %zu from vertex %lu to %lu",
                      edge / 3, (unsigned long)indices[edge],
                      (unsigned long)indices[mesh_edge_end(edge)]);
    }
    const figure form = figure_of_mesh(&mesh);
    if (form.volume == 0) {
        refuse(&check, ORR_INVALID, "vertices", "the mesh encloses no volume");
    }
    return give_solid(check, mass, form, inertia);
}

// A caller may have filled it in by hand.
static mass_properties check_inertia(checker *check, const char *field, const orr_inertia *given)
{
    const double(*m)[3] = given->tensor.m;
    check_finite(check, field, given->mass);
    check_finite(check, field, given->volume);
    check_place(check, field, given->centre);
    for (int row = 0; row < 3; row++) {
        check_vector(check, field, (orr_vec3){m[row][0], m[row][1], m[row][2]});
    }
    const double lopsided =
        fabs(m[0][1] - m[1][0]) + fabs(m[0][2] - m[2][0]) + fabs(m[1][2] - m[2][1]);
    if (given->mass < 0 || given->mass > GREATEST_MEASURE) {
        refuse(check, ORR_INVALID, field, "its mass must be from 0 to %g, got %g", GREATEST_MEASURE,
               given->mass);
    } else if (lopsided > 1e-6 * fabs(m[0][0] + m[1][1] + m[2][2])) {
        refuse(check, ORR_INVALID, field, "its tensor is not symmetric");
    }
    return (mass_properties){
        given->mass, given->centre, {m[0][0], m[1][1], m[2][2], m[0][1], m[0][2], m[1][2]}};
}

orr_status orr_inertia_rotate(orr_inertia *inertia, orr_quat rotation, orr_error *error)
{
    checker check = checker_for(error);
    const mass_properties before = check_inertia(&check, "inertia", inertia);
    check_rotation(&check, "rotation", &rotation);
    return give(&check, mass_rotate(before, rotation), inertia->volume, inertia);
}

orr_status orr_inertia_shift(orr_inertia *inertia, orr_vec3 offset, orr_error *error)
{
    checker check = checker_for(error);
    mass_properties moved = check_inertia(&check, "inertia", inertia);
    check_place(&check, "offset", offset);
    moved.centre = d3_add(moved.centre, offset);
    return give(&check, moved, inertia->volume, inertia);
}

orr_status orr_inertia_combine(orr_inertia *inertia, const orr_inertia *part, orr_error *error)
{
    checker check = checker_for(error);
    const mass_properties before = check_inertia(&check, "inertia", inertia);
    const mass_properties added = check_inertia(&check, "part", part);
    return give(&check, mass_combine(before, added), inertia->volume + part->volume, inertia);
}

orr_status orr_inertia_about(const orr_inertia *inertia, orr_vec3 point, orr_mat3 *tensor,
                             orr_error *error)
{
    checker check = checker_for(error);
    const mass_properties form = check_inertia(&check, "inertia", inertia);
    check_place(&check, "point", point);
    if (check.status == ORR_OK) {
        *tensor = dsym_expand(mass_inertia_about(form, point));
    }
    return check.status;
}
