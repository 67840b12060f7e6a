// Casts a ray into the past without moving anything. One cast finds what has not changed since.
// For each body that has, the ray is carried along with it to where it is now.
#include <inttypes.h>

#include "world/rewind.h"

enum {
    // What is then left of an arc is straight to a part in ten million.
    ARC_HALVINGS = 8,
};

// For the rounding of poses and shapes to float, as a share of their size and distance.
static const double slack = 1e-5;

typedef struct placement {
    orr_vec3 position;
    orr_quat rotation;
} placement;

typedef struct search {
    world *room;
    /// With a direction of length 1.
    orr_ray_def ray;
    /// The ticks on either side, and how far between them.
    uint64_t before, after;
    double part;
    rewound_hit *nearest;
} search;

static orr_vec3 position_of(const past_pose *pose)
{
    return (orr_vec3){pose->position[0], pose->position[1], pose->position[2]};
}

static orr_quat rotation_of(const past_pose *pose)
{
    const float *q = pose->rotation;
    return world_normalise((orr_quat){q[0], q[1], q[2], q[3]});
}

static orr_quat mix(orr_quat a, double of_a, orr_quat b, double of_b)
{
    return world_normalise((orr_quat){of_a * a.x + of_b * b.x, of_a * a.y + of_b * b.y,
                                      of_a * a.z + of_b * b.z, of_a * a.w + of_b * b.w});
}

// Along the shorter arc at an even rate. Halving it needs no sine, so every machine agrees.
static orr_quat turn_between(orr_quat from, orr_quat to, double part)
{
    if (from.x * to.x + from.y * to.y + from.z * to.z + from.w * to.w < 0)
        to = (orr_quat){-to.x, -to.y, -to.z, -to.w};
    for (int i = 0; i < ARC_HALVINGS; i++) {
        const bool late = part >= 0.5;
        *(late ? &from : &to) = mix(from, 1, to, 1);
        part = 2 * part - late;
    }
    return mix(from, 1 - part, to, part);
}

static orr_quat turn_from_to(orr_quat from, orr_quat to)
{
    return world_compose(to, (orr_quat){-from.x, -from.y, -from.z, from.w});
}

static orr_vec3 carry(orr_vec3 point, placement from, placement to)
{
    return world_add_scaled(to.position, 1,
                            world_rotate(turn_from_to(from.rotation, to.rotation),
                                         world_difference(point, from.position)));
}

static bool is_unchanged(const void *context, uint64_t user_data)
{
    const search *self = context;
    const orr_query_filter *filter = &self->ray.filter;
    const body_track *track = rewind_find(self->room->rewind, world_body_id(user_data));
    return track && track->changed_tick <= self->before &&
           (!filter->sees || filter->sees(filter->context, user_data));
}

static bool has_id(const void *id, uint64_t user_data)
{
    return world_body_id(user_data) == *(const uint32_t *)id;
}

// Cuts the ray down to the part that is within the ball and could beat the nearest hit so far.
static bool clip(const search *self, orr_vec3 centre, double radius, orr_ray_def *part,
                 double *start)
{
    const orr_ray_def *ray = &self->ray;
    const orr_query_hit *nearest = &self->nearest->hit;
    const double limit = nearest->body.value             ? nearest->distance
                         : ray->max_distance == ORR_AUTO ? (double)INFINITY
                                                         : ray->max_distance;
    const orr_vec3 offset = world_difference(centre, ray->origin);
    const double along = world_dot(offset, ray->direction);
    const orr_vec3 aside = world_add_scaled(offset, -along, ray->direction);
    radius += slack * (radius + fabs(centre.x) + fabs(centre.y) + fabs(centre.z));
    if (world_dot(aside, aside) > radius * radius)
        return false;
    *start = fmax(along - 2 * radius, 0);
    const double length = fmin(along + radius, limit) - *start;
    *part = *ray;
    part->origin = world_add_scaled(ray->origin, *start, ray->direction);
    part->max_distance = isinf(length) ? ORR_AUTO : length;
    part->filter.ignore = (orr_body_id){0};
    part->filter.sees = NULL;
    return length >= 0;
}

static bool cast_at_body(world *room, const registry_entry *body, placement then, orr_ray_def ray,
                         orr_query_hit *hit, wire_error *error)
{
    orr_body_state state;
    orr_body_get_state(room->system, world_handle(body), &state);
    const placement now = {state.position, world_normalise(state.rotation)};
    ray.origin = carry(ray.origin, then, now);
    ray.direction = world_rotate(turn_from_to(then.rotation, now.rotation), ray.direction);
    ray.filter.sees = has_id;
    ray.filter.context = &body->id;
    if (!world_accepted(room, orr_system_cast_ray(room->system, &ray, hit), error))
        return false;
    hit->point = carry(hit->point, now, then);
    hit->normal = world_rotate(turn_from_to(now.rotation, then.rotation), hit->normal);
    return true;
}

static orr_status cast_on_stage(world_rewind *past, const orr_body_def *def, const orr_ray_def *ray,
                                orr_query_hit *hit)
{
    orr_status status =
        past->stage ? ORR_OK : orr_system_create(&past->stage_def, &past->stage, NULL);
    orr_body_id actor = {0};
    if (status == ORR_OK)
        status = orr_body_enter(past->stage, def, &actor);
    if (status != ORR_OK)
        return status;
    status = orr_system_cast_ray(past->stage, ray, hit);
    orr_body_leave(past->stage, actor);
    return status;
}

