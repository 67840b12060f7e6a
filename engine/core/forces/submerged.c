// The part of a solid that lies under a flat surface.
#include "core/forces/submerged.h"

#include "geometry/solid_support.h"

// An ellipsoid is a stretched unit ball, and the stretch keeps planes flat.
static submerged of_ellipsoid(orr_vec3 radii, orr_vec3 up, double depth)
{
    const orr_vec3 stretched_up = d3_mul(radii, up);
    const double reach = d3_length(stretched_up);
    const double t = clamp_double(depth / reach, -1, 1);
    const double scale = PI * radii.x * radii.y * radii.z;
    const double section = 1 - t * t;
    return (submerged){
        scale * (1 + t) * (1 + t) * (2 - t) / 3,
        d3_scale(d3_mul(radii, stretched_up), -scale * section * section / (4 * reach))};
}

// Adds the pyramid from `apex` to the wet part of a face of up to four corners. The apex is on the
// surface, so the surface's own face needs no pyramid.
static void add_face(submerged *sum, const orr_vec3 *corners, int corner_count, orr_vec3 up,
                     orr_vec3 apex)
{
    orr_vec3 wet[8];
    int count = 0;
    for (int i = 0; i < corner_count; i++) {
        const orr_vec3 from = d3_sub(corners[i], apex);
        const orr_vec3 to = d3_sub(corners[(i + 1) % corner_count], apex);
        const double from_height = d3_dot(from, up);
        const double to_height = d3_dot(to, up);
        if (from_height < 0) {
            wet[count++] = from;
        }
        if ((from_height < 0) != (to_height < 0)) {
            wet[count++] =
                d3_add_scaled(from, d3_sub(to, from), from_height / (from_height - to_height));
        }
    }
    for (int i = 2; i < count; i++) {
        const double volume = d3_dot(wet[0], d3_cross(wet[i - 1], wet[i])) / 6;
        const orr_vec3 centroid =
            d3_add_scaled(apex, d3_add(wet[0], d3_add(wet[i - 1], wet[i])), 0.25);
        sum->volume += volume;
        sum->moment = d3_add_scaled(sum->moment, centroid, volume);
    }
}

static submerged of_box(orr_vec3 half, orr_vec3 up, double depth)
{
    const orr_vec3 edges[3] = {{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}};
    submerged sum = {0};
    for (int face = 0; face < 6; face++) {
        // Anticlockwise from outside.
        const double side = face < 3 ? 1 : -1;
        const orr_vec3 middle = d3_scale(edges[face % 3], side);
        const orr_vec3 across = d3_scale(edges[(face + 1) % 3], side);
        const orr_vec3 left = d3_sub(middle, across);
        const orr_vec3 right = d3_add(middle, across);
        const orr_vec3 along = edges[(face + 2) % 3];
        const orr_vec3 corners[4] = {d3_sub(left, along), d3_sub(right, along),
                                     d3_add(right, along), d3_add(left, along)};
        add_face(&sum, corners, 4, up, d3_scale(up, depth));
    }
    return sum;
}

static submerged of_hull(const hull *shape, orr_vec3 up, double depth)
{
    submerged sum = {0};
    for (size_t i = 0; i < shape->triangle_count; i++) {
        const uint32_t *own = &shape->triangles[3 * i];
        const orr_vec3 corners[3] = {d3_widen(shape->vertices[own[0]]),
                                     d3_widen(shape->vertices[own[1]]),
                                     d3_widen(shape->vertices[own[2]])};
        add_face(&sum, corners, 3, up, d3_scale(up, depth));
    }
    return sum;
}

// To about 1e-9. Halving the angle thrice leaves one that a short series covers.
static double arc_sine(double sine, double cosine)
{
    double t = sine / (1 + cosine);
    t /= 1 + sqrt(1 + t * t);
    t /= 1 + sqrt(1 + t * t);
    const double t2 = t * t;
    return 8 * t * (1 - t2 * (1.0 / 3 - t2 * (0.2 - t2 * (1.0 / 7 - t2 * (1.0 / 9 - t2 / 11)))));
}

// A capsule, a cylinder or a cone, as discs along y. The surface cuts the disc at y along a line
// (depth - rise y) / run from its centre, in the direction `sideways`.
typedef struct disc_stack {
    double radius, half_height, depth, rise, run;
    orr_vec3 sideways;
    double taper; ///< By how much the radius shrinks for each unit of y.
} disc_stack;

static disc_stack stack_of(double radius, double half_height, orr_vec3 up, double depth)
{
    const orr_vec3 level = {up.x, 0, up.z};
    const double run = d3_length(level);
    return (disc_stack){
        radius, half_height, depth, up.y, run, run > 0 ? d3_scale(level, 1 / run) : D3_ZERO, 0};
}

