// What a game has beside its physics: who plays, its state, and its own messages.
//
// What these hand out is valid until the next poll. Requests are as in request.h.
#ifndef ORRERY_CLIENT_GAME_H
#define ORRERY_CLIENT_GAME_H

#include <orrery/client/core.h>

/// A user who holds a player's seat.
typedef struct orr_client_player {
    const char *user;
    /// Their connection has dropped, and their seat is being kept.
    bool away;
} orr_client_player;

/// The joined room's players, in the order that they came. Null past the last.
ORR_CLIENT_API size_t orr_client_player_count(const orr_client *client);
ORR_CLIENT_API const orr_client_player *orr_client_player_at(const orr_client *client,
                                                             size_t index);

/// The game's public state as the newest snapshot shows it, in order of key. Values are JSON.
ORR_CLIENT_API size_t orr_client_game_state_count(const orr_client *client);
ORR_CLIENT_API const orr_client_entry *orr_client_game_state_at(const orr_client *client,
                                                                size_t index);

/// One key's JSON, or null if it has none.
ORR_CLIENT_API const char *orr_client_find_game_state(const orr_client *client, const char *key);

/// Asks for the public state or, as an admin, the `hidden` one. The reply has the `entries`.
ORR_CLIENT_API uint64_t orr_client_get_game_state(orr_client *client, bool hidden);

/// A command, for an admin. A null `json` removes the key.
ORR_CLIENT_API uint64_t orr_client_set_game_state(orr_client *client, const char *key,
                                                  const char *json, bool hidden);

/// A player's message goes to the room's rules and its admins. An admin's goes to the user `to`,
/// or to everyone if that is null. `json` may be null.
ORR_CLIENT_API uint64_t orr_client_send_message(orr_client *client, const char *type,
                                                const char *json, const char *to);

#endif
