// The check of views: after each snapshot, a client has its room as it was at that tick.
//
// Commands give a tick several moments. A view must match one of them, never go back, and show all
// that `applied` has named.
#include <math.h>
#include <stdio.h>

#include "room/name_hash.h"
#include "simulation/scenes.h"
#include "simulation/session.h"
#include "simulation/trace.h"

#define CHECK "views"
/// A body stays in an area until it is this many radii away.
#define AREA_MARGIN 1.1
#define GROUND_ID 1

/// Why the last comparison failed.
static char difference[128];

static bool differs(const char *how, uint32_t id)
{
    snprintf(difference, sizeof difference, "%s %u", how, id);
    return false;
}

static const Orrery__V1__Join *terms_of(const session *self)
{
    return self->join->message->join;
}

static bool is_compact(const session *self)
{
    return terms_of(self)->encoding == ORRERY__V1__ENCODING__ENCODING_COMPACT;
}

static bool is_short_sighted(const session *self)
{
    return self->join->room->scene->players->has_view_radius &&
           terms_of(self)->role == ROLE(PLAYER);
}

static bool is_delayed(const session *self)
{
    const history *story = self->join->room;
    return !story->replayed && story->scene->spectator_delay > 0 &&
           terms_of(self)->role == ROLE(SPECTATOR);
}

/// A mirror is fed compact frames, so it has rounded states in both encodings.
static bool watches_mirror(const session *self)
{
    return self->join->room->replayed || is_delayed(self);
}

// States

/// With a step of 0 it must be the very float. Otherwise the view's own rounding is allowed for.
static bool is_near(float seen, double truth, double step)
{
    return step == 0 ? seen == (float)truth : fabs(seen - truth) <= step / 2 + 1e-6 * fabs(truth);
}

static bool is_near_vector(const float seen[3], orr_vec3 truth, double step)
{
    return is_near(seen[0], truth.x, step) && is_near(seen[1], truth.y, step) &&
           is_near(seen[2], truth.z, step);
}

/// A compact one may have the other sign. Its largest part is at least a half and follows from the
/// other three, so it may be out by as much as they are together.
static bool is_near_rotation(const float seen[4], orr_quat truth, double step)
{
    const double dot =
        seen[0] * truth.x + seen[1] * truth.y + seen[2] * truth.z + seen[3] * truth.w;
    const double sign = step > 0 && dot < 0 ? -1 : 1;
    const double parts[] = {truth.x, truth.y, truth.z, truth.w};
    for (int i = 0; i < 4; i++)
        if (!is_near(seen[i], sign * parts[i], fabs(parts[i]) < 0.49 ? step * 1.01 : step * 3.1))
            return false;
    return true;
}

static bool has_state(const session *self, const world_body *truth)
{
    static const compact_grid exact = {0};
    const bool is_rounded = (is_compact(self) || watches_mirror(self)) && truth->id != GROUND_ID;
    const double *step = is_rounded ? self->join->room->grid.step : exact.step;
    const view_body *body = view_get(&self->talker.view, truth->id);
    const orr_body_state *state = &truth->state;
    // Near a tie for the largest part, a mirror keeps a rotation at the edge of its cell.
    const double rotation_step =
        step[COMPACT_ROTATION] * (watches_mirror(self) && !is_compact(self) ? 2 : 1);
    return body->awake == state->awake &&
           is_near_vector(body->position, state->position, step[COMPACT_POSITION]) &&
           is_near_rotation(body->rotation, state->rotation, rotation_step) &&
           (!terms_of(self)->velocities ||
            (is_near_vector(body->velocity, state->velocity, step[COMPACT_VELOCITY]) &&
             is_near_vector(body->angular_velocity, state->angular_velocity,
                            step[COMPACT_ANGULAR_VELOCITY])));
}

// Areas

/// Bodies whose origins are within the first distance must be seen, and none beyond the second.
typedef struct area {
    orr_vec3 centre;
    double inner, outer;
} area;

