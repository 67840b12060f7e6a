// The requests to the directory that have one reply: finding, listing, claiming and offering.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cluster/registry_state.h"

/// One of its three functions is set, until it has been called.
typedef struct inquiry {
    LIST_ENTRY(inquiry) link;
    redis_registry *registry;
    registry_room_done *room_done;
    registry_rooms_done *rooms_done;
    registry_nodes_done *nodes_done;
    void *user;
} inquiry;

static void give_room(const inquiry *asked, const redisReply *reply, const wire_error *failure)
{
    registry_room room;
    registry_node node;
    asked->room_done(asked->user,
                     script_read_room(asked->registry, reply_at(reply, 1), &room, &node),
                     reply_number(reply_at(reply, 0)), failure);
}

static void give_list(const inquiry *asked, const redisReply *reply, const wire_error *failure)
{
    size_t count = reply_count(reply);
    registry_room *rooms = calloc(count + 1, sizeof *rooms);
    registry_node *nodes = calloc(count + 1, sizeof *nodes);
    wire_error error;
    if (!rooms || !nodes) {
        registry_fail_for_memory(&error);
        failure = &error;
        count = 0;
    }
    for (size_t i = 0; i < count; i++)
        if (asked->rooms_done)
            script_read_room(asked->registry, reply_at(reply, i), &rooms[i], &nodes[i]);
        else
            script_read_node(asked->registry, reply_at(reply, i), &nodes[i]);
    if (asked->rooms_done)
        asked->rooms_done(asked->user, rooms, count, failure);
    else
        asked->nodes_done(asked->user, nodes, count, failure);
    free(rooms);
    free(nodes);
}

static void finish(inquiry *self, const redisReply *reply, const wire_error *failure)
{
    const inquiry asked = *self;
    if (!asked.room_done && !asked.rooms_done && !asked.nodes_done)
        return;
    LIST_REMOVE(self, link);
    *self = (inquiry){.registry = asked.registry};
    if (asked.room_done)
        give_room(&asked, reply, failure);
    else
        give_list(&asked, reply, failure);
}

static void after_reply(void *user, const redisReply *reply, const wire_error *failure)
{
    wire_error words;
    if (failure)
        script_fail(((inquiry *)user)->registry, reply, failure, &words);
    finish(user, reply, failure ? &words : NULL);
    free(user);
}

/// Empties the command.
static bool ask(redis_registry *self, redis_command *command, inquiry wanted, wire_error *error)
{
    holdings_flush(self);
    inquiry *asked = NULL;
    if (lease_check_current(self, error) && !(asked = malloc(sizeof *asked)))
        registry_fail_for_memory(error);
    if (!asked) {
        free(command->bytes);
        return false;
    }
    *asked = wanted;
    asked->registry = self;
    if (!link_send(self->link, command, after_reply, asked, error)) {
        free(asked);
        return script_fail(self, NULL, NULL, error);
    }
    LIST_INSERT_HEAD(&self->inquiries, asked, link);
    return true;
}

static bool find(registry *base, const char *name, registry_room_done *done, void *user,
                 wire_error *error)
{
    redis_registry *self = (redis_registry *)base;
    redis_command command = script_command(self, self->link, "find");
    command_add(&command, name);
    return ask(self, &command, (inquiry){.room_done = done, .user = user}, error);
}

static bool list(registry *base, const char *after, registry_rooms_done *done, void *user,
                 wire_error *error)
{
    redis_registry *self = (redis_registry *)base;
    redis_command command = script_command(self, self->link, "list");
    command_add(&command, after);
    command_add_number(&command, REGISTRY_PAGE_ROOMS);
    return ask(self, &command, (inquiry){.rooms_done = done, .user = user}, error);
}

static bool list_nodes(registry *base, registry_nodes_done *done, void *user, wire_error *error)
{
    redis_registry *self = (redis_registry *)base;
    redis_command command = script_command(self, self->link, "list_nodes");
    return ask(self, &command, (inquiry){.nodes_done = done, .user = user}, error);
}

/// Short, since any player can make such claims and never come. A slower build still gets its room,
/// unless the name has been taken.
static uint32_t joiners_claim_ms(const redis_registry *self)
{
    return 2 * self->promise_ms;
}

static void add_maker(redis_command *command, uint64_t maker)
{
    if (maker)
        command_add_number(command, maker);
    else
        command_add(command, "");
}

static bool claim(registry *base, const registry_claim *wanted, registry_room_done *done,
                  void *user, wire_error *error)
{
    redis_registry *self = (redis_registry *)base;
    redis_command command = script_command(self, self->link, "claim");
    command_add(&command, wanted->name);
    command_add(&command, wanted->template_name);
    command_add_number(&command, wanted->is_here);
    command_add_number(&command, wanted->template_name ? joiners_claim_ms(self) : self->claim_ms);
    add_maker(&command, wanted->maker);
    return ask(self, &command, (inquiry){.room_done = done, .user = user}, error);
}

static bool match(registry *base, const registry_match *wanted, registry_room_done *done,
                  void *user, wire_error *error)
{
    redis_registry *self = (redis_registry *)base;
    char joiner[17];
    snprintf(joiner, sizeof joiner, "%016" PRIx64, wanted->user);
    redis_command command = script_command(self, self->link, "match");
    command_add(&command, wanted->template_name);
    command_add_number(&command, wanted->capacity);
    command_add(&command, joiner);
    command_add_number(&command, wanted->needs_seat);
    command_add_number(&command, wanted->only_finds);
    command_add_number(&command, joiners_claim_ms(self));
    command_add_number(&command, self->promise_ms);
    add_maker(&command, wanted->maker);
    return ask(self, &command, (inquiry){.room_done = done, .user = user}, error);
}

static bool offer(registry *base, const char *name, registry_room_done *done, void *user,
                  wire_error *error)
{
    redis_registry *self = (redis_registry *)base;
    redis_command command = script_command(self, self->link, "offer");
    command_add(&command, name);
    command_add_number(&command, base->epoch_of(base, name));
    return ask(self, &command, (inquiry){.room_done = done, .user = user}, error);
}

void inquiries_init(redis_registry *self)
{
    LIST_INIT(&self->inquiries);
    self->base.find = find;
    self->base.list = list;
    self->base.list_nodes = list_nodes;
    self->base.claim = claim;
    self->base.match = match;
    self->base.offer = offer;
}

void inquiries_close(redis_registry *self)
{
    wire_error error;
    registry_fail_for_closing(&error);
    while (!LIST_EMPTY(&self->inquiries))
        finish(LIST_FIRST(&self->inquiries), NULL, &error);
}
