// Casting a character's capsule, and listing what it touches, one convex piece at a time.
#include "rigid/character_probe.h"

#include "core/query.h"
#include "geometry/shared.h"

static const float reach_m = 0.005F;
static const float most_reach_share_of_radius = 0.05F;
// A cast has arrived when it is within this share of the reach.
static const float arrival_share = 0.01F;
// In radians. A cast that meets a surface more flatly runs along it.
static const float grazing_angle = 1e-3F;
// Deeper than a contact sags under a character's weight.
static const float seam_share_of_radius = 1e-3F;

enum {
    MOST_CAST_STEPS = 16,
    /// Of one shape, in one look.
    MOST_TRIANGLES = 8192,
};

typedef struct piece {
    const solid *solid;
    pose at;
    uint32_t shape, triangle;
    vec3 front; ///< It pushes only to this side; 0 for either.
} piece;

// One look at the pieces near a solid's path.
typedef struct look {
    const probe *from;
    const solid *solid;
    vec3 at, travel;
    float seam_depth; ///< A cast passes what it would not go this far into.
    void (*visit)(struct look *search, const piece *each);
    touch best;
    touches near;

    aabb box; ///< In the world.
    piece whole;
    uint32_t triangles_left;
} look;

uint32_t capsule_of(const rigid_system *rigid, uint32_t body)
{
    uint32_t slot = rigid->frames.items[body].first_shape;
    while (rigid->shapes.items[slot].role.is_sensor) {
        slot = rigid->shapes.items[slot].next_in_body;
    }
    return slot;
}

probe probe_for(const rigid_system *rigid, const character *self)
{
    const rigid_shape *capsule = &rigid->shapes.items[capsule_of(rigid, self->body)];
    const float radius = capsule->solid.radius;
    return (probe){.rigid = rigid,
                   .self = self,
                   .capsule = capsule,
                   .origin = shape_pose(capsule, body_pose(&rigid->bodies.items[self->body])),
                   .up = character_up(&rigid->base, self->body),
                   .radius = radius,
                   .half_height = capsule->solid.core.y,
                   .reach = min_float(reach_m * rigid->metre, most_reach_share_of_radius * radius)};
}

static bool visit_facet(void *context, const facet *each)
{
    look *search = context;
    vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = pose_apply(search->whole.at, each->corners[i]);
    }
    const solid triangle = solid_of_triangle(corners);
    piece part = {&triangle, {V3_ZERO, QUAT_IDENTITY}, search->whole.shape, each->number, V3_ZERO};
    if (search->whole.solid->kind == SOLID_HEIGHTFIELD) {
        part.front = v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0]));
    }
    search->visit(search, &part);
    return --search->triangles_left > 0;
}

static bool is_in_the_way(const probe *from, uint32_t slot)
{
    const rigid_shape *shape = &from->rigid->shapes.items[slot];
    for (uint32_t i = 0; i < from->passed_count; i++) {
        if (from->passed[i] == slot) {
            return false;
        }
    }
    return shape->body != from->self->body &&
           shapes_may_collide(&shape->role, &from->capsule->role) &&
           !joint_prevents_contact(&from->rigid->base, from->self->body, shape->body);
}

static aabb path_box(const look *search, pose start, vec3 travel)
{
    return aabb_grow(aabb_sweep(solid_bounds(search->solid, start), travel), search->from->reach);
}

static void visit_shape(void *context, uint32_t slot)
{
    look *search = context;
    const probe *from = search->from;
    const rigid_shape *shape = &from->rigid->shapes.items[slot];
    pose at = shape_pose(shape, body_pose(&from->rigid->bodies.items[shape->body]));
    const aabb bounds = solid_bounds(&shape->solid, at);
    if (!aabb_overlap(&bounds, &search->box) || !is_in_the_way(from, slot)) {
        return;
    }
    at.position = v3_sub(at.position, from->origin.position);
    search->whole = (piece){&shape->solid, at, slot, 0, V3_ZERO};
    if (!solid_is_made_of_triangles(&shape->solid)) {
        search->visit(search, &search->whole);
        return;
    }
    const pose start = pose_within(at, (pose){search->at, from->origin.rotation});
    search->triangles_left = MOST_TRIANGLES;
    geometry_walk(shape->solid.geometry,
                  path_box(search, start, quat_unrotate(at.rotation, search->travel)), visit_facet,
                  search);
}

static void look_around(look *search)
{
    const pose origin = search->from->origin;
    search->box = path_box(search, (pose){v3_add(origin.position, search->at), origin.rotation},
                           search->travel);
    query_near(&search->from->rigid->base, search->box, visit_shape, search);
}

// The body is 0 if the piece faces away.
static touch touch_of(const look *search, const piece *each, float share)
{
    const pose at = {v3_add_scaled(search->at, search->travel, share),
                     search->from->origin.rotation};
    touch found = {.shape = each->shape, .triangle = each->triangle, .share = share};
    found.separation = separation_between(each->solid, each->at, search->solid, at, &found.normal);
    if (v3_dot(found.normal, each->front) >= 0) {
        found.body = search->from->rigid->shapes.items[each->shape].body;
    }
    return found;
}

