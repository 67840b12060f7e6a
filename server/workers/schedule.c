// The scheduling policy, on two binary heaps: waiting jobs by due time, and ready jobs by rank.
#include "workers/schedule.h"

#include <stdlib.h>

/// Each turn takes this fraction off the peak, so that a long step is remembered across the short
/// turns that commands cause between steps.
#define PEAK_DECAY 32
/// A turn is of another order of length than those that are this many times as long.
#define LENGTH_RATIO 4

typedef struct job_entry {
    uint64_t time_ns;
    /// Breaks ties: first come, first served.
    uint64_t arrival;
    job *job;
} job_entry;

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static bool precedes(const job_entry *a, const job_entry *b)
{
    return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->arrival < b->arrival;
}

static void put(job_heap *heap, size_t index, job_entry entry)
{
    heap->entries[index] = entry;
    entry.job->heap_index = index;
}

/// Fills the hole at `index`, moving `entry` up or down to where it belongs.
static void sift(job_heap *heap, size_t index, job_entry entry)
{
    while (index > 0 && precedes(&entry, &heap->entries[(index - 1) / 2])) {
        put(heap, index, heap->entries[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < heap->count; child = 2 * index + 1) {
        if (child + 1 < heap->count && precedes(&heap->entries[child + 1], &heap->entries[child]))
            child++;
        if (!precedes(&heap->entries[child], &entry))
            break;
        put(heap, index, heap->entries[child]);
        index = child;
    }
    put(heap, index, entry);
}

static void push(schedule *self, job_heap *heap, job *pushed, uint64_t time_ns)
{
    sift(heap, heap->count++, (job_entry){time_ns, self->arrivals++, pushed});
}

static job *pull(job_heap *heap, size_t index)
{
    job *pulled = heap->entries[index].job;
    if (index < --heap->count)
        sift(heap, index, heap->entries[heap->count]);
    return pulled;
}

static void wait_until(schedule *self, job *waiter, uint64_t due_ns)
{
    waiter->state = JOB_WAITING;
    waiter->due_ns = due_ns;
    push(self, &self->waiting, waiter, due_ns);
}

static bool reserve(job_heap *heap, size_t capacity)
{
    job_entry *entries = realloc(heap->entries, capacity * sizeof *entries);
    if (entries)
        heap->entries = entries;
    return entries != NULL;
}

void schedule_release(schedule *self)
{
    free(self->waiting.entries);
    free(self->ready.entries);
    *self = (schedule){0};
}

bool schedule_add(schedule *self, job *added, uint64_t now_ns)
{
    if (self->job_count == self->capacity) {
        const size_t capacity = 2 * self->capacity + 16;
        if (!reserve(&self->waiting, capacity) || !reserve(&self->ready, capacity))
            return false;
        self->capacity = capacity;
    }
    self->job_count++;
    wait_until(self, added, now_ns);
    return true;
}

void schedule_wake(schedule *self, job *woken, uint64_t now_ns)
{
    if (woken->state == JOB_RUNNING)
        woken->woken = true;
    else if (woken->state == JOB_WAITING && woken->due_ns > now_ns)
        wait_until(self, pull(&self->waiting, woken->heap_index), now_ns);
}

/// The first such job at or below `index`, or SIZE_MAX. It looks only below the longer ones.
static size_t find_within(const job_heap *heap, size_t index, uint64_t longest_ns)
{
    if (index >= heap->count)
        return SIZE_MAX;
    if (heap->entries[index].job->peak_turn_ns <= longest_ns)
        return index;
    const size_t left = find_within(heap, 2 * index + 1, longest_ns);
    const size_t right = find_within(heap, 2 * index + 2, longest_ns);
    if (left == SIZE_MAX || right == SIZE_MAX)
        return left == SIZE_MAX ? right : left;
    return precedes(&heap->entries[left], &heap->entries[right]) ? left : right;
}

job *schedule_take_within(schedule *self, uint64_t now_ns, uint64_t longest_ns)
{
    while (self->waiting.count > 0 && self->waiting.entries[0].time_ns <= now_ns) {
        job *due = pull(&self->waiting, 0);
        due->state = JOB_READY;
        push(self, &self->ready, due, later(due->due_ns, due->yield_until_ns));
    }
    const size_t first = find_within(&self->ready, 0, longest_ns);
    if (first == SIZE_MAX)
        return NULL;
    job *taken = pull(&self->ready, first);
    taken->state = JOB_RUNNING;
    taken->woken = false;
    taken->started_ns = now_ns;
    return taken;
}

job *schedule_take(schedule *self, uint64_t now_ns)
{
    return schedule_take_within(self, now_ns, UINT64_MAX);
}

static int compare_lengths(const void *a, const void *b)
{
    const uint64_t a_ns = *(const uint64_t *)a;
    const uint64_t b_ns = *(const uint64_t *)b;
    return (a_ns > b_ns) - (a_ns < b_ns);
}

uint64_t schedule_longest_extra_turn_ns(uint64_t *lengths_ns, size_t count, uint32_t workers)
{
    if (count < workers || workers == 0)
        return 0;
    qsort(lengths_ns, count, sizeof *lengths_ns, compare_lengths);
    const uint64_t last_ns = lengths_ns[workers - 1];
    return last_ns > LONG_TURN_NS ? last_ns / LENGTH_RATIO : 0;
}

void schedule_finish(schedule *self, job *finished, uint64_t due_ns, uint64_t now_ns)
{
    if (due_ns == JOB_DONE) {
        finished->state = JOB_UNSCHEDULED;
        self->job_count--;
        return;
    }
    const uint64_t turn_ns = now_ns - finished->started_ns;
    finished->yield_until_ns = now_ns + turn_ns;
    finished->peak_turn_ns =
        later(turn_ns, finished->peak_turn_ns - finished->peak_turn_ns / PEAK_DECAY);
    wait_until(self, finished, finished->woken && due_ns > now_ns ? now_ns : due_ns);
}

uint64_t schedule_next_due_ns(const schedule *self)
{
    return self->ready.count > 0 ? 0 : schedule_next_to_come_ns(self);
}

uint64_t schedule_next_to_come_ns(const schedule *self)
{
    return self->waiting.count > 0 ? self->waiting.entries[0].time_ns : JOB_WHEN_WOKEN;
}
