// Watches one of the origin's rooms as a spectator, and feeds what comes to its mirror here.
//
// The room opens at the first keyframe, so that no join finds it empty. The client library follows
// redirects and comes back after drops; all that shows of those here is another keyframe.
#include <inttypes.h>
#include <string.h>

#include "relay/relay_private.h"
#include "room/feed.h"

#define EVENT(name) ORRERY__V1__SERVER_MESSAGE__EVENT_##name
#define CHANGE(name) ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_##name

/// How long its spectators are kept while the origin is away: enough for a machine to restart.
#define OUTAGE_NS (300 * NS_PER_S)
#define TOKEN_RENEWAL_NS (600 * NS_PER_S)
/// What waits for the room may take this part of a room's memory, beside one message of any size.
#define BACKLOG_SHARE 4
/// What a join that makes a connection to the origin counts for towards its client's rate.
#define COMMANDS_PER_SUBSCRIPTION 100

struct subscription {
    LIST_ENTRY(subscription) entry;
    relay *relay;
    /// Null once it has ended.
    orr_client *link;
    bool is_linked;
    /// For its first keyframe, and after that for a fresh token.
    uint64_t deadline_ns;
    /// The result of the first join that a keyframe followed, in `arena`.
    const Orrery__V1__Joined *origin;
    wire_arena arena;

    /// Null until the first keyframe. Joins wait for that.
    hosted_room *room;
    mail_queue joins;
    size_t backlog_bytes;
    /// Its last item, which needs no memory. It has a reason from when the subscription must end.
    feed_item ending;
    bool must_end;
    char name[];
};

static void set_linked(subscription *self, bool is_linked)
{
    if (self->is_linked != is_linked)
        self->relay->upstream.unlinked_rooms += is_linked ? UINT64_MAX : 1;
    self->is_linked = is_linked;
}

// Ending

static void hang_up(subscription *self)
{
    orr_client_destroy(self->link);
    self->link = NULL;
}

void subscription_destroy(subscription *self)
{
    hang_up(self);
    set_linked(self, true);
    LIST_REMOVE(self, entry);
    self->relay->starting_count -= !self->room;
    wire_arena_release(&self->arena);
    free(self);
}

/// The first reason stands. It takes effect at `settle`, since a message's handler cannot hang up.
static void end_for(subscription *self, const wire_error *reason)
{
    if (!self->must_end)
        self->ending.request.error = *reason;
    self->must_end = true;
}

static void end_for_memory(subscription *self)
{
    wire_error error;
    fail_for_memory(&error);
    end_for(self, &error);
}

static void keep_ending(room_request *answered)
{
    (void)answered;
}

/// May free the subscription.
static void settle(subscription *self)
{
    if (!self->must_end || !self->link)
        return;
    hang_up(self);
    if (self->room) {
        hosted_room_post(self->room, &self->ending.request);
        return;
    }
    const wire_error reason = self->ending.request.error;
    mail_queue joins = STAILQ_HEAD_INITIALIZER(joins);
    STAILQ_CONCAT(&joins, &self->joins);
    subscription_destroy(self);
    for (mail *each = mail_pop(&joins); each; each = mail_pop(&joins))
        relay_finish_join((room_request *)each, NULL, &reason);
}

// Feeding

static void take_back(room_request *answered)
{
    ((subscription *)answered->client)->backlog_bytes -= answered->dues.held_bytes;
    room_request_free(answered);
}

static void feed(subscription *self, const Orrery__V1__ServerMessage *message)
{
    static const wire_error too_slow = {
        .code = WIRE_CODE(ROOM_FAILED),
        .message = "failed: the relay cannot keep up with its origin (--max-room-bytes)"};
    const hub *owner = self->relay->hub;
    if (self->backlog_bytes > owner->limits.world.max_memory_bytes / BACKLOG_SHARE)
        end_for(self, &too_slow);
    const size_t size = protobuf_c_message_get_packed_size(&message->base);
    feed_item *item = self->must_end ? NULL : malloc(sizeof *item + size);
    if (!item) {
        end_for_memory(self);
        return;
    }
    uint8_t *packed = (uint8_t *)(item + 1);
    protobuf_c_message_pack(&message->base, packed);
    *item = (feed_item){{.mail.kind = MAIL_REQUEST,
                         .action = ROOM_FEED,
                         .client = self,
                         .dues = {.take_back = take_back, .held_bytes = sizeof *item + size},
                         .arrival_ns = hub_now_ns(owner)},
                        {packed, size}};
    self->backlog_bytes += item->request.dues.held_bytes;
    hosted_room_post(self->room, &item->request);
}

static void feed_roster(subscription *self, Orrery__V1__RosterChange change, const char *user,
                        uint64_t tick)
{
    Orrery__V1__RosterEvent event = ORRERY__V1__ROSTER_EVENT__INIT;
    event.has_tick = event.has_change = true;
    event.tick = tick;
    event.change = change;
    event.user = (char *)user;
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = EVENT(ROSTER_EVENT);
    message.roster_event = &event;
    feed(self, &message);
}

// Opening

