// Checking a query, and handing it to the kind of system.
#include "core/query.h"

#include "core/body_def.h"

// Farther than any shape can be from any origin that is allowed.
static const double farthest_m = 1e9;
static const double farthest_origin_m = 1e7;

static void check_origin(checker *check, const orr_system *system, const char *field,
                         orr_vec3 origin)
{
    const double limit = farthest_origin_m * system->settings.units_per_metre;
    if (!(d3_length_squared(origin) <= limit * limit) || system->ops->is_planar) {
        check_vector(check, field, origin);
        check_in_plane(check, system, field, origin);
        check_magnitude(check, field, "a distance", origin, limit);
    }
}

// Returns it at unit length.
static orr_vec3 check_direction(checker *check, const orr_system *system, orr_vec3 way)
{
    const double squared = d3_length_squared(way);
    if (squared > LEAST_MEASURE && squared < GREATEST_MEASURE && !system->ops->is_planar) {
        return d3_normalise(way);
    }
    check_vector(check, "direction", way);
    check_in_plane(check, system, "direction", way);
    const double largest = d3_greatest(d3_abs(way));
    if (largest == 0) {
        refuse(check, ORR_INVALID, "direction", "is all zeros");
        return way;
    }
    return d3_normalise((orr_vec3){way.x / largest, way.y / largest, way.z / largest});
}

// Returns a finite reach.
static double check_reach(checker *check, const orr_system *system, double max_distance)
{
    const double farthest = farthest_m * system->settings.units_per_metre;
    if (max_distance == ORR_AUTO) {
        return farthest;
    }
    if (!(max_distance >= 0 && max_distance <= DBL_MAX)) {
        check_finite(check, "max_distance", max_distance);
        refuse(check, ORR_INVALID, "max_distance", "must be 0 or more, got %g", max_distance);
    }
    return min_double(max_distance, farthest);
}

static query_filter check_filter(checker *check, const orr_system *system, orr_query_filter given)
{
    const uint32_t ignored =
        given.ignore.value ? check_body(check, system, "filter.ignore", given.ignore) : WORLD_BODY;
    return (query_filter){ignored,    given.ignores, given.sensors,
                          given.sees, given.context, system->bodies.items};
}

static orr_shape_def check_shape(checker *check, const orr_system *system,
                                 const orr_shape_def *given)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_SPHERE);
    if (!given) {
        refuse(check, ORR_INVALID, "shape", "is null");
    } else if (check->status == ORR_OK && check_def(check, &shape, given)) {
        if (shape.kind == ORR_SHAPE_PLANE) {
            refuse(check, ORR_INVALID, "plane", "is endless; ask with a large box instead");
        }
        check_origin(check, system, "position", shape.position);
        check_rotation(check, "rotation", &shape.rotation);
        check_lone_shape(check, system, &shape);
    }
    return shape;
}

// The last of the checks. Returns whether all have passed.
static bool is_ready(checker *check, orr_system *system)
{
    if (check->status == ORR_OK && !system->queries.is_current && !queries_prepare(system)) {
        refuse_for_memory(check);
    }
    return check->status == ORR_OK;
}

static orr_status explain(checker *check, orr_status status)
{
    if (status == ORR_OVER_LIMIT) {
        return refuse(check, status, "shape",
                      "comes near over %d triangles or edges; make it smaller, or its way shorter",
                      QUERY_BUDGET);
    }
    return status == ORR_OK ? status : refuse_for_memory(check);
}

static orr_overlap shape_of_key(const orr_system *system, uint64_t key)
{
    const uint32_t body = (uint32_t)(key >> 32);
    return (orr_overlap){body_handle(system, body), system->bodies.items[body].user_data,
                         (uint32_t)key};
}

static orr_query_hit publish(const orr_system *system, const query_hit *hit)
{
    if (!hit->key) {
        return (orr_query_hit){0};
    }
    const orr_overlap which = shape_of_key(system, hit->key);
    // Adding 0 turns -0 into 0, which nobody wants to read.
    return (orr_query_hit){.body = which.body,
                           .user_data = which.user_data,
                           .shape = which.shape,
                           .triangle = hit->at.triangle,
                           .distance = hit->at.distance + 0.0,
                           .point = d3_add(hit->at.point, D3_ZERO),
                           .normal = d3_add(hit->at.normal, D3_ZERO),
                           .depth = hit->at.depth};
}

orr_status orr_system_cast_ray(orr_system *system, const orr_ray_def *ray, orr_query_hit *hit)
{
    checker check = check_between_steps(system);
    orr_ray_def own;
    if (!ray || ray->size != sizeof own) {
        own = orr_default_ray(D3_ZERO, D3_ZERO);
        check_def(&check, &own, ray);
        ray = &own;
    }
    check_origin(&check, system, "origin", ray->origin);
    cast_path path = {ray->origin, check_direction(&check, system, ray->direction), 0};
    path.reach = check_reach(&check, system, ray->max_distance);
    const query_filter filter = check_filter(&check, system, ray->filter);
    if (is_ready(&check, system)) {
        query_hit nearest = {0};
        query_ops_of(system)->cast_ray(system, &path, &filter, &nearest);
        *hit = publish(system, &nearest);
    }
    return check.status;
}

orr_status orr_system_cast_shape(orr_system *system, const orr_shape_cast_def *cast,
                                 orr_query_hit *hit)
{
    checker check = check_between_steps(system);
    orr_shape_cast_def own = orr_default_shape_cast(NULL, D3_ZERO);
    check_def(&check, &own, cast);
    const orr_shape_def shape = check_shape(&check, system, own.shape);
    cast_path path = {shape.position, check_direction(&check, system, own.direction), 0};
    path.reach = check_reach(&check, system, own.max_distance);
    const query_filter filter = check_filter(&check, system, own.filter);
    query_hit nearest = {0};
    if (is_ready(&check, system) &&
        explain(&check, query_ops_of(system)->cast_shape(system, &shape, &path, &filter,
                                                         &nearest)) == ORR_OK) {
        *hit = publish(system, &nearest);
    }
    return check.status;
}

orr_status orr_system_overlap(orr_system *system, const orr_overlap_def *overlap,
                              orr_overlap *found, size_t capacity, size_t *count)
{
    checker check = check_between_steps(system);
    orr_overlap_def own = orr_default_overlap(NULL);
    check_def(&check, &own, overlap);
    const orr_shape_def shape = check_shape(&check, system, own.shape);
    const query_filter filter = check_filter(&check, system, own.filter);
    if (!found && capacity > 0) {
        return refuse(&check, ORR_INVALID, "found", "is null, but capacity is not 0");
    }
    if (!is_ready(&check, system)) {
        return check.status;
    }
    scratch *arena = &system->queries.scratch;
    keyed_list keys = {0};
    scratch_reset(arena);
    const orr_status status = query_ops_of(system)->overlap(system, &shape, &filter, &keys);
    if (explain(&check, arena->exhausted ? ORR_OUT_OF_MEMORY : status) != ORR_OK) {
        return check.status;
    }
    keyed_sort(keys.items, keys.count);
    for (size_t i = 0; i < keys.count && i < capacity; i++) {
        found[i] = shape_of_key(system, keys.items[i].key);
    }
    *count = keys.count;
    return ORR_OK;
}
