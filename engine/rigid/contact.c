// Making a contact from two shapes.
#include "rigid/contact.h"

#include "collision/sweep.h"

// Round pairs have no seams, and want their exact normal.
static const float round_skin_share = 1e-4F;

// In radians, how wrong a reused normal may be. Flat faces keep theirs as they slide and rock.
static const float max_flat_turn = 0.03F;
static const float max_round_turn = 0.005F;

void contact_set_anchors(contact *made, pose b_in_a, vec3 anchor, float distance)
{
    made->anchor_a = v3_sub_scaled(anchor, made->normal, distance);
    made->anchor_b = quat_unrotate(b_in_a.rotation, v3_sub(anchor, b_in_a.position));
    made->anchor_distance = distance;
    made->relative_rotation = b_in_a.rotation;
    made->drift = made->upright.a = made->upright.b = V3_ZERO;
}

// `touch` is in a's frame. Its separations exceed those where its points were found by `closed`.
MATH_INLINE void set_points(contact *made, const manifold *touch, pose b_in_a, float closed)
{
    made->normal = touch->normal;
    made->tangent = v3_perpendicular(touch->normal);
    const vec3 bitangent = v3_cross(made->normal, made->tangent);
    const manifold_point *deepest = &touch->points[0];
    vec3 sum = V3_ZERO;
    for (int i = 0; i < touch->count; i++) {
        sum = v3_add(sum, touch->points[i].position);
        deepest = touch->points[i].separation < deepest->separation ? &touch->points[i] : deepest;
    }
    const vec3 middle = v3_scale(sum, 1 / (float)touch->count);
    const float height = v3_dot(made->normal, v3_sub(deepest->position, middle)) + made->radius_b;
    contact_set_anchors(made, b_in_a, v3_add_scaled(middle, made->normal, height),
                        deepest->separation - closed + made->radius_a + made->radius_b);
    for (int i = 0; i < MANIFOLD_MAX_POINTS; i++) {
        made->points[i] = (contact_point){.separation = UNUSED_POINT_SEPARATION};
        if (i < touch->count) {
            const vec3 offset = v3_sub(touch->points[i].position, middle);
            made->points[i] =
                (contact_point){v3_dot(offset, made->tangent), v3_dot(offset, bitangent),
                                touch->points[i].separation, 0};
        }
    }
}

// Reuse may not move a point by more than a quarter of the margin: one that was left out for being
// beyond the margin is then still clear of the surface.
MATH_INLINE void set_reuse_limits(contact *made, const solid *a, const solid *b, float margin)
{
    const float size = min_float(solid_thickness(a), solid_thickness(b));
    const float extent = a->kind < SOLID_BOX ? v3_length(b->core)
                                             : min_float(v3_length(a->core) + a->radius,
                                                         v3_length(b->core) + b->radius);
    const float angle = b->radius > 0 ? max_round_turn : max_flat_turn;
    const float slide = min_float(angle * size, margin / 4);
    const float turn = angle * extent > margin / 4 ? margin / 4 / extent : angle;
    made->max_slide_squared = slide * slide;
    made->max_turn_squared = turn * turn;
}

// Round shapes roll on each other as one of the reduced radius would on a plane.
static float rolling_radius(const solid *a, const solid *b)
{
    const float radius_a = solid_roundness(a);
    const float radius_b = solid_roundness(b);
    return radius_a > 0 && radius_b > 0 ? radius_a * radius_b / (radius_a + radius_b)
                                        : radius_a + radius_b;
}

MATH_INLINE void set_surface(contact *made, const rigid_system *rigid, const rigid_shape *a,
                             const rigid_shape *b, const contact *before)
{
    const float radius = made->point_count > 2 ? 0 : rolling_radius(&a->solid, &b->solid);
    if (before && (radius == 0 || before->point_count <= 2)) {
        made->surface = before->surface;
        made->rolling.rolling_arm = radius > 0 ? before->rolling.rolling_arm : 0;
        made->rolling.spinning_arm = radius > 0 ? before->rolling.spinning_arm : 0;
        return;
    }
    turning_friction turning;
    made->surface = surface_between(&rigid->base, &a->surface, &b->surface, &turning);
    made->rolling.rolling_arm = turning.rolling * radius;
    made->rolling.spinning_arm = turning.spinning * radius;
}

bool contact_has_current_surface(const rigid_system *rigid, uint32_t pair)
{
    const uint32_t *shapes = rigid->pairs.items[pair].shapes;
    contact old;
    graph_read(&rigid->contacts, pair, &old);
    contact now = old;
    set_surface(&now, rigid, &rigid->shapes.items[shapes[0]], &rigid->shapes.items[shapes[1]],
                NULL);
    return now.surface.static_friction == old.surface.static_friction &&
           now.surface.dynamic_friction == old.surface.dynamic_friction &&
           now.surface.restitution == old.surface.restitution &&
           (old.point_count > 2 || (now.rolling.rolling_arm == old.rolling.rolling_arm &&
                                    now.rolling.spinning_arm == old.rolling.spinning_arm));
}

// The same vector along the two new tangents.
MATH_INLINE vec3 carry_along_tangents(const contact *made, const contact *before, vec3 old)
{
    const vec3 v = v3_add_scaled(v3_scale(before->tangent, old.x),
                                 v3_cross(before->normal, before->tangent), old.y);
    return (vec3){v3_dot(v, made->tangent), v3_dot(v, v3_cross(made->normal, made->tangent)),
                  old.z};
}