static hosted_room *open_room(subscription *self, wire_error *error)
{
    hub *owner = self->relay->hub;
    const room_plan plan = {.world = feed_create_mirror(self->origin, &owner->limits.world, error),
                            .relayed = self->origin->room};
    if (!plan.world)
        wire_fail(error, WIRE_CODE(ROOM_FAILED), "failed to mirror the origin's room: %s",
                  error->message);
    hosted_room *opened = plan.world ? hub_open_planned(owner, self->name, &plan, error) : NULL;
    if (!opened)
        hub_discard_world(owner, plan.world);
    return opened;
}

/// The client's roster has all that has happened since the join.
static void open_with(subscription *self, const Orrery__V1__ServerMessage *keyframe)
{
    relay *owner = self->relay;
    wire_error error;
    self->room = open_room(self, &error);
    if (!self->room) {
        end_for(self, &error);
        return;
    }
    self->room->subscription = self;
    self->deadline_ns = hub_now_ns(owner->hub) + TOKEN_RENEWAL_NS;
    LIST_REMOVE(self, entry);
    LIST_INSERT_HEAD(&owner->open, self, entry);
    owner->starting_count--;

    feed(self, keyframe);
    for (size_t i = 0; i < orr_client_player_count(self->link); i++) {
        const orr_client_player *player = orr_client_player_at(self->link, i);
        feed_roster(self, CHANGE(JOINED), player->user, keyframe->snapshot->tick);
        if (player->away)
            feed_roster(self, CHANGE(AWAY), player->user, keyframe->snapshot->tick);
    }
    for (mail *each = mail_pop(&self->joins); each; each = mail_pop(&self->joins))
        relay_finish_join((room_request *)each, self->room, NULL);
}

// What comes from the origin

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_same_precision(const Orrery__V1__Precision *a, const Orrery__V1__Precision *b)
{
    return a && b && a->position == b->position && a->rotation_bits == b->rotation_bits &&
           a->velocity == b->velocity && a->angular_velocity == b->angular_velocity;
}

/// In all that spectators were told as they joined and rely on, or that decided who was let in.
static bool is_same_room(const Orrery__V1__Joined *was, const Orrery__V1__Joined *is)
{
    const Orrery__V1__RoomInfo *a = was->room, *b = is->room;
    bool is_same = a->system == b->system && a->tick_rate == b->tick_rate &&
                   a->units_per_metre == b->units_per_metre && a->view_radius == b->view_radius &&
                   a->spectator_delay == b->spectator_delay &&
                   is_same_text(a->template_, b->template_) && a->n_metadata == b->n_metadata &&
                   is_same_precision(was->precision, is->precision) &&
                   was->n_gravity == is->n_gravity;
    for (size_t i = 0; is_same && i < was->n_gravity; i++)
        is_same = was->gravity[i] == is->gravity[i];
    for (size_t i = 0; is_same && i < a->n_metadata; i++)
        is_same = is_same_text(a->metadata[i]->key, b->metadata[i]->key) &&
                  is_same_text(a->metadata[i]->value, b->metadata[i]->value);
    return is_same;
}

static void on_joined(subscription *self, const Orrery__V1__Joined *joined)
{
    static const wire_error changed = {
        .code = WIRE_CODE(ROOM_CLOSED),
        .message = "the origin now has another kind of room of this name; join it afresh"};
    if (self->room && !is_same_room(self->origin, joined))
        end_for(self, &changed);
    if (self->room)
        return;
    wire_arena_release(&self->arena);
    self->origin = (const Orrery__V1__Joined *)origin_keep(&joined->base, &self->arena);
    if (!self->origin)
        end_for_memory(self);
}

static void on_snapshot(subscription *self, const Orrery__V1__ServerMessage *message)
{
    if (self->room && !self->is_linked)
        log_line(self->relay->hub->host.log, LOG_INFO, "room %s: the origin is back",
                 wire_quote(self->name).text);
    set_linked(self, true);
    if (self->room)
        feed(self, message);
    else if (self->origin)
        open_with(self, message);
}

static void on_message(void *user, const Orrery__V1__ServerMessage *message)
{
    subscription *self = user;
    if (self->must_end)
        return;
    if (message->event_case == EVENT(SNAPSHOT))
        on_snapshot(self, message);
    else if (message->event_case == EVENT(REPLY) &&
             message->reply->result_case == ORRERY__V1__REPLY__RESULT_JOINED)
        on_joined(self, message->reply->joined);
    // One for a single user is for the relay's own, and none of its spectators' business.
    else if (message->event_case == EVENT(GAME_MESSAGE) && self->room && !message->game_message->to)
        feed(self, message);
}

/// The client tells of what changed during a drop in the same way as of a roster event.
static Orrery__V1__RosterChange roster_change(orr_client_event_kind kind)
{
    switch (kind) {
    case ORR_CLIENT_EVENT_PLAYER_JOINED:
        return CHANGE(JOINED);
    case ORR_CLIENT_EVENT_PLAYER_LEFT:
        return CHANGE(LEFT);
    case ORR_CLIENT_EVENT_PLAYER_AWAY:
        return CHANGE(AWAY);
    case ORR_CLIENT_EVENT_PLAYER_BACK:
        return CHANGE(BACK);
    default:
        return CHANGE(UNSPECIFIED);
    }
}

