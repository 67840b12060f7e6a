// The joined room's players.
#include "roster.h"

#include "connection.h"

size_t orr_client_player_count(const orr_client *client)
{
    return client->stay.roster.size / sizeof(orr_client_player);
}

const orr_client_player *orr_client_player_at(const orr_client *client, size_t index)
{
    const orr_client_player *players = queue_front(&client->stay.roster);
    return index < orr_client_player_count(client) ? &players[index] : NULL;
}

static orr_client_player *find(const byte_queue *roster, const char *user)
{
    orr_client_player *players = queue_front(roster);
    for (size_t i = 0; i < roster->size / sizeof *players; i++)
        if (strcmp(players[i].user, user) == 0)
            return &players[i];
    return NULL;
}

static size_t player_bytes(const char *user)
{
    return sizeof(orr_client_player) + strlen(user);
}

static bool add(orr_client *client, const char *user, bool away)
{
    room_stay *stay = &client->stay;
    stay->roster_bytes += player_bytes(user);
    char *copy = stay->roster_bytes <= client->def.memory_limit_bytes ? strdup(user) : NULL;
    orr_client_player *player = copy ? queue_push(&stay->roster, sizeof *player) : NULL;
    if (player)
        *player = (orr_client_player){copy, away};
    else
        free(copy);
    return player != NULL;
}

static void take_out(room_stay *stay, orr_client_player *player)
{
    orr_client_player *first = queue_front(&stay->roster);
    stay->roster_bytes -= player_bytes(player->user);
    free((char *)player->user);
    memmove(first + 1, first, (size_t)(player - first) * sizeof *player);
    queue_pop(&stay->roster, sizeof *player);
}

static bool tell_of(orr_client *client, orr_client_event_kind kind, const char *user, uint64_t tick)
{
    const char *copy = arena_text(&client->arena, user);
    return copy && client_queue_event(client, (orr_client_event){kind, .tick = tick, .user = copy});
}

static bool change(orr_client *client, const Orrery__V1__RosterEvent *event)
{
    orr_client_player *player = find(&client->stay.roster, event->user);
    const bool away = event->change == ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_AWAY;
    const bool back = event->change == ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_BACK;
    if (!player)
        return event->change != ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_JOINED ||
               (add(client, event->user, false) &&
                tell_of(client, ORR_CLIENT_EVENT_PLAYER_JOINED, event->user, event->tick));
    if (event->change == ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_LEFT) {
        take_out(&client->stay, player);
        return tell_of(client, ORR_CLIENT_EVENT_PLAYER_LEFT, event->user, event->tick);
    }
    if (player->away ? !back : !away)
        return true;
    player->away = away;
    return tell_of(client, away ? ORR_CLIENT_EVENT_PLAYER_AWAY : ORR_CLIENT_EVENT_PLAYER_BACK,
                   event->user, event->tick);
}

static bool out_of_memory(wire_error *error)
{
    return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the roster");
}

bool roster_apply(orr_client *client, const Orrery__V1__RosterEvent *event, wire_error *error)
{
    return !client->mirror.name || !event->user || change(client, event) || out_of_memory(error);
}

static bool tell_differences(orr_client *client, const byte_queue *before, uint64_t tick)
{
    bool ok = true;
    const orr_client_player *old = queue_front(before);
    for (size_t i = 0; ok && i < before->size / sizeof *old; i++)
        if (!find(&client->stay.roster, old[i].user))
            ok = tell_of(client, ORR_CLIENT_EVENT_PLAYER_LEFT, old[i].user, tick);
    for (size_t i = 0; ok && i < orr_client_player_count(client); i++) {
        const orr_client_player *now = orr_client_player_at(client, i);
        const orr_client_player *was = find(before, now->user);
        if (!was)
            ok = tell_of(client, ORR_CLIENT_EVENT_PLAYER_JOINED, now->user, tick);
        if (ok && now->away != (was && was->away))
            ok = tell_of(client,
                         now->away ? ORR_CLIENT_EVENT_PLAYER_AWAY : ORR_CLIENT_EVENT_PLAYER_BACK,
                         now->user, tick);
    }
    return ok;
}

bool roster_replace(orr_client *client, const Orrery__V1__Joined *joined, bool tell,
                    wire_error *error)
{
    byte_queue before = client->stay.roster;
    client->stay.roster = (byte_queue){0};
    client->stay.roster_bytes = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < joined->n_roster; i++)
        if (joined->roster[i]->user)
            ok = add(client, joined->roster[i]->user, joined->roster[i]->away);
    ok = ok && (!tell || tell_differences(client, &before, joined->room->tick));
    roster_release(&before);
    return ok || out_of_memory(error);
}

void roster_release(byte_queue *roster)
{
    orr_client_player *players = queue_front(roster);
    for (size_t i = 0; i < roster->size / sizeof *players; i++)
        free((char *)players[i].user);
    queue_release(roster);
}
