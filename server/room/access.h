// The one place that decides who may do what. Whatever its tables do not grant is FORBIDDEN.
//
// A request is checked twice: against the client's token when it arrives, and against the joined
// role, the room's terms and its bodies just before a room carries it out.
#ifndef ORRERY_ROOM_ACCESS_H
#define ORRERY_ROOM_ACCESS_H

#include "room/identity.h"
#include "world/world.h"

// On arrival

/// For every request after the hello, before it is routed. It tells nothing of which rooms exist.
bool access_check_request(const identity *who, const Orrery__V1__ClientMessage *request,
                          wire_error *error);

/// Whether a room may be listed, joined or closed. `template_name` is the one that it was made
/// from, or null.
bool access_allows_room(const identity *who, const char *room, const char *template_name);

/// The same, with an error.
bool access_check_room(const identity *who, const char *room, const char *template_name,
                       wire_error *error);

/// Whether a template may be listed, or named in a join.
bool access_allows_template(const identity *who, const char *template_name);

// In a room

/// What a room needs to know of a request's sender.
typedef struct access_actor {
    const char *user;
    /// As joined, or ROLE_STRANGER.
    Orrery__V1__Role role;
    /// The identity's.
    Orrery__V1__Role highest_role;
    /// Whether a token vouched for that.
    bool is_authenticated;
} access_actor;

/// It points into `who`.
access_actor access_actor_for(const identity *who, Orrery__V1__Role joined_role);

/// For every request that a room is about to carry out, a join and a close too. If it is a player's
/// spawn, this makes the body theirs, with a name in `arena`, which is that of the request.
bool access_check_in_room(const access_actor *who, world *simulated,
                          const Orrery__V1__ClientMessage *request, wire_arena *arena,
                          wire_error *error);

#endif
