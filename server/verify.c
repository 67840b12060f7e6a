// Opens a recording for `verify`, and puts the verdict into words.
#include "verify.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

#include "archive.h"
#include "room/verification.h"
#include "store/folder.h"

/// A short run prints no progress at all.
#define PROGRESS_EVERY_NS (2 * NS_PER_S)

typedef struct report {
    FILE *out, *err;
    tape_info tape;
    uint64_t next_progress_ns;
} report;

static void show_progress(void *user, uint64_t tick)
{
    report *self = user;
    const uint64_t now_ns = uv_hrtime();
    const uint64_t first = self->tape.first_tick, last = self->tape.last_tick;
    if (now_ns < self->next_progress_ns || tick < first || tick >= last)
        return;
    self->next_progress_ns = now_ns + PROGRESS_EVERY_NS;
    fprintf(self->err, "at tick %" PRIu64 " of %" PRIu64 " (%d%%)\n", tick, last,
            (int)(100 * (double)(tick - first) / (double)(last - first)));
}

static void show_why_not(void *user, const char *why)
{
    const report *self = user;
    fprintf(self->out, "%s: cannot compare: %s\n", self->tape.id.text, why);
}

static int show_verdict(const report *self, const verification *result)
{
    const char *id = self->tape.id.text;
    if (result->verdict == VERDICT_DIFFERS) {
        fprintf(self->out, "%s: first differs at tick %" PRIu64 ": %s\n", id, result->tick,
                result->cause.message);
        return EXIT_DIFFERS;
    }
    const bool is_same = result->verdict == VERDICT_SAME;
    if (result->checkpoints > 0) {
        if (result->verdict == VERDICT_INCOMPLETE)
            fprintf(self->out, "%s: the rest is the same", id);
        else
            fprintf(self->out, "%s: the same from tick %" PRIu64 " to %" PRIu64, id,
                    self->tape.first_tick, result->tick);
        fprintf(self->out,
                " (steps: %" PRIu64 ", commands: %" PRIu64 ", checkpoints: %" PRIu64 ")\n",
                result->steps, result->commands, result->checkpoints);
    }
    if (result->verdict != VERDICT_FAILED)
        return is_same ? EXIT_SUCCESS : EXIT_CANNOT_COMPARE;
    fprintf(self->err, "orrery-server: %s: %s\n", id, result->cause.message);
    return EXIT_FAILURE;
}

static store_reader *open_recording(const options *wanted, tape_info *tape, wire_error *error)
{
    if (wanted->file_path)
        return export_open_reader(wanted->file_path, tape, error);
    tape_id id;
    store_reader *reader =
        tape_id_parse(wanted->recording, &id, error) ? archive_open_reader(wanted, error) : NULL;
    if (!reader || store_get_tape(reader, id, tape, error))
        return reader;
    store_reader_close(reader);
    return NULL;
}

int verify(const options *wanted, orr_workspace *workspace, FILE *out, FILE *err)
{
    report shown = {.out = out, .err = err, .next_progress_ns = uv_hrtime() + PROGRESS_EVERY_NS};
    wire_error error;
    store_reader *reader = open_recording(wanted, &shown.tape, &error);
    if (!reader) {
        fprintf(err, "orrery-server: %s\n", error.message);
        return EXIT_FAILURE;
    }
    const tape_source source = {reader, shown.tape.id, &wanted->limits.world, workspace};
    const verification result =
        verify_tape(&source, &(verification_listener){show_progress, show_why_not, &shown});
    store_reader_close(reader);
    const int status = show_verdict(&shown, &result);
    return fflush(out) == 0 ? status : EXIT_FAILURE;
}
