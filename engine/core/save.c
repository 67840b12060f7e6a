// Saving, restoring and hashing a system. docs/engine.md describes the format.
#include "core/character.h"
#include "core/geometry_archive.h"
#include "core/impacts.h"
#include "core/sleep.h"

enum {
    SAVE_MAGIC = 0x5952524f, // "ORRY"
    SAVE_FORMAT_VERSION = 1,
    CHECKSUM_BYTES = 8,
};

static void archive_settings(archive *file, orr_system_def *settings)
{
    uint32_t kind = settings->kind;
    archive_u32(file, &kind);
    archive_doubles(file, &settings->units_per_metre, 1);
    archive_doubles(file, &settings->gravity, 3);
    archive_bool(file, &settings->sleep);
    archive_doubles(file, &settings->sleep_threshold, 1);
    archive_doubles(file, &settings->bounds_min, 3);
    archive_doubles(file, &settings->bounds_max, 3);
    archive_doubles(file, &settings->max_speed, 1);
    archive_u32(file, &settings->max_bodies);
    settings->kind = (orr_system_kind)kind;
    if (kind == ORR_SYSTEM_PLANAR && file->mode != ARCHIVE_HASH) {
        archive_bool(file, &settings->proximity_test);
    }
}

static void archive_sustained_load(orr_system *system, archive *file, uint32_t body)
{
    const uint32_t place = system->bodies.items[body].load;
    bool is_sustained = place && load_is_sustained(&system->loads.items[place - 1]);
    archive_bool(file, &is_sustained);
    if (is_sustained && archive_require(file, body_is_dynamic(system, body))) {
        body_load *load = load_of(system, body);
        if (archive_allocated(file, load != NULL)) {
            archive_doubles(file, &load->sustained_force, 3);
            archive_doubles(file, &load->sustained_torque, 3);
        }
    }
}

static void restore_sleep(orr_system *system, archive *file, uint32_t body, bool awake,
                          uint32_t leader)
{
    const bool sleeps = body_is_dynamic(system, body) && !awake;
    if (!archive_require(file, sleeps == (leader != 0)) ||
        !archive_require(file, !awake || system->bodies.items[body].motion != ORR_MOTION_STATIC)) {
        return;
    }
    set_awake(system, body, awake);
    if (sleeps &&
        archive_require(file, leader == body || system->bodies.items[leader].island == leader)) {
        island_add_member(system, leader, body);
    }
}

static void archive_body(orr_system *system, archive *file, uint32_t body)
{
    body_record *record = &system->bodies.items[body];
    uint32_t motion = record->motion;
    bool awake = record->awake;
    uint32_t leader = record->island;
    archive_index(file, &motion, ORR_MOTION_KINEMATIC + 1);
    archive_bool(file, &awake);
    archive_index(file, &leader, (size_t)body + 1);
    if (archive_reading(file) && archive_require(file, motion != 0)) {
        record->motion = (uint8_t)motion;
        restore_sleep(system, file, body, awake, leader);
    }
    archive_u64(file, &record->user_data);
    archive_doubles(file, &record->mass, 1);
    archive_require(file, (record->mass > 0) == body_is_dynamic(system, body));
    archive_bool(file, &record->never_sleep);
    archive_floats(file, &record->current_motion, 1);
    archive_floats(file, &record->calm_s, 1);
    archive_sustained_load(system, file, body);
    archive_options(system, file, body);
    uint32_t change = record->change;
    archive_index(file, &change, BODY_RESHAPED + 1);
    if (archive_reading(file)) {
        record->change = (uint8_t)change;
    }
}

static void archive_joint(orr_system *system, archive *file, uint32_t joint)
{
    joint_record *record = &system->joints.items[joint];
    uint32_t kind = record->kind;
    archive_u32(file, &kind);
    archive_u32(file, &record->bodies[0]);
    archive_u32(file, &record->bodies[1]);
    archive_bool(file, &record->collide);
    const uint32_t a = record->bodies[0];
    const uint32_t b = record->bodies[1];
    if (archive_reading(file) &&
        archive_require(file, system_has_joint_kind(system, kind) && a != b &&
                                  slots_in_use(&system->body_slots, a) &&
                                  (b == WORLD_BODY || slots_in_use(&system->body_slots, b)))) {
        record->kind = (orr_joint_kind)kind;
        joint_link(system, joint);
    }
}

