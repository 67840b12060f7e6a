// Planning a cluster's next flights, as exactly as the work that it has cost allows.
#include "core/impacts.h"
#include "planar/slice.h"

// With nothing to press a contact shut, bounces need no end: this is only above rounding.
static const double unpressed_resting_speed_m_s = 1e-5;

// In a hurry, an approach that forces could have made within this time does not bounce.
static const double hurried_fall_s = 1.0 / 30;
// It grows by as much again with each such amount of work.
static const double work_per_fall = 400;

// What one slice may spend. A cluster that loses energy anyway is hurried early, since it is most
// likely a pile that chatters; any other only when it is about to lose its bounce. Twice the work
// for that freezes it.
static const double lossy_work = 300;
static const double lone_lossy_work = 3000;
static const double cluster_work = 12000;
static const double work_per_member = 40;
static const double room_work = 30000;
static const double work_per_mover = 150;

// The curves of more contacts than this are followed only if they keep energy.
enum {
    FEW_CONTACTS = 8
};

// A contact that has sunk by this many times its give is not yet deep, nor after one more.
static const double most_gives = 3;

// A body that is kicked and then frozen has the speed of a fall that it has not made. It keeps only
// this share of its velocity, so that tick after tick of that cannot add up.
static const double frozen_speed_share = 0.5;

// Less than this is left where it is.
static const double allowed_overlap_m = 1e-4;
static const double allowed_joint_error_m = 1e-7;

// What is left of a slice after an interval, if less than this share of it, is rounding.
static const double least_rest_share = 1e-9;

double resting_speed(const slice *work, const bond *tie)
{
    const bool is_pressed = work->cluster.weight > 0 || tie->form == BOND_INSIDE;
    return (is_pressed ? LEAST_BOUNCE_SPEED_M_S : unpressed_resting_speed_m_s) *
           work->planar->metre;
}

double hurried_margin(const slice *work)
{
    return work->cluster.weight * hurried_fall_s * (work->end_s - work->now_s);
}

double hurried_speed(const slice *work)
{
    return work->cluster.weight * hurried_fall_s * (1 + work->cluster.work / work_per_fall);
}

double interval_end(const slice *work, double span_s)
{
    const double end_s = work->now_s + span_s;
    return end_s < (1 - least_rest_share) * work->cluster.end_s ? end_s : work->cluster.end_s;
}

typedef struct character {
    uint32_t contacts;
    bool is_lossy, bears_load, is_closing, was_kicked;
} character;

static character character_of(const slice *work)
{
    const cluster *group = &work->cluster;
    character found = {0};
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        const bond *tie = &group->bonds.items[i];
        if (tie->kind == BOND_CONTACT) {
            found.contacts++;
            found.is_lossy |= tie->restitution < 1 || tie->static_friction > 0;
            found.bears_load |= tie->was_loaded;
            found.is_closing |= -speed_now(work, tie, ROW_NORMAL) > resting_speed(work, tie);
        }
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        found.was_kicked |=
            work->bodies[group->members.items[i].body].flight.kicked_until_s > work->now_s;
    }
    return found;
}

static cluster_pace pace_for(const slice *work, const character *kind)
{
    const cluster *group = &work->cluster;
    const double spent =
        max_double(group->work / (cluster_work + work_per_member * group->members.count),
                   work->work / (room_work + work_per_mover * work->movers.count));
    if (spent > 1) {
        return spent > 2 && group->work > 0 ? PACE_FROZEN : PACE_DULL;
    }
    const bool chatters =
        kind->is_lossy && kind->bears_load && kind->is_closing && kind->contacts > FEW_CONTACTS;
    const bool is_dear = kind->is_lossy && group->weight > 0 &&
                         group->work > (group->members.count > 1 ? lossy_work : lone_lossy_work);
    const bool is_large = kind->bears_load && group->bonds.count > PIVOT_MAX_ROWS / 2;
    return kind->was_kicked || chatters || is_dear || is_large ? PACE_HURRIED : PACE_EXACT;
}

// Each flight may sink a little below where it began. This keeps that from adding up.
static bool is_sinking(const slice *work, const event *cause)
{
    const cluster *group = &work->cluster;
    for (uint32_t i = 0; i < group->pairs.count && group->work > 0; i++) {
        const near_pair *pair = &group->pairs.items[i];
        if (pair->link || pair->bodies[0] != cause->bodies[0] ||
            pair->bodies[1] != cause->bodies[1]) {
            continue;
        }
        for (uint32_t k = 0; k < pair->touch_count; k++) {
            if (group->touches.items[pair->first_touch + k].contact.gap <
                -most_gives * give_of(work, pair)) {
                return true;
            }
        }
    }
    return false;
}

static void note_misplacement(slice *work)
{
    const cluster *group = &work->cluster;
    bool is_misplaced = false;
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        const bond *tie = &group->bonds.items[i];
        const double error = bond_is_two_way(tie) ? fabs(tie->now.gap) : -tie->now.gap;
        const double allowed =
            tie->kind == BOND_CONTACT ? allowed_overlap_m : allowed_joint_error_m;
        is_misplaced |= error > allowed * work->planar->metre ||
                        (tie->kind != BOND_CONTACT && group->pace != PACE_EXACT);
    }
    for (uint32_t i = 0; i < group->members.count && is_misplaced; i++) {
        work->bodies[group->members.items[i].body].flight.is_misplaced = true;
    }
}

static void freeze(slice *work)
{
    cluster *group = &work->cluster;
    for (uint32_t i = 0; i < group->members.count; i++) {
        planar_body *body = &work->bodies[group->members.items[i].body];
        body->flight.is_frozen = true;
        if (body->flight.kicked_until_s > work->now_s) {
            body->velocity = d3_scale(body->velocity, frozen_speed_share);
        }
    }
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        group->bonds.items[i].is_held = false;
    }
    launch_cluster(work, work->end_s, false);
}

static void hold_and_launch(slice *work, const character *kind)
{
    cluster *group = &work->cluster;
    if (group->pace == PACE_EXACT) {
        const bool follows_curves = kind->contacts <= FEW_CONTACTS || !kind->is_lossy;
        const double span_s = hold_exactly(work, follows_curves);
        if (span_s > 0) {
            launch_cluster(work, interval_end(work, span_s), follows_curves);
            return;
        }
        group->pace = PACE_HURRIED;
    }
    gather_cluster(work);
    if (!work->arena->exhausted) {
        launch_cluster(work, hold_in_a_hurry(work), false);
    }
}

void plan_cluster(slice *work, const event *cause)
{
    cluster *group = &work->cluster;
    const double work_before = work->work;
    gather_cluster(work);
    if (group->members.count > 0 && !work->arena->exhausted) {
        const character kind = character_of(work);
        group->pace = cause && is_sinking(work, cause) ? PACE_FROZEN : pace_for(work, &kind);
        work->planar->base.fallbacks.collapses +=
            group->pace > PACE_HURRIED || (group->pace == PACE_HURRIED && !kind.was_kicked);
        if (group->pace <= PACE_HURRIED) {
            bounce_cluster(work);
        }
        if (group->pace == PACE_FROZEN) {
            freeze(work);
        } else {
            hold_and_launch(work, &kind);
        }
        note_misplacement(work);
    }
    for (uint32_t i = 0; i < group->members.count && !work->arena->exhausted; i++) {
        foresee_impacts(work, group->members.items[i].body);
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        work->bodies[group->members.items[i].body].flight.work +=
            (work->work - work_before) / group->members.count;
    }
    disband_cluster(work);
}
