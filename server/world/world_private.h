// What the parts of a world share. Only this folder includes it.
#ifndef ORRERY_WORLD_WORLD_PRIVATE_H
#define ORRERY_WORLD_WORLD_PRIVATE_H

#include "world/layers.h"
#include "world/owners.h"
#include "world/players.h"
#include "world/registry.h"
#include "world/vectors.h"
#include "world/world.h"

typedef struct timeline_entry {
    uint64_t tick;
    /// Its place in the scene's list.
    size_t index;
    wire_bytes command;
    /// What was stripped from it: built at load, so that playing it holds up no tick.
    geometry_set *geometries;
} timeline_entry;

typedef struct world_timeline {
    /// In order of tick. Their packed commands follow them in the same block.
    timeline_entry *entries;
    size_t block_size, count, next;
} world_timeline;

/// What is being added, for a warning: "timeline[2].spawn". Either name may be null.
typedef struct world_place {
    const char *list;
    size_t index;
    const char *action;
} world_place;

struct world {
    world_memory memory;
    /// It has one of these two.
    orr_system *system;
    struct world_mirror *mirror;
    registry bodies, joints, forces;
    world_layers layers;
    player_terms terms;
    world_owners owners;
    /// With none in the settings, it makes its own when it first needs one.
    geometry_store *store, *own_store;
    size_t triangles, max_triangles;
    world_warnings warnings;
    world_place place;
    world_event *events;
    size_t event_count, event_capacity;
    world_timeline timeline;
    world_metadata metadata;
    world_game game;
    uint64_t tick;
    /// A change is stamped with the revision that it leads to; see `world_next_revision`.
    uint64_t revision, oldest_revision;
    uint32_t last_shape_id, max_bodies;
    Orrery__V1__System kind;
    uint32_t tick_rate;
    double units_per_metre;
    Orrery__V1__Precision precision;
    orr_vec3 gravity;
    uint64_t impact_impulses, impact_truncations;
    world_fallbacks fallbacks;
    /// Null while nobody has a view. A room with a `view_radius` holds it.
    struct survey *survey;
    /// The player whose request is being answered, if their sight is limited.
    const char *looker;
    /// Null unless the scene has a `max_rewind`.
    struct world_rewind *rewind;
    /// The scene, packed, less all that can change. The name of its rules, if any, follows it.
    wire_bytes settings;
    const char *rules_name;
    bool persistent, record;
    /// What the engine's last save took.
    size_t saved_system_bytes;
    world_observer *observer;
    void *observer_user;
    /// False while it is built or rehearsed, when a failure throws it away.
    bool live;
};

static inline uint64_t world_next_revision(const world *self)
{
    return self->revision + 1;
}

static inline orr_body_id world_handle(const registry_entry *body)
{
    return (orr_body_id){body->handle};
}

/// The engine's `user_data` holds a body's id and its first shape's, for events that outlive it.
static inline uint64_t world_user_data(const registry_entry *body)
{
    return (uint64_t)body->first_shape_id << 32 | body->id;
}

static inline uint32_t world_body_id(uint64_t user_data)
{
    return (uint32_t)user_data;
}

static inline uint32_t world_shape_id(uint64_t user_data, uint32_t index)
{
    return (uint32_t)(user_data >> 32) + index;
}

// Below, `stripped` is what the timeline took out of a message, and otherwise null.
// What fails changes nothing, and its error's path starts within the message.

// world.c: the stages that building and restoring share, in order. Errors' paths start within the
// scene.

/// Returns a world with nothing in it, not even a system; or null.
world *world_begin(const Orrery__V1__Scene *scene, const world_settings *settings,
                   wire_error *error);

/// Takes what follows from the settings that the system was made with.
bool world_follow_system(world *self, const Orrery__V1__Scene *scene, const orr_system_def *def,
                         wire_error *error);

/// Once all is in: begins the first revision, and takes the scene's terms.
bool world_open(world *self, const Orrery__V1__Scene *scene, wire_error *error);

// lift.c

/// Returns the message as the rest of the world reads it, or null. For a planar room that is a copy
/// in `arena`, with three numbers in each vector and a `rotation` for each `angle`.
const void *world_lift(Orrery__V1__System kind, const ProtobufCMessage *message, wire_arena *arena,
                       wire_error *error);

// objects.c

/// Turns the engine's refusal into a typed error. Returns false.
bool world_refused(const world *self, orr_status status, const char *message, wire_error *error);

/// Whether a call on the world's system returned ORR_OK; if not, sets the error.
bool world_accepted(const world *self, orr_status status, wire_error *error);

/// The same for a call that changed a body, which streams then hear of.
bool world_note_change(world *self, registry_entry *body, orr_status status, wire_error *error);

/// Fails with `code` because `ref`, which is the message's `field`, names no `kind` of thing.
bool world_no_such(Orrery__V1__ErrorCode code, const char *kind, const char *field,
                   const Orrery__V1__Ref *ref, wire_error *error);

/// Returns null if `ref`, which is the message's `field`, is absent or names none of `things`.
registry_entry *world_find(const world *self, const registry *things, const char *field,
                           const Orrery__V1__Ref *ref, wire_error *error);

static inline registry_entry *world_find_body(const world *self, const char *field,
                                              const Orrery__V1__Ref *ref, wire_error *error)
{
    return world_find(self, &self->bodies, field, ref, error);
}

/// Checks that `name`, which may be null, could be given to one more of `things`.
bool world_check_new_name(const world *self, const registry *things, const char *name,
                          wire_error *error);

