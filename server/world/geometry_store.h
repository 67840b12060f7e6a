// Hulls, meshes and height fields, kept once for all the rooms that use them, and found by their
// content. Any thread may call these, and none waits while another builds.
#ifndef ORRERY_WORLD_GEOMETRY_STORE_H
#define ORRERY_WORLD_GEOMETRY_STORE_H

#include <orrery/geometry.h>

#include "wire/error.h"
#include "wire/frame.h"

typedef struct geometry_store geometry_store;

#define GEOMETRY_DIGEST_BYTES 32

/// It never changes, and is freed when its last holder drops it.
typedef struct stored_geometry {
    /// Null if it is only kept, for mirrors.
    orr_geometry *built;
    /// The field of `Shape` that it was given in, and that field's bytes from its length on.
    Orrery__V1__Shape__GeometryCase field;
    wire_bytes encoded;
    /// A packed `Shape` with only that field, and its SHA-256: a name that nobody can forge.
    wire_bytes shape;
    uint8_t digest[GEOMETRY_DIGEST_BYTES];
    /// As they were given; a hull has none.
    size_t triangles;
    /// Opposite corners of a box that holds it.
    orr_vec3 low, high;
    /// Of both forms.
    size_t memory_bytes;
} stored_geometry;

/// Returns null if memory is out.
geometry_store *geometry_store_create(void);

/// The store lasts until its last geometry is dropped too. Accepts null.
void geometry_store_release(geometry_store *self);

typedef struct geometry_store_totals {
    size_t count, memory_bytes;
    /// Since the store was made.
    uint64_t builds;
} geometry_store_totals;

geometry_store_totals geometry_store_get_totals(geometry_store *self);

/// Holds the geometry of `shape`, which `def` describes, and builds it if the store has no equal.
/// Returns ORR_OUT_OF_MEMORY if that would take more than `limit_bytes`.
orr_status geometry_store_hold(geometry_store *self, const Orrery__V1__Shape *shape,
                               const orr_geometry_def *def, size_t limit_bytes,
                               stored_geometry **held, orr_error *error);

/// For mirrors: holds the geometry of a packed `Shape` without building it, so the store must be
/// one that no simulated world uses. Any bytes are safe. Returns null with INVALID, or with LIMIT
/// if reading them would take more than `limit_bytes`.
stored_geometry *geometry_store_keep(geometry_store *self, wire_bytes shape, size_t limit_bytes,
                                     wire_error *error);

/// The same for a message that has passed `wire_decode`.
stored_geometry *geometry_store_keep_shape(geometry_store *self, const Orrery__V1__Shape *shape,
                                           wire_error *error);

/// Holds the geometry with that digest. Returns null if the store has none.
stored_geometry *geometry_store_find(geometry_store *self,
                                     const uint8_t digest[GEOMETRY_DIGEST_BYTES]);

/// Both accept null.
stored_geometry *stored_geometry_hold(stored_geometry *self);
void stored_geometry_drop(stored_geometry *self);

#endif
