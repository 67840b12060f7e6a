// Packs journal entries as they come, so that making a piece of them copies nothing.
#include "room/journal.h"

#include <string.h>

#define EVENT(name) ORRERY__STORAGE__V1__JOURNAL_ENTRY__EVENT_##name

/// A second of digests at 60 Hz, or a few commands.
#define FIRST_CAPACITY 256
/// Nearly every command is smaller, and is packed without an allocation.
#define SMALL_COMMAND_BYTES 512

/// Returns where `size` more bytes go, or null.
static uint8_t *extend(message_run *self, size_t size)
{
    if (!self->data || size > self->capacity - self->size) {
        const size_t capacity = self->size + size + self->capacity / 2 + FIRST_CAPACITY;
        uint8_t *data = realloc(self->data, capacity);
        if (!data) {
            self->is_broken = true;
            return NULL;
        }
        self->data = data;
        self->capacity = capacity;
    }
    self->size += size;
    return self->data + self->size - size;
}

void message_run_add(message_run *self, const ProtobufCMessage *message)
{
    uint8_t *place = extend(self, protobuf_c_message_get_packed_size(message));
    if (place)
        protobuf_c_message_pack(message, place);
}

bool message_run_take(message_run *self, piece_part *part)
{
    const bool is_whole = !self->is_broken;
    *part = is_whole ? (piece_part){self->data, self->size} : (piece_part){0};
    if (!is_whole)
        free(self->data);
    *self = (message_run){0};
    return is_whole;
}

// Entries

static void pack_entry(journal *self, uint64_t tick, STORED(JournalEntry) * entry)
{
    entry->has_tick = true;
    entry->tick = tick;
    STORED(Journal) one = ORRERY__STORAGE__V1__JOURNAL__INIT;
    one.entries = &entry;
    one.n_entries = 1;
    message_run_add(&self->entries, &one.base);
}

static void close_steps(journal *self)
{
    if (self->steps.count == 0)
        return;
    STORED(JournalEntry) entry = ORRERY__STORAGE__V1__JOURNAL_ENTRY__INIT;
    entry.event_case = EVENT(STEPS);
    entry.steps = self->steps.count;
    pack_entry(self, self->steps.tick, &entry);
    self->steps.count = 0;
}

static void add_entry(journal *self, uint64_t tick, STORED(JournalEntry) * entry)
{
    close_steps(self);
    pack_entry(self, tick, entry);
}

void journal_add_command(journal *self, uint64_t tick, const Orrery__V1__Command *command,
                         bool is_reaction)
{
    uint8_t on_stack[SMALL_COMMAND_BYTES];
    const size_t size = protobuf_c_message_get_packed_size(&command->base);
    uint8_t *packed = size <= sizeof on_stack ? on_stack : malloc(size);
    if (!packed) {
        self->entries.is_broken = true;
        return;
    }
    STORED(JournalEntry) entry = ORRERY__STORAGE__V1__JOURNAL_ENTRY__INIT;
    entry.event_case = is_reaction ? EVENT(REACTION) : EVENT(COMMAND);
    *(is_reaction ? &entry.reaction : &entry.command) =
        (ProtobufCBinaryData){protobuf_c_message_pack(&command->base, packed), packed};
    add_entry(self, tick, &entry);
    if (packed != on_stack)
        free(packed);
}

void journal_add_step(journal *self, uint64_t tick, uint32_t digest)
{
    if (tick != self->steps.tick + self->steps.count)
        close_steps(self);
    if (self->steps.count++ == 0)
        self->steps.tick = tick;
    uint8_t *place = extend(&self->digests, sizeof digest);
    if (place)
        memcpy(place, &digest, sizeof digest);
}

void journal_add_pause(journal *self, uint64_t tick, bool paused)
{
    STORED(JournalEntry) entry = ORRERY__STORAGE__V1__JOURNAL_ENTRY__INIT;
    entry.event_case = EVENT(PAUSED);
    entry.paused = paused;
    add_entry(self, tick, &entry);
}

void journal_add_hash(journal *self, uint64_t tick, uint64_t hash)
{
    STORED(JournalEntry) entry = ORRERY__STORAGE__V1__JOURNAL_ENTRY__INIT;
    entry.event_case = EVENT(HASH);
    entry.hash = hash;
    add_entry(self, tick, &entry);
}

// Marks and pieces

journal_mark journal_get_mark(const journal *self)
{
    return (journal_mark){self->entries.size, self->seats.size, self->digests.size, self->steps};
}

void journal_go_back(journal *self, const journal_mark *mark)
{
    self->entries.size = mark->entries;
    self->seats.size = mark->seats;
    self->digests.size = mark->digests;
    self->steps = mark->steps;
}

piece *journal_take(journal *self, uint64_t number, uint64_t first_tick, uint64_t last_tick)
{
    close_steps(self);
    STORED(Journal) rest = ORRERY__STORAGE__V1__JOURNAL__INIT;
    rest.has_number = rest.has_last_tick = true;
    rest.number = number;
    rest.last_tick = last_tick;
    rest.digests = (void *)self->digests.data;
    rest.n_digests = self->digests.size / sizeof *rest.digests;
    message_run_add(&self->entries, &rest.base);

    piece *made =
        journal_is_broken(self) ? NULL : piece_create(PIECE_JOURNAL, first_tick, last_tick);
    if (made) {
        message_run_take(&self->entries, &made->body);
        message_run_take(&self->seats, &made->seats);
    }
    journal_release(self);
    return made;
}

void journal_release(journal *self)
{
    free(self->entries.data);
    free(self->seats.data);
    free(self->digests.data);
    *self = (journal){0};
}