static area area_of(const session *self, const moment *truth)
{
    const Orrery__V1__Interest *interest = self->sight.interest;
    area found = {.inner = INFINITY, .outer = INFINITY};
    if (interest && interest->has_radius) {
        found.inner = -1;
        const double *point = interest->point;
        bool has_centre = interest->n_point > 0;
        if (has_centre)
            found.centre = (orr_vec3){point[0], point[1], point[2]};
        for (size_t i = 0; i < truth->body_count && !has_centre; i++) {
            has_centre = truth->bodies[i].id == interest->body->id;
            found.centre = truth->bodies[i].state.position;
        }
        if (has_centre)
            found =
                (area){found.centre, interest->radius, AREA_MARGIN * interest->radius + MAX_REACH};
    }
    // What is hidden from a player depends on who owns what, which a history does not keep.
    if (is_short_sighted(self))
        found = (area){.inner = -1, .outer = INFINITY};
    return found;
}

// Moments

static uint64_t game_state_of(const sight *seen)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < MAX_GAME_KEYS; i++)
        sum += seen->game_state[i].digest;
    return sum;
}

static bool shows(const session *self, const moment *truth)
{
    const view *seen = &self->talker.view;
    const area shown = area_of(self, truth);
    uint32_t count = 0;
    for (size_t i = 0; i < truth->body_count; i++) {
        const world_body *body = &truth->bodies[i];
        const orr_vec3 at = body->state.position, centre = shown.centre;
        const double distance =
            body->id == GROUND_ID ? 0
                                  : hypot(hypot(at.x - centre.x, at.y - centre.y), at.z - centre.z);
        const bool is_seen = view_has(seen, body->id);
        count += is_seen;
        if (is_seen ? distance > shown.outer : distance <= shown.inner)
            return differs(is_seen ? "it should not have body" : "it lacks body", body->id);
        if (is_seen && !self->sight.is_partial && !has_state(self, body))
            return differs("it has another state for body", body->id);
    }
    if (count != seen->body_count)
        return differs("it has bodies that are gone:", (uint32_t)seen->body_count - count);
    if (count == truth->body_count && self->sight.joints != truth->joints)
        return differs("it has other joints on its bodies:", count);
    return game_state_of(&self->sight) == truth->game_state ||
           differs("it has another game state at tick", (uint32_t)truth->tick);
}

static void follow_joints_and_game(sight *seen, const Orrery__V1__Snapshot *snapshot)
{
    if (snapshot->keyframe)
        *seen = (sight){seen->interest, seen->least_moment, .has_keyframe = true};
    for (size_t i = 0; i < snapshot->n_removed_joints; i++)
        seen->joints -= joint_digest(snapshot->removed_joints[i]);
    for (size_t i = 0; i < snapshot->n_added_joints; i++)
        seen->joints += joint_digest(snapshot->added_joints[i]->id);
    for (size_t i = 0; i < snapshot->n_game_state; i++) {
        const Orrery__V1__GameStateEntry *entry = snapshot->game_state[i];
        const uint64_t key = name_hash(entry->key);
        size_t at = 0;
        while (seen->game_state[at].key && seen->game_state[at].key != key)
            at++;
        seen->game_state[at].key = key;
        seen->game_state[at].digest = entry_digest(entry->key, entry->json);
    }
}

static const moment *find_live_moment(session *self, uint64_t tick)
{
    const history *story = self->join->room;
    sight *seen = &self->sight;
    differs("it is too early for moment", (uint32_t)seen->least_moment);
    for (size_t at = seen->least_moment; at < story->moment_count; at++) {
        if (story->moments[at].tick > tick)
            break;
        if (story->moments[at].tick == tick && shows(self, &story->moments[at]))
            return &story->moments[seen->least_moment = at];
    }
    return NULL;
}

