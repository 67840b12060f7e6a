// Finding the shapes that may have entered a sensor. Only what has moved or changed is looked at.
#ifndef ORRERY_CORE_SENSORS_H
#define ORRERY_CORE_SENSORS_H

#include "core/events.h"

typedef struct listed_sensor {
    shape_name name;
    orr_filter filter;
    uint32_t leaf; ///< Holds all that it passed through in the last step.
    bool was_moving;
} listed_sensor;

typedef struct step_start {
    uint32_t body;
    orr_vec3 centre;
} step_start;

/// All of it follows from the rest of the system, so none is saved.
typedef struct sensor_set {
    uint32_t body_count; ///< Of those that have a sensor.
    bool is_stale;
    ARRAY(listed_sensor) list;
    tree boxes;               ///< Its items are places in the list, from 1.
    ARRAY(step_start) starts; ///< Of the bodies that were awake as the step began, in order.
} sensor_set;

/// Call it when a body has been given shapes or a filter, or has lost its shapes.
void count_sensors_of(orr_system *system, uint32_t body);

// These return false if memory ran out.

/// As a step begins.
bool note_starts(orr_system *system);

/// Once bodies have moved: adds a note for each shape that came near a sensor which it was not in.
bool note_shapes_near_sensors(orr_system *system, scratch *arena);

void sensors_release(orr_system *system);

#endif
