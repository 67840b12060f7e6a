// Shapes of every kind, with brute-force answers about them.
#include "physics/query_lab.h"

static const orr_vec3 octahedron_centre = {3, -2, 1};

model random_model(uint64_t *seed, model_kind kind, double least, double most, bool is_flat)
{
    model made = {.kind = kind, .rotation = random_rotation(seed)};
    made.size.x = random_between(seed, least, most);
    made.size.y = random_between(seed, least, most);
    made.size.z = random_between(seed, least, most);
    if (is_flat) {
        made.rotation = about(VEC(0, 0, 1), random_between(seed, -PI, PI));
    }
    return made;
}

static orr_geometry *octahedron(orr_vec3 size)
{
    orr_vec3 points[7] = {octahedron_centre};
    for (int i = 0; i < 6; i++) {
        const orr_vec3 axis = {i / 2 == 0, i / 2 == 1, i / 2 == 2};
        points[i + 1] = d3_add_scaled(octahedron_centre, d3_mul(axis, size), i % 2 ? -1 : 1);
    }
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_HULL);
    def.points = &points[0].x;
    def.point_count = 7;
    orr_geometry *made;
    assert_ok(orr_geometry_create(&def, &made, NULL));
    return made;
}

orr_shape_def shape_of_model(const model *shape, bool is_flat)
{
    static const orr_shape_kind kinds[2][SOLID_MODEL_KINDS] = {
        {ORR_SHAPE_SPHERE, ORR_SHAPE_BOX, ORR_SHAPE_ELLIPSOID, ORR_SHAPE_CAPSULE,
         ORR_SHAPE_CYLINDER, ORR_SHAPE_CONE, ORR_SHAPE_GEOMETRY},
        {ORR_SHAPE_CIRCLE, ORR_SHAPE_BOX, ORR_SHAPE_OVAL}};
    orr_shape_def def = orr_default_shape(kinds[is_flat][shape->kind]);
    def.position = shape->position;
    def.rotation = shape->rotation;
    def.radius = shape->size.x;
    def.half_height = shape->size.y;
    def.half_extents = def.radii = shape->size;
    if (shape->kind == MODEL_OCTAHEDRON) {
        def.geometry = octahedron(shape->size);
        def.position = d3_sub(def.position, dquat_rotate(def.rotation, octahedron_centre));
    }
    return def;
}

model model_on_body(model shape, const orr_body_state *body)
{
    shape.position = d3_add(body->position, dquat_rotate(body->rotation, shape.position));
    shape.rotation = dquat_mul(body->rotation, shape.rotation);
    for (int i = 0; i < 3; i++) {
        shape.corners[i] = d3_add(body->position, dquat_rotate(body->rotation, shape.corners[i]));
    }
    return shape;
}

double model_level(const model *shape, orr_vec3 point)
{
    const orr_vec3 p = dquat_unrotate(shape->rotation, d3_sub(point, shape->position));
    const orr_vec3 s = shape->size;
    const orr_vec3 shares = {fabs(p.x) / s.x, fabs(p.y) / s.y, fabs(p.z) / s.z};
    const double out = hypot(p.x, p.z);
    switch (shape->kind) {
    case MODEL_SPHERE:
        return d3_length(p) - s.x;
    case MODEL_BOX:
        return d3_greatest(d3_sub(d3_abs(p), s));
    case MODEL_ELLIPSOID:
        return (d3_length(shares) - 1) * d3_least(s);
    case MODEL_CAPSULE:
        return hypot(out, fmax(fabs(p.y) - s.y, 0)) - s.x;
    case MODEL_CYLINDER:
        return fmax(out - s.x, fabs(p.y) - s.y);
    case MODEL_CONE:
        return fmax((2 * s.y * out - s.x * (s.y - p.y)) / hypot(2 * s.y, s.x), -p.y - s.y);
    default:
        return (shares.x + shares.y + shares.z - 1) * d3_least(s) / 2;
    }
}

static orr_vec3 higher(orr_vec3 a, orr_vec3 b, orr_vec3 direction)
{
    return d3_dot(a, direction) >= d3_dot(b, direction) ? a : b;
}

static orr_vec3 farthest_point(const model *shape, orr_vec3 direction)
{
    if (shape->kind == MODEL_TRIANGLE) {
        return higher(shape->corners[0], higher(shape->corners[1], shape->corners[2], direction),
                      direction);
    }
    const orr_vec3 d = d3_normalise(dquat_unrotate(shape->rotation, direction));
    const orr_vec3 s = shape->size;
    const orr_vec3 corner = {copysign(s.x, d.x), copysign(s.y, d.y), copysign(s.z, d.z)};
    const double out = s.x / (hypot(d.x, d.z) + 1e-100);
    const orr_vec3 points[SOLID_MODEL_KINDS] = {
        d3_scale(d, s.x),
        corner,
        d3_mul(s, d3_normalise(d3_mul(s, d))),
        d3_add_scaled(VEC(0, corner.y, 0), d, s.x),
        {d.x * out, corner.y, d.z * out},
        higher(VEC(0, s.y, 0), VEC(d.x * out, -s.y, d.z * out), d),
        higher(VEC(corner.x, 0, 0), higher(VEC(0, corner.y, 0), VEC(0, 0, corner.z), d), d)};
    return d3_add(shape->position, dquat_rotate(shape->rotation, points[shape->kind]));
}

