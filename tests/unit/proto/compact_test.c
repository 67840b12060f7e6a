// The `compact` codec, case by case: the manual's example, what things cost, and precision.
#include <stdio.h>

#include "compact/bits.h"
#include "unit/proto/compact_rig.h"

#define STEP_M (1.0 / 512)

static rig stream;

static int start(void **state)
{
    (void)state;
    rig_start(&stream, NULL, false);
    return 0;
}

static int finish(void **state)
{
    (void)state;
    rig_release(&stream);
    return 0;
}

// Holds the last frame to the manual's next table of bits, and to the bytes below that.
static void assert_frame_is_next_example(FILE *manual)
{
    const ProtobufCBinaryData frame = stream.snapshot.compact;
    bit_reader in = {.data = frame.data, .size = frame.len};
    char line[256];
    while (fgets(line, sizeof line, manual) && strncmp(line, "Bytes: `", 8) != 0)
        for (const char *bit = line + 3; strncmp(line, "| `", 3) == 0 && *bit != '`'; bit++)
            if (*bit != ' ')
                assert_int_equal(bits_get(&in, 1), *bit - '0');
    assert_int_equal((in.position + 7) / 8, frame.len);
    char *hex = line + 8;
    for (size_t i = 0; i < frame.len; i++)
        assert_int_equal(strtoul(hex, &hex, 16), frame.data[i]);
    assert_int_equal(*hex, '`');
}

static void the_manuals_example_is_what_travels(void **state)
{
    (void)state;
    FILE *manual = fopen(ORRERY_COMPACT_MANUAL, "r");
    assert_non_null(manual);
    char line[256];
    while (fgets(line, sizeof line, manual) && strncmp(line, "## Example", 10) != 0)
        continue;
    static const struct {
        uint64_t tick;
        int x;
    } moments[] = {{10, -1}, {12, 2}, {15, 6}};
    for (int i = 0; i < 3; i++) {
        compact_body bodies[] = {body_at(2, 0, 8 * STEP_M, 0),
                                 body_at(5, moments[i].x * STEP_M, 8 * STEP_M, 0)};
        bodies[1].awake = i < 2;
        rig_send(&stream, moments[i].tick, bodies, 2);
        assert_frame_is_next_example(manual);
        assert_true(stream.told[5].position[0] == moments[i].x * STEP_M);
        assert_int_equal(stream.told[5].awake, i < 2);
    }
    fclose(manual);
}

static void numbers_of_every_size_read_back_at_every_shift(void **state)
{
    (void)state;
    for (uint32_t shift = 0; shift < 32; shift++) {
        for (uint32_t n = 0; n < 3 * 33; n++) {
            const uint32_t number = (uint32_t)((UINT64_C(1) << n / 3) + n % 3 - 1);
            uint8_t bytes[32];
            bit_writer out = {.next = bytes};
            bits_put(&out, 0, n % 8);
            bits_put_code(&out, code_of(number, shift));
            bit_reader in = {bytes, (size_t)(bits_end(&out) - bytes), n % 8};
            assert_true(in.size <= CODE_MOST_BYTES + 1);
            assert_int_equal(bits_get_code(&in, shift), number);
            assert_false(bits_failed(&in));
        }
    }
}

static void zero_and_the_identity_are_exact(void **state)
{
    (void)state;
    compact_body body = body_at(1, 0, -0.0, 0);
    body.rotation[3] = -1;
    rig_send(&stream, 0, &body, 1);
    const compact_body expected = body_at(1, 0, 0, 0);
    assert_memory_equal(stream.told[1].position, expected.position, sizeof expected.position);
    assert_memory_equal(stream.told[1].rotation, expected.rotation, sizeof expected.rotation);
}

static void a_body_that_trembles_at_a_right_angle_costs_nothing(void **state)
{
    (void)state;
    compact_body body = body_at(1, 1, 2, 3);
    for (uint64_t tick = 0; tick < 10; tick++) {
        const double tremble = tick % 2 ? 1e-4 : -1e-4;
        turn_to(&body, (double[]){0, 0, 1}, acos(0) + tremble);
        body.position[0] = 1 + tremble;
        rig_send(&stream, tick, &body, 1);
        assert_int_equal(stream.snapshot.has_compact, tick == 0);
    }
}

static void falling_asleep_and_waking_arrive_with_no_motion(void **state)
{
    (void)state;
    compact_body body = body_at(1, 1, 2, 3);
    for (uint64_t tick = 0; tick < 4; tick++) {
        body.awake = tick % 2;
        rig_send(&stream, tick, &body, 1);
        assert_int_equal(stream.told_count, 1);
        assert_int_equal(stream.told[1].awake, body.awake);
    }
}

// In bits for each body in a frame, once the predictor has settled. Ids are far apart.
static double steady_cost(uint32_t rate,
                          void (*move)(compact_body *, uint32_t index, double time_s))
{
    enum {
        SETTLING_FRAMES = 10,
        FRAMES = 100
    };
    size_t bytes = 0;
    for (uint32_t frame = 0; frame < SETTLING_FRAMES + FRAMES; frame++) {
        const uint32_t tick = frame * 60 / rate;
        compact_body bodies[RIG_IDS];
        for (uint32_t i = 0; i < RIG_IDS; i++) {
            bodies[i] = body_at(1001 * i + 1, i, 0, 0);
            move(&bodies[i], i, tick / 60.0);
        }
        const size_t size = rig_send(&stream, tick, bodies, RIG_IDS);
        bytes += frame < SETTLING_FRAMES ? 0 : size;
    }
    return 8.0 * (double)bytes / FRAMES / RIG_IDS;
}

