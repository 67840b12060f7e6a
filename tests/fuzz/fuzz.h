// What each fuzzer is: one function, called by libFuzzer or by replay.c.
#ifndef ORRERY_TESTS_FUZZ_FUZZ_H
#define ORRERY_TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/// It aborts, which is what libFuzzer takes for a finding.
#define require(fact) ((fact) ? (void)0 : (fprintf(stderr, "false: %s\n", #fact), abort()))

#endif
