// Merging the points of a face that lands all at once into its centre of pressure.
#include "core/impact_motion.h"
#include "core/impact_queue.h"

enum {
    MAX_FACE_POINTS = 16, // Four legs, with four corners each.
    MAX_SWEEPS = 64,
};

static const double same_normal_cosine = 0.9999;

typedef struct face {
    const impact_contact *points[MAX_FACE_POINTS];
    double rates[MAX_FACE_POINTS];
    int count;
} face;

// Keeps the points in order of key, and the first of them if there are too many.
static void face_insert(face *found, const impact_contact *point, double rate)
{
    int at = found->count < MAX_FACE_POINTS ? found->count++ : MAX_FACE_POINTS;
    for (; at > 0 && impact_key_precedes(point, found->points[at - 1]); at--) {
        if (at < MAX_FACE_POINTS) {
            found->points[at] = found->points[at - 1];
            found->rates[at] = found->rates[at - 1];
        }
    }
    if (at < MAX_FACE_POINTS) {
        found->points[at] = point;
        found->rates[at] = rate;
    }
}

static void find_face(const impacts *resolver, const impact_contact *contact, face *found)
{
    found->count = 0;
    for (uint32_t link = resolver->bodies[contact->bodies[1]].first_link; link;
         link = next_link(resolver, link)) {
        const impact_contact *other = linked_contact(resolver, link);
        if (other->bodies[0] == contact->bodies[0] && other->kind == IMPACT_CONTACT &&
            d3_dot(other->normal, contact->normal) > same_normal_cosine) {
            const opening motion = opening_now(resolver, other);
            if (other == contact ||
                gap_now(resolver, other, motion) <= resolver->settings.touching_gap) {
                face_insert(found, other, motion.rate);
            }
        }
    }
}

// The frictionless impulses that stop the face, by projected Gauss-Seidel. Returns their sum.
static double share_load(const impacts *resolver, const impact_contact *contact, face *found,
                         double *loads)
{
    double coupling[MAX_FACE_POINTS][MAX_FACE_POINTS];
    for (int i = 0; i < found->count; i++) {

        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int side = 0; side < 2; side++) {
                const impact_body *body = &resolver->bodies[contact->bodies[side]];
                const orr_vec3 first = d3_cross(found->points[i]->arms[side], contact->normal);
                const orr_vec3 second = d3_cross(found->points[j]->arms[side], contact->normal);
                sum += d3_dot(contact->normal, linear_response(body, contact->normal)) +
                       d3_dot(first, dsym_apply(body->inverse_inertia, second));
            }
            coupling[i][j] = coupling[j][i] = sum;
        }
    }
    double total = 0;
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        double changed = 0;
        for (int i = 0; i < found->count; i++) {
            // Locks may leave a point no way to give.
            const double wanted = coupling[i][i] > 0 ? -found->rates[i] / coupling[i][i] : 0;
            const double change = max_double(wanted, -loads[i]);
            loads[i] += change;
            total += change;
            changed += fabs(change);
            for (int j = 0; j < found->count; j++) {
                found->rates[j] += coupling[i][j] * change;
            }
        }
        if (changed <= 1e-8 * total) {
            break;
        }
    }
    return total;
}

impact_contact centre_of_pressure(const impacts *resolver, const impact_contact *contact)
{
    impact_contact centre = *contact;
    face found;
    double loads[MAX_FACE_POINTS] = {0};
    find_face(resolver, contact, &found);
    const double total = found.count > 1 ? share_load(resolver, contact, &found, loads) : 0;
    for (int side = 0; side < 2 && total > 0; side++) {
        centre.arms[side] = D3_ZERO;
        for (int i = 0; i < found.count; i++) {
            centre.arms[side] =
                d3_add_scaled(centre.arms[side], found.points[i]->arms[side], loads[i] / total);
        }
    }
    return centre;
}
