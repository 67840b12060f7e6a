// Steers one character for the program, and says where to draw it.
#ifndef ORRERY_CLIENT_DRIVER_H
#define ORRERY_CLIENT_DRIVER_H

#include <orrery/client/time.h>

#include "orrery/v1/snapshot.pb-c.h"
#include "predictor.h"

typedef struct driver {
    uint32_t body;
    predictor predictor;
    /// The last input that was sent, if there is one, and when.
    steer_input sent;
    uint64_t sent_us;
    bool jump_waits;
    /// The last frame: its time, and where the character was then predicted to be.
    uint64_t drawn_us;
    vec3 predicted;
    /// From there to where it was drawn: what is left of past corrections.
    vec3 offset;
    orr_client_prediction prediction;
} driver;

void driver_on_snapshot(orr_client *client, const Orrery__V1__Snapshot *snapshot);

#endif
