// Checkpoints that are damaged, forged, too new or too large: an error or a sound world, always.
#include <string.h>

#include "unit/server/checkpoints.h"
#include "unit/server/churn.h"
#include "wire/decode.h"
#include "wire/field.h"
#include "world/view.h"

static wire_bytes save_after_churn(int kind, uint64_t seed)
{
    world *room = world_create(churn_scene(kind), &the.settings, &the.error);
    assert_non_null(room);
    // The timeline's last two commands are near, or still to come.
    for (int tick = 0; tick < 49; tick++) {
        step(room, 1);
        try_command(room, churn_command(room, &seed));
    }
    const wire_bytes saved = save(room);
    world_destroy(room);
    return saved;
}

static world *try_restore(wire_bytes saved)
{
    bool is_exact = false;
    return world_restore(saved, NULL, &the.settings, &is_exact, &the.error);
}

static void cut_or_damaged_bytes_are_refused(void **state)
{
    (void)state;
    // The format's version and the simulation's revision.
    const size_t header_bytes = 4;
    const wire_bytes saved = save_after_churn(CHURN_RIGID, 1);
    uint8_t *bytes = (uint8_t *)saved.data;
    for (size_t at = 0; at < saved.size; at += at < 1000 || at + 32 > saved.size ? 1 : 31) {
        assert_null(try_restore((wire_bytes){bytes, at}));
        assert_refusal(WIRE_CODE(INVALID), "checkpoint: is damaged or cut off");
        bytes[at] ^= 0x11;
        assert_true(at < header_bytes || !try_restore(saved));
        bytes[at] ^= 0x11;
    }
}

static void a_newer_format_or_an_unknown_field_is_refused_as_such(void **state)
{
    (void)state;
    const opened_checkpoint opened = open_checkpoint(save_after_churn(CHURN_PLANAR, 1));
    opened.whole->format_version = 2;
    assert_null(try_restore(seal_checkpoint(opened)));
    assert_refusal(WIRE_CODE(UNSUPPORTED), "checkpoint: is in format 2, from a newer release");

    opened.whole->format_version = 1;
    opened.state->base.n_unknown_fields = 1;
    opened.state->base.unknown_fields =
        &(ProtobufCMessageUnknownField){99, PROTOBUF_C_WIRE_TYPE_VARINT, 1, (uint8_t[]){1}};
    close_state(opened);
    assert_null(try_restore(seal_checkpoint(opened)));
    assert_refusal(WIRE_CODE(UNSUPPORTED), "checkpoint: WorldState has no field 99");
}

static void assert_over_limit(wire_bytes saved, const char *flag)
{
    assert_null(try_restore(saved));
    assert_int_equal(the.error.code, WIRE_CODE(LIMIT));
    assert_non_null(strstr(the.error.message, flag));
    the.settings = world_default_settings();
}

static void a_world_over_the_servers_limits_is_refused_with_the_flag(void **state)
{
    (void)state;
    const wire_bytes saved = save_after_churn(CHURN_RIGID, 1);
    the.settings.max_bodies = 3;
    assert_over_limit(saved, "--max-bodies");
    the.settings.max_triangles = 9;
    assert_over_limit(saved, "--max-triangles");
    the.settings.max_tick_rate = 30;
    assert_over_limit(saved, "--max-tick-rate");
    the.settings.max_bounds_m = 10;
    assert_over_limit(saved, "--max-bounds");
}

static void any_memory_cap_gives_the_world_or_says_so(void **state)
{
    (void)state;
    for (int kind = 0; kind < CHURN_KINDS; kind++) {
        the.settings = world_default_settings();
        const wire_bytes saved = save_after_churn(kind, 1);
        world *room = NULL;
        for (the.settings.max_memory_bytes = 0; !room; the.settings.max_memory_bytes += 512) {
            room = try_restore(saved);
            assert_true(room || the.error.code == WIRE_CODE(LIMIT));
        }
        assert_int_equal(save(room).size, saved.size);
        world_destroy(room);
    }
}

// Forgeries, whose checksums fit

