// A liquid's lift and drag on one body.
#include "core/forces/parts.h"
#include "core/forces/submerged.h"
#include "geometry/region.h"

// In the body's principal frame.
typedef struct immersion {
    submerged wet;
    /// Bounds on how fast the wet volume grows with depth, and its moment with tilt about each
    /// axis.
    double waterplane;
    orr_vec3 waterplane_moments;
} immersion;

// `depth` is that of the centre of mass, which is within `travel` of it throughout the slice.
static void immerse_shape(immersion *sum, const solid *shape, pose local, orr_vec3 up, double depth,
                          double travel)
{
    const orr_vec3 centre = d3_widen(local.position);
    const orr_quat rotation = dquat_widen(local.rotation);
    const orr_vec3 own_up = dquat_unrotate(rotation, up);
    const double own_depth = depth - d3_dot(centre, up);
    const double draught = own_depth + solid_reach(shape, d3_neg(own_up));
    if (draught + travel <= 0) {
        return;
    }
    const submerged part = submerged_part(shape, own_up, own_depth);
    sum->wet.volume += part.volume;
    sum->wet.moment = d3_add(
        sum->wet.moment, d3_add_scaled(dquat_rotate(rotation, part.moment), centre, part.volume));

    // A convex solid's wet volume grows no faster than the cube of its draught.
    const double deepest_volume = submerged_part(shape, own_up, own_depth + travel).volume;
    const double waterplane =
        min_double(solid_volume(shape) / max_double(2.0 * solid_thickness(shape), draught),
                   3 * max_double(deepest_volume, 0) / (draught + travel));
    const aabb box = solid_bounds(shape, local);
    const orr_vec3 farthest = d3_widen(v3_max(box.high, v3_neg(box.low)));
    sum->waterplane += waterplane;
    sum->waterplane_moments =
        d3_add_scaled(sum->waterplane_moments, squared_distances_from_axes(farthest), waterplane);
}

// The same for a slab of that thickness. `centre` is that of mass, in the body's frame.
static void immerse_flat_shape(immersion *sum, const region *shape, orr_vec2 centre,
                               double thickness, orr_vec2 up, double depth, double travel)
{
    const double level = d2_dot(centre, up) + depth;
    const double bottom = -region_extent(shape, d2_scale(up, -1));
    const double draught = level - bottom;
    if (draught + travel <= 0) {
        return;
    }
    const region_area part = region_measure_under(shape, up, level);
    const double volume = part.area * thickness;
    sum->wet.volume += volume;
    sum->wet.moment =
        d3_add_scaled(sum->wet.moment, d2_lift(d2_sub(part.centroid, centre)), volume);

    const double height = region_extent(shape, up) - bottom;
    const double width =
        region_extent(shape, d2_left(up)) + region_extent(shape, d2_scale(d2_left(up), -1));
    double waterline = width * height / max_double(height, draught);
    if (shape->form != REGION_GENERAL) {
        // A convex figure's wet area grows no faster than the square of its draught.
        const double deepest_area = region_measure_under(shape, up, level + travel).area;
        waterline = min_double(waterline, 2 * max_double(deepest_area, 0) / (draught + travel));
    }
    const double farthest = region_reach_from(shape, centre);
    sum->waterplane += waterline * thickness;
    sum->waterplane_moments.z += waterline * thickness * farthest * farthest;
}

static immersion immerse_flat(const orr_system *system, uint32_t body, orr_vec3 up, double depth,
                              double travel)
{
    orr_body_state state;
    system->ops->get_state(system, body, &state);
    const orr_vec2 centre = d2_flatten(
        dquat_unrotate(state.rotation, d3_sub(centre_of_mass(system, body), state.position)));
    immersion sum = {0};
    const region *shape;
    for (uint32_t at = 0; (at = system->ops->get_region(system, body, at, &shape));) {
        immerse_flat_shape(&sum, shape, centre, system->settings.units_per_metre, d2_flatten(up),
                           depth, travel);
    }
    return sum;
}

static immersion immerse(const orr_system *system, uint32_t body, orr_vec3 up, double depth,
                         double travel)
{
    if (system->ops->is_planar) {
        return immerse_flat(system, body, up, depth, travel);
    }
    immersion sum = {0};
    solid shape;
    pose local;
    for (uint32_t at = 0; (at = system->ops->get_shape(system, body, at, &shape, &local));) {
        immerse_shape(&sum, &shape, local, up, depth, travel);
    }
    return sum;
}

// The greatest, over the principal axes, of the angular acceleration for each radian of tilt, in a
// liquid of unit weight.
static double tilt_stiffness(const immersion *in, orr_vec3 inverse_moments)
{
    const orr_vec3 arms = squared_distances_from_axes(in->wet.moment);
    const orr_vec3 righting = {sqrt(arms.x), sqrt(arms.y), sqrt(arms.z)};
    const orr_vec3 each = d3_mul(d3_add(in->waterplane_moments, righting), inverse_moments);
    return max_double(each.x, max_double(each.y, each.z));
}

bool add_buoyancy(const orr_system *system, const orr_force_def *liquid, uint32_t body, double dt_s,
                  field_sum *sum)
{
    orr_body_state state;
    system->ops->get_state(system, body, &state);
    const body_inertia inertia = system->ops->get_inertia(system, body);
    // Lift taken half way through the slice neither feeds nor damps a body's bobbing.
    const orr_vec3 centre = d3_add_scaled(inertia.centre, state.velocity, dt_s / 2);
    const orr_quat frame = dquat_normalise(
        dquat_mul(dquat_from_turn(d3_scale(state.angular_velocity, dt_s / 2)), inertia.frame));
    const orr_vec3 up = upwards(system);
    const orr_vec3 own_up = dquat_unrotate(frame, up);
    const double gravity = d3_length(system->settings.gravity);
    const double travel = (fabs(d3_dot(state.velocity, up)) + gravity * dt_s) * dt_s / 2;
    const immersion in = immerse(system, body, own_up, liquid->level - d3_dot(centre, up), travel);
    const orr_vec3 arm = in.wet.volume > 0 ? d3_scale(in.wet.moment, 1 / in.wet.volume) : D3_ZERO;
    if (in.waterplane == 0 ||
        !region_holds(&liquid->region, d3_add(centre, dquat_rotate(frame, arm)))) {
        return false;
    }
    const double mass = system->bodies.items[body].mass;
    const double unit_weight = liquid->density * gravity;
    const orr_vec3 torque = d3_scale(d3_cross(in.wet.moment, own_up), unit_weight);
    const double drag = liquid->drag * liquid->density * max_double(in.wet.volume, 0) / mass;
    sum->steady = d3_add_scaled(sum->steady, up, unit_weight * in.wet.volume / mass);
    sum->drag = d3_add_scaled(sum->drag, d3_sub(liquid->velocity, state.velocity), drag);
    sum->carried = d3_add_scaled(sum->carried, liquid->velocity, drag);
    sum->linear += drag;
    sum->angular =
        d3_add(sum->angular, dquat_rotate(frame, d3_mul(torque, inertia.inverse_moments)));
    sum->angular_drag += drag;
    sum->heave_stiffness += unit_weight * in.waterplane / mass;
    sum->tilt_stiffness += unit_weight * tilt_stiffness(&in, inertia.inverse_moments);
    return true;
}
