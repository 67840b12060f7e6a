// What a script cannot do: reach outside, run or grow without end, or differ from run to run.
#include <stdio.h>
#include <string.h>

#include "unit/rules/rules_fixture.h"

#define COUNT(list) (sizeof(list) / sizeof *(list))

static void nothing_reaches_outside(void **state)
{
    (void)state;
    make_game("{}", "for _, name in ipairs{'io', 'os', 'load', 'loadfile', 'dofile', 'require',"
                    "  'package', 'debug', 'coroutine', 'collectgarbage', 'rawset', 'xpcall',"
                    "  'warn'} do assert(_G[name] == nil, name) end "
                    "assert(not string.dump and not ('').dump and not getmetatable(''))");
    assert_null(try_game("{}", "\x1bLuaT"));
    assert_error_says("binary chunk");
}

static void endless_work_stops_at_its_line(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "while true do end",
        "::again:: goto again",
        "while true do pcall(function() while true do end end) end",
        "local function f() return f() end f()",
        "local function f() pcall(f) pcall(f) end f()",
        "string.rep('', 1 << 60)",
        "string.rep('a', 40):match(('a*'):rep(30) .. 'b')",
        "string.rep('a', 40):find(('a?'):rep(40) .. ('a'):rep(40))",
        "string.rep('a', 20000):gsub('.-b', '')",
        "for _ in string.rep('a', 3000):gmatch('[%w]*[^b]*%d') do end",
        "string.rep('(', 20000):find('%b()')",
        "string.rep('a', 90000):find(('a'):rep(40000) .. 'b', 1, true)",
        "table.move({}, 1, 1 << 60, 2)",
        "table.concat(setmetatable({}, {__index = type}), '', 1, 1 << 60)",
        "local t = {} for i = 1, 9000 do t[i] = -i end table.sort(t)",
        "local t = {} for i = 1, 2000 do t[i] = i end for _ in next, t do end",
        "while true do room.broadcast('spam') end",
        "while true do room.cast_ray{origin = {0, 5, 0}, direction = {0, -1, 0}} end",
        "while true do pcall(room.spawn, {shapes = {{sphere = {radius = 1}}}}) end",
        "while true do print('spam') end",
    };
    the.settings.max_rules_instructions = 200000;
    for (size_t i = 0; i < COUNT(bodies); i++)
        assert_tick_fails("", bodies[i], "game.lua:3: over the limit of 200000 instructions");
    assert_tick_fails("local t = {} for i = 1, 40 do t = setmetatable({}, {__index = t}) end",
                      "table.move(t, 1, 9999, 1, {})", "game.lua:3: over the limit");
    assert_null(try_game("{}", "\nwhile true do end"));
    assert_refusal(WIRE_CODE(INVALID), "rules: game.lua:2: over the limit");
}

static void slow_instructions_are_stopped_by_the_clock(void **state)
{
    (void)state;
    // The real clock, and instructions enough for minutes: a slower machine only stops it sooner.
    the.settings.read_script_clock_ns = NULL;
    the.settings.max_rules_instructions = 1000000;
    assert_tick_fails("local a, b = ('\\0'):rep(50000), ('\\0'):rep(50001)", "while a < b do end",
                      "game.lua:3: took too long");
}

static void growth_stops_at_its_line(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "local t = {} while true do t[#t + 1] = {} end",
        "local t = {} while true do pcall(table.insert, t, ('x'):rep(999) .. #t) end",
        "local s = 'x' while true do s = s .. s end",
        "pcall(string.rep, 'x', 1 << 40)",
        "local function f() return 1 + f() end f()",
        "local s, t = ('x'):rep(9000), {} for i = 1, 900 do t[i] = s end pcall(table.concat, t)",
    };
    the.settings.max_rules_bytes = 1 << 20;
    for (size_t i = 0; i < COUNT(bodies); i++) {
        assert_tick_fails("", bodies[i], "game.lua:3: over the limit of 1048576 bytes of memory");
    }
}

static void garbage_does_not_count_as_memory(void **state)
{
    (void)state;
    the.settings.max_rules_bytes = 400000;
    play(make_game("{}", "local kept = ('x'):rep(150000) "
                         "function on_tick() for i = 1, 50 do local s = kept:sub(i, 9999) end end"),
         20);
}

static void each_shortage_of_memory_is_an_error_and_no_crash(void **state)
{
    (void)state;
    size_t refusals = 0;
    for (the.settings.max_rules_bytes = 500;; the.settings.max_rules_bytes += 500) {
        world *game = try_game(RESTING_BALL, "function on_tick() public.ball = room.body('ball') "
                                             "room.broadcast('a', public) print(public.ball) end");
        if (game && try_play(game, 2))
            break;
        assert_error_says("--max-rules-bytes");
        refusals++;
        if (game)
            discard_game();
    }
    assert_true(refusals > 10);
}

