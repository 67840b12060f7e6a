// Makes and removes scratch folders, and talks to a server that stores in one.
#include "data_folder.h"

#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/test.h"

#define MOST_OPEN_FOLDERS 8

static char folder[4096];

int folder_enter(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/orrery-test-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int folder_remove(void **state)
{
    (void)state;
    return chdir("/") || nftw(folder, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void folder_write(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (; *text; text++)
        fputc(*text == '\'' ? '"' : *text, file);
    assert_int_equal(fclose(file), 0);
}

void folder_copy(const char *from, const char *to)
{
    static char bytes[1 << 18];
    FILE *in = fopen(from, "rb"), *out = fopen(to, "wb");
    assert_true(in && out);
    const size_t size = fread(bytes, 1, sizeof bytes, in);
    assert_true(feof(in));
    assert_int_equal(fwrite(bytes, 1, size, out), size);
    assert_int_equal(fclose(in) | fclose(out), 0);
}

void server_crash(server_process *server)
{
    assert_int_equal(kill(server->pid, SIGKILL), 0);
    assert_int_equal(server_process_wait(server), 128 + SIGKILL);
}

talker *client_named(const server_process *server, const char *user)
{
    talker *client = client_connect(server);
    tell(client, "'hello': {'version': 1, 'user': '%s'}", user);
    return client;
}

const char *http_ask(const server_process *server, const char *method_and_path, const char *body)
{
    return http_ask_from(server, "http://localhost", method_and_path, body);
}

const char *http_ask_from(const server_process *server, const char *origin,
                          const char *method_and_path, const char *body)
{
    static char text[1 << 16];
    static server_process http;
    http = *server;
    http.port = server->http_port;
    talker *client = client_connect(&http);
    const int length = snprintf(text, sizeof text,
                                "%s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
                                "Origin: %s\r\nContent-Length: %zu\r\n\r\n%s",
                                method_and_path, origin, strlen(body), body);
    client->send(client, (wire_bytes){(const uint8_t *)text, (size_t)length});
    size_t size = 0;
    for (size_t more = 1; more > 0 && size + 1 < sizeof text; size += more)
        more = client_read(client, text + size, sizeof text - 1 - size);
    assert_true(size > 0);
    text[size] = '\0';
    client_close(client);
    return text;
}

void expect_words(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("expected \"%s\" in:\n%s", words, text);
}
