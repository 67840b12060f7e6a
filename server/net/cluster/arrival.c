// Brings a room in: reads it as a chore, holds it in the directory, and only then opens it.
#include "net/cluster/arrival.h"

#include <stdio.h>
#include <string.h>

#include "net/cluster/standing_rooms.h"
#include "net/storage/reopening.h"
#include "net/storage/replay.h"
#include "net/storage/stranded.h"
#include "rules/rules.h"

typedef enum arrival_phase {
    ARRIVAL_WAITING,
    ARRIVAL_READING,
    ARRIVAL_HOLDING,
    ARRIVAL_OPENED,
} arrival_phase;

typedef struct arrival {
    chore chore;
    LIST_ENTRY(arrival) link;
    hub *hub;
    arrival_phase phase;
    char name[MAX_ROOM_NAME_BYTES + 1];
    uint64_t epoch;
    /// Of a claim on that name which has come meanwhile, or 0.
    uint64_t later_epoch;
    /// Whether it is a new persistent room, which cannot open while storage fails.
    bool needs_storage;
    /// Null unless it is handed over. The move lives in the arena.
    const STORED(Move) * move;
    errand_debt *debt;
    wire_arena arena;

    // The chore's, until it is done. With no world in the plan, the error says why.
    room_plan plan;
    recovered_room recovered;
    bool is_stored;
    wire_error error;
} arrival;

// Reading, on another thread

static void recover(arrival *self, store_reader *reader, tape_id tape, bool is_persistent)
{
    const tape_source source = {
        .reader = reader, .tape = tape, .settings = &self->hub->limits.world};
    if (room_recover(&source, &self->recovered, &self->error))
        self->plan = reopening_plan(self->hub, &self->recovered, is_persistent);
}

static void read_replay(arrival *self)
{
    static const identity node = {.role = ROLE_ADMIN};
    const STORED(MovedReplay) *moved = self->move->replay;
    Orrery__V1__Replay wanted = ORRERY__V1__REPLAY__INIT;
    wanted.recording = self->move->tape;
    wanted.has_tick = true;
    wanted.tick = moved->tick;
    wanted.has_close_when_empty = moved->has_close_when_empty;
    wanted.close_when_empty = moved->close_when_empty;
    world_warnings warnings = {0};
    if (!replay_prepare(self->hub, &node, &wanted, &self->plan, &warnings, &self->error))
        return;
    world_warnings_release(&warnings);
    self->plan.paused = moved->paused;
    playback_plan *playback = replay_playback(self->plan.replay);
    playback->speed = moved->speed;
    playback->seats = (piece_part){moved->seats.data, moved->seats.len};
}

static void read_orphan(arrival *self, store_reader *reader)
{
    stored_room stored;
    const store_result result = store_find_room(reader, self->name, &stored, &self->error);
    self->is_stored = result != STORE_NONE;
    if (result == STORE_FOUND)
        recover(self, reader, stored.tape, true);
    if (self->is_stored)
        return;
    const Orrery__V1__Scene *scene = standing_rooms_find(self->hub, self->name);
    wire_fail(&self->error, WIRE_CODE(NO_SUCH_ROOM), "it is neither stored nor named by --room");
    world *built = scene ? rules_create_world(scene, &self->hub->limits.world, &self->error) : NULL;
    if (built)
        self->plan = room_plan_for_scene(built);
}

static void read_room(chore *reading)
{
    arrival *self = (arrival *)reading;
    if (self->move && self->move->replay) {
        read_replay(self);
        return;
    }
    store_reader *reader = store_open_reader(self->hub->storage.store, &self->error);
    tape_id tape;
    if (!reader)
        self->error.code = WIRE_CODE(UNAVAILABLE);
    else if (!self->move)
        read_orphan(self, reader);
    else if (tape_id_parse(self->move->tape, &tape, &self->error))
        recover(self, reader, tape, self->move->persistent);
    store_reader_close(reader);
}

// Ending

static void discard_room(arrival *self)
{
    hub_discard_world(self->hub, self->plan.world);
    replay_close(self->plan.replay);
    self->recovered.world = NULL;
    recovered_room_release(&self->recovered);
    self->plan = (room_plan){0};
}

static void finish(arrival *self, const wire_error *failure)
{
    hub *owner = self->hub;
    if (self->debt)
        errand_answer(self->debt, failure);
    discard_room(self);
    LIST_REMOVE(self, link);
    if (self->later_epoch > self->epoch)
        arrival_take_over(owner, &(registry_room){.name = self->name, .epoch = self->later_epoch});
    wire_arena_release(&self->arena);
    free(self);
    cluster_review_start(owner);
}

static void finish_in_success(void *user)
{
    finish(user, NULL);
}

/// For a room that is this node's, and cannot run.
static void give_up(arrival *self)
{
    if (self->is_stored) {
        reopening_give_up(self->hub, self->name, &self->error);
    } else {
        log_line(self->hub->host.log, LOG_WARNING, "room %s: is gone: %s",
                 wire_quote(self->name).text, self->error.message);
        cluster_release(self->hub, self->name, self->epoch);
    }
    finish(self, &self->error);
}

static void open_room(arrival *self)
{
    self->plan.epoch = self->epoch;
    self->plan.has_arrived = true;
    if (!self->plan.world || !reopening_open(self->hub, self->name, &self->plan, &self->error)) {
        give_up(self);
        return;
    }
    cluster_meters *counts = &self->hub->cluster.meters;
    counts->moved_in += self->move != NULL;
    counts->taken_over += !self->move && self->is_stored;
    self->plan = (room_plan){0};
    self->phase = ARRIVAL_OPENED;
    // A new standing room is to be listed by the time that the node is ready.
    if (self->hub->cluster.is_serving)
        finish_in_success(self);
    else
        cluster_catch_up(self->hub, finish_in_success, self);
}

