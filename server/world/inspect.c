// Asks the engine about bodies, and weighs a new one in a system of its own.
#include "world/inspect.h"

#include "world/definitions.h"
#include "world/extent.h"
#include "world/mirror.h"
#include "world/world_private.h"

const Orrery__V1__Command *world_spell_out(const world *self, const Orrery__V1__Command *command,
                                           wire_arena *arena, wire_error *error)
{
    return world_lift(self->kind, &command->base, arena, error);
}

// In a box, the mean square distance from the centre is a third of a corner's.
static body_bulk bulk_of(const world *self, const orr_body_mass *mass)
{
    if (!(mass->mass > 0))
        return (body_bulk){0, self->units_per_metre};
    const double trace = mass->inertia.m[0][0] + mass->inertia.m[1][1] + mass->inertia.m[2][2];
    const double second_moment =
        self->kind == ORRERY__V1__SYSTEM__SYSTEM_PLANAR ? trace : trace / 2;
    return (body_bulk){mass->mass, sqrt(3 * second_moment / mass->mass)};
}

bool world_inspect_body(world *self, const char *field, const Orrery__V1__Ref *ref,
                        body_facts *facts, wire_error *error)
{
    if (self->mirror)
        return mirror_refuse("a command", error);
    const registry_entry *body = world_find_body(self, field, ref, error);
    if (!body)
        return false;
    orr_body_mass mass = {0};
    orr_body_state state = {0};
    orr_body_get_mass(self->system, world_handle(body), &mass);
    orr_body_get_state(self->system, world_handle(body), &state);
    *facts = (body_facts){.owner = body->owner ? body->owner->user : NULL,
                          .shared = body->shared,
                          .bulk = bulk_of(self, &mass),
                          .position = state.position,
                          .centre_of_mass = mass.centre,
                          .rotation = state.rotation};
    for (const world_link *at = body->joints.next;
         at != &body->joints && facts->joint_count < MOST_JOINTS_COUNTED; at = at->next)
        facts->joint_count++;
    return true;
}

const Orrery__V1__Joint *world_inspect_joint(world *self, const char *field,
                                             const Orrery__V1__Ref *ref, wire_arena *arena,
                                             wire_error *error)
{
    const registry_entry *joint = world_find(self, &self->joints, field, ref, error);
    if (!joint)
        return NULL;
    const Orrery__V1__AddedJoint *added = registry_describe(&self->joints, joint, arena);
    if (!added)
        world_out_of_memory(&self->memory, error);
    return added ? added->joint : NULL;
}

// Entering the room's own system and leaving again would show in its hash.
static bool weigh_apart(world *self, orr_body_def def, body_bulk *bulk, wire_error *error)
{
    def.position = def.velocity = def.angular_velocity = (orr_vec3){0, 0, 0};
    orr_system_def empty = orr_default_system((orr_system_kind)self->kind, self->units_per_metre);
    empty.allocator = world_engine_allocator(&self->memory);
    orr_system *scales = NULL;
    if (orr_system_create(&empty, &scales, NULL) != ORR_OK)
        return world_out_of_memory(&self->memory, error);
    orr_body_id body = {0};
    orr_body_mass mass = {0};
    orr_status status = orr_body_enter(scales, &def, &body);
    if (status == ORR_OK)
        status = orr_body_get_mass(scales, body, &mass);
    *bulk = bulk_of(self, &mass);
    const bool weighed =
        status == ORR_OK || world_refused(self, status, orr_system_error(scales), error);
    orr_system_destroy(scales);
    return weighed;
}

bool world_weigh(world *self, const Orrery__V1__Body *body, body_bulk *bulk, double *reach,
                 wire_error *error)
{
    const size_t shapes_size = world_shapes_size(body);
    orr_shape_def *shapes = world_allocate(&self->memory, shapes_size, error);
    geometry_set *geometries = NULL;
    world_body_def defined;
    bool weighed = shapes && world_store_body(self, body, self->triangles, &geometries, error) &&
                   world_define_shapes(body, geometries, &self->layers, shapes, error) &&
                   world_define_body(body, &self->layers, &defined, error);
    if (weighed) {
        for (size_t i = 0; i < body->n_shapes; i++)
            shapes[i].material = NULL;
        defined.def.shapes = shapes;
        defined.def.shape_count = body->n_shapes;
        weighed = weigh_apart(self, defined.def, bulk, error) || world_blame_points(body, error);
    }
    if (weighed) {
        const world_extent extent = world_extent_of(shapes, body->n_shapes, geometries);
        *reach = world_distance(extent.centre, (orr_vec3){0, 0, 0}) + extent.radius;
    }
    geometry_set_release(geometries, &self->memory);
    world_release(&self->memory, shapes, shapes_size);
    return weighed;
}
