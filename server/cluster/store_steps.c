// Checks a batch's steps, packs its pieces, and spells it all out for the script.
#include "cluster/store_steps.h"

/// Redis drops a client whose command exceeds 1 GiB, unless it is set otherwise.
#define MAX_BATCH_BYTES ((size_t)900 << 20)

static bool check_opening(const tape_info *wanted, wire_error *refusal)
{
    tape_info empty = *wanted;
    empty.first_tick = empty.last_tick = 0;
    empty.first_place = empty.next_place = 1;
    return (tape_id_parse(wanted->id.text, &empty.id, refusal) && tape_info_makes_sense(&empty)) ||
           wire_fail(refusal, WIRE_CODE(INVALID),
                     "tape %s needs an id, a room's name and a tick rate",
                     wire_quote(wanted->id.text).text);
}

bool steps_check(const store_batch *batch, wire_error *refusal)
{
    for (const store_step *step = batch->first; step; step = step->next) {
        if (step->action == STORE_OPEN_TAPE && !check_opening(&step->tape, refusal))
            return false;
        for (const piece *each = step->pieces; each; each = each->next)
            if (!piece_check_form(&step->tape.id, each, refusal))
                return false;
    }
    return batch->memory_bytes <= MAX_BATCH_BYTES ||
           wire_fail(refusal, WIRE_CODE(LIMIT),
                     "Redis takes %zu bytes at a time at most, and a write has %zu",
                     MAX_BATCH_BYTES, batch->memory_bytes);
}

static void start(script_arguments *arguments, const char *name, const char *subject)
{
    arguments_add_text(arguments, name);
    arguments_add_text(arguments, subject);
}

static void add_piece(script_arguments *arguments, packer *packing, const tape_id *tape,
                      const piece *added)
{
    packed_parts parts = {.digests = added->digests};
    if (!pack_part(packing, added->seats, &parts.seats) ||
        !pack_part(packing, added->body, &parts.body))
        arguments->is_incomplete = true;
    if (added->kind == PIECE_GEOMETRY) {
        start(arguments, "geometry", tape->text);
        arguments_add(arguments, parts.digests);
        arguments_add_number(arguments, checksum_of_geometry(parts.digests.data, parts.body));
    } else {
        start(arguments, "piece", tape->text);
        arguments_add_number(arguments, added->place);
        arguments_add_number(arguments, added->kind);
        arguments_add_number(arguments, added->after_gap);
        arguments_add_number(arguments, added->first_tick);
        arguments_add_number(arguments, added->last_tick);
        arguments_add_number(arguments, checksum_of_parts(checksum_of_head(tape, added), &parts));
        arguments_add(arguments, parts.digests);
        arguments_add(arguments, parts.seats);
    }
    arguments_add(arguments, parts.body);
    free(parts.seats.data);
    free(parts.body.data);
}

static void add_step(script_arguments *arguments, packer *packing, const store_step *step)
{
    const tape_info *tape = &step->tape;
    switch (step->action) {
    case STORE_OPEN_TAPE:
        start(arguments, "open", tape->id.text);
        arguments_add_text(arguments, tape->room);
        arguments_add_number(arguments, tape->start_time_ms);
        arguments_add_number(arguments, tape->tick_rate);
        arguments_add_number(arguments, tape->is_recording);
        break;
    case STORE_APPEND:
        for (const piece *each = step->pieces; each; each = each->next)
            add_piece(arguments, packing, &tape->id, each);
        break;
    case STORE_PRUNE:
        start(arguments, "prune", tape->id.text);
        break;
    case STORE_END_TAPE:
        start(arguments, "finish", tape->id.text);
        break;
    case STORE_OFFER_TAPE:
        start(arguments, "offer", tape->id.text);
        break;
    case STORE_SET_ASIDE:
        start(arguments, "set_aside", tape->id.text);
        break;
    case STORE_DELETE_RECORDING:
        start(arguments, "delete", tape->id.text);
        break;
    case STORE_SET_ROOM:
        start(arguments, "set_room", tape->room);
        arguments_add_text(arguments, tape->id.text);
        break;
    case STORE_REMOVE_ROOM:
        start(arguments, "remove_room", tape->room);
        break;
    }
}

bool steps_add(script_arguments *arguments, packer *packing, const store_batch *batch)
{
    if (batch->fence.room[0]) {
        start(arguments, "fence", batch->fence.room);
        arguments_add_number(arguments, batch->fence.epoch);
    }
    bool has_pieces = false;
    for (const store_step *step = batch->first; step; step = step->next) {
        add_step(arguments, packing, step);
        has_pieces = has_pieces || step->pieces;
    }
    arguments_add_text(arguments, "commit");
    return has_pieces;
}