// Holding

static void start_reading(arrival *self);

static void on_held(void *user, bool is_held, const registry_room *now)
{
    arrival *self = user;
    if (is_held && !self->hub->stopping) {
        open_room(self);
    } else if (!self->move && !self->hub->stopping && now && now->node && now->node->is_self &&
               !now->is_open) {
        // The claim ran out meanwhile, and has come back.
        discard_room(self);
        self->epoch = now->epoch;
        start_reading(self);
    } else {
        cluster_fail_for_transit(self->name, &self->error);
        finish(self, &self->error);
    }
}

static bool hold(arrival *self, wire_error *error)
{
    const room_origin *origin = &self->plan.origin;
    const registry_room entry = {.name = self->name,
                                 .epoch = self->epoch,
                                 .is_persistent =
                                     self->is_stored || standing_rooms_find(self->hub, self->name),
                                 .template_name = self->recovered.template_name,
                                 .is_pooled = origin->is_pooled,
                                 .capacity = origin->is_pooled ? origin->source->capacity : 0};
    registry *shared = self->hub->cluster.registry;
    self->phase = ARRIVAL_HOLDING;
    return shared->hold(shared, &entry, on_held, self, error);
}

bool arrival_check_move(const hub *owner, const char *name, wire_error *error)
{
    return (!owner->cluster.drain.is_on ||
            wire_fail(error, WIRE_CODE(UNAVAILABLE), "that node is draining too")) &&
           hub_check_new_room(owner, name, error);
}

static bool check_whole(arrival *self)
{
    if (self->recovered.outcome.is_damaged)
        self->error = self->recovered.outcome.damage;
    return self->plan.world && !self->recovered.outcome.is_damaged;
}

static void on_read(chore *reading)
{
    arrival *self = (arrival *)reading;
    wire_error error;
    self->needs_storage = !self->is_stored && self->plan.is_persistent;
    if (self->move) {
        if (!check_whole(self) || !arrival_check_move(self->hub, self->name, &self->error) ||
            !hold(self, &self->error))
            finish(self, &self->error);
    } else if (self->hub->stopping) {
        finish(self, NULL);
    } else if (!self->plan.world && self->error.code == WIRE_CODE(UNAVAILABLE)) {
        self->phase = ARRIVAL_WAITING;
    } else if (!self->plan.world && !self->is_stored) {
        give_up(self);
    } else if ((self->needs_storage && self->hub->storage.is_failing) || !hold(self, &error)) {
        discard_room(self);
        self->phase = ARRIVAL_WAITING;
    }
}

// Starting

/// A Redis that is full can still be read.
static bool may_take_over(const arrival *self)
{
    const hub *owner = self->hub;
    const registry *shared = owner->cluster.registry;
    // This node may still be ending the room that it had under that name, as after a pause.
    return !directory_find(&owner->rooms, self->name) && !shared->standing(shared).is_away &&
           !(self->needs_storage && owner->storage.is_failing);
}

static void start_reading(arrival *self)
{
    hub *owner = self->hub;
    self->phase = ARRIVAL_WAITING;
    if (!owner->stopping && (self->move || may_take_over(self))) {
        self->phase = ARRIVAL_READING;
        hub_start_chore(owner, &self->chore);
    }
}

static arrival *find(const hub *owner, const char *name)
{
    arrival *each = LIST_FIRST(&owner->cluster.arrivals);
    while (each && strcmp(each->name, name) != 0)
        each = LIST_NEXT(each, link);
    return each;
}

/// Returns null if memory is out.
static arrival *add(hub *owner, const char *name, uint64_t epoch)
{
    arrival *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = (arrival){.chore = {.work = read_room, .done = on_read}, .hub = owner, .epoch = epoch};
    snprintf(added->name, sizeof added->name, "%s", name);
    LIST_INSERT_HEAD(&owner->cluster.arrivals, added, link);
    return added;
}

void arrival_take_over(hub *owner, const registry_room *claim)
{
    if (owner->stopping)
        return;
    arrival *earlier = find(owner, claim->name);
    arrival *added = earlier ? NULL : add(owner, claim->name, claim->epoch);
    if (added)
        start_reading(added);
    else if (earlier && claim->epoch > earlier->later_epoch)
        earlier->later_epoch = claim->epoch;
}

bool arrival_take_errand(hub *owner, const STORED(Errand) * errand, wire_arena *arena,
                         errand_debt *debt, wire_error *error)
{
    if (!arrival_check_move(owner, errand->room, error))
        return false;
    arrival *added = find(owner, errand->room) ? NULL : add(owner, errand->room, errand->epoch);
    if (!added)
        return cluster_fail_for_transit(errand->room, error);
    added->move = errand->move;
    added->is_stored = errand->move->persistent;
    added->debt = debt;
    added->arena = *arena;
    *arena = (wire_arena){0};
    start_reading(added);
    return true;
}

void arrivals_retry(hub *owner)
{
    for (arrival *each = LIST_FIRST(&owner->cluster.arrivals); each; each = LIST_NEXT(each, link))
        if (each->phase == ARRIVAL_WAITING)
            start_reading(each);
}

void arrivals_stop(hub *owner)
{
    registry *shared = owner->cluster.registry;
    for (arrival *each = LIST_FIRST(&owner->cluster.arrivals), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, link);
        if (each->phase == ARRIVAL_HOLDING)
            shared->let_go(shared, each->name);
        else if (each->phase == ARRIVAL_WAITING)
            finish(each, NULL);
    }
}
