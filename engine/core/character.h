// What a system keeps of each character, and the calls by which bodies come and go as characters.
#ifndef ORRERY_CORE_CHARACTER_H
#define ORRERY_CORE_CHARACTER_H

#include "core/checks.h"
#include "math/float3.h"

/// What one part of a slice tells the next. It is not saved.
typedef struct stride {
    vec3 shift, velocity; ///< What is to become of its body.
    vec3 planned;         ///< The velocity that the solver was given.
    vec3 surplus;         ///< The part of that which only takes it as far as an obstacle.
    vec3 lean;            ///< The acceleration with which it pushes that obstacle.
    vec3 foot;            ///< Where it touches its ground, from that body's centre of mass.
    vec3 pressed;         ///< The normal of the contact that is to bear it, or 0 for none.
    float lift;           ///< How far it was raised to clear a step.
} stride;

typedef struct character {
    uint32_t body;
    float max_speed, acceleration, air_acceleration, jump_speed, step_height;
    float least_upness; ///< The cosine of the steepest slope.
    float push_force;   ///< Below 0 for its weight, which may change.

    vec3 steering;
    bool wants_jump;

    orr_body_id ground; ///< Null in the air; stale if that body has left.
    vec3 ground_normal;
    vec3 carried; ///< The velocity of its ground, or of the last that it had.
    stride stride;
} character;

/// Refuses a definition, otherwise checked, that cannot be a character's. Accepts any other body's.
void check_character(checker *check, const orr_system *system, const orr_body_def *def);

/// The same for the shapes that are to replace those of `body`.
void check_character_shapes(checker *check, const orr_system *system, uint32_t body,
                            const orr_body_def *def);

/// Call the first before a body enters, and the second after. Both accept any body.
bool character_reserve(orr_system *system, const orr_body_def *def);
void character_enter(orr_system *system, uint32_t body, const orr_body_def *def);
void character_leave(orr_system *system, uint32_t body);

/// Null if the body is not one.
character *character_of(const orr_system *system, uint32_t body);

/// Against gravity, or along y if there is none.
vec3 character_up(const orr_system *system, uint32_t body);

/// Reading needs the bodies' records, and their shapes.
void archive_characters(orr_system *system, archive *file);

#endif
