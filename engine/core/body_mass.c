// A dynamic body's mass, centre and inertia, from what its definition gives and its shapes weigh.
#include "core/body_mass.h"

#include "numerics/eigen.h"

// Within these, inverse masses and inertias and their products fit in a float.
static const double least_mass_kg = 1e-9;
static const double greatest_mass_kg = 1e12;
static const double least_moment_kg_m2 = 1e-18;
static const double greatest_moment_kg_m2 = 1e22;
static const double farthest_centre_m = 1e5;

// As a share of the trace: what a matrix that was turned in float may be out by.
static const double most_asymmetry = 1e-5;
// A body with no shapes turns as a ball of this radius would.
static const double shapeless_radius_m = 0.5;

static dsym3 symmetric_part(const orr_mat3 *matrix)
{
    const double(*m)[3] = matrix->m;
    return (dsym3){.xx = m[0][0],
                   .yy = m[1][1],
                   .zz = m[2][2],
                   .xy = (m[0][1] + m[1][0]) / 2,
                   .xz = (m[0][2] + m[2][0]) / 2,
                   .yz = (m[1][2] + m[2][1]) / 2};
}

// No moment need be less than the other two together, as in a real body: games break that rule on
// purpose, and it solves all the same.
static void check_inertia(checker *check, const orr_system *system, const orr_mat3 *inertia)
{
    const double(*m)[3] = inertia->m;
    const double u = system->settings.units_per_metre;
    const double least = least_moment_kg_m2 * u * u;
    const double greatest = greatest_moment_kg_m2 * u * u;
    const double trace = fabs(m[0][0]) + fabs(m[1][1]) + fabs(m[2][2]);
    for (int i = 0; i < 9; i++) {
        check_range(check, "inertia", m[i / 3][i % 3], -greatest, greatest);
        if (fabs(m[i / 3][i % 3] - m[i % 3][i / 3]) > most_asymmetry * trace) {
            refuse(check, ORR_INVALID, "inertia", "must be symmetric");
        }
    }
    if (check->status != ORR_OK) {
        return;
    }
    orr_quat axes;
    orr_vec3 moments = {m[2][2], m[2][2], m[2][2]};
    if (!system->ops->is_planar) {
        principal_axes(symmetric_part(inertia), &axes, &moments);
    }
    if (d3_least(moments) < least) {
        refuse(check, ORR_INVALID, "inertia",
               "has a principal moment of %g, but each must be at least %g; to keep a body from "
               "turning, lock it",
               d3_least(moments), least);
    }
}

void check_given_mass(checker *check, const orr_system *system, const orr_body_def *def)
{
    if (def->mass != ORR_AUTO) {
        check_positive(check, "mass", def->mass, least_mass_kg, greatest_mass_kg);
    }
    if (def->centre_of_mass.x != ORR_AUTO) {
        check_vector(check, "centre_of_mass", def->centre_of_mass);
        check_in_plane(check, system, "centre_of_mass", def->centre_of_mass);
        check_magnitude(check, "centre_of_mass", "an offset", def->centre_of_mass,
                        farthest_centre_m * system->settings.units_per_metre);
    }
    if (def->inertia) {
        check_inertia(check, system, def->inertia);
    }
}

static bool weighs(mass_properties part)
{
    return part.mass > 1e-100;
}

// What a given mass is spread over.
static mass_properties form_of(const orr_system *system, const orr_body_def *def,
                               const weighed_shapes *shapes)
{
    if (weighs(shapes->dense)) {
        return shapes->dense;
    }
    if (weighs(shapes->hollow) || weighs(shapes->sensors)) {
        return weighs(shapes->hollow) ? shapes->hollow : shapes->sensors;
    }
    const double radius = shapeless_radius_m * system->settings.units_per_metre;
    mass_properties ball = mass_of_figure(figure_of_shell(radius, 0), 1);
    ball.centre = def->centre_of_mass.x == ORR_AUTO ? D3_ZERO : def->centre_of_mass;
    return ball;
}

mass_properties check_dynamic_mass(checker *check, const orr_system *system,
                                   const orr_body_def *def, const weighed_shapes *shapes)
{
    mass_properties whole = form_of(system, def, shapes);
    if (def->mass != ORR_AUTO) {
        whole.inertia = dsym_scale(whole.inertia, def->mass / whole.mass);
        whole.mass = def->mass;
    } else if (def->shape_count == 0) {
        refuse(check, ORR_INVALID, "shapes", "a dynamic body needs at least one, or a mass");
    } else if (!weighs(shapes->dense)) {
        refuse(check, ORR_INVALID, "shapes",
               "a dynamic body needs one with a density above 0 that is no sensor, or a mass");
    } else if (whole.mass < least_mass_kg || whole.mass > greatest_mass_kg) {
        refuse(check, ORR_INVALID, "mass", "the shapes weigh %g, but it must be from %g to %g",
               whole.mass, least_mass_kg, greatest_mass_kg);
    }
    if (def->centre_of_mass.x != ORR_AUTO) {
        whole.inertia = mass_inertia_about(whole, def->centre_of_mass);
        whole.centre = def->centre_of_mass;
    }
    if (def->inertia) {
        whole.inertia = symmetric_part(def->inertia);
    }
    return whole;
}
