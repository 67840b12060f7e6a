// Wraps a folder's store, and waits for each of its commits.
#include "prompt_store.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#include "store/folder.h"
#include "support/test.h"

typedef struct waiter {
    void (*done)(void *user, const wire_error *failure);
    void *user;
    uv_sem_t finished;
} waiter;

static void wake(void *user, const wire_error *failure)
{
    waiter *self = user;
    if (self->done)
        self->done(self->user, failure);
    uv_sem_post(&self->finished);
}

static bool submit(store *base, store_batch *batch, wire_error *error)
{
    waiter waiting = {.done = batch->done, .user = batch->user};
    assert_int_equal(uv_sem_init(&waiting.finished, 0), 0);
    batch->is_awaited = true;
    batch->done = wake;
    batch->user = &waiting;
    const bool is_taken = store_submit(((prompt_store *)base)->folder, batch, error);
    if (is_taken)
        uv_sem_wait(&waiting.finished);
    uv_sem_destroy(&waiting.finished);
    return is_taken;
}

static bool check(store *base, wire_error *cause)
{
    return store_check(((prompt_store *)base)->folder, cause);
}

static store_reader *open_reader(store *base, wire_error *error)
{
    prompt_store *self = (prompt_store *)base;
    self->readings++;
    return store_open_reader(self->folder, error);
}

void prompt_store_restart(prompt_store *self)
{
    store_close(self->folder);
    self->store = (store){submit, check, open_reader, NULL};
    wire_error error;
    self->folder = folder_open(&(folder_settings){.path = self->path}, &error);
    if (!self->folder)
        fail_msg("%s", error.message);
}

void prompt_store_open(prompt_store *self)
{
    *self = (prompt_store){0};
    const char *parent = getenv("TMPDIR");
    snprintf(self->path, sizeof self->path, "%s/orrery-test-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(self->path));
    prompt_store_restart(self);
    char file[sizeof self->path + 16];
    snprintf(file, sizeof file, "%s/orrery.db", self->path);
    assert_true(database_open(&self->db, file, file, DATABASE_WRITE));
}

void prompt_store_close(prompt_store *self)
{
    database_close(&self->db);
    store_close(self->folder);
    DIR *folder = opendir(self->path);
    assert_non_null(folder);
    for (const struct dirent *each = readdir(folder); each; each = readdir(folder))
        unlinkat(dirfd(folder), each->d_name, 0);
    closedir(folder);
    assert_int_equal(rmdir(self->path), 0);
}
