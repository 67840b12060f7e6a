// Experiments on events and on the options of bodies, which run on all three kinds of system.
#include "physics/event_lab.h"

#include "physics/planar_lab.h"

enum {
    MOST_TESTS = 32
};

int run_on_kinds(const struct CMUnitTest *tests, size_t count)
{
    static orr_system_kind kinds[] = {ORR_SYSTEM_RIGID, ORR_SYSTEM_PLANAR, ORR_SYSTEM_PARTICLES};
    static const char *const names[] = {"rigid", "planar", "particles"};
    int failed = count > MOST_TESTS;
    for (size_t k = 0; k < 3 && count <= MOST_TESTS; k++) {
        struct CMUnitTest own[MOST_TESTS];
        for (size_t i = 0; i < count; i++) {
            own[i] = tests[i];
            own[i].initial_state = &kinds[k];
        }
        print_message("%s\n", names[k]);
        failed += _cmocka_run_group_tests(names[k], own, count, NULL, NULL);
    }
    return failed;
}

orr_system_kind kind_of(void **kind)
{
    return *(const orr_system_kind *)*kind;
}

lab lab_of(void **kind, double gravity)
{
    orr_system_def def = orr_default_system(kind_of(kind), 1);
    def.gravity = VEC(0, -gravity, 0);
    return lab_from(def);
}

orr_shape_def round_shape(void **kind, double radius)
{
    return kind_of(kind) == ORR_SYSTEM_PLANAR ? circle(radius) : sphere(radius);
}

orr_shape_def as_sensor(orr_shape_def shape)
{
    shape.sensor = true;
    return shape;
}

orr_body_def reporting(orr_body_def def)
{
    def.contact_events = true;
    return def;
}

orr_body_def kinematic_at(orr_vec3 position)
{
    orr_body_def def = dynamic_at(position);
    def.motion = ORR_MOTION_KINEMATIC;
    return def;
}

event_log run_logging(lab *place, int ticks)
{
    event_log log = {0};
    for (int tick = 1; tick <= ticks && !orr_system_is_idle(place->system); tick++) {
        run(place, 1);
        size_t count = 0;
        const orr_event *events = orr_system_events(place->system, &count);
        for (size_t i = 0; i < count; i++) {
            log.counts[events[i].kind]++;
            log.latest[events[i].kind] = events[i];
            log.ticks[events[i].kind] = tick;
        }
    }
    return log;
}

void assert_counts(event_log log, orr_event_kind beginning, int began, int ended, const char *file,
                   int line)
{
    check_near(log.counts[beginning], began, 0, "the count of beginnings", file, line);
    check_near(log.counts[beginning + 1], ended, 0, "the count of ends", file, line);
}
