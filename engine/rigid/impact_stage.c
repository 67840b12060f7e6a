// Handing the contacts that bounce to the impact resolver, and taking its results.
#include "rigid/impact_stage.h"

#include <string.h>

#include "core/locks.h"
#include "rigid/bodies.h"
#include "rigid/joint_frames.h"
#include "rigid/joint_impacts.h"

// A contact that is due to bounce in the next step is given this much room by the resting solver,
// which would otherwise brake a body that came a little early.
static const float early_arrival_m = 0.005F;

// Back to the centre of mass.
static void unhang(impact_body *body, orr_vec3 arm)
{
    body->velocity = d3_at_arm(body->velocity, body->angular_velocity, d3_neg(arm));
    body->shift = d3_at_arm(body->shift, body->turn_shift, d3_neg(arm));
}

static uint32_t index_of_body(impact_stage *stage, uint32_t slot)
{
    const rigid_system *rigid = stage->rigid;
    const body_record *record = &rigid->base.bodies.items[slot];
    if (!record->rank || stage->index_of_rank[record->rank]) {
        return stage->index_of_rank[record->rank];
    }
    const rigid_body *body = &rigid->bodies.items[slot];
    impact_body added = {.owner = slot,
                         .inverse_mass = body->inverse_mass,
                         .inverse_inertia = dsym_from_principal(dquat_widen(body->rotation),
                                                                d3_widen(body->inverse_moments)),
                         .velocity = d3_widen(body->velocity),
                         .angular_velocity = d3_widen(body->angular_velocity)};
    if (body->inverse_mass > 0 && is_untethered(rigid, slot) &&
        !stage->contacts.bodies[record->rank].is_loaded) {
        const orr_vec3 force =
            record->load ? rigid->base.loads.items[record->load - 1].force : D3_ZERO;
        added.acceleration = with_springs(
            &rigid->forces, record->rank,
            with_fields(&rigid->forces, record->rank,
                        d3_add_scaled(gravity_on(&rigid->base, slot), force, added.inverse_mass)));
    }
    if (record->locks) {
        added.locks = record->locks;
        added.inverse_inertia = locked_inverse_inertia(added.locks, added.inverse_inertia, NULL);
        added.acceleration = free_linear(added.locks, added.acceleration);
    }
    stage->pivots[stage->resolver.body_count] = mount_body(rigid, &added);
    return stage->index_of_rank[record->rank] = impacts_add_body(&stage->resolver, &added);
}

// Fills in the bodies. Returns which of the constraint's sides came first.
static int take_sides(impact_stage *stage, const constraint_head *head, impact_contact *made)
{
    const int first = first_side(&stage->rigid->base, head->bodies);
    made->owner = head->owner;
    made->key = head_key(head);
    made->bodies[0] = index_of_body(stage, head->bodies[first]);
    made->bodies[1] = index_of_body(stage, head->bodies[1 - first]);
    return first;
}

// `first` and `second` are the arms from the centres of mass.
static void add_point(impact_stage *stage, impact_contact *made, vec3 first, vec3 second)
{
    made->arms[0] = d3_sub(d3_widen(first), stage->pivots[made->bodies[0]]);
    made->arms[1] = d3_sub(d3_widen(second), stage->pivots[made->bodies[1]]);
    impacts_add_contact(&stage->resolver, made);
}

