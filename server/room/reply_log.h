// The latest replies to a seat's requests, so that one which is sent again gets the same answer.
#ifndef ORRERY_ROOM_REPLY_LOG_H
#define ORRERY_ROOM_REPLY_LOG_H

#include "room/mail.h"

/// More than a client may send in one burst, by default.
#define REPLY_LOG_KEPT 1024

typedef struct logged_reply {
    uint64_t sequence, tick;
    /// The error's message, or else the warnings, each followed by a NUL. May be null.
    char *text;
    uint32_t id;
    uint16_t text_size;
    /// An `ErrorCode`, or 0 for a success.
    uint16_t code;
} logged_reply;

/// A ring, in the order of answering. All zeros is empty.
typedef struct reply_log {
    logged_reply *entries;
    uint32_t first, count, capacity;
    /// This many of the oldest have lost their text, to keep `text_bytes` within its bound.
    uint32_t stripped_count;
    size_t text_bytes;
    /// The highest sequence that is no longer here.
    uint64_t forgotten_sequence;
} reply_log;

/// Takes an answered request. It cannot fail: short of memory, it forgets.
void reply_log_add(reply_log *self, const room_request *answered);

/// The same, for a copy of one that was logged before.
void reply_log_add_copy(reply_log *self, const logged_reply *original);

/// The oldest is at 0.
const logged_reply *reply_log_at(const reply_log *self, uint32_t index);

/// Returns null if it is not here. The newest are the quickest to find.
const logged_reply *reply_log_find(const reply_log *self, uint64_t sequence);

/// Writes the answer on a request that has been sent again.
void reply_log_repeat(const logged_reply *reply, room_request *request);

void reply_log_release(reply_log *self);

#endif
