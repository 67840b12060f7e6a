// Turns a program's wishes into commands aimed at ticks, and hides the predictor's corrections.
#include "driver.h"

#include <float.h>
#include <stdlib.h>

#include "connection.h"
#include "pacing.h"

// A correction shrinks by a factor of e in this time.
#define SMOOTHING_S 0.1
// A greater one is shown at once: gliding so far would look like flight.
#define SNAP_M 2.0
#define RETRY_S 0.25
// What the server's contacts add to the steering rule on open ground.
#define RULE_ERROR_M 0.001

static walk_rule rule_for(const orr_client *client, const body_record *record)
{
    const orr_client_room *room = &client->mirror.room;
    return walk_rule_make(&record->steering, client->timing.gravity, room->units_per_metre,
                          room->tick_rate);
}

void driver_on_snapshot(orr_client *client, const Orrery__V1__Snapshot *snapshot)
{
    driver *self = client->timing.driver;
    const body_record *record = id_table_find(&client->mirror.bodies, self->body);
    predictor *model = &self->predictor;
    if (!record || snapshot->tick < model->base_tick) {
        self->body = 0;
        return;
    }
    model->rule = rule_for(client, record);
    predictor_note_applied(model, snapshot->tick, client->timing.time.applied_request);
    const vec3 position = vector_read(record->body.pose.position);
    // Both ends of a span are rounded, by up to half a step along each axis.
    const double tolerance = 1.5 * client->timing.quantum + RULE_ERROR_M * model->rule.metre +
                             2 * (double)FLT_EPSILON * vector_length(position);
    predictor_reconcile(model, snapshot->tick, position, tolerance);
    if (snapshot->paused)
        model->base.position = position;
}

// A command sent now acts over the tick that follows this one.
static double tick_to_draw(const orr_client *client, uint64_t now_us)
{
    const server_clock *clock = &client->timing.clock;
    return fmax(server_clock_tick(clock, now_us, clock->safe_delay_s) - 1,
                (double)client->mirror.tick);
}

static driver *driver_for(orr_client *client, const body_record *record, uint64_t now_us)
{
    driver *self = client->timing.driver;
    if (self && self->body == record->body.id)
        return self;
    if (!self)
        self = client->timing.driver = malloc(sizeof *self);
    if (!self)
        return NULL;
    const walk_rule rule = rule_for(client, record);
    *self = (driver){.body = record->body.id,
                     .drawn_us = now_us,
                     .predicted = vector_read(record->body.pose.position),
                     .prediction.tick = tick_to_draw(client, now_us)};
    predictor_start(&self->predictor, &rule, client->mirror.tick, self->predicted);
    return self;
}

static bool has_news(const driver *self, vec3 velocity, uint64_t now_us)
{
    if (self->predictor.refused)
        return seconds_between(self->sent_us, now_us) >= RETRY_S;
    return !self->sent.request || self->jump_waits ||
           vector_length(vector_difference(velocity, self->sent.velocity)) != 0;
}

// At most one command goes for each tick; what comes too soon waits for a later frame.
static void send_news(orr_client *client, driver *self, const double velocity[3], uint64_t now_us)
{
    const orr_client_time *time = &client->timing.time;
    const bool runs = time->pace > 0;
    const uint64_t undrawn = (uint64_t)ceil(self->prediction.tick);
    const uint64_t tick = runs && undrawn > time->command_tick ? undrawn : time->command_tick;
    const steer_input input = {
        .tick = tick, .velocity = vector_read(velocity), .jump = self->jump_waits};
    if (!has_news(self, input.velocity, now_us) ||
        (runs && self->sent.request && tick <= self->sent.tick) ||
        self->predictor.input_count == PREDICTOR_INPUTS)
        return;
    if (runs)
        orr_client_aim_next(client, tick);
    self->sent = input;
    self->sent.request =
        orr_client_steer(client, orr_client_by_id(self->body), velocity, input.jump);
    self->sent_us = now_us;
    self->jump_waits = false;
    if (self->sent.request)
        predictor_add(&self->predictor, self->sent);
}

// Whatever has been learnt since the last frame moves that frame's prediction; the offset undoes
// it.
static void absorb_correction(driver *self, double elapsed_s)
{
    const vec3 revised = predictor_at(&self->predictor, self->prediction.tick).position;
    const vec3 offset = vector_add(self->offset, 1, vector_difference(self->predicted, revised));
    self->offset = vector_length(offset) <= SNAP_M * self->predictor.rule.metre
                       ? vector_scale(offset, exp(-elapsed_s / SMOOTHING_S))
                       : (vec3){0};
}

static void draw(driver *self, const body_record *record)
{
    const walker now = predictor_at(&self->predictor, self->prediction.tick);
    orr_client_prediction *out = &self->prediction;
    self->predicted = now.position;
    out->pose = record->body.pose;
    out->on_ground = now.on_ground;
    vector_write(vector_add(now.position, 1, self->offset), out->pose.position);
    vector_write(vector_add(now.velocity, now.rising, self->predictor.rule.up), out->velocity);
}

const orr_client_prediction *orr_client_drive(orr_client *client, orr_client_ref character,
                                              const double velocity[3], bool jump, uint64_t now_us)
{
    const orr_client_time *time = orr_client_sync(client, now_us);
    const body_record *record = (const body_record *)orr_client_find_body(client, character);
    driver *self =
        time && record && record->body.is_character ? driver_for(client, record, now_us) : NULL;
    if (!self)
        return NULL;
    const double elapsed_s = fmax(seconds_between(self->drawn_us, now_us), 0);
    self->drawn_us = now_us;
    absorb_correction(self, elapsed_s);

    const double target = tick_to_draw(client, now_us);
    self->prediction.tick = time->pace > 0 ? follow(self->prediction.tick, target, elapsed_s,
                                                    time->pace * client->mirror.room.tick_rate)
                                           : target;
    double wish[3];
    const bool usable = velocity && isfinite(vector_length(vector_read(velocity)));
    vector_write(usable ? vector_read(velocity) : (vec3){0}, wish);
    // What queued up during a drop would be stale. Rejoining starts a new driver, which sends
    // afresh.
    if (client->phase == PHASE_OPEN) {
        self->jump_waits |= jump;
        send_news(client, self, wish, now_us);
    }
    draw(self, record);
    return &self->prediction;
}
