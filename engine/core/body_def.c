// Checking the definition of a body and its shapes, and filling in what it leaves to the system.
#include "core/body_def.h"

#include "core/body_mass.h"
#include "core/locks.h"
#include "core/outline_check.h"
#include "core/shape_check.h"
#include "core/surface.h"

// Within these, inertias and their products fit in a float.
static const double least_size_m = 1e-4;
static const double greatest_size_m = 1e5;
static const double greatest_damping = 1e6;
static const double greatest_gravity_scale = 1000;
static const size_t most_shapes = MOST_BODY_SHAPES;
// In all of a body's outlines, so that checking one body takes a bounded time.
static const size_t most_body_edges = 16 * MOST_EDGES;

static const double default_density_kg_m3 = 1000;

static double or_default(double value, double fallback)
{
    return value == ORR_AUTO ? fallback : value;
}

// The array's stride is the size of the caller's struct, which may be an older one.
static orr_shape_def read_shape(checker *check, const orr_system *system, const orr_body_def *def,
                                size_t index)
{
    const double u = system->settings.units_per_metre;
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_SPHERE);
    check_def(check, &shape, (const char *)def->shapes + index * def->shapes->size);
    check_rotation(check, "rotation", &shape.rotation);
    shape.density = or_default(shape.density, default_density_kg_m3 / (u * u * u));

    return shape;
}

orr_shape_def resolved_shape(const orr_system *system, const orr_body_def *def, size_t index)
{
    checker passed = checker_for(NULL);
    orr_shape_def shape = read_shape(&passed, system, def, index);
    resolve_geometry(&shape, def->motion == ORR_MOTION_DYNAMIC);
    return shape;
}

static void check_kind(checker *check, const orr_system *system, orr_shape_kind kind)
{
    static const struct {
        const char *name, *instead;
        bool is_flat;
    } kinds[] = {
        [ORR_SHAPE_SPHERE] = {"sphere", "a circle", false},
        [ORR_SHAPE_CAPSULE] = {"capsule", "an outline with two arcs", false},
        [ORR_SHAPE_ELLIPSOID] = {"ellipsoid", "an oval", false},
        [ORR_SHAPE_CIRCLE] = {"circle", "a sphere", true},
        [ORR_SHAPE_OVAL] = {"oval", "an ellipsoid", true},
        [ORR_SHAPE_OUTLINE] = {"outline", "several boxes or other solid shapes", true},
        [ORR_SHAPE_CYLINDER] = {"cylinder", "a circle or a box", false},
        [ORR_SHAPE_CONE] = {"cone", "an outline", false},
        [ORR_SHAPE_GEOMETRY] = {"geometry", "an outline", false},
    };
    if (kind < ORR_SHAPE_SPHERE || kind > ORR_SHAPE_GEOMETRY) {
        refuse(check, ORR_INVALID, "kind", "no such kind of shape: %d", (int)kind);
    } else if (kinds[kind].name && kinds[kind].is_flat != system->ops->is_planar) {
        refuse(check, ORR_INVALID, kinds[kind].name, "%s; use %s",
               kinds[kind].is_flat ? "only a planar system has flat shapes"
                                   : "a planar system has only flat shapes",
               kinds[kind].instead);
    }
}

static void check_sizes_of(checker *check, const orr_system *system, const orr_shape_def *shape,
                           orr_motion motion)
{
    const double least = least_size_m * system->settings.units_per_metre;
    const double greatest = greatest_size_m * system->settings.units_per_metre;
    if (!system->ops->is_planar) {
        check_solid_shape(check, shape, motion == ORR_MOTION_DYNAMIC, least, greatest);
    } else if (shape->kind == ORR_SHAPE_CIRCLE) {
        check_positive(check, "circle.radius", shape->radius, least, greatest);
    } else if (shape->kind == ORR_SHAPE_BOX || shape->kind == ORR_SHAPE_OVAL) {
        const bool is_box = shape->kind == ORR_SHAPE_BOX;
        const orr_vec3 sizes = is_box ? shape->half_extents : shape->radii;
        check_sizes(check, is_box ? "box.half_extents" : "oval.radii",
                    (orr_vec3){sizes.x, sizes.y, least}, least, greatest);
    }
}

// `edges_left` is what the body's earlier shapes have left of its limit.
static void check_edge_count(checker *check, const orr_shape_def *shape, size_t *edges_left)
{
    if (shape->edge_count == 0) {
        refuse(check, ORR_INVALID, "outline.edges", "an outline needs at least two");
    } else if (shape->edge_count > MOST_EDGES) {
        refuse(check, ORR_OVER_LIMIT, "outline.edges",
               "has %zu, over the limit of %d to an outline", shape->edge_count, MOST_EDGES);
    } else if (shape->edge_count > *edges_left) {
        refuse(check, ORR_OVER_LIMIT, "outline.edges", "over the limit of %zu to a body",
               most_body_edges);
    } else if (!shape->edges) {
        refuse(check, ORR_INVALID, "outline.edges", "is null, but edge_count is not 0");
    } else {
        *edges_left -= shape->edge_count;
    }
}

