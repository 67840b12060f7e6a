// Checking a joint's definition, and filling in its defaults.
#include "core/joint_check.h"

#include <stdio.h>

static const double least_length_m = 1e-4;
static const double greatest_length_m = 1e5;
// Of a limit, a target or a speed: far beyond any use, and safe to compute with in float.
static const double greatest_position = 1e12;

static const char *const kind_names[] = {
    [ORR_JOINT_BALL] = "ball",       [ORR_JOINT_ROD] = "rod",       [ORR_JOINT_CABLE] = "cable",
    [ORR_JOINT_HINGE] = "hinge",     [ORR_JOINT_SLIDER] = "slider", [ORR_JOINT_FIXED] = "fixed",
    [ORR_JOINT_SIX_DOF] = "six_dof",
};

static const char *const freedom_names[ORR_FREEDOM_COUNT] = {"x",       "y",       "z",
                                                             "about_x", "about_y", "about_z"};

// The path of a field, such as six_dof.about_x.limit.min.
typedef struct field_name {
    char text[48];
} field_name;

static field_name field_of(const char *parent, const char *name)
{
    field_name field;
    const int length = snprintf(field.text, sizeof field.text, "%s.%s", parent, name);
    return length > 0 ? field : (field_name){{0}};
}

static bool is_rigid(const orr_system *system)
{
    return !system->ops->has_point_masses && !system->ops->is_planar;
}

bool system_has_joint_kind(const orr_system *system, uint32_t kind)
{
    if (kind == ORR_JOINT_BALL || kind == ORR_JOINT_HINGE) {
        return !system->ops->has_point_masses;
    }
    return kind == ORR_JOINT_ROD || kind == ORR_JOINT_CABLE ||
           (kind >= ORR_JOINT_SLIDER && kind <= ORR_JOINT_SIX_DOF && is_rigid(system));
}

static void check_rigid_only(checker *check, const orr_system *system, const char *field,
                             bool is_used)
{
    if (is_used && !is_rigid(system)) {
        refuse(check, ORR_INVALID, field, "needs a rigid system");
    }
}

static void check_amount(checker *check, const char *field, double value)
{
    check_finite(check, field, value);
    if (value < 0) {
        refuse(check, ORR_INVALID, field, "must be 0 or more, got %g", value);
    }
}

static void check_position(checker *check, const char *parent, const char *name, double value)
{
    check_range(check, field_of(parent, name).text, value, -greatest_position, greatest_position);
}

// Its ends, if it has them, lie from `least` to `most`.
static void check_limit(checker *check, const orr_system *system, const char *field,
                        const orr_limit *limit, double least, double most)
{
    if (limit->min != -ORR_UNLIMITED) {
        check_range(check, field_of(field, "min").text, limit->min, least, most);
    }
    if (limit->max != ORR_UNLIMITED) {
        check_range(check, field_of(field, "max").text, limit->max, least, most);
    }
    if (limit->min > limit->max) {
        refuse(check, ORR_INVALID, field_of(field, "min").text, "is %g, which is above max, %g",
               limit->min, limit->max);
    }
    check_amount(check, field_of(field, "stiffness").text, limit->stiffness);
    check_amount(check, field_of(field, "damping").text, limit->damping);
    check_rigid_only(check, system, field, limit_is_set(limit));
}

static void check_freedom(checker *check, const orr_system *system, const char *field,
                          const orr_freedom *freedom)
{
    const orr_joint_spring *spring = &freedom->spring;
    const field_name motor_field = field_of(field, "motor");
    const field_name spring_field = field_of(field, "spring");
    check_limit(check, system, field_of(field, "limit").text, &freedom->limit, -greatest_position,
                greatest_position);
    check_position(check, motor_field.text, "speed", freedom->motor.speed);
    check_amount(check, field_of(motor_field.text, "max_force").text, freedom->motor.max_force);
    check_rigid_only(check, system, motor_field.text, freedom->motor.max_force > 0);
    check_amount(check, field_of(spring_field.text, "stiffness").text, spring->stiffness);
    check_amount(check, field_of(spring_field.text, "damping").text, spring->damping);
    check_position(check, spring_field.text, "target", spring->target);
    check_position(check, spring_field.text, "speed", spring->speed);
    check_amount(check, field_of(spring_field.text, "max_force").text, spring->max_force);
    check_rigid_only(check, system, spring_field.text,
                     spring->stiffness > 0 || spring->damping > 0);
}

