// Writes a room's checkpoint as pieces.
#include <string.h>

#include "room/room_private.h"
#include "room/stored_seats.h"
#include "rules/library.h"
#include "world/checkpoint.h"

static bool copy_to_part(piece_part *part, const uint8_t *data, size_t size)
{
    *part = (piece_part){size ? malloc(size) : NULL, size};
    if (part->data)
        memcpy(part->data, data, size);
    return part->data || size == 0;
}

static int compare_digests(const void *a, const void *b)
{
    return memcmp(a, b, PIECE_DIGEST_BYTES);
}

static bool list_geometries(const world_checkpoint *saved, piece_part *digests)
{
    const size_t count = saved->geometry_count;
    if (count == 0)
        return true;
    *digests = (piece_part){malloc(count * PIECE_DIGEST_BYTES), count * PIECE_DIGEST_BYTES};
    if (!digests->data)
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(digests->data + i * PIECE_DIGEST_BYTES, saved->geometries[i]->digest,
               PIECE_DIGEST_BYTES);
    qsort(digests->data, count, PIECE_DIGEST_BYTES, compare_digests);
    return true;
}

/// Puts those that are not `known` before `*pieces`.
static bool add_geometries(const world_checkpoint *saved, piece_part known, piece **pieces)
{
    for (size_t i = 0; i < saved->geometry_count; i++) {
        const stored_geometry *geometry = saved->geometries[i];
        if (known.size && bsearch(geometry->digest, known.data, known.size / PIECE_DIGEST_BYTES,
                                  PIECE_DIGEST_BYTES, compare_digests))
            continue;
        piece *added = piece_create(PIECE_GEOMETRY, 0, 0);
        if (!added)
            return false;
        added->next = *pieces;
        *pieces = added;
        if (!copy_to_part(&added->body, geometry->shape.data, geometry->shape.size) ||
            !copy_to_part(&added->digests, geometry->digest, PIECE_DIGEST_BYTES))
            return false;
    }
    return true;
}

static STORED(ScriptMark) * store_mark(const script_mark *mark, STORED(ScriptMark) * out)
{
    if (!mark)
        return NULL;
    orrery__storage__v1__script_mark__init(out);
    out->has_name_hash = out->has_path_hash = out->has_text_hash = true;
    out->name_hash = mark->name_hash;
    out->path_hash = mark->path_hash;
    out->text_hash = mark->text_hash;
    out->has_had_namesake = out->had_namesake = mark->has_namesake;
    return out;
}

static bool fill(const room *self, const world_checkpoint *saved, uint64_t next_journal, piece *out)
{
    STORED(RoomCheckpoint) whole = ORRERY__STORAGE__V1__ROOM_CHECKPOINT__INIT;
    whole.has_world = whole.has_hash = whole.has_next_journal = true;
    whole.world = (ProtobufCBinaryData){saved->size, saved->data};
    whole.hash = world_hash(self->world);
    whole.next_journal = next_journal;
    whole.has_paused = whole.paused = self->paused;
    whole.template_name = (char *)self->settings.template_name;
    whole.has_pooled = whole.pooled = self->settings.is_pooled;
    STORED(ScriptMark) script;
    whole.script = store_mark(rules_mark(self->rules), &script);
    message_run run = {0};
    message_run_add(&run, &whole.base);
    if (!message_run_take(&run, &out->body))
        return false;
    if (self->settings.is_persistent || self->is_frozen)
        stored_seats_save(&run, self);
    return message_run_take(&run, &out->seats) && list_geometries(saved, &out->digests);
}

piece *room_checkpoint_make(room *self, uint64_t next_journal, bool after_gap, piece_part *known)
{
    const uint64_t tick = world_tick(self->world);
    world_checkpoint saved;
    wire_error error;
    if (!world_save(self->world, WORLD_GEOMETRY_APART, &saved, &error))
        return NULL;
    piece *checkpoint = piece_create(PIECE_CHECKPOINT, tick, tick);
    piece *pieces = checkpoint;
    piece_part named = {0};
    const bool is_made = checkpoint && fill(self, &saved, next_journal, checkpoint) &&
                         add_geometries(&saved, *known, &pieces) &&
                         copy_to_part(&named, checkpoint->digests.data, checkpoint->digests.size);
    world_checkpoint_release(&saved);
    if (!is_made) {
        piece_destroy(pieces);
        return NULL;
    }
    checkpoint->after_gap = after_gap;
    free(known->data);
    *known = named;
    return pieces;
}
