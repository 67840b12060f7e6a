// Judges a Redis by its INFO, which hosted ones allow where they forbid CONFIG.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/registry_state.h"

/// The first whose scripts can declare flags, as the store's do.
#define MIN_MAJOR 7

enum {
    FLAW_FORGETS = 1,
    FLAW_EVICTS = 2
};

typedef struct info_value {
    char text[41];
} info_value;

/// "" if there is no such line.
static info_value find_value(const char *info, const char *name)
{
    char start[32];
    snprintf(start, sizeof start, "\n%s:", name);
    const char *line = strstr(info, start);
    const char *text = line ? line + strlen(start) : "";
    info_value value;
    snprintf(value.text, sizeof value.text, "%.*s", (int)strcspn(text, "\r\n"), text);
    return value;
}

static bool has_value(const char *info, const char *name, const char *text)
{
    return strcmp(find_value(info, name).text, text) == 0;
}

static void warn_of_flaws(redis_registry *self, const char *info)
{
    const bool evicts =
        !has_value(info, "maxmemory", "0") && !has_value(info, "maxmemory_policy", "noeviction");
    const unsigned flaws =
        (has_value(info, "aof_enabled", "1") ? 0 : FLAW_FORGETS) | (evicts ? FLAW_EVICTS : 0);
    const unsigned fresh = flaws & ~self->lease.flaws;
    self->lease.flaws = flaws;
    if (fresh & FLAW_FORGETS)
        log_line(self->log, LOG_WARNING,
                 "Redis at %s would lose stored rooms and recordings in a restart; set appendonly "
                 "yes and appendfsync always",
                 self->url.shown);
    if (fresh & FLAW_EVICTS)
        log_line(self->log, LOG_WARNING,
                 "Redis at %s may evict the cluster's keys; set maxmemory-policy noeviction",
                 self->url.shown);
}

bool fitness_check(redis_registry *self, const char *info, wire_error *error)
{
    const info_value version = find_value(info, "redis_version"), run = find_value(info, "run_id");
    if (strtoul(version.text, NULL, 10) < MIN_MAJOR || !run.text[0])
        return wire_fail(error, WIRE_CODE(UNAVAILABLE), "Redis at %s must be %d.0 or later, is %s",
                         self->url.shown, MIN_MAJOR, wire_quote(version.text).text);
    if (has_value(info, "cluster_enabled", "1"))
        return wire_fail(error, WIRE_CODE(UNAVAILABLE),
                         "Redis at %s must be a single primary; set cluster-enabled no",
                         self->url.shown);
    memcpy(self->lease.run, run.text, sizeof self->lease.run);
    warn_of_flaws(self, info);
    return true;
}
