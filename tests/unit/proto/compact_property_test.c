// The `compact` codec on random rooms, and on frames that are damaged.
#include "unit/proto/compact_rig.h"

enum {
    SEEDS = 48,
    FRAMES = 120
};

typedef struct actor {
    compact_body body;
    bool present, is_new;
    double angle, speed_m;
} actor;

typedef struct room {
    uint64_t seed, tick;
    Orrery__V1__Precision precision;
    bool velocities;
    actor actors[RIG_IDS];
    /// What the next snapshot has to tell.
    Orrery__V1__RemovedBody removed[RIG_IDS], *removed_list[RIG_IDS];
    compact_body offered[RIG_IDS];
    size_t removed_count, offered_count;
} room;

static void start_room(room *self, uint64_t seed)
{
    // Ticks pass 2^32 early on.
    *self = (room){.seed = seed,
                   .tick = UINT32_MAX - 100,
                   .precision = ORRERY__V1__PRECISION__INIT,
                   .velocities = seed % 2};
    self->precision.has_position = self->precision.has_velocity = true;
    self->precision.position = (double[]){1.0 / 512, 0.01, 4e-6}[seed % 3];
    self->precision.velocity = self->precision.position;
    self->precision.rotation_bits = (uint32_t[]){9, 4, 16, 24}[seed / 6 % 4];
    self->precision.angular_velocity = 1.0 / 64;
}

static bool one_in(room *self, uint32_t odds)
{
    return random_below(&self->seed, odds) == 0;
}

static void teleport(room *self, actor *it)
{
    it->speed_m = pow(10, random_between(&self->seed, -4, 0));
    it->angle = random_between(&self->seed, 0, 13);
    for (int i = 0; i < 3; i++) {
        it->body.position[i] = random_between(&self->seed, -4000, 4000);
        it->body.velocity[i] = random_between(&self->seed, -1, 1) * it->speed_m;
        it->body.angular_velocity[i] = random_between(&self->seed, -9, 9);
    }
}

static void act(room *self, uint32_t slot)
{
    actor *it = &self->actors[slot];
    it->is_new = !it->present && one_in(self, 4);
    if (it->is_new) {
        // The ids span all 32 bits.
        *it = (actor){body_at(slot << 25 | slot, 0, 0, 0), .present = true, .is_new = true};
    } else if (it->present && one_in(self, 40)) {
        it->present = false;
        self->removed[self->removed_count].id = it->body.id;
        self->removed_list[self->removed_count] = &self->removed[self->removed_count];
        self->removed_count++;
    }
    if (!it->present)
        return;
    if (it->is_new || one_in(self, 200))
        teleport(self, it);
    it->body.awake ^= one_in(self, 30);
    for (int i = 0; it->body.awake && i < 3; i++) {
        it->body.velocity[i] += random_between(&self->seed, -0.05, 0.05) * it->speed_m;
        it->body.position[i] += it->body.velocity[i];
        it->angle += it->speed_m / 3;
    }
    turn_to(&it->body, it->body.angular_velocity, it->angle);
}

// As under a budget, some frames leave out most bodies.
static void advance(room *self)
{
    self->tick +=
        one_in(self, 20) ? 250 + random_below(&self->seed, 10) : random_below(&self->seed, 4);
    self->removed_count = self->offered_count = 0;
    const uint32_t odds = one_in(self, 3) ? 8 : 1;
    for (uint32_t slot = 0; slot < RIG_IDS; slot++) {
        act(self, slot);
        const actor *it = &self->actors[slot];
        if (it->present && (it->is_new || one_in(self, odds)))
            self->offered[self->offered_count++] = it->body;
    }
}

static void encode(room *from, rig *stream, size_t count)
{
    Orrery__V1__Snapshot *snapshot = rig_begin(stream, from->tick);
    snapshot->removed_bodies = from->removed_list;
    snapshot->n_removed_bodies = from->removed_count;
    rig_encode(stream, from->offered, count);
}

