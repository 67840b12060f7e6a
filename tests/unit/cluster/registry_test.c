// Two registries on one loop and a real Redis, so that a test chooses the order of their steps.
#include <signal.h>
#include <string.h>

#include "cluster/redis_registry.h"
#include "support/redis_process.h"
#include "support/test.h"

/// For leases, claims and errands: nothing here runs out by itself.
#define LONG_MS 600000
#define ROOM "arena"

#define RUN_UNTIL(condition)                                                                       \
    while (!(condition))                                                                           \
    uv_run(&loop, UV_RUN_ONCE)

/// What a `done` was told.
typedef struct outcome {
    bool is_done, is_new, is_held;
    wire_error failure;
    /// 0 and "" if there is no room, or no node.
    uint64_t epoch;
    node_id node;
    size_t size;
} outcome;

static uv_loop_t loop;
static redis_process redis;
static registry *a, *b;
static wire_error error;
static bool echoes;
static size_t errand_count;

// The nodes

static void drop_line(void *user, const char *line, size_t size)
{
    (void)user, (void)line, (void)size;
}

/// New rooms go to b.
static registry_load measure(void *user)
{
    return (registry_load){.spare_us = user == b ? 2000000 : 1000000, .max_rooms = 100};
}

static void take_errand(void *user, errand_ticket ticket, registry_bytes request)
{
    registry *self = user;
    errand_count++;
    if (echoes)
        self->answer(self, ticket, request);
}

static void start_node(registry **node, const char *name)
{
    static const logger log = {.write = drop_line};
    redis_url url;
    assert_true(redis_url_parse(redis.url, &url, &error));
    const redis_registry_settings settings = {.url = &url,
                                              .name = name,
                                              .advertised_address = "localhost:7400",
                                              .lease_ms = LONG_MS,
                                              .claim_ms = LONG_MS,
                                              .promise_ms = LONG_MS,
                                              .log = &log};
    registry *made = *node = redis_registry_create(&loop, &settings, &error);
    made->start(made,
                &(registry_listener){.measure = measure, .errand = take_errand, .user = made});
    RUN_UNTIL(made->standing(made).is_leased);
}

static int set_up(void **state)
{
    (void)state;
    echoes = true;
    errand_count = 0;
    redis_process_start(&redis, NULL);
    redis_process_settle(&redis);
    assert_int_equal(uv_loop_init(&loop), 0);
    b = NULL;
    start_node(&a, "a");
    start_node(&b, "b");
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    a->close(a);
    b->close(b);
    uv_run(&loop, UV_RUN_DEFAULT);
    redis_process_stop(&redis);
    return uv_loop_close(&loop);
}

// Requests, each run to its end

static void note_room(void *user, const registry_room *room, bool is_new, const wire_error *failure)
{
    outcome *self = user;
    *self = (outcome){.is_done = true, .is_new = is_new, .epoch = room ? room->epoch : 0};
    if (room && room->node)
        self->node = room->node->id;
    if (failure)
        self->failure = *failure;
}

static void note_hold(void *user, bool is_held, const registry_room *now)
{
    note_room(user, now, false, NULL);
    ((outcome *)user)->is_held = is_held;
}

static void note_answer(void *user, registry_bytes answer, const wire_error *failure)
{
    note_room(user, NULL, false, failure);
    ((outcome *)user)->size = answer.size;
}

static outcome await(const outcome *pending)
{
    RUN_UNTIL(pending->is_done);
    return *pending;
}

static outcome find(registry *node)
{
    outcome result = {0};
    assert_true(node->find(node, ROOM, note_room, &result, &error));
    return await(&result);
}

static outcome claim(registry *node, registry_claim wanted)
{
    outcome result = {0};
    assert_true(node->claim(node, &wanted, note_room, &result, &error));
    return await(&result);
}

static outcome match(registry *node, uint64_t user)
{
    const registry_match wanted = {
        .template_name = "duel", .capacity = 2, .user = user, .needs_seat = true, .maker = user};
    outcome result = {0};
    assert_true(node->match(node, &wanted, note_room, &result, &error));
    return await(&result);
}

static outcome hold(registry *node, uint64_t epoch)
{
    outcome result = {0};
    const registry_room room = {.name = ROOM, .epoch = epoch};
    assert_true(node->hold(node, &room, note_hold, &result, &error));
    return await(&result);
}

static uint64_t offer(registry *node)
{
    outcome result = {0};
    assert_true(node->offer(node, ROOM, note_room, &result, &error));
    return await(&result).epoch;
}

static void send_to_b(size_t size, outcome *result)
{
    static const uint8_t zeros[1 << 16];
    *result = (outcome){0};
    assert_true(a->send(a, b->node.id, (registry_bytes){zeros, size}, LONG_MS, note_answer, result,
                        &error));
}

static uint64_t open_on_a(void)
{
    const uint64_t epoch = claim(a, (registry_claim){.name = ROOM, .is_here = true}).epoch;
    assert_true(hold(a, epoch).is_held);
    return epoch;
}

static void expect_owner(outcome seen, const registry *owner, uint64_t epoch)
{
    assert_string_equal(seen.node.text, owner->node.id.text);
    assert_int_equal(seen.epoch, epoch);
}

static void expect_failure(outcome seen, Orrery__V1__ErrorCode code, const char *words)
{
    assert_int_equal(seen.failure.code, code);
    assert_non_null(strstr(seen.failure.message, words));
}

