// Applies commands. Each makes one call that changes the engine, last, so it is whole or nothing.
#include <math.h>
#include <string.h>

#include "wire/decode.h"
#include "world/definitions.h"
#include "world/mirror.h"
#include "world/rewind.h"

static bool remove_body(world *self, const Orrery__V1__Ref *ref, wire_error *error)
{
    registry_entry *body = world_find_body(self, "body", ref, error);
    if (!body || !world_accepted(self, orr_body_leave(self->system, world_handle(body)), error))
        return false;
    world_note_removal(self, body, ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_COMMAND);
    return true;
}

static bool remove_tie(world *self, registry *ties, const char *field, const Orrery__V1__Ref *ref,
                       wire_error *error)
{
    registry_entry *tie = world_find(self, ties, field, ref, error);
    if (!tie)
        return false;
    const orr_status status = ties == &self->joints
                                  ? orr_joint_leave(self->system, (orr_joint_id){tie->handle})
                                  : orr_force_leave(self->system, (orr_force_id){tie->handle});
    if (!world_accepted(self, status, error))
        return false;
    world_note_tie_removal(self, ties, tie);
    return true;
}

static bool remove_target(world *self, const Orrery__V1__Remove *remove, wire_error *error)
{
    switch (remove->target_case) {
    case ORRERY__V1__REMOVE__TARGET_BODY:
        return remove_body(self, remove->body, error);
    case ORRERY__V1__REMOVE__TARGET_JOINT:
        return remove_tie(self, &self->joints, "joint", remove->joint, error);
    case ORRERY__V1__REMOVE__TARGET_FORCE:
        return remove_tie(self, &self->forces, "force", remove->force, error);
    default:
        return world_missing_choice(&remove->base, error);
    }
}

static orr_vec3 moment_about_centre(world *self, const registry_entry *body, orr_vec3 linear,
                                    orr_vec3 point)
{
    orr_body_mass mass = {0};
    orr_body_get_mass(self->system, world_handle(body), &mass);
    return world_cross(world_difference(point, mass.centre), linear);
}

static double square(orr_vec3 v)
{
    return world_dot(v, v);
}

// The engine was given the point's moment as part of `angular`, and names that.
static void blame_point_for_spin(wire_error *error)
{
    static const char blamed[] = "angular: ";
    if (strncmp(error->message, blamed, strlen(blamed)) != 0)
        return;
    wire_fail(error, error->code, "%s", error->message + strlen(blamed));
    wire_error_in_field(error, "point");
}

static bool strike(world *self, const Orrery__V1__Impulse *impulse, wire_error *error)
{
    orr_vec3 linear = {0, 0, 0};
    orr_vec3 angular = {0, 0, 0};
    orr_vec3 point = {0, 0, 0};
    registry_entry *body = world_find_body(self, "body", impulse->body, error);
    if (!body || !READ_VECTOR(impulse, linear, &linear, error) ||
        !READ_VECTOR(impulse, angular, &angular, error) ||
        !READ_VECTOR(impulse, point, &point, error))
        return false;

    const orr_vec3 moment =
        impulse->n_point ? moment_about_centre(self, body, linear, point) : (orr_vec3){0, 0, 0};
    const orr_vec3 total = world_add_scaled(angular, 1, moment);
    const orr_status status =
        orr_body_apply_central_impulse(self->system, world_handle(body), linear, total);
    if (world_note_change(self, body, status, error))
        return true;
    if (isnan(square(moment)) || square(moment) > square(angular))
        blame_point_for_spin(error);
    return false;
}

static bool set_force(world *self, const Orrery__V1__SetForce *set, wire_error *error)
{
    orr_vec3 force;
    orr_vec3 torque;
    registry_entry *body = world_find_body(self, "body", set->body, error);
    if (!body || !READ_VECTOR(set, force, &force, error) ||
        !READ_VECTOR(set, torque, &torque, error))
        return false;
    const orr_status status =
        orr_body_set_sustained_force(self->system, world_handle(body), set->n_force ? &force : NULL,
                                     set->n_torque ? &torque : NULL);
    return world_note_change(self, body, status, error);
}

static bool set_state(world *self, const Orrery__V1__SetState *set, wire_error *error)
{
    orr_body_state state;
    registry_entry *body = world_find_body(self, "body", set->body, error);
    if (!body || !READ_VECTOR(set, position, &state.position, error) ||
        !READ_ROTATION(set, &state.rotation, error) ||
        !READ_VECTOR(set, velocity, &state.velocity, error) ||
        !READ_VECTOR(set, angular_velocity, &state.angular_velocity, error))
        return false;
    const orr_status status = orr_body_set_state(
        self->system, world_handle(body), set->n_position ? &state.position : NULL,
        set->n_rotation ? &state.rotation : NULL, set->n_velocity ? &state.velocity : NULL,
        set->n_angular_velocity ? &state.angular_velocity : NULL);
    return world_note_change(self, body, status, error);
}

