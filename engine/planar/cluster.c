// Gathering the bodies that an event concerns: all that touch or are joined, and their bonds.
#include "core/sleep.h"
#include "planar/slice.h"

static void add_member(slice *work, uint32_t body)
{
    cluster *group = &work->cluster;
    bring_to_present(work, body);
    flight *way = &work->bodies[body].flight;
    way->island = NULL;
    way->plans++;
    way->member = ++group->members.count;
    group->members.items[way->member - 1] = (member){.body = body};
    group->work += way->work;
    group->end_s = is_on_springs(work, body) ? work->springs_end_s : group->end_s;
}

static void enlist_sleepers(slice *work, uint32_t first)
{
    orr_system *system = &work->planar->base;
    uint32_t body = first;
    do {
        work->movers.items[work->movers.count++] = body;
        add_member(work, body);
        body = system->bodies.items[body].next_in_island;
    } while (body != first);
    wake_island(system, first);
}

void enlist(slice *work, uint32_t body)
{
    const flight *way = &work->bodies[body].flight;
    const island *holder = way->island;
    if (way->member || !is_movable(&work->bodies[body])) {
        return;
    }
    if (!work->planar->base.bodies.items[body].awake) {
        enlist_sleepers(work, body);
    } else if (holder) {
        for (uint32_t i = 0; i < holder->body_count; i++) {
            add_member(work, holder->bodies[i]);
        }
        land_island(work, holder);
    } else {
        add_member(work, body);
    }
}

void disband_cluster(slice *work)
{
    cluster *group = &work->cluster;
    for (uint32_t i = 0; i < group->members.count; i++) {
        work->bodies[group->members.items[i].body].flight.member = 0;
    }
    group->members.count = group->pairs.count = group->touches.count = group->bonds.count = 0;
    group->explored = 0;
    group->end_s = work->end_s;
    group->pace = PACE_EXACT;
    group->work = group->weight = group->reach = 0;
    group->is_inexact = false;
}

static bool is_earlier_member(const slice *work, uint32_t other, uint32_t body)
{
    const uint32_t place = work->bodies[other].flight.member;
    return place && place < work->bodies[body].flight.member;
}

void find_candidates(slice *work, const planar_shape *shape, aabb box)
{
    neighbours walk;
    work->candidates.count = 0;
    neighbours_start(&walk, work->planar, shape, box);
    for (const planar_shape *other; (other = neighbours_next(&walk));) {
        if (!is_earlier_member(work, other->body, shape->body)) {
            keyed_push(&work->candidates, work->arena, shape_key(other),
                       (uint32_t)(other - work->planar->shapes.items));
        }
    }
    keyed_sort(work->candidates.items, work->candidates.count);
}

static bool add_bond(slice *work, const bond *made)
{
    if (!list_extend(work, &work->cluster.bonds)) {
        return false;
    }
    bond *added = &work->cluster.bonds.items[work->cluster.bonds.count - 1];
    *added = *made;
    added->end = added->now;
    added->was_loaded = bore_load(work, added);
    return true;
}

// A key of a joint's that no pair of shapes is likely to have.
static uint32_t key_of_joint(uint32_t joint)
{
    return ~(2 * joint);
}

static void add_joint(slice *work, uint32_t joint)
{
    bond made = work->planar->joints.items[joint];
    pose2 poses[2];
    enlist(work, made.bodies[0]);
    enlist(work, made.bodies[1]);
    poses_of(work, made.bodies, work->now_s, poses);
    for (uint32_t half = 0; half < (made.kind == BOND_PIN ? 2U : 1U); half++) {
        made.key = key_of_joint(joint) - half;
        made.now = bond_lie_at(&made, poses);
        add_bond(work, &made);
        made.axis = d2_left(made.axis);
    }
}

static void explore_links(slice *work, uint32_t body)
{
    const planar_system *planar = work->planar;
    for (uint32_t joint = planar->base.bodies.items[body].first_joint; joint;
         joint = next_joint(&planar->base, joint, body)) {
        const bond *link = &planar->joints.items[joint];
        if (is_earlier_member(work, link->bodies[link->bodies[0] == body], body)) {
            continue;
        }
        if (bond_is_two_way(link)) {
            add_joint(work, joint);
        } else {
            add_linked_pair(work, link, key_of_joint(joint));
        }
    }
    for (uint32_t hit = work->bodies[body].first_hit; hit;) {
        const added_hit *added = &planar->added_hits.items[hit - 1];
        const int side = added->bond.bodies[1] == body;
        if (!is_earlier_member(work, added->bond.bodies[!side], body)) {
            add_linked_pair(work, &added->bond, hit);
        }
        hit = added->next[side];
    }
}

static void explore(slice *work, member *explored)
{
    cluster *group = &work->cluster;
    const planar_shape *shapes = work->planar->shapes.items;
    if (group->pace != PACE_PARTING) {
        pull_member(work, explored, work->end_s - work->now_s);
        group->weight = max_double(group->weight, explored->weight);
    }
    const double reach = work->planar->touching + group->reach + hurried_margin(work);
    explored->first_pair = group->pairs.count;
    for (uint32_t slot = work->bodies[explored->body].first_shape; slot;
         slot = shapes[slot].next_in_body) {
        const planar_shape *shape = &shapes[slot];
        find_candidates(work, shape, box_of_flight(work->planar, shape, work->end_s, reach));
        for (uint32_t i = 0; i < work->candidates.count; i++) {
            add_couple(work, couple_of(shape, &shapes[work->candidates.items[i].value]), reach);
        }
    }
    explore_links(work, explored->body);
    explored->pair_end = group->pairs.count;
    work->work += 2;
}

// Whether a gap may close within the slice, too slowly to be an impact at the cluster's pace.
static bool closes_dully(const slice *work, const near_pair *pair, const region_contact *contact)
{
    pose2 poses[2];
    orr_vec3 velocities[2];
    poses_of(work, pair->bodies, work->now_s, poses);
    velocities_of(work, pair->bodies, work->now_s, velocities);
    const double approach = -opening_speed(contact, poses, velocities);
    return contact->gap <= approach * (work->end_s - work->now_s) + hurried_margin(work) &&
           (work->cluster.pace == PACE_DULL || approach <= hurried_speed(work));
}

static void bond_pair(slice *work, const near_pair *pair)
{
    cluster *group = &work->cluster;
    const bool is_in_a_hurry = group->pace == PACE_HURRIED || group->pace == PACE_DULL;
    for (uint32_t i = 0; i < pair->touch_count; i++) {
        touch *near = &group->touches.items[pair->first_touch + i];
        const bool joins =
            !near->bond && (near->contact.gap <= work->planar->touching ||
                            (is_in_a_hurry && closes_dully(work, pair, &near->contact)));
        if (joins) {
            enlist(work, pair->bodies[0]);
            enlist(work, pair->bodies[1]);
        }
        if (joins || (!near->bond && group->pace == PACE_PARTING)) {
            const bond made = bond_of_touch(work, pair, &near->contact);
            near->bond = add_bond(work, &made) ? group->bonds.count : 0;
        }
    }
}

void gather_cluster(slice *work)
{
    cluster *group = &work->cluster;
    for (uint32_t pair = 0; !work->arena->exhausted;) {
        if (pair < group->pairs.count) {
            bond_pair(work, &group->pairs.items[pair++]);
        } else if (group->explored < group->members.count) {
            explore(work, &group->members.items[group->explored++]);
        } else {
            return;
        }
    }
}
