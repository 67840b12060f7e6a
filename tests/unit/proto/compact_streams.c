// Writes and reads streams with the C codec, as a yardstick for decoders in other languages.
// A stream is a series of Snapshots, each after its length as four bytes, lowest first.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compact/decoder.h"
#include "compact/encoder.h"
#include "compact/quantise.h"
#include "support/random.h"

static const char USAGE[] =
    "Usage: compact_streams eventful SEED BODIES SNAPSHOTS  all that a stream can hold\n"
    "       compact_streams busy SEED BODIES SNAPSHOTS      bodies that never stop\n"
    "       compact_streams read    for each snapshot of its input, a line: `error`, or\n"
    "                               `id form number...;` for each state\n"
    "In an eventful stream, bit 0 of SEED asks for velocities and bit 1 for the finest precision.";

enum {
    MOST_BODIES = 4096,
    MOST_SNAPSHOT_BYTES = 1 << 20
};

static const double TICK_S = 1.0 / 60, GRAVITY_M_S2 = 9.81, REACH_M = 4000;

static void require(bool holds, const char *problem)
{
    if (holds)
        return;
    fprintf(stderr, "%s\n", problem);
    exit(EXIT_FAILURE);
}

typedef struct actor {
    compact_body body;
    bool is_present;
    double axis[3], angle, spin;
} actor;

typedef struct writer {
    uint64_t seed, tick;
    bool is_eventful;
    compact_grid grid;
    compact_encoder encoder;
    size_t actor_count;
    actor actors[MOST_BODIES];
    // Of the snapshot that is being made.
    Orrery__V1__Snapshot snapshot;
    Orrery__V1__AddedBody added[MOST_BODIES], *added_list[MOST_BODIES];
    Orrery__V1__RemovedBody removed[MOST_BODIES], *removed_list[MOST_BODIES];
    compact_state states[MOST_BODIES];
} writer;

static bool happens(writer *self, uint32_t one_in)
{
    return self->is_eventful && random_below(&self->seed, one_in) == 0;
}

static void throw_from_anywhere(writer *self, actor *thrown, double reach_m)
{
    double squares = 0;
    for (int i = 0; i < 3; i++) {
        thrown->body.position[i] = random_between(&self->seed, -reach_m, reach_m);
        thrown->body.velocity[i] = random_between(&self->seed, -5, 5);
        thrown->axis[i] = random_between(&self->seed, -1, 1);
        squares += thrown->axis[i] * thrown->axis[i];
    }
    thrown->spin = random_between(&self->seed, 1, 8);
    for (int i = 0; i < 3; i++) {
        thrown->axis[i] /= sqrt(squares);
        thrown->body.angular_velocity[i] = thrown->axis[i] * thrown->spin;
    }
    thrown->body.awake = true;
}

/// It tumbles, and bounces on the plane y = 0.
static void fly(actor *self, double span_s)
{
    compact_body *body = &self->body;
    body->velocity[1] = body->position[1] < 0 ? 5 : body->velocity[1] - GRAVITY_M_S2 * span_s;
    self->angle += self->spin * span_s;
    for (int i = 0; i < 3; i++) {
        body->position[i] += body->velocity[i] * span_s;
        body->rotation[i] = self->axis[i] * sin(self->angle / 2);
    }
    body->rotation[3] = cos(self->angle / 2);
}

static void list_added(writer *self, uint32_t id)
{
    const size_t at = self->snapshot.n_added_bodies++;
    orrery__v1__added_body__init(&self->added[at]);
    self->added[at].has_id = true;
    self->added[at].id = id;
    self->added_list[at] = &self->added[at];
}

static void list_removed(writer *self, uint32_t id)
{
    const size_t at = self->snapshot.n_removed_bodies++;
    orrery__v1__removed_body__init(&self->removed[at]);
    self->removed[at].has_id = true;
    self->removed[at].id = id;
    self->removed_list[at] = &self->removed[at];
}

