// Writes a random scene's settings, and its lists.
#include "fuzz/scenes/random_scene.h"

#include <math.h>

#include "fuzz/scenes/draft.h"

void put_impacts(draft *self)
{
    static const char *const laws[] = {"chatterjee_ruina", "newton", "frictional_newton"};
    put_one_of(self, "law", laws, COUNT_OF(laws));
    put_number(self, "limit", floor(amount(self, 2, 100, 0, 10000)));
    put_number(self, "fraction", amount(self, 10, 1e4, 1, 1e12));
    put_number(self, "tangential_restitution", either_sign(self, amount(self, 0.1, 1, 0, 1)));
}

static void put_space(draft *self)
{
    self->units = one_in(self, 4) ? amount(self, 0.1, 100, 1e-3, 1e4) : 1;
    // Three digits, so that it is written exactly.
    const double digit = pow(10, floor(log10(self->units)) - 2);
    self->units = round(self->units / digit) * digit;
    put_number(self, "units_per_metre", self->units);

    self->scale = goes_to_extremes(self) ? amount(self, 0.01, 100, 2e-3, 1e3) : 1;
    self->extent = 4000;
    if (one_in(self, 4)) {
        const double extent = amount(self, 3 * self->scale, 1e4, 0.2, 1e6 * INSIDE);
        open_object(self, "bounds");
        put_vector(self, "min", (orr_vec3){-extent, -extent, -extent});
        put_vector(self, "max", (orr_vec3){extent, extent, extent});
        close_object(self);
        self->extent = extent;
    }
    if (goes_to_extremes(self))
        self->middle = some_vector(self, self->extent * INSIDE * (one_in(self, 2) ? 1 : 0.9));
}

static void put_settings(draft *self)
{
    self->max_speed = 1000;
    if (one_in(self, 4)) {
        self->max_speed = amount(self, 10, 1e4, 1e-3 / INSIDE, 1e5 * INSIDE);
        put_length(self, "max_speed", self->max_speed);
    }
    if (one_in(self, 3))
        put_vector(self, "gravity",
                   some_vector(self, one_in(self, 3) ? 0 : amount(self, 1, 30, 0, 1e5 * INSIDE)));
    put_flag_at_times(self, "sleep", 2);
    if (one_in(self, 3))
        put_number(self, "sleep_threshold", amount(self, 1e-3, 1e3, 0, 1e6));
    if (self->system == ORR_SYSTEM_PLANAR)
        put_flag_at_times(self, "proximity_test", 2);
    if (one_in(self, 8))
        put_number(self, "max_rewind", between(self, 0, 0.5));
    if (one_in(self, 3)) {
        open_object(self, "impacts");
        put_impacts(self);
        close_object(self);
    }
    put(self, "\"layers\": [\"red\", \"blue\"],\n");
}

static void put_items(draft *self, part_writer *write, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        put(self, "  {");
        write(self);
        put(self, "},\n");
    }
}

static void put_list(draft *self, const char *field, part_writer *write, uint32_t most)
{
    put(self, " \"%s\": [\n", field);
    put_items(self, write, one_in(self, 3) ? 0 : 1 + below(self, most));
    put(self, " ],\n");
}

const char *system_name(orr_system_kind system)
{
    static const char *const systems[] = {[ORR_SYSTEM_RIGID] = "rigid",
                                          [ORR_SYSTEM_PARTICLES] = "particles",
                                          [ORR_SYSTEM_PLANAR] = "planar"};
    return systems[system];
}

static void put_scene(draft *self)
{
    static const uint32_t rates[] = {1, 2, 10, 20, 30, 60, 60, 60, 60, 120, 240};
    const uint32_t tick_rate =
        one_in(self, 4) ? 1 + below(self, 240) : rates[below(self, COUNT_OF(rates))];
    put(self, "{\"system\": \"%s\", \"tick_rate\": %u, ", system_name(self->system), tick_rate);
    put_space(self);
    put_settings(self);
    put_list(self, "materials", put_material, 3);

    const uint32_t bodies = 1 + below(self, one_in(self, 16) ? 24 : 6);
    put(self, " \"bodies\": [\n");
    put_items(self, put_ground, !one_in(self, 3));
    put_items(self, put_body, bodies);
    put(self, " ],\n");
    if (self->system == ORR_SYSTEM_PARTICLES) {
        put_list(self, "nets", put_net, 1);
        put_list(self, "ropes", put_rope, 2);
    }
    put_list(self, "joints", put_joint, bodies + 1);
    put_list(self, "forces", put_force, 4);

    put(self, " \"timeline\": [\n");
    const uint32_t commands = below(self, 12);
    for (uint32_t i = 0; i < commands; i++)
        put_command(self, i * ticks_to_run(tick_rate) / commands);
    put(self, " ]}\n");
}

char *random_scene(orr_system_kind system, const uint8_t *data, size_t size)
{
    static const uint32_t extreme_odds[] = {0, 64, 16, 16, 4};
    draft self = {.system = system, .bytes = data, .bytes_left = size};
    for (int shift = 0; shift < 64 && self.bytes_left > 0; shift += 8, self.bytes_left--)
        self.seed |= (uint64_t)*self.bytes++ << shift;
    self.extreme_odds = extreme_odds[below(&self, COUNT_OF(extreme_odds))];

    char *json = NULL;
    size_t length = 0;
    self.out = open_memstream(&json, &length);
    require(self.out);
    put_scene(&self);
    require(fclose(self.out) == 0);
    return json;
}
