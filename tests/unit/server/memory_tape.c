// Answers a reader's questions by looking at every piece.
#include "unit/server/memory_tape.h"

#include <string.h>

#include "support/test.h"

static piece_part copy_part(piece_part part)
{
    if (part.size == 0)
        return (piece_part){0};
    uint8_t *data = malloc(part.size);
    assert_non_null(data);
    return (piece_part){memcpy(data, part.data, part.size), part.size};
}

static piece *copy_piece(const piece *original)
{
    piece *copy = malloc(sizeof *copy);
    assert_non_null(copy);
    *copy = *original;
    copy->next = NULL;
    copy->body = copy_part(original->body);
    copy->seats = copy_part(original->seats);
    copy->digests = copy_part(original->digests);
    return copy;
}

static bool get_tape(store_reader *reader, tape_id id, tape_info *tape, wire_error *error)
{
    const memory_tape *self = (memory_tape *)reader;
    (void)error;
    assert_string_equal(id.text, self->id.text);
    *tape = (tape_info){.id = id,
                        .is_recording = self->is_recording,
                        .first_tick = self->pieces[1]->first_tick,
                        .first_place = 1,
                        .next_place = self->next_place};
    for (uint64_t i = 1; i < self->next_place; i++)
        if (self->pieces[i]->last_tick > tape->last_tick)
            tape->last_tick = self->pieces[i]->last_tick;
    return true;
}

static store_result find(const memory_tape *self, piece_kind kind, uint64_t before, uint64_t tick,
                         uint64_t *place)
{
    for (uint64_t i = before < self->next_place ? before : self->next_place; i-- > 1;) {
        if (self->pieces[i]->kind == kind && self->pieces[i]->first_tick <= tick) {
            *place = i;
            return STORE_FOUND;
        }
    }
    return STORE_NONE;
}

static store_result find_at_tick(store_reader *reader, tape_id id, piece_kind kind, uint64_t tick,
                                 uint64_t *place, wire_error *error)
{
    (void)id, (void)error;
    return find((memory_tape *)reader, kind, UINT64_MAX, tick, place);
}

static store_result find_before(store_reader *reader, tape_id id, piece_kind kind, uint64_t before,
                                uint64_t *place, wire_error *error)
{
    (void)id, (void)error;
    return find((memory_tape *)reader, kind, before, UINT64_MAX, place);
}

static store_result read_piece(store_reader *reader, tape_id id, unsigned kinds, uint64_t from,
                               piece **found, wire_error *error)
{
    const memory_tape *self = (memory_tape *)reader;
    (void)id, (void)error;
    for (uint64_t i = from ? from : 1; i < self->next_place; i++) {
        if (kinds & PIECE_BIT(self->pieces[i]->kind)) {
            *found = copy_piece(self->pieces[i]);
            return STORE_FOUND;
        }
    }
    return STORE_NONE;
}

static const piece *find_geometry(const memory_tape *self, const uint8_t *digest)
{
    const piece *each = self->geometries;
    while (each && memcmp(each->digests.data, digest, PIECE_DIGEST_BYTES) != 0)
        each = each->next;
    return each;
}

static piece *read_geometry(store_reader *reader, const uint8_t *digest, wire_error *error)
{
    const piece *found = find_geometry((memory_tape *)reader, digest);
    if (!found)
        wire_fail(error, WIRE_CODE(STORAGE), "a geometry is missing");
    return found ? copy_piece(found) : NULL;
}

memory_tape *memory_tape_create(const tape_mail *first)
{
    memory_tape *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->reader = (store_reader){.get_tape = get_tape,
                                  .find_at_tick = find_at_tick,
                                  .find_before = find_before,
                                  .read_piece = read_piece,
                                  .read_geometry = read_geometry};
    self->id = first->tape;
    self->is_recording = first->is_recording;
    self->next_place = 1;
    return self;
}

void memory_tape_destroy(memory_tape *self)
{
    for (uint64_t i = 1; i < self->next_place; i++)
        piece_destroy(self->pieces[i]);
    piece_destroy(self->geometries);
    free(self);
}

void memory_tape_append(memory_tape *self, tape_mail *sent)
{
    assert_false(self->has_ended);
    self->has_ended = sent->is_last;
    for (piece *each = sent->pieces, *next = NULL; each; each = next) {
        next = each->next;
        each->next = each->kind == PIECE_GEOMETRY ? self->geometries : NULL;
        if (each->kind == PIECE_GEOMETRY) {
            self->geometries = each;
            self->geometries_sent++;
            continue;
        }
        for (size_t at = 0; at < each->digests.size; at += PIECE_DIGEST_BYTES)
            assert_non_null(find_geometry(self, each->digests.data + at));
        assert_true(self->next_place > 1 || each->kind == PIECE_CHECKPOINT);
        assert_true(self->next_place < MEMORY_TAPE_PIECES);
        each->place = self->next_place++;
        self->pieces[each->place] = each;
    }
    sent->pieces = NULL;
}

size_t memory_tape_count(const memory_tape *self, piece_kind kind)
{
    size_t count = 0;
    for (uint64_t i = 1; i < self->next_place; i++)
        count += self->pieces[i]->kind == kind;
    return count;
}

piece *memory_tape_last(const memory_tape *self, piece_kind kind, size_t back)
{
    uint64_t place = UINT64_MAX;
    for (size_t i = 0; i <= back; i++)
        assert_int_equal(find(self, kind, place, UINT64_MAX, &place), STORE_FOUND);
    return self->pieces[place];
}

void piece_set_body(piece *changed, const ProtobufCMessage *body)
{
    uint8_t *data = malloc(protobuf_c_message_get_packed_size(body) + 1);
    assert_non_null(data);
    const size_t size = protobuf_c_message_pack(body, data);
    free(changed->body.data);
    changed->body = (piece_part){data, size};
}
