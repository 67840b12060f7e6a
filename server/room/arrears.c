// Forgets the removals and events that all have had, and dismisses those who are too far behind.
#include "room/publication.h"
#include "room/tap.h"

static void note_place(stream_place place, stream_place *oldest)
{
    if (place.revision != WORLD_FROM_NOTHING && place.revision < oldest->revision)
        oldest->revision = place.revision;
    if (place.next_event < oldest->next_event)
        oldest->next_event = place.next_event;
}

static void note_oldest(const stream_list *streams, stream_place *oldest)
{
    for (const stream *each = LIST_FIRST(streams); each; each = LIST_NEXT(each, link))
        note_place(each->place, oldest);
}

void arrears_forget(audience *self)
{
    stream_place oldest = {.revision = world_revision(self->world),
                           .next_event = event_log_end(&self->log)};
    note_oldest(&self->shared, &oldest);
    note_oldest(&self->following, &oldest);
    for (const tap *each = LIST_FIRST(&self->taps); each; each = LIST_NEXT(each, link))
        note_place(each->place, &oldest);
    world_forget_before(self->world, oldest.revision);
    event_log_trim(&self->log, oldest.next_event);
}

/// Only those who were already held up in an earlier round, so that no single burst is to blame.
bool arrears_dismiss_for_events(const publication *now)
{
    audience *self = now->audience;
    for (stream *each = LIST_FIRST(&self->following), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, link);
        if (!each->held_up || stream_unsent_events(each, &self->log) <= EVENT_LOG_LIMIT ||
            is_ready(now, first_member(each)))
            continue;
        wire_error reason;
        wire_fail(&reason, WIRE_CODE(TOO_SLOW), "the client fell more than %d events behind",
                  EVENT_LOG_LIMIT);
        if (!audience_dismiss(self, first_member(each), &reason, now->outbox))
            return false;
    }
    return true;
}

/// All who could take a snapshot have had one by now, so the rest is kept for those who cannot.
bool arrears_dismiss_for_history(const publication *now)
{
    audience *self = now->audience;
    while (world_history_is_heavy(self->world)) {
        const stream *oldest = NULL;
        for (const stream *each = LIST_FIRST(&self->following); each; each = LIST_NEXT(each, link))
            if (each->held_up && !stream_is_new(each) &&
                each->place.revision != world_revision(self->world) &&
                (!oldest || each->place.revision < oldest->place.revision))
                oldest = each;
        if (!oldest)
            return true;
        wire_error reason;
        wire_fail(&reason, WIRE_CODE(TOO_SLOW),
                  "the client fell too far behind: the room has no memory for the removals that it "
                  "has yet to read");
        if (!audience_dismiss(self, first_member(oldest), &reason, now->outbox))
            return false;
        arrears_forget(self);
    }
    return true;
}
