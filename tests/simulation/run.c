// Lets the server, the disk, the network and the clients act in a random order.
#include "simulation/run.h"

#include "simulation/check_durability.h"
#include "simulation/client.h"
#include "simulation/disk.h"
#include "simulation/fate.h"
#include "simulation/heap.h"
#include "simulation/host.h"

#define STORM_NS (3 * NS_PER_S)
/// Time for the last stall to end, and for a room to try its storage again.
#define MAX_CALM_NS (10 * NS_PER_S)
#define LOOK_PERIOD_NS (50 * NS_PER_MS)
/// Far more than a flood takes.
#define MAX_ACTS_AT_ONE_TIME 200000

static bool act_on_network(void)
{
    const bool has_acted = network_act();
    if (has_acted)
        host_need_flush();
    return has_acted;
}

static bool act_for_clients(void)
{
    return clients_act(host_hub());
}

/// The last two cannot happen during a turn: there is one worker.
static bool (*const actors[])(void) = {host_flush, host_sweep,      host_run_chore, act_on_network,
                                       disk_act,   act_for_clients, host_take_turn, host_exit};
#define ACTOR_COUNT (sizeof actors / sizeof *actors)

static bool let_one_act(uint32_t count)
{
    const uint32_t start = below(count);
    for (uint32_t i = 0; i < count; i++)
        if (actors[(start + i) % count]())
            return true;
    return false;
}

static bool act_during_turn(void)
{
    return let_one_act(ACTOR_COUNT - 2);
}

/// It may return with work left to do at that time, so that a crash can come between any two acts.
static void run_until(uint64_t end_ns)
{
    for (uint32_t acts = 0; !is_due(end_ns) || !one_in(8);) {
        require("liveness", ++acts < MAX_ACTS_AT_ONE_TIME, "the server is busy for ever");
        if (let_one_act(ACTOR_COUNT))
            continue;
        if (is_due(end_ns))
            return;
        fate_wait();
        acts = 0;
    }
}

static void weather_the_storm(void)
{
    const uint64_t end_ns = now_ns() + STORM_NS;
    while (!is_due(end_ns)) {
        if (host_is_down())
            host_start();
        else if (strikes(FAULT_CRASHES, 80))
            host_crash();
        else if (strikes(FAULT_RESTARTS, 160))
            host_stop();
        run_until(within_ms(100));
        // A room soon mends its tape, and few crashes come in time to see what it lacked.
        if (!disk_has_been_well_since(now_ns() - NS_PER_S) && one_in(8))
            check_stored_rooms();
    }
}

static void wait_for_exit(void)
{
    while (!host_is_down())
        run_until(now_ns() + LOOK_PERIOD_NS);
}

static void settle(void)
{
    say("the faults stop");
    fate_calm();
    if (!host_hub()) {
        wait_for_exit();
        host_start();
    }
    for (history *each = history_first(); each; each = each->next)
        each->tick_at_calm = history_now(each)->tick;
    const uint64_t end_ns = now_ns() + MAX_CALM_NS;
    for (const char *wrong = clients_unsettled(); wrong; wrong = clients_unsettled()) {
        require("liveness", !is_due(end_ns), "long after the faults have stopped, %s", wrong);
        run_until(now_ns() + LOOK_PERIOD_NS);
    }
}

/// The restart checks all that has been promised since the one before.
static void restart_and_stop(void)
{
    if (one_in(2))
        host_crash();
    host_stop();
    wait_for_exit();
    host_start();
    host_stop();
    wait_for_exit();
}

uint64_t run_seed(uint64_t seed, findings *found, bool prints_trace)
{
    heap_start_run();
    fate_start(seed);
    trace_start(found, prints_trace);
    ledger_start();
    disk_create();
    host_create(act_during_turn);
    clients_start();

    weather_the_storm();
    settle();
    restart_and_stop();
    check_recordings(&host_limits()->world);

    clients_release();
    history_release_all();
    host_destroy();
    disk_destroy();
    heap_end_run();
    return trace_digest();
}
