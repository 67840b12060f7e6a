// How long to wait before trying again.
#include "back_off.h"

#define FIRST_WAIT_US 100000
#define FAR_DOUBLINGS 5
#define BRIEF_DOUBLINGS 2

// Clients that lose a server together must not come back together, so each wait is cut by up to a
// half. Their addresses and clocks differ, and the golden ratio spreads that over the high bits.
static uint64_t due_us(const back_off *tries, uint32_t doublings, uint32_t most, uint64_t now_us)
{
    const uint64_t wait_us = (uint64_t)FIRST_WAIT_US << (doublings < most ? doublings : most);
    const uint64_t chance = ((uintptr_t)tries + now_us) * 0x9e3779b97f4a7c15U >> 32;
    return now_us + wait_us - chance % (wait_us / 2);
}

uint64_t back_off_far(back_off *tries, uint64_t now_us)
{
    tries->failures++;
    return due_us(tries, tries->hopeless_failures++, FAR_DOUBLINGS, now_us);
}

uint64_t back_off_briefly(back_off *tries, uint64_t now_us)
{
    tries->hopeless_failures = 0;
    return due_us(tries, tries->failures++, BRIEF_DOUBLINGS, now_us);
}
