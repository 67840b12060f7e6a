// Hangs strands on parabolas. Equal weights at equal horizontal steps are at rest on one, so a rope
// or a bridge starts out still.
#include "world/drape.h"

#include "world/vectors.h"

enum {
    BISECTIONS = 60, // More than a double has bits.
};

// Letting down what is steeper than this, 75 degrees, would fold it onto itself.
static const double least_level_cosine = 0.25;

static const orr_vec3 origin = {0, 0, 0};

static double share(uint32_t index, uint32_t last)
{
    return last ? (double)index / last : 0;
}

static orr_vec3 between(orr_vec3 a, orr_vec3 b, double t)
{
    return world_add_scaled(a, t, world_difference(b, a));
}

static double sag_share(Orrery__V1__Pinning pinning, double u, double v)
{
    const double along = 4 * u * (1 - u);
    const double across = 4 * v * (1 - v);
    if (pinning == ORRERY__V1__PINNING__PINNING_CORNERS)
        return (along + across) / 2;
    return pinning == ORRERY__V1__PINNING__PINNING_EDGES ? along * across : along;
}

orr_vec3 drape_position(const drape *self, knot at)
{
    const double u = share(at.i, self->last.i);
    const double v = share(at.j, self->last.j);
    const orr_vec3 *corners = self->corners;
    const orr_vec3 flat =
        between(between(corners[0], corners[1], u), between(corners[3], corners[2], u), v);
    return world_add_scaled(flat, sag_share(self->pinning, u, v), self->sag);
}

static orr_vec3 unit_or(orr_vec3 v, orr_vec3 fallback)
{
    const double length = world_distance(v, origin);
    return length > 0 ? world_add_scaled(origin, 1 / length, v) : fallback;
}

// Down, or for what is nearly upright, square to it.
static orr_vec3 sag_direction(const drape *self, orr_vec3 gravity)
{
    const orr_vec3 *corners = self->corners;
    const orr_vec3 down = unit_or(gravity, (orr_vec3){0, -1, 0});
    const orr_vec3 along = unit_or(world_difference(corners[1], corners[0]), down);
    const orr_vec3 any = along.x * along.x < 0.5 ? (orr_vec3){1, 0, 0} : (orr_vec3){0, 0, 1};
    const orr_vec3 level = unit_or(world_cross(down, along), world_cross(any, along));
    const orr_vec3 across = self->last.j ? world_difference(corners[3], corners[0]) : level;
    const orr_vec3 normal = unit_or(world_cross(along, across), down);
    const double cosine = world_dot(normal, down);
    if (fabs(cosine) >= least_level_cosine)
        return down;
    return world_add_scaled(origin, cosine < 0 ? -1 : 1, normal);
}

static double middle_strand_length(const drape *self)
{
    const uint32_t j = self->last.j / 2;
    double length = 0;
    for (uint32_t i = 0; i < self->last.i; i++)
        length += world_distance(drape_position(self, (knot){i, j}),
                                 drape_position(self, (knot){i + 1, j}));
    return length;
}

void drape_let_down(drape *self, double slack, orr_vec3 gravity)
{
    self->sag = origin;
    if (slack == 0)
        return;
    const orr_vec3 direction = sag_direction(self, gravity);
    const double length = (1 + slack) * middle_strand_length(self);
    double shallow = 0;
    double deep = 4 * length;
    for (int i = 0; i < BISECTIONS; i++) {
        const double depth = (shallow + deep) / 2;
        self->sag = world_add_scaled(origin, depth, direction);
        if (middle_strand_length(self) < length)
            shallow = depth;
        else
            deep = depth;
    }
}