// Pieces come in any order, so ties go by number.
static bool precedes(const touch *a, float rank_a, const touch *b, float rank_b)
{
    if (!b->body || rank_a != rank_b) {
        return !b->body || rank_a < rank_b;
    }
    return a->shape != b->shape ? a->shape < b->shape : a->triangle < b->triangle;
}

static bool only_grazes(const look *search, const piece *each, const touch *first, float closing)
{
    const float depth = search->seam_depth;
    return depth > 0 && touch_of(search, each, first->share + 2 * depth / closing).separation >
                            first->separation - depth;
}

// The gap is convex along the path, so Newton's steps never pass the first touch.
static void cast_at_piece(look *search, const piece *each)
{
    const float least_closing = grazing_angle * v3_length(search->travel);
    float share = 0;
    for (int step = 1; share <= search->best.share; step++) {
        const touch found = touch_of(search, each, share);
        const float closing = -v3_dot(found.normal, search->travel);
        if (closing <= least_closing) {
            return;
        }
        if (found.separation <= arrival_share * search->from->reach || step == MOST_CAST_STEPS) {
            if (found.body && precedes(&found, share, &search->best, search->best.share) &&
                !only_grazes(search, each, &found, closing)) {
                search->best = found;
            }
            return;
        }
        share += found.separation / closing;
    }
}

static touch cast(look search)
{
    search.visit = cast_at_piece;
    search.best.share = 1;
    if (v3_length_squared(search.travel) > 0) {
        look_around(&search);
    }
    return search.best;
}

touch cast_solid_from(const probe *from, const solid *shape, vec3 at, vec3 travel)
{
    return cast((look){.from = from, .solid = shape, .at = at, .travel = travel});
}

touch cast_past_seams(const probe *from, vec3 at, vec3 travel)
{
    return cast((look){.from = from,
                       .solid = &from->capsule->solid,
                       .at = at,
                       .travel = travel,
                       .seam_depth = seam_share_of_radius * from->radius});
}

touch cast_capsule(const probe *from, vec3 at, vec3 travel)
{
    return cast_solid_from(from, &from->capsule->solid, at, travel);
}

static void keep_steep(touches *near, const touch *found)
{
    uint32_t place = near->steep_count;
    near->steep_count += place < MOST_STEEP_TOUCHES;
    for (; place > 0; place--) {
        const touch *before = &near->steep[place - 1];
        if (!precedes(found, found->separation, before, before->separation)) {
            break;
        }
        if (place < MOST_STEEP_TOUCHES) {
            near->steep[place] = *before;
        }
    }
    if (place < MOST_STEEP_TOUCHES) {
        near->steep[place] = *found;
    }
}

static void note_touch(look *search, const piece *each)
{
    const probe *from = search->from;
    const touch found = touch_of(search, each, 0);
    touch *flattest = &search->near.flattest;
    if (!found.body || found.separation > from->reach) {
        return;
    }
    if (!is_walkable(from, found.normal)) {
        keep_steep(&search->near, &found);
    } else if (precedes(&found, -v3_dot(found.normal, from->up), flattest,
                        -v3_dot(flattest->normal, from->up))) {
        *flattest = found;
    }
}

touches find_touches(const probe *from, vec3 at)
{
    look search = {.from = from, .solid = &from->capsule->solid, .at = at, .visit = note_touch};
    look_around(&search);
    return search.near;
}

static void note_wall(look *search, const piece *each)
{
    const rigid_system *rigid = search->from->rigid;
    const uint32_t body = rigid->shapes.items[each->shape].body;
    if (body_is_dynamic(&rigid->base, body) || rigid->base.bodies.items[body].awake) {
        return;
    }
    const touch found = touch_of(search, each, 0);
    if (found.body && precedes(&found, found.separation, &search->best, search->best.separation)) {
        search->best = found;
    }
}

touch deepest_wall(const probe *from, vec3 at)
{
    look search = {.from = from, .solid = &from->capsule->solid, .at = at, .visit = note_wall};
    look_around(&search);
    return search.best;
}

vec3 velocity_of_point(const probe *from, uint32_t body, vec3 point, float dt_s)
{
    const rigid_body *on = &from->rigid->bodies.items[body];
    if (v3_length_squared(on->angular_velocity) == 0) {
        return on->velocity;
    }
    const vec3 arm = v3_add(v3_sub(from->origin.position, on->position), point);
    // The arm's change as it is turned, without the rounding of a difference.
    const quat turn = quat_from_turn(v3_scale(on->angular_velocity, dt_s));
    const vec3 axis = {turn.x, turn.y, turn.z};
    const vec3 across = v3_cross(axis, arm);
    return v3_add_scaled(on->velocity, v3_add_scaled(v3_cross(axis, across), across, turn.w),
                         2 / dt_s);
}