static void add_disc(submerged *sum, const disc_stack *cut, double y, double thickness)
{
    const double into_cap = max_double(fabs(y) - cut->half_height, 0);
    const double radius =
        sqrt(max_double(cut->radius * cut->radius - into_cap * into_cap, 0)) - cut->taper * y;
    const double wet = cut->depth - cut->rise * y;
    const double reach = radius * cut->run;
    if (wet <= -reach) {
        return;
    }
    const double sine = wet < reach ? wet / reach : 1;
    const double cosine = sqrt(1 - sine * sine);
    const double half_chord = radius * cosine;
    const double volume =
        thickness * radius * radius * (PI / 2 + arc_sine(sine, cosine) + sine * cosine);
    sum->volume += volume;
    sum->moment.y += volume * y;
    sum->moment = d3_sub_scaled(sum->moment, cut->sideways,
                                thickness * half_chord * half_chord * half_chord * 2 / 3);
}

// Gauss's rule of five points, on each stretch of the axis between the places where the surface
// first and last cuts a disc: the discs' area is smooth within each.
static void add_discs(submerged *sum, const disc_stack *cut, double from, double to, double middle,
                      double spread)
{
    static const double nodes[5] = {-0.906179845938664, -0.538469310105683, 0, 0.538469310105683,
                                    0.906179845938664};
    static const double weights[5] = {0.236926885056189, 0.478628670499366, 0.568888888888889,
                                      0.478628670499366, 0.236926885056189};
    const double ends[4] = {from, clamp_double(middle - spread, from, to),
                            clamp_double(middle + spread, from, to), to};
    for (int part = 0; part < 3; part++) {
        const double half = (ends[part + 1] - ends[part]) / 2;
        for (int i = 0; half > 0 && i < 5; i++) {
            add_disc(sum, cut, ends[part] + half * (1 + nodes[i]), half * weights[i]);
        }
    }
}

static submerged of_capsule(double radius, double half_height, orr_vec3 up, double depth)
{
    const disc_stack cut = stack_of(radius, half_height, up, depth);
    const double run = cut.run;
    submerged sum = {0};
    const double rise = fabs(up.y) > 1e-12 ? up.y : 1e-12;
    add_discs(&sum, &cut, -half_height, half_height, depth / rise, radius * run / fabs(rise));
    for (int side = -1; side <= 1; side += 2) {
        const double centre = side * half_height;
        const double tip = centre + side * radius;
        const double wet = depth - up.y * centre;
        add_discs(&sum, &cut, min_double(centre, tip), max_double(centre, tip), centre + wet * up.y,
                  run * sqrt(max_double(radius * radius - wet * wet, 0)));
    }
    return sum;
}

static submerged of_cylinder_or_cone(const solid *shape, orr_vec3 up, double depth)
{
    const double half_height = shape->core.y;
    const bool is_cone = shape->kind == SOLID_CONE;
    disc_stack cut = stack_of(shape->core.x * (is_cone ? 0.5 : 1), half_height, up, depth);
    cut.taper = is_cone ? cut.radius / half_height : 0;
    // Where the surface crosses the highest line of the side, and the lowest.
    double ends[2];
    for (int i = 0; i < 2; i++) {
        const double run = i ? cut.run : -cut.run;
        const double slope = cut.rise - run * cut.taper;
        ends[i] = slope == 0
                      ? half_height
                      : clamp_double((depth - run * cut.radius) / slope, -half_height, half_height);
    }
    submerged sum = {0};
    add_discs(&sum, &cut, -half_height, half_height, (ends[0] + ends[1]) / 2,
              fabs(ends[0] - ends[1]) / 2);
    return sum;
}

double solid_reach(const solid *shape, orr_vec3 direction)
{
    return d3_dot(core_support(shape, direction), direction) + shape->radius;
}

double solid_volume(const solid *shape)
{
    const orr_vec3 core = d3_widen(shape->core);
    const double radius = shape->radius;
    const double product = core.x * core.y * core.z;
    switch (shape->kind) {
    case SOLID_HULL:
        return shape->hull->form.volume;
    case SOLID_CYLINDER:
        return 2 * PI * product;
    case SOLID_CONE:
        return 2 * PI * product / 3;
    case SOLID_ELLIPSOID:
        return 4 * PI * product / 3;
    default:
        return 8 * product + PI * radius * radius * (2 * core.y + radius * 4 / 3);
    }
}

submerged submerged_part(const solid *shape, orr_vec3 up, double depth)
{
    if (-depth >= solid_reach(shape, d3_neg(up))) {
        return (submerged){0, D3_ZERO};
    }
    if (depth >= solid_reach(shape, up)) {
        const double volume = solid_volume(shape);
        const double centre = shape->kind == SOLID_CONE ? -shape->core.y / 2 : 0;
        return (submerged){volume, {0, volume * centre, 0}};
    }
    const double radius = shape->radius;
    switch (shape->kind) {
    case SOLID_BOX:
        return of_box(d3_widen(shape->core), up, depth);
    case SOLID_HULL:
        return of_hull(shape->hull, up, depth);
    case SOLID_CYLINDER:
    case SOLID_CONE:
        return of_cylinder_or_cone(shape, up, depth);
    case SOLID_CAPSULE:
        return of_capsule(radius, shape->core.y, up, depth);
    case SOLID_ELLIPSOID:
        return of_ellipsoid(d3_widen(shape->core), up, depth);
    default:
        return of_ellipsoid((orr_vec3){radius, radius, radius}, up, depth);
    }
}
