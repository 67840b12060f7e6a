// Gathering the contacts of two flat shapes, and merging those that are one.
#include "collision/region_pair.h"

#include "geometry/lines.h"

// Contacts whose normals differ by over a degree each hold something that the other does not,
// however near they are: a tip in a notch, or an oval that nearly fits its bowl.
static const double same_normal = 0.99985;
// In slacks. Of two gaps that differ by less, the first is kept, so that rounding does not choose.
static const double same_gap = 1e-5;

// A feature is the two parts and then the branch.
enum {
    BRANCH_BITS = 2,
    PART_BITS = 12
};
_Static_assert(2 * MOST_EDGES <= 1 << PART_BITS && MOST_FACINGS <= 1 << BRANCH_BITS,
               "A feature must hold its parts and its branch.");

static region_contact contact_of(const region_pair *pair, int side, const facing *seen)
{
    // Which of the facing's two sides is a.
    const int a = (side == GUEST) == pair->guest_is_b;
    return (region_contact){d2_add_scaled(seen->from.point, seen->from.normal, seen->gap / 2),
                            d2_scale(seen->from.normal, a ? -1 : 1),
                            seen->gap,
                            {seen->radii[a], seen->radii[!a]},
                            (((seen->parts[a] << PART_BITS) | seen->parts[!a]) << BRANCH_BITS) |
                                seen->branch};
}

static bool are_one(const region_pair *pair, const region_contact *a, const region_contact *b)
{
    if (d2_dot(a->normal, b->normal) < same_normal) {
        return false;
    }
    // The two ends of a flat side stay apart, however small the shape.
    const double most =
        min_double(pair->shapes[GUEST]->core_radius, pair->shapes[HOST]->core_radius);
    const double apart = d2_length(d2_sub(a->point, b->point));
    return apart < most && (apart < contact_nearness(a->radii[0], a->radii[1], pair->tolerance) ||
                            apart < contact_nearness(b->radii[0], b->radii[1], pair->tolerance));
}

// Of the full list and one more, the one that says least: the innermost of the widest.
static const region_contact *least_needed(const region_pair *pair, const region_contact *added)
{
    const region_contact *items = pair->found->items;
    double widest = added->gap;
    orr_vec2 sum = added->point;
    for (int i = 0; i < MOST_REGION_CONTACTS; i++) {
        widest = max_double(widest, items[i].gap);
        sum = d2_add(sum, items[i].point);
    }
    const orr_vec2 middle = d2_scale(sum, 1.0 / (MOST_REGION_CONTACTS + 1));
    const region_contact *least = added;
    double nearest = INFINITY;
    for (int i = 0; i <= MOST_REGION_CONTACTS; i++) {
        const region_contact *each = i < MOST_REGION_CONTACTS ? &items[i] : added;
        const double apart = d2_length_squared(d2_sub(each->point, middle));
        if (each->gap >= widest - pair->tolerance && apart < nearest) {
            least = each;
            nearest = apart;
        }
    }
    return least;
}

void pair_add_facing(region_pair *pair, int side, const facing *contact)
{
    region_contacts *found = pair->found;
    const region_contact added = contact_of(pair, side, contact);
    found->distance = min_double(found->distance, added.gap);
    for (region_contact *kept = found->items; kept < found->items + found->count; kept++) {
        if (are_one(pair, kept, &added)) {
            if (added.gap < kept->gap - same_gap * pair->slack) {
                *kept = added;
            }
            return;
        }
    }
    if (found->count < MOST_REGION_CONTACTS) {
        found->items[found->count++] = added;
        return;
    }
    const region_contact *left_out = least_needed(pair, &added);
    found->slipping = min_double(found->slipping, left_out->gap);
    if (left_out != &added) {
        found->items[left_out - found->items] = added;
    }
}

void pair_add_way_out(region_pair *pair, int side, edge_point from, double gap)
{
    region_contacts *found = pair->found;
    if (!found->is_deep || gap > found->way_out.gap) {
        const facing way = {.from = from, .gap = gap, .radii = {INFINITY, 0}};
        found->way_out = contact_of(pair, side, &way);
        found->is_deep = true;
    }
}
