// Recovers the stored rooms side by side, and gives them to the hub.
#include "restore.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "net/storage/reopening.h"
#include "net/storage/stranded.h"

typedef struct restoration {
    stored_room stored;
    bool succeeded;
    recovered_room recovered;
    wire_error error;
} restoration;

// Listing

static bool add(stored_rooms *self, const stored_room *added)
{
    if (self->count == self->capacity) {
        const size_t capacity = 2 * self->capacity + 16;
        restoration *items = realloc(self->items, capacity * sizeof *items);
        if (!items)
            return false;
        self->items = items;
        self->capacity = capacity;
    }
    self->items[self->count++] = (restoration){.stored = *added};
    return true;
}

static bool claim_each(stored_rooms *self, hub *owner, store_reader *reader, wire_error *error)
{
    for (stored_room each = {0};;) {
        const store_result result = store_next_room(reader, each.name, &each, error);
        if (result != STORE_FOUND)
            return result == STORE_NONE;
        if (!add(self, &each) || !stranded_add(owner, each.name, "it is being restored"))
            return fail_for_memory(error);
    }
}

bool stored_rooms_claim(stored_rooms *self, hub *owner, wire_error *error)
{
    if (!owner->storage.store)
        return true;
    store_reader *reader = store_open_reader(owner->storage.store, error);
    const bool claimed = reader && claim_each(self, owner, reader, error);
    store_reader_close(reader);
    return claimed;
}

// Recovering

typedef struct crew {
    stored_rooms *rooms;
    const hub *hub;
    orr_simd simd;
    atomic_size_t next;
} crew;

static void recover_rooms(void *user)
{
    crew *self = user;
    wire_error reader_error;
    tape_source source = {.reader = store_open_reader(self->hub->storage.store, &reader_error),
                          .settings = &self->hub->limits.world};
    orr_workspace_def def = orr_default_workspace();
    def.simd = self->simd;
    if (orr_workspace_create(&def, &source.workspace, NULL) != ORR_OK)
        source.workspace = NULL;
    for (size_t i = self->next++; i < self->rooms->count; i = self->next++) {
        restoration *each = &self->rooms->items[i];
        source.tape = each->stored.tape;
        if (source.reader)
            each->succeeded = room_recover(&source, &each->recovered, &each->error);
        else
            each->error = reader_error;
    }
    orr_workspace_destroy(source.workspace);
    store_reader_close(source.reader);
}

/// This thread works too, so all is done even if no other can be started.
static void recover_all(stored_rooms *self, const hub *owner, const options *wanted)
{
    crew shared = {.rooms = self, .hub = owner, .simd = wanted->simd};
    const size_t most = wanted->threads < self->count ? wanted->threads : self->count;
    uv_thread_t *threads = calloc(most, sizeof *threads);
    size_t started = 0;
    while (threads && started + 1 < most &&
           uv_thread_create(&threads[started], recover_rooms, &shared) == 0)
        started++;
    recover_rooms(&shared);
    for (size_t i = 0; i < started; i++)
        uv_thread_join(&threads[i]);
    free(threads);
}

// Opening

static bool open_one(hub *owner, restoration *each)
{
    const room_plan plan = reopening_plan(owner, &each->recovered, true);
    return reopening_open(owner, each->stored.name, &plan, &each->error);
}

void stored_rooms_open(stored_rooms *self, hub *owner, const options *wanted)
{
    if (self->count == 0)
        return;
    const uint64_t start_ns = hub_now_ns(owner);
    recover_all(self, owner, wanted);
    size_t opened = 0;
    for (size_t i = 0; i < self->count; i++) {
        restoration *each = &self->items[i];
        if (each->succeeded && open_one(owner, each))
            opened++;
        else
            reopening_give_up(owner, each->stored.name, &each->error);
    }
    log_line(owner->host.log, LOG_INFO, "restored %zu of %zu stored rooms in %" PRIu64 " ms",
             opened, self->count, (hub_now_ns(owner) - start_ns) / NS_PER_MS);
}

void stored_rooms_release(stored_rooms *self)
{
    for (size_t i = 0; i < self->count; i++)
        recovered_room_release(&self->items[i].recovered);
    free(self->items);
    *self = (stored_rooms){0};
}
