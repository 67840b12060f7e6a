// The real server on a real folder: restarts, a full disk and damage.
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kept_room.h"
#include "store/folder.h"
#include "support/test.h"

#define DATABASE "data/orrery.db"
#define POLL_US 10000

// Restarts

static void write_game(const char *scene)
{
    folder_write("game.json", scene);
    folder_write("game.lua", "function on_start() public.starts = (public.starts or 0) + 1 end\n"
                             "function on_message(user, kind)\n"
                             "  private.count = (private.count or 0) + 1\n"
                             "  public.said = user .. private.count\n"
                             "end\n");
}

static void come_back_after(void (*end)(server_process *))
{
    write_game("{'persistent': true, 'rules': 'game.lua', " STILL "}");
    server_process_start(&server, ARGUMENTS(DATA, "--room", "game=game.json"));
    talker *ann = client_named(&server, "ann");
    const char *seat = ask(ann, JOIN, "game")->joined->seat;
    ask(ann, SPAWN);
    ask(ann, "'command': {'spawn': {'name': 'mine', 'position': [3, 4, 5], " BALL "}}");
    ask(ann, "'command': {'remove': {'body': 1}}");
    const reply *said = ask(ann, "'game_message': {'type': 'hello'}");
    end(&server);

    write_game("{'rules': 'game.lua', 'bodies': [{" BALL "}, {" BALL "}]}");
    server_process_start(&server, ARGUMENTS(DATA, "--room", "game=game.json"));
    talker *again = client_named(&server, "ann");
    const reply *joined =
        ask(again, "'join': {'room': 'game', 'role': 'player', 'seat': '%s'}", seat);
    assert_true(joined->joined->room->persistent);
    talker_await_snapshot(again, 0);
    assert_int_equal(again->view.body_count, 1);
    assert_near(view_get(&again->view, 2)->position[1], 4, 0);
    again->sequence = said->sequence - 1;
    assert_int_equal(ask(again, "'game_message': {'type': 'hello'}")->tick, said->tick);
    ask(again, "'game_message': {'type': 'hello'}");
    const Orrery__V1__GameState *game = ask(again, "'get_game_state': {}")->game_state;
    assert_int_equal(game->n_entries, 2);
    assert_string_equal(game->entries[0]->json, "\"ann2\"");
    assert_string_equal(game->entries[1]->json, "1");
    assert_int_equal(ask(again, SPAWN)->id, 3);

    // A paused room sends its keyframe and no more.
    ask(again, "'pause': {}");
    talker *watcher = client_join(&server, "game", "spectator");
    assert_string_equal(watcher->snapshot->added_bodies[0]->body->name, "mine");
    assert_string_equal(watcher->snapshot->added_bodies[0]->body->owner, "ann");
    client_close(watcher);
    client_close(again);
    client_close(ann);
    server_process_stop(&server);
    expect_words(server.log, "room \"game\": is stored, so game.json is not used");
}

static void bodies_owners_seats_and_the_rules_state_outlive_a_stop(void **state)
{
    (void)state;
    come_back_after(server_process_stop);
}

static void bodies_owners_seats_and_the_rules_state_outlive_a_kill(void **state)
{
    (void)state;
    come_back_after(server_crash);
}

static void a_player_finds_the_room_that_a_template_made_for_them(void **state)
{
    (void)state;
    static const char join[] = "'join': {'template': 'duel', 'role': 'player'}";
    folder_write("duel.json", "{'persistent': true, 'players': {'capacity': 1}}");
    server_process_start(&server, ARGUMENTS(DATA, "--template", "duel=duel.json"));
    static const char *const users[] = {"ann", "bob", "cy"};
    talker *players[3];
    for (size_t i = 0; i < 2; i++) {
        players[i] = client_named(&server, users[i]);
        ask(players[i], join);
        ask(players[i], "'game_message': {'type': 'here'}");
    }
    server_crash(&server);
    client_close(players[0]);
    client_close(players[1]);

    server_process_start(&server, ARGUMENTS(DATA, "--template", "duel=duel.json"));
    static const char *const rooms[] = {"duel-1", "duel-2", "duel-3"};
    for (size_t i = 3; i-- > 0;) {
        players[i] = client_named(&server, users[i]);
        const Orrery__V1__RoomInfo *room = ask(players[i], join)->joined->room;
        assert_string_equal(room->name, rooms[i]);
        assert_string_equal(room->template_, "duel");
        client_close(players[i]);
    }
    server_process_stop(&server);
}

