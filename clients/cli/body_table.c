// A room's bodies as a table for people.
#include "body_table.h"

#include <inttypes.h>
#include <math.h>

#include "safe_text.h"

enum {
    NUMBER_WIDTH = 10,
    STATE_WIDTH = 7,
    MIN_NAME_WIDTH = 4,
    HEADING_ROWS = 2
};

static const char *const number_headings[] = {"X", "Y", "Z", "SPEED", "SPIN", "VX", "VY", "VZ"};
#define NUMBERS ((int)(sizeof number_headings / sizeof *number_headings))

typedef struct table_widths {
    int id, name, numbers;
} table_widths;

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static const char *name_of(const orr_client_body *body)
{
    return body->name ? body->name : "-";
}

// A long name gives way to the position and the speed, and the other numbers give way to the name.
static table_widths fit_columns(const orr_client *client, size_t shown, int columns)
{
    table_widths widths = {.id = 2, .name = MIN_NAME_WIDTH};
    for (size_t i = 0; i < shown; i++) {
        const orr_client_body *body = orr_client_body_at(client, i);
        widths.id = larger(widths.id, snprintf(NULL, 0, "%" PRIu32, body->id));
        widths.name = larger(widths.name, safe_text_width(name_of(body)));
    }
    int room = columns - widths.id - 2 - 1 - STATE_WIDTH;
    widths.name = smaller(widths.name, larger(room - 4 * NUMBER_WIDTH, 2 * MIN_NAME_WIDTH));
    widths.numbers = smaller((room - widths.name) / NUMBER_WIDTH, NUMBERS);
    // A vector shows whole or not at all.
    if (widths.numbers < NUMBERS)
        widths.numbers = smaller(widths.numbers, NUMBERS - 3);
    return widths;
}

static double length(const double v[3])
{
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

static void write_number(FILE *out, double value)
{
    if (fabs(value) < 0.0005) // It would flicker between 0.000 and -0.000.
        value = 0;
    if (fabs(value) < 9999)
        fprintf(out, "%*.3f", NUMBER_WIDTH, value);
    else
        fprintf(out, "%*.2e", NUMBER_WIDTH, value);
}

static void write_row(FILE *out, const orr_client_body *body, table_widths widths)
{
    const double *at = body->pose.position, *v = body->velocity;
    const double numbers[NUMBERS] = {at[0], at[1], at[2], length(v), length(body->angular_velocity),
                                     v[0],  v[1],  v[2]};
    const char *activity = body->awake ? "awake" : "asleep";
    fprintf(out, "%*" PRIu32 "  ", widths.id, body->id);
    write_safe_cell(out, name_of(body), widths.name);
    fprintf(out, "  %-*s", STATE_WIDTH - 1,
            body->motion == ORR_CLIENT_MOTION_STATIC ? "static" : activity);
    for (int i = 0; i < widths.numbers; i++)
        write_number(out, numbers[i]);
}

static void write_title(FILE *out, const orr_client *client, uint64_t tick, bool paused,
                        int columns)
{
    size_t count = orr_client_body_count(client), awake = 0;
    for (size_t i = 0; i < count; i++)
        awake += orr_client_body_at(client, i)->awake;
    const orr_client_room *room = orr_client_joined_room(client);
    char title[1024];
    snprintf(title, sizeof title,
             "%.800s: %stick %" PRIu64 "%s, %" PRIu32 " Hz, %zu bod%s, %zu awake", room->name,
             room->playback ? "replay at " : "", tick, paused ? " (paused)" : "", room->tick_rate,
             count, count == 1 ? "y" : "ies", awake);
    write_safe_cell(out, title, smaller(safe_text_width(title), columns));
}

void write_body_table(FILE *out, const orr_client *client, uint64_t tick, bool paused,
                      table_layout layout)
{
    write_title(out, client, tick, paused, layout.columns);
    if (layout.rows <= HEADING_ROWS)
        return;
    size_t count = orr_client_body_count(client), body_rows = (size_t)layout.rows - HEADING_ROWS;
    size_t shown = count <= body_rows ? count : body_rows - 1;
    table_widths widths = fit_columns(client, shown, layout.columns);

    fprintf(out, "%s%*s  %-*s  %-*s", layout.line_break, widths.id, "ID", widths.name, "NAME",
            STATE_WIDTH - 1, "STATE");
    for (int i = 0; i < widths.numbers; i++)
        fprintf(out, "%*s", NUMBER_WIDTH, number_headings[i]);
    for (size_t i = 0; i < shown; i++) {
        fputs(layout.line_break, out);
        write_row(out, orr_client_body_at(client, i), widths);
    }
    if (shown < count)
        fprintf(out, "%s... and %zu more", layout.line_break, count - shown);
}
