// Encodes each snapshot as a stream does, in both encodings, and decodes the compact one.
#include "bench/stream_meter.h"

#include <string.h>

#include "bench/orrery_engine.h"
#include "bench/run.h"
#include "bench/scenes.h"
#include "compact/frame.h"
#include "world/quantise.h"

enum {
    SCENE_TICK_RATE = 60
};

static void require(bool condition, const char *step)
{
    if (!condition)
        bench_fail(step, "failed");
}

static double now_ns(void)
{
    return bench_now().cpu_ms * 1e6;
}

// Returns the size on the wire, length prefix included.
static size_t pack(Orrery__V1__Snapshot *snapshot, wire_arena *arena)
{
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_SNAPSHOT;
    message.snapshot = snapshot;
    const size_t size = protobuf_c_message_get_packed_size(&message.base);
    uint8_t *bytes = wire_arena_allocate(arena, size, 1);
    require(bytes, "packing");
    protobuf_c_message_pack(&message.base, bytes);
    size_t prefix = 1;
    while (size >> (7 * prefix))
        prefix++;
    return prefix + size;
}

static bool restore(void *grid, const compact_state *state, wire_error *error)
{
    (void)error;
    compact_body body;
    compact_dequantise(grid, state, &body);
    return true;
}

static bool has_moved(stream_meter *self, const compact_state *state)
{
    if (state->id >= self->id_limit) {
        compact_state *more = bench_allocate(2 * (size_t)state->id, sizeof *more);
        if (self->last_states)
            memcpy(more, self->last_states, self->id_limit * sizeof *more);
        free(self->last_states);
        self->last_states = more;
        self->id_limit = 2 * (size_t)state->id;
    }
    const compact_state last = self->last_states[state->id];
    self->last_states[state->id] = *state;
    return ((last.form ^ state->form) & COMPACT_LARGEST_MASK) ||
           memcmp(last.vectors, state->vectors, COMPACT_VELOCITY * sizeof *last.vectors) != 0;
}

static void measure_compact(stream_meter *self, world_changes changes)
{
    stream_totals *totals = &self->totals;
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    const double start_ns = now_ns();
    compact_frame frame;
    require(
        compact_frame_begin(&frame, &self->encoder, changes.body_count, &arena, &changes.snapshot),
        "encoding");
    for (size_t i = 0; i < changes.body_count; i++) {
        world_quantise(&self->grid, &changes.bodies[i], self->velocities,
                       compact_frame_next(&frame));
        compact_frame_add(&frame);
    }
    require(compact_frame_end(&frame), "encoding");
    totals->compact_bytes += (double)pack(&changes.snapshot, &arena);
    const double encoded_ns = now_ns();
    totals->compact_ns += encoded_ns - start_ns;

    wire_error error;
    if (!compact_decode(&self->decoder, &changes.snapshot, SIZE_MAX, restore, &self->grid, &error))
        bench_fail("decoding", error.message);
    totals->decode_ns += now_ns() - encoded_ns;
    for (size_t i = 0; i < changes.body_count; i++) {
        compact_state state;
        world_quantise(&self->grid, &changes.bodies[i], false, &state);
        totals->moved_bodies += has_moved(self, &state);
    }
    wire_arena_release(&arena);
}

static void measure_plain(stream_meter *self, world_changes changes)
{
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    const double start_ns = now_ns();
    require(plain_add_states(&self->baseline, self->velocities, &changes, &arena), "encoding");
    self->totals.plain_bytes += (double)pack(&changes.snapshot, &arena);
    self->totals.plain_ns += now_ns() - start_ns;
    wire_arena_release(&arena);
}

static void measure(stream_meter *self, const world_changes *changes)
{
    measure_compact(self, *changes);
    measure_plain(self, *changes);
    self->totals.snapshots++;
    if (!self->started)
        self->totals = (stream_totals){0};
    self->started = true;
}

static bool is_due(const stream_meter *self, uint64_t tick, uint32_t tick_rate)
{
    return tick == 0 || tick * self->rate / tick_rate != (tick - 1) * self->rate / tick_rate;
}

static orr_workspace *begin(stream_meter *meters, size_t count,
                            const Orrery__V1__Precision *precision)
{
    for (size_t m = 0; m < count; m++) {
        require(compact_grid_init(&meters[m].grid, precision), "the precision");
        meters[m].encoder.table.velocities = meters[m].velocities;
    }
    const orr_workspace_def def = orr_default_workspace();
    orr_workspace *workspace = NULL;
    orr_error error;
    if (orr_workspace_create(&def, &workspace, &error) != ORR_OK)
        bench_fail("Orrery", error.message);
    return workspace;
}

static void end(stream_meter *meters, size_t count, orr_workspace *workspace)
{
    for (size_t m = 0; m < count; m++) {
        compact_encoder_release(&meters[m].encoder);
        compact_decoder_release(&meters[m].decoder);
        plain_baseline_release(&meters[m].baseline);
        free(meters[m].last_states);
    }
    orr_workspace_destroy(workspace);
}

void meter_scene(stream_meter *meters, size_t count, bench_scene scene, uint32_t seconds)
{
    Orrery__V1__Precision precision;
    wire_error error;
    require(
        compact_settle_precision(NULL, (compact_reach){.units_per_metre = 1}, &precision, &error),
        "the precision");
    orr_workspace *workspace = begin(meters, count, &precision);
    orr_body_id *handles = bench_allocate(scene.body_count, sizeof *handles);
    orr_system *system = bench_build_system(&scene, handles);
    world_changes changes = {.snapshot = ORRERY__V1__SNAPSHOT__INIT,
                             .bodies = bench_allocate(scene.body_count, sizeof(world_body)),
                             .body_count = scene.body_count};
    changes.snapshot.has_tick = true;
    for (uint32_t tick = 0; tick <= seconds * SCENE_TICK_RATE; tick++) {
        require(tick == 0 || orr_system_update(system, workspace, BENCH_TICK_S) == ORR_OK,
                "a step");
        changes.snapshot.tick = tick;
        for (size_t m = 0; m < count; m++) {
            if (!is_due(&meters[m], tick, SCENE_TICK_RATE))
                continue;
            for (size_t i = 0; i < scene.body_count; i++) {
                changes.bodies[i].id = (uint32_t)i + 1;
                orr_body_get_state(system, handles[i], &changes.bodies[i].state);
            }
            measure(&meters[m], &changes);
        }
    }
    free(changes.bodies);
    free(handles);
    orr_system_destroy(system);
    bench_scene_free(&scene);
    end(meters, count, workspace);
}

void meter_world(stream_meter *meters, size_t count, world *room, uint32_t seconds)
{
    orr_workspace *workspace = begin(meters, count, world_precision(room));
    const uint32_t tick_rate = world_describe(room).tick_rate;
    for (uint32_t tick = 0; tick <= seconds * tick_rate; tick++) {
        wire_error error;
        if (tick > 0 && !world_step(room, workspace, NULL, NULL, &error))
            bench_fail("a step", error.message);
        for (size_t m = 0; m < count; m++) {
            if (!is_due(&meters[m], tick, tick_rate))
                continue;
            wire_arena arena = {.limit_bytes = SIZE_MAX};
            world_changes changes;
            require(world_changes_since(room, meters[m].revision, &arena, &changes), "the changes");
            meters[m].revision = world_revision(room);
            measure(&meters[m], &changes);
            wire_arena_release(&arena);
        }
    }
    world_destroy(room);
    end(meters, count, workspace);
}