static void forge_word(ProtobufCBinaryData system, uint64_t *seed)
{
    // As floats, or as the upper halves of doubles: huge, tiny and minus one.
    static const uint32_t extremes[] = {0x7f7fffff, 0x7fe00000, 0x60000000, 0x00000001,
                                        0x20000000, 0xbf800000, 0xbff00000, 0xfe700000};
    uint8_t *at = system.data + 4 * (size_t)random_below(seed, (uint32_t)system.len / 4);
    uint32_t word = 0;
    memcpy(&word, at, sizeof word);
    const uint32_t choices[] = {random_below(seed, 20), (uint32_t)random_bits(seed),
                                word ^ 1U << random_below(seed, 32), word + 1,
                                extremes[random_below(seed, 8)]};
    memcpy(at, &choices[random_below(seed, 5)], sizeof word);
}

static void a_particle_as_large_as_a_float_allows_is_refused(void **state)
{
    (void)state;
    world *room = make_world(JSON(
        {PARTICLES, "bodies" : [ {"mass" : 1, "shapes" : [ {"sphere" : {"radius" : 0.375}} ]} ]}));
    const opened_checkpoint opened = open_checkpoint(save(room));
    const ProtobufCBinaryData system = opened.state->system;
    for (size_t at = 0; at < system.len; at += sizeof(float))
        if (memcmp(system.data + at, (const uint8_t[]){0, 0, 0xc0, 0x3e}, sizeof(float)) == 0)
            system.data[at + 3] = 0x7e;
    close_state(opened);
    assert_null(try_restore(seal_checkpoint(opened)));
    assert_refusal(WIRE_CODE(INVALID), "checkpoint: system: the saved system contradicts itself");
}

static void forge_field(ProtobufCMessage *message, uint64_t *seed);

static void forge_value(const ProtobufCFieldDescriptor *field, void *value, uint64_t *seed)
{
    static const double numbers[] = {0, -1, 1e-300, 1e30, 1e300, -1e300};
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        forge_field(*(ProtobufCMessage **)value, seed);
    else if (field->type == PROTOBUF_C_TYPE_DOUBLE)
        *(double *)value = numbers[random_below(seed, 6)];
    else if (field->type == PROTOBUF_C_TYPE_STRING)
        *(const char **)value = random_below(seed, 2) ? "" : "ball";
    else if (field->type != PROTOBUF_C_TYPE_BYTES)
        *(uint32_t *)value = random_below(seed, 4) ? random_below(seed, 9) : UINT32_MAX;
}

// Changes or drops one value, at any depth.
static void forge_field(ProtobufCMessage *message, uint64_t *seed)
{
    for (unsigned tries = 0; tries < 4 * message->descriptor->n_fields; tries++) {
        const ProtobufCFieldDescriptor *field =
            &message->descriptor->fields[random_below(seed, message->descriptor->n_fields)];
        const wire_values values = wire_field_values(message, field);
        if (values.count == 0)
            continue;
        char *quantifier = (char *)message + field->quantifier_offset;
        void *value = (void *)wire_value_at(values, random_below(seed, (uint32_t)values.count));
        if (random_below(seed, 4))
            forge_value(field, value, seed);
        else if (field->label == PROTOBUF_C_LABEL_REPEATED)
            --*(size_t *)(void *)quantifier;
        else if (field->quantifier_offset)
            *(uint32_t *)(void *)quantifier = 0;
        else
            *(void **)value = NULL;
        return;
    }
}

static void forge_packed(const ProtobufCMessageDescriptor *descriptor, ProtobufCBinaryData *bytes,
                         uint64_t *seed)
{
    ProtobufCMessage *message = NULL;
    wire_decode(descriptor, (wire_bytes){bytes->data, bytes->len}, WIRE_STRICT, &the.arena,
                &message, &the.error);
    assert_non_null(message);
    forge_field(message, seed);
    const wire_bytes packed = pack(message);
    *bytes = (ProtobufCBinaryData){packed.size, (uint8_t *)packed.data};
}

