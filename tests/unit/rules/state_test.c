// Game state: in the world, in snapshots, and as a script's two tables.
#include <stdio.h>
#include <string.h>

#include "unit/rules/rules_fixture.h"

static bool try_set(world *game, bool hidden, const char *key, const char *json)
{
    Orrery__V1__SetGameState set = ORRERY__V1__SET_GAME_STATE__INIT;
    set.key = (char *)key;
    set.json = (char *)json;
    set.hidden = hidden;
    Orrery__V1__Command command = ORRERY__V1__COMMAND__INIT;
    command.action_case = ORRERY__V1__COMMAND__ACTION_SET_GAME_STATE;
    command.set_game_state = &set;
    return try_command(game, &command);
}

#define SET(...) assert_true(try_set(__VA_ARGS__))

static void assert_entries(Orrery__V1__GameStateEntry *const *entries, size_t count,
                           const char *expected)
{
    char text[256] = "";
    for (size_t i = 0; i < count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s=%s;", entries[i]->key,
                 entries[i]->json ? entries[i]->json : "");
    assert_string_equal(text, expected);
}

static void assert_sent_since(world *game, uint64_t revision, const char *expected)
{
    const Orrery__V1__Snapshot snapshot = changes_since(game, revision).snapshot;
    assert_entries(snapshot.game_state, snapshot.n_game_state, expected);
}

static void snapshots_carry_the_public_keys_that_changed(void **state)
{
    (void)state;
    world *game = make_world("{}");
    SET(game, false, "b", " [1,\n \"a \\\" b\\\\\", 2] ");
    SET(game, false, "a", "1");
    SET(game, false, "c", "1");
    SET(game, true, "secret", "7");
    const uint64_t revision = world_revision(game);
    SET(game, false, "a", " null");
    SET(game, false, "c", "1");
    SET(game, false, "d", "2");
    SET(game, false, "never", NULL);
    assert_sent_since(game, revision, "a=;d=2;");
    assert_sent_since(game, WORLD_FROM_NOTHING, "b=[1,\"a \\\" b\\\\\",2];c=1;d=2;");
    assert_sent_since(game, world_revision(game), "");

    Orrery__V1__Reply reply = ORRERY__V1__REPLY__INIT;
    assert_true(world_game_answer(world_game_of(game), true, &the.arena, &reply, &the.error));
    assert_entries(reply.game_state->entries, reply.game_state->n_entries, "secret=7;");
}

static void bad_or_excessive_state_is_refused(void **state)
{
    (void)state;
    world *game = make_world("{}");
    assert_false(try_set(game, false, "", "1"));
    assert_refusal(WIRE_CODE(INVALID), "set_game_state.key: must be from 1 to 256");
    assert_false(try_set(game, false, "a", "{oops}"));
    assert_refusal(WIRE_CODE(INVALID), "set_game_state.json: is not JSON at byte 5");
    static char text[GAME_MAX_VALUE_BYTES + 2];
    memset(text, '[', GAME_MAX_DEPTH + 1);
    memset(text + GAME_MAX_DEPTH + 1, ']', GAME_MAX_DEPTH + 1);
    assert_false(try_set(game, false, "a", text));
    assert_refusal(WIRE_CODE(LIMIT), "set_game_state.json: is nested more than 32");
    memset(text, 'x', sizeof text - 1);
    assert_false(try_set(game, false, "a", text));
    assert_refusal(WIRE_CODE(LIMIT), "set_game_state.json: is over the limit");

    memcpy(text + 65000, "\"", 2);
    text[0] = '"';
    char key[16] = "a";
    while (try_set(game, false, key, text))
        key[0]++;
    assert_int_equal(key[0] - 'a', GAME_MAX_TABLE_BYTES / 65002);
    int count = 0;
    do
        snprintf(key, sizeof key, "%d", count++);
    while (try_set(game, true, key, "0"));
    assert_int_equal(count - 1, GAME_MAX_KEYS);
    SET(game, true, "0", "1");
}

static void state_counts_towards_the_rooms_memory_until_it_is_forgotten(void **state)
{
    (void)state;
    world *game = make_world("{}");
    SET(game, false, "first", "0");
    const size_t before = world_describe(game).memory_bytes;
    SET(game, false, "key", "\"twenty bytes of text\"");
    assert_true(world_describe(game).memory_bytes > before + 20);
    SET(game, false, "key", NULL);
    world_forget_before(game, world_revision(game));
    assert_int_equal(world_describe(game).memory_bytes, before);
}

