// The roster as a delay's spectators have been told it, for those who join later.
#include <string.h>

#include "room/delay_private.h"

#define CHANGE(name) ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_##name

typedef struct delayed_player {
    TAILQ_ENTRY(delayed_player) link;
    bool away;
    char name[];
} delayed_player;

static size_t player_bytes(const char *name)
{
    return sizeof(delayed_player) + strlen(name) + 1;
}

static bool add_player(delay *self, const char *name)
{
    delayed_player *added = malloc(player_bytes(name));
    if (!added)
        return false;
    added->away = false;
    memcpy(added->name, name, strlen(name) + 1);
    TAILQ_INSERT_TAIL(&self->roster, added, link);
    self->player_count++;
    self->roster_bytes += player_bytes(name);
    return true;
}

static void remove_player(delay *self, delayed_player *removed)
{
    TAILQ_REMOVE(&self->roster, removed, link);
    self->player_count--;
    self->roster_bytes -= player_bytes(removed->name);
    free(removed);
}

bool delay_follow_roster(delay *self, const Orrery__V1__RosterEvent *event)
{
    if (event->change == CHANGE(JOINED))
        return add_player(self, event->user);
    delayed_player *player = TAILQ_FIRST(&self->roster);
    while (player && strcmp(player->name, event->user) != 0)
        player = TAILQ_NEXT(player, link);
    if (player && event->change == CHANGE(LEFT))
        remove_player(self, player);
    else if (player)
        player->away = event->change == CHANGE(AWAY);
    return true;
}

void delay_release_roster(delay *self)
{
    for (delayed_player *each = TAILQ_FIRST(&self->roster), *next = NULL; each; each = next) {
        next = TAILQ_NEXT(each, link);
        free(each);
    }
}

// No member is there yet to hear these but the delay.
void delay_post_roster(room *live)
{
    for (room_user *user = TAILQ_FIRST(&live->seating.roster); user;
         user = TAILQ_NEXT(user, link)) {
        talk_announce(live, user, CHANGE(JOINED), NULL);
        if (user->presence == USER_AWAY)
            talk_announce(live, user, CHANGE(AWAY), NULL);
    }
}

bool delay_list_roster(const room *live, wire_arena *arena, Orrery__V1__Joined *joined)
{
    const delay *self = live->delay;
    Orrery__V1__Player *players = wire_arena_allocate(arena, self->player_count, sizeof *players);
    joined->roster = wire_arena_allocate(arena, self->player_count, sizeof *joined->roster);
    if (!players || !joined->roster)
        return false;
    for (delayed_player *each = TAILQ_FIRST(&self->roster); each; each = TAILQ_NEXT(each, link)) {
        const size_t name_size = strlen(each->name) + 1;
        char *name = wire_arena_allocate(arena, name_size, 1);
        if (!name)
            return false;
        Orrery__V1__Player *player = &players[joined->n_roster];
        *player = (Orrery__V1__Player)ORRERY__V1__PLAYER__INIT;
        player->user = memcpy(name, each->name, name_size);
        player->has_away = player->away = each->away;
        joined->roster[joined->n_roster++] = player;
    }
    return true;
}
