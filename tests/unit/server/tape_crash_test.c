// Crashes a persistent room wherever its tape could end, under random play in every system.
#include <stdio.h>
#include <string.h>

#include "rules/library.h"
#include "unit/server/checkpoints.h"
#include "unit/server/churn.h"
#include "unit/server/taped_room.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

enum {
    MOVES = 130,
    /// How far back a guest sends its requests again after a crash.
    RESENT = 6,
};

/// Every hook leaves a trace in the hash, so one that is lost or runs twice shows.
static const char referee_script[] =
    "local function count(what) private[what] = (private[what] or 0) + math.random(9) end\n"
    "function on_join(user) count('joins'); public.players = room.players() end\n"
    "function on_leave(user) count('leaves'); public.players = room.players() end\n"
    "function on_message(user, kind)\n"
    "  count(user)\n"
    "  pcall(room.spawn, {owner = user, mass = 1, position = {math.random(), 4, 0}})\n"
    "  if math.random(3) == 1 then return false, 'not now' end\n"
    "end\n"
    "function on_command(user, command)\n"
    "  count('commands')\n"
    "  if math.random(4) == 1 then return {impulse = {body = 'ball', linear = {0, 1, 0}}} end\n"
    "end\n";

/// The same play goes to both. Where one crashes, the other only loses its connections.
typedef struct twins {
    taped_room *crashing, *steady;
    uint64_t seed;
    /// The portrait that the tape last recovered to.
    uint64_t stored_portrait;
    size_t boundaries, restarts;
} twins;

static void check_recovery(taped_room *taped)
{
    twins *self = taped->user;
    tape_outcome outcome;
    self->stored_portrait = recovered_portrait(taped->tape, &outcome);
    if (outcome.is_damaged)
        fail_msg("%s", outcome.damage.message);
    assert_true(outcome.is_exact);
    assert_int_equal(self->stored_portrait, room_portrait(taped->room));
    self->boundaries++;
}

static void settle_both(twins *self)
{
    taped_settle(self->crashing);
    taped_settle(self->steady);
    assert_null(room_end_reason(self->crashing->room));
    assert_int_equal(room_portrait(self->crashing->room), room_portrait(self->steady->room));
}

static void post_to_both(twins *self, int who, const Orrery__V1__ClientMessage *message)
{
    taped_post(self->crashing, who, message);
    taped_post(self->steady, who, message);
}

static void ask_both(twins *self, int who, const char *json)
{
    taped_ask(self->crashing, who, json);
    taped_ask(self->steady, who, json);
}

static void command_both(twins *self, int who)
{
    Orrery__V1__ClientMessage message = ORRERY__V1__CLIENT_MESSAGE__INIT;
    message.request_case = REQUEST(COMMAND);
    message.command = churn_command(self->steady->world, &self->seed);
    message.command->has_tick = random_below(&self->seed, 4) == 0;
    message.command->tick = world_tick(self->steady->world) + random_below(&self->seed, 40);
    post_to_both(self, who, &message);
}

static void join_both(twins *self, int who)
{
    const answer *joined = taped_join(self->crashing, who);
    taped_join(self->steady, who);
    settle_both(self);
    if (joined->code == WIRE_CODE(SEAT_LOST))
        self->crashing->guests[who].key = self->steady->guests[who].key = (seat_key){{0}};
    else
        assert_int_equal(joined->code, 0);
}

static void make_move(twins *self)
{
    const uint32_t roll = random_below(&self->seed, 20);
    const int who = roll < 9 ? ADMIN : (int)random_below(&self->seed, GUESTS);
    if (!self->steady->guests[who].member) {
        join_both(self, who);
    } else if (roll < 2) {
        ask_both(self, who,
                 random_below(&self->seed, 3) ? JSON({"resume" : {}}) : JSON({"pause" : {}}));
    } else if (roll < 3) {
        ask_both(self, who, JSON({"step" : {}}));
    } else if (roll < 14) {
        for (uint32_t i = random_below(&self->seed, 3); i < 3; i++)
            command_both(self, who);
    } else if (roll < 17) {
        ask_both(self, who, JSON({"game_message" : {"type" : "drop"}}));
    } else {
        void (*go)(taped_room *, int) = roll < 19 ? taped_drop : taped_leave;
        go(self->crashing, who);
        go(self->steady, who);
    }
    settle_both(self);
}

static bool applies_once(const guest *sender, uint64_t sequence)
{
    const wire_bytes packed = sender->requests[sequence];
    Orrery__V1__ClientMessage *message =
        orrery__v1__client_message__unpack(NULL, packed.size, packed.data);
    const bool is_visit =
        message->request_case == REQUEST(JOIN) || message->request_case == REQUEST(LEAVE);
    orrery__v1__client_message__free_unpacked(message, NULL);
    return !is_visit;
}

