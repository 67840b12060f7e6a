// The resolver's indexed heap: earliest first, then fastest.
#include "core/impact_queue.h"

// A joint yields to a contact of like speed. A blow then passes along a row of jointed bodies
// before their joints, which do not bounce, have taken any of it.
static double urgency(const impact_contact *contact)
{
    return contact->kind != IMPACT_CONTACT ? 0.5 * contact->approach : contact->approach;
}

static bool precedes(const impacts *resolver, uint32_t first, uint32_t second)
{
    const impact_contact *a = &resolver->contacts[first];
    const impact_contact *b = &resolver->contacts[second];
    if (a->time_s != b->time_s) {
        return a->time_s < b->time_s;
    }
    return urgency(a) != urgency(b) ? urgency(a) > urgency(b) : impact_key_precedes(a, b);
}

static void put(impacts *resolver, uint32_t place, uint32_t contact)
{
    resolver->queue[place] = contact;
    resolver->contacts[contact].queue_place = place;
}

static void settle_from(impacts *resolver, uint32_t place, uint32_t contact)
{
    const uint32_t *queue = resolver->queue;
    for (; place > 1 && precedes(resolver, contact, queue[place / 2]); place /= 2) {
        put(resolver, place, queue[place / 2]);
    }
    for (uint32_t child = 2 * place; child <= resolver->queue_count; child = 2 * place) {
        child +=
            child < resolver->queue_count && precedes(resolver, queue[child + 1], queue[child]);
        if (!precedes(resolver, queue[child], contact)) {
            break;
        }
        put(resolver, place, queue[child]);
        place = child;
    }
    put(resolver, place, contact);
}

void impact_queue_update(impacts *resolver, uint32_t contact)
{
    const uint32_t place = resolver->contacts[contact].queue_place;
    settle_from(resolver, place ? place : ++resolver->queue_count, contact);
}

void impact_queue_remove(impacts *resolver, uint32_t contact)
{
    const uint32_t place = resolver->contacts[contact].queue_place;
    if (place) {
        const uint32_t last = resolver->queue[resolver->queue_count--];
        resolver->contacts[contact].queue_place = 0;
        if (last != contact) {
            settle_from(resolver, place, last);
        }
    }
}
