// Shorthand for experiments on forces, which run on every kind of system.
#include "physics/force_lab.h"

int use_rigid(void **kind)
{
    static orr_system_kind rigid = ORR_SYSTEM_RIGID;
    *kind = &rigid;
    return 0;
}

int use_particles(void **kind)
{
    static orr_system_kind particles = ORR_SYSTEM_PARTICLES;
    *kind = &particles;
    return 0;
}

orr_system_def earth_of(void **kind)
{
    return orr_default_system(*(orr_system_kind *)*kind, 1);
}

orr_system_def space_of(void **kind)
{
    orr_system_def def = earth_of(kind);
    def.gravity = D3_ZERO;
    return def;
}

orr_body_id add_mass(lab *place, double mass, orr_vec3 position, orr_vec3 velocity)
{
    orr_body_def def = moving(position, velocity);
    def.mass = mass;
    return add(place, def, sphere(0.01));
}

orr_force_id add_force(lab *place, orr_force_def def)
{
    orr_force_id force = {0};
    if (orr_force_enter(place->system, &def, &force) != ORR_OK) {
        fail_msg("%s", orr_system_error(place->system));
    }
    return force;
}

orr_force_def spring(orr_body_id a, orr_body_id b, double stiffness, double damping,
                     double rest_length)
{
    orr_force_def def = orr_default_force(ORR_FORCE_SPRING);
    def.a = a;
    def.b = b;
    def.stiffness = stiffness;
    def.damping = damping;
    def.rest_length = rest_length;
    return def;
}

orr_force_def drag(double linear, double quadratic)
{
    orr_force_def def = orr_default_force(ORR_FORCE_DRAG);
    def.linear = linear;
    def.quadratic = quadratic;
    return def;
}

orr_force_def wind(orr_vec3 velocity, double linear, double quadratic)
{
    orr_force_def def = drag(linear, quadratic);
    def.kind = ORR_FORCE_WIND;
    def.velocity = velocity;
    return def;
}

orr_force_def gravity_field(orr_vec3 acceleration)
{
    orr_force_def def = orr_default_force(ORR_FORCE_GRAVITY);
    def.acceleration = acceleration;
    return def;
}

orr_force_def within_sphere(orr_force_def def, orr_vec3 centre, double radius)
{
    def.region.kind = ORR_REGION_SPHERE;
    def.region.position = centre;
    def.region.radius = radius;
    return def;
}

void run_for(lab *place, double time_s, double tick_hz)
{
    for (long tick = lround(time_s * tick_hz); tick > 0; tick--) {
        assert_ok(orr_system_update(place->system, place->workspace, 1 / tick_hz));
    }
}
