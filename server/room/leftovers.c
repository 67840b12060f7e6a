// Removes or shares out the bodies of a player who has left, by commands like any others.
#include <stdio.h>

#include "room/room_private.h"

static bool clear_body(room *self, uint32_t id, wire_error *error)
{
    Orrery__V1__Ref body = ORRERY__V1__REF__INIT;
    body.key_case = ORRERY__V1__REF__KEY_ID;
    body.id = id;

    Orrery__V1__Remove remove = ORRERY__V1__REMOVE__INIT;
    remove.target_case = ORRERY__V1__REMOVE__TARGET_BODY;
    remove.body = &body;

    char nobody[] = "";
    Orrery__V1__SetBody share = ORRERY__V1__SET_BODY__INIT;
    share.body = &body;
    share.owner = nobody;
    share.has_shared = share.shared = true;

    Orrery__V1__Command command = ORRERY__V1__COMMAND__INIT;
    if (self->terms->leftovers == ORRERY__V1__LEFTOVERS__LEFTOVERS_REMOVE) {
        command.action_case = ORRERY__V1__COMMAND__ACTION_REMOVE;
        command.remove = &remove;
    } else {
        command.action_case = ORRERY__V1__COMMAND__ACTION_SET_BODY;
        command.set_body = &share;
    }
    uint32_t added = 0;
    return world_apply(self->world, &command, &added, error);
}

void leftovers_clear(room *self, const char *user)
{
    if (self->terms->leftovers == ORRERY__V1__LEFTOVERS__LEFTOVERS_KEEP)
        return;
    size_t count = 0;
    wire_error error;
    for (const uint32_t *ids = world_owned_bodies(self->world, user, &count); count > 0;
         ids = world_owned_bodies(self->world, user, &count)) {
        if (clear_body(self, ids[count - 1], &error))
            continue;
        char text[sizeof error.message + 256];
        snprintf(text, sizeof text, "kept the bodies of %s, who has left: %s",
                 wire_quote(user).text, error.message);
        self->settings.warn(self->settings.user, text);
        return;
    }
}
