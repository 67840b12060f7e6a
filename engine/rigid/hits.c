// Contacts as the caller's hits, and the caller's hits as contacts.
// A hit's normal pushes its a, and a contact's pushes its b, so the two swap bodies.
#include "rigid/hits.h"

#include "rigid/contact.h"
#include "rigid/pairs.h"

size_t rigid_list_hits(const orr_system *system, orr_hit *hits, size_t capacity)
{
    const rigid_system *rigid = as_const_rigid(system);
    size_t count = 0;
    graph_cursor cursor = graph_walk(&rigid->contacts);
    for (const float *lane; (lane = graph_next(&cursor));) {
        contact each;
        graph_read(&rigid->contacts, lane_head(lane).owner, &each);
        if (contact_is_hidden(&each)) {
            continue;
        }
        const quat rotation = rigid->bodies.items[each.head.bodies[0]].rotation;
        const vec3 normal = quat_rotate(rotation, each.normal);
        const vec3 tangent = quat_rotate(rotation, each.tangent);
        const vec3 middle = v3_sub_scaled(
            pose_apply(body_pose(&rigid->bodies.items[each.head.bodies[1]]), each.anchor_b), normal,
            each.radius_b);
        for (uint32_t i = 0; i < each.point_count; i++, count++) {
            const vec3 offset = v3_add_scaled(v3_scale(tangent, each.points[i].x),
                                              v3_cross(normal, tangent), each.points[i].y);
            if (count < capacity) {
                hits[count] = (orr_hit){.a = body_handle(system, each.head.bodies[1]),
                                        .b = body_handle(system, each.head.bodies[0]),
                                        .location = d3_widen(v3_add(middle, offset)),
                                        .normal = d3_widen(normal),
                                        .depth = -point_separation(&each.points[i], each.drift),
                                        .restitution = each.surface.restitution,
                                        .static_friction = each.surface.static_friction,
                                        .dynamic_friction = each.surface.dynamic_friction};
            }
        }
    }
    return count;
}

bool rigid_add_hit(orr_system *system, uint32_t a, uint32_t b, const orr_hit *hit)
{
    rigid_system *rigid = as_rigid(system);
    index_array *added = &rigid->added_hits;
    const uint32_t pair = array_reserve(&system->memory, added, (size_t)added->count + 1)
                              ? pair_create(rigid, 0, 0)
                              : 0;
    if (!pair) {
        return false;
    }
    const pose frame = body_pose(&rigid->bodies.items[b]);
    contact made = {.head = {{b, a}, pair, {0, added->count}},
                    .point_count = 1,
                    .normal = quat_unrotate(frame.rotation, v3_narrow(hit->normal)),
                    .surface = {(float)hit->static_friction, (float)hit->dynamic_friction,
                                (float)hit->restitution},
                    .points = {{.separation = (float)-hit->depth}}};
    made.tangent = v3_perpendicular(made.normal);
    contact_set_anchors(
        &made, pose_within(frame, body_pose(&rigid->bodies.items[a])),
        quat_unrotate(frame.rotation, v3_sub(v3_narrow(hit->location), frame.position)), 0);
    if (!pair_add_contact(rigid, &made, graph_free_group(&rigid->contacts, &made.head))) {
        pair_destroy(rigid, pair);
        return false;
    }
    added->items[added->count++] = pair;
    return true;
}

void rigid_remove_added_hits(orr_system *system)
{
    rigid_system *rigid = as_rigid(system);
    while (rigid->added_hits.count > 0) {
        pair_destroy(rigid, rigid->added_hits.items[--rigid->added_hits.count]);
    }
}
