// Characters entering, leaving, being steered, being read and being saved.
#include "core/character.h"

#include <string.h>

#include "core/body_def.h"
#include "core/locks.h"
#include "core/sleep.h"
#include "geometry/solid.h"
#include "math/trig.h"

static const double default_max_speed_m_s = 8;
static const double default_acceleration_m_s2 = 40;
static const double default_air_acceleration_m_s2 = 8;
static const double default_jump_speed_m_s = 5;
static const double default_step_height_m = 0.35;

static const double greatest_acceleration_m_s2 = 1e6;
static const double greatest_step_height_m = 1e3;
static const double greatest_push_force = 1e30;
// Beyond it, keeping a level speed would take over 14 times that speed upwards.
static const double greatest_slope = 1.5;

static void check_setting(checker *check, const char *field, double value, double greatest)
{
    if (value != ORR_AUTO) {
        check_range(check, field, value, 0, greatest);
    }
}

static void check_capsule(checker *check, const orr_system *system, const orr_body_def *def)
{
    size_t solids = 0;
    size_t capsules = 0;
    for (size_t i = 0; i < def->shape_count && check->status == ORR_OK; i++) {
        const orr_shape_def shape = resolved_shape(system, def, i);
        solids += !shape.sensor;
        capsules += !shape.sensor && shape.kind == ORR_SHAPE_CAPSULE;
    }
    if (solids != 1 || capsules != 1) {
        refuse(check, ORR_INVALID, "shapes",
               "a character has one capsule, and any other shape must be a sensor");
    }
}

void check_character(checker *check, const orr_system *system, const orr_body_def *def)
{
    if (!def->character) {
        return;
    }
    if (system->settings.kind != ORR_SYSTEM_RIGID) {
        refuse(check, ORR_INVALID, "character",
               "only a rigid system has characters; for a side view, lock one along z");
    } else if (def->motion != ORR_MOTION_DYNAMIC) {
        refuse(check, ORR_INVALID, "character", "its body's motion must be dynamic");
    }
    check_capsule(check, system, def);
    orr_character_def own = orr_default_character();
    check_def(check, &own, def->character);
    const double u = system->settings.units_per_metre;
    check_setting(check, "character.max_speed", own.max_speed, system->settings.max_speed);
    check_setting(check, "character.acceleration", own.acceleration,
                  greatest_acceleration_m_s2 * u);
    check_setting(check, "character.air_acceleration", own.air_acceleration,
                  greatest_acceleration_m_s2 * u);
    check_setting(check, "character.jump_speed", own.jump_speed, system->settings.max_speed);
    check_setting(check, "character.step_height", own.step_height, greatest_step_height_m * u);
    check_range(check, "character.max_slope", own.max_slope, 0, greatest_slope);
    check_setting(check, "character.push_force", own.push_force, greatest_push_force);
}

void check_character_shapes(checker *check, const orr_system *system, uint32_t body,
                            const orr_body_def *def)
{
    if (character_of(system, body)) {
        check_capsule(check, system, def);
    }
}

