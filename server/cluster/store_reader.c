// Puts each of a reader's questions to scripts/store_read.lua, and checks what comes back.
#include "cluster/store_reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cluster/store_link.h"
#include "store/packing.h"

typedef struct reader {
    store_reader base;
    store_link link;
    packer packer;
    script_arguments question;
    redisReply *reply;
    /// The values of a reply that found something.
    redisReply **values;
} reader;

// Asking

static reader *begin(store_reader *base, const char *question)
{
    reader *self = (reader *)base;
    arguments_add_text(&self->question, question);
    return self;
}

static store_result end(reader *self, store_result result)
{
    free(self->question.data);
    self->question = (script_arguments){0};
    freeReplyObject(self->reply);
    self->reply = NULL;
    return result;
}

static bool has_status(const redisReply *reply, const char *status, size_t value_count)
{
    return reply_has_texts(reply, 1 + value_count) && strcmp(reply->element[0]->str, status) == 0;
}

static store_result ask(reader *self, size_t value_count, wire_error *error)
{
    store_link *link = &self->link;
    // Redis may have dropped a connection that was idle, and a question can be put twice.
    if (link->context)
        self->reply = link_run(link, SCRIPT_READ, &self->question, error);
    if (!link->context && link_connect(link, error))
        self->reply = link_run(link, SCRIPT_READ, &self->question, error);
    if (!self->reply) {
        // Taken for damage, it would have recovery settle for an earlier state.
        error->code = WIRE_CODE(UNAVAILABLE);
        return STORE_FAILED;
    }
    if (has_status(self->reply, "none", 0))
        return STORE_NONE;
    if (has_status(self->reply, "found", value_count)) {
        self->values = self->reply->element + 1;
        return STORE_FOUND;
    }
    link_read_refusal(link, self->reply, error);
    return STORE_FAILED;
}

WIRE_PRINTF(3)
static store_result report_damage(const reader *self, wire_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wire_vfail(error, WIRE_CODE(STORAGE), format, arguments);
    va_end(arguments);
    wire_fail(error, WIRE_CODE(STORAGE), "the store in %s is damaged: %s", self->link.name,
              error->message);
    return STORE_FAILED;
}

static store_result report_no_memory(wire_error *error)
{
    wire_fail(error, WIRE_CODE(UNAVAILABLE), "out of memory while reading from Redis");
    return STORE_FAILED;
}

static uint64_t number_in(const redisReply *value)
{
    return strtoull(value->str, NULL, 10);
}

static bool copy_text(const redisReply *value, char *text, size_t capacity)
{
    snprintf(text, capacity, "%s", value->str);
    return strlen(text) == value->len;
}

// Rooms and tapes

static store_result ask_for_room(store_reader *base, const char *question, const char *name,
                                 stored_room *room, wire_error *error)
{
    reader *self = begin(base, question);
    arguments_add_text(&self->question, name);
    store_result result = ask(self, 2, error);
    if (result == STORE_FOUND && (!copy_text(self->values[0], room->name, sizeof room->name) ||
                                  !tape_id_parse(self->values[1]->str, &room->tape, error)))
        result = report_damage(self, error, "the entry of room %s is not sound",
                               wire_quote(room->name).text);
    return end(self, result);
}

static store_result next_room(store_reader *self, const char *after, stored_room *room,
                              wire_error *error)
{
    return ask_for_room(self, "next_room", after, room, error);
}

static store_result find_room(store_reader *self, const char *name, stored_room *room,
                              wire_error *error)
{
    return ask_for_room(self, "room", name, room, error);
}

static store_result ask_for_tape(reader *self, tape_info *tape, wire_error *error)
{
    const store_result result = ask(self, 11, error);
    if (result != STORE_FOUND)
        return end(self, result);
    redisReply **values = self->values;
    *tape = (tape_info){.start_time_ms = number_in(values[2]),
                        .tick_rate = (uint32_t)number_in(values[3]),
                        .is_recording = number_in(values[4]),
                        .is_live = number_in(values[5]),
                        .first_tick = number_in(values[6]),
                        .last_tick = number_in(values[7]),
                        .first_place = number_in(values[8]),
                        .next_place = number_in(values[9]),
                        .bytes = number_in(values[10])};
    if (tape_id_parse(values[0]->str, &tape->id, error) &&
        copy_text(values[1], tape->room, sizeof tape->room) && tape_info_makes_sense(tape))
        return end(self, STORE_FOUND);
    return end(self, report_damage(self, error, "the entry of tape %s is not sound",
                                   wire_quote(values[0]->str).text));
}

static store_result next_recording(store_reader *base, const char *room, const char *before,
                                   tape_info *tape, wire_error *error)
{
    reader *self = begin(base, "next_recording");
    arguments_add_text(&self->question, before ? before : "~"); // Above any id.
    if (room)
        arguments_add_text(&self->question, room);
    return ask_for_tape(self, tape, error);
}

static bool get_tape(store_reader *base, tape_id id, tape_info *tape, wire_error *error)
{
    reader *self = begin(base, "tape");
    arguments_add_text(&self->question, id.text);
    return ask_for_tape(self, tape, error) == STORE_FOUND;
}

// Pieces

static reader *begin_on_tape(store_reader *base, const char *question, const tape_id *id,
                             uint64_t kinds, uint64_t bound)
{
    reader *self = begin(base, question);
    arguments_add_text(&self->question, id->text);
    arguments_add_number(&self->question, kinds);
    arguments_add_number(&self->question, bound);
    return self;
}

static store_result ask_for_place(reader *self, uint64_t *place, wire_error *error)
{
    const store_result result = ask(self, 1, error);
    *place = result == STORE_FOUND ? number_in(self->values[0]) : 0;
    return end(self, result);
}