// Moving

static void a_recall_fails_once_the_heir_holds_the_room(void **state)
{
    (void)state;
    const uint64_t old = open_on_a(), offered = offer(a);
    assert_true(offered > old);
    expect_owner(find(b), a, old);
    assert_true(hold(b, offered).is_held);
    const outcome recall = hold(a, old);
    assert_false(recall.is_held);
    expect_owner(recall, b, offered);
    assert_int_equal(a->epoch_of(a, ROOM), 0);

    // Nor can it bring the room back after that has ended there.
    b->release(b, ROOM, offered);
    assert_int_equal(find(b).epoch, 0);
    assert_false(hold(a, old).is_held);
}

static void an_heir_cannot_hold_a_room_that_has_been_recalled(void **state)
{
    (void)state;
    const uint64_t old = open_on_a(), offered = offer(a);
    assert_true(hold(a, old).is_held);
    const outcome late = hold(b, offered);
    assert_false(late.is_held);
    expect_owner(late, a, old);

    // A new offer does not revive the old one.
    const uint64_t again = offer(a);
    assert_false(hold(b, offered).is_held);
    assert_true(hold(b, again).is_held);
}

// Claims

static void a_node_frees_anothers_claim_but_never_its_room(void **state)
{
    (void)state;
    a->release(a, ROOM, claim(a, (registry_claim){.name = ROOM}).epoch);
    const outcome again = claim(a, (registry_claim){.name = ROOM});
    assert_true(again.is_new);
    assert_true(hold(b, again.epoch).is_held);
    a->release(a, ROOM, again.epoch);
    expect_owner(find(a), b, again.epoch);
}

static void note_whether_known(void *user, const registry_room *room, bool is_new,
                               const wire_error *failure)
{
    note_hold(user, a->knows(a, room), room);
    assert_false(is_new || failure);
}

/// Or else its node would take the entry for one that Redis has gone back to, and restore the room.
static void an_entry_that_was_read_before_its_release_is_still_known(void **state)
{
    (void)state;
    const registry_room entry = {.name = ROOM, .epoch = open_on_a()};
    outcome stale = {0};
    assert_true(a->find(a, ROOM, note_whether_known, &stale, &error));
    a->release(a, ROOM, entry.epoch);
    expect_owner(await(&stale), a, entry.epoch);
    assert_true(stale.is_held);
    assert_int_equal(find(a).epoch, 0);
    assert_false(a->knows(a, &entry));
}

static void a_player_has_eight_claims_waiting_at_most(void **state)
{
    (void)state;
    enum {
        ANN = 1,
        BOB
    };
    registry_claim wanted = {.name = ROOM, .template_name = "hall", .maker = ANN};
    const uint64_t first = claim(a, wanted).epoch;
    char name[2] = "1";
    for (wanted.name = name; *name < '8'; ++*name)
        assert_true(claim(a, wanted).is_new);
    expect_failure(claim(b, wanted), WIRE_CODE(LIMIT), "follow a redirect");
    expect_failure(match(a, ANN), WIRE_CODE(LIMIT), "follow a redirect");
    assert_true(match(a, BOB).is_new);
    assert_true(hold(b, first).is_held);
    assert_true(claim(a, wanted).is_new);
}

// Errands

static void an_errand_fails_as_soon_as_its_node_or_redis_is_gone(void **state)
{
    (void)state;
    echoes = false;
    outcome result;
    send_to_b(1, &result);
    RUN_UNTIL(errand_count == 1);
    // Again and again, since a new node's first renewals come early.
    while (!result.is_done) {
        redis_process_ask(&redis, "ZADD orrery:leases 0 %s", b->node.id.text);
        uv_run(&loop, UV_RUN_ONCE);
    }
    expect_failure(result, WIRE_CODE(UNAVAILABLE), "has left the cluster");

    redis_process_ask(&redis, "ZADD orrery:leases inf %s", b->node.id.text);
    send_to_b(1, &result);
    RUN_UNTIL(errand_count == 2);
    redis_process_crash(&redis);
    expect_failure(await(&result), WIRE_CODE(UNAVAILABLE), "Redis is away");
}

static void a_full_redis_refuses_only_large_errands(void **state)
{
    (void)state;
    enum {
        LARGE = 1 << 16
    };
    outcome result;
    send_to_b(LARGE, &result);
    assert_int_equal(await(&result).size, LARGE);
    assert_string_equal(redis_process_ask(&redis, "CONFIG SET maxmemory 1"), "OK");
    send_to_b(LARGE, &result);
    expect_failure(await(&result), WIRE_CODE(UNAVAILABLE), "refuses");
    send_to_b(100, &result);
    assert_int_equal(await(&result).size, 100);
    open_on_a();
    const outcome first = match(a, 1);
    assert_true(first.is_new);
    expect_owner(match(b, 2), b, first.epoch);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        TEST(a_recall_fails_once_the_heir_holds_the_room),
        TEST(an_heir_cannot_hold_a_room_that_has_been_recalled),
        TEST(a_node_frees_anothers_claim_but_never_its_room),
        TEST(an_entry_that_was_read_before_its_release_is_still_known),
        TEST(a_player_has_eight_claims_waiting_at_most),
        TEST(an_errand_fails_as_soon_as_its_node_or_redis_is_gone),
        TEST(a_full_redis_refuses_only_large_errands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
