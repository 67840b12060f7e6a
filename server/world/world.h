// The deterministic core of a room: a scene, the commands that change it, and its ticks.
// It has no sockets, clock or files. One thread may use a world at a time.
#ifndef ORRERY_WORLD_WORLD_H
#define ORRERY_WORLD_WORLD_H

#include <orrery/orrery.h>

#include "wire/arena.h"
#include "wire/error.h"
#include "world/game_state.h"
#include "world/geometry_store.h"
#include "world/metadata.h"

typedef struct world world;

typedef struct world_settings {
    uint32_t max_bodies;
    /// Of meshes and height fields.
    size_t max_triangles;
    /// Covers the engine's system and everything that the world keeps beside it, shared or not.
    size_t max_memory_bytes;
    /// At most 240.
    uint32_t max_tick_rate;
    /// Caps on a scene's `bounds` and `max_speed`, and on their defaults. 0 is no cap.
    double max_bounds_m, max_speed_m_s;
    /// 0, but for tests. Timeline commands for earlier ticks apply before the first step.
    uint64_t first_tick;
    /// Worlds with the same one share their geometry. It must outlast them. May be null.
    geometry_store *store;
    /// The scripts that a scene's `rules` may name. May be null.
    struct rules_library *scripts;
    /// A script's budgets: its instructions in one call, and its memory. 0 is the default.
    uint64_t max_rules_instructions;
    size_t max_rules_bytes;
    /// Gives each script its own `math.random`, on any thread. If null, all start from 0.
    bool (*draw_seed)(uint64_t *seed);
    /// Stands in for the thread's processor clock, which stops a slow script. May be null.
    uint64_t (*read_script_clock_ns)(void);
} world_settings;

/// 65,536 bodies, 2 million triangles, 1 GiB and 240 Hz.
world_settings world_default_settings(void);

/// Returns null if the scene is refused; the message's path starts within the scene. The world
/// keeps no pointer into `scene`.
world *world_create(const Orrery__V1__Scene *scene, const world_settings *settings,
                    wire_error *error);

/// Accepts null.
void world_destroy(world *self);

/// Applies a client's command at the current tick, whole or not at all. `*id` is that of what it
/// added, or 0. The message's path starts within the command: "spawn.mass: must be above 0, got 0".
bool world_apply(world *self, const Orrery__V1__Command *command, uint32_t *id, wire_error *error);

/// Hears of each command that `world_apply` has applied, whoever issued it, while `world_tick` is
/// still the command's. That includes a script's, with its changes to state, alarms and random
/// numbers; the timeline's are left out. It may read the world, but not change it.
typedef void world_observer(void *user, const Orrery__V1__Command *command);

/// Null stops it. What a script's start hook did is in the world before any observer can be.
void world_set_observer(world *self, world_observer *observer, void *user);

/// The work of building the geometry in a command or a query, counted in commands. For any thread.
uint64_t world_building_cost(const Orrery__V1__ClientMessage *request);

/// Where a scene or a command was taken other than as it was written. Each line starts with the
/// place. All zeros is empty.
typedef struct world_warnings {
    char **lines;
    size_t count;
} world_warnings;

/// Call it after `world_create` or `world_apply`, and release the result.
world_warnings world_take_warnings(world *self);
void world_warnings_release(world_warnings *self);

/// Gives back warnings that were taken, in place of any that it has.
void world_restore_warnings(world *self, world_warnings warnings);

// Time

/// Hears of a timeline command that was refused and skipped, as when a player has removed its body.
/// The message starts with its place, such as "timeline[2].impulse.body".
typedef void world_skipped_fn(void *user, const wire_error *error);

/// Applies the timeline's commands for the current tick, and steps to the next. `on_skipped` may be
/// null. Returns false, with ROOM_FAILED and the reason, if the state is no longer finite, the
/// memory cap was reached or memory is out: the room must then be closed.
bool world_step(world *self, orr_workspace *workspace, world_skipped_fn *on_skipped, void *user,
                wire_error *error);

uint64_t world_tick(const world *self);

/// The tick that the world can reach with nothing changing: the current one if it has work now,
/// that of the next timeline command if everything sleeps, or UINT64_MAX if there is no such
/// command.
uint64_t world_idle_until(const world *self);

/// Moves on to `tick`, or to `world_idle_until` if that comes first, in constant time and with the
/// same result as stepping there. It never goes back.
void world_skip_to(world *self, uint64_t tick);

// State

/// How often a planar room has given up exactness, for each of the causes in `orr_counter`.
typedef struct world_fallbacks {
    uint64_t collapses, failed_solves, large_islands, deep_overlaps;
} world_fallbacks;

