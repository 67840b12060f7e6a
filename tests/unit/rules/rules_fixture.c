// The helpers of rules_fixture.h.
#include "unit/rules/rules_fixture.h"

#include <stdio.h>
#include <string.h>

#include "wire/json.h"

transcript heard;

int rules_set_up(void **state)
{
    const int status = fixture_set_up(state);
    heard = (transcript){0};
    the.settings.scripts = &heard.scripts;
    return status;
}

int rules_tear_down(void **state)
{
    rules_library_release(&heard.scripts);
    return fixture_tear_down(state);
}

static void require(bool succeeded)
{
    if (!succeeded)
        fail_msg("%s", the.error.message);
}

static void note_message(void *user, const Orrery__V1__GameMessage *message)
{
    (void)user;
    const size_t used = strlen(heard.sent);
    snprintf(heard.sent + used, sizeof heard.sent - used, "%s %s %s\n",
             message->to ? message->to : "*", message->type, message->json ? message->json : "-");
}

static void note_line(void *user, const char *text)
{
    (void)user;
    const size_t used = strlen(heard.printed);
    snprintf(heard.printed + used, sizeof heard.printed - used, "%s\n", text);
}

void listen_to(world *game)
{
    rules_set_host(rules_of(game), &(rules_host){note_message, note_line, NULL});
}

world *try_game(const char *scene, const char *script)
{
    Orrery__V1__Scene *read = (Orrery__V1__Scene *)wire_json_read(
        &orrery__v1__scene__descriptor, "json", scene, strlen(scene), &the.arena, &the.error);
    const rules_script *added =
        rules_library_add(&heard.scripts, "game.lua", script, strlen(script), &the.error);
    if (!read || !added) {
        fail_msg("%s", the.error.message);
        return NULL;
    }
    heard.script = read->rules = (char *)added->key;
    world *game = rules_create_world(read, &the.settings, &the.error);
    assert_true(the.world_count < sizeof the.worlds / sizeof *the.worlds);
    if (game)
        listen_to(the.worlds[the.world_count++] = game);
    return game;
}

world *make_game(const char *scene, const char *script)
{
    world *game = try_game(scene, script);
    require(game);
    return game;
}

void discard_game(void)
{
    world_destroy(the.worlds[--the.world_count]);
}

bool try_play(world *game, uint64_t ticks)
{
    for (uint64_t i = 0; i < ticks; i++) {
        step(game, 1);
        if (!rules_after_step(rules_of(game), &the.error))
            return false;
    }
    return true;
}

void play(world *game, uint64_t ticks)
{
    require(try_play(game, ticks));
}

void join(world *game, const char *user)
{
    require(rules_join(rules_of(game), user, &the.error));
}

bool try_say(world *game, const char *user, const char *type, const char *json)
{
    Orrery__V1__GameMessage message = ORRERY__V1__GAME_MESSAGE__INIT;
    message.type = (char *)type;
    message.json = (char *)json;
    return game_check_message(&message, &the.error) &&
           rules_hear(rules_of(game), user, &message, &the.error);
}

static const char *json_of(world *game, bool hidden, const char *key)
{
    const char *json = world_game_get(world_game_of(game), hidden, key);
    return json ? json : "null";
}

const char *public_json(world *game, const char *key)
{
    return json_of(game, false, key);
}

const char *private_json(world *game, const char *key)
{
    return json_of(game, true, key);
}

void assert_error_says(const char *words)
{
    if (!strstr(the.error.message, words))
        fail_msg("expected ...%s...\ngot %s", words, the.error.message);
}

void assert_tick_fails(const char *file, const char *body, const char *words)
{
    char script[1024];
    snprintf(script, sizeof script, "%s\nfunction on_tick()\n%s\nend", file, body);
    if (try_play(make_game(RESTING_BALL, script), 1))
        fail_msg("this did not fail: %s", body);
    if (!strstr(the.error.message, words))
        fail_msg("%s\nexpected ...%s...\ngot %s", body, words, the.error.message);
    assert_int_equal(the.error.code, WIRE_CODE(ROOM_FAILED));
    discard_game();
}
