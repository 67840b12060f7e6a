// Saving shared geometry. Each use is a number, and the first is followed by what the geometry is
// built from. A restore builds it again, so it trusts no tree. One that the caller keeps is only a
// number, with SHARED_MARK: twice its place in their list, plus 1 for the hull of that mesh.
#include "core/geometry_archive.h"

#include "geometry/facets.h"

#define SHARED_MARK 0x80000000U

typedef struct geometry_entry {
    orr_geometry *geometry;
    uint32_t number;
} geometry_entry;

// Writing finds its entries by digest, in open addressing. Reading has them by number.
typedef struct geometry_table {
    uint32_t count, capacity; ///< The capacity is a power of 2.
    uint32_t shared_count;    ///< Of the entries, when writing.
    geometry_entry entries[];
} geometry_table;

static size_t table_bytes(uint32_t capacity)
{
    return sizeof(geometry_table) + capacity * sizeof(geometry_entry);
}

static geometry_entry *entry_of(geometry_table *table, const orr_geometry *geometry)
{
    size_t at = geometry->digest & (table->capacity - 1);
    while (table->entries[at].geometry && table->entries[at].geometry != geometry) {
        at = (at + 1) & (table->capacity - 1);
    }
    return &table->entries[at];
}

static bool make_room(archive *file)
{
    geometry_table *old = file->geometries;
    if (old && old->count < old->capacity / 2) {
        return true;
    }
    const uint32_t capacity = old ? 2 * old->capacity : 16;
    geometry_table *grown = memory_take(file->memory, table_bytes(capacity));
    if (!grown) {
        return archive_allocated(file, false);
    }
    grown->capacity = capacity;
    grown->shared_count = old ? old->shared_count : 0;
    for (uint32_t i = 0; old && i < old->capacity; i++) {
        const geometry_entry each = old->entries[i];
        if (each.geometry) {
            *(archive_reading(file) ? &grown->entries[i] : entry_of(grown, each.geometry)) = each;
            grown->count++;
        }
    }
    memory_give(file->memory, old, table_bytes(capacity / 2));
    file->geometries = grown;
    return true;
}

static void extend_numbers(void *context, stored_triangle each)
{
    uint32_t *end = context;
    *end = each.number < *end ? *end : each.number + 1U;
}

static void write_contents(archive *file, orr_geometry *geometry)
{
    height_grid *grid = &geometry->grid;
    uint32_t kind = geometry->kind;
    archive_u32(file, &kind);
    if (kind == ORR_GEOMETRY_HULL) {
        archive_u32(file, &geometry->hull.source_count);
        archive_doubles(file, geometry->hull.sources, 3 * (size_t)geometry->hull.source_count);
    } else if (kind == ORR_GEOMETRY_HEIGHTFIELD) {
        archive_u32(file, &grid->rows);
        archive_u32(file, &grid->columns);
        archive_floats(file, &grid->spacing_x, 1);
        archive_floats(file, &grid->spacing_z, 1);
        archive_floats(file, grid->heights, grid_point_count(grid));
    } else {
        uint32_t number_end = 0;
        mesh_each_triangle(geometry, extend_numbers, &number_end);
        archive_u32(file, &number_end);
        archive_u32(file, &geometry->point_count);
        archive_floats(file, geometry->points, 3 * (size_t)geometry->point_count);
        archive_u32(file, &geometry->triangle_count);
        mesh_each_triangle(geometry, archive_triangle, file);
    }
}

// Returns zeroed memory for one item or more, or null if the archive has failed.
static void *take_items(archive *file, orr_geometry *made, size_t count, size_t item_size)
{
    if (!archive_require(file, count > 0 && count <= GEOMETRY_MOST_ITEMS)) {
        return NULL;
    }
    void *items = memory_take(&made->memory, count * item_size);
    archive_allocated(file, items != NULL);
    return items;
}

static bool read_coordinates(archive *file, float *values, size_t count)
{
    archive_floats(file, values, count);
    bool are_near = true;
    for (size_t i = 0; i < count; i++) {
        are_near &= fabsf(values[i]) <= GEOMETRY_FARTHEST;
    }
    return archive_require(file, are_near);
}

static void read_hull(archive *file, orr_geometry *made)
{
    uint32_t count = 0;
    archive_count(file, &count);
    orr_vec3 *sources = take_items(file, made, count, sizeof *sources);
    if (sources) {
        archive_doubles(file, sources, 3 * (size_t)count);
    }
    if (file->status == ORR_OK) {
        const hull_outcome outcome = hull_restore(&made->hull, &made->memory, sources, count);
        archive_allocated(file, outcome != HULL_NO_MEMORY);
        archive_require(file, outcome == HULL_BUILT);
    }
    memory_give(&made->memory, sources, count * sizeof *sources);
}

static bool spacing_fits(float spacing, uint32_t points)
{
    return points >= 2 && spacing >= (float)GRID_LEAST_SPACING &&
           spacing <= (float)(GEOMETRY_FARTHEST / points);
}

