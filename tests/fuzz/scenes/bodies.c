// Writes random bodies and materials.
#include <math.h>

#include "fuzz/scenes/draft.h"

void put_material_name(draft *self, const char *field)
{
    static const char *const names[] = {"default", "rubber", "concrete", "ice", "velcro"};
    put_one_of(self, field, names, COUNT_OF(names));
}

void put_surface(draft *self)
{
    if (one_in(self, 3))
        put_number(self, "friction", one_in(self, 4) ? 0 : amount(self, 0.05, 1.5, 0, 100));
    if (one_in(self, 8))
        put_number(self, "static_friction", amount(self, 0.05, 1.5, 0, 100));
    if (one_in(self, 3))
        put_number(self, "restitution", one_in(self, 3) ? 1 : amount(self, 0.1, 1, 0, 1));
    if (one_in(self, 8))
        put_number(self, "rolling_friction", amount(self, 0.001, 0.3, 0, 100));
    if (one_in(self, 8))
        put_number(self, "spinning_friction", amount(self, 0.001, 0.3, 0, 100));
}

void put_material(draft *self)
{
    static const char *const ways[] = {"average", "minimum", "maximum", "multiply",
                                       "no_preference"};
    put_material_name(self, "name");
    put_surface(self);
    if (one_in(self, 3)) {
        put_material_name(self, "with");
    } else {
        put_one_of(self, "friction_combine", ways, COUNT_OF(ways));
        put_one_of(self, "restitution_combine", ways, COUNT_OF(ways));
    }
}

void put_filter(draft *self)
{
    static const char *const lists[] = {"", "\"red\"", "\"default\"", "\"red\", \"blue\""};
    put(self, "\"filter\": {\"layers\": [%s], ", lists[below(self, COUNT_OF(lists))]);
    put(self, "\"ignores\": [%s]}, ", lists[below(self, COUNT_OF(lists))]);
}

void put_locks(draft *self)
{
    static const char *const axes[] = {"", "z", "x", "y", "xy", "xz", "yz", "xyz"};
    static const char *const out_of_plane[] = {"", "x", "y", "xy"};
    const bool is_planar = self->system == ORR_SYSTEM_PLANAR;
    open_object(self, "locks");
    if (self->system != ORR_SYSTEM_PARTICLES)
        put_one_of(self, "linear", axes, is_planar ? 2 : COUNT_OF(axes));
    put_one_of(self, "angular", is_planar ? out_of_plane : axes,
               is_planar ? COUNT_OF(out_of_plane) : COUNT_OF(axes));
    close_object(self);
}

static double some_offset(draft *self)
{
    return amount(self, 0.1 * self->scale, self->scale, 0, GREATEST_SIZE_M);
}

// Returns its least size. Any shape but the first may be a sensor.
static double put_shape(draft *self, const drafted_body *body, uint32_t index, double density)
{
    const bool is_dynamic = body->motion == ORR_MOTION_DYNAMIC;
    put(self, "{\"name\": \"s%u\", ", index);
    double size = 0;
    if (body->is_character && index == 0) {
        size = some_size(self);
        open_object(self, "capsule");
        put_length(self, "radius", size);
        put_length(self, "half_height", one_in(self, 8) ? 0 : some_size(self));
        close_object(self);
    } else {
        size = put_geometry(self, body->motion);
    }
    if (!(is_dynamic && self->system == ORR_SYSTEM_PARTICLES) && (index > 0 || one_in(self, 6))) {
        put_vector(self, "position", some_vector(self, some_offset(self)));
        put_rotation(self, "rotation");
    }
    if ((index > 0 || !is_dynamic) && (body->is_character || one_in(self, 6)))
        put(self, "\"sensor\": true, ");
    if (body->has_given_mass && one_in(self, 4))
        density = amount(self, 100, 1e4, 0, 1e15);
    if (density != 1000)
        put_number(self, "density", density / (self->units * self->units * self->units));
    if (one_in(self, 4))
        put_material_name(self, "material");
    if (one_in(self, 16))
        put_filter(self);
    put_surface(self);
    close_object(self);
    return size;
}

static void put_character(draft *self)
{
    open_object(self, "character");
    if (one_in(self, 2)) {
        put_length(self, "max_speed", some_speed(self));
        put_length(self, "jump_speed", some_speed(self));
        put_length(self, "acceleration", amount(self, 5, 100, 0, 1e6 * INSIDE));
        put_length(self, "air_acceleration", amount(self, 1, 20, 0, 1e6 * INSIDE));
        put_length(self, "step_height", amount(self, 0.1, 0.6, 0, 1e3 * INSIDE));
        put_number(self, "max_slope", amount(self, 0.3, 1.2, 0, 1.5));
        put_number(self, "push_force", amount(self, 100, 1e4, 0, 1e30));
    }
    close_object(self);
}

