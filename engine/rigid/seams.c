// Hiding the contacts that only a seam causes.
#include "rigid/seams.h"

#include "base/keyed.h"
#include "rigid/contact.h"
#include "rigid/pairs.h"

void seams_note(seam_list *suspects, scratch *arena, uint32_t owner, const vec3 feature[3])
{
    if (suspects->count < suspects->capacity ||
        scratch_grow(arena, &suspects->items, suspects->count, &suspects->capacity,
                     sizeof *suspects->items, 1)) {
        seam_suspect *added = &suspects->items[suspects->count++];
        added->owner = owner;
        for (int i = 0; feature && i < 3; i++) {
            added->feature[i] = feature[i];
        }
    }
}

// On the shape that is not dynamic, in the world.
static bearing bearing_of(const rigid_system *rigid, const contact *each)
{
    const rigid_body *a = &rigid->bodies.items[each->head.bodies[0]];
    const rigid_body *b = &rigid->bodies.items[each->head.bodies[1]];
    const vec3 normal = quat_rotate(a->rotation, each->normal);
    if (a->inverse_mass == 0) {
        return (bearing){normal, v3_add_scaled(pose_apply(body_pose(a), each->anchor_a), normal,
                                               each->radius_a)};
    }
    return (bearing){v3_neg(normal), v3_sub_scaled(pose_apply(body_pose(b), each->anchor_b), normal,
                                                   each->radius_b)};
}

static float rise_of_shape(const rigid_system *rigid, const rigid_shape *shape,
                           const seam_suspect *suspect, bearing plane)
{
    const pose at = shape_pose(shape, body_pose(&rigid->bodies.items[shape->body]));
    const vec3 normal = quat_unrotate(at.rotation, plane.normal);
    const vec3 spot = quat_unrotate(at.rotation, v3_sub(plane.spot, at.position));
    return solid_is_made_of_triangles(&shape->solid)
               ? rise_over(suspect->feature, normal, spot)
               : v3_dot(normal, v3_sub(solid_support(&shape->solid, normal), spot));
}

static bool is_hidden_by(const rigid_system *rigid, const seam_suspect *suspect,
                         const rigid_shape *fixed, const rigid_shape *mover, uint32_t other)
{
    contact each;
    graph_read(&rigid->contacts, other, &each);
    if (contact_is_hidden(&each)) {
        return false;
    }
    const bearing cover = bearing_of(rigid, &each);
    const float rise = rise_of_shape(rigid, fixed, suspect, cover);
    if (rise > seam_depth(rigid, solid_thickness(&mover->solid))) {
        return false;
    }
    graph_read(&rigid->contacts, suspect->owner, &each);
    const bearing own = bearing_of(rigid, &each);
    const vec3 centre = shape_pose(mover, body_pose(&rigid->bodies.items[mover->body])).position;
    return v3_dot(own.normal, cover.normal) < SAME_NORMAL_COSINE &&
           is_seam(own, rise, cover, centre);
}

static bool is_hidden(const rigid_system *rigid, const seam_suspect *suspect)
{
    const uint32_t pair = pair_of_owner(rigid, suspect->owner);
    const uint32_t *slots = rigid->pairs.items[pair].shapes;
    const bool first_moves = body_is_dynamic(&rigid->base, rigid->shapes.items[slots[0]].body);
    const rigid_shape *fixed = &rigid->shapes.items[slots[first_moves]];
    const rigid_shape *mover = &rigid->shapes.items[slots[!first_moves]];
    if (fixed->solid.kind == SOLID_PLANE) {
        return false;
    }
    for (uint32_t edge = mover->first_edge; edge; edge = next_edge(rigid, edge)) {
        if (edge / 2 == pair || !graph_has(&rigid->contacts, edge / 2) ||
            body_is_dynamic(&rigid->base, body_across(rigid, edge))) {
            continue;
        }
        for (uint32_t other = edge / 2; other; other = rigid->pairs.items[other].next_patch) {
            if (is_hidden_by(rigid, suspect, fixed, mover, other)) {
                return true;
            }
        }
    }
    return false;
}

// A hidden contact stays, holding nothing, so that it is found again only when the bodies move.
static void hide(rigid_system *rigid, uint32_t owner)
{
    contact each;
    graph_read(&rigid->contacts, owner, &each);
    each.friction_force = V3_ZERO;
    for (int i = 0; i < MANIFOLD_MAX_POINTS; i++) {
        each.points[i].separation = UNUSED_POINT_SEPARATION;
        each.points[i].force = 0;
    }
    graph_write(&rigid->contacts, &each);
}

// Two may each be hidden by the other, on the very seam. So those are judged again, in order.
bool hide_seams(rigid_system *rigid, const seam_list *suspects, scratch *arena)
{
    keyed_list hidden = {0};
    for (uint32_t i = 0; i < suspects->count; i++) {
        if (is_hidden(rigid, &suspects->items[i])) {
            const constraint_head head = graph_head(&rigid->contacts, suspects->items[i].owner);
            keyed_push(&hidden, arena, head_key(&head), i);
        }
    }
    keyed_sort(hidden.items, hidden.count);
    for (uint32_t i = 0; i < hidden.count; i++) {
        const seam_suspect *suspect = &suspects->items[hidden.items[i].value];
        if (is_hidden(rigid, suspect)) {
            hide(rigid, suspect->owner);
        }
    }
    return !arena->exhausted;
}
