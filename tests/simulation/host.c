// Gives the hub its clock, its workers and its chores.
#include "simulation/host.h"

#include <string.h>

#include "restore.h"
#include "rules/library.h"
#include "simulation/check_bounds.h"
#include "simulation/check_durability.h"
#include "simulation/disk.h"
#include "simulation/fate.h"
#include "simulation/heap.h"
#include "simulation/network.h"
#include "simulation/scenes.h"
#include "simulation/trace.h"
#include "simulation/witness.h"
#include "support/talker.h"
#include "support/test.h"

#define MAX_CHORES 64
/// A second for clients to close, and the rest for slow turns, chores and commits.
#define MAX_STOP_NS (10 * NS_PER_S)

typedef struct pending_chore {
    chore *chore;
    uint64_t due_ns;
    bool has_worked;
} pending_chore;

static struct host {
    options flags;
    rules_library scripts;
    const Orrery__V1__Scene *template_scene;
    bool records_all;
    bool (*meanwhile)(void);
    orr_workspace *workspace;

    /// Null while it is down.
    hub *hub;
    schedule schedule;
    pending_chore chores[MAX_CHORES];
    size_t chore_count;
    /// When it was told to stop, or 0.
    uint64_t stop_ns;
    uint64_t sweep_ns;
    uint32_t turns_since_flush;
    bool needs_flush, has_crashed;
} host;

// What the hub is given

static uint64_t read_clock(void *user)
{
    (void)user;
    return now_ns();
}

static uint64_t read_wall_clock(void *user)
{
    (void)user;
    return wall_time_ms();
}

static void wake(void *user)
{
    (void)user;
    host.needs_flush = true;
}

static bool add_job(void *user, job *added)
{
    return schedule_add(user, added, now_ns());
}

static void wake_job(void *user, job *woken)
{
    schedule_wake(user, woken, now_ns());
}

static uint64_t after_chore_delay(void)
{
    return within_ms(strikes(FAULT_SLOW_CHORES, 8) ? 400 : 1);
}

static void start_chore(void *user, chore *started)
{
    (void)user;
    require("bounds", host.chore_count < MAX_CHORES, "%d chores wait", MAX_CHORES);
    host.chores[host.chore_count++] = (pending_chore){started, after_chore_delay(), false};
}

static bool fill_random(void *user, void *bytes, size_t size)
{
    (void)user;
    for (uint8_t *at = bytes; size > 0; size--)
        *at++ = (uint8_t)below(256);
    return true;
}

static void write_log(void *user, const char *line, size_t size)
{
    (void)user;
    // Less the real time at its start, and its newline.
    const char *text = (const char *)memchr(line, ' ', size) + 1;
    say("the server logs: %.*s", (int)(line + size - 1 - text), text);
}

// Running

void host_need_flush(void)
{
    host.needs_flush = true;
}

bool host_flush(void)
{
    if (!host.hub || !host.needs_flush)
        return false;
    host.needs_flush = false;
    host.turns_since_flush = 0;
    hub_flush(host.hub);
    check_bounds(host_limits());
    return true;
}

bool host_sweep(void)
{
    if (!host.hub || !is_due(host.sweep_ns))
        return false;
    host.sweep_ns = now_ns() + HUB_SWEEP_PERIOD_MS * NS_PER_MS;
    hub_sweep(host.hub);
    return host.needs_flush = true;
}

bool host_run_chore(void)
{
    for (pending_chore *each = host.chores; each < host.chores + host.chore_count; each++) {
        if (!is_due(each->due_ns))
            continue;
        chore *taken = each->chore;
        if (each->has_worked) {
            *each = host.chores[--host.chore_count];
            hub_finish_chore(host.hub, taken);
            host.needs_flush = true;
        } else {
            *each = (pending_chore){taken, after_chore_delay(), true};
            taken->work(taken);
        }
        return true;
    }
    return false;
}

/// The hub has a thread of its own, so it goes on while a room takes its turn.
static void during_turn(void)
{
    if (!strikes(FAULT_SLOW_TURNS, 100)) {
        while (one_in(4) && host.meanwhile())
            continue;
        return;
    }
    tally(SAW_SLOW_TURN);
    const uint64_t end_ns = within_ms(one_in(10) ? 400 : 30);
    while (!is_due(end_ns))
        if (!host.meanwhile())
            fate_wait();
}

bool host_take_turn(void)
{
    if (host.turns_since_flush >= MAX_TURNS_PER_FLUSH && host_flush())
        return true;
    if (!is_due(schedule_next_due_ns(&host.schedule)))
        return false;
    job *taken = schedule_take(&host.schedule, now_ns());
    const uint64_t due_ns = taken->run(taken, host.workspace);
    schedule_finish(&host.schedule, taken, due_ns, now_ns());
    if (due_ns == JOB_DONE)
        taken->retire(taken);
    host.turns_since_flush++;
    // As a worker does, it wakes the hub only for mail.
    host.needs_flush |= hub_has_mail(host.hub);
    return true;
}

