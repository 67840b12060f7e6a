// Chooses what a client asks for next.
#include "simulation/client.h"
#include "simulation/fate.h"
#include "simulation/trace.h"

#define ROOM_NAMES "a", "a", "b", "c"
/// More requests than a seat remembers replies, or a connection may have in flight.
#define LARGE_FLOOD 2500
#define SMALL_FLOOD 60

// Entering

static void create_room(client *self, const char *name)
{
    draft json = {0};
    put(&json, "'create_room': {'room': '%s', 'paused': %s, 'scene': ", name,
        one_in(8) ? "true" : "false");
    put_scene(&json, ledger_count() + 1);
    put(&json, "}");
    client_ask(self, json.text);
}

static void create_from_recording(client *self, const char *name)
{
    const bool forks = one_in(2);
    draft json = {0};
    put(&json, "'create_room': {'room': '%s', '%s': {'recording': '%s'", name,
        forks ? "fork" : "replay", self->recording.text);
    if (one_in(2))
        put(&json, ", 'tick': %u", below(20));
    put(&json, forks && one_in(2) ? ", 'persistent': true}}" : "}}");
    client_ask(self, json.text);
}

static void put_stream(draft *json)
{
    const int rate = ONE_OF(int, 0, 4, 10, 25, 30, 30, 30, 60);
    put(json, ", 'snapshot_rate': %d", rate);
    put(json, ", 'encoding': '%s'", one_in(2) ? "plain" : "compact");
    put(json, ", 'velocities': %s", one_in(3) ? "false" : "true");
    if (rate > 0 && one_in(2))
        put(json, ", 'events': true");
    if (rate > 0 && one_in(4)) {
        put(json, ", 'interest': ");
        put_interest(json);
    }
}

void client_enter_a_room(client *self)
{
    const char *name = self->wanted_room ? self->wanted_room : ONE_OF(const char *, ROOM_NAMES);
    if (*self->recording.text && one_in(2))
        create_from_recording(self, name = ONE_OF(const char *, "again", "once more"));
    else if (self->wanted_room || one_in(8))
        create_room(self, name);
    self->wanted_room = NULL;
    const char *role = ONE_OF(const char *, "spectator", "player", "player", "admin", "admin");
    draft json = {0};
    put(&json, "'join': {'role': '%s'", role);
    const bool has_template = one_in(6);
    if (has_template)
        put(&json, ", 'template': '" TEMPLATE_NAME "'");
    if (!has_template || one_in(4))
        put(&json, ", 'room': '%s'", name);
    put_stream(&json);
    put(&json, "}");
    self->join = client_ask(self, json.text);
    self->known.is_admin = self->join->message->join->role == ROLE(ADMIN);
    self->known.system = SYSTEM(RIGID);
    self->known.last_id = 3;
}

// In a room

static sent_request *command_at(client *self, uint64_t tick)
{
    draft json = {0};
    put(&json, "'command': {");
    if (tick)
        put(&json, "'tick': %" PRIu64 ", ", tick);
    put_action(&json, &self->known);
    put(&json, "}");
    return client_ask(self, json.text);
}

sent_request *client_command(client *self)
{
    return command_at(self, 0);
}

static void flood(client *self)
{
    tally(SAW_FLOOD);
    for (uint32_t left = one_in(30) ? LARGE_FLOOD : SMALL_FLOOD; left > 0; left--)
        client_command(self);
}

static void command_ahead(client *self)
{
    const history *story = self->join->room;
    command_at(self, (story ? history_now(story)->tick : 0) + below(15));
}

static void talk(client *self)
{
    draft json = {0};
    put(&json, "'game_message': {'type': '%s', 'json': '%" PRIu64 "'}",
        strikes(FAULT_FAILING_RULES, 12) ? "fail" : "word", ledger_count() + 1);
    client_ask(self, json.text);
}

static void look_elsewhere(client *self)
{
    draft json = {0};
    put(&json, "'set_interest': ");
    put_interest(&json);
    client_ask(self, json.text);
}

static void close_a_room(client *self)
{
    draft json = {0};
    put(&json, "'close_room': {'room': '%s'}", ONE_OF(const char *, ROOM_NAMES, self->room));
    client_ask(self, json.text);
}

static void leave(client *self)
{
    self->join->has_left = true;
    client_ask(self, "'leave': {}");
}

static void ask_a_question(client *self)
{
    client_ask(self, ONE_OF(const char *, "'ping': {}", "'list_rooms': {}", "'get_game_state': {}",
                            "'list_materials': {}", "'list_recordings': {}",
                            "'cast_ray': {'origin': [0, 5, 0], 'direction': [0, -1, 0]}"));
}

static void direct_the_room(client *self)
{
    client_ask(self, ONE_OF(const char *, "'pause': {}", "'resume': {}", "'resume': {}",
                            "'resume': {}", "'step': {}", "'step': {}", "'set_recording': {}",
                            "'set_recording': {'on': false}"));
}

static void direct_the_replay(client *self)
{
    draft json = {0};
    if (one_in(3))
        put(&json, "'set_speed': {'speed': %g}", ONE_OF(double, 0.25, 1, 8));
    else
        put(&json, "'seek': {'tick': %u}", below(60));
    client_ask(self, json.text);
}

static void delete_recording(client *self)
{
    draft json = {0};
    put(&json, "'delete_recording': {'recording': '%s'}", self->recording.text);
    client_ask(self, json.text);
}

void client_do_something(client *self)
{
    const uint32_t choice = below(100);
    const bool only_watches = self->join->message->join->role == ROLE(SPECTATOR);
    if (strikes(FAULT_CLOSINGS, 200))
        close_a_room(self);
    else if (strikes(FAULT_CLOSINGS, 400))
        delete_recording(self);
    else if (self->join->room && self->join->room->replayed && one_in(4))
        direct_the_replay(self);
    else if (!only_watches && strikes(FAULT_FLOODS, 400))
        flood(self);
    else if (choice < 3)
        leave(self);
    else if (choice < 6)
        look_elsewhere(self);
    else if (choice < 14)
        ask_a_question(self);
    else if (only_watches && !one_in(10))
        return;
    else if (choice < 28 && self->known.is_admin)
        direct_the_room(self);
    else if (choice >= 28 && choice < 38)
        talk(self);
    else if (choice >= 38 && choice < 54)
        command_ahead(self);
    else
        client_command(self);
}
