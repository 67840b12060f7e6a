// The public functions of shared geometry, and the checks of its input.
#include "core/checks.h"
#include "geometry/facets.h"

static void check_coordinates(checker *check, const char *field, const double *values, size_t count)
{
    for (size_t i = 0; i < count && check->status == ORR_OK; i++) {
        if (!(fabs(values[i]) <= GEOMETRY_FARTHEST)) {
            check->list = field;
            check->index = i;
            check_range(check, NULL, values[i], -GEOMETRY_FARTHEST, GEOMETRY_FARTHEST);
        }
    }
}

static bool check_list(checker *check, const char *field, const void *items, size_t count,
                       const char *what)
{
    if (!items || count == 0) {
        refuse(check, ORR_INVALID, field, "is empty");
    } else if (count > GEOMETRY_MOST_ITEMS) {
        refuse(check, ORR_OVER_LIMIT, field, "has %zu %s, over the limit of %d", count, what,
               GEOMETRY_MOST_ITEMS);
    }
    return check->status == ORR_OK;
}

static void make_hull(checker *check, const orr_geometry_def *def, orr_geometry *made)
{
    if (check_list(check, "points", def->points, def->point_count, "points")) {
        check_coordinates(check, "points", def->points, 3 * def->point_count);
    }
    if (check->status != ORR_OK) {
        return;
    }
    const hull_outcome outcome =
        hull_build(&made->hull, &made->memory, def->points, def->point_count);
    if (outcome == HULL_NO_MEMORY) {
        refuse_for_memory(check);
    } else if (outcome != HULL_BUILT) {
        refuse(check, ORR_INVALID, "points", "%s", hull_refusal(outcome));
    }
}

static bool check_mesh(checker *check, const orr_geometry_def *def)
{
    if (!check_list(check, "points", def->points, def->point_count, "points") ||
        !check_list(check, "indices", def->indices, def->triangle_count, "triangles")) {
        return false;
    }
    check_coordinates(check, "points", def->points, 3 * def->point_count);
    for (size_t i = 0; i < 3 * def->triangle_count && check->status == ORR_OK; i++) {
        if (def->indices[i] >= def->point_count) {
            check->list = "indices";
            check->index = i;
            refuse(check, ORR_INVALID, NULL, "must be below the number of points, %zu, got %u",
                   def->point_count, (unsigned)def->indices[i]);
        }
    }
    return check->status == ORR_OK;
}

static void make_mesh(checker *check, const orr_geometry_def *def, orr_geometry *made)
{
    if (!check_mesh(check, def)) {
        return;
    }
    vec3 *points = memory_take_raw(&made->memory, def->point_count * sizeof *points);
    for (size_t i = 0; points && i < def->point_count; i++) {
        const double *given = &def->points[3 * i];
        points[i] = v3_narrow((orr_vec3){given[0], given[1], given[2]});
    }
    if (!points || !geometry_build_mesh(made, points, (uint32_t)def->point_count, def->indices,
                                        (uint32_t)def->triangle_count)) {
        refuse_for_memory(check);
    } else if (made->triangle_count == 0) {
        refuse(check, ORR_INVALID, "indices", "no triangle has any area");
    }
    memory_give(&made->memory, points, def->point_count * sizeof *points);
}

static bool check_grid(checker *check, const orr_geometry_def *def)
{
    if (def->rows < 2 || def->columns < 2) {
        refuse(check, ORR_INVALID, def->rows < 2 ? "rows" : "columns",
               "must be at least 2, got %zu", def->rows < 2 ? def->rows : def->columns);
        return false;
    }
    if (def->rows > GEOMETRY_MOST_ITEMS / def->columns) {
        refuse(check, ORR_OVER_LIMIT, "heights", "has %zu rows of %zu, over the limit of %d in all",
               def->rows, def->columns, GEOMETRY_MOST_ITEMS);
        return false;
    }
    check_positive(check, "spacing[0]", def->spacing.x, GRID_LEAST_SPACING,
                   GEOMETRY_FARTHEST / (double)def->columns);
    check_positive(check, "spacing[1]", def->spacing.y, GRID_LEAST_SPACING,
                   GEOMETRY_FARTHEST / (double)def->rows);
    if (check_list(check, "heights", def->heights, def->rows * def->columns, "heights")) {
        check_coordinates(check, "heights", def->heights, def->rows * def->columns);
    }
    return check->status == ORR_OK;
}

static void make_grid(checker *check, const orr_geometry_def *def, orr_geometry *made)
{
    if (!check_grid(check, def)) {
        return;
    }
    const size_t count = def->rows * def->columns;
    made->grid = (height_grid){.heights = memory_take_raw(&made->memory, count * sizeof(float)),
                               .rows = (uint32_t)def->rows,
                               .columns = (uint32_t)def->columns,
                               .spacing_x = (float)def->spacing.x,
                               .spacing_z = (float)def->spacing.y};
    for (size_t i = 0; made->grid.heights && i < count; i++) {
        made->grid.heights[i] = (float)def->heights[i];
    }
    if (!made->grid.heights || !geometry_build_grid(made)) {
        refuse_for_memory(check);
    }
}

orr_status orr_geometry_create(const orr_geometry_def *def, orr_geometry **geometry,
                               orr_error *error)
{
    checker check = checker_for(error);
    orr_geometry_def own = orr_default_geometry(ORR_GEOMETRY_HULL);
    *geometry = NULL;
    if (!check_def(&check, &own, def)) {
        return check.status;
    }
    if (own.allocator.allocate && !own.allocator.release) {
        return refuse(&check, ORR_INVALID, "allocator", "needs both of its functions, or neither");
    }
    orr_geometry *made = geometry_start(own.kind, own.allocator);
    if (!made) {
        return refuse_for_memory(&check);
    }
    if (own.kind == ORR_GEOMETRY_HULL) {
        make_hull(&check, &own, made);
    } else if (own.kind == ORR_GEOMETRY_MESH) {
        make_mesh(&check, &own, made);
    } else if (own.kind == ORR_GEOMETRY_HEIGHTFIELD) {
        make_grid(&check, &own, made);
    } else {
        refuse(&check, ORR_INVALID, "kind", "there is no kind of geometry %d", (int)own.kind);
    }
    if (check.status != ORR_OK) {
        geometry_drop(made);
        return check.status;
    }
    geometry_seal(made);
    *geometry = made;
    return ORR_OK;
}

size_t orr_geometry_bytes(const orr_geometry *geometry)
{
    const orr_geometry *convex = geometry_convex((orr_geometry *)geometry);
    return geometry->memory.held_bytes + (convex ? convex->memory.held_bytes : 0);
}

size_t orr_geometry_triangle_count(const orr_geometry *geometry)
{
    const height_grid *grid = &geometry->grid;
    if (geometry->kind == ORR_GEOMETRY_HEIGHTFIELD) {
        return 2 * (size_t)(grid->rows - 1) * (grid->columns - 1);
    }
    return geometry->kind == ORR_GEOMETRY_MESH ? geometry->triangle_count
                                               : geometry->hull.triangle_count;
}

void orr_geometry_release(orr_geometry *geometry)
{
    geometry_drop(geometry);
}
