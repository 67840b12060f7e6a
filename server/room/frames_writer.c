// Gathers a tap's frames into pieces. A piece's body grows by appending, as protobuf allows.
#include "room/frames.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "room/tap.h"
#include "room/tick_clock.h"

/// A piece is open for this long, which is what a crash can lose. Its keyframe costs as much as
/// some 20 frames.
#define PIECE_NS (8 * NS_PER_S)
/// A keyframe of this size or more lengthens its piece, so that a large room in which little moves
/// is not written out all the time.
#define LARGE_KEYFRAME_BYTES ((size_t)256 << 10)
#define LONGEST_PIECE_NS (16 * NS_PER_S)
/// A piece ends early once its frames take this much and a few times its keyframe, which bounds
/// what a seek decodes.
#define FULL_FRAMES_BYTES ((size_t)512 << 10)
#define FULL_FRAMES_KEYFRAMES 4
#define FIRST_CAPACITY_BYTES 4096

/// Of `Frames`: a field's number, and the wire type of bytes.
enum {
    KEYFRAME_TAG = 3 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
    FRAMES_TAG = 5 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
};

/// Geometries that are held, in order of digest once `tidy` has been.
typedef struct geometry_list {
    stored_geometry **items;
    size_t count, capacity;
} geometry_list;

struct frames_writer {
    tap tap;
    /// Null between pieces.
    piece *open;
    size_t capacity, keyframe_bytes, last_frame_bytes;
    geometry_list geometries;
    /// UINT64_MAX until the first `frames_writer_take` that finds the piece open.
    uint64_t closing_ns;

    /// Of the last piece that was closed, if there is one: its `digests`, and its last frame's
    /// hash.
    bool has_closed;
    piece_part named;
    uint64_t last_frame_hash;
    piece *done, **done_end;
};

// Geometry

static int by_digest(const void *left, const void *right)
{
    const stored_geometry *const *a = left;
    const stored_geometry *const *b = right;
    return memcmp((*a)->digest, (*b)->digest, GEOMETRY_DIGEST_BYTES);
}

static int compare_digests(const void *a, const void *b)
{
    return memcmp(a, b, GEOMETRY_DIGEST_BYTES);
}

static void tidy(geometry_list *self)
{
    if (self->count < 2)
        return;
    qsort(self->items, self->count, sizeof *self->items, by_digest);
    size_t kept = 1;
    for (size_t i = 1; i < self->count; i++)
        if (by_digest(&self->items[i], &self->items[kept - 1]) == 0)
            stored_geometry_drop(self->items[i]);
        else
            self->items[kept++] = self->items[i];
    self->count = kept;
}

static bool hold_geometries(geometry_list *self, const tapped_frame *frame)
{
    const size_t needed = self->count + frame->message.n_geometries;
    if (needed > self->capacity) {
        stored_geometry **items = realloc(self->items, 2 * needed * sizeof *items);
        if (!items)
            return false;
        *self = (geometry_list){items, self->count, 2 * needed};
    }
    for (size_t i = 0; i < frame->message.n_geometries; i++)
        self->items[self->count++] = stored_geometry_hold(frame->geometries[i]);
    return true;
}

static void drop_geometries(geometry_list *self)
{
    for (size_t i = 0; i < self->count; i++)
        stored_geometry_drop(self->items[i]);
    free(self->items);
    *self = (geometry_list){0};
}

// Closing a piece

static bool copy_part(piece_part *part, const uint8_t *data, size_t size)
{
    *part = (piece_part){size ? malloc(size) : NULL, 0};
    if (part->data)
        *part = (piece_part){memcpy(part->data, data, size), size};
    return part->size == size;
}

static void hand_over(frames_writer *self, piece *complete)
{
    *self->done_end = complete;
    self->done_end = &complete->next;
}

static bool hand_over_geometry(frames_writer *self, const stored_geometry *geometry)
{
    if (self->named.size > 0 &&
        bsearch(geometry->digest, self->named.data, self->named.size / GEOMETRY_DIGEST_BYTES,
                GEOMETRY_DIGEST_BYTES, compare_digests))
        return true;
    piece *made = piece_create(PIECE_GEOMETRY, 0, 0);
    if (!made || !copy_part(&made->body, geometry->shape.data, geometry->shape.size) ||
        !copy_part(&made->digests, geometry->digest, GEOMETRY_DIGEST_BYTES)) {
        piece_destroy(made);
        return false;
    }
    hand_over(self, made);
    return true;
}

static bool name_geometries(frames_writer *self)
{
    geometry_list *list = &self->geometries;
    piece_part *digests = &self->open->digests;
    tidy(list);
    if (list->count > 0 && !(digests->data = malloc(list->count * GEOMETRY_DIGEST_BYTES)))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (!hand_over_geometry(self, list->items[i]))
            return false;
        memcpy(digests->data + digests->size, list->items[i]->digest, GEOMETRY_DIGEST_BYTES);
        digests->size += GEOMETRY_DIGEST_BYTES;
    }
    free(self->named.data);
    return copy_part(&self->named, digests->data, digests->size);
}

static void forget_piece(frames_writer *self)
{
    drop_geometries(&self->geometries);
    self->open = NULL;
    self->closing_ns = UINT64_MAX;
}

/// The next piece's keyframe makes up for it.
static void lose_piece(frames_writer *self)
{
    piece_destroy(self->open);
    forget_piece(self);
    self->has_closed = false;
}

