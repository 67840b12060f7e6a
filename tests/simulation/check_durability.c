// Keeps the promises that replies make, and holds each restart to them.
#include "simulation/check_durability.h"

#include <string.h>

#include "room/verification.h"
#include "simulation/disk.h"
#include "simulation/trace.h"

#define CHECK "durability"

static void promise(history *story, size_t index)
{
    story->must_come_back = true;
    if (index > story->promised)
        story->promised = index;
}

void durability_note_success(sent_request *answered)
{
    const bool is_seated = request_applies_once(answered);
    history *story = is_seated ? answered->join->room : answered->room;
    if (!story || !story->is_persistent || request_is(answered, REQUEST(JOIN)))
        return;
    tally(SAW_DURABLE_REPLY);
    promise(story, answered->milestone);
    story->must_stay_closed |= request_is(answered, REQUEST(CLOSE_ROOM));
    if (is_seated)
        answered->join->has_durable_seat = true;
}

void durability_note_clean_stop(void)
{
    for (history *each = history_first(); each; each = each->next)
        if (each->is_persistent && each->was_stopped)
            promise(each, each->milestone_count - 1);
}

// Restarts

/// The last, if the room has been in that state more than once.
static size_t find_milestone(const history *story, const recovered_room *recovered)
{
    const uint64_t tick = world_tick(recovered->world), hash = world_hash(recovered->world);
    for (size_t i = story->milestone_count; i-- > 0;) {
        const milestone *each = &story->milestones[i];
        if (each->hash == hash && each->paused == recovered->paused &&
            story->moments[each->moment_count - 1].tick == tick)
            return i;
    }
    violate(CHECK, "room %s is stored at tick %" PRIu64 " in a state that it never had",
            story->name, tick);
}

/// Returns the milestone that it is at.
static size_t check_recovered(const history *story, const recovered_room *recovered)
{
    require(CHECK, recovered->outcome.is_exact && !recovered->outcome.is_damaged,
            "the tape of room %s does not play as it was written: %s", story->name,
            recovered->outcome.damage.message);
    const size_t index = find_milestone(story, recovered);
    require(CHECK, index >= story->promised,
            "room %s is stored as after its turn %zu, but turn %zu was safe", story->name, index,
            story->promised);
    return index;
}

history *check_restored_room(const char *name, const recovered_room *recovered)
{
    history *story = history_of_tape(recovered->tape.id);
    require("isolation", strcmp(story->name, name) == 0, "room %s is back with the tape of room %s",
            name, story->name);
    require(CHECK, story->is_persistent && !story->must_stay_closed,
            "room %s is back, though it was closed or is not persistent", name);
    const size_t index = check_recovered(story, recovered);
    history_go_back(story, index);
    promise(story, index);
    story->was_closed = story->has_failed = false;
    tally(SAW_RESTORED_ROOM);
    return story;
}

/// A stranded room takes no turn as it is closed, so only the request shows that.
static bool may_be_closed(const history *story)
{
    for (uint64_t sequence = 1; story->has_failed && sequence <= ledger_count(); sequence++) {
        const sent_request *each = ledger_find(sequence);
        if (request_is(each, REQUEST(CLOSE_ROOM)) &&
            strcmp(each->message->close_room->room, story->name) == 0)
            return true;
    }
    return story->was_closed;
}

static void review_request(sent_request *each)
{
    // A refusal need not have been stored.
    each->is_remembered &= !each->first_outcome.code;
    if (request_is(each, REQUEST(JOIN))) {
        each->has_seen_restart = true;
        each->may_have_lost_seat |= !each->has_durable_seat;
        each->last_applied = each->last_shown = 0;
    } else if (each->moment && !request_aim(each)) {
        each->join->last_applied = each->sequence;
    }
}

void check_restart(void)
{
    for (history *each = history_first(); each; each = each->next) {
        each->was_stopped = false;
        if (each->live)
            continue;
        require(CHECK, !each->must_come_back || may_be_closed(each), "room %s is not back",
                each->name);
        each->must_come_back = false;
        each->must_stay_closed = true;
    }
    for (uint64_t sequence = 1; sequence <= ledger_count(); sequence++)
        review_request(ledger_find(sequence));
}

static void check_stored_room(store_reader *reader, const history *story)
{
    stored_room found;
    wire_error error;
    require(CHECK,
            store_find_room(reader, story->name, &found, &error) == STORE_FOUND &&
                history_of_tape(found.tape) == story,
            "room %s is not stored", story->name);
    const tape_source source = {.reader = reader, .tape = found.tape, .settings = &story->settings};
    recovered_room recovered;
    require(CHECK, room_recover(&source, &recovered, &error), "room %s would not come back: %s",
            story->name, error.message);
    check_recovered(story, &recovered);
    recovered_room_release(&recovered);
    tally(SAW_AUDITED_ROOM);
}

void check_stored_rooms(void)
{
    store_reader *reader = disk_read();
    for (const history *each = history_first(); each; each = each->next)
        if (each->must_come_back && !may_be_closed(each))
            check_stored_room(reader, each);
    store_reader_close(reader);
}

void check_lost_seat(const sent_request *join)
{
    // A run is shorter than the default grace.
    const history *story = join->room;
    require(CHECK,
            !story->live || story->scene->players->has_grace || join->has_left ||
                join->may_have_lost_seat,
            "the seat of join %" PRIu64 " is gone from room %s", join->sequence, story->name);
}

// Recordings

static void ignore_progress(void *user, uint64_t tick)
{
    (void)user;
    (void)tick;
}

static void say_why(void *user, const char *why)
{
    (void)user;
    say("a recording is incomplete: %s", why);
}

void check_recordings(const world_settings *settings)
{
    static const verification_listener listener = {ignore_progress, say_why, NULL};
    wire_error error;
    tape_source source = {.reader = disk_read(), .settings = settings};
    tape_info tape;
    store_result result = store_next_recording(source.reader, NULL, NULL, &tape, &error);
    for (; result == STORE_FOUND;
         result = store_next_recording(source.reader, NULL, tape.id.text, &tape, &error)) {
        source.tape = tape.id;
        const verification found = verify_tape(&source, &listener);
        require(CHECK, found.verdict == VERDICT_SAME || found.verdict == VERDICT_INCOMPLETE,
                "recording %s of room %s, at tick %" PRIu64 ": %s", tape.id.text, tape.room,
                found.tick, found.cause.message);
        tally(SAW_VERIFIED);
    }
    require(CHECK, result == STORE_NONE, "%s", error.message);
    store_reader_close(source.reader);
}
