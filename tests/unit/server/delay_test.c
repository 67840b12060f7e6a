// Delayed spectators: they get the room as it was, and nothing tells them how it is.
#include <string.h>

#include "rig.h"

#define DELAYED "'spectator_delay': 2, "
#define DELAY_NS (2 * NS_PER_S)
#define DELAY_TICKS 120
#define TICK_NS (NS_PER_S / 60)
#define MOST_HEARD 16
#define MOST_TICKS 2048

/// What the clients with these listeners were sent.
static struct {
    const Orrery__V1__ServerMessage *messages[MOST_HEARD];
    uint64_t message_ns[MOST_HEARD];
    size_t message_count;
    /// By tick, for the player and then the spectator.
    struct sighting {
        uint64_t first_ns, digest;
    } sightings[2][MOST_TICKS];
} heard;

static void note_message(talker *client, const Orrery__V1__ServerMessage *message)
{
    if (message->event_case != ORRERY__V1__SERVER_MESSAGE__EVENT_GAME_MESSAGE &&
        message->event_case != ORRERY__V1__SERVER_MESSAGE__EVENT_ROSTER_EVENT)
        return;
    assert_true(heard.message_count < MOST_HEARD);
    heard.message_ns[heard.message_count] = link_of(client)->rig->now_ns;
    heard.messages[heard.message_count++] = message;
}

static uint64_t fold(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = digest * 1099511628211U + ((const uint8_t *)bytes)[i] + 1;
    return digest;
}

/// A paused room repeats its tick, and the last view of that counts. Its events all do.
static void note_sighting(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    if (client->view.body_count == 0)
        return;
    assert_true(snapshot->tick < MOST_TICKS);
    const bool is_spectator = client != &link_of(client)->rig->links[0].talker;
    struct sighting *seen = &heard.sightings[is_spectator][snapshot->tick];
    seen->first_ns = seen->first_ns ? seen->first_ns : link_of(client)->rig->now_ns;
    for (uint32_t id = 0; id < client->view.capacity; id++)
        if (view_has(&client->view, id))
            seen->digest =
                fold(seen->digest + id, view_get(&client->view, id)->position, 13 * sizeof(float));
    for (size_t i = 0; i < snapshot->n_events; i++)
        seen->digest += snapshot->events[i]->tick * 7 + snapshot->events[i]->body_a;
}

static talker *join_compact(rig *self, const char *role)
{
    talker *client = rig_client(self);
    client->on_snapshot = note_sighting;
    ask(client,
        "'join': {'room': 'r', 'role': '%s', 'snapshot_rate': 60, 'encoding': 'compact', "
        "'velocities': true, 'events': true}",
        role);
    return client;
}

static void run_ticks(rig *self, uint64_t ticks)
{
    rig_run_for(self, ticks * NS_PER_S / 60);
}

static void play_at_random(rig *self, talker *admin, uint64_t seed)
{
    for (int round = 0; round < 48; round++) {
        const double x = random_between(&seed, -4, 4);
        const uint32_t id = 2 + random_below(&seed, 6);
        const uint32_t choice = random_below(&seed, 6);
        if (choice < 2)
            try_to(admin,
                   "'command': {'spawn': {'position': [%f, 0.7, 0], 'contact_events': true, " CUBE
                   "}}",
                   x);
        else if (choice == 2)
            try_to(admin, "'command': {'remove': {'body': %u}}", id);
        else if (choice == 3)
            try_to(admin, "'command': {'impulse': {'body': %u, 'linear': [0, %f, 0]}}", id, x);
        else
            try_to(admin, "'%s': {}", (const char *[]){"pause", "step", "resume"}[id % 3]);
        if (round % 4 == 3)
            ask(admin, "'resume': {}");
        // Now and then for long enough that the room parks.
        rig_run_for(self, (round % 8 == 7 ? 1500 : 1 + random_below(&seed, 150)) * NS_PER_MS);
    }
    ask(admin, "'pause': {}");
}

