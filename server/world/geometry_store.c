// A hash table of encoded geometries. Its lock is held only to change a link or a count, since a
// room's tick may be waiting for it.
#include "world/geometry_store.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include <openssl/sha.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "wire/decode.h"
#include "world/definitions.h"
#include "world/world_private.h"

enum {
    FIRST_BUCKET_COUNT = 16,
    // A field's number and type, as a varint.
    MOST_TAG_BYTES = 5,
};

// What the engine has allocated for one geometry. A system may let go of that after the store has,
// so this lasts until `bytes` is 0; the entry's own claim on it counts as 1.
typedef struct ledger {
    atomic_size_t bytes;
    size_t limit_bytes;
} ledger;

typedef struct entry {
    stored_geometry shown;
    geometry_store *store;
    ledger *ledger;
    uint64_t hash;
    // The store's lock guards these two.
    LIST_ENTRY(entry) link;
    size_t holders;
    uint8_t shape[];
} entry;

typedef LIST_HEAD(bucket, entry) bucket;

struct geometry_store {
    pthread_mutex_t lock;
    bucket *buckets;
    size_t bucket_count;
    geometry_store_totals totals;
    bool released;
};

// Building

static void settle(ledger *self, size_t size)
{
    if (atomic_fetch_sub(&self->bytes, size) == size)
        free(self);
}

static void *allocate(void *user, size_t size, size_t alignment)
{
    ledger *self = user;
    world_memory cap = {self->limit_bytes, self->bytes};
    void *block = world_engine_allocator(&cap).allocate(&cap, size, alignment);
    if (block)
        self->bytes += size;
    return block;
}

static void release(void *user, void *block, size_t size)
{
    if (block)
        settle(user, size);
    free(block);
}

static void include_point(stored_geometry *self, orr_vec3 point)
{
    self->low = world_lower(self->low, point);
    self->high = world_higher(self->high, point);
}

static void measure(stored_geometry *self, const orr_geometry_def *def)
{
    self->low = (orr_vec3){INFINITY, INFINITY, INFINITY};
    self->high = (orr_vec3){-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * def->point_count; i += 3)
        include_point(self, (orr_vec3){def->points[i], def->points[i + 1], def->points[i + 2]});
    if (def->kind != ORR_GEOMETRY_HEIGHTFIELD)
        return;
    const double x = def->spacing.x * (double)(def->columns - 1) / 2;
    const double z = def->spacing.y * (double)(def->rows - 1) / 2;
    for (size_t i = 0; i < def->rows * def->columns; i++)
        include_point(self, (orr_vec3){x, def->heights[i], z});
    include_point(self, (orr_vec3){-x, def->heights[0], -z});
}

static orr_status build(entry *self, orr_geometry_def def, size_t limit_bytes, orr_error *error)
{
    const size_t own_bytes = sizeof *self + self->shown.shape.size;
    const bool fits = own_bytes < limit_bytes || wire_note_cap_reached();
    self->ledger = fits ? malloc(sizeof *self->ledger) : NULL;
    if (!self->ledger)
        return ORR_OUT_OF_MEMORY;
    atomic_init(&self->ledger->bytes, 1);
    self->ledger->limit_bytes = limit_bytes - own_bytes;
    def.allocator = (orr_allocator){allocate, release, self->ledger};
    const orr_status status = orr_geometry_create(&def, &self->shown.built, error);
    self->ledger->limit_bytes = SIZE_MAX;
    if (status == ORR_OK)
        measure(&self->shown, &def);
    self->shown.triangles = world_triangle_count(&def);
    self->shown.memory_bytes = own_bytes + self->ledger->bytes;
    return status;
}

// The seed is an address, so that a client cannot work out geometries that share a bucket.
static uint64_t hash_of(const geometry_store *store, const uint8_t *digest)
{
    return XXH3_64bits_withSeed(digest, GEOMETRY_DIGEST_BYTES, (uintptr_t)store);
}

