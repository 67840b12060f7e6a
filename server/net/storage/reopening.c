// Opens a room that has been recovered, and tells the operator what was wrong with its tape.
#include "net/storage/reopening.h"

#include <inttypes.h>

#include "net/storage/stranded.h"

room_plan reopening_plan(const hub *owner, recovered_room *recovered, bool is_persistent)
{
    return (room_plan){
        .world = recovered->world,
        .is_persistent = is_persistent,
        .origin = templates_find_origin(owner, recovered->template_name, recovered->is_pooled),
        .recovered = recovered};
}

static void report_flaws(const logger *log, const char *name, const recovered_room *recovered,
                         uint64_t tick)
{
    const tape_outcome *outcome = &recovered->outcome;
    if (outcome->is_damaged)
        log_line(log, LOG_ERROR,
                 "room %s: is back in its last good state, at tick %" PRIu64
                 ", and whatever followed is lost: %s",
                 wire_quote(name).text, tick, outcome->damage.message);
    if (!outcome->is_exact)
        log_line(log, LOG_WARNING,
                 "room %s: was stored by another simulation revision or under other limits, so its "
                 "last moments may differ; commands that no longer applied: %" PRIu64,
                 wire_quote(name).text, outcome->skipped_commands);
    if (recovered_room_leaves_tape(recovered))
        log_line(log, LOG_WARNING, "room %s: goes on with a new tape, and tape %s is set aside",
                 wire_quote(name).text, recovered->tape.id.text);
}

bool reopening_open(hub *owner, const char *name, const room_plan *plan, wire_error *error)
{
    const uint64_t tick = world_tick(plan->world);
    const hosted_room *opened = hub_open_planned(owner, name, plan, error);
    if (!opened)
        return false;
    room_tape_review(opened->tape);
    if (plan->recovered)
        report_flaws(owner->host.log, name, plan->recovered, tick);
    return true;
}

void reopening_give_up(hub *owner, const char *name, const wire_error *cause)
{
    log_line(owner->host.log, LOG_ERROR,
             "room %s: cannot be restored, and is left as it is stored: %s", wire_quote(name).text,
             cause->message);
    stranded_add(owner, name, cause->message);
}
