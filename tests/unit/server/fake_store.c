// Follows store.h's rules for batches, in memory.
#include "fake_store.h"

#include <string.h>

#include "support/test.h"

static const wire_error full = {.code = WIRE_CODE(STORAGE), .message = FAKE_STORE_CAUSE};

static fake_tape *find_tape(fake_store *self, tape_id id)
{
    for (size_t i = 0; i < self->tape_count; i++)
        if (strcmp(self->tapes[i].info.id.text, id.text) == 0)
            return &self->tapes[i];
    return NULL;
}

const fake_tape *fake_store_room(const fake_store *self, const char *name)
{
    for (size_t i = 0; i < self->tape_count; i++)
        if (self->tapes[i].has_room && strcmp(self->tapes[i].info.room, name) == 0)
            return &self->tapes[i];
    return NULL;
}

static bool append(fake_tape *tape, const piece *pieces)
{
    for (const piece *each = pieces; each; each = each->next) {
        if (each->kind == PIECE_GEOMETRY)
            continue;
        if (each->place != tape->info.next_place && !each->after_gap)
            return false;
        tape->gaps += each->after_gap;
        tape->info.next_place = each->place + 1;
    }
    return true;
}

static bool take_step(fake_store *self, const store_step *step)
{
    fake_tape *tape = find_tape(self, step->tape.id);
    if (step->action == STORE_OPEN_TAPE && !tape) {
        assert_true(self->tape_count < FAKE_STORE_MAX_TAPES);
        tape = &self->tapes[self->tape_count++];
        tape->info = step->tape;
        tape->info.next_place = 1;
    }
    fake_tape *former = (fake_tape *)fake_store_room(self, step->tape.room);
    if (former && former != tape &&
        (step->action == STORE_SET_ROOM || step->action == STORE_REMOVE_ROOM))
        former->has_room = former->info.is_live = false;
    if (!tape)
        return step->action == STORE_REMOVE_ROOM || step->action == STORE_END_TAPE;
    if (step->action == STORE_OPEN_TAPE || step->action == STORE_END_TAPE)
        tape->info.is_live = step->action == STORE_OPEN_TAPE;
    tape->has_room |= step->action == STORE_SET_ROOM;
    return append(tape, step->pieces);
}

static void finish_first(fake_store *self, bool succeeds)
{
    store_batch first = self->waiting[0];
    memmove(self->waiting, self->waiting + 1, --self->waiting_count * sizeof first);
    for (const store_step *step = first.first; succeeds && step; step = step->next)
        succeeds = take_step(self, step);
    first.done(first.user, succeeds ? NULL : &full);
    store_batch_release(&first);
}

void fake_store_finish(fake_store *self, size_t count)
{
    for (; count > 0 && self->waiting_count > 0; count--)
        finish_first(self, !self->is_failing);
}

void fake_store_lose_one(fake_store *self)
{
    assert_true(self->waiting_count > 0);
    finish_first(self, false);
}

static bool check(store *base, wire_error *cause)
{
    const bool is_failing = ((fake_store *)base)->is_failing;
    if (is_failing)
        *cause = full;
    return !is_failing;
}

static bool submit(store *base, store_batch *batch, wire_error *error)
{
    fake_store *self = (fake_store *)base;
    for (const store_step *step = batch->first; step; step = step->next) {
        if (step->pieces && !check(base, error)) {
            store_batch_release(batch);
            return false;
        }
    }
    assert_true(self->waiting_count < FAKE_STORE_MAX_BATCHES);
    self->waiting[self->waiting_count++] = *batch;
    *batch = (store_batch){0};
    if (!self->is_slow)
        fake_store_finish(self, SIZE_MAX);
    return true;
}

static store_reader *open_reader(store *base, wire_error *error)
{
    (void)base;
    wire_fail(error, WIRE_CODE(STORAGE), "the disk cannot be read");
    return NULL;
}

void fake_store_init(fake_store *self)
{
    memset(self, 0, sizeof *self);
    self->store = (store){.submit = submit, .check = check, .open_reader = open_reader};
}
