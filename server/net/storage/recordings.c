// Reads the store's recordings as chores, and shows each client only those that its token allows.
#include "net/storage/recordings.h"

#include <stdio.h>

/// A reply of about 30 KB at most, which no client's queue is too small for.
#define MOST_LISTED 128

typedef struct inquiry {
    chore chore;
    hub *hub;
    const identity *who;
    recordings_done *done;
    void *client;
    /// Of a list, for which either may be empty: `room` and `before`. Of a deletion: only its id.
    char room[MAX_ROOM_NAME_BYTES + 1];
    tape_id id;

    bool succeeded, has_more;
    wire_error error;
    size_t count;
    tape_info found[];
} inquiry;

static bool find_tape(store_reader *reader, const identity *who, const char *id,
                      bool may_be_set_aside, tape_info *found, wire_error *error)
{
    tape_id wanted;
    if (!tape_id_parse(id, &wanted, error))
        return false;
    const bool is_there = store_get_tape(reader, wanted, found, error);
    if (!is_there && error->code != WIRE_CODE(NO_SUCH_RECORDING))
        return false;
    return (is_there && (found->is_recording || (may_be_set_aside && !found->is_live)) &&
            access_allows_room(who, found->room, NULL)) ||
           wire_fail(error, WIRE_CODE(NO_SUCH_RECORDING), "no such recording: %s", wanted.text);
}

bool recordings_find(store_reader *reader, const identity *who, const char *id, tape_info *found,
                     wire_error *error)
{
    return find_tape(reader, who, id, false, found, error);
}

static void finish(void *user, const wire_error *refusal)
{
    inquiry *self = user;
    self->done(self->client, refusal, NULL);
    free(self);
}

// Listing

static bool collect(inquiry *self, store_reader *reader)
{
    tape_info each = {.id = self->id};
    while (!self->has_more) {
        const store_result result =
            store_next_recording(reader, *self->room ? self->room : NULL,
                                 *each.id.text ? each.id.text : NULL, &each, &self->error);
        if (result != STORE_FOUND)
            return result == STORE_NONE;
        if (!access_allows_room(self->who, each.room, NULL))
            continue;
        self->has_more = self->count == MOST_LISTED;
        if (!self->has_more)
            self->found[self->count++] = each;
    }
    return true;
}

static void read_list(chore *reading)
{
    inquiry *self = (inquiry *)reading;
    store_reader *reader = store_open_reader(self->hub->storage.store, &self->error);
    self->succeeded = reader && collect(self, reader);
    store_reader_close(reader);
}

static Orrery__V1__RecordingInfo describe(tape_info *tape)
{
    Orrery__V1__RecordingInfo info = ORRERY__V1__RECORDING_INFO__INIT;
    info.id = tape->id.text;
    info.room = tape->room;
    info.has_start_time_ms = info.has_tick_rate = info.has_bytes = true;
    info.has_first_tick = info.has_last_tick = true;
    info.start_time_ms = tape->start_time_ms;
    info.tick_rate = tape->tick_rate;
    info.first_tick = tape->first_tick;
    info.last_tick = tape->last_tick;
    info.bytes = tape->bytes;
    info.has_live = info.live = tape->is_live;
    return info;
}

static void send_list(chore *reading)
{
    inquiry *self = (inquiry *)reading;
    if (!self->succeeded) {
        finish(self, &self->error);
        return;
    }
    Orrery__V1__RecordingInfo infos[MOST_LISTED], *pointers[MOST_LISTED];
    for (size_t i = 0; i < self->count; i++) {
        infos[i] = describe(&self->found[i]);
        pointers[i] = &infos[i];
    }
    Orrery__V1__RecordingList list = ORRERY__V1__RECORDING_LIST__INIT;
    list.recordings = pointers;
    list.n_recordings = self->count;
    list.has_more = list.more = self->has_more;
    self->done(self->client, NULL, &list);
    free(self);
}

static bool prepare_list(inquiry *self, const Orrery__V1__ListRecordings *wanted, wire_error *error)
{
    self->chore = (chore){.work = read_list, .done = send_list};
    if (wanted->before && !tape_id_parse(wanted->before, &self->id, error))
        return wire_error_in_field(error, "before");
    if (!wanted->room)
        return true;
    snprintf(self->room, sizeof self->room, "%s", wanted->room);
    return directory_check_name(wanted->room, error) &&
           access_check_room(self->who, wanted->room, NULL, error);
}

// Deleting

static void read_one(chore *reading)
{
    inquiry *self = (inquiry *)reading;
    store_reader *reader = store_open_reader(self->hub->storage.store, &self->error);
    tape_info found;
    self->succeeded =
        reader && find_tape(reader, self->who, self->id.text, true, &found, &self->error);
    store_reader_close(reader);
}

static void on_deleted(void *user, const wire_error *failure)
{
    const inquiry *self = user;
    if (!failure)
        log_line(self->hub->host.log, LOG_INFO, "recording %s: deleted by %s", self->id.text,
                 wire_quote(self->who->user).text);
    finish(user, failure);
}

static void delete_found(chore *reading)
{
    inquiry *self = (inquiry *)reading;
    if (self->succeeded) {
        store_batch batch = {.is_awaited = true};
        store_batch_delete_recording(&batch, self->id);
        if (storage_submit(self->hub, &batch, on_deleted, self, &self->error))
            return;
    }
    finish(self, &self->error);
}

static bool prepare_deletion(inquiry *self, const Orrery__V1__DeleteRecording *wanted,
                             wire_error *error)
{
    self->chore = (chore){.work = read_one, .done = delete_found};
    return tape_id_parse(wanted->recording, &self->id, error);
}

bool recordings_handle(hub *owner, const identity *who, const Orrery__V1__ClientMessage *request,
                       recordings_done *done, void *client, wire_error *error)
{
    if (!storage_check_present(owner, error))
        return false;
    const bool lists = request->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_LIST_RECORDINGS;
    inquiry *self = malloc(sizeof *self + (lists ? MOST_LISTED * sizeof *self->found : 0));
    if (!self)
        return fail_for_memory(error);
    *self = (inquiry){.hub = owner, .who = who, .done = done, .client = client};
    if (lists ? !prepare_list(self, request->list_recordings, error)
              : !prepare_deletion(self, request->delete_recording, error)) {
        free(self);
        return false;
    }
    storage_start_reading(owner, &self->chore);
    return true;
}
