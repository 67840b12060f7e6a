// A slow, lossy wire between two tun devices, which it makes: bad_link DEVICE DEVICE SEED.
//
// Each way takes 50 ms, give or take 15, and loses 2% of the packets. SIGUSR1 makes it lose all of
// them, SIGUSR2 makes it answer TCP with resets instead, and SIGHUP mends it. SIGTERM ends it.
#include <fcntl.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "support/random.h"

#define DELAY_MS 50
#define JITTER_MS 15
#define LOSS 0.02
#define MTU_BYTES 1500
#define PACKETS_IN_FLIGHT 512
#define IDLE_WAIT_MS 100

typedef struct packet {
    double due_ms;
    size_t size;
    uint8_t bytes[MTU_BYTES];
} packet;

/// What travels from one device to the other, in the order that it was sent.
typedef struct lane {
    int from, to;
    packet packets[PACKETS_IN_FLIGHT];
    size_t taken, delivered, lost;
} lane;

typedef struct reset_packet {
    struct iphdr ip;
    struct tcphdr tcp;
} reset_packet;

static volatile sig_atomic_t last_signal = SIGHUP;

static void note_signal(int number)
{
    last_signal = number;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int make_device(const char *name)
{
    struct ifreq request = {.ifr_flags = IFF_TUN | IFF_NO_PI};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    const int device = open("/dev/net/tun", O_RDWR | O_NONBLOCK);
    if (device < 0 || ioctl(device, TUNSETIFF, &request) != 0) {
        perror(name);
        exit(1);
    }
    return device;
}

// Of an IP or a TCP header with no options (RFC 1071).
static uint16_t checksum(const void *header, uint32_t sum)
{
    uint16_t words[10] = {0};
    memcpy(words, header, sizeof words);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        sum += ntohs(words[i]);
    while (sum >> 16)
        sum = (sum & 0xffff) + (sum >> 16);
    return htons((uint16_t)~sum);
}

// As a host with no such connection would (RFC 9293, 3.5.2).
static void answer_with_reset(int device, const packet *sent)
{
    reset_packet in;
    memcpy(&in, sent->bytes, sizeof in);
    if (sent->size < sizeof in || in.ip.version != 4 || in.ip.protocol != IPPROTO_TCP || in.tcp.rst)
        return;
    reset_packet out = {.ip = {.version = 4,
                               .ihl = 5,
                               .tot_len = htons(sizeof out),
                               .ttl = 64,
                               .protocol = IPPROTO_TCP,
                               .saddr = in.ip.daddr,
                               .daddr = in.ip.saddr}};
    out.tcp.source = in.tcp.dest;
    out.tcp.dest = in.tcp.source;
    out.tcp.doff = 5;
    out.tcp.rst = 1;
    out.tcp.ack = !in.tcp.ack;
    out.tcp.seq = in.tcp.ack ? in.tcp.ack_seq : 0;
    out.tcp.ack_seq = in.tcp.ack ? 0 : htonl(ntohl(in.tcp.seq) + 1);
    // TCP's sum covers the addresses, its protocol number and its length too.
    const uint32_t from = ntohl(out.ip.saddr), to = ntohl(out.ip.daddr);
    out.tcp.check = checksum(&out.tcp, (from >> 16) + (from & 0xffff) + (to >> 16) + (to & 0xffff) +
                                           IPPROTO_TCP + sizeof out.tcp);
    out.ip.check = checksum(&out.ip, 0);
    if (write(device, &out, sizeof out) < 0)
        perror("reset");
}

static void take_packets(lane *self, uint64_t *seed)
{
    packet next = {0};
    for (ssize_t size; (size = read(self->from, next.bytes, sizeof next.bytes)) > 0;) {
        next.size = (size_t)size;
        next.due_ms = now_ms() + DELAY_MS + random_between(seed, -JITTER_MS, JITTER_MS);
        if (last_signal == SIGUSR2)
            answer_with_reset(self->from, &next);
        if (last_signal != SIGHUP)
            continue;
        if (random_between(seed, 0, 1) < LOSS || self->taken - self->delivered == PACKETS_IN_FLIGHT)
            self->lost++;
        else
            self->packets[self->taken++ % PACKETS_IN_FLIGHT] = next;
    }
}

// Returns how long it is until the next is due.
static int deliver_packets(lane *self)
{
    for (; self->delivered < self->taken; self->delivered++) {
        const packet *next = &self->packets[self->delivered % PACKETS_IN_FLIGHT];
        const double wait_ms = next->due_ms - now_ms();
        if (wait_ms > 0)
            return (int)wait_ms + 1;
        if (write(self->to, next->bytes, next->size) < 0)
            self->lost++;
    }
    return IDLE_WAIT_MS;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: bad_link DEVICE DEVICE SEED\n", stderr);
        return 2;
    }
    const int signals[] = {SIGUSR1, SIGUSR2, SIGHUP, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        signal(signals[i], note_signal);
    uint64_t seed = strtoull(argv[3], NULL, 10);
    static lane there, back;
    there.from = back.to = make_device(argv[1]);
    there.to = back.from = make_device(argv[2]);

    while (last_signal != SIGTERM) {
        take_packets(&there, &seed);
        take_packets(&back, &seed);
        const int first_ms = deliver_packets(&there), second_ms = deliver_packets(&back);
        struct pollfd devices[] = {{there.from, POLLIN, 0}, {back.from, POLLIN, 0}};
        poll(devices, 2, first_ms < second_ms ? first_ms : second_ms);
    }
    printf("carried %zu packets and lost %zu, outages aside\n", there.taken + back.taken,
           there.lost + back.lost);
    return 0;
}