static void what_the_api_has_answered_outlives_a_kill(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(DATA));
    expect_words(http_ask(&server, "PUT /api/rooms/a", "{\"persistent\": true}"), " 201 ");
    expect_words(http_ask(&server, "PUT /api/rooms/b", "{\"persistent\": true}"), " 201 ");
    expect_words(http_ask(&server, "PUT /api/rooms/c", "{}"), " 201 ");
    expect_words(http_ask(&server, "DELETE /api/rooms/a", ""), " 204 ");
    server_crash(&server);
    server_process_start(&server, ARGUMENTS(DATA));
    expect_words(http_ask(&server, "GET /api/rooms/a", ""), " 404 ");
    expect_words(http_ask(&server, "GET /api/rooms/b", ""), "\"persistent\":true");
    expect_words(http_ask(&server, "GET /api/rooms/c", ""), " 404 ");
    server_process_stop(&server);
}

static void a_room_without_its_script_keeps_its_name_and_data_until_it_is_closed(void **state)
{
    (void)state;
    write_game("{'persistent': true, 'rules': 'game.lua'}");
    server_process_start(&server, ARGUMENTS(DATA, "--room", "kept=game.json"));
    server_process_stop(&server);

    server_process_start(&server, ARGUMENTS(DATA));
    talker *admin = client_greet(&server);
    expect_refusal(try_to(admin, JOIN, "kept"), WIRE_CODE(ROOM_FAILED), "no script called");
    expect_refusal(try_to(admin, CREATE_KEPT), WIRE_CODE(NAME_TAKEN), "no script called");
    expect_words(http_ask(&server, "GET /api/rooms/kept", ""), "no script called");
    expect_words(http_ask(&server, "GET /metrics", ""), "\norrery_stranded_rooms 1\n");
    client_close(admin);
    server_process_stop(&server);
    expect_words(server.log, "room \"kept\": cannot be restored");
    expect_words(server.log, "game.lua");

    server_process_start(&server, ARGUMENTS(DATA, "--rules", "game.lua"));
    expect_words(http_ask(&server, "GET /api/rooms/kept", ""), " 200 ");
    server_process_stop(&server);

    server_process_start(&server, ARGUMENTS(DATA));
    admin = client_greet(&server);
    ask(admin, "'close_room': {'room': 'kept'}");
    ask(admin, CREATE_KEPT);
    client_close(admin);
    server_process_stop(&server);
}

/// A game in that folder whose script, game.lua, refuses every message with `word`.
static void write_game_in(const char *folder, const char *word)
{
    char path[64], script[128];
    mkdir(folder, S_IRWXU);
    snprintf(path, sizeof path, "%s/game.json", folder);
    folder_write(path, "{'persistent': true, 'rules': 'game.lua'}");
    snprintf(path, sizeof path, "%s/game.lua", folder);
    snprintf(script, sizeof script, "function on_message() return false, '%s' end", word);
    folder_write(path, script);
}

static void expect_script(const char *room, const char *word)
{
    talker *ann = client_join(&server, room, "player");
    expect_refusal(try_to(ann, "'game_message': {'type': 'who'}"), WIRE_CODE(REFUSED), word);
    client_close(ann);
}

static void scripts_of_one_name_stay_with_their_rooms(void **state)
{
    (void)state;
    write_game_in("a", "chess");
    write_game_in("b", "darts");
    server_process_start(&server,
                         ARGUMENTS(DATA, "--room", "a=a/game.json", "--room", "b=b/game.json"));
    server_process_stop(&server);

    server_process_start(&server, ARGUMENTS(DATA, "--room", "b=b/game.json"));
    expect_words(http_ask(&server, "GET /api/rooms/a", ""), "several scripts");
    expect_script("b", "darts");
    server_crash(&server);

    // One is edited, the other is moved, and the flags change places.
    write_game_in("b", "better darts");
    assert_int_equal(rename("a", "c"), 0);
    server_process_start(&server,
                         ARGUMENTS(DATA, "--room", "b=b/game.json", "--room", "a=c/game.json"));
    expect_script("a", "chess");
    expect_script("b", "better darts");
    server_process_stop(&server);
}

static void the_only_script_of_its_name_may_be_both_moved_and_edited(void **state)
{
    (void)state;
    write_game_in("old", "chess");
    server_process_start(&server, ARGUMENTS(DATA, "--room", "a=old/game.json"));
    server_process_stop(&server);
    write_game_in("new", "better chess");
    server_process_start(&server, ARGUMENTS(DATA, "--room", "a=new/game.json"));
    expect_script("a", "better chess");
    server_process_stop(&server);
}

