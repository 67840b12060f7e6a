// Holds each user to a share of a worker's time for queries. One query may cost ten thousand times
// as much as another, so counting them is not enough.
#ifndef ORRERY_ROOM_QUERY_TOLL_H
#define ORRERY_ROOM_QUERY_TOLL_H

#include "wire/error.h"

/// `full_ns` is the user's allowance. Fails with RATE_LIMITED if their queries have had their
/// share.
bool query_toll_admit(uint64_t full_ns, uint64_t now_ns, wire_error *error);

void query_toll_charge(uint64_t *full_ns, uint64_t spent_ns, uint64_t now_ns);

#endif
