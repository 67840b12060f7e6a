// The sweep of one body: how far it gets against what stands still, and which awake body it meets.
#include "rigid/body_sweep.h"

#include "collision/sweep.h"
#include "rigid/pairs.h"

// As shares of a shape's thickness. Where there is a contact the solver has had its say, and only
// a deep overlap is stopped. Where there is none, a struck body stops at the surface.
static const float depth_with_contact = 0.25F;
static const float depth_without_contact = 0.01F;

// The solver's contact alone keeps two limbs apart, up to this ratio of their masses.
static const float most_limb_mass_ratio = 20;

route route_of(const sweep_scene *scene, uint32_t rank)
{
    const impact_body *struck = struck_body(scene->stage, rank);
    route way = {.start = body_pose(&scene->work->bodies[scene->work->slots[rank]]),
                 .was_struck = struck != NULL,
                 .is_rerouted = scene->detours && scene->detours[rank].is_rerouted,
                 .whole = scene->work->moved[rank]};
    if (struck && !way.is_rerouted) {
        const double t = struck->last_impact_s;
        way.bend = min_float((float)t / scene->work->dt_s, 1 - FLT_EPSILON);
        way.at_bend.linear = v3_narrow(d3_add_scaled(struck->shift, struck->velocity, t));
        way.at_bend.angular =
            v3_narrow(d3_add_scaled(struck->turn_shift, struck->angular_velocity, t));
    }
    return way;
}

static motion_row between(const motion_row *from, const motion_row *to, float linear, float angular)
{
    return (motion_row){
        .linear = v3_add_scaled(from->linear, v3_sub(to->linear, from->linear), linear),
        .angular = v3_add_scaled(from->angular, v3_sub(to->angular, from->angular), angular)};
}

motion_row route_at(const route *way, float time)
{
    if (time < way->bend) {
        return between(&(motion_row){0}, &way->at_bend, time / way->bend, time / way->bend);
    }
    const float share = (time - way->bend) / (1 - way->bend);
    return between(&way->at_bend, &way->whole, share, share);
}

// The route does not bend between the two times.
static moving_solid leg_of(const rigid_shape *shape, const route *way, float from, float to)
{
    const motion_row first = route_at(way, from);
    const motion_row last = to < 1 ? route_at(way, to) : way->whole;
    return (moving_solid){&shape->solid, shape->local,
                          from > 0 || way->was_struck ? displaced(way->start, &first) : way->start,
                          v3_sub(last.linear, first.linear), v3_sub(last.angular, first.angular)};
}

static aabb box_of_leg(const rigid_system *rigid, const rigid_shape *shape, const moving_solid *leg)
{
    const float turning =
        min_float(v3_length(leg->turn), 2) * rigid->bodies.items[shape->body].turning_radius;
    const aabb start = solid_bounds(&shape->solid, shape_pose(shape, leg->body));
    return aabb_grow(aabb_sweep(start, leg->travel), turning);
}

aabb box_of_route(const rigid_system *rigid, const rigid_shape *shape, const route *way)
{
    const moving_solid last = leg_of(shape, way, way->bend, 1);
    const aabb box = box_of_leg(rigid, shape, &last);
    if (way->bend == 0) {
        return box;
    }
    const moving_solid first = leg_of(shape, way, 0, way->bend);
    return aabb_union(box, box_of_leg(rigid, shape, &first));
}

typedef struct shape_sweep {
    const sweep_scene *scene;
    bool minds_still, minds_awake;
    uint32_t carrier;
    route way;
    const rigid_shape *shape;
    aabb box;
    float early;           ///< The share of its motion up to its last impact that it can make.
    float first;           ///< The same of its motion from there on.
    float first_of_centre; ///< The share of its travel that keeps its centre out of things.
    body_sweep result;
} shape_sweep;

// Half of what something must cross to be nearer the far side.
static float barrier_of(const solid *shape)
{
    return solid_is_made_of_triangles(shape) ? 0 : solid_thickness(shape) / 2;
}

// A slender body that tumbles can end a step with its tip through a wall, and from then on is no
// deeper as it goes further. It may turn as it will, but its centre stays on this side.
static float time_of_centre(const moving_solid *mover, const moving_solid *obstacle, float depth,
                            uint32_t *stalls)
{
    const solid centre = solid_of_ball(2 * depth);
    moving_solid inner = *mover;
    inner.shape = &centre;
    return time_of_meeting(&inner, obstacle, depth / 4, stalls);
}

