// Building a tree of boxes from the top, by the surface area heuristic in bins (Wald, 2007).
#include "geometry/bvh.h"

#include <string.h>

enum {
    BIN_COUNT = 16,
    GREATEST_MARK = 255,
    /// A long run's cut is chosen from about this many of its items.
    MOST_SAMPLES = 64,
    LONGEST_SHORT_RUN = 2 * BVH_WIDTH * BVH_WIDTH,
};

static const aabb no_box = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

typedef struct run {
    uint32_t first, count;
} run;

typedef struct builder {
    bvh *tree;
    memory *from;
    bvh_item *items;
    uint32_t leaf_size;
} builder;

typedef struct binning {
    int axis;
    float start, scale;
} binning;

typedef struct bin {
    aabb box;
    uint32_t count;
} bin;

// Twice its centre.
static float place_of(const bvh_item *item, int axis)
{
    return (&item->box.low.x)[axis] + (&item->box.high.x)[axis];
}

static int bin_of(binning bins, const bvh_item *item)
{
    return (int)clamp_float((place_of(item, bins.axis) - bins.start) * bins.scale, 0,
                            BIN_COUNT - 1);
}

static binning lay_out_bins(const bvh_item *items, uint32_t count, uint32_t stride)
{
    aabb centres = no_box;
    for (uint32_t i = 0; i < count; i += stride) {
        const vec3 place = v3_add(items[i].box.low, items[i].box.high);
        centres = aabb_union(centres, (aabb){place, place});
    }
    const vec3 spread = v3_sub(centres.high, centres.low);
    const int axis = v3_greatest_axis(spread);
    return (binning){axis, v3_get(centres.low, axis),
                     BIN_COUNT / max_float(v3_get(spread, axis), 1e-20F)};
}

// The first bin of the second part; 0 if all are in one bin.
static int cheapest_cut(const bin *bins)
{
    float upper_costs[BIN_COUNT];
    bin sum = {no_box, 0};
    for (int i = BIN_COUNT - 1; i > 0; i--) {
        sum = (bin){aabb_union(sum.box, bins[i].box), sum.count + bins[i].count};
        upper_costs[i] = sum.count ? aabb_area(sum.box) * (float)sum.count : FLT_MAX;
    }
    int best = 0;
    float least = FLT_MAX;
    sum = bins[0];
    for (int i = 1; i < BIN_COUNT; i++) {
        const float cost = aabb_area(sum.box) * (float)sum.count + upper_costs[i];
        best = cost < least ? i : best;
        least = min_float(cost, least);
        sum = (bin){aabb_union(sum.box, bins[i].box), sum.count + bins[i].count};
    }
    return best;
}

// Puts the items in two parts, and returns how many are in the first.
static uint32_t split(bvh_item *items, uint32_t count)
{
    const uint32_t stride = count / MOST_SAMPLES | 1;
    const binning layout = lay_out_bins(items, count, stride);
    int cut = BIN_COUNT / 2;
    // For a few items the bins would cost more than they gain.
    if (count > BIN_COUNT) {
        bin bins[BIN_COUNT];
        for (int i = 0; i < BIN_COUNT; i++) {
            bins[i] = (bin){no_box, 0};
        }
        for (uint32_t i = 0; i < count; i += stride) {
            bin *in = &bins[bin_of(layout, &items[i])];
            *in = (bin){aabb_union(in->box, items[i].box), in->count + 1};
        }
        cut = cheapest_cut(bins);
    }
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        const bvh_item item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += bin_of(layout, &item) < cut;
    }
    return lower > 0 && lower < count ? lower : count / 2;
}

// Along the axis on which they are spread most.
static void sort_short_run(bvh_item *items, uint32_t count)
{
    const int axis = lay_out_bins(items, count, 1).axis;
    bvh_item unsorted[LONGEST_SHORT_RUN];
    float places[LONGEST_SHORT_RUN];
    for (uint32_t i = 0; i < count; i++) {
        unsorted[i] = items[i];
        places[i] = place_of(&items[i], axis);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = 0;
        for (uint32_t j = 0; j < i; j++) {
            rank += places[j] <= places[i];
        }
        for (uint32_t j = i + 1; j < count; j++) {
            rank += places[j] < places[i];
        }
        items[rank] = unsorted[i];
    }
}