static void assert_within_half(const double *told, const double *truth, double step)
{
    for (int i = 0; i < 3; i++)
        assert_near(told[i], truth[i], 0.500001 * step);
}

static void assert_same_rotation(const double *told, const double *truth, uint32_t bits)
{
    const double step = sqrt(0.5) / (pow(2, bits - 1) - 1);
    double dot = 0;
    for (int i = 0; i < 4; i++)
        dot += told[i] * truth[i];
    int beyond_half = 0;
    for (int i = 0; i < 4; i++) {
        const double fault = fabs(told[i] - copysign(1, dot) * truth[i]);
        // The one that is left out gathers the others' errors, and more when steps are huge.
        assert_true(fault <= step * (1.501 + 10 * step));
        beyond_half += fault > 0.500001 * step;
    }
    assert_true(beyond_half <= 1);
}

static void assert_told(const room *of, const rig *client)
{
    for (size_t i = 0; i < of->offered_count; i++) {
        const compact_body *truth = &of->offered[i];
        const compact_body *told = &client->told[truth->id % RIG_IDS];
        assert_int_equal(told->id, truth->id);
        assert_int_equal(told->awake, truth->awake);
        assert_within_half(told->position, truth->position, of->precision.position);
        assert_same_rotation(told->rotation, truth->rotation, of->precision.rotation_bits);
        if (!of->velocities)
            continue;
        assert_within_half(told->velocity, truth->velocity, of->precision.velocity);
        assert_within_half(told->angular_velocity, truth->angular_velocity, 1.0 / 64);
    }
}

static size_t count_costly(const room *of, const rig *stream)
{
    size_t count = 0;
    for (size_t i = 0; i < of->offered_count; i++) {
        compact_state state;
        compact_quantise(&stream->grid, &of->offered[i], of->velocities, &state);
        count += compact_cost_bits(&stream->encoder, &state, of->tick) > 0;
    }
    return count;
}

// The wanderer joins late, is forked to a stream of its own that misses bodies, and comes back.
static void follow(room *world, rig *shared, rig *wanderer, bool *is_private)
{
    if (*is_private && one_in(world, 8)) {
        assert_true(compact_encode_full(&shared->encoder, &shared->arena, &shared->snapshot));
        compact_encoder_release(&wanderer->encoder);
        *is_private = false;
    }
    if (*is_private) {
        world->offered_count /= 2;
        encode(world, wanderer, world->offered_count);
    }
    rig_decode(wanderer, *is_private ? &wanderer->snapshot : &shared->snapshot);
    assert_told(world, wanderer);
    if (!*is_private && one_in(world, 8)) {
        assert_true(compact_encoder_copy(&wanderer->encoder, &shared->encoder));
        *is_private = true;
    }
}

static void every_client_is_within_half_a_step_at_every_snapshot(void **state)
{
    (void)state;
    static room world;
    static rig shared, wanderer;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        start_room(&world, seed);
        rig_start(&shared, &world.precision, world.velocities);
        rig_start(&wanderer, &world.precision, world.velocities);
        bool is_private = true;
        for (int frame = 0; frame < FRAMES; frame++) {
            advance(&world);
            const size_t costly = count_costly(&world, &shared);
            encode(&world, &shared, world.offered_count);
            rig_decode(&shared, &shared.snapshot);
            assert_told(&world, &shared);
            assert_int_equal(shared.told_count, costly);
            assert_int_equal(count_costly(&world, &shared), 0);
            if (frame > 10)
                follow(&world, &shared, &wanderer, &is_private);
        }
        rig_release(&shared);
        rig_release(&wanderer);
    }
}

static bool check_sane(void *user, const compact_state *state, wire_error *error)
{
    (void)error;
    compact_body body;
    compact_dequantise(user, state, &body);
    const double *q = body.rotation;
    assert_near(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3], 1, 1e-9);
    return true;
}

