// The events that are foreseen, earliest first.
#include "planar/slice.h"

static bool precedes(const event *a, const event *b)
{
    if (a->time_s != b->time_s) {
        return a->time_s < b->time_s;
    }
    return a->bodies[0] != b->bodies[0] ? a->bodies[0] < b->bodies[0] : a->bodies[1] < b->bodies[1];
}

void expect_event(slice *work, double time_s, uint32_t a, uint32_t b)
{
    if (!list_extend(work, &work->events)) {
        return;
    }
    const event added = {
        time_s, {a, b}, {work->bodies[a].flight.plans, work->bodies[b].flight.plans}};
    event *heap = work->events.items;
    uint32_t place = work->events.count - 1;
    for (; place > 0 && precedes(&added, &heap[(place - 1) / 2]); place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
    }
    heap[place] = added;
}

static void drop_earliest(slice *work)
{
    event *heap = work->events.items;
    const uint32_t count = --work->events.count;
    const event last = heap[count];
    uint32_t place = 0;
    for (uint32_t child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last)) {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = last;
}

bool take_event(slice *work, event *next)
{
    while (work->events.count > 0) {
        *next = work->events.items[0];
        drop_earliest(work);
        if (work->bodies[next->bodies[0]].flight.plans == next->plans[0] &&
            work->bodies[next->bodies[1]].flight.plans == next->plans[1]) {
            return true;
        }
    }
    return false;
}
