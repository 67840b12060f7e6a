// A k-d tree in an array, whose boxes only grow as balls move. It is sorted afresh once searches
// have wasted about as much time as that takes, so no pattern of motion makes it slow for long.
#include "world/ball_tree.h"

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "world/rank.h"

enum {
    BALLS_PER_LEAF = 16,
    /// Sorting costs about as much as this many tests for each ball.
    MISSES_PER_SORTING = 64,
    MOST_LEVELS = 32,
};

typedef struct tree_ball {
    /// NaN once it is removed, which fails every comparison.
    float centre[3];
    float radius;
    uint32_t key;
} tree_ball;

typedef struct tree_box {
    float low[3], high[3];
} tree_box;

/// A float can hold the square of a few times this.
static const double largest_size = 1e18;

static const tree_box empty_box = {{INFINITY, INFINITY, INFINITY},
                                   {-INFINITY, -INFINITY, -INFINITY}};

static uint32_t leaf_count(const ball_tree *self)
{
    return self->capacity / BALLS_PER_LEAF;
}

// Larger by more than all that floats can lose. One that they cannot hold is everywhere.
static tree_ball narrow(orr_vec3 centre, double radius, uint32_t key)
{
    const double size = fabs(centre.x) + fabs(centre.y) + fabs(centre.z) + radius;
    if (!(size < largest_size))
        return (tree_ball){{0, 0, 0}, INFINITY, key};
    return (tree_ball){{(float)centre.x, (float)centre.y, (float)centre.z},
                       (float)(radius + 8 * (double)FLT_EPSILON * size),
                       key};
}

// Returns whether it had to grow.
static bool enclose(tree_box *box, const float centre[3], float radius)
{
    bool grew = false;
    for (size_t axis = 0; axis < 3; axis++) {
        const float low = centre[axis] - radius;
        const float high = centre[axis] + radius;
        grew |= (low < box->low[axis]) | (high > box->high[axis]);
        box->low[axis] = low < box->low[axis] ? low : box->low[axis];
        box->high[axis] = high > box->high[axis] ? high : box->high[axis];
    }
    return grew;
}

static void enclose_upwards(ball_tree *self, uint32_t index)
{
    const tree_ball *ball = &self->balls[index];
    uint32_t node = leaf_count(self) + index / BALLS_PER_LEAF;
    while (node > 0 && enclose(&self->nodes[node], ball->centre, ball->radius))
        node /= 2;
}

// Sorting

static size_t widest_axis(const tree_ball *balls, size_t count)
{
    tree_box box = empty_box;
    for (size_t i = 0; i < count; i++)
        enclose(&box, balls[i].centre, 0);
    size_t widest = 0;
    for (size_t axis = 1; axis < 3; axis++)
        if (box.high[axis] - box.low[axis] > box.high[widest] - box.low[widest])
            widest = axis;
    return widest;
}

static void split(tree_ball *balls, size_t count, size_t half)
{
    const size_t axis = widest_axis(balls, count);
    rank_lowest_first(balls, count, sizeof *balls,
                      offsetof(tree_ball, centre) + axis * sizeof(float), half);
}

static void sort(ball_tree *self)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->count; i++)
        if (!isnan(self->balls[i].centre[0]))
            self->balls[count++] = self->balls[i];
    for (uint32_t half = self->capacity / 2; half >= BALLS_PER_LEAF; half /= 2)
        for (uint32_t first = 0; first + half < count; first += 2 * half)
            split(self->balls + first, count - first < 2 * half ? count - first : 2 * half, half);
    for (uint32_t node = 0; node < 2 * leaf_count(self); node++)
        self->nodes[node] = empty_box;
    for (uint32_t i = 0; i < count; i++) {
        self->places[self->balls[i].key] = i + 1;
        enclose_upwards(self, i);
    }
    self->count = count;
    self->misses = 0;
    self->changed = false;
}

// Changes

static size_t block_size(size_t capacity)
{
    return capacity * (sizeof(tree_ball) + sizeof(uint32_t)) +
           2 * capacity / BALLS_PER_LEAF * sizeof(tree_box);
}

void ball_tree_release(ball_tree *self)
{
    world_release(self->memory, self->balls, block_size(self->capacity));
    *self = (ball_tree){.memory = self->memory};
}

bool ball_tree_grow(ball_tree *self, uint32_t capacity)
{
    wire_error unused;
    ball_tree grown = {.memory = self->memory, .count = self->count, .capacity = capacity};
    grown.balls = world_allocate(self->memory, block_size(capacity), &unused);
    if (!grown.balls)
        return false;
    grown.places = (uint32_t *)(grown.balls + capacity);
    grown.nodes = (tree_box *)(grown.places + capacity);
    if (self->count > 0)
        memcpy(grown.balls, self->balls, self->count * sizeof *self->balls);
    ball_tree_release(self);
    *self = grown;
    sort(self);
    return true;
}

void ball_tree_put(ball_tree *self, uint32_t key, orr_vec3 centre, double radius)
{
    if (!self->places[key]) {
        if (self->count == self->capacity)
            sort(self);
        self->places[key] = ++self->count;
    }
    const uint32_t index = self->places[key] - 1;
    self->balls[index] = narrow(centre, radius, key);
    enclose_upwards(self, index);
    self->changed = true;
}

void ball_tree_remove(ball_tree *self, uint32_t key)
{
    if (!self->places[key])
        return;
    self->balls[self->places[key] - 1] = (tree_ball){{NAN, NAN, NAN}, 0, 0};
    self->places[key] = 0;
    self->changed = true;
}

// Searching

static bool meets_box(const tree_ball *probe, const tree_box *box)
{
    bool meets = true;
    for (size_t axis = 0; axis < 3; axis++)
        meets &= (probe->centre[axis] + probe->radius >= box->low[axis]) &
                 (probe->centre[axis] - probe->radius <= box->high[axis]);
    return meets;
}

static size_t search_leaf(ball_tree *self, uint32_t leaf, tree_ball probe, uint32_t *keys)
{
    const uint32_t first = leaf * BALLS_PER_LEAF;
    const uint32_t end =
        first + BALLS_PER_LEAF < self->count ? first + BALLS_PER_LEAF : self->count;
    size_t found = 0;
    for (uint32_t i = first; i < end; i++) {
        const tree_ball *ball = &self->balls[i];
        const float x = ball->centre[0] - probe.centre[0];
        const float y = ball->centre[1] - probe.centre[1];
        const float z = ball->centre[2] - probe.centre[2];
        const float reach = ball->radius + probe.radius;
        keys[found] = ball->key;
        found += x * x + y * y + z * z <= reach * reach;
    }
    if (self->changed)
        self->misses += BALLS_PER_LEAF - found;
    return found;
}

size_t ball_tree_find(ball_tree *self, orr_vec3 point, double distance, uint32_t *keys)
{
    if (self->misses > (uint64_t)MISSES_PER_SORTING * self->count)
        sort(self);
    const tree_ball probe = narrow(point, distance, 0);
    const uint32_t leaves = leaf_count(self);
    uint32_t stack[MOST_LEVELS] = {1};
    size_t found = 0;
    for (size_t depth = self->count > 0; depth > 0;) {
        const uint32_t node = stack[--depth];
        if (!meets_box(&probe, &self->nodes[node]))
            continue;
        if (node >= leaves) {
            found += search_leaf(self, node - leaves, probe, keys + found);
        } else {
            stack[depth++] = 2 * node + 1;
            stack[depth++] = 2 * node;
        }
    }
    return found;
}
