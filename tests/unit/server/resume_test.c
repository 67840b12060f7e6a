// Taking a seat back, resending, and commands that are aimed at a future tick.
#include <inttypes.h>

#include "company.h"

#define SPAWN_AT "'command': {'tick': %" PRIu64 ", 'spawn': {" BALL "}}"
/// A state that costs no physics, however many there are.
#define MARKER "'spawn': {'motion': 'static', " BALL "}"

// Resuming

static void a_resume_takes_the_seat_from_an_open_socket_and_a_resend_applies_once(void **state)
{
    rig *server = *state;
    const world *room = rig_open_room(server, "room", STILL);
    talker *watcher = enter(server, "wes", "spectator");
    talker *old = enter(server, "ann", "player");
    const reply *first = ask(old, SPAWN);
    rig_run_for(server, NS_PER_S);

    talker *ann = visitor(server, "ann");
    ask(ann, "'join': {'room': 'room', 'role': 'player', 'seat': '%s'}", joined_of(old)->seat);
    const reply *again = ask(ann, SPAWN);
    assert_true(again->id == first->id && again->tick == first->tick);
    assert_int_equal(world_describe(room).bodies, 1);
    assert_string_equal(joined_of(ann)->seat, joined_of(old)->seat);
    talker_expect_goodbye(old, WIRE_CODE(SEAT_LOST), "another connection");
    talker_await_snapshot(ann, 0);
    assert_int_equal(ann->applied->sequence, 2);
    assert_int_equal(ask(ann, SPAWN)->id, 2);
    rig_run_for(server, 40 * NS_PER_S);
    expect_heard(watcher, "ann joined. ");
}

static void what_the_old_socket_sends_counts_only_if_it_comes_before_the_resume(void **state)
{
    const world *room = rig_open_room(*state, "room", STILL);
    talker *old = enter(*state, "ann", "player");
    tell(old, SPAWN);
    talker *ann = come_back(old, "player");
    tell(old, SPAWN);
    tell(old, "'leave': {}");
    expect_refusal(talker_reply(old, 3), WIRE_CODE(SEAT_LOST), "another connection");
    assert_int_equal(ask(ann, SPAWN)->id, 1);
    assert_int_equal(ask(ann, SPAWN)->id, 2);
    assert_int_equal(world_describe(room).bodies, 2);
    assert_int_equal(rig_room_info(ann, "room")->players, 1);
}

static void a_seat_needs_its_key_its_user_its_role_and_its_grace(void **state)
{
    rig_open_room(*state, "room", "'players': {'grace': 3}");
    talker *old = enter(*state, "ann", "player");
    const char *key = joined_of(old)->seat;
    drop(old);
    static const char join[] = "'join': {'room': 'room', 'role': '%s', 'seat': '%.*s%s'}";
    talker *bob = visitor(*state, "bob");
    talker *ann = visitor(*state, "ann");
    expect_refusal(try_to(bob, join, "player", 32, key, ""), WIRE_CODE(SEAT_LOST), "\"bob\"");
    expect_refusal(try_to(ann, join, "player", 31, key, "x"), WIRE_CODE(SEAT_LOST), "seat");
    expect_refusal(try_to(ann, join, "player", 0, key, ""), WIRE_CODE(SEAT_LOST), "seat");
    expect_refusal(try_to(ann, join, "admin", 32, key, ""), WIRE_CODE(INVALID), "player");

    rig_run_for(*state, 3 * NS_PER_S - 1);
    ask(ann, join, "player", 32, key, "");
    drop(ann);
    rig_run_for(*state, 3 * NS_PER_S);
    expect_refusal(talker_reply(come_back(old, "player"), 1), WIRE_CODE(SEAT_LOST), "grace");

    talker *leaver = enter(*state, "cy", "player");
    ask(leaver, "'leave': {}");
    expect_refusal(talker_reply(come_back(leaver, "player"), 1), WIRE_CODE(SEAT_LOST), "seat");
}

