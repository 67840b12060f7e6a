// A move's steps at the node that it leaves: offer, ask, freeze, store, hand over or recall.
#include "net/cluster/departure.h"

#include <stdio.h>

#include "net/cluster/drain.h"
#include "net/cluster/errands.h"
#include "net/cluster/loss.h"

#define RETRY_NS (250 * NS_PER_MS)

typedef enum departure_phase {
    DEPARTURE_OFFERING,
    DEPARTURE_FREEZING,
    DEPARTURE_HANDING_OVER,
    /// The heir may have the room. Only the directory can tell, so it stays frozen until that has.
    DEPARTURE_RECALLING,
} departure_phase;

typedef struct departure {
    hub *hub;
    /// Null once it has ended.
    hosted_room *room;
    departure_phase phase;
    uint64_t epoch;
    /// Its texts are those that follow.
    registry_node heir;
    char name[REGISTRY_MAX_NAME_BYTES + 1];
    char address[REGISTRY_MAX_ADDRESS_BYTES + 1], url[REGISTRY_MAX_ADDRESS_BYTES + 1];
    wire_error error;
} departure;

static bool is_on(const departure *self)
{
    return self->room && !self->room->loss;
}

static void finish(departure *self)
{
    if (self->room)
        self->room->departure = NULL;
    self->hub->cluster.departure_count--;
    self->hub->cluster.pending_count--;
    free(self);
}

static void note_failure(hosted_room *staying, const wire_error *cause)
{
    hub *owner = staying->hub;
    staying->failed_moves++;
    staying->next_move_ns = hub_now_ns(owner) + RETRY_NS;
    owner->cluster.meters.failed_moves++;
    owner->cluster.drain.cause = *cause;
    log_line(owner->host.log, LOG_WARNING, "room %s: has not moved: %s",
             wire_quote(staying->name).text, cause->message);
}

static void stay(departure *self, const wire_error *cause)
{
    if (is_on(self)) {
        hosted_room_thaw(self->room);
        note_failure(self->room, cause);
    }
    finish(self);
}

static void blame_heir(departure *self, const wire_error *refusal)
{
    wire_fail(&self->error, refusal->code, "node %s: %s", wire_quote(self->name).text,
              refusal->message);
}

// Handing over

bool departure_has_reached(const hosted_room *leaving, const registry_room *now)
{
    return leaving->departure && now && now->node && now->epoch == leaving->departure->epoch;
}

static void on_recalled(void *user, bool is_held, const registry_room *now)
{
    departure *self = user;
    if (!is_held && is_on(self) && departure_has_reached(self->room, now))
        loss_take_after_move(self->room, now->node);
    else if (!is_held && is_on(self))
        loss_take(self->room, now ? now->node : NULL);
    stay(self, &self->error);
}

static void on_answer(void *user, const room_outcome *outcome, bool was_answered)
{
    (void)was_answered;
    departure *self = user;
    if (is_on(self) && !outcome->refusal)
        loss_take_after_move(self->room, &self->heir);
    if (!is_on(self) || !outcome->refusal) {
        finish(self);
        return;
    }
    blame_heir(self, outcome->refusal);
    self->phase = DEPARTURE_RECALLING;
    const registry_room entry = cluster_entry_for(self->room);
    registry *shared = self->hub->cluster.registry;
    wire_error error;
    if (!shared->hold(shared, &entry, on_recalled, self, &error))
        on_recalled(self, false, NULL);
}

static STORED(MovedReplay) describe_replay(const room_handover *handover, const room_status *status)
{
    STORED(MovedReplay) replay = ORRERY__STORAGE__V1__MOVED_REPLAY__INIT;
    replay.has_tick = replay.has_speed = replay.has_seats = true;
    replay.tick = status->playback.tick;
    replay.speed = status->playback.speed;
    replay.has_paused = replay.paused = status->state == ORRERY__V1__ROOM_STATE__ROOM_STATE_PAUSED;
    replay.has_close_when_empty = handover->close_when_empty_s >= 0;
    replay.close_when_empty = replay.has_close_when_empty ? handover->close_when_empty_s : 0;
    replay.seats = (ProtobufCBinaryData){handover->seats.size, handover->seats.data};
    return replay;
}