typedef struct world_info {
    Orrery__V1__System system;
    uint32_t tick_rate;
    double units_per_metre;
    uint32_t bodies, awake_bodies;
    /// Since the world was made.
    uint64_t impact_impulses, impact_truncations;
    world_fallbacks fallbacks;
    size_t triangles, memory_bytes;
    world_metadata metadata;
    orr_vec3 gravity;
    /// As in the scene. The name may be null, and lasts as long as the world.
    bool persistent, record;
    const char *rules;
} world_info;

world_info world_describe(const world *self);

size_t world_memory_limit(const world *self);

/// Counts `bytes` that are kept beside the world towards its cap, in place of `*charged`. Fails
/// with LIMIT if it is then over the cap, but counts them all the same.
bool world_charge(world *self, size_t *charged, size_t bytes, wire_error *error);

/// The scene's, with every field filled in. It never changes.
const Orrery__V1__Precision *world_precision(const world *self);

/// All of the list lives in `arena`. Returns false only if that ran out.
bool world_list_materials(const world *self, wire_arena *arena, Orrery__V1__MaterialList *list);

/// Answers `cast_ray`, `cast_shape`, `overlap`, `get_joint` or `get_ground` by setting the reply's
/// result, all of which lives in `arena`. The message's path starts within the query.
bool world_query(world *self, const Orrery__V1__ClientMessage *request, wire_arena *arena,
                 Orrery__V1__Reply *reply, wire_error *error);

/// Until it is called again with null, queries and commands are this player's: in a room with a
/// `view_radius`, what they cannot see does not exist for them. It keeps the pointer.
void world_look_as(world *self, const char *player);

/// Lines of text on the latest failed solve; empty if there has been none. Valid until the next
/// step.
const char *world_diagnosis(const world *self);

/// Of the engine's state, the game's, and who may command each body. It takes time in proportion to
/// the room's size.
uint64_t world_hash(const world *self);

/// Of only the awake bodies' motion, and so cheap enough for every tick.
uint32_t world_motion_digest(const world *self);

/// Its game's state, to read: only `set_game_state` may change that.
world_game *world_game_of(world *self);

// Events

/// An `Event` of the schema, with 0 for an id that it lacks.
typedef struct world_event {
    uint64_t tick;
    Orrery__V1__EventKind kind;
    uint32_t bodies[2], shapes[2], joint;
    double point[3], normal[3], impulse;
} world_event;

/// Those of the last `world_step`, in order. The next one replaces them.
const world_event *world_events(const world *self, size_t *count);

/// Returns a list of `count` messages that point into `events`, or null if the arena ran out.
Orrery__V1__Event **world_describe_events(const world_event *events, size_t count,
                                          wire_arena *arena);

/// A beginning, with no tick, for each contact and visit to a sensor that has not ended. Returns
/// null if the arena ran out.
world_event *world_touching(const world *self, wire_arena *arena, size_t *count);

/// Fills in the snapshot's `touching`, in `arena`. Returns false only if that ran out.
bool world_list_touching(const world *self, wire_arena *arena, Orrery__V1__Snapshot *snapshot);

// Changes. A stream remembers one number, the revision of its last snapshot, and asks for what has
// happened since. Any number of streams can do so, each at its own rate.

/// Asking for changes since this gives the whole room: a keyframe.
#define WORLD_FROM_NOTHING UINT64_C(0)

/// Above 0. It rises with each applied command, and with each step that is not idle.
uint64_t world_revision(const world *self);

typedef struct world_body {
    uint32_t id;
    orr_body_state state;
} world_body;

typedef struct world_changes {
    /// `keyframe`, `tick` and the lists of what was added, removed and changed are filled in as the
    /// schema describes them. `paused` and the states are left for the caller.
    Orrery__V1__Snapshot snapshot;
    /// Each body that is new or may have changed, in order of id: all that are awake, and those
    /// that fell asleep or were commanded. None if the revision is the same. In a keyframe, entry i
    /// is the body of `snapshot.added_bodies[i]`.
    world_body *bodies;
    size_t body_count;
    /// A shape in the snapshot has its stored geometry as an unknown field, which points at the
    /// encoded bytes and packs as the real field would. These are they, in the order of packing.
    stored_geometry **geometries;
    size_t geometry_count;
} world_changes;

/// Collects what has happened since `revision`, in time proportional to that and not to the room's
/// size. All of it lives in `arena`. Returns false only if the arena ran out.
bool world_changes_since(world *self, uint64_t revision, wire_arena *arena, world_changes *changes);

/// Whether what was removed, and is not yet forgotten, takes over 64 MiB or more than is free,
/// or includes too many keys of the game state.
bool world_history_is_heavy(const world *self);

/// Promises that nobody will ask for changes since a revision before this one, other than for a
/// keyframe. Things that were removed count towards the memory cap until then, so call it after
/// each round of snapshots with the oldest stream's revision, or with the current one if there is
/// no stream. Asking for a forgotten revision gives a keyframe.
void world_forget_before(world *self, uint64_t revision);

#endif
