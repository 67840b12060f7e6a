// Closes a room on whichever node has it.
#include <stdio.h>

#include "net/cluster/arrival.h"
#include "net/cluster/errands.h"
#include "net/cluster/remote_rooms.h"
#include "net/storage/stranded.h"

/// The other node waits for its store, which gives up at this age.
#define CLOSE_TIMEOUT_MS 10000

typedef struct closing {
    hub *hub;
    const identity *who;
    commit_done *done;
    void *client;
    char name[MAX_ROOM_NAME_BYTES + 1];
} closing;

static void finish(void *user, const wire_error *failure)
{
    closing *self = user;
    self->done(self->client, failure);
    free(self);
}

static void on_answer(void *user, const room_outcome *outcome, bool was_answered)
{
    (void)was_answered;
    finish(user, outcome->refusal);
}

bool remote_mend_entry(hub *owner, const registry_room *entry)
{
    const registry *shared = owner->cluster.registry;
    // A persistent room that has been closed is held until it is out of the store.
    if (!entry->is_open || shared->knows(shared, entry))
        return false;
    // Redis has gone back in time. What it has stored is brought back rather than thrown away.
    if (entry->is_persistent)
        arrival_take_over(owner, entry);
    else
        cluster_release(owner, entry->name, entry->epoch);
    return !entry->is_persistent;
}

bool remote_close_here(hub *owner, const char *name, commit_done *done, void *client,
                       wire_error *error)
{
    if (stranded_has(owner, name))
        return stranded_close(owner, name, done, client, error);
    hosted_room *here = directory_find(&owner->rooms, name);
    return here ? lobby_close_room(here, done, client, error)
                : cluster_fail_for_transit(name, error);
}

static bool ask_owner(closing *self, const registry_room *entry, wire_error *error)
{
    hub *owner = self->hub;
    if (!access_check_room(self->who, self->name, entry ? entry->template_name : NULL, error))
        return false;
    const bool is_here = entry && entry->node && entry->node->is_self;
    if (!entry || (is_here && !directory_find(&owner->rooms, self->name) &&
                   !stranded_has(owner, self->name) && remote_mend_entry(owner, entry)))
        return wire_fail(error, WIRE_CODE(NO_SUCH_ROOM), "no such room: %s",
                         wire_quote(self->name).text);
    if (!entry->node)
        return cluster_fail_for_transit(self->name, error);
    if (is_here)
        return remote_close_here(owner, self->name, finish, self, error);
    STORED(Errand) errand = ORRERY__STORAGE__V1__ERRAND__INIT;
    errand.room = self->name;
    errand.task_case = ERRAND_TASK(CLOSE);
    errand.close = true;
    return errand_send(owner, entry->node->id, &errand, CLOSE_TIMEOUT_MS, on_answer, self, error);
}

static void on_found(void *user, const registry_room *entry, bool is_new, const wire_error *failure)
{
    (void)is_new;
    wire_error error;
    if (failure || !ask_owner(user, entry, &error))
        finish(user, failure ? failure : &error);
}

bool remote_close_room(hub *owner, const identity *who, const char *name, commit_done *done,
                       void *client, wire_error *error)
{
    if (!directory_check_name(name, error))
        return false;
    closing *started = malloc(sizeof *started);
    if (!started)
        return fail_for_memory(error);
    *started = (closing){.hub = owner, .who = who, .done = done, .client = client};
    snprintf(started->name, sizeof started->name, "%s", name);
    registry *shared = owner->cluster.registry;
    if (shared->find(shared, name, on_found, started, error))
        return true;
    free(started);
    return false;
}
