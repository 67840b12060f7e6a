// Users, rosters, game state and interest, through the library and the command.
#include <stdlib.h>
#include <string.h>

#include "cli_process.h"
#include "guest.h"

static const char duel_scene[] =
    "{\"players\": {\"capacity\": 1}, \"metadata\": {\"map\": \"dunes\\u001b\"},"
    " \"bodies\": [{\"name\": \"flag\", \"shapes\": [{\"sphere\": {\"radius\": 1}}]}]}";

typedef struct token {
    char text[1024];
} token;

static char secret_path[384];

// The server has the template "duel".
static void restart_with(const char *flag, const char *value)
{
    char template[512];
    snprintf(template, sizeof template, "duel=%s",
             scratch_file("duel.json", duel_scene, strlen(duel_scene)));
    server_process_stop(&server);
    server_process_start(&server, ARGUMENTS("--template", template, flag, value));
    setenv("ORRERY_SERVER", server.address, 1);
}

static void restart_with_secret(void)
{
    const char secret[] = "a secret of the tests, which is long enough";
    snprintf(secret_path, sizeof secret_path, "%s", scratch_file("secret", secret, strlen(secret)));
    restart_with("--secret-file", secret_path);
}

static token mint(const char *user, const char *role)
{
    const char *line =
        ORRERY(0, "token", "--secret-file", secret_path, "--user", user, "--role", role)->output;
    token made;
    snprintf(made.text, sizeof made.text, "%.*s", (int)strcspn(line, "\n"), line);
    return made;
}

static void an_admin_client_can_be_the_referee(void **state)
{
    (void)state;
    guest referee, ann, bob;
    guest_enter(&referee, "ref", "lab", ORR_CLIENT_ROLE_ADMIN);
    guest_enter(&ann, "ann", "lab", ORR_CLIENT_ROLE_PLAYER);
    guest_enter(&bob, "bob", "lab", ORR_CLIENT_ROLE_PLAYER);
    guest_reply(&ann, orr_client_send_message(ann.client, "guess", "7", NULL), ORR_CLIENT_OK);
    guest_await(&referee, ORR_CLIENT_EVENT_GAME_MESSAGE);
    assert_string_equal(referee.diary, "joined ann; joined bob; message ann guess 7");

    orr_client_send_message(referee.client, "right", NULL, "ann");
    orr_client_send_message(referee.client, "over", "true", NULL);
    orr_client_set_game_state(referee.client, "answer", "7", true);
    guest_reply(&referee, orr_client_set_game_state(referee.client, "winner", "\"ann\"", false),
                ORR_CLIENT_OK);
    guest_catch_up(&ann);
    guest_catch_up(&bob);
    assert_string_equal(
        ann.diary,
        "joined bob; message ref right null; message ref over true; state winner \"ann\"");
    assert_string_equal(bob.diary, "message ref over true; state winner \"ann\"");
    assert_string_equal(orr_client_find_game_state(bob.client, "winner"), "\"ann\"");
    assert_int_equal(orr_client_game_state_count(bob.client), 1);
    assert_int_equal(orr_client_player_count(bob.client), 2);
    assert_string_equal(orr_client_player_at(bob.client, 0)->user, "ann");
    assert_string_equal(ORRERY(0, "game", "lab", "--hidden")->output, "{\"answer\":7}\n");
    guest_close(&referee);
    guest_close(&ann);
    guest_close(&bob);
}

static void a_command_aimed_at_a_tick_applies_then_and_the_next_at_once(void **state)
{
    (void)state;
    guest ann;
    guest_enter(&ann, "ann", "lab", ORR_CLIENT_ROLE_PLAYER);
    const uint64_t tick = guest_reply(&ann, orr_client_pause(ann.client), ORR_CLIENT_OK)->tick;
    orr_client_aim_next(ann.client, tick + 5);
    const uint64_t later = orr_client_remove(ann.client, orr_client_by_name("ball"));
    const uint64_t now = orr_client_remove(ann.client, orr_client_by_name("crate"));
    assert_int_equal(guest_reply(&ann, now, ORR_CLIENT_OK)->tick, tick);
    orr_client_resume(ann.client);
    assert_int_equal(guest_reply(&ann, later, ORR_CLIENT_OK)->tick, tick + 5);
    guest_close(&ann);
}

