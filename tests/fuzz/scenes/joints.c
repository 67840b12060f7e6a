// Writes random joints, ropes and nets.
#include <math.h>

#include "fuzz/scenes/draft.h"

// In the order in which the systems gain them.
enum {
    ROD,
    CABLE,
    BALL,
    HINGE,
    SLIDER,
    FIXED,
    SIX_DOF,
    KIND_COUNT
};
static const char *const kind_names[KIND_COUNT] = {"rod",    "cable", "ball",   "hinge",
                                                   "slider", "fixed", "six_dof"};

static const double greatest_position = 1e12;
// Strengths and stiffnesses have no limit but that of a double.
static const double greatest_strength = 1e300;

static double some_strength(draft *self)
{
    return amount(self, 1, 1e6, 0, one_in(self, 4) ? greatest_strength : 1e30);
}

static double some_position(draft *self, double unit, double most)
{
    return amount(self, 0.05 * unit, 2 * unit, 0, most);
}

static void put_limit(draft *self, const char *field, double unit, double least, double most)
{
    const double one = fmax(either_sign(self, some_position(self, unit, most)), least);
    const double other =
        one_in(self, 6) ? one : fmax(either_sign(self, some_position(self, unit, most)), least);
    open_object(self, field);
    put_number(self, "min", fmin(one, other));
    put_number(self, "max", fmax(one, other));
    if (one_in(self, 3)) {
        put_number(self, "stiffness", fmax(some_strength(self), 1e-30));
        put_number(self, "damping", some_strength(self));
    }
    close_object(self);
}

static void put_freedom(draft *self, double unit)
{
    if (one_in(self, 2))
        put_limit(self, "limit", unit, -greatest_position, greatest_position);
    if (one_in(self, 3)) {
        open_object(self, "motor");
        put_number(self, "speed",
                   either_sign(self, some_position(self, 5 * unit, greatest_position)));
        if (!one_in(self, 4))
            put_number(self, "max_force", some_strength(self));
        close_object(self);
    }
    if (one_in(self, 3)) {
        open_object(self, "spring");
        put_number(self, "stiffness", some_strength(self));
        if (one_in(self, 2))
            put_number(self, "damping", some_strength(self));
        put_number(self, "target", either_sign(self, some_position(self, unit, greatest_position)));
        if (one_in(self, 4))
            put_number(self, "speed", some_position(self, unit, greatest_position));
        if (one_in(self, 4))
            put_number(self, "max_force", some_strength(self));
        put_flag_at_times(self, "per_mass", 3);
        close_object(self);
    }
}

static void put_six_freedoms(draft *self)
{
    static const char *const freedoms[] = {"x", "y", "z", "about_x", "about_y", "about_z"};
    for (uint32_t i = 0; i < COUNT_OF(freedoms); i++) {
        if (one_in(self, 2)) {
            open_object(self, freedoms[i]);
            put_freedom(self, i < 3 ? self->units : 1);
            close_object(self);
        }
    }
    if (one_in(self, 4))
        put_limit(self, "distance", self->units, 0, greatest_position);
    if (one_in(self, 4))
        put_limit(self, "cone", 1, 0, greatest_position);
}

static void put_settings(draft *self, uint32_t kind)
{
    if (kind == CABLE && one_in(self, 2))
        put_number(self, "restitution", one_in(self, 3) ? 1 : between(self, 0, 1));
    if (self->system != ORR_SYSTEM_RIGID)
        return;
    if (kind == HINGE || kind == SLIDER) {
        put_freedom(self, kind == SLIDER ? self->units : 1);
    } else if (kind == SIX_DOF) {
        put_six_freedoms(self);
    } else if (kind == BALL && one_in(self, 2)) {
        put_number(self, "cone", amount(self, 0.1, 3, 0, HALF_TURN));
        put_limit(self, "twist", 1, -HALF_TURN, HALF_TURN);
        put_number(self, "friction", one_in(self, 2) ? 0 : some_strength(self));
    }
}

