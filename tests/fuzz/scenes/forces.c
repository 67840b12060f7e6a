// Writes random forces.
#include "fuzz/scenes/draft.h"

enum {
    GRAVITY,
    DRAG,
    WIND,
    BUOYANCY,
    BLAST,
    SPRING,
    BUNGEE,
    KIND_COUNT
};

static const double greatest_coefficient = 1e30;
static const double greatest_length_m = 1e7 * INSIDE;

static double some_reach(draft *self)
{
    return amount(self, self->scale, 5 * self->scale, 1e-9, greatest_length_m);
}

static void put_region(draft *self)
{
    open_object(self, "region");
    put_vector(self, "position", some_place(self));
    if (one_in(self, 2)) {
        open_object(self, self->system == ORR_SYSTEM_PLANAR ? "circle" : "sphere");
        put_length(self, "radius", some_reach(self));
    } else {
        put_rotation(self, "rotation");
        put(self, "\"box\": {\"half_extents\": [");
        for (int axis = 0; axis < 3; axis++)
            put(self, "%.6g, ", some_reach(self) * self->units);
        put(self, "]");
    }
    put(self, "}}, ");
}

static void put_spring(draft *self, const drafted_tie *ends)
{
    const double scale = self->scale;
    put_body_name(self, "a", ends->a);
    put_body_name(self, "b", ends->b);
    if (ends->b < 0)
        put_vector(self, "anchor", some_place(self));
    for (int end = 0; end < (ends->b < 0 ? 1 : 2); end++)
        if (one_in(self, 2))
            put_vector(self, end ? "offset_b" : "offset_a",
                       some_vector(self, amount(self, scale / 10, scale, 0, 1e4 * INSIDE)));
    put_number(self, "stiffness", amount(self, 10, 1e7, 0, greatest_coefficient));
    if (one_in(self, 2))
        put_number(self, "damping", amount(self, 1, 1e4, 0, greatest_coefficient));
    if (one_in(self, 2))
        put_length(self, "rest_length", amount(self, scale / 10, 3 * scale, 0, greatest_length_m));
}

static void put_drag(draft *self)
{
    const uint32_t terms = 1 + below(self, 3);
    if (terms & 1)
        put_number(self, "linear", amount(self, 0.1, 100, 1e-45, greatest_coefficient));
    if (terms & 2)
        put_number(self, "quadratic", amount(self, 0.01, 10, 1e-45, greatest_coefficient));
}

static void put_buoyancy(draft *self)
{
    const double u = self->units;
    put_length(self, "level", goes_to_extremes(self) ? greatest_length_m : some_place(self).y);
    put_number(self, "density", amount(self, 500, 2000, 1e-9, 1e9 * INSIDE) / (u * u * u));
    put_number(self, "drag", amount(self, 0.5, 10, 0, greatest_coefficient));
    if (one_in(self, 2))
        put_vector(self, "velocity", some_vector(self, some_speed(self)));
}

static void put_blast(draft *self)
{
    static const char *const falloffs[] = {"none", "linear", "quadratic"};
    put_vector(self, "centre", some_place(self));
    put_length(self, "radius", some_reach(self));
    put_number(
        self, "impulse",
        either_sign(self, amount(self, self->units, 1e4 * self->units, 0, greatest_coefficient)));
    put_one_of(self, "falloff", falloffs, COUNT_OF(falloffs));
}

void put_force(draft *self)
{
    static const char *const kind_names[KIND_COUNT] = {"gravity", "drag",   "wind",  "buoyancy",
                                                       "blast",   "spring", "bungee"};
    drafted_tie force = {-1, -1, below(self, KIND_COUNT), false};
    if (force.kind >= SPRING || one_in(self, 3))
        force.a = some_body(self, ORR_MOTION_DYNAMIC, -1);
    if (force.kind < SPRING)
        put_body_name(self, "body", force.a);
    else if (!one_in(self, 3))
        force.b = some_body(self, -1, force.a);
    if (force.kind != BLAST) {
        put(self, "\"name\": \"f%d\", ", self->force_count);
        self->forces[self->force_count++] = force;
    }
    if (one_in(self, 4))
        put_region(self);

    open_object(self, kind_names[force.kind]);
    if (force.kind == GRAVITY)
        put_vector(self, "acceleration", some_vector(self, amount(self, 1, 30, 0, 1e5 * INSIDE)));
    if (force.kind == WIND)
        put_vector(self, "velocity", some_vector(self, some_speed(self)));
    if (force.kind == WIND || force.kind == DRAG)
        put_drag(self);
    if (force.kind == BUOYANCY)
        put_buoyancy(self);
    if (force.kind == BLAST)
        put_blast(self);
    if (force.kind >= SPRING)
        put_spring(self, &force);
    close_object(self);
}