static void a_template_makes_rooms_that_listings_describe(void **state)
{
    (void)state;
    restart_with("--threads", "1");
    guest ann, bob;
    guest_connect(&ann, "ann", NULL);
    guest_connect(&bob, "bob", NULL);
    orr_client_join_def join = orr_default_client_join("a", ORR_CLIENT_ROLE_PLAYER);
    join.template_name = "duel";
    guest_reply(&ann, orr_client_join(ann.client, &join), ORR_CLIENT_OK);
    guest_reply(&bob, orr_client_join(bob.client, &join), ORR_CLIENT_ROOM_FULL);
    join.room = NULL;
    guest_reply(&bob, orr_client_join(bob.client, &join), ORR_CLIENT_OK);
    guest_catch_up(&bob);
    const orr_client_room *room = orr_client_joined_room(bob.client);
    assert_string_not_equal(room->name, "a");
    assert_string_equal(room->template_name, "duel");
    assert_string_equal(room->metadata[0].value, "dunes\x1b");
    assert_int_equal(room->capacity, 1);

    const char *list = ORRERY(0, "rooms", "--json")->output;
    assert_non_null(parse_json(list));
    assert_contains(list,
                    "\"capacity\":1,\"metadata\":{\"map\":\"dunes\\u001b\"},\"template\":\"duel\"");
    list = ORRERY(0, "rooms")->output;
    assert_contains(list, " 1/1 ");
    assert_contains(list, "duel\n");
    assert_null(strchr(list, '\x1b'));
    guest_close(&ann);
    guest_close(&bob);
}

static void one_shot_commands_use_the_tokens_role_and_give_their_seat_up(void **state)
{
    (void)state;
    restart_with_secret();
    const token admin = mint("root", "admin"), ann = mint("ann", "player"),
                bob = mint("bob", "player");
    assert_contains(ORRERY(1, "rooms")->errors, "orrery token");
    ORRERY(0, "--token", admin.text, "create", "a",
           scratch_file("a.json", duel_scene, strlen(duel_scene)));
    ORRERY(0, "--token", admin.text, "impulse", "a", "flag", "1", "0", "0");
    const char *body = "{\"name\": \"mine\", \"position\": [9, 0, 0], \"shapes\": [{\"sphere\": "
                       "{\"radius\": 0.2}}]}";
    ORRERY(0, "--token", ann.text, "spawn", "a", body);
    // The one seat is free again after a success, and after a refusal.
    assert_contains(ORRERY(1, "--token", bob.text, "impulse", "a", "mine", "1", "0", "0")->errors,
                    "that they own");
    ORRERY(0, "--token", ann.text, "impulse", "a", "mine", "1", "0", "0");
    ORRERY(1, "--token", ann.text, "game", "a", "winner", "1");

    const json_t *report =
        parse_json(ORRERY(0, "--token", admin.text, "load", "--bodies", "8", "--clients", "3",
                          "--radius", "2", "--impulse-rate", "20", "--seconds", "0.3", "--json")
                       ->output);
    assert_true(number_at(report, "command_to_reply_ms.count") > 0);
    assert_near(number_at(report, "refused"), 0, 0);
}

