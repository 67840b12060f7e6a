// Following the contacts of bodies that report them through a slice, and noting those that touch.
#include "rigid/tally.h"

// Points this near to the deepest land together with it.
static const float level_within_m = 0.001F;

// A contact whose touch has not begun.
typedef struct tallied_contact {
    uint32_t pair;
    bool overlaps;
    vec3 point, normal;
    double impulse;
} tallied_contact;

static shape_name name_of(const rigid_system *rigid, uint32_t pair, int side)
{
    const uint32_t slot = rigid->pairs.items[pair].shapes[side];
    const rigid_shape *shape = &rigid->shapes.items[slot];
    return (shape_name){shape->body, slot, shape->role.index};
}

static float force_of(const rigid_system *rigid, uint32_t pair)
{
    const graph *store = &rigid->contacts;
    const uint32_t index = store->places.items[pair] & ((1U << PLACE_INDEX_BITS) - 1);
    float *in = bucket_lane(store, &store->buckets.items[graph_bucket_of(store, pair)], index);
    float force = 0;
    for (size_t i = 0; i < points_in_class(graph_class_of(store, pair)); i++) {
        force += *COLUMN(lane_point(in, i), contact_point, force);
    }
    return force;
}

static float least_separation(const contact *each)
{
    float least = FLT_MAX;
    for (uint32_t i = 0; i < each->point_count; i++) {
        least = min_float(least, point_separation(&each->points[i], each->drift));
    }
    return least;
}

// The middle of the points that are no farther apart than `gap`, on the first body and in its
// frame.
static vec3 middle_within(const contact *each, float gap)
{
    vec3 sum = V3_ZERO;
    for (uint32_t i = 0; i < each->point_count; i++) {
        if (point_separation(&each->points[i], each->drift) <= gap) {
            sum = v3_add(sum, (vec3){each->points[i].x, each->points[i].y, 1});
        }
    }
    const vec3 along = v3_add_scaled(v3_scale(each->tangent, sum.x / sum.z),
                                     v3_cross(each->normal, each->tangent), sum.y / sum.z);
    return v3_add_scaled(v3_add(each->anchor_a, along), each->normal, each->radius_a);
}

// Where the two surfaces will meet, if both go on as they are.
static tallied_contact foresee_touch(const rigid_system *rigid, uint32_t pair, float dt_s)
{
    contact each;
    graph_read(&rigid->contacts, pair, &each);
    const rigid_body *a = &rigid->bodies.items[each.head.bodies[0]];
    const rigid_body *b = &rigid->bodies.items[each.head.bodies[1]];
    const float gap = least_separation(&each);
    const vec3 place = middle_within(&each, gap + level_within_m * rigid->metre);
    const vec3 normal = quat_rotate(a->rotation, each.normal);
    const float approach = v3_dot(v3_sub(a->velocity, b->velocity), normal);
    const float wait_s = gap > 0 && approach > 0 ? min_float(gap / approach, dt_s) : 0;
    return (tallied_contact){pair, gap <= 0,
                             v3_add_scaled(pose_apply(body_pose(a), place), a->velocity, wait_s),
                             normal, 0};
}

bool start_tally(rigid_system *rigid, scratch *arena, float dt_s)
{
    const orr_system *system = &rigid->base;
    contact_tally *tally = &rigid->tally;
    *tally = (contact_tally){0};
    if (system->reporter_count == 0) {
        return true;
    }
    keyed_list order = {0};
    graph_cursor cursor = graph_walk(&rigid->contacts);
    for (const float *in; (in = graph_next(&cursor));) {
        const constraint_head head = lane_head(in);
        // An added hit has no shapes.
        if (!contact_is_reported(system, head.bodies[0], head.bodies[1]) || !head.key[0]) {
            continue;
        }
        const touch_key key =
            contact_key(name_of(rigid, head.owner, 0), name_of(rigid, head.owner, 1));
        lasting_touch *begun = find_touch(system, &key);
        if (begun) {
            begun->is_pressed = false;
            keyed_push(&tally->begun, arena, (uint64_t)(begun - system->events.touches.items),
                       head.owner);
        } else {
            keyed_push(&order, arena, head_key(&head), head.owner);
        }
    }
    if (order.count > 0) {
        tally->contacts = scratch_take(arena, tallied_contact, order.count);
        tally->place_of_pair = scratch_take_zeroed(arena, uint32_t, rigid->pairs.count);
    }
    if (arena->exhausted || !keyed_sort_long(order.items, order.count, arena)) {
        *tally = (contact_tally){0};
        return false;
    }
    for (uint32_t i = 0; i < order.count; i++) {
        const uint32_t pair = order.items[i].value;
        tally->contacts[i] = foresee_touch(rigid, pair, dt_s);
        tally->place_of_pair[pair] = ++tally->count;
    }
    return true;
}

void tally_impacts(const rigid_system *rigid, const impact_stage *stage)
{
    const contact_tally *tally = &rigid->tally;
    const uint32_t count = tally->count && stage->index_of_rank ? stage->resolver.contact_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        const impact_contact *point = &stage->resolver.contacts[i];
        if (point->kind != IMPACT_CONTACT || point->point >= MANIFOLD_MAX_POINTS) {
            continue;
        }
        const uint32_t pair = lane_head(surveyed_lane(&stage->contacts, point->owner)).owner;
        if (tally->place_of_pair[pair]) {
            tally->contacts[tally->place_of_pair[pair] - 1].impulse += point->impulse;
        }
    }
}

void tally_substep(const rigid_system *rigid, float h)
{
    for (uint32_t i = 0; i < rigid->tally.count; i++) {
        tallied_contact *each = &rigid->tally.contacts[i];
        each->impulse += (double)force_of(rigid, each->pair) * h;
    }
}

static bool was_solved(const rigid_system *rigid, const runaway *runaways, uint32_t pair)
{
    return !runaways || !(is_halted(rigid, runaways, name_of(rigid, pair, 0).body) ||
                          is_halted(rigid, runaways, name_of(rigid, pair, 1).body));
}

void finish_tally(rigid_system *rigid, const runaway *runaways)
{
    orr_system *system = &rigid->base;
    const contact_tally *tally = &rigid->tally;
    for (uint32_t i = 0; i < tally->begun.count; i++) {
        const keyed *each = &tally->begun.items[i];
        system->events.touches.items[each->key].is_pressed |=
            was_solved(rigid, runaways, each->value) && force_of(rigid, each->value) > 0;
    }
    for (uint32_t i = 0; i < tally->count; i++) {
        const tallied_contact *each = &tally->contacts[i];
        if (was_solved(rigid, runaways, each->pair) && (each->impulse > 0 || each->overlaps)) {
            note_contact(system, name_of(rigid, each->pair, 0), name_of(rigid, each->pair, 1),
                         d3_widen(each->point), d3_widen(each->normal), each->impulse);
        }
    }
}
