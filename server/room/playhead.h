// A position in a recording, and the two pieces that are held there: the one that is being shown,
// and the one after it. It feeds a mirror, and knows nothing of clocks or requests.
#ifndef ORRERY_ROOM_PLAYHEAD_H
#define ORRERY_ROOM_PLAYHEAD_H

#include "room/frames.h"
#include "room/reading_mail.h"

#define MAX_SKIP_NOTE_BYTES 127

/// Set the first three fields, and leave the rest zero until `playhead_seek`.
typedef struct playhead {
    frames_reader *reader;
    /// Hears the cause of each skip.
    void (*warn)(void *user, const char *text);
    void *user;

    recording_span span;
    /// What is shown, and the last frame at or before that.
    uint64_t tick, frame_tick;
    frames_reel *current, *next;
    /// Whether `next` has been read. If it is null then, nothing followed at the time.
    bool knows_next;
    /// Of what lies between the two.
    reading_loss loss;
    /// Whether the rest of `current` could not be shown.
    bool is_broken;
    /// For `Playback.skipped`. Empty if there is nothing to say.
    char skipped[MAX_SKIP_NOTE_BYTES + 1];
} playhead;

void playhead_release(playhead *self);

/// Takes the answer to a reading that has not failed and, if that was for a seek, is yet to be
/// given to `playhead_seek`.
void playhead_note(playhead *self, reading_mail *answered);

/// Whether a seek to the tick needs no reading.
bool playhead_holds(const playhead *self, uint64_t tick);

// These two skip what is damaged. They fail for frames that are too new or over a limit.

/// Shows the tick from a keyframe. `answered` is null for a tick that it holds.
bool playhead_seek(playhead *self, uint64_t tick, reading_mail *answered, wire_error *error);

/// Goes forward to the tick, or as far as has been read.
bool playhead_advance(playhead *self, uint64_t tick, wire_error *error);

/// The next tick that changes what is shown or is the last. UINT64_MAX if it cannot go on.
uint64_t playhead_next_stop(const playhead *self);

/// Whether it cannot tell what comes next until a reading is back.
bool playhead_is_starved(const playhead *self);

/// Never, while the recording is live.
bool playhead_is_at_end(const playhead *self);

#endif
