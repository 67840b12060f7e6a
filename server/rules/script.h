// What the parts of the rules share. Only this folder includes it.
//
// A function that takes a `lua_State` may raise a Lua error, which is a longjmp. So none of them
// holds memory of its own: what must be freed hangs from `struct rules`.
#ifndef ORRERY_RULES_SCRIPT_H
#define ORRERY_RULES_SCRIPT_H

#include <lauxlib.h>
#include <lua.h>

#include "rules/library.h"
#include "rules/rules.h"
#include "wire/json_tree.h"

enum {
    /// Comparing two strings is one instruction, so their length must have a bound.
    MAX_STRING_BYTES = 1 << 20,
    /// In instructions.
    COMMAND_COST = 200,
    /// Copying or scanning this many bytes counts as one.
    BYTES_PER_INSTRUCTION = 16,
};

typedef struct script_budget {
    uint64_t max_instructions;
    size_t max_bytes, used_bytes;
    /// May be null.
    uint64_t (*read_clock_ns)(void);
    /// Of the present call.
    uint64_t allowed, spent, start_ns, start_cpu_ns;
    /// The last line that was seen running.
    int line;
    bool interrupting, made_long_string;
    /// The error on its way up is one that `pcall` must not catch.
    bool exceeded;
} script_budget;

struct rules {
    world *world;
    lua_State *lua;
    rules_host host;
    script_budget budget;
    /// False while the file's own statements run.
    bool loaded;
    /// A bit for each hook that it has.
    uint32_t hooks;
    /// The revision of each of the world's two tables that the script has seen.
    uint64_t seen_revisions[2];
    uint64_t next_alarm_tick, untaken_instructions;
    uint64_t random_state;
    bool drew_random;
    /// When all that it has printed is paid for, on a clock that counts lines allowed.
    uint64_t printed_until;
    bool warned_of_printing;
    /// For the present call into the API.
    wire_arena arena;
    wire_json_tree parsed;
    bool failed;
    char name[LUA_IDSIZE];
    script_mark mark;
};

static inline rules *script_of(lua_State *lua)
{
    return *(rules **)lua_getextraspace(lua);
}

/// Pushes the table that the registry keeps under `name`, which starts empty.
static inline int script_push_store(lua_State *lua, const char *name)
{
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, name);
    return lua_gettop(lua);
}

// budget.c

/// Returns null if memory is out.
lua_State *script_open(rules *self);
void script_begin_call(rules *self, uint64_t instructions);

/// Counts work that is done in C, and fails if any budget is used up.
void script_charge(lua_State *lua, double instructions);

/// Fails past any `pcall`, because the script has run out of memory.
int script_fail_for_memory(lua_State *lua);

/// As `lua_pcall`, but the end of a budget is not caught. Returns whether there was no error.
bool script_try(lua_State *lua, int argument_count, int result_count);

/// The line of the script that is running, or the last that was seen to be.
int script_line(lua_State *lua);

/// Raises an error that starts with the script's name and `line`. The format is Lua's.
int script_fail_at(lua_State *lua, int line, const char *format, ...);

// guard.c. A guarded table is empty, so that each write to it is seen. Another holds its contents.

/// The numbered fields of each metatable. A script never sees one of these.
enum {
    META_GIVEN = 1, ///< What the script gave to `setmetatable`.
    META_CONTENTS,
    META_HIDDEN, ///< In the state: which of the two tables it is in.
    META_KEY,    ///< In the state: the key that it is under.
    META_LIST,   ///< Set if it is a list even when it is empty.
};

/// Pushes the table that holds the fields of the one at `index`, and returns where that now is.
int guard_push_contents(lua_State *lua, int index);

/// Pushes a field of a table's metatable, or nil. Returns its type.
int guard_push_meta(lua_State *lua, int index, int field);

/// Replaces the table on top with a guarded one, whose contents it is, and pushes its metatable.
void guard_wrap(lua_State *lua, lua_CFunction on_write);
void guard_lift(lua_State *lua, int index);

/// Sets META_LIST for the table at `index`.
void guard_mark_list(lua_State *lua, int index);
bool guard_is_list(lua_State *lua, int index);

/// Makes constant all that the globals lead to.
void guard_freeze_file(lua_State *lua);

/// Fails if the hook that is defined at `line` has changed a variable of the file's.
void guard_check_variables(lua_State *lua, int line);

// order.c

/// Pushes a list of the table's keys: numbers, strings and then booleans, each ascending. Returns
/// its length, or -1 if some key is of another type, and so has no order.
lua_Integer order_push_keys(lua_State *lua, int index);
int order_pairs(lua_State *lua);
int order_next(lua_State *lua);
int order_sort(lua_State *lua);

// values.c

/// What an error calls a value, and the line that it blames.
typedef struct value_source {
    const char *name, *key;
    int line;
    /// The message that it is for, if any.
    const ProtobufCMessageDescriptor *descriptor;
} value_source;

/// Returns the value as JSON, in the arena, which is emptied first.
char *value_to_json(lua_State *lua, int index, value_source source);

/// Called with each table on top once it is full. It may put another in its place.
typedef void value_table_fn(lua_State *lua, const void *user);

/// For checked JSON, or null. `on_table` may be null.
void value_push_json(lua_State *lua, const char *json, value_table_fn *on_table, const void *user);

// messages.c

/// Reads a table as a scene file is read. The message is in the arena, which is emptied first.
ProtobufCMessage *message_from_value(lua_State *lua, int index, value_source source);
void message_push(lua_State *lua, const ProtobufCMessage *message);
void message_push_numbers(lua_State *lua, const double *numbers, size_t count);

// state.c

/// Keys of the private state that hold what the server keeps for a script, which does not see them.
#define RESERVED_PREFIX "orrery."
#define RANDOM_KEY RESERVED_PREFIX "random"

void state_open(lua_State *lua);
void state_check_globals(lua_State *lua);

/// Takes in what others have changed.
void state_read(lua_State *lua);

/// Turns what the script has changed into commands.
void state_write(lua_State *lua);

/// With UINT64_MAX, the alarm is cancelled.
void state_set_alarm(lua_State *lua, const char *name, uint64_t tick);

/// Pushes the names of the alarms that are due, in order, and returns how many there are.
lua_Integer state_push_due_alarms(lua_State *lua);

/// Cancels the alarm if it is still due, and says whether it was.
bool state_take_alarm(lua_State *lua, const char *name);

// sandbox.c, costs.c, patterns.c and api.c

void sandbox_open(lua_State *lua);

/// As Lua's `tostring`, but never with an address.
const char *sandbox_push_text(lua_State *lua, int index, size_t *size);

/// Makes the string and table libraries pay for their work.
void costs_apply(lua_State *lua);

/// Where the registry keeps the `string.match` that charges nothing.
#define PLAIN_MATCH "orrery.match"

/// Charges for the most that matching the pattern at `index + 1` on the string at `index` can take.
void pattern_charge(lua_State *lua, int index, bool can_anchor);

void api_open(lua_State *lua);
void api_need_hook(lua_State *lua, const char *what);

/// Pushes a body's table: only its id if it has gone.
void api_push_body(lua_State *lua, uint32_t id);
void api_note_player(lua_State *lua, const char *user, bool present);

// printing.c

/// Copies a script's text, with control characters and bytes that are not UTF-8 spelt out.
void printing_escape(char *out, size_t capacity, const char *text, size_t size);
int printing_print(lua_State *lua);
int printing_flush(lua_State *lua);

#endif
