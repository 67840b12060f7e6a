// The public queries on lines, segments and ovals.
#include <orrery/plane.h>

#include "collision/ovals.h"
#include "core/checks.h"
#include "geometry/lines.h"
#include "math/trig.h"

static void check_point(checker *check, const char *field, orr_vec2 point)
{
    check_place(check, field, d2_lift(point));
}

orr_status orr_line_distance(orr_segment line, orr_vec2 point, double *distance, orr_error *error)
{
    checker check = checker_for(error);
    check_point(&check, "line.from", line.from);
    check_point(&check, "line.to", line.to);
    check_point(&check, "point", point);
    if (d2_length(d2_sub(line.to, line.from)) < LEAST_MEASURE) {
        refuse(&check, ORR_INVALID, "line", "its ends are the same, so it has no direction");
    }
    if (check.status == ORR_OK) {
        *distance = line_distance(line, point);
    }
    return check.status;
}

orr_status orr_points_colinear(const orr_vec2 points[3], double tolerance, bool *are_colinear,
                               orr_error *error)
{
    checker check = checker_for(error);
    check_range(&check, "tolerance", tolerance, 0, GREATEST_MEASURE);
    for (check.list = "points"; check.index < 3; check.index++) {
        check_point(&check, NULL, points[check.index]);
    }
    if (check.status == ORR_OK) {
        *are_colinear = points_are_colinear(points[0], points[1], points[2], tolerance);
    }
    return check.status;
}

orr_status orr_segment_crossing(orr_segment a, orr_segment b, double slack, orr_crossing *crossing,
                                orr_error *error)
{
    checker check = checker_for(error);
    check_point(&check, "a.from", a.from);
    check_point(&check, "a.to", a.to);
    check_point(&check, "b.from", b.from);
    check_point(&check, "b.to", b.to);
    check_range(&check, "slack", slack, 0, GREATEST_MEASURE);
    if (check.status == ORR_OK) {
        *crossing = segment_crossing(a, b, slack);
    }
    return check.status;
}

static void check_curve_radius(checker *check, const char *field, double radius)
{
    if (!isinf(radius)) {
        check_range(check, field, radius, -GREATEST_MEASURE, GREATEST_MEASURE);
    }
}

orr_status orr_contact_nearness(double radius_a, double radius_b, double tolerance,
                                double *nearness, orr_error *error)
{
    checker check = checker_for(error);
    check_curve_radius(&check, "radius_a", radius_a);
    check_curve_radius(&check, "radius_b", radius_b);
    check_range(&check, "tolerance", tolerance, 0, GREATEST_MEASURE);
    if (check.status == ORR_OK) {
        *nearness = contact_nearness(radius_a, radius_b, tolerance);
    }
    return check.status;
}

static posed_oval oval_from(const orr_posed_oval *oval)
{
    return (posed_oval){{oval->centre, turn_of_angle(oval->angle)}, oval->radii};
}

orr_status orr_oval_distance(const orr_posed_oval *a, const orr_posed_oval *b,
                             orr_oval_separation *separation, orr_error *error)
{
    checker check = checker_for(error);
    check_point(&check, "a.centre", a->centre);
    check_sizes(&check, "a.radii", (orr_vec3){a->radii.x, a->radii.y, 1}, LEAST_MEASURE,
                GREATEST_MEASURE);
    check_finite(&check, "a.angle", a->angle);
    check_point(&check, "b.centre", b->centre);
    check_sizes(&check, "b.radii", (orr_vec3){b->radii.x, b->radii.y, 1}, LEAST_MEASURE,
                GREATEST_MEASURE);
    check_finite(&check, "b.angle", b->angle);
    if (check.status != ORR_OK) {
        return check.status;
    }
    const posed_oval first = oval_from(a);
    const posed_oval second = oval_from(b);
    orr_oval_separation found;
    if (!ovals_nearest(&first, &second, &found)) {
        return refuse(&check, ORR_NO_ANSWER, NULL,
                      "the ovals overlap too deeply to be sure of their nearest points");
    }
    *separation = found;
    return ORR_OK;
}
