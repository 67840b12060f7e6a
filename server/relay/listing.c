// Lists the origin's rooms. However many ask, the origin is asked once a second at most, on a
// connection that lasts only as long.
#include "relay/relay_private.h"

#define FRESH_NS NS_PER_S

typedef struct listing_waiter {
    STAILQ_ENTRY(listing_waiter) link;
    const identity *who;
    upstream_listed_fn *done;
    void *client;
} listing_waiter;

/// It has no templates, since no join here can name one.
static void answer(const listing *self, const listing_waiter *to)
{
    const Orrery__V1__RoomList *all = self->list;
    if (!all) {
        to->done(to->client, &self->failure, NULL);
        return;
    }
    Orrery__V1__RoomList allowed = ORRERY__V1__ROOM_LIST__INIT;
    allowed.rooms = calloc(all->n_rooms + 1, sizeof *allowed.rooms);
    if (!allowed.rooms) {
        wire_error error;
        fail_for_memory(&error);
        to->done(to->client, &error, NULL);
        return;
    }
    for (size_t i = 0; i < all->n_rooms; i++) {
        Orrery__V1__RoomInfo *each = all->rooms[i];
        if (each->name && access_allows_room(to->who, each->name, each->template_))
            allowed.rooms[allowed.n_rooms++] = each;
    }
    to->done(to->client, NULL, &allowed);
    free(allowed.rooms);
}

static void finish(relay *owner)
{
    listing *self = &owner->listing;
    orr_client_destroy(self->link);
    self->link = NULL;
    self->stale_ns = hub_now_ns(owner->hub) + FRESH_NS;
    while (!STAILQ_EMPTY(&self->waiters)) {
        listing_waiter *first = STAILQ_FIRST(&self->waiters);
        STAILQ_REMOVE_HEAD(&self->waiters, link);
        answer(self, first);
        free(first);
    }
}

void relay_listing_give_up(relay *owner, const wire_error *reason)
{
    if (!owner->listing.link)
        return;
    owner->listing.failure = *reason;
    finish(owner);
}

static void on_message(void *user, const Orrery__V1__ServerMessage *message)
{
    listing *self = &((relay *)user)->listing;
    if (message->event_case != ORRERY__V1__SERVER_MESSAGE__EVENT_REPLY ||
        message->reply->result_case != ORRERY__V1__REPLY__RESULT_ROOM_LIST)
        return;
    wire_arena_release(&self->arena);
    self->list =
        (Orrery__V1__RoomList *)origin_keep(&message->reply->room_list->base, &self->arena);
}

// A reply that only says that the connection was lost is followed by the cause.
static void on_event(void *user, orr_client *link, const orr_client_event *event)
{
    (void)link;
    relay *owner = user;
    const bool is_answer =
        event->kind == ORR_CLIENT_EVENT_REPLY && event->status != ORR_CLIENT_CONNECTION_LOST;
    if (!is_answer && event->kind != ORR_CLIENT_EVENT_DISCONNECTED)
        return;
    if (event->status == ORR_CLIENT_OK)
        fail_for_memory(&owner->listing.failure);
    else
        owner->listing.failure = origin_explain(owner, event);
    finish(owner);
}

static bool start(relay *owner)
{
    listing *self = &owner->listing;
    wire_arena_release(&self->arena);
    self->list = NULL;
    if (!hub_check_serving(owner->hub, &self->failure))
        return false;
    self->link = origin_connect(owner, 0, on_event, on_message, owner, &self->failure);
    self->deadline_ns = hub_now_ns(owner->hub) + ORIGIN_PATIENCE_NS;
    if (self->link)
        orr_client_list_rooms(self->link);
    return self->link != NULL;
}

void relay_listing_ask(upstream *base, const identity *who, upstream_listed_fn *done, void *client)
{
    relay *owner = (relay *)base;
    listing *self = &owner->listing;
    const listing_waiter asker = {.who = who, .done = done, .client = client};
    if (!self->link && (hub_now_ns(owner->hub) < self->stale_ns || !start(owner))) {
        answer(self, &asker);
        return;
    }
    listing_waiter *waiter = malloc(sizeof *waiter);
    if (!waiter) {
        wire_error error;
        fail_for_memory(&error);
        done(client, &error, NULL);
        return;
    }
    *waiter = asker;
    STAILQ_INSERT_TAIL(&self->waiters, waiter, link);
}
