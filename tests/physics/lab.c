// A system to experiment on, with shorthand for filling, stepping and reading it.
#include "physics/lab.h"

lab lab_from(orr_system_def def)
{
    lab place;
    const orr_workspace_def workspace = orr_default_workspace();
    assert_ok(orr_system_create(&def, &place.system, NULL));
    assert_ok(orr_workspace_create(&workspace, &place.workspace, NULL));
    return place;
}

lab lab_on_earth(void)
{
    return lab_from(orr_default_system(ORR_SYSTEM_RIGID, 1));
}

lab lab_in_space(void)
{
    orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    def.gravity = D3_ZERO;
    return lab_from(def);
}

void lab_close(lab *place)
{
    orr_system_destroy(place->system);
    orr_workspace_destroy(place->workspace);
}

orr_shape_def sphere(double radius)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_SPHERE);
    shape.radius = radius;
    return shape;
}

orr_shape_def box(double half_x, double half_y, double half_z)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_BOX);
    shape.half_extents = VEC(half_x, half_y, half_z);
    return shape;
}

orr_shape_def capsule(double radius, double half_height)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_CAPSULE);
    shape.radius = radius;
    shape.half_height = half_height;
    return shape;
}

orr_shape_def ellipsoid(double radius_x, double radius_y, double radius_z)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_ELLIPSOID);
    shape.radii = VEC(radius_x, radius_y, radius_z);
    return shape;
}

orr_shape_def plane(void)
{
    return orr_default_shape(ORR_SHAPE_PLANE);
}

orr_shape_def with_surface(orr_shape_def shape, double friction, double restitution)
{
    shape.friction = friction;
    shape.restitution = restitution;
    return shape;
}

orr_quat about(orr_vec3 axis, double angle)
{
    const orr_vec3 part = d3_scale(d3_normalise(axis), sin(angle / 2));
    return (orr_quat){part.x, part.y, part.z, cos(angle / 2)};
}

orr_body_def moving(orr_vec3 position, orr_vec3 velocity)
{
    orr_body_def def = orr_default_body();
    def.position = position;
    def.velocity = velocity;
    return def;
}

orr_body_def dynamic_at(orr_vec3 position)
{
    return moving(position, D3_ZERO);
}

orr_body_def static_at(orr_vec3 position)
{
    orr_body_def def = dynamic_at(position);
    def.motion = ORR_MOTION_STATIC;
    return def;
}

orr_body_id add(lab *place, orr_body_def def, orr_shape_def shape)
{
    orr_body_id body = {0};
    def.shapes = &shape;
    def.shape_count = 1;
    if (orr_body_enter(place->system, &def, &body) != ORR_OK) {
        fail_msg("%s", orr_system_error(place->system));
    }
    return body;
}

orr_body_id add_ground(lab *place, double friction, double restitution)
{
    return add(place, static_at(D3_ZERO), with_surface(plane(), friction, restitution));
}

orr_joint_id add_ball_joint(lab *place, orr_body_id a, orr_body_id b, orr_vec3 anchor)
{
    orr_joint_def def = orr_default_joint(ORR_JOINT_BALL);
    orr_joint_id joint = {0};
    def.a = a;
    def.b = b;
    def.anchor = anchor;
    assert_ok(orr_joint_enter(place->system, &def, &joint));
    return joint;
}

void run(lab *place, int ticks)
{
    for (int tick = 0; tick < ticks; tick++) {
        assert_ok(orr_system_update(place->system, place->workspace, TICK_S));
    }
}

void run_until_asleep(lab *place, int most_ticks)
{
    for (int tick = 0; tick < most_ticks && !orr_system_is_idle(place->system); tick++) {
        run(place, 1);
    }
    assert_true(orr_system_is_idle(place->system));
}

orr_body_state state_of(const lab *place, orr_body_id body)
{
    orr_body_state state;
    assert_ok(orr_body_get_state(place->system, body, &state));
    return state;
}

totals totals_of(const lab *place, const orr_body_id *bodies, size_t count)
{
    totals sum = {0};
    for (size_t i = 0; i < count; i++) {
        const orr_body_state state = state_of(place, bodies[i]);
        orr_body_mass mass;
        assert_ok(orr_body_get_mass(place->system, bodies[i], &mass));
        const orr_mat3 m = mass.inertia;
        const dsym3 inertia = {m.m[0][0], m.m[1][1], m.m[2][2], m.m[0][1], m.m[0][2], m.m[1][2]};
        const orr_vec3 spin = dsym_apply(inertia, state.angular_velocity);
        const orr_vec3 momentum = d3_scale(state.velocity, mass.mass);
        sum.momentum = d3_add(sum.momentum, momentum);
        sum.angular_momentum = d3_add(sum.angular_momentum, d3_at_arm(spin, mass.centre, momentum));
        sum.kinetic_energy +=
            (d3_dot(momentum, state.velocity) + d3_dot(spin, state.angular_velocity)) / 2;
        sum.weight_height += mass.mass * mass.centre.y;
    }
    return sum;
}

double next_apex(lab *place, orr_body_id body)
{
    for (int tick = 0; tick < 1000; tick++) {
        const bool was_rising = state_of(place, body).velocity.y > 0;
        run(place, 1);
        const orr_body_state state = state_of(place, body);
        if (was_rising && state.velocity.y <= 0) {
            return state.position.y + state.velocity.y * state.velocity.y / (2 * GRAVITY);
        }
    }
    return NAN;
}

orr_vec3 random_vector(uint64_t *seed, double extent)
{
    const double x = random_between(seed, -extent, extent);
    const double y = random_between(seed, -extent, extent);
    return VEC(x, y, random_between(seed, -extent, extent));
}

orr_quat random_rotation(uint64_t *seed)
{
    const orr_vec3 part = random_vector(seed, 1);
    return dquat_normalise((orr_quat){part.x, part.y, part.z, random_between(seed, -1, 1)});
}

orr_shape_def random_shape(uint64_t *seed, double least, double most)
{
    const double middle = (least + most) / 2;
    const orr_vec3 size = d3_add(VEC(middle, middle, middle), random_vector(seed, most - middle));
    switch (random_below(seed, 3)) {
    case 0:
        return sphere(size.x);
    case 1:
        return capsule(size.x, size.y);
    default:
        return box(size.x, size.y, size.z);
    }
}
