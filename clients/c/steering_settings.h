// What a body's description says about how it steers.
#ifndef ORRERY_CLIENT_STEERING_SETTINGS_H
#define ORRERY_CLIENT_STEERING_SETTINGS_H

#include <stdbool.h>

#include "orrery/v1/body.pb-c.h"

typedef struct steering_settings {
    /// Below 0 for the default, which depends on the room's scale.
    double max_speed, acceleration, air_acceleration, jump_speed;
    double max_slope, gravity_scale;
    /// Along x, y and z.
    bool locked[3];
} steering_settings;

/// All zeros unless it is a character.
steering_settings steering_settings_of(const Orrery__V1__Body *body);

#endif