static void sweep_against_still(shape_sweep *sweep, const rigid_shape *other, bool has_contact)
{
    const rigid_body *body = &sweep->scene->rigid->bodies.items[other->body];
    const moving_solid obstacle = {&other->solid, other->local, body_pose(body), V3_ZERO, V3_ZERO};
    uint32_t *stalls = &sweep->result.stalls;
    const bool is_new = sweep->way.was_struck && !has_contact;
    const float depth = (is_new ? depth_without_contact : depth_with_contact) *
                        solid_thickness(&sweep->shape->solid);
    // Impacts are found along the planes of contacts, so the way to the last may lead through this.
    const motion_row *at_bend = &sweep->way.at_bend;
    const float early_travel =
        v3_length(at_bend->linear) +
        v3_length(at_bend->angular) *
            sweep->scene->rigid->bodies.items[sweep->shape->body].turning_radius;
    if (sweep->way.bend > 0 && early_travel > barrier_of(&sweep->shape->solid)) {
        const moving_solid early = leg_of(sweep->shape, &sweep->way, 0, sweep->way.bend);
        sweep->early =
            min_float(sweep->early, is_new ? time_of_meeting(&early, &obstacle, depth, stalls)
                                           : time_of_centre(&early, &obstacle, depth, stalls));
    }
    const moving_solid mover = leg_of(sweep->shape, &sweep->way, sweep->way.bend, 1);
    sweep->first = min_float(sweep->first, time_of_meeting(&mover, &obstacle, depth, stalls));
    if (!is_new && mover.shape->kind != SOLID_SPHERE) {
        sweep->first_of_centre =
            min_float(sweep->first_of_centre, time_of_centre(&mover, &obstacle, depth, stalls));
    }
}

// How far a body's surface gets from where it started, at most, seen from what moves by `drift`.
static float excursion(const route *way, vec3 drift, float turning_radius)
{
    const float at_end = v3_length(v3_sub(way->whole.linear, drift)) +
                         v3_length(way->whole.angular) * turning_radius;
    if (way->bend == 0) {
        return at_end;
    }
    return max_float(at_end, v3_length(v3_sub_scaled(way->at_bend.linear, drift, way->bend)) +
                                 v3_length(way->at_bend.angular) * turning_radius);
}

// Whether two bodies move so far against each other that the next step's contact would be too late.
static bool may_cross(const shape_sweep *sweep, const rigid_shape *other, const route *its_way)
{
    const rigid_body *bodies = sweep->scene->rigid->bodies.items;
    const vec3 drift = its_way->whole.linear;
    return excursion(&sweep->way, drift, bodies[sweep->shape->body].turning_radius) +
               excursion(its_way, drift, bodies[other->body].turning_radius) >
           barrier_of(&sweep->shape->solid) + barrier_of(&other->solid);
}

typedef enum scrutiny {
    AT_THE_SURFACE,
    IF_DEEP,
    ONLY_CENTRES,
} scrutiny;

// As a share of the step, or 1 if they do not meet between the two times.
static float meet_between(shape_sweep *sweep, const rigid_shape *other, const route *its_way,
                          const float times[2], scrutiny how)
{
    const moving_solid legs[2] = {leg_of(sweep->shape, &sweep->way, times[0], times[1]),
                                  leg_of(other, its_way, times[0], times[1])};
    const float thicknesses[2] = {solid_thickness(legs[0].shape), solid_thickness(legs[1].shape)};
    uint32_t *stalls = &sweep->result.stalls;
    const int thinner = thicknesses[1] < thicknesses[0];
    const float depth =
        (how == AT_THE_SURFACE ? depth_without_contact : depth_with_contact) * thicknesses[thinner];
    float share =
        how == ONLY_CENTRES ? 1 : time_of_meeting(&legs[thinner], &legs[!thinner], depth, stalls);
    for (int i = 0; i < 2 && how != AT_THE_SURFACE; i++) {
        const solid_kind kind = legs[i].shape->kind;
        if (kind >= SOLID_BOX && (kind != SOLID_SPHERE || how == ONLY_CENTRES)) {
            share = min_float(share, time_of_centre(&legs[i], &legs[!i], depth, stalls));
        }
    }
    return share < 1 ? times[0] + share * (times[1] - times[0]) : 1;
}

