// The awake particles that have spheres, and which of them may meet.
#include "particles/swarm.h"

#include "core/sleep.h"

enum {
    CELL_BITS = 21,
    MOST_LEVELS = 11, // 8^11 is over any count.
};

_Static_assert(BATCH_LANES == 1 << 3, "each level has an eighth of the boxes");

static const float far_away = 1e30F;

// Puts two zeros after each bit.
static uint64_t spread_bits(float cell)
{
    uint64_t bits = (uint32_t)cell;
    bits = (bits | bits << 32) & 0x001f00000000ffffU;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffU;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fU;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3U;
    return (bits | bits << 2) & 0x1249249249249249U;
}

static bool sort_members(swarm *found, scratch *arena)
{
    keyed *order = scratch_take(arena, keyed, found->count);
    swarm_member *sorted = scratch_take(arena, swarm_member, found->count);
    if (arena->exhausted) {
        return false;
    }
    aabb all = {v3_all(far_away), v3_all(-far_away)};
    float least_reach = far_away;
    for (uint32_t i = 0; i < found->count; i++) {
        all = aabb_union(all, (aabb){found->members[i].centre, found->members[i].centre});
        least_reach = min_float(least_reach, found->members[i].reach);
    }
    const float extent = -v3_least(v3_sub(all.low, all.high));
    const float per_cell = 1 / max_float(least_reach, extent / ((1 << CELL_BITS) - 2));
    for (uint32_t i = 0; i < found->count; i++) {
        const vec3 cell = v3_scale(v3_sub(found->members[i].centre, all.low), per_cell);
        order[i] =
            (keyed){spread_bits(cell.x) | spread_bits(cell.z) << 1 | spread_bits(cell.y) << 2, i};
    }
    if (!keyed_sort_long(order, found->count, arena)) {
        return false;
    }
    for (uint32_t i = 0; i < found->count; i++) {
        sorted[i] = found->members[order[i].value];
    }
    found->members = sorted;
    return true;
}

bool swarm_gather(swarm *found, particle_system *particles, scratch *arena, float dt_s)
{
    const index_array *awake = awake_list(&particles->base);
    *found = (swarm){scratch_take(arena, swarm_member, awake->count), 0};
    if (!found->members) {
        return false;
    }
    for (uint32_t i = 0; particles->shape_slots.used && i < awake->count; i++) {
        const uint32_t slot = awake->items[i];
        const particle_body *body = &particles->bodies.items[slot];
        if (body->radius > 0) {
            found->members[found->count++] =
                (swarm_member){v3_narrow(body->position), expected_travel(particles, slot, dt_s),
                               particle_reach(particles, body->radius), slot};
        }
    }
    return sort_members(found, arena);
}

static float *batch_at(float *level, uint32_t batch)
{
    return level + (size_t)batch * WORDS_IN(moving_box) * BATCH_LANES;
}

static void put_box(float *level, uint32_t index, const moving_box *box)
{
    float *lane = batch_at(level, index / BATCH_LANES) + index % BATCH_LANES;
    for (size_t word = 0; word < WORDS_IN(moving_box); word++) {
        lane[word * BATCH_LANES] = ((const float *)box)[word];
    }
}

static moving_box box_around_batch(const float *batch)
{
    moving_box box;
    for (size_t word = 0; word < WORDS_IN(moving_box); word++) {
        const float *lanes = batch + word * BATCH_LANES;
        const bool is_low = word / 3 % 2 == 0;
        float bound = lanes[0];
        for (size_t i = 1; i < BATCH_LANES; i++) {
            bound = is_low ? min_float(bound, lanes[i]) : max_float(bound, lanes[i]);
        }
        ((float *)&box)[word] = bound;
    }
    return box;
}

// Takes room for `count` boxes, and fills the rest of the last batch with boxes that meet nothing.
static float *take_level(scratch *arena, uint32_t count)
{
    const aabb empty = {v3_all(far_away), v3_all(-far_away)};
    float *level = (float *)scratch_take(arena, moving_box, batches_for(count) * BATCH_LANES);
    for (uint32_t i = count; level && i % BATCH_LANES; i++) {
        put_box(level, i, &(moving_box){empty, empty});
    }
    return level;
}

// Returns how many levels there are. The last is one batch.
static int build_levels(const swarm *found, scratch *arena, float *levels[MOST_LEVELS])
{
    levels[0] = take_level(arena, found->count);
    for (uint32_t i = 0; levels[0] && i < found->count; i++) {
        const swarm_member *member = &found->members[i];
        const vec3 reach = v3_all(member->reach);
        put_box(levels[0], i,
                &(moving_box){aabb_around(member->centre, reach),
                              aabb_around(v3_add(member->centre, member->travel), reach)});
    }
    int built = 1;
    for (uint32_t count = batches_for(found->count); count > 1; count = batches_for(count)) {
        levels[built] = take_level(arena, count);
        for (uint32_t i = 0; !arena->exhausted && i < count; i++) {
            const moving_box box = box_around_batch(batch_at(levels[built - 1], i));
            put_box(levels[built], i, &box);
        }
        built++;
    }
    return built;
}

// De Bruijn's sequence names the lowest bit that is set.
static uint32_t lowest_bit(uint64_t bits)
{
    static const uint8_t places[64] = {
        0,  1,  48, 2,  57, 49, 28, 3,  61, 58, 50, 42, 38, 29, 17, 4,  62, 55, 59, 36, 53, 51,
        43, 22, 45, 39, 33, 30, 24, 18, 12, 5,  63, 47, 56, 27, 60, 41, 37, 16, 54, 35, 52, 21,
        44, 32, 23, 11, 46, 26, 40, 15, 34, 20, 31, 10, 25, 14, 19, 9,  13, 8,  7,  6};
    return places[(bits & (0 - bits)) * 0x03f79d71b4cb0a89U >> 58];
}

bool swarm_find_pairs(const swarm *found, orr_workspace *workspace, keyed_list *pairs)
{
    // Within one batch: each two boxes once, and each box with itself unless it is a member's.
    const uint64_t each_two = 0x0080c0e0f0f8fcfeU;
    const uint64_t each_itself = 0x8040201008040201U;
    const particle_kernels *kernels = particle_kernels_for(workspace->simd);
    scratch *arena = &workspace->scratch;
    float *levels[MOST_LEVELS];
    *pairs = (keyed_list){0};
    if (found->count < 2) {
        return true;
    }
    keyed_push(pairs, arena, 0, 0);
    for (int level = build_levels(found, arena, levels); level-- > 0 && !arena->exhausted;) {
        const keyed_list batches = *pairs;
        const uint32_t last = (found->count - 1) >> (3 * level);
        *pairs = (keyed_list){0};
        for (uint32_t i = 0; i < batches.count; i++) {
            const uint32_t a = (uint32_t)(batches.items[i].key >> 32);
            const uint32_t b = (uint32_t)batches.items[i].key;
            uint64_t meetings =
                kernels->find_meetings(batch_at(levels[level], a), batch_at(levels[level], b));
            if (a == b) {
                meetings &= level ? each_two | each_itself : each_two;
            }
            for (; meetings; meetings &= meetings - 1) {
                const uint32_t bit = lowest_bit(meetings);
                const uint64_t first = a * BATCH_LANES + bit / BATCH_LANES;
                const uint32_t second = b * BATCH_LANES + bit % BATCH_LANES;
                // A box that is large enough meets even those that fill the last batch.
                if (first <= last && second <= last) {
                    keyed_push(pairs, arena, first << 32 | second, 0);
                }
            }
        }
    }
    return !arena->exhausted;
}