static void a_stored_room_needs_no_sound_scene_file(void **state)
{
    (void)state;
    store_one_body();
    folder_write("broken.json", "{'bodies': [");
    static const char *const flags[] = {"kept=broken.json", "kept=missing.json"};
    for (size_t i = 0; i < 2; i++) {
        server_process_start(&server, ARGUMENTS(DATA, "--room", flags[i]));
        expect_words(http_ask(&server, "GET /api/rooms/kept", ""), "\"bodies\":1");
        server_process_stop(&server);
        expect_words(server.log, i == 0 ? "broken.json: line 1" : "No such file");
    }
}

static void a_room_that_fails_comes_back_as_it_was_before_the_failure(void **state)
{
    (void)state;
    folder_write("game.json", "{'persistent': true, 'rules': 'game.lua', " STILL "}");
    folder_write("game.lua", "function on_message() while true do end end");
    server_process_start(&server, ARGUMENTS(DATA, "--room", "kept=game.json"));
    talker *ann = client_greet(&server);
    ask(ann, JOIN, "kept");
    ask(ann, SPAWN);
    tell(ann, "'game_message': {'type': 'fail'}");
    while (!ann->room_closed)
        assert_true(ann->wait(ann));
    expect_refusal(try_to(ann, CREATE_KEPT), WIRE_CODE(NAME_TAKEN), "game.lua:1");
    client_close(ann);
    server_process_stop(&server);

    server_process_start(&server, ARGUMENTS(DATA, "--room", "kept=game.json"));
    ann = client_greet(&server);
    assert_int_equal(ask(ann, JOIN, "kept")->joined->room->bodies, 1);
    client_close(ann);
    server_process_stop(&server);
}

// Trouble with the folder

static void limit_file_size(rlim_t bytes)
{
    struct rlimit limit;
    assert_int_equal(prlimit(server.pid, RLIMIT_FSIZE, NULL, &limit), 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    assert_int_equal(prlimit(server.pid, RLIMIT_FSIZE, &limit, NULL), 0);
}

static void a_full_disk_stops_durable_commands_alone_until_there_is_space(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(DATA, "--room", rink));
    talker *ann = client_greet(&server);
    talker *bob = client_join(&server, "rink", "player");
    ask(ann, CREATE_KEPT);
    ask(ann, JOIN, "kept");
    ask(ann, SPAWN);
    // It leaves space for the log, and for no page of the database.
    limit_file_size(4096);
    expect_refusal(try_to(ann, SPAWN), WIRE_CODE(NOT_DURABLE), "large");
    expect_refusal(try_to(ann, SPAWN), WIRE_CODE(STORAGE), "large");
    expect_words(http_ask(&server, "GET /readyz", ""), " 503 ");
    expect_words(http_ask(&server, "GET /readyz", ""), "large");
    expect_words(http_ask(&server, "GET /metrics", ""), "\norrery_storage_failing 1\n");
    talker_await_tick(bob, ask(bob, SPAWN)->tick + 2);

    limit_file_size(RLIM_INFINITY);
    while (!strstr(http_ask(&server, "GET /readyz", ""), " 200 "))
        usleep(POLL_US);
    assert_int_equal(ask(ann, SPAWN)->id, 3);
    server_crash(&server);
    expect_words(server.log, "storage works again");
    client_close(ann);
    client_close(bob);

    server_process_start(&server, ARGUMENTS(DATA));
    ann = client_greet(&server);
    assert_int_equal(find_room(ann, "kept")->bodies, 3);
    client_close(ann);
    server_process_stop(&server);
}

static void a_second_server_is_refused_the_folder(void **state)
{
    (void)state;
    static server_process second;
    server_process_start(&server, ARGUMENTS(DATA));
    assert_int_equal(server_process_run(&second, ARGUMENTS("--port", "0", DATA)), 1);
    expect_words(second.log, "another");
    talker *admin = client_greet(&server);
    ask(admin, CREATE_KEPT);
    client_close(admin);
    server_process_stop(&server);
}

static size_t read_database(char *bytes, size_t capacity)
{
    FILE *file = fopen(DATABASE, "rb");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    assert_in_range(size, 1, capacity - 1);
    return size;
}

