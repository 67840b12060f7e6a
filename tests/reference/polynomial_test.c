// Polynomial roots against mpmath's. The table's header gives the columns.
#include <orrery/numerics.h>

#include "reference/table.h"
#include "support/test.h"

typedef struct matching {
    size_t degree;
    double tolerance;
    const double *listed;
    orr_complex found[ORR_MAX_DEGREE];
    /// For each root found, one more than the listed root that has it.
    size_t owners[ORR_MAX_DEGREE];
} matching;

static bool is_near(const matching *m, size_t listed, orr_complex root)
{
    const double *z = m->listed + 2 * listed;
    const double size = hypot(z[0], z[1]);
    return hypot(root.re - z[0], root.im - z[1]) <= m->tolerance * (size > 0 ? size : 1);
}

// Kuhn's augmenting path, since nearest-first can miss a matching within a cluster.
static bool match(matching *m, size_t listed, uint64_t *tried)
{
    for (size_t i = 0; i < m->degree; i++) {
        if (!(*tried >> i & 1) && is_near(m, listed, m->found[i])) {
            *tried |= (uint64_t)1 << i;
            if (!m->owners[i] || match(m, m->owners[i] - 1, tried)) {
                m->owners[i] = listed + 1;
                return true;
            }
        }
    }
    return false;
}

static matching matching_for(const double *row)
{
    const size_t degree = (size_t)row[0];
    return (matching){.degree = degree, .tolerance = row[1], .listed = row + 3 + degree};
}

static const char *check_roots(const double *row)
{
    matching m = matching_for(row);
    if (orr_polynomial_roots(row + 2, m.degree, m.found, NULL) != ORR_OK) {
        return "status";
    }
    for (size_t i = 0; i < m.degree; i++) {
        uint64_t tried = 0;
        if (!match(&m, i, &tried)) {
            return "root";
        }
    }
    return NULL;
}

static size_t count_listed_near(const matching *m, orr_complex root)
{
    size_t count = 0;
    for (size_t i = 0; i < m->degree; i++) {
        count += is_near(m, i, root);
    }
    return count;
}

static const char *check_real_roots(const double *row)
{
    const matching m = matching_for(row);
    double roots[ORR_MAX_DEGREE];
    size_t count;
    if (orr_polynomial_real_roots(row + 2, m.degree, roots, &count, NULL) != ORR_OK) {
        return "status";
    }
    for (size_t j = 0; j < count; j++) {
        if (!count_listed_near(&m, (orr_complex){roots[j], 0}) ||
            (j > 0 && roots[j] <= roots[j - 1])) {
            return "extra root";
        }
    }
    for (size_t i = 0; i < m.degree; i++) {
        bool is_found = m.listed[2 * i + 1] != 0;
        for (size_t j = 0; j < count; j++) {
            is_found |= is_near(&m, i, (orr_complex){roots[j], 0});
        }
        if (!is_found) {
            return "missing root";
        }
    }
    return NULL;
}

static size_t length_for(size_t degree)
{
    return 3 + 3 * degree;
}

static void all_roots_match_the_table(void **unused)
{
    (void)unused;
    check_ragged_table("polynomial.txt", length_for, check_roots);
}

static void real_roots_match_the_table(void **unused)
{
    (void)unused;
    check_ragged_table("polynomial.txt", length_for, check_real_roots);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_roots_match_the_table),
        cmocka_unit_test(real_roots_match_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
