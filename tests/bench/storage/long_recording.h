// Makes the long recordings that the benchmark of storage reads.
#ifndef ORRERY_TESTS_BENCH_LONG_RECORDING_H
#define ORRERY_TESTS_BENCH_LONG_RECORDING_H

#include "store/store.h"

/// Records that many seconds of a scene, all of whose bodies but the first are pushed at random. It
/// fails unless they all stay awake.
bool record_quickly(const char *scene_path, const char *data_path, uint64_t seconds, tape_id *id,
                    wire_error *error);

#endif
