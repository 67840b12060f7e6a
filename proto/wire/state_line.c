// Writes a state line as it goes, so that a large room needs no memory for it.
#include "wire/state_line.h"

#include <inttypes.h>

#include "wire/text.h"

state_line state_line_begin(FILE *out, uint64_t tick, const uint64_t *hash, bool velocities)
{
    fprintf(out, "{\"tick\":%" PRIu64, tick);
    if (hash)
        fprintf(out, ",\"hash\":\"%016" PRIx64 "\"", *hash);
    fputs(",\"bodies\":[", out);
    return (state_line){.out = out, .velocities = velocities};
}

static void write_numbers(FILE *out, const char *key, const double *numbers, size_t count)
{
    fprintf(out, ",\"%s\":", key);
    for (size_t i = 0; i < count; i++) {
        fputc(i == 0 ? '[' : ',', out);
        fputs(wire_number(numbers[i]).text, out);
    }
    fputc(']', out);
}

void state_line_add(state_line *line, const state_line_body *body)
{
    FILE *out = line->out;
    fprintf(out, "%s{\"id\":%" PRIu32, line->has_bodies ? "," : "", body->id);
    line->has_bodies = true;
    if (body->name) {
        fputs(",\"name\":", out);
        wire_write_string(out, body->name);
    }
    write_numbers(out, "position", body->position, 3);
    write_numbers(out, "rotation", body->rotation, 4);
    if (line->velocities) {
        write_numbers(out, "velocity", body->velocity, 3);
        write_numbers(out, "angular_velocity", body->angular_velocity, 3);
    }
    fprintf(out, ",\"awake\":%s}", body->awake ? "true" : "false");
}

bool state_line_end(state_line *line)
{
    fputs("]}\n", line->out);
    return fflush(line->out) == 0 && !ferror(line->out);
}
