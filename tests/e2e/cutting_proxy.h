// A proxy on loopback that cuts each connection after a random number of bytes.
#ifndef ORRERY_TESTS_E2E_CUTTING_PROXY_H
#define ORRERY_TESTS_E2E_CUTTING_PROXY_H

#include <stdint.h>
#include <sys/types.h>

typedef struct cutting_proxy {
    pid_t pid;
    char address[32];
} cutting_proxy;

/// It serves one client at a time, for up to `max_bytes` in both directions together. After half of
/// the cuts it leaves the server's side open, as when a phone changes networks.
void cutting_proxy_start(cutting_proxy *self, uint16_t server_port, uint32_t max_bytes,
                         uint64_t seed);

void cutting_proxy_stop(cutting_proxy *self);

/// A blocking socket to a port on loopback, or -1.
int connect_to_port(uint16_t port);

#endif
