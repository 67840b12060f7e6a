// Steps a world from one printed tick to the next, skipping those in which everything sleeps.
#include "simulate.h"

#include <errno.h>
#include <string.h>

#include "rules/rules.h"
#include "scenes/scene_load.h"
#include "wire/json.h"
#include "wire/state_line.h"

typedef struct run {
    const simulate_options *options;
    world *world;
    orr_workspace *workspace;
    FILE *out, *err;
    /// Of the game state that has been printed.
    uint64_t game_revision;
} run;

static void warn_of_skip(void *user, const wire_error *error)
{
    const run *self = user;
    wire_error warning = *error;
    wire_error_in_source(&warning, self->options->scene_path);
    fprintf(self->err, "warning: %s; the command was skipped\n", warning.message);
}

static void print_for_script(void *user, const char *text)
{
    const run *self = user;
    fprintf(self->err, "%s\n", text);
}

// A failure to write shows in the stream, when the next state line is written.
static void print_message(void *user, const Orrery__V1__GameMessage *message)
{
    const run *self = user;
    if (self->options->events)
        wire_json_write_as(self->out, "game_message", &message->base);
}

static void print_warnings(const run *self)
{
    world_warnings warnings = world_take_warnings(self->world);
    for (size_t i = 0; i < warnings.count; i++)
        fprintf(self->err, "warning: %s: %s\n", self->options->scene_path, warnings.lines[i]);
    world_warnings_release(&warnings);
}

static bool print_events(const run *self, wire_error *error)
{
    size_t count = 0;
    const world_event *events = world_events(self->world, &count);
    if (!self->options->events || count == 0)
        return true;
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    Orrery__V1__Event **messages = world_describe_events(events, count, &arena);
    bool printed = messages != NULL;
    for (size_t i = 0; printed && i < count; i++)
        printed = wire_json_write_as(self->out, "event", &messages[i]->base);
    if (!printed)
        wire_fail(error, WIRE_CODE(ROOM_FAILED), "cannot write an event: %s", strerror(errno));
    wire_arena_release(&arena);
    return printed;
}

static bool print_game_state(run *self, wire_error *error)
{
    if (!self->options->events)
        return true;
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    Orrery__V1__Snapshot changes = ORRERY__V1__SNAPSHOT__INIT;
    bool printed =
        world_game_changes(world_game_of(self->world), self->game_revision, &arena, &changes);
    for (size_t i = 0; printed && i < changes.n_game_state; i++)
        printed = wire_json_write_as(self->out, "game_state", &changes.game_state[i]->base);
    if (!printed)
        wire_fail(error, WIRE_CODE(ROOM_FAILED), "cannot write the game's state: %s",
                  strerror(errno));
    wire_arena_release(&arena);
    self->game_revision = world_revision(self->world);
    return printed;
}

static state_line_body line_body(const world_body *body, const char *name)
{
    const orr_body_state *s = &body->state;
    return (state_line_body){
        .id = body->id,
        .name = name,
        .position = {s->position.x, s->position.y, s->position.z},
        .rotation = {s->rotation.x, s->rotation.y, s->rotation.z, s->rotation.w},
        .velocity = {s->velocity.x, s->velocity.y, s->velocity.z},
        .angular_velocity = {s->angular_velocity.x, s->angular_velocity.y, s->angular_velocity.z},
        .awake = s->awake,
    };
}

static bool print_keyframe(const run *self, const world_changes *all)
{
    const uint64_t hash = world_hash(self->world);
    state_line line = state_line_begin(self->out, all->snapshot.tick, &hash, true);
    for (size_t i = 0; i < all->body_count; i++) {
        const state_line_body body =
            line_body(&all->bodies[i], all->snapshot.added_bodies[i]->body->name);
        state_line_add(&line, &body);
    }
    return state_line_end(&line);
}

static bool print_state(const run *self, wire_error *error)
{
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    world_changes all;
    const bool printed = world_changes_since(self->world, WORLD_FROM_NOTHING, &arena, &all) &&
                         print_keyframe(self, &all);
    if (!printed)
        wire_fail(error, WIRE_CODE(ROOM_FAILED), "cannot write the state: %s", strerror(errno));
    wire_arena_release(&arena);
    return printed;
}

static bool advance_to(run *self, uint64_t tick, wire_error *error)
{
    world_skip_to(self->world, tick);
    while (world_tick(self->world) < tick) {
        if (!world_step(self->world, self->workspace, warn_of_skip, self, error))
            return wire_error_in_source(error, self->options->scene_path);
        if (!print_events(self, error))
            return false;
        if (!rules_after_step(rules_of(self->world), error))
            return wire_error_in_source(error, self->options->scene_path);
        if (!print_game_state(self, error))
            return false;
        world_forget_before(self->world, world_revision(self->world));
        world_skip_to(self->world, tick);
    }
    return true;
}

static bool run_to_end(run *self, wire_error *error)
{
    const uint64_t last = self->options->ticks;
    const uint64_t every = self->options->every;
    for (uint64_t tick = every ? 0 : last;; tick += last - tick < every ? last - tick : every) {
        if (!advance_to(self, tick, error) || !print_state(self, error))
            return false;
        if (tick == last)
            return true;
    }
}

int simulate(const simulate_options *options, orr_workspace *workspace, FILE *out, FILE *err)
{
    wire_error error;
    run self = {options,   scene_load_file(options->scene_path, &options->settings, &error),
                workspace, out,
                err,       WORLD_FROM_NOTHING};
    if (self.world) {
        print_warnings(&self);
        rules_set_host(rules_of(self.world), &(rules_host){print_message, print_for_script, &self});
    }
    const bool finished =
        self.world && print_game_state(&self, &error) && run_to_end(&self, &error);
    if (!finished)
        fprintf(err, "%s\n", error.message);
    world_destroy(self.world);
    return finished ? 0 : 1;
}
