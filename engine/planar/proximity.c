// Boxes round the shapes' flights, and finding those that overlap.
#include "planar/proximity.h"

// Beyond this an overlap is deep: several times what a hurried island lets a contact sink by.
static const double shallow_overlap_m = 0.01;

// Above float's rounding, so that a narrowed box still holds its shape.
static const double box_slack_share = 2e-7;

// A leaf is larger than its box by this share of the box's size, so that it seldom has to move.
static const float leaf_slack_share = 0.2F;

static const float endless = 1e18F;

// The least and the greatest of v t + a t^2 / 2, for t from 0 to `span_s`.
static void parabola_range(double v, double a, double span_s, double *low, double *high)
{
    const double end = span_s * (v + a * span_s / 2);
    const double apex = v * (v + a * span_s) < 0 ? -v * v / (2 * a) : 0;
    *low = min_double(min_double(end, apex), 0);
    *high = max_double(max_double(end, apex), 0);
}

aabb box_of_flight(const planar_system *planar, const planar_shape *shape, double until_s,
                   double margin)
{
    if (shape->group == ENDLESS_SHAPES) {
        return (aabb){{-endless, -endless, 0}, {endless, endless, 0}};
    }
    const planar_body *body = &planar->bodies.items[shape->body];
    const double span_s = until_s - body->flight.since_s;
    const orr_vec3 v = velocity_at(body, body->flight.since_s);
    const orr_vec3 a = body->flight.acceleration;
    const bounds2 own = shape->own_bounds;
    const orr_vec2 middle = pose2_to_world(body->pose, d2_scale(d2_add(own.low, own.high), 0.5));
    orr_vec2 half = d2_scale(d2_sub(own.high, own.low), 0.5);
    if (shape->region.form != REGION_DISC) {
        const orr_vec2 turn = {fabs(body->pose.turn.x), fabs(body->pose.turn.y)};
        half = (orr_vec2){turn.x * half.x + turn.y * half.y, turn.y * half.x + turn.x * half.y};
    }
    const double turned = (fabs(v.z) + fabs(a.z) * span_s / 2) * span_s;
    bounds2 way;
    parabola_range(v.x, a.x, span_s, &way.low.x, &way.high.x);
    parabola_range(v.y, a.y, span_s, &way.low.y, &way.high.y);
    const double size = fabs(middle.x) + fabs(middle.y) + half.x + half.y + way.high.x - way.low.x +
                        way.high.y - way.low.y;
    const double grown =
        min_double(turned, 2) * shape->lever + margin + planar->touching + box_slack_share * size;
    half = d2_add(half, (orr_vec2){grown, grown});
    return (aabb){v3_narrow(d2_lift(d2_add(d2_sub(middle, half), way.low))),
                  v3_narrow(d2_lift(d2_add(d2_add(middle, half), way.high)))};
}

void box_body(planar_system *planar, uint32_t body, double until_s, double margin)
{
    for (uint32_t slot = planar->bodies.items[body].first_shape; slot;) {
        planar_shape *shape = &planar->shapes.items[slot];
        tree *boxes = &planar->trees[shape->group];
        shape->box = box_of_flight(planar, shape, until_s, margin);
        const vec3 size = v3_sub(shape->box.high, shape->box.low);
        const aabb leaf = boxes->nodes.items[shape->leaf].box;
        const vec3 leaf_size = v3_sub(leaf.high, leaf.low);
        if (aabb_room_within(leaf, shape->box) < 0 ||
            leaf_size.x + leaf_size.y > 3 * (size.x + size.y)) {
            tree_move(boxes, shape->leaf,
                      aabb_grow(shape->box, leaf_slack_share * min_float(size.x, size.y)), false);
        }
        slot = shape->next_in_body;
    }
}

bool settle_trees(planar_system *planar, scratch *arena)
{
    for (int group = 0; group < SHAPE_GROUPS; group++) {
        if (planar->trees[group].needs_rebuild && !tree_settle(&planar->trees[group], arena)) {
            return false;
        }
    }
    return true;
}

static void start_group(neighbours *walk)
{
    const tree *boxes = &walk->planar->trees[walk->group];
    walk->uses_trees = walk->planar->base.settings.proximity_test &&
                       (!boxes->needs_rebuild || boxes->leaf_count == 0);
    walk->slot = 0;
    if (walk->uses_trees) {
        tree_query_start(&walk->query, boxes, walk->box);
    }
}

