// A radial blast's blow to one body.
#include "core/forces/parts.h"
#include "core/sleep.h"

static double share_at(const orr_force_def *blast, double distance)
{
    const double nearness = 1 - distance / blast->radius;
    if (nearness < 0) {
        return 0;
    }
    if (blast->falloff == ORR_FALLOFF_NONE) {
        return 1;
    }
    return blast->falloff == ORR_FALLOFF_LINEAR ? nearness : nearness * nearness;
}

void blast_body(orr_system *system, const orr_force_def *blast, uint32_t body)
{
    const orr_vec3 offset = d3_sub(centre_of_mass(system, body), blast->centre);
    const double distance = d3_length(offset);
    const double impulse = blast->impulse * share_at(blast, distance);
    if (impulse == 0) {
        return;
    }
    const orr_vec3 outwards = distance > 0 ? d3_scale(offset, 1 / distance) : upwards(system);
    orr_body_state state;
    system->ops->get_state(system, body, &state);
    const orr_vec3 velocity =
        d3_add_scaled(state.velocity, outwards, impulse / system->bodies.items[body].mass);
    // One speck of dust in its way should not have a blast refused.
    const double limit = system->settings.max_speed;
    disturb(system, body);
    system->ops->set_velocity(system, body,
                              d3_scale(velocity, limit / max_double(d3_length(velocity), limit)),
                              state.angular_velocity);
}