// Characters are kept in order of slot. Returns where this body's is, or would be.
static uint32_t place_of(const orr_system *system, uint32_t body)
{
    uint32_t low = 0;
    for (uint32_t high = system->characters.count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (system->characters.items[middle].body < body) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

character *character_of(const orr_system *system, uint32_t body)
{
    const uint32_t place = place_of(system, body);
    return place < system->characters.count && system->characters.items[place].body == body
               ? &system->characters.items[place]
               : NULL;
}

bool character_reserve(orr_system *system, const orr_body_def *def)
{
    return !def->character || array_reserve(&system->memory, &system->characters,
                                            (size_t)system->characters.count + 1);
}

static float setting(double value, double fallback)
{
    return (float)(value == ORR_AUTO ? fallback : value);
}

void character_enter(orr_system *system, uint32_t body, const orr_body_def *def)
{
    if (!def->character) {
        return;
    }
    checker passed = checker_for(NULL);
    orr_character_def own = orr_default_character();
    check_def(&passed, &own, def->character);
    const double u = system->settings.units_per_metre;
    const uint32_t place = place_of(system, body);
    character *added = &system->characters.items[place];
    memmove(added + 1, added, (system->characters.count++ - place) * sizeof *added);
    *added = (character){.body = body,
                         .max_speed = setting(own.max_speed, default_max_speed_m_s * u),
                         .acceleration = setting(own.acceleration, default_acceleration_m_s2 * u),
                         .air_acceleration =
                             setting(own.air_acceleration, default_air_acceleration_m_s2 * u),
                         .jump_speed = setting(own.jump_speed, default_jump_speed_m_s * u),
                         .step_height = setting(own.step_height, default_step_height_m * u),
                         .least_upness = (float)turn_of_angle(own.max_slope).x,
                         .push_force = setting(own.push_force, -1)};
}

void character_leave(orr_system *system, uint32_t body)
{
    character *gone = character_of(system, body);
    if (gone) {
        const character *last = &system->characters.items[--system->characters.count];
        memmove(gone, gone + 1, (size_t)(last - gone) * sizeof *gone);
    }
}

vec3 character_up(const orr_system *system, uint32_t body)
{
    const orr_vec3 gravity = system->settings.gravity;
    const double strength = d3_length(gravity);
    if (strength < LEAST_MEASURE) {
        return (vec3){0, 1, 0};
    }
    const double down = options_of(system, body)->gravity_scale < 0 ? -strength : strength;
    return v3_narrow((orr_vec3){-gravity.x / down, -gravity.y / down, -gravity.z / down});
}

// Null if it is refused.
static character *check_is_character(checker *check, const orr_system *system, orr_body_id body)
{
    character *found = character_of(system, check_body(check, system, "body", body));
    if (!found) {
        refuse(check, ORR_INVALID, "body", "is not a character");
    }
    return check->status == ORR_OK ? found : NULL;
}

orr_status orr_character_steer(orr_system *system, orr_body_id body, const orr_vec3 *velocity,
                               bool jump)
{
    checker check = check_between_steps(system);
    if (velocity) {
        check_vector(&check, "velocity", *velocity);
        check_magnitude(&check, "velocity", "a speed", *velocity, system->settings.max_speed);
    }
    character *steered = check_is_character(&check, system, body);
    if (!steered) {
        return check.status;
    }
    steered->steering = velocity ? v3_narrow(*velocity) : steered->steering;
    steered->wants_jump |= jump;
    if (jump || v3_length_squared(steered->steering) > 0) {
        disturb(system, steered->body);
    }
    return ORR_OK;
}

orr_status orr_character_get_ground(orr_system *system, orr_body_id body, orr_body_id *ground,
                                    orr_vec3 *normal)
{
    checker check = checker_for(&system->error);
    const character *found = check_is_character(&check, system, body);
    if (!found) {
        return check.status;
    }
    const bool stands = slots_find(&system->body_slots, found->ground.value) != 0;
    if (ground) {
        *ground = stands ? found->ground : (orr_body_id){0};
    }
    if (normal) {
        *normal = stands ? d3_widen(v3_add(found->ground_normal, V3_ZERO)) : D3_ZERO;
    }
    return ORR_OK;
}

static bool can_be_character(const orr_system *system, uint32_t body)
{
    solid shape;
    pose local;
    return system->settings.kind == ORR_SYSTEM_RIGID && slots_in_use(&system->body_slots, body) &&
           body_is_dynamic(system, body) &&
           (system->bodies.items[body].locks & ANGULAR_LOCKS) == ANGULAR_LOCKS &&
           system->ops->get_shape(system, body, 0, &shape, &local) && shape.radius > 0;
}

static void archive_character(archive *file, character *one)
{
    float *settings[] = {&one->max_speed,  &one->acceleration, &one->air_acceleration,
                         &one->jump_speed, &one->step_height,  &one->least_upness};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        archive_floats(file, settings[i], 1);
        archive_require(file, *settings[i] >= 0);
    }
    archive_require(file, one->least_upness > 0 && one->least_upness <= 1);
    archive_floats(file, &one->push_force, 1);
    archive_floats(file, &one->steering, 3);
    archive_bool(file, &one->wants_jump);
    archive_u64(file, &one->ground.value);
    archive_floats(file, &one->ground_normal, 3);
    archive_floats(file, &one->carried, 3);
}

void archive_characters(orr_system *system, archive *file)
{
    uint32_t count = system->characters.count;
    archive_count(file, &count);
    if (archive_reading(file) && file->status == ORR_OK &&
        archive_allocated(file, array_reserve(&system->memory, &system->characters, count))) {
        system->characters.count = count;
    }
    for (uint32_t i = 0; i < count && file->status == ORR_OK; i++) {
        character *one = &system->characters.items[i];
        archive_u32(file, &one->body);
        archive_require(file, (i == 0 || one->body > one[-1].body) &&
                                  can_be_character(system, one->body));
        archive_character(file, one);
    }
}
