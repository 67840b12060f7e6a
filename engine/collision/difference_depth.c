// The depth of cores that overlap, by van den Bergen's expanding polytope (2001).
#include "collision/difference.h"

enum {
    // Only two curves that are all but concentric or parallel use them up.
    MAX_VERTICES = 64,
    MAX_FACES = 2 * MAX_VERTICES - 4,
};

// Of the depth. A deep overlap is pushed out over many steps, and needs no more.
static const double least_gain_share = 1e-4;

// Of the tolerance. A point that is less far above a face lies in its plane.
static const double coplanar_share = 1e-3;

typedef struct polytope_face {
    orr_vec3 outward;
    double distance;
    uint8_t corners[3];
} polytope_face;

typedef struct polytope {
    difference_point vertices[MAX_VERTICES];
    polytope_face faces[MAX_FACES];
    int vertex_count, face_count;
} polytope;

static bool add_face(polytope *shape, int a, int b, int c)
{
    const orr_vec3 origin = shape->vertices[a].at;
    const orr_vec3 area =
        d3_cross(d3_sub(shape->vertices[b].at, origin), d3_sub(shape->vertices[c].at, origin));
    if (shape->face_count == MAX_FACES || !(d3_length_squared(area) > 0)) {
        return false;
    }
    const orr_vec3 outward = d3_normalise(area);
    shape->faces[shape->face_count++] =
        (polytope_face){outward, d3_dot(outward, origin), {(uint8_t)a, (uint8_t)b, (uint8_t)c}};
    return true;
}

// A unit vector square to all of a point, a segment or a triangle.
static orr_vec3 direction_off(const polytope *shape)
{
    const difference_point *at = shape->vertices;
    if (shape->vertex_count == 1) {
        return (orr_vec3){0, 1, 0};
    }
    const orr_vec3 edge = d3_normalise(d3_sub(at[1].at, at[0].at));
    const orr_vec3 other = fabs(edge.x) > 0.6 ? (orr_vec3){0, 1, 0} : (orr_vec3){1, 0, 0};
    return d3_normalise(
        d3_cross(edge, shape->vertex_count == 2 ? other : d3_sub(at[2].at, at[0].at)));
}

// Fills a simplex out to a tetrahedron. Returns false if the difference is flat.
static bool start_polytope(polytope *shape, difference *pair, const difference_simplex *start)
{
    difference_point *at = shape->vertices;
    shape->face_count = 0;
    for (shape->vertex_count = 0; shape->vertex_count < start->count; shape->vertex_count++) {
        at[shape->vertex_count] = start->points[shape->vertex_count];
    }
    while (shape->vertex_count < 4) {
        const orr_vec3 direction = direction_off(shape);
        const difference_point low = difference_probe(pair, direction);
        const difference_point high = difference_probe(pair, d3_neg(direction));
        const double below = d3_dot(direction, d3_sub(at[0].at, low.at));
        const double above = d3_dot(direction, d3_sub(high.at, at[0].at));
        if (!(below + above > pair->tolerance)) {
            return false;
        }
        at[shape->vertex_count++] = below > above ? low : high;
    }
    const orr_vec3 base = d3_cross(d3_sub(at[1].at, at[0].at), d3_sub(at[2].at, at[0].at));
    const int left = d3_dot(base, d3_sub(at[3].at, at[0].at)) > 0 ? 2 : 1;
    const int right = 3 - left;
    return add_face(shape, 0, left, right) && add_face(shape, left, 0, 3) &&
           add_face(shape, right, left, 3) && add_face(shape, 0, right, 3);
}

// Replaces the faces that a new point sees. Returns false if there is no room, or rounding has
// left no sound surface.
static bool expand(polytope *shape, difference_point point, double coplanar)
{
    if (shape->vertex_count == MAX_VERTICES) {
        return false;
    }
    uint8_t horizon[3 * MAX_FACES][2];
    int count = 0;
    for (int i = shape->face_count - 1; i >= 0; i--) {
        const polytope_face *face = &shape->faces[i];
        if (d3_dot(face->outward, point.at) - face->distance <= coplanar) {
            continue;
        }
        for (int k = 0, before = 2; k < 3; before = k++) {
            const uint8_t from = face->corners[before];
            const uint8_t to = face->corners[k];
            int twin = 0;
            while (twin < count && (horizon[twin][0] != to || horizon[twin][1] != from)) {
                twin++;
            }
            // An edge between two faces that are both seen is no part of the horizon.
            const bool is_new = twin == count;
            count += is_new ? 1 : -1;
            horizon[twin][0] = is_new ? from : horizon[count][0];
            horizon[twin][1] = is_new ? to : horizon[count][1];
        }
        shape->faces[i] = shape->faces[--shape->face_count];
    }
    shape->vertices[shape->vertex_count++] = point;
    bool is_sound = count >= 3;
    for (int i = 0; i < count && is_sound; i++) {
        is_sound = add_face(shape, horizon[i][0], horizon[i][1], shape->vertex_count - 1);
    }
    return is_sound;
}

// Of faces in one plane, only one holds the foot of the origin.
static void find_witness(const polytope *shape, difference *pair, double within)
{
    double least = DBL_MAX;
    for (int i = 0; i < shape->face_count; i++) {
        if (shape->faces[i].distance > within) {
            continue;
        }
        difference_simplex face;
        for (int k = 0; k < 3; k++) {
            face.points[k] = shape->vertices[shape->faces[i].corners[k]];
        }
        reduce_triangle(&face);
        if (d3_length_squared(face.nearest) < least) {
            least = d3_length_squared(face.nearest);
            pair->witness = simplex_witness(&face);
        }
    }
}

void difference_search_within(difference *pair, const difference_simplex *start)
{
    polytope shape;
    pair->witness = start->count < 4 ? simplex_witness(start) : start->points[3].on_b;
    if (!start_polytope(&shape, pair, start)) {
        return;
    }
    const double coplanar = coplanar_share * pair->tolerance;
    for (;;) {
        const polytope_face *nearest = &shape.faces[0];
        for (int i = 1; i < shape.face_count; i++) {
            nearest = shape.faces[i].distance < nearest->distance ? &shape.faces[i] : nearest;
        }
        const double depth = nearest->distance;
        const difference_point next = difference_probe(pair, d3_neg(nearest->outward));
        if (-pair->width - depth <= pair->tolerance + least_gain_share * depth) {
            find_witness(&shape, pair, depth + coplanar);
            return;
        }
        if (!expand(&shape, next, coplanar)) {
            find_witness(&shape, pair, DBL_MAX);
            return;
        }
    }
}