static void restore_sensors(orr_system *system, archive *file, uint32_t body)
{
    count_sensors_of(system, body);
    archive_require(file, !system->ops->has_point_masses || !body_is_dynamic(system, body) ||
                              !system->bodies.items[body].has_sensors);
}

void archive_each(orr_system *system, archive *file, const slot_pool *pool,
                  void (*archive_one)(orr_system *, archive *, uint32_t))
{
    for (uint32_t slot = 1; slot < pool->entries.count && file->status == ORR_OK; slot++) {
        if (slots_in_use(pool, slot)) {
            archive_one(system, file, slot);
        }
    }
}

static void archive_state(orr_system *system, archive *file)
{
    memory *from = &system->memory;
    archive_doubles(file, &system->since_sleep_check_s, 1);
    archive_impact_settings(file, &system->impacts);
    archive_materials(system, file);
    slots_archive(&system->body_slots, from, file);
    slots_archive(&system->joint_slots, from, file);
    slots_archive(&system->force_slots, from, file);
    if (archive_reading(file) && file->status == ORR_OK) {
        archive_allocated(
            file, bodies_reserve(system, system->body_slots.entries.count) &&
                      array_reserve(from, &system->joints, system->joint_slots.entries.count) &&
                      array_reserve(from, &system->forces, system->force_slots.entries.count));
    }
    archive_each(system, file, &system->body_slots, archive_body);
    archive_each(system, file, &system->joint_slots, archive_joint);
    archive_each(system, file, &system->force_slots, archive_force);
    if (file->status == ORR_OK) {
        system->ops->archive_state(system, file);
        archive_characters(system, file);
    }
    if (archive_reading(file)) {
        archive_each(system, file, &system->body_slots, restore_sensors);
    }
    if (file->status == ORR_OK) {
        archive_touches(system, file);
    }
}

// Only the caches knew what a sleeper rests on, so it would not notice if that went.
static void wake_sleeper(orr_system *system, archive *file, uint32_t body)
{
    (void)file;
    if (system->bodies.items[body].island) {
        disturb(system, body);
    }
}

// The caches come last, so a reader of another revision can simply stop before them.
static void archive_system(orr_system *system, archive *file, uint32_t revision)
{
    file->memory = &system->memory;
    archive_state(system, file);
    archive_release_geometry(file);
    if (file->status == ORR_OK && revision == orr_simulation_revision()) {
        system->ops->archive_caches(system, file);
        archive_require(file, !archive_reading(file) || file->at == file->size);
    } else {
        archive_each(system, file, &system->body_slots, wake_sleeper);
    }
}

uint64_t orr_system_hash(const orr_system *system)
{
    // Only a reading archive changes what it walks.
    orr_system *walked = (orr_system *)system;
    orr_system_def settings = system->settings;
    archive file = {.mode = ARCHIVE_HASH};
    archive_settings(&file, &settings);
    archive_system(walked, &file, orr_simulation_revision());
    return file.digest;
}

orr_status orr_system_save(orr_system *system, void *bytes, size_t capacity, size_t *size)
{
    return orr_system_save_sharing(system, NULL, 0, bytes, capacity, size);
}

static void check_shared(checker *check, orr_geometry *const *shared, size_t count)
{
    if (count > MOST_SHARED_GEOMETRIES) {
        refuse(check, ORR_OVER_LIMIT, "shared_count", "is over the limit of %d",
               MOST_SHARED_GEOMETRIES);
    }
    for (size_t i = 0; i < count && check->status == ORR_OK; i++) {
        if (!shared || !shared[i]) {
            refuse(check, ORR_INVALID, "shared", "has no geometry at %zu", i);
        }
    }
}