static int divide(const builder *job, run whole, int level, run parts[BVH_WIDTH])
{
    // Leaves go only in nodes of leaves, since one beside larger parts would leave them small.
    const uint32_t full_node = BVH_WIDTH * job->leaf_size;
    const uint32_t unit = whole.count <= full_node ? job->leaf_size : full_node;
    int count = 1;
    for (parts[0] = whole; count < BVH_WIDTH; count++) {
        run *longest = parts;
        for (int i = 1; i < count; i++) {
            longest = parts[i].count > longest->count ? &parts[i] : longest;
        }
        if (longest->count <= unit) {
            break;
        }
        bvh_item *items = &job->items[longest->first];
        uint32_t lower = longest->count / 2;
        if (longest->count <= 2 * unit) {
            // Makes one full leaf, or one full node of them.
            sort_short_run(items, longest->count);
            lower = unit;
        } else if (level < BVH_FITTED_LEVELS) {
            lower = split(items, longest->count);
        }
        parts[count] = (run){longest->first + lower, longest->count - lower};
        longest->count = lower;
    }
    return count;
}

// Rounds outwards, as a walk will compute the sides.
static void mark_sides(bvh_node *node, int axis, aabb whole, const aabb *boxes, int count)
{
    const float origin = v3_get(whole.low, axis);
    const float scale =
        max_float((v3_get(whole.high, axis) - origin) / (GREATEST_MARK - 1), 1e-12F);
    node->origin[axis] = origin;
    node->scale[axis] = scale;
    for (int i = 0; i < count; i++) {
        const float low = v3_get(boxes[i].low, axis);
        const float high = v3_get(boxes[i].high, axis);
        int below = (int)((low - origin) / scale);
        int above = (int)((high - origin) / scale);
        while (origin + (float)below * scale > low) {
            below--;
        }
        while (origin + (float)above * scale < high && above < GREATEST_MARK) {
            above++;
        }
        node->marks[0][axis][i] = (uint8_t)below;
        node->marks[1][axis][i] = (uint8_t)above;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): its depth is bounded; see BVH_STACK_SIZE.
static bool build_node(const builder *job, run whole, int level, aabb *bounds)
{
    if (!array_reserve(job->from, job->tree, (size_t)job->tree->count + 1)) {
        return false;
    }
    const uint32_t index = job->tree->count++;
    run parts[BVH_WIDTH];
    aabb boxes[BVH_WIDTH];
    bvh_node node = {0};
    const int count = divide(job, whole, level, parts);
    *bounds = no_box;
    for (int i = 0; i < count; i++) {
        if (parts[i].count > job->leaf_size) {
            node.children[i] = job->tree->count << BVH_COUNT_BITS;
            if (!build_node(job, parts[i], level + 1, &boxes[i])) {
                return false;
            }
        } else {
            node.children[i] = parts[i].first << BVH_COUNT_BITS | parts[i].count;
            boxes[i] = no_box;
            for (uint32_t j = 0; j < parts[i].count; j++) {
                boxes[i] = aabb_union(boxes[i], job->items[parts[i].first + j].box);
            }
        }
        *bounds = aabb_union(*bounds, boxes[i]);
    }
    for (int axis = 0; axis < 3; axis++) {
        mark_sides(&node, axis, *bounds, boxes, count);
    }
    job->tree->items[index] = node;
    return true;
}

bool bvh_build(bvh *tree, memory *from, bvh_item *items, uint32_t count, uint32_t leaf_size)
{
    bvh roomy = {0};
    const builder job = {&roomy, from, items, leaf_size};
    aabb bounds;
    if (array_reserve(from, &roomy, count / leaf_size * 2 / 3) &&
        build_node(&job, (run){0, count}, 0, &bounds) && array_reserve(from, tree, roomy.count)) {
        tree->count = roomy.count;
        memcpy(tree->items, roomy.items, roomy.count * sizeof *roomy.items);
    }
    array_release(from, &roomy);
    return tree->count > 0;
}