static size_t pack_tag(uint32_t field, uint8_t *out)
{
    size_t size = 0;
    uint32_t tag = field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    for (; tag >= 0x80; tag >>= 7)
        out[size++] = (uint8_t)(tag | 0x80);
    out[size] = (uint8_t)tag;
    return size + 1;
}

// Returns an entry that is not built and is in no table, or null.
static entry *encode(geometry_store *store, const Orrery__V1__Shape *shape)
{
    // The three kinds are members of one union.
    const ProtobufCMessage *message = &shape->mesh->base;
    entry *self = malloc(sizeof *self + MOST_TAG_BYTES + wire_framed_size(message));
    if (!self)
        return NULL;
    *self = (entry){.shown.field = shape->geometry_case, .store = store, .holders = 1};
    const size_t tag_size = pack_tag(shape->geometry_case, self->shape);
    const size_t size = wire_frame_pack(message, self->shape + tag_size);
    self->shown.encoded = (wire_bytes){self->shape + tag_size, size};
    self->shown.shape = (wire_bytes){self->shape, tag_size + size};
    if (!SHA256(self->shape, tag_size + size, self->shown.digest)) {
        free(self);
        return NULL;
    }
    self->hash = hash_of(store, self->shown.digest);
    return self;
}

static void destroy_entry(entry *self)
{
    orr_geometry_release(self->shown.built);
    if (self->ledger)
        settle(self->ledger, 1);
    free(self);
}

// The table

static bucket *bucket_of(const geometry_store *self, uint64_t hash)
{
    return &self->buckets[hash & (self->bucket_count - 1)];
}

// With no memory for it, the chains only get longer.
static void grow(geometry_store *self)
{
    bucket *const old = self->buckets;
    const size_t old_count = self->bucket_count;
    bucket *grown = calloc(2 * old_count, sizeof *grown);
    if (!grown)
        return;
    self->buckets = grown;
    self->bucket_count = 2 * old_count;
    for (size_t i = 0; i < old_count; i++) {
        for (entry *moved = LIST_FIRST(&old[i]); moved; moved = LIST_FIRST(&old[i])) {
            LIST_REMOVE(moved, link);
            LIST_INSERT_HEAD(bucket_of(self, moved->hash), moved, link);
        }
    }
    free(old);
}

static void insert(geometry_store *self, entry *added)
{
    if (self->totals.count >= self->bucket_count)
        grow(self);
    LIST_INSERT_HEAD(bucket_of(self, added->hash), added, link);
    self->totals.count++;
    self->totals.memory_bytes += added->shown.memory_bytes;
}

// With the lock held.
static entry *find_and_hold(geometry_store *self, const uint8_t *digest)
{
    entry *found = LIST_FIRST(bucket_of(self, hash_of(self, digest)));
    while (found && memcmp(found->shown.digest, digest, GEOMETRY_DIGEST_BYTES) != 0)
        found = LIST_NEXT(found, link);
    if (found)
        found->holders++;
    return found;
}

stored_geometry *geometry_store_find(geometry_store *self,
                                     const uint8_t digest[GEOMETRY_DIGEST_BYTES])
{
    pthread_mutex_lock(&self->lock);
    entry *found = find_and_hold(self, digest);
    pthread_mutex_unlock(&self->lock);
    return found ? &found->shown : NULL;
}

// Another thread may have built the same meanwhile, and then that one is held instead.
static entry *find_or_insert(geometry_store *self, entry *built)
{
    pthread_mutex_lock(&self->lock);
    self->totals.builds++;
    entry *found = find_and_hold(self, built->shown.digest);
    if (!found)
        insert(self, built);
    pthread_mutex_unlock(&self->lock);
    return found ? found : built;
}

