// The resolver's indexed heap: earliest first, then fastest.
#ifndef ORRERY_CORE_IMPACT_QUEUE_H
#define ORRERY_CORE_IMPACT_QUEUE_H

#include "core/impacts.h"

static inline bool impact_key_precedes(const impact_contact *a, const impact_contact *b)
{
    return a->key != b->key ? a->key < b->key : a->point < b->point;
}

/// Adds a contact, or moves it after its time or approach has changed.
void impact_queue_update(impacts *resolver, uint32_t contact);

/// Does nothing if the contact is not queued.
void impact_queue_remove(impacts *resolver, uint32_t contact);

#endif
