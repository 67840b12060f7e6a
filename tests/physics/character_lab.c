// A course for one character. Tests speak in metres and seconds, whatever it is built in.
#include "physics/character_lab.h"

#include "physics/level_lab.h"

static const course_style styles[] = {
    {60, 1, false}, {60, 1, true},  {20, 100, true},
    {30, 1, false}, {240, 1, true}, {240, 0.01, false},
};

static lab lab_for(course_style style)
{
    return lab_from(orr_default_system(ORR_SYSTEM_RIGID, style.units_per_metre));
}

void on_each_course(void (*trial)(course *place))
{
    for (size_t i = 0; i < sizeof styles / sizeof *styles; i++) {
        course place = {lab_for(styles[i]), styles[i], {0}, 1 / styles[i].rate_hz};
        print_message("  %g Hz, %g units a metre, %s\n", styles[i].rate_hz,
                      styles[i].units_per_metre, styles[i].of_meshes ? "meshes" : "boxes");
        trial(&place);
        lab_close(&place.lab);
    }
}

void clear_course(course *place)
{
    lab_close(&place->lab);
    place->lab = lab_for(place->style);
}

static orr_vec3 in_units(const course *place, orr_vec3 metres)
{
    return d3_scale(metres, place->style.units_per_metre);
}

orr_body_id add_block(course *place, orr_body_def def, orr_vec3 half_extents)
{
    const orr_vec3 half = in_units(place, half_extents);
    orr_shape_def shape = box(half.x, half.y, half.z);
    if (place->style.of_meshes && def.motion != ORR_MOTION_DYNAMIC) {
        shape = shape_of(make_block(ORR_GEOMETRY_MESH, half));
    }
    def.position = in_units(place, def.position);
    def.velocity = in_units(place, def.velocity);
    const orr_body_id added = add(&place->lab, def, shape);
    orr_geometry_release(shape.geometry);
    return added;
}

orr_body_id add_span(course *place, orr_vec3 low, orr_vec3 high)
{
    return add_block(place, static_at(d3_scale(d3_add(low, high), 0.5)),
                     d3_scale(d3_sub(high, low), 0.5));
}

orr_body_id add_floor(course *place)
{
    return add_span(place, VEC(-40, -1, -40), VEC(40, 0, 40));
}

orr_body_id add_crate(course *place, orr_vec3 centre, orr_vec3 half_extents, double mass)
{
    orr_body_def def = dynamic_at(centre);
    def.mass = mass;
    return add_block(place, def, half_extents);
}

orr_body_id add_platform(course *place, orr_vec3 centre, orr_vec3 half_extents)
{
    orr_body_def def = dynamic_at(centre);
    def.motion = ORR_MOTION_KINEMATIC;
    return add_block(place, def, half_extents);
}

orr_body_id add_ramp(course *place, double angle)
{
    orr_body_def def = static_at(VEC(sin(angle), -cos(angle), 0));
    def.rotation = about(VEC(0, 0, 1), angle);
    return add_block(place, def, VEC(30, 1, 30));
}

orr_body_id add_walker_as(course *place, orr_vec3 feet, orr_character_def def)
{
    const double u = place->style.units_per_metre;
    orr_body_def body = dynamic_at(in_units(place, d3_add(feet, VEC(0, WALKER_HEIGHT / 2, 0))));
    body.mass = WALKER_MASS;
    body.character = &def;
    place->walker =
        add(&place->lab, body, capsule(WALKER_RADIUS * u, (WALKER_HEIGHT / 2 - WALKER_RADIUS) * u));
    return place->walker;
}

orr_body_id add_walker(course *place, orr_vec3 feet)
{
    return add_walker_as(place, feet, orr_default_character());
}

void steer(course *place, orr_vec3 velocity)
{
    const orr_vec3 scaled = in_units(place, velocity);
    assert_ok(orr_character_steer(place->lab.system, place->walker, &scaled, false));
}

void jump(course *place)
{
    assert_ok(orr_character_steer(place->lab.system, place->walker, NULL, true));
}

void set_moving(course *place, orr_body_id body, orr_vec3 velocity, orr_vec3 spin)
{
    const orr_vec3 scaled = in_units(place, velocity);
    assert_ok(orr_body_set_state(place->lab.system, body, NULL, NULL, &scaled, &spin));
}

void tick(course *place)
{
    assert_ok(orr_system_update(place->lab.system, place->lab.workspace, place->dt_s));
}

static long ticks_in(const course *place, double time_s)
{
    return lround(time_s * place->style.rate_hz);
}

void pass(course *place, double time_s)
{
    for (long i = ticks_in(place, time_s); i > 0; i--) {
        tick(place);
    }
}

double highest_within(course *place, double time_s)
{
    double highest = feet_of(place).y;
    for (long i = ticks_in(place, time_s); i > 0; i--) {
        tick(place);
        highest = fmax(highest, feet_of(place).y);
    }
    return highest;
}

void pass_on_foot(course *place, double time_s)
{
    for (long i = ticks_in(place, time_s); i > 0; i--) {
        tick(place);
        if (!ground_of(place).value) {
            const orr_vec3 at = feet_of(place);
            fail_msg("in the air at %g %g %g", at.x, at.y, at.z);
        }
    }
}

orr_vec3 place_of(const course *place, orr_body_id body)
{
    return d3_scale(state_of(&place->lab, body).position, 1 / place->style.units_per_metre);
}

orr_vec3 speed_of(const course *place, orr_body_id body)
{
    return d3_scale(state_of(&place->lab, body).velocity, 1 / place->style.units_per_metre);
}

orr_vec3 feet_of(const course *place)
{
    return d3_sub(place_of(place, place->walker), VEC(0, WALKER_HEIGHT / 2, 0));
}

orr_body_id ground_of(const course *place)
{
    orr_body_id ground = {0};
    assert_ok(orr_character_get_ground(place->lab.system, place->walker, &ground, NULL));
    return ground;
}
