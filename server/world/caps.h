// The operator's caps on what a scene may ask for.
#ifndef ORRERY_WORLD_CAPS_H
#define ORRERY_WORLD_CAPS_H

#include "world/world.h"

/// Refuses a scene that states more than a cap, and lowers the defaults in `def` that exceed one.
bool world_apply_caps(const Orrery__V1__Scene *scene, const world_settings *settings,
                      orr_system_def *def, wire_error *error);

#endif
