// One room on a fake clock, with a few guests, whose tapes go into memory. It uses the fixture.
#ifndef ORRERY_TESTS_UNIT_SERVER_TAPED_ROOM_H
#define ORRERY_TESTS_UNIT_SERVER_TAPED_ROOM_H

#include "room/verification.h"
#include "unit/server/memory_tape.h"
#include "unit/server/world_fixture.h"

/// The players are "ada", "bob" and "cy".
enum {
    ADMIN,
    ADA,
    BOB,
    CY,
    GUESTS,
};

#define MAX_SEQUENCE 512
#define MAX_TAPES 4

typedef struct answer {
    /// How often it has come, and what it last was.
    uint32_t count;
    Orrery__V1__ErrorCode code;
    uint64_t tick;
    uint32_t id;
    bool awaits_storage;
    /// The error's message, or the recording's id.
    char text[96];
} answer;

typedef struct guest {
    /// Null while they have no connection.
    room_member *member;
    /// Empty while they have no seat.
    seat_key key;
    stream_gate gate;
    uint64_t sequence, resumed_sequence;
    /// By sequence. The requests are packed, in the fixture's arena.
    wire_bytes requests[MAX_SEQUENCE];
    answer answers[MAX_SEQUENCE];
} guest;

typedef struct taped_room {
    room *room;
    world *world;
    room_settings settings;
    uint64_t now_ns, due_ns, turns;
    /// How long each turn takes.
    uint64_t turn_ns;
    mail_queue inbox;
    guest guests[GUESTS];

    /// `tape` is the latest.
    memory_tape *tapes[MAX_TAPES], *tape;
    size_t tape_count, ids_made;
    /// While set, tape mail is thrown away.
    bool loses_mail;
    /// May be null. Called after each turn that has added to a tape.
    void (*on_stored)(struct taped_room *self);
    void *user;
} taped_room;

/// It is in the fixture's arena.
Orrery__V1__Scene *taped_scene(const char *json);

/// Takes the first turn. Of the settings, only those on storage, the serial and `paused` count.
taped_room *taped_open(const Orrery__V1__Scene *scene, room_settings settings);

/// Destroys the room, as a crash would, and its tapes.
void taped_close(taped_room *self);

// These only post. Those that return an answer return where it will be.

/// Takes their seat back if they have one.
answer *taped_join(taped_room *self, int who);
void taped_leave(taped_room *self, int who);
void taped_drop(taped_room *self, int who);
answer *taped_post(taped_room *self, int who, const Orrery__V1__ClientMessage *message);
answer *taped_resend(taped_room *self, int who, uint64_t sequence);

/// Takes turns until every request has come back, while time stands still.
void taped_settle(taped_room *self);

/// Posts a `ClientMessage` given as JSON, and settles.
answer *taped_ask(taped_room *self, int who, const char *json);

void taped_run_for(taped_room *self, uint64_t duration_ns);

/// For a room that is awake.
void taped_run_to_tick(taped_room *self, uint64_t tick);

/// Ends the room with that code, and takes its last turn and its leftovers.
void taped_end(taped_room *self, Orrery__V1__ErrorCode code);

tape_source taped_source(const memory_tape *tape);

/// Throws the room away, and goes on with one from its tape. No guest is connected then.
tape_outcome taped_restart(taped_room *self);

/// Of all that has to survive a crash: the world, the clock's state, the seats and what they hold.
uint64_t room_portrait(const room *any);

/// That of the room that the tape recovers to.
uint64_t recovered_portrait(const memory_tape *tape, tape_outcome *outcome);

/// `*why_not` gets the last reason for which it could not compare, or "".
verification verify_in_memory(const memory_tape *tape, wire_error *why_not);

/// Puts another command in place of the journal's last entry, which is one.
void replace_command(piece *changed, const char *json);

/// Makes its checkpoints those of another simulation revision.
void make_foreign(memory_tape *tape);

#endif
