// What happened between shapes, and to joints, in a step.
#ifndef ORRERY_EVENT_H
#define ORRERY_EVENT_H

#include <orrery/base.h>

/// Each beginning has exactly one end, whatever brings it about. Sleep ends nothing.
typedef enum orr_event_kind {
    ORR_EVENT_CONTACT_BEGAN = 1, ///< Only if one of the two bodies has `contact_events`.
    ORR_EVENT_CONTACT_ENDED = 2,
    ORR_EVENT_SENSOR_ENTERED = 3, ///< `a` has the sensor.
    ORR_EVENT_SENSOR_LEFT = 4,
    ORR_EVENT_JOINT_BROKE = 5, ///< The joint is gone; its id is stale.
} orr_event_kind;

typedef struct orr_event_side {
    /// Stale if the body has left. Null for the world.
    orr_body_id body;
    uint64_t user_data;
    /// Its place among the body's shapes, from 0.
    uint32_t shape;
} orr_event_side;

typedef struct orr_event {
    orr_event_kind kind;
    orr_event_side a, b;
    orr_joint_id joint;
    /// Of a contact that began: where, and the direction in which `a` is pushed.
    orr_vec3 point, normal;
    /// Along that, in this step.
    double impulse;
} orr_event;

/// The last step's events, in a deterministic order, led by the ends for bodies that left or were
/// reshaped before it. A step that ran out of memory has them too. Valid until the system next
/// changes.
ORR_API const orr_event *orr_system_events(const orr_system *system, size_t *count);

/// What has begun and not yet been reported as ended, each as the kind and sides of its beginning,
/// in a deterministic order. Writes up to `capacity` of them, and returns how many there are.
ORR_API size_t orr_system_touching(const orr_system *system, orr_event *touching, size_t capacity);

#endif
