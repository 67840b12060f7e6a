// What orrery-server prints, and how it exits.
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "socket_client.h"
#include "support/test.h"

static server_process server;

static void expect_text(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("expected \"%s\" in: %s", words, text);
}

static void help_and_version_exit_0_and_wrong_usage_exits_2(void **state)
{
    (void)state;
    assert_int_equal(server_process_run(&server, ARGUMENTS("--help")), 0);
    expect_text(server.output, "--room NAME=SCENE");
    assert_int_equal(server_process_run(&server, ARGUMENTS("--version")), 0);
    expect_text(server.output, "orrery-server ");
    assert_int_equal(server_process_run(&server, ARGUMENTS("--port", "many")), 2);
    expect_text(server.log, "--port: must be");
    assert_string_equal(server.output, "");
}

static void with_no_room_flag_it_serves_the_built_in_rooms_on_loopback(void **state)
{
    (void)state;
    server_process_start(&server, NULL);
    expect_text(server.address, "127.0.0.1:");
    talker *client = client_join(&server, "yard", "spectator");
    assert_true(client->view.body_count > 1);
    assert_true(ask(client, "'list_rooms': {}")->room_list->n_rooms > 1);
    client_close(client);
    server_process_stop(&server);
}

static bool has_ipv6_loopback(void)
{
    const struct sockaddr_in6 any_port = {.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
    const int descriptor = socket(AF_INET6, SOCK_STREAM, 0);
    const bool bound = bind(descriptor, (const struct sockaddr *)&any_port, sizeof any_port) == 0;
    close(descriptor);
    return bound;
}

static void it_serves_on_ipv6_loopback(void **state)
{
    (void)state;
    if (!has_ipv6_loopback())
        skip();
    server_process_start(&server, ARGUMENTS("--bind", "::1"));
    expect_text(server.address, "[::1]:");
    client_close(client_greet(&server));
    server_process_stop(&server);
}

static void a_port_in_use_or_a_missing_scene_exits_1_with_the_cause(void **state)
{
    (void)state;
    static server_process second;
    server_process_start(&server, NULL);
    const char *port = strrchr(server.address, ':') + 1;
    assert_int_equal(server_process_run(&second, ARGUMENTS("--port", port)), 1);
    expect_text(second.log, "address already in use");
    server_process_stop(&server);

    const char *good = "good=" RINK_SCENE;
    assert_int_equal(server_process_run(
                         &server, ARGUMENTS("--port", "0", "--room", good, "--room", "a=no.json")),
                     1);
    expect_text(server.log, "no.json");
    assert_string_equal(server.output, "");
    assert_int_equal(server_process_run(&server, ARGUMENTS("simulate", "no.json", "--ticks", "1")),
                     1);
}

/// A heap that is large enough for the engine to share its steps out.
static void write_heap(char *path)
{
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs("{\"bodies\": [{\"motion\": \"static\", \"shapes\": [{\"plane\": {}}]}", file);
    for (int i = 0; i < 1600; i++)
        fprintf(file,
                ", {\"position\": [%d, %d.49, %d.%d], \"shapes\": [{\"box\": "
                "{\"half_extents\": [0.5, 0.5, 0.5]}}]}",
                i % 20, i / 400, i / 20 % 20, i / 400);
    fputs("]}", file);
    assert_int_equal(fclose(file), 0);
}

static void simulate_prints_the_same_on_any_number_of_threads(void **state)
{
    (void)state;
    static server_process alone;
    char path[] = "heap-XXXXXX";
    write_heap(path);
    const int statuses[] = {
        server_process_run(&alone, ARGUMENTS("simulate", path, "--ticks", "8", "--threads", "1")),
        server_process_run(&server, ARGUMENTS("simulate", path, "--ticks", "8", "--threads", "4"))};
    unlink(path);
    assert_true(statuses[0] == 0 && statuses[1] == 0);
    expect_text(alone.output, "{\"tick\":8,\"hash\":");
    assert_string_equal(server.output, alone.output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_exit_0_and_wrong_usage_exits_2),
        cmocka_unit_test(with_no_room_flag_it_serves_the_built_in_rooms_on_loopback),
        cmocka_unit_test(it_serves_on_ipv6_loopback),
        cmocka_unit_test(a_port_in_use_or_a_missing_scene_exits_1_with_the_cause),
        cmocka_unit_test(simulate_prints_the_same_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
