// Asks the kernel to let a thread in promptly when it wakes.
#ifndef ORRERY_WORKERS_TIME_SLICE_H
#define ORRERY_WORKERS_TIME_SLICE_H

/// Since Linux 6.12, a thread with a short slice goes ahead of one with the usual 3 ms or so, and
/// gets no more time in all. It is for the calling thread, and does nothing elsewhere.
void time_slice_shorten(void);

#endif
