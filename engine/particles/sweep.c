// Keeping a particle out of obstacles when a blow or a tug sends it where it was not expected.
#include "collision/sweep.h"

#include "particles/bodies.h"
#include "particles/stages.h"

// It stops this deep, so that a particle which only grazes something goes on.
static const float most_depth_m = 0.005F;

typedef struct stop {
    float share;
    uint32_t shape;
    vec3 travel;
} stop;

static stop stop_at(const particle_system *particles, const particle_body *particle, vec3 travel,
                    uint32_t slot, float dt_s)
{
    const particle_shape *shape = &particles->shapes.items[slot];
    const particle_body *obstacle = &particles->bodies.items[shape->body];
    const vec3 offset = v3_narrow(d3_sub(particle->position, obstacle->position));
    const vec3 carried = carried_travel(obstacle, offset, dt_s);
    const moving_solid mover = {.shape = &particles->shapes.items[particle->first_shape].solid,
                                .within_body = {V3_ZERO, QUAT_IDENTITY},
                                .body = {offset, QUAT_IDENTITY},
                                .travel = v3_sub(travel, carried)};
    const float share =
        time_of_impact(&mover, &shape->solid, shape_about_body(obstacle, shape),
                       min_float(particle->radius / 2, most_depth_m * particles->metre));
    return (stop){share, slot, v3_add_scaled(carried, mover.travel, share)};
}

vec3 sweep_particle(const particle_system *particles, uint32_t body, vec3 travel, float dt_s)
{
    const particle_body *particle = &particles->bodies.items[body];
    const aabb path =
        aabb_sweep(aabb_around(v3_narrow(particle->position), v3_all(particle->radius)), travel);
    stop first = {1, 0, travel};
    for (int which = SOLID_OBSTACLES; which <= PLANE_OBSTACLES; which++) {
        tree_query query;
        tree_query_start(&query, &particles->trees[which], path);
        for (uint32_t slot; (slot = tree_query_next(&query));) {
            const particle_shape *shape = &particles->shapes.items[slot];
            if (!shape_reaches(particles, shape, path, dt_s) ||
                !shape_stops_particle(particles, slot, body)) {
                continue;
            }
            const stop each = stop_at(particles, particle, travel, slot, dt_s);
            if (each.share < first.share || (each.share == first.share && slot < first.shape)) {
                first = each;
            }
        }
    }
    return first.travel;
}
