// Saving, restoring and hashing a force: only the fields that its kind reads.
#include "core/forces/parts.h"

static void archive_region(archive *file, orr_region *region)
{
    uint32_t kind = region->kind;
    archive_index(file, &kind, ORR_REGION_BOX + 1);
    region->kind = (orr_region_kind)kind;
    if (kind != ORR_REGION_EVERYWHERE) {
        archive_doubles(file, &region->position, 3);
    }
    if (kind == ORR_REGION_SPHERE) {
        archive_doubles(file, &region->radius, 1);
    } else if (kind == ORR_REGION_BOX) {
        archive_doubles(file, &region->rotation, 4);
        archive_doubles(file, &region->half_extents, 3);
        archive_require(file, fabs(dquat_length_squared(region->rotation) - 1) < 1e-9);
    }
}

static void archive_spring(archive *file, orr_force_def *def)
{
    archive_u64(file, &def->a.value);
    archive_u64(file, &def->b.value);
    archive_doubles(file, &def->offset_a, 3);
    archive_doubles(file, def->b.value ? &def->offset_b : &def->anchor, 3);
    archive_doubles(file, &def->stiffness, 1);
    archive_doubles(file, &def->damping, 1);
    archive_doubles(file, &def->rest_length, 1);
    archive_require(file, def->rest_length != ORR_AUTO);
}

static void archive_def(archive *file, orr_force_def *def)
{
    uint32_t kind = def->kind;
    archive_index(file, &kind, ORR_FORCE_BLAST); // A blast is never kept.
    def->kind = (orr_force_kind)kind;
    archive_u64(file, &def->body.value);
    archive_region(file, &def->region);
    if (is_spring(def->kind)) {
        archive_spring(file, def);
    } else if (kind == ORR_FORCE_GRAVITY) {
        archive_doubles(file, &def->acceleration, 3);
    } else if (kind == ORR_FORCE_DRAG || kind == ORR_FORCE_WIND) {
        archive_doubles(file, &def->velocity, 3);
        archive_doubles(file, &def->linear, 1);
        archive_doubles(file, &def->quadratic, 1);
    } else if (kind == ORR_FORCE_BUOYANCY) {
        archive_doubles(file, &def->velocity, 3);
        archive_doubles(file, &def->level, 1);
        archive_doubles(file, &def->density, 1);
        archive_doubles(file, &def->drag, 1);
        archive_require(file, def->density != ORR_AUTO);
    }
}

uint64_t force_digest(const force_record *record)
{
    orr_force_def def = record->def;
    archive file = {.mode = ARCHIVE_HASH};
    archive_def(&file, &def);
    return file.digest;
}

void archive_force(orr_system *system, archive *file, uint32_t force)
{
    force_record record = {.def = archive_reading(file) ? orr_default_force(ORR_FORCE_CUSTOM)
                                                        : system->forces.items[force].def};
    archive_def(file, &record.def);
    if (!archive_reading(file) || file->status != ORR_OK) {
        return;
    }
    // Normalising it again could change its last bits.
    const orr_quat rotation = record.def.region.rotation;
    checker check = checker_for(NULL);
    check_force_record(&check, system, &record);
    record.def.region.rotation = rotation;
    if (archive_require(file, check.status == ORR_OK)) {
        system->forces.items[force] = record;
        force_link(system, force);
    }
}