bool world_check_room_for_bodies(const world *self, uint64_t count, wire_error *error);
bool world_add_body(world *self, const Orrery__V1__Body *body, const geometry_set *stripped,
                    wire_error *error);

/// Records that a body has left the engine, and its joints and forces with it.
void world_note_removal(world *self, registry_entry *body, Orrery__V1__RemovalCause cause);

// players.c

/// Once the scene's bodies are in. The error's path starts within the scene.
bool world_load_players(world *self, const Orrery__V1__Scene *scene, wire_error *error);

/// Does all that can fail in giving a body to `user`; null or empty is nobody. Follow it with
/// `world_set_owner` or `world_discard_owner`.
bool world_prepare_owner(world *self, const char *user, world_owner **owner, wire_error *error);
void world_set_owner(world *self, registry_entry *body, world_owner *owner);
void world_discard_owner(world *self, world_owner *owner);

/// Folds in who owns each body, and which are shared.
uint64_t world_hash_owners(const world *self, uint64_t hash);

// geometries.c. `kept_triangles` are those that the room will have besides.

/// For a shape that has a geometry to store. `def` points into it.
bool world_define_stored(const Orrery__V1__Shape *shape, orr_geometry_def *def, wire_error *error);

bool world_check_room_for_triangles(const world *self, size_t kept, size_t added,
                                    wire_error *error);

/// For a shape that has a geometry to store. The error's path starts within that.
bool world_hold_geometry(world *self, const Orrery__V1__Shape *shape, size_t kept_triangles,
                         stored_geometry **held, wire_error *error);

/// If the shape has a geometry to store, puts that at `index` in a set for `count` shapes.
bool world_store_shape(world *self, const Orrery__V1__Shape *shape, size_t kept_triangles,
                       geometry_set **set, size_t count, size_t index, wire_error *error);

/// Release `*set` whether or not this succeeds.
bool world_store_body(world *self, const Orrery__V1__Body *body, size_t kept_triangles,
                      geometry_set **set, wire_error *error);

// sight.c. All are true unless there is a `looker`.

/// `body` may be null.
bool world_sees(const world *self, const registry_entry *body);
/// Whether the body would be seen if it had this pose.
bool world_sees_at(const world *self, const registry_entry *body, orr_vec3 position,
                   orr_quat rotation);
/// For a body, or for a joint or a force, which is seen if all of its bodies are.
bool world_sees_entry(const world *self, const registry *things, const registry_entry *entry);

/// Whether there was no memory to find what the looker sees, so that the answers above were wrong.
bool world_was_blind(const world *self);

// warnings.c

/// Warns if the shape in the message's `field` will not be what it says. `geometry` may be null.
void world_warn_of_shape(world *self, const Orrery__V1__Body *body, const stored_geometry *geometry,
                         const char *field);

// events.c

/// Takes in the engine's events after a step, and records that the joints which broke have left.
bool world_note_events(world *self, wire_error *error);
void world_release_events(world *self);

/// Makes room for `count`, and may lose those that it has.
bool world_reserve_events(world *self, size_t count, wire_error *error);

// body_commands.c

bool world_set_body(world *self, const Orrery__V1__SetBody *set, wire_error *error);
bool world_move_to(world *self, const Orrery__V1__MoveTo *move, wire_error *error);
bool world_steer(world *self, const Orrery__V1__Steer *steer, wire_error *error);

// joints.c

bool world_add_joint(world *self, const Orrery__V1__Joint *joint, wire_error *error);
bool world_set_joint(world *self, const Orrery__V1__SetJoint *set, wire_error *error);

// forces.c

bool world_add_force(world *self, const Orrery__V1__Force *force, wire_error *error);

// ties.c

/// Takes a joint or a force off its bodies' lists.
void world_untie(registry_entry *tie);

/// Records that one of `ties` has left the engine.
void world_note_tie_removal(world *self, registry *ties, registry_entry *tie);

// shapes.c

bool world_set_shape(world *self, const Orrery__V1__SetShape *set, const geometry_set *stripped,
                     wire_error *error);

// materials.c

/// Checks the `name`, which may be null, in the message's `field`, and suggests the nearest.
bool world_check_material(world *self, const char *field, const char *name, wire_error *error);
bool world_check_shape_materials(world *self, const Orrery__V1__Body *body, wire_error *error);

bool world_set_material(world *self, const Orrery__V1__Material *material, wire_error *error);
bool world_set_impacts(world *self, const Orrery__V1__Impacts *impacts, wire_error *error);

// weave.c. Unless the world is live, a failure may leave it spoilt.

bool world_add_rope(world *self, const Orrery__V1__Rope *rope, wire_error *error);
bool world_add_net(world *self, const Orrery__V1__Net *net, wire_error *error);

// commands.c

/// As `world_apply`, for a command that has been lifted. It ignores the command's tick.
bool world_run_command(world *self, const Orrery__V1__Command *command,
                       const geometry_set *stripped, wire_error *error);

// timeline.c. Errors' paths start within the scene.

bool world_load_timeline(world *self, const Orrery__V1__Scene *scene, wire_error *error);
void world_release_timeline(world *self);

/// UINT64_MAX once none is left.
uint64_t world_next_timeline_tick(const world *self);

/// Applies the commands that are due. Fails if memory is out, since a replay would not skip what
/// was refused for that.
bool world_play_timeline(world *self, world_skipped_fn *on_skipped, void *user, wire_error *error);

/// Applies every command without stepping, to find those that can never work. It spoils the world.
bool world_rehearse_timeline(world *self, wire_error *error);

#endif