static void steps_messages_refusals_and_warnings_are_repeated_from_memory(void **state)
{
    const world *room = rig_open_room(*state, "room", STILL);
    talker *watcher = enter(*state, "wes", "spectator");
    talker *old = enter(*state, "ada", "admin");
    const char *mesh =
        "'command': {'spawn': {'shapes': [{'mesh': {'vertices': [0, 0, 0, 1, 0, 0, 0, "
        "1, 0, 0, 0, 1], 'indices': [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]}}]}}";
    const char *requests[] = {
        "'pause': {}",
        "'step': {}",
        "'game_message': {'type': 'go'}",
        "'command': {'remove': {'body': 1}}",
        mesh,
    };
    for (size_t i = 0; i < 5; i++)
        try_to(old, "%s", requests[i]);
    drop(old);
    talker *ada = come_back(old, "admin");
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(try_to(ada, "%s", requests[i])->tick, i > 0);
    expect_refusal(talker_reply(ada, 5), WIRE_CODE(NO_SUCH_BODY),
                   talker_reply(old, 5)->error->message);
    assert_int_equal(talker_reply(ada, 6)->n_warnings, 1);
    assert_string_equal(talker_reply(ada, 6)->warnings[0], talker_reply(old, 6)->warnings[0]);
    assert_true(world_tick(room) == 1 && world_describe(room).bodies == 1);
    expect_heard(watcher, "ada: go -. ");
}

static void resends_pass_the_rate_limit_and_one_that_was_turned_away_stays_so(void **state)
{
    rig *server = *state;
    server->limits.max_command_burst = 3;
    const world *room = rig_open_room(server, "room", STILL);
    talker *old = enter(server, "ann", "player");
    ask(old, SPAWN);
    ask(old, SPAWN);
    expect_refusal(try_to(old, SPAWN), WIRE_CODE(RATE_LIMITED), "--max-command-rate");
    for (int i = 0; i < 4; i++) {
        rig_run_for(server, NS_PER_S);
        ask(old, SPAWN);
    }
    talker *ann = come_back(old, "player");
    const uint32_t ids[] = {1, 2, 0, 3, 4, 5, 6};
    for (size_t i = 0; i < 7; i++) {
        const reply *answer = try_to(ann, SPAWN);
        if (ids[i])
            assert_int_equal(expect_success(answer)->id, ids[i]);
        else
            expect_refusal(answer, WIRE_CODE(RATE_LIMITED), "first sent");
    }
    assert_int_equal(world_describe(room).bodies, 6);
}

static void a_seat_remembers_1024_replies_and_says_so_of_older_ones(void **state)
{
    rig *server = *state;
    server->limits.max_command_burst = 2000;
    const world *room = rig_open_room(server, "room", STILL);
    talker *old = enter(server, "ada", "admin");
    Orrery__V1__ClientMessage *bad = talker_compose(old, "'command': {'remove': {'body': 7}}");
    ask(old, SPAWN);
    for (int i = 0; i < 1024; i++)
        talker_send(old, bad);
    talker_reply(old, old->sequence);

    talker *ada = come_back(old, "admin");
    expect_refusal(try_to(ada, SPAWN), WIRE_CODE(FORGOTTEN), "1024");
    // So many texts do not fit, but every code does.
    expect_refusal(talker_reply(ada, talker_send(ada, bad)), WIRE_CODE(NO_SUCH_BODY), "first sent");
    ada->sequence = old->sequence - 1;
    expect_refusal(talker_reply(ada, talker_send(ada, bad)), WIRE_CODE(NO_SUCH_BODY), "7");
    assert_int_equal(world_describe(room).bodies, 1);
}

static void only_the_last_16_of_a_users_seats_are_kept(void **state)
{
    rig_open_room(*state, "room", STILL);
    talker *old[17];
    for (size_t i = 0; i < 17; i++) {
        old[i] = enter(*state, "ann", "player");
        drop(old[i]);
    }
    expect_refusal(talker_reply(come_back(old[0], "player"), 1), WIRE_CODE(SEAT_LOST), "seat");
    joined_of(come_back(old[1], "player"));
}

// Future ticks

