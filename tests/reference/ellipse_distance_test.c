// The nearest points of two ovals against mpmath's. The table's header gives the columns.
#include <orrery/plane.h>

#include "reference/table.h"
#include "support/test.h"

// Of the smaller oval's size, and of a radian.
static const double share = 1e-9;

static orr_posed_oval oval_at(const double *numbers)
{
    return (orr_posed_oval){{numbers[0], numbers[1]}, {numbers[2], numbers[3]}, numbers[4]};
}

static bool is_within(orr_vec2 found, const double *expected, double tolerance)
{
    return hypot(found.x - expected[0], found.y - expected[1]) <= tolerance;
}

static const char *check_separation(orr_oval_separation found, const double *row)
{
    const double tolerance = share * fmin(fmax(row[2], row[3]), fmax(row[7], row[8]));
    if (!(fabs(found.distance - row[10]) <= tolerance)) {
        return "distance";
    }
    if (!is_within(found.normal, row + 11, share)) {
        return "normal";
    }
    return is_within(found.point_a, row + 13, tolerance) &&
                   is_within(found.point_b, row + 15, tolerance)
               ? NULL
               : "witness point";
}

static const char *check_distance(const double *row)
{
    const orr_posed_oval a = oval_at(row);
    const orr_posed_oval b = oval_at(row + 5);
    orr_oval_separation forth;
    orr_oval_separation back;
    if (orr_oval_distance(&a, &b, &forth, NULL) != ORR_OK ||
        orr_oval_distance(&b, &a, &back, NULL) != ORR_OK) {
        return "status";
    }
    const orr_oval_separation reversed = {
        back.distance, {-back.normal.x, -back.normal.y}, back.point_b, back.point_a};
    const char *wrong = check_separation(forth, row);
    return wrong ? wrong : check_separation(reversed, row);
}

static void distances_match_the_table_both_ways_round(void **unused)
{
    (void)unused;
    check_table("ellipse_distance.txt", 17, check_distance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(distances_match_the_table_both_ways_round)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
