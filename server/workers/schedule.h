// Decides which job runs next. It is pure logic: it has no threads, and time is passed in.
//
// Of the jobs that are due, the earliest deadline goes first. One rule tempers that: a job ranks no
// earlier than the end of its last turn plus that turn's length. Without it a job that cannot keep
// up would always hold the earliest deadline, and drag every other job down to its own pace.
#ifndef ORRERY_WORKERS_SCHEDULE_H
#define ORRERY_WORKERS_SCHEDULE_H

#include <orrery/workspace.h>

/// As a due time: not until the job is woken.
#define JOB_WHEN_WOKEN UINT64_MAX
/// As a due time: never again.
#define JOB_DONE (UINT64_MAX - 1)
/// A turn of more than this may have shorter ones run beside it, on threads beyond the workers.
#define LONG_TURN_NS UINT64_C(10000000)

typedef enum job_state {
    JOB_UNSCHEDULED,
    JOB_WAITING,
    JOB_READY,
    JOB_RUNNING,
} job_state;

/// Set the two functions and leave the rest zero.
typedef struct job {
    /// Takes one turn, and returns when the next is due.
    uint64_t (*run)(struct job *self, orr_workspace *workspace);
    /// Follows a turn that returned JOB_DONE. It is the last use of the job.
    void (*retire)(struct job *self);

    /// The longest of its recent turns.
    uint64_t peak_turn_ns;
    uint64_t due_ns, yield_until_ns, started_ns;
    size_t heap_index;
    job_state state;
    bool woken;
} job;

typedef struct job_heap {
    struct job_entry *entries;
    size_t count;
} job_heap;

/// All zeros is an empty schedule.
typedef struct schedule {
    job_heap waiting, ready;
    size_t job_count, capacity;
    uint64_t arrivals;
} schedule;

void schedule_release(schedule *self);

/// Adds a job that is due at once. Returns false if memory is out; no other call allocates.
bool schedule_add(schedule *self, job *added, uint64_t now_ns);

/// Makes a job due at once, or as soon as its present turn ends. A job that is done stays so.
void schedule_wake(schedule *self, job *woken, uint64_t now_ns);

/// Returns the job to run now, or null. It is not handed out again until `schedule_finish`.
job *schedule_take(schedule *self, uint64_t now_ns);

/// The same, among the jobs whose recent turns took at most `longest_ns`.
job *schedule_take_within(schedule *self, uint64_t now_ns, uint64_t longest_ns);

/// Given the turns that are under way, the longest that may start on an extra thread, or 0 if none
/// may. One may if fewer than `workers` of them are short or of its own order of length. So rooms
/// that are alike share the workers, and none waits long for a far slower one. Sorts `lengths_ns`.
uint64_t schedule_longest_extra_turn_ns(uint64_t *lengths_ns, size_t count, uint32_t workers);

/// Ends a turn. `due_ns` is what `run` returned.
void schedule_finish(schedule *self, job *finished, uint64_t due_ns, uint64_t now_ns);

/// The first time at which `schedule_take` gives a job, or JOB_WHEN_WOKEN.
uint64_t schedule_next_due_ns(const schedule *self);

/// The same, less the jobs that were already due at the last take.
uint64_t schedule_next_to_come_ns(const schedule *self);

#endif
