// Where a world's bodies have lately been, for rays that are cast into the past.
//
// A tick stands for what its snapshot shows: the state after the step that led to it. So what a
// command does belongs to the tick after its own.
#ifndef ORRERY_WORLD_REWIND_H
#define ORRERY_WORLD_REWIND_H

#include "world/definitions.h"
#include "world/world_private.h"

/// As snapshots have it.
typedef struct past_pose {
    float position[3], rotation[4];
} past_pose;

/// A body's shapes and layers, from one tick until the next form's.
typedef struct body_form {
    struct body_form *older;
    uint64_t from_tick;
    /// No shape reaches farther from the body's origin.
    double reach;
    geometry_set *geometries;
    /// Its packed `AddedBody`.
    size_t description_size;
    uint8_t description[];
} body_form;

/// Every body that has a shape has one.
typedef struct body_track {
    world_link in_recent;
    struct body_track *next_in_bucket;
    uint32_t id;
    uint64_t user_data;
    /// The first tick with it, the first without it or UINT64_MAX, and the last that changed it.
    uint64_t first_tick, gone_tick, changed_tick;
    body_form *form;
    /// From `changed_tick` on.
    past_pose pose;
    /// Those before, at their tick modulo `ring_length`. Null unless it has moved lately.
    past_pose *ring;
} body_track;

typedef struct world_rewind {
    uint64_t first_tick, noted_revision;
    uint32_t window_ticks, ring_length;
    /// A chained hash table by id, whose size is a power of two.
    body_track **buckets;
    size_t bucket_count, track_count;
    /// The tracks that differ from the present somewhere in the window, by `changed_tick`.
    world_link recent;
    orr_body_id *awake;
    size_t awake_capacity;
    /// Holds a form that no body has any more, while a ray is cast at it. Null until then.
    orr_system *stage;
    orr_system_def stage_def;
    /// Something went unrecorded for want of memory.
    bool spoilt;
} world_rewind;

// rewind.c

/// Checks the scene's `max_rewind`, and starts the world's record if that is above 0.
bool rewind_start(world *room, const Orrery__V1__Scene *scene, wire_error *error);

// The rest of these are for a world that has a record.

void rewind_release(world *room);

/// After each command that applied. If memory runs out, the next step fails.
void rewind_note_command(world *room);

/// After each step. Returns false, with ROOM_FAILED, if memory has run out.
bool rewind_note_step(world *room, wire_error *error);

uint64_t rewind_oldest_tick(const world *room);

/// Null if there is none.
body_track *rewind_find(const world_rewind *self, uint32_t id);

const past_pose *rewind_pose(const world_rewind *self, const body_track *track, uint64_t tick);

// rewind_form.c

/// The body as it now is. Returns null if memory is out.
body_form *body_form_create(world *room, const registry_entry *body, uint64_t from_tick);

/// With all that are older. Accepts null.
void body_form_destroy(world *room, body_form *self);

/// Both use `arena`, and fail only if that runs out.
const Orrery__V1__Body *body_form_describe(const body_form *self, wire_arena *arena);
bool body_form_define(const world *room, const body_form *self, wire_arena *arena,
                      world_body_def *out);

// rewind_ray.c

/// `form` is null if the body that was hit, if any, is just as it was.
typedef struct rewound_hit {
    orr_query_hit hit;
    const body_form *form;
} rewound_hit;

/// For any world. Of the ray's filter, `sees` is asked only about the present.
bool rewind_cast_ray(world *room, const orr_ray_def *ray, double tick, rewound_hit *nearest,
                     wire_error *error);

#endif
