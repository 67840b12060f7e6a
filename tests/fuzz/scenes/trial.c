// One world runs straight through. Its twin has other kernels, takes its tasks backwards, and is
// swapped half way for its own checkpoint.
#include "fuzz/scenes/trial.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "fuzz/scenes/random_scene.h"
#include "wire/json.h"
#include "world/checkpoint.h"
#include "world/inspect.h"

// These bound the work too: some tens of bodies that need more are looking at far too much.
#define MOST_ROOM_BYTES (8 << 20)
#define MOST_SCRATCH_BYTES (32 << 20)

static const double rounding = 1e-5;
static const double greatest_spin = 1500;

static const char *volatile running;
/// The handler to go back to, which may be libFuzzer's.
static struct sigaction on_abort;

static void print_running_scene(void)
{
    const char *json = running;
    running = NULL;
    if (json && write(STDERR_FILENO, json, strlen(json)) < 0)
        _exit(EXIT_FAILURE);
}

static void die_printing(int number)
{
    print_running_scene();
    (void)sigaction(number, &on_abort, NULL);
    (void)raise(number);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizers call these.
void __asan_on_error(void);
void __ubsan_on_report(void);

void __asan_on_error(void)
{
    print_running_scene();
}

void __ubsan_on_report(void)
{
    print_running_scene();
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void run_backwards(void *user, orr_task_fn *task, void *context, uint32_t count)
{
    (void)user;
    while (count > 0)
        task(context, --count);
}

typedef struct trial {
    const Orrery__V1__Scene *scene;
    world_settings settings;
    world *worlds[2];
    orr_workspace *workspaces[2];
    wire_arena arena;
    wire_error *why;
} trial;

static bool broken(const trial *self, uint32_t body, const char *what, double value)
{
    return wire_fail(self->why, WIRE_CODE(ROOM_FAILED), "%s: %g, on body %u at tick %u", what,
                     value, body, (unsigned)world_tick(self->worlds[0]));
}

static double length_of(orr_vec3 v)
{
    return sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
}

static bool check_bounds(const trial *self, uint32_t id)
{
    const Orrery__V1__Ref ref = {
        PROTOBUF_C_MESSAGE_INIT(&orrery__v1__ref__descriptor), ORRERY__V1__REF__KEY_ID, {.id = id}};
    body_facts facts;
    require(world_inspect_body(self->worlds[0], "body", &ref, &facts, self->why));
    const Orrery__V1__Bounds *bounds = self->scene->bounds;
    const double usual = 4000 * self->scene->units_per_metre;
    const double centre[3] = {facts.centre_of_mass.x, facts.centre_of_mass.y,
                              facts.centre_of_mass.z};
    for (size_t i = 0; i < 3 && facts.bulk.mass > 0; i++) {
        const double low = bounds && i < bounds->n_min ? bounds->min[i] : -usual;
        const double high = bounds && i < bounds->n_max ? bounds->max[i] : usual;
        const double slack = rounding * (high - low);
        if (!(centre[i] >= low - slack && centre[i] <= high + slack))
            return broken(self, id, "a centre is out of bounds", centre[i]);
    }
    return true;
}

static bool check_body(const trial *self, const world_body *body)
{
    const Orrery__V1__Scene *scene = self->scene;
    const orr_body_state *state = &body->state;
    const orr_quat q = state->rotation;
    const double norm = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    const double max_speed =
        scene->has_max_speed ? scene->max_speed : 1000 * scene->units_per_metre;
    if (!isfinite(length_of(state->position)))
        return broken(self, body->id, "a position is not finite", length_of(state->position));
    if (!(fabs(norm - 1) <= rounding))
        return broken(self, body->id, "a rotation is not of unit length", norm);
    if (!(length_of(state->velocity) <= max_speed * (1 + rounding)))
        return broken(self, body->id, "a speed is over the limit", length_of(state->velocity));
    if (!(length_of(state->angular_velocity) <= greatest_spin * (1 + rounding)))
        return broken(self, body->id, "a spin is over the limit",
                      length_of(state->angular_velocity));
    if (scene->system == ORRERY__V1__SYSTEM__SYSTEM_PLANAR && state->position.z != 0)
        return broken(self, body->id, "a body has left the plane", state->position.z);
    return check_bounds(self, body->id);
}

static bool check_state(trial *self, uint64_t since)
{
    world_changes changes;
    require(world_changes_since(self->worlds[0], since, &self->arena, &changes));
    for (size_t i = 0; i < changes.body_count; i++)
        if (!check_body(self, &changes.bodies[i]))
            return false;
    size_t count = 0;
    const world_event *events = world_events(self->worlds[0], &count);
    for (size_t i = 0; i < count; i++) {
        double sum = events[i].impulse;
        for (int axis = 0; axis < 3; axis++)
            sum += events[i].point[axis] + events[i].normal[axis];
        if (!isfinite(sum))
            return broken(self, events[i].bodies[0], "an event is not finite", sum);
    }
    return true;
}

static bool swap_for_checkpoint(trial *self)
{
    world_checkpoint saved;
    if (!world_save(self->worlds[1], WORLD_GEOMETRY_INSIDE, &saved, self->why))
        return false;
    world_destroy(self->worlds[1]);
    bool is_exact = false;
    self->worlds[1] = world_restore((wire_bytes){saved.data, saved.size}, NULL, &self->settings,
                                    &is_exact, self->why);
    world_checkpoint_release(&saved);
    require(is_exact || !self->worlds[1]);
    return self->worlds[1] != NULL;
}

static bool hashes_agree(const trial *self, const char *otherwise)
{
    return world_hash(self->worlds[0]) == world_hash(self->worlds[1]) ||
           wire_fail(self->why, WIRE_CODE(ROOM_FAILED), "the hashes differ %s", otherwise);
}

static bool step_both(trial *self, uint32_t ticks)
{
    for (uint32_t tick = 0; tick < ticks; tick++) {
        const uint64_t before = world_revision(self->worlds[0]);
        if (!world_step(self->worlds[0], self->workspaces[0], NULL, NULL, self->why) ||
            !check_state(self, before) ||
            !world_step(self->worlds[1], self->workspaces[1], NULL, NULL, self->why))
            return false;
    }
    return true;
}

static bool run(trial *self)
{
    const uint32_t ticks = ticks_to_run(self->scene->tick_rate);
    return step_both(self, ticks / 2) && hashes_agree(self, "between kernels") &&
           swap_for_checkpoint(self) && hashes_agree(self, "on restoring") &&
           step_both(self, ticks - ticks / 2) && hashes_agree(self, "after a restore");
}

static void *take_scratch(void *user, size_t size, size_t alignment)
{
    size_t *held = user;
    if (size > MOST_SCRATCH_BYTES - *held)
        return NULL;
    *held += size;
    return aligned_alloc(alignment, size);
}

static void give_scratch(void *user, void *block, size_t size)
{
    *(size_t *)user -= size;
    free(block);
}

static bool run_in_workspaces(trial *self)
{
    size_t held = 0;
    orr_workspace_def def = orr_default_workspace();
    def.allocator = (orr_allocator){take_scratch, give_scratch, &held};
    require(orr_workspace_create(&def, &self->workspaces[0], NULL) == ORR_OK);
    def.task_runner.parallel_for = run_backwards;
    def.simd = self->scene->n_bodies % 2 ? ORR_SIMD_SSE2 : ORR_SIMD_SCALAR;
    if (orr_workspace_create(&def, &self->workspaces[1], NULL) != ORR_OK) {
        def.simd = ORR_SIMD_SCALAR;
        require(orr_workspace_create(&def, &self->workspaces[1], NULL) == ORR_OK);
    }
    const bool passed = run(self);
    for (int i = 0; i < 2; i++)
        orr_workspace_destroy(self->workspaces[i]);
    return passed;
}

verdict try_scene(const char *json, wire_error *why)
{
    running = json;
    const struct sigaction printing = {.sa_handler = die_printing};
    require(sigaction(SIGABRT, &printing, &on_abort) == 0);
    trial self = {.settings = world_default_settings(), .arena.limit_bytes = SIZE_MAX, .why = why};
    self.settings.max_memory_bytes = MOST_ROOM_BYTES;
    self.scene = (const Orrery__V1__Scene *)wire_json_read(&orrery__v1__scene__descriptor, "scene",
                                                           json, strlen(json), &self.arena, why);
    for (int i = 0; i < 2 && self.scene; i++)
        self.worlds[i] = world_create(self.scene, &self.settings, why);
    verdict found = SCENE_REFUSED;
    if (self.worlds[0] && self.worlds[1])
        found = run_in_workspaces(&self) ? SCENE_PASSED : SCENE_FAILED;
    for (int i = 0; i < 2; i++)
        world_destroy(self.worlds[i]);
    wire_arena_release(&self.arena);
    require(sigaction(SIGABRT, &on_abort, NULL) == 0);
    running = NULL;
    return found;
}

int fuzz_random_scene(orr_system_kind system, const uint8_t *data, size_t size)
{
    char *json = random_scene(system, data, size);
    if (getenv("ORRERY_PRINT_SCENES"))
        fputs(json, stderr);
    wire_error why;
    if (try_scene(json, &why) == SCENE_FAILED) {
        fprintf(stderr, "%s%s\n", json, why.message);
        abort();
    }
    free(json);
    return 0;
}
