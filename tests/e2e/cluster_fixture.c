// The helpers of cluster_fixture.h.
#include "cluster_fixture.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ARGUMENTS 48
#define MAX_CLIENTS 4096
#define POLL_US 20000

redis_process redis;
server_process nodes[NODE_COUNT];
server_process *const a = &nodes[0], *const b = &nodes[1], *const c = &nodes[2];

static const char *const names[NODE_COUNT] = {"a", "b", "c"};
static bool is_running[NODE_COUNT];
static talker *clients[MAX_CLIENTS];
static size_t client_count;

void pause_briefly(void)
{
    usleep(POLL_US);
}

// Nodes

static bool has_flag(const char *const *arguments, const char *flag)
{
    while (arguments && *arguments && strcmp(*arguments, flag) != 0)
        arguments++;
    return arguments && *arguments;
}

void node_launch(server_process *node, const char *const *arguments)
{
    const char *const defaults[][2] = {
        {"--redis", redis.url},   {"--node", names[node - nodes]},    {"--threads", "2"},
        {"--lease-ms", "120000"}, {"--silence-timeout-ms", "600000"}, {"--room", "idle=idle.json"}};
    const char *all[MAX_ARGUMENTS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++) {
        if (!has_flag(arguments, defaults[i][0])) {
            all[count++] = defaults[i][0];
            all[count++] = defaults[i][1];
        }
    }
    for (; arguments && *arguments; arguments++)
        all[count++] = *arguments;
    server_process_start(node, all);
    is_running[node - nodes] = true;
}

void node_start(server_process *node, const char *const *arguments)
{
    node_launch(node, arguments);
    while (!strstr(http_ask(node, "GET /readyz", ""), " 200 "))
        pause_briefly();
}

void node_stop(server_process *node)
{
    is_running[node - nodes] = false;
    server_process_stop(node);
}

void node_await_exit(server_process *node)
{
    is_running[node - nodes] = false;
    assert_int_equal(server_process_wait(node), 0);
}

void node_pause(const server_process *node)
{
    assert_int_equal(kill(node->pid, SIGSTOP), 0);
    assert_int_equal(waitpid(node->pid, NULL, WUNTRACED), node->pid);
}

void node_crash(server_process *node)
{
    is_running[node - nodes] = false;
    server_crash(node);
    node_expire(node);
}

void node_expire(const server_process *node)
{
    static const char script[] =
        "#!lua flags=allow-oom\n"
        "for _, id in ipairs(redis.call('ZRANGE', 'orrery:leases', 0, -1)) do "
        "if redis.call('HGET', 'orrery:node:' .. id, 'name') == ARGV[1] then "
        "redis.call('ZADD', 'orrery:leases', 0, id) end end";
    assert_string_equal(redis_process_ask(&redis, "EVAL %s 0 %s", script, names[node - nodes]), "");
    nodes_hurry();
}

void nodes_hurry(void)
{
    static const char script[] =
        "for _, id in ipairs(redis.call('ZRANGEBYSCORE', 'orrery:leases', 1, 'inf')) do "
        "redis.call('PUBLISH', 'orrery:nudge:' .. id, 'renew') end";
    assert_string_equal(redis_process_ask(&redis, "EVAL %s 0", script), "");
}

server_process *node_named(const char *name)
{
    for (size_t i = 0; i < NODE_COUNT; i++)
        if (name && strcmp(names[i], name) == 0)
            return &nodes[i];
    fail_msg("no node is named %s", name ? name : "(null)");
    return NULL;
}

/// Null if it is not running.
static const server_process *node_at(const char *address)
{
    for (size_t i = 0; i < NODE_COUNT; i++)
        if (is_running[i] && strcmp(nodes[i].address, address) == 0)
            return &nodes[i];
    return NULL;
}

double node_metric(const server_process *node, const char *series)
{
    char start[128];
    snprintf(start, sizeof start, "\n%s ", series);
    const char *page = http_ask(node, "GET /metrics", "");
    const char *line = strstr(page, start);
    expect_words(page, start);
    return line ? strtod(line + strlen(start), NULL) : 0;
}

int cluster_set_up(void **state)
{
    static const char *const logged[] = {"--appendonly", "yes", "--appendfsync", "no", NULL};
    if (folder_enter(state) != 0)
        return -1;
    folder_write("idle.json", "{}");
    redis_process_start(&redis, logged);
    redis_process_settle(&redis);
    return 0;
}

