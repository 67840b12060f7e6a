// Holds `compact` to its promise on the benchmark's pile. Bytes, unlike times, never vary.
#include "bench/scenes.h"
#include "bench/stream_meter.h"
#include "support/test.h"

static void a_moved_body_takes_at_most_3_bytes_at_30_hz_and_2_at_60(void **state)
{
    (void)state;
    stream_meter meters[] = {{.rate = 30}, {.rate = 60}};
    meter_scene(meters, 2, bench_pile(20), 4);
    assert_true(meters[0].totals.snapshots == 120 && meters[1].totals.snapshots == 240);
    assert_true(meters[0].totals.compact_bytes <= 3.0 * meters[0].totals.moved_bodies);
    assert_true(meters[1].totals.compact_bytes <= 2.0 * meters[1].totals.moved_bodies);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moved_body_takes_at_most_3_bytes_at_30_hz_and_2_at_60),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
