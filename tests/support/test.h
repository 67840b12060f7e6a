// cmocka with the headers that it needs first, a tolerance check and a seeded generator.
#ifndef ORRERY_TESTS_SUPPORT_TEST_H
#define ORRERY_TESTS_SUPPORT_TEST_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/random.h"

/// For what must not depend on how fast the machine is.
static inline uint64_t stopped_clock_ns(void)
{
    return 0;
}

/// Fails for NaN too.
#define assert_near(actual, expected, tolerance)                                                   \
    check_near((actual), (expected), (tolerance), #actual, __FILE__, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *text,
                              const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%s is %.9g, expected %.9g +- %.3g\n", text, actual, expected, tolerance);
        _fail(file, line);
    }
}

#endif
