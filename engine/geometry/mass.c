// Mass, centre of mass and inertia: of one solid, and of several together.
#include "geometry/mass.h"

#include "geometry/solid.h"

// `squares` are the means of x^2, y^2 and z^2 about the centre.
static figure upright(double volume, double centre_y, orr_vec3 squares)
{
    return (figure){volume, {0, centre_y, 0}, {squares.x, squares.y, squares.z, 0, 0, 0}};
}

static figure about_y(double volume, double centre_y, double across, double along)
{
    return upright(volume, centre_y, (orr_vec3){across, along, across});
}

figure figure_of_box(orr_vec3 half_extents)
{
    const orr_vec3 h = half_extents;
    return upright(8 * h.x * h.y * h.z, 0, d3_scale(d3_mul(h, h), 1.0 / 3));
}

figure figure_of_ellipsoid(orr_vec3 radii)
{
    return upright(4 * PI / 3 * radii.x * radii.y * radii.z, 0,
                   d3_scale(d3_mul(radii, radii), 0.2));
}

// The mean of x^2 is (R^5 - r^5) / 5 (R^3 - r^3). With R - r divided out, it holds for a thin wall.
figure figure_of_shell(double radius, double inner_radius)
{
    const double k = inner_radius / radius;
    const double cubes = 1 + k * (1 + k);
    const double square = radius * radius * (1 + k * (1 + k * cubes)) / (5 * cubes);
    return about_y(4 * PI / 3 * (radius - inner_radius) * radius * radius * cubes, 0, square,
                   square);
}

// About the middle of its base, it is spread as the whole ball is.
figure figure_of_dome(double radius)
{
    const figure ball = figure_of_shell(radius, 0);
    const double centre = 3 * radius / 8;
    return about_y(ball.volume / 2, centre, ball.spread.xx, ball.spread.yy - centre * centre);
}

figure figure_of_tube(double radius, double inner_radius, double half_height)
{
    return about_y(2 * PI * (radius - inner_radius) * (radius + inner_radius) * half_height, 0,
                   (radius * radius + inner_radius * inner_radius) / 4,
                   half_height * half_height / 3);
}

// A slice at the share t of the way from the tip weighs 3 t^2: t has mean 3/4 and variance 3/80.
figure figure_of_cone(double radius, double half_height)
{
    return about_y(2 * PI / 3 * radius * radius * half_height, -half_height / 2,
                   0.15 * radius * radius, 0.15 * half_height * half_height);
}

figure figure_of_capsule(double radius, double half_height)
{
    const figure middle = figure_of_tube(radius, 0, half_height);
    const figure cap = figure_of_dome(radius);
    const double volume = middle.volume + 2 * cap.volume;
    const double share = middle.volume / volume;
    const double reach = half_height + cap.centre.y;
    return about_y(volume, 0, share * middle.spread.xx + (1 - share) * cap.spread.xx,
                   share * middle.spread.yy + (1 - share) * (cap.spread.yy + reach * reach));
}

static dsym3 inertia_of_spread(dsym3 s, double mass)
{
    // Subtracting from 0 gives no -0.
    return dsym_scale((dsym3){s.yy + s.zz, s.xx + s.zz, s.xx + s.yy, 0 - s.xy, 0 - s.xz, 0 - s.yz},
                      mass);
}

mass_properties mass_of_figure(figure form, double mass)
{
    return (mass_properties){mass, form.centre, inertia_of_spread(form.spread, mass)};
}

// The shape's position is already the hull's centroid.
static figure figure_of_shared(solid shape)
{
    if (shape.kind != SOLID_HULL) {
        return (figure){0};
    }
    return (figure){shape.hull->form.volume, D3_ZERO, shape.hull->form.spread};
}

static figure figure_of_shape(const orr_shape_def *shape)
{
    switch (shape->kind) {
    case ORR_SHAPE_SPHERE:
        return figure_of_shell(shape->radius, 0);
    case ORR_SHAPE_CAPSULE:
        return figure_of_capsule(shape->radius, shape->half_height);
    case ORR_SHAPE_BOX:
        return figure_of_box(shape->half_extents);
    case ORR_SHAPE_ELLIPSOID:
        return figure_of_ellipsoid(shape->radii);
    case ORR_SHAPE_CYLINDER:
        return figure_of_tube(shape->radius, 0, shape->half_height);
    case ORR_SHAPE_CONE:
        return figure_of_cone(shape->radius, shape->half_height);
    case ORR_SHAPE_GEOMETRY:
        return figure_of_shared(solid_from_def(shape));
    default:
        return (figure){0};
    }
}

mass_properties mass_of_shape(const orr_shape_def *shape)
{
    return mass_of_placed_figure(figure_of_shape(shape), shape);
}

mass_properties mass_of_placed_figure(figure form, const orr_shape_def *shape)
{
    mass_properties placed =
        mass_rotate(mass_of_figure(form, form.volume * shape->density), shape->rotation);
    placed.centre = d3_add(placed.centre, shape->position);
    return placed;
}

mass_properties mass_rotate(mass_properties part, orr_quat rotation)
{
    return (mass_properties){part.mass, dquat_rotate(rotation, part.centre),
                             dsym_seen_from(dquat_inverse(rotation), part.inertia)};
}

// The parallel axis theorem.
dsym3 mass_inertia_about(mass_properties part, orr_vec3 point)
{
    return dsym_add(part.inertia,
                    inertia_of_spread(dsym_outer(d3_sub(part.centre, point)), part.mass));
}

mass_properties mass_combine(mass_properties a, mass_properties b)
{
    if (a.mass == 0 || b.mass == 0) {
        return a.mass == 0 ? b : a;
    }
    const double mass = a.mass + b.mass;
    const orr_vec3 centre = d3_add_scaled(a.centre, d3_sub(b.centre, a.centre), b.mass / mass);
    return (mass_properties){
        mass, centre, dsym_add(mass_inertia_about(a, centre), mass_inertia_about(b, centre))};
}
