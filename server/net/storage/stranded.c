// Keeps the names of the stored rooms that are not running, and closes them when asked.
#include "net/storage/stranded.h"

#include <stdio.h>
#include <string.h>

#include "net/hub/hub_state.h"

bool stranded_has(const hub *self, const char *name)
{
    return directory_find_entry(&self->storage.stranded, name) != NULL;
}

bool stranded_refuse(const hub *self, const char *name, Orrery__V1__ErrorCode code,
                     wire_error *error)
{
    const char *kept = directory_find_entry(&self->storage.stranded, name)->name;
    return wire_fail(error, code,
                     "room %s is in storage but cannot run, and to close it deletes it: %s",
                     wire_quote(name).text, kept + strlen(kept) + 1);
}

bool stranded_add(hub *self, const char *name, const char *cause)
{
    // One block has the name and then the cause.
    const size_t name_size = strlen(name) + 1, cause_size = strlen(cause) + 1;
    char *kept = malloc(name_size + cause_size);
    if (!kept)
        return false;
    memcpy(kept, name, name_size);
    memcpy(kept + name_size, cause, cause_size);
    stranded_remove(self, name);
    cluster_report_stranded(self, name);
    if (directory_add(&self->storage.stranded, (directory_entry){.name = kept}))
        return true;
    free(kept);
    return false;
}

void stranded_remove(hub *self, const char *name)
{
    const directory_entry *found = directory_find_entry(&self->storage.stranded, name);
    if (!found)
        return;
    char *kept = found->name;
    directory_remove(&self->storage.stranded, kept);
    free(kept);
}

typedef struct closing {
    hub *hub;
    char name[MAX_ROOM_NAME_BYTES + 1];
    uint64_t epoch;
    commit_done *done;
    void *user;
} closing;

static void on_removed(void *user, const wire_error *failure)
{
    closing *self = user;
    if (!failure) {
        stranded_remove(self->hub, self->name);
        cluster_release(self->hub, self->name, self->epoch);
        log_line(self->hub->host.log, LOG_INFO, "room %s: closed", wire_quote(self->name).text);
    }
    self->done(self->user, failure);
    free(self);
}

bool stranded_close(hub *self, const char *name, commit_done *done, void *user, wire_error *error)
{
    closing *started = malloc(sizeof *started);
    if (!started)
        return fail_for_memory(error);
    *started =
        (closing){.hub = self, .epoch = cluster_epoch_of(self, name), .done = done, .user = user};
    snprintf(started->name, sizeof started->name, "%s", name);
    store_batch batch = {.is_awaited = true};
    store_batch_fence(&batch, name, started->epoch);
    store_batch_remove_room(&batch, name);
    if (storage_submit(self, &batch, on_removed, started, error))
        return true;
    free(started);
    return false;
}

void stranded_release(hub *self)
{
    directory *names = &self->storage.stranded;
    for (size_t i = 0; i < names->count; i++)
        free(names->entries[i].name);
    directory_release(names);
}
