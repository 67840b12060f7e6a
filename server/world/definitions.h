// Turns the schema's messages into the engine's definitions. These check that a message is
// complete; whether its values make sense is for the engine to say.
#ifndef ORRERY_WORLD_DEFINITIONS_H
#define ORRERY_WORLD_DEFINITIONS_H

#include <orrery/orrery.h>

#include "wire/error.h"
#include "world/geometry_set.h"
#include "world/layers.h"

/// Read a message's list of numbers into `*out`, which keeps its value if the list was left out.
#define READ_VECTOR(message, field, out, error)                                                    \
    world_read_vector(#field, (message)->field, (message)->n_##field, out, error)
#define READ_QUATERNION(message, field, out, error)                                                \
    world_read_quaternion(#field, (message)->field, (message)->n_##field, out, error)
#define READ_ROTATION(message, out, error)                                                         \
    ((message)->has_angle                                                                          \
         ? world_refuse_field("angle", "is for planar rooms; use `rotation`", error)               \
         : READ_QUATERNION(message, rotation, out, error))

/// The same for a vector that must be there.
#define READ_NEEDED_VECTOR(message, field, out, error)                                             \
    ((message)->n_##field ? READ_VECTOR(message, field, out, error) : world_missing(#field, error))

#define REQUIRE(message, field, error) ((message)->has_##field || world_missing(#field, error))
#define OR_AUTO(message, field) ((message)->has_##field ? (message)->field : ORR_AUTO)
#define SET_FIELD(message, field, value) ((message).has_##field = true, (message).field = (value))

/// Shapes and materials spell these alike, in the schema and in the engine.
#define READ_SURFACE(message, def)                                                                 \
    ((def)->friction = OR_AUTO(message, friction),                                                 \
     (def)->static_friction = OR_AUTO(message, static_friction),                                   \
     (def)->restitution = OR_AUTO(message, restitution),                                           \
     (def)->rolling_friction = OR_AUTO(message, rolling_friction),                                 \
     (def)->spinning_friction = OR_AUTO(message, spinning_friction))

bool world_read_vector(const char *field, const double *numbers, size_t count, orr_vec3 *out,
                       wire_error *error);
bool world_read_quaternion(const char *field, const double *numbers, size_t count, orr_quat *out,
                           wire_error *error);

Orrery__V1__Ref world_ref_to(uint32_t id);

/// Refuses a message's `field` as INVALID. Returns false.
bool world_refuse_field(const char *field, const char *cause, wire_error *error);

/// The name of the chosen member of the message's oneof, or null.
const char *world_choice_name(const ProtobufCMessage *message, unsigned choice);

/// Puts the name of the chosen member of the message's oneof before the path. Returns false.
bool world_error_in_choice(const ProtobufCMessage *message, unsigned choice, wire_error *error);

/// Refuses a message that lacks `field`. Returns false.
bool world_missing(const char *field, wire_error *error);

/// Refuses a message that sets no member of its oneof, and lists them. Returns false.
bool world_missing_choice(const ProtobufCMessage *message, wire_error *error);

/// Checks the form of a `name` field, which may be null.
bool world_check_name(const char *name, wire_error *error);

/// Leaves the limits and the allocator at the engine's defaults.
bool world_define_system(const Orrery__V1__Scene *scene, orr_system_def *def, wire_error *error);

/// A body's definition, with what it points at.
typedef struct world_body_def {
    orr_body_def def;
    orr_mat3 inertia;
    orr_character_def character;
} world_body_def;

/// Leaves it with no shapes.
bool world_define_body(const Orrery__V1__Body *body, const world_layers *layers,
                       world_body_def *out, wire_error *error);

/// The part of that which `set_body` can change.
bool world_define_properties(const Orrery__V1__Body *body, const world_layers *layers,
                             orr_body_def *def, wire_error *error);

/// The bytes that a body's shapes and their edges need.
size_t world_shapes_size(const Orrery__V1__Body *body);

/// `shapes` has that much room.
bool world_define_shapes(const Orrery__V1__Body *body, const geometry_set *geometries,
                         const world_layers *layers, orr_shape_def *shapes, wire_error *error);

/// `stored`, unless it is null, stands for the shape's geometry.
bool world_define_shape(const Orrery__V1__Shape *shape, const stored_geometry *stored,
                        const world_layers *layers, orr_edge *edges, orr_shape_def *def,
                        wire_error *error);

/// Whether the shape is a hull, a mesh or a height field.
bool world_is_stored(const Orrery__V1__Shape *shape);

/// 0 for a hull.
size_t world_triangle_count(const orr_geometry_def *def);

/// 0 unless the shape is an outline.
size_t world_edge_count(const Orrery__V1__Shape *shape);

/// `edges` has room for that many, and `def` points at it.
bool world_define_outline(const Orrery__V1__Outline *outline, orr_edge *edges, orr_shape_def *def,
                          wire_error *error);

/// The engine knows only edges. If it has refused an outline that was given as `points`, this names
/// those instead. Returns false.
bool world_blame_points(const Orrery__V1__Body *body, wire_error *error);

// These leave the bodies null.
bool world_define_joint(const Orrery__V1__Joint *joint, orr_joint_def *def, wire_error *error);
bool world_define_force(const Orrery__V1__Force *force, orr_force_def *def, wire_error *error);

#endif
