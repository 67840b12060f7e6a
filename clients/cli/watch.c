// `orrery watch`: follows a room, and prints or draws each snapshot.
#include <limits.h>
#include <signal.h>
#include <string.h>

#include "commands.h"
#include "complain.h"
#include "flags.h"
#include "game_lines.h"
#include "link.h"
#include "print.h"
#include "screen.h"
#include "signals.h"
#include "wire/state_line.h"

typedef struct watcher {
    const invocation *call;
    orr_client *client;
    signal_set signals;
    /// Whether to draw on the alternate screen, and whether it is showing.
    bool live, on_screen;
    bool connected;
    /// Whether the mirror holds a snapshot from this connection.
    bool streaming;
    uint64_t tick, snapshots;
    bool paused;
    /// What a replay has last said that it left out.
    char skipped[256];
    int exit_code;
} watcher;

static void print_state_line(const orr_client *client, uint64_t tick)
{
    state_line line = state_line_begin(stdout, tick, NULL, true);
    for (size_t i = 0; i < orr_client_body_count(client); i++) {
        const orr_client_body *body = orr_client_body_at(client, i);
        state_line_body entry = {.id = body->id, .name = body->name, .awake = body->awake};
        memcpy(entry.position, body->pose.position, sizeof entry.position);
        memcpy(entry.rotation, body->pose.rotation, sizeof entry.rotation);
        memcpy(entry.velocity, body->velocity, sizeof entry.velocity);
        memcpy(entry.angular_velocity, body->angular_velocity, sizeof entry.angular_velocity);
        state_line_add(&line, &entry);
    }
    state_line_end(&line);
}

static bool prints_lines(const invocation *call)
{
    return call->flags[FLAG_EVENTS].given || call->flags[FLAG_GAME].given;
}

static void print_table(const watcher *self)
{
    write_body_table(stdout, self->client, self->tick, self->paused,
                     (table_layout){INT_MAX, INT_MAX, "\n"});
    putchar('\n');
}

static void draw(watcher *self)
{
    if (!self->on_screen)
        screen_enter();
    self->on_screen = true;
    write_body_table(stdout, self->client, self->tick, self->paused, screen_begin_frame());
    screen_end_frame();
    screen_show_status(*self->skipped ? self->skipped : "Ctrl-C to quit");
}

static void leave_screen(watcher *self)
{
    if (self->on_screen)
        screen_leave();
    self->on_screen = false;
}

static void finish(watcher *self, int exit_code)
{
    leave_screen(self);
    self->exit_code = exit_code;
    link_close(self->client);
    signals_close(&self->signals);
}

// To follow a body that is yet to come is allowed, but more often it is a slip.
static void warn_of_missing_centre(const watcher *self)
{
    const char *followed = self->call->flags[FLAG_FOLLOW].text;
    if (followed && !orr_client_find_body(self->client, body_operand(followed)))
        fail("warning: there is no body %s to follow yet", wire_quote(followed).text);
}

static void note_skip(watcher *self, const char *skipped)
{
    if (skipped && !self->live && strncmp(skipped, self->skipped, sizeof self->skipped - 1) != 0)
        fail("warning: %s", skipped);
    snprintf(self->skipped, sizeof self->skipped, "%s", skipped ? skipped : "");
}

static void on_snapshot(watcher *self, const orr_client_event *event)
{
    const invocation *call = self->call;
    if (!self->streaming && self->snapshots > 0 && !self->live)
        fputs("orrery: reconnected\n", stderr);
    if (self->snapshots == 0)
        warn_of_missing_centre(self);
    if (event->playback)
        note_skip(self, event->playback->skipped);
    self->streaming = true;
    self->tick = event->playback ? event->playback->tick : event->tick;
    self->paused = event->paused;
    bool last = ++self->snapshots == flag_whole(call, FLAG_COUNT);

    if (call->flags[FLAG_JSON].given) {
        print_state_line(self->client, self->tick);
    } else if (self->live && !last) {
        draw(self);
    } else if (!prints_lines(call)) {
        // The last table goes on the user's own screen, where it stays.
        leave_screen(self);
        if (self->snapshots > 1)
            putchar('\n');
        print_table(self);
    }
    if (!flush_output() || last)
        finish(self, EXIT_DONE);
}

static void on_drop(watcher *self, const orr_client_event *cause)
{
    wire_error notice;
    wire_fail(&notice, WIRE_CODE(UNSPECIFIED), "%s; reconnecting", cause->message);
    if (self->on_screen) {
        screen_show_status(notice.message);
        flush_output();
    } else if (self->streaming) {
        fail("%s", notice.message);
    }
    self->streaming = false;
}

static void join(watcher *self)
{
    const invocation *call = self->call;
    const orr_client_role role = flag_role(call);
    orr_client_interest_def interest;
    orr_client_join_def def =
        link_stream(call, call->operands[0], role ? role : ORR_CLIENT_ROLE_SPECTATOR, &interest);
    def.velocities = true;
    def.events = call->flags[FLAG_EVENTS].given;
    // This fails only if the connection has ended, which is the next event.
    orr_client_join(self->client, &def);
}

static void on_event(void *user, orr_client *client, const orr_client_event *event)
{
    watcher *self = user;
    const invocation *call = self->call;
    if (event->kind == ORR_CLIENT_EVENT_CONNECTED) {
        self->connected = true;
        join(self);
    } else if (!self->connected) {
        finish(self, fail_to_connect(call, event));
    } else if (event->kind == ORR_CLIENT_EVENT_SNAPSHOT) {
        on_snapshot(self, event);
    } else if (event->incident) {
        print_incident(client, event, call->flags[FLAG_JSON].given);
    } else if (event->kind == ORR_CLIENT_EVENT_DROPPED) {
        on_drop(self, event);
    } else if (event->status != ORR_CLIENT_OK) {
        leave_screen(self);
        finish(self, fail_for_event(call, event, NULL));
    } else if (call->flags[FLAG_GAME].given) {
        print_game_event(client, event, call->flags[FLAG_JSON].given);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    watcher *self = handle->data;
    if (number != SIGWINCH && number != SIGTSTP) {
        finish(self, EXIT_DONE);
        return;
    }
    if (number == SIGTSTP) {
        leave_screen(self);
        raise(SIGSTOP);
    }
    if (self->streaming) {
        draw(self);
        flush_output();
    }
}

int run_watch(const invocation *call, uv_loop_t *loop)
{
    // A frame goes out in one write, so that it does not tear.
    static char output_buffer[65536];
    setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);

    watcher self = {call, .live = !call->flags[FLAG_JSON].given && !prints_lines(call) &&
                                  screen_available()};
    self.client = link_open(call, loop, LINK_FOR_EVER, on_event, &self);
    if (!self.client)
        return fail("out of memory");
    // In a pipe there is nothing to restore, and a signal must work even while a write is blocked.
    static const int terminal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP, 0};
    if (self.live)
        signals_start(&self.signals, loop, terminal_signals, on_signal, &self);
    uv_run(loop, UV_RUN_DEFAULT);
    return self.exit_code;
}
