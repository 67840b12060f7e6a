// Calls the registry's script, and reads what it returns.
#include <stdio.h>
#include <string.h>

#include "cluster/registry_state.h"

/// Clients can cause refusals, and must not flood the log.
#define COMPLAINT_PERIOD_MS 10000

extern const char lua_common[], lua_placement[], lua_seats[], lua_rooms[], lua_matching[],
    lua_leases[], lua_errands[], lua_dispatch[];

/// Each uses only what those before it define.
const char *const registry_script[] = {lua_common,  lua_placement, lua_seats,
                                       lua_rooms,   lua_matching,  lua_leases,
                                       lua_errands, lua_dispatch,  NULL};

static const struct {
    const char *word;
    Orrery__V1__ErrorCode code;
    const char *message;
} refusals[] = {
    {"UNSETTLED", WIRE_CODE(UNAVAILABLE),
     "Redis has just started, and nodes are still entering their rooms; try again in a few "
     "seconds"},
    {"FULL", WIRE_CODE(LIMIT),
     "the cluster is full: each node is draining, at its --max-rooms or has no time to spare"},
    {"NAMELESS", WIRE_CODE(LIMIT), "the next names for the template's rooms are taken; try again"},
    {"UNFOLLOWED", WIRE_CODE(LIMIT),
     "too many rooms still wait for this user to follow a redirect to them"},
    {"LOST", WIRE_CODE(UNAVAILABLE), "the directory does not have the room as this node's"},
    {"GONE", WIRE_CODE(UNAVAILABLE), "that node has left the cluster"},
    {"SWAMPED", WIRE_CODE(LIMIT), "that node has too many requests waiting"},
    {"FORMAT", WIRE_CODE(UNAVAILABLE),
     "Redis holds a cluster in the format of a later release; upgrade this node"},
};

redis_command script_command(const redis_registry *self, const redis_link *link,
                             const char *operation)
{
    redis_command command =
        self->is_closed ? (redis_command){.is_incomplete = true} : link_script_command(link);
    command_add(&command, operation);
    command_add(&command, self->base.node.id.text);
    return command;
}

const wire_error *script_explain(const redisReply *reply, const wire_error *failure,
                                 wire_error *words)
{
    for (size_t i = 0; failure && i < sizeof refusals / sizeof *refusals; i++) {
        if (reply_is_error(reply, refusals[i].word)) {
            wire_fail(words, refusals[i].code, "%s", refusals[i].message);
            return words;
        }
    }
    return failure;
}

void script_complain(redis_registry *self, const wire_error *failure)
{
    const uint64_t now_ms = uv_now(self->lease.timer.loop);
    if (self->is_closed || now_ms < self->next_complaint_ms)
        return;
    self->next_complaint_ms = now_ms + COMPLAINT_PERIOD_MS;
    log_line(self->log, LOG_ERROR, "%s", failure->message);
}

bool script_fail(redis_registry *self, const redisReply *reply, const wire_error *failure,
                 wire_error *error)
{
    if (!reply)
        return wire_fail(error, WIRE_CODE(UNAVAILABLE),
                         "the cluster's Redis is away; try again soon");
    if (script_explain(reply, failure, error) == error)
        return false;
    script_complain(self, failure);
    return wire_fail(error, WIRE_CODE(UNAVAILABLE),
                     "the cluster's Redis refuses the request; the server's log says why");
}

static const char *text_at(const redisReply *reply, size_t index)
{
    const char *text = reply_text(reply_at(reply, index));
    return text ? text : "";
}

const registry_node *script_read_node(const redis_registry *self, const redisReply *reply,
                                      registry_node *node)
{
    enum {
        ID,
        NAME,
        ADDRESS,
        URL,
        DRAINING
    };
    *node = (registry_node){.name = text_at(reply, NAME),
                            .address = text_at(reply, ADDRESS),
                            .url = text_at(reply, URL),
                            .is_self = strcmp(text_at(reply, ID), self->base.node.id.text) == 0,
                            .is_draining = reply_number(reply_at(reply, DRAINING))};
    snprintf(node->id.text, sizeof node->id.text, "%s", text_at(reply, ID));
    return reply_count(reply) ? node : NULL;
}

const registry_room *script_read_room(const redis_registry *self, const redisReply *reply,
                                      registry_room *room, registry_node *node)
{
    enum {
        NAME,
        EPOCH,
        OPEN,
        PERSISTENT,
        TEMPLATE,
        CAPACITY,
        STATUS,
        NODE
    };
    const redisReply *status = reply_at(reply, STATUS);
    *room = (registry_room){.name = text_at(reply, NAME),
                            .epoch = reply_number(reply_at(reply, EPOCH)),
                            .node = script_read_node(self, reply_at(reply, NODE), node),
                            .is_open = reply_number(reply_at(reply, OPEN)),
                            .is_persistent = reply_number(reply_at(reply, PERSISTENT)),
                            .template_name = reply_text(reply_at(reply, TEMPLATE)),
                            .is_pooled = reply_text(reply_at(reply, CAPACITY)),
                            .capacity = (uint32_t)reply_number(reply_at(reply, CAPACITY))};
    if (reply_text(status))
        room->status = (registry_bytes){(const uint8_t *)status->str, (size_t)status->len};
    return reply_count(reply) ? room : NULL;
}