static void forge_description(const ProtobufCMessageDescriptor *descriptor,
                              Orrery__Storage__V1__WorldThings *things, uint64_t *seed)
{
    if (things->n_present > 0)
        forge_packed(descriptor,
                     &things->present[random_below(seed, (uint32_t)things->n_present)]->description,
                     seed);
}

static wire_bytes forge(wire_bytes saved, uint64_t *seed)
{
    const opened_checkpoint opened = open_checkpoint(saved);
    Orrery__Storage__V1__WorldState *state = opened.state;
    const uint32_t way = random_below(seed, 16);
    if (way == 0)
        forge_packed(&orrery__v1__scene__descriptor, &state->settings, seed);
    else if (way <= 2)
        forge_description(&orrery__v1__added_body__descriptor, state->bodies, seed);
    else if (way == 3)
        forge_description(&orrery__v1__added_joint__descriptor, state->joints, seed);
    else if (way == 4)
        forge_description(&orrery__v1__added_force__descriptor, state->forces, seed);
    else if (way == 5)
        forge_packed(&orrery__v1__command__descriptor, &state->timeline[0]->command, seed);
    else if (way == 6)
        forge_field(&state->base, seed);
    else if (way > 7)
        for (uint32_t words = 1 + random_below(seed, 3); words > 0; words--)
            forge_word(state->system, seed);
    close_state(opened);
    if (way == 7)
        opened.whole->state.data[random_below(seed, (uint32_t)opened.whole->state.len)] ^=
            (uint8_t)(1 + random_below(seed, 255));
    return seal_checkpoint(opened);
}

static void look_at(world *room, world_view *view, uint64_t revision)
{
    world_changes changes = changes_since(room, revision);
    assert_true(world_list_touching(room, &the.arena, &changes.snapshot));
    pack(&changes.snapshot.base);
    assert_true(world_view_update(view, revision, &the.arena, &changes));
}

// Does what a room would, until the world fails.
static void use(world *room, uint64_t *seed)
{
    world_view *view = world_view_create(room, "ada");
    assert_non_null(view);
    uint64_t revision = WORLD_FROM_NOTHING;
    for (int tick = 0; tick < 4; tick++) {
        look_at(room, view, revision);
        revision = world_revision(room);
        Orrery__V1__Reply reply = ORRERY__V1__REPLY__INIT;
        world_query(room, churn_query(room, seed), &the.arena, &reply, &the.error);
        uint32_t id = 0;
        for (int i = 0; i < tick; i++)
            world_apply(room, churn_command(room, seed), &id, &the.error);
        if (!world_step(room, the.workspace, NULL, NULL, &the.error)) {
            assert_int_equal(the.error.code, WIRE_CODE(ROOM_FAILED));
            break;
        }
    }
    world_view_destroy(view);
}

static void a_forged_checkpoint_is_refused_or_gives_a_world_that_can_be_used(void **state)
{
    (void)state;
    enum {
        FORGERIES = 300
    };
    for (uint64_t round = 0; round < rounds(CHURN_KINDS); round++) {
        uint64_t seed = round;
        const wire_bytes saved = save_after_churn((int)(round % CHURN_KINDS), round);
        size_t refused = 0;
        for (int i = 0; i < FORGERIES; i++) {
            world *room = try_restore(forge(saved, &seed));
            refused += !room;
            if (room)
                use(room, &seed);
            world_destroy(room);
        }
        assert_in_range(refused, FORGERIES / 10, FORGERIES - FORGERIES / 10);
        wire_arena_release(&the.arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(cut_or_damaged_bytes_are_refused),
        WORLD_TEST(a_newer_format_or_an_unknown_field_is_refused_as_such),
        WORLD_TEST(a_world_over_the_servers_limits_is_refused_with_the_flag),
        WORLD_TEST(any_memory_cap_gives_the_world_or_says_so),
        WORLD_TEST(a_particle_as_large_as_a_float_allows_is_refused),
        WORLD_TEST(a_forged_checkpoint_is_refused_or_gives_a_world_that_can_be_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