// Starting and stopping

void host_start(void)
{
    static const logger log = {write_log, NULL};
    const hub_host services = {.now_ns = read_clock,
                               .wall_time_ms = read_wall_clock,
                               .wake_hub = wake,
                               .add_job = add_job,
                               .wake_job = wake_job,
                               .start_chore = start_chore,
                               .fill_random = fill_random,
                               .user = &host.schedule,
                               .log = &log};
    say("the server starts");
    host.stop_ns = 0;
    host.has_crashed = false;
    host.hub = hub_create(host_limits(), &services);
    hub_use_store(host.hub, disk_open(), host.records_all);
    stored_rooms stored = {0};
    wire_error error;
    require("durability",
            stored_rooms_claim(&stored, host.hub, &error) &&
                hub_add_template(host.hub, TEMPLATE_NAME, host.template_scene, &error),
            "the server cannot start: %s", error.message);
    stored_rooms_open(&stored, host.hub, &host.flags);
    stored_rooms_release(&stored);
    check_restart();
}

void host_stop(void)
{
    if (host.stop_ns)
        return;
    say("the server is told to stop");
    host.stop_ns = now_ns();
    hub_stop(host.hub);
    host.needs_flush = true;
}

void host_crash(void)
{
    say("the server crashes");
    tally(SAW_CRASH);
    host.has_crashed = true;
    witness_look_away();
    disk_cut_off();
    network_reset_all();
    host_stop();
}

bool host_exit(void)
{
    if (!host.hub || !host.stop_ns)
        return false;
    if (!hub_has_stopped(host.hub)) {
        require("liveness", !is_due(host.stop_ns + MAX_STOP_NS), "the server does not stop");
        return false;
    }
    if (!host.has_crashed) {
        tally(SAW_STOP);
        if (disk_has_been_well_since(host.stop_ns))
            durability_note_clean_stop();
    }
    hub_destroy(host.hub);
    host.hub = NULL;
    require("leaks", host.schedule.job_count == 0, "a room's job outlives the server");
    require("leaks", geometry_store_get_totals(host_limits()->world.store).count == 0,
            "a geometry outlives the server");
    return true;
}

hub *host_hub(void)
{
    return host.stop_ns ? NULL : host.hub;
}

bool host_is_down(void)
{
    return !host.hub;
}

const server_limits *host_limits(void)
{
    return &host.flags.limits;
}

static void pick_limits(server_limits *limits)
{
    limits->max_queue_bytes = ONE_OF(uint64_t, 2048, 8192, limits->max_queue_bytes);
    // Most scenes are then large messages, which a chore decodes.
    limits->max_message_bytes = ONE_OF(uint64_t, 400, limits->max_message_bytes);
    limits->silence_timeout_ms = ONE_OF(uint64_t, 1500, limits->silence_timeout_ms);
    limits->max_command_rate = ONE_OF(uint64_t, 20, limits->max_command_rate);
    limits->max_command_burst = ONE_OF(uint64_t, 20, 4000, limits->max_command_burst);
    limits->world.max_bodies = ONE_OF(uint32_t, 6, 12);
    limits->world.store = geometry_store_create();
    limits->world.scripts = &host.scripts;
    limits->world.draw_seed = NULL;
    limits->world.read_script_clock_ns = stopped_clock_ns;
    limits->max_connections = 256;
}

void host_create(bool (*meanwhile)(void))
{
    host = (struct host){.meanwhile = meanwhile, .records_all = one_in(8)};
    char *const nothing[] = {NULL};
    const orr_workspace_def def = orr_default_workspace();
    wire_error error;
    if (!options_parse(&host.flags, 0, nothing, nothing, &error) ||
        !rules_library_add(&host.scripts, RULES_NAME, rules_text, strlen(rules_text), &error) ||
        orr_workspace_create(&def, &host.workspace, NULL) != ORR_OK)
        abort();
    host.flags.threads = 1;
    pick_limits(&host.flags.limits);
    draft scene = {0};
    put_scene(&scene, 0);
    host.template_scene = (const Orrery__V1__Scene *)read_test_json(&orrery__v1__scene__descriptor,
                                                                    scene.text, heap_arena());
    witness_start(host.template_scene, during_turn);
}

void host_destroy(void)
{
    geometry_store_release(host_limits()->world.store);
    schedule_release(&host.schedule);
    orr_workspace_destroy(host.workspace);
    rules_library_release(&host.scripts);
    options_release(&host.flags);
}
