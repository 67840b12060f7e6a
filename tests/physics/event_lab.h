// Experiments on events and on the options of bodies, which run on all three kinds of system.
#ifndef ORRERY_TESTS_PHYSICS_EVENT_LAB_H
#define ORRERY_TESTS_PHYSICS_EVENT_LAB_H

#include "physics/lab.h"

/// Runs the tests once for each kind of system, which is then their state.
#define run_on_every_kind(tests) run_on_kinds((tests), sizeof(tests) / sizeof *(tests))
int run_on_kinds(const struct CMUnitTest *tests, size_t count);

orr_system_kind kind_of(void **kind);
lab lab_of(void **kind, double gravity);

/// A sphere, or in a planar system a circle.
orr_shape_def round_shape(void **kind, double radius);
orr_shape_def as_sensor(orr_shape_def shape);
orr_body_def reporting(orr_body_def def);
orr_body_def kinematic_at(orr_vec3 position);

typedef struct event_log {
    /// By kind of event: how many there were, the latest, and its tick, from 1.
    int counts[ORR_EVENT_JOINT_BROKE + 1];
    orr_event latest[ORR_EVENT_JOINT_BROKE + 1];
    int ticks[ORR_EVENT_JOINT_BROKE + 1];
} event_log;

/// Steps as a server does: not while the system is idle.
event_log run_logging(lab *place, int ticks);

#define assert_sensed(log, entered, left)                                                          \
    assert_counts((log), ORR_EVENT_SENSOR_ENTERED, (entered), (left), __FILE__, __LINE__)
#define assert_touched(log, began, ended)                                                          \
    assert_counts((log), ORR_EVENT_CONTACT_BEGAN, (began), (ended), __FILE__, __LINE__)
void assert_counts(event_log log, orr_event_kind beginning, int began, int ended, const char *file,
                   int line);

#endif
