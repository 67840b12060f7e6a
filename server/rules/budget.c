// Bounds a script's instructions, memory and time.
#include <stdlib.h>
#include <time.h>

#include "rules/script.h"

enum {
    INSTRUCTIONS_PER_INTERRUPT = 100,
    /// Time is the last resort, for single instructions that a script has made slow, such as
    /// look-ups in a table whose keys all collide. A call gets the first, and the second for each
    /// instruction that it is allowed, which is over ten times what one takes.
    LEAST_NS = 250000000,
    NS_PER_INSTRUCTION = 125,
    /// The processor's clock is a system call, so it is not read until a call has lasted this long.
    UNTIMED_NS = 5000000,
    /// More than a string's header.
    STRING_OVERHEAD_BYTES = 64,
};

int script_line(lua_State *lua)
{
    script_budget *budget = &script_of(lua)->budget;
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "l", &frame) && frame.currentline > 0)
            return budget->line = frame.currentline;
    return budget->line;
}

int script_fail_at(lua_State *lua, int line, const char *format, ...)
{
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_pushfstring(lua, "%s:%d: ", script_of(lua)->name, line);
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(lua, format, arguments);
    va_end(arguments);
    lua_concat(lua, 2);
    return lua_error(lua);
}

static int exceed(lua_State *lua, const char *format, uint64_t limit)
{
    script_of(lua)->budget.exceeded = true;
    return script_fail_at(lua, script_line(lua), format, (lua_Integer)limit);
}

int script_fail_for_memory(lua_State *lua)
{
    return exceed(lua, "over the limit of %I bytes of memory (--max-rules-bytes)",
                  script_of(lua)->budget.max_bytes);
}

bool script_try(lua_State *lua, int argument_count, int result_count)
{
    const int status = lua_pcall(lua, argument_count, result_count, 0);
    if (status == LUA_ERRMEM)
        script_fail_for_memory(lua);
    if (script_of(lua)->budget.exceeded)
        lua_error(lua);
    return status == LUA_OK;
}

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/// Returns 0 while the call is too young to be timed.
static uint64_t read_processor_ns(script_budget *budget)
{
    if (budget->read_clock_ns)
        return budget->read_clock_ns();
    const uint64_t now_ns = read_ns(CLOCK_MONOTONIC);
    if (budget->start_ns == 0)
        budget->start_ns = now_ns;
    return now_ns - budget->start_ns < UNTIMED_NS ? 0 : read_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void check_time(lua_State *lua, script_budget *budget)
{
    const uint64_t cpu_ns = read_processor_ns(budget);
    if (budget->start_cpu_ns == 0)
        budget->start_cpu_ns = cpu_ns;
    if ((double)(cpu_ns - budget->start_cpu_ns) >
        LEAST_NS + NS_PER_INSTRUCTION * (double)budget->allowed)
        exceed(lua, "took too long for its limit of %I instructions (--max-rules-instructions)",
               budget->allowed);
}

static void check_memory(lua_State *lua, script_budget *budget)
{
    if (budget->made_long_string)
        exceed(lua, "over the limit of %I bytes of memory for one string", MAX_STRING_BYTES);
    if (budget->used_bytes <= budget->max_bytes)
        return;
    lua_gc(lua, LUA_GCCOLLECT);
    budget->spent += budget->used_bytes / BYTES_PER_INSTRUCTION / 4;
    if (budget->used_bytes > budget->max_bytes)
        script_fail_for_memory(lua);
}

void script_charge(lua_State *lua, double instructions)
{
    script_budget *budget = &script_of(lua)->budget;
    check_memory(lua, budget);
    // Written so that NaN and infinity fail.
    if (!((double)budget->spent + instructions <= (double)budget->allowed))
        exceed(lua, "over the limit of %I instructions (--max-rules-instructions)",
               budget->allowed);
    budget->spent += (uint64_t)instructions;
    if (instructions >= INSTRUCTIONS_PER_INTERRUPT)
        check_time(lua, budget);
}

static void interrupt(lua_State *lua, lua_Debug *frame)
{
    (void)frame;
    script_budget *budget = &script_of(lua)->budget;
    const int count = lua_gethookcount(lua);
    if (budget->interrupting)
        lua_sethook(lua, interrupt, LUA_MASKCOUNT, INSTRUCTIONS_PER_INTERRUPT);
    budget->interrupting = false;
    script_charge(lua, count);
}

// An allocator can neither collect garbage nor tell which line it serves. So it lets a script go
// past its limit, up to twice that, and has the very next instruction look into it.
static void *allocate(void *user, void *block, size_t size_or_type, size_t size)
{
    rules *self = user;
    script_budget *budget = &self->budget;
    const size_t old_size = block ? size_or_type : 0;
    const size_t others = budget->used_bytes - old_size;
    if (size == 0) {
        free(block);
        budget->used_bytes = others;
        return NULL;
    }
    void *moved = size <= old_size || others / 2 + size / 2 <= budget->max_bytes
                      ? realloc(block, size)
                      : NULL;
    if (!moved)
        return NULL;
    budget->used_bytes = others + size;
    budget->spent += size / BYTES_PER_INSTRUCTION / 4;
    if (!block && size_or_type == LUA_TSTRING && size > MAX_STRING_BYTES + STRING_OVERHEAD_BYTES)
        budget->made_long_string = true;
    if (self->lua && !budget->interrupting &&
        (budget->made_long_string || budget->used_bytes > budget->max_bytes)) {
        budget->interrupting = true;
        lua_sethook(self->lua, interrupt, LUA_MASKCOUNT, 1);
    }
    return moved;
}

lua_State *script_open(rules *self)
{
    lua_State *lua = lua_newstate(allocate, self);
    if (lua)
        *(rules **)lua_getextraspace(lua) = self;
    return lua;
}

void script_begin_call(rules *self, uint64_t instructions)
{
    script_budget *budget = &self->budget;
    budget->allowed = instructions;
    budget->spent = budget->start_ns = budget->start_cpu_ns = 0;
    budget->interrupting = false;
    lua_sethook(self->lua, interrupt, LUA_MASKCOUNT, INSTRUCTIONS_PER_INTERRUPT);
}
