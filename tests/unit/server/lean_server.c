// Exposes the server only while its own code runs.
#include "lean_server.h"

#include <stdlib.h>
#include <string.h>

#include "rules/library.h"

/// Longer than a room waits to try its storage again.
#define GRACE_NS (2500 * NS_PER_MS)
/// Above the compact encoding's grid.
#define POSITION_TOLERANCE_M 0.01

static const char script[] =
    "function on_start() public.hits = 0; private.seen = {} end\n"
    "function on_join(user) private.seen[user] = math.random(6) end\n"
    "function on_contact(a, b) public.hits = public.hits + 1; room.set_alarm('bell', 0.1) end\n"
    "function on_alarm() room.impulse{body = 'ball', linear = {room.body('ball').mass, 0, 0}} end\n"
    "function on_command(user, command) return true end\n"
    "function on_message(user, type, data) room.broadcast(type, data) end\n";

lean_server lean;

static rules_library scripts;
static talker *bystander;

static void receive(talker *client, wire_bytes bytes)
{
    const bool was_exposed = scarcity_expose(false);
    talker_receive(client, bytes);
    scarcity_expose(was_exposed);
}

static void count_news(talker *client, const Orrery__V1__ServerMessage *message)
{
    (void)client;
    lean.game_messages += message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_GAME_MESSAGE;
    if (message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_SNAPSHOT)
        lean.events += message->snapshot->n_events;
}

void lean_start(store *used)
{
    scarcity_spare_scratch();
    void *state = NULL;
    assert_int_equal(rig_set_up(&state), 0);
    lean = (lean_server){.rig = state};
    wire_error error;
    assert_non_null(rules_library_add(&scripts, "game.lua", script, strlen(script), &error));
    lean.rig->limits.world.scripts = &scripts;
    if (used)
        hub_use_store(rig_hub(lean.rig), used, false);
    rig_open_room(lean.rig, "other", "'tick_rate': 4, " DRIFTING_BALL);
    bystander = rig_member(lean.rig, "other", "spectator", 0);
    rig_run_for(lean.rig, NS_PER_S / 2);
}

void lean_run_for(uint64_t duration_ns)
{
    scarcity_expose(lean.is_exposed);
    rig_run_for(lean.rig, duration_ns);
    scarcity_expose(false);
}

static bool is_dismissed(talker *client)
{
    return link_of(client)->output_ended;
}

talker *lean_client(const char *user)
{
    scarcity_expose(lean.is_exposed);
    talker *client = rig_connect(lean.rig);
    scarcity_expose(false);
    link_of(client)->output_ended |= !link_of(client)->connection;
    link_of(client)->divert = receive;
    client->on_message = count_news;
    lean_tell(client, "'hello': {'version': 1, 'user': '%s'}", user);
    return client;
}

uint64_t lean_tell(talker *client, const char *format, ...)
{
    if (is_dismissed(client))
        return 0;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const wire_bytes frame = talker_frame(client, talker_compose(client, "%s", text));
    // The link allocates to keep what the server is not ready for.
    scarcity_expose(lean.is_exposed && link_of(client)->reading && !link_of(client)->unread_size);
    client->send(client, frame);
    lean_run_for(0);
    free((void *)frame.data);
    return client->sequence;
}

const reply *lean_reply(const talker *client, uint64_t sequence)
{
    return sequence < client->reply_capacity ? client->reply_to[sequence] : NULL;
}

static bool is_content(talker *client)
{
    if (is_dismissed(client))
        return false;
    assert_int_equal(client->reply_count, client->sequence);
    bool content = !client->room_closed;
    if (client->room_closed)
        assert_true(strlen(client->room_closed->reason->message) > 0);
    for (size_t i = 0; i < client->reply_count; i++) {
        const reply *answer = client->replies[i];
        if (!is_success(answer) && !scarcity_has_struck())
            fail_msg("%s", answer->error->message);
        content &= is_success(answer);
    }
    return content;
}

bool lean_check(void)
{
    lean.is_exposed = false;
    const uint64_t tick = rig_room_info(bystander, "other")->tick;
    lean_run_for(GRACE_NS);
    assert_true(rig_room_info(bystander, "other")->tick > tick);
    assert_true(is_content(bystander));
    bool all_are_content = true;
    for (size_t i = 0; i < lean.rig->link_count; i++)
        all_are_content &= is_content(&lean.rig->links[i].talker);
    return all_are_content;
}

void lean_stop(void)
{
    link_of(bystander)->divert = receive;
    scarcity_expose(lean.is_exposed);
    hub_stop(lean.rig->hub);
    lean_run_for(NS_PER_S / 2);
    void *state = lean.rig;
    rig_tear_down(&state);
    rules_library_release(&scripts);
}

talker *lean_inspect(const char *room)
{
    talker *admin = rig_client(lean.rig);
    link_of(admin)->divert = receive;
    if (!is_success(try_to(admin, "'join': {'room': '%s', 'role': 'admin'}", room)))
        return NULL;
    talker_await_snapshot(admin, 0);
    return admin;
}

void lean_expect_same_view(talker *member, const talker *inspector)
{
    if (is_dismissed(member) || member->room_closed || !is_success(lean_reply(member, 1)))
        return;
    assert_int_equal(member->view.body_count, inspector->view.body_count);
    for (uint32_t id = 0; id < inspector->view.capacity; id++)
        for (int axis = 0; axis < 3 && view_has(&inspector->view, id); axis++)
            assert_near(view_get(&member->view, id)->position[axis],
                        view_get(&inspector->view, id)->position[axis], POSITION_TOLERANCE_M);
}
