// Who is in a room: its users, and their seats. It is plain data, but for a seat's `member`.
//
// Each connection that joins gets a seat. A player's or an admin's can outlast the connection, and
// is then said to be kept.
#ifndef ORRERY_ROOM_SEATING_H
#define ORRERY_ROOM_SEATING_H

#include "room/interest.h"
#include "room/reply_log.h"

typedef struct room_user room_user;

typedef TAILQ_HEAD(held_queue, held_command) held_queue;

typedef struct seat {
    TAILQ_ENTRY(seat) link, kept_link;
    room_user *user;
    Orrery__V1__Role role;
    /// Null while it is kept, which is until `expiry_ns`.
    room_member *member;
    uint64_t expiry_ns;
    seat_key key;
    /// Names it in storage.
    uint64_t number;
    /// Of the latest request that must not apply twice, and of the latest command.
    uint64_t last_sequence, last_command;
    /// Every command up to this sequence had been answered by this tick.
    uint64_t applied_sequence, applied_tick;
    reply_log replies;
    /// That of its last member.
    interest_trail trail;
    /// Its commands for future ticks, in order of sequence.
    held_queue held;
} seat;

typedef enum user_presence {
    USER_ABSENT, ///< Not in the roster, though perhaps watching.
    USER_AWAY,
    USER_PLAYING,
} user_presence;

/// What a player is allowed only so much of.
typedef enum user_allowance {
    ALLOWANCE_REQUESTS,
    ALLOWANCE_COMMANDS,
    ALLOWANCE_QUERY_TIME,
    ALLOWANCE_MESSAGE_BYTES,
    ALLOWANCE_JOINS,
    ALLOWANCE_COUNT,
} user_allowance;

struct room_user {
    /// Points to `name_text`. It comes first, so that the index can compare a user with a name.
    char *name;
    TAILQ_ENTRY(room_user) link;
    TAILQ_HEAD(, seat) seats;
    /// As the roster has it.
    user_presence presence;
    /// The user is remembered until all of these are full, so that leaving does not fill them.
    uint64_t full_ns[ALLOWANCE_COUNT];
    /// Of its commands for future ticks.
    size_t held_count, held_bytes;
    char name_text[];
};

typedef TAILQ_HEAD(user_list, room_user) user_list;

typedef struct seating {
    /// Each user is in one of these. The roster is in the order that they came.
    user_list roster, others;
    /// All users by name, as a `tsearch` tree.
    void *index;
    /// In order of expiry.
    TAILQ_HEAD(seat_list, seat) kept;
    uint64_t last_number;
    /// Users in the roster, spectators' seats, and kept seats.
    uint32_t player_count, spectator_count, kept_count;
} seating;

void seating_init(seating *self);

/// No seat may hold a command.
void seating_release(seating *self);

/// Returns null if there is no such user.
room_user *seating_find_user(const seating *self, const char *name);

/// Finds or adds one, and forgets some of whom nothing is left. Returns null if memory is out.
room_user *seating_admit_user(seating *self, const char *name, uint64_t now_ns);

/// Returns null if memory is out. Give it a member at once.
seat *seating_add(seating *self, room_user *user, Orrery__V1__Role role, const seat_key *key);

/// Returns null if the user has no seat with this key.
seat *seating_find_key(const seating *self, const char *user, const char *key);

/// Takes its member away. `expiry_ns` is no earlier than any other seat's.
void seating_keep(seating *self, seat *kept, uint64_t expiry_ns);

/// Gives a seat to a member, whether it was kept or another's.
void seating_hand_over(seating *self, seat *taken, room_member *member);

/// It must hold no command.
void seating_remove(seating *self, seat *removed);

/// The kept seat that has to go because there are too many, in the room or of this user's; or null.
seat *seating_surplus(const seating *self, const room_user *user);

/// Brings the roster in line with the user's seats. Returns the change, or 0 if there is none.
Orrery__V1__RosterChange seating_update_roster(seating *self, room_user *user);

/// Fills in the `roster`, in `arena`. Returns false only if that ran out.
bool seating_list_roster(const seating *self, wire_arena *arena, Orrery__V1__Joined *joined);

#endif
