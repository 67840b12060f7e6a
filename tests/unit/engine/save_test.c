// Saved bytes that are damaged, cut off or from a newer release.
#include <string.h>

#include "physics/lab.h"
#include "physics/turmoil.h"
#include "unit/engine/saved.h"

static void save_some_turmoil(saved *file)
{
    static turmoil scene;
    lab place = lab_on_earth();
    assert_ok(turmoil_fill(&scene, place.system, 1, 12));
    run(&place, 100);
    assert_int_equal(orr_system_save(place.system, file->bytes, 100, &file->size), ORR_OVER_LIMIT);
    assert_ok(orr_system_save(place.system, file->bytes, sizeof file->bytes, &file->size));
    lab_close(&place);
}

static void assert_refused(const saved *file, size_t size, const char *cause)
{
    orr_system *system = NULL;
    orr_error error;
    assert_int_equal(orr_system_restore(file->bytes, size, NULL, &system, &error), ORR_BAD_SAVE);
    assert_null(system);
    assert_non_null(strstr(error.message, cause));
}

static void cut_damaged_or_newer_bytes_are_refused_with_the_cause(void **unused)
{
    (void)unused;
    static saved file;
    save_some_turmoil(&file);
    for (size_t at = 8; at < file.size; at += 7) {
        assert_refused(&file, at, "cut off");
        file.bytes[at] ^= 0x10;
        assert_refused(&file, file.size, "damaged");
        file.bytes[at] ^= 0x10;
    }
    assert_refused(&file, 0, "not a saved system");
    file.bytes[4] = 200;
    assert_refused(&file, file.size, "newer release");
}

static void any_changed_word_under_a_good_checksum_is_refused_or_steps_safely(void **unused)
{
    (void)unused;
    static saved original;
    static saved file;
    save_some_turmoil(&original);
    uint64_t seed = 1;
    int refused = 0;
    lab place = lab_on_earth();
    for (size_t at = 8; at < original.size - 8; at += 4) {
        file = original;
        const uint32_t word =
            random_below(&seed, 2) ? random_below(&seed, 20) : (uint32_t)random_bits(&seed);
        memcpy(&file.bytes[at], &word, sizeof word);
        seal(&file);
        orr_system *system = NULL;
        const orr_status status = orr_system_restore(file.bytes, file.size, NULL, &system, NULL);
        assert_true(status == ORR_OK || status == ORR_BAD_SAVE);
        refused += status == ORR_BAD_SAVE;
        for (int tick = 0; system && tick < 3; tick++) {
            const orr_status stepped = orr_system_update(system, place.workspace, TICK_S);
            assert_true(stepped == ORR_OK || stepped == ORR_NOT_FINITE);
        }
        orr_system_destroy(system);
    }
    assert_true(refused > 100);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cut_damaged_or_newer_bytes_are_refused_with_the_cause),
        cmocka_unit_test(any_changed_word_under_a_good_checksum_is_refused_or_steps_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
