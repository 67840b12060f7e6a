// The lists of a room's users and seats, and the roster that follows from them.
#include "room/seating.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "room/audience.h"

#define CHANGE(name) ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_##name

/// A kept seat costs memory and needs no connection, so the limit on those does not bound them.
#define MAX_KEPT_PER_ROOM 1024
#define MAX_KEPT_PER_USER 16
/// More than one, so that users are forgotten faster than they are added.
#define REVIEWS_PER_ADMISSION 4

void seating_init(seating *self)
{
    *self = (seating){0};
    TAILQ_INIT(&self->roster);
    TAILQ_INIT(&self->others);
    TAILQ_INIT(&self->kept);
}

static void free_seat(seat *freed)
{
    reply_log_release(&freed->replies);
    free(freed);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void free_user(seating *self, room_user *user)
{
    for (seat *each = TAILQ_FIRST(&user->seats), *next = NULL; each; each = next) {
        next = TAILQ_NEXT(each, link);
        free_seat(each);
    }
    tdelete(user, &self->index, compare_names);
    free(user);
}

void seating_release(seating *self)
{
    TAILQ_CONCAT(&self->others, &self->roster, link);
    for (room_user *user = TAILQ_FIRST(&self->others), *next = NULL; user; user = next) {
        next = TAILQ_NEXT(user, link);
        free_user(self, user);
    }
}

// Users

room_user *seating_find_user(const seating *self, const char *name)
{
    void *const *node = tfind(&name, &self->index, compare_names);
    return node ? *node : NULL;
}

static bool is_forgettable(const room_user *user, uint64_t now_ns)
{
    bool forgettable = TAILQ_EMPTY(&user->seats);
    for (size_t i = 0; forgettable && i < ALLOWANCE_COUNT; i++)
        forgettable = user->full_ns[i] <= now_ns;
    return forgettable;
}

static void forget_some(seating *self, uint64_t now_ns)
{
    room_user *user = TAILQ_FIRST(&self->others);
    for (int i = 0; user && i < REVIEWS_PER_ADMISSION; i++) {
        room_user *next = TAILQ_NEXT(user, link);
        TAILQ_REMOVE(&self->others, user, link);
        if (is_forgettable(user, now_ns))
            free_user(self, user);
        else
            TAILQ_INSERT_TAIL(&self->others, user, link);
        user = next;
    }
}

room_user *seating_admit_user(seating *self, const char *name, uint64_t now_ns)
{
    forget_some(self, now_ns);
    room_user *user = seating_find_user(self, name);
    if (user)
        return user;
    const size_t name_size = strlen(name) + 1;
    user = calloc(1, sizeof *user + name_size);
    if (!user)
        return NULL;
    user->name = memcpy(user->name_text, name, name_size);
    if (!tsearch(user, &self->index, compare_names)) {
        free(user);
        return NULL;
    }
    TAILQ_INIT(&user->seats);
    TAILQ_INSERT_TAIL(&self->others, user, link);
    return user;
}

// Seats

seat *seating_add(seating *self, room_user *user, Orrery__V1__Role role, const seat_key *key)
{
    seat *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = (seat){.user = user, .role = role, .key = *key, .number = ++self->last_number};
    TAILQ_INIT(&added->held);
    TAILQ_INSERT_TAIL(&user->seats, added, link);
    self->spectator_count += role == ROLE_SPECTATOR;
    return added;
}

/// It takes as long wherever they differ, so that timing tells nothing of a key.
static bool is_same_key(const seat_key *key, const char *text)
{
    unsigned difference = 0;
    for (size_t i = 0; i < SEAT_KEY_LENGTH; i++)
        difference |= (unsigned)(key->text[i] ^ text[i]);
    return difference == 0;
}

seat *seating_find_key(const seating *self, const char *user, const char *key)
{
    const room_user *holder = seating_find_user(self, user);
    seat *each = holder && strlen(key) == SEAT_KEY_LENGTH ? TAILQ_FIRST(&holder->seats) : NULL;
    while (each && !is_same_key(&each->key, key))
        each = TAILQ_NEXT(each, link);
    return each;
}

static void vacate(seat *held)
{
    if (held->member) {
        held->member->seat = NULL;
        held->member->user = NULL;
    }
    held->member = NULL;
}

void seating_keep(seating *self, seat *kept, uint64_t expiry_ns)
{
    vacate(kept);
    kept->expiry_ns = expiry_ns;
    TAILQ_INSERT_TAIL(&self->kept, kept, kept_link);
    self->kept_count++;
}

static void stop_keeping(seating *self, seat *kept)
{
    if (!kept->expiry_ns)
        return;
    kept->expiry_ns = 0;
    TAILQ_REMOVE(&self->kept, kept, kept_link);
    self->kept_count--;
}

void seating_hand_over(seating *self, seat *taken, room_member *member)
{
    stop_keeping(self, taken);
    vacate(taken);
    taken->member = member;
    member->seat = taken;
}

void seating_remove(seating *self, seat *removed)
{
    stop_keeping(self, removed);
    vacate(removed);
    self->spectator_count -= removed->role == ROLE_SPECTATOR;
    TAILQ_REMOVE(&removed->user->seats, removed, link);
    free_seat(removed);
}

seat *seating_surplus(const seating *self, const room_user *user)
{
    seat *oldest = NULL;
    size_t count = 0;
    for (seat *each = TAILQ_FIRST(&self->kept); each; each = TAILQ_NEXT(each, kept_link))
        if (each->user == user && count++ == 0)
            oldest = each;
    if (count > MAX_KEPT_PER_USER)
        return oldest;
    return self->kept_count > MAX_KEPT_PER_ROOM ? TAILQ_FIRST(&self->kept) : NULL;
}

// The roster

static user_presence presence_of(const room_user *user)
{
    user_presence presence = USER_ABSENT;
    for (const seat *each = TAILQ_FIRST(&user->seats); each; each = TAILQ_NEXT(each, link)) {
        if (each->role == ROLE_PLAYER && each->member)
            return USER_PLAYING;
        if (each->role == ROLE_PLAYER)
            presence = USER_AWAY;
    }
    return presence;
}

Orrery__V1__RosterChange seating_update_roster(seating *self, room_user *user)
{
    const user_presence before = user->presence;
    user->presence = presence_of(user);
    if (user->presence == before)
        return CHANGE(UNSPECIFIED);
    if (user->presence == USER_ABSENT) {
        self->player_count--;
        TAILQ_REMOVE(&self->roster, user, link);
        TAILQ_INSERT_TAIL(&self->others, user, link);
        return CHANGE(LEFT);
    }
    if (before != USER_ABSENT)
        return user->presence == USER_AWAY ? CHANGE(AWAY) : CHANGE(BACK);
    self->player_count++;
    TAILQ_REMOVE(&self->others, user, link);
    TAILQ_INSERT_TAIL(&self->roster, user, link);
    return CHANGE(JOINED);
}

bool seating_list_roster(const seating *self, wire_arena *arena, Orrery__V1__Joined *joined)
{
    Orrery__V1__Player *players = wire_arena_allocate(arena, self->player_count, sizeof *players);
    joined->roster = wire_arena_allocate(arena, self->player_count, sizeof *joined->roster);
    if (!players || !joined->roster)
        return false;
    for (room_user *user = TAILQ_FIRST(&self->roster); user; user = TAILQ_NEXT(user, link)) {
        const size_t name_size = strlen(user->name) + 1;
        char *name = wire_arena_allocate(arena, name_size, 1);
        if (!name)
            return false;
        Orrery__V1__Player *player = &players[joined->n_roster];
        *player = (Orrery__V1__Player)ORRERY__V1__PLAYER__INIT;
        player->user = memcpy(name, user->name, name_size);
        player->has_away = player->away = user->presence == USER_AWAY;
        joined->roster[joined->n_roster++] = player;
    }
    return true;
}
