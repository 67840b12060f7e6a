// Bounds how much of the hub's thread clients' messages can take, whatever they say.
//
// Each connection has an allowance that no honest client uses up. Beyond that, all draw on one
// spare allowance; when that is gone too, they are not read until the next sweep. Nothing is lost.
#ifndef ORRERY_NET_INTAKE_H
#define ORRERY_NET_INTAKE_H

#include "net/hub/server_limits.h"

/// Messages a second for all floods together: a few hundredths of a core.
#define INTAKE_SPARE_RATE 20000
/// A sweep's worth.
#define INTAKE_SPARE_BURST 5000

/// All zeros is whole.
typedef struct intake {
    /// When it will be whole again.
    uint64_t full_ns;
    /// Of a connection's: whether it has to wait for a sweep.
    bool is_spent;
} intake;

/// Counts a message of `size` bytes that has been read.
void intake_charge(intake *own, intake *spare, const server_limits *limits, size_t size,
                   uint64_t now_ns);

#endif
