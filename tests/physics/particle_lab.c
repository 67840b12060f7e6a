// Shorthand for experiments on particles.
#include "physics/particle_lab.h"

lab particles_on_earth(void)
{
    return lab_from(orr_default_system(ORR_SYSTEM_PARTICLES, 1));
}

lab particles_in_space(void)
{
    orr_system_def def = orr_default_system(ORR_SYSTEM_PARTICLES, 1);
    def.gravity = D3_ZERO;
    return lab_from(def);
}

orr_body_id add_particle(lab *place, orr_body_def def, double mass, double radius)
{
    def.mass = mass > 0 ? mass : ORR_AUTO;
    def.motion = mass > 0 || def.motion == ORR_MOTION_KINEMATIC ? def.motion : ORR_MOTION_STATIC;
    if (radius > 0) {
        return add(place, def, sphere(radius));
    }
    orr_body_id body = {0};
    assert_ok(orr_body_enter(place->system, &def, &body));
    return body;
}

orr_joint_id add_link(lab *place, orr_joint_kind kind, orr_body_id a, orr_body_id b)
{
    orr_joint_def def = orr_default_joint(kind);
    def.b = b;
    return add_tether(place, def, a, def.anchor);
}

orr_joint_id add_tether(lab *place, orr_joint_def def, orr_body_id a, orr_vec3 anchor)
{
    orr_joint_id joint = {0};
    def.a = a;
    def.anchor = anchor;
    assert_ok(orr_joint_enter(place->system, &def, &joint));
    return joint;
}

double distance_between(const lab *place, orr_body_id a, orr_body_id b)
{
    return d3_length(d3_sub(state_of(place, a).position, state_of(place, b).position));
}

double energy_of(const lab *place, const orr_body_id *bodies, size_t count)
{
    const totals sum = totals_of(place, bodies, count);
    return sum.kinetic_energy + GRAVITY * sum.weight_height;
}
