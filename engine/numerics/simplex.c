// The minimum of a function of two numbers, by Nelder and Mead's downhill simplex (1965).
#include "numerics/simplex.h"

#include "math/double2.h"

typedef struct vertex {
    orr_vec2 point;
    double value;
} vertex;

typedef struct search {
    orr_function_2d *function;
    void *user;
    vertex best, middle, worst;
} search;

static vertex vertex_at(const search *s, orr_vec2 point)
{
    const double value =
        isfinite(point.x) && isfinite(point.y) ? s->function(s->user, point) : INFINITY;
    return (vertex){point, isnan(value) ? INFINITY : value};
}

static vertex vertex_towards(const search *s, orr_vec2 from, orr_vec2 to, double share)
{
    return vertex_at(s, d2_add_scaled(from, d2_sub(to, from), share));
}

static void put_in_order(vertex *better, vertex *worse)
{
    if (worse->value < better->value) {
        const vertex held = *better;
        *better = *worse;
        *worse = held;
    }
}

static bool is_small(const search *s, double tolerance)
{
    return d2_length(d2_sub(s->best.point, s->worst.point)) < tolerance &&
           d2_length(d2_sub(s->best.point, s->middle.point)) < tolerance &&
           d2_length(d2_sub(s->middle.point, s->worst.point)) < tolerance;
}

static void move_worst(search *s)
{
    const orr_vec2 centre = d2_scale(d2_add(s->best.point, s->middle.point), 0.5);
    const vertex reflected = vertex_towards(s, centre, s->worst.point, -1);
    if (reflected.value < s->best.value) {
        const vertex expanded = vertex_towards(s, centre, s->worst.point, -2);
        s->worst = expanded.value < reflected.value ? expanded : reflected;
        return;
    }
    if (reflected.value < s->middle.value) {
        s->worst = reflected;
        return;
    }
    const vertex outer = reflected.value < s->worst.value ? reflected : s->worst;
    const vertex contracted = vertex_towards(s, centre, outer.point, 0.5);
    if (contracted.value < outer.value) {
        s->worst = contracted;
    } else {
        s->middle = vertex_towards(s, s->best.point, s->middle.point, 0.5);
        s->worst = vertex_towards(s, s->best.point, s->worst.point, 0.5);
    }
}

bool simplex_minimise(orr_function_2d *function, void *user, const orr_vec2 start[3],
                      double tolerance, uint32_t max_iterations, orr_minimum *minimum)
{
    search s = {.function = function, .user = user};
    s.best = vertex_at(&s, start[0]);
    s.middle = vertex_at(&s, start[1]);
    s.worst = vertex_at(&s, start[2]);
    for (uint32_t iterations = 0;; iterations++) {
        put_in_order(&s.best, &s.middle);
        put_in_order(&s.middle, &s.worst);
        put_in_order(&s.best, &s.middle);
        const bool has_closed = is_small(&s, tolerance);
        if (has_closed || iterations == max_iterations) {
            *minimum = (orr_minimum){s.best.point, s.best.value, iterations};
            return has_closed && isfinite(s.best.value);
        }
        move_worst(&s);
    }
}
