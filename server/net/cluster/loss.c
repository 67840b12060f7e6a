// Ends a room that is another node's, so that it acknowledges nothing more.
#include "net/cluster/loss.h"

#include "net/cluster/departure.h"
#include "net/connection/connection.h"
#include "net/storage/stranded.h"

static void give_up(hosted_room *lost, const registry_node *owner)
{
    static const wire_error somewhere = {.code = WIRE_CODE(MOVED),
                                         .message = "the room is no longer on this node"};
    lost->moved = owner && !owner->is_self ? malloc(sizeof *lost->moved) : NULL;
    if (lost->moved)
        moved_error_set(lost->moved, lost->name, owner);
    lost->loss = lost->moved ? &lost->moved->error : &somewhere;
    registry *shared = lost->hub->cluster.registry;
    shared->let_go(shared, lost->name);
    if (!lost->has_ended)
        hosted_room_end(lost, lost->loss);
}

void loss_take(hosted_room *lost, const registry_node *owner)
{
    if (lost->loss)
        return;
    lost->hub->cluster.meters.lost++;
    log_line(lost->hub->host.log, LOG_WARNING, "room %s: is no longer this node's",
             wire_quote(lost->name).text);
    give_up(lost, owner);
}

void loss_take_after_move(hosted_room *moved, const registry_node *heir)
{
    if (moved->loss)
        return;
    moved->has_moved = true;
    moved->hub->cluster.meters.moved_out++;
    log_line(moved->hub->host.log, LOG_INFO, "room %s: moved to node %s",
             wire_quote(moved->name).text, wire_quote(heir->name).text);
    give_up(moved, heir);
}

void loss_hear(hub *self, const char *name, const registry_room *now)
{
    hosted_room *lost = directory_find(&self->rooms, name);
    const registry_node *owner = now ? now->node : NULL;
    // The registry may confirm its rooms anew at any moment, and so be the first to learn of it.
    if (lost && owner && departure_has_reached(lost, now))
        loss_take_after_move(lost, owner);
    else if (lost)
        loss_take(lost, owner);
    stranded_remove(self, name);
}

void loss_withhold_answer(const hosted_room *lost, room_request *answered)
{
    const bool is_moved = answered->refused && answered->error.code == WIRE_CODE(MOVED);
    if (lost->has_moved && !is_moved)
        return;
    if (answered->action == ROOM_CLOSE) {
        answered->refused = true;
        cluster_fail_for_transit(lost->name, &answered->error);
    } else if (answered->action == ROOM_JOIN && answered->refused) {
        answered->error = *lost->loss;
    } else {
        answered->is_held = true;
        connection_end(answered->client, lost->loss);
    }
}
