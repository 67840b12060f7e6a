// The way that a character takes in one slice: along slopes, up steps, and round what is in it.
#include "rigid/character_path.h"

// It ends a quick move this share of its reach from a surface, or the solver would see a blow, and
// closes the rest slowly.
static const float clearance_share = 0.4F;
static const float closing_speed_m_s = 0.05F;
// So it looks this far past the end of a slice.
static const float foresight_s = 0.003F;
// What it runs into takes its push force for this long as one blow, so that a can does not stop it.
static const float blow_s = 0.05F;
static const float standard_gravity_m_s2 = 9.81F;
// Of its push, for another character, who holds its ground.
static const float courtesy_share = 0.02F;
// The sine of the flattest angle at which an obstacle blocks a level move.
static const float least_blocking = 1e-3F;

static float push_acceleration(const probe *from)
{
    const character *self = from->self;
    return self->push_force < 0
               ? standard_gravity_m_s2 * from->rigid->metre
               : self->push_force * from->rigid->bodies.items[self->body].inverse_mass;
}

// Takes the path on to a slope, or up a step. Returns false if the hit is neither.
static bool climb(const probe *from, walk *path, const touch *hit)
{
    const footing onto = footing_at(from, path->end, hit, path->raised + from->self->step_height);
    if (!onto.body) {
        return false;
    }
    const vec3 centre = lower_centre(from, path->end);
    const float sunk = from->radius - v3_dot(v3_sub(centre, onto.point), onto.normal);
    const float clearance = clearance_share * from->reach;
    const bool is_slope = is_walkable(from, hit->normal);
    // A tread that it is already clear of lies behind something else.
    if (!is_slope && sunk < -clearance / 2) {
        return false;
    }
    const float rise = max_float(sunk, 0) / v3_dot(onto.normal, from->up) + clearance;
    const touch ceiling = cast_capsule(from, path->end, v3_scale(from->up, rise));
    if (ceiling.body && (1 - ceiling.share) * rise > clearance) {
        return false;
    }
    path->end = v3_add_scaled(path->end, from->up, rise * ceiling.share);
    path->lift += rise * ceiling.share;
    path->plane = onto.normal;
    path->raised = from->radius * (1 - v3_dot(onto.normal, from->up));
    return !ceiling.body || !is_slope;
}

static float push_on(const probe *from, uint32_t body)
{
    const orr_system *system = &from->rigid->base;
    if (!body_is_dynamic(system, body)) {
        return 0;
    }
    return push_acceleration(from) * (character_of(system, body) ? courtesy_share : 1);
}

// The speed at which it may go on into an obstacle whose level normal is `wall`.
static float speed_into(const probe *from, const walk *path, const touch *hit, vec3 wall,
                        float dt_s)
{
    const rigid_body *bodies = from->rigid->bodies.items;
    const vec3 point = v3_sub_scaled(lower_centre(from, path->end), hit->normal, from->radius);
    const float yields =
        v3_dot(v3_sub(path->carried, velocity_of_point(from, hit->body, point, dt_s)), wall);
    if (!body_is_dynamic(&from->rigid->base, hit->body)) {
        return yields;
    }
    const float blow = push_on(from, hit->body) * blow_s * bodies[hit->body].inverse_mass /
                       bodies[from->self->body].inverse_mass;
    const float follows = max_float(yields, 0);
    return clamp_float(-v3_dot(path->before, wall), follows, follows + blow);
}

static void slide(probe *from, walk *path, const touch *hit, float left_s, float dt_s)
{
    // Steep slopes count as upright, and on a slope so does a ceiling that closes in.
    const vec3 normal = hit->normal;
    const vec3 blocking = v3_sub_scaled(normal, path->plane,
                                        v3_dot(normal, from->up) / v3_dot(path->plane, from->up));
    const float length = v3_length(blocking);
    if (length < least_blocking) {
        path->velocity = V3_ZERO;
        return;
    }
    const vec3 wall = v3_scale(blocking, 1 / length);
    const float allowed = speed_into(from, path, hit, wall, dt_s);
    const float excess = -v3_dot(path->velocity, wall) - allowed;
    if (allowed > 0) {
        from->passed[from->passed_count++] = hit->shape;
    }
    if (excess <= 0) {
        return;
    }
    const float slowly = max_float(allowed, 0) + closing_speed_m_s * from->rigid->metre;
    const float clearance = clearance_share * from->reach / length;
    const float hurried = -v3_dot(path->end, wall) - slowly * dt_s;
    if (hurried < 2 * clearance) {
        const float push = min_float(excess / dt_s, push_on(from, hit->body));
        path->lean = v3_sub_scaled(path->lean, wall, push);
    }
    path->end = v3_add_scaled(path->end, along_plane(wall, path->plane, from->up),
                              clamp_float(hurried, 0, clearance + max_float(allowed * left_s, 0)));
    path->velocity = v3_add_scaled(path->velocity, wall, excess);
    if (allowed <= 0) {
        const float into_last = -v3_dot(path->velocity, path->last_wall);
        const bool is_cornered = into_last > least_blocking * v3_length(path->velocity);
        path->velocity = is_cornered ? V3_ZERO : path->velocity;
        path->last_wall = wall;
    }
}

void find_path(probe *from, walk *path, float dt_s)
{
    float left_s = dt_s;
    for (int legs = 0; legs < MOST_LEGS && left_s > 0; legs++) {
        const vec3 velocity = along_plane(path->velocity, path->plane, from->up);
        const touch hit =
            cast_past_seams(from, path->end, v3_scale(velocity, left_s + foresight_s));
        const float hit_s = hit.share * (left_s + foresight_s);
        const float gap_left = (left_s - hit_s) * v3_dot(velocity, hit.normal);
        // Landing is left to the solver.
        if (!hit.body || gap_left > clearance_share * from->reach ||
            (!path->has_ground && is_walkable(from, hit.normal))) {
            path->end = v3_add_scaled(path->end, velocity, left_s);
            break;
        }
        path->end = v3_add_scaled(path->end, velocity, hit_s);
        left_s -= hit_s;
        if (!path->has_ground || !climb(from, path, &hit)) {
            slide(from, path, &hit, left_s, dt_s);
        }
    }
    // Gives back the time that it borrowed.
    path->end = v3_add_scaled(path->end, path->velocity, min_float(left_s, 0));
    from->passed_count = 0;
    path->lean = v3_no_longer_than(path->lean, push_acceleration(from));
}