int cluster_tear_down(void **state)
{
    while (client_count > 0)
        client_close(clients[--client_count]);
    for (size_t i = 0; i < NODE_COUNT; i++) {
        if (!is_running[i])
            continue;
        kill(nodes[i].pid, SIGCONT);
        node_stop(&nodes[i]);
        if (getenv("ORRERY_TEST_SHOW_LOGS"))
            printf("node %s:\n%s", names[i], nodes[i].log);
    }
    redis_process_stop(&redis);
    return folder_remove(state);
}

// Clients

static talker *keep(talker *client)
{
    assert_true(client_count < MAX_CLIENTS);
    return clients[client_count++] = client;
}

talker *visit(const server_process *node, const char *user)
{
    return keep(client_named(node, user));
}

talker *visit_with_token(const server_process *node, const char *token)
{
    talker *client = keep(client_connect(node));
    tell(client, "'hello': {'version': 1, 'token': '%s'}", token);
    return client;
}

static const Orrery__V1__RoomInfo *find_listed(const Orrery__V1__RoomList *list, const char *name)
{
    for (size_t i = 0; i < list->n_rooms; i++)
        if (strcmp(list->rooms[i]->name, name) == 0)
            return list->rooms[i];
    return NULL;
}

const Orrery__V1__RoomInfo *listed_room(talker *client, const char *name)
{
    return find_listed(ask(client, "'list_rooms': {}")->room_list, name);
}

void await_room_on(talker *client, const char *name, const server_process *node)
{
    for (;; pause_briefly()) {
        nodes_hurry();
        const reply *answer = try_to(client, "'list_rooms': {}");
        if (answer->result_case == ORRERY__V1__REPLY__RESULT_ERROR) {
            expect_refusal(answer, WIRE_CODE(UNAVAILABLE), "Redis");
            continue;
        }
        const Orrery__V1__RoomInfo *found = find_listed(answer->room_list, name);
        if (found && found->node && node_named(found->node) == node)
            return;
    }
}

/// What it has heard lasts until the test ends.
static void hang_up(talker *client)
{
    if (socket_of(client)->descriptor >= 0)
        close(socket_of(client)->descriptor);
    socket_of(client)->descriptor = -1;
}

const reply *member_try_join(member *self, const char *format, ...)
{
    char fields[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fields, sizeof fields, format, arguments);
    va_end(arguments);
    for (const server_process *first = self->node;;) {
        const uint64_t sequence = self->talker ? self->talker->sequence : 0;
        if (self->talker)
            hang_up(self->talker);
        self->talker = visit(self->node, self->user);
        self->talker->sequence = sequence;
        const reply *answer =
            try_to(self->talker, "'join': {'role': '%s', %s}", self->role, fields);
        const bool is_refused = answer->result_case == ORRERY__V1__REPLY__RESULT_ERROR;
        if (!is_refused)
            self->joined = answer->joined;
        if (!is_refused || (answer->error->code != WIRE_CODE(MOVED) &&
                            answer->error->code != WIRE_CODE(UNAVAILABLE)))
            return answer;
        self->node = answer->error->redirect ? node_at(answer->error->redirect->address) : NULL;
        if (!self->node) {
            self->node = first;
            pause_briefly();
        }
    }
}

member player_in(const server_process *node, const char *user, const char *room)
{
    member made = {.user = user, .role = "player", .node = node};
    expect_success(member_try_join(&made, "'room': '%s'", room));
    talker_await_snapshot(made.talker, 0);
    return made;
}

void member_rejoin(member *self, const server_process *node)
{
    self->node = node;
    const Orrery__V1__Joined *before = self->joined;
    expect_success(
        member_try_join(self, "'room': '%s', 'seat': '%s'", before->room->name, before->seat));
    talker_await_snapshot(self->talker, 0);
}

void member_follow(member *self)
{
    talker_expect_goodbye(self->talker, WIRE_CODE(MOVED), self->joined->room->name);
    member_rejoin(self, node_at(self->talker->goodbye->redirect->address));
}

const reply *member_resend(member *self, uint64_t sequence, const char *request)
{
    // A connection's sequences must rise, so the seat is taken back under a lower one.
    assert_true(sequence > 1);
    const uint64_t latest = self->talker->sequence;
    self->talker->sequence = 0;
    member_rejoin(self, self->node);
    self->talker->sequence = sequence - 1;
    const reply *answer = try_to(self->talker, "%s", request);
    self->talker->sequence = latest;
    return answer;
}