static void put_own_inertia(draft *self, drafted_body *body)
{
    const double usual = body->least_mass * self->scale * self->scale;
    body->least_moment = INFINITY;
    put(self, "\"inertia\": [");
    for (int axis = 0; axis < 3; axis++) {
        const double moment = amount(self, usual / 30, usual, 1e-18 / INSIDE, 1e22 * INSIDE);
        body->least_moment = fmin(body->least_moment, moment);
        put(self, "%.6g, ", moment * self->units * self->units);
    }
    put(self, "], ");
}

static uint32_t some_shape_count(draft *self, const drafted_body *body)
{
    const bool is_dynamic = body->motion == ORR_MOTION_DYNAMIC;
    const bool needs_one = body->is_character || (is_dynamic && self->system == ORR_SYSTEM_PLANAR);
    if (!needs_one && one_in(self, 12))
        return 0;
    if (is_dynamic && self->system == ORR_SYSTEM_PARTICLES)
        return 1;
    return one_in(self, 4) ? 2 + below(self, 3) : 1;
}

static void put_shapes_and_mass(draft *self, drafted_body *body)
{
    const bool is_dynamic = body->motion == ORR_MOTION_DYNAMIC;
    body->shape_count = some_shape_count(self, body);
    // Shapes at the extremes could weigh more or less than a body may.
    const uint32_t odds = self->extreme_odds;
    body->has_given_mass =
        is_dynamic && (body->shape_count == 0 || self->scale != 1 || one_in(self, 2));
    self->extreme_odds = is_dynamic && !body->has_given_mass ? 0 : odds;
    const double density = one_in(self, 2) ? 1000 : amount(self, 100, 1e4, 100, 1e4);
    double first = 0.5;
    double least = 0.5;
    put(self, "\"shapes\": [");
    for (uint32_t i = 0; i < body->shape_count; i++) {
        const double size = put_shape(self, body, i, density);
        first = i == 0 ? size : first;
        least = fmin(least, size);
    }
    put(self, "], ");
    self->extreme_odds = odds;

    body->least_mass = density * first * first * fmin(first, 1);
    if (body->has_given_mass) {
        body->least_mass = some_mass(self);
        put_number(self, "mass", body->least_mass);
    }
    body->least_moment = 0.2 * body->least_mass * least * least;
    if (is_dynamic && self->system != ORR_SYSTEM_PARTICLES) {
        if (one_in(self, 10))
            put_vector(self, "centre_of_mass", some_vector(self, some_offset(self)));
        if (one_in(self, 10))
            put_own_inertia(self, body);
    }
}

static void put_options(draft *self)
{
    if (one_in(self, 6))
        put_number(self, "linear_damping", amount(self, 0.01, 5, 0, 1e6));
    if (one_in(self, 6))
        put_number(self, "angular_damping", amount(self, 0.01, 5, 0, 1e6));
    if (one_in(self, 8))
        put_number(self, "gravity_scale", either_sign(self, amount(self, 0.1, 3, 0, 1000)));
    if (one_in(self, 8))
        put_locks(self);
    put_flag_at_times(self, "never_sleep", 12);
}

void put_body(draft *self)
{
    // The first is dynamic, so that joints and springs have something to hold.
    drafted_body body = {.motion = ORR_MOTION_DYNAMIC};
    if (some_body(self, ORR_MOTION_DYNAMIC, -1) >= 0 && one_in(self, 4))
        body.motion = one_in(self, 2) ? ORR_MOTION_STATIC : ORR_MOTION_KINEMATIC;
    const bool is_dynamic = body.motion == ORR_MOTION_DYNAMIC;
    body.is_character = is_dynamic && self->system == ORR_SYSTEM_RIGID && one_in(self, 8);
    body.position = some_place(self);

    put_body_name(self, "name", self->body_count);
    if (!is_dynamic)
        put(self, "\"motion\": \"%s\", ",
            body.motion == ORR_MOTION_STATIC ? "static" : "kinematic");
    put_vector(self, "position", body.position);
    if (one_in(self, 2))
        put_rotation(self, "rotation");
    if (body.motion != ORR_MOTION_STATIC && one_in(self, 2))
        put_vector(self, "velocity", some_vector(self, some_speed(self)));
    const bool can_spin =
        is_dynamic ? self->system != ORR_SYSTEM_PARTICLES : body.motion == ORR_MOTION_KINEMATIC;
    if (can_spin && one_in(self, 2))
        put_axial(self, "angular_velocity", some_spin(self));
    put_shapes_and_mass(self, &body);
    if (is_dynamic)
        put_options(self);
    if (body.is_character)
        put_character(self);
    if (one_in(self, 8))
        put_filter(self);
    put_flag_at_times(self, "contact_events", 3);
    self->bodies[self->body_count++] = body;
}

void put_ground(draft *self)
{
    orr_vec3 position = self->middle;
    position.y = fmax(position.y - self->scale, -self->extent * INSIDE);
    put_body_name(self, "name", self->body_count);
    put_vector(self, "position", position);
    put(self, "\"motion\": \"static\", \"shapes\": [{\"name\": \"s0\", \"plane\": {}, ");
    put_surface(self);
    put(self, "}], ");
    self->bodies[self->body_count++] =
        (drafted_body){.motion = ORR_MOTION_STATIC, .position = position, .shape_count = 1};
}
