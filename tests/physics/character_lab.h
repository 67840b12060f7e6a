// A course for one character. Tests speak in metres and seconds, whatever it is built in.
#ifndef ORRERY_TESTS_PHYSICS_CHARACTER_LAB_H
#define ORRERY_TESTS_PHYSICS_CHARACTER_LAB_H

#include "physics/lab.h"

#define WALKER_RADIUS 0.3
#define WALKER_HEIGHT 1.8
#define WALKER_MASS 80.0

typedef struct course_style {
    double rate_hz, units_per_metre;
    bool of_meshes; ///< Blocks that are not dynamic are triangles.
} course_style;

typedef struct course {
    lab lab;
    course_style style;
    orr_body_id walker;
    double dt_s;
} course;

/// Runs `trial` on a new, empty course of each style.
void on_each_course(void (*trial)(course *place));

/// A cmocka test that does so.
#define COURSE_TEST(name)                                                                          \
    static void name##_on(course *place);                                                          \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        on_each_course(name##_on);                                                                 \
    }                                                                                              \
    static void name##_on(course *place)

/// Starts again with an empty system.
void clear_course(course *place);

/// `def` is in metres.
orr_body_id add_block(course *place, orr_body_def def, orr_vec3 half_extents);
orr_body_id add_span(course *place, orr_vec3 low, orr_vec3 high);
orr_body_id add_floor(course *place);
orr_body_id add_crate(course *place, orr_vec3 centre, orr_vec3 half_extents, double mass);
orr_body_id add_platform(course *place, orr_vec3 centre, orr_vec3 half_extents);

/// A long slab whose top passes through the origin, and rises along x.
orr_body_id add_ramp(course *place, double angle);

/// It becomes the course's walker. The lengths in `def` are in the course's units.
orr_body_id add_walker_as(course *place, orr_vec3 feet, orr_character_def def);
orr_body_id add_walker(course *place, orr_vec3 feet);

void steer(course *place, orr_vec3 velocity);
void jump(course *place);
void set_moving(course *place, orr_body_id body, orr_vec3 velocity, orr_vec3 spin);
void tick(course *place);
void pass(course *place, double time_s);

/// The same. Returns the greatest height of the walker's feet.
double highest_within(course *place, double time_s);

/// The same, and fails if the walker ends a tick in the air.
void pass_on_foot(course *place, double time_s);

orr_vec3 place_of(const course *place, orr_body_id body);
orr_vec3 speed_of(const course *place, orr_body_id body);
orr_vec3 feet_of(const course *place);
orr_body_id ground_of(const course *place);

#endif
