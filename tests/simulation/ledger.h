// Every request of a run, and what is known of each. One count numbers those of all clients.
#ifndef ORRERY_TESTS_SIMULATION_LEDGER_H
#define ORRERY_TESTS_SIMULATION_LEDGER_H

#include "wire/error.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

typedef struct outcome {
    /// 0 for a success.
    Orrery__V1__ErrorCode code;
    uint64_t tick;
    uint32_t id;
} outcome;

typedef struct sent_request {
    uint64_t sequence;
    Orrery__V1__ClientMessage *message;
    /// The join that it was sent behind, or null.
    struct sent_request *join;
    uint32_t sends;
    bool is_answered;
    /// Whether its sender has been told that it did not apply, and has not sent it since.
    bool is_ruled_out;
    /// What a resend must be told, if `is_remembered`.
    outcome first_outcome;
    bool is_remembered;

    /// The room that a join has entered, that a close has reached or that a create has made.
    struct history *room;
    /// Where it is in its room's history. Both are 0 until it has applied, and once that is lost.
    size_t moment, milestone;

    // Of a join.
    /// The latest command that has applied behind it, of those that name no tick.
    uint64_t last_applied;
    /// The highest sequence that `applied` has named.
    uint64_t last_shown;
    bool has_left, has_durable_seat, has_seen_restart, may_have_lost_seat;
} sent_request;

void ledger_start(void);

/// Also the latest sequence.
uint64_t ledger_count(void);

/// `json` is a `ClientMessage` less its braces and its sequence, and with ' for ".
sent_request *ledger_add(sent_request *join, const char *json);

sent_request *ledger_find(uint64_t sequence);

static inline bool request_is(const sent_request *self, Orrery__V1__ClientMessage__RequestCase kind)
{
    return self->message->request_case == kind;
}

bool request_applies_once(const sent_request *self);

/// 0 unless it is a command that names a tick.
uint64_t request_aim(const sent_request *self);

#endif
