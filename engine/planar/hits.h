// The contacts of bodies as they stand: for the caller, for waking and for sleep.
// A step keeps no contacts, so these look for them when they are asked.
#ifndef ORRERY_PLANAR_HITS_H
#define ORRERY_PLANAR_HITS_H

#include "core/sleep.h"
#include "planar/planar.h"

size_t planar_list_hits(const orr_system *system, orr_hit *hits, size_t capacity);
uint32_t planar_count_contacts(const orr_system *system);
bool planar_add_hit(orr_system *system, uint32_t a, uint32_t b, const orr_hit *hit);
void drop_added_hits(planar_system *planar);

void planar_wake_touching(orr_system *system, uint32_t body);
void link_touching_bodies(const planar_system *planar, islands *found);

#endif
