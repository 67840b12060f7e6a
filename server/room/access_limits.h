// What the checks on a player's commands are made of. Only the access files include it.
#ifndef ORRERY_ROOM_ACCESS_LIMITS_H
#define ORRERY_ROOM_ACCESS_LIMITS_H

#include "world/definitions.h"
#include "world/inspect.h"
#include "world/players.h"
#include "world/vectors.h"

#define forbid(error, ...) wire_fail(error, WIRE_CODE(FORBIDDEN), __VA_ARGS__)

/// One command under examination. Errors' paths start within the message that is passed with it.
typedef struct trial {
    const char *user;
    world *world;
    const player_terms *terms;
    wire_arena *arena;
    wire_error *error;
} trial;

/// A message's list of numbers. One of the wrong length is zero here, and the world refuses it.
#define VECTOR_OF(message, field) access_vector((message)->field, (message)->n_##field)

static inline orr_vec3 access_vector(const double *numbers, size_t count)
{
    return count == 3 ? (orr_vec3){numbers[0], numbers[1], numbers[2]} : (orr_vec3){0, 0, 0};
}

static inline double access_length(orr_vec3 v)
{
    return sqrt(world_dot(v, v));
}

/// Refuses a message's `field` as FORBIDDEN. Returns false.
bool access_forbid_field(const trial *self, const char *field, const char *cause);

/// Forbids every field but those named, and so any that the schema gains. Accepts a null message.
#define ALLOW_ONLY(self, message, ...)                                                             \
    access_allow_only(self, (const ProtobufCMessage *)(message),                                   \
                      (const char *const[]){__VA_ARGS__, NULL})

bool access_allow_only(const trial *self, const ProtobufCMessage *message,
                       const char *const *fields);

/// Fails with LIMIT, naming the `term` of the scene's `players`, if `amount` is over `most` or NaN.
bool access_check_amount(const trial *self, const char *field, const char *what, double amount,
                         double most, const char *term);

/// For a speed that is given outright, which must not do what no impulse could.
bool access_check_speed(const trial *self, const char *field, double speed, body_bulk bulk);

typedef enum body_right {
    RIGHT_TO_PUSH,   ///< The player's own, or shared.
    RIGHT_TO_CHANGE, ///< The player's own.
} body_right;

bool access_holds_right(const trial *self, const body_facts *body, body_right right);

/// Finds the body that `ref`, the message's `field`, names, and checks the player's right to it.
bool access_check_body(const trial *self, const char *field, const Orrery__V1__Ref *ref,
                       body_right right, body_facts *body);

// access_bodies.c

bool access_check_spawn(const trial *self, const Orrery__V1__Body *body);
bool access_check_set_body(const trial *self, const Orrery__V1__SetBody *set);
bool access_check_set_shape(const trial *self, const Orrery__V1__SetShape *set);

// access_joints.c

bool access_check_add_joint(const trial *self, const Orrery__V1__Joint *joint);
bool access_check_set_joint(const trial *self, const Orrery__V1__SetJoint *set);
bool access_check_remove_joint(const trial *self, const Orrery__V1__Ref *ref);

#endif
