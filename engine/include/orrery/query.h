// Asking what is where. Queries change nothing, and are for between steps.
//
// The first after a change may allocate. Of shapes that tie, the same one wins on every machine.
#ifndef ORRERY_QUERY_H
#define ORRERY_QUERY_H

#include <orrery/body.h>

/// What a query passes over. All zeros: nothing but sensors.
typedef struct orr_query_filter {
    /// A body, such as the one that asks. May be null.
    orr_body_id ignore;
    /// Layers. A shape is passed over if all of its layers are among them.
    uint32_t ignores;
    /// Whether it sees sensors.
    bool sensors;
    /// If it is not null, a body is seen only if this returns true for its `user_data`. It may be
    /// asked about any body, in any order and more than once, and must not use the system.
    bool (*sees)(const void *context, uint64_t user_data);
    const void *context;
} orr_query_filter;

typedef struct orr_query_hit {
    /// Null if nothing was hit.
    orr_body_id body;
    uint64_t user_data;
    /// Its place among the body's shapes, from 0.
    uint32_t shape;
    /// Of a mesh, its place among the triangles as they were given. Of a height field, two for each
    /// cell, row by row. Otherwise 0.
    uint32_t triangle;
    double distance;
    /// On the shape's surface, with the outward normal there.
    orr_vec3 point, normal;
    /// For a shape cast that starts in an overlap: how far along the normal it is from being free.
    double depth;
} orr_query_hit;

typedef struct orr_ray_def {
    size_t size;
    orr_vec3 origin;
    /// Any length but 0 will do.
    orr_vec3 direction;
    /// ORR_AUTO: no limit.
    double max_distance;
    orr_query_filter filter;
} orr_ray_def;

static inline orr_ray_def orr_default_ray(orr_vec3 origin, orr_vec3 direction)
{
    orr_ray_def def = {sizeof def, origin, direction, ORR_AUTO, {{0}, 0, false, NULL, NULL}};
    return def;
}

/// Finds where the ray first enters a shape. It does not see one that it starts inside of.
ORR_API orr_status orr_system_cast_ray(orr_system *system, const orr_ray_def *ray,
                                       orr_query_hit *hit);

typedef struct orr_shape_cast_def {
    size_t size;
    /// Only its geometry and its pose, in the world, are read. It is no plane or height field, and
    /// a mesh stands for its hull.
    const orr_shape_def *shape;
    /// Any length but 0 will do.
    orr_vec3 direction;
    /// ORR_AUTO: no limit.
    double max_distance;
    orr_query_filter filter;
} orr_shape_cast_def;

static inline orr_shape_cast_def orr_default_shape_cast(const orr_shape_def *shape,
                                                        orr_vec3 direction)
{
    orr_shape_cast_def def = {sizeof def, shape, direction, ORR_AUTO, {{0}, 0, false, NULL, NULL}};
    return def;
}

/// Finds how far the shape can move, without turning, before it runs into another. One that it
/// touches or overlaps at the start is hit, at a distance of 0, only if the move leads deeper: so a
/// shape can slide along what it touches, or back out.
///
/// This and an overlap return ORR_OVER_LIMIT if they would have to test over 65,536 triangles.
ORR_API orr_status orr_system_cast_shape(orr_system *system, const orr_shape_cast_def *cast,
                                         orr_query_hit *hit);

typedef struct orr_overlap_def {
    size_t size;
    /// As in a shape cast.
    const orr_shape_def *shape;
    orr_query_filter filter;
} orr_overlap_def;

static inline orr_overlap_def orr_default_overlap(const orr_shape_def *shape)
{
    orr_overlap_def def = {sizeof def, shape, {{0}, 0, false, NULL, NULL}};
    return def;
}

typedef struct orr_overlap {
    orr_body_id body;
    uint64_t user_data;
    /// Its place among the body's shapes, from 0.
    uint32_t shape;
} orr_overlap;

/// Counts the shapes that overlap this one, and lists as many as `capacity` allows. The order is
/// the same on every machine, and a body's shapes come together. A mesh is only its surface.
ORR_API orr_status orr_system_overlap(orr_system *system, const orr_overlap_def *overlap,
                                      orr_overlap *found, size_t capacity, size_t *count);

#endif
