// The public view of the mirror.
#include <string.h>

#include "connection.h"

const orr_client_room *orr_client_joined_room(const orr_client *client)
{
    return client->mirror.name ? &client->mirror.room : NULL;
}

size_t orr_client_body_count(const orr_client *client)
{
    return client->mirror.bodies.count;
}

const orr_client_body *orr_client_body_at(const orr_client *client, size_t index)
{
    const id_table *bodies = &client->mirror.bodies;
    return index < bodies->count ? bodies->entries[index].item : NULL;
}

const orr_client_body *orr_client_find_body(const orr_client *client, orr_client_ref body)
{
    const id_table *bodies = &client->mirror.bodies;
    if (!body.name)
        return id_table_find(bodies, body.id);
    for (size_t i = 0; i < bodies->count; i++) {
        const orr_client_body *candidate = bodies->entries[i].item;
        if (candidate->name && strcmp(candidate->name, body.name) == 0)
            return candidate;
    }
    return NULL;
}

const orr_client_shape *orr_client_shape_at(const orr_client_body *body, size_t index)
{
    return index < body->shape_count ? &((const body_record *)body)->shapes[index] : NULL;
}

size_t orr_client_joint_count(const orr_client *client)
{
    return client->mirror.joints.count;
}

const orr_client_joint *orr_client_joint_at(const orr_client *client, size_t index)
{
    const id_table *joints = &client->mirror.joints;
    return index < joints->count ? joints->entries[index].item : NULL;
}

size_t orr_client_force_count(const orr_client *client)
{
    return client->mirror.forces.count;
}

const orr_client_force *orr_client_force_at(const orr_client *client, size_t index)
{
    const id_table *forces = &client->mirror.forces;
    return index < forces->count ? forces->entries[index].item : NULL;
}

double orr_client_render_tick(orr_client *client, uint64_t now_us)
{
    return render_clock_tick(&client->mirror.clock, now_us);
}

orr_client_pose orr_client_interpolate(const orr_client_body *body, double tick)
{
    const pose_history *history = ((const body_record *)body)->history;
    return history ? history_pose_at(history, tick) : body->pose;
}
