// The sweep of one body: how far it gets against what stands still, and which awake body it meets.
#ifndef ORRERY_RIGID_BODY_SWEEP_H
#define ORRERY_RIGID_BODY_SWEEP_H

#include "rigid/impact_stage.h"
#include "rigid/solver.h"

/// How the sweeps so far have changed a body's way.
typedef struct detour {
    bool is_rerouted; ///< Its way is now straight, struck or not.
    uint32_t carrier; ///< The slot of the kinematic body that takes it along, or 0.
} detour;

/// What all sweeps of a step read. None writes to it.
typedef struct sweep_scene {
    const rigid_system *rigid;
    const solver *work;
    const impact_stage *stage;
    /// By rank. Null until some way has changed that another body counted on.
    detour *detours;
    /// The ways of the fast shapes that leave their fat boxes.
    tree strays;
} sweep_scene;

/// An awake body's way through the step: evenly to its last impact, and evenly on from there.
typedef struct route {
    pose start;
    bool was_struck, is_rerouted;
    float bend; ///< The share of the step at that impact, or 0.
    motion_row at_bend, whole;
} route;

route route_of(const sweep_scene *scene, uint32_t rank);

/// How far it has moved at a share of the step.
motion_row route_at(const route *way, float time);

static inline pose displaced(pose start, const motion_row *by)
{
    return (pose){v3_add(start.position, by->linear),
                  quat_normalise(quat_mul(quat_from_turn(by->angular), start.rotation))};
}

/// Holds a shape all along its body's way.
aabb box_of_route(const rigid_system *rigid, const rigid_shape *shape, const route *way);

typedef struct body_sweep {
    bool is_stopped;
    bool is_stopped_early; ///< Before its last impact.
    motion_row stopped;    ///< Its whole motion, as far as what stands still allows.
    /// The slot of the awake body that it meets first, or 0, and the share of the step then.
    uint32_t met;
    float time;
    bool has_company; ///< It comes near an awake body.
    uint32_t stalls;  ///< How many of its searches were so long that they stopped short.
} body_sweep;

/// The body is dynamic.
body_sweep sweep_body(const sweep_scene *scene, uint32_t rank, bool minds_still, bool minds_awake);

#endif
