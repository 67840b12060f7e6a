// Noting, for events, the contacts that touch.
#include "planar/slice.h"

void note_bond(slice *work, const bond *tie, double impulse)
{
    planar_system *planar = work->planar;
    if (!tie->shapes[0] || !contact_is_reported(&planar->base, tie->bodies[0], tie->bodies[1]) ||
        (impulse <= 0 && tie->now.gap > 0)) {
        return;
    }
    shape_name names[2];
    for (int side = 0; side < 2; side++) {
        names[side] = (shape_name){tie->bodies[side], tie->shapes[side],
                                   planar->shapes.items[tie->shapes[side]].role.index};
    }
    const orr_vec2 centre = pose_at(&work->bodies[tie->bodies[1]], work->now_s).position;
    note_contact(&planar->base, names[0], names[1], d2_lift(d2_add(centre, tie->now.arms[1])),
                 d2_lift(tie->now.normal), impulse);
}

void note_solved_bonds(slice *work)
{
    for (uint32_t i = 0; work->planar->base.reporter_count && i < work->cluster.bonds.count; i++) {
        const bond *tie = &work->cluster.bonds.items[i];
        note_bond(work, tie, tie->is_held ? tie->impulses[ROW_NORMAL] : 0);
    }
}