// Of a ball about its body's centre that holds the shape.
static float outer_radius(const rigid_shape *shape)
{
    const float own = v3_length(shape->solid.core) + shape->solid.radius;
    return shape->is_centred ? own : own + v3_length(shape->local.position);
}

// Whether a point that goes straight between two others stays farther out than `radius`.
static bool stays_outside(vec3 from, vec3 to, float radius)
{
    const vec3 way = v3_sub(to, from);
    const float share = clamp_float(-v3_dot(from, way) / (v3_length_squared(way) + FLT_MIN), 0, 1);
    return v3_length_squared(v3_add_scaled(from, way, share)) > radius * radius;
}

// Whether a framed joint holds the body, and nothing that it is joined to stands still.
static bool is_limb(const sweep_scene *scene, uint32_t slot)
{
    const orr_system *system = &scene->rigid->base;
    bool is = scene->work->turned[system->bodies.items[slot].rank].is_turner > 0;
    for (uint32_t joint = system->bodies.items[slot].first_joint; joint && is;
         joint = next_joint(system, joint, slot)) {
        const uint32_t *ends = system->joints.items[joint].bodies;
        is = body_is_dynamic(system, ends[0]) && body_is_dynamic(system, ends[1]);
    }
    return is;
}

static bool are_like_limbs(const sweep_scene *scene, uint32_t a, uint32_t b)
{
    const rigid_body *bodies = scene->rigid->bodies.items;
    return scene->work->turner_count &&
           bodies[a].inverse_mass < most_limb_mass_ratio * bodies[b].inverse_mass &&
           bodies[b].inverse_mass < most_limb_mass_ratio * bodies[a].inverse_mass &&
           is_limb(scene, a) && is_limb(scene, b);
}

static void sweep_against_awake(shape_sweep *sweep, const rigid_shape *other, uint32_t rank,
                                bool has_contact)
{
    // To hold two limbs back would tear each from its neighbours, which go on.
    if (has_contact && are_like_limbs(sweep->scene, sweep->shape->body, other->body)) {
        return;
    }
    const bool is_new = !has_contact && sweep->way.was_struck;
    sweep->result.has_company = true;
    const route its_way = route_of(sweep->scene, rank);
    // Once a way has been cut, the solver's promise to keep the two apart is void.
    if (!is_new && !sweep->scene->detours && !may_cross(sweep, other, &its_way)) {
        return;
    }
    const float times[4] = {0, min_float(sweep->way.bend, its_way.bend),
                            max_float(sweep->way.bend, its_way.bend), 1};
    float time = 1;
    // Up to the last impact of either, the resolver has mostly seen to two with a contact.
    const bool is_resolved = has_contact && !sweep->way.is_rerouted && !its_way.is_rerouted;
    const scrutiny how = is_new ? AT_THE_SURFACE : IF_DEEP;
    // Nothing is stopped while balls round the two overlap by less than the least depth.
    const float least_depth =
        depth_without_contact *
        min_float(solid_thickness(&sweep->shape->solid), solid_thickness(&other->solid));
    const float radius = outer_radius(sweep->shape) + outer_radius(other) - least_depth;
    const vec3 offset = v3_sub(its_way.start.position, sweep->way.start.position);
    vec3 from = offset;
    for (int leg = 0; leg < 3 && time >= 1; leg++) {
        if (times[leg] == times[leg + 1]) {
            continue;
        }
        const vec3 to = v3_add(offset, v3_sub(route_at(&its_way, times[leg + 1]).linear,
                                              route_at(&sweep->way, times[leg + 1]).linear));
        if (other->solid.kind < SOLID_BOX || !stays_outside(from, to, radius)) {
            time = meet_between(sweep, other, &its_way, &times[leg],
                                is_resolved && leg < 2 ? ONLY_CENTRES : how);
        }
        from = to;
    }
    body_sweep *result = &sweep->result;
    if (time < result->time || (time == result->time && other->body < result->met)) {
        result->time = time;
        result->met = other->body;
    }
}

