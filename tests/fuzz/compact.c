// Any stream of compact snapshots decodes or is refused, within its limit of bodies.
// The input is a run of snapshots: a byte of flags, a byte of length, and that many bytes.
#include <string.h>

#include "compact/decoder.h"
#include "fuzz/fuzz.h"

#define MOST_BODIES 100

static bool count_state(void *count, const compact_state *state, wire_error *error)
{
    (void)state, (void)error;
    require(++*(size_t *)count <= MOST_BODIES);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compact_decoder decoder = {0};
    Orrery__V1__Snapshot snapshot = ORRERY__V1__SNAPSHOT__INIT;
    bool is_sound = false;
    for (size_t at = 0; at + 2 < size;) {
        const uint8_t flags = data[at];
        const size_t length = 1 + data[at + 1] % (size - at - 2);
        uint8_t *bytes = malloc(length);
        require(bytes);
        snapshot.has_compact = true;
        snapshot.compact = (ProtobufCBinaryData){length, memcpy(bytes, data + at + 2, length)};
        snapshot.keyframe = !is_sound || flags & 1;
        snapshot.tick += flags >> 1;
        size_t count = 0;
        wire_error error;
        is_sound = compact_decode(&decoder, &snapshot, MOST_BODIES, count_state, &count, &error);
        free(bytes);
        at += 2 + length;
    }
    compact_decoder_release(&decoder);
    return 0;
}
