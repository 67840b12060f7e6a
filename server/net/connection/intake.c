// Two token buckets, each kept as the time at which it will be full.
#include "net/connection/intake.h"

#include "room/tick_clock.h"

/// Decoding this many bytes takes about as long as answering a small message.
#define BYTES_PER_MESSAGE 256
/// For an acknowledgement of each snapshot at the highest tick rate, and for pings.
#define UNCHARGED_MESSAGES 500

static bool take(intake *self, uint64_t messages, uint64_t rate, uint64_t burst, uint64_t now_ns)
{
    const uint64_t message_ns = NS_PER_S / rate;
    const uint64_t used_ns = self->full_ns > now_ns ? self->full_ns - now_ns : 0;
    if (used_ns >= burst * message_ns)
        return false;
    self->full_ns = now_ns + used_ns + messages * message_ns;
    return true;
}

void intake_charge(intake *own, intake *spare, const server_limits *limits, size_t size,
                   uint64_t now_ns)
{
    const uint64_t messages = 1 + size / BYTES_PER_MESSAGE;
    // Twice the limit on commands, so that a client who is just over it is promptly told so.
    const uint64_t rate = 2 * limits->max_command_rate + UNCHARGED_MESSAGES;
    const uint64_t burst = 2 * limits->max_command_burst + UNCHARGED_MESSAGES;
    own->is_spent = !take(own, messages, rate, burst, now_ns) &&
                    !take(spare, messages, INTAKE_SPARE_RATE, INTAKE_SPARE_BURST, now_ns);
}