static void slide(compact_body *body, uint32_t index, double time_s)
{
    body->position[1] = (50 + 0.37 * index) * time_s;
}

// At an even speed only rounding is left: a miss of at most 2 steps, which takes at most 5 bits and
// usually 1 to 3. Five more columns, or an index by id, would add at least 5.
static void constant_columns_and_sparse_ids_are_nearly_free(void **state)
{
    (void)state;
    assert_true(steady_cost(30, slide) < 3);
}

// Taking the gaps of 2 and 3 ticks for equal would miss by over 400 steps, or 10 bits.
static void uneven_gaps_between_frames_are_predicted(void **state)
{
    (void)state;
    assert_true(steady_cost(25, slide) < 5);
}

// A whole turn between each two components. A frame's fixed part and a reform take 18 bits, and
// starting afresh would miss by 255 steps or more, which takes 18 besides.
static void a_change_of_the_largest_component_is_predicted(void **state)
{
    (void)state;
    uint64_t tick = 0;
    for (int from = 0; from < 4; from++) {
        for (int to = 0; to < 4; to++) {
            for (int step = 0; from != to && step < 640; step++) {
                compact_body body = {.id = 1, .awake = true};
                body.rotation[from] = cos(0.01 * step);
                body.rotation[to] = sin(0.01 * step);
                const size_t size = rig_send(&stream, tick++, &body, 1);
                assert_true(step < 20 || size <= 4);
            }
        }
    }
}

static void a_jump_of_any_size_arrives_exactly(void **state)
{
    (void)state;
    for (int power = 2; power < 32; power++) {
        for (int offset = -7; offset <= 7; offset++) {
            const double steps = fmin(ldexp(1, power) + abs(offset) - 4, INT32_MAX);
            const compact_body before = body_at(1, 0, 0, 0);
            const compact_body after = body_at(1, copysign(steps, offset) * STEP_M, 0, 0);
            rig_begin(&stream, 0)->keyframe = true;
            rig_encode(&stream, &before, 1);
            rig_decode(&stream, &stream.snapshot);
            rig_send(&stream, 1, &after, 1);
            assert_true(stream.told[1].position[0] == after.position[0]);
        }
    }
}

static void one_moving_body_makes_a_frame_of_three_bytes(void **state)
{
    (void)state;
    for (uint32_t tick = 0; tick < 30; tick++) {
        const compact_body body = body_at(7, 0.1 * tick, 0.013 * tick, 0);
        const size_t size = rig_send(&stream, tick, &body, 1);
        assert_true(tick < 10 || size <= 3);
    }
}

static void assert_refused(Orrery__V1__Precision given, const char *message)
{
    Orrery__V1__Precision settled;
    wire_error error;
    assert_false(
        compact_settle_precision(&given, (compact_reach){1, 4000, 1000}, &settled, &error));
    assert_string_equal(error.message, message);
}

static void a_precision_out_of_range_is_refused_with_the_remedy(void **state)
{
    (void)state;
    const Orrery__V1__Precision unset = ORRERY__V1__PRECISION__INIT;
    Orrery__V1__Precision given = unset;
    given.has_position = true;
    assert_refused(given, "position: must be from 1e-30 to 1e+30, got 0");
    given.position = 1e-6;
    assert_refused(given,
                   "position: 2^30 steps of 0.000001 fall short of the scene's bounds (4000); "
                   "use a step of 3.76e-06 or more, or reduce the scene's bounds");
    given = unset;
    given.has_velocity = true;
    given.velocity = 1e-7;
    assert_refused(given,
                   "velocity: 2^30 steps of 1e-7 fall short of the scene's max_speed "
                   "(1000); use a step of 9.41e-07 or more, or reduce the scene's max_speed");
    given = unset;
    given.rotation_bits = 25;
    assert_refused(given, "rotation_bits: must be from 4 to 24, got 25");
    given = unset;
    given.angular_velocity = -1;
    assert_refused(given, "angular_velocity: must be from 0.0001 to 1e+30, got -1");
}

static void default_steps_follow_the_scenes_units(void **state)
{
    (void)state;
    Orrery__V1__Precision settled;
    wire_error error;
    assert_true(compact_settle_precision(NULL, (compact_reach){100, 1e8, 1e7}, &settled, &error));
    assert_true(settled.position == 100.0 / 512 && settled.velocity == 100.0 / 64);
    assert_true(settled.rotation_bits == 9 && settled.angular_velocity == 1.0 / 64);

    compact_grid grid;
    assert_false(compact_grid_init(&grid, NULL));
    settled.position = 0;
    assert_false(compact_grid_init(&grid, &settled));
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_manuals_example_is_what_travels),
        CASE(numbers_of_every_size_read_back_at_every_shift),
        CASE(zero_and_the_identity_are_exact),
        CASE(a_body_that_trembles_at_a_right_angle_costs_nothing),
        CASE(falling_asleep_and_waking_arrive_with_no_motion),
        CASE(constant_columns_and_sparse_ids_are_nearly_free),
        CASE(uneven_gaps_between_frames_are_predicted),
        CASE(a_change_of_the_largest_component_is_predicted),
        CASE(a_jump_of_any_size_arrives_exactly),
        CASE(one_moving_body_makes_a_frame_of_three_bytes),
        CASE(a_precision_out_of_range_is_refused_with_the_remedy),
        CASE(default_steps_follow_the_scenes_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