static void spectator_sees_each_tick_as_the_players_did_and_exactly_the_delay_later(void **state)
{
    rig *self = *state;
    memset(&heard, 0, sizeof heard);
    rig_open_room(self, "r", DELAYED RESTING_BALL);
    talker *admin = join_compact(self, "admin");
    join_compact(self, "spectator");
    ask(admin, "'command': {'spawn': {'position': [0, 2, 0], 'contact_events': true, " CUBE "}}");
    play_at_random(self, admin, 5);
    rig_run_for(self, DELAY_NS + TICK_NS);

    assert_true(admin->view.tick > 2 * DELAY_TICKS);
    for (uint64_t tick = 1; tick <= admin->view.tick; tick++) {
        const struct sighting live = heard.sightings[0][tick], late = heard.sightings[1][tick];
        assert_true(live.first_ns > 0);
        assert_int_equal(late.digest, live.digest);
        assert_int_equal(late.first_ns, live.first_ns + DELAY_NS);
    }
}

static void young_room_shows_its_spectators_an_empty_one_that_is_paused(void **state)
{
    rig *self = *state;
    rig_open_room(self, "r", DELAYED DRIFTING_BALL);
    rig_member(self, "r", "player", 0);
    run_ticks(self, 60);
    talker *spectator = rig_client(self);
    const reply *answer = ask(spectator, "'join': {'room': 'r', 'role': 'spectator'}");
    const Orrery__V1__RoomInfo *info = answer->joined->room;
    assert_true(answer->tick == 0 && info->tick == 0 && info->bodies == 0 && info->players == 0);
    assert_int_equal(info->state, ORRERY__V1__ROOM_STATE__ROOM_STATE_PAUSED);
    assert_near(info->spectator_delay, 2, 0);
    assert_int_equal(answer->joined->n_roster, 0);
    run_ticks(self, 59);
    assert_true(spectator->view.paused && spectator->view.tick == 0);
    assert_int_equal(spectator->view.body_count, 0);
    assert_false(ask(spectator, "'ping': {}")->pong->has_tick_age_us);

    run_ticks(self, 61);
    assert_false(spectator->view.paused);
    assert_in_range(spectator->view.tick, 58, 60);
    assert_near((double)view_get(&spectator->view, 1)->position[0],
                (double)spectator->view.tick / 60, 0.001);
}

static void late_spectators_get_their_own_rate_and_interest(void **state)
{
    rig *self = *state;
    const world *room = rig_open_room(self, "r", DELAYED DRIFTING_BALL);
    rig_run_for(self, 5 * NS_PER_S);
    talker *slow = rig_member(self, "r", "spectator", 5);
    assert_int_equal(slow->view.tick, world_tick(room) - DELAY_TICKS);
    talker *narrow = rig_member(self, "r", "spectator", 60);
    // The ball is here now, and was not then.
    ask(narrow, "'set_interest': {'point': [5, 0, 0], 'radius': 0.1}");
    rig_run_for(self, NS_PER_S);
    assert_int_equal(slow->view.snapshots, 1 + 5);
    assert_false(view_has(&narrow->view, 1));
    rig_run_for(self, NS_PER_S);
    assert_near((double)view_get(&narrow->view, 1)->position[0], 5, 0.02);
}

static void expect_pongs_behind(rig *self, talker *player, talker *spectator)
{
    for (int i = 0; i < 20; i++) {
        rig_run_for(self, 37 * NS_PER_MS);
        const reply *now = ask(player, "'ping': {}");
        const reply *then = ask(spectator, "'ping': {}");
        assert_int_equal(then->tick, now->tick - DELAY_TICKS);
        assert_true(then->pong->has_tick_age_us);
        assert_int_equal(then->pong->tick_age_us, now->pong->tick_age_us);
        assert_int_equal(ask(spectator, "'set_interest': {}")->tick, then->tick);
    }
}

static void
replies_and_pongs_have_the_delayed_clock_whether_the_room_runs_or_is_parked(void **state)
{
    rig *self = *state;
    rig_open_room(self, "r", DELAYED RESTING_BALL);
    talker *player = rig_member(self, "r", "admin", 0);
    talker *spectator = rig_member(self, "r", "spectator", 0);
    rig_run_for(self, 6 * NS_PER_S);
    assert_int_equal(rig_room_info(player, "r")->state, ORRERY__V1__ROOM_STATE__ROOM_STATE_PARKED);
    expect_pongs_behind(self, player, spectator);
    ask(player, "'command': {'impulse': {'body': 'ball', 'linear': [0, 60, 0]}}");
    for (int i = 0; i < 4; i++)
        expect_pongs_behind(self, player, spectator);
}

