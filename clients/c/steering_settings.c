// Reads how a body steers from its description.
#include "steering_settings.h"

#include <string.h>

#define OR_DEFAULT(message, field) ((message)->has_##field ? (message)->field : -1)

steering_settings steering_settings_of(const Orrery__V1__Body *body)
{
    const Orrery__V1__Character *character = body->character;
    if (!character)
        return (steering_settings){0};
    const char *locks = body->locks && body->locks->linear ? body->locks->linear : "";
    return (steering_settings){.max_speed = OR_DEFAULT(character, max_speed),
                               .acceleration = OR_DEFAULT(character, acceleration),
                               .air_acceleration = OR_DEFAULT(character, air_acceleration),
                               .jump_speed = OR_DEFAULT(character, jump_speed),
                               .max_slope = character->max_slope,
                               .gravity_scale = body->gravity_scale,
                               .locked = {strpbrk(locks, "xX") != NULL,
                                          strpbrk(locks, "yY") != NULL,
                                          strpbrk(locks, "zZ") != NULL}};
}
