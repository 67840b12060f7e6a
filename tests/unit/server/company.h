// Named clients on the rig, and a transcript of what each has been told unasked.
#ifndef ORRERY_TESTS_SERVER_COMPANY_H
#define ORRERY_TESTS_SERVER_COMPANY_H

#include <stdlib.h>
#include <string.h>

#include "rig.h"
#include "wire/text.h"

#define SPAWN "'command': {'spawn': {" BALL "}}"
/// Nothing in it moves, so it is parked.
#define STILL "'gravity': [0, 0, 0]"

/// Indexed as the rig's links are.
static char transcripts[RIG_MAX_CLIENTS][256];

static inline char *transcript_of(talker *client)
{
    return transcripts[link_of(client) - link_of(client)->rig->links];
}

static inline void transcribe(talker *client, const Orrery__V1__ServerMessage *message)
{
    char *text = transcript_of(client);
    const size_t used = strlen(text);
    if (message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_ROSTER_EVENT) {
        const Orrery__V1__RosterEvent *event = message->roster_event;
        snprintf(text + used, sizeof *transcripts - used, "%s %s. ", event->user,
                 wire_enum_word(&orrery__v1__roster_change__descriptor, (int)event->change).text);
    } else if (message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_GAME_MESSAGE) {
        const Orrery__V1__GameMessage *said = message->game_message;
        snprintf(text + used, sizeof *transcripts - used, "%s: %s %s. ",
                 said->user ? said->user : "rules", said->type, said->json ? said->json : "-");
    }
}

/// Checks all that the client has been told since this was last called.
#define expect_heard(client, words)                                                                \
    do {                                                                                           \
        rig_settle(link_of(client)->rig);                                                          \
        assert_string_equal(transcript_of(client), words);                                         \
        *transcript_of(client) = '\0';                                                             \
    } while (false)

/// A client that has said hello as `user`.
static inline talker *visitor(rig *server, const char *user)
{
    talker *client = rig_connect(server);
    client->on_message = transcribe;
    *transcript_of(client) = '\0';
    tell(client, "'hello': {'version': 1, 'user': '%s'}", user);
    return client;
}

/// One that has joined "room", with no snapshots, in request 1.
static inline talker *enter(rig *server, const char *user, const char *role)
{
    talker *client = visitor(server, user);
    ask(client, "'join': {'room': 'room', 'role': '%s', 'snapshot_rate': 0}", role);
    return client;
}

static inline const Orrery__V1__Joined *joined_of(talker *client)
{
    return expect_success(talker_reply(client, 1))->joined;
}

/// A new connection that has asked for the seat of one that came in by `enter`.
static inline talker *come_back(talker *old, const char *role)
{
    talker *client = visitor(link_of(old)->rig, old->welcome->user);
    tell(client, "'join': {'room': 'room', 'role': '%s', 'snapshot_rate': 0, 'seat': '%s'}", role,
         joined_of(old)->seat);
    return client;
}

static inline void drop(talker *client)
{
    connection_drop(link_of(client)->connection);
    rig_settle(link_of(client)->rig);
}

/// Null if it has not come.
static inline const reply *reply_so_far(const talker *client, uint64_t sequence)
{
    return sequence < client->reply_capacity ? client->reply_to[sequence] : NULL;
}

#endif
