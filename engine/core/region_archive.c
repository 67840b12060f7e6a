// Saving flat shapes. Only what one was made from is saved, and that is checked as any input is.
#include "core/region_archive.h"

#include "core/outline_check.h"

static void archive_edge(archive *file, orr_edge *edge)
{
    archive_doubles(file, &edge->to, 2);
    archive_doubles(file, &edge->radii, 2);
    archive_doubles(file, &edge->angle, 1);
    archive_bool(file, &edge->clockwise);
    archive_bool(file, &edge->long_way);
}

static void archive_head(archive *file, region_source *source)
{
    uint32_t kind = source->kind;
    archive_index(file, &kind, ORR_SHAPE_OUTLINE + 1);
    source->kind = (orr_shape_kind)kind;
    archive_doubles(file, &source->at.position, 2);
    archive_doubles(file, &source->at.turn, 2);
    archive_doubles(file, &source->size, 2);
    archive_index(file, &source->edge_count, MOST_EDGES + 1);
}

static bool is_sound_head(const region_source *source)
{
    const orr_vec2 size = source->size;
    const bool has_size = min_double(size.x, size.y) >= LEAST_MEASURE &&
                          max_double(size.x, size.y) <= GREATEST_MEASURE;
    if (!(fabs(d2_length_squared(source->at.turn) - 1) < 1e-9) ||
        !(d2_length(source->at.position) <= GREATEST_MEASURE) ||
        (source->kind == ORR_SHAPE_OUTLINE) != (source->edge_count > 0)) {
        return false;
    }
    switch (source->kind) {
    case ORR_SHAPE_CIRCLE:
        return has_size && size.x == size.y;
    case ORR_SHAPE_OVAL:
    case ORR_SHAPE_BOX:
        return has_size;
    default:
        return source->kind == ORR_SHAPE_PLANE || source->kind == ORR_SHAPE_OUTLINE;
    }
}

static void read_outline(archive *file, memory *from, region_source source, region *shape)
{
    const size_t bytes = source.edge_count * sizeof(orr_edge);
    orr_edge *edges = memory_take(from, bytes);
    if (!archive_allocated(file, edges != NULL)) {
        return;
    }
    for (uint32_t i = 0; i < source.edge_count; i++) {
        archive_edge(file, &edges[i]);
    }
    source.edges = edges;
    checker check = checker_for(NULL);
    (void)check_outline(&check, from->allocator, &source, LEAST_MEASURE, GREATEST_MEASURE);
    if (archive_allocated(file, check.status != ORR_OUT_OF_MEMORY) &&
        archive_require(file, check.status == ORR_OK)) {
        archive_allocated(file, region_make_from(shape, from, &source));
    }
    memory_give(from, edges, bytes);
}

void archive_region(archive *file, memory *from, region *shape)
{
    region_source source = shape->source;
    archive_head(file, &source);
    if (!archive_reading(file)) {
        for (uint32_t i = 0; i < source.edge_count; i++) {
            orr_edge edge = source.edges[i];
            archive_edge(file, &edge);
        }
    } else if (!archive_require(file, is_sound_head(&source))) {
        return;
    } else if (source.kind == ORR_SHAPE_OUTLINE) {
        read_outline(file, from, source, shape);
    } else {
        archive_allocated(file, region_make_from(shape, from, &source));
    }
}
