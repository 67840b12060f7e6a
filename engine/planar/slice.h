// One slice of a planar step, taken event by event: its state, and the parts that work on it.
//
// Each body follows its own flight until an event: an impact that was foreseen, or the end of the
// interval for which its resting forces were solved. Then the *cluster* of all that touch it is
// brought to that moment, bounced, held and sent off on new flights. The rest never notice.
//
// No part reports that scratch memory ran out: each leaves the bodies valid, and the arena marked.
#ifndef ORRERY_PLANAR_SLICE_H
#define ORRERY_PLANAR_SLICE_H

#include "base/keyed.h"
#include "core/forces/sample.h"
#include "core/workspace.h"
#include "planar/pivot.h"
#include "planar/proximity.h"

/// How much a cluster gives up to keep its work bounded. Each includes those before it.
typedef enum cluster_pace {
    PACE_EXACT,
    PACE_HURRIED, ///< Forces act as one kick, and slow impacts are taken with it, without bounce.
    PACE_DULL,    ///< So are fast ones.
    PACE_FROZEN,  ///< It stands still for the rest of the slice.
    PACE_PARTING, ///< Not a fallback: the slice is over, and overlaps are being undone.
} cluster_pace;

typedef struct member {
    uint32_t body;
    uint32_t first_pair, pair_end; ///< Its pairs with all but earlier members.
    orr_vec3 pull;                 ///< Its acceleration, were it free.
    double weight;                 ///< How hard forces, but for damping, press it, for its mass.
    double mobility, turning_mobility;
    orr_vec3 kick; ///< The velocity that forces add in the solve.
    orr_vec3 gain; ///< The same with the bonds.
    orr_vec3 last_gain;
    pose2 end; ///< Where it will be, if the gain is right.
    bool is_held;
} member;

/// A point at which a pair is near.
typedef struct touch {
    region_contact contact;
    uint32_t bond; ///< From 1; 0 while it is too far to matter.
} touch;

/// Two shapes, or the ends of a cable or an added hit, as they were when the cluster was gathered.
typedef struct near_pair {
    shape_couple couple;
    const bond *link; ///< Null for shapes.
    uint32_t bodies[2];
    uint32_t key;
    uint32_t first_touch, touch_count;
    double unwatched; ///< How far they can close before anything but those touches matters.
    bool is_deep;
} near_pair;

typedef struct cluster {
    ARRAY(member) members; ///< It has room for every body.
    uint32_t explored;
    ARRAY(near_pair) pairs;
    ARRAY(touch) touches;
    ARRAY(bond) bonds;
    cluster_pace pace;
    double work;     ///< What its members had cost before.
    double weight;   ///< The greatest of its members'.
    double end_s;    ///< The slice's, or that of its springs' present pull.
    double reach;    ///< While parting: how far to look.
    bool is_inexact; ///< Its last solve did not satisfy every bond.
} cluster;

/// Bodies whose flights were solved together.
typedef struct island {
    uint32_t *bodies;
    bond *bonds; ///< Those that bear load, if their curves are followed.
    uint32_t body_count, bond_count;
    double since_s, until_s;
} island;

typedef struct event {
    double time_s;
    uint32_t bodies[2];
    uint32_t plans[2];
} event;

typedef struct slice {
    planar_system *planar;
    planar_body *bodies;
    scratch *arena;
    force_sample forces;
    double now_s, end_s;
    double springs_end_s; ///< When springs are next worked out.
    /// Counted in looks at a pair, rows solved and impulses, each a fraction of a microsecond.
    double work;
    index_array movers;  ///< Those awake, in the order that they woke. It has room for every body.
    ARRAY(event) events; ///< A heap.
    cluster cluster;

    keyed_list candidates;
    ARRAY(pivot_row) rows;
    ARRAY(pivot_body) pivot_bodies;
    ARRAY(char) pivot_memory;
} slice;

/// Makes room for `wanted` items in an ARRAY that lives in scratch memory.
#define list_reserve(work, list, wanted)                                                           \
    ((size_t)(wanted) <= (list)->capacity ||                                                       \
     scratch_grow((work)->arena, &(list)->items, (list)->count, &(list)->capacity,                 \
                  sizeof *(list)->items, (wanted)))

/// Adds an item that is not set. False if there is no memory.
#define list_extend(work, list)                                                                    \
    (list_reserve((work), (list), (size_t)(list)->count + 1) && ++(list)->count)

orr_status advance_slice(planar_system *planar, scratch *arena, double dt_s);

// events.c
/// `b` may be the world.
void expect_event(slice *work, double time_s, uint32_t a, uint32_t b);
/// Takes the earliest that is not void. Returns false if there is none.
bool take_event(slice *work, event *next);

// cluster.c
/// Brings a movable body, and the island that holds it, to the present and into the cluster.
void enlist(slice *work, uint32_t body);
/// Adds all that touch the members or are joined to them, or at this pace soon may, with the bonds.
void gather_cluster(slice *work);
void disband_cluster(slice *work);
/// Lists the shapes near a box in `candidates`, in order, but for those of earlier members.
void find_candidates(slice *work, const planar_shape *shape, aabb box);

