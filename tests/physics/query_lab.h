// Shapes of every kind, with brute-force answers about them that share nothing with the engine's.
#ifndef ORRERY_TESTS_PHYSICS_QUERY_LAB_H
#define ORRERY_TESTS_PHYSICS_QUERY_LAB_H

#include "physics/lab.h"

typedef enum model_kind {
    MODEL_SPHERE,
    MODEL_BOX,
    MODEL_ELLIPSOID,
    MODEL_CAPSULE,
    MODEL_CYLINDER,
    MODEL_CONE,
    MODEL_OCTAHEDRON, ///< A hull, whose points are far from their own origin.
    MODEL_TRIANGLE,
} model_kind;

enum {
    FLAT_MODEL_KINDS = MODEL_CAPSULE, ///< Those that stand for a circle, a rectangle and an oval.
    SOLID_MODEL_KINDS = MODEL_TRIANGLE,
};

typedef struct model {
    model_kind kind;
    orr_vec3 size; ///< Half extents, or else a radius and a half height.
    orr_vec3 position;
    orr_quat rotation;
    orr_vec3 corners[3]; ///< All there is to a triangle.
} model;

/// At the origin, turned at random, with sizes from `least` to `most`.
model random_model(uint64_t *seed, model_kind kind, double least, double most, bool is_flat);

/// The caller releases its geometry.
orr_shape_def shape_of_model(const model *shape, bool is_flat);

model model_on_body(model shape, const orr_body_state *body);

/// Convex, and below 0 inside. Near the surface it is about the distance. Not for a triangle.
double model_level(const model *shape, orr_vec3 point);

/// The greatest product of `direction` with a point of it.
double model_height(const model *shape, orr_vec3 direction);

/// Where a ray with a unit direction enters within 100 m. Infinity if it does not, or starts
/// inside.
double model_ray(const model *shape, orr_vec3 origin, orr_vec3 direction);

typedef enum verdict {
    CLEARLY_APART,
    TOO_NEAR_TO_SAY,
    CLEARLY_OVERLAPPING,
} verdict;

/// Whether `mover` meets `target` anywhere on its way by `travel`, give or take 1% of its size.
verdict models_meet(const model *target, const model *mover, orr_vec3 travel);

enum {
    MODEL_GRID = 6,
    MODEL_TRIANGLES = 2 * (MODEL_GRID - 1) * (MODEL_GRID - 1),
};

/// Hills 10 m across, as a mesh or a height field, which the caller releases.
orr_geometry *random_hills(uint64_t *seed, orr_geometry_kind kind,
                           model triangles[MODEL_TRIANGLES]);

#endif
