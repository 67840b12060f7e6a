// Types that every part of the API uses: statuses, vectors, handles and the allocator.
//
// Units are SI times the system's `units_per_metre`; y is up; axes are right-handed.
//
// A definition struct (`orr_*_def`) comes from its `orr_default_*` function, which records the
// struct's size. Later releases add fields at the end and default those that a caller lacks.
#ifndef ORRERY_BASE_H
#define ORRERY_BASE_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define ORR_LINKAGE extern "C"
#else
#define ORR_LINKAGE extern
#endif

#ifdef __GNUC__
#define ORR_API ORR_LINKAGE __attribute__((visibility("default")))
#else
#define ORR_API ORR_LINKAGE
#endif

/// In a definition's field that allows it: the system works the value out.
#define ORR_AUTO (-DBL_MAX)

/// Outside a step, a call that does not return ORR_OK has changed nothing.
typedef enum orr_status {
    ORR_OK = 0,
    ORR_INVALID = 1,       ///< A value makes no sense, such as a negative radius.
    ORR_NOT_FINITE = 2,    ///< NaN or infinity.
    ORR_OVER_LIMIT = 3,    ///< Beyond the system's bounds, speed limit or body limit.
    ORR_OUT_OF_MEMORY = 4, ///< The allocator returned null.
    ORR_WRONG_STAGE = 5,   ///< The call is not allowed at this point of a step.
    ORR_BAD_SAVE = 6,      ///< Saved bytes are damaged, cut off or from a newer release.
    ORR_NO_SUCH_BODY = 7,
    ORR_NO_SUCH_JOINT = 8,
    ORR_NO_SUCH_FORCE = 9,
    ORR_NO_SUCH_MATERIAL = 10,
    ORR_NO_ANSWER = 11, ///< A numerical method found none, as for equations that contradict.
} orr_status;

/// Why a call failed, as "field: cause": `shapes[0].sphere.radius: must be above 0, got -1`.
typedef struct orr_error {
    char message[256];
} orr_error;

typedef struct orr_vec2 {
    double x, y;
} orr_vec2;

typedef struct orr_vec3 {
    double x, y, z;
} orr_vec3;

/// A rotation. The engine normalises one that it is given, and refuses one of zero length.
typedef struct orr_quat {
    double x, y, z, w;
} orr_quat;

/// A 3 x 3 matrix, indexed by row and then column.
typedef struct orr_mat3 {
    double m[3][3];
} orr_mat3;

/// A set of bodies that interact, with its joints and forces. One thread may use it at a time.
typedef struct orr_system orr_system;

/// Handles. Zero is null. One whose object has left never names another, and all of them keep
/// their meaning across a save and restore.
typedef struct orr_body_id {
    uint64_t value;
} orr_body_id;

typedef struct orr_joint_id {
    uint64_t value;
} orr_joint_id;

typedef struct orr_force_id {
    uint64_t value;
} orr_force_id;

/// Where memory comes from. All zeros means the C library. It is called only on the thread that
/// called into the engine, never from a task.
typedef struct orr_allocator {
    /// Returns `size` bytes at a multiple of `alignment`, or null. `alignment` is a power of two
    /// that divides `size`.
    void *(*allocate)(void *user, size_t size, size_t alignment);
    /// Takes back a block, with the size that it was allocated at.
    void (*release)(void *user, void *block, size_t size);
    void *user;
} orr_allocator;

/// The library's release, such as "0.1.0".
ORR_API const char *orr_version(void);

/// Rises whenever the same input would simulate to other bits. Hashes compare only within one.
ORR_API uint32_t orr_simulation_revision(void);

#endif