/// A replay shows its latest frame, which may be from before a gap.
static const moment *find_recorded_moment(const session *self, uint64_t tick)
{
    const history *source = self->join->room->replayed;
    for (size_t at = source->moment_count; at-- > 0;)
        if (source->moments[at].tick <= tick && shows(self, &source->moments[at]))
            return &source->moments[at];
    return NULL;
}

/// An area has events of its own making, and a replay leaves out those that it seeks past.
static void check_events(session *self, const Orrery__V1__Snapshot *snapshot, const moment *shown)
{
    sight *seen = &self->sight;
    if (!terms_of(self)->events || seen->interest || is_short_sighted(self) ||
        self->join->room->replayed)
        return;
    for (size_t i = 0; i < snapshot->n_events; i++) {
        const Orrery__V1__Event *each = snapshot->events[i];
        seen->events += event_digest(each->tick, each->kind, each->body_a, each->body_b);
        tally(SAW_EVENT);
    }
    if (snapshot->keyframe)
        seen->events = shown->events;
    require(CHECK, seen->events == shown->events, "%s has other events up to tick %" PRIu64,
            self->wire.name, snapshot->tick);
}

static void tally_view(const session *self, const moment *shown)
{
    tally(is_compact(self) ? SAW_COMPACT_VIEW : SAW_PLAIN_VIEW);
    if (self->sight.is_partial)
        tally(SAW_PARTIAL_VIEW);
    if (self->talker.view.body_count < shown->body_count)
        tally(SAW_AREA_VIEW);
    if (watches_mirror(self))
        tally(is_delayed(self) ? SAW_DELAYED_VIEW : SAW_REPLAYED_VIEW);
}

void check_snapshot(session *self, const Orrery__V1__Snapshot *snapshot)
{
    sight *seen = &self->sight;
    const char *name = self->wire.name;
    require(CHECK, self->join, "%s has a snapshot, and is in no room", name);
    follow_joints_and_game(seen, snapshot);
    require(CHECK, seen->has_keyframe, "%s has a snapshot before its keyframe", name);
    const history *story = self->join->room;
    // The last snapshot of a room that has failed has only events.
    if (story->has_failed && snapshot->n_events > 0 && !snapshot->plain && !snapshot->has_compact)
        return;
    // A room that is younger than its delay seems empty and paused.
    if (is_delayed(self) && snapshot->paused && self->talker.view.body_count == 0)
        return;
    seen->is_partial = snapshot->partial;
    const moment *shown = story->replayed ? find_recorded_moment(self, snapshot->playback->tick)
                                          : find_live_moment(self, snapshot->tick);
    require(CHECK, shown, "%s does not have room %s as it was at tick %" PRIu64 ": %s", name,
            story->name, snapshot->tick, difference);
    check_events(self, snapshot, shown);
    tally_view(self, shown);
}

void check_applied(session *self, const Orrery__V1__Applied *applied)
{
    require(CHECK, self->join && ledger_find(applied->sequence)->join == self->join,
            "%s is told that %" PRIu64 " has applied, which is not its own", self->wire.name,
            applied->sequence);
    if (applied->sequence > self->join->last_shown)
        self->join->last_shown = applied->sequence;
    for (uint64_t sequence = self->join->sequence; sequence <= applied->sequence; sequence++) {
        const sent_request *each = ledger_find(sequence);
        if (each->join == self->join && each->moment > self->sight.least_moment)
            self->sight.least_moment = each->moment;
    }
}

bool session_is_up_to_date(const session *self)
{
    if (!self->join || terms_of(self)->snapshot_rate == 0)
        return true;
    const history *story = self->join->room;
    const view *seen = &self->talker.view;
    if (!self->sight.has_keyframe || story->replayed)
        return self->sight.has_keyframe;
    if (seen->paused != history_is_paused(story))
        return false;
    return seen->paused ? seen->tick == history_now(story)->tick && !self->sight.is_partial &&
                              shows(self, history_now(story))
                        : seen->tick > story->tick_at_calm;
}
