// Bounds each shape in its own frame, and then all of them in their body's.
#include "world/extent.h"

#include "world/vectors.h"

typedef struct bounds {
    orr_vec3 low, high;
} bounds;

static const bounds no_bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static double length_of(orr_vec3 v)
{
    return sqrt(world_dot(v, v));
}

static orr_vec3 magnitudes(orr_vec3 v)
{
    return (orr_vec3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static void include(bounds *self, orr_vec3 centre, orr_vec3 half)
{
    self->low = world_lower(self->low, world_difference(centre, half));
    self->high = world_higher(self->high, world_add_scaled(centre, 1, half));
}

static world_extent box_about(orr_vec3 centre, orr_vec3 half)
{
    return (world_extent){centre, half, length_of(half)};
}

static world_extent box_of(bounds box)
{
    const orr_vec3 half =
        world_add_scaled((orr_vec3){0, 0, 0}, 0.5, world_difference(box.high, box.low));
    return box_about(world_add_scaled(box.low, 1, half), half);
}

// How far an arc can be from its end: no more than its oval is long, and for the short way round,
// no more than its chord would be if the oval were widened to a circle.
static double reach_of_edge(const orr_edge *edge, orr_vec2 from)
{
    const double longer = fmax(edge->radii.x, edge->radii.y);
    if (longer == 0)
        return 0;
    const double chord = length_of((orr_vec3){edge->to.x - from.x, edge->to.y - from.y, 0});
    const double widened = chord * longer / fmin(edge->radii.x, edge->radii.y);
    return edge->long_way ? fmax(2 * longer, widened) : widened;
}

static world_extent outline_extent(const orr_shape_def *shape)
{
    bounds box = no_bounds;
    orr_vec2 from = shape->start;
    for (size_t i = 0; i < shape->edge_count; i++) {
        const double reach = reach_of_edge(&shape->edges[i], from);
        from = shape->edges[i].to;
        include(&box, (orr_vec3){from.x, from.y, 0}, (orr_vec3){reach, reach, 0});
    }
    return box_of(box);
}

static world_extent own_extent(const orr_shape_def *shape, const stored_geometry *stored)
{
    const orr_vec3 origin = {0, 0, 0};
    const double r = shape->radius;
    const double h = shape->half_height;
    const orr_vec3 radii = shape->radii;
    switch (shape->kind) {
    case ORR_SHAPE_SPHERE:
    case ORR_SHAPE_CIRCLE:
        return (world_extent){origin, {r, r, r}, r};
    case ORR_SHAPE_BOX:
        return box_about(origin, shape->half_extents);
    case ORR_SHAPE_CAPSULE:
        return (world_extent){origin, {r, r + h, r}, r + h};
    case ORR_SHAPE_CYLINDER:
    case ORR_SHAPE_CONE:
        return (world_extent){origin, {r, h, r}, sqrt(r * r + h * h)};
    case ORR_SHAPE_ELLIPSOID:
    case ORR_SHAPE_OVAL:
        return (world_extent){origin, radii, fmax(radii.x, fmax(radii.y, radii.z))};
    case ORR_SHAPE_OUTLINE:
        return outline_extent(shape);
    case ORR_SHAPE_GEOMETRY:
        return box_of((bounds){stored->low, stored->high});
    case ORR_SHAPE_PLANE:
        break;
    }
    return (world_extent){.radius = INFINITY};
}

static world_extent placed_extent(const orr_shape_def *shape, const stored_geometry *stored)
{
    const world_extent own = own_extent(shape, stored);
    const orr_quat turn = world_normalise(shape->rotation);
    const orr_vec3 sides[] = {
        {own.half_extents.x, 0, 0}, {0, own.half_extents.y, 0}, {0, 0, own.half_extents.z}};
    orr_vec3 half = {0, 0, 0};
    for (size_t i = 0; i < 3; i++)
        half = world_add_scaled(half, 1, magnitudes(world_rotate(turn, sides[i])));
    return (world_extent){world_add_scaled(shape->position, 1, world_rotate(turn, own.centre)),
                          half, own.radius};
}

world_extent world_extent_of(const orr_shape_def *shapes, size_t count,
                             const geometry_set *geometries)
{
    if (count == 0)
        return (world_extent){.radius = 0};
    bounds box = no_bounds;
    for (size_t i = 0; i < count; i++) {
        const world_extent part = placed_extent(&shapes[i], geometry_set_at(geometries, i));
        include(&box, part.centre, part.half_extents);
    }
    world_extent whole = box_of(box);
    whole.radius = 0;
    for (size_t i = 0; i < count; i++) {
        const world_extent part = placed_extent(&shapes[i], geometry_set_at(geometries, i));
        whole.radius = fmax(whole.radius, world_distance(part.centre, whole.centre) + part.radius);
    }
    return whole;
}

static double beyond(double distance, double edge)
{
    return distance > edge ? distance - edge : 0;
}

double world_extent_distance(const world_extent *self, orr_vec3 position, orr_quat rotation,
                             orr_vec3 point)
{
    if (isinf(self->radius))
        return 0;
    const orr_quat back = {-rotation.x, -rotation.y, -rotation.z, rotation.w};
    const orr_vec3 offset = magnitudes(
        world_difference(world_rotate(back, world_difference(point, position)), self->centre));
    const orr_vec3 half = self->half_extents;
    const double to_box = length_of(
        (orr_vec3){beyond(offset.x, half.x), beyond(offset.y, half.y), beyond(offset.z, half.z)});
    const double to_ball = beyond(length_of(offset), self->radius);
    return to_box > to_ball ? to_box : to_ball;
}
