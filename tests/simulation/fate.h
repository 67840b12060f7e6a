// All that a seed decides: the dice, which faults are on, and the clock.
#ifndef ORRERY_TESTS_SIMULATION_FATE_H
#define ORRERY_TESTS_SIMULATION_FATE_H

#include <stdbool.h>
#include <stdint.h>

#include "room/tick_clock.h"

/// A seed turns on about half of them, since one fault may hide what another would find.
typedef enum fault {
    FAULT_SPLITS,
    FAULT_LAG,
    FAULT_STALLS,
    FAULT_DISCONNECTS,
    FAULT_FLOODS,
    FAULT_CLOSINGS,
    FAULT_FAILING_RULES,
    FAULT_SLOW_TURNS,
    FAULT_SLOW_CHORES,
    FAULT_SLOW_DISK,
    FAULT_FAILED_COMMITS,
    FAULT_UNCONFIRMED_COMMITS,
    FAULT_OVERDUE_DISK,
    FAULT_CRASHES,
    FAULT_RESTARTS,
    FAULT_COUNT,
} fault;

void fate_start(uint64_t seed);

/// Turns every fault off.
void fate_calm(void);

bool is_calm(void);

// Dice. Roll at most once in an expression, since compilers order its parts differently.

uint32_t below(uint32_t limit);
bool one_in(uint32_t chances);
double between(double low, double high);

#define ONE_OF(type, ...)                                                                          \
    ((type[]){__VA_ARGS__}[below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))])

/// Never if the fault is off, and otherwise once in `chances` or up to four times as often.
bool strikes(fault kind, uint32_t chances);

// The clock

uint64_t now_ns(void);
uint64_t wall_time_ms(void);

/// A time from now to that much later.
uint64_t within_ms(uint32_t most_ms);

/// If it is not, `fate_wait` will go no further than that time.
bool is_due(uint64_t time_ns);

/// Goes on to the earliest time that was not due when it was asked about.
void fate_wait(void);

/// For work that takes time.
void fate_pass_to(uint64_t time_ns);

#endif