static bool cast_at_form(world *room, const body_track *track, const body_form *form,
                         placement then, const orr_ray_def *ray, orr_query_hit *hit,
                         wire_error *error)
{
    wire_arena arena = {.limit_bytes = room->memory.limit_bytes};
    world_body_def defined;
    orr_status status = ORR_OUT_OF_MEMORY;
    if (body_form_define(room, form, &arena, &defined)) {
        defined.def.position = then.position;
        defined.def.rotation = then.rotation;
        defined.def.character = NULL;
        defined.def.user_data = track->user_data;
        status = cast_on_stage(room->rewind, &defined.def, ray, hit);
    }
    wire_arena_release(&arena);
    const orr_system *stage = room->rewind->stage;
    return status == ORR_OK ||
           world_refused(room, status, stage ? orr_system_error(stage) : "", error);
}

// A player whose sight is limited learns nothing of a body that they may not see now, or then.
static bool is_passed_over(const search *self, const registry_entry *body, placement then)
{
    if (!body)
        return self->room->looker != NULL;
    return body->handle == self->ray.filter.ignore.value || !world_sees(self->room, body) ||
           !world_sees_at(self->room, body, then.position, then.rotation);
}

static void keep_if_nearer(rewound_hit *nearest, const orr_query_hit *hit, const body_form *form)
{
    const orr_query_hit *best = &nearest->hit;
    if (!best->body.value || hit->distance < best->distance ||
        (hit->distance == best->distance &&
         world_body_id(hit->user_data) < world_body_id(best->user_data)))
        *nearest = (rewound_hit){*hit, form};
}

// As a client draws it: what it is made of comes from the later tick, and so does a new one's pose.
static bool cast_at_track(const search *self, const body_track *track, wire_error *error)
{
    world *room = self->room;
    if (self->after < track->first_tick || self->after >= track->gone_tick)
        return true;
    const body_form *form = track->form;
    while (form->from_tick > self->after)
        form = form->older;
    const past_pose *to = rewind_pose(room->rewind, track, self->after);
    const past_pose *from =
        self->before < track->first_tick ? to : rewind_pose(room->rewind, track, self->before);
    placement then = {.position =
                          world_add_scaled(position_of(from), self->part,
                                           world_difference(position_of(to), position_of(from)))};
    orr_ray_def ray;
    double start = 0;
    if (!clip(self, then.position, form->reach, &ray, &start))
        return true;
    then.rotation = turn_between(rotation_of(from), rotation_of(to), self->part);
    const registry_entry *body = registry_find_id(&room->bodies, track->id);
    if (is_passed_over(self, body, then))
        return true;

    orr_query_hit hit = {0};
    if (!(body && form == track->form ? cast_at_body(room, body, then, ray, &hit, error)
                                      : cast_at_form(room, track, form, then, &ray, &hit, error)))
        return false;
    hit.distance += start;
    if (hit.body.value)
        keep_if_nearer(self->nearest, &hit, form);
    return true;
}

static bool check_tick(const world *room, double tick, wire_error *error)
{
    if (!room->rewind)
        wire_fail(error, WIRE_CODE(UNSUPPORTED),
                  "this room keeps no past; give its scene a `max_rewind`");
    else if (!(tick <= (double)room->tick))
        wire_fail(error, WIRE_CODE(INVALID), "%.15g has not come; the room is at %" PRIu64, tick,
                  room->tick);
    else if (tick < (double)rewind_oldest_tick(room))
        wire_fail(error, WIRE_CODE(LIMIT),
                  "%.15g is too far back; the room keeps %" PRIu64 " to %" PRIu64 " (max_rewind)",
                  tick, rewind_oldest_tick(room), room->tick);
    else if (room->rewind->spoilt)
        return world_out_of_memory(&room->memory, error);
    else
        return true;
    return wire_error_in_field(error, "tick");
}

// It may be too long or too short to square.
static orr_vec3 unit(orr_vec3 v)
{
    const double largest = fmax(fabs(v.x), fmax(fabs(v.y), fabs(v.z)));
    v = (orr_vec3){v.x / largest, v.y / largest, v.z / largest};
    return world_add_scaled((orr_vec3){0, 0, 0}, 1 / sqrt(world_dot(v, v)), v);
}

bool rewind_cast_ray(world *room, const orr_ray_def *ray, double tick, rewound_hit *nearest,
                     wire_error *error)
{
    if (!check_tick(room, tick, error))
        return false;
    search self = {room, *ray, (uint64_t)tick, (uint64_t)ceil(tick), tick - floor(tick), nearest};
    const bool is_past = self.before < room->tick;
    orr_ray_def at_rest = *ray;
    if (is_past) {
        at_rest.filter.sees = is_unchanged;
        at_rest.filter.context = &self;
    }
    nearest->form = NULL;
    if (!world_accepted(room, orr_system_cast_ray(room->system, &at_rest, &nearest->hit), error))
        return false;

    self.ray.direction = unit(ray->direction);
    const world_link *recent = &room->rewind->recent;
    for (const world_link *at = recent->previous; is_past && at != recent; at = at->previous) {
        const body_track *track = WORLD_ITEM(at, const body_track, in_recent);
        if (track->changed_tick <= self.before)
            break;
        if (!cast_at_track(&self, track, error))
            return false;
    }
    return true;
}
