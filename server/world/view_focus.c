// Reads a client's `Interest`.
#include "wire/decode.h"
#include "world/definitions.h"
#include "world/view.h"
#include "world/world_private.h"

static bool read_point(const world *self, const Orrery__V1__Interest *wanted, world_focus *focus,
                       wire_error *error)
{
    wire_arena arena = {.limit_bytes = self->memory.limit_bytes};
    const Orrery__V1__Interest *lifted = world_lift(self->kind, &wanted->base, &arena, error);
    const bool read = lifted && READ_VECTOR(lifted, point, &focus->point, error);
    wire_arena_release(&arena);
    focus->has_point = wanted->n_point > 0;
    return read && (isfinite(world_dot(focus->point, focus->point)) ||
                    world_refuse_field("point", "is too far away, or not a number", error));
}

static bool read_body(const Orrery__V1__Ref *body, world_focus *focus, wire_error *error)
{
    if (focus->has_point)
        return world_refuse_field("body", "cannot be given together with `point`", error);
    if (body->key_case == ORRERY__V1__REF__KEY_NAME)
        focus->body_name = body->name;
    else if (body->key_case == ORRERY__V1__REF__KEY_ID && body->id > 0)
        focus->body_id = body->id;
    else
        return world_refuse_field("body", "must be a name, or an id from 1 up", error);
    return world_check_name(focus->body_name, error) || wire_error_in_field(error, "body");
}

bool world_read_focus(const world *self, const Orrery__V1__Interest *wanted, world_focus *focus,
                      wire_error *error)
{
    *focus = (world_focus){.radius = INFINITY};
    if (!wanted)
        return true;
    if (!wire_refuse_unknown_fields(&wanted->base, error) ||
        !read_point(self, wanted, focus, error) ||
        (wanted->body && !read_body(wanted->body, focus, error)))
        return false;
    if (!wanted->has_radius)
        return true;
    focus->radius = wanted->radius;
    if (wanted->radius > 0 && isfinite(wanted->radius))
        return true;
    wire_fail(error, WIRE_CODE(INVALID), "must be above 0, got %g", wanted->radius);
    return wire_error_in_field(error, "radius");
}
