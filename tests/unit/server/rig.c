// A host and a transport for the hub that need no thread, clock or socket.
#include "rig.h"

#include <stdlib.h>
#include <string.h>

#include "options.h"

/// Any time will do; this one is not round.
#define START_NS (1000 * NS_PER_S + 123456789)
/// 2027-01-15 08:00 UTC.
#define START_WALL_TIME_MS UINT64_C(1800000000000)
/// A talker gives up when it has heard nothing for this long.
#define PATIENCE_NS (60 * NS_PER_S)

// The host

static uint64_t read_clock(void *user)
{
    rig *self = user;
    // A room's turn reads the clock as it starts and as it ends.
    if (self->clock_reads_left > 0 && --self->clock_reads_left == 0) {
        if (self->during_slow_turn)
            self->during_slow_turn(self);
        self->now_ns += self->slow_turn_ns;
    }
    return self->now_ns;
}

static uint64_t read_wall_time_ms(void *user)
{
    return START_WALL_TIME_MS + (((rig *)user)->now_ns - START_NS) / NS_PER_MS;
}

/// The rig flushes the hub before each wait.
static void wake_hub(void *user)
{
    (void)user;
}

static bool add_job(void *user, job *added)
{
    rig *self = user;
    self->newest_job = added;
    return schedule_add(&self->schedule, added, self->now_ns);
}

static void wake_job(void *user, job *woken)
{
    rig *self = user;
    schedule_wake(&self->schedule, woken, self->now_ns);
}

static void start_chore(void *user, chore *started)
{
    rig *self = user;
    assert_true(self->chore_count < RIG_MAX_CHORES);
    self->chores[self->chore_count++] = started;
}

static bool fill_random(void *user, void *bytes, size_t size)
{
    rig *self = user;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)random_bits(&self->seed);
    return true;
}

static void write_log(void *file, const char *line, size_t size)
{
    fwrite(line, 1, size, file);
}

hub *rig_hub(rig *self)
{
    if (!self->hub) {
        const hub_host host = {.now_ns = read_clock,
                               .wall_time_ms = read_wall_time_ms,
                               .wake_hub = wake_hub,
                               .add_job = add_job,
                               .wake_job = wake_job,
                               .start_chore = start_chore,
                               .fill_random = fill_random,
                               .user = self,
                               .log = &self->logger};
        self->hub = hub_create(&self->limits, &host);
    }
    return self->hub;
}

// The transport

static size_t carry(rig_link *self, const shared_frame *frame, size_t offset)
{
    assert_false(self->output_ended);
    size_t carried = 0;
    for (size_t i = 0; i < frame->piece_count; i++) {
        const wire_bytes part = frame->pieces[i];
        const size_t skipped = offset < part.size ? offset : part.size;
        const size_t left = part.size - skipped;
        const size_t size = left < self->window_bytes ? left : self->window_bytes;
        offset -= skipped;
        self->window_bytes -= size;
        carried += size;
        (self->divert ? self->divert : talker_receive)(&self->talker,
                                                       (wire_bytes){part.data + skipped, size});
    }
    return carried;
}

static size_t try_write(void *link, shared_frame *const *frames, size_t count)
{
    rig_link *self = link;
    assert_null(self->partial);
    self->writes++;
    shared_frame_release(self->last_frame);
    self->last_frame = shared_frame_retain(frames[count - 1]);
    size_t written = 0;
    for (size_t i = 0; i < count; i++)
        written += carry(self, frames[i], 0);
    return written;
}

static bool write_rest(void *link, shared_frame *frame, size_t offset)
{
    rig_link *self = link;
    self->partial = frame;
    self->partial_offset = offset;
    return true;
}

static void set_reading(void *link, bool reading)
{
    ((rig_link *)link)->reading = reading;
}

static void stop_pacing(void *link)
{
    (void)link;
}

static void end_output(void *link)
{
    ((rig_link *)link)->output_ended = true;
}

static void close_link(void *link)
{
    rig_link *self = link;
    self->connection = NULL;
    self->output_ended = true;
    shared_frame_release(self->partial);
    self->partial = NULL;
}