static void close_piece(frames_writer *self)
{
    if (!self->open)
        return;
    if (!name_geometries(self)) {
        lose_piece(self);
        return;
    }
    const piece_part body = self->open->body;
    self->last_frame_hash =
        XXH3_64bits(body.data + body.size - self->last_frame_bytes, self->last_frame_bytes);
    self->has_closed = true;
    hand_over(self, self->open);
    forget_piece(self);
}

// Filling a piece

/// Returns where `size` more bytes go, or null.
static uint8_t *extend(frames_writer *self, size_t size)
{
    piece_part *body = &self->open->body;
    if (size > self->capacity - body->size) {
        const size_t capacity = body->size + size + body->size / 2 + FIRST_CAPACITY_BYTES;
        uint8_t *data = realloc(body->data, capacity);
        if (!data)
            return NULL;
        body->data = data;
        self->capacity = capacity;
    }
    body->size += size;
    return body->data + body->size - size;
}

static size_t varint_size(size_t value)
{
    size_t size = 1;
    while (value >>= 7)
        size++;
    return size;
}

static uint8_t *put_varint(uint8_t *out, size_t value)
{
    for (; value >> 7; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

static bool append(frames_writer *self, uint8_t tag, const tapped_frame *frame)
{
    const ProtobufCMessage *message = &frame->message.base;
    const size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t *out = extend(self, 1 + varint_size(size) + size);
    if (!out)
        return false;
    *out = tag;
    protobuf_c_message_pack(message, put_varint(out + 1, size));
    self->last_frame_bytes = size;
    self->open->last_tick = frame->message.snapshot->tick;
    return hold_geometries(&self->geometries, frame);
}

static bool append_head(frames_writer *self, wire_arena *arena)
{
    Orrery__Storage__V1__Frames head = ORRERY__STORAGE__V1__FRAMES__INIT;
    head.has_format_version = true;
    head.format_version = FRAMES_FORMAT_VERSION;
    head.room = mirror_describe_original(self->tap.audience->world, arena);
    head.has_follows = self->has_closed;
    head.follows = self->last_frame_hash;
    uint8_t *out = head.room ? extend(self, protobuf_c_message_get_packed_size(&head.base)) : NULL;
    return out && protobuf_c_message_pack(&head.base, out) > 0;
}

static bool open_piece(frames_writer *self, const tapped_frame *first)
{
    const Orrery__V1__Snapshot *snapshot = first->message.snapshot;
    self->has_closed &= !snapshot->keyframe;
    self->open = piece_create(PIECE_FRAMES, snapshot->tick, snapshot->tick);
    self->capacity = 0;
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    tapped_frame keyframe = *first;
    const bool opened = self->open && append_head(self, &arena) &&
                        (snapshot->keyframe || tap_make_keyframe(&self->tap, &arena, &keyframe)) &&
                        append(self, KEYFRAME_TAG, &keyframe);
    wire_arena_release(&arena);
    self->keyframe_bytes = self->last_frame_bytes;
    return opened && (!self->has_closed || append(self, FRAMES_TAG, first));
}

static bool on_frame(tap *from, const tapped_frame *frame)
{
    frames_writer *self = (frames_writer *)from;
    if (frame->message.snapshot->keyframe)
        close_piece(self);
    if (!(self->open ? append(self, FRAMES_TAG, frame) : open_piece(self, frame))) {
        lose_piece(self);
        return false;
    }
    const size_t bytes = self->open->body.size - self->keyframe_bytes;
    if (bytes >= FULL_FRAMES_BYTES && bytes >= FULL_FRAMES_KEYFRAMES * self->keyframe_bytes)
        close_piece(self);
    return true;
}

// The writer

frames_writer *frames_writer_create(audience *live)
{
    frames_writer *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    const uint32_t rate = live->tick_rate < FRAMES_RATE ? live->tick_rate : FRAMES_RATE;
    *self = (frames_writer){.tap = {.rate = rate, .on_frame = on_frame},
                            .closing_ns = UINT64_MAX,
                            .done_end = &self->done};
    if (tap_start(&self->tap, live))
        return self;
    frames_writer_destroy(self);
    return NULL;
}

void frames_writer_destroy(frames_writer *self)
{
    if (!self)
        return;
    tap_stop(&self->tap);
    lose_piece(self);
    piece_destroy(self->done);
    free(self->named.data);
    free(self);
}

static piece *take_done(frames_writer *self)
{
    piece *done = self->done;
    self->done = NULL;
    self->done_end = &self->done;
    return done;
}

static uint64_t open_time_ns(const frames_writer *self)
{
    return self->keyframe_bytes < LARGE_KEYFRAME_BYTES ? PIECE_NS : LONGEST_PIECE_NS;
}

piece *frames_writer_take(frames_writer *self, uint64_t now_ns)
{
    if (self->open && self->closing_ns == UINT64_MAX)
        self->closing_ns = now_ns + open_time_ns(self);
    if (now_ns >= self->closing_ns)
        close_piece(self);
    return take_done(self);
}

uint64_t frames_writer_due_ns(const frames_writer *self)
{
    return self->closing_ns;
}

piece *frames_writer_flush(frames_writer *self, bool failed)
{
    if (!failed)
        tap_catch_up(&self->tap);
    close_piece(self);
    return take_done(self);
}
