// Runs the commands on storage, and prints what they did.
#include "archive.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "cluster/store.h"
#include "store/folder.h"
#include "store/transfer.h"

store_reader *archive_open_reader(const options *wanted, wire_error *error)
{
    if (wanted->data_path)
        return folder_open_reader(wanted->data_path, error);
    // A connection that Redis has cut is then an error like any other.
    signal(SIGPIPE, SIG_IGN);
    return redis_store_open_reader(wanted->cluster.redis, error);
}

static void print_row(FILE *out, const tape_info *tape)
{
    const uint64_t seconds = (tape->last_tick - tape->first_tick) / tape->tick_rate;
    fprintf(out, "%s %10" PRIu64 " %10" PRIu64 " %4" PRIu64 ":%02u:%02u %12" PRIu64 "  %-5s  %s\n",
            tape->id.text, tape->first_tick, tape->last_tick, seconds / 3600,
            (unsigned)(seconds / 60 % 60), (unsigned)(seconds % 60), tape->bytes,
            tape->is_live ? "live" : "ended", tape->room);
}

static bool list(const options *wanted, FILE *out, wire_error *error)
{
    store_reader *reader = archive_open_reader(wanted, error);
    if (!reader)
        return false;
    fprintf(out, "%-22s %10s %10s %10s %12s  %-5s  %s\n", "ID", "FIRST", "LAST", "LENGTH", "BYTES",
            "STATE", "ROOM");
    tape_info tape;
    store_result result = store_next_recording(reader, NULL, NULL, &tape, error);
    for (; result == STORE_FOUND;
         result = store_next_recording(reader, NULL, tape.id.text, &tape, error))
        print_row(out, &tape);
    store_reader_close(reader);
    return result == STORE_NONE;
}

static void print_outcome(FILE *out, const char *outcome, const tape_info *tape)
{
    fprintf(out, "%s %s: room %s, ticks %" PRIu64 " to %" PRIu64 "\n", outcome, tape->id.text,
            wire_quote(tape->room).text, tape->first_tick, tape->last_tick);
}

static bool export(const options *wanted, FILE *out, wire_error *error)
{
    tape_id id;
    tape_info tape;
    store_reader *reader =
        tape_id_parse(wanted->recording, &id, error) ? archive_open_reader(wanted, error) : NULL;
    const bool is_done = reader && transfer_export(reader, id, wanted->file_path, &tape, error);
    store_reader_close(reader);
    if (is_done)
        print_outcome(out, "exported", &tape);
    return is_done;
}

static bool import(const options *wanted, FILE *out, wire_error *error)
{
    tape_info tape;
    bool is_new = false;
    if (!transfer_import(wanted->data_path, wanted->file_path, &tape, &is_new, error))
        return false;
    print_outcome(out, is_new ? "imported" : "already had", &tape);
    return true;
}

static bool back_up(const options *wanted, FILE *out, FILE *errors, wire_error *error)
{
    tape_faults faults;
    if (!transfer_backup(wanted->data_path, wanted->file_path, &faults, error))
        return false;
    if (faults.count > 0)
        fprintf(errors,
                "orrery-server: warning: damaged tapes, copied as they are: %" PRIu64
                "; the first is of %s\n",
                faults.count, faults.first.message);
    fprintf(out, "backed up %s to %s\n", wanted->data_path, wanted->file_path);
    return true;
}

static bool run(const options *wanted, FILE *out, FILE *errors, wire_error *error)
{
    switch (wanted->mode) {
    case MODE_EXPORT:
        return export(wanted, out, error);
    case MODE_IMPORT:
        return import(wanted, out, error);
    case MODE_BACKUP:
        return back_up(wanted, out, errors, error);
    default:
        return list(wanted, out, error);
    }
}

int archive(const options *wanted, FILE *out, FILE *errors)
{
    wire_error error;
    if (run(wanted, out, errors, &error) &&
        (fflush(out) == 0 ||
         wire_fail(&error, WIRE_CODE(STORAGE), "cannot write the output: %s", strerror(errno))))
        return EXIT_SUCCESS;
    fprintf(errors, "orrery-server: %s\n", error.message);
    return EXIT_FAILURE;
}