// `pair` is 0 if the two have none.
static void sweep_against(shape_sweep *sweep, const rigid_shape *other, uint32_t pair)
{
    const rigid_system *rigid = sweep->scene->rigid;
    const uint32_t rank = rigid->base.bodies.items[other->body].rank;
    const bool has_contact = pair && graph_has(&rigid->contacts, pair);
    if (rank && sweep->minds_awake && other->body != sweep->carrier) {
        sweep_against_awake(sweep, other, rank, has_contact);
    } else if (!rank && sweep->minds_still) {
        sweep_against_still(sweep, other, has_contact);
    }
}

static void sweep_against_pairs(shape_sweep *sweep)
{
    const rigid_system *rigid = sweep->scene->rigid;
    const rigid_body *bodies = rigid->bodies.items;
    for (uint32_t edge = sweep->shape->first_edge; edge; edge = next_edge(rigid, edge)) {
        const uint32_t place = rigid->pairs.items[edge / 2].apart;
        const apart_pair *apart = place ? &rigid->apart.items[place - 1] : NULL;
        if (!apart ||
            apart->clearance < bodies[apart->bodies[0]].travel + bodies[apart->bodies[1]].travel) {
            sweep_against(sweep, &rigid->shapes.items[shape_across(rigid, edge)], edge / 2);
        }
    }
}

static bool is_stranger(const rigid_system *rigid, const rigid_shape *shape, uint32_t slot)
{
    const rigid_shape *other = &rigid->shapes.items[slot];
    if (other->body == shape->body || !shapes_may_collide(&shape->role, &other->role)) {
        return false;
    }
    uint32_t edge = shape->first_edge;
    while (edge && shape_across(rigid, edge) != slot) {
        edge = next_edge(rigid, edge);
    }
    return !edge && !joint_prevents_contact(&rigid->base, shape->body, other->body);
}

// Against the shapes of a tree that it has no pair with.
static void sweep_against_strangers(shape_sweep *sweep, const tree *boxes)
{
    const rigid_system *rigid = sweep->scene->rigid;
    tree_query query;
    tree_query_start(&query, boxes, sweep->box);
    for (uint32_t slot; (slot = tree_query_next(&query));) {
        if (is_stranger(rigid, sweep->shape, slot)) {
            sweep_against(sweep, &rigid->shapes.items[slot], 0);
        }
    }
}

static void sweep_shape(shape_sweep *sweep)
{
    const rigid_system *rigid = sweep->scene->rigid;
    sweep->box = box_of_route(rigid, sweep->shape, &sweep->way);
    sweep_against_pairs(sweep);
    sweep_against_strangers(sweep, &sweep->scene->strays);
    if (aabb_room_within(*fat_box(rigid, sweep->shape), sweep->box) < 0) {
        for (int which = 0; which < TREE_COUNT; which++) {
            sweep_against_strangers(sweep, &rigid->trees[which]);
        }
    }
}

body_sweep sweep_body(const sweep_scene *scene, uint32_t rank, bool minds_still, bool minds_awake)
{
    const rigid_system *rigid = scene->rigid;
    const uint32_t slot = scene->work->slots[rank];
    shape_sweep sweep = {.scene = scene,
                         .minds_still = minds_still,
                         .carrier = scene->detours ? scene->detours[rank].carrier : 0,
                         .minds_awake = minds_awake,
                         .way = route_of(scene, rank),
                         .early = 1,
                         .first = 1,
                         .first_of_centre = 1,
                         .result = {.time = 1}};
    for (uint32_t at = rigid->frames.items[slot].first_shape; at; at = sweep.shape->next_in_body) {
        sweep.shape = &rigid->shapes.items[at];
        if (!sweep.shape->role.is_sensor) {
            sweep_shape(&sweep);
        }
    }
    const float share = min_float(sweep.first, sweep.first_of_centre);
    sweep.result.is_stopped_early = sweep.early < 1;
    sweep.result.is_stopped = share < 1 || sweep.early < 1;
    sweep.result.stopped = sweep.early < 1
                               ? route_at(&sweep.way, sweep.early * sweep.way.bend)
                               : between(&sweep.way.at_bend, &sweep.way.whole, share, sweep.first);
    return sweep.result;
}
