// Counts, digests and prints what happens.
#include "simulation/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "simulation/fate.h"
#include "wire/json.h"

static struct trace {
    findings *found;
    uint64_t digest, start_ns;
    bool prints;
} trace;

void trace_start(findings *found, bool prints)
{
    trace = (struct trace){.found = found, .start_ns = now_ns(), .prints = prints};
}

uint64_t trace_digest(void)
{
    return trace.digest;
}

void trace_fold(const void *data, size_t size)
{
    trace.digest = XXH64(data, size, trace.digest + now_ns());
}

void tally(event kind)
{
    trace.found->totals[kind]++;
    trace_fold(&kind, sizeof kind);
}

static void print_time(void)
{
    printf("%8.3f ", (double)(now_ns() - trace.start_ns) / (double)NS_PER_S);
}

void say(const char *format, ...)
{
    if (!trace.prints)
        return;
    print_time();
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void say_message(const char *who, const char *verb, const ProtobufCMessage *message)
{
    if (!trace.prints)
        return;
    print_time();
    printf("%s %s ", who, verb);
    wire_json_write(stdout, message);
}

bool trace_report(const findings *found, uint64_t seed_count)
{
    static const struct {
        const char *words;
        uint64_t seeds;
    } kinds[] = {
#define AS_ROW(name, words, seeds) {words, seeds},
        EVENTS(AS_ROW)
#undef AS_ROW
    };
    bool saw_all = true;
    for (int kind = 0; kind < EVENT_COUNT; kind++) {
        const bool is_missing = found->totals[kind] == 0 && seed_count >= kinds[kind].seeds;
        printf("%12" PRIu64 " %s%s\n", found->totals[kind], kinds[kind].words,
               is_missing ? ": FAILED, as there should have been some" : "");
        saw_all &= !is_missing;
    }
    return saw_all;
}

void violate(const char *check, const char *format, ...)
{
    snprintf(trace.found->failed_check, sizeof trace.found->failed_check, "%s", check);
    print_time();
    printf("the check of %s failed: ", check);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
    // Not `exit`, at which a sanitizer would list all that the run still holds.
    _Exit(EXIT_FAILURE);
}