orr_status orr_system_save_sharing(orr_system *system, orr_geometry *const *shared,
                                   size_t shared_count, void *bytes, size_t capacity, size_t *size)
{
    checker check = check_between_steps(system);
    check_shared(&check, shared, shared_count);
    if (system->broken) {
        refuse(&check, ORR_NOT_FINITE, NULL, "a system that has broken down cannot be saved");
    }
    if (check.status != ORR_OK) {
        return check.status;
    }
    archive file = {.mode = ARCHIVE_WRITE,
                    .output = bytes,
                    .size = bytes ? capacity : 0,
                    .shared = shared,
                    .shared_count = shared_count};
    uint32_t header[] = {SAVE_MAGIC, SAVE_FORMAT_VERSION, orr_simulation_revision()};
    for (size_t i = 0; i < sizeof header / sizeof *header; i++) {
        archive_u32(&file, &header[i]);
    }
    archive_settings(&file, &system->settings);
    archive_system(system, &file, orr_simulation_revision());
    if (file.status == ORR_OUT_OF_MEMORY) {
        return refuse_for_memory(&check);
    }
    *size = file.at + CHECKSUM_BYTES;
    if (bytes && *size > capacity) {
        return refuse(&check, ORR_OVER_LIMIT, "capacity", "is %zu, but the state takes %zu bytes",
                      capacity, *size);
    }
    if (bytes) {
        uint64_t checksum = archive_checksum(bytes, file.at);
        archive_u64(&file, &checksum);
    }
    return ORR_OK;
}

// Leaves the archive at the revision, and ending before the checksum.
static void check_envelope(checker *check, archive *file)
{
    uint32_t magic = 0;
    uint32_t version = 0;
    archive_u32(file, &magic);
    archive_u32(file, &version);
    if (magic != SAVE_MAGIC) {
        refuse(check, ORR_BAD_SAVE, NULL, "these bytes are not a saved system");
    } else if (version > SAVE_FORMAT_VERSION) {
        refuse(check, ORR_BAD_SAVE, NULL,
               "saved in format %u by a newer release; this reads up to %d", (unsigned)version,
               SAVE_FORMAT_VERSION);
    } else if (file->size < file->at + CHECKSUM_BYTES) {
        refuse(check, ORR_BAD_SAVE, NULL, "the saved system is cut off");
    } else {
        archive tail = *file;
        uint64_t checksum = 0;
        file->size -= CHECKSUM_BYTES;
        tail.at = file->size;
        archive_u64(&tail, &checksum);
        if (checksum != archive_checksum(file->input, file->size)) {
            refuse(check, ORR_BAD_SAVE, NULL, "the saved system is damaged or cut off");
        }
    }
}

orr_status orr_system_restore(const void *bytes, size_t size, const orr_allocator *allocator,
                              orr_system **system, orr_error *error)
{
    return orr_system_restore_sharing(bytes, size, NULL, 0, allocator, system, error);
}

orr_status orr_system_restore_sharing(const void *bytes, size_t size, orr_geometry *const *shared,
                                      size_t shared_count, const orr_allocator *allocator,
                                      orr_system **system, orr_error *error)
{
    checker check = checker_for(error);
    archive file = {.mode = ARCHIVE_READ,
                    .input = bytes,
                    .size = bytes ? size : 0,
                    .shared = shared,
                    .shared_count = shared_count};
    *system = NULL;
    check_shared(&check, shared, shared_count);
    check_envelope(&check, &file);
    if (check.status != ORR_OK) {
        return check.status;
    }
    uint32_t revision = 0;
    archive_u32(&file, &revision);
    orr_system_def settings = orr_default_system(ORR_SYSTEM_RIGID, 1);
    archive_settings(&file, &settings);
    if (allocator) {
        settings.allocator = *allocator;
    }
    const orr_status created = orr_system_create(&settings, system, NULL);
    archive_allocated(&file, created != ORR_OUT_OF_MEMORY);
    if (archive_require(&file, created == ORR_OK)) {
        archive_system(*system, &file, revision);
    }
    if (file.status == ORR_OK) {
        return ORR_OK;
    }
    orr_system_destroy(*system);
    *system = NULL;
    return file.status == ORR_OUT_OF_MEMORY
               ? refuse_for_memory(&check)
               : refuse(&check, ORR_BAD_SAVE, NULL, "the saved system contradicts itself");
}