static void check_link_settings(checker *check, const orr_system *system, orr_joint_def *def)
{
    const double u = system->settings.units_per_metre;
    const bool is_rod = def->kind == ORR_JOINT_ROD;
    const char *length = is_rod ? "rod.length" : "cable.length";
    if (def->length == ORR_AUTO) {
        def->length = d3_length(d3_sub(def->anchor, def->anchor_a));
        if (def->length < least_length_m * u) {
            refuse(check, ORR_INVALID, length, "is needed, since the two ends are at one place");
        }
    }
    check_positive(check, length, def->length, least_length_m * u, greatest_length_m * u);
    if (!is_rod) {
        check_range(check, "cable.restitution", def->restitution, 0, 1);
    } else if (def->restitution != 0) {
        refuse(check, ORR_INVALID, "rod.restitution", "only a cable bounces");
    }
}

static void check_ball_settings(checker *check, const orr_system *system, const orr_joint_def *def)
{
    // The schema gives a ball's cone as one number.
    if (def->cone.max != ORR_UNLIMITED) {
        check_range(check, "ball.cone", def->cone.max, 0, PI);
    }
    check_limit(check, system, "ball.cone", &def->cone, 0, PI);
    check_limit(check, system, "ball.twist", &def->twist, -PI, PI);
    check_amount(check, "ball.friction", def->friction);
    check_rigid_only(check, system, "ball.friction", def->friction > 0);
}

static void check_strength(checker *check, const orr_system *system, const char *field,
                           double value)
{
    check_positive(check, field, value, 0, ORR_UNLIMITED);
    check_rigid_only(check, system, field, value != ORR_UNLIMITED);
}

void check_joint_settings(checker *check, const orr_system *system, orr_joint_def *def)
{
    check_strength(check, system, "break_force", def->break_force);
    check_strength(check, system, "break_torque", def->break_torque);
    if (joint_is_link(def->kind)) {
        check_link_settings(check, system, def);
    } else if (def->kind == ORR_JOINT_BALL) {
        check_ball_settings(check, system, def);
    } else if (def->kind == ORR_JOINT_HINGE || def->kind == ORR_JOINT_SLIDER) {
        check_freedom(check, system, kind_names[def->kind], &def->freedom);
    } else if (def->kind == ORR_JOINT_SIX_DOF) {
        for (int i = 0; i < ORR_FREEDOM_COUNT; i++) {
            check_freedom(check, system, field_of("six_dof", freedom_names[i]).text,
                          &def->freedoms[i]);
        }
        check_limit(check, system, "six_dof.distance", &def->distance, 0, greatest_position);
        check_limit(check, system, "six_dof.cone", &def->cone, 0, greatest_position);
    }
}

// Fills in where a rod or cable holds the body `name`.
static void check_end(checker *check, const orr_system *system, const char *field, char name,
                      uint32_t body, orr_vec3 *point)
{
    if (point->x != ORR_AUTO) {
        check_within_bounds(check, system, field, *point);
        if (system->ops->has_point_masses && name == 'a') {
            refuse(check, ORR_INVALID, field,
                   "needs a rigid or planar system; here a is tied at its centre");
        } else if (system->ops->has_point_masses && body_is_dynamic(system, body)) {
            refuse(check, ORR_INVALID, field,
                   "is a point of b, but b is a particle, which is tied at its centre");
        }
    } else if (body == WORLD_BODY) {
        refuse(check, ORR_INVALID, field, "is needed when there is no b");
    } else {
        *point = system->ops->get_inertia(system, body).centre;
    }
}

