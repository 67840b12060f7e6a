// Applies a snapshot to the mirror's joints and forces.
#include "mirror_ties.h"

#include <stdlib.h>

#include "mirror_faults.h"

static void free_tie(room_mirror *mirror, tie_record *record)
{
    mirror->held_bytes -= record->size_bytes;
    free(record);
}

static void free_all_ties(room_mirror *mirror, id_table *ties)
{
    for (size_t i = 0; i < ties->count; i++)
        free_tie(mirror, ties->entries[i].item);
    free(ties->entries);
    *ties = (id_table){0};
}

static const char *tie_word(const room_mirror *mirror, const id_table *ties)
{
    return ties == &mirror->joints ? "joint" : "force";
}

static bool remove_ties(room_mirror *mirror, id_table *ties, const uint32_t *ids, size_t count,
                        wire_error *error)
{
    for (size_t i = 0; i < count; i++) {
        tie_record *record = id_table_take(ties, ids[i]);
        if (!record)
            return bad_id(error, tie_word(mirror, ties), ids[i], "removed but never added");
        free_tie(mirror, record);
    }
    return true;
}

// Takes `record`, which is null if memory ran out.
static bool add_tie(room_mirror *mirror, id_table *ties, uint32_t id, uint32_t previous_id,
                    tie_record *record, wire_error *error)
{
    bool in_order = id > previous_id && !id_table_find(ties, id);
    if (!in_order || !record || !id_table_append(ties, id, record)) {
        free(record);
        return in_order ? out_of_memory(error)
                        : bad_id(error, tie_word(mirror, ties), id, "added twice or out of order");
    }
    mirror->held_bytes += record->size_bytes;
    return within_limit(mirror, error);
}

static bool change_joint(room_mirror *mirror, const Orrery__V1__AddedJoint *changed,
                         wire_error *error)
{
    if (!id_table_find(&mirror->joints, changed->id))
        return bad_id(error, "joint", changed->id, "changed but never added");
    tie_record *record = joint_record_create(changed);
    if (!record)
        return out_of_memory(error);
    free_tie(mirror, id_table_replace(&mirror->joints, changed->id, record));
    mirror->held_bytes += record->size_bytes;
    return within_limit(mirror, error);
}

void mirror_free_ties(room_mirror *mirror)
{
    free_all_ties(mirror, &mirror->joints);
    free_all_ties(mirror, &mirror->forces);
}

bool mirror_apply_ties(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot, wire_error *error)
{
    id_table *joints = &mirror->joints, *forces = &mirror->forces;
    if (snapshot->keyframe)
        mirror_free_ties(mirror);
    bool ok =
        remove_ties(mirror, joints, snapshot->removed_joints, snapshot->n_removed_joints, error) &&
        remove_ties(mirror, forces, snapshot->removed_forces, snapshot->n_removed_forces, error);
    Orrery__V1__AddedJoint *const *new_joints = snapshot->added_joints;
    for (size_t i = 0; ok && i < snapshot->n_added_joints; i++)
        ok = add_tie(mirror, joints, new_joints[i]->id, i ? new_joints[i - 1]->id : 0,
                     joint_record_create(new_joints[i]), error);
    Orrery__V1__AddedForce *const *new_forces = snapshot->added_forces;
    for (size_t i = 0; ok && i < snapshot->n_added_forces; i++)
        ok = add_tie(mirror, forces, new_forces[i]->id, i ? new_forces[i - 1]->id : 0,
                     force_record_create(new_forces[i]), error);
    id_table_settle(joints);
    id_table_settle(forces);
    for (size_t i = 0; ok && i < snapshot->n_changed_joints; i++)
        ok = change_joint(mirror, snapshot->changed_joints[i], error);
    return ok;
}
