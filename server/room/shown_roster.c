// Keeps a list of players from the events that tell of them.
#include "room/shown_roster.h"

#include <stdlib.h>
#include <string.h>

#define CHANGE(name) ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_##name

typedef struct shown_player {
    TAILQ_ENTRY(shown_player) link;
    bool away;
    char name[];
} shown_player;

static size_t player_bytes(const char *name)
{
    return sizeof(shown_player) + strlen(name) + 1;
}

static bool add_player(shown_roster *self, const char *name)
{
    shown_player *added = malloc(player_bytes(name));
    if (!added)
        return false;
    added->away = false;
    memcpy(added->name, name, strlen(name) + 1);
    TAILQ_INSERT_TAIL(&self->players, added, link);
    self->count++;
    self->bytes += player_bytes(name);
    return true;
}

static void remove_player(shown_roster *self, shown_player *removed)
{
    TAILQ_REMOVE(&self->players, removed, link);
    self->count--;
    self->bytes -= player_bytes(removed->name);
    free(removed);
}

bool shown_roster_follow(shown_roster *self, const Orrery__V1__RosterEvent *event)
{
    if (event->change == CHANGE(JOINED))
        return add_player(self, event->user);
    shown_player *player = TAILQ_FIRST(&self->players);
    while (player && strcmp(player->name, event->user) != 0)
        player = TAILQ_NEXT(player, link);
    if (player && event->change == CHANGE(LEFT))
        remove_player(self, player);
    else if (player)
        player->away = event->change == CHANGE(AWAY);
    return true;
}

void shown_roster_init(shown_roster *self)
{
    *self = (shown_roster){0};
    TAILQ_INIT(&self->players);
}

void shown_roster_release(shown_roster *self)
{
    for (shown_player *each = TAILQ_FIRST(&self->players), *next = NULL; each; each = next) {
        next = TAILQ_NEXT(each, link);
        free(each);
    }
}

bool shown_roster_list(const shown_roster *self, wire_arena *arena, Orrery__V1__Joined *joined)
{
    Orrery__V1__Player *players = wire_arena_allocate(arena, self->count, sizeof *players);
    joined->roster = wire_arena_allocate(arena, self->count, sizeof *joined->roster);
    if (!players || !joined->roster)
        return false;
    for (shown_player *each = TAILQ_FIRST(&self->players); each; each = TAILQ_NEXT(each, link)) {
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
