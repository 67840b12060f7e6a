// Carries bytes between a client and the rig, a millisecond at a time.
#include "far_player.h"

#include <stdlib.h>
#include <string.h>

typedef struct packet {
    STAILQ_ENTRY(packet) next;
    uint64_t due_ns;
    size_t size;
    uint8_t bytes[];
} packet;

static uint64_t draw_due_ns(far_player *self)
{
    const far_link *link = &self->link;
    const bool lost = random_between(&self->seed, 0, 1) < link->loss;
    return self->rig->now_ns + (link->delay_ms + (lost ? link->resend_ms : 0)) * NS_PER_MS +
           random_bits(&self->seed) % (link->jitter_ms * NS_PER_MS + 1);
}

static void post(packet_queue *queue, wire_bytes bytes, uint64_t due_ns)
{
    packet *sent = malloc(sizeof *sent + bytes.size);
    if (!sent)
        abort();
    *sent = (packet){.due_ns = due_ns, .size = bytes.size};
    memcpy(sent->bytes, bytes.data, bytes.size);
    STAILQ_INSERT_TAIL(queue, sent, next);
}

static packet *take(packet_queue *queue, uint64_t now_ns)
{
    packet *first = STAILQ_FIRST(queue);
    if (!first || first->due_ns > now_ns)
        return NULL;
    STAILQ_REMOVE_HEAD(queue, next);
    return first;
}

static size_t try_write(void *link, shared_frame *const *frames, size_t count)
{
    far_player *self = link;
    const uint64_t due_ns = draw_due_ns(self);
    size_t written = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t part = 0; part < frames[i]->piece_count; part++)
            post(&self->down, frames[i]->pieces[part], due_ns);
        written += frames[i]->size;
    }
    return written;
}

static void set_reading(void *link, bool reading)
{
    (void)link;
    (void)reading;
}

static void do_nothing(void *link)
{
    (void)link;
}

static void close_link(void *link)
{
    ((far_player *)link)->connection = NULL;
}

static void dial(far_player *self)
{
    static const transport slow = {.try_write = try_write,
                                   .set_reading = set_reading,
                                   .stop_pacing = do_nothing,
                                   .end_output = do_nothing,
                                   .close = close_link};
    self->connection = connection_open(rig_hub(self->rig), &slow, self, "far");
}

static void drop(far_player *self)
{
    if (self->connection)
        connection_drop(self->connection);
    rig_settle(self->rig);
    for (packet *lost;
         (lost = take(&self->up, UINT64_MAX)) || (lost = take(&self->down, UINT64_MAX));)
        free(lost);
}

void far_cut(far_player *self)
{
    drop(self);
    orr_client_connection_lost(self->client, "cut");
}

uint64_t far_now_us(const far_player *self)
{
    return 77777777 + (uint64_t)((double)self->rig->now_ns / 1e3 * (1 + self->link.drift));
}

static void hear(far_player *self, const orr_client_event *event)
{
    assert_int_not_equal(event->kind, ORR_CLIENT_EVENT_DISCONNECTED);
    if (event->kind == ORR_CLIENT_EVENT_DIAL)
        dial(self);
    if (event->kind != ORR_CLIENT_EVENT_REPLY)
        return;
    self->replied = event->request;
    self->reply_tick = event->tick;
    self->status = event->status;
    self->hit_body = event->hit_count ? event->hits[0]->body : 0;
    self->refusals += event->status != ORR_CLIENT_OK;
}

static void exchange(far_player *self)
{
    for (packet *next; (next = take(&self->down, self->rig->now_ns)); free(next))
        orr_client_receive(self->client, next->bytes, next->size, far_now_us(self));
    for (const orr_client_event *event; (event = orr_client_poll(self->client, far_now_us(self)));)
        hear(self, event);
    size_t size = 0;
    const void *output = orr_client_output(self->client, &size);
    if (size > 0 && self->connection) {
        post(&self->up, (wire_bytes){output, size}, draw_due_ns(self));
        orr_client_sent(self->client, size, far_now_us(self));
    }
    for (packet *next; self->connection && (next = take(&self->up, self->rig->now_ns)); free(next))
        connection_on_bytes(self->connection, (wire_bytes){next->bytes, next->size});
}

void far_run_ms(far_player *self, uint64_t duration_ms)
{
    const uint64_t end_ns = self->rig->now_ns + duration_ms * NS_PER_MS;
    exchange(self);
    while (self->rig->now_ns < end_ns) {
        rig_run_for(self->rig, NS_PER_MS);
        if (world_tick(self->world) != self->tick)
            self->tick_seen_ns = self->rig->now_ns;
        self->tick = world_tick(self->world);
        exchange(self);
    }
}

void far_await(far_player *self, uint64_t request)
{
    for (int waited_ms = 0; self->replied != request; waited_ms++) {
        assert_true(waited_ms < 5000);
        far_run_ms(self, 1);
    }
}

void far_start(far_player *self, rig *server, const char *fields, far_link link,
               const orr_client_join_def *join)
{
    orr_client_def def = orr_default_client();
    def.user = "ann";
    *self = (far_player){server, rig_open_room(server, "far", fields), orr_client_create(&def),
                         link, .seed = 6};
    STAILQ_INIT(&self->up);
    STAILQ_INIT(&self->down);
    dial(self);
    const orr_client_join_def usual = orr_default_client_join("far", ORR_CLIENT_ROLE_PLAYER);
    far_await(self, orr_client_join(self->client, join ? join : &usual));
    assert_int_equal(self->status, ORR_CLIENT_OK);
    for (int waited_ms = 0; waited_ms < 5000 && !orr_client_body_count(self->client); waited_ms++)
        far_run_ms(self, 1);
}

void far_stop(far_player *self)
{
    drop(self);
    orr_client_destroy(self->client);
}

double far_true_tick(const far_player *self)
{
    const double age_s = (double)(self->rig->now_ns - self->tick_seen_ns) / 1e9;
    return (double)self->tick + age_s * world_describe(self->world).tick_rate;
}

orr_vec3 far_true_position(const far_player *self, uint32_t id)
{
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    world_changes all;
    assert_true(world_changes_since(self->world, WORLD_FROM_NOTHING, &arena, &all));
    assert_int_equal(all.bodies[id - 1].id, id);
    const orr_vec3 position = all.bodies[id - 1].state.position;
    wire_arena_release(&arena);
    return position;
}