static const transport fake = {.try_write = try_write,
                               .write_rest = write_rest,
                               .set_reading = set_reading,
                               .stop_pacing = stop_pacing,
                               .end_output = end_output,
                               .close = close_link};

void rig_let_read(talker *client, size_t bytes)
{
    rig_link *self = link_of(client);
    self->window_bytes = bytes;
    if (!self->partial)
        return;
    self->partial_offset += carry(self, self->partial, self->partial_offset);
    if (self->partial_offset == self->partial->size) {
        shared_frame_release(self->partial);
        self->partial = NULL;
        connection_on_written(self->connection);
    }
}

static void send_bytes(talker *client, wire_bytes bytes)
{
    rig_link *self = link_of(client);
    if (self->connection && self->reading && self->unread_size == 0) {
        connection_on_bytes(self->connection, bytes);
        return;
    }
    uint8_t *unread = realloc(self->unread, self->unread_size + bytes.size);
    if (!unread)
        abort();
    memcpy(unread + self->unread_size, bytes.data, bytes.size);
    self->unread = unread;
    self->unread_size += bytes.size;
}

// Running

static bool read_one_backlog(rig *self)
{
    for (size_t i = 0; i < self->link_count; i++) {
        rig_link *link = &self->links[i];
        if (link->connection && link->reading && link->unread_size > 0) {
            connection_on_bytes(link->connection, (wire_bytes){link->unread, link->unread_size});
            link->unread_size = 0;
            return true;
        }
    }
    return false;
}

static bool run_one_chore(rig *self)
{
    if (self->chore_count == 0 || self->chores_held)
        return false;
    chore *first = self->chores[0];
    memmove(self->chores, self->chores + 1, --self->chore_count * sizeof *self->chores);
    first->work(first);
    hub_finish_chore(self->hub, first);
    return true;
}

static bool run_one_turn(rig *self)
{
    job *taken = schedule_take(&self->schedule, self->now_ns);
    if (!taken)
        return false;
    self->turns++;
    self->clock_reads_left = taken == self->slow_job ? 2 : 0;
    const uint64_t due_ns = taken->run(taken, self->workspace);
    schedule_finish(&self->schedule, taken, due_ns, self->now_ns);
    if (due_ns == JOB_DONE)
        taken->retire(taken);
    return true;
}

/// Returns false if there was nothing to do.
static bool do_one_thing(rig *self)
{
    if (self->now_ns >= self->next_sweep_ns) {
        self->next_sweep_ns = self->now_ns + HUB_SWEEP_PERIOD_MS * NS_PER_MS;
        hub_sweep(rig_hub(self));
    }
    hub_flush(rig_hub(self));
    const bool did = read_one_backlog(self) || run_one_chore(self) || run_one_turn(self);
    hub_flush(self->hub);
    return did;
}

static void sleep_until_due(rig *self, uint64_t latest_ns)
{
    uint64_t wake_ns = schedule_next_due_ns(&self->schedule);
    if (self->next_sweep_ns < wake_ns)
        wake_ns = self->next_sweep_ns;
    wake_ns += random_bits(&self->seed) % (self->max_lateness_ns + 1);
    if (wake_ns > self->now_ns)
        self->now_ns = wake_ns < latest_ns ? wake_ns : latest_ns;
}

void rig_run_for(rig *self, uint64_t duration_ns)
{
    const uint64_t end_ns = self->now_ns + duration_ns;
    while (self->now_ns <= end_ns) {
        if (do_one_thing(self))
            continue;
        if (self->now_ns == end_ns)
            return;
        sleep_until_due(self, end_ns);
    }
}

void rig_settle(rig *self)
{
    rig_run_for(self, 0);
}

static bool wait_for_bytes(talker *client)
{
    const rig_link *link = link_of(client);
    rig *self = link->rig;
    const uint64_t writes = link->writes;
    const uint64_t end_ns = self->now_ns + PATIENCE_NS;
    while (link->writes == writes && !link->output_ended && self->now_ns < end_ns)
        if (!do_one_thing(self) && link->writes == writes)
            sleep_until_due(self, end_ns);
    return link->writes != writes;
}

// Rooms and clients