static void game_state_is_as_it_was_and_queries_are_refused(void **state)
{
    rig *self = *state;
    rig_open_room(self, "r", DELAYED RESTING_BALL);
    talker *admin = rig_member(self, "r", "admin", 0);
    talker *spectator = rig_member(self, "r", "spectator", 30);
    ask(admin, "'command': {'set_game_state': {'key': 'score', 'json': '1'}}");
    rig_run_for(self, DELAY_NS + 3 * TICK_NS);
    ask(admin, "'command': {'set_game_state': {'key': 'score', 'json': '2'}}");
    rig_run_for(self, DELAY_NS - TICK_NS);
    assert_string_equal(ask(spectator, "'get_game_state': {}")->game_state->entries[0]->json, "1");
    run_ticks(self, 3);
    assert_string_equal(ask(spectator, "'get_game_state': {}")->game_state->entries[0]->json, "2");

    static const char *const queries[] = {
        "'cast_ray': {'origin': [0, 5, 0], 'direction': [0, -1, 0]}",
        "'overlap': {'shape': {'sphere': {'radius': 9}}}", "'get_joint': {'joint': 1}",
        "'get_ground': {'body': 2}", "'list_materials': {}"};
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        const reply *answer = try_to(spectator, "%s", queries[i]);
        expect_refusal(answer, WIRE_CODE(WRONG_STATE), "needs a live room");
        assert_int_equal(answer->tick, ask(admin, "'ping': {}")->tick - DELAY_TICKS);
    }
}

static void messages_and_the_roster_are_as_late_as_the_rest(void **state)
{
    rig *self = *state;
    memset(&heard, 0, sizeof heard);
    rig_open_room(self, "r", DELAYED DRIFTING_BALL);
    talker *admin = rig_member(self, "r", "admin", 0);
    talker *spectator = rig_member(self, "r", "spectator", 30);
    spectator->on_message = note_message;
    rig_run_for(self, 3 * NS_PER_S);
    const uint64_t start_ns = self->now_ns;
    talker *player = rig_member(self, "r", "player", 0);
    const uint64_t tick = ask(admin, "'game_message': {'type': 'goal'}")->tick;
    ask(admin, "'game_message': {'type': 'secret', 'to': '%s'}", player->welcome->user);
    ask(admin, "'game_message': {'type': 'hello', 'to': '%s'}", spectator->welcome->user);
    ask(player, "'game_message': {'type': 'for the referee'}");
    rig_run_for(self, NS_PER_S);
    ask(player, "'leave': {}");
    assert_int_equal(heard.message_count, 0);

    rig_run_for(self, NS_PER_S + TICK_NS);
    talker *newcomer = rig_client(self);
    const Orrery__V1__Joined *joined =
        ask(newcomer, "'join': {'room': 'r', 'role': 'spectator'}")->joined;
    assert_true(joined->n_roster == 1 && joined->room->players == 1);
    assert_string_equal(joined->roster[0]->user, player->welcome->user);
    rig_run_for(self, NS_PER_S);

    assert_int_equal(heard.message_count, 4);
    assert_int_equal(heard.messages[0]->roster_event->change,
                     ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_JOINED);
    assert_string_equal(heard.messages[1]->game_message->type, "goal");
    assert_int_equal(heard.messages[1]->game_message->tick, tick);
    assert_string_equal(heard.messages[2]->game_message->type, "hello");
    assert_int_equal(heard.messages[3]->roster_event->change,
                     ORRERY__V1__ROSTER_CHANGE__ROSTER_CHANGE_LEFT);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(heard.message_ns[i], start_ns + DELAY_NS + (i == 3 ? NS_PER_S : 0));
}

// The end

static talker *close_while_watched(rig *self, uint64_t *last_tick)
{
    rig_open_room(self, "r", DELAYED DRIFTING_BALL);
    talker *admin = rig_member(self, "r", "admin", 60);
    talker *spectator = rig_member(self, "r", "spectator", 1);
    rig_run_for(self, 3 * NS_PER_S + 5 * TICK_NS);
    ask(admin, "'command': {'set_state': {'body': 1, 'position': [0, 7, 0]}}");
    *last_tick = ask(admin, "'close_room': {'room': 'r'}")->tick;
    rig_settle(self);
    assert_non_null(admin->room_closed);
    return spectator;
}