static void values_come_back_as_they_were(void **state)
{
    (void)state;
    world *game = make_game(
        "{}", "local function all() return {1, 1.0, -0.0, 0.1, 1e300, math.maxinteger,\n"
              "  math.mininteger, 2^53, 5e-324, '\\0\"é\\n', true, false} end\n"
              "function on_start() public.all = all() private.t = {b = {{}}, a = {2, 1}} end\n"
              "function on_tick() for i, value in ipairs(all()) do local kept = public.all[i]\n"
              "  assert(('%q'):format(kept) == ('%q'):format(value), i) end\n"
              "  assert(#public.all == 12 and #private.t.a == 2) end");
    play(game, 1);
    assert_string_equal(private_json(game, "t"), "{\"a\":[2,1],\"b\":[{}]}");
    assert_memory_equal(public_json(game, "all"), "[1,1.0,-0.0,0.1,", 16);
}

static void what_is_not_plain_data_is_an_error_that_names_its_key(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"public.a = {b = {1, print}}", "game.lua:3: public.a.b[2]: is a function"},
        {"private.a = {} private.a.me = private.a",
         "private.a.me: is a table that contains itself"},
        {"public.a = public", "public.a.a: is a table that contains itself"},
        {"public.a = {x = 0/0}", "game.lua:3: public.a.x: must be finite, got NaN"},
        {"public.a = 1/0", "public.a: must be finite"},
        {"public.a = {b = {1, x = 2}}", "public.a.b: has mixed keys"},
        {"public.a = {[5] = 1}", "public.a: has mixed keys"},
        {"public.a = {[{}] = 1}", "public.a: has mixed keys"},
        {"public.a = '\\255'", "public.a: has text that is not UTF-8"},
        {"public.a = setmetatable({}, {})", "public.a: has a metatable"},
        {"public.a = ('x'):rep(70000)", "public.a: is over the limit of 65536 bytes"},
        {"local t = {} for i = 1, 40 do t = {t} end public.a = t", "nested more than 32"},
        {"public[1] = 1", "game.lua:3: public[1]: a key here must be text"},
        {"private['orrery.random'] = 1", "does not start with 'orrery.'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_tick_fails("", cases[i][0], cases[i][1]);
}

static void only_the_keys_that_a_script_changes_become_commands(void **state)
{
    (void)state;
    world *game = make_game("{}", "function on_start() public.a, public.b = {n = {0}}, {}\n"
                                  "  for i = 1, 5000 do public.b[i] = i end end\n"
                                  "function on_tick(tick) public.same = public.b[9]\n"
                                  "  if tick == 5 then table.insert(public.a.n, 1) end end");
    play(game, 1);
    const uint64_t revision = world_revision(game);
    rules_take_work(rules_of(game));
    play(game, 3);
    assert_int_equal(world_revision(game), revision);
    // Going over 5,000 values even once would be at least 25.
    assert_in_range(rules_take_work(rules_of(game)), 0, 1);
    play(game, 1);
    assert_int_equal(world_revision(game), revision + 1);
    assert_sent_since(game, revision, "a={\"n\":[0,1]};");
}

static void a_script_sees_what_an_admin_changes(void **state)
{
    (void)state;
    world *game = make_game("{}", "function on_start() public.gone, private.n = 1, {1} end\n"
                                  "function on_tick() public.seen = {public.gone or 'gone',\n"
                                  "  private.n[1], private.n[2]} end");
    SET(game, false, "gone", NULL);
    SET(game, true, "n", "[2.5, null]");
    world_forget_before(game, world_revision(game));
    play(game, 1);
    assert_string_equal(public_json(game, "seen"), "[\"gone\",2.5,false]");
}

// It leans on all that could differ: shared tables, order, random numbers, alarms and the roster.
static const char busy_script[] =
    "local SHAPES = {{sphere = {radius = 0.3}}}\n"
    "function on_start() private.bag, public.sum = {}, 0 room.set_alarm('drop', 0.1) end\n"
    "function on_alarm(name)\n"
    "  local id = room.spawn{position = {math.random(), 2, math.random()}, shapes = SHAPES,\n"
    "    contact_events = true, owner = room.players()[math.random(2)]}\n"
    "  private.bag['b' .. id] = {id = id, hits = 0} private.last = private.bag['b' .. id]\n"
    "  room.set_alarm(name, math.random() / 3) end\n"
    "function on_contact(a, b, contact) private.last.hits = private.last.hits + 1\n"
    "  public.sum = public.sum + contact.impulse public.owner = a.owner or b.owner end\n"
    "function on_tick() for _, each in pairs(private.bag) do each.hits = each.hits + 1\n"
    "  room.impulse{body = each.id, linear = {math.random(each.hits) / 50, 0, 0}} end end";

