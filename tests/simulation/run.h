// One seed's run: some seconds of faults, a calm in which all must settle, and a last restart.
#ifndef ORRERY_TESTS_SIMULATION_RUN_H
#define ORRERY_TESTS_SIMULATION_RUN_H

#include "simulation/trace.h"

/// Returns the digest of its trace. If a check fails, it says so and ends the process.
uint64_t run_seed(uint64_t seed, findings *found, bool prints_trace);

#endif