double model_height(const model *shape, orr_vec3 direction)
{
    return d3_dot(farthest_point(shape, direction), direction);
}

static double triangle_ray(const orr_vec3 corners[3], orr_vec3 origin, orr_vec3 direction)
{
    const orr_vec3 normal =
        d3_cross(d3_sub(corners[1], corners[0]), d3_sub(corners[2], corners[0]));
    const double distance = d3_dot(normal, d3_sub(corners[0], origin)) / d3_dot(normal, direction);
    const orr_vec3 point = d3_add_scaled(origin, direction, distance);
    for (int i = 0; i < 3; i++) {
        const orr_vec3 edge = d3_sub(corners[(i + 1) % 3], corners[i]);
        if (d3_dot(d3_cross(edge, d3_sub(point, corners[i])), normal) < 0) {
            return INFINITY;
        }
    }
    return distance >= 0 ? distance : INFINITY;
}

// A ternary search finds the ray's deepest point, and bisection the surface before it.
double model_ray(const model *shape, orr_vec3 origin, orr_vec3 direction)
{
    if (shape->kind == MODEL_TRIANGLE) {
        return triangle_ray(shape->corners, origin, direction);
    }
    if (d3_length(d3_cross(d3_sub(shape->position, origin), direction)) >
        2 * d3_length(shape->size)) {
        return INFINITY;
    }
    double low = 0;
    double high = 100;
    while (high - low > 1e-7) {
        const double third = (high - low) / 3;
        if (model_level(shape, d3_add_scaled(origin, direction, low + third)) <
            model_level(shape, d3_add_scaled(origin, direction, high - third))) {
            high -= third;
        } else {
            low += third;
        }
    }
    if (model_level(shape, origin) < 0 ||
        model_level(shape, d3_add_scaled(origin, direction, high)) > 0) {
        return INFINITY;
    }
    for (low = 0; high - low > 1e-9;) {
        const double middle = (low + high) / 2;
        *(model_level(shape, d3_add_scaled(origin, direction, middle)) > 0 ? &low : &high) = middle;
    }
    return high;
}

// Gilbert's algorithm (1966) on the difference of the two, with the mover scaled. It ends with a
// plane between them, or with a point of both.
static verdict search(const model *target, model mover, orr_vec3 travel, double scale)
{
    mover.size = d3_scale(mover.size, scale);
    orr_vec3 nearest = d3_sub(mover.position, farthest_point(target, VEC(1, 2, 3)));
    for (int step = 0; step < 500; step++) {
        if (d3_length(nearest) < 1e-6) {
            return CLEARLY_OVERLAPPING;
        }
        const orr_vec3 back = d3_neg(nearest);
        const orr_vec3 next =
            d3_sub(d3_add(farthest_point(&mover, back), higher(D3_ZERO, travel, back)),
                   farthest_point(target, nearest));
        if (d3_dot(next, nearest) > 0) {
            return CLEARLY_APART;
        }
        const orr_vec3 way = d3_sub(next, nearest);
        nearest = d3_add_scaled(nearest, way, fmin(d3_dot(back, way) / d3_length_squared(way), 1));
    }
    return TOO_NEAR_TO_SAY;
}

verdict models_meet(const model *target, const model *mover, orr_vec3 travel)
{
    if (search(target, *mover, travel, 1.01) == CLEARLY_APART) {
        return CLEARLY_APART;
    }
    return search(target, *mover, travel, 0.99) == CLEARLY_OVERLAPPING ? CLEARLY_OVERLAPPING
                                                                       : TOO_NEAR_TO_SAY;
}

orr_geometry *random_hills(uint64_t *seed, orr_geometry_kind kind, model triangles[MODEL_TRIANGLES])
{
    enum {
        POINTS = MODEL_GRID * MODEL_GRID
    };
    orr_vec3 points[POINTS];
    double heights[POINTS];
    uint32_t indices[3 * MODEL_TRIANGLES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < POINTS; i++) {
        const uint32_t row = i / MODEL_GRID;
        heights[i] = random_between(seed, -1, 1);
        points[i] = VEC(2.0 * (i % MODEL_GRID) - 5, heights[i], 2.0 * row - 5);
        const uint32_t cell[6] = {i,     i + MODEL_GRID, i + 1,
                                  i + 1, i + MODEL_GRID, i + MODEL_GRID + 1};
        for (int j = 0; j < 6 && row + 1 < MODEL_GRID && (i + 1) % MODEL_GRID; j++) {
            indices[count++] = cell[j];
        }
    }
    for (uint32_t i = 0; i < count; i += 3) {
        triangles[i / 3] = (model){
            .kind = MODEL_TRIANGLE,
            .corners = {points[indices[i]], points[indices[i + 1]], points[indices[i + 2]]}};
    }
    orr_geometry_def def = orr_default_geometry(kind);
    if (kind == ORR_GEOMETRY_MESH) {
        def.points = &points[0].x;
        def.point_count = POINTS;
        def.indices = indices;
        def.triangle_count = MODEL_TRIANGLES;
    } else {
        def.heights = heights;
        def.rows = def.columns = MODEL_GRID;
        def.spacing = (orr_vec2){2, 2};
    }
    orr_geometry *made;
    assert_ok(orr_geometry_create(&def, &made, NULL));
    return made;
}
