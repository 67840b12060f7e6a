// Hears signals on the loop.
#ifndef ORRERY_CLI_SIGNALS_H
#define ORRERY_CLI_SIGNALS_H

#include <uv.h>

#define MAX_SIGNALS 6

typedef struct signal_set {
    uv_signal_t handles[MAX_SIGNALS];
    int count;
} signal_set;

/// `numbers` ends with 0. The handle that `on_signal` gets has `owner` as its data.
void signals_start(signal_set *set, uv_loop_t *loop, const int *numbers, uv_signal_cb on_signal,
                   void *owner);

/// The signals get their usual effect back.
void signals_close(signal_set *set);

#endif
