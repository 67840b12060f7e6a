// Reading a table of right answers: comments start with #, and a row is a word and then numbers.
#ifndef ORRERY_TESTS_REFERENCE_TABLE_H
#define ORRERY_TESTS_REFERENCE_TABLE_H

#include <stddef.h>

/// Returns null if the row is met, and otherwise the name of what is wrong.
typedef const char *row_check(const double *numbers);

/// Checks every row of the file `name`, each of which has `count` numbers. The test fails if any
/// row does, or if the table is missing, empty or malformed.
void check_table(const char *name, size_t count, row_check *check);

/// How many numbers a row has, from the first of them.
typedef size_t row_length(size_t first);

void check_ragged_table(const char *name, row_length *length, row_check *check);

#endif