static void read_grid(archive *file, orr_geometry *made)
{
    height_grid *grid = &made->grid;
    archive_count(file, &grid->rows);
    archive_count(file, &grid->columns);
    archive_floats(file, &grid->spacing_x, 1);
    archive_floats(file, &grid->spacing_z, 1);
    archive_require(file, spacing_fits(grid->spacing_x, grid->columns) &&
                              spacing_fits(grid->spacing_z, grid->rows) &&
                              grid_point_count(grid) <= file->size / sizeof(float));
    grid->heights = take_items(file, made, grid_point_count(grid), sizeof(float));
    if (grid->heights && read_coordinates(file, grid->heights, grid_point_count(grid))) {
        archive_allocated(file, geometry_build_grid(made));
    }
}

// Each triangle returns to the place of its number. Those that were dropped stay as three zeros.
static void read_mesh(archive *file, orr_geometry *made)
{
    uint32_t number_end = 0;
    uint32_t point_count = 0;
    uint32_t count = 0;
    archive_u32(file, &number_end);
    archive_count(file, &point_count);
    vec3 *points = take_items(file, made, point_count, sizeof *points);
    if (points) {
        read_coordinates(file, &points->x, 3 * (size_t)point_count);
    }
    archive_count(file, &count);
    uint32_t(*indices)[3] = take_items(file, made, number_end, sizeof *indices);
    for (uint32_t i = 0; indices && i < count; i++) {
        uint32_t number = 0;
        archive_index(file, &number, number_end);
        for (int j = 0; j < 3; j++) {
            archive_index(file, &indices[number][j], point_count);
        }
    }
    if (indices && file->status == ORR_OK) {
        archive_allocated(file,
                          geometry_build_mesh(made, points, point_count, *indices, number_end));
        archive_require(file, count > 0 && made->triangle_count == count);
    }
    memory_give(&made->memory, points, point_count * sizeof *points);
    memory_give(&made->memory, indices, number_end * sizeof *indices);
}

static orr_geometry *read_contents(archive *file)
{
    uint32_t kind = 0;
    archive_index(file, &kind, ORR_GEOMETRY_HEIGHTFIELD + 1);
    orr_geometry *made = geometry_start((orr_geometry_kind)kind, file->memory->allocator);
    if (!made) {
        archive_allocated(file, false);
        return NULL;
    }
    if (archive_require(file, kind != 0)) {
        if (kind == ORR_GEOMETRY_HULL) {
            read_hull(file, made);
        } else if (kind == ORR_GEOMETRY_MESH) {
            read_mesh(file, made);
        } else {
            read_grid(file, made);
        }
    }
    if (file->status != ORR_OK) {
        geometry_drop(made);
        return NULL;
    }
    geometry_seal(made);
    return made;
}

static orr_geometry *read_shared(archive *file, uint32_t number)
{
    if (!archive_require(file, number / 2 < file->shared_count)) {
        return NULL;
    }
    orr_geometry *geometry = file->shared[number / 2];
    if (number % 2 == 0) {
        return geometry;
    }
    if (archive_require(file, geometry->kind == ORR_GEOMETRY_MESH)) {
        const hull_outcome outcome = geometry_make_convex(geometry);
        archive_allocated(file, outcome != HULL_NO_MEMORY);
        archive_require(file, outcome == HULL_BUILT);
    }
    return file->status == ORR_OK ? geometry_convex(geometry) : NULL;
}

static orr_geometry *read_use(archive *file)
{
    geometry_table *table = file->geometries;
    uint32_t number = 0;
    archive_u32(file, &number);
    if (number & SHARED_MARK) {
        return read_shared(file, number & ~SHARED_MARK);
    }
    if (archive_require(file, number <= table->count) && number == table->count) {
        table->entries[table->count++].geometry = read_contents(file);
    }
    return file->status == ORR_OK ? table->entries[number].geometry : NULL;
}

static void list_shared(archive *file)
{
    for (uint32_t number = 0; number < 2 * file->shared_count && make_room(file); number++) {
        orr_geometry *given = file->shared[number / 2];
        orr_geometry *geometry = number % 2 ? geometry_convex(given) : given;
        geometry_entry *entry = geometry ? entry_of(file->geometries, geometry) : NULL;
        if (entry && !entry->geometry) {
            *entry = (geometry_entry){geometry, SHARED_MARK | number};
            file->geometries->count++;
            file->geometries->shared_count++;
        }
    }
}

static void write_use(archive *file, orr_geometry *geometry)
{
    if (!file->geometries) {
        list_shared(file);
    }
    if (!make_room(file)) {
        return;
    }
    geometry_table *table = file->geometries;
    geometry_entry *entry = entry_of(table, geometry);
    const bool is_first = !entry->geometry;
    if (is_first) {
        *entry = (geometry_entry){geometry, table->count++ - table->shared_count};
    }
    archive_u32(file, &entry->number);
    if (is_first) {
        write_contents(file, geometry);
    }
}

void archive_geometry(archive *file, orr_geometry **geometry)
{
    if (file->mode == ARCHIVE_HASH) {
        archive_u64(file, &(*geometry)->digest);
    } else if (archive_reading(file)) {
        *geometry = file->status == ORR_OK && make_room(file) ? read_use(file) : NULL;
    } else {
        write_use(file, *geometry);
    }
}

void archive_release_geometry(archive *file)
{
    geometry_table *table = file->geometries;
    if (table) {
        for (uint32_t i = 0; archive_reading(file) && i < table->count; i++) {
            geometry_drop(table->entries[i].geometry);
        }
        memory_give(file->memory, table, table_bytes(table->capacity));
        file->geometries = NULL;
    }
}
