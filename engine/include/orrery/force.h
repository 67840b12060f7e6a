// Forces that a system applies in every step: fields, springs and blasts. docs/forces.md has more.
#ifndef ORRERY_FORCE_H
#define ORRERY_FORCE_H

#include <orrery/base.h>

/// Each kind reads the fields named here, and `region`. All but springs and bungees read `body`.
/// Only dynamic bodies are pushed.
typedef enum orr_force_kind {
    ORR_FORCE_CUSTOM = 1,  ///< Calls `apply` with `user`.
    ORR_FORCE_GRAVITY = 2, ///< `acceleration`, on top of the system's gravity.
    ORR_FORCE_DRAG = 3,    ///< `linear` |v| + `quadratic` |v|^2, against the velocity v.
    ORR_FORCE_WIND = 4,    ///< The same drag, in air that moves at `velocity`.
    /// `a`, `b`, `offset_a`, `offset_b`, `anchor`, `stiffness`, `damping` and `rest_length`.
    /// It is stable at any stiffness and damping.
    ORR_FORCE_SPRING = 5,
    ORR_FORCE_BUNGEE = 6,   ///< A spring that only pulls, and only when longer than at rest.
    ORR_FORCE_BUOYANCY = 7, ///< A liquid: `level`, `density`, `drag` and `velocity`.
    /// `centre`, `radius`, `impulse` and `falloff`. It strikes once, as it enters, and is not kept.
    ORR_FORCE_BLAST = 8,
} orr_force_kind;

typedef enum orr_region_kind {
    ORR_REGION_EVERYWHERE = 1,
    ORR_REGION_SPHERE = 2, ///< `radius`.
    ORR_REGION_BOX = 3,    ///< `half_extents`; a planar system reads their x and y.
    ORR_REGION_CIRCLE = 4, ///< `radius`. What a planar system may call the sphere.
} orr_region_kind;

/// Where a force acts, in world space: on bodies whose centre of mass is inside. Buoyancy goes by
/// the centre of a body's submerged part, and a spring or bungee by its end on `a`.
typedef struct orr_region {
    orr_region_kind kind;
    orr_vec3 position;
    orr_quat rotation;
    double radius;
    orr_vec3 half_extents;
} orr_region;

/// The share of a blast's impulse that a body gets at the distance d, out to the radius r.
typedef enum orr_falloff {
    ORR_FALLOFF_NONE = 1,      ///< 1.
    ORR_FALLOFF_LINEAR = 2,    ///< 1 - d / r.
    ORR_FALLOFF_QUADRATIC = 3, ///< (1 - d / r)^2.
} orr_falloff;

/// Called for each awake dynamic body that the force reaches. It may read any body, and acts by
/// `orr_body_add_force`.
typedef void orr_force_fn(void *user, orr_system *system, orr_body_id body, double dt_s);

typedef struct orr_force_def {
    size_t size;
    orr_force_kind kind;
    /// The one dynamic body that it acts on, and leaves with. Null: every body.
    orr_body_id body;
    orr_region region;

    /// Pointers are not saved: after a restore the force does nothing until `orr_force_set`.
    orr_force_fn *apply;
    void *user;

    orr_vec3 acceleration;

    /// Force for each unit of speed, and of speed squared. 0 or more.
    double linear, quadratic;
    /// Of the air or the liquid.
    orr_vec3 velocity;

    /// A null `b` is the world. At least one of the two is dynamic. The force leaves with either.
    orr_body_id a, b;
    /// Where each end is tied, in its body's own frame.
    orr_vec3 offset_a, offset_b;
    /// Where the far end is tied when there is no `b`, in world space.
    orr_vec3 anchor;
    /// Force for each unit of stretch, and for each unit of the speed of stretching. 0 or more.
    double stiffness, damping;
    /// ORR_AUTO: the distance between the ends when they are tied.
    double rest_length;

    /// The height of the surface, measured against the system's gravity; along y if there is none.
    double level;
    /// ORR_AUTO: 1000 kg per cubic metre.
    double density;
    /// Per second: how fast the liquid would stop a submerged body of its own density.
    double drag;

    orr_vec3 centre;
    double radius;
    /// On a body at the centre, and directed away from it. A negative one pulls inwards.
    double impulse;
    orr_falloff falloff;
} orr_force_def;

static inline orr_force_def orr_default_force(orr_force_kind kind)
{
    const orr_vec3 zero = {0, 0, 0};
    const orr_region everywhere = {ORR_REGION_EVERYWHERE, zero, {0, 0, 0, 1}, 0, zero};
    orr_force_def def = {sizeof def, kind, {0},      everywhere, NULL,
                         NULL,       zero, 0,        0,          zero,
                         {0},        {0},  zero,     zero,       zero,
                         0,          0,    ORR_AUTO, 0,          ORR_AUTO,
                         2,          zero, 0,        0,          ORR_FALLOFF_LINEAR};
    return def;
}

/// Adds a force and wakes the bodies that it acts on. `force` may be null. A blast's id is null.
ORR_API orr_status orr_force_enter(orr_system *system, const orr_force_def *def,
                                   orr_force_id *force);

/// Replaces a force's definition, by one of any kind but a blast, and wakes the bodies that it
/// acted or now acts on. A change of `apply` or `user` alone wakes nothing. While a spring's ends
/// stay on the same bodies, a `rest_length` of ORR_AUTO keeps the length that it has.
ORR_API orr_status orr_force_set(orr_system *system, orr_force_id force, const orr_force_def *def);

/// Removes a force and wakes the bodies that it acted on.
ORR_API orr_status orr_force_leave(orr_system *system, orr_force_id force);

#endif