static void spectators_see_a_closed_room_to_its_end_while_its_name_is_free(void **state)
{
    rig *self = *state;
    uint64_t last_tick = 0;
    talker *spectator = close_while_watched(self, &last_tick);
    rig_open_room(self, "r", RESTING_BALL);
    rig_run_for(self, DELAY_NS - TICK_NS);
    assert_null(spectator->room_closed);
    assert_int_equal(ask(spectator, "'ping': {}")->tick, last_tick - 1);
    assert_int_equal(ask(spectator, "'get_game_state': {}")->tick, last_tick - 1);
    run_ticks(self, 2);
    expect_error(spectator->room_closed->reason, WIRE_CODE(ROOM_CLOSED), "was closed");
    assert_int_equal(spectator->view.tick, last_tick);
    assert_near((double)view_get(&spectator->view, 1)->position[1], 7, 0);
    assert_int_equal(self->schedule.job_count, 1);
}

static void closed_room_keeps_its_place_only_until_its_last_spectator_leaves(void **state)
{
    rig *self = *state;
    self->limits.max_rooms = 1;
    uint64_t last_tick = 0;
    talker *spectator = close_while_watched(self, &last_tick);
    talker *creator = rig_client(self);
    expect_refusal(try_to(creator, "'create_room': {'room': 's', 'scene': {}}"), WIRE_CODE(LIMIT),
                   "--max-rooms");
    assert_int_equal(ask(spectator, "'leave': {}")->tick, last_tick - DELAY_TICKS);
    rig_settle(self);
    assert_int_equal(self->schedule.job_count, 0);
    ask(creator, "'create_room': {'room': 's', 'scene': {}}");
}

// The rig's ending checks that the server stops, and long before this delay is over.
static void server_stops_without_waiting_for_a_delay(void **state)
{
    rig *self = *state;
    static const char *const names[] = {"open", "closed"};
    for (size_t i = 0; i < 2; i++) {
        rig_open_room(self, names[i], "'spectator_delay': 600, " DRIFTING_BALL);
        rig_member(self, names[i], "spectator", 30);
    }
    talker *closer = rig_client(self);
    ask(closer, "'close_room': {'room': 'closed'}");
    rig_run_for(self, NS_PER_S);
    assert_int_equal(self->schedule.job_count, 2);
}

// Costs

static void parked_room_with_a_delay_takes_no_turns_and_keeps_no_frames(void **state)
{
    rig *self = *state;
    const world *room = rig_open_room(self, "r", DELAYED RESTING_BALL);
    rig_run_for(self, 6 * NS_PER_S);
    const uint64_t turns = self->turns;
    const size_t bytes = world_describe(room).memory_bytes;
    rig_run_for(self, 60 * NS_PER_S);
    assert_int_equal(self->turns, turns);
    talker *spectator = rig_member(self, "r", "spectator", 10);
    assert_int_equal(spectator->view.tick, world_tick(room) - DELAY_TICKS);
    rig_run_for(self, 10 * NS_PER_S);
    assert_int_equal(spectator->view.snapshots, 1 + 100);
    assert_in_range(self->turns - turns, 100, 103);
    assert_int_equal(world_describe(room).memory_bytes, bytes);
}

static void spawn_swarm(talker *admin, int count)
{
    for (int i = 0; i < count; i++)
        ask(admin,
            "'command': {'spawn': {'position': [%d, 0, 0], 'velocity': [0, 1.%d, 0.3], "
            "'angular_velocity': [9, %d, 5], " CUBE "}}",
            3 * i + 3, i, i % 7);
}

static void states_that_would_outgrow_their_share_of_memory_come_less_often(void **state)
{
    rig *self = *state;
    self->limits.world.max_memory_bytes = 1 << 20;
    const world *room = rig_open_room(self, "r", "'spectator_delay': 30, " DRIFTING_BALL);
    spawn_swarm(rig_member(self, "r", "admin", 0), 64);
    rig_run_for(self, NS_PER_S);
    const size_t bytes = world_describe(room).memory_bytes;
    rig_run_for(self, 31 * NS_PER_S);
    assert_in_range(world_describe(room).memory_bytes - bytes, (1 << 20) / 16, (1 << 20) / 4);
    talker *spectator = rig_member(self, "r", "spectator", 60);
    rig_run_for(self, NS_PER_S);
    assert_in_range(spectator->view.snapshots, 5, 35);
    assert_near((double)view_get(&spectator->view, 1)->position[0],
                (double)spectator->view.tick / 60, 0.002);
    assert_false(rig_logged(self, "miss a stretch"));
}