/// What was answered before the crash gets the same answer, and changes nothing.
static void resend_after_crash(twins *self, int who)
{
    guest *sender = &self->crashing->guests[who];
    const uint64_t last = sender->sequence - 1;
    for (uint64_t sequence = last; sequence + RESENT > last && applies_once(sender, sequence);
         sequence--) {
        const answer before = sender->answers[sequence];
        const answer *again = taped_resend(self->crashing, who, sequence);
        taped_resend(self->steady, who, sequence);
        settle_both(self);
        if (before.count == 0)
            continue;
        assert_int_equal(again->count, before.count + 1);
        assert_int_equal(again->code, before.code);
        assert_int_equal(again->tick, before.tick);
        assert_int_equal(again->id, before.id);
        assert_string_equal(again->text, before.text);
        assert_true(again->awaits_storage);
    }
}

/// A restart renews the grace of a kept seat, which the steady room would not.
static bool can_crash_alike(const twins *self)
{
    for (int who = 0; who < GUESTS; who++)
        if (self->steady->guests[who].key.text[0] && !self->steady->guests[who].member)
            return false;
    return self->stored_portrait == room_portrait(self->crashing->room);
}

static void crash(twins *self)
{
    bool was_connected[GUESTS];
    for (int who = 0; who < GUESTS; who++)
        if ((was_connected[who] = self->steady->guests[who].member))
            taped_drop(self->steady, who);
    assert_true(taped_restart(self->crashing).is_exact);
    self->restarts++;
    settle_both(self);
    for (int who = 0; who < GUESTS; who++) {
        if (!was_connected[who])
            continue;
        join_both(self, who);
        assert_non_null(self->crashing->guests[who].member);
        assert_int_equal(self->crashing->guests[who].resumed_sequence,
                         self->steady->guests[who].resumed_sequence);
        resend_after_crash(self, who);
    }
}

static void play(twins *self)
{
    for (int move = 0; move < MOVES; move++) {
        make_move(self);
        if (can_crash_alike(self) && random_below(&self->seed, 6) == 0)
            crash(self);
        const uint64_t wait_ms = random_below(&self->seed, move % 32 == 31 ? 1500 : 50);
        taped_run_for(self->crashing, wait_ms * NS_PER_MS);
        taped_run_for(self->steady, wait_ms * NS_PER_MS);
    }
}

static void crash_at_every_boundary(int kind)
{
    char script[sizeof referee_script + 1024];
    const int size = snprintf(script, sizeof script, "%s%s", churn_script, referee_script);
    rules_library scripts = {0};
    assert_non_null(rules_library_add(&scripts, "referee", script, (size_t)size, &the.error));
    the.settings.scripts = &scripts;
    size_t restarts = 0;
    for (uint64_t round = 0; round < rounds(1); round++) {
        Orrery__V1__Scene *scene = churn_scene(kind);
        scene->rules = (char *)"referee";
        scene->players->has_grace = true;
        scene->players->grace = 0.5;
        twins self = {.seed = CHURN_KINDS * round + (uint64_t)kind};
        self.steady = taped_open(scene, (room_settings){.serial = round});
        self.crashing = taped_open(
            scene, (room_settings){.serial = round, .is_persistent = true, .is_recorded = true});
        self.crashing->user = &self;
        self.crashing->on_stored = check_recovery;
        play(&self);
        assert_true(self.boundaries > MOVES / 2);
        restarts += self.restarts;

        // One tape runs through all the crashes, and so shows that none has left a seam.
        wire_error why_not;
        const verification verified = verify_in_memory(self.crashing->tape, &why_not);
        if (verified.verdict != VERDICT_SAME)
            fail_msg("%s%s", verified.cause.message, why_not.message);
        assert_int_equal(self.crashing->tape_count, 1);
        taped_close(self.crashing);
        taped_close(self.steady);
        wire_arena_release(&the.arena);
    }
    assert_true(restarts >= 3);
    rules_library_release(&scripts);
}

static void a_rigid_room_survives_a_crash_after_any_piece(void **state)
{
    (void)state;
    crash_at_every_boundary(CHURN_RIGID);
}

static void a_particle_room_survives_a_crash_after_any_piece(void **state)
{
    (void)state;
    crash_at_every_boundary(CHURN_PARTICLES);
}

static void a_planar_room_survives_a_crash_after_any_piece(void **state)
{
    (void)state;
    crash_at_every_boundary(CHURN_PLANAR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_rigid_room_survives_a_crash_after_any_piece),
        WORLD_TEST(a_particle_room_survives_a_crash_after_any_piece),
        WORLD_TEST(a_planar_room_survives_a_crash_after_any_piece),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