static double distance(orr_vec3 a, orr_vec3 b)
{
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

// Mostly as long as its ends are apart, or about that.
static void put_link(draft *self, const drafted_tie *joint)
{
    const bool has_particles = self->system == ORR_SYSTEM_PARTICLES;
    orr_vec3 ends[2] = {self->bodies[joint->a].position, self->middle};
    if (!has_particles && one_in(self, 2))
        put_vector(self, "anchor_a", ends[0] = some_place(self));
    if (joint->b < 0 || (!has_particles && one_in(self, 2)))
        put_vector(self, "anchor", ends[1] = some_place(self));
    else
        ends[1] = self->bodies[joint->b].position;
    const double apart = fmax(distance(ends[0], ends[1]), 0.01 * self->scale);
    const double slack = one_in(self, 2) ? 1 : 1.5;
    put_length(self, "length",
               amount(self, apart / slack, apart * slack, LEAST_SIZE_M, GREATEST_SIZE_M));
}

static void put_frames(draft *self, uint32_t kind)
{
    if (kind == BALL || kind == HINGE || (kind != SLIDER && one_in(self, 2)))
        put_vector(self, "anchor", some_place(self));
    if (kind == HINGE || kind == SLIDER ||
        (kind == BALL && self->system == ORR_SYSTEM_RIGID && one_in(self, 3)))
        put_axial(self, "axis", 1);
    if (kind == SIX_DOF && one_in(self, 2))
        put_rotation(self, "rotation");
    if (kind == SIX_DOF && one_in(self, 4)) {
        put_vector(self, "anchor_a", some_place(self));
        put_rotation(self, "rotation_a");
    }
}

static void put_strength(draft *self)
{
    if (self->system == ORR_SYSTEM_RIGID && one_in(self, 8))
        put_number(self, "break_force", fmax(some_strength(self), 1e-300));
    if (self->system == ORR_SYSTEM_RIGID && one_in(self, 8))
        put_number(self, "break_torque", fmax(some_strength(self), 1e-300));
}

void put_joint(draft *self)
{
    const uint32_t flat_kinds = self->system == ORR_SYSTEM_PLANAR ? HINGE + 1 : CABLE + 1;
    drafted_tie joint = {.a = some_body(self, ORR_MOTION_DYNAMIC, -1)};
    joint.b = one_in(self, 4) ? -1 : some_body(self, -1, joint.a);
    joint.kind = below(self, self->system == ORR_SYSTEM_RIGID ? KIND_COUNT : flat_kinds);
    put(self, "\"name\": \"j%d\", ", self->joint_count);
    put_body_name(self, "a", joint.a);
    put_body_name(self, "b", joint.b);
    put_flag_at_times(self, "collide", 4);
    put_strength(self);
    open_object(self, kind_names[joint.kind]);
    if (joint.kind <= CABLE)
        put_link(self, &joint);
    else
        put_frames(self, joint.kind);
    put_settings(self, joint.kind);
    close_object(self);
    self->joints[self->joint_count++] = joint;
}

void put_joint_change(draft *self, uint32_t kind)
{
    put_flag_at_times(self, "collide", 4);
    put_strength(self);
    open_object(self, kind_names[kind]);
    if (kind <= CABLE)
        put_length(self, "length", some_size(self));
    put_settings(self, kind);
    close_object(self);
}

// Its knots have to stay in the bounds as it sags, and its links must have a legal length.
static double some_span(draft *self)
{
    return amount(self, self->scale, 4 * self->scale, 4e-3, fmin(self->extent / 30, 1e4));
}

static orr_vec3 some_place_well_inside(draft *self)
{
    const orr_vec3 place = some_place(self);
    const double reach = fmax(fabs(place.x), fmax(fabs(place.y), fabs(place.z)));
    const double shrink = fmin(1, self->extent / 2 / reach);
    return (orr_vec3){place.x * shrink, place.y * shrink, place.z * shrink};
}

static orr_vec3 plus(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static void put_cord(draft *self, double link_length)
{
    static const char *const kinds[] = {"cable", "rod"};
    put_one_of(self, "joint", kinds, COUNT_OF(kinds));
    put_number(self, "mass", amount(self, 0.1, 100, 1e-7, 1e12));
    if (one_in(self, 2)) {
        put_length(self, "radius",
                   amount(self, link_length / 8, link_length, LEAST_SIZE_M, GREATEST_SIZE_M));
        put_material_name(self, "material");
    }
    if (one_in(self, 2))
        put_number(self, "slack", amount(self, 0.01, 0.5, 0, 10));
    if (one_in(self, 3))
        put_number(self, "linear_damping", amount(self, 0.1, 2, 0, 1e6));
}

static void put_rope_end(draft *self, const char *field, orr_vec3 place, int body)
{
    open_object(self, field);
    if (body >= 0) {
        put_body_name(self, "body", body);
    } else {
        put_vector(self, "position", place);
        put(self, "\"pinned\": %s", one_in(self, 3) ? "false" : "true");
    }
    close_object(self);
}

void put_rope(draft *self)
{
    orr_vec3 start = some_place_well_inside(self);
    int body = one_in(self, 2) ? some_body(self, -1, -1) : -1;
    if (body >= 0 && distance(self->bodies[body].position, (orr_vec3){0, 0, 0}) < self->extent / 2)
        start = self->bodies[body].position;
    else
        body = -1;
    const double span = some_span(self);
    const uint32_t links = 2 + below(self, 14);
    put_rope_end(self, "start", start, body);
    put_rope_end(self, "end", plus(start, some_vector(self, span)), -1);
    put(self, "\"links\": %u, ", links);
    put_cord(self, span / links);
}

// Its sides may be parallel, which folds it flat onto a line.
void put_net(draft *self)
{
    static const char *const pinnings[] = {"corners", "edges", "ends", "start", "none"};
    const double span = some_span(self);
    const orr_vec3 first = some_place_well_inside(self);
    const orr_vec3 along = some_vector(self, span);
    const orr_vec3 across = some_vector(self, some_span(self));
    const orr_vec3 corners[4] = {first, plus(first, along), plus(plus(first, along), across),
                                 plus(first, across)};
    const double u = self->units;
    put(self, "\"corners\": [");
    for (int i = 0; i < 4; i++)
        put(self, "%.12g, %.12g, %.12g, ", corners[i].x * u, corners[i].y * u, corners[i].z * u);
    const uint32_t links = 2 + below(self, 3);
    put(self, "], \"links\": [%u, %u], ", links, 2 + below(self, 3));
    put_one_of(self, "pinned", pinnings, COUNT_OF(pinnings));
    put_cord(self, span / links);
}
