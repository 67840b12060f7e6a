// Ordering an island's rows so that their matrix has a narrow band, after Cuthill and McKee.
#include <string.h>

#include "planar/pivot_work.h"

static void list_sides(pivot_work *work)
{
    uint32_t *first = work->first_side;
    memset(first, 0, (work->body_count + 2) * sizeof *first);
    for (uint32_t side = 0; side < 2 * work->n; side++) {
        first[work->rows[side / 2].body[side % 2]]++;
    }
    for (uint32_t body = 0; body <= work->body_count; body++) {
        first[body + 1] += first[body];
    }
    for (uint32_t side = 2 * work->n; side-- > 0;) {
        work->sides[--first[work->rows[side / 2].body[side % 2]]] = side;
    }
}

// Breadth first, from `root` and then from each body not yet reached. Leaves the bodies in the
// queue, and marks each with its place there, from 1.
static void walk_bodies(pivot_work *work, uint32_t root)
{
    uint32_t *marks = work->marks;
    memset(marks, 0, work->body_count * sizeof *marks);
    marks[work->body_count] = UINT32_MAX;
    uint32_t count = 0;
    for (uint32_t done = 0; done < work->body_count; done++) {
        if (done == count) {
            while (marks[root]) {
                root = (root + 1) % work->body_count;
            }
            work->queue[count++] = root;
            marks[root] = count;
        }
        const uint32_t body = work->queue[done];
        for (uint32_t k = work->first_side[body]; k < work->first_side[body + 1]; k++) {
            const uint32_t other = work->rows[work->sides[k] / 2].body[1 - work->sides[k] % 2];
            if (!marks[other]) {
                work->queue[count++] = other;
                marks[other] = count;
            }
        }
    }
}

// Lists each row with the later of its bodies, from the far end of the walk.
static uint32_t list_rows(pivot_work *work, bool joints, uint32_t count)
{
    for (uint32_t place = work->body_count; place > 0; place--) {
        const uint32_t body = work->queue[place - 1];
        for (uint32_t k = work->first_side[body]; k < work->first_side[body + 1]; k++) {
            const uint32_t side = work->sides[k];
            const scaled_row *row = &work->rows[side / 2];
            const uint32_t other = row->body[1 - side % 2];
            if ((row->kind == PIVOT_JOINT) == joints &&
                (other == work->body_count || work->marks[other] < place)) {
                work->order[count++] = side / 2;
            }
        }
    }
    return count;
}

void order_rows(pivot_work *work)
{
    list_sides(work);
    if (work->body_count > 0) {
        // The last body that one walk reaches is at an end of the island.
        walk_bodies(work, 0);
        walk_bodies(work, work->queue[work->body_count - 1]);
    }
    // Joints go first, so that one is found spare only if other joints make it so.
    uint32_t count = list_rows(work, false, list_rows(work, true, 0));
    for (uint32_t k = work->first_side[work->body_count]; k < 2 * work->n; k++) {
        const uint32_t side = work->sides[k];
        if (side % 2 && work->rows[side / 2].body[0] == work->body_count) {
            work->order[count++] = side / 2;
        }
    }
}
