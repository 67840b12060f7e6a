// Hears signals on the loop.
#include "signals.h"

void signals_start(signal_set *set, uv_loop_t *loop, const int *numbers, uv_signal_cb on_signal,
                   void *owner)
{
    for (; *numbers && set->count < MAX_SIGNALS; numbers++) {
        uv_signal_t *handle = &set->handles[set->count];
        if (uv_signal_init(loop, handle) < 0)
            return;
        set->count++;
        handle->data = owner;
        uv_signal_start(handle, on_signal, *numbers);
    }
}

void signals_close(signal_set *set)
{
    while (set->count > 0)
        uv_close((uv_handle_t *)&set->handles[--set->count], NULL);
}