static void on_dropped(subscription *self, const orr_client_event *event)
{
    set_linked(self, false);
    self->relay->upstream.drops++;
    log_line(self->relay->hub->host.log, LOG_INFO, "room %s: the origin is away: %s",
             wire_quote(self->name).text, wire_quote(event->message).text);
}

static void on_ended(subscription *self, const orr_client_event *event)
{
    wire_error reason = origin_explain(self->relay, event);
    if (self->room && reason.code == WIRE_CODE(NO_SUCH_ROOM))
        wire_fail(&reason, WIRE_CODE(ROOM_CLOSED), "the origin no longer has the room");
    end_for(self, &reason);
}

static void on_event(void *user, orr_client *link, const orr_client_event *event)
{
    subscription *self = user;
    // A reply that only says that the connection was lost is followed by the cause.
    const bool is_refusal = event->kind == ORR_CLIENT_EVENT_REPLY &&
                            event->status != ORR_CLIENT_OK &&
                            event->status != ORR_CLIENT_CONNECTION_LOST;
    if (is_refusal || event->kind == ORR_CLIENT_EVENT_ROOM_CLOSED ||
        event->kind == ORR_CLIENT_EVENT_DISCONNECTED)
        on_ended(self, event);
    else if (event->kind == ORR_CLIENT_EVENT_DROPPED)
        on_dropped(self, event);
    else if (event->kind == ORR_CLIENT_EVENT_TOKEN_NEEDED)
        origin_renew_token(self->relay, link);
    else if (event->kind == ORR_CLIENT_EVENT_SNAPSHOT)
        self->relay->upstream.snapshot_bytes += event->size_bytes;
    else if (self->room && roster_change(event->kind))
        feed_roster(self, roster_change(event->kind), event->user, event->tick);
    settle(self);
}

// Starting

/// It asks for all that any spectator could want.
static subscription *subscribe(relay *owner, const char *name, wire_error *error)
{
    const size_t name_size = strlen(name) + 1;
    subscription *self = malloc(sizeof *self + name_size);
    if (!self) {
        fail_for_memory(error);
        return NULL;
    }
    *self = (subscription){
        .relay = owner,
        .link = origin_connect(owner, OUTAGE_NS, on_event, on_message, self, error),
        .deadline_ns = hub_now_ns(owner->hub) + ORIGIN_PATIENCE_NS,
        .arena.limit_bytes = SIZE_MAX,
        .ending.request = {
            .mail.kind = MAIL_REQUEST, .action = ROOM_FEED, .dues.take_back = keep_ending}};
    if (!self->link) {
        free(self);
        return NULL;
    }
    memcpy(self->name, name, name_size);
    STAILQ_INIT(&self->joins);
    LIST_INSERT_HEAD(&owner->starting, self, entry);
    owner->starting_count++;
    owner->upstream.unlinked_rooms++;
    orr_client_join_def join = orr_default_client_join(name, ORR_CLIENT_ROLE_SPECTATOR);
    join.snapshot_rate = UINT32_MAX;
    join.velocities = join.events = true;
    orr_client_join(self->link, &join);
    return self;
}

static bool check_room_limit(const relay *owner, wire_error *error)
{
    const hub *host = owner->hub;
    return host->rooms.count + owner->starting_count < host->limits.max_rooms ||
           wire_fail(error, WIRE_CODE(LIMIT),
                     "the relay is at its limit of %" PRIu64 " rooms (--max-rooms)",
                     host->limits.max_rooms);
}

bool subscription_await(relay *owner, room_request *join)
{
    const char *name = join->message->join->room;
    subscription *found = LIST_FIRST(&owner->starting);
    while (found && strcmp(found->name, name) != 0)
        found = LIST_NEXT(found, entry);
    if (!found && check_room_limit(owner, &join->error)) {
        found = subscribe(owner, name, &join->error);
        requests_add_debt(join->client, COMMANDS_PER_SUBSCRIPTION);
    }
    if (found)
        STAILQ_INSERT_TAIL(&found->joins, &join->mail, link);
    return found != NULL;
}

// All of them

static void give_up_starting(relay *owner, uint64_t due_ns, const wire_error *reason)
{
    for (subscription *each = LIST_FIRST(&owner->starting), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, entry);
        if (each->deadline_ns > due_ns)
            continue;
        end_for(each, reason);
        settle(each);
    }
}

void subscriptions_sweep(relay *owner, uint64_t now_ns)
{
    give_up_starting(owner, now_ns, &origin_is_silent);
    for (subscription *each = LIST_FIRST(&owner->open); each; each = LIST_NEXT(each, entry)) {
        if (!each->link || now_ns < each->deadline_ns)
            continue;
        each->deadline_ns = now_ns + TOKEN_RENEWAL_NS;
        origin_renew_token(owner, each->link);
    }
}

// The hub ends the rooms that are open.
void subscriptions_stop(relay *owner, const wire_error *reason)
{
    give_up_starting(owner, UINT64_MAX, reason);
}
