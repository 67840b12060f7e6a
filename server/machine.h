// The real clocks, random numbers and heap, in the forms that the hub's host hands over.
#ifndef ORRERY_MACHINE_H
#define ORRERY_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// None reads its `user`.
uint64_t machine_now_ns(void *user);
uint64_t machine_thread_time_ns(void);
int64_t machine_wall_time_s(void *user);
uint64_t machine_wall_time_ms(void *user);
bool machine_fill_random(void *user, void *bytes, size_t size);
bool machine_draw_seed(uint64_t *seed);

/// Gives freed memory back to the system, now and from now on.
void machine_return_spare_memory(void);

#endif
