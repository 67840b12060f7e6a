// Lists a cluster's rooms: this node's as they are, and the others' as they were last reported.
#include <stdio.h>
#include <string.h>

#include "net/cluster/errands.h"
#include "net/cluster/remote_rooms.h"
#include "wire/decode.h"

#define MS_PER_S 1000

typedef struct listing {
    hub *hub;
    const identity *who;
    upstream_listed_fn *done;
    void *client;
    /// Of the one room that is wanted, or else of the last that has been seen.
    char name[MAX_ROOM_NAME_BYTES + 1];
    size_t seen_count, capacity;
    /// Its `rooms` are from `malloc`, and all else is in the arena.
    Orrery__V1__RoomList list;
    wire_arena arena;
} listing;

static void finish(listing *self, const wire_error *refusal)
{
    self->done(self->client, refusal, refusal ? NULL : &self->list);
    free(self->list.rooms);
    wire_arena_release(&self->arena);
    free(self);
}

static char *copy_text(listing *self, const char *text)
{
    char *copy = text ? wire_arena_allocate(&self->arena, strlen(text) + 1, 1) : NULL;
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static void *unpack(listing *self, const ProtobufCMessageDescriptor *descriptor, wire_bytes bytes)
{
    ProtobufCMessage *message = NULL;
    wire_error error;
    if (bytes.size > 0)
        wire_decode(descriptor, bytes, WIRE_LENIENT, &self->arena, &message, &error);
    return message;
}

/// A report is a second or more old, and the clock of a room that has a node has gone on since.
static Orrery__V1__RoomInfo *read_report(listing *self, wire_bytes bytes, bool has_node)
{
    const STORED(RoomReport) *report =
        unpack(self, &orrery__storage__v1__room_report__descriptor, bytes);
    Orrery__V1__RoomInfo *info = report ? unpack(self, &orrery__v1__room_info__descriptor,
                                                 (wire_bytes){report->info.data, report->info.len})
                                        : NULL;
    const uint64_t now_ms = self->hub->host.wall_time_ms(self->hub->host.user);
    if (info && has_node && info->state != ORRERY__V1__ROOM_STATE__ROOM_STATE_PAUSED &&
        now_ms > report->time_ms)
        info->tick += (now_ms - report->time_ms) * info->tick_rate / MS_PER_S;
    return info;
}

/// A copy even of a room that is here, since that may be gone by the last page.
static Orrery__V1__RoomInfo *describe(listing *self, const registry_room *entry)
{
    hosted_room *here = directory_find(&self->hub->rooms, entry->name);
    const piece_part fresh =
        here && here->epoch == entry->epoch ? cluster_pack_report(here) : (piece_part){0};
    const wire_bytes report = fresh.data ? (wire_bytes){fresh.data, fresh.size}
                                         : (wire_bytes){entry->status.data, entry->status.size};
    Orrery__V1__RoomInfo *info = read_report(self, report, entry->node != NULL);
    free(fresh.data);
    if (info) {
        info->name = copy_text(self, entry->name);
        info->template_ = copy_text(self, entry->template_name);
        info->node = copy_text(self, entry->node ? entry->node->name : NULL);
    }
    return info;
}

/// A room that cannot run has no status, and is left out.
static bool add(listing *self, const registry_room *entry, wire_error *error)
{
    Orrery__V1__RoomList *list = &self->list;
    if (list->n_rooms == self->capacity) {
        const size_t capacity = 2 * self->capacity + REGISTRY_PAGE_ROOMS;
        Orrery__V1__RoomInfo **rooms = realloc(list->rooms, capacity * sizeof *rooms);
        if (!rooms)
            return fail_for_memory(error);
        list->rooms = rooms;
        self->capacity = capacity;
    }
    Orrery__V1__RoomInfo *info = describe(self, entry);
    if (info)
        list->rooms[list->n_rooms++] = info;
    return !self->arena.exhausted || fail_for_memory(error);
}

static void on_found(void *user, const registry_room *entry, bool is_new, const wire_error *failure)
{
    (void)is_new;
    listing *self = user;
    wire_error error;
    const bool is_listed =
        !failure &&
        access_check_room(self->who, self->name, entry ? entry->template_name : NULL, &error) &&
        (!entry || add(self, entry, &error)) &&
        (self->list.n_rooms > 0 || wire_fail(&error, WIRE_CODE(NO_SUCH_ROOM), "no such room: %s",
                                             wire_quote(self->name).text));
    finish(self, is_listed || failure ? failure : &error);
}

static void on_page(void *user, const registry_room *entries, size_t count,
                    const wire_error *failure)
{
    listing *self = user;
    wire_error error;
    bool is_well = !failure;
    for (size_t i = 0; is_well && i < count; i++) {
        snprintf(self->name, sizeof self->name, "%s", entries[i].name);
        if (access_allows_room(self->who, entries[i].name, entries[i].template_name))
            is_well = add(self, &entries[i], &error);
    }
    self->seen_count += count;
    registry *shared = self->hub->cluster.registry;
    if (is_well && count == REGISTRY_PAGE_ROOMS) {
        if (!shared->list(shared, self->name, on_page, self, &error))
            finish(self, &error);
        return;
    }
    if (is_well)
        self->hub->cluster.listed_count = self->seen_count;
    is_well = is_well && (lobby_list_templates(self->hub, self->who, &self->arena, &self->list) ||
                          fail_for_memory(&error));
    finish(self, is_well || failure ? failure : &error);
}

bool remote_list_rooms(hub *owner, const identity *who, const char *name, upstream_listed_fn *done,
                       void *client, wire_error *error)
{
    if (name && !directory_check_name(name, error))
        return false;
    listing *started = malloc(sizeof *started);
    if (!started)
        return fail_for_memory(error);
    *started = (listing){.hub = owner,
                         .who = who,
                         .done = done,
                         .client = client,
                         .list = ORRERY__V1__ROOM_LIST__INIT,
                         .arena = {.limit_bytes = SIZE_MAX}};
    snprintf(started->name, sizeof started->name, "%s", name ? name : "");
    registry *shared = owner->cluster.registry;
    if (name ? shared->find(shared, name, on_found, started, error)
             : shared->list(shared, "", on_page, started, error))
        return true;
    free(started);
    return false;
}
