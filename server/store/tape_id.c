// Makes and checks the ids of tapes.
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "store/store.h"

#define NUMBER_MASK 0xffffffU

/// Random numbers would collide among a few thousand rooms that start in one second.
static uint32_t next_number(void)
{
    static _Atomic uint32_t last;
    if (atomic_load(&last) == 0) {
        uint32_t start = (uint32_t)getpid(), unset = 0;
        (void)!getrandom(&start, sizeof start, GRND_NONBLOCK);
        atomic_compare_exchange_strong(&last, &unset, (start & NUMBER_MASK) | 1);
    }
    return atomic_fetch_add(&last, 1) & NUMBER_MASK;
}

tape_id tape_id_make(uint64_t now_ms)
{
    const time_t seconds = (time_t)(now_ms / 1000);
    struct tm utc = {0};
    gmtime_r(&seconds, &utc);
    tape_id id = {0};
    const size_t length = strftime(id.text, sizeof id.text, "%Y%m%d-%H%M%S-", &utc);
    snprintf(id.text + length, sizeof id.text - length, "%06x", next_number());
    return id;
}

bool tape_id_parse(const char *text, tape_id *id, wire_error *error)
{
    static const char digits[] = "0123456789";
    if (!text || strlen(text) != sizeof id->text - 1 || strspn(text, digits) != 8 ||
        text[8] != '-' || strspn(text + 9, digits) != 6 || text[15] != '-' ||
        strspn(text + 16, "0123456789abcdef") != 6)
        return wire_fail(error, WIRE_CODE(NO_SUCH_RECORDING),
                         "no recording has the id %s; an id is like 20261231-030405-7f3a9c",
                         wire_quote(text ? text : "").text);
    memmove(id->text, text, sizeof id->text);
    return true;
}
