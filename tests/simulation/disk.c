// Writes batches in groups, and reports on each group a little later.
#include "simulation/disk.h"

#include <string.h>

#include "simulation/fate.h"
#include "simulation/trace.h"
#include "store/catalogue.h"
#include "store/reader.h"
#include "store/steps.h"

/// Connections share a database in memory if its name starts with a slash.
#define PATH "/simulation"
#define MAX_BATCHES 8192
/// As the real queue gathers what nobody awaits.
#define GATHER_MS 1000

static const wire_error broken = {.code = WIRE_CODE(STORAGE), .message = "the disk is broken"};

typedef struct queued {
    store_batch batch;
    /// Null if it is safe.
    wire_error *failure;
} queued;

static queued queue[MAX_BATCHES];

static struct disk {
    store store;
    database db;
    /// Of the queue. The first `written_count` have only their report to wait for.
    size_t count, written_count;
    uint64_t write_ns, report_ns;
    /// Writes fail until the first of these, and `store_check` until the second.
    uint64_t broken_until_ns, failing_until_ns;
    bool is_cut_off;
} disk;

static uint64_t after_latency(void)
{
    return within_ms(strikes(FAULT_SLOW_DISK, 16) ? 600 : 4);
}

bool disk_has_been_well_since(uint64_t time_ns)
{
    return disk.failing_until_ns < time_ns;
}

static void fail_until(uint64_t time_ns)
{
    if (time_ns > disk.failing_until_ns)
        disk.failing_until_ns = time_ns;
}

// The store

static bool check(store *base, wire_error *cause)
{
    (void)base;
    if (now_ns() >= disk.failing_until_ns)
        return true;
    *cause = broken;
    return false;
}

static bool submit(store *base, store_batch *batch, wire_error *error)
{
    for (const store_step *step = batch->first; step; step = step->next) {
        if (step->pieces && !check(base, error)) {
            store_batch_release(batch);
            return false;
        }
    }
    require("bounds", disk.count < MAX_BATCHES, "%d batches wait for the disk", MAX_BATCHES);
    const uint64_t due_ns = batch->is_awaited ? after_latency() : within_ms(GATHER_MS);
    if (disk.count == disk.written_count || due_ns < disk.write_ns)
        disk.write_ns = due_ns;
    queue[disk.count++] = (queued){.batch = *batch};
    *batch = (store_batch){0};
    return true;
}

static store_reader *open_reader(store *base, wire_error *error)
{
    (void)base;
    return reader_open(PATH, FILE_IS_STORE, error);
}

store_reader *disk_read(void)
{
    wire_error error;
    store_reader *reader = open_reader(&disk.store, &error);
    require("durability", reader, "%s", error.message);
    return reader;
}

static void expect_fine(void)
{
    wire_error error;
    require("durability", database_report(&disk.db, &error), "%s", error.message);
}

void disk_create(void)
{
    disk = (struct disk){.store = {.submit = submit, .check = check, .open_reader = open_reader}};
    sqlite3_vfs_register(sqlite3_vfs_find("memdb"), true);
    database_open(&disk.db, PATH, PATH, DATABASE_WRITE);
    schema_create(&disk.db, FILE_IS_STORE);
    expect_fine();
}

void disk_destroy(void)
{
    database_close(&disk.db);
}

store *disk_open(void)
{
    disk.is_cut_off = false;
    database_begin_writing(&disk.db);
    catalogue_end_strays(&disk.db, wall_time_ms());
    database_end(&disk.db);
    expect_fine();
    return &disk.store;
}

void disk_cut_off(void)
{
    disk.is_cut_off = true;
    for (size_t i = disk.written_count; i < disk.count; i++)
        tally(SAW_LOST_BATCH);
}

// The writer

static void fail(queued *failed, const wire_error *cause)
{
    if (!failed->failure && !(failed->failure = malloc(sizeof *cause)))
        abort();
    *failed->failure = *cause;
}

static void land_group(void)
{
    database_begin_writing(&disk.db);
    for (size_t i = 0; i < disk.written_count; i++) {
        wire_error refusal;
        if (steps_apply(&disk.db, &queue[i].batch, wall_time_ms(), &refusal))
            continue;
        say("the disk refuses a batch: %s", refusal.message);
        fail(&queue[i], &refusal);
    }
    database_end(&disk.db);
    expect_fine();
}

/// Half of the failures are over before the server can ask how the store is.
static void fail_group(event kind)
{
    tally(kind);
    for (size_t i = 0; i < disk.written_count; i++)
        fail(&queue[i], &broken);
    if (is_due(disk.broken_until_ns) && one_in(2))
        disk.broken_until_ns = within_ms(800);
    fail_until(disk.broken_until_ns);
}

static void write_group(void)
{
    disk.written_count = one_in(4) ? 1 + below((uint32_t)disk.count) : disk.count;
    disk.report_ns = disk.write_ns = after_latency();
    if (disk.is_cut_off || !is_due(disk.broken_until_ns) || strikes(FAULT_FAILED_COMMITS, 120)) {
        say("the disk fails to write %zu batches", disk.written_count);
        if (disk.is_cut_off)
            for (size_t i = 0; i < disk.written_count; i++)
                fail(&queue[i], &broken);
        else
            fail_group(SAW_FAILED_COMMIT);
        return;
    }
    say("the disk writes %zu batches", disk.written_count);
    land_group();
    tally(SAW_COMMIT);
    if (strikes(FAULT_UNCONFIRMED_COMMITS, 120)) {
        say("the disk will report that as a failure");
        fail_group(SAW_UNCONFIRMED_COMMIT);
    } else if (strikes(FAULT_OVERDUE_DISK, 200)) {
        say("the disk is overdue");
        tally(SAW_OVERDUE_DISK);
        fail_until(within_ms(600));
    }
}

static void report_group(void)
{
    for (size_t i = 0; i < disk.written_count; i++) {
        queued *each = &queue[i];
        if (each->failure && !disk.is_cut_off)
            fail_until(now_ns());
        if (each->batch.done)
            each->batch.done(each->batch.user, each->failure);
        store_batch_release(&each->batch);
        free(each->failure);
    }
    disk.count -= disk.written_count;
    memmove(queue, queue + disk.written_count, disk.count * sizeof *queue);
    disk.written_count = 0;
}

bool disk_act(void)
{
    const bool has_written = disk.written_count > 0;
    if (disk.count == 0 || !is_due(has_written ? disk.report_ns : disk.write_ns))
        return false;
    if (has_written)
        report_group();
    else
        write_group();
    return true;
}
