// Logging a failed solve. No scene can be relied on to make one, so the linker swaps in its text.
#include "unit/server/rig.h"

static const char *diagnosis = "";

const char *given_diagnosis(const world *self) __asm__("__wrap_world_diagnosis");

const char *given_diagnosis(const world *self)
{
    (void)self;
    return diagnosis;
}

static void only_a_rooms_first_failed_solve_is_logged_and_line_by_line(void **state)
{
    rig *self = *state;
    rig_open_room(self, "rink", DRIFTING_BALL);
    rig_run_for(self, 100 * NS_PER_MS);
    assert_false(rig_logged(self, "failed solve"));

    diagnosis = "row 2 has no solution\n  1 0 | 3\n";
    rig_run_for(self, 100 * NS_PER_MS);
    assert_true(rig_logged(self, "warning room \"rink\": failed solve before tick"));
    assert_true(rig_logged(self, ": row 2 has no solution\n"));
    assert_true(rig_logged(self, ":   1 0 | 3\n"));

    diagnosis = "another";
    rig_run_for(self, 100 * NS_PER_MS);
    assert_false(rig_logged(self, "another"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(only_a_rooms_first_failed_solve_is_logged_and_line_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