static void aimed_commands_do_just_what_a_timeline_does(void **state)
{
#define UP "'impulse': {'body': 'ball', 'linear': [0, 4, 0]}"
#define ALONG "'set_state': {'body': 'ball', 'velocity': [1, 1, 0]}"
    rig *server = *state;
    server->max_lateness_ns = 70 * NS_PER_MS;
    const world *room = rig_open_room(server, "room", RESTING_BALL);
    world *expected =
        rig_make_world(server, RESTING_BALL ", 'timeline': [{'tick': 200, " ALONG
                                            "}, {'tick': 200, " UP "}, {'tick': 207, " UP "}]");
    talker *ann = enter(server, "ann", "player");
    tell(ann, "'command': {'tick': 207, " UP "}");
    tell(ann, "'command': {'tick': 200, " ALONG "}");
    tell(ann, "'command': {'tick': 200, " UP "}");
    rig_run_for(server, 3 * NS_PER_S);
    assert_int_equal(rig_room_info(ann, "room")->state, ORRERY__V1__ROOM_STATE__ROOM_STATE_PARKED);
    assert_null(reply_so_far(ann, 3));
    rig_run_for(server, NS_PER_S);
    const uint64_t ticks[] = {207, 200, 200};
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(expect_success(reply_so_far(ann, 2 + i))->tick, ticks[i]);

    wire_error error;
    while (world_tick(expected) < world_tick(room))
        assert_true(world_step(expected, server->workspace, NULL, NULL, &error));
    assert_int_equal(world_hash(room), world_hash(expected));
    world_destroy(expected);
    assert_int_equal(ask(ann, "'command': {'tick': 5, " UP "}")->tick, world_tick(room));
}

static void a_paused_room_applies_an_aimed_command_when_it_is_stepped_there(void **state)
{
    rig_open_room(*state, "room", STILL);
    talker *admin = rig_member(*state, "room", "admin", 60);
    ask(admin, "'pause': {}");
    const uint64_t before = tell(admin, SPAWN);
    const uint64_t aimed = tell(admin, SPAWN_AT, UINT64_C(2));
    const uint64_t after = tell(admin, SPAWN);
    ask(admin, "'step': {}");
    rig_run_for(*state, 5 * NS_PER_S);
    assert_null(reply_so_far(admin, aimed));
    assert_int_equal(admin->applied->sequence, before);
    ask(admin, "'step': {}");
    rig_settle(*state);
    assert_true(reply_so_far(admin, aimed)->tick == 2 && reply_so_far(admin, aimed)->id == 3);
    assert_true(admin->applied->sequence == after && admin->applied->tick == 2);
    assert_true(admin->snapshot->tick == 2 && admin->snapshot->n_added_bodies == 1);
}

static void an_aimed_command_is_judged_as_things_stand_at_its_tick(void **state)
{
    rig_open_room(*state, "room", RESTING_BALL ", 'players': {}");
    talker *ann = enter(*state, "ann", "player");
    talker *admin = enter(*state, "ada", "admin");
    tell(ann, "'command': {'tick': 10, " UP "}");
    tell(ann, "'command': {'tick': 20, " UP "}");
    tell(admin, "'command': {'tick': 5, 'set_body': {'body': 'ball', 'owner': 'ann'}}");
    tell(admin, "'command': {'tick': 15, 'set_body': {'body': 'ball', 'owner': 'bob'}}");
    expect_success(talker_reply(ann, 2));
    expect_refusal(talker_reply(ann, 3), WIRE_CODE(FORBIDDEN), "");
}

static void aimed_commands_are_bounded_in_lead_and_number(void **state)
{
    rig *server = *state;
    server->limits.max_command_burst = 2000;
    rig_open_room(server, "room", STILL);
    talker *ann = enter(server, "ann", "player");
    expect_refusal(try_to(ann, SPAWN_AT, UINT64_C(3601)), WIRE_CODE(LIMIT), "3600");
    Orrery__V1__ClientMessage *aimed = talker_compose(ann, "'command': {'tick': 3600, " UP "}");
    for (int i = 0; i < 1025; i++)
        talker_send(ann, aimed);
    expect_refusal(talker_reply(ann, ann->sequence), WIRE_CODE(LIMIT), "1024 commands");
    assert_int_equal(ann->reply_count, 3);
    talker *bob = enter(server, "bob", "player");
    ask(bob, SPAWN_AT, UINT64_C(100));
}

