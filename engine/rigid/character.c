// A character is a body with no friction that cannot turn. The solver moves it like any other; here
// it is given a velocity before that, and is put back on its ground afterwards.
#include "rigid/character.h"

#include "core/query.h"
#include "core/sleep.h"
#include "rigid/bodies.h"
#include "rigid/character_stride.h"
#include "rigid/pairs.h"

enum {
    CHARACTERS_PER_TASK = 16
};

typedef void character_fn(probe *from, character *self, float dt_s);

typedef struct character_job {
    const rigid_system *rigid;
    character_fn *plan;
    float dt_s;
} character_job;

static bool is_awake(const rigid_system *rigid, const character *self)
{
    return rigid->base.bodies.items[self->body].awake;
}

static void plan_some(void *context, uint32_t task)
{
    const character_job *job = context;
    const orr_system *system = &job->rigid->base;
    const uint32_t end = task_end(task, system->characters.count, CHARACTERS_PER_TASK);
    for (uint32_t i = task * CHARACTERS_PER_TASK; i < end; i++) {
        character *self = &system->characters.items[i];
        if (is_awake(job->rigid, self)) {
            probe from = probe_for(job->rigid, self);
            job->plan(&from, self, job->dt_s);
        }
    }
}

static bool move_characters(rigid_system *rigid, orr_workspace *workspace, character_fn *plan,
                            float dt_s)
{
    orr_system *system = &rigid->base;
    uint32_t awake_count = 0;
    for (uint32_t i = 0; i < system->characters.count; i++) {
        awake_count += is_awake(rigid, &system->characters.items[i]);
    }
    if (awake_count == 0) {
        return true;
    }
    system->queries.is_current = false;
    if (!queries_prepare(system)) {
        return false;
    }
    character_job job = {rigid, plan, dt_s};
    workspace_run(workspace, plan_some, &job,
                  tasks_for(system->characters.count, CHARACTERS_PER_TASK));
    for (uint32_t i = 0; i < system->characters.count; i++) {
        const character *self = &system->characters.items[i];
        if (is_awake(rigid, self)) {
            rigid_body *body = &rigid->bodies.items[self->body];
            const vec3 shift = unlocked(system, self->body, self->stride.shift);
            body->position = v3_add(body->position, shift);
            body->travel += v3_length(shift);
            // Its ground may move faster than a body may, as the rim of a wheel does.
            const vec3 velocity =
                v3_no_longer_than(unlocked(system, self->body, self->stride.velocity),
                                  (float)system->settings.max_speed);
            body->velocity = v3_add(velocity, V3_ZERO);
        }
    }
    system->queries.is_current = false;
    return true;
}

static void stand_upright(rigid_system *rigid, uint32_t slot, const rigid_shape *capsule)
{
    rigid_body *body = &rigid->bodies.items[slot];
    const vec3 up = character_up(&rigid->base, slot);
    const vec3 axis = quat_rotate(shape_pose(capsule, body_pose(body)).rotation, (vec3){0, 1, 0});
    const float cosine = v3_dot(axis, up);
    const vec3 turn = v3_scale(v3_cross(axis, up), cosine < 0 ? -1 : 1);
    if (v3_length(turn) > LEAST_ANGLE) {
        const quat righting = {turn.x, turn.y, turn.z, 1 + fabsf(cosine)};
        body->rotation = quat_normalise(quat_mul(righting, body->rotation));
        destroy_pairs_of(rigid, slot);
        rigid_set_newly_placed(rigid, slot, true);
    }
}

bool steer_characters(rigid_system *rigid, orr_workspace *workspace, float dt_s)
{
    orr_system *system = &rigid->base;
    for (uint32_t i = 0; i < system->characters.count; i++) {
        character *self = &system->characters.items[i];
        // For a sleeper, which may yet wake within the slice.
        self->stride = (stride){.pressed = character_up(system, self->body)};
        if (is_awake(rigid, self)) {
            rigid_shape *capsule = &rigid->shapes.items[capsule_of(rigid, self->body)];
            capsule->surface.values[STATIC_FRICTION] = NO_GRIP;
            stand_upright(rigid, self->body, capsule);
        }
        if (v3_length_squared(self->steering) > 0) {
            disturb(system, self->body);
        }
    }
    return move_characters(rigid, workspace, plan_stride, dt_s);
}

// Hands the ground what its contact does not bear. A lighter body is spared some of that, since
// nothing here would stop it from shooting away.
static void load_ground(const rigid_system *rigid, const solver *work, const character *self,
                        vec3 held)
{
    const orr_system *system = &rigid->base;
    const uint32_t ground = slots_find(&system->body_slots, self->ground.value);
    const uint32_t rank = system->bodies.items[ground].rank;
    const float inverse_mass = rigid->bodies.items[ground].inverse_mass;
    if (!rank || inverse_mass == 0) {
        return;
    }
    const vec3 impulse =
        v3_scale(held, 1 / max_float(rigid->bodies.items[self->body].inverse_mass, inverse_mass));
    const inertia_row *inertia = &work->inertia[rank];
    motion_row *kick = &work->kick[rank];
    kick->linear =
        v3_add_scaled(kick->linear, unlocked(system, ground, impulse), inertia->inverse_mass);
    kick->angular = v3_add(
        kick->angular, sym_apply(inertia->inverse_inertia, v3_cross(self->stride.foot, impulse)));
}

void add_character_forces(rigid_system *rigid, const solver *work)
{
    const orr_system *system = &rigid->base;
    for (uint32_t i = 0; i < system->characters.count; i++) {
        character *self = &system->characters.items[i];
        if (!is_awake(rigid, self)) {
            continue;
        }
        const vec3 up = character_up(system, self->body);
        vec3 *kick = &work->kick[system->bodies.items[self->body].rank].linear;
        if (v3_dot(*kick, up) > 0) {
            self->ground = (orr_body_id){0};
            self->ground_normal = V3_ZERO;
        }
        vec3 held = V3_ZERO;
        if (self->ground.value) {
            // It stands against its weight, and against a wind that it could walk into.
            const vec3 level = level_part(*kick, up);
            const vec3 withstood = v3_add(v3_sub(*kick, level),
                                          v3_no_longer_than(level, self->acceleration * work->h));
            const vec3 pressed = self->stride.pressed;
            held = v3_sub_scaled(withstood, pressed, min_float(v3_dot(withstood, pressed), 0));
            load_ground(rigid, work, self, held);
        }
        *kick = unlocked(system, self->body,
                         v3_add_scaled(v3_sub(*kick, held), self->stride.lean, work->h));
    }
}

bool settle_characters(rigid_system *rigid, orr_workspace *workspace, float dt_s)
{
    return move_characters(rigid, workspace, end_stride, dt_s);
}