// On a copy of the client, and in a block of just that size, so that a sanitizer sees an overrun.
static bool try_frame(rig *client, const uint8_t *bytes, size_t size)
{
    compact_decoder decoder = {.table.velocities = client->decoder.table.velocities};
    assert_true(compact_table_merge(&decoder.table, &client->decoder.table));
    Orrery__V1__Snapshot snapshot = client->snapshot;
    snapshot.has_compact = true;
    snapshot.compact = (ProtobufCBinaryData){size, size ? malloc(size) : NULL};
    if (snapshot.compact.data)
        memcpy(snapshot.compact.data, bytes, size);
    wire_error error;
    const bool read =
        compact_decode(&decoder, &snapshot, RIG_IDS, check_sane, &client->grid, &error);
    assert_true(read || error.code == WIRE_CODE(PROTOCOL));
    assert_true(decoder.table.count <= RIG_IDS);
    for (size_t rank = 1; rank < decoder.table.count; rank++)
        assert_true(compact_track_at(&decoder.table, rank - 1)->id <
                    compact_track_at(&decoder.table, rank)->id);
    free(snapshot.compact.data);
    compact_decoder_release(&decoder);
    return read;
}

static void damage(rig *client, uint64_t *seed)
{
    const ProtobufCBinaryData frame = client->snapshot.compact;
    uint8_t *bytes = wire_arena_allocate(&client->arena, frame.len + 1, 1);
    memcpy(bytes, frame.data, frame.len);
    bytes[frame.len] = 0;
    assert_true(try_frame(client, bytes, frame.len));
    assert_false(try_frame(client, bytes, frame.len + 1));
    assert_false(try_frame(client, bytes, frame.len - 1));
    assert_false(try_frame(client, bytes, 0));
    for (int i = 0; i < 8; i++) {
        assert_false(try_frame(client, frame.data, random_below(seed, (uint32_t)frame.len)));
        bytes[random_below(seed, (uint32_t)frame.len)] ^= (uint8_t)(1 << random_below(seed, 8));
        try_frame(client, bytes, frame.len);
    }
    // From bytes of all kinds to long runs of zeros, which are large numbers.
    for (uint32_t odds = 1; odds <= 8; odds++) {
        for (size_t i = 0; i < frame.len; i++)
            bytes[i] = i > 0 && random_below(seed, odds) ? 0 : (uint8_t)random_bits(seed);
        try_frame(client, bytes, frame.len);
    }
}

static void a_cut_frame_is_refused_and_a_garbled_one_does_no_harm(void **state)
{
    (void)state;
    static room world;
    static rig stream;
    for (uint64_t seed = 0; seed < SEEDS / 4; seed++) {
        start_room(&world, seed);
        rig_start(&stream, &world.precision, world.velocities);
        for (int frame = 0; frame < FRAMES / 4; frame++) {
            advance(&world);
            encode(&world, &stream, world.offered_count);
            if (frame % 5 == 4)
                assert_true(compact_encode_full(&stream.encoder, &stream.arena, &stream.snapshot));
            if (stream.snapshot.has_compact)
                damage(&stream, &world.seed);
            rig_decode(&stream, &stream.snapshot);
        }
        rig_release(&stream);
    }
}

static void a_frame_cannot_track_more_bodies_than_the_client_knows(void **state)
{
    (void)state;
    static rig stream;
    rig_start(&stream, NULL, false);
    rig_begin(&stream, 0);
    rig_encode(&stream, (compact_body[]){body_at(1, 0, 0, 0), body_at(2, 0, 0, 0)}, 2);
    wire_error error;
    assert_false(
        compact_decode(&stream.decoder, &stream.snapshot, 1, rig_note_state, &stream, &error));
    assert_string_equal(error.message, "a compact frame tracks more bodies than there are");
    assert_int_equal(stream.decoder.table.capacity, 0);
    rig_release(&stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_client_is_within_half_a_step_at_every_snapshot),
        cmocka_unit_test(a_cut_frame_is_refused_and_a_garbled_one_does_no_harm),
        cmocka_unit_test(a_frame_cannot_track_more_bodies_than_the_client_knows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
