// `orrery load`: takes a run through its phases.
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "commands.h"
#include "complain.h"
#include "flags.h"
#include "run.h"
#include "scene_file.h"
#include "turntable.h"

#define PATIENCE_MS 30000
// For the last replies: twice what a cluster's failover takes.
#define SETTLING_MS 10000
// Beyond the bots' sockets: the standard streams, the loop's own, and those of name look-ups.
#define SPARE_DESCRIPTORS 32

static void on_deadline(uv_timer_t *timer)
{
    load_run *run = timer->data;
    if (run->phase == LOAD_MEASURING || run->phase == LOAD_SETTLING) {
        load_enter(run, run->phase == LOAD_MEASURING ? LOAD_STOPPING : LOAD_CLOSING);
        return;
    }
    run->exit_code =
        fail("the server got no further for %d s; %" PRIu32 " of %" PRIu32 " clients had joined",
             PATIENCE_MS / 1000, run->bots_arrived, run->results.clients);
    load_enter(run, run->phase == LOAD_CLOSING ? LOAD_DONE : LOAD_CLOSING);
}

void load_note_progress(load_run *run)
{
    if (run->phase != LOAD_MEASURING && run->phase != LOAD_SETTLING)
        uv_timer_start(&run->deadline, on_deadline, PATIENCE_MS, 0);
}

static void start_measuring(load_run *run)
{
    run->started_us = now_us();
    uv_update_time(run->deadline.loop);
    uv_timer_start(&run->deadline, on_deadline,
                   (uint64_t)(flag_number(run->call, FLAG_SECONDS) * 1e3), 0);
    bots_start_playing(run);
}

static void close_everything(load_run *run)
{
    bots_close(run);
    link_close(run->control);
    signals_close(&run->signals);
    uv_close((uv_handle_t *)&run->deadline, NULL);
    uv_close((uv_handle_t *)&run->control_retry, NULL);
    uv_close((uv_handle_t *)&run->pace_timer, NULL);
    uv_close((uv_handle_t *)&run->rejoin_timer, NULL);
}

void load_enter(load_run *run, load_phase phase)
{
    run->phase = phase;
    load_note_progress(run);
    switch (phase) {
    case LOAD_CONNECTING:
        bots_connect(run);
        return;
    case LOAD_MEASURING:
        start_measuring(run);
        return;
    case LOAD_STOPPING:
        run->results.seconds = (double)(now_us() - run->started_us) / 1e6;
        bots_stop_playing(run);
        break;
    case LOAD_SETTLING:
        uv_timer_start(&run->deadline, on_deadline, SETTLING_MS, 0);
        return;
    case LOAD_CLOSING:
        // From here a second Ctrl-C ends the process.
        signals_close(&run->signals);
        bots_close(run);
        break;
    case LOAD_DONE:
        close_everything(run);
        return;
    default:
        break;
    }
    rooms_advance(run);
}

void load_abort(load_run *run, int exit_code)
{
    run->exit_code = exit_code;
    if (run->phase < LOAD_CLOSING)
        load_enter(run, LOAD_CLOSING);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    load_run *run = handle->data;
    if (run->phase == LOAD_MEASURING)
        load_enter(run, LOAD_STOPPING);
    else if (run->phase == LOAD_SETTLING)
        load_enter(run, LOAD_CLOSING);
    else
        load_abort(run, fail("interrupted"));
}

static bool flags_agree(const invocation *call)
{
    const flag_value *given = call->flags;
    if (call->operand_count > 0 &&
        (given[FLAG_ROOMS].given || given[FLAG_BODIES].given || given[FLAG_SCENE].given))
        return misuse(call, "give either ROOM, or --rooms, --bodies and --scene to make rooms");
    if (given[FLAG_BODIES].given && given[FLAG_SCENE].given)
        return misuse(call, "give either --bodies or --scene");
    return flag_whole(call, FLAG_PLAYERS) <= flag_whole(call, FLAG_CLIENTS) ||
           misuse(call, "--players must not be more than --clients");
}

static bool reserve_descriptors(uint32_t clients)
{
    struct rlimit limit;
    rlim_t needed = (rlim_t)clients + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed)
        return true;
    limit.rlim_cur = needed;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0)
        return true;
    fail("%" PRIu32 " clients need %ju open files, and the limit (ulimit -Hn) is %ju", clients,
         (uintmax_t)needed, (uintmax_t)limit.rlim_max);
    return false;
}

static int perform(load_run *run, uv_loop_t *loop)
{
    // Two runs against one server must not share rooms.
    run->random_state = uv_hrtime() ^ (uint64_t)uv_os_getpid() << 8;
    snprintf(run->room_prefix, sizeof run->room_prefix, "load-%08" PRIx32 "-",
             (uint32_t)run->random_state);

    uv_timer_t *timers[] = {&run->deadline, &run->control_retry, &run->pace_timer,
                            &run->rejoin_timer};
    for (size_t i = 0; i < sizeof timers / sizeof *timers; i++) {
        uv_timer_init(loop, timers[i]);
        timers[i]->data = run;
    }
    signals_start(&run->signals, loop, (const int[]){SIGINT, SIGTERM, SIGHUP, 0}, on_signal, run);
    if (rooms_open_control(run, loop))
        load_enter(run, LOAD_CREATING);
    else
        load_abort(run, fail("out of memory"));
    uv_run(loop, UV_RUN_DEFAULT);

    if (run->measured)
        print_results(&run->results, run->call->flags[FLAG_JSON].given);
    return run->exit_code;
}

static int perform_with_scene(const invocation *call, const orr_client_room_def *room_def,
                              uv_loop_t *loop)
{
    uint32_t rooms = flag_whole(call, FLAG_ROOMS), clients = flag_whole(call, FLAG_CLIENTS);
    uint32_t one_a_room = rooms < clients ? rooms : clients;
    load_run *run = calloc(1, sizeof *run);
    room_start *room_starts = calloc(rooms, sizeof *room_starts);
    bot *bots = calloc(clients + 1, sizeof *bots);
    int exit_code;
    if (run && room_starts && bots) {
        run->call = call;
        run->room_def = *room_def;
        run->room_starts = room_starts;
        run->bots = bots;
        run->results.rooms = rooms;
        run->results.clients = clients;
        run->results.players =
            call->flags[FLAG_PLAYERS].given ? flag_whole(call, FLAG_PLAYERS) : one_a_room;
        exit_code = perform(run, loop);
    } else {
        exit_code = fail("out of memory");
    }
    free(bots);
    free(room_starts);
    free(run);
    return exit_code;
}

int run_load(const invocation *call, uv_loop_t *loop)
{
    if (!flags_agree(call))
        return EXIT_USAGE;
    if (!reserve_descriptors(flag_whole(call, FLAG_CLIENTS)))
        return EXIT_FAILED;

    orr_client_room_def room_def = orr_default_client_room(NULL, NULL);
    char *scene = NULL;
    if (call->flags[FLAG_SCENE].given) {
        scene = read_scene_file(call->flags[FLAG_SCENE].text, &room_def);
        if (!scene)
            return EXIT_FAILED;
    } else if (call->operand_count == 0) {
        room_def.scene = scene = turntable_scene(flag_whole(call, FLAG_BODIES));
        if (!scene)
            return fail("out of memory");
    }
    int exit_code = perform_with_scene(call, &room_def, loop);
    free(scene);
    return exit_code;
}