/// Returns whether the snapshot has its state.
static bool act(writer *self, actor *each, double span_s)
{
    const bool was_known = each->is_present && !self->snapshot.keyframe;
    if (happens(self, each->is_present ? 60 : 15))
        each->is_present = !each->is_present;
    if (was_known && !each->is_present)
        list_removed(self, each->body.id);
    if (!each->is_present)
        return false;
    if (happens(self, 20))
        each->body.awake = !each->body.awake;
    if (happens(self, 100))
        throw_from_anywhere(self, each, REACH_M / 2);
    fly(each, each->body.awake ? span_s : 0);
    if (!was_known)
        list_added(self, each->body.id);
    return !was_known || !happens(self, 10);
}

/// As for a client that joins a stream which others are reading.
static void make_keyframe_afterwards(writer *self)
{
    self->snapshot.keyframe = true;
    self->snapshot.n_added_bodies = self->snapshot.n_removed_bodies = 0;
    for (size_t i = 0; i < self->actor_count; i++)
        if (self->actors[i].is_present)
            list_added(self, self->actors[i].body.id);
}

static void put_snapshot(const Orrery__V1__Snapshot *snapshot)
{
    static uint8_t bytes[4 + MOST_SNAPSHOT_BYTES];
    const size_t size = orrery__v1__snapshot__get_packed_size(snapshot);
    require(size <= MOST_SNAPSHOT_BYTES, "a snapshot is too large");
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(size >> 8 * i);
    orrery__v1__snapshot__pack(snapshot, bytes + 4);
    require(fwrite(bytes, 4 + size, 1, stdout) == 1, "cannot write");
}

static void write_snapshot(writer *self, bool is_first)
{
    // The predictor gives up at 256 ticks.
    static const uint32_t ODD_GAPS[] = {0, 1, 3, 7, 255, 256};
    const uint32_t gap = happens(self, 4) ? ODD_GAPS[random_below(&self->seed, 6)] : 2;
    Orrery__V1__Snapshot *snapshot = &self->snapshot;
    orrery__v1__snapshot__init(snapshot);
    snapshot->has_tick = snapshot->has_keyframe = true;
    snapshot->tick = self->tick += gap;
    snapshot->keyframe = is_first || happens(self, 50);
    snapshot->added_bodies = self->added_list;
    snapshot->removed_bodies = self->removed_list;

    size_t count = 0;
    for (size_t i = 0; i < self->actor_count; i++)
        if (act(self, &self->actors[i], fmin(gap, 10) * TICK_S))
            compact_quantise(&self->grid, &self->actors[i].body, self->encoder.table.velocities,
                             &self->states[count++]);
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    require(compact_encode(&self->encoder, self->states, count, &arena, snapshot), "out of memory");
    if (happens(self, 15)) {
        if (happens(self, 2))
            make_keyframe_afterwards(self);
        require(compact_encode_full(&self->encoder, &arena, snapshot), "out of memory");
    }
    put_snapshot(snapshot);
    wire_arena_release(&arena);
}

static void start_grid(compact_grid *grid, bool is_finest)
{
    Orrery__V1__Precision finest = ORRERY__V1__PRECISION__INIT, settled;
    finest.has_position = finest.has_rotation_bits = true;
    finest.position = 0.000004;
    finest.rotation_bits = 24;
    wire_error error;
    const compact_reach reach = {.units_per_metre = 1, .position = REACH_M, .speed = 1000};
    require(compact_settle_precision(is_finest ? &finest : NULL, reach, &settled, &error) &&
                compact_grid_init(grid, &settled),
            "the precision is refused");
}

