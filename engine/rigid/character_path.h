// The way that a character takes in one slice: along slopes, up steps, and round what is in it.
#ifndef ORRERY_RIGID_CHARACTER_PATH_H
#define ORRERY_RIGID_CHARACTER_PATH_H

#include "rigid/character_probe.h"

/// Velocities are level, and against `carried`.
typedef struct walk {
    vec3 carried;
    vec3 before;   ///< The velocity that it had until it was steered.
    vec3 velocity; ///< Becomes the one that it ends with.
    bool has_ground;
    vec3 plane;     ///< The normal of its ground, or straight up in the air.
    float raised;   ///< How far above its feet it is borne.
    vec3 last_wall; ///< The level normal of what last turned it aside, or 0.

    vec3 end;
    float lift; ///< How much of the way up is steps, which no straight move would clear.
    vec3 lean;  ///< The acceleration with which it pushes what it has met.
} walk;

/// Starts at the probe's origin, and fills in the last three.
void find_path(probe *from, walk *path, float dt_s);

#endif
