// Rolls the dice and keeps the time.
#include "simulation/fate.h"

#include "support/random.h"

/// Any time will do; this one is not round.
#define START_NS (1000 * NS_PER_S + 987654321)
/// 2027-01-15 08:00 UTC.
#define START_WALL_TIME_MS UINT64_C(1800000000000)

static struct fate {
    uint64_t dice, now_ns, next_ns;
    /// 0 if the fault is off.
    uint32_t strengths[FAULT_COUNT];
    bool is_calm;
} fate;

void fate_start(uint64_t seed)
{
    // Mixed, so that neighbouring seeds share no rolls.
    fate = (struct fate){.dice = random_bits(&seed), .now_ns = START_NS, .next_ns = UINT64_MAX};
    for (int kind = 0; kind < FAULT_COUNT; kind++)
        fate.strengths[kind] = ONE_OF(uint32_t, 0, 0, 0, 1, 2, 4);
}

void fate_calm(void)
{
    fate.is_calm = true;
}

bool is_calm(void)
{
    return fate.is_calm;
}

uint32_t below(uint32_t limit)
{
    return random_below(&fate.dice, limit);
}

bool one_in(uint32_t chances)
{
    return below(chances) == 0;
}

double between(double low, double high)
{
    return random_between(&fate.dice, low, high);
}

bool strikes(fault kind, uint32_t chances)
{
    return !fate.is_calm && below(chances) < fate.strengths[kind];
}

uint64_t now_ns(void)
{
    return fate.now_ns;
}

uint64_t wall_time_ms(void)
{
    return START_WALL_TIME_MS + (fate.now_ns - START_NS) / NS_PER_MS;
}

uint64_t within_ms(uint32_t most_ms)
{
    // Whole milliseconds, so that things often fall due together and race.
    return fate.now_ns + below(most_ms + 1) * NS_PER_MS;
}

bool is_due(uint64_t time_ns)
{
    if (time_ns > fate.now_ns && time_ns < fate.next_ns)
        fate.next_ns = time_ns;
    return time_ns <= fate.now_ns;
}

void fate_wait(void)
{
    fate_pass_to(fate.next_ns);
    fate.next_ns = UINT64_MAX;
}

void fate_pass_to(uint64_t time_ns)
{
    if (time_ns > fate.now_ns)
        fate.now_ns = time_ns;
}
