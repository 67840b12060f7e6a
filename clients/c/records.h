// The mirror's own copies of bodies, joints and forces, made from the server's descriptions.
#ifndef ORRERY_CLIENT_RECORDS_H
#define ORRERY_CLIENT_RECORDS_H

#include <orrery/client/event.h>

#include "history.h"
#include "orrery/v1/protocol.pb-c.h"
#include "steering_settings.h"

/// One block: this, then the shapes, then the names. The shapes' arrays are blocks of their own.
typedef struct body_record {
    /// First, so that a caller's pointer leads back here.
    orr_client_body body;
    /// Null until the body first moves.
    pose_history *history;
    /// Holds its colour, its tag and its owner.
    char *labels;
    /// Numbers of snapshots, counted from the join: the one that added it, and the last to list it.
    uint64_t added_in, listed_in;
    /// The tick of its newest state.
    uint64_t state_tick;
    steering_settings steering;
    size_t size_bytes;
    orr_client_shape shapes[];
} body_record;

/// A joint or a force. It starts with its public form.
typedef struct tie_record {
    union {
        orr_client_joint joint;
        orr_client_force force;
    };
    size_t size_bytes;
    /// A force's region, if it has one. The name follows.
    orr_client_shape region[];
} tie_record;

// These return null if memory is out. Use `free` for a tie.
body_record *body_record_create(const Orrery__V1__AddedBody *added);
tie_record *joint_record_create(const Orrery__V1__AddedJoint *added);
tie_record *force_record_create(const Orrery__V1__AddedForce *added);

/// Accepts null.
void body_record_destroy(body_record *record);

/// Gives a shape a new geometry and pose, and notes whether either differs from before. Returns
/// false, having changed nothing, if memory is out.
bool body_record_set_shape(body_record *record, size_t index, const Orrery__V1__Shape *from,
                           bool *changed);

/// The same for the body's colour, tag, owner and `shared`.
bool body_record_set_labels(body_record *record, const Orrery__V1__Body *from, bool *changed);

#endif
