// A joint's force has no limit, so a player's may only hold bodies as they already stand.
#include "room/access_limits.h"

#define KIND(name) ORRERY__V1__JOINT__KIND_##name

static const Orrery__V1__Motor *motor_of(const Orrery__V1__Joint *joint)
{
    if (joint->kind_case == KIND(HINGE))
        return joint->hinge->motor;
    return joint->kind_case == KIND(SLIDER) ? joint->slider->motor : NULL;
}

/// One that the joint already has keeps its strength, if this leaves that out.
static bool check_motor(const trial *self, const Orrery__V1__Joint *joint,
                        const Orrery__V1__Motor *motor, const body_facts *driven)
{
    const double arm = joint->kind_case == KIND(HINGE) ? driven->bulk.arm : 1;
    const bool checked = ALLOW_ONLY(self, motor, "speed", "max_force") &&
                         (motor->has_max_force || motor_of(joint) ||
                          access_forbid_field(self, "max_force", "a player's motor needs one")) &&
                         access_check_amount(self, "max_force", "a strength", motor->max_force,
                                             self->terms->max_force * arm, "max_force") &&
                         access_check_amount(self, "speed", "a speed", fabs(motor->speed) * arm,
                                             self->terms->max_speed, "max_speed");
    return checked || wire_error_in_field(self->error, "motor");
}

// A far one would be a lever.
static bool check_anchor(const trial *self, const double *anchor, size_t count, const body_facts *a)
{
    return count == 0 ||
           access_check_amount(self, "anchor", "a reach",
                               world_distance(access_vector(anchor, count), a->position),
                               self->terms->max_spawn_radius, "max_spawn_radius");
}

static bool check_kind(const trial *self, const Orrery__V1__Joint *joint, const body_facts *a)
{
    switch (joint->kind_case) {
    case KIND(BALL):
        return ALLOW_ONLY(self, joint->ball, "anchor") &&
               check_anchor(self, joint->ball->anchor, joint->ball->n_anchor, a);
    case KIND(HINGE):
        return ALLOW_ONLY(self, joint->hinge, "anchor", "axis") &&
               check_anchor(self, joint->hinge->anchor, joint->hinge->n_anchor, a);
    case KIND(SLIDER):
        return ALLOW_ONLY(self, joint->slider, "axis");
    case KIND(ROD):
        return ALLOW_ONLY(self, joint->rod, NULL);
    case KIND(CABLE):
        return ALLOW_ONLY(self, joint->cable, "restitution");
    case KIND(FIXED):
        return ALLOW_ONLY(self, joint->fixed, NULL);
    default:
        return forbid(self->error,
                      "a player's joint must be a ball, hinge, slider, rod, cable or fixed one");
    }
}

bool access_check_add_joint(const trial *self, const Orrery__V1__Joint *joint)
{
    if (!joint->b)
        return access_forbid_field(self, "b", "a player may not tie a body to the world");
    body_facts a;
    body_facts b;
    if (!access_check_body(self, "a", joint->a, RIGHT_TO_CHANGE, &a) ||
        !access_check_body(self, "b", joint->b, RIGHT_TO_PUSH, &b))
        return false;
    if (a.joint_count >= MOST_JOINTS_COUNTED) {
        wire_fail(self->error, WIRE_CODE(LIMIT), "has a player's limit of %d joints already",
                  MOST_JOINTS_COUNTED);
        return wire_error_in_field(self->error, "a");
    }
    return ALLOW_ONLY(self, joint, "name", "a", "b", "collide", "break_force", "break_torque",
                      "ball", "hinge", "slider", "rod", "cable", "fixed") &&
           (check_kind(self, joint, &a) ||
            world_error_in_choice(&joint->base, joint->kind_case, self->error));
}

typedef struct tied {
    const Orrery__V1__Joint *joint;
    /// `b` is all zeros for the world.
    body_facts a, b;
} tied;

static bool find_tied(const trial *self, const Orrery__V1__Ref *ref, tied *found)
{
    const Orrery__V1__Joint *joint =
        world_inspect_joint(self->world, "joint", ref, self->arena, self->error);
    *found = (tied){.joint = joint};
    return joint && world_inspect_body(self->world, "joint", joint->a, &found->a, self->error) &&
           (!joint->b ||
            world_inspect_body(self->world, "joint", joint->b, &found->b, self->error));
}

/// Or is a part of the scenery, which no motor moves.
static bool may_drive(const trial *self, const body_facts *body)
{
    return access_holds_right(self, body, RIGHT_TO_PUSH) || (body->bulk.mass == 0 && !body->owner);
}

bool access_check_set_joint(const trial *self, const Orrery__V1__SetJoint *set)
{
    tied ends;
    if (!find_tied(self, set->joint, &ends))
        return false;
    if (!may_drive(self, &ends.a) || !may_drive(self, &ends.b))
        return access_forbid_field(
            self, "joint", "a player may drive only a joint whose bodies they own or are shared");
    return ALLOW_ONLY(self, set, "joint", "motor") &&
           (!set->motor || check_motor(self, ends.joint, set->motor, &ends.a));
}

bool access_check_remove_joint(const trial *self, const Orrery__V1__Ref *ref)
{
    tied ends;
    return find_tied(self, ref, &ends) &&
           ((access_holds_right(self, &ends.a, RIGHT_TO_CHANGE) &&
             access_holds_right(self, &ends.b, RIGHT_TO_PUSH)) ||
            access_forbid_field(self, "joint",
                                "a player may remove only a joint that they could have added"));
}
