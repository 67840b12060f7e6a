// Starting bodies on their flights, and ending those at any moment.
#include "planar/slice.h"

enum {
    LANDING_SWEEPS = 8
};

// A bond that opens or closes slower than this has landed.
static const double landed_speed_m_s = 1e-11;

// A landing that takes more than this share of the energy is a real one.
static const double hair_share = 1e-3;

bool limit_speed(const slice *work, orr_vec3 *velocity)
{
    const double most = work->planar->base.settings.max_speed;
    const double squared = d2_length_squared(d2_flatten(*velocity));
    if (squared <= most * most && fabs(velocity->z) <= MAX_ANGULAR_SPEED) {
        return false;
    }
    const double share = squared > most * most ? most / sqrt(squared) : 1;
    *velocity = (orr_vec3){velocity->x * share, velocity->y * share,
                           clamp_double(velocity->z, -MAX_ANGULAR_SPEED, MAX_ANGULAR_SPEED)};
    return true;
}

void bring_to_present(slice *work, uint32_t body)
{
    planar_body *moved = &work->bodies[body];
    flight *way = &moved->flight;
    if (way->since_s != work->now_s && !way->is_frozen) {
        const orr_vec3 travel = travel_at(moved, work->now_s);
        move_body(moved, travel);
        moved->velocity = velocity_at(moved, work->now_s);
    }
    way->acceleration = D3_ZERO;
    way->since_s = work->now_s;
}

void move_body(planar_body *body, orr_vec3 by)
{
    body->pose = pose_moved(body->pose, by);
    body->moved = d3_add(body->moved, by);
    // One step of Newton's keeps the turn at unit length.
    if (by.z != 0) {
        body->pose.turn = d2_scale(body->pose.turn, 1.5 - 0.5 * d2_length_squared(body->pose.turn));
    }
}

static void push(slice *work, const bond *tie, const bond_lie *lie, bond_row row, double impulse)
{
    for (int side = 0; side < 2; side++) {
        planar_body *body = &work->bodies[tie->bodies[side]];
        if (body->flight.member) {
            body->velocity = d3_add_scaled(body->velocity,
                                           response_to(body->inverse_mass, body->inverse_inertia,
                                                       bond_jacobian(tie, lie, row, side)),
                                           impulse);
        }
    }
}

// Takes out a loaded bond's speed, which can only lose energy. Returns what that was.
static double stop_bond(slice *work, const bond *tie)
{
    double response = 0;
    for (int side = 0; side < 2; side++) {
        const planar_body *body = &work->bodies[tie->bodies[side]];
        const orr_vec3 along = bond_jacobian(tie, &tie->now, ROW_NORMAL, side);
        if (body->flight.member) {
            response +=
                d3_dot(along, response_to(body->inverse_mass, body->inverse_inertia, along));
        }
    }
    const double speed = speed_now(work, tie, ROW_NORMAL);
    push(work, tie, &tie->now, ROW_NORMAL, -speed / response);
    return fabs(speed);
}

// The kinetic energy of an island's motion about `drift`.
static double energy_about(const slice *work, const island *landed, orr_vec3 drift)
{
    double sum = 0;
    for (uint32_t i = 0; i < landed->body_count; i++) {
        const planar_body *body = &work->bodies[landed->bodies[i]];
        const orr_vec3 own = d3_sub(body->velocity, drift);
        sum += d2_length_squared(d2_flatten(own)) / body->inverse_mass +
               own.z * own.z / body->inverse_inertia;
    }
    return sum / 2;
}

// The velocity of what an island is held to, or else of its own centre of mass.
static orr_vec3 drift_of(const slice *work, const island *landed)
{
    for (uint32_t i = 0; i < 2 * landed->bond_count; i++) {
        const planar_body *side = &work->bodies[landed->bonds[i / 2].bodies[i % 2]];
        if (!side->flight.member) {
            return d2_lift(d2_flatten(velocity_at(side, work->now_s)));
        }
    }
    orr_vec2 momentum = D2_ZERO;
    double mass = 0;
    for (uint32_t i = 0; i < landed->body_count; i++) {
        const planar_body *body = &work->bodies[landed->bodies[i]];
        momentum = d2_add_scaled(momentum, d2_flatten(body->velocity), 1 / body->inverse_mass);
        mass += 1 / body->inverse_mass;
    }
    return d2_lift(d2_scale(momentum, 1 / mass));
}

