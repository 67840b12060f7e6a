// Adds forces, and describes each with its defaults filled in.
#include "world/definitions.h"
#include "world/ties.h"

static bool is_spring(const orr_force_def *def)
{
    return def->kind == ORR_FORCE_SPRING || def->kind == ORR_FORCE_BUNGEE;
}

// A bungee is the same member of the union.
bool ties_find_pushed_bodies(world *self, const Orrery__V1__Force *force, orr_force_def *def,
                             tied_bodies *bodies, wire_error *error)
{
    if (!is_spring(def)) {
        const bool found = ties_find_end(self, "body", force->body, false, bodies, 0, error);
        def->body = bodies->handles[0];
        return found;
    }
    if (force->body)
        return world_refuse_field("body", "is not for a spring or bungee, which has `a` and `b`",
                                  error);
    if (!ties_find_ends(self, force->spring->a, force->spring->b, bodies, error))
        return world_error_in_choice(&force->base, force->kind_case, error);
    def->a = bodies->handles[0];
    def->b = bodies->handles[1];
    return true;
}

static double spring_length(const orr_force_def *def, const tied_bodies *bodies)
{
    const orr_vec3 offsets[2] = {def->offset_a, bodies->entries[1] ? def->offset_b : def->anchor};
    orr_vec3 ends[2];
    for (size_t i = 0; i < 2; i++)
        ends[i] = world_add_scaled(bodies->states[i].position, 1,
                                   world_rotate(bodies->states[i].rotation, offsets[i]));
    return world_distance(ends[0], ends[1]);
}

static registry_entry *prepare_force(world *self, const Orrery__V1__Force *force,
                                     const orr_force_def *def, tied_bodies *bodies,
                                     wire_error *error)
{
    Orrery__V1__Force complete = *force;
    Orrery__V1__Spring spring;
    if (is_spring(def)) {
        spring = *force->spring;
        spring.a = ties_id_of(bodies, 0);
        spring.b = ties_id_of(bodies, 1);
        if (!spring.has_rest_length)
            SET_FIELD(spring, rest_length, spring_length(def, bodies));
        complete.spring = &spring;
    } else {
        complete.body = ties_id_of(bodies, 0);
    }
    Orrery__V1__AddedForce added = ORRERY__V1__ADDED_FORCE__INIT;
    SET_FIELD(added, id, self->forces.last_id + 1);
    added.force = &complete;
    return registry_prepare(&self->forces, force->name, &added.base, error);
}

bool world_add_force(world *self, const Orrery__V1__Force *force, wire_error *error)
{
    tied_bodies bodies = {0};
    orr_force_def def;
    if (!world_check_new_name(self, &self->forces, force->name, error) ||
        !world_define_force(force, &def, error) ||
        !ties_find_pushed_bodies(self, force, &def, &bodies, error))
        return false;
    if (def.kind == ORR_FORCE_BLAST)
        return world_accepted(self, orr_force_enter(self->system, &def, NULL), error);

    registry_entry *entry = prepare_force(self, force, &def, &bodies, error);
    if (!entry)
        return false;
    orr_force_id handle = {0};
    const orr_status status = orr_force_enter(self->system, &def, &handle);
    return ties_settle(self, &self->forces, entry, &bodies, status, handle.value, error);
}
