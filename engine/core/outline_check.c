// Checking an outline, with messages that name the edge at fault.
#include "core/outline_check.h"

#include <stdio.h>

#include "geometry/region_outline.h"

typedef struct field_name {
    char text[48];
} field_name;

static field_name edge_field(uint32_t index, const char *part)
{
    field_name name;
    (void)snprintf(name.text, sizeof name.text, "outline.edges[%u]%s", (unsigned)index, part);
    return name;
}

static bool is_within(double value, double low, double high)
{
    return value >= low && value <= high;
}

static bool is_near_origin(orr_vec2 point, double greatest)
{
    return fabs(point.x) <= greatest && fabs(point.y) <= greatest;
}

static void check_point(checker *check, const char *field, orr_vec2 point, double greatest)
{
    check_range(check, field, point.x, -greatest, greatest);
    check_range(check, field, point.y, -greatest, greatest);
}

// A name is spelled out only for a field that is wrong.
static void check_edge(checker *check, uint32_t index, const orr_edge *edge, double least,
                       double greatest)
{
    const orr_vec2 radii = edge->radii;
    if (!is_near_origin(edge->to, greatest)) {
        const field_name field = edge_field(index, ".to");
        check_point(check, field.text, edge->to, greatest);
    }
    if (!(radii.x == 0 && radii.y == 0) &&
        !(is_within(radii.x, least, greatest) && is_within(radii.y, least, greatest))) {
        const field_name field = edge_field(index, ".radii");
        check_positive(check, field.text, radii.x, least, greatest);
        check_positive(check, field.text, radii.y, least, greatest);
    }
    if (!isfinite(edge->angle)) {
        const field_name field = edge_field(index, ".angle");
        check_finite(check, field.text, edge->angle);
    }
}

static void explain(checker *check, const region_source *source, const outline_report *report)
{
    const field_name name = edge_field(report->edge, "");
    const char *field = name.text;
    switch (report->fault) {
    case OUTLINE_SOUND:
        break;
    case OUTLINE_OPEN:
        refuse(check, ORR_INVALID, field,
               "leaves the outline open: it ends %g from the start, [%g, %g]", report->amount,
               source->size.x, source->size.y);
        break;
    case OUTLINE_SHORT_RADII:
        refuse(check, ORR_INVALID, field,
               "its radii are too small to span its ends; they must be %g times as large",
               report->amount);
        break;
    case OUTLINE_WHOLE_TURN:
        refuse(check, ORR_INVALID, field,
               "an arc cannot end where it starts; use two arcs, a circle or an oval");
        break;
    case OUTLINE_CROSSES:
    case OUTLINE_TOUCHES:
        // Adding 0 turns -0 into 0.
        refuse(check, ORR_INVALID, field, "%s edges[%u] at [%g, %g]",
               report->fault == OUTLINE_CROSSES ? "crosses" : "touches", (unsigned)report->other,
               report->point.x + 0, report->point.y + 0);
        break;
    case OUTLINE_NO_AREA:
        refuse(check, ORR_INVALID, field, "closes an outline that has no area");
        break;
    case OUTLINE_TANGLED:
        refuse(
            check, ORR_OVER_LIMIT, field,
            "over the limit of %d pairs of curved edges that lie close together; split the outline",
            MOST_CLOSE_CURVES);
        break;
    }
}

static void check_size(checker *check, const bounds2 *bounds, uint32_t count, double least)
{
    bounds2 all = bounds[0];
    for (uint32_t i = 1; i < count; i++) {
        all = bounds2_join(all, bounds[i]);
    }
    const double across = min_double(all.high.x - all.low.x, all.high.y - all.low.y);
    if (across < least) {
        refuse(check, ORR_INVALID, "outline", "must be at least %g across, got %g", least, across);
    }
}

region_area check_outline(checker *check, orr_allocator allocator, const region_source *source,
                          double least, double greatest)
{
    region_area area = {0};
    check_point(check, "outline.start", source->size, greatest);
    for (uint32_t i = 0; i < source->edge_count && check->status == ORR_OK; i++) {
        check_edge(check, i, &source->edges[i], least, greatest);
    }
    if (check->status != ORR_OK) {
        return area;
    }
    memory lender = {.allocator = allocator};
    const size_t bytes = source->edge_count * (sizeof(edge2) + sizeof(bounds2));
    edge2 *edges = memory_take_raw(&lender, bytes);
    if (!edges) {
        refuse_for_memory(check);
        return area;
    }
    bounds2 *bounds = (bounds2 *)(edges + source->edge_count);
    outline_report report;
    const uint32_t count = outline_examine(source, edges, bounds, &report);
    explain(check, source, &report);
    if (count > 0) {
        check_size(check, bounds, count, least);
        area = measure_edges(edges, count);
    }
    memory_give(&lender, edges, bytes);
    return area;
}