// A flight ends a hair off the tangent of its curve. This turns it onto the tangent at its full
// speed: merely dropping the rest would wear a pendulum down.
static void turn_onto_bonds(slice *work, const island *landed)
{
    const orr_vec3 drift = drift_of(work, landed);
    const double before = energy_about(work, landed, drift);
    double fastest = DBL_MAX;
    for (int sweep = 0; sweep < LANDING_SWEEPS && fastest > landed_speed_m_s * work->planar->metre;
         sweep++) {
        fastest = 0;
        for (uint32_t i = 0; i < landed->bond_count; i++) {
            fastest = max_double(fastest, stop_bond(work, &landed->bonds[i]));
        }
    }
    const double after = energy_about(work, landed, drift);
    if (after >= before || before - after > hair_share * after) {
        return;
    }
    const double scale = sqrt(before / after);
    for (uint32_t i = 0; i < landed->body_count; i++) {
        orr_vec3 *velocity = &work->bodies[landed->bodies[i]].velocity;
        *velocity = d3_add_scaled(drift, d3_sub(*velocity, drift), scale);
    }
}

void land_island(slice *work, const island *landed)
{
    const double share = (work->now_s - landed->since_s) / (landed->until_s - landed->since_s);
    for (uint32_t i = 0; i < landed->bond_count; i++) {
        bond *tie = &landed->bonds[i];
        pose2 poses[2];
        poses_of(work, tie->bodies, work->now_s, poses);
        tie->now = bond_lie_at(tie, poses);
        // Half of each impulse was aimed as the bond would lie at the end, and should be as it
        // does.
        for (bond_row row = ROW_NORMAL; row <= ROW_SLIDING && share < 1; row++) {
            push(work, tie, &tie->now, row, share * tie->impulses[row] / 2);
            push(work, tie, &tie->end, row, -share * tie->impulses[row] / 2);
        }
    }
    if (landed->bond_count > 0) {
        turn_onto_bonds(work, landed);
    }
}

void note_held_members(slice *work)
{
    const cluster *group = &work->cluster;
    for (uint32_t i = 0; i < group->members.count; i++) {
        group->members.items[i].is_held = false;
    }
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        for (int side = 0; side < 2 && group->bonds.items[i].is_held; side++) {
            member *held = member_of(work, group->bonds.items[i].bodies[side]);
            if (held) {
                held->is_held = true;
            }
        }
    }
}

// Null if nothing is held.
static island *make_island(slice *work, double until_s, bool follows_curves)
{
    const cluster *group = &work->cluster;
    uint32_t held = 0;
    uint32_t loaded = 0;
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        held += group->bonds.items[i].is_held;
        loaded += follows_curves && bond_bears_load(&group->bonds.items[i]);
    }
    if (held == 0) {
        return NULL;
    }
    island *made = scratch_take(work->arena, island, 1);
    uint32_t *bodies = scratch_take(work->arena, uint32_t, group->members.count);
    bond *bonds = scratch_take(work->arena, bond, loaded);
    if (work->arena->exhausted) {
        return NULL;
    }
    *made = (island){bodies, bonds, 0, 0, work->now_s, until_s};
    for (uint32_t i = 0; made->bond_count < loaded; i++) {
        if (bond_bears_load(&group->bonds.items[i])) {
            bonds[made->bond_count++] = group->bonds.items[i];
        }
    }
    return made;
}

static void keep_within_limit(const slice *work, planar_body *body)
{
    // Cutting the spin alone would leave a body that has just struck something closing on it.
    if (fabs(body->velocity.z) > MAX_ANGULAR_SPEED) {
        body->velocity = d3_scale(body->velocity, MAX_ANGULAR_SPEED / fabs(body->velocity.z));
    }
    (void)limit_speed(work, &body->velocity);
    orr_vec3 last = velocity_at(body, body->flight.until_s);
    if (limit_speed(work, &last)) {
        body->flight.acceleration =
            d3_scale(d3_sub(last, body->velocity), 1 / (body->flight.until_s - work->now_s));
    }
}

void launch_cluster(slice *work, double until_s, bool follows_curves)
{
    const cluster *group = &work->cluster;
    island *holder = make_island(work, until_s, follows_curves);
    note_held_members(work);
    for (uint32_t i = 0; i < group->members.count; i++) {
        const member *each = &group->members.items[i];
        planar_body *body = &work->bodies[each->body];
        body->flight.until_s = until_s;
        body->is_held |= each->is_held;
        keep_within_limit(work, body);
        if (each->is_held && holder) {
            body->flight.island = holder;
            holder->bodies[holder->body_count++] = each->body;
        }
        if (until_s < work->end_s) {
            expect_event(work, until_s, each->body, WORLD_BODY);
        }
        box_body(work->planar, each->body, until_s, 0);
    }
    (void)settle_trees(work->planar, work->arena);
}
