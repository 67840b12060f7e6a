// A scratch folder for a server's storage and scenes, and what tests of storage do to a server.
#ifndef ORRERY_TESTS_E2E_DATA_FOLDER_H
#define ORRERY_TESTS_E2E_DATA_FOLDER_H

#include "socket_client.h"

/// A test that runs inside a new folder of its own, so that its paths can be short.
#define folder_test(name) cmocka_unit_test_setup_teardown(name, folder_enter, folder_remove)

int folder_enter(void **state);
int folder_remove(void **state);

/// Writes `text` with " for each '.
void folder_write(const char *path, const char *text);

void folder_copy(const char *from, const char *to);

/// SIGKILL.
void server_crash(server_process *server);

/// A client that has said hello as `user`.
talker *client_named(const server_process *server, const char *user);

/// Returns the whole answer, with its status line, which lasts until the next call.
const char *http_ask(const server_process *server, const char *method_and_path, const char *body);

/// The same, as a page of that origin asks it.
const char *http_ask_from(const server_process *server, const char *origin,
                          const char *method_and_path, const char *body);

void expect_words(const char *text, const char *words);

#endif
