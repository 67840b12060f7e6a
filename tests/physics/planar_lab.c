// Planar systems to experiment on, and the scenes that several tests share.
#include "physics/planar_lab.h"

orr_system_def planar_def(double gravity)
{
    orr_system_def def = orr_default_system(ORR_SYSTEM_PLANAR, 1);
    def.gravity = XY(0, -gravity);
    def.sleep = false;
    return def;
}

lab planar_lab(double gravity)
{
    return lab_from(planar_def(gravity));
}

orr_shape_def circle(double radius)
{
    orr_shape_def def = orr_default_shape(ORR_SHAPE_CIRCLE);
    def.radius = radius;
    return def;
}

orr_shape_def oval(double radius_x, double radius_y)
{
    orr_shape_def def = orr_default_shape(ORR_SHAPE_OVAL);
    def.radii = XY(radius_x, radius_y);
    return def;
}

orr_shape_def block(double half_x, double half_y)
{
    return box(half_x, half_y, 0);
}

orr_shape_def outline(orr_vec2 start, const orr_edge *edges, size_t count)
{
    orr_shape_def def = orr_default_shape(ORR_SHAPE_OUTLINE);
    def.start = start;
    def.edges = edges;
    def.edge_count = count;
    return def;
}

orr_body_def turned(orr_body_def def, double angle)
{
    def.rotation = about(VEC(0, 0, 1), angle);
    return def;
}

orr_body_def weighing(orr_body_def def, double mass)
{
    def.mass = mass;
    return def;
}

orr_body_id add_bowl(lab *place, double radius, double friction, double restitution)
{
    const double rim = 1.25 * radius;
    const orr_edge edges[] = {{.to = {radius, 0}, .radii = {radius, radius}},
                              {.to = {rim, 0}},
                              {.to = {rim, -rim}},
                              {.to = {-rim, -rim}},
                              {.to = {-rim, 0}},
                              {.to = {-radius, 0}}};
    return add(place, static_at(XY(0, 0)),
               with_surface(outline((orr_vec2){-radius, 0}, edges, 6), friction, restitution));
}

void add_walls(lab *place, double half_x, double half_y, double thickness, double friction,
               double restitution)
{
    const double half = thickness / 2;
    for (int side = -1; side <= 1; side += 2) {
        add(place, static_at(XY(0, side * (half_y + half))),
            with_surface(block(half_x + thickness, half), friction, restitution));
        add(place, static_at(XY(side * (half_x + half), 0)),
            with_surface(block(half, half_y), friction, restitution));
    }
}

void add_pile(lab *place, uint64_t seed, double slope, double friction, double size,
              orr_body_id blocks[PILE_BLOCKS])
{
    for (int side = -1; side <= 1; side += 2) {
        orr_shape_def wall = with_surface(block(30 * size, size / 4), friction, 0.5);
        wall.position = XY(side * 29 * size, -size / 4);
        add(place, turned(static_at(XY(0, 0)), side * slope), wall);
    }
    for (int i = 0; i < PILE_BLOCKS; i++) {
        const int row = i / 4;
        const double half_x = random_between(&seed, 0.15, 0.5) * size;
        const double half_y = random_between(&seed, 0.15, 0.5) * size;
        const orr_vec3 at = XY((i % 4 - 1.5) * 1.5 * size, (2 + 3 * tan(slope) + 1.5 * row) * size);
        blocks[i] = add(place, turned(dynamic_at(at), random_between(&seed, 0, 2 * PI)),
                        with_surface(block(half_x, half_y), friction, 0.5));
    }
}

void tie_to_world(lab *place, orr_joint_kind kind, orr_body_id body, orr_vec3 anchor, double length,
                  double restitution)
{
    orr_joint_def def = orr_default_joint(kind);
    def.a = body;
    def.anchor = anchor;
    def.length = length;
    def.restitution = restitution;
    assert_ok(orr_joint_enter(place->system, &def, NULL));
}

double total_energy(const lab *place, const orr_body_id *bodies, size_t count, double gravity)
{
    const totals sum = totals_of(place, bodies, count);
    return sum.kinetic_energy + gravity * sum.weight_height;
}

double deepest_overlap(const lab *place)
{
    const size_t count = orr_system_hits(place->system, NULL, 0);
    orr_hit *hits = test_calloc(count + 1, sizeof *hits);
    orr_system_hits(place->system, hits, count);
    double deepest = 0;
    for (size_t i = 0; i < count; i++) {
        deepest = fmax(deepest, hits[i].depth);
    }
    test_free(hits);
    return deepest;
}

uint64_t run_counting(lab *place, int ticks, orr_counter counter)
{
    uint64_t sum = 0;
    for (int i = 0; i < ticks; i++) {
        run(place, 1);
        sum += orr_system_count(place->system, counter);
    }
    return sum;
}