static void write_stream(bool is_eventful, uint64_t seed, size_t body_count, size_t snapshot_count)
{
    static writer self;
    require(body_count <= MOST_BODIES, "too many bodies");
    self.seed = seed;
    self.is_eventful = is_eventful;
    self.actor_count = body_count;
    self.encoder.table.velocities = is_eventful && (seed & 1);
    // Both the ticks and the ids of an eventful stream reach the end of 32 bits.
    self.tick = is_eventful ? UINT32_MAX - 500 : 0;
    start_grid(&self.grid, is_eventful && (seed & 2));
    for (uint32_t i = 0, id = 1; i < body_count; i++, id += happens(&self, 5) ? 1000 : 1) {
        self.actors[i].body.id = is_eventful && i + 1 == body_count ? UINT32_MAX : id;
        self.actors[i].is_present = true;
        throw_from_anywhere(&self, &self.actors[i], 10);
    }
    for (size_t i = 0; i < snapshot_count; i++)
        write_snapshot(&self, i == 0);
    compact_encoder_release(&self.encoder);
}

typedef struct reader {
    compact_decoder decoder;
    size_t known_count, state_count;
    uint32_t known[MOST_BODIES];
    compact_state states[MOST_BODIES];
} reader;

/// Returns `known_count` for a body that is unknown.
static size_t place_of(const reader *self, uint32_t id)
{
    size_t place = 0;
    while (place < self->known_count && self->known[place] != id)
        place++;
    return place;
}

static void note_bodies(reader *self, const Orrery__V1__Snapshot *snapshot)
{
    if (snapshot->keyframe)
        self->known_count = 0;
    require(self->known_count + snapshot->n_added_bodies <= MOST_BODIES, "too many bodies");
    for (size_t i = 0; i < snapshot->n_added_bodies; i++)
        self->known[self->known_count++] = snapshot->added_bodies[i]->id;
    for (size_t i = 0; i < snapshot->n_removed_bodies; i++) {
        const size_t place = place_of(self, snapshot->removed_bodies[i]->id);
        if (place < self->known_count)
            self->known[place] = self->known[--self->known_count];
    }
}

static bool note_state(void *user, const compact_state *state, wire_error *error)
{
    reader *self = user;
    if (place_of(self, state->id) == self->known_count || self->state_count == MOST_BODIES)
        return wire_fail(error, WIRE_CODE(INVALID), "a state has no body");
    self->states[self->state_count++] = *state;
    return true;
}

static void print_states(reader *self, const Orrery__V1__Snapshot *snapshot)
{
    wire_error error;
    note_bodies(self, snapshot);
    self->state_count = 0;
    if (!compact_decode(&self->decoder, snapshot, self->known_count, note_state, self, &error)) {
        puts("error");
        return;
    }
    const int number_count = self->decoder.table.velocities ? 12 : 6;
    for (size_t i = 0; i < self->state_count; i++) {
        const compact_state *state = &self->states[i];
        printf("%" PRIu32 " %" PRIu32, state->id, state->form);
        for (int number = 0; number < number_count; number++)
            printf(" %" PRId32, state->vectors[number / 3][number % 3]);
        putchar(';');
    }
    putchar('\n');
}

static void read_stream(void)
{
    static reader self;
    static uint8_t bytes[MOST_SNAPSHOT_BYTES];
    while (fread(bytes, 4, 1, stdin) == 1) {
        size_t size = 0;
        for (int i = 0; i < 4; i++)
            size |= (size_t)bytes[i] << 8 * i;
        require(size <= sizeof bytes && fread(bytes, 1, size, stdin) == size, "a length is wrong");
        Orrery__V1__Snapshot *snapshot = orrery__v1__snapshot__unpack(NULL, size, bytes);
        require(snapshot != NULL, "a snapshot is malformed");
        print_states(&self, snapshot);
        orrery__v1__snapshot__free_unpacked(snapshot, NULL);
    }
    compact_decoder_release(&self.decoder);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "read") == 0) {
        read_stream();
    } else {
        const bool is_eventful = argc == 5 && strcmp(argv[1], "eventful") == 0;
        require(is_eventful || (argc == 5 && strcmp(argv[1], "busy") == 0), USAGE);
        write_stream(is_eventful, strtoull(argv[2], NULL, 10), strtoul(argv[3], NULL, 10),
                     strtoul(argv[4], NULL, 10));
    }
    require(fflush(stdout) == 0, "cannot write");
    return EXIT_SUCCESS;
}