world *rig_make_world(const rig *self, const char *fields)
{
    const size_t size = strlen(fields) + sizeof "{}";
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    char *json = wire_arena_allocate(&arena, size, 1);
    snprintf(json, size, "{%s}", fields);
    const ProtobufCMessage *scene = read_test_json(&orrery__v1__scene__descriptor, json, &arena);
    wire_error error;
    world *made = world_create((const Orrery__V1__Scene *)scene, &self->limits.world, &error);
    wire_arena_release(&arena);
    if (!made)
        fail_msg("%s", error.message);
    return made;
}

world *rig_open_room(rig *self, const char *name, const char *fields)
{
    world *made = rig_make_world(self, fields);
    wire_error error;
    if (!hub_open_room(rig_hub(self), name, made, false, &error))
        fail_msg("%s", error.message);
    return made;
}

talker *rig_connect(rig *self)
{
    assert_true(self->link_count < RIG_MAX_CLIENTS);
    rig_link *link = &self->links[self->link_count++];
    *link = (rig_link){.talker = {.send = send_bytes, .wait = wait_for_bytes},
                       .rig = self,
                       .window_bytes = SIZE_MAX,
                       .reading = true};
    connection *opened = connection_open(rig_hub(self), &fake, link, "fake");
    link->connection = link->output_ended ? NULL : opened;
    return &link->talker;
}

talker *rig_client(rig *self)
{
    talker *client = rig_connect(self);
    talker_greet(client);
    return client;
}

talker *rig_member(rig *self, const char *room, const char *role, uint32_t snapshot_rate)
{
    talker *client = rig_client(self);
    ask(client, "'join': {'room': '%s', 'role': '%s', 'snapshot_rate': %u, 'velocities': true}",
        room, role, snapshot_rate);
    if (snapshot_rate > 0)
        talker_await_snapshot(client, 0);
    return client;
}

const Orrery__V1__RoomInfo *rig_room_info(talker *client, const char *room)
{
    const Orrery__V1__RoomList *list = ask(client, "'list_rooms': {}")->room_list;
    for (size_t i = 0; i < list->n_rooms; i++)
        if (strcmp(list->rooms[i]->name, room) == 0)
            return list->rooms[i];
    fail_msg("no room %s is listed", room);
    abort();
}

bool rig_logged(rig *self, const char *words)
{
    fflush(self->log);
    return strstr(self->log_text, words) != NULL;
}

// The fixture

static server_limits default_limits(void)
{
    char *const nothing[] = {NULL};
    options defaults;
    wire_error error;
    assert_true(options_parse(&defaults, 0, nothing, nothing, &error));
    options_release(&defaults);
    return defaults.limits;
}

int rig_set_up(void **state)
{
    rig *self = calloc(1, sizeof *self);
    if (!self)
        return -1;
    *state = self;
    self->limits = default_limits();
    self->limits.world.store = geometry_store_create();
    self->limits.world.read_script_clock_ns = stopped_clock_ns;
    self->limits.max_connections = RIG_MAX_CLIENTS;
    // Talkers do not answer probes, and most tests are not about that.
    self->limits.silence_timeout_ms *= 1000;
    self->now_ns = START_NS;
    self->log = open_memstream(&self->log_text, &self->log_size);
    self->logger = (logger){write_log, self->log};
    const orr_workspace_def def = orr_default_workspace();
    return orr_workspace_create(&def, &self->workspace, NULL) == ORR_OK ? 0 : -1;
}

int rig_tear_down(void **state)
{
    rig *self = *state;
    self->chores_held = false;
    self->slow_job = NULL;
    hub_stop(rig_hub(self));
    rig_run_for(self, 2 * NS_PER_S);
    assert_true(hub_has_stopped(self->hub));
    assert_int_equal(self->schedule.job_count, 0);

    for (size_t i = 0; i < self->link_count; i++) {
        assert_null(self->links[i].connection);
        talker_release(&self->links[i].talker);
        shared_frame_release(self->links[i].last_frame);
        free(self->links[i].unread);
    }
    hub_destroy(self->hub);
    assert_int_equal(geometry_store_get_totals(self->limits.world.store).count, 0);
    geometry_store_release(self->limits.world.store);
    schedule_release(&self->schedule);
    orr_workspace_destroy(self->workspace);
    fclose(self->log);
    free(self->log_text);
    free(self);
    return 0;
}