static void an_aimed_command_is_answered_if_its_player_leaves_or_its_room_ends(void **state)
{
    const world *room = rig_open_room(*state, "room", STILL);
    talker *ann = enter(*state, "ann", "player");
    talker *bob = enter(*state, "bob", "player");
    tell(ann, SPAWN_AT, UINT64_C(30));
    tell(bob, SPAWN_AT, UINT64_C(600));
    ask(ann, "'leave': {}");
    expect_refusal(reply_so_far(ann, 2), WIRE_CODE(WRONG_STATE), "left");
    rig_run_for(*state, NS_PER_S);
    assert_int_equal(world_describe(room).bodies, 0);
    ask(ann, "'close_room': {'room': 'room'}");
    expect_refusal(talker_reply(bob, 2), WIRE_CODE(ROOM_CLOSED), "closed");
}

static void an_aimed_command_applies_once_across_a_resume(void **state)
{
    const world *room = rig_open_room(*state, "room", STILL);
    talker *old = enter(*state, "ann", "player");
    // While away; after the resume but before the resend; and after the resend.
    const uint64_t ticks[] = {30, 90, 150};
    for (size_t i = 0; i < 3; i++)
        tell(old, SPAWN_AT, ticks[i]);
    drop(old);
    rig_run_for(*state, NS_PER_S);
    talker *ann = come_back(old, "player");
    rig_run_for(*state, NS_PER_S);
    assert_int_equal(ann->reply_count, 1);
    for (size_t i = 0; i < 3; i++) {
        const reply *answer = ask(ann, SPAWN_AT, ticks[i]);
        assert_true(answer->tick == ticks[i] && answer->id == i + 1);
    }
    assert_int_equal(world_describe(room).bodies, 3);

    // The same when the old socket is still open.
    const uint64_t sequence = tell(ann, SPAWN_AT, UINT64_C(180));
    talker *third = come_back(ann, "player");
    third->sequence = sequence - 1;
    rig_run_for(*state, NS_PER_S);
    assert_int_equal(third->reply_count, 1);
    assert_int_equal(ask(third, SPAWN_AT, UINT64_C(180))->id, 4);
}

static void a_pong_tells_the_age_of_the_tick_unless_the_room_is_paused(void **state)
{
    rig *server = *state;
    // The first room's ticks fall on whole multiples of their period.
    rig_open_room(server, "room", STILL ", 'tick_rate': 10");
    talker *admin = enter(server, "ada", "admin");
    for (int i = 0; i < 8; i++) {
        if (i == 4)
            ask(admin, "'command': {'spawn': {'velocity': [1, 0, 0], " BALL "}}");
        rig_run_for(server, 1037 * NS_PER_MS);
        const Orrery__V1__Pong *pong = ask(admin, "'ping': {}")->pong;
        assert_int_equal(pong->tick_age_us, pong->server_time_us % 100000);
    }
    ask(admin, "'pause': {}");
    assert_false(ask(admin, "'ping': {}")->pong->has_tick_age_us);
}

// Cutting connections at random

#define COMMAND_COUNT 60

/// A player who sends each command until it has had the reply.
typedef struct persister {
    rig *server;
    talker *first, *present;
    Orrery__V1__ClientMessage *commands[COMMAND_COUNT];
    const reply *replies[COMMAND_COUNT];
    size_t composed;
    /// How many more bytes the present connection will carry to the server.
    size_t uplink_bytes;
} persister;

/// What does not fit is lost or, on a socket that stays open, never arrives.
static void send_what_fits(persister *self, size_t index)
{
    const wire_bytes frame = talker_frame(self->present, self->commands[index]);
    const size_t size = frame.size < self->uplink_bytes ? frame.size : self->uplink_bytes;
    if (size > 0)
        self->present->send(self->present, (wire_bytes){frame.data, size});
    self->uplink_bytes -= size;
    free((void *)frame.data);
}

static void send_new_command(persister *self, uint64_t tick)
{
    Orrery__V1__ClientMessage *command =
        talker_compose(self->first, "'command': {'tick': %" PRIu64 ", " MARKER "}", tick);
    command->has_sequence = true;
    command->sequence = self->composed + 2;
    self->commands[self->composed] = command;
    send_what_fits(self, self->composed++);
}

