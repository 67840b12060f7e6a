// Where a flat shape runs into another: Newton's method on the gap of each contact. Between convex
// shapes that never overshoots. An outline is taken in strides, and an overshoot is taken back.
#include "collision/region_cast.h"

enum {
    // Enough for any two convex shapes, so that only outlines spend the budget.
    FREE_LOOKS = 32
};

// In skins: regions.h asks for ten or more.
static const double shallow_skins = 100;

// A path that closes on a surface more slowly than this runs along it, but for rounding.
static const double least_closing = 1e-9;

typedef struct region_cast {
    const region *target, *shape;
    pose2 at;
    orr_vec2 origin, direction;
    double skin;
} region_cast;

static void look(const region_cast *cast, double gone, double reach, region_contacts *found)
{
    const pose2 moved = {d2_add(cast->origin, d2_scale(cast->direction, gone)), {1, 0}};
    collide_regions(cast->target, cast->at, cast->shape, moved,
                    (region_limits){reach, cast->skin, shallow_skins * cast->skin}, found);
    if (found->is_deep) {
        found->count = 1;
        found->items[0] = found->way_out;
    }
}

static double closing_of(const region_cast *cast, const region_contact *contact)
{
    return -d2_dot(contact->normal, cast->direction);
}

// The contact that is first to be a skin deep, or null. `*step` is then how far on that is.
static const region_contact *first_to_close(const region_cast *cast, const region_contacts *found,
                                            double *step)
{
    const region_contact *first = NULL;
    *step = DBL_MAX;
    for (uint32_t i = 0; i < found->count; i++) {
        const double closing = closing_of(cast, &found->items[i]);
        if (closing > least_closing && (found->items[i].gap + cast->skin) / closing < *step) {
            *step = (found->items[i].gap + cast->skin) / closing;
            first = &found->items[i];
        }
    }
    return first;
}

// Takes a contact that is too deep back to where it began.
static cast_hit back_off(const region_cast *cast, double gone, region_contact contact)
{
    const double depth = gone == 0 ? -contact.gap : 0;
    for (int looks = 0; looks < FREE_LOOKS && gone > 0; looks++) {
        const double back = max_double(gone + contact.gap / closing_of(cast, &contact), 0);
        const bool has_settled = fabs(back - gone) < 1e-6 * cast->skin;
        region_contacts found;
        double step;
        gone = back;
        look(cast, gone, 2 * cast->skin, &found);
        const region_contact *again = first_to_close(cast, &found, &step);
        if (has_settled || !again) {
            break;
        }
        contact = *again;
    }
    const orr_vec2 point = d2_sub(contact.point, d2_scale(contact.normal, contact.gap / 2));
    return (cast_hit){gone, d2_lift(point), d2_lift(contact.normal), depth, 0};
}

// Where the two may touch, by the circles that hold them. Returns false if nowhere.
static bool find_stretch(const region_cast *cast, double *from, double *to)
{
    if (cast->target->form == REGION_HALF_PLANE) {
        *from = 0;
        *to = DBL_MAX;
        return true;
    }
    const orr_vec2 apart = d2_sub(pose2_to_world(cast->at, cast->target->centre),
                                  d2_add(cast->origin, cast->shape->centre));
    const double radii = cast->target->radius + cast->shape->radius + cast->skin;
    *from = max_double(d2_dot(apart, cast->direction) - radii, 0);
    *to = d2_dot(apart, cast->direction) + radii;
    return fabs(d2_cross(apart, cast->direction)) <= radii;
}

bool cast_region_at(const region *target, pose2 at, const region *shape, const cast_path *path,
                    double skin, int64_t *budget, cast_hit *hit)
{
    const region_cast cast = {
        target, shape, at, d2_flatten(path->origin), d2_flatten(path->direction), skin};
    const bool is_convex = target->form != REGION_GENERAL && shape->form != REGION_GENERAL;
    const double stride = shape->core_radius / 2;
    double gone;
    double end;
    if (!find_stretch(&cast, &gone, &end)) {
        return false;
    }
    double reach = is_convex ? DBL_MAX : stride;
    for (int looks = 0; gone <= end && *budget >= 0; looks++) {
        region_contacts found;
        double step;
        look(&cast, gone, reach, &found);
        *budget -= looks < FREE_LOOKS ? 0 : found.effort;
        const region_contact *first = first_to_close(&cast, &found, &step);
        if (first && first->gap < -skin / 2) {
            *hit = back_off(&cast, gone, *first);
            return hit->distance <= path->reach;
        }
        const double unwatched = max_double(found.slipping, 0) + 2 * skin;
        if ((is_convex && !first && found.count > 0 && !(unwatched < DBL_MAX)) ||
            (found.distance > 0 && gone + found.distance > path->reach)) {
            return false;
        }
        step = min_double(step, is_convex && first ? DBL_MAX : stride);
        gone += max_double(min_double(step, unwatched), found.distance);
        reach = is_convex ? reach : max_double(2 * found.distance, stride);
    }
    return false;
}

bool regions_overlap(const region *a, pose2 a_at, const region *b, pose2 b_at, double skin)
{
    region_contacts found;
    collide_regions(a, a_at, b, b_at, (region_limits){skin, skin, shallow_skins * skin}, &found);
    return found.distance < 0;
}