static void add_contact(impact_stage *stage, uint32_t index)
{
    if (stage->is_added[index]) {
        return;
    }
    stage->is_added[index] = true;
    const rigid_system *rigid = stage->rigid;
    const double dt_s = stage->resolver.settings.dt_s;
    const surveyed_contact *each = surveyed(&stage->contacts, index);
    const constraint_head head = {
        {each->bodies[0], each->bodies[1]}, index, {each->key[0], each->key[1]}};
    impact_contact made = {.restitution = each->surface.restitution,
                           .static_friction = each->surface.static_friction,
                           .dynamic_friction = each->surface.dynamic_friction};
    const int first = take_sides(stage, &head, &made);
    made.normal = d3_normalise(d3_widen(first ? v3_neg(each->normal) : each->normal));

    const impact_body *a = &stage->resolver.bodies[made.bodies[0]];
    const impact_body *b = &stage->resolver.bodies[made.bodies[1]];
    const orr_vec3 pull = d3_is_zero(a->acceleration) && d3_is_zero(b->acceleration)
                              ? gravity_on(&rigid->base, b->owner)
                              : d3_sub(b->acceleration, a->acceleration);
    const double least = LEAST_BOUNCE_SPEED_M_S * rigid->metre;
    made.resting_speed = least + fabs(d3_dot(pull, made.normal)) * dt_s;
    made.loaded_speed = max_double(
        made.resting_speed, least + each->force * dt_s * (a->inverse_mass + b->inverse_mass));

    const vec3 bitangent = v3_cross(each->normal, each->tangent);
    for (made.point = 0; made.point < each->point_count; made.point++) {
        contact_point point = each->first_point;
        if (made.point > 0) {
            const float *stored = lane_point(surveyed_lane(&stage->contacts, index), made.point);
            point = (contact_point){*COLUMN(stored, contact_point, x),
                                    *COLUMN(stored, contact_point, y),
                                    *COLUMN(stored, contact_point, separation), 0};
        }
        const vec3 offset = v3_add_scaled(v3_scale(each->tangent, point.x), bitangent, point.y);
        made.gap = point_separation(&point, each->drift);
        add_point(stage, &made, v3_add(each->arms[first], offset),
                  v3_add(each->arms[1 - first], offset));
    }
}

static void add_joint(impact_stage *stage, uint32_t joint)
{
    const constraint_head head = graph_head(&stage->rigid->joints, joint);
    // An added hit may have the same key, but not this point.
    impact_contact made = {.point = JOINT_POINT};
    const int first = take_sides(stage, &head, &made);
    describe_joint(stage->rigid, joint, first, (float)stage->resolver.settings.dt_s,
                   stage->free_rows, &made);
    stage->free_rows += made.kind == IMPACT_JOINT;
    add_point(stage, &made, v3_narrow(made.arms[0]), v3_narrow(made.arms[1]));
}

static framed_joint *framed_part_of(const rigid_system *rigid, uint32_t joint)
{
    ball_joint ball;
    graph_read(&rigid->joints, joint, &ball);
    return framed_part(rigid, &ball);
}

static bool is_seed(const impact_stage *stage, uint32_t joint)
{
    const rigid_system *rigid = stage->rigid;
    return rigid->base.joints.items[joint].kind == ORR_JOINT_CABLE &&
           cable_may_bounce(rigid, framed_part_of(rigid, joint),
                            (float)stage->resolver.settings.dt_s);
}

static keyed_list find_bouncing_cables(const rigid_system *rigid, float dt_s, scratch *arena)
{
    keyed_list cables = {0};
    for (uint32_t i = 1; i < rigid->framed_joints.count; i++) {
        if (cable_may_bounce(rigid, &rigid->framed_joints.items[i], dt_s)) {
            keyed_push(&cables, arena, 0, rigid->framed_joints.items[i].joint);
        }
    }
    return cables;
}

static bool is_explored(const impact_stage *stage, uint32_t slot)
{
    const uint32_t rank = stage->rigid->base.bodies.items[slot].rank;
    return stage->resolver.bodies[stage->index_of_rank[rank]].explored;
}

static void explore(void *context, impacts *resolver, uint32_t index)
{
    impact_stage *stage = context;
    const orr_system *system = &stage->rigid->base;
    const uint32_t body = resolver->bodies[index].owner;
    for (uint32_t link = stage->contacts.bodies[system->bodies.items[body].rank].first_link;
         link;) {
        add_contact(stage, (link - 1) / 2);
        link = stage->contacts.next_links[link - 1];
    }
    for (uint32_t joint = system->bodies.items[body].first_joint; joint;
         joint = next_joint(system, joint, body)) {
        const uint32_t *ends = system->joints.items[joint].bodies;
        if (!is_explored(stage, ends[ends[0] == body]) && !is_seed(stage, joint)) {
            add_joint(stage, joint);
        }
    }
}