static store_result find_at_tick(store_reader *self, tape_id id, piece_kind kind, uint64_t tick,
                                 uint64_t *place, wire_error *error)
{
    return ask_for_place(begin_on_tape(self, "at_tick", &id, kind, tick), place, error);
}

static store_result find_before(store_reader *self, tape_id id, piece_kind kind, uint64_t before,
                                uint64_t *place, wire_error *error)
{
    return ask_for_place(begin_on_tape(self, "before", &id, kind, before), place, error);
}

static unpack_result unpack_piece(reader *self, const tape_id *id, piece *into)
{
    enum {
        KIND,
        AFTER_GAP,
        FIRST_TICK,
        LAST_TICK,
        CHECKSUM,
        DIGESTS_SIZE,
        SEATS_SIZE,
        FIELD_COUNT
    };
    uint64_t head[FIELD_COUNT];
    char *at = self->values[1]->str;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        head[i] = strtoull(at, &at, 10);
    *into = (piece){.place = number_in(self->values[0]),
                    .kind = (piece_kind)head[KIND],
                    .after_gap = head[AFTER_GAP],
                    .first_tick = head[FIRST_TICK],
                    .last_tick = head[LAST_TICK]};
    uint8_t *data = (uint8_t *)self->values[2]->str;
    const size_t size = self->values[2]->len, digests = head[DIGESTS_SIZE],
                 seats = head[SEATS_SIZE];
    if (!piece_has_sound_head(into) || digests > size || seats > size - digests)
        return UNPACK_DAMAGED;
    const packed_parts parts = {
        {data, digests}, {data + digests, seats}, {data + digests + seats, size - digests - seats}};
    if (head[CHECKSUM] != checksum_of_parts(checksum_of_head(id, into), &parts))
        return UNPACK_DAMAGED;
    return unpack_parts(&self->packer, &parts, into);
}

static store_result read_piece(store_reader *base, tape_id id, unsigned kinds, uint64_t from,
                               piece **found, wire_error *error)
{
    *found = NULL;
    reader *self = begin_on_tape(base, "piece", &id, kinds, from);
    const store_result result = ask(self, 3, error);
    if (result != STORE_FOUND)
        return end(self, result);
    piece *read = piece_create(PIECE_JOURNAL, 0, 0);
    const unpack_result outcome = read ? unpack_piece(self, &id, read) : UNPACK_NO_MEMORY;
    if (outcome == UNPACKED) {
        *found = read;
        return end(self, STORE_FOUND);
    }
    piece_destroy(read);
    return end(self, outcome == UNPACK_NO_MEMORY
                         ? report_no_memory(error)
                         : report_damage(self, error, "piece %" PRIu64 " of tape %s is not sound",
                                         number_in(self->values[0]), id.text));
}

static unpack_result unpack_geometry(reader *self, piece_part digest, piece *into)
{
    const redisReply *stored = self->values[0];
    if (stored->len < NUMBER_DIGITS)
        return UNPACK_DAMAGED;
    char checksum[NUMBER_DIGITS + 1] = {0};
    memcpy(checksum, stored->str, NUMBER_DIGITS);
    const piece_part body = {(uint8_t *)stored->str + NUMBER_DIGITS, stored->len - NUMBER_DIGITS};
    if (strtoull(checksum, NULL, 10) != checksum_of_geometry(digest.data, body))
        return UNPACK_DAMAGED;
    return unpack_parts(&self->packer, &(packed_parts){.digests = digest, .body = body}, into);
}

static piece *read_geometry(store_reader *base, const uint8_t *digest, wire_error *error)
{
    const piece_part name = {(uint8_t *)digest, PIECE_DIGEST_BYTES};
    reader *self = begin(base, "geometry");
    arguments_add(&self->question, name);
    const store_result result = ask(self, 1, error);
    piece *read = piece_create(PIECE_GEOMETRY, 0, 0);
    unpack_result outcome = UNPACK_DAMAGED;
    if (result == STORE_FOUND)
        outcome = read ? unpack_geometry(self, name, read) : UNPACK_NO_MEMORY;
    end(self, result);
    if (outcome == UNPACKED)
        return read;
    piece_destroy(read);
    if (outcome == UNPACK_NO_MEMORY)
        report_no_memory(error);
    else if (result != STORE_FAILED)
        report_damage(self, error, "geometry %02x%02x%02x%02x is missing or not sound", digest[0],
                      digest[1], digest[2], digest[3]);
    return NULL;
}

// Opening

static void close_reader(store_reader *base)
{
    reader *self = (reader *)base;
    link_disconnect(&self->link);
    packer_release(&self->packer);
    free(self);
}

store_reader *redis_reader_create(const redis_url *url, uint32_t timeout_ms, wire_error *error)
{
    reader *self = malloc(sizeof *self);
    if (!self) {
        report_no_memory(error);
        return NULL;
    }
    *self = (reader){.base = {next_room, find_room, next_recording, get_tape, find_at_tick,
                              find_before, read_piece, read_geometry, close_reader}};
    link_init(&self->link, url, timeout_ms);
    return &self->base;
}

store_reader *redis_store_open_reader(const redis_url *url, wire_error *error)
{
    store_reader *base = redis_reader_create(url, 0, error);
    if (!base)
        return NULL;
    reader *self = begin(base, "format");
    const store_result result = end(self, ask(self, 0, error));
    if (result == STORE_FOUND)
        return base;
    if (result == STORE_NONE)
        wire_fail(error, WIRE_CODE(STORAGE), "%s holds no store", self->link.name);
    close_reader(base);
    return NULL;
}
