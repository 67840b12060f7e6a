// Choosing a random scene's values, and writing them as JSON.
#include "fuzz/scenes/draft.h"

#include <math.h>
#include <stdarg.h>

#include "support/random.h"

// From 0 up to 1.
static double share(draft *self)
{
    uint64_t bits = random_bits(&self->seed);
    if (self->bytes_left > 0) {
        self->bytes_left--;
        bits += (uint64_t)*self->bytes++ << 56;
    }
    return (double)(bits >> 11) * 0x1p-53;
}

uint32_t below(draft *self, uint32_t limit)
{
    return (uint32_t)(share(self) * limit);
}

bool one_in(draft *self, uint32_t odds)
{
    return below(self, odds) == 0;
}

double between(draft *self, double low, double high)
{
    return low + (high - low) * share(self);
}

bool goes_to_extremes(draft *self)
{
    return self->extreme_odds > 0 && one_in(self, self->extreme_odds);
}

double either_sign(draft *self, double value)
{
    return one_in(self, 2) ? value : -value;
}

double amount(draft *self, double low, double high, double least, double most)
{
    if (goes_to_extremes(self)) {
        if (one_in(self, 2))
            return one_in(self, 2) ? least : most;
        const double smallest = one_in(self, 8) ? 1e-45 : low * 1e-6;
        low = least > 0 ? least : smallest;
        high = most;
    }
    return fmin(fmax(exp(between(self, log(low), log(high))), least), most);
}

double some_size(draft *self)
{
    const double size = amount(self, 0.1 * self->scale, self->scale, LEAST_SIZE_M, GREATEST_SIZE_M);
    // Equal sizes make faces flush and distances tie.
    return one_in(self, 4) ? 0.5 * self->scale : size;
}

double some_speed(draft *self)
{
    return amount(self, 0.1, 30, 0, self->max_speed * INSIDE);
}

double some_spin(draft *self)
{
    return amount(self, 0.1, 30, 0, GREATEST_SPIN);
}

double some_mass(draft *self)
{
    return amount(self, 0.1, 1000, 1e-9, 1e12);
}

static orr_vec3 direction(draft *self, uint32_t axes)
{
    double parts[3] = {0, 0, 0};
    if (one_in(self, 3)) {
        const double sign = either_sign(self, 1);
        parts[below(self, axes)] = sign;
    } else {
        for (uint32_t i = 0; i < axes; i++)
            parts[i] = between(self, -1, 1);
    }
    const double length = hypot(hypot(parts[0], parts[1]), parts[2]);
    return (orr_vec3){parts[0] / length, parts[1] / length, parts[2] / length};
}

orr_vec3 some_vector(draft *self, double length)
{
    const orr_vec3 way = direction(self, self->system == ORR_SYSTEM_PLANAR ? 2 : 3);
    return (orr_vec3){way.x * length, way.y * length, way.z * length};
}

static double within(double value, double reach)
{
    return fmin(fmax(value, -reach), reach);
}

orr_vec3 some_place(draft *self)
{
    orr_vec3 from = self->middle;
    double distance = amount(self, 0.3 * self->scale, 3 * self->scale, 0, 2 * self->extent);
    if (self->body_count > 0 && one_in(self, 3)) {
        from = self->bodies[below(self, (uint32_t)self->body_count)].position;
        distance = 0.5 * self->scale * below(self, 3);
    }
    const orr_vec3 way = some_vector(self, distance);
    const double reach = self->extent * INSIDE;
    return (orr_vec3){within(from.x + way.x, reach), within(from.y + way.y, reach),
                      within(from.z + way.z, reach)};
}

int some_body(draft *self, int motion, int other)
{
    const int start = (int)below(self, (uint32_t)self->body_count);
    for (int i = 0; i < self->body_count; i++) {
        const int index = (start + i) % self->body_count;
        const drafted_body *body = &self->bodies[index];
        if (!body->is_gone && index != other && (motion < 0 || (int)body->motion == motion))
            return index;
    }
    return -1;
}

int some_tie(draft *self, const drafted_tie *ties, int count)
{
    if (count == 0)
        return -1;
    const drafted_tie *tie = &ties[below(self, (uint32_t)count)];
    const bool is_gone = tie->is_gone || (tie->a >= 0 && self->bodies[tie->a].is_gone) ||
                         (tie->b >= 0 && self->bodies[tie->b].is_gone);
    return is_gone ? -1 : (int)(tie - ties);
}

void put(draft *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    require(vfprintf(self->out, format, arguments) >= 0);
    va_end(arguments);
}

void open_object(draft *self, const char *field)
{
    put(self, "\"%s\": {", field);
}

void close_object(draft *self)
{
    put(self, "}, ");
}

void put_number(draft *self, const char *field, double value)
{
    put(self, "\"%s\": %.6g, ", field, value);
}

void put_length(draft *self, const char *field, double metres)
{
    put_number(self, field, metres * self->units);
}

void put_vector(draft *self, const char *field, orr_vec3 metres)
{
    const double u = self->units;
    put(self, "\"%s\": [%.12g, %.12g, %.12g], ", field, metres.x * u, metres.y * u, metres.z * u);
}

void put_body_name(draft *self, const char *field, int body)
{
    if (body >= 0)
        put(self, "\"%s\": \"b%d\", ", field, body);
}

void put_one_of(draft *self, const char *field, const char *const *words, uint32_t count)
{
    put(self, "\"%s\": \"%s\", ", field, words[below(self, count)]);
}

void put_flag_at_times(draft *self, const char *field, uint32_t odds)
{
    if (one_in(self, odds))
        put(self, "\"%s\": %s, ", field, one_in(self, 4) ? "false" : "true");
}

void put_axial(draft *self, const char *field, double length)
{
    const orr_vec3 way = self->system == ORR_SYSTEM_PLANAR ? (orr_vec3){0, 0, either_sign(self, 1)}
                                                           : direction(self, 3);
    put(self, "\"%s\": [%.6g, %.6g, %.6g], ", field, way.x * length, way.y * length,
        way.z * length);
}

void put_rotation(draft *self, const char *field)
{
    const double quarters = below(self, 4) * acos(0);
    const double angle = one_in(self, 3) ? quarters : amount(self, 0.1, 6.3, 0, 6.3);
    const orr_vec3 axis =
        self->system == ORR_SYSTEM_PLANAR ? (orr_vec3){0, 0, 1} : direction(self, 3);
    const double sine = sin(angle / 2);
    put(self, "\"%s\": [%.6g, %.6g, %.6g, %.6g], ", field, axis.x * sine, axis.y * sine,
        axis.z * sine, cos(angle / 2));
}
