// What the command shows people: percentiles, other people's text, and the table of bodies.
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "body_table.h"
#include "load/histogram.h"
#include "play_server.h"
#include "safe_text.h"

static int compare(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void percentiles_are_within_one_percent_above_those_of_the_sorted_samples(void **state)
{
    (void)state;
    enum {
        COUNT = 1000
    };
    static histogram samples;
    assert_int_equal(histogram_percentile(&samples, 500), 0);
    uint64_t seed = 5, sorted[COUNT];
    for (int i = 0; i < COUNT; i++) {
        sorted[i] = i == 0 ? UINT64_MAX : random_bits(&seed) >> random_below(&seed, 64);
        histogram_add(&samples, sorted[i]);
    }
    qsort(sorted, COUNT, sizeof *sorted, compare);
    for (uint32_t rank = 1; rank <= COUNT; rank++) {
        uint64_t exact = sorted[rank - 1], reported = histogram_percentile(&samples, rank);
        assert_true(reported >= exact && reported - exact <= exact / 100);
    }
}

static void cells_escape_controls_and_take_exactly_their_width(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int width;
        const char *shown;
    } cases[] = {
        {"ab", 4, "ab  "},          {"abcdef", 4, "abc~"},  {"\x1b[2J\n", 11, "\\x1b[2J\\x0a"},
        {"\xc2\x9b", 6, "\\u009b"}, {"\xff!", 5, "\\xff!"}, {"木箱", 5, "木箱 "},
        {"木箱木", 4, "木~ "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char shown[64] = "";
        FILE *out = fmemopen(shown, sizeof shown, "w");
        write_safe_cell(out, cases[i].text, cases[i].width);
        fclose(out);
        assert_string_equal(shown, cases[i].shown);
    }
}

static void the_table_fits_every_window(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    say(client,
        "{'snapshot':{'keyframe':true,'added_bodies':[{'id':1,'body':{'name':"
        "'a very long name for a body, 木箱 and \\u001b[2J'}},{'id':2},{'id':3},{'id':4000}],"
        "'plain':{'ids':[1],'positions':[-3999.5,1e30,0],'rotations':[0,0,0,1]}}}");
    drain(client);
    for (int columns = 24; columns < 160; columns++) {
        for (int rows = 1; rows < 8; rows++) {
            char table[2048] = "";
            FILE *out = fmemopen(table, sizeof table, "w");
            write_body_table(out, client, 0, false, (table_layout){columns, rows, "\n"});
            fclose(out);
            assert_null(strchr(table, '\x1b'));
            assert_int_equal(strstr(table, "more") != NULL, rows > 2 && rows < 6);
            int lines = 0;
            for (char *line = strtok(table, "\n"); line; line = strtok(NULL, "\n"), lines++)
                assert_in_range(safe_text_width(line), 1, columns);
            assert_in_range(lines, 1, rows);
        }
    }
    orr_client_destroy(client);
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_one_percent_above_those_of_the_sorted_samples),
        cmocka_unit_test(cells_escape_controls_and_take_exactly_their_width),
        cmocka_unit_test(the_table_fits_every_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