static void a_file_that_is_cut_off_is_refused_and_left_as_it_is(void **state)
{
    (void)state;
    static char before[1 << 20], after[sizeof before];
    store_one_body();
    const size_t size = read_database(before, sizeof before) / 2;
    assert_int_equal(truncate(DATABASE, (off_t)size), 0);
    assert_int_equal(server_process_run(&server, ARGUMENTS("--port", "0", DATA)), 1);
    expect_words(server.log, "is cut off");
    assert_int_equal(read_database(after, sizeof after), size);
    assert_memory_equal(before, after, size);
}

/// Returns the tape as it then is.
static tape_info append_garbage_to_the_room(void)
{
    wire_error error;
    store *folder = folder_open(&(folder_settings){.path = "data"}, &error);
    assert_non_null(folder);
    store_reader *reader = store_open_reader(folder, &error);
    stored_room room;
    tape_info tape;
    assert_int_equal(store_next_room(reader, "", &room, &error), STORE_FOUND);
    assert_true(store_get_tape(reader, room.tape, &tape, &error));
    store_reader_close(reader);

    piece *garbage = piece_create(PIECE_JOURNAL, tape.last_tick, tape.last_tick);
    garbage->body = (piece_part){(uint8_t *)strdup("\xff\xff\xff"), 3};
    store_batch batch = {0};
    store_batch_append(&batch, &(tape_head){tape.id, tape.next_place++}, garbage);
    assert_true(store_submit(folder, &batch, &error));
    store_close(folder);
    return tape;
}

static void a_damaged_journal_gives_the_last_good_state_and_says_so(void **state)
{
    (void)state;
    store_one_body();
    append_garbage_to_the_room();
    for (uint32_t bodies = 1; bodies <= 2; bodies++) {
        server_process_start(&server, ARGUMENTS(DATA));
        talker *ann = client_greet(&server);
        assert_int_equal(ask(ann, JOIN, "kept")->joined->room->bodies, bodies);
        ask(ann, SPAWN);
        server_crash(&server);
        client_close(ann);
        assert_int_equal(strstr(server.log, "last good state") != NULL, bodies == 1);
    }
}

static uint64_t count_pieces(tape_id tape)
{
    wire_error error;
    store_reader *reader = folder_open_reader("data", &error);
    assert_non_null(reader);
    uint64_t count = 0;
    piece *found = NULL;
    for (uint64_t from = 0;
         store_read_piece(reader, tape, ~0U, from, &found, &error) == STORE_FOUND; count++) {
        from = found->place + 1;
        piece_destroy(found);
    }
    store_reader_close(reader);
    return count;
}

static void a_damaged_tape_is_kept_whole_until_an_admin_deletes_it(void **state)
{
    (void)state;
    store_one_body();
    const tape_info damaged = append_garbage_to_the_room();
    for (int start = 0; start < 3; start++) {
        server_process_start(&server, ARGUMENTS(DATA));
        talker *admin = client_join(&server, "kept", "admin");
        // Each of these ends a tape.
        ask(admin, start == 0   ? "'set_recording': {}"
                   : start == 1 ? "'set_recording': {'on': false}"
                                : "'close_room': {'room': 'kept'}");
        assert_int_equal(count_pieces(damaged.id), damaged.next_place - damaged.first_place);
        if (start == 2)
            ask(admin, "'delete_recording': {'recording': '%s'}", damaged.id.text);
        client_close(admin);
        server_process_stop(&server);
        expect_words(server.log, damaged.id.text);
        expect_words(server.log, "set aside");
    }
    assert_int_equal(count_pieces(damaged.id), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(bodies_owners_seats_and_the_rules_state_outlive_a_stop),
        folder_test(bodies_owners_seats_and_the_rules_state_outlive_a_kill),
        folder_test(a_player_finds_the_room_that_a_template_made_for_them),
        folder_test(what_the_api_has_answered_outlives_a_kill),
        folder_test(a_room_without_its_script_keeps_its_name_and_data_until_it_is_closed),
        folder_test(scripts_of_one_name_stay_with_their_rooms),
        folder_test(the_only_script_of_its_name_may_be_both_moved_and_edited),
        folder_test(a_stored_room_needs_no_sound_scene_file),
        folder_test(a_room_that_fails_comes_back_as_it_was_before_the_failure),
        folder_test(a_full_disk_stops_durable_commands_alone_until_there_is_space),
        folder_test(a_second_server_is_refused_the_folder),
        folder_test(a_file_that_is_cut_off_is_refused_and_left_as_it_is),
        folder_test(a_damaged_journal_gives_the_last_good_state_and_says_so),
        folder_test(a_damaged_tape_is_kept_whole_until_an_admin_deletes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
