// Compares fields, amounts and owners with what a player is allowed.
#include "room/access_limits.h"

#include <string.h>

#include "wire/field.h"

/// So that rounding does not refuse a vector that was scaled to exactly the limit, even in floats.
#define TOLERANCE 1e-6

bool access_forbid_field(const trial *self, const char *field, const char *cause)
{
    forbid(self->error, "%s", cause);
    return wire_error_in_field(self->error, "%s", field);
}

bool access_allow_only(const trial *self, const ProtobufCMessage *message,
                       const char *const *fields)
{
    for (size_t i = 0; message && i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (wire_field_values(message, field).count == 0)
            continue;
        const char *const *allowed = fields;
        while (*allowed && strcmp(*allowed, field->name) != 0)
            allowed++;
        if (!*allowed)
            return access_forbid_field(self, field->name, "is not for a player to give");
    }
    return true;
}

bool access_check_amount(const trial *self, const char *field, const char *what, double amount,
                         double most, const char *term)
{
    if (amount <= most * (1 + TOLERANCE))
        return true;
    wire_fail(self->error, WIRE_CODE(LIMIT), "%s of %g is over a player's limit of %g (players.%s)",
              what, amount, most, term);
    return wire_error_in_field(self->error, "%s", field);
}

bool access_check_speed(const trial *self, const char *field, double speed, body_bulk bulk)
{
    const player_terms *terms = self->terms;
    return access_check_amount(self, field, "a speed", speed, terms->max_speed, "max_speed") &&
           access_check_amount(self, field, "a momentum", bulk.mass * speed, terms->max_impulse,
                               "max_impulse");
}

bool access_holds_right(const trial *self, const body_facts *body, body_right right)
{
    return (body->owner && strcmp(body->owner, self->user) == 0) ||
           (right == RIGHT_TO_PUSH && body->shared);
}

bool access_check_body(const trial *self, const char *field, const Orrery__V1__Ref *ref,
                       body_right right, body_facts *body)
{
    if (!world_inspect_body(self->world, field, ref, body, self->error))
        return false;
    return access_holds_right(self, body, right) ||
           access_forbid_field(
               self, field,
               right == RIGHT_TO_PUSH
                   ? "a player may act only on a body that they own or that is shared"
                   : "a player may do that only to a body that they own");
}
