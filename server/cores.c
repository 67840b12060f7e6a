// Reads the quotas of control groups. More workers than those allow would all be stopped together
// for the rest of each period.
#include "cores.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PATH_BYTES 1024
#define UNIFIED_PREFIX "0::"

/// Gives the first line that starts with `prefix`, without its end.
static bool read_line(const char *path, const char *prefix, char line[MAX_PATH_BYTES])
{
    FILE *file = fopen(path, "r");
    bool is_found = false;
    while (file && !is_found && fgets(line, MAX_PATH_BYTES, file))
        is_found = strncmp(line, prefix, strlen(prefix)) == 0;
    if (file)
        fclose(file);
    if (is_found)
        line[strcspn(line, "\n")] = '\0';
    return is_found;
}

static uint32_t within_group(uint32_t cores, const char *root, const char *group)
{
    char path[2 * MAX_PATH_BYTES], line[MAX_PATH_BYTES];
    snprintf(path, sizeof path, "%s/sys/fs/cgroup%s/cpu.max", root, group);
    if (!read_line(path, "", line))
        return cores;
    char *rest = NULL;
    const uint64_t quota_us = strtoull(line, &rest, 10), period_us = strtoull(rest, NULL, 10);
    const uint64_t allowed = quota_us && period_us ? (quota_us - 1) / period_us + 1 : cores;
    return allowed < cores ? (uint32_t)allowed : cores;
}

uint32_t cores_within_quota(uint32_t cores, const char *root)
{
    char path[MAX_PATH_BYTES], line[MAX_PATH_BYTES];
    snprintf(path, sizeof path, "%s/proc/self/cgroup", root);
    if (!read_line(path, UNIFIED_PREFIX, line))
        return cores;
    char *group = line + strlen(UNIFIED_PREFIX);
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        cores = within_group(cores, root, group);
    }
    return cores;
}