static void a_fresh_load_carries_on_identically(void **state)
{
    (void)state;
    static const char *const roster[] = {"bo", "al"};
    world *games[] = {make_game(RESTING_BALL, busy_script), make_game(RESTING_BALL, busy_script)};
    for (size_t i = 0; i < 4; i++)
        join(games[i / 2], roster[i % 2]);
    for (int tick = 0; tick < 150; tick++) {
        assert_true(rules_resume(games[1], heard.script, &the.settings, roster, 2, &the.error));
        play(games[0], 1);
        play(games[1], 1);
        assert_int_equal(world_hash(games[0]), world_hash(games[1]));
        assert_string_equal(public_json(games[0], "sum"), public_json(games[1], "sum"));
        assert_string_equal(public_json(games[0], "owner"), public_json(games[1], "owner"));
        assert_string_equal(private_json(games[0], "bag"), private_json(games[1], "bag"));
    }
    assert_true(world_describe(games[0]).bodies > 8);
    assert_string_not_equal(public_json(games[0], "owner"), "null");
}

static void a_list_is_still_one_when_it_is_empty(void **state)
{
    (void)state;
    world *game = make_game(
        "{}", "local NONE = table.list()\n"
              "function on_start() public.t = {a = table.list(), b = {1}, c = {}, d = NONE} end\n"
              "function on_tick() table.remove(public.t.b) public.given.n = 1 end\n"
              "function on_message(_, kind, data) room.broadcast(kind, data) end");
    SET(game, false, "given", "{\"list\": []}");
    play(game, 1);
    assert_string_equal(public_json(game, "t"), "{\"a\":[],\"b\":[],\"c\":{},\"d\":[]}");
    assert_string_equal(public_json(game, "given"), "{\"list\":[],\"n\":1}");
    assert_true(try_say(game, "ann", "echo", "[[], {}]"));
    assert_string_equal(heard.sent, "* echo [[],{}]\n");
}

static void the_hash_covers_the_state_but_not_its_history(void **state)
{
    (void)state;
    static const struct {
        bool hidden;
        const char *key, *json;
    } entries[] = {{false, "a", "11"}, {true, "a", "11"}, {false, "a", "12"}, {false, "a1", "1"}};
    world *game = make_world("{}");
    uint64_t hashes[5] = {world_hash(game)};
    for (size_t i = 0; i < 4; i++) {
        SET(game, entries[i].hidden, entries[i].key, entries[i].json);
        hashes[i + 1] = world_hash(game);
        for (size_t earlier = 0; earlier <= i; earlier++)
            assert_int_not_equal(hashes[i + 1], hashes[earlier]);
        SET(game, entries[i].hidden, entries[i].key, NULL);
        assert_int_equal(world_hash(game), hashes[0]);
    }
}

// One step of SplitMix64 past 0, so the next output is that generator's well-known second.
static bool draw_known_seed(uint64_t *seed)
{
    *seed = UINT64_C(0x9e3779b97f4a7c15);
    return true;
}

static void a_rooms_seed_is_in_its_state_before_the_first_draw(void **state)
{
    (void)state;
    the.settings.draw_seed = draw_known_seed;
    make_game("{}", "function on_start() assert(math.random(0) == 0x6e789e6aa1b965f4) end");
    world *game =
        make_game("{}", "function on_tick() assert(math.random(0) == 0x6e789e6aa1b965f4) end");
    the.settings.draw_seed = NULL;
    assert_true(rules_resume(game, heard.script, &the.settings, NULL, 0, &the.error));
    play(game, 1);
}

static void a_scripts_ray_looks_back_to_its_tick(void **state)
{
    (void)state;
    // The ball moves a metre in six ticks.
    world *game =
        make_game(JSON({
                      "gravity" : [ 0, 0, 0 ],
                      "max_rewind" : 0.5,
                      "bodies" : [ {"velocity" : [ 10, 0, 0 ], ROUND} ]
                  }),
                  "local function hits(x, tick) return nil ~=\n"
                  "  room.cast_ray{origin = {x, 5, 0}, direction = {0, -1, 0}, tick = tick} end\n"
                  "function on_tick(tick) if tick == 24 then\n"
                  "  public.hits = {hits(1, 6), hits(4, 6), hits(1), hits(4)} end end");
    play(game, 24);
    assert_string_equal(public_json(game, "hits"), "[true,false,false,true]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULES_TEST(snapshots_carry_the_public_keys_that_changed),
        RULES_TEST(bad_or_excessive_state_is_refused),
        RULES_TEST(state_counts_towards_the_rooms_memory_until_it_is_forgotten),
        RULES_TEST(values_come_back_as_they_were),
        RULES_TEST(what_is_not_plain_data_is_an_error_that_names_its_key),
        RULES_TEST(only_the_keys_that_a_script_changes_become_commands),
        RULES_TEST(a_script_sees_what_an_admin_changes),
        RULES_TEST(a_fresh_load_carries_on_identically),
        RULES_TEST(a_list_is_still_one_when_it_is_empty),
        RULES_TEST(the_hash_covers_the_state_but_not_its_history),
        RULES_TEST(a_rooms_seed_is_in_its_state_before_the_first_draw),
        RULES_TEST(a_scripts_ray_looks_back_to_its_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