static void check_geometry(checker *check, const orr_system *system, const orr_shape_def *shape,
                           orr_motion motion, size_t *edges_left)
{
    check_kind(check, system, shape->kind);
    if (check->status == ORR_OK) {
        check_sizes_of(check, system, shape, motion);
    }
    if (shape->kind == ORR_SHAPE_PLANE && motion == ORR_MOTION_DYNAMIC) {
        refuse(check, ORR_INVALID, "plane",
               "is endless, so its body's motion must be static or kinematic");
    } else if (shape->kind == ORR_SHAPE_OUTLINE) {
        check_edge_count(check, shape, edges_left);
    }
    check_vector(check, "position", shape->position);
    check_magnitude(check, "position", "an offset", shape->position,
                    greatest_size_m * system->settings.units_per_metre);
    check_in_plane(check, system, "position", shape->position);
    check_rotation_in_plane(check, system, "rotation", shape->rotation);
}

// An outline is checked here, since that and weighing it both need it laid out.
static mass_properties weigh_flat_shape(checker *check, const orr_system *system,
                                        const orr_shape_def *shape)
{
    const double u = system->settings.units_per_metre;
    const region_source source = region_source_of(shape);
    const orr_vec2 size = source.size;
    region_area face;
    if (shape->kind == ORR_SHAPE_OUTLINE) {
        face = check_outline(check, system->memory.allocator, &source, least_size_m * u,
                             greatest_size_m * u);
    } else if (shape->kind == ORR_SHAPE_BOX) {
        face = (region_area){4 * size.x * size.y, D2_ZERO, size.x * size.x / 3, size.y * size.y / 3,
                             0};
    } else {
        face = (region_area){PI * size.x * size.y, D2_ZERO, size.x * size.x / 4,
                             size.y * size.y / 4, 0};
    }
    // A slab one metre thick.
    const figure slab = {face.area * u,
                         d2_lift(face.centroid),
                         {.xx = face.xx, .yy = face.yy, .zz = u * u / 12, .xy = face.xy}};
    return mass_of_placed_figure(slab, shape);
}

void check_lone_shape(checker *check, const orr_system *system, const orr_shape_def *shape)
{
    size_t edges_left = most_body_edges;
    orr_shape_def centred = *shape;
    centred.position = D3_ZERO;
    check_geometry(check, system, &centred, ORR_MOTION_DYNAMIC, &edges_left);
    if (check->status == ORR_OK && system->ops->is_planar) {
        (void)weigh_flat_shape(check, system, &centred);
    }
}

static weighed_shapes check_shapes(checker *check, const orr_system *system,
                                   const orr_body_def *def)
{
    weighed_shapes total = {0};
    size_t edges_left = most_body_edges;
    check->list = "shapes";
    for (size_t i = 0; i < def->shape_count && check->status == ORR_OK; i++) {
        check->index = i;
        orr_shape_def shape = read_shape(check, system, def, i);
        check_geometry(check, system, &shape, def->motion, &edges_left);
        check_range(check, "density", shape.density, 0, 1e30);
        const double values[SURFACE_VALUE_COUNT] = SURFACE_VALUES_OF(&shape);
        check_surface_values(check, values);
        if (shape.material) {
            check_material(check, materials_of(system), "material", shape.material);
        }
        if (check->status != ORR_OK) {
            break;
        }
        resolve_geometry(&shape, def->motion == ORR_MOTION_DYNAMIC);
        const bool weighs = !shape.sensor && shape.density > 0;
        shape.density = weighs ? shape.density : 1;
        mass_properties *sum = weighs         ? &total.dense
                               : shape.sensor ? &total.sensors
                                              : &total.hollow;
        *sum = mass_combine(*sum, system->ops->is_planar ? weigh_flat_shape(check, system, &shape)
                                                         : mass_of_shape(&shape));
    }
    check->list = NULL;
    return total;
}

