// Does for an audience what a room would, and reads its parcels as a client would.
#include "unit/server/screening.h"

#include <string.h>

#include "room/tick_clock.h"
#include "wire/decode.h"
#include "wire/json.h"

static stage *make_stage(world *shown)
{
    if (!shown)
        fail_msg("%s", the.error.message);
    stage *self = wire_arena_allocate(&the.arena, 1, sizeof *self);
    *self = (stage){.audience = {.world = shown, .tick_rate = world_describe(shown).tick_rate}};
    return self;
}

stage *stage_record(world *live)
{
    stage *self = make_stage(live);
    self->writer = frames_writer_create(&self->audience);
    assert_non_null(self->writer);
    return self;
}

stage *stage_mirror(const reel *recorded)
{
    stage *self = make_stage(frames_create_mirror(recorded->pieces[0], &the.settings, &the.error));
    self->reader = frames_reader_create(&self->audience);
    assert_non_null(self->reader);
    return self;
}

void stage_close(stage *self)
{
    for (size_t i = 0; i < self->viewer_count; i++) {
        audience_remove(&self->audience, self->viewers[i].member);
        view_release(&self->viewers[i].view);
    }
    frames_writer_destroy(self->writer);
    frames_reader_destroy(self->reader);
    world_destroy(self->audience.world);
}

viewer *stage_admit(stage *self, const char *join)
{
    assert_true(self->viewer_count < MOST_VIEWERS);
    viewer *added = &self->viewers[self->viewer_count++];
    const member_settings settings = {
        .client = added,
        .gate = &added->gate,
        .user = "viewer",
        .role = ROLE_SPECTATOR,
        .join = (const Orrery__V1__Join *)wire_json_read(
            &orrery__v1__join__descriptor, "join", join, strlen(join), &the.arena, &the.error)};
    added->member = settings.join ? audience_add(&self->audience, &settings, &the.error) : NULL;
    if (!added->member)
        fail_msg("%s", the.error.message);
    view_expect_compact(&added->view, world_precision(self->audience.world));
    return added;
}

static Orrery__V1__Snapshot *read_snapshot(const shared_frame *frame)
{
    wire_reader reader = {.limit_bytes = SIZE_MAX};
    wire_bytes whole = {0};
    for (size_t i = 0; i < frame->piece_count && !whole.data; i++) {
        wire_bytes rest = frame->pieces[i];
        wire_reader_next(&reader, &rest, &whole);
    }
    ProtobufCMessage *message = NULL;
    if (wire_decode(&orrery__v1__server_message__descriptor, whole, WIRE_STRICT, &the.arena,
                    &message, &the.error) != WIRE_DECODED)
        fail_msg("%s", the.error.message);
    wire_reader_release(&reader);
    return ((Orrery__V1__ServerMessage *)message)->snapshot;
}

void stage_publish(stage *self)
{
    mail_queue outbox = STAILQ_HEAD_INITIALIZER(outbox);
    assert_true(audience_publish(&self->audience, false, &outbox));
    for (mail *each = mail_pop(&outbox); each; each = mail_pop(&outbox)) {
        parcel *sent = (parcel *)each;
        Orrery__V1__Snapshot *snapshot = read_snapshot(sent->frame);
        for (size_t i = 0; i < sent->recipient_count; i++) {
            viewer *to = sent->recipients[i].client;
            assert_true(to->count < MOST_SNAPSHOTS);
            view_apply(&to->view, to->snapshots[to->count++] = snapshot);
        }
        parcel_destroy(sent);
    }
}

void stage_step(stage *self, reel *onto)
{
    world *live = self->audience.world;
    step(live, 1);
    assert_true(audience_note_events(&self->audience));
    stage_publish(self);
    reel_add(onto, frames_writer_take(self->writer,
                                      world_tick(live) * NS_PER_S / self->audience.tick_rate));
}

static void add_geometry(reel *self, piece *added)
{
    assert_true(self->geometry_count < MOST_PIECES);
    stored_geometry *kept = geometry_store_keep(
        self->store, (wire_bytes){added->body.data, added->body.size}, SIZE_MAX, &the.error);
    assert_non_null(kept);
    assert_memory_equal(kept->digest, added->digests.data, PIECE_DIGEST_BYTES);
    self->geometries[self->geometry_count++] = kept;
    piece_destroy(added);
}

void reel_add(reel *self, piece *first)
{
    if (!self->store)
        self->store = geometry_store_create();
    for (piece *each = first, *next = NULL; each; each = next) {
        next = each->next;
        each->next = NULL;
        if (each->kind == PIECE_GEOMETRY) {
            add_geometry(self, each);
            continue;
        }
        for (size_t at = 0; at < each->digests.size; at += PIECE_DIGEST_BYTES) {
            stored_geometry *named = geometry_store_find(self->store, each->digests.data + at);
            assert_non_null(named);
            stored_geometry_drop(named);
        }
        assert_true(self->count < MOST_PIECES);
        self->pieces[self->count++] = each;
    }
}

void reel_release(reel *self)
{
    for (size_t i = 0; i < self->count; i++)
        piece_destroy(self->pieces[i]);
    for (size_t i = 0; i < self->geometry_count; i++)
        stored_geometry_drop(self->geometries[i]);
    geometry_store_release(self->store);
}

void stage_open(stage *self, const reel *from, size_t index)
{
    if (!frames_reader_open(self->reader, from->pieces[index], from->store, &the.error))
        fail_msg("%s", the.error.message);
    assert_int_equal(frames_reader_next_tick(self->reader), from->pieces[index]->first_tick);
}

void stage_show(stage *self)
{
    world_skip_to(self->audience.world, frames_reader_next_tick(self->reader));
    if (!frames_reader_show(self->reader, &the.error))
        fail_msg("%s", the.error.message);
}
