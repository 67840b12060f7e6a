// A random scene as it is being written: its choices, its JSON so far, and what it has made.
// Values are chosen in metres, and scaled to the scene's units as they are written.
#ifndef ORRERY_TESTS_FUZZ_SCENES_DRAFT_H
#define ORRERY_TESTS_FUZZ_SCENES_DRAFT_H

#include <orrery/orrery.h>

#include "fuzz/fuzz.h"

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof *(array)))

/// Keeps a value that is at a limit within it, once it has been rounded for writing.
#define INSIDE 0.9999
#define LEAST_SIZE_M (1e-4 / INSIDE)
#define GREATEST_SIZE_M (1e5 * INSIDE)
#define GREATEST_SPIN (1500 * INSIDE)
#define HALF_TURN 3.14159

enum {
    MOST_DRAFTED = 64
};

typedef struct drafted_body {
    orr_motion motion;
    orr_vec3 position;
    /// No more than the body has, so that a push can be kept within the speed limits.
    double least_mass, least_moment;
    uint32_t shape_count;
    bool has_given_mass, is_character, is_gone;
} drafted_body;

/// A joint or a force. It goes when either of its bodies does; the world is -1.
typedef struct drafted_tie {
    int a, b;
    uint32_t kind;
    bool is_gone;
} drafted_tie;

typedef struct draft {
    /// Each choice comes from `seed`, and is shifted by the next of `bytes` while there are any.
    uint64_t seed;
    const uint8_t *bytes;
    size_t bytes_left;
    /// One value in this many is an extreme; none if it is 0.
    uint32_t extreme_odds;

    FILE *out;
    orr_system_kind system;
    double units, max_speed;
    /// The bounds reach `extent` each way. Most things are within a few `scale` of `middle`.
    double extent, scale;
    orr_vec3 middle;
    drafted_body bodies[MOST_DRAFTED];
    drafted_tie joints[MOST_DRAFTED], forces[MOST_DRAFTED];
    int body_count, joint_count, force_count;
} draft;

// Choosing

uint32_t below(draft *self, uint32_t limit);
bool one_in(draft *self, uint32_t odds);
double between(draft *self, double low, double high);
bool goes_to_extremes(draft *self);
double either_sign(draft *self, double value);

/// Mostly from `low` to `high`, evenly in its logarithm; at the extremes, from `least` to `most`.
double amount(draft *self, double low, double high, double least, double most);

double some_size(draft *self);
double some_speed(draft *self);
double some_spin(draft *self);
double some_mass(draft *self);

/// In the plane, for a planar system.
orr_vec3 some_vector(draft *self, double length);

/// Within the bounds, and at times just where a body is.
orr_vec3 some_place(draft *self);

/// One that is still there, is not `other`, and has that motion unless that is -1; or else -1.
int some_body(draft *self, int motion, int other);

/// One that is still there, or -1.
int some_tie(draft *self, const drafted_tie *ties, int count);

// Writing. Each field ends in a comma, which the reader allows.

__attribute__((format(printf, 2, 3))) void put(draft *self, const char *format, ...);
void open_object(draft *self, const char *field);
void close_object(draft *self);
void put_number(draft *self, const char *field, double value);
void put_length(draft *self, const char *field, double metres);
void put_vector(draft *self, const char *field, orr_vec3 metres);
void put_body_name(draft *self, const char *field, int body);

// These choose what they write.

void put_one_of(draft *self, const char *field, const char *const *words, uint32_t count);
void put_flag_at_times(draft *self, const char *field, uint32_t odds);
void put_axial(draft *self, const char *field, double length);
void put_rotation(draft *self, const char *field);

// The parts of a scene. Each writes the fields of one object, without its braces.

typedef void part_writer(draft *self);

void put_material_name(draft *self, const char *field);
void put_surface(draft *self);
void put_filter(draft *self);
void put_locks(draft *self);

/// Returns a length that a ball within the shape has as its radius, roughly.
double put_geometry(draft *self, orr_motion motion);

part_writer put_ground, put_body, put_joint, put_rope, put_net, put_force, put_material,
    put_impacts;

/// What `set_joint` may change, in a joint of that kind.
void put_joint_change(draft *self, uint32_t kind);

/// Writes a whole entry of the timeline, or nothing if the draft has no body that the command
/// needs.
void put_command(draft *self, uint32_t tick);

#endif
