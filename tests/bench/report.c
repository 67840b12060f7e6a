// Lays out speed, quality and threading.
#include "bench/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    LABEL_WIDTH = 34,
    CELL_WIDTH = 16,
    TEXT_BYTES = 64
};

static void print_cell(const char *text)
{
    printf(" %*s |", CELL_WIDTH, text);
}

static void begin_row(const char *name, const char *meaning)
{
    char label[TEXT_BYTES];
    snprintf(label, sizeof label, "%s%s%s", name, *meaning ? ": " : "", meaning);
    printf("| %-*s |", LABEL_WIDTH, label);
}

/// `last` is null, or the heading of a column after the engines'.
static void print_heading(const char *title, const bench_engines *engines, const char *last)
{
    static const char rule[] = "----------------------------------------";
    putchar('\n');
    begin_row(title, "");
    for (size_t i = 0; i < engines->count; i++)
        print_cell(engines->items[i]->name);
    if (last)
        print_cell(last);
    printf("\n|%.*s|", LABEL_WIDTH + 2, rule);
    for (size_t i = 0; i < engines->count + (last != NULL); i++)
        printf("%.*s:|", CELL_WIDTH + 1, rule);
    putchar('\n');
}

/// Three significant digits, and never an exponent for a large number.
static void format_number(char text[TEXT_BYTES], double number)
{
    snprintf(text, TEXT_BYTES, number >= 100 ? "%.0f" : "%.3g", number);
}

static void print_speed(const bench_case *c, const bench_engines *engines, const bench_row *row)
{
    const bool per_world = c->timing == BENCH_US_A_WORLD;
    const bench_result *bullet = NULL;
    for (size_t i = 0; i < engines->count; i++)
        if (strcmp(engines->items[i]->name, "Bullet") == 0 && !row->results[i].failure)
            bullet = &row->results[i];

    begin_row(c->name, per_world ? "us a world" : "ms a tick");
    for (size_t i = 0; i < engines->count; i++) {
        const bench_result *result = &row->results[i];
        char text[TEXT_BYTES];
        format_number(text, per_world ? result->cpu_ms * 1e3 / c->size : result->cpu_ms);
        const size_t used = strlen(text);
        if (bullet)
            snprintf(text + used, sizeof text - used, " (%.2fx)", bullet->cpu_ms / result->cpu_ms);
        print_cell(result->failure ? result->failure : text);
    }
    putchar('\n');
}

static void print_quality(const bench_case *c, const bench_engines *engines, const bench_row *row)
{
    begin_row(c->name, c->figure);
    for (size_t i = 0; i < engines->count; i++) {
        char text[TEXT_BYTES];
        format_number(text, row->results[i].figure);
        print_cell(row->results[i].failure ? row->results[i].failure : text);
    }
    print_cell(c->ideal);
    putchar('\n');
}

static void print_planar(const bench_case *c, const bench_engines *engines, const bench_row *row)
{
    static const char *const meanings[] = {"us a tick for a world", "worlds a core at 60 Hz"};
    for (size_t line = 0; line < 3; line++) {
        begin_row(c->name, line < 2 ? meanings[line] : c->figure);
        for (size_t i = 0; i < engines->count; i++) {
            const bench_result *result = &row->results[i];
            const double numbers[] = {result->cpu_ms * 1e3 / c->size,
                                      floor(c->size * BENCH_TICK_S * 1e3 / result->busiest_ms),
                                      result->figure};
            char text[TEXT_BYTES];
            format_number(text, numbers[line]);
            print_cell(result->failure ? result->failure : text);
        }
        putchar('\n');
    }
}

static void print_threads(uint32_t threads, const bench_row *row)
{
    const bench_result *alone = &row->results[0], *helped = &row->results[1];
    printf("\nOrrery's pile by the wall clock:\n"
           "- 1 thread: %.3g ms a tick, hash %016" PRIx64 "\n"
           "- %u threads: %.3g ms a tick, hash %016" PRIx64 ", %.2fx as fast\n",
           alone->wall_ms, alone->hash, threads, helped->wall_ms, helped->hash,
           alone->wall_ms / helped->wall_ms);
}

bench_engines bench_engines_for(const bench_engines *engines, bool is_planar)
{
    bench_engines able = {0};
    for (size_t i = 0; i < engines->count; i++)
        if (engines->items[i]->space != (is_planar ? BENCH_NOT_PLANAR : BENCH_ONLY_PLANAR))
            able.items[able.count++] = engines->items[i];
    return able;
}

static void print_solid_tables(const bench_options *options, const bench_engines *engines,
                               const bench_row *rows)
{
    const bench_case *cases = options->cases;
    for (size_t i = 0, printed = 0; i < options->case_count; i++) {
        if (cases[i].timing != BENCH_MS_A_TICK && cases[i].timing != BENCH_US_A_WORLD)
            continue;
        if (printed++ == 0)
            print_heading("CPU time (speed against Bullet)", engines, NULL);
        print_speed(&cases[i], engines, &rows[i]);
    }
    for (size_t i = 0, printed = 0; i < options->case_count; i++) {
        if (!cases[i].figure || cases[i].timing == BENCH_PLANAR)
            continue;
        if (printed++ == 0)
            print_heading("Quality and size", engines, "Ideal");
        print_quality(&cases[i], engines, &rows[i]);
    }
}

void bench_report(const bench_options *options, const bench_engines *engines, const bench_row *rows)
{
    const bench_case *cases = options->cases;
    const bench_engines solid = bench_engines_for(engines, false);
    const bench_engines flat = bench_engines_for(engines, true);
    if (solid.count > 0)
        print_solid_tables(options, &solid, rows);
    for (size_t i = 0, printed = 0; i < options->case_count && flat.count > 0; i++) {
        if (cases[i].timing != BENCH_PLANAR)
            continue;
        if (printed++ == 0)
            print_heading("Planar", &flat, NULL);
        print_planar(&cases[i], &flat, &rows[i]);
    }
    for (size_t i = 0; i < options->case_count; i++)
        if (cases[i].timing == BENCH_THREADS)
            print_threads(options->threads, &rows[i]);
}