static bool act(world *self, const Orrery__V1__Command *command, const geometry_set *stripped,
                wire_error *error)
{
    switch (command->action_case) {
    case ORRERY__V1__COMMAND__ACTION_SPAWN:
        return world_add_body(self, command->spawn, stripped, error);
    case ORRERY__V1__COMMAND__ACTION_REMOVE:
        return remove_target(self, command->remove, error);
    case ORRERY__V1__COMMAND__ACTION_IMPULSE:
        return strike(self, command->impulse, error);
    case ORRERY__V1__COMMAND__ACTION_SET_FORCE:
        return set_force(self, command->set_force, error);
    case ORRERY__V1__COMMAND__ACTION_SET_STATE:
        return set_state(self, command->set_state, error);
    case ORRERY__V1__COMMAND__ACTION_SET_SHAPE:
        return world_set_shape(self, command->set_shape, stripped, error);
    case ORRERY__V1__COMMAND__ACTION_SET_MATERIAL:
        return world_set_material(self, command->set_material, error);
    case ORRERY__V1__COMMAND__ACTION_SET_IMPACTS:
        return world_set_impacts(self, command->set_impacts, error);
    case ORRERY__V1__COMMAND__ACTION_ADD_JOINT:
        return world_add_joint(self, command->add_joint, error);
    case ORRERY__V1__COMMAND__ACTION_ADD_FORCE:
        return world_add_force(self, command->add_force, error);
    case ORRERY__V1__COMMAND__ACTION_ADD_ROPE:
        return world_add_rope(self, command->add_rope, error);
    case ORRERY__V1__COMMAND__ACTION_ADD_NET:
        return world_add_net(self, command->add_net, error);
    case ORRERY__V1__COMMAND__ACTION_SET_JOINT:
        return world_set_joint(self, command->set_joint, error);
    case ORRERY__V1__COMMAND__ACTION_SET_BODY:
        return world_set_body(self, command->set_body, error);
    case ORRERY__V1__COMMAND__ACTION_MOVE_TO:
        return world_move_to(self, command->move_to, error);
    case ORRERY__V1__COMMAND__ACTION_STEER:
        return world_steer(self, command->steer, error);
    case ORRERY__V1__COMMAND__ACTION_SET_GAME_STATE:
        return world_game_set(&self->game, &self->memory, command->set_game_state,
                              world_next_revision(self), error);
    default:
        return world_missing_choice(&command->base, error);
    }
}

bool world_run_command(world *self, const Orrery__V1__Command *command,
                       const geometry_set *stripped, wire_error *error)
{
    self->place.action = world_choice_name(&command->base, command->action_case);
    if (!act(self, command, stripped, error))
        return world_error_in_choice(&command->base, command->action_case, error);
    self->revision++;
    if (self->rewind)
        rewind_note_command(self);
    return true;
}

static bool lift_and_run(world *self, const Orrery__V1__Command *command, wire_error *error)
{
    wire_arena arena = {.limit_bytes = self->memory.limit_bytes};
    const Orrery__V1__Command *lifted = world_lift(self->kind, &command->base, &arena, error);
    const bool applied = lifted && world_run_command(self, lifted, NULL, error);
    wire_arena_release(&arena);
    return applied;
}

bool world_apply(world *self, const Orrery__V1__Command *command, uint32_t *id, wire_error *error)
{
    *id = 0;
    world_warnings_release(&self->warnings);
    self->place = (world_place){0};
    if (self->mirror)
        return mirror_refuse("a command", error);
    if (command->has_tick) {
        wire_fail(error, WIRE_CODE(UNSUPPORTED), "is for a scene's timeline; leave it out");
        return wire_error_in_field(error, "tick");
    }
    const registry *const kinds[] = {&self->bodies, &self->joints, &self->forces};
    const uint32_t last_ids[] = {self->bodies.last_id, self->joints.last_id, self->forces.last_id};
    if (!wire_refuse_unknown_fields(&command->base, error) || !lift_and_run(self, command, error))
        return false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && *id == 0; i++)
        if (kinds[i]->last_id != last_ids[i])
            *id = last_ids[i] + 1;
    if (self->observer)
        self->observer(self->observer_user, command);
    return true;
}

void world_set_observer(world *self, world_observer *observer, void *user)
{
    self->observer = observer;
    self->observer_user = user;
}