static void check_anchors(checker *check, const orr_system *system, const joint_record *record,
                          orr_joint_def *def)
{
    const field_name anchor = field_of(kind_names[def->kind], "anchor");
    const field_name anchor_a = field_of(kind_names[def->kind], "anchor_a");
    if (joint_is_link(def->kind)) {
        check_end(check, system, anchor_a.text, 'a', record->bodies[0], &def->anchor_a);
        check_end(check, system, anchor.text, 'b', record->bodies[1], &def->anchor);
        return;
    }
    if (def->anchor.x != ORR_AUTO) {
        check_within_bounds(check, system, anchor.text, def->anchor);
    } else if (def->kind == ORR_JOINT_BALL || def->kind == ORR_JOINT_HINGE) {
        refuse(check, ORR_INVALID, anchor.text, "is needed");
    } else {
        def->anchor = system->ops->get_inertia(system, record->bodies[0]).centre;
        if (def->kind == ORR_JOINT_FIXED && record->bodies[1] != WORLD_BODY) {
            const orr_vec3 other = system->ops->get_inertia(system, record->bodies[1]).centre;
            def->anchor = d3_scale(d3_add(def->anchor, other), 0.5);
        }
    }
    if (def->kind == ORR_JOINT_SIX_DOF && def->anchor_a.x != ORR_AUTO) {
        check_within_bounds(check, system, anchor_a.text, def->anchor_a);
    } else {
        def->anchor_a = def->anchor;
    }
}

static void check_axis(checker *check, const orr_system *system, orr_joint_def *def)
{
    const field_name field = field_of(kind_names[def->kind], "axis");
    if (def->axis.x == ORR_AUTO) {
        if (def->kind != ORR_JOINT_BALL && !system->ops->is_planar) {
            refuse(check, ORR_INVALID, field.text, "is needed");
        }
        return;
    }
    check_vector(check, field.text, def->axis);
    if (def->kind == ORR_JOINT_HINGE) {
        check_turn_in_plane(check, system, field.text, def->axis);
    }
    const double largest = d3_greatest(d3_abs(def->axis));
    if (largest == 0) {
        refuse(check, ORR_INVALID, field.text, "is all zeros, which is no direction");
    } else if (check->status == ORR_OK) {
        def->axis = d3_normalise(
            (orr_vec3){def->axis.x / largest, def->axis.y / largest, def->axis.z / largest});
    }
}

static void check_axes(checker *check, const orr_system *system, orr_joint_def *def)
{
    if (def->kind == ORR_JOINT_SIX_DOF) {
        def->rotation_a = def->rotation_a.x == ORR_AUTO ? def->rotation : def->rotation_a;
        check_rotation(check, "six_dof.rotation", &def->rotation);
        check_rotation(check, "six_dof.rotation_a", &def->rotation_a);
    } else if (!joint_is_link(def->kind) && def->kind != ORR_JOINT_FIXED) {
        check_axis(check, system, def);
    }
}

static void check_joint_kind(checker *check, const orr_system *system, orr_joint_kind kind)
{
    if (system_has_joint_kind(system, kind)) {
        return;
    }
    if (kind < ORR_JOINT_BALL || kind > ORR_JOINT_SIX_DOF) {
        refuse(check, ORR_INVALID, "kind", "no such kind of joint: %d", (int)kind);
    } else if (system->ops->is_planar) {
        refuse(check, ORR_INVALID, kind_names[kind],
               "needs a rigid system; a planar one has hinges, rods and cables");
    } else {
        refuse(check, ORR_INVALID, kind_names[kind],
               "needs a rigid%s system; join particles by rod or cable",
               kind <= ORR_JOINT_HINGE ? " or planar" : "");
    }
}

joint_record check_joint_def(checker *check, const orr_system *system, orr_joint_def *def)
{
    check_joint_kind(check, system, def->kind);
    const uint32_t a = check_body(check, system, "a", def->a);
    const uint32_t b = def->b.value ? check_body(check, system, "b", def->b) : WORLD_BODY;
    if (a == b) {
        refuse(check, ORR_INVALID, "b", "is the same body as a");
    } else if (!body_is_dynamic(system, a) && !body_is_dynamic(system, b)) {
        refuse(check, ORR_INVALID, "a", "a joint needs at least one dynamic body");
    }
    const joint_record record = {def->kind, {a, b}, {0, 0}, def->collide};
    if (check->status == ORR_OK) {
        check_anchors(check, system, &record, def);
        check_axes(check, system, def);
        check_joint_settings(check, system, def);
    }
    return record;
}
