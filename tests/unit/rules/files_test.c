// Where scripts come from, how they may be saved, and the manual's examples.
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scenes/scene_load.h"
#include "unit/rules/rules_fixture.h"

typedef struct folder {
    char path[16], scene[32], script[32];
} folder;

static void write_file(const char *path, const void *text, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(text, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

// Loads a scene from a new folder, with `script` beside it unless that is null.
static world *load_beside(const char *script, size_t size)
{
    static const char scene[] = "{\"rules\": \"game.lua\"}";
    folder made = {.path = "rulesXXXXXX"};
    assert_non_null(mkdtemp(made.path));
    snprintf(made.scene, sizeof made.scene, "%s/scene.json", made.path);
    snprintf(made.script, sizeof made.script, "%s/game.lua", made.path);
    write_file(made.scene, scene, strlen(scene));
    if (script)
        write_file(made.script, script, size);
    world *game = scene_load_file(made.scene, &the.settings, &the.error);
    unlink(made.scene);
    unlink(made.script);
    rmdir(made.path);
    return game ? the.worlds[the.world_count++] = game : NULL;
}

#define LOAD_BESIDE(text) load_beside(text, sizeof(text) - 1)

static void scenes_in_two_folders_each_get_their_own_script(void **state)
{
    (void)state;
    assert_string_equal(public_json(LOAD_BESIDE("function on_start() public.n = 1 end"), "n"), "1");
    assert_string_equal(public_json(LOAD_BESIDE("function on_start() public.n = 2 end"), "n"), "2");
    assert_null(load_beside(NULL, 0));
    assert_error_says("/game.lua: cannot be read: No such file");
}

static void a_script_reads_the_same_however_it_is_saved(void **state)
{
    (void)state;
    static const char expected[] = "scene.json: rules: game.lua:2: \xc3\xa9";
    assert_null(LOAD_BESIDE("\xef\xbb\xbf-- a\r\nerror'\xc3\xa9'\r\n"));
    assert_error_says(expected);
    assert_null(LOAD_BESIDE("#!/usr/bin/lua\rerror'\xc3\xa9'"));
    assert_error_says(expected);
    assert_null(LOAD_BESIDE("\xff\xfe\r\0\n\0e\0r\0r\0o\0r\0'\0\xe9\0'\0"));
    assert_error_says(expected);
    assert_null(LOAD_BESIDE("\0\n\0e\0r\0r\0o\0r\0'\0\xe9\0'"));
    assert_error_says(expected);
    assert_non_null(LOAD_BESIDE(""));
}

static void a_clients_scene_can_name_only_a_script_that_is_loaded(void **state)
{
    (void)state;
    write_file("unloaded.lua", "", 0);
    Orrery__V1__Scene scene = ORRERY__V1__SCENE__INIT;
    scene.rules = "unloaded.lua";
    const world *refused = rules_create_world(&scene, &the.settings, &the.error);
    assert_refusal(WIRE_CODE(INVALID), "rules: the server has no script called \"unloaded.lua\"");
    assert_non_null(rules_library_add_file(&heard.scripts, NULL, "./unloaded.lua", &the.error));
    unlink("unloaded.lua");
    assert_null(refused);
    the.worlds[the.world_count++] = rules_create_world(&scene, &the.settings, &the.error);
    assert_non_null(the.worlds[0]);
}

// Ends the next block of that kind in the text, and moves past it.
static const char *next_block(char **text, const char *opening)
{
    char *start = strstr(*text, opening);
    char *end = start ? strstr(start + 1, "```") : NULL;
    if (!end) {
        fail_msg("the manual has no more of %s", opening);
        return "";
    }
    *end = '\0';
    *text = end + 1;
    return start + strlen(opening);
}

static void the_manuals_examples_do_what_it_says(void **state)
{
    (void)state;
    static char manual[1 << 15];
    FILE *file = fopen(MANUAL_DIR "/rules.md", "rb");
    assert_non_null(file);
    assert_in_range(fread(manual, 1, sizeof manual - 1, file), 1, sizeof manual - 2);
    fclose(file);
    char *rest = manual;

    const char *scene = next_block(&rest, "```jsonc\n");
    world *hoop = make_game(scene, next_block(&rest, "```lua\n"));
    join(hoop, "ann");
    assert_true(try_say(hoop, "ann", "drop", NULL));
    play(hoop, 120);
    assert_string_equal(public_json(hoop, "points"), "{\"ann\":1}");
    assert_string_equal(heard.sent, "* scored {\"user\":\"ann\"}\n");

    world *turns = make_game(RESTING_BALL, next_block(&rest, "```lua\n"));
    join(turns, "ann");
    join(turns, "bob");
    const Orrery__V1__Command *push =
        read_command("{\"impulse\": {\"body\": 2, \"linear\": [4, 9, 0]}}");
    assert_true(try_command(turns, rules_judge(rules_of(turns), "ann", push, &the.error)));
    assert_near(state_named(turns, "ball").velocity.y, 0, 1e-6);
    assert_null(rules_judge(rules_of(turns), "ann", push, &the.error));
    assert_refusal(WIRE_CODE(REFUSED), "wait for another player");
    assert_non_null(rules_judge(rules_of(turns), "bob", push, &the.error));
    assert_null(strstr(rest, "```lua"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULES_TEST(scenes_in_two_folders_each_get_their_own_script),
        RULES_TEST(a_script_reads_the_same_however_it_is_saved),
        RULES_TEST(a_clients_scene_can_name_only_a_script_that_is_loaded),
        RULES_TEST(the_manuals_examples_do_what_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
