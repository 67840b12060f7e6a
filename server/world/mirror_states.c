// Keeps the state of each of a mirror's bodies, from either encoding.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "world/mirror_private.h"

enum {
    FIRST_CAPACITY = 16,
};

/// A value can move by this many steps and still round as it did.
static const double rounding_slack = 0.49;

// Slots

static size_t block_size(size_t capacity)
{
    return capacity * (sizeof(mirror_slot) + sizeof(orr_body_id));
}

static bool grow(world *room, wire_error *error)
{
    world_mirror *self = room->mirror;
    const uint32_t capacity = self->capacity ? 2 * self->capacity : FIRST_CAPACITY;
    mirror_slot *slots = world_allocate(&room->memory, block_size(capacity), error);
    if (!slots)
        return false;
    orr_body_id *awake = (orr_body_id *)(slots + capacity);
    if (self->slots) {
        memcpy(slots, self->slots, self->capacity * sizeof *slots);
        memcpy(awake, self->awake, self->awake_count * sizeof *awake);
    }
    world_release(&room->memory, self->slots, block_size(self->capacity));
    self->slots = slots;
    self->awake = awake;
    self->capacity = capacity;
    return true;
}

uint64_t mirror_take_slot(world *self, uint64_t user_data, wire_error *error)
{
    world_mirror *mirror = self->mirror;
    if (!mirror->first_free && mirror->used + 1 >= mirror->capacity && !grow(self, error))
        return 0;
    const uint32_t slot = mirror->first_free ? mirror->first_free : ++mirror->used;
    if (mirror->first_free)
        mirror->first_free = mirror->slots[slot].place;
    mirror->slots[slot].state = (orr_body_state){.rotation.w = 1, .user_data = user_data};
    return slot;
}

static void set_awake(world_mirror *self, uint64_t handle, bool awake)
{
    mirror_slot *slot = &self->slots[handle];
    if (awake && !slot->state.awake) {
        slot->place = self->awake_count++;
        self->awake[slot->place] = (orr_body_id){handle};
    } else if (!awake && slot->state.awake) {
        const orr_body_id last = self->awake[--self->awake_count];
        self->awake[slot->place] = last;
        self->slots[last.value].place = slot->place;
    }
    slot->state.awake = awake;
}

void mirror_free_slot(world_mirror *self, uint64_t handle)
{
    set_awake(self, handle, false);
    self->slots[handle].place = self->first_free;
    self->first_free = (uint32_t)handle;
}

void mirror_release_states(world *self)
{
    world_mirror *mirror = self->mirror;
    compact_decoder_release(&mirror->decoder);
    world_release(&self->memory, mirror->slots, block_size(mirror->capacity));
    mirror->slots = NULL;
    mirror->capacity = mirror->used = mirror->first_free = mirror->awake_count = 0;
}

// States

static orr_vec3 vector_of(const double v[3])
{
    return (orr_vec3){v[0], v[1], v[2]};
}

static bool set_state(world *self, const compact_body *body, wire_error *error)
{
    registry_entry *entry = registry_find_id(&self->bodies, body->id);
    if (!entry)
        return wire_fail(error, WIRE_CODE(INVALID), "no such body: %" PRIu32, body->id);
    orr_body_state *state = &self->mirror->slots[entry->handle].state;
    const double *q = body->rotation;
    state->position = vector_of(body->position);
    state->rotation = (orr_quat){q[0], q[1], q[2], q[3]};
    state->velocity = vector_of(body->velocity);
    state->angular_velocity = vector_of(body->angular_velocity);
    set_awake(self->mirror, entry->handle, body->awake);
    // As in any world, those that are awake are read whenever a stream asks.
    if (!body->awake)
        registry_touch(&self->bodies, entry, world_next_revision(self));
    return true;
}

// Near a tie, the component that was left out can come back smaller than another, and a stream
// would then round the rotation to other integers. The original was in the same cell of the grid,
// on the side towards 0.
static void keep_largest(const compact_state *state, double step, double rotation[4])
{
    const uint32_t largest = state->form & COMPACT_LARGEST_MASK;
    const int32_t *steps = state->vectors[COMPACT_ROTATION];
    double least_steps = 0;
    for (uint32_t i = 0; i < 3; i++) {
        // A tie goes to the later component.
        const double winning_steps = fabs((double)steps[i]) + (i >= largest) - rounding_slack;
        least_steps = winning_steps > least_steps ? winning_steps : least_steps;
    }
    if (rotation[largest] >= least_steps * step)
        return;
    double squares = 0;
    for (uint32_t i = 0; i < 3; i++) {
        const double smaller = steps[i] ? steps[i] - copysign(rounding_slack, steps[i]) : 0;
        rotation[i + (i >= largest)] = smaller * step;
        squares += smaller * step * smaller * step;
    }
    rotation[largest] = fmax(sqrt(fmax(1 - squares, 0)), least_steps * step);
}

static bool take_compact_state(void *user, const compact_state *state, wire_error *error)
{
    world *self = user;
    const compact_grid *grid = &self->mirror->grid;
    compact_body body;
    compact_dequantise(grid, state, &body);
    keep_largest(state, grid->step[COMPACT_ROTATION], body.rotation);
    return set_state(self, &body, error);
}

static void widen(const float *column, size_t row, size_t width, double *out)
{
    for (size_t i = 0; i < width; i++)
        out[i] = column[row * width + i];
}

static bool take_plain_states(world *self, const Orrery__V1__PlainStates *plain, wire_error *error)
{
    const size_t count = plain->n_ids;
    const size_t velocity_count = plain->n_velocities ? 3 * count : 0;
    if (plain->n_positions != 3 * count || plain->n_rotations != 4 * count ||
        plain->n_velocities != velocity_count || plain->n_angular_velocities != velocity_count)
        return wire_fail(error, WIRE_CODE(INVALID), "has columns of different lengths");
    size_t asleep = 0;
    for (size_t row = 0; row < count; row++) {
        compact_body body = {.id = plain->ids[row]};
        body.awake = asleep == plain->n_asleep || plain->asleep[asleep] != body.id;
        asleep += !body.awake;
        widen(plain->positions, row, 3, body.position);
        widen(plain->rotations, row, 4, body.rotation);
        if (velocity_count > 0) {
            widen(plain->velocities, row, 3, body.velocity);
            widen(plain->angular_velocities, row, 3, body.angular_velocity);
        }
        if (!set_state(self, &body, error))
            return false;
    }
    return true;
}

bool mirror_feed_states(const feeding *now)
{
    world *room = now->room;
    if (now->snapshot->plain && !take_plain_states(room, now->snapshot->plain, now->error))
        return wire_error_in_field(now->error, "plain");
    return compact_decode(&room->mirror->decoder, now->snapshot, room->bodies.count,
                          take_compact_state, room, now->error) ||
           wire_error_in_field(now->error, "compact");
}