static bool hand_over(departure *self, wire_error *error)
{
    hosted_room *leaving = self->room;
    const room_status status = hosted_room_status(leaving);
    STORED(MovedReplay) replay = describe_replay(&leaving->handover, &status);
    STORED(Move) move = ORRERY__STORAGE__V1__MOVE__INIT;
    move.tape = leaving->handover.tape.text;
    move.has_persistent = move.persistent = status.is_persistent;
    move.replay = leaving->replay ? &replay : NULL;
    STORED(Errand) errand = ORRERY__STORAGE__V1__ERRAND__INIT;
    errand.room = leaving->name;
    errand.has_epoch = true;
    errand.epoch = self->epoch;
    errand.task_case = ERRAND_TASK(MOVE);
    errand.move = &move;
    // Twice as long each time, in case it is a very large room rather than a dead heir.
    const uint32_t timeout_ms = self->hub->cluster.lease_ms << leaving->failed_moves;
    return errand_send(self->hub, self->heir.id, &errand, timeout_ms, on_answer, self, error);
}

/// Commits finish in order, so all of the room's have, and their replies are on their way.
static void on_stored(void *user, const wire_error *failure)
{
    departure *self = user;
    wire_fail(&self->error, WIRE_CODE(STORAGE), "its checkpoint could not be stored");
    if (failure || !is_on(self) || !room_tape_is_whole(self->room->tape) ||
        !hand_over(self, &self->error))
        stay(self, failure ? failure : &self->error);
}

void departure_on_frozen(hosted_room *leaving)
{
    departure *self = leaving->departure;
    if (hosted_room_status(leaving).has_ended) {
        finish(self);
        return;
    }
    self->phase = DEPARTURE_HANDING_OVER;
    const tape_id tape = leaving->handover.tape;
    wire_fail(&self->error, WIRE_CODE(STORAGE), "its checkpoint could not be stored");
    if (!is_on(self) || !*tape.text) {
        stay(self, &self->error);
        return;
    }
    store_batch batch = {.is_awaited = true};
    if (!leaving->replay && !room_tape_wants_name(leaving->tape))
        store_batch_offer_tape(&batch, tape);
    if (!storage_submit(self->hub, &batch, on_stored, self, &self->error))
        stay(self, &self->error);
}

// Offering

static void on_expected(void *user, const room_outcome *outcome, bool was_answered)
{
    (void)was_answered;
    departure *self = user;
    if (outcome->refusal)
        blame_heir(self, outcome->refusal);
    if (outcome->refusal || !is_on(self)) {
        stay(self, &self->error);
        return;
    }
    self->phase = DEPARTURE_FREEZING;
    hosted_room_freeze(self->room);
}

/// So that no room stands still for an heir that is dead or full.
static bool ask_heir(departure *self)
{
    STORED(Errand) errand = ORRERY__STORAGE__V1__ERRAND__INIT;
    errand.room = self->room->name;
    errand.task_case = ERRAND_TASK(EXPECT);
    errand.expect = true;
    return errand_send(self->hub, self->heir.id, &errand, self->hub->cluster.lease_ms, on_expected,
                       self, &self->error);
}

static void on_offered(void *user, const registry_room *there, bool is_new,
                       const wire_error *failure)
{
    (void)is_new;
    departure *self = user;
    if (failure && failure->code == WIRE_CODE(LIMIT)) {
        drain_note_no_heir(self->hub);
        if (self->room)
            self->room->next_move_ns = hub_now_ns(self->hub) + RETRY_NS;
        finish(self);
        return;
    }
    if (failure || !is_on(self) || !there->node) {
        wire_fail(&self->error, WIRE_CODE(UNAVAILABLE), "the node that was chosen has gone");
        stay(self, failure ? failure : &self->error);
        return;
    }
    self->epoch = there->epoch;
    snprintf(self->name, sizeof self->name, "%s", there->node->name);
    snprintf(self->address, sizeof self->address, "%s", there->node->address);
    snprintf(self->url, sizeof self->url, "%s", there->node->url);
    self->heir = (registry_node){
        .id = there->node->id, .name = self->name, .address = self->address, .url = self->url};
    if (!ask_heir(self))
        stay(self, &self->error);
}

void departure_start(hosted_room *leaving)
{
    hub *owner = leaving->hub;
    registry *shared = owner->cluster.registry;
    departure *started = malloc(sizeof *started);
    wire_error error;
    if (!started) {
        fail_for_memory(&error);
        note_failure(leaving, &error);
        return;
    }
    *started = (departure){.hub = owner, .room = leaving};
    leaving->departure = started;
    owner->cluster.departure_count++;
    owner->cluster.pending_count++;
    if (!shared->offer(shared, leaving->name, on_offered, started, &error))
        stay(started, &error);
}

void departure_forget_room(hosted_room *ended)
{
    departure *self = ended->departure;
    if (!self)
        return;
    self->room = NULL;
    ended->departure = NULL;
    registry *shared = self->hub->cluster.registry;
    if (self->phase == DEPARTURE_FREEZING)
        finish(self);
    else if (self->phase == DEPARTURE_RECALLING)
        shared->let_go(shared, ended->name);
}