void neighbours_start(neighbours *walk, const planar_system *planar, const planar_shape *shape,
                      aabb box)
{
    walk->planar = planar;
    walk->shape = shape;
    walk->box = box;
    walk->group =
        planar->bodies.items[shape->body].flight.is_crowded ? OBSTACLE_SHAPES : DYNAMIC_SHAPES;
    walk->last_group = shape->group == DYNAMIC_SHAPES ? ENDLESS_SHAPES : DYNAMIC_SHAPES;
    start_group(walk);
}

static uint32_t next_in_group(neighbours *walk)
{
    if (walk->uses_trees) {
        return tree_query_next(&walk->query);
    }
    const planar_system *planar = walk->planar;
    while (++walk->slot < planar->shape_slots.entries.count) {
        if (slots_in_use(&planar->shape_slots, walk->slot) &&
            (int)planar->shapes.items[walk->slot].group == walk->group) {
            return walk->slot;
        }
    }
    return 0;
}

static bool may_collide(const planar_system *planar, const planar_shape *shape,
                        const planar_shape *other)
{
    return other->body != shape->body && shapes_may_collide(&shape->role, &other->role) &&
           !(shape->group == DYNAMIC_SHAPES &&
             planar->bodies.items[other->body].flight.is_crowded) &&
           !(planar->base.bodies.items[shape->body].first_joint &&
             joint_prevents_contact(&planar->base, shape->body, other->body));
}

const planar_shape *neighbours_next(neighbours *walk)
{
    for (;;) {
        for (uint32_t slot; (slot = next_in_group(walk));) {
            const planar_shape *other = &walk->planar->shapes.items[slot];
            if (aabb_overlap(&other->box, &walk->box) &&
                may_collide(walk->planar, walk->shape, other)) {
                return other;
            }
        }
        if (walk->group == walk->last_group) {
            return NULL;
        }
        walk->group++;
        start_group(walk);
    }
}

shape_couple couple_of(const planar_shape *a, const planar_shape *b)
{
    const bool is_in_order =
        a->group != DYNAMIC_SHAPES || (b->group == DYNAMIC_SHAPES && a->body < b->body);
    return is_in_order ? (shape_couple){{a, b}} : (shape_couple){{b, a}};
}

bond bond_between(const planar_system *planar, shape_couple couple)
{
    double values[SURFACE_VALUE_COUNT];
    surface_values_between(materials_of(&planar->base), &couple.shapes[0]->surface,
                           &couple.shapes[1]->surface, values);
    return (bond){.bodies = {couple.shapes[0]->body, couple.shapes[1]->body},
                  .shapes = {(uint32_t)(couple.shapes[0] - planar->shapes.items),
                             (uint32_t)(couple.shapes[1] - planar->shapes.items)},
                  .restitution = values[RESTITUTION],
                  .static_friction = values[STATIC_FRICTION],
                  .dynamic_friction = values[DYNAMIC_FRICTION],
                  .rolling_friction = values[ROLLING_FRICTION]};
}

double stride_of(shape_couple couple)
{
    const region *a = &couple.shapes[0]->region;
    const region *b = &couple.shapes[1]->region;
    const double cores = a->form == REGION_HALF_PLANE ? DBL_MAX : a->core_radius + b->core_radius;
    return min_double(cores / 2, min_double(a->radius, b->radius));
}

void find_contacts_of(const planar_system *planar, shape_couple couple, const pose2 poses[2],
                      double reach, region_contacts *found)
{
    const planar_shape *a = couple.shapes[0];
    const planar_shape *b = couple.shapes[1];
    collide_regions(&a->region, origin_of(&planar->bodies.items[a->body], poses[0]), &b->region,
                    origin_of(&planar->bodies.items[b->body], poses[1]),
                    (region_limits){reach, planar->touching, shallow_overlap_m * planar->metre},
                    found);
    if (found->is_deep) {
        found->count -= found->count == MOST_REGION_CONTACTS;
        found->items[found->count] = found->way_out;
        found->items[found->count++].feature = UINT32_MAX;
    }
}

void find_standing_contacts(const planar_system *planar, shape_couple couple, double reach,
                            region_contacts *found)
{
    const pose2 poses[2] = {planar->bodies.items[couple.shapes[0]->body].pose,
                            planar->bodies.items[couple.shapes[1]->body].pose};
    find_contacts_of(planar, couple, poses, reach, found);
}