// touches.c
/// For events: a bond of the cluster has taken this impulse along its normal.
void note_bond(slice *work, const bond *tie, double impulse);
/// The same for each bond, with what the last solve gave it.
void note_solved_bonds(slice *work);

// pairs.c
/// Adds a pair to the cluster, with the touches that are within `least_reach` or soon may be.
void add_couple(slice *work, shape_couple couple, double least_reach);
void add_linked_pair(slice *work, const bond *link, uint32_t key);
void look_at_pair(const slice *work, const near_pair *pair, const pose2 poses[2], double reach,
                  region_contacts *found);
/// A bound on how fast a pair's outlines move against each other, from now until `until_s`.
/// `levers` gets how far each moves for a radian of its body's turn.
double closing_speed_bound(const slice *work, const near_pair *pair, double until_s,
                           double levers[2]);
bond bond_of_touch(const slice *work, const near_pair *pair, const region_contact *contact);

// forces.c
void pull_member(const slice *work, member *pulled, double span_s);
/// Works out the springs' pull from `springs_end_s` on, and moves that on by a substep.
void pull_on_springs(slice *work);
bool is_on_springs(const slice *work, uint32_t body);
void note_blow_on_springs(slice *work, uint32_t body);

// bounce.c
void bounce_cluster(slice *work);

// rows.c
/// Lays out the held bonds' rows, at the members' velocities and kicks, along the mean of how each
/// lies now and at the end. Returns false if there is no memory.
bool lay_rows(slice *work, bool with_friction);
/// Sets each member's `gain` and each bond's impulses.
void solve_rows(slice *work);
/// Changes the gains so that, whatever else gives, no static body does.
void keep_out_of_walls(slice *work);
double row_response(const slice *work, const pivot_row *row);
void recall_loads(slice *work, double span_s);
void remember_loads(slice *work, double span_s);
bool bore_load(const slice *work, const bond *tie);

// resting.c
/// Sets the members' accelerations. Returns how long they hold, or 0 if it finds no exact forces.
double hold_exactly(slice *work, bool follows_curves);
void note_sliding(slice *work);

// hurried.c
/// Kicks the members. Returns when the next kick is due.
double hold_in_a_hurry(slice *work);

// flights.c
void move_body(planar_body *body, orr_vec3 by);
/// Returns whether it was over the limit of speed or of spin.
bool limit_speed(const slice *work, orr_vec3 *velocity);
void note_held_members(slice *work);
void bring_to_present(slice *work, uint32_t body);
/// Call it once the island's bodies have been brought to the present.
void land_island(slice *work, const island *landed);
void launch_cluster(slice *work, double until_s, bool follows_curves);

// foresee.c
/// Expects the first impact of each of a body's pairs.
void foresee_impacts(slice *work, uint32_t body);
/// How far a contact may sink within one hurried flight.
double give_of(const slice *work, const near_pair *pair);
/// How far a pair can close before anything but the contacts found can matter.
double unwatched_travel(const slice *work, const region_contacts *found, double reach);

// plan.c
/// `cause` is null for a body's first plan.
void plan_cluster(slice *work, const event *cause);
double interval_end(const slice *work, double span_s);
/// A contact that closes or opens slower than this is at rest.
double resting_speed(const slice *work, const bond *tie);
/// In a hurry, one that closes slower than this does not bounce.
double hurried_speed(const slice *work);
/// How far it may close within the slice, beyond what its speed says.
double hurried_margin(const slice *work);

// parting.c
void find_crowds(slice *work);
void part_misplaced_bodies(slice *work);

static inline void velocities_of(const slice *work, const uint32_t bodies[2], double time_s,
                                 orr_vec3 velocities[2])
{
    velocities[0] = velocity_at(&work->bodies[bodies[0]], time_s);
    velocities[1] = velocity_at(&work->bodies[bodies[1]], time_s);
}

static inline void poses_of(const slice *work, const uint32_t bodies[2], double time_s,
                            pose2 poses[2])
{
    poses[0] = pose_at(&work->bodies[bodies[0]], time_s);
    poses[1] = pose_at(&work->bodies[bodies[1]], time_s);
}

static inline double speed_now(const slice *work, const bond *tie, bond_row row)
{
    orr_vec3 velocities[2];
    velocities_of(work, tie->bodies, work->now_s, velocities);
    return bond_speed(tie, &tie->now, row, velocities);
}

/// How fast a contact's gap grows.
static inline double opening_speed(const region_contact *contact, const pose2 poses[2],
                                   const orr_vec3 velocities[2])
{
    const bond_lie lie = lie_of_contact(contact, poses);
    return bond_speed(NULL, &lie, ROW_NORMAL, velocities);
}

/// Null for a body that is not in the cluster.
static inline member *member_of(const slice *work, uint32_t body)
{
    const uint32_t place = work->bodies[body].flight.member;
    return place ? &work->cluster.members.items[place - 1] : NULL;
}

static inline orr_vec3 response_to(double inverse_mass, double inverse_inertia, orr_vec3 impulse)
{
    return d3_mul(impulse, (orr_vec3){inverse_mass, inverse_mass, inverse_inertia});
}

#endif