static void recursion_through_c_is_an_error(void **state)
{
    (void)state;
    assert_tick_fails("", "local function f() ('a'):gsub('a', f) end f()", "game.lua:3:");
    assert_tick_fails("", "tostring(setmetatable({}, {__tostring = tostring}))", "game.lua:3:");
    make_game("{}", "local chain for i = 1, 20000 do chain = {chain} end "
                    "function on_tick() return chain end");
}

static void code_cannot_run_outside_a_hook(void **state)
{
    (void)state;
    assert_tick_fails("", "setmetatable({}, {__gc = print})", "game.lua:3: a script's metatable");
    assert_tick_fails("", "setmetatable({}, {__close = print})", "cannot have __close");
    assert_tick_fails("",
                      "local m = {} local t = setmetatable({}, m) m.__close = print "
                      "local c <close> = t",
                      "non-closable");
}

static void state_cannot_hide(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"", "count = 1", "game.lua:3: a hook cannot set the global 'count'"},
        {"count = 0", "count = count + 1", "game.lua:3: a hook cannot set the global 'count'"},
        {"", "_G.public = {}", "the global 'public'"},
        {"local count = 0", "count = count + 1", "game.lua:2: this hook changed 'count'"},
        {"local n = 1", "n = 1.0", "changed 'n'"},
        {"local f do local n = 0 f = function() n = n + 1 end end", "f()", "changed 'n'"},
        {"", "_ENV = {}", "changed '_ENV'"},
        {"local t = {a = {1}}", "t.a[1] = 2", "game.lua:3: a hook cannot set '1' in a table"},
        {"local t = {}", "table.insert(t, 1)", "game.lua:3: a hook cannot set '1'"},
        {"local t = {2, 1}", "table.sort(t)", "cannot set"},
        {"local t = {[{}] = 1}", "for _ in pairs(t) do end", "no order"},
        {"", "math.kept = 1", "cannot set 'kept'"},
        {"", "room.spawn = nil", "cannot set 'spawn'"},
        {"local t = setmetatable({}, {})", "getmetatable(t).kept = 1", "cannot set 'kept'"},
        {"local t = {}", "setmetatable(t, {kept = 1})", "cannot set the metatable"},
        {"local t = setmetatable({}, {__index = {list = {}}})", "t.list[1] = 1", "cannot set '1'"},
        {"", "setmetatable(public, {})", "cannot set the metatable"},
        {"local t = setmetatable({}, {__index = function(t) t.kept = 1 end})", "return t.x",
         "cannot set 'kept'"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_tick_fails(cases[i][0], cases[i][1], cases[i][2]);
    assert_null(try_game("{}", "words = ('a b'):gmatch('%a')"));
    assert_error_says("an iterator cannot be kept");
    assert_null(try_game("{}", "step = pairs{1, 2}"));
    assert_error_says("an iterator cannot be kept");
    assert_null(try_game("{}", "\npublic.score = 0"));
    assert_error_says("game.lua:2: public can be used only in a hook");
    assert_null(try_game("{}", "private = {}"));
    assert_error_says("`private` cannot be replaced");
    assert_null(try_game("{}", "local lucky = math.random()"));
    assert_error_says("math.random can be used only in a hook");
}

static void ordinary_lua_works_as_its_manual_says(void **state)
{
    (void)state;
    make_game("{}",
              "local Vector = {} Vector.__index = Vector\n"
              "function Vector.new(x) return setmetatable({x = x}, Vector) end\n"
              "function Vector.__add(a, b) return Vector.new(a.x + b.x) end\n"
              "function Vector:twice() return 2 * self.x end\n"
              "local ONE, LIST = Vector.new(1), {3, 1, 2}\n"
              "function on_start()\n"
              "  assert((ONE + Vector.new(2)):twice() == 6 and ONE:twice() == 2)\n"
              "  assert(getmetatable(ONE) == Vector and not getmetatable(LIST))\n"
              "  assert(#LIST == 3 and table.concat(LIST, ',') == '3,1,2' and next(LIST) == 1)\n"
              "  local copy, sum = {table.unpack(LIST)}, 0\n"
              "  table.sort(copy) table.insert(copy, 1, 0) table.remove(copy, 2)\n"
              "  assert(table.concat(copy) == '023')\n"
              "  local function add(n) sum = sum + n end\n"
              "  for _, n in ipairs(LIST) do add(n) end assert(sum == 6)\n"
              "  assert(('  a b '):match('^%s*(.-)%s*$') == 'a b')\n"
              "  assert(select(2, ('k=v, '):rep(500):gsub('(%w+)=(%w+)', '%2=%1')) == 500)\n"
              "  assert(('f(a(b))]'):match('%f[%a]%a%b()[]]') and ('aa'):find('(a)%1'))\n"
              "  assert(not pcall(string.find, 'a', '[a') and not pcall(string.find, 'a', '%'))\n"
              "  assert(('%5.2f %s %%p'):format(1, {}) == ' 1.00 table %p')\n"
              "  assert(select(2, pcall(error, 'caught', 0)) == 'caught')\n"
              "end");
}

