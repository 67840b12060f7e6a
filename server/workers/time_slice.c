// Sets a thread's slice by a system call for which glibc has no function.
#include "workers/time_slice.h"

#ifdef __linux__
#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

/// Longer than most bursts of turns or writes, so that it causes few more switches.
#define SLICE_NS 500000

void time_slice_shorten(void)
{
    // Reading first keeps whatever policy and niceness the operator has chosen.
    struct sched_attr wanted = {0};
    if (syscall(SYS_sched_getattr, 0, &wanted, sizeof wanted, 0) != 0 ||
        wanted.sched_policy != SCHED_NORMAL)
        return;
    wanted.sched_runtime = SLICE_NS;
    syscall(SYS_sched_setattr, 0, &wanted, 0);
}
#else
void time_slice_shorten(void)
{
}
#endif