orr_status geometry_store_hold(geometry_store *self, const Orrery__V1__Shape *shape,
                               const orr_geometry_def *def, size_t limit_bytes,
                               stored_geometry **held, orr_error *error)
{
    entry *wanted = encode(self, shape);
    if (!wanted)
        return ORR_OUT_OF_MEMORY;
    entry *found = (entry *)geometry_store_find(self, wanted->shown.digest);
    const orr_status status = found ? ORR_OK : build(wanted, *def, limit_bytes, error);
    if (!found && status == ORR_OK)
        found = find_or_insert(self, wanted);
    if (found != wanted)
        destroy_entry(wanted);
    *held = found ? &found->shown : NULL;
    return status;
}

stored_geometry *geometry_store_keep_shape(geometry_store *self, const Orrery__V1__Shape *shape,
                                           wire_error *error)
{
    if (!world_is_stored(shape)) {
        wire_fail(error, WIRE_CODE(INVALID), "is no hull, mesh or height field");
        return NULL;
    }
    orr_geometry_def def;
    if (!world_define_stored(shape, &def, error))
        return NULL;
    entry *wanted = encode(self, shape);
    if (!wanted) {
        wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
        return NULL;
    }
    measure(&wanted->shown, &def);
    wanted->shown.triangles = world_triangle_count(&def);
    wanted->shown.memory_bytes = sizeof *wanted + wanted->shown.shape.size;
    entry *found = find_or_insert(self, wanted);
    if (found != wanted)
        destroy_entry(wanted);
    return &found->shown;
}

stored_geometry *geometry_store_keep(geometry_store *self, wire_bytes shape, size_t limit_bytes,
                                     wire_error *error)
{
    wire_arena arena = {.limit_bytes = limit_bytes};
    ProtobufCMessage *message = NULL;
    const bool decoded = wire_decode(&orrery__v1__shape__descriptor, shape, WIRE_STRICT, &arena,
                                     &message, error) == WIRE_DECODED;
    stored_geometry *kept =
        decoded ? geometry_store_keep_shape(self, (const Orrery__V1__Shape *)message, error) : NULL;
    wire_arena_release(&arena);
    if (!kept && error->code != WIRE_CODE(LIMIT))
        error->code = WIRE_CODE(INVALID);
    return kept;
}

// Lifetimes

geometry_store *geometry_store_create(void)
{
    geometry_store *self = calloc(1, sizeof *self);
    bucket *buckets = calloc(FIRST_BUCKET_COUNT, sizeof *buckets);
    if (!self || !buckets || pthread_mutex_init(&self->lock, NULL) != 0) {
        free(buckets);
        free(self);
        return NULL;
    }
    self->buckets = buckets;
    self->bucket_count = FIRST_BUCKET_COUNT;
    return self;
}

static void unlock_and_free_if_unused(geometry_store *self)
{
    const bool is_unused = self->released && self->totals.count == 0;
    pthread_mutex_unlock(&self->lock);
    if (!is_unused)
        return;
    pthread_mutex_destroy(&self->lock);
    free(self->buckets);
    free(self);
}

void geometry_store_release(geometry_store *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->released = true;
    unlock_and_free_if_unused(self);
}

geometry_store_totals geometry_store_get_totals(geometry_store *self)
{
    pthread_mutex_lock(&self->lock);
    const geometry_store_totals totals = self->totals;
    pthread_mutex_unlock(&self->lock);
    return totals;
}

stored_geometry *stored_geometry_hold(stored_geometry *self)
{
    entry *held = (entry *)self;
    if (held) {
        pthread_mutex_lock(&held->store->lock);
        held->holders++;
        pthread_mutex_unlock(&held->store->lock);
    }
    return self;
}

void stored_geometry_drop(stored_geometry *self)
{
    entry *dropped = (entry *)self;
    if (!dropped)
        return;
    geometry_store *store = dropped->store;
    pthread_mutex_lock(&store->lock);
    const bool was_last = --dropped->holders == 0;
    if (was_last) {
        LIST_REMOVE(dropped, link);
        store->totals.count--;
        store->totals.memory_bytes -= self->memory_bytes;
    }
    unlock_and_free_if_unused(store);
    if (was_last)
        destroy_entry(dropped);
}