static void flood_costs_the_spectators_a_stretch_and_the_players_nothing(void **state)
{
    rig *self = *state;
    self->limits.world.max_memory_bytes = 1 << 20;
    const world *room = rig_open_room(self, "r", DELAYED DRIFTING_BALL);
    talker *admin = rig_member(self, "r", "admin", 0);
    talker *spectator = rig_member(self, "r", "spectator", 30);
    rig_run_for(self, 3 * NS_PER_S);
    // A little over a quarter of the room's memory.
    for (int i = 0; i < 270; i++)
        ask(admin, "'game_message': {'type': 'spam', 'json': '[%*s]'}", 1000, "");
    assert_true(rig_logged(self, "miss a stretch"));
    rig_run_for(self, NS_PER_S);
    assert_true(spectator->view.paused);
    rig_run_for(self, 2 * NS_PER_S);
    assert_null(admin->room_closed);
    assert_false(spectator->view.paused);
    assert_in_range(world_tick(room) - spectator->view.tick, DELAY_TICKS, DELAY_TICKS + 1);
}

static void spectators_copy_counts_towards_the_rooms_memory(void **state)
{
    rig *self = *state;
    self->limits.world.max_memory_bytes = 1 << 20;
    rig_open_room(self, "r", DELAYED RESTING_BALL);
    talker *admin = rig_member(self, "r", "admin", 0);
    char text[1024];
    memset(text, 'x', sizeof text);
    text[0] = text[sizeof text - 2] = '"';
    text[sizeof text - 1] = '\0';
    const reply *answer = NULL;
    int kibibytes = 0;
    do {
        Orrery__V1__ClientMessage *set =
            talker_compose(admin, "'command': {'set_game_state': {'key': '%d'}}", kibibytes++);
        set->command->set_game_state->json = text;
        answer = talker_reply(admin, talker_send(admin, set));
        rig_run_for(self, 50 * NS_PER_MS);
    } while (answer->result_case != ORRERY__V1__REPLY__RESULT_ERROR);
    expect_refusal(answer, WIRE_CODE(LIMIT), "--max-room-bytes");
    assert_in_range(kibibytes, 400, 512);
}

static void room_that_has_no_memory_for_the_copy_fails_and_says_so(void **state)
{
    rig *self = *state;
    world *measured = rig_make_world(self, DELAYED RESTING_BALL);
    self->limits.world.max_memory_bytes = world_describe(measured).memory_bytes + 1024;
    world_destroy(measured);
    world *tight = rig_make_world(self, DELAYED RESTING_BALL);
    wire_error error;
    assert_true(hub_open_room(rig_hub(self), "r", tight, true, &error));
    rig_run_for(self, 2 * DELAY_NS);
    assert_true(rig_logged(self, "failed to delay its spectators: over the limit"));
    assert_int_equal(self->schedule.job_count, 0);
}

static void delay_out_of_range_is_refused(void **state)
{
    talker *client = rig_client(*state);
    expect_refusal(
        try_to(client, "'create_room': {'room': 'r', 'scene': {'spectator_delay': 601}}"),
        WIRE_CODE(INVALID), "spectator_delay: must be from 0 to 600, got 601");
    expect_refusal(try_to(client, "'create_room': {'room': 'r', 'scene': {'spectator_delay': -1}}"),
                   WIRE_CODE(INVALID), "spectator_delay: must be from 0 to 600, got -1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(spectator_sees_each_tick_as_the_players_did_and_exactly_the_delay_later),
        rig_test(young_room_shows_its_spectators_an_empty_one_that_is_paused),
        rig_test(late_spectators_get_their_own_rate_and_interest),
        rig_test(replies_and_pongs_have_the_delayed_clock_whether_the_room_runs_or_is_parked),
        rig_test(game_state_is_as_it_was_and_queries_are_refused),
        rig_test(messages_and_the_roster_are_as_late_as_the_rest),
        rig_test(spectators_see_a_closed_room_to_its_end_while_its_name_is_free),
        rig_test(closed_room_keeps_its_place_only_until_its_last_spectator_leaves),
        rig_test(server_stops_without_waiting_for_a_delay),
        rig_test(parked_room_with_a_delay_takes_no_turns_and_keeps_no_frames),
        rig_test(states_that_would_outgrow_their_share_of_memory_come_less_often),
        rig_test(flood_costs_the_spectators_a_stretch_and_the_players_nothing),
        rig_test(spectators_copy_counts_towards_the_rooms_memory),
        rig_test(room_that_has_no_memory_for_the_copy_fails_and_says_so),
        rig_test(delay_out_of_range_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
