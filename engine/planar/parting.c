// Putting bodies back from overlaps, and joints together, once a slice is over. No velocity
// changes.
#include "planar/slice.h"

// As in the other systems.
static const double parting_speed_m_s = 3;

// Some give lets a body that is wedged too tightly settle between its walls.
static const double softness_share = 1e-5;

// A shape that is deep in this many dynamic ones would cost the square of their number.
enum {
    CROWD = 12,
    // Crowded bodies take new directions this often, so that no corner keeps them.
    SLICES_PER_DIRECTION = 32,
};

static bool is_buried(const slice *work, const planar_shape *shape)
{
    const planar_system *planar = work->planar;
    const aabb box = box_of_flight(planar, shape, 0, 0);
    neighbours walk;
    // The first pass only counts boxes, which clears nearly every shape.
    for (int pass = 0; pass < 2; pass++) {
        uint32_t count = 0;
        neighbours_start(&walk, planar, shape, box);
        for (const planar_shape *other;
             count < CROWD && (other = neighbours_next(&walk)) && other->group == DYNAMIC_SHAPES;) {
            region_contacts found;
            if (pass > 0) {
                find_standing_contacts(planar, couple_of(shape, other), 0, &found);
            }
            count += pass == 0 || found.is_deep;
        }
        if (count < CROWD) {
            return false;
        }
    }
    return true;
}

void find_crowds(slice *work)
{
    const planar_shape *shapes = work->planar->shapes.items;
    if (work->planar->trees[DYNAMIC_SHAPES].leaf_count <= 2 * CROWD) {
        return;
    }
    for (uint32_t i = 0; i < work->movers.count; i++) {
        planar_body *body = &work->bodies[work->movers.items[i]];
        for (uint32_t slot = is_movable(body) ? body->first_shape : 0;
             slot && !body->flight.is_misplaced; slot = shapes[slot].next_in_body) {
            body->flight.is_misplaced = is_buried(work, &shapes[slot]);
        }
    }
    // Only now, since the crowded are hidden from each other.
    uint32_t crowded = 0;
    for (uint32_t i = 0; i < work->movers.count; i++) {
        flight *way = &work->bodies[work->movers.items[i]].flight;
        way->is_crowded = way->is_misplaced;
        crowded += way->is_crowded;
    }
    work->planar->base.fallbacks.deep_overlaps += crowded;
    work->planar->crowded_slices += crowded > 0;
}

// A point of the unit disc for each slot, evenly spread, as are the seeds of a sunflower.
static orr_vec3 scatter_of(const slice *work, uint32_t slot)
{
    const double golden_angle = 2.399963229728653;
    const double spread = slot * 0.41421356237309505;
    const uint32_t turns = slot + work->planar->crowded_slices / SLICES_PER_DIRECTION % 1024;
    return d2_lift(d2_scale(turn_of_angle(turns * golden_angle), sqrt(spread - floor(spread))));
}

// Each row's speed stands for a distance here.
static void aim_rows(slice *work, double farthest, bool undoes_errors)
{
    for (uint32_t i = 0; i < work->cluster.bonds.count; i++) {
        const bond *tie = &work->cluster.bonds.items[i];
        pivot_row *row = &work->rows.items[tie->rows[ROW_NORMAL] - 1];
        row->softness = softness_share * row_response(work, row);
        row->free_speed = clamp_double(tie->now.gap, undoes_errors ? -farthest : 0,
                                       bond_is_two_way(tie) ? farthest : DBL_MAX);
        for (int side = 0; side < 2; side++) {
            const member *moved = member_of(work, tie->bodies[side]);
            row->free_speed += moved ? d3_dot(row->jacobian[side], moved->kick) : 0;
        }
    }
}

// All go the same share of their way, so that none runs into another.
static void move_members(slice *work, double farthest)
{
    const cluster *group = &work->cluster;
    double share = 1;
    for (uint32_t i = 0; i < group->members.count; i++) {
        const member *each = &group->members.items[i];
        const planar_body *body = &work->bodies[each->body];
        const double travel = travel_of_outline(body, each->gain);
        const double most = min_double(farthest, max_double(body->thickness, body->lever / 4) / 2);
        share = travel * share > most ? most / travel : share;
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        const member *each = &group->members.items[i];
        planar_body *body = &work->bodies[each->body];
        move_body(body, d3_scale(each->gain, share));
        body->parted += share * travel_of_outline(body, each->gain);
        box_body(work->planar, each->body, work->now_s, 0);
    }
    (void)settle_trees(work->planar, work->arena);
}

static void part_cluster(slice *work, double farthest)
{
    cluster *group = &work->cluster;
    for (uint32_t i = 0; i < group->members.count; i++) {
        member *each = &group->members.items[i];
        planar_body *body = &work->bodies[each->body];
        body->flight.is_misplaced = false;
        each->kick =
            body->flight.is_crowded ? d3_scale(scatter_of(work, each->body), farthest) : D3_ZERO;
    }
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        group->bonds.items[i].is_held = true;
    }
    for (uint32_t i = 0; i < group->pairs.count; i++) {
        work->planar->base.fallbacks.deep_overlaps += group->pairs.items[i].is_deep;
    }
    if (!lay_rows(work, false)) {
        return;
    }
    // Light bodies give way more, but not so much more that they cannot lift heavy ones.
    for (uint32_t i = 0; i < group->members.count; i++) {
        pivot_body *body = &work->pivot_bodies.items[i];
        body->inverse_mass = sqrt(body->inverse_mass);
        body->inverse_inertia /= body->inverse_mass;
    }
    aim_rows(work, farthest, true);
    solve_rows(work);
    aim_rows(work, farthest, false);
    keep_out_of_walls(work);
    move_members(work, farthest);
}

void part_misplaced_bodies(slice *work)
{
    const double farthest = parting_speed_m_s * work->planar->metre * work->end_s;
    for (uint32_t i = 0; i < work->movers.count && !work->arena->exhausted; i++) {
        if (work->bodies[work->movers.items[i]].flight.is_misplaced) {
            work->cluster.pace = PACE_PARTING;
            work->cluster.reach = 2 * farthest;
            enlist(work, work->movers.items[i]);
            gather_cluster(work);
            if (!work->arena->exhausted) {
                part_cluster(work, farthest);
            }
            disband_cluster(work);
        }
    }
}