// The resting solver starts each body where it stood, at its new velocity, and the shift is added
// afterwards. So a gap takes in the shift here, short of showing an overlap that never happened.
static void correct_gap(const impact_stage *stage, const impact_contact *point)
{
    const rigid_system *rigid = stage->rigid;
    double gap = max_double(point->gap + impact_gap_shift(&stage->resolver, point),
                            min_double(point->gap, 0));
    if (point->deferred && point->restitution > 0) {
        gap += early_arrival_m * rigid->metre;
    }
    if (gap != point->gap) {
        float *stored = surveyed_lane(&stage->contacts, point->owner);
        *COLUMN(lane_point(stored, point->point), contact_point, separation) +=
            (float)(gap - point->gap);
        *COLUMN(stored, contact, max_slide_squared) = -1;
    }
}

static void take_results(const impact_stage *stage)
{
    const impacts *resolver = &stage->resolver;
    orr_system *system = &stage->rigid->base;
    note_impacts_on_springs(system, &stage->rigid->forces, resolver);
    for (uint32_t i = 0; i < resolver->contact_count; i++) {
        const impact_contact *point = &resolver->contacts[i];
        if (point->point == JOINT_POINT && point->deferred) {
            framed_part_of(stage->rigid, point->owner)->leeway =
                early_arrival_m * stage->rigid->metre;
        } else if (point->point != JOINT_POINT &&
                   (point->deferred || resolver->bodies[point->bodies[0]].struck ||
                    resolver->bodies[point->bodies[1]].struck)) {
            correct_gap(stage, point);
        }
    }
    for (uint32_t i = 1; i < resolver->body_count; i++) {
        impact_body *body = &resolver->bodies[i];
        if (body->struck) {
            unhang(body, stage->pivots[i]);
            rigid_set_velocity(system, body->owner, body->velocity, body->angular_velocity);
        }
    }
    system->impact_impulses += resolver->impulses;
    system->impact_truncations += resolver->truncations;
}

bool resolve_impacts(rigid_system *rigid, orr_workspace *workspace, float dt_s, impact_stage *stage)
{
    stage->rigid = rigid;
    stage->index_of_rank = NULL;
    if (!rigid->has_had_bouncy_contact) {
        return true;
    }
    if (!survey_contacts(rigid, workspace, dt_s, &stage->contacts)) {
        return false;
    }
    const keyed_list seeds = stage->contacts.seeds;
    scratch *arena = &workspace->scratch;
    const keyed_list cables = find_bouncing_cables(rigid, dt_s, arena);
    if (seeds.count + cables.count == 0) {
        return !arena->exhausted;
    }
    if (seeds.count == 0 && !list_contacts(rigid, arena, &stage->contacts)) {
        return false;
    }
    const uint32_t awake_count = rigid->base.awake.count;
    const uint32_t constraints = rigid->contacts.active_count + rigid->joints.active_count;
    impact_settings settings =
        impact_settings_for(&rigid->base, dt_s, seeds.count + cables.count, constraints);
    settings.max_bodies = awake_count;
    settings.max_contacts = MANIFOLD_MAX_POINTS * constraints;
    settings.explore = explore;
    settings.context = stage;
    stage->index_of_rank = scratch_take(arena, uint32_t, awake_count + 1);
    const size_t contact_end = (size_t)stage->contacts.spans.count * CONTACTS_PER_SPAN;
    stage->is_added = scratch_take(arena, bool, contact_end);
    stage->pivots = scratch_take(arena, orr_vec3, awake_count + 1);
    stage->free_rows = scratch_take(arena, impact_joint, rigid->framed_joints.count);
    if (!impacts_start(&stage->resolver, &settings, arena)) {
        return false;
    }
    stage->pivots[0] = D3_ZERO;
    memset(stage->is_added, 0, contact_end * sizeof *stage->is_added);
    memset(stage->index_of_rank, 0, (awake_count + 1) * sizeof *stage->index_of_rank);
    for (uint32_t i = 0; i < seeds.count; i++) {
        add_contact(stage, seeds.items[i].value);
    }
    for (uint32_t i = 0; i < cables.count; i++) {
        add_joint(stage, cables.items[i].value);
    }
    impacts_resolve(&stage->resolver);
    take_results(stage);
    return true;
}
