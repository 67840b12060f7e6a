// Keeps the requests in order of sequence.
#include "simulation/ledger.h"

#include <stdio.h>

#include "simulation/heap.h"
#include "simulation/scenes.h"
#include "simulation/trace.h"
#include "support/talker.h"

static sent_request **requests;
static size_t count;

void ledger_start(void)
{
    count = 0;
}

uint64_t ledger_count(void)
{
    return count;
}

sent_request *ledger_add(sent_request *join, const char *json)
{
    sent_request *added = heap_allocate(1, sizeof *added);
    *APPEND(requests, count) = added;
    char whole[sizeof(draft) + 32];
    snprintf(whole, sizeof whole, "{'sequence': %zu, %s}", count, json);
    added->sequence = count;
    added->join = join;
    added->message = (Orrery__V1__ClientMessage *)read_test_json(
        &orrery__v1__client_message__descriptor, whole, heap_arena());
    return added;
}

sent_request *ledger_find(uint64_t sequence)
{
    require("replies", sequence >= 1 && sequence <= count, "nobody has sent request %" PRIu64,
            sequence);
    return requests[sequence - 1];
}

bool request_applies_once(const sent_request *self)
{
    return request_is(self, REQUEST(COMMAND)) || request_is(self, REQUEST(GAME_MESSAGE)) ||
           request_is(self, REQUEST(PAUSE)) || request_is(self, REQUEST(RESUME)) ||
           request_is(self, REQUEST(STEP));
}

uint64_t request_aim(const sent_request *self)
{
    return request_is(self, REQUEST(COMMAND)) ? self->message->command->tick : 0;
}
