// Finds the node that a client wants drained, and waits for it for as long as it lives.
#include <stdio.h>
#include <string.h>

#include "net/cluster/drain.h"
#include "net/cluster/errands.h"

/// An errand says nothing of a node's death, so it is sent anew after this long.
#define ASK_PERIOD_MS 2000

typedef struct draining {
    hub *hub;
    commit_done *done;
    void *user;
    /// Empty until it has been found.
    node_id id;
    char name[REGISTRY_MAX_NAME_BYTES + 1];
} draining;

static void finish(void *user, const wire_error *failure)
{
    draining *self = user;
    self->done(self->user, failure);
    free(self);
}

static bool look_for_node(draining *self, wire_error *error);

static void on_answer(void *user, const room_outcome *outcome, bool was_answered)
{
    wire_error error;
    if (was_answered || !look_for_node(user, &error))
        finish(user, was_answered ? outcome->refusal : &error);
}

static bool ask(draining *self, const registry_node *nodes, size_t count, wire_error *error)
{
    const bool was_found = *self->id.text;
    size_t i = 0;
    while (i < count && (was_found ? strcmp(nodes[i].id.text, self->id.text)
                                   : strcmp(nodes[i].name, self->name)) != 0)
        i++;
    if (i == count)
        return wire_fail(error, was_found ? WIRE_CODE(UNAVAILABLE) : WIRE_CODE(INVALID),
                         was_found ? "node %s has left the cluster"
                                   : "node: the cluster has none named %s",
                         wire_quote(self->name).text);
    self->id = nodes[i].id;
    STORED(Errand) errand = ORRERY__STORAGE__V1__ERRAND__INIT;
    errand.task_case = ERRAND_TASK(DRAIN);
    errand.drain = true;
    return errand_send(self->hub, self->id, &errand, ASK_PERIOD_MS, on_answer, self, error);
}

static void on_nodes(void *user, const registry_node *nodes, size_t count,
                     const wire_error *failure)
{
    wire_error error;
    if (failure || !ask(user, nodes, count, &error))
        finish(user, failure ? failure : &error);
}

static bool look_for_node(draining *self, wire_error *error)
{
    registry *shared = self->hub->cluster.registry;
    return hub_check_serving(self->hub, error) && shared->list_nodes(shared, on_nodes, self, error);
}

bool drain_node(hub *owner, const char *name, commit_done *done, void *user, wire_error *error)
{
    const registry *shared = owner->cluster.registry;
    if (!shared)
        return wire_fail(error, WIRE_CODE(UNSUPPORTED), "this server is in no cluster (--redis)");
    if (!name || strcmp(name, shared->node.name) == 0)
        return hub_check_serving(owner, error) && drain_start(owner, done, user, error);
    if (strlen(name) > REGISTRY_MAX_NAME_BYTES)
        return wire_fail(error, WIRE_CODE(INVALID), "node: a name has at most %d bytes",
                         REGISTRY_MAX_NAME_BYTES);
    draining *started = malloc(sizeof *started);
    if (!started)
        return fail_for_memory(error);
    *started = (draining){.hub = owner, .done = done, .user = user};
    snprintf(started->name, sizeof started->name, "%s", name);
    if (look_for_node(started, error))
        return true;
    free(started);
    return false;
}