static void check_particle(checker *check, const orr_system *system, const orr_body_def *def)
{
    if (def->shape_count > 1) {
        refuse(check, ORR_INVALID, "shapes", "a particle has one sphere or none, got %zu shapes",
               def->shape_count);
    } else if (def->shape_count == 1) {
        const orr_shape_def shape = read_shape(check, system, def, 0);
        if (shape.kind != ORR_SHAPE_SPHERE) {
            refuse(check, ORR_INVALID, "shapes[0]",
                   "a particle's shape is a sphere; make the body static or kinematic for others");
        } else if (shape.sensor) {
            refuse(check, ORR_INVALID, "shapes[0].sensor",
                   "a particle cannot be one; put it on a static or kinematic body");
        } else if (!d3_is_zero(shape.position)) {
            refuse(check, ORR_INVALID, "shapes[0].position",
                   "a particle's sphere is at its origin");
        }
    }
    if (def->mass == ORR_AUTO && def->shape_count == 0) {
        refuse(check, ORR_INVALID, "mass", "a particle needs one, or a sphere to weigh");
    }
    if (def->centre_of_mass.x != ORR_AUTO || def->inertia) {
        refuse(check, ORR_INVALID, def->inertia ? "inertia" : "centre_of_mass",
               "a particle is a point, and has none to set");
    }
}

void check_locks(checker *check, const orr_system *system, uint32_t locks)
{
    if (locks & ~(uint32_t)(LINEAR_LOCKS | ANGULAR_LOCKS)) {
        refuse(check, ORR_INVALID, "locks", "no such locks: %u", (unsigned)locks);
    } else if (system->ops->has_point_masses && (locks & LINEAR_LOCKS)) {
        refuse(check, ORR_INVALID, "locks",
               "a particle cannot be locked along an axis; use a rigid system");
    } else if (system->ops->is_planar && (locks & (ORR_LOCK_X | ORR_LOCK_Y | ORR_LOCK_ABOUT_Z))) {
        refuse(check, ORR_INVALID, "locks",
               "a planar system cannot lock motion within its plane; use a rigid one, locked along "
               "z and about x and y");
    }
}

void check_gravity_scale(checker *check, double scale)
{
    check_range(check, "gravity_scale", scale, -greatest_gravity_scale, greatest_gravity_scale);
}

void check_velocities(checker *check, const orr_system *system, orr_motion motion, orr_vec3 linear,
                      orr_vec3 angular)
{
    check_vector(check, "velocity", linear);
    check_vector(check, "angular_velocity", angular);
    check_in_plane(check, system, "velocity", linear);
    check_turn_in_plane(check, system, "angular_velocity", angular);
    if (motion == ORR_MOTION_STATIC && !(d3_is_zero(linear) && d3_is_zero(angular))) {
        refuse(check, ORR_INVALID, d3_is_zero(linear) ? "angular_velocity" : "velocity",
               "a static body has none; make it kinematic");
    }
    if (motion == ORR_MOTION_DYNAMIC) {
        check_can_turn(check, system, "angular_velocity", angular);
    }
    check_magnitude(check, "velocity", "a speed", linear, system->settings.max_speed);
    check_magnitude(check, "angular_velocity", "an angular speed", angular, MAX_ANGULAR_SPEED);
}

void check_body_def(checker *check, const orr_system *system, orr_body_def *def,
                    mass_properties *mass)
{
    if (def->motion < ORR_MOTION_DYNAMIC || def->motion > ORR_MOTION_KINEMATIC) {
        refuse(check, ORR_INVALID, "motion", "no such kind of motion: %d", (int)def->motion);
    }
    check_within_bounds(check, system, "position", def->position);
    check_rotation(check, "rotation", &def->rotation);
    check_rotation_in_plane(check, system, "rotation", def->rotation);
    check_velocities(check, system, def->motion, def->velocity, def->angular_velocity);
    check_range(check, "linear_damping", def->linear_damping, 0, greatest_damping);
    check_range(check, "angular_damping", def->angular_damping, 0, greatest_damping);
    check_locks(check, system, def->locks);
    check_gravity_scale(check, def->gravity_scale);
    check_mass_and_shapes(check, system, def, mass);
}

void check_mass_and_shapes(checker *check, const orr_system *system, const orr_body_def *def,
                           mass_properties *mass)
{
    check_given_mass(check, system, def);
    if (def->shape_count > most_shapes) {
        refuse(check, ORR_OVER_LIMIT, "shapes", "has %zu, over the limit of %zu to a body",
               def->shape_count, most_shapes);
    } else if (def->shape_count > 0 && !def->shapes) {
        refuse(check, ORR_INVALID, "shapes", "is null, but shape_count is not 0");
        return;
    }
    const weighed_shapes shapes = check_shapes(check, system, def);
    const bool is_dynamic = def->motion == ORR_MOTION_DYNAMIC;
    if (is_dynamic && system->ops->has_point_masses) {
        check_particle(check, system, def);
    }
    *mass = is_dynamic ? check_dynamic_mass(check, system, def, &shapes) : (mass_properties){0};
}