static void reconnect(persister *self, size_t uplink_bytes, size_t downlink_bytes)
{
    for (size_t i = 0; i < self->composed; i++)
        if (!self->replies[i])
            self->replies[i] = reply_so_far(self->present, i + 2);
    self->present = come_back(self->first, "player");
    self->present->sequence = 1 + COMMAND_COUNT;
    self->uplink_bytes = uplink_bytes;
    rig_let_read(self->present, downlink_bytes);
    for (size_t i = 0; i < self->composed; i++)
        if (!self->replies[i])
            send_what_fits(self, i);
}

static void play_through_cuts(persister *self, const world *room, uint64_t *seed)
{
    while (self->composed < COMMAND_COUNT) {
        reconnect(self, random_below(seed, 600), random_below(seed, 300));
        for (uint32_t n = 1 + random_below(seed, 8); n > 0 && self->composed < COMMAND_COUNT; n--) {
            send_new_command(self,
                             random_below(seed, 3) ? 0 : world_tick(room) + random_below(seed, 20));
            if (random_below(seed, 2))
                rig_run_for(self->server, random_below(seed, 50) * NS_PER_MS);
        }
        if (random_below(seed, 2))
            connection_drop(link_of(self->present)->connection);
    }
    reconnect(self, SIZE_MAX, SIZE_MAX);
    rig_run_for(self->server, NS_PER_S);
    reconnect(self, SIZE_MAX, SIZE_MAX);
}

static void each_command_applies_exactly_once_wherever_connections_are_cut(void **state)
{
    for (uint64_t round = 1; round <= 40; round++) {
        void *own_rig = NULL;
        assert_int_equal(rig_set_up(&own_rig), 0);
        const world *room = rig_open_room(own_rig, "room", DRIFTING_BALL);
        persister player = {.server = own_rig, .first = enter(own_rig, "ann", "player")};
        player.present = player.first;
        uint64_t seed = round;
        play_through_cuts(&player, room, &seed);

        assert_int_equal(world_describe(room).bodies, 1 + COMMAND_COUNT);
        bool seen[2 + COMMAND_COUNT] = {false};
        uint32_t last_id = 0;
        for (size_t i = 0; i < COMMAND_COUNT; i++) {
            assert_non_null(player.replies[i]);
            const reply *answer = expect_success(player.replies[i]);
            assert_true(answer->id < 2 + COMMAND_COUNT && !seen[answer->id]);
            seen[answer->id] = true;
            const uint64_t aim = player.commands[i]->command->tick;
            assert_true(answer->tick >= aim && (aim > 0 || answer->id > last_id));
            last_id = aim > 0 ? last_id : answer->id;
        }
        rig_tear_down(&own_rig);
    }
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_resume_takes_the_seat_from_an_open_socket_and_a_resend_applies_once),
        rig_test(what_the_old_socket_sends_counts_only_if_it_comes_before_the_resume),
        rig_test(a_seat_needs_its_key_its_user_its_role_and_its_grace),
        rig_test(steps_messages_refusals_and_warnings_are_repeated_from_memory),
        rig_test(resends_pass_the_rate_limit_and_one_that_was_turned_away_stays_so),
        rig_test(a_seat_remembers_1024_replies_and_says_so_of_older_ones),
        rig_test(only_the_last_16_of_a_users_seats_are_kept),
        rig_test(aimed_commands_do_just_what_a_timeline_does),
        rig_test(a_paused_room_applies_an_aimed_command_when_it_is_stepped_there),
        rig_test(an_aimed_command_is_judged_as_things_stand_at_its_tick),
        rig_test(aimed_commands_are_bounded_in_lead_and_number),
        rig_test(an_aimed_command_is_answered_if_its_player_leaves_or_its_room_ends),
        rig_test(an_aimed_command_applies_once_across_a_resume),
        rig_test(a_pong_tells_the_age_of_the_tick_unless_the_room_is_paused),
        cmocka_unit_test(each_command_applies_exactly_once_wherever_connections_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