static void order_is_the_same_in_every_run(void **state)
{
    (void)state;
    make_game("{}",
              "local mixed = {b = 1, [true] = 1, a = 1, [10] = 1, [2] = 1, [2.5] = 1, B = 1}\n"
              "for _, walk in ipairs{pairs, function(t) return next, t end} do\n"
              "  local keys = {}\n"
              "  for key in walk(mixed) do keys[#keys + 1] = tostring(key) end\n"
              "  assert(table.concat(keys, ' ') == '2 2.5 10 B a b true')\n"
              "end\n"
              "local list = {} for i = 1, 500 do list[i] = {i * 37 % 7, i} end\n"
              "table.sort(list, function(a, b) return a[1] < b[1] end)\n"
              "for i = 2, 500 do local a, b = list[i - 1], list[i]\n"
              "  assert(a[1] < b[1] or a[1] == b[1] and a[2] < b[2]) end\n"
              "assert(tostring({}) == 'table' and not pcall(string.format, '%p', 'a'))");
}

static void random_numbers_are_splitmix64(void **state)
{
    (void)state;
    // The generator's well-known first two outputs from a seed of 0.
    make_game("{}", "function on_start()\n"
                    "  assert(math.random(0) == 0xe220a8397b1dcdaf)\n"
                    "  assert(math.random(0) == 0x6e789e6aa1b965f4)\n"
                    "  local seen = {} for _ = 1, 200 do seen[math.random(-1, 1)] = true end\n"
                    "  assert(seen[-1] and seen[0] and seen[1] and not seen[2] and not seen[-2])\n"
                    "  math.randomseed(0) assert(math.random(0) == 0xe220a8397b1dcdaf)\n"
                    "end");
}

static void a_fresh_load_draws_the_next_random_number(void **state)
{
    (void)state;
    world *game =
        make_game("{}", "function on_start() math.random() end\n"
                        "function on_tick() assert(math.random(0) == 0x6e789e6aa1b965f4) end");
    assert_true(rules_resume(game, heard.script, &the.settings, NULL, 0, &the.error));
    play(game, 1);
}

static void printing_is_escaped_and_rationed(void **state)
{
    (void)state;
    world *game = make_game("{}", "print('a\\n\\27[0m\\255', 1, {})\n"
                                  "function on_tick() for i = 1, 99 do print() end end");
    assert_string_equal(heard.printed, "game.lua:1: a\\x0a\\x1b[0m\\xff 1 table\n");
    play(game, 60);
    size_t lines = 0;
    for (const char *at = heard.printed; (at = strchr(at, '\n')) != NULL; at++)
        lines++;
    // A burst, a second's worth, and the notice.
    assert_int_equal(lines, 50 + 10 + 1);
}

static void every_error_names_the_file_and_line(void **state)
{
    (void)state;
    assert_tick_fails("", "local x = nil + 1", "failed at tick 1: game.lua:3: attempt to");
    assert_tick_fails("", "error({})", "game.lua:3: an error whose value is a table");
    assert_tick_fails("", "error('a\\nb', 0)", "game.lua:3: a\\x0ab");
    assert_tick_fails("", "assert(false)", "game.lua:3: assertion failed");
    assert_null(try_game("{}", "\nfunction ("));
    assert_refusal(WIRE_CODE(INVALID), "rules: game.lua:2: <name> expected");
    assert_null(try_game("{}", "\nfunction on_tik() end"));
    assert_error_says("game.lua:2: unknown hook \"on_tik\"; did you mean \"on_tick\"?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULES_TEST(nothing_reaches_outside),
        RULES_TEST(endless_work_stops_at_its_line),
        RULES_TEST(slow_instructions_are_stopped_by_the_clock),
        RULES_TEST(growth_stops_at_its_line),
        RULES_TEST(garbage_does_not_count_as_memory),
        RULES_TEST(each_shortage_of_memory_is_an_error_and_no_crash),
        RULES_TEST(recursion_through_c_is_an_error),
        RULES_TEST(code_cannot_run_outside_a_hook),
        RULES_TEST(state_cannot_hide),
        RULES_TEST(ordinary_lua_works_as_its_manual_says),
        RULES_TEST(order_is_the_same_in_every_run),
        RULES_TEST(random_numbers_are_splitmix64),
        RULES_TEST(a_fresh_load_draws_the_next_random_number),
        RULES_TEST(printing_is_escaped_and_rationed),
        RULES_TEST(every_error_names_the_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
