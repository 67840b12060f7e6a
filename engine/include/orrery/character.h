// Characters: upright capsules that are steered, climb steps, ride platforms and push what is
// loose.
#ifndef ORRERY_CHARACTER_H
#define ORRERY_CHARACTER_H

#include <orrery/base.h>

/// Lengths and speeds that are ORR_AUTO are the stated number of metres.
typedef struct orr_character_def {
    size_t size;
    /// ORR_AUTO: 8 a second.
    double max_speed;
    /// Towards the velocity that it is steered at. ORR_AUTO: 40 on the ground, and 8 in the air.
    double acceleration, air_acceleration;
    /// ORR_AUTO: 5 a second.
    double jump_speed;
    /// The highest ledge that it walks up or down. ORR_AUTO: 0.35.
    double step_height;
    /// The steepest ground that it can stand on, in radians.
    double max_slope;
    /// The most that it leans on a body in its way. ORR_AUTO: its weight at 9.81 m/s^2.
    double push_force;
} orr_character_def;

static inline orr_character_def orr_default_character(void)
{
    orr_character_def def = {sizeof def, ORR_AUTO, ORR_AUTO, ORR_AUTO,
                             ORR_AUTO,   ORR_AUTO, 0.8,      ORR_AUTO};
    return def;
}

/// Sets the level velocity, against its ground, that a character keeps to from now on; null leaves
/// it as it is. With `jump` it jumps in the next step, if it stands on something then.
ORR_API orr_status orr_character_steer(orr_system *system, orr_body_id body,
                                       const orr_vec3 *velocity, bool jump);

/// The body that a character stands on, or null, and the normal there. Either output may be null.
ORR_API orr_status orr_character_get_ground(orr_system *system, orr_body_id body,
                                            orr_body_id *ground, orr_vec3 *normal);

#endif
