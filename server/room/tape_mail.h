// What a persistent or recorded room sends to be stored.
//
// A turn's tape mail comes out ahead of its requests. It holds all that those have caused, the
// rules' part included, so its pieces must commit together.
#ifndef ORRERY_ROOM_TAPE_MAIL_H
#define ORRERY_ROOM_TAPE_MAIL_H

#include "room/mail.h"
#include "store/store.h"

typedef struct tape_mail {
    mail mail;
    /// If it is not the tape of the room's last mail, that tape is over. A new one starts with a
    /// checkpoint, and a recovered room goes on with its own.
    tape_id tape;
    uint32_t tick_rate;
    bool is_recording;
    /// Whether a reply waits for it.
    bool is_awaited;
    /// Whether `pieces` holds a checkpoint, and whether the first of them with a place is one that
    /// is `after_gap`. Once a mail is lost, the rest are of no use until one that `mends_gap`.
    bool has_checkpoint, mends_gap;
    /// The tape is over and no other follows. The end of the room itself is not marked so.
    bool is_last;
    /// May be null. Set it to null to keep them.
    piece *pieces;
} tape_mail;

/// Accepts null.
static inline void tape_mail_destroy(tape_mail *self)
{
    if (self)
        piece_destroy(self->pieces);
    free(self);
}

#endif
