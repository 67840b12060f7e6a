// What a room sends of its own accord: one frame, and all who are to get it.
#ifndef ORRERY_ROOM_PARCEL_H
#define ORRERY_ROOM_PARCEL_H

#include "room/mail.h"

typedef enum parcel_kind {
    PARCEL_SNAPSHOT,
    PARCEL_MESSAGE,
    PARCEL_DISMISSAL, ///< It has a `reason`, and no frame.
} parcel_kind;

/// An `Applied` of the schema.
typedef struct applied_mark {
    uint64_t sequence, tick;
} applied_mark;

typedef struct parcel_recipient {
    void *client;
    /// To go before a snapshot, unless its sequence is 0.
    applied_mark applied;
} parcel_recipient;

typedef struct parcel {
    mail mail;
    parcel_kind kind;
    shared_frame *frame;
    wire_error *reason;
    /// Of a snapshot.
    uint64_t tick;
    bool paused;
    size_t recipient_count;
    parcel_recipient recipients[];
} parcel;

/// Has space for `most_recipients`, and none yet. Returns null if memory is out.
parcel *parcel_create(parcel_kind kind, size_t most_recipients);

/// Releases its frame and its reason too. Accepts null.
void parcel_destroy(parcel *self);

#endif
