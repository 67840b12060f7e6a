// Telling ground from walls: slopes, the edges of steps, crevices and brinks.
#include "rigid/character_probe.h"

// How far behind a touch a tread is felt for, as shares of the radius. The later ones find that of
// a step whose edge is bevelled or round.
static const float tread_depths[] = {1.0F / 32, 1.0F / 4, 1.0F / 2};
static const float pin_share_of_radius = 1.0F / 256;
// A few times the error of a cast.
static const float flush_share_of_reach = 1.0F / 32;
// The sine of an angle from upright that is only rounding.
static const float least_lean = 1e-3F;

// Beyond an edge, ground is looked for at up to this many places, this share of the radius apart.
static const float look_spacing_share = 0.25F;
enum {
    MOST_LOOKS_BEYOND = 8
};

// The flattest plane along the line where two meet, if that lies between them. Otherwise 0.
static vec3 flattest_between(vec3 a, vec3 b, vec3 up)
{
    const vec3 line = v3_cross(a, b);
    const float length_squared = v3_length_squared(line);
    const bool is_between = v3_dot(v3_cross(a, up), line) > 0 && v3_dot(v3_cross(up, b), line) > 0;
    if (length_squared < least_lean || !is_between) {
        return V3_ZERO;
    }
    const vec3 across = v3_sub_scaled(up, line, v3_dot(up, line) / length_squared);
    return v3_scale(across, 1 / max_float(v3_length(across), least_lean));
}

static vec3 point_of(const probe *from, vec3 at, const touch *on)
{
    return v3_sub_scaled(lower_centre(from, at), on->normal, from->radius + on->separation);
}

// Lowers a pin on to what lies under `over`, from `rise` above it to `fall` below.
static footing feel_for_tread(const probe *from, vec3 over, float rise, float fall)
{
    const solid pin = solid_of_ball(pin_share_of_radius * from->radius);
    const vec3 start = v3_add_scaled(over, from->up, rise + pin.radius);
    const vec3 travel = v3_scale(from->up, -(rise + fall));
    const touch hit = cast_solid_from(from, &pin, start, travel);
    if (rise + fall <= 0 || !hit.body || hit.share == 0 || !is_walkable(from, hit.normal)) {
        return (footing){0};
    }
    const vec3 centre = v3_add_scaled(start, travel, hit.share);
    return (footing){hit.body, v3_sub_scaled(centre, hit.normal, pin.radius), hit.normal, V3_ZERO};
}

footing footing_at(const probe *from, vec3 at, const touch *on, float highest)
{
    const footing face = {on->body, point_of(from, at, on), on->normal, on->normal};
    const vec3 outward = level_part(on->normal, from->up);
    const float lean = v3_length(outward);
    const bool will_do = is_walkable(from, on->normal);
    if (lean < least_lean || v3_dot(on->normal, from->up) < -least_lean) {
        return will_do ? face : (footing){0};
    }
    // A loose round thing is kicked, not stepped on.
    const size_t tries = will_do || body_is_dynamic(&from->rigid->base, on->body)
                             ? 1
                             : sizeof tread_depths / sizeof *tread_depths;
    const float room = highest + from->reach / 4 - height_over_feet(from, at, face.point);
    for (size_t i = 0; i < tries; i++) {
        const float depth = tread_depths[i] * from->radius;
        const float slope_rise = depth / from->self->least_upness;
        footing tread = feel_for_tread(from, v3_sub_scaled(face.point, outward, depth / lean),
                                       will_do ? slope_rise : room, i == 0 ? slope_rise : 0);
        // A touch that will do gives way only to a tread whose edge it is on.
        const float off_tread = fabsf(v3_dot(v3_sub(face.point, tread.point), tread.normal));
        if (tread.body && (!will_do || off_tread < flush_share_of_reach * from->reach)) {
            // Past a crest, the slope behind it would lead up into the air.
            const vec3 crest = flattest_between(tread.normal, on->normal, from->up);
            tread.normal = is_walkable(from, crest) ? crest : tread.normal;
            tread.point = will_do ? face.point : tread.point;
            tread.body = on->body;
            tread.pressed = on->normal;
            return tread;
        }
    }
    return will_do ? face : (footing){0};
}

// Between two steep faces it can slide only along their crease, and stands if that is walkable.
static footing footing_between(const probe *from, vec3 at, const touch *a, const touch *b)
{
    const vec3 normal = flattest_between(a->normal, b->normal, from->up);
    if (!is_walkable(from, normal)) {
        return (footing){0};
    }
    const touch *lower = v3_dot(a->normal, from->up) < v3_dot(b->normal, from->up) ? b : a;
    return (footing){lower->body, point_of(from, at, lower), normal, normal};
}

footing find_footing(const probe *from, vec3 at, const touches *near, bool walks)
{
    if (near->flattest.body) {
        return footing_at(from, at, &near->flattest, 0);
    }
    footing found = {0};
    // A step may begin on a slope, which touches the capsule above its feet.
    const float highest = from->self->step_height + from->radius * (1 - from->self->least_upness);
    for (uint32_t i = 0; walks && i < near->steep_count && !found.body; i++) {
        found = footing_at(from, at, &near->steep[i], highest);
    }
    for (uint32_t i = 0; i < near->steep_count; i++) {
        for (uint32_t j = 0; j < i && !found.body; j++) {
            found = footing_between(from, at, &near->steep[i], &near->steep[j]);
        }
    }
    return found;
}

bool is_brink(const probe *from, const footing *edge, vec3 outward)
{
    const solid ball = solid_of_ball(from->radius);
    const float step = from->self->step_height + from->reach;
    const float clear = from->radius * (1 + tread_depths[0]) + from->reach;
    // The ground may go on rising, though less steeply than here.
    const float slope = -v3_dot(edge->pressed, outward) /
                        max_float(v3_dot(edge->pressed, from->up), from->self->least_upness);
    const float height = from->radius + max_float(slope, 0) * clear;
    const vec3 over = v3_add_scaled(edge->point, from->up, height);
    const vec3 travel = v3_scale(from->up, -(height + step));
    for (int i = 0; i < MOST_LOOKS_BEYOND; i++) {
        const vec3 ball_at =
            v3_add_scaled(over, outward, clear + (float)i * look_spacing_share * from->radius);
        const touch hit = cast_solid_from(from, &ball, ball_at, travel);
        if (!hit.body) {
            return true;
        }
        // A steep face that falls away is still the side of what it stands on.
        if (is_walkable(from, hit.normal) || v3_dot(hit.normal, outward) <= 0) {
            const vec3 at = v3_add_scaled(v3_add_scaled(ball_at, travel, hit.share), from->up,
                                          from->half_height);
            const footing below = footing_at(from, at, &hit, step + from->radius);
            return !below.body || v3_dot(v3_sub(edge->point, below.point), from->up) > step;
        }
    }
    return true;
}
