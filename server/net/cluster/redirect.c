// Asks the directory where a join belongs, and sends it there.
#include "net/cluster/redirect.h"

#include <string.h>

#include "net/cluster/remote_rooms.h"
#include "net/connection/connection.h"
#include "net/hub/lobby.h"
#include "net/storage/stranded.h"

static bool may_have_room_made(const room_request *join, wire_error *error)
{
    const connection *sender = join->client;
    const access_actor maker = access_actor_for(&sender->identity, join->message->join->role);
    return templates_check_maker(sender->hub, &maker, error);
}

static void refuse(room_request *join, const wire_error *error)
{
    joining_after_build(join, NULL, error);
}

static void refuse_for_absence(room_request *join)
{
    const connection *sender = join->client;
    const Orrery__V1__Join *wanted = join->message->join;
    wire_error error;
    // Either may have changed while Redis was asked.
    const bool may_go_on =
        joining_may_make_room(wanted)
            ? may_have_room_made(join, &error)
            : lobby_find_room(sender->hub, &sender->identity, wanted->room, &error) != NULL;
    if (may_go_on)
        joining_start_over(join);
    else
        refuse(join, &error);
}

static void build_claimed_room(room_request *join, const registry_room *claim, bool is_new)
{
    hub *owner = ((connection *)join->client)->hub;
    room_template *source = templates_find(owner, claim->template_name, &join->error);
    room_build *build = source ? joining_await_build(join, source, claim->name) : NULL;
    if (build) {
        build->epoch = claim->epoch;
        build->origin.is_pooled = claim->is_pooled;
        return;
    }
    if (is_new)
        cluster_release(owner, claim->name, claim->epoch);
    refuse(join, &join->error);
}

static void place_here(room_request *join, const registry_room *found, bool is_new)
{
    hub *owner = ((connection *)join->client)->hub;
    hosted_room *here = directory_find(&owner->rooms, found->name);
    wire_error error;
    if (here) {
        joining_after_build(join, here, NULL);
    } else if (stranded_has(owner, found->name) || remote_mend_entry(owner, found)) {
        joining_start_over(join);
    } else if (!found->is_open && !found->is_persistent && found->template_name &&
               joining_may_make_room(join->message->join)) {
        build_claimed_room(join, found, is_new);
    } else {
        cluster_fail_for_transit(found->name, &error);
        refuse(join, &error);
    }
}

/// A node that has died keeps its lease for a while, and this one may be at its address by now.
static bool has_live_node(const hub *owner, const registry_room *found)
{
    const registry_node *self = &owner->cluster.registry->node, *node = found->node;
    return node && (node->is_self || strcmp(node->address, self->address) != 0 ||
                    strcmp(node->url, self->url) != 0);
}

static void on_found(void *user, const registry_room *found, bool is_new, const wire_error *failure)
{
    room_request *join = user;
    connection *sender = join->client;
    moved_error moved;
    if (failure) {
        refuse(join, failure);
    } else if (!found) {
        refuse_for_absence(join);
    } else if (!access_check_room(&sender->identity, found->name, found->template_name,
                                  &moved.error) ||
               !(has_live_node(sender->hub, found) ||
                 cluster_fail_for_transit(found->name, &moved.error))) {
        refuse(join, &moved.error);
    } else if (found->node->is_self) {
        place_here(join, found, is_new);
    } else {
        requests_add_debt(sender, is_new ? COMMANDS_PER_BUILD : 0);
        moved_error_set(&moved, found->name, found->node);
        refuse(join, &moved.error);
    }
}

bool redirect_look_up(room_request *join)
{
    hub *owner = ((connection *)join->client)->hub;
    registry *shared = owner->cluster.registry;
    const Orrery__V1__Join *wanted = join->message->join;
    wire_error *error = &join->error;
    if (!joining_may_make_room(wanted))
        return directory_check_name(wanted->room, error) &&
               shared->find(shared, wanted->room, on_found, join, error);
    const room_template *source = templates_find(owner, wanted->template_, error);
    if (!source || (wanted->room && !directory_check_name(wanted->room, error)))
        return false;
    const bool may_claim = may_have_room_made(join, error);
    const uint64_t maker = wanted->role == ROLE_ADMIN ? 0 : name_hash(join->actor.user);
    if (!wanted->room) {
        const registry_match match = {.template_name = source->name,
                                      .capacity = source->capacity,
                                      .user = name_hash(join->actor.user),
                                      .needs_seat = wanted->role == ROLE_PLAYER,
                                      .only_finds = !may_claim,
                                      .maker = maker};
        return shared->match(shared, &match, on_found, join, error);
    }
    const registry_claim claim = {
        .name = wanted->room, .template_name = source->name, .maker = maker};
    return may_claim ? shared->claim(shared, &claim, on_found, join, error)
                     : shared->find(shared, wanted->room, on_found, join, error);
}