static void a_refused_token_can_be_replaced_without_losing_the_seat(void **state)
{
    (void)state;
    restart_with_secret();
    const token good = mint("ann", "player");
    guest ann;
    guest_connect(&ann, "someone else", good.text);
    const orr_client_join_def join = orr_default_client_join("yard", ORR_CLIENT_ROLE_PLAYER);
    guest_reply(&ann, orr_client_join(ann.client, &join), ORR_CLIENT_OK);
    assert_string_equal(orr_client_user(ann.client), "ann");
    assert_int_equal(orr_client_highest_role(ann.client), ORR_CLIENT_ROLE_PLAYER);

    orr_client_set_token(ann.client, "no longer good");
    guest_cut(&ann);
    ann.offline = false;
    assert_int_equal(guest_await(&ann, ORR_CLIENT_EVENT_TOKEN_NEEDED)->status,
                     ORR_CLIENT_UNAUTHENTICATED);
    orr_client_set_token(ann.client, good.text);
    guest_await(&ann, ORR_CLIENT_EVENT_SNAPSHOT);
    assert_string_equal(ann.diary, "dropped; reconnected");
    guest_close(&ann);
}

// Returns the next line that is no state line.
static const char *next_game_line(cli_process *watch)
{
    do
        assert_non_null(fgets(watch->output, sizeof watch->output, watch->out));
    while (strncmp(watch->output, "{\"tick\":", strlen("{\"tick\":")) == 0);
    assert_non_null(parse_json(watch->output));
    return watch->output;
}

static void watch_prints_the_game_only_when_asked_and_on_lines_of_its_own(void **state)
{
    (void)state;
    ORRERY(0, "game", "lab", "note", "{\n \"a b\": \"\\\" \xc2\x9b\"}");
    assert_string_equal(ORRERY(0, "game", "lab", "note")->output, "{\"a b\":\"\\\" \\u009b\"}\n");
    assert_string_equal(ORRERY(0, "game", "lab", "nothing")->output, "null\n");
    assert_null(strstr(ORRERY(0, "watch", "lab", "--json", "--count", "2")->output, "note"));

    cli_process watch;
    cli_start(&watch, ARGUMENTS("watch", "lab", "--json", "--game"));
    assert_contains(next_game_line(&watch), "\"key\":\"note\",\"value\":{\"a b\":");
    ORRERY(0, "send", "lab", "bell", "[1, 2]", "--user", "ref");
    assert_contains(next_game_line(&watch), "\"type\":\"bell\",\"user\":\"ref\",\"value\":[1,2]}}");
    ORRERY(0, "send", "lab", "wave", "--user", "ann", "--role", "player");
    assert_contains(next_game_line(&watch), "\"change\":\"joined\",\"user\":\"ann\"}}");
    assert_contains(next_game_line(&watch), "\"change\":\"left\",\"user\":\"ann\"}}");
    ORRERY(0, "close", "lab");
    cli_wait(&watch, 1);
}

static void watch_is_sent_only_what_is_near_its_centre(void **state)
{
    (void)state;
    const json_t *line = parse_json(
        ORRERY(0, "watch", "lab", "--json", "--count=1", "--follow", "ball", "--radius", "1")
            ->output);
    assert_true(body_named(line, "ball") && !body_named(line, "crate"));
    line = parse_json(ORRERY(0, "watch", "lab", "--json", "--count=1", "--at", "-1", "0", "0",
                             "--radius", "2", "--budget", "5000")
                          ->output);
    assert_true(body_named(line, "crate") && !body_named(line, "ball"));
    assert_contains(
        ORRERY(0, "watch", "lab", "--count=1", "--follow", "ghost", "--radius", "1")->errors,
        "ghost");
    ORRERY(2, "watch", "lab", "--follow", "ball", "--at", "0", "0", "0");
    ORRERY(2, "watch", "lab", "--role", "king");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(an_admin_client_can_be_the_referee),
        LAB_TEST(a_command_aimed_at_a_tick_applies_then_and_the_next_at_once),
        LAB_TEST(a_template_makes_rooms_that_listings_describe),
        LAB_TEST(one_shot_commands_use_the_tokens_role_and_give_their_seat_up),
        LAB_TEST(a_refused_token_can_be_replaced_without_losing_the_seat),
        LAB_TEST(watch_prints_the_game_only_when_asked_and_on_lines_of_its_own),
        LAB_TEST(watch_is_sent_only_what_is_near_its_centre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