// Each old point's force goes to the new point nearest to it, so the total carries over however
// the points have changed.
MATH_INLINE void carry_forces(contact *made, const contact *before)
{
    const vec3 old_bitangent = v3_cross(before->normal, before->tangent);
    const vec3 bitangent = v3_cross(made->normal, made->tangent);
    made->friction_force = carry_along_tangents(made, before, before->friction_force);
    if (made->point_count == 1) {
        made->friction_force.z = 0;
    }
    if (contact_class(made) == ROLLING_CONTACTS && contact_class(before) == ROLLING_CONTACTS) {
        made->rolling.torque = carry_along_tangents(made, before, before->rolling.torque);
    }
    // Points are compared on the smaller body, which they do not slide across.
    const vec3 moved =
        v3_length_squared(made->anchor_a) < v3_length_squared(made->anchor_b)
            ? v3_sub(before->anchor_a, made->anchor_a)
            : quat_rotate(made->relative_rotation, v3_sub(before->anchor_b, made->anchor_b));
    for (uint32_t i = 0; i < before->point_count; i++) {
        const contact_point *old = &before->points[i];
        const vec3 at =
            v3_add_scaled(v3_add_scaled(moved, before->tangent, old->x), old_bitangent, old->y);
        const float x = v3_dot(at, made->tangent);
        const float y = v3_dot(at, bitangent);
        uint32_t nearest = 0;
        float least = FLT_MAX;
        for (uint32_t j = 0; j < made->point_count; j++) {
            const float dx = made->points[j].x - x;
            const float dy = made->points[j].y - y;
            nearest = dx * dx + dy * dy < least ? j : nearest;
            least = min_float(dx * dx + dy * dy, least);
        }
        made->points[nearest].force += old->force;
    }
}

// Its last forces were blows on other corners. Repeated at these, they could throw it.
static bool swings_corners(const rigid_shape *shape, const rigid_body *body, float dt_s)
{
    const float fast_turn = 0.1F;
    return (shape->solid.kind == SOLID_BOX || shape->solid.kind == SOLID_HULL) &&
           v3_length_squared(body->angular_velocity) * dt_s * dt_s > fast_turn * fast_turn;
}

MATH_INLINE void fill_contact(const encounter *met, const placed_manifold *placed, bool is_reusable,
                              const contact *before, contact *made)
{
    const rigid_system *rigid = met->rigid;
    const rigid_shape *a = met->a;
    const rigid_shape *b = met->b;
    const uint32_t *slots = rigid->pairs.items[met->pair].shapes;
    made->head = (constraint_head){{a->body, b->body}, met->pair, {slots[0], slots[1]}};
    made->radius_a = a->solid.radius;
    made->radius_b = b->solid.radius;
    made->friction_force = V3_ZERO;
    made->point_count = (uint32_t)placed->touch.count;
    set_points(made, &placed->touch, placed->b_in_a, placed->closed);
    set_surface(made, rigid, a, b, before);
    set_reuse_limits(made, &a->solid, &b->solid, rigid->margin);
    if (!is_reusable) {
        made->max_slide_squared = -1;
    }
    // A round shape may roll far in a step under a normal that stays; a flat one has changed face.
    if (before && (solid_roundness(&a->solid) > 0 || v3_dot(before->normal, made->normal) > 0.7F) &&
        !swings_corners(a, &rigid->bodies.items[a->body], met->dt_s) &&
        !swings_corners(b, &rigid->bodies.items[b->body], met->dt_s)) {
        carry_forces(made, before);
    }
}

void make_contact(const encounter *met, const placed_manifold *placed, bool is_reusable,
                  const contact *before, contact *made)
{
    fill_contact(met, placed, is_reusable, before, made);
}

float find_contact(const rigid_system *rigid, uint32_t pair, const contact *before, float dt_s,
                   contact *found)
{
    const encounter met = encounter_of(rigid, pair, dt_s);
    const solid *a = &met.a->solid;
    const solid *b = &met.b->solid;
    const float margin = rigid->margin + turning_reach(&rigid->bodies.items[met.a->body], dt_s) +
                         turning_reach(&rigid->bodies.items[met.b->body], dt_s);
    const float size = min_float(solid_thickness(a), solid_thickness(b));
    const bool is_round = a->radius > 0 || a->kind == SOLID_ELLIPSOID;
    const float skin = is_round ? round_skin_share * size : seam_depth(rigid, size);
    pose at = shape_pose(met.b, met.b_in_a);
    vec3 travel = met.travel;
    if (!met.a->is_centred) {
        at = pose_within(met.a->local, at);
        travel = quat_unrotate(met.a->local.rotation, travel);
    }
    placed_manifold placed;
    const float share = collide_moving(a, b, at, travel, margin, skin, &placed.touch);
    if (placed.touch.count == 0) {
        found->point_count = 0;
        // Boxes that are near, corner to corner, have no points; they too must move to need a look.
        return max_float(placed.touch.separation - rigid->margin / 2, rigid->margin / 16);
    }
    const bool is_curved = contact_is_curved(a, b, at.rotation, placed.touch.normal);
    place_manifold(&met, share, &placed);
    if (is_curved) {
        follow_curve_on(rigid, pair, a, before, dt_s, share, &placed);
    }
    fill_contact(&met, &placed, share == 0 && !is_curved, before, found);
    return 0;
}
