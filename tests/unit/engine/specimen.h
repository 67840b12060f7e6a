// Random flat shapes, each beside a fine polygon that is drawn without the engine.
#ifndef ORRERY_TESTS_UNIT_ENGINE_SPECIMEN_H
#define ORRERY_TESTS_UNIT_ENGINE_SPECIMEN_H

#include "core/outline_check.h"
#include "support/test.h"

enum {
    SPECIMEN_EDGES = 8,
    SPECIMEN_POINTS = 8192
};

typedef struct specimen {
    orr_shape_def def;
    orr_edge edges[SPECIMEN_EDGES];
    int count;
    orr_vec2 points[SPECIMEN_POINTS];
} specimen;

static inline orr_vec2 turn_by(double angle)
{
    return (orr_vec2){cos(angle), sin(angle)};
}

static inline orr_shape_def outline_of(orr_vec2 start, const orr_edge *edges, size_t count)
{
    orr_shape_def def = orr_default_shape(ORR_SHAPE_OUTLINE);
    def.start = start;
    def.edges = edges;
    def.edge_count = count;
    return def;
}

static inline orr_shape_def sized_shape(orr_shape_kind kind, double x, double y)
{
    orr_shape_def def = orr_default_shape(kind);
    def.radius = x;
    def.radii = def.half_extents = (orr_vec3){x, y, 0};
    return def;
}

static inline orr_status outline_status(const orr_shape_def *def, orr_error *error)
{
    checker check = checker_for(error);
    const region_source source = region_source_of(def);
    (void)check_outline(&check, (orr_allocator){0}, &source, 1e-4, 1e5);
    return check.status;
}

// Picks a piece of an ellipse, and turns and scales it to fit between the ends.
static inline orr_edge draw_arc(uint64_t *seed, specimen *made, orr_vec2 from, orr_vec2 to,
                                int steps)
{
    const double ratio = random_below(seed, 2) ? 1 : random_between(seed, 0.25, 1);
    const double first = random_between(seed, 0, 2 * PI);
    const double sweep = random_between(seed, 0.2, 4) * (random_below(seed, 2) ? 1 : -1);
    const orr_vec2 start = {cos(first), ratio * sin(first)};
    const orr_vec2 chord =
        d2_sub((orr_vec2){cos(first + sweep), ratio * sin(first + sweep)}, start);
    const orr_vec2 fit =
        d2_scale(d2_unrotate(chord, d2_sub(to, from)), 1 / d2_length_squared(chord));
    for (int i = 0; i < steps; i++) {
        const double t = first + sweep * i / steps;
        made->points[made->count++] =
            d2_add(from, d2_rotate(fit, d2_sub((orr_vec2){cos(t), ratio * sin(t)}, start)));
    }
    return (orr_edge){to, d2_scale((orr_vec2){1, ratio}, d2_length(fit)), atan2(fit.y, fit.x),
                      sweep<0, fabs(sweep)> PI};
}

/// It may cross itself. Each arc is drawn in `steps` pieces.
static inline void draw_outline(uint64_t *seed, specimen *made, int steps)
{
    const uint32_t count = 3 + random_below(seed, SPECIMEN_EDGES - 2);
    const double winding = random_below(seed, 2) ? 1 : -1;
    const uint32_t curviness = random_below(seed, 4);
    orr_vec2 corners[SPECIMEN_EDGES];
    for (uint32_t i = 0; i < count; i++) {
        const double angle = winding * 2 * PI * (i + random_between(seed, 0, 0.7)) / count;
        corners[i] = d2_scale(turn_by(angle), random_between(seed, 0.4, 1));
    }
    made->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const orr_vec2 to = corners[(i + 1) % count];
        if (random_below(seed, 3) < curviness) {
            made->edges[i] = draw_arc(seed, made, corners[i], to, steps);
        } else {
            made->edges[i] = (orr_edge){.to = to};
            made->points[made->count++] = corners[i];
        }
    }
    made->def = outline_of(corners[0], made->edges, count);
}

/// A sound shape of any kind but a half plane, set off from its body's origin.
static inline void draw_specimen(uint64_t *seed, specimen *made, int steps)
{
    const orr_shape_kind kinds[] = {ORR_SHAPE_BOX, ORR_SHAPE_CIRCLE, ORR_SHAPE_OVAL};
    const uint32_t choice = random_below(seed, 6);
    if (choice < 3) {
        const double x = random_between(seed, 0.1, 1);
        const double y = kinds[choice] == ORR_SHAPE_CIRCLE ? x : random_between(seed, 0.1, 1);
        const bool is_box = kinds[choice] == ORR_SHAPE_BOX;
        made->def = sized_shape(kinds[choice], x, y);
        made->count = is_box ? 4 : 2 * steps;
        for (int i = 0; i < made->count; i++) {
            const orr_vec2 unit =
                d2_scale(turn_by(2 * PI * (i + 0.5) / made->count), is_box ? sqrt(2) : 1);
            made->points[i] = (orr_vec2){x * unit.x, y * unit.y};
        }
    } else {
        do {
            draw_outline(seed, made, steps);
        } while (outline_status(&made->def, NULL) != ORR_OK);
    }
    const double angle = random_between(seed, -PI, PI);
    made->def.rotation = (orr_quat){0, 0, sin(angle / 2), cos(angle / 2)};
    made->def.position.x = random_between(seed, -0.2, 0.2);
    for (int i = 0; i < made->count; i++) {
        made->points[i] = pose2_to_world((pose2){d2_flatten(made->def.position), turn_by(angle)},
                                         made->points[i]);
    }
}

static inline orr_vec2 point_after(const specimen *shape, int i)
{
    return shape->points[i + 1 < shape->count ? i + 1 : 0];
}

/// Negative inside, by the count of crossings.
static inline double specimen_distance(const specimen *shape, orr_vec2 point)
{
    double least = INFINITY;
    bool is_inside = false;
    for (int i = 0; i < shape->count; i++) {
        const orr_vec2 a = d2_sub(shape->points[i], point);
        const orr_vec2 b = d2_sub(point_after(shape, i), point);
        const orr_vec2 run = d2_sub(b, a);
        const double t = min_double(max_double(-d2_dot(a, run) / d2_dot(run, run), 0), 1);
        least = min_double(least, d2_length_squared(d2_add_scaled(a, run, t)));
        is_inside ^= (a.y > 0) != (b.y > 0) && (d2_cross(a, b) > 0) == (b.y > 0);
    }
    return is_inside ? -sqrt(least) : sqrt(least);
}

#endif
