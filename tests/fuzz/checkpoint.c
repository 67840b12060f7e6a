// A forged checkpoint whose checksums fit is refused, or else steps without harm.
// The input is a byte that picks a kind of room, and then changes to its engine's save: each is two
// bytes that pick a word, and four to put there.
#include <string.h>

#include "fuzz/fuzz.h"
#include "unit/server/checkpoints.h"
#include "unit/server/churn.h"

#define CHANGE_BYTES 6

/// It lasts as long as the program.
static wire_bytes original_of(int kind)
{
    static wire_bytes originals[CHURN_KINDS];
    if (originals[kind].data)
        return originals[kind];
    world *room = world_create(churn_scene(kind), &the.settings, &the.error);
    uint64_t seed = 1;
    for (int tick = 0; tick < 49; tick++) {
        step(room, 1);
        try_command(room, churn_command(room, &seed));
    }
    const wire_bytes saved = save(room);
    world_destroy(room);
    uint8_t *kept = malloc(saved.size);
    require(kept);
    return originals[kind] = (wire_bytes){memcpy(kept, saved.data, saved.size), saved.size};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    require(fixture_set_up(NULL) == 0);
    const opened_checkpoint opened = open_checkpoint(original_of(data[0] % CHURN_KINDS));
    const ProtobufCBinaryData system = opened.state->system;
    for (size_t at = 1; at + CHANGE_BYTES <= size; at += CHANGE_BYTES) {
        const size_t word = (size_t)(data[at] | data[at + 1] << 8) % (system.len / 4);
        memcpy(system.data + 4 * word, data + at + 2, 4);
    }
    close_state(opened);
    the.settings.max_memory_bytes = 32 << 20;
    bool is_exact = false;
    world *room =
        world_restore(seal_checkpoint(opened), NULL, &the.settings, &is_exact, &the.error);
    for (int tick = 0; room && tick < 3; tick++)
        if (!world_step(room, the.workspace, NULL, NULL, &the.error))
            break;
    world_destroy(room);
    return fixture_tear_down(NULL);
}
