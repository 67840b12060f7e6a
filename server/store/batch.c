// Builds batches, for any back end.
#include <stdio.h>

#include "store/store.h"

static store_step *add_step(store_batch *self, store_action action, tape_id tape)
{
    store_step *step = malloc(sizeof *step);
    if (!step) {
        self->is_incomplete = true;
        return NULL;
    }
    *step = (store_step){.action = action, .tape.id = tape};
    *(self->last ? &self->last->next : &self->first) = step;
    self->last = step;
    self->memory_bytes += sizeof *step;
    return step;
}

static void add_room_step(store_batch *self, store_action action, const char *name, tape_id tape)
{
    store_step *step = add_step(self, action, tape);
    if (step &&
        snprintf(step->tape.room, sizeof step->tape.room, "%s", name) > STORE_MAX_NAME_BYTES)
        self->is_incomplete = true;
}

void store_batch_fence(store_batch *self, const char *room, uint64_t epoch)
{
    self->fence.epoch = epoch;
    if (snprintf(self->fence.room, sizeof self->fence.room, "%s", epoch ? room : "") >
        STORE_MAX_NAME_BYTES)
        self->is_incomplete = true;
}

void store_batch_open_tape(store_batch *self, const tape_info *tape)
{
    store_step *step = add_step(self, STORE_OPEN_TAPE, tape->id);
    if (step)
        step->tape = *tape;
}

void store_batch_append(store_batch *self, tape_head *head, piece *pieces)
{
    if (!pieces)
        return;
    for (piece *each = pieces; each; each = each->next) {
        each->place = each->kind == PIECE_GEOMETRY ? 0 : head->next_place++;
        self->memory_bytes += sizeof *each + piece_size(each);
    }
    store_step *step = add_step(self, STORE_APPEND, head->id);
    if (step)
        step->pieces = pieces;
    else
        piece_destroy(pieces);
}

void store_batch_prune(store_batch *self, tape_id tape)
{
    add_step(self, STORE_PRUNE, tape);
}

void store_batch_end_tape(store_batch *self, tape_id tape)
{
    add_step(self, STORE_END_TAPE, tape);
}

void store_batch_offer_tape(store_batch *self, tape_id tape)
{
    add_step(self, STORE_OFFER_TAPE, tape);
}

void store_batch_set_aside(store_batch *self, tape_id tape)
{
    add_step(self, STORE_SET_ASIDE, tape);
}

void store_batch_delete_recording(store_batch *self, tape_id tape)
{
    add_step(self, STORE_DELETE_RECORDING, tape);
}

void store_batch_set_room(store_batch *self, const char *name, tape_id tape)
{
    add_room_step(self, STORE_SET_ROOM, name, tape);
}

void store_batch_remove_room(store_batch *self, const char *name)
{
    add_room_step(self, STORE_REMOVE_ROOM, name, (tape_id){0});
}

void store_batch_release(store_batch *self)
{
    for (store_step *step = self->first, *next; step; step = next) {
        next = step->next;
        piece_destroy(step->pieces);
        free(step);
    }
    *self = (store_batch){0};
}
