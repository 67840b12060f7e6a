// Reading a table of right answers.
#include "reference/table.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"

enum {
    // A linear system of 60 unknowns fits.
    MAX_NUMBERS = 4096,
    MAX_LINE = 32 * MAX_NUMBERS,
    MAX_PATH = 4096,
};

static const char spaces[] = " \t\r\n";

// Returns how many there are, or 0 if the text is anything else.
static size_t read_numbers(const char *text, double *numbers)
{
    size_t count = 0;
    for (char *end; count < MAX_NUMBERS; count++, text = end) {
        numbers[count] = strtod(text, &end);
        if (end == text) {
            break;
        }
    }
    return text[strspn(text, spaces)] == '\0' ? count : 0;
}

static void check_rows(const char *name, size_t count, row_length *length, row_check *check)
{
    const char *folder = getenv("ORRERY_REFERENCE_DIR");
    char path[MAX_PATH];
    snprintf(path, sizeof path, "%s/%s", folder && *folder ? folder : OWN_TABLES, name);
    FILE *file = fopen(path, "r");
    if (!file) {
        fail_msg("cannot open %s", path);
        return;
    }
    int rows = 0;
    int failures = 0;
    static char line[MAX_LINE];
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        const char *text = line + strspn(line, spaces);
        if (*text == '#' || *text == '\0') {
            continue;
        }
        double numbers[MAX_NUMBERS];
        const size_t found = read_numbers(text + strcspn(text, spaces), numbers);
        const bool is_read = found > 0 && found == (length ? length((size_t)numbers[0]) : count);
        const char *wrong = is_read ? check(numbers) : "number of columns";
        if (wrong) {
            print_error("%s:%d: wrong %s\n", path, number, wrong);
            failures++;
        }
        rows++;
    }
    fclose(file);
    assert_int_not_equal(rows, 0);
    assert_int_equal(failures, 0);
}

void check_table(const char *name, size_t count, row_check *check)
{
    check_rows(name, count, NULL, check);
}

void check_ragged_table(const char *name, row_length *length, row_check *check)
{
    check_rows(name, 0, length, check);
}
